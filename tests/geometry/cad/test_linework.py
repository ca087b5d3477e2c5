"""Loose lines as people draw them, and shapes thinner than a cell."""

from itertools import pairwise

import ezdxf
import numpy as np
import pytest
import rhino3dm
import shapely
from scipy import ndimage

import voxelife as vl
from support.file_readers import read_curves
from voxelife.core.notes import collecting_notes
from voxelife.engines.patterns.drawing import DrawingGrid, Sketch
from voxelife.geometry.cad.linework import find_outlines
from voxelife.geometry.cad.regions import enclosed_region
from voxelife.geometry.placement.guide_file import read_guide
from voxelife_exporters.model.drawing import is_closed

NO_POINTS = np.empty((0, 3))


def path(*corners):
    return [np.insert(np.array(corners, float), 2, 0, axis=1)]


def lines(*corners):
    return [piece for pair in pairwise(corners) for piece in path(*pair)]


def box(left, bottom, right, top, draw=path):
    return draw((left, bottom), (right, bottom), (right, top), (left, top), (left, bottom))


def crossing(left, bottom, right, top, by):
    """Four lines that overshoot their corners, or stop short of them."""
    level = [path((left - by, y), (right + by, y)) for y in (bottom, top)]
    return [c for (c,) in level + [path((x, bottom - by), (x, top + by)) for x in (left, right)]]


def gapped(gap):
    return lines((0, 0), (40, 0), (40, 30), (0, 30), (0, gap))


def outlines(pieces):
    with collecting_notes() as notes:
        curves = find_outlines(pieces, "mm")
    return enclosed_region([c for c in curves if is_closed(c)]), curves, notes


def cells(curves, lattice="square", origin=None):
    seed = Sketch(curves, NO_POINTS)
    grid = DrawingGrid.under(seed, NO_POINTS, 1, lattice)
    if origin is not None:
        grid = DrawingGrid(np.append(origin, 0), grid.cell, lattice)
    return np.unique(grid.sites_of(seed, flat=True)[:, 1:], axis=0)


def picture(sites):
    board = np.zeros(np.ptp(sites, axis=0) + 1, bool)
    board[tuple((sites - sites.min(axis=0)).T)] = True
    return board


def rings(shape):
    parts = shapely.get_rings(shapely.get_parts(shape))
    return [curve for ring in parts for curve in path(*ring.coords)]


def dxf(folder, pieces):
    document = ezdxf.new(units=4)
    for piece in pieces:
        document.modelspace().add_lwpolyline(piece[:, :2])
    document.saveas(file := folder / "a.dxf")
    return file


ROOM = box(0, 0, 40, 30, lines)
PLANS = {
    "a hairline gap": (gapped(1e-4), 1200),
    "a polyline that nearly closes": (path((0, 0), (40, 0), (40, 30), (0, 30), (0, 0.01)), 1200),
    "a gap at each corner": (crossing(0, 0, 40, 30, -0.005), 1200),
    "overshoots": (crossing(0, 0, 40, 30, 0.3), 1200),
    "a polyline that crosses itself": (
        path((-0.3, 0), (40, 0), (40, 30), (0, 30), (0, -0.3)),
        1200,
    ),
    "a partition": (ROOM + path((15, 0), (15, 30)), 1200),
    "a diagonal": (ROOM + path((0, 0), (40, 30)) + path((40, 0), (0, 30)), 1200),
    "every line twice": (ROOM + [line[::-1] + 1e-7 for line in ROOM], 1200),
    "lines that overlap": (ROOM[1:] + path((0, 0), (25, 0)) + path((15, 0), (40, 0)), 1200),
    "a line over a polyline": (box(0, 0, 40, 30) + path((40, 5), (40, 25)), 1200),
    "two rooms": (box(0, 0, 15, 30, lines) + box(15, 0, 40, 30, lines), 1200),
    "rooms in an outline": (box(0, 0, 40, 30) + box(0, 0, 15, 30) + box(15, 0, 40, 30), 1200),
    "a room among rooms": (
        box(0, 0, 30, 30)
        + [box(x, y, x + 10, y + 10)[0] for x in (0, 10, 20) for y in (0, 10, 20)],
        900,
    ),
    "a courtyard beside a room": (box(0, 0, 40, 30) + box(0, 0, 5, 9) + box(10, 10, 20, 20), 1100),
    "every line three times": ([c + n * 1e-4 for c in gapped(0.01) for n in range(3)], 1200),
    "rooms a hairline apart": (box(0, 0, 20.499, 30) + box(20.501, 0, 40, 30), 1200),
    "a room a hairline from the wall": (box(0, 0, 40, 30) + box(0.002, 5, 15, 25), 1200),
    "a copy of an outline": (box(0, 0, 40, 30) + box(1e-6, 1e-6, 40 - 1e-6, 30 - 1e-6), 1200),
    "an annex": (ROOM + lines((40, 5), (50, 5), (50, 15), (40, 15)), 1300),
    "an annex that stops short": (ROOM + path((40.001, 5), (50, 5), (50, 15), (40.001, 15)), 1300),
    "a courtyard": (crossing(0, 0, 40, 30, 0.2) + crossing(10, 10, 20, 20, 0.2), 1100),
    "a loose courtyard in a polyline": (box(0, 0, 40, 30) + crossing(10, 10, 20, 20, 0.2), 1100),
    "a courtyard with ties": (
        ROOM + box(10, 10, 20, 20) + path((0, 15), (10, 15)) + path((20, 15), (40, 15)),
        1100,
    ),
}


