"""What is dragged, painted and drawn changes the form there, and is saved with the recipe."""

import asyncio
from base64 import b64decode
from itertools import islice

import numpy as np
import pytest
import shapely

import voxelife as vl
from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.editing import DEFAULT_KEYS, EMPTY
from voxelife.apps.studio.examples import RECIPES
from voxelife.apps.studio.hand import field_edits, guides, lofts, profiles
from voxelife.apps.studio.hand.regions import with_mask, without_mask
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.keys import without_filled_in
from voxelife.apps.studio.previews import Preview
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.strokes import left_out, with_stroke
from voxelife.core.errors import InputError
from voxelife.engines.edits import Edit
from voxelife.engines.seeding import resolve_seed
from voxelife.engines.steering import controller, flat
from voxelife.pipeline.recipe_file import parse_keys

DRAFT = {"form.detail": 1}
STEERED = DRAFT | {"engine.size": 20, "engine.layers": 24, "engine.density": 0.15}
TRIANGLE = [[(-2.3, -3.2), (12.4, -3.2), (-2.3, 9.6)]]
LOFT = [{"height": 10 * n, "plan": {"kind": "disc", "radius": 5, "at": [3, 1]}} for n in (0, 2, 4)]


def recipe_of(keys):
    return vl.Recipe.load(None, DRAFT | keys)


def reopened(design):
    return vl.Recipe(**parse_keys(design.recipe.to_toml()))


def built(recipe):
    """The design, once its saved recipe has given the same model."""
    again = vl.build(reopened(design := vl.build(recipe)))
    assert np.array_equal(vertices(again), vertices(design))
    return design


def vertices(design):
    parts = [part for layer in design.model.visible for part in layer.parts()]
    return np.concatenate([part.vertices for part in parts]) + design.model.origin


def centres(design):
    return design.transform.to_world(design.transform.stack.cells) + design.model.origin


def count_near(design, point, radius):
    return np.count_nonzero(np.linalg.norm(centres(design) - point, axis=1) < radius)


def room(recipe, generation=0):
    """The x, y of the sites that the page shows as free."""
    runs = Automaton(recipe).frame(generation).message()["region"]
    return {(x, y) for y, first, last in runs for x in range(first, last + 1)}


def inside(outline):
    sites = [(x, y) for x in range(-30, 30) for y in range(-30, 30)]
    return {site for site in sites if shapely.contains_xy(shapely.Polygon(outline), *site)}


def density_key(recipe):
    return field_edits.field_keys(recipe, None)["engine.density"]


def test_growth_gathers_at_an_attractor_and_follows_it():
    recipe = recipe_of(STEERED | {"placement.cell": 1})
    key, here, there = density_key(recipe), (-6, -6, 8), (6, 6, 16)
    field = field_edits.with_attractor(key, 0.15, here, key.box_in(recipe, None))
    first = built(key.set_in(recipe, field, None))
    (point, _) = guides.field_handles(field, "attractor", 24)
    second = built(key.set_in(recipe, field_edits.with_part(field, point["path"], there), None))
    assert count_near(first, here, 5) > 1.6 * count_near(second, here, 5)
    assert count_near(second, there, 5) > 1.6 * count_near(first, there, 5)
    assert field_edits.without_attractor(field, point["path"]) == key.usual[1]


