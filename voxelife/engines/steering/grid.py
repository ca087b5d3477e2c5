"""Dense boards as flat arrays with an empty margin, so that a neighbour is a fixed step away.

All sums are of whole numbers. So they are exact, keep any symmetry, and agree on every computer.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

Flat = NDArray[Any]  # one value for each site of a grid, margin included
Flags = NDArray[np.bool_]

BLUR_PASSES = 6  # each sums 5 sites along one direction; in 2D that blurs over 2.5 cells


class Grid:
    """A box of sites in two or three dimensions."""

    def __init__(self, shape: Sequence[int], hexagonal: bool = False, wraps: bool = False) -> None:
        """With `wraps`, the first and the last column are neighbours."""
        self.shape, self._hexagonal = tuple(shape), hexagonal
        self.margin = 8 if len(shape) == 2 else 4  # as far as a blur reaches
        self._padded = tuple(side + 2 * self.margin for side in shape)
        self._inner = tuple(slice(self.margin, -self.margin) for _ in shape)
        self.size = prod(self._padded)
        self.strides = [prod(self._padded[axis + 1 :]) for axis in range(len(shape))]
        self._directions = self.strides + [sum(self.strides)] * hexagonal
        columns = np.arange(-self.margin, shape[-1] + self.margin)
        self.columns = (columns % shape[-1] + self.margin)[: len(columns) * wraps]  # their sources
        self.directions = np.array(self._directions, np.int64)

    @cached_property
    def steps(self) -> list[int]:
        """The steps from a site to itself and to its neighbours."""
        if self._hexagonal:
            return [0, *self._directions, *(-step for step in self._directions)]
        block = np.indices((3,) * len(self.shape)).reshape(len(self.shape), -1).T - 1
        return list((block @ self.strides).tolist())

    @cached_property
    def ball(self) -> NDArray[np.int64]:
        """The step to each other site within 2 of a site, and its distance, nearest first."""
        near = set(self.steps)
        far = {one + other for one in near for other in near} - near
        return np.array(
            [*((step, 1) for step in near - {0}), *((step, 2) for step in far)], np.int64
        )

    def pack(self, dense: NDArray[Any]) -> Flat:
        padded = np.zeros(self._padded, dense.dtype)
        padded[self._inner] = dense
        return padded.ravel()

    def unpack(self, flat: Flat) -> NDArray[Any]:
        return flat.reshape(self._padded)[self._inner]

    def wrapped(self, flat: Flat) -> Flat:
        """Return `flat` with the far columns copied into the margin, if the grid wraps."""
        if not len(self.columns):
            return flat
        return flat.reshape(self._padded).take(self.columns, axis=-1).ravel()

    def around(self, combine: np.ufunc, flat: Flat, radius: int = 1) -> Flat:
        """Return the minimum, maximum or `logical_or` of the sites within `radius` of each."""
        flat = self.wrapped(flat)
        for _ in range(radius):
            if self._hexagonal:
                lines = [_along(combine, flat, step) for step in self._directions]
                flat = combine.reduce(lines)
            else:
                for step in self._directions:
                    flat = _along(combine, flat, step)
        return flat

    def near(self, flags: Flags, radius: int = 1) -> Flags:
        """Return the sites within `radius` of a flagged one."""
        return self.around(np.logical_or, flags, radius)

    @cached_property
    def own_weight(self) -> int:
        """The weight of a site in its own blur: the ways in which the passes lead back to it."""
        passes = np.resize(self.directions, BLUR_PASSES)[:, None] * np.arange(-2, 3)
        return int(np.count_nonzero(reduce(np.add.outer, passes) == 0))


def _along(combine: np.ufunc, flat: Flat, step: int) -> Flat:
    """Combine each site with its two neighbours in one direction."""
    result = flat.copy()
    combine(flat[step:], flat[:-step], out=result[step:])
    combine(result[:-step], flat[step:], out=result[:-step])
    return result
