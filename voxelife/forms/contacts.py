"""The pairs of cells that touch, from which bars, bridges and strands are chosen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Labels, Step
from voxelife.core.stack import Stack


def forward_steps(stack: Stack) -> list[Step]:
    """Return one of each opposite pair of steps to a touching cell."""
    return [step for step in stack.contacts() if step > (0, 0, 0)]


def cell_pairs(
    stack: Stack, steps: Sequence[Step], groups: Labels | None = None
) -> NDArray[np.intp]:
    """Return the pairs of cells that are one of `steps` apart, in the order of `steps`.

    With `groups`, which labels the cells, only the pairs that join two groups are returned.
    """
    pairs = []
    for step in steps:
        others = stack.neighbours(step)
        is_pair = others >= 0 if groups is None else (others >= 0) & (groups != groups[others])
        cells = np.flatnonzero(is_pair)
        pairs.append(np.column_stack([cells, others[cells]]))
    return np.concatenate(pairs)