def test_paint_covers_its_path_and_leaves_the_field_beneath_it_editable():
    under = vl.Gradient(start=(0, 0, 0), end=(0, 0, 24), values=(0.2, 0.1))
    stroke = vl.Stroke(points=[(-8, -8, 12), (8, -8, 12)], radius=6, value=1)
    field = field_edits.with_paint(under, stroke)
    recipe = recipe_of(STEERED | {"placement.cell": 1, "engine.density": field})
    design = built(recipe)
    assert count_near(design, (0.5, -7.5, 12.5), 1.1) == 7
    assert count_near(design, (0, 6, 12), 4) < 80
    paths = [handle["path"] for handle in guides.field_handles(field, "gradient", 24)]
    assert paths == [("under", "start"), ("under", "end")]

    shell = guides.guide_mesh(Preview.of(recipe, is_draft=False), density_key(recipe))
    points = np.frombuffer(b64decode(shell["points"]), "<f4").reshape(-1, 3) + shell["corner"]
    values = np.frombuffer(b64decode(shell["values"]), "<f4")
    assert np.allclose(
        [points.min(axis=0), points.max(axis=0)], [[-10, -10, 0], [10, 10, 24]], atol=0.7
    )
    assert np.allclose(points[values > 0.9].mean(axis=0)[1:], (-10, 12), atol=1.5)
    corners = points[np.frombuffer(b64decode(shell["faces"]), "<u4").reshape(-1, 3)]
    assert np.linalg.det(corners).sum() > 0  # it faces outward, so the brush meets its near side


def test_a_stroke_that_misses_gets_a_note_and_one_out_of_range_is_refused():
    def painted(point, value):
        strokes = [{"points": point, "radius": 5, "value": value}]
        return recipe_of(STEERED | {"engine.density": vl.Paint(under=0.2, strokes=strokes)})

    assert "strokes[0] has no effect" in str(vl.build(painted([900, 0, 0], 1)).report.rows())
    with pytest.raises(InputError, match="from 0 to 1, not 2"):
        painted([0, 0, 0], 2)


STARTS = {
    "new tab": {"seed.pattern": DEFAULT_KEYS["seed"]["pattern"], "engine.layers": 12},
    "3D": {"engine": "life3d", "engine.generations": 2, "seed.soup.size": 6},
    "row": {"engine": "elementary", "engine.layers": 12},
    "cylinder": {"placement": "cylinder", "seed.soup.size": 20, "engine.layers": 10},
    "ring": {"placement": "ring", "seed.pattern": "glider", "engine.layers": 40},
}


@pytest.mark.parametrize("name", STARTS)
def test_any_design_can_be_given_an_attractor(name):
    design = vl.build(recipe := recipe_of(STARTS[name]))
    key = density_key(recipe)
    field = field_edits.with_field_kind(key, 0.2, "attractor", key.box_in(recipe, design))
    preview = Preview.of(key.set_in(recipe, field, design), is_draft=False)
    values = np.frombuffer(b64decode(guides.guide_mesh(preview, key)["values"]), "<f4")
    assert np.ptp(values) > 0.1


@pytest.mark.parametrize("form", ["smooth", "truss", "screen", "modules"])
def test_each_field_of_a_form_can_be_given_a_gradient(form):
    recipe = vl.Recipe(seed={"soup": {"size": 12}}, engine={"size": 12, "layers": 12}, form=form)
    design = vl.build(recipe)
    keys = field_edits.field_keys(recipe, design)
    assert len([name for name in keys if name.startswith("form.")]) == 1 + (form == "modules")
    for key in keys.values():
        field = field_edits.new_field(key, "gradient", 1.0, key.box_in(recipe, design))
        preview = Preview.of(key.set_in(recipe, field, design), is_draft=False)
        values = np.frombuffer(b64decode(guides.guide_mesh(preview, key)["values"]), "<f4")
        assert np.allclose(
            [values.min(), values.max()], sorted(key.usual), atol=0.1 * max(key.usual)
        )


MASKED = {
    "soup": {"seed.soup.size": 12},
    "off centre": {"seed.pattern": "#CXRLE Pos=2,1\nx = 3, y = 3\nb2o$2o$bo!"},
    "missed": {"seed.pattern": "#CXRLE Pos=-20,1\nx = 3, y = 3\nb2o$2o$bo!"},
    "blank": {"seed.pattern": EMPTY},
    "look": {"engine.look": "braid"},
    "hexagonal": {"engine.rule": "B2/S34H", "seed.soup.size": 11},
}


@pytest.mark.parametrize("name", MASKED)
def test_a_mask_lies_where_it_was_drawn(name):
    recipe = with_mask(recipe_of(MASKED[name] | {"engine.layers": 8}), TRIANGLE, "replace")
    assert room(recipe) == inside(TRIANGLE[0])
    stack = built(recipe).stack
    assert set(map(tuple, (stack.cells[:, :0:-1] + stack.origin).tolist())) <= room(recipe)
    vl.build(without_mask(recipe))


