"""Curves and points from .3dm, DXF and SVG."""

import math

import ezdxf
import numpy as np
import pytest
import rhino3dm as rhino
import shapely
from hypothesis import given
from hypothesis import strategies as st

from support.file_readers import read_curves
from voxelife import InputError
from voxelife.geometry.cad.curves import read_drawing
from voxelife.geometry.cad.joining import join_curves
from voxelife_exporters.model.drawing import is_closed

EAST, NORTH = 512_345.678, 5_400_000.123


def area(curve):
    assert is_closed(curve)
    return shapely.Polygon(curve - curve[0]).area


def areas(path, units="m", layer=None):
    return sorted(area(curve) for curve in read_curves(path, units, layer))


def svg(folder, body, page='width="100mm" height="100mm" viewBox="0 0 100 100"'):
    path = folder / "a.svg"
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>')
    return path


def test_dxf_arcs_bulges_and_splines_at_survey_coordinates(tmp_path):
    document = ezdxf.new(units=6)
    space = document.modelspace()
    stadium = [(0, 0, 0), (10, 0, 1), (10, 4, 0), (0, 4, 1)]
    space.add_lwpolyline([(EAST + x, NORTH + y, b) for x, y, b in stadium], "xyb", close=True)
    space.add_circle((EAST, NORTH + 50), 1)
    space.add_ellipse((EAST, NORTH + 70), (4, 0), 0.5)
    space.add_arc((EAST, NORTH + 90), 2, 0, 180)
    space.add_line((EAST + 2, NORTH + 90), (EAST - 2, NORTH + 90))
    space.add_open_spline([(EAST, NORTH - 9), (EAST + 3, NORTH - 3), (EAST + 6, NORTH - 9)], 2)
    space.add_line((EAST, NORTH - 9), (EAST + 6, NORTH - 9))
    space.add_text("Site")
    document.saveas(path := tmp_path / "a.DXF")
    expected = [math.pi, 2 * math.pi, 12, 8 * math.pi, 40 + 4 * math.pi]
    assert areas(path) == pytest.approx(expected, rel=2e-3)
    assert read_curves(path, "m")[0][0].tolist() == [EAST, NORTH, 0]


@pytest.mark.parametrize("form", ["asc", "bin"])
def test_dxf_blocks_layers_and_units(tmp_path, form):
    document = ezdxf.new(units=1)
    document.layers.add("Old").off()
    document.blocks.new("tile").add_lwpolyline([(0, 0), (1, 0), (1, 1), (0, 1)], close=True)
    document.blocks.new("outer").add_blockref("tile", (5, 0), {"xscale": 2, "rotation": 90})
    space = document.modelspace()
    space.add_blockref("outer", (0, 10), {"layer": "Site"})
    space.add_circle((0, 0), 9, {"layer": "Old"})
    space.add_point((1, 2, 3))
    document.saveas(path := tmp_path / "a.dxf", fmt=form)
    (curve,), points = read_drawing(path, "mm")
    assert shapely.Polygon(curve / 25.4).bounds == pytest.approx((4, 10, 5, 12))
    assert points == pytest.approx(np.array([[25.4, 50.8, 76.2]]))
    assert areas(path, "in", "site") == pytest.approx([2])
    with pytest.raises(InputError, match="layers in use: 0, Site"):
        read_curves(path, "mm", "Old")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b"  \n"])
def test_a_dxf_without_units_is_in_those_asked_for(tmp_path, line_end):
    document = ezdxf.new("R12")
    document.modelspace().add_polyline2d([(0, 0), (3, 0), (3, 2)], close=True)
    document.saveas(path := tmp_path / "a.dxf")
    path.write_bytes(line_end.join(path.read_bytes().splitlines()))
    assert areas(path, "ft") == areas(path, "mm") == [3]


