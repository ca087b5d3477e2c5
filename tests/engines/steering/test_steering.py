"""`engine.density` keeps the local density at a field, and changes few cells to do so."""

from itertools import islice

import numpy as np
import pytest
from scipy import ndimage

import voxelife as vl
from steered import block_error, life_share, on_board, orphans, pieces
from voxelife.core.notes import collecting_notes
from voxelife.core.voxels import Voxels
from voxelife.engines.envelope import Envelope
from voxelife.pipeline.build import growth_of

BOARD = {"size": 32, "layers": 48}
WALL = {"kind": "ring", "radius": 16, "inner_radius": 13}


def grown(seed=None, placement=None, random_seed=0, **engine):
    keys = {"seed": seed or {}, "placement": placement or {}, "random_seed": random_seed}
    return growth_of(vl.Recipe(engine=engine, **keys))


def cells_of(**keys):
    return grown(**keys).stack.state > 0


def in_envelope(region, **engine):
    """Return the cells and the figures of growth from a soup on the floor of `region`."""
    start = np.argwhere(region[:1])[0]
    envelope = Envelope.of(Voxels(region, -start))
    seed = {"soup": {"size": 1, "density": 1}}
    growth = grown(seed, envelope=envelope, layers=len(region), **engine)
    return on_board(growth.stack, -start, region.shape), growth.attachments[0]


@pytest.mark.parametrize("density", [0.15, 0.3, 0.45, 0.6])
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B3/S12345", "B2/S"])
def test_the_density_is_met_in_every_block(rule, density):
    cells = cells_of(rule=rule, density=density, **BOARD)
    assert block_error(cells, density) <= 0.05
    assert orphans(cells) == 0
    assert pieces(cells) == 1


@pytest.mark.parametrize(
    "rule",
    [
        "B2/S/3",
        "345/2/6",
        "B2/S34H",
        "B1/S1V",
        "B2-a/S12",
        "B013/S23",
        "R5,C0,M1,S34..58,B34..45,NM",
        "R2,C2,S6-9,B7-8",
        "B3/S23:K32*,32",
    ],
)
def test_every_family_of_flat_rules_is_steered(rule):
    cells = cells_of(rule=rule, density=[0.5, 0.2], **BOARD)
    assert block_error(cells, np.linspace(0.5, 0.2, 48)[:, None, None]) <= 0.05
    assert orphans(cells) == 0


def test_an_elementary_rule_is_steered():
    cells = cells_of(rule="Rule30", size=96, layers=64, density=[0.6, 0.25])
    assert block_error(cells, np.linspace(0.6, 0.25, 64)[:, None, None]) <= 0.05
    assert orphans(cells) == 0


@pytest.mark.parametrize("rule", ["3D0..6/1,3F", "4555", "3D4/4/5"])
def test_a_3d_rule_is_steered(rule):
    growth = grown(rule=rule, size=[16, 16, 32], generations=8, density=[0.55, 0.15])
    cells = growth.stack.state > 0
    assert block_error(cells, np.linspace(0.55, 0.15, 32)[:, None, None]) <= 0.05
    assert orphans(cells) == 0
    assert growth.stack.cell_ages.min() == 1


@pytest.mark.parametrize("density", [0.15, 0.3, 0.45, [0.6, 0.15]])
@pytest.mark.parametrize(("rule", "born"), [("B3/S23", (3,)), ("B36/S23", (3, 6))])
def test_most_updates_follow_the_rule_and_the_report_says_how_many(rule, born, density):
    growth = grown(rule=rule, density=density, size=32, layers=96)
    cells, steering = growth.stack.state > 0, growth.attachments[0]
    assert life_share(cells, born=born) >= 0.9
    assert steering.rule_share == pytest.approx(life_share(cells, born=born), abs=1e-9)
    target = np.linspace(*np.broadcast_to(density, 2), 96)[:, None, None]
    assert steering.density_error == pytest.approx(block_error(cells, target), abs=0.003)


def test_each_rule_leaves_its_own_texture():
    rules = {"B3/S23": ((3,), (2, 3)), "B3/S12345": ((3,), range(1, 6)), "B2/S": ((2,), ())}
    for rule in rules:
        cells = cells_of(rule=rule, density=0.3, **BOARD)
        shares = {name: life_share(cells, None, *counts) for name, counts in rules.items()}
        assert max(shares, key=shares.get) == rule


def test_a_still_pattern_that_has_the_density_is_left_alone():
    stripes = np.tile([[1], [0]], (8, 16))
    growth = grown({"pattern": stripes}, rule="B3/S1234", size=16, layers=20, density=0.5, weave=0)
    inner = growth.stack.state[:, 4:-4, 4:-4]
    assert (inner[:8] == inner[0]).all()


