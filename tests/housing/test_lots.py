"""Picking and joining the lots of a file, and the site's place on the earth."""

import json

import ezdxf
import numpy as np
import pytest
import rhino3dm
import shapely
from pyproj import Transformer

import voxelife as vl
from housing.maps import HOME, degrees, lot, saved, site

PAIR = (lot(0, 0, 40, 50), {"name": "lot-1"}), (lot(40, 0, 70, 50), {"name": "lot-2"})
BLOCKS = [(column, row) for row in range(4) for column in range(5)]


def area(value):
    return pytest.approx(value, rel=1e-3)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "in.geojson"


def district(path, crs=None):
    """Twenty lots that touch, each 30 m wide. The rows are 40, 41, 42 and 43 m deep."""
    lots = [
        (
            lot(30 * column, 40 * row + sum(range(row)), 30, 40 + row),
            {"OBJECTID": n, "town": "Oost", "ref": f"AB{n:02}", "row": row, "Shape_Area": n + 0.5},
        )
        for n, (column, row) in enumerate(BLOCKS, 1)
    ]
    return saved(path, *lots, crs=crs)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"layer": "AB07"}, 1230),
        ({"layer": " ab07"}, 1230),
        ({"layer": "REF = AB07"}, 1230),
        ({"layer": 17}, 1290),
        ({"layer": "objectid=2"}, 1200),
        ({"layer": ["AB01", "AB06"]}, 2430),
        ({"layer": "row=2"}, 5 * 1260),
        ({"layer": "*"}, 150 * 166),
        ({"at": degrees([45, 60])[0].tolist()}, 1230),
        ({"at": degrees([45, 60])[0, ::-1].tolist()}, 1230),
        ({"at": degrees([[45, 60], [45, 10], [46, 11]]).tolist()}, 2430),
    ],
)
@pytest.mark.parametrize("crs", [None, "urn:ogc:def:crs:EPSG::28992", "EPSG:3857"])
def test_lots_are_picked_by_a_property_or_a_point(path, keys, expected, crs):
    plot, land, _ = site(district(path, crs), **keys)
    assert land.area == area(expected)
    assert len(plot.outline) == 4
    assert plot.resolved("m") == plot


def test_a_point_may_be_in_the_grid_of_the_file(path):
    point = Transformer.from_crs(4326, 28992, always_xy=True).transform(*degrees([45, 60])[0])
    assert site(district(path, "EPSG:28992"), at=point)[1].contains(shapely.Point(point))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, r"several outlines.*ref=AB16 \(1,290 m²\), .* and 14 more$"),
        ({"layer": "AB7"}, r"no lot .* has AB7 \(the nearest is AB\d7\)"),
        ({"layer": 2}, "set site.layer to OBJECTID=2 or row=2"),
        ({"layer": ["AB01", "AB03"]}, "2 pieces of land that do not touch"),
        ({"layer": ["AB01", "AB07"]}, "2 pieces of land that do not touch"),  # only at a corner
        ({"at": [5, 52]}, r"in no lot .* between \[4.9, 52.3\] and"),
    ],
)
def test_an_unclear_choice_is_refused_with_advice(path, keys, message):
    with pytest.raises(vl.InputError, match=message):
        site(district(path), **keys)


def test_lots_with_no_properties_are_listed_by_points_that_pick_them(path):
    saved(path, (lot(0, 0, 40, 50), None), (lot(60, 0, 70, 50), {}))
    with pytest.raises(vl.InputError) as refusal:
        site(path)
    point = json.loads("[" + str(refusal.value).rpartition("[")[2].partition(" (")[0])
    assert site(path, at=point)[1].area == area(3500)


@pytest.mark.parametrize("seed", range(8))
def test_a_few_lots_are_joined_across_slivers(path, seed):
    shake = np.random.default_rng(seed).uniform(-0.1, 0.1, (3, 4, 2))
    corners = [np.array(lot(30 * n, 0, 30, 50).exterior.coords[:4]) + shake[n] for n in range(3)]
    plot, land, notes = site(saved(path, *((shapely.Polygon(x), {}) for x in corners)))
    assert land.area == pytest.approx(4500, rel=0.005) and not plot.holes
    assert "3 lots that touch" in notes
    assert plot.outline[0] == (0, 0)