def test_rhino_polycurves_blocks_and_points(tmp_path):
    def point(x, y):
        return rhino.Point3d(EAST + x, NORTH + y, 0)

    model = rhino.File3dm()
    model.Settings.ModelUnitSystem = rhino.UnitSystem.Meters
    model.Layers.AddLayer("Site", (0, 0, 0, 255))
    half = rhino.PolyCurve()
    half.Append(rhino.Arc(point(2, 0), point(0, 2), point(-2, 0)))
    half.Append(rhino.Line(point(-2, 0), point(2, 0)))
    model.Objects.AddCurve(half)
    model.Objects.AddPoint(point(1, 1))
    circle = rhino.Circle(1).ToNurbsCurve()
    block = model.InstanceDefinitions.Add(
        "b", "", "", "", rhino.Point3d(0, 0, 0), (circle,), (rhino.ObjectAttributes(),)
    )
    move = rhino.Transform.Translation(EAST, NORTH, 0)
    model.Objects.AddInstanceObject(
        rhino.InstanceReference(model.InstanceDefinitions[block].Id, move)
    )
    model.Write(str(path := tmp_path / "a.3dm"), 7)
    assert areas(path) == pytest.approx([math.pi, 2 * math.pi], rel=1e-3)
    curves, points = read_drawing(path, "mm", "site")
    assert points[0] == pytest.approx([1000 * (EAST + 1), 1000 * (NORTH + 1), 0], abs=1e-5)
    assert shapely.Polygon(curves[1]).centroid.y == pytest.approx(1000 * NORTH, abs=0.01)


def test_svg_transforms_curves_and_y_up(tmp_path):
    path = svg(
        tmp_path,
        '<g id="plot" transform="translate(10 20) scale(2)"><rect width="3" height="4"/></g>'
        '<circle r="2" transform="skewX(30)"/><path d="M0 0Q3 6 6 0z m9 9h1v1h-1z"/>'
        '<defs><rect id="r" width="7" height="7"/></defs><use href="#r" x="30"/>'
        '<rect width="9" height="9" style="display:none"/>',
        'width="20cm" height="20cm" viewBox="-5 -5 100 100"',
    )
    expected = np.array([1, 12, 4 * math.pi, 48, 49]) * 4
    assert areas(path, "mm") == pytest.approx(expected, rel=2e-3)
    (plot,) = read_curves(path, "mm", "plot")
    assert shapely.Polygon(plot).bounds == pytest.approx((20, -56, 32, -40))


@pytest.mark.parametrize(
    ("page", "side"),
    [
        ('width="1in" height="1in" viewBox="0 0 10 10"', 25.4),
        ('width="72pt" height="72pt" viewBox="0 0 10 10"', 25.4),
        ('width="50mm" height="50mm"', 254 / 96),
        ('width="500" height="500" viewBox="0 0 10 10"', 10),
        ('viewBox="0 0 10 10"', 10),
        ("", 10),
    ],
)
def test_svg_units(tmp_path, page, side):
    path = svg(tmp_path, '<rect width="10" height="10"/>', page)
    assert areas(path, "mm") == pytest.approx([side**2], rel=1e-5)


def test_svg_survey_coordinates(tmp_path):
    page = f'width="60mm" height="60mm" viewBox="{EAST} {-NORTH} 60 60"'
    path = svg(tmp_path, f'<path d="M{EAST} {-NORTH}h9v9z"/>', page)
    assert read_curves(path, "mm")[0][0] == pytest.approx([EAST, NORTH, 0], abs=1e-5)


@given(st.permutations(range(6)), st.lists(st.sampled_from([1, -1]), min_size=6, max_size=6))
def test_pieces_join_in_any_order_and_direction(order, ways):
    corners = np.array([[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]], float)
    pieces = [corners[[n, (n + 1) % 6]][::way] for n, way in zip(order, ways, strict=True)]
    assert [area(curve) for curve in join_curves([*pieces, pieces[0]])] == [3]
    assert [len(curve) for curve in join_curves(pieces[1:])] == [6]


@pytest.mark.parametrize("name", ["a.3dm", "a.dxf", "a.svg", "a.dwg"])
@pytest.mark.parametrize("content", [None, b"", b"\x00\xffnot a drawing\n"])
def test_a_bad_file_is_refused_by_name(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"cannot read .*{name}"):
        read_curves(tmp_path / name, "m")


