"""Housing that a table grows. Limits are judged from the exported cells, by housing_limits.py."""

import tomllib
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import ndimage
from typer.testing import CliRunner

import voxelife as vl
from voxelife.apps.cli.app import make_app
from voxelife.core.notes import collecting_notes
from voxelife.housing.rules.table import RULE_NAMES, table_text
from voxelife.housing.site.uses import Use
from voxelife.pipeline.build import growth_of
from voxelife_exporters.model import MILLIMETRES

FIVE = (0, 0), (72, 0), (72, 30), (46, 52), (0, 44)
OBLONG = (0, 0), (64, 0), (64, 46), (0, 46)
SMALL = (0, 0), (36, 0), (36, 25), (0, 25)
SLAB = [{"floor": 0, "becomes": "flat"}, {"daylight": "3..", "becomes": "corridor"}]
LOOSE = {"engine__mix_tolerance": 1, "engine__stacked": 0, "engine__attempts": 1}


def recipe_of(outline=FIVE, **keys):
    keys = {name.replace("__", "."): value for name, value in keys.items()}
    return vl.Recipe.load(None, {"engine.kind": "housing", "site.outline": outline} | keys)


def scheme_of(outline=FIVE, **keys):
    return growth_of(recipe_of(outline, **keys)).attachments[0]


@cache
def named(rule, random_seed=1):
    return scheme_of(engine__rule=rule, random_seed=random_seed)


def rows_of(rule):
    return tomllib.loads(table_text(rule))["engine"]["table"]


def edited(rule, old, new, outline=FIVE):
    """The cells that a named rule chooses and builds, before and after a change to its text."""
    assert table_text(rule).count(old) == 1
    texts = table_text(rule), table_text(rule).replace(old, new)
    engines = (tomllib.loads(text)["engine"] for text in texts)
    return [
        scheme_of(outline, engine__table=x["table"], engine__layers=x["layers"], **LOOSE)
        for x in engines
    ]


def box(x, y, height):
    corners = [f"v {a} {b} {c}\n" for c in (0, height) for b in y for a in x]
    faces = "1 3 4 2", "5 6 8 7", "1 2 6 5", "2 4 8 6", "4 3 7 8", "3 1 5 7"
    return "".join(corners + [f"f {face}\n" for face in faces])


def lean(scheme):
    """How many rows the top floor's middle is to the north of the ground floor's, on y up."""
    ground, top = (np.nonzero(scheme.enclosed[n])[0].mean() for n in (0, -1))
    return ground - top


def overhanging(scheme):
    return (scheme.enclosed[1:] & ~scheme.enclosed[:-1]).sum() / scheme.enclosed.sum()


def court(scheme):
    ground = ndimage.binary_closing(np.pad(scheme.enclosed[0], 2), np.ones((3, 3)))
    return (ndimage.binary_fill_holes(ground) & ~ground).sum()


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_each_rule_meets_every_limit(rule, exported):
    assert not exported(recipe_of(engine__rule=rule, random_seed=7)).broken()


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_each_rule_has_its_own_form_and_seeds_differ(rule):
    one, other = schemes = named(rule, 1), named(rule, 2)
    for scheme in schemes:
        areas = scheme.enclosed.sum(axis=(1, 2))
        traits = {
            "courtyard": court(scheme) >= 25 and overhanging(scheme) < 0.03,
            "hill": areas[-1] < 0.4 * areas[0] and lean(scheme) > 1 and not court(scheme),
            "cluster": overhanging(scheme) > 0.04,
            "towers": len(areas) >= 12 and ndimage.label(scheme.enclosed[8])[1] >= 2,
        }
        assert [name for name, holds in traits.items() if holds] == [rule]
    a, b = ({*map(tuple, np.argwhere(x.enclosed).tolist())} for x in (one, other))
    assert len(a & b) / len(a | b) < 0.9


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_the_rule_chose_most_of_the_building_and_each_loss_has_a_reason(rule):
    scheme = named(rule)
    chosen, values = scheme.outcome.chosen, scheme.summary().values
    built = np.pad(scheme.uses, [(0, len(chosen) - len(scheme.uses)), (0, 0), (0, 0)])
    assert values["chosen_share"] == pytest.approx((built == chosen)[built > 0].mean())
    assert values["chosen_share"] >= 0.8
    assert np.array_equal(scheme.outcome.vetoes > 0, (chosen > 0) & (built == 0))
    assert sum(values["vetoes"].values()) == np.count_nonzero(scheme.outcome.vetoes)


def test_circulation_that_no_row_chose_counts_against_the_rule_on_every_floor():
    scheme = scheme_of(SMALL, engine__table=[{"becomes": "flat"}], engine__layers=3, **LOOSE)
    assert len(scheme.uses) == 3
    assert scheme.outcome.share == pytest.approx((scheme.flats > 0).sum() / scheme.enclosed.sum())
    assert scheme.outcome.share < 0.9