def test_outlines_are_added_and_cut():
    recipe = with_mask(recipe_of({"seed.soup.size": 12}), TRIANGLE, "replace")
    hole, island = (
        [(x + 0.5, 0.5), (x + 2.5, 0.5), (x + 2.5, 2.5), (x + 0.5, 2.5)] for x in (0, 20)
    )
    recipe = with_mask(with_mask(recipe, [hole], "cut"), [island], "add")
    assert room(recipe) == inside(TRIANGLE[0]) - inside(hole) | inside(island)
    with pytest.raises(InputError, match="all the way around"):
        with_mask(recipe, [[(0, 0), (5, 5)]], "replace")


def test_a_stroke_outside_a_mask_is_left_out_with_a_message():
    recipe = recipe_of({"seed.pattern": "glider", "engine.mask": {"kind": "disc", "radius": 4}})
    stroke = Edit(cells=[(3, 0), (8, 0), (9, 0)])
    assert with_stroke(recipe, stroke).engine.edits[0].cells == ((3, 0),)
    assert "2 cells outside the mask" in left_out(Automaton(recipe), stroke)
    assert left_out(Automaton(recipe), Edit(cells=[(3, 0)])) == ""


@pytest.mark.parametrize("size", [23, 24])
@pytest.mark.parametrize("board", [{}, {"engine.size": 30}], ids=str)
def test_the_pencil_mirrors_about_the_axis_of_a_random_fill(size, board):
    recipe = recipe_of(board | {"seed.soup": {"size": size, "symmetry": "mirror"}})
    for x in (3, 13):
        axis = Automaton(recipe).frame(2).centre[0]
        recipe = with_stroke(recipe, Edit(cells=[(x, 4), (2 * axis - x, 4)]))
        cells = set(map(tuple, Automaton(recipe).frame(0).cells.tolist()))
        assert cells == {(y, 2 * axis - x) for y, x in cells}


def plan_at(design, low, high):
    """The box of the cells between two heights."""
    x, y, z = centres(design).T
    plan = np.column_stack([x, y])[(low < z) & (z < high)]
    return np.array([plan.min(axis=0), plan.max(axis=0)])


@pytest.mark.parametrize("is_reopened", [False, True])
def test_one_plan_of_a_loft_is_drawn_and_moved_and_the_others_stay(is_reopened):
    before = vl.build(recipe := recipe_of({"engine.loft": LOFT, "placement.cell": 2}))
    recipe = without_filled_in(reopened(before)) if is_reopened else recipe
    recipe = lofts.with_plan_drawn(recipe, 2, TRIANGLE, "replace")
    assert room(recipe, 19) == inside(TRIANGLE[0])
    moved = built(lofts.with_plan_moved(recipe, 2, 10.3, 1))
    assert centres(moved)[:, 2].max() == 49
    assert np.array_equal(plan_at(moved, 0, 2), plan_at(before, 0, 2))
    handles = guides.plan_handles(moved)
    assert np.allclose(
        [[*one["at"], one["radius"]] for one in handles[:2]], [[6, 2, 0, 10], [6, 2, 20, 10]]
    )

    more = lofts.with_plan_added(recipe, 0)
    assert [level.height for level in more.engine.loft] == [0, 10, 20, 40]
    assert lofts.without_plan(more, 1) == recipe


@pytest.mark.parametrize("name", ["new tab", "3D", "cylinder"])
@pytest.mark.parametrize("start", [lofts.with_new_loft, profiles.with_new_profile])
def test_any_design_can_become_a_loft_or_a_vessel(name, start):
    design = vl.build(recipe := recipe_of(STARTS[name]))
    design = vl.build(start(recipe, design))
    assert len(guides.plan_handles(design) or guides.profile_handles(design)) >= 3


def radius_at(design, height):
    x, y, z = centres(design).T
    return np.hypot(x, y)[np.abs(z - height) < 1].max()