@pytest.mark.parametrize("name", PLANS)
def test_a_plan_is_filled_exactly(name):
    pieces, area = PLANS[name]
    _, curves, notes = outlines(pieces)
    assert (len(cells(curves)), notes) == (area, [])


@pytest.mark.parametrize("name", PLANS)
def test_a_plan_has_the_same_area_at_any_angle_scale_and_place(name):
    pieces, area = PLANS[name]
    random = np.random.default_rng(1)
    for scale, offset in [(1e-3, 0), (1, 0), (1, [512_345.678, 5_400_000.123, 9]), (1e3, 7)] * 3:
        turn = np.exp(1j * random.uniform(0, 7))
        matrix = scale * np.array(
            [[turn.real, turn.imag, 0], [-turn.imag, turn.real, 0], [0, 0, 1]]
        )
        moved = [
            (pieces[n][:, :, None] * matrix).sum(axis=1)[:: random.choice([1, -1])] + offset
            for n in random.permutation(len(pieces))
        ]
        region, _, notes = outlines(moved)
        assert (region.area / scale**2, notes) == (pytest.approx(area, rel=1e-3), [])
        assert region.geom_type == "Polygon"


def test_tails_stay_lines():
    _, curves, _ = outlines(ROOM + path((0, 0), (-6, 0)) + path((40, 30), (46, 30)))
    assert sorted(shapely.LineString(curve).length for curve in curves) == [6, 6, 140]
    assert 1212 <= len(cells(curves)) <= 1214


def test_a_line_far_away_changes_nothing():
    region, _, _ = outlines(gapped(1e-4) + path((-5e6, 0), (-5e6, 9)))
    assert region.area == pytest.approx(1200)
    assert outlines(gapped(4) + path((-5e6, 0), (-5e6, 9)))[0].is_empty


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        (gapped(0.5), "a gap of 0.5 mm at (0, 0.25)"),
        (gapped(1) + path((0, 0), (-9, 0)), "a gap of 1 mm at (0, 0.5)"),
        (ROOM + path((41, 5), (50, 5), (50, 15), (40, 15)), "a gap of 1 mm at (40.5, 5)"),
        (box(-9, -9, 50, 50) + gapped(2), "a gap of 2 mm at (0, 1)"),
        (crossing(0, 0, 40, 30, -1), "and 1 more"),
    ],
)
def test_a_wider_gap_is_named(pieces, words):
    (text,) = outlines(pieces)[2]
    assert text.endswith(words)


@pytest.mark.parametrize(
    "pieces",
    [
        lines((0, 30), (0, 0), (40, 0), (40, 30)),
        path((0, 0), (40, 0)) + path((0, 1), (40, 1)),
        ROOM + path((15, 0), (15, 29)),
    ],
)
def test_lines_that_were_never_an_outline_get_no_note(pieces):
    assert outlines(pieces)[2] == []


def test_an_arc_meets_a_line_anywhere(tmp_path):
    document = ezdxf.new(units=4)
    document.modelspace().add_circle((0, 0), 10)
    document.modelspace().add_arc((10, 0), 10, -120, 120)  # its ends are on the circle
    document.modelspace().add_arc((0, 50), 10, 0, 180)
    document.modelspace().add_line((-12, 50), (12, 50))
    document.saveas(file := tmp_path / "a.dxf")
    region = enclosed_region([c for c in read_curves(file, "mm") if is_closed(c)])
    lens = 100 * (2 * np.pi / 3 - 3**0.5 / 2)
    assert region.area == pytest.approx(250 * np.pi - lens, rel=2e-3)


def test_a_circle_that_is_drawn_again_as_a_polyline_keeps_its_hole(tmp_path):
    document = ezdxf.new(units=4)
    document.modelspace().add_circle((0, 0), 10)
    document.modelspace().add_lwpolyline([(6, 8, 1), (-6, -8, 1)], "xyb", close=True)
    document.modelspace().add_circle((0, 0), 5)
    document.saveas(file := tmp_path / "a.dxf")
    assert enclosed_region(read_curves(file, "mm")).area == pytest.approx(75 * np.pi, rel=1e-3)