def test_a_table_in_which_nothing_lives_builds_nothing():
    with pytest.raises(vl.UnmetBrief, match=r"builds no flat.*no cell lives"):
        scheme_of(SMALL, engine__table=[{"becomes": "open"}])


def test_a_row_that_ends_towers_sooner_lowers_them():
    before, after = edited("towers", '"12..", every = 2, chance = "..0.15"', '"9.."')
    assert len(before.uses) >= 12
    assert len(after.uses) == 9


def test_a_row_that_keeps_towers_further_apart_gives_fewer():
    land = (0, 0), (110, 0), (110, 40), (0, 40)
    row = 'becomes = "core" },\n    { floor = 0, to_edge = 2, thickness = "5..", to_core = '
    schemes = edited("towers", f'"8..", {row}"8.."', f'"16..", {row}"16.."', land)
    before, after = (ndimage.label(x.enclosed[0])[1] for x in schemes)
    assert before > after


def test_a_row_for_overhangs_makes_the_cluster_porous():
    before, after = edited("cluster", "support = 1,", "support = 0,")
    assert overhanging(before) > overhanging(after) + 0.03


def test_a_row_that_steps_back_later_gives_a_fuller_hill():
    before, after = edited("hill", '"4..", to_garden = "5.."', '"6..", to_garden = "5.."')
    assert after.enclosed[4].sum() > 1.2 * before.enclosed[4].sum()
    assert np.array_equal(before.outcome.chosen[:4], after.outcome.chosen[:4])


def test_a_row_for_shared_rooms_makes_more_of_the_building_public():
    row = {"cell": "flat", "floor": 0, "to_garden": "1..2", "becomes": "shared"}
    back = {"cell": "shared", "floor": 1, "becomes": "flat"}
    before, after = (
        scheme_of(engine__table=rows_of("courtyard") + more, engine__layers=2, **LOOSE)
        for more in ([], [row, back])
    )
    assert (after.uses[0] == Use.SHARED).sum() > (before.uses[0] == Use.SHARED).sum() + 30


def test_the_hill_faces_the_sun():
    usual = {"engine__rule": "hill", "engine__attempts": 20}
    assert lean(scheme_of(OBLONG, **usual)) > 1
    assert lean(scheme_of(OBLONG, **usual, site__north=180)) < -1
    assert lean(scheme_of(OBLONG, **usual, site__latitude=-34)) < -1


@pytest.mark.parametrize(("north", "lower"), [(0, "south"), (180, "north")])
def test_shade_on_its_own_flats_lowers_the_wing_on_the_sunny_side(north, lower):
    keys = {"engine__rule": "courtyard", "seed": "soup", "site__north": north}
    top = scheme_of(OBLONG, **keys, **LOOSE).outcome.chosen[4] > 0
    wings = {"north": top[:3].sum(), "south": top[-3:].sum()}
    assert wings.pop(lower) < 0.8 * wings.popitem()[1]


def test_a_neighbour_lowers_the_building_only_if_it_would_be_shaded():
    def floors(y):
        keys = {"engine__rule": "towers", "site__neighbours": box((-20, 56), y, 24)}
        return len(scheme_of(SMALL, **keys, **LOOSE).uses)

    assert floors((45, 55)) < 12 <= floors((-30, -20))


@pytest.mark.parametrize("keys", [{"engine__core_area": 9}, {"placement__cell": 4.5}], ids=str)
def test_a_cluster_grows_where_one_cell_would_hold_a_core(keys):
    scheme = scheme_of(OBLONG, engine__rule="cluster", engine__layers=3, **keys, **LOOSE)
    assert scheme.flats.max() >= 10


def test_a_field_that_ranking_ignores_does_not_stop_the_recipe_from_being_saved():
    keys = {"engine__rule": "B3/S23", "engine__layers": 2, "engine__field": lambda x, y, z: z}
    keys |= {"engine__floor_area_ratio": 0.4, "engine__shared": [0, 0.6], "engine__core_area": 10}
    keys |= {"engine__tolerance": 0.5, "engine__mix_tolerance": 1, "engine__attempts": 30}
    design = vl.build(recipe_of(SMALL, **LOOSE | keys))
    assert "field" not in tomllib.loads(design.recipe.to_toml())["engine"]
    assert "no row of the rule reads `field`" in " ".join(design.report.notes)


def test_a_field_shapes_the_building_and_stays_in_the_recipe():
    ramp = {"kind": "gradient", "start": [0, 0, 0], "end": [72, 0, 0]}
    row = {"cell": "built", "floor": "2..", "field": "0.5..", "becomes": "open"}
    keys = {"engine__table": [*rows_of("courtyard"), row], "engine__layers": 4}
    grown = growth_of(recipe_of(**keys, engine__field=ramp, **LOOSE))
    scheme = grown.attachments[0]
    x = [scheme.grid.to_model(np.argwhere(n)[:, ::-1] + 0.5)[:, 0].max() for n in scheme.enclosed]
    assert x[3] < 36 < 60 < x[1]
    assert np.array_equal(vl.grow(grown.recipe).cells, grown.stack.cells)
    with pytest.raises(vl.InputError, match=r"reads a field, so set engine\.field"):
        scheme_of(**keys)