@pytest.mark.parametrize("random_seed", range(4))
def test_growth_fills_any_region_and_stands_on_itself(random_seed):
    noise = np.random.default_rng(random_seed).random((40, 28, 28))
    region = ndimage.gaussian_filter(noise, 3) > 0.5
    region[:, 10:16, 10:16] = True
    speed = [1, 2, 0.5, "1/3"][random_seed]
    cells, steering = in_envelope(region, density=0.3, random_seed=random_seed, speed=speed)
    assert not (cells & ~region).any()
    assert orphans(cells, region) == 0
    assert block_error(cells, 0.3, region) <= 0.07
    assert steering.density_error <= 0.08


def test_growth_passes_a_neck_one_cell_wide_under_a_rule_that_kills_everything():
    region = np.ones((40, 12, 12), bool)
    region[15:25] = False
    region[15:25, 2, 9] = True
    cells, _ = in_envelope(region, rule="B/S", density=0.15)
    assert cells.any(axis=(1, 2)).all()
    assert (orphans(cells, region), pieces(cells)) == (0, 1)


def tallest_slit(cells):
    """Return the most layers through which a sector of a round wall stays empty."""
    z, y, x = np.nonzero(cells)
    middle = (np.array(cells.shape[1:]) - 1) / 2
    sectors = (np.arctan2(y - middle[0], x - middle[1]) / (2 * np.pi) * 48).round().astype(int) % 48
    return max(np.diff([0, *z[sectors == one], len(cells)]).max() for one in range(48))


def test_a_thin_wall_does_not_tear_and_weave_tightens_it():
    slits = [
        tallest_slit(cells_of(mask=WALL, layers=120, density=0.2, weave=weave))
        for weave in (0, None, 1)
    ]
    assert slits[0] > 60
    assert slits[1] <= 30
    assert slits[2] <= 14


SYMMETRIES = {
    "mirror": [lambda cells: cells[:, :, ::-1]],
    "half-turn": [lambda cells: cells[:, ::-1, ::-1]],
    "quarter-turn": [lambda cells: np.rot90(cells, axes=(1, 2))],
    "eightfold": [lambda cells: cells[:, ::-1], lambda cells: cells.transpose(0, 2, 1)],
}


@pytest.mark.parametrize("symmetry", SYMMETRIES)
@pytest.mark.parametrize("region", [{"size": 32}, {"mask": WALL}])
def test_a_symmetric_seed_stays_symmetric(symmetry, region):
    cells = cells_of(seed={"soup": {"symmetry": symmetry}}, layers=40, density=[0.4, 0.1], **region)
    assert all((move(cells) == cells).all() for move in SYMMETRIES[symmetry])
    assert (symmetry == "eightfold") == (cells == cells[:, ::-1]).all()


def test_a_snowflake_stays_symmetric():
    seed = {"soup": {"symmetry": "twelvefold"}}
    stack = grown(seed, rule="B2/S34H", mask=WALL, layers=30, density=0.25).stack
    z, y, x = stack.cells.T
    plan = x - y / 2 - 1j * y * 3**0.5 / 2
    plan -= plan.mean()
    for copy in plan * np.exp(1j * np.pi / 3), plan.conj():
        assert {*zip(z, copy.round(5), strict=True)} == {*zip(z, plan.round(5), strict=True)}


def test_all_chance_comes_from_random_seed():
    first, again, other = (
        grown({"pattern": "acorn"}, random_seed=n, density=0.3, **BOARD).stack for n in (1, 1, 2)
    )
    assert first == again != other


def test_a_pattern_is_the_first_layer_and_growth_spreads_from_it():
    cells = cells_of(seed={"pattern": "glider"}, density=0.3, **BOARD)
    assert cells[0].sum() == 5
    assert orphans(cells) == 0
    assert block_error(cells[24:], 0.3) <= 0.05


def test_a_density_of_0_is_empty_and_1_is_solid():
    cells = cells_of(density=[1, 1, 0.3, 0, 0], size=12, layers=41)
    assert cells[:11].all()
    assert not cells[30:].any()


def test_an_edit_is_kept():
    hole = [[x, y] for x in range(-3, 3) for y in range(-3, 3)]
    cells = cells_of(density=0.5, edits=[{"generation": 47, "cells": hole, "state": 0}], **BOARD)
    assert not cells[47, 13:19, 13:19].any()


def test_a_cylinder_that_is_sized_for_less_than_its_region_builds_again():
    engine = vl.Life(layers=2, density=[0.261, 1], weave=1, size=[14, 12])
    keys = {"seed": {"pattern": "beacon"}, "placement": {"kind": "cylinder", "cell": 4}}
    design = vl.build(vl.Recipe(engine=engine, form={"kind": "blocks"}, **keys))
    assert design.recipe.placement.radius < 4 * 12 / 2
    assert vl.build(design.recipe).stack == design.stack


