"""A floor as a flat, padded array, so that a step in any direction is an index offset."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxelife.housing.site.daylight import open_air
from voxelife.housing.site.grid import Mask

Cells = NDArray[np.intp]

MARGIN = 3
NOWHERE = 0  # a cell of the margin, which pads lists of cells
FOUR_SIDES = np.arange(4)  # to index `[side, cell]` with a cell for each side


def cells_of(mask: Mask) -> set[int]:
    return set(np.flatnonzero(mask).tolist())


@dataclass(frozen=True, eq=False)
class FloorGrid:
    buildable: Mask  # [row, column]

    @cached_property
    def shape(self) -> tuple[int, int]:
        return self.buildable.shape[0] + 2 * MARGIN, self.buildable.shape[1] + 2 * MARGIN

    @cached_property
    def land(self) -> Mask:
        return self.flatten(self.buildable)

    @cached_property
    def steps(self) -> Cells:
        """The offsets to the right, down, left and up."""
        return np.array([1, self.shape[1], -1, -self.shape[1]])

    def at(self, row: int, column: int) -> int:
        return (row + MARGIN) * self.shape[1] + column + MARGIN

    def square(self, reach: int) -> Cells:
        """Return the offsets to every cell within `reach` rows and columns."""
        span = np.arange(-reach, reach + 1)
        return (span[:, None] * self.shape[1] + span).ravel()

    def flatten(self, plans: NDArray[Any]) -> NDArray[Any]:
        """Pad and flatten `[…, row, column]` arrays to `[…, cell]`."""
        margins = [(0, 0)] * (plans.ndim - 2) + [(MARGIN, MARGIN)] * 2
        return np.pad(plans, margins).reshape(*plans.shape[:-2], -1)

    def unflatten(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Convert `[…, cell]` arrays back to `[…, row, column]`."""
        return cells.reshape(*cells.shape[:-1], *self.shape)[..., MARGIN:-MARGIN, MARGIN:-MARGIN]

    def mask(self, cells: Cells | list[int]) -> Mask:
        mask = np.zeros(len(self.land), bool)
        mask[cells] = True
        return mask

    def beside(self, cells: Mask) -> Mask:
        """Return the cells that share a side with any of `cells`."""
        return self.mask(np.add.outer(np.flatnonzero(cells), self.steps).ravel())

    def lit(self, enclosed: Mask, facing: int, court: int) -> Mask:
        """Return the cells that give light to a window, as `[the side that it faces, cell]`.

        They lie in the open air, and begin a line of `facing` open cells.
        """
        air = np.ones(self.shape, bool)
        air[MARGIN:-MARGIN, MARGIN:-MARGIN] = open_air(self.unflatten(enclosed), court)
        lit, plan = np.array([air] * 4), ~enclosed.reshape(self.shape)
        for n in range(1, min(facing, max(self.shape))):
            lit[0, :, :-n] &= plan[:, n:]
            lit[1, :-n] &= plan[n:]
            lit[2, :, n:] &= plan[:, :-n]
            lit[3, n:] &= plan[:-n]
        lit[:, 0, 0] = False  # NOWHERE
        return lit.reshape(4, -1)
