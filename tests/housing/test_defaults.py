"""The limits on what a window faces, on cores and on stacking, and the search that meets them."""

from dataclasses import replace

import numpy as np
import pytest

import voxelife as vl
from voxelife.housing.layout.audit import audit_scheme
from voxelife.housing.site.grid import SiteGrid
from voxelife.housing.site.stacking import simple_flats, stacked_flats
from voxelife.housing.site.uses import Use

USES = {".": Use.EMPTY, "+": Use.CORRIDOR, "#": Use.CORE, "_": Use.SHARED, "$": Use.SHOP}
LOOSE = {"facing": 0, "stacked": 0, "core_area": 0, "two_ways_above": 1000, "court": 1000}


def flats_in(*floors):
    letters = np.array([[list(row) for row in floor.split()] for floor in floors])
    numbers = np.char.isalpha(letters) * (letters.view(np.int32) - ord("a") + 1)
    return letters, numbers.astype(np.int32)


def figures(*floors, brief=None, **site):
    """Audit a drawn scheme, in which a letter is a flat, on a site that it just fills."""
    letters, flats = flats_in(*floors)
    depth, width = np.multiply(letters.shape[1:], 3.6) + 2 * site.setdefault("setback", 0)
    plot = vl.Plot(outline=[[0, 0], [width, 0], [width, depth], [0, depth]], turn=0, **site)
    plot = plot.resolved("m")
    grid = replace(SiteGrid.on(plot, 3.6, 3, "m"), buildable=np.ones(letters.shape[1:], bool))
    corner = plot.setback, depth - plot.setback
    uses = np.vectorize(lambda x: USES.get(x, Use.FLAT))(letters).astype(np.uint8)
    scheme = vl.Scheme(plot, replace(grid, corner=corner), "m", uses, flats)
    checks = audit_scheme(
        scheme, vl.Housing(**brief or {}).for_ranking("B3/S23").in_units("m")
    ).checks
    return {check.key: check.value for check in checks}


def test_the_facing_wall_is_measured_from_every_window():
    assert figures("____ _a._ __._")["facing"] == 3.6
    assert figures("_____ _a.._ ___._")["facing"] == 7.2
    assert figures("____ _a._ _.._")["facing"] is None  # the near wall is blank
    assert figures("____ _a._ _.._", brief={"facing": 0})["facing"] == 3.6


def test_party_walls_private_sides_and_neighbours_count_as_walls():
    block = "v 12 -9 0\nv 12 30 0\nv 12 30 3\nv 12 -9 3\nf 1 2 3\nf 1 3 4\n"
    plan, east = "__ _a __", {"number": 2}
    assert figures(plan, neighbours=block)["facing"] == pytest.approx(4.8)
    assert figures("__ __ __", plan, neighbours=block)["facing"] is None
    assert figures(plan, setback=2, sides=[east | {"kind": "private"}])["facing"] == pytest.approx(
        4
    )
    assert figures(plan, sides=[east | {"kind": "party"}])["daylight"] == np.inf


def test_a_closed_court_gives_light_if_it_is_wide():
    wide, narrow = "______ _a..._ __..._ __..._ ______", "______ _a..._ __..._ ______"
    assert figures(wide)["daylight"] == 1
    assert figures(narrow)["daylight"] == np.inf
    assert figures(narrow, brief={"court": 7})["daylight"] == 1


def test_an_exit_must_reach_a_street_over_the_site():
    south = [{"kind": "party"}, {"number": 1}]
    assert figures("a#b aab")["broken_cores"] == 0
    assert figures("a#b aab", sides=south)["broken_cores"] == 1
    assert figures("a#b a_b", sides=south)["broken_cores"] == 0
    assert figures("a#b a$b", sides=south)["broken_cores"] == 1
    assert figures("a#b aab", sides=south[1:], setback=2)["broken_cores"] == 0  # round the side
    assert figures("a#b aab", sides=south[1:], setback=0.5)["broken_cores"] == 1


def test_two_ways_out_are_two_cores():
    def one_way(plan):
        return figures(plan.replace("a", "b"), plan, brief={"two_ways_above": 2})["one_way"]

    assert one_way("#++# .aa.") == 0
    assert one_way("#++ .aa") == 1
    assert one_way("#++. #++a") == 1  # two doors to one stair


def test_shops_are_floor_area_but_neither_private_nor_shared():
    found = figures("aaa# $$$$", sides=[{"number": 3}])
    assert (found["shared_share"], found["shop_share"], found["hidden_shops"]) == (0.25, 0.5, 1)
    assert found["floor_area_ratio"] == pytest.approx(1)


def test_simple_shapes_and_stacks():
    _, flats = flats_in("aabb.ccc aab...c.", "ddee.fff ddee..f.")
    assert simple_flats(flats).tolist() == [False, True, True, False, True, True, False]
    assert stacked_flats(flats).tolist() == [False, False, False, False, True, False, True]
    assert figures("aabb.ccc aab...c.", "ddee.fff ddee..f.")["stacked"] == 1 / 3


def test_the_judge_sees_each_limit_that_a_loose_brief_misses(recipe, exported):
    keys = {f"engine__{key}": value for key, value in LOOSE.items()}
    cells = exported(recipe(**keys))
    assert cells.broken() == []
    cells.brief |= vl.Housing().default_limits("m") | {"facing": 12}
    assert cells.broken() == ["core area", "facing", "stacked", "two ways"]


def test_a_tower_has_two_stairs(recipe, exported):
    keys = {"engine__layers": 16, "engine__floor_area_ratio": 3.5, "engine__shared": [0.15, 0.35]}
    cells = exported(recipe(site__outline=[[0, 0], [46, 0], [46, 30], [0, 30]], **keys))
    assert cells.broken() == []
    assert len(cells.state) > 12


@pytest.mark.parametrize("seed", [4, 5])
def test_a_density_is_met_where_a_higher_one_is(recipe, seed):
    """With these seeds, version 0.2.0 refused a ratio of 3.1, and then met 3.2."""
    brief = LOOSE | {"coverage": 0.5, "floor_area_ratio": 3.1, "attempts": 24}
    outline = [[0, 0], [36, 0], [36, 30], [0, 30]]
    stack = vl.grow(recipe(site__outline=outline, random_seed=seed, engine=brief))
    assert len(stack) * 3.6**2 / (36 * 30) >= 0.95 * 3.1


def test_a_failed_search_is_not_called_the_capacity_of_the_site(small):
    with pytest.raises(vl.UnmetBrief, match=r"none of \d+ layouts .* the site may still allow it"):
        vl.grow(
            small(
                engine__floor_area_ratio=1.2,
                engine__tolerance=0.02,
                engine__attempts=4,
                engine__cantilever=0,
                engine__mix={"7": 1},
            )
        )
    with pytest.raises(
        vl.UnmetBrief, match=r"even solid floors give a floor area ratio of only 1\.2,"
    ):
        vl.grow(small(engine__floor_area_ratio=2, engine__attempts=4))
