"""The housing engine, judged from its exported cells."""

from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from statistics import median

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import voxelife as vl
from housing.housing_limits import pieces, round_about
from voxelife.engines.rules.rule import parse_rule
from voxelife.housing.layout.audit import audit_scheme
from voxelife.housing.layout.automaton import live_floors
from voxelife.housing.layout.housing_layout import live_cells
from voxelife.housing.site.scheme import Check
from voxelife.housing.site.uses import Use
from voxelife.pipeline.build import growth_of

L_SHAPE = [[0, 0], [80, 0], [80, 28], [30, 28], [30, 70], [0, 70]]
STRIP = [[0, 0], [150, 0], [150, 20], [0, 20]]


@pytest.fixture(scope="module")
def twenty(recipe, exported):
    return [exported(recipe(random_seed=seed)) for seed in range(20)]


def test_the_example_meets_every_limit_for_twenty_seeds(twenty):
    brief = twenty[0].brief
    assert (twenty[0].cell, twenty[0].land.area) == (3.6, 3274)
    assert (brief["floor_area_ratio"], brief["tolerance"], brief["coverage"]) == (2, 0.05, 0.4)
    assert [cells.broken() for cells in twenty] == [[]] * 20
    assert {len(cells.state) for cells in twenty} == {8}


def test_seeds_differ(twenty):
    pairs = combinations([cells.enclosed for cells in twenty], 2)
    assert median(len(a & b) / len(a | b) for a, b in pairs) < 0.5


def test_the_massing_steps_back_and_overhangs(twenty):
    for cells in twenty:
        floors = (cells.state > 0).sum(axis=(1, 2))
        assert floors[-1] < 0.7 * floors[0]
        assert any(z and (z - 1, y, x) not in cells.enclosed for z, y, x in cells.enclosed)


@pytest.mark.parametrize(
    "keys",
    [
        {"site__outline": L_SHAPE},
        {"site__outline": STRIP, "engine__shared": [0.15, 0.35]},  # only three cells deep
        {"site__holes": [[[30, 18], [40, 18], [40, 26], [30, 26]]]},
        {"site__height_limit": 19, "engine__floor_area_ratio": 1.5},
        {"engine__mix": {"4": 3, "8": 1}},
        {"engine__cantilever": 0},
        {"engine__shared": [0.3, 0.36]},
        {"engine__dead_end": 12, "engine__escape": 20},
        {"placement__cell": [3, 3, 3.2], "engine__mix": {"6": 1, "9": 1}, "engine__daylight": 3},
        {"seed__pattern": "glider", "engine__rule": "B2/S/C4"},
    ],
    ids=lambda keys: "-".join(keys),
)
def test_other_briefs_are_met(recipe, exported, keys):
    assert exported(recipe(**keys)).broken() == []


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(30, 60), st.integers(24, 40), st.floats(0, 360), st.integers(0, 99))
def test_whatever_is_exported_holds(small, exported, width, depth, turn, seed):
    corners = np.array([0, width, width + depth * 0.7j, width / 2 + depth * 1j, depth * 1j])
    corners = corners * np.exp(1j * np.radians(turn)) + (431_000 + 5_412_000j)
    outline = np.column_stack([corners.real, corners.imag]).tolist()
    keys = {"engine__floor_area_ratio": 0.7, "engine__tolerance": 0.1}  # 5% is under one flat
    recipe = small(site__outline=outline, random_seed=seed, **keys)
    assert exported(recipe).broken() == []


def test_given_cores_are_the_only_cores(recipe, exported):
    cores = [[14, 14], [36, 14], [58, 14], [36, 36]]
    cells = exported(recipe(engine__cores=cores))
    built = [core for core in pieces(cells.cells("core")) if min(core)[0] == 0]
    plans = [shapely.union_all([cells.square(y, x) for _, y, x in core]) for core in built]
    assert cells.broken() == []
    assert len(plans) == len(cores)
    assert all(shapely.distance(plans, shapely.Point(core)).min() < 1e-9 for core in cores)


def test_flats_follow_the_automaton(housing):
    recipe, scheme = housing.recipe, housing.scheme
    seed = recipe.seed.load(recipe.random_seed)
    live = live_cells(seed, recipe.engine.rule, scheme.grid, None, recipe.engine.layers)
    assert live[scheme.flats > 0].mean() > 1.4 * live[:, scheme.grid.buildable].mean()


def test_the_building_stands_where_the_seed_is(recipe):
    def middle(x):
        parts = [{"pattern": "r-pentomino", "at": [x, 0]}, {"pattern": "o!", "at": [-x, 0]}]
        keys = {"site__outline": STRIP, "engine__floor_area_ratio": 0.6}
        keys |= {"engine__layers": 6, "engine__shared": [0.15, 0.45]}
        return vl.grow(recipe(seed__parts=parts, **keys)).cells[:, 2].mean()

    assert middle(-14) < 14 < 26 < middle(14)


@pytest.mark.parametrize("rule", ["B3/S23", "B2/S34/C4", "B2-a/S12", "R2,C0,M1,S5..9,B6..8,NM"])
def test_floors_are_the_rules_generations(rule):
    seed = vl.Seed(soup=vl.Soup(size=12))
    stack = vl.grow(vl.Recipe(seed=seed, engine=vl.Life(rule=rule, layers=6, size=12)))
    floors = live_floors(stack.state[0], parse_rule(rule).transition, np.ones((12, 12), bool), 6)
    assert np.array_equal(floors, stack.state > 0)