@pytest.mark.parametrize(
    "other",
    [
        (lot(43, 0, 70, 50), {}),  # across a lane
        (lot(20, 0, 70, 50), {}),  # a zone that overlaps
        (lot(40, 0, 20, 50), {"building": "yes"}),
        (lot(40, 0, 200, 200), {}),  # a field
    ],
)
def test_what_is_not_a_small_lot_next_door_is_not_joined(path, other):
    with pytest.raises(vl.InputError, match="several outlines"):
        site(saved(path, PAIR[0], other))


def test_only_inner_rings_are_holes(path):
    outline = lot(0, 0, 80, 60) - lot(50, 30, 10, 10)
    saved(path, (lot(10, 10, 20, 15), {"type": "Building"}), (outline, {"type": "Site"}))
    for keys in ({}, {"at": degrees([15, 15])[0].tolist()}):
        assert site(path, **keys)[1].area == area(4700)
    assert "1 other area within the site" in site(path)[2]
    assert site(path, layer="building")[1].area == area(300)


@pytest.mark.parametrize(
    "shape",
    [
        shapely.reverse(lot(0, 0, 40, 50)),
        shapely.LineString(lot(0, 0, 40, 50).exterior),
        shapely.MultiLineString([[(0, 0), (40, 0), (40, 50)], [(0, 0), (0, 50), (40, 50)]]),
        shapely.MultiPolygon([lot(0, 0, 20, 50), lot(20, 0, 20, 50)]),
        shapely.MultiPolygon([lot(90, 0, 1, 1), lot(0, 0, 40, 50)]),
        shapely.GeometryCollection([shapely.Point(3, 3), lot(0, 0, 40, 50), lot(0, 0, 40, 50)]),
        shapely.Polygon([(0, 0), (40, 0), (60, 0), (40, 0), (40, 50), (0, 50)]),  # a spike
        # The ring touches itself, around a hole of 50 m².
        shapely.Polygon([(0, 0), (20, 0), (15, 10), (25, 10), (20, 0), (41, 0), (41, 50), (0, 50)]),
    ],
)
def test_an_outline_is_found_however_it_is_drawn(path, shape):
    clutter = None, shapely.Point(5, 5), shapely.LineString([(-9, -9), (99, -9)])
    saved(path, *((x, {"tags": None, "list": [1]}) for x in (*clutter, shape)))
    assert site(path)[1].area == area(2000)


def test_an_outline_that_crosses_itself_is_refused(path):
    with pytest.raises(vl.InputError, match=r"crosses itself, at 4\.900"):
        site(saved(path, (shapely.Polygon([(0, 0), (60, 40), (60, 0), (0, 40)]), {})))


def test_a_features_own_id_picks_it(path):
    document = json.loads(saved(path, *PAIR).read_text())
    document["features"][1]["id"] = 4071.0
    path.write_text(json.dumps(document))
    assert site(path, layer=4071)[1].area == area(3500)


@pytest.mark.parametrize(
    ("document", "name"),
    [({"type": "Topology", "arcs": []}, "TopoJSON"), ({"elements": []}, "Overpass")],
)
def test_other_kinds_of_json_are_named(path, document, name):
    path.write_text(json.dumps(document))
    with pytest.raises(vl.InputError, match=name):
        site(path)


def drawing(folder, shapes):
    document = ezdxf.new(units=6)
    for number, shape in enumerate(shapes):
        corners, layer = shapely.get_coordinates(shape), {"layer": f"lot{number}"}
        document.modelspace().add_lwpolyline(corners, dxfattribs=layer)
    document.saveas(folder / "plan.dxf")
    return folder / "plan.dxf"


