import math

import numpy as np
import pytest

import voxelife as vl
from voxelife.core.errors import InputError
from voxelife.core.pattern import Pattern
from voxelife.engines.life import Life
from voxelife.engines.mask import DiscMask, PolygonMask, RingMask
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.stepping.in_place import step_in_place
from voxelife.pipeline.build import growth_of

OCTAGON = [(9 * math.cos(k * math.pi / 4), 9 * math.sin(k * math.pi / 4)) for k in range(8)]


def stencil(mask, side):
    layer = Life(layers=1, mask=mask).grow(Pattern.from_array(np.ones((side, side))), 0).state[0]
    return ["".join(".O"[cell] for cell in row) for row in layer]


def test_shapes():
    assert stencil(DiscMask(radius=2), 9) == ["..O..", ".OOO.", "OOOOO", ".OOO.", "..O.."]
    assert stencil(DiscMask(radius=2), 8) == [".OO.", "OOOO", "OOOO", ".OO."]
    assert stencil(RingMask(radius=2), 8) == [".OO.", "O..O", "O..O", ".OO."]
    assert stencil(PolygonMask(points=[(0, 0), (2, 0), (0, 2)]), 9) == ["O..", "OO.", "OOO"]


def test_a_mask_acts_on_every_generation_not_afterwards():
    board = np.random.default_rng(3).random((21, 21)) < 0.4
    stack = Life(layers=20, size=21, mask=DiscMask(radius=8)).grow(Pattern.from_array(board), 0)
    for layer in stack.state:
        board &= np.hypot(*np.ogrid[-10:11, -10:11]) <= 8
        assert np.array_equal(layer, board)
        step_in_place(board)


@pytest.mark.parametrize("size", [20, 21])
@pytest.mark.parametrize(
    "mask", [DiscMask(radius=9), RingMask(radius=10, inner_radius=3), PolygonMask(points=OCTAGON)]
)
def test_a_symmetric_seed_stays_symmetric(mask, size):
    pattern = Seed(soup={"size": size, "symmetry": "eightfold"}).load(2)
    state = Life(rule="B2/S23", layers=20, mask=mask).grow(pattern, 0).state
    assert state[-1].any()
    assert np.array_equal(state, state[:, ::-1])
    assert np.array_equal(state, state.transpose(0, 2, 1))


@pytest.mark.parametrize("engine", [Life, vl.Life3D])
def test_a_mask_that_misses_the_seed_is_refused(engine):
    with pytest.raises(InputError, match="mask removes every cell"):
        engine(mask={"kind": "ring"}).grow(Seed().load(0), 0)


@pytest.mark.parametrize("keys", [{"layers": 3}, {"kind": "life3d", "size": 8, "generations": 1}])
def test_steering_reports_the_cells_of_the_seed_that_a_mask_removes(keys):
    engine = {"density": 0.3, "mask": DiscMask(radius=2), **keys}
    design = vl.build(vl.Recipe(seed={"pattern": "7o!"}, engine=engine, form="blocks"))
    assert "engine.mask keeps only 5 of the 7 cells of the seed" in design.report.notes


def test_a_mask_gives_its_region_to_a_finish_even_if_the_soup_is_empty():
    engine = {"density": 0.3, "mask": DiscMask(radius=4), "layers": 5}
    growth = growth_of(vl.Recipe(seed={"soup": {"size": 1, "density": 1e-9}}, engine=engine))
    assert growth.region([(0, -9, -9), (1, 9, 9)]).cells.sum() == 49


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        ({"kind": "ring", "radius": 5, "inner_radius": 5}, "less than its radius"),
        ({"kind": "polygon", "points": [(0, 0), (1, 1), (2, 2)]}, "enclose an area"),
        ({"kind": "polygon", "points": [(0, 0), (4, 4), (4, 0), (0, 4)]}, "crossing"),
    ],
)
def test_impossible_shapes(mask, cause):
    with pytest.raises(InputError, match=cause):
        Life(mask=mask)