def test_units_change_nothing_but_the_numbers(small):
    in_feet = small(
        units="ft",
        site__outline=np.divide(small().site.outline, 0.3048).tolist(),
        site__setback=3 / 0.3048,
    )
    assert small().units == "m"
    assert np.array_equal(vl.grow(in_feet).state, vl.grow(small()).state)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"engine__floor_area_ratio": 3},
            r"floor area ratio reached [01]\.\d+ \(limit: 2.85 to 3.15",
        ),
        (
            {"engine__dead_end": 2, "engine__attempts": 4},
            "walk to a stair from a dead end reached 3.6 m",
        ),
        ({"engine__shared": [0, 0.02], "engine__attempts": 4}, "shared floor area reached"),
        ({"site__height_limit": 2}, "less than one floor"),
        ({"engine__cores": [[100, 100]]}, "not within the site's setback"),
        ({"engine__rule": "B2/S34H"}, "square grid"),
        ({"placement__twist": 30}, "stands upright"),
        ({"placement__cell": [3, 4, 3]}, "square cells"),
        ({"engine__shared": [1, 1]}, "leaves no flats"),
        ({"engine__mix": {"4": 0}}, "a share above 0"),
    ],
)
def test_what_cannot_be_met_is_refused_by_name(small, keys, message):
    with pytest.raises(vl.InputError, match=message):
        vl.build(small(**keys))


def test_a_site_needs_an_engine_that_uses_it():
    with pytest.raises(vl.InputError, match="housing or commons"):
        vl.Recipe(site=vl.Plot(outline=STRIP))
    with pytest.raises(vl.InputError, match=r"site\.outline"):
        vl.build(vl.Recipe(engine=vl.Housing()))


def without_corridors(uses):
    uses[3][uses[3] == Use.CORRIDOR] = Use.SHARED


def with_a_gap_in_the_cores(uses):
    uses[1][uses[1] == Use.CORE] = Use.SHARED


def walled_in(uses):
    uses[2][uses[2] == Use.EMPTY] = Use.SHARED


@pytest.mark.parametrize(
    ("spoil", "ours", "theirs"),
    [
        (without_corridors, {"cut_off"}, {"escape"}),
        (with_a_gap_in_the_cores, {"broken_cores"}, {"cores"}),
        (
            walled_in,
            {"daylight", "cantilever", "coverage", "floor_area_ratio", "shared_share"},
            {"daylight", "cantilever", "coverage", "density", "shared", "setback"},
        ),
    ],
)
def test_both_judges_see_a_spoilt_scheme(housing, twenty, spoil, ours, theirs):
    spoil(uses := housing.scheme.uses.copy())
    checks = audit_scheme(replace(housing.scheme, uses=uses), housing.recipe.engine).checks
    assert {check.key for check in checks if check.miss} >= ours
    cells = deepcopy(twenty[housing.recipe.random_seed])
    cells.uses = {tuple(c): Use(uses[tuple(c)]).name.lower() for c in np.argwhere(uses).tolist()}
    cells.enclosed = set(cells.uses)
    assert set(cells.broken()) >= theirs


def test_every_corridor_leads_somewhere(twenty):
    for cells in twenty:
        useful = cells.cells("corridor", "core", "flat")
        assert all(len(set(round_about(c)) & useful) > 1 for c in cells.cells("corridor"))


def test_a_saved_recipe_grows_the_same_cells(housing, tmp_path):
    housing.save(tmp_path / "again.toml")
    again = growth_of(vl.Recipe.load(tmp_path / "again.toml"))
    assert np.array_equal(again.stack.owner, housing.stack.owner)
    assert again.stack.origin == housing.stack.origin


def test_a_refusal_gives_a_density_that_can_be_had_and_what_to_change(small):
    def reached(ratio, **keys):
        with pytest.raises(vl.UnmetBrief) as refusal:
            vl.grow(small(engine__floor_area_ratio=ratio, engine__attempts=30, **keys))
        return refusal.value.checks[0].value, str(refusal.value)

    best, message = reached(1.5)
    assert reached(20)[0] == best
    assert "more floors (engine.layers) or more engine.coverage" in message
    assert len(vl.grow(small(engine__floor_area_ratio=best)))
    message = reached(9, site__height_limit=6, engine__coverage=1)[1]
    assert "(site.height_limit) or a smaller site.setback" in message


def test_every_roof_garden_has_a_way_in(housing):
    scheme = housing.scheme
    assert scheme.gardens.any()
    assert scheme.plain_roofs.any()
    for number in range(1, scheme.gardens.max() + 1):
        cells = np.argwhere(scheme.gardens == number).tolist()
        uses = np.pad(scheme.uses, [(0, 0), (0, 1), (0, 1)])
        around = {uses[c] for cell in cells for c in round_about(cell)}
        assert around & {Use.CORRIDOR, Use.CORE, Use.SHARED}


def test_a_dead_automaton_is_noted_with_its_floor(small, housing):
    (note,) = vl.build(small(engine__rule="B/S")).report.notes
    assert note.startswith("the automaton died at floor 1,")
    assert housing.report.notes == ()


def test_a_failed_check_never_reads_as_if_it_were_at_its_limit():
    assert str(Check("", "ratio", 0.847, 0.853, 0.9)) == "ratio: 0.847 (0.853 to 0.9)"
    assert str(Check("", "coverage", 0.4003, None, 0.4, "%")) == "coverage: 40.03% (at most 40%)"
    assert str(Check("", "coverage", 0.3997, None, 0.4, "%")) == "coverage: 40% (at most 40%)"