def test_lots_are_picked_from_a_drawing(tmp_path):
    lots = [lot(30 * column, 40 * row, 30, 40) for column, row in BLOCKS]
    path = drawing(tmp_path, [*lots, lot(0, 0, 150, 160), lot(35, 45, 5, 4)])
    with pytest.raises(vl.InputError, match=r"several outlines.*site\.at"):
        site(path)
    _, land, notes = site(path, at=[50, 60])
    assert land.equals(lot(30, 40, 30, 40) - lot(35, 45, 5, 4)) and "1 hole of 20 m²" in notes
    assert site(path, at=[[5, 5], [35, 5]])[1].equals(lot(0, 0, 60, 40))
    assert site(path, layer=["lot0", "lot5"])[1].equals(lot(0, 0, 30, 80))


def line(*points):
    return shapely.LineString(points)


@pytest.mark.parametrize("has_block", [False, True])
def test_lots_are_picked_from_between_lines(tmp_path, has_block):
    over = 0 if has_block else 5
    lines = [line((x, 0.002), (x, 80 + over)) for x in range(0, 151, 30)]
    lines += [line((-over, y), (150 + over, y)) for y in (0, 40, 80)]
    path = drawing(tmp_path, lines + [lot(0, 0, 150, 80)] * has_block)
    assert site(path, at=[40, 10])[1].bounds == pytest.approx((30, 0, 60, 40), abs=0.01)
    assert site(path, at=[[40, 10], [40, 50]])[1].area == area(2400)
    if has_block:
        assert "10 smaller areas" in site(path)[2]
    else:
        with pytest.raises(vl.InputError, match=r"several outlines.*\(1,200 m²\) and 4 more"):
            site(path)


def test_two_lots_that_share_a_line_are_joined(tmp_path):
    lines = line((30, 0), (0, 0), (0, 40), (30, 40)), line((30, 0), (70, 0), (70, 40), (30, 40))
    _, land, notes = site(drawing(tmp_path, [*lines, line((30, 0), (30, 40))]))
    assert land.area == area(2800) and "2 smaller areas" in notes


def test_a_line_that_passes_through_a_lot_does_not_divide_it(tmp_path):
    path = drawing(tmp_path, [lot(0, 0, 30, 40), line((-20, 9), (50, 12))])
    assert site(path, at=[5, 5])[1].area == site(path)[1].area == 1200


def test_a_point_picks_a_lot_in_rhino_and_svg_files(tmp_path):
    file = rhino3dm.File3dm()
    file.Settings.ModelUnitSystem = rhino3dm.UnitSystem.Meters
    for shape, _ in PAIR:
        file.Objects.AddPolyline([rhino3dm.Point3d(x, y, 0) for x, y in shape.exterior.coords])
    file.Write(str(tmp_path / "a.3dm"))
    assert site(tmp_path / "a.3dm", at=[50, 9])[1].area == area(3500)
    assert site(tmp_path / "a.3dm")[1].area == area(5500)
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="110mm" height="50mm" viewBox="0 0 110 50">'
        '<rect width="40" height="50"/><rect x="40" width="70" height="50"/></svg>'
    )
    assert site(tmp_path / "a.svg", at=[50, -9], file_units="m")[1].area == area(3500)


@pytest.mark.parametrize("crs", [None, "EPSG:28992", "EPSG:25832", "EPSG:3857"])
def test_the_sites_place_reaches_the_report_the_recipe_and_rhino(small, tmp_path, path, crs):
    saved(path, (lot(0, 0, 40, 30), {}), crs=crs)
    design = vl.build(
        small(site__outline=str(path), form="blocks").with_keys({"site.latitude": None})
    )
    assert dict(design.report.rows())["Site"].endswith("at latitude 52.3°, longitude 4.9°")
    design.save(tmp_path / "a.toml")
    plot = vl.Recipe.load(tmp_path / "a.toml").site
    assert (plot.longitude, plot.latitude) == pytest.approx(HOME, abs=1e-7)
    design.save(tmp_path / "a.3dm")
    earth = rhino3dm.File3dm.Read(str(tmp_path / "a.3dm")).Settings.EarthAnchorPoint
    to_earth = earth.GetModelToEarthTransform(rhino3dm.UnitSystem.Meters)
    corner = rhino3dm.Point3d(*plot.outline[2], 0).Transform(to_earth)
    assert pytest.approx(degrees([40, 30])[0], abs=5e-6) == [corner.X, corner.Y]


