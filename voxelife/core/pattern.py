"""The `Pattern`: an arrangement of live cells, from which an engine starts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.cell_values import are_equal, checked_states
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.stack import Box
from voxelife.core.thumbnails import cells_png
from voxelife.core.wording import counted

MAX_SEED_CELLS = 20_000_000
MAX_REACH = 500_000_000  # for a size or position; the sum of a few still fits 32 bits


@dataclass(frozen=True, eq=False)
class Pattern:
    """Live cells in a rectangular frame, with the rule and name from their source."""

    cells: NDArray[np.int64]  # (n, 2) as y, x from the frame's top left, in reading order
    size: tuple[int, int]  # the frame's width and height as stated; cells may lie beyond it
    position: tuple[int, int] | None = None  # x, y of the frame's top left; None: centred
    rule: str | None = None  # as written, since a rule that is overridden need not be known
    name: str = ""
    states: NDArray[np.uint8] | None = None  # one for each cell; None: all are 1
    planes: NDArray[np.int64] | None = None  # in 3D, each cell's z; the order is then z, y, x
    generation: int = 0  # when it was saved; under a B0 rule, odd and even ones differ
    is_soup: bool = False  # if so, the board is the whole frame, wherever the cells lie

    @classmethod
    def from_array(cls, state: ArrayLike, *, is_soup: bool = False) -> Self:
        """Make a pattern from `[x]`, `[y, x]` or `[z, y, x]` states, from 0 (dead) to 255."""
        try:
            axes = {1: "x", 3: "z, y, x"}.get(np.ndim(state), "y, x")
        except ValueError:  # uneven rows, which are refused next
            axes = "y, x"
        grid = np.atleast_2d(checked_states(state, axes))
        require_room(int(np.count_nonzero(grid)), max(grid.shape))
        sites = np.argwhere(grid).astype(np.int64, copy=False)
        return cls(
            sites[:, -2:],
            (grid.shape[-1], grid.shape[-2]),
            states=grid[grid > 0] if grid.max(initial=0) > 1 else None,
            planes=sites[:, 0] if grid.ndim == 3 else None,
            is_soup=is_soup,
        )

    @classmethod
    def from_sites(cls, sites: NDArray[np.int64], states: NDArray[np.uint8] | None = None) -> Self:
        """Make a pattern in a tight frame from `sites`, given as y, x or z, y, x in any order.

        If a site is repeated, its last state is used.
        """
        if len(sites) == 0:
            return cls(np.empty((0, 2), np.int64), (0, 0))
        require_room(len(sites), int(np.ptp(sites, axis=0).max()) + 1)
        order = np.lexsort(sites.T[::-1])
        order = order[np.append(np.diff(sites[order], axis=0).any(axis=1), True)]
        sites = sites[order] - sites.min(axis=0)
        height, width = (sites[:, -2:].max(axis=0) + 1).tolist()
        return cls(
            np.ascontiguousarray(sites[:, -2:]),
            (width, height),
            states=states[order] if states is not None and (states > 1).any() else None,
            planes=sites[:, 0].copy() if sites.shape[1] == 3 else None,
        )

    def checked(self) -> Self:
        """Return a copy with its own arrays, or raise if the pattern is not valid."""
        sites, states = np.array(self.sites), None if self.states is None else self.states.copy()
        is_valid = sites.dtype.kind == "i" and sites.shape[1:] == (2 + (self.planes is not None),)
        if is_valid:
            steps = np.diff(sites, axis=0)
            first_steps = steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)]
            is_valid = bool((sites >= 0).all() and (first_steps > 0).all())
        if not is_valid or (states is not None and np.count_nonzero(states) != len(sites)):
            raise InputError("a Pattern lists each live cell once, in order; use its from_array")
        planes = None if self.planes is None else sites[:, 0]
        return replace(self, cells=sites[:, -2:], states=states, planes=planes)

    def __len__(self) -> int:
        return len(self.cells)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and are_equal(vars(self), vars(other))

    def __hash__(self) -> int:
        return hash((self.size, len(self)))

    def __repr__(self) -> str:
        name = f" {self.name!r:.60}" if self.name else ""
        rule = f", rule {self.rule}" if self.rule else ""
        sides = [*self.extent, *([] if self.planes is None else [self.planes.max(initial=0) + 1])]
        size = " × ".join(f"{side:,}" for side in sides)
        return f"<Pattern{name} of {counted(len(self), 'cell')} in {size}{rule:.100}>"

    def _repr_png_(self) -> bytes:
        return cells_png(self.sites, self.states, self.name, counted(len(self), "cell"))

    @property
    def sites(self) -> NDArray[np.int64]:
        """The cells as y, x or, in 3D, as z, y, x."""
        return self.cells if self.planes is None else np.column_stack([self.planes, self.cells])

    @property
    def box(self) -> Box:
        """The bounding box of the live cells, measured from the frame's top left."""
        if len(self) == 0:
            return Box(0, 0, 0, 0)
        y, x = self.cells.T
        top, left = int(y.min()), int(x.min())
        return Box(top, left, int(y.max()) - top + 1, int(x.max()) - left + 1)

    @property
    def extent(self) -> tuple[int, int]:
        """The frame's width and height, enlarged to hold every cell."""
        box = self.box
        return max(self.size[0], box.left + box.width), max(self.size[1], box.top + box.height)


def require_room(population: int, span: int) -> None:
    """Raise if a pattern is too large. Call it before listing the cells."""
    require_within(population, MAX_SEED_CELLS, "live cells", "use a smaller pattern")
    require_within(span, MAX_REACH, "cells across", "use a smaller pattern")
