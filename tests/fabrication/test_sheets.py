"""Slices on sheets, read back from the DXF: they fit, keep apart, and add up to the model."""

import json
from itertools import pairwise

import ezdxf
import ezdxf.path
import numpy as np
import pytest
import shapely
from manifold3d import CrossSection, Manifold

import voxelife as vl
from voxelife.fabrication.drawings.sheets.nesting import nest
from voxelife.fabrication.drawings.sheets.splitting import split
from voxelife.fabrication.drawings.sheets.stock import Stock
from voxelife.geometry.meshes.booleans import as_mesh, union
from voxelife_exporters.formats.dxf import write_dxf
from voxelife_exporters.model import MILLIMETRES, Model, ModelLayer

PLY = {"sheet": (2440, 1220), "thickness": 18, "gap": 15}


def box(width, depth, height=18, at=(0, 0, 0)):
    return Manifold.cube([width, depth, height]).translate(at)


def tube(outer, inner, height):
    return (CrossSection.circle(outer, 96) - CrossSection.circle(inner, 96)).extrude(height)


class Cut:
    """The sheets of a solid that is drawn in mm, as its DXF holds them, in mm again."""

    def __init__(self, folder, solid, units="mm", nest=True, **sizes):
        unit = MILLIMETRES[units]
        keys = {key: np.divide(size, unit).tolist() for key, size in (PLY | sizes).items()}
        layer = ModelLayer("a", (0, 0, 0), as_mesh(solid.scale([1 / unit] * 3)))
        drawings = vl.Drawings(**keys, nest=nest).of(Model((layer,), units=units), 1)
        write_dxf(Model((layer,), units=units, drawings=drawings), folder / "a.sheets.dxf")
        self.file, self.unit = drawings["sheets"](), unit
        self.space = ezdxf.readfile(folder / "a.sheets.dxf").modelspace()
        self.sheets, rings = (shapely.polygons(self.lines(name)) for name in ("sheet", "cut"))
        self.pieces = []
        for ring in rings:  # each hole comes before its piece
            inside = [hole for hole in self.pieces if ring.contains(hole)]
            self.pieces = [hole for hole in self.pieces if hole not in inside]
            self.pieces.append(shapely.Polygon(ring.exterior, [hole.exterior for hole in inside]))

    def lines(self, layer):
        found = []
        for one in self.space.query(f'LINE LWPOLYLINE[layer=="{layer}"]'):
            points = np.array([v.vec2 for v in ezdxf.path.make_path(one).flattening(1)]) * self.unit
            is_ring = one.dxftype() == "LWPOLYLINE" and one.closed
            found.append((shapely.LinearRing if is_ring else shapely.LineString)(points))
        return found

    def texts(self, layer):
        texts = self.space.query(f'TEXT[layer=="{layer}"]')
        return {x.dxf.text: shapely.Point(x.dxf.align_point.vec2 * self.unit) for x in texts}

    def piece(self, name):
        (found,) = (one for one in self.pieces if one.contains(self.texts("numbers")[name]))
        return found


def assert_apart(pieces, gap):
    near = shapely.STRtree(pieces).query(pieces, "dwithin", gap * 0.999)
    assert (near[0] == near[1]).all()


@pytest.mark.parametrize(("units", "kerf"), [("mm", 6), ("m", 0), ("in", 3)])
def test_a_desk_is_on_its_sheets_with_no_overlap_and_nothing_lost(tmp_path, units, kerf):
    desk = tube(1500, 1440, 72) + box(3400, 1300, at=(-1700, 300, 72)) + box(90, 50, 36)
    cut = Cut(tmp_path, desk, units, **({"kerf": kerf} if kerf else {}))
    rooms = shapely.buffer(cut.sheets, -14.99)
    assert all(shapely.contains(rooms, piece).any() for piece in cut.pieces)
    assert_apart(cut.pieces, 15)
    area = shapely.area(shapely.buffer(cut.pieces, -kerf / 2, join_style="mitre")).sum()
    assert area == pytest.approx(desk.volume() / 18, rel=1e-3)
    figures = cut.file.as_dict()
    assert figures["yield"] == pytest.approx(area / shapely.area(cut.sheets).sum(), rel=1e-3)
    assert figures["yield"] > 0.35 and figures["sheets"] == len(cut.sheets)
    assert len({cut.piece(name) for name in cut.texts("numbers")}) == figures["pieces"]
    assert figures["pieces"] == len(cut.pieces)


@pytest.mark.parametrize("solid", [tube(1500, 1440, 90), box(4000, 700, 90)], ids=["ring", "slab"])
def test_joints_are_staggered(tmp_path, solid):
    joints = [one.joints for one in Cut(tmp_path, solid).file.slices]
    assert len(joints) == 5 and all(a.distance(b) > 100 for a, b in pairwise(joints))


@pytest.mark.parametrize("solid", [box(1100, 2300).rotate((0, 0, 25)), box(2550, 40)])
def test_a_piece_that_fits_when_turned_has_no_joint(tmp_path, solid):
    assert len(Cut(tmp_path, solid).pieces) == 1