@pytest.mark.parametrize(("levels", "copies", "cause"), [(7, 10, "objects"), (17, 1, "nested")])
def test_nested_blocks_are_counted_before_they_are_copied(tmp_path, levels, copies, cause):
    document = ezdxf.new()
    document.blocks.new("0").add_line((0, 0), (1, 0))
    for level in range(levels):
        block = document.blocks.new(str(level + 1))
        for copy in range(copies):
            block.add_blockref(str(level), (copy, 0))
    insert = document.modelspace().add_blockref(str(levels), (0, 0))
    document.modelspace().add_circle((0, 0), 1)
    document.saveas(path := tmp_path / "a.dxf")
    with pytest.raises(InputError, match=cause):
        read_curves(path, "m")
    insert.dxf.layer = document.layers.add("hidden").dxf.name
    document.layers.get("hidden").off()
    document.saveas(path)
    assert len(read_curves(path, "m")) == 1


def test_a_rhino_file_that_has_lost_bytes_is_refused(tmp_path):
    model = rhino.File3dm()
    model.Objects.AddCircle(rhino.Circle(3))
    model.Write(str(path := tmp_path / "a.3dm"), 7)
    whole = path.read_bytes()
    for start in range(100, len(whole), 250):
        for data in whole[:start], whole[:start] + whole[start + 37 :]:
            path.write_bytes(data)
            with pytest.raises(InputError, match="damaged"):
                read_curves(path, "m")


def test_blocks_cannot_multiply_without_end(tmp_path):
    document = ezdxf.new()
    document.blocks.new("empty")
    document.modelspace().add_blockref("empty", (0, 0)).grid((30_000, 30_000), (1, 1))
    document.saveas(path := tmp_path / "a.dxf")
    with pytest.raises(InputError, match="objects is past the limit"):
        read_curves(path, "m")


def test_svg_symbols_count_only_where_they_are_used(tmp_path):
    body = (
        '<symbol id="s"><rect width="2" height="3"/></symbol><use href="#s" x="40"/>'
        '<mask id="m"><rect width="9" height="9"/></mask>'
        '<marker id="k"><rect width="8" height="8"/></marker>'
        '<clipPath id="c"><rect width="7" height="7"/></clipPath>'
    )
    (curve,) = read_curves(svg(tmp_path, body), "mm")
    assert shapely.Polygon(curve).bounds == pytest.approx((40, -3, 42, 0))


def test_svg_copies_cannot_multiply_without_end(tmp_path):
    doubles = (f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(40))
    with pytest.raises(InputError, match="objects is past the limit"):
        read_curves(svg(tmp_path, '<g id="g0"/>' + "".join(doubles)), "m")
    with pytest.raises(InputError, match="not valid SVG"):
        read_curves(svg(tmp_path, '<g id="g"><use href="#g"/></g>'), "m")


def test_a_dxf_that_is_cut_short_is_refused(tmp_path):
    document = ezdxf.new()
    document.modelspace().add_circle((0, 0), 1)
    document.saveas(path := tmp_path / "a.dxf")
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(InputError, match="cut short"):
        read_curves(path, "m")


def test_a_dxf_with_a_missing_block_is_refused(tmp_path):
    document = ezdxf.new()
    document.modelspace().add_blockref("gone", (0, 0))
    document.saveas(path := tmp_path / "a.dxf")
    with pytest.raises(InputError, match="cannot read"):
        read_curves(path, "m")


@pytest.mark.parametrize(
    ("behind", "is_kept"),
    [
        ('<rect width="100%" height="100%" fill="white"/>', False),
        ('<rect x="-1" y="-1" width="102" height="102" style="fill:#fefefe"/>', False),
        ('<g transform="scale(2)"><path d="M0 0H50V50H0z" fill="#fff" stroke="#fff"/></g>', False),
        ('<rect width="100" height="100" fill="none"/>', False),
        ('<rect width="100" height="100" fill="none" stroke="black"/>', True),
        ('<rect width="100" height="100"/>', True),
        ('<rect width="60" height="100" fill="white"/>', True),
    ],
)
@pytest.mark.parametrize(
    "page", ['width="200mm" height="200mm" viewBox="0 0 100 100"', 'width="100" height="100"']
)
def test_an_svgs_background_is_passed_over(tmp_path, behind, is_kept, page):
    path = svg(tmp_path, behind + '<rect x="5" y="5" width="3" height="4"/>', page)
    assert len(areas(path)) == 1 + is_kept
