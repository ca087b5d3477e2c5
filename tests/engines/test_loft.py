"""Lofts: the region between plans, and the forms that grow in it."""

import re
from itertools import pairwise

import ezdxf
import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy import ndimage

import voxelife as vl
from support.steered import orphans, pieces
from voxelife.engines.lofting import swept
from voxelife.engines.pairing import Plan, Plane, least_rise
from voxelife.explore.search.sweep import sweep_board_of

HEXAGONAL = "B2/S34H"
NINE, SEVEN = np.ones((3, 3), bool), np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1]], bool)


def disc(radius, x=0, y=0):
    return {"kind": "disc", "radius": radius, "at": [x, y]}


def ring(radius, inner):
    return {"kind": "ring", "radius": radius, "inner_radius": inner}


def square(x, y, half):
    return [[x + a * half, y + b * half] for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def pads(*middles, half=2):
    first, *others = (square(x, y, half) for x, y in middles)
    return {"kind": "polygon", "points": first, "others": others or None}


FOUR = pads((9, 9), (-9, 9), (9, -9), (-9, -9))
TREE = {0: disc(4), 30: FOUR}
LEANING = {5: disc(4, 20, -7), 35: pads((12, 0), (30, 3))}


def recipe(levels, engine=None, **keys):
    loft = [{"height": height, "plan": plan} for height, plan in levels.items()]
    return vl.Recipe(engine={"loft": loft, **(engine or {})}, **{"form": {"detail": 1}} | keys)


def dense(stack):
    return stack.state > 0


def region(levels, **engine):
    return dense(vl.grow(recipe(levels, {"density": 1, **engine})))


def centres(design):
    table = design.model.tables["cells"]()
    return np.column_stack([table[axis] for axis in "xyz"]) + design.model.origin


def plan_at(design, z):
    points = centres(design)
    return {(x, y) for x, y, _ in points[np.isclose(points[:, 2], z)].round(6).tolist()}


def sites_of(*middles, half=2):
    steps = range(-half, half + 1)
    return {(x + a, y + b) for x, y in middles for a in steps for b in steps}


def notes_of(design):
    return " ".join(design.report.notes)


def blobs(random, hexagonal):
    noise = ndimage.gaussian_filter(random.random((22, 26)), random.uniform(0.3, 3))
    cells = np.pad(noise >= np.quantile(noise, random.uniform(0.5, 0.998)), 2)
    return Plan(cells, Plane(hexagonal))


@pytest.mark.parametrize("number", range(24))
def test_any_plans_are_met_exactly_and_every_site_has_one_above_and_below(number):
    random, hexagonal = np.random.default_rng(number), number % 2 == 1
    plans = [blobs(random, hexagonal) for _ in range(random.integers(2, 5))]
    spare = random.choice([0, 0, 3, 12])
    layers = np.cumsum([0, *(least_rise(*two) + spare for two in pairwise(plans))])
    cells = swept(plans, layers.tolist())
    assert np.array_equal(cells[layers], [plan.cells for plan in plans])
    near = ndimage.binary_dilation(cells, (SEVEN if hexagonal else NINE)[None])
    assert not (cells[1:] & ~near[:-1]).any()
    assert not (cells[:-1] & ~near[1:]).any()


@pytest.mark.parametrize("kind", ["life", "life3d"])
def test_a_form_runs_from_plan_to_plan_in_one_piece(kind):
    design = vl.build(recipe(LEANING, {"kind": kind}, form={"detail": 2}))
    foot = {(20 + x, y - 7) for x, y in sites_of((0, 0), half=4) if x * x + y * y <= 16}
    assert plan_at(design, 5.5) == foot
    assert plan_at(design, 34.5) == sites_of((12, 0), (30, 3))
    heights = design.model.bounds()[:, 2] + design.model.origin[2]
    assert heights == pytest.approx([5, 35], abs=1e-4)
    cells = dense(design.stack)
    assert (pieces(cells), orphans(cells)) == (1, 0)
    assert design.report.notes == ()


def test_it_is_steered_by_default_and_thickens_toward_its_ends():
    levels = {0: disc(12), 40: disc(14)}
    cells, room = dense(vl.grow(recipe(levels))), region(levels)
    shares = cells.sum(axis=(1, 2)) / room.sum(axis=(1, 2))
    assert shares[6:-6].mean() == pytest.approx(0.28, abs=0.03)
    assert shares[[1, -2]].min() > 0.5


def test_with_no_density_it_only_confines_the_rule():
    design = vl.build(recipe({0: disc(9), 20: disc(5)}, {"density": "none"}))
    cells = dense(design.stack)
    counts = ndimage.convolve(cells.astype(int), NINE[None] * 1, mode="constant") - cells
    assert not (cells[1:] & ~((counts == 3) | cells & (counts == 2))[:-1]).any()
    assert np.hypot(*centres(design)[:, :2].T).max() <= 9


@pytest.mark.parametrize("levels", [TREE, {0: FOUR, 14: disc(3), 30: ring(30, 24), 50: FOUR}])
@pytest.mark.parametrize("density", [1, None])
def test_symmetric_plans_give_a_symmetric_form(levels, density):
    levels = {2 * height: plan for height, plan in levels.items()}
    cells = dense(vl.grow(recipe(levels, {"density": density})))
    assert np.array_equal(cells, cells[:, ::-1])
    assert np.array_equal(cells, cells.transpose(0, 2, 1))


@pytest.mark.parametrize("density", [1, None])
def test_round_plans_give_a_sixfold_form_on_the_hexagonal_lattice(density):
    design = vl.build(
        recipe({0: disc(3), 20: ring(11, 7)}, {"rule": HEXAGONAL, "density": density})
    )
    x, y, z = centres(design).T

    def places(points):
        return {*zip(np.rint(2 * points.real), np.rint(points.imag / 0.75**0.5), z, strict=True)}

    assert places((x + 1j * y) * np.exp(1j * np.pi / 3)) == places(x + 1j * y)
    assert np.hypot(x, y)[z == 19.5].min() == pytest.approx(7)


def test_the_same_plan_twice_gives_a_prism():
    letter = {"kind": "polygon", "points": square(0, 0, 9), "others": [square(2, 1, 1.5)]}
    cells = region({0: letter, 12: letter})
    assert (cells == cells[0]).all()


def test_a_hole_in_both_plans_stays_open():
    for layer in region({0: ring(6, 2), 30: ring(16, 13) | {"at": [6, 0]}}):
        assert ndimage.label(~np.pad(layer, 1))[1] == 2


def test_branches_stay_as_thick_as_their_pads_and_fan_out():
    cells = region({0: disc(3), 60: pads((20, 0), (-20, 0), (0, 20), (0, -20))})
    for layer in cells:
        labels, count = ndimage.label(layer, NINE)
        depths = ndimage.distance_transform_edt(np.pad(layer, 1))[1:-1, 1:-1]
        assert min(ndimage.maximum(depths, labels, range(1, count + 1))) >= 2.8
    widths = (
        cells.any(axis=1).sum(axis=1)[0],
        *(np.ptp(np.argwhere(x)[:, 1]) for x in cells[30::29]),
    )
    assert widths[1] - widths[0] < (widths[2] - widths[0]) / 3


def test_it_passes_through_a_middle_plan_without_a_kink_or_a_halt():
    cells = region({0: disc(4), 30: disc(4, 12), 61: disc(4, 24)})
    middles = np.array([np.argwhere(layer)[:, 1].mean() for layer in cells])
    assert middles[30] - middles[25] == pytest.approx(2.5, abs=1)
    assert middles[35] - middles[30] == pytest.approx(2.5, abs=1)


def test_a_plan_that_turns_leaves_no_void():
    bar = np.array([[-40, -1], [40, -1], [40, 1], [-40, 1]])
    levels = {0: bar, 70: bar[:, ::-1]}
    cells = region({z: {"kind": "polygon", "points": x.tolist()} for z, x in levels.items()})
    assert all(ndimage.label(~np.pad(layer, 1))[1] == 1 for layer in cells)


@pytest.mark.parametrize("middles", [[(-9, 0), (9, 0)], [(-12, 0), (0, 3), (9, -1), (20, 0)]])
def test_separate_columns_are_braced_into_one_piece(middles):
    design = vl.build(recipe({0: pads(*middles), 30: pads(*middles)}))
    assert pieces(dense(design.stack)) == 1
    assert plan_at(design, 0.5) == plan_at(design, 29.5) == sites_of(*middles)


def test_parts_that_cannot_be_joined_get_a_note():
    apart = pads((-20, 0), (20, 0))
    design = vl.build(recipe({0: apart, 12: apart}))
    assert pieces(dense(design.stack)) == 2
    assert "engine.loft is in 2 pieces" in notes_of(design)


@pytest.mark.parametrize("rule", [None, HEXAGONAL])
@pytest.mark.parametrize("cell", [1, 0.7, [1, 1, 2.5]])
def test_a_loft_that_is_too_low_is_told_the_least_height(rule, cell):
    def grow(height):
        return vl.grow(recipe({3: disc(2), height: FOUR}, {"rule": rule}, placement={"cell": cell}))

    with pytest.raises(vl.InputError, match="at most a cell a layer") as refusal:
        grow(8)
    height = float(re.search("a last height of (.+) or more", str(refusal.value))[1])
    assert pieces(dense(grow(height))) == 1
    with pytest.raises(vl.InputError, match="at most a cell a layer"):
        grow(height - np.max(cell))


def test_several_plans_are_told_heights_that_work():
    plans = disc(2), FOUR, disc(5), disc(4)
    with pytest.raises(vl.InputError, match=r"from height 0 to 4\.2") as refusal:
        vl.grow(recipe(dict(zip((0, 4.2, 30, 30.1), plans, strict=True))))
    heights = re.search("heights of (.+) would do", str(refusal.value))[1].split(",")
    assert len(vl.grow(recipe(dict(zip(map(float, heights), plans, strict=True)))))


@pytest.mark.parametrize(
    ("levels", "engine", "message"),
    [
        ({0: disc(3)}, {}, "at least two plans"),
        ({9: disc(3), 0: disc(3)}, {}, "from the lowest to the highest.*0 follows 9"),
        (TREE, {"layers": 12}, "engine.layers is 12, but .* give 30 layers"),
        ({0: disc(3), 9: disc(0.1, 0.5)}, {}, r"engine.loft\[1\].plan is too small"),
        ({0: disc(3), 0.3: disc(3)}, {}, "two plans in one layer"),
        ({0: disc(3), 0.3: disc(9)}, {}, "two plans in one layer; a last height of"),
        ({0: disc(3000), 90: disc(3000)}, {}, "sites around a loft"),
        (dict.fromkeys(range(201), disc(3)), {}, "200"),
        ({0: disc(3), 1e9: disc(3)}, {}, "layers in the loft"),
    ],
)
def test_bad_lofts_are_refused(levels, engine, message):
    with pytest.raises(vl.InputError, match=message):
        vl.grow(recipe(levels, engine))


def test_cells_are_stretched_to_reach_the_last_height():
    design = vl.build(recipe({0: disc(3), 25: disc(4)}, placement={"cell": 2}, form="blocks"))
    assert design.model.bounds()[:, 2] == pytest.approx([0, 25], abs=0.01)
    assert "cells are 2.08333 high" in notes_of(design)


@pytest.fixture
def drawn(tmp_path):
    """A footprint and two pads, far from the origin, in a file that is in metres."""
    document = ezdxf.new(units=6)
    for layer, x, y in ("Foot", 500, 80), ("Pads", 499, 80), ("Pads", 501.2, 80.4):
        attributes = {"layer": layer}
        document.modelspace().add_lwpolyline(square(x, y, 0.2), close=True, dxfattribs=attributes)
    document.saveas(path := tmp_path / "column.dxf")
    return {z: {"file": path, "cad_layer": name} for z, name in ((1000, "Foot"), (4000, "Pads"))}


def corners(design, z):
    return np.array([pick(list(plan_at(design, z)), axis=0) for pick in (np.min, np.max)])


def test_drawn_plans_keep_their_size_and_place(drawn):
    design = vl.build(recipe(drawn, placement={"cell": 100}))
    assert corners(design, 1050).tolist() == [[499_850, 79_850], [500_150, 80_150]]
    assert corners(design, 3950).tolist() == [[498_850, 79_850], [501_350, 80_550]]


def test_a_typed_plan_is_centred_on_the_drawn_ones(drawn):
    design = vl.build(recipe(drawn | {1000: disc(3)}, placement={"cell": 100}))
    assert corners(design, 1050).mean(axis=0) == pytest.approx([500_100, 80_200])


@pytest.mark.parametrize("engine", [{}, {"rule": HEXAGONAL}, {"kind": "life3d", "generations": 3}])
def test_a_saved_recipe_needs_no_file(drawn, tmp_path, engine):
    design = vl.build(recipe(drawn, engine))
    design.save(tmp_path / "saved.toml")
    (tmp_path / "column.dxf").unlink()
    again = vl.build(tmp_path / "saved.toml")
    assert np.array_equal(centres(again), centres(design))
    assert again.report.notes == design.report.notes


@pytest.mark.parametrize(
    "keys", [{"random_seed": 5}, {"seed": "acorn"}, {"engine.loft[1].height": 5000}]
)
def test_overrides_leave_the_plans_of_a_resolved_recipe_in_place(drawn, keys):
    design = vl.build(recipe(drawn, placement={"cell": 100}))
    changed = vl.build(design.recipe.with_keys(keys))
    assert not np.array_equal(centres(changed), centres(design))
    assert plan_at(changed, 1050) == plan_at(design, 1050)
    assert plan_at(changed, keys.get("engine.loft[1].height", 4000) - 50) == plan_at(design, 3950)


def test_a_resolved_recipe_takes_a_new_first_height_and_a_new_drawing(drawn):
    design = vl.build(recipe(drawn, placement={"cell": 100}))
    lower = vl.build(design.recipe.with_keys({"engine.loft[0].height": 0}))
    assert plan_at(lower, 50) == plan_at(design, 1050)
    keys = {f"engine.loft[0].plan.{key}": value for key, value in drawn[4000].items()}
    braced = vl.build(design.recipe.with_keys(keys))
    assert plan_at(braced, 1050) == plan_at(braced, 3950) == plan_at(design, 3950)


@pytest.mark.parametrize("key", ["mask", "envelope", "loft"])
def test_replacing_the_seed_moves_no_region(drawn, tmp_path, key):
    trimesh.creation.box([900, 700, 600]).export(tmp_path / "box.stl")
    given = {"mask": drawn[1000], "envelope": tmp_path / "box.stl"}
    engine = recipe(drawn).engine if key == "loft" else vl.Life(**{key: given[key]}, layers=4)
    keys = {"form": {"detail": 1}, "placement": {"cell": 100}}
    design = vl.build(vl.Recipe(engine=engine.replace(density=1), **keys))
    changed = vl.build(design.recipe.replace(seed={"soup": {"size": 37}}))
    assert np.array_equal(centres(changed), centres(design))


def test_links_and_a_base_stay_inside():
    keys = {"repair": {"base": True, "contact": "face"}}
    repaired = vl.build(recipe(LEANING, **keys))
    room = vl.build(recipe(LEANING, {"density": 1}))
    assert len(centres(repaired)) > len(repaired.stack)
    assert {*map(tuple, centres(repaired))} <= {*map(tuple, centres(room))}


def test_a_mask_and_an_envelope_cut_it(tmp_path):
    levels = {0: disc(3), 20: disc(9)}
    trimesh.creation.box(bounds=[[-20, -4.5, 0], [20, 4.5, 20]]).export(tmp_path / "slab.stl")
    keys = {"placement": {"cell": 1}}
    whole = centres(vl.build(recipe(levels, {"density": 1}, **keys)))
    engine = {
        "density": 1,
        "mask": disc(7),
        "envelope": {"file": tmp_path / "slab.stl", "margin": 0},
    }
    cut = centres(vl.build(recipe(levels, engine, **keys)))
    kept = whole[(np.hypot(*whole[:, :2].T) <= 7) & (abs(whole[:, 1]) < 4.5)]
    assert np.array_equal(cut, kept)


@pytest.mark.parametrize(("engine", "kept"), [({"mask": disc(12)}, 24), ({"size": 21}, 64)])
def test_an_end_that_is_cut_gets_a_note(engine, kept):
    design = vl.build(recipe(TREE, engine))
    assert len(plan_at(design, 29.5)) == kept
    assert f"keeps only {kept} of the 100 cells of the last plan" in notes_of(design)


def test_a_loft_of_two_layers_is_only_its_plans():
    design = vl.build(recipe({0: pads((0, 0)), 2: pads((1, 0))}))
    assert len(design.stack) == 50
    assert ["for finer growth" in note for note in design.report.notes] == [True]


def test_the_fast_search_leaves_a_loft_to_the_engine():
    assert sweep_board_of(recipe(TREE, {"density": "none"})) is None


def test_plans_and_masks_from_python_keep_their_kind_through_an_override():
    loft = [vl.Level(height=0, plan=vl.DiscMask(radius=3)), vl.Level(height=9, plan=vl.RingMask())]
    given = vl.Recipe(engine=vl.Life(loft=loft, mask=vl.PolygonMask()))
    assert given.with_keys({"random_seed": 1}).engine == given.engine


def test_an_image_is_a_plan_or_a_mask(tmp_path):
    logo = np.zeros((9, 16), bool)
    logo[:, :3] = logo[-3:, :7] = logo[:, 10:] = True
    logo[3:6, 12:14] = False
    Image.fromarray(~np.pad(logo, 3)).save(path := tmp_path / "logo.png")
    assert np.array_equal(region({0: disc(2), 20: path})[-1], logo)
    masked = vl.grow(vl.Recipe(engine={"mask": path, "density": 1, "layers": 2}))
    assert np.array_equal(dense(masked.cropped())[0], logo)


def test_a_new_height_for_a_saved_loft_needs_no_note():
    saved = vl.build(recipe(TREE)).recipe
    assert not vl.build(saved.with_keys({"engine.loft[1].height": 40})).report.notes


def test_a_note_says_when_the_cell_size_scales_typed_plans():
    design = vl.build(recipe(TREE, placement={"cell": 2}))
    assert ["in cells, each 2 mm wide" in note for note in design.report.notes] == [True]
    assert not vl.build(design.recipe).report.notes
    [note] = design.recipe.with_keys({"placement.cell": 1}).notes
    assert "scales the plans of engine.loft" in note


def test_a_column_that_is_typed_in_metres_gets_a_note_on_its_coarse_cells():
    [note] = vl.build(recipe({0: disc(0.5), 4: disc(1.5)}, units="m")).report.notes
    assert "each 1 m wide; for finer growth" in note


def test_only_a_loft_that_is_far_too_low_doubts_the_units_of_its_drawing(tmp_path):
    drawing = ezdxf.new(units=4)
    drawing.modelspace().add_circle((0, 0), 40)
    drawing.saveas(tmp_path / "top.dxf")
    for height in 3, 30:
        with pytest.raises(vl.InputError, match="would do") as refusal:
            vl.grow(recipe({0: disc(2), height: tmp_path / "top.dxf"}, placement={"cell": 1}))
        assert ("declares millimetres" in str(refusal.value)) == (height == 3)
