"""Joins the states, owners and values of two stacks. The first stack's cells come first."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxelife.core.cell_values import HIGHEST_STATE
from voxelife.core.limits import MAX_CELLS, require_within

Legend = tuple[str, ...]
Numbers = NDArray[Any]
Values = Mapping[str, Numbers]


def merge_legends(first: Legend, second: Legend) -> tuple[Legend, NDArray[np.uint8]]:
    """Return one legend, and the index in it of each state of `second`, matched by name."""
    legend = (*first, *(name for name in dict.fromkeys(second[1:]) if name not in first[1:]))
    require_within(len(legend), HIGHEST_STATE + 1, "states", "use stacks with fewer")
    return legend, np.array([0, *(legend.index(name, 1) for name in second[1:])], np.uint8)


def shift_owners(owners: Numbers, after: int) -> NDArray[np.int64]:
    """Add `after` to each owner's number. 0 still means none."""
    return np.where(owners > 0, owners.astype(np.int64) + after, 0)


def merge_parents(first: Numbers, second: Numbers, after: int) -> NDArray[np.uint32]:
    """Return one family tree, with `after` added to the owners of `second`."""
    if not second.any():
        return first
    require_within(after, MAX_CELLS, "owners", "give them lower numbers")
    padded = np.pad(first, (0, after + 1 - len(first)))
    return np.append(padded, shift_owners(second[1:], after)).astype(np.uint32)


def merge_values(first: Values, second: Values, counts: tuple[int, int]) -> dict[str, Numbers]:
    """Concatenate the values of two stacks with `counts` cells. A missing value is 0."""
    merged = {}
    for name, example in {**first, **second}.items():
        zeros = [np.zeros(count, example.dtype) for count in counts]
        merged[name] = np.concatenate([first.get(name, zeros[0]), second.get(name, zeros[1])])
    return merged