def test_a_wide_ring_is_split_to_save_material_unless_nest_is_off(tmp_path):
    nested, whole = (Cut(tmp_path, tube(550, 510, 144), nest=nest) for nest in (True, False))
    assert (len(whole.sheets), len(whole.pieces)) == (4, 8) and len(nested.sheets) <= 2


def test_a_small_slice_lies_as_it_does_in_the_model(tmp_path):
    cut = Cut(tmp_path, box(50, 90) + box(40, 40, at=(200, 300, 0)))
    assert np.subtract(cut.piece("1.1").bounds, cut.piece("1.2").bounds) == pytest.approx(
        [200, 300, 190, 250]
    )


def test_guides_show_where_each_piece_of_the_next_slice_goes(tmp_path):
    posts = box(100, 60, at=(50, 200, 18)) + box(80, 80, at=(900, 1800, 18))
    cut = Cut(tmp_path, box(1000, 2000) + posts, kerf=6)
    edge = cut.piece("1").buffer(-3).exterior
    guides, names = shapely.polygons(cut.lines("guides")), cut.texts("guides")
    for name, area, inset in ("2.1", 6400, 20), ("2.2", 6000, 50):
        (guide,) = guides[shapely.contains(guides, names[f"+{name}"])]
        assert (guide.area, guide.distance(edge)) == pytest.approx((area, inset), abs=0.1)
        assert cut.piece(name).buffer(-3).area == pytest.approx(area, rel=1e-3)


def test_specks_are_left_out_and_counted(tmp_path):
    plate = box(200, 200) - box(6.1, 6.1, at=(50, 50, 0))
    cut = Cut(tmp_path, plate + box(5, 80, at=(300, 0, 0)) + box(7, 14, at=(400, 0, 0)), kerf=6)
    assert len(cut.lines("cut")) == 2
    assert cut.file.row()[1].endswith("2 pieces in 1 slice; left out 1 speck too small to cut")


@pytest.mark.parametrize(("thickness", "kept"), [(0.5, 7), (3, 6), (9, 5), (18, 4)])
def test_what_counts_as_a_speck_follows_the_thickness(tmp_path, thickness, kept):
    posts = [
        box(side, side, thickness, at=(30 * side, 0, 0)) for side in (1, 2.4, 6, 20, 21, 22, 23)
    ]
    figures = Cut(tmp_path, union(posts), thickness=thickness).file.as_dict()
    assert (figures["pieces"], figures["specks"]) == (kept, 7 - kept)


def test_thin_posts_are_no_specks_if_the_model_is_made_of_them(tmp_path):
    posts = [box(5, 5, 54, at=(x, 0, 0)) for x in (0, 50, 95)]
    figures = Cut(tmp_path, union([*posts, box(100, 100)])).file.as_dict()
    assert (figures["pieces"], figures["specks"]) == (7, 0)


@pytest.mark.parametrize(("units", "side", "narrow"), [("mm", 400, 1), ("in", 130, 4)])
def test_numbers_can_be_read_and_mark_only_their_own_piece(tmp_path, units, side, narrow):
    """On the larger sheet, three strips lie too close together for numbers."""
    strips = [box(0.8, 100, 1, at=(x, 0, 0)) for x in (0, 1.5, 3, 40)]
    solid = union([*strips, box(20, 20, 1, at=(80, 0, 0))])
    cut = Cut(tmp_path, solid, units, thickness=1, sheet=(side, side), gap=3)
    texts = cut.space.query('TEXT[layer=="numbers"]')
    heights = sorted(text.dxf.height * cut.unit for text in texts)
    assert heights == pytest.approx([1.5] * narrow + [4])
    assert len({cut.piece(name) for name in cut.texts("numbers")}) == len(heights)


@pytest.mark.parametrize("seed", range(8))
def test_random_shapes_are_split_and_nested_whole(seed):
    random = np.random.default_rng(seed)
    stock = Stock(*random.uniform(60, 200, 2), 1, random.uniform(0.1, 5), 0, 1, "mm")
    walks = random.normal(size=(5, 8, 2)).cumsum(axis=1) * random.uniform(2, 50, (5, 1, 1))
    shapes = shapely.buffer(shapely.linestrings(walks), random.uniform(1, 20, 5), quad_segs=2)
    parts = [part for x in shapes for part in split(x, stock, shapely.MultiLineString())[0]]
    assert shapely.area(parts).sum() == pytest.approx(shapely.area(shapes).sum())
    places = list(nest([(part, stock.turns_for(part)) for part in parts], stock))
    room = shapely.box(0, 0, stock.width, stock.height).buffer(-stock.gap * 0.999)
    for sheet in {place.sheet for place in places}:
        pairs = zip(parts, places, strict=True)
        placed = [shapely.transform(x, place.of) for x, place in pairs if place.sheet == sheet]
        assert shapely.contains(room, placed).all()
        assert_apart(placed, stock.gap)


def test_the_report_has_a_row_for_the_sheets(voxelife):
    command = "build", "--pattern", "block", "--layers", 3, "--form", "blocks", "-o", "a.laser.svg"
    assert "3 pieces in 3 slices" in " ".join(voxelife(*command)[1].split())
    assert json.loads(voxelife(*command, "--json")[1])["sheets"]["sheets"] == 1
