"""The compiled sweep must give what the engine and the table of figures give, rule by rule."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxelife as vl
from voxelife.explore.batch.choices import choices_of, rule_text
from voxelife.explore.metrics import Metrics
from voxelife.explore.search.profiles import Profiles
from voxelife.explore.search.sweep import SWEPT, _cycles, sweep_board_of, sweep_rules

BOARDS = [
    {"size": 9},
    {"size": [70, 9]},
    {"size": [9, 11], "boundary": "wrap"},
    {},
    {"size": 12, "mask": {"kind": "disc", "radius": 4}},
    {"size": 10, "speed": 3},
    {"size": 10, "speed": 0.5},
]


@pytest.mark.parametrize("board", BOARDS, ids=str)
@settings(max_examples=4)
@given(chance=st.integers(0, 10**6), density=st.sampled_from([0.15, 0.4, 0.9]))
def test_every_swept_figure_matches_the_engine(board, chance, density):
    soup = vl.Soup(size=8, density=density)
    recipe = vl.Recipe(random_seed=chance, seed={"soup": soup}, engine={"layers": 18, **board})
    rules = np.random.default_rng(chance).integers(1 << 17, size=6) * 2
    rules[::2] &= ~0b110  # without B1 and B2, things also die and repeat
    rules[-1] = (1 << 18) - 2
    trials = sweep_rules(sweep_board_of(recipe), SWEPT, rules[:, None], rules)
    for row, rule in enumerate(rules.tolist()):
        figures = Metrics(recipe.with_keys({"engine.rule": rule_text(rule)}))
        if trials.refusals[row]:
            with pytest.raises(vl.InputError, match="dies at once"):
                figures["cells"]
            continue
        wanted = {name: np.nan if v is None else float(v) for name, v in figures.of(SWEPT).items()}
        found = {name: trials.metrics[name][row] for name in SWEPT}
        assert found == pytest.approx(wanted, nan_ok=True), rule_text(rule)
        assert trials.appearance[row] == pytest.approx(
            Profiles.of(figures.growth.stack).appearance()[0]
        )


def test_life_like_is_every_rule_without_b0():
    rules = choices_of("engine.rule", "life-like")
    bits = {rules.bits(index) for index in range(len(rules))}
    assert bits == set(range(0, 1 << 18, 2))


def test_an_engine_that_the_loop_cannot_copy_is_left_to_itself(tmp_path):
    assert sweep_board_of(vl.Recipe(engine={"bands": [{"rule": "B36/S23"}]})) is None
    assert sweep_board_of(vl.Recipe(engine={"layers": 2000})) is None
    assert sweep_board_of(vl.Recipe(engine={"size": 12}, form="screen")) is None
    (wall := tmp_path / "wall.obj").write_text("v 0 0 0\nv 9 0 0\nv 9 0 9\nv 0 0 9\nf 1 2 3 4\n")
    assert sweep_board_of(vl.Recipe(placement={"kind": "surface", "file": wall, "cell": 1})) is None


@given(st.lists(st.integers(0, 2), max_size=8), st.lists(st.integers(0, 2), min_size=1), st.data())
def test_the_longest_cycle_is_found(start, cycle, data):
    hashes = (start + cycle * 30)[: data.draw(st.integers(2, 30))]
    repeats = [
        (first, period)
        for first in range(len(hashes))
        for period in range(1, len(hashes) - first)
        if hashes[first:-period] == hashes[first + period :]
    ]
    periods, firsts = _cycles(np.array([hashes]), np.arange(len(hashes)))
    assert np.array_equal([*firsts, *periods], min(repeats, default=[np.nan] * 2), equal_nan=True)