def test_the_seed_says_where_the_building_starts():
    def middle(pattern):
        table = [{"floor": 0, "to_seed": "..2", "becomes": "flat"}, *SLAB[1:]]
        keys = {"engine__table": table, "engine__layers": 1, "seed": vl.Seed(pattern=pattern)}
        return np.nonzero(scheme_of(OBLONG, **keys, **LOOSE).enclosed[0])[1].mean()

    left = np.array([[1, 1] + [0] * 8] * 2)
    assert middle(left[:, ::-1]) - middle(left) > 6


@pytest.mark.parametrize(("rule", "ratio"), [("hill", 1.4), ("hill", 3), ("towers", 2.2)])
def test_growth_is_steered_to_a_floor_area_ratio(rule, ratio, exported):
    cells = exported(recipe_of(engine__rule=rule, engine__floor_area_ratio=ratio))
    assert len(cells.enclosed) * 3.6**2 / 3274 == pytest.approx(ratio, rel=0.05)
    assert not cells.broken()


def test_limits_that_are_given_hold(exported):
    keys = {"engine__coverage": 0.35, "engine__shared": [0.3, 0.5], "engine__shops": 0.2}
    sides = [{"kind": "party", "facing": "west"}, {"kind": "private", "facing": "north"}]
    recipe = recipe_of(OBLONG, engine__rule="courtyard", site__sides=sides, **keys)
    assert not exported(recipe).broken()


def test_the_default_is_a_table_unless_only_a_ranking_will_do():
    quick = {"engine__layers": 2, "engine__attempts": 10}
    assert growth_of(recipe_of(**quick)).recipe.engine.rule == "courtyard"
    fixed = quick | {"engine__floor_area_ratio": 0.5, "engine__tolerance": 0.2}
    assert growth_of(recipe_of(SMALL, **fixed, engine__terracing=0.3)).recipe.engine.ranks
    assert vl.Recipe.load(None, {"version": 1, "engine.kind": "housing"}).engine.ranks


@pytest.fixture(scope="module")
def own():
    idle = {"floor": 30, "becomes": "open"}
    keys = {"engine__table": [*SLAB, idle], "engine__terracing": 0.5, "engine__layers": 2}
    return vl.build(recipe_of(SMALL, **keys, **LOOSE, engine__field=0.5, picture__size=100))


def test_what_has_no_effect_gets_a_note(own):
    notes = " ".join(own.report.notes)
    assert "engine.table[2] has no effect" in notes
    assert "engine.table[1]" not in notes
    assert "engine.terracing has no effect" in notes
    assert "engine.field has no effect" in notes


def test_the_vetoes_are_drawn_and_reported(own, tmp_path):
    drawing, page = own.save(tmp_path / "a.vetoes.svg", tmp_path / "a.html")
    names = {element.get("id") for element in ElementTree.parse(drawing).iter()}
    vetoes = own.report.as_dict()["vetoes"]
    assert vetoes
    assert {f"veto_{name}" for name in vetoes} <= names
    assert "are as the rule chose" in page.read_text("utf-8")
    assert "are as the rule chose" in str(own.report)


def test_a_printed_table_is_the_rule_and_a_saved_recipe_can_change_it(tmp_path):
    path = tmp_path / "a.toml"
    path.write_text(CliRunner().invoke(make_app(), ["table", "hill"]).output, "utf-8")
    with collecting_notes() as notes:
        grown = growth_of(vl.Recipe.load(path, {"site.outline": FIVE, "random_seed": 1}))
    assert np.array_equal(grown.attachments[0].uses, named("hill").uses)
    assert not notes
    vl.build(recipe_of(SMALL, engine__rule="hill", form="blocks", **LOOSE)).save(path)
    assert not vl.build(path).report.notes
    assert len(vl.grow(vl.Recipe.load(path, {"engine.rule": "towers"})).state) > 10


@pytest.mark.parametrize("units", ["mm", "ft"])
def test_units_do_not_change_the_building(units):
    outline = (np.array(FIVE) * 1000 / MILLIMETRES[units]).tolist()
    scheme = scheme_of(outline, units=units, engine__rule="hill", random_seed=1)
    assert np.array_equal(scheme.uses, named("hill").uses)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rule": "tower"}, "towers"),
        ({"table": [{"sun": "4..2", "becomes": "open"}]}, "smaller number comes first"),
        ({"table": [{"sun": "much", "becomes": "open"}]}, "give a number, or a range"),
        ({"table": [{"to_cor": 1, "becomes": "open"}]}, "to_core"),
    ],
)
def test_mistakes_are_explained(keys, message):
    with pytest.raises(vl.InputError, match=message):
        vl.Housing(**keys)
