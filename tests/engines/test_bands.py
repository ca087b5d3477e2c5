import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxelife as vl
from voxelife.core.errors import InputError
from voxelife.core.unused_keys import ignored_keys
from voxelife.engines.life import Life
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.stepping.in_place import step_in_place
from voxelife.pipeline.recipe import Recipe

SOUP = Seed(soup={"size": 16, "symmetry": "eightfold"}).load(3)
RULES = ["B3/S23", "B36/S23", "B2/S23"]


def grown(**options):
    return Life(size=24, **options).grow(SOUP, 0)


@pytest.mark.parametrize(
    ("speed", "shown"),
    [
        (1, [0, 1, 2, 3]),
        (2, [0, 2, 4, 6]),
        (0.5, [0, 0, 1, 1]),
        ("1/3", [0, 0, 0, 1, 1, 1, 2]),
        (" 3 / 2 ", [0, 1, 3, 4]),
        (0.1, [0] * 10 + [1]),
        (0.7, [7 * layer // 10 for layer in range(91)]),  # 90 * 0.7 is less than 63
    ],
)
def test_layers_are_picked_from_the_plain_stack_with_their_ages(speed, shown):
    plain, stack = grown(layers=64), grown(layers=len(shown), speed=speed)
    assert stack.generations.tolist() == shown
    assert np.array_equal(stack.state, plain.state[shown])
    assert np.array_equal(stack.age, plain.age[shown])


@given(
    st.lists(
        st.tuples(st.integers(1, 5), st.sampled_from(RULES), st.sampled_from(["1", "5/2", "2/3"])),
        min_size=1,
        max_size=4,
    )
)
def test_each_band_steps_by_its_own_rule_and_speed(bands):
    stack = grown(bands=[dict(zip(("layers", "rule", "speed"), b, strict=True)) for b in bands])
    board, time, expected = grown(layers=1).state[0], Fraction(0), []
    for layers, rule, speed in bands:
        for _ in range(layers):
            expected.append(board.copy())
            for _ in range(int(time), int(time := time + Fraction(speed))):
                step_in_place(board, rule)
    assert np.array_equal(stack.state, expected)
    assert np.array_equal(stack.state, stack.state.transpose(0, 2, 1))


def test_layers_cut_the_bands_off_or_go_on_at_the_engines_speed():
    bands = [{"layers": 2, "speed": 3}, {"layers": 2}]
    assert grown(bands=bands, layers=2).generations.tolist() == [0, 3]
    assert grown(bands=bands, layers=6, speed=2).generations.tolist() == [0, 3, 6, 8, 10, 12]


def test_speeds_survive_a_recipe_file(tmp_path):
    recipe = Recipe(engine={"speed": 0.1, "bands": [{"speed": "1/3", "rule": "23/36"}]})
    (tmp_path / "a.toml").write_text(recipe.to_toml())
    assert Recipe.load(tmp_path / "a.toml").engine == recipe.engine


@pytest.mark.parametrize("speed", [0, -1, "1/0", "fast", "1e99999999", 1e9, "", float("inf")])
def test_impossible_speeds(speed):
    with pytest.raises(InputError, match="speed"):
        Life(speed=speed)


def test_each_band_above_the_top_gets_a_note():
    recipe = vl.Recipe(engine={"layers": 5, "bands": [{"layers": n} for n in (2, 3, 1, 4)]})
    (text,) = ignored_keys(recipe)
    assert re.findall(r"bands\[(\d)\]", text) == ["2", "3"] and "fill engine.layers" in text