def test_a_mask_is_found_in_loose_lines_or_its_gap_is_named(tmp_path):
    keys = {"engine.rule": "B12345678/S012345678", "engine.layers": 9, "placement.cell": 1}
    file = dxf(tmp_path, crossing(0, 0, 40, 30, 2))
    assert vl.grow(vl.Recipe.load(None, keys | {"engine.mask": file})).state[-1].sum() == 1200
    file = dxf(tmp_path, box(0, 0, 20, 20) + box(0.2, 0.2, 19.8, 19.8))
    keys["engine.layers"] = 50
    assert vl.grow(vl.Recipe.load(None, keys | {"engine.mask": file})).state[-1].sum() == 76
    with pytest.raises(vl.InputError, match=r"a gap of 2 mm at \(0, 1\)"):
        vl.grow(vl.Recipe.load(None, keys | {"engine.mask": dxf(tmp_path, gapped(2))}))


def test_a_guide_that_crosses_itself_stays_one_curve(tmp_path):
    (loop,) = path((-5, 0), (40, 0), (40, 30), (0, 30), (0, -5))
    guide = read_guide(dxf(tmp_path, [loop[:3], loop[2:] + 1e-3]))
    assert guide == pytest.approx(loop, abs=2e-3)


def test_thin_walls_give_a_ring():
    board = picture(cells(box(10, 10, 50, 50) + box(10.3, 10.3, 49.7, 49.7)))
    assert board.shape == (40, 40) and board.sum() == 156 and not board[1:-1, 1:-1].any()


@pytest.mark.parametrize("lattice", ["square", "hexagonal"])
def test_bands_stay_connected_and_near_what_was_drawn(lattice):
    random = np.random.default_rng(2)
    touching = np.ones((3, 3)) if lattice == "square" else [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    for _ in range(60):
        corners = random.uniform(0, 30, (4, 2))
        band = shapely.LineString(corners).buffer(random.uniform(0.01, 0.45))
        shape = band.union(shapely.MultiPoint(corners[[0, -1]]).buffer(3))
        sites = cells(rings(shape), lattice, origin=[0, 0])
        assert ndimage.label(picture(sites), touching)[1] == 1
        centres = DrawingGrid(np.zeros(3), (1, 1, 1), lattice).centres(np.insert(sites, 0, 0, 1))
        assert shapely.distance(shape, shapely.points(centres)).max() < 0.6


def test_ordinary_shapes_hold_just_the_cells_whose_centres_are_inside():
    random = np.random.default_rng(3)
    turns = np.exp(1j * np.pi * np.arange(10) / 5) * np.tile([12, 4.6], 5)
    shapes = [
        shapely.Point(0, 0).buffer(7.3),
        shapely.affinity.scale(shapely.Point(0, 0).buffer(3), 4, 1),
        shapely.Polygon([(0, 0), (30, 0), (0, 12)]),
        shapely.Polygon(np.column_stack([turns.real, turns.imag])),
        shapely.box(0, 0, 20, 20).difference(shapely.box(1.1, 1.1, 18.9, 18.9)),
    ]
    for shape in shapes * 8:
        shape = shapely.affinity.rotate(shape, random.uniform(0, 360))
        origin = random.uniform(0, 1, 2)
        centres = np.mgrid[-50:50, -50:50].reshape(2, -1).T + origin
        assert len(cells(rings(shape), origin=origin)) == shapely.contains_xy(shape, centres).sum()


def test_an_upright_outline_is_a_line_in_plan():
    wall = np.array([[0, 0, 0], [9, 0, 0], [9, 0, 5], [0, 0, 5], [0, 0, 0]], float)
    assert len(cells(find_outlines([wall]))) == 10


def test_loose_lines_are_filled_from_svg_and_rhino_files(tmp_path):
    pieces = crossing(5, 5, 45, 35, 0.3) + path((45.001, 10), (55, 10), (55, 20), (45, 20))
    model, body = rhino3dm.File3dm(), ""
    for piece in pieces:
        model.Objects.AddPolyline([rhino3dm.Point3d(*corner) for corner in piece])
        body += f'<polyline points="{" ".join(map(str, piece[:, :2].ravel()))}"/>'
    model.Write(str(tmp_path / "a.3dm"), 7)
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="60mm" height="60mm" viewBox="0 0 60 60">'
        f'<g fill="none" stroke="black" stroke-width="0.1">{body}</g></svg>'
    )
    for name in ("a.3dm", "a.svg"):
        keys = {"seed.pattern": tmp_path / name, "placement.cell": 1, "engine.layers": 1}
        assert vl.grow(vl.Recipe.load(None, keys)).state.sum() == 1300
