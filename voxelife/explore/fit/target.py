"""The building to be fitted, as cells."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.cell_values import require_whole
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.stack import Stack
from voxelife.geometry.placement.transform import Triple
from voxelife_exporters.model import Units

Cells = NDArray[np.bool_]  # [z, y, x], rows in pattern order

MAX_SITES = 2**23
HIGHEST_LABEL = 2**32 - 1  # an array of owners or ages is a valid target


@dataclass(frozen=True, eq=False)
class Target:
    solid: Cells  # false wherever it is not known
    known: Cells
    cell: Triple | None = None  # a cell's size, if the source has a scale
    foot: Triple = (0.0, 0.0, 0.0)  # where the middle of its underside is, in the source
    units: Units = "mm"

    @classmethod
    def of(cls, state: ArrayLike, unknown: ArrayLike | None = None) -> Self:
        solid = checked_cells(state, "a target")
        require_small(solid.shape)
        target = cls(solid, np.ones(solid.shape, bool))
        return target if unknown is None else target.with_unknown(checked_cells(unknown, "unknown"))

    def with_unknown(self, unknown: Cells) -> Self:
        """Return a copy in which the `unknown` sites are empty and marked as not known."""
        if unknown.shape != self.solid.shape:
            raise InputError(
                f"the unknown cells have the shape {unknown.shape}, "
                f"but the building has {self.solid.shape}"
            )
        return replace(self, solid=self.solid & ~unknown, known=self.known & ~unknown)

    def trim(self, *, top: bool) -> Self:
        """Remove the empty layers below the building and, with `top`, those above it."""
        living = np.flatnonzero(self.solid.any(axis=(1, 2)))
        if len(living) < 2:
            raise InputError("a building needs cells in at least two layers to show a rule")
        first = int((self.solid | ~self.known).any(axis=(1, 2)).argmax())
        layers = slice(first, living[-1] + 1 if top else None)
        return replace(self, solid=self.solid[layers], known=self.known[layers])


def checked_cells(given: ArrayLike, name: str) -> Cells:
    """Validate a `[z, y, x]` array of whole numbers, and return where it is not 0."""
    array = np.asarray(given)
    if array.ndim != 3:
        raise InputError(f"{name} is an array of [z, y, x], not one of shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, not {array.dtype}")
    require_whole(array, HIGHEST_LABEL, name)
    return np.asarray(array != 0)


def require_small(shape: tuple[int, ...]) -> None:
    require_within(math.prod(shape), MAX_SITES, "sites to fit", "use larger cells, or crop it")


def cells_of(stack: Stack, name: Path | str = "the stack") -> Cells:
    if stack.lattice != "square":
        raise InputError(f"{name} is on a hexagonal lattice, and only square ones can be fitted")
    require_small(stack.shape)
    return np.asarray(stack.state != 0)
