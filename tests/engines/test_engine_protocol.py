"""What every engine's `run` promises, and that it does each piece of work once."""

from unittest.mock import patch

import numpy as np
import pytest

import voxelife as vl
from voxelife.engines import flat_run
from voxelife.engines.stepping.volume import Volume

HISTORIES = {
    "life": {"layers": 12},
    "fast": {"layers": 12, "speed": 3},
    "slow": {"layers": 11, "speed": "1/3"},
    "dying states": {"layers": 12, "rule": "B3/S23/4"},
    "top band": {"layers": 12, "bands": [{"layers": 8}, {"rule": "B3/S12345", "speed": 2}]},
    "edited above the top": {"layers": 12, "edits": [{"generation": 12, "cells": [[30, 30]]}]},
    "elementary": {"rule": "Rule30", "layers": 12, "size": 17},
    "sproutlife": {"kind": "sproutlife", "layers": 40},
}


@pytest.mark.parametrize("name", HISTORIES)
def test_the_next_layer_is_the_top_of_a_taller_stack(name):
    recipe = vl.Recipe(engine=HISTORIES[name])
    following = recipe.engine.run(recipe).next_layer()
    taller = vl.grow(recipe.with_keys({"engine.layers": recipe.engine.layers + 1}))
    top = taller.layer_slices()[-1]
    assert following.generation == taller.generations[-1]
    assert np.array_equal(following.cells, taller.cells[top, 1:] + taller.origin[::-1])
    assert following.states is None or np.array_equal(following.states, taller.cell_states[top])


def calls_of(owner, name):
    return patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


def test_a_ring_finds_its_seam_with_one_more_step():
    recipe = vl.Recipe(engine={"layers": 20}, placement={"kind": "ring"}, form=vl.Blocks())
    with calls_of(flat_run, "step") as step:
        assert vl.build(recipe).report.seam == (19, 0)
    assert step.call_count == 20


@pytest.mark.parametrize("rule", ["B3/S23", "B2/S34H", "Rule30", "3D0..6/1,3F"])
def test_a_soup_is_stirred_once(rule):
    with calls_of(vl.Soup, "generate") as generate:
        vl.grow(vl.Recipe(seed={"pattern": "soup"}, engine={"rule": rule, "layers": 3}))
    assert generate.call_count == 1


def test_life3d_looks_for_its_generation_once():
    recipe = vl.Recipe(seed={"pattern": "o!"}, engine={"kind": "life3d"})
    with calls_of(Volume, "step") as step:
        assert vl.grow(recipe).generations[0] == 20
    assert step.call_count == 20 + 20  # to find the generation, and to grow it