def test_a_profile_is_moved_and_drawn_also_after_saving():
    envelope = {"profile": [[8, 0], [8, 12], [8, 24]], "skin": 4, "margin": 0}
    keys = {"engine.envelope": envelope, "engine.density": 0.4, "placement.cell": 1}
    design = built(recipe := recipe_of(keys))
    moved = built(profiles.with_point_moved(recipe, design, 1, (12, 14)))
    assert [round(radius_at(moved, z)) for z in (0.5, 14, 23.5)] == [8, 12, 8]
    again = profiles.with_point_moved(without_filled_in(reopened(design)), design, 1, (12, 14))
    assert np.array_equal(vertices(vl.build(again)), vertices(moved))
    taller = vl.build(reopened(design).with_keys({"engine.envelope.profile": [[8, 0], [8, 30]]}))
    assert taller.stack.shape[0] == 30

    curve = [(-6 - z / 4, z) for z in range(30, 9, -1)]  # on the left, and from the top down
    drawn = profiles.with_curve_drawn(recipe, design, curve).engine.envelope.profile
    assert drawn == ((8, 0), (8.5, 10), (13.5, 30))
    with pytest.raises(InputError, match="from the lowest up"):
        recipe.with_keys({"engine.envelope.profile": [[8, 9], [8, 0]]})


def test_a_vessel_from_a_drawing_keeps_its_shape_when_it_gets_a_profile():
    vase = {"file": RECIPES / "inputs" / "vase.dxf", "skin": 14}
    design = vl.build(
        recipe_of({"engine.envelope": vase, "engine.density": 0.3, "placement.cell": 4})
    )
    recipe = without_filled_in(reopened(design))
    points = profiles.profile_of(design)
    traced = vl.build(profiles.with_point_moved(recipe, design, 1, points[1]))
    assert len(points) < 12
    assert np.allclose(traced.model.bounds(), design.model.bounds(), atol=5)


def test_the_board_the_draft_and_the_form_share_one_growth(tmp_path, monkeypatch):
    runs, steer = [], flat.steer_layers
    monkeypatch.setattr(flat, "steer_layers", lambda *a, **k: runs.append(1) or steer(*a, **k))

    async def edit():
        session = Session(History(HistoryEntry(recipe_of(STEERED | {"form.detail": 2}))), tmp_path)
        for key, value in (("engine.density", 0.3), ("form.flow", 1.5), ("random_seed", 4)):
            await session.set(key, value)
            await session.wait_until_built()
        session.close()
        return session

    session = asyncio.run(edit())
    assert len(runs) == 2
    assert np.array_equal(session.preview.design.stack.cells, vl.grow(session.recipe).cells)


def test_a_steered_3d_board_steps_once_for_each_generation(monkeypatch):
    recipe = recipe_of({"engine": "life3d", "engine.size": 8, "engine.density": 0.3})
    stack = vl.grow(recipe.with_keys({"engine.generations": 5}))
    steps, record = [], controller.Controller.record

    def counted(self, cells, task):
        steps.append(task.transition.space == "cubic" and len(self._grid.shape) == 3)
        record(self, cells, task)

    monkeypatch.setattr(controller.Controller, "record", counted)
    engine, _, pattern = resolve_seed(recipe.engine, recipe.seed, 0)
    *_, last = islice(engine.moments(pattern, recipe), 6)
    assert sum(steps) == 5
    assert np.array_equal(last.points, stack.cells)


def test_a_typed_value_is_a_clear_number_or_is_refused():
    keys = field_edits.field_keys(vl.Recipe(form={"kind": "truss"}), None)
    density, radius = keys["engine.density"], keys["form.radius"]
    assert [density.parse(text) for text in ("35", " 35 % ", "35,0", "3.5e1")] == [0.35] * 4
    assert [radius.parse(text) for text in ("1,5", "1.500", ".5")] == [1.5, 1.5, 0.5]
    for text in "1,500", "nan", "inf", "1_0", "5%", "":
        with pytest.raises(InputError):
            radius.parse(text)