def test_crs_places_a_drawing_on_the_earth(tmp_path):
    x, y = Transformer.from_crs(4326, 28992, always_xy=True).transform(*HOME)
    plot = site(drawing(tmp_path, [lot(x, y, 40, 30)]), "ft", crs="EPSG:28992")[0]
    assert (plot.longitude, plot.latitude) == pytest.approx(HOME, abs=1e-7)
    with pytest.raises(vl.InputError, match="must be a projected system"):
        site(tmp_path / "plan.dxf", crs="EPSG:4326")


def test_another_latitude_gives_no_false_place(path):
    plot, _, notes = site(saved(path, PAIR[0]), latitude=40)
    assert (plot.latitude, plot.anchor) == (40, None) and "imply 52.3" in notes


def test_names_match_however_their_accents_are_encoded(path):
    saved(path, PAIR[0], (PAIR[1][0], {"name": "Cafe\u0301"}), (lot(0, 90, 9, 9), {}))
    assert site(path, layer="Caf\xe9")[1].area == area(3500)
    with pytest.raises(vl.InputError, match=r"name=lot-1 .*, \[4.9\d+, 52.3\d+\] \(81 m²\)$"):
        site(path)


def test_crs_names_the_system_of_files_that_name_none(path):
    around = saved(path.with_name("around.json"), (lot(0, -30, 40, 20), {}), crs="EPSG:3857")
    for file in (saved(path, PAIR[0], crs="EPSG:3857"), around):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"crs": None}))
    assert "names no coordinate system" in site(path)[2]
    plot, land, _ = site(path, crs="EPSG:3857", neighbours=around)
    assert land.area == area(2000)
    assert plot.neighbours.value[..., 1].min() == pytest.approx(-30, abs=0.01)


@pytest.mark.parametrize("own", [None, "urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4258"])
@pytest.mark.parametrize(("units", "metre"), [("m", 1), ("mm", 1000)])
@pytest.mark.parametrize("is_one_file", [False, True])
def test_degrees_are_converted_to_the_grid_in_crs(path, own, units, metre, is_one_file):
    house = lot(0, -30, 40, 20), {"building": "yes"}
    saved(path, PAIR[0], *[house] * is_one_file, crs=own)
    around = path if is_one_file else saved(path.with_name("around.json"), house)
    plot, land, notes = site(path, units, crs="EPSG:28992", neighbours=around)
    to_grid = Transformer.from_crs(4326, 28992, always_xy=True).transform
    corner, far = (metre * np.array(to_grid(*degrees(xy)[0])) for xy in ([0, 0], [40, -30]))
    assert plot.crs == "EPSG:28992" and "site.crs" not in notes
    assert land.area == pytest.approx(2000 * metre**2, rel=1e-3)
    for points, point in (plot.outline, corner), (plot.neighbours.value[..., :2], far):
        assert np.linalg.norm(points - point, axis=-1).min() < 0.01 * metre


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:32646", "EPSG:2263"])
def test_degrees_are_not_converted_to_a_grid_that_distorts_them(path, crs):
    plot, land, notes = site(saved(path, PAIR[0]), crs=crs)
    assert (plot.crs, plot.outline[0], land.area) == (None, (0, 0), area(2000))
    assert "site.crs is not true to scale" in notes


def test_a_grid_in_feet_is_converted(path):
    corners = lot(988_000, 211_000, 200, 100).__geo_interface__
    path.write_text(json.dumps(corners | {"crs": {"type": "EPSG", "properties": {"code": 2263}}}))
    plot, land, _ = site(path, file_units="cm")  # the grid's own units count
    assert land.area == area(20_000 * 0.3048**2)
    assert (plot.longitude, plot.latitude) == pytest.approx((-73.99, 40.75), abs=0.01)