def test_strands_cross_the_seam_of_a_cylinder():
    keys = {"size": [64, 2], "boundary": "wrap", "layers": 96, "density": 0.3, "weave": 0.8}
    cells = cells_of(placement={"kind": "cylinder"}, **keys)
    assert orphans(cells) > 0
    parents = ndimage.maximum_filter(cells[:-1], (1, 3, 3), mode=("nearest", "nearest", "wrap"))
    assert not (cells[1:] & ~parents).any()
    assert cells[..., [0, -1]].mean() == pytest.approx(0.3, abs=0.08)


def test_a_list_runs_from_the_bottom_of_an_arch_to_its_top():
    arch = {"kind": "ring", "arc": 180, "upright": True}
    cells = cells_of(placement=arch, size=12, layers=96, density=[0.55, 0.15])
    feet, crown = cells[np.r_[:6, -6:0]].mean(), cells[42:54].mean()
    assert (feet, crown) == pytest.approx((0.52, 0.2), abs=0.06)


@pytest.mark.parametrize("placement", [{}, {"kind": "ring", "arc": 120}, {"twist": 60}])
def test_the_saved_recipe_gives_the_same_design(placement, tmp_path):
    engine = {"size": 10, "layers": 30, "density": [0.5, 0.2]}
    design = vl.build(vl.Recipe(engine=engine, placement=placement, form="blocks"))
    design.save(tmp_path / "a.toml")
    again = vl.build(tmp_path / "a.toml")
    assert again.stack == design.stack
    assert again.report.size == pytest.approx(design.report.size)
    assert "of updates follow the rule" in str(design.report)
    assert 0.5 < design.report.as_dict()["steering"]["rule_share"] < 1


def test_the_board_that_is_watched_is_the_one_that_is_built():
    growth = grown(density=0.3, size=12, layers=10, random_seed=5)
    recipe = growth.recipe
    moments = islice(recipe.engine.moments(recipe.seed.load(5), recipe), 10)
    assert [moment.population for moment in moments] == [*(growth.stack.state > 0).sum(axis=(1, 2))]


def test_steering_is_suggested_when_an_envelope_stays_mostly_empty():
    envelope = Envelope.of(Voxels(np.ones((30, 24, 24), bool), np.array([0, -10, -10])))

    def notes(**keys):
        recipe = vl.Recipe(seed="glider", engine={"envelope": envelope, **keys}, form="blocks")
        return " ".join(vl.build(recipe.with_keys({"engine.layers": 30})).report.notes)

    assert "engine.density = 0.3 would fill it" in notes()
    assert "would fill it" not in notes(rule="B1/S1") + notes(density=0.3)


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        ({"density": 0.3}, "needs a region"),
        ({"density": 0.3, "kind": "life3d", "mask": WALL}, "needs a region"),
        ({"density": 30, "size": 8}, "from 0 to 1"),
        ({"density": [0.3, -1], "size": 8}, "from 0 to 1"),
        ({"density": 0, "size": 8}, "nothing would grow"),
        ({"density": 0.3, "size": 4000}, "past the limit"),
        ({"density": 0.3, "size": 200, "speed": 5000}, "past the limit"),
    ],
)
def test_what_cannot_be_steered_is_refused(engine, message):
    with pytest.raises(vl.InputError, match=message):
        grown(**engine)


def test_a_floor_of_density_0_has_only_the_feet_of_strands():
    cells = cells_of(density=[0, 0, 0.4, 0.4], size=24, layers=40)
    assert cells[0].sum() <= cells[1].sum()
    assert (orphans(cells), pieces(cells)) == (0, 1)


def test_the_note_on_a_large_error_names_its_cause():
    def note(seed=None, **engine):
        return grown(seed, size=32, layers=16, **engine).attachments[0].summary().notes[0]

    assert "use a soup" in note({"pattern": "glider"}, density=0.5)
    assert "more, smaller cells" in note(density=[1, 0] * 8, speed="1/16")


def test_a_mirror_that_hides_half_of_the_field_gets_a_note():
    def notes(density):
        arch = {"kind": "ring", "arc": 180, "upright": True, "mirror": True, "cell": 1}
        with collecting_notes() as found:
            grown(placement=arch, size=8, layers=24, density=density)
        return " ".join(found)

    assert "only the first half" in notes(vl.Gradient(start=(-20, 0, 0), end=(20, 0, 0)))
    assert not notes([0.5, 0.2])


def test_a_seed_that_misses_the_region_is_refused():
    with pytest.raises(vl.InputError, match="no cell of the seed"):
        grown({"pattern": "glider"}, mask=WALL, layers=4, density=0.3)


def test_a_floor_with_almost_no_density_and_nothing_above_it_keeps_its_cells():
    assert cells_of(size=12, layers=2, density=[0.004, 0]).any()
