"""The colours that cells give to the points around them, by the kernel and by the tree."""

import numpy as np
import pytest

from voxelife.core import cell_blending
from voxelife.core.cell_blending import FALLOFF, CellBlend
from voxelife.core.stack import Stack
from voxelife.pipeline.colour_options import NEAR, _local_density


def scattered(seed):
    """Return cells, their colours, points in and around their box, and all squared distances."""
    random = np.random.default_rng(seed)
    stack = Stack.from_array(random.random(random.integers(4, 12, 3)) < random.uniform(0.05, 0.5))
    colours = random.integers(0, 256, (len(stack), 3), np.uint8)
    points = random.uniform(-3, np.add(stack.shape, 2), (3000, 3)).astype(np.float32)
    return stack, colours, points, ((points[:, None] - stack.cells) ** 2).sum(axis=2)


@pytest.mark.parametrize("seed", range(5))
def test_the_kernel_gives_the_gaussian_mean_of_all_cells(seed, monkeypatch):
    stack, colours, points, squares = scattered(seed)
    by_tree = CellBlend(stack, colours).at(points)
    monkeypatch.setattr(cell_blending, "MANY_CELLS", 0)
    found = CellBlend(stack, colours).at(points)
    weights = np.exp(-FALLOFF * (squares - squares.min(axis=1, keepdims=True)))
    errors = np.abs(found - weights @ colours / weights.sum(axis=1, keepdims=True))
    is_far = squares.min(axis=1) > 1
    assert errors[~is_far].max() < 6 and errors[~is_far].mean() < 0.4
    assert (found == by_tree)[is_far].all()
    assert np.abs(found - by_tree.astype(int)).mean() < 0.5


@pytest.mark.parametrize("many", [0, 10**9])
@pytest.mark.parametrize("seed", range(3))
def test_a_sharp_blend_gives_the_colour_of_the_nearest_cell(seed, many, monkeypatch):
    stack, colours, points, squares = scattered(seed)
    monkeypatch.setattr(cell_blending, "MANY_CELLS", many)
    found = CellBlend(stack, colours, is_sharp=True).at(points)
    assert (found == colours[squares.argmin(axis=1)]).all()


@pytest.mark.parametrize("seed", range(3))
def test_local_density_counts_the_cells_in_a_ball(seed):
    stack = scattered(seed)[0]
    squares = ((stack.cells[:, None] - stack.cells) ** 2).sum(axis=2)
    assert (_local_density(stack) == (squares <= NEAR**2).sum(axis=1)).all()
