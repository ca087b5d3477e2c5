"""One generation of a 3D board, and the step to the next."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.pattern import Pattern
from voxelife.core.stack import Box, Stack
from voxelife.engines.rules.transition import Transition
from voxelife.engines.stepping.tiles import Points, next_points, with_wrapped_copies

BITS = 21  # of a key, for each axis; enough for MAX_SPAN either side of 0
Shape = tuple[int, int, int]  # z, y, x
Side = Annotated[int, Field(ge=1, le=MAX_SPAN)]
Size = Annotated[
    tuple[Side, Side, Side], BeforeValidator(lambda n: (n, n, n) if isinstance(n, int) else n)
]


@dataclass(frozen=True, eq=False)
class Volume:
    """Cells in space. `cells` and `planes` give them as a `Pattern` does."""

    points: Points  # (n, 3) as z, y, x, sorted in that order
    states: NDArray[np.uint8]

    @classmethod
    def from_points(cls, points: Points, states: NDArray[np.uint8]) -> Self:
        """Sort the cells. Of two in one place, the first is kept."""
        farthest = int(abs(points).max(initial=0))
        require_within(farthest, MAX_SPAN, "cells from the middle", "use a smaller seed")
        _, firsts = np.unique(_keys(points), return_index=True)
        return cls(points.take(firsts, axis=0), states[firsts])

    @classmethod
    def from_pattern(cls, pattern: Pattern, thickness: int = 1) -> Self:
        """Convert a 3D pattern, or extrude a flat one. Its bounding box starts at 0."""
        states = np.ones(len(pattern), np.uint8) if pattern.states is None else pattern.states
        points = pattern.sites
        if pattern.planes is None:
            planes = np.repeat(np.arange(thickness), len(pattern))
            points = np.column_stack([planes, np.tile(points, (thickness, 1))])
            states = np.tile(states, thickness)
        return cls.from_points(points - min_corner(points), states)

    @property
    def population(self) -> int:
        return len(self.points)

    @property
    def cells(self) -> NDArray[np.int64]:
        return self.points[:, 1:]

    @property
    def planes(self) -> NDArray[np.int64]:
        return self.points[:, 0]

    @property
    def keys(self) -> NDArray[np.int64]:
        """An ascending sort key for each cell, which depends only on its position."""
        return _keys(self.points)

    @property
    def box(self) -> Box:
        """The bounding box of the cells, seen from above."""
        return Pattern(self.cells, (0, 0)).box

    @property
    def depth(self) -> int:
        """The number of planes from the lowest cell to the highest."""
        return int(self.planes[-1] - self.planes[0]) + 1 if self.population else 0

    def centred_in(self, shape: Shape) -> Self:
        """Move these cells, whose box starts at 0, to the middle of a board of `shape`."""
        extent = np.array([self.depth, self.box.height, self.box.width])
        if (extent > shape).any():
            seed, board = ("×".join(map(str, sides[::-1])) for sides in (extent, shape))
            raise InputError(
                f"the seed is {seed} cells and does not fit the {board} board; use a larger board"
            )
        return replace(self, points=self.points + (np.array(shape) // 2 - extent // 2))

    def step(self, transition: Transition, shape: Shape | None, wrap: bool) -> Self:
        """Return the next generation, on a board of `shape` at 0, or on an unbounded one."""
        assert transition.kernel is not None
        alive = self.points[self.states == 1]
        if shape and wrap:
            alive = with_wrapped_copies(alive, [0, 0, 0], list(shape), radius=1)
        after = next_points(alive, transition.kernel, transition.table)
        if shape:
            after = after[((after >= 0) & (after < shape)).all(axis=1)]
        states = np.ones(len(after), np.uint8)
        if transition.states == 2:
            return self.from_points(after, states)
        # The first entry for a site wins: dying cells block births, and survivors stay alive.
        dying, older = self.states > 1, self.states.astype(np.uint16) + 1
        older = (older % transition.states).astype(np.uint8)
        claims = self.from_points(
            np.concatenate([self.points[dying], after, self.points[~dying]]),
            np.concatenate([older[dying], states, older[~dying]]),
        )
        return type(self)(claims.points[claims.states > 0], claims.states[claims.states > 0])

    def stack(self, generation: int, ages: NDArray[np.uint32], shape: Shape | None) -> Stack:
        """Convert to a stack that covers the whole board, or else the cells' bounding box."""
        box = self.box
        corner = (0, 0, 0) if shape else (int(self.planes[0]), box.top, box.left)
        shape = shape or (self.depth, box.height, box.width)
        require_within(max(shape), MAX_SPAN, "cells across", "use a smaller seed")
        cells, generations = (self.points - corner).astype(np.int32), np.full(shape[0], generation)
        floor, top, left = corner
        values = {"age": ages}
        return Stack(
            shape, cells, self.states, generations, values, origin=(left, top), floor=floor
        )


def min_corner(points: Points) -> NDArray[np.int64]:
    """Return the lowest corner of the points' bounding box, or the origin if there are none."""
    return np.asarray(points.min(axis=0)) if len(points) else np.zeros(points.shape[1], np.int64)


def _keys(points: Points) -> NDArray[np.int64]:
    return (points[:, 0] << 2 * BITS) + (points[:, 1] << BITS) + points[:, 2]


def layers_as_generations(given: object) -> object:
    """Convert a `layers` key of N to `generations` = N − 1, where a flat engine would end."""
    if not isinstance(given, dict) or "layers" not in given:
        return given
    layers = given["layers"]
    if not isinstance(layers, int) or layers < 1:
        raise InputError(f"layers must be a whole number from 1, not {layers!r}")
    if given.get("generations") not in (None, layers - 1):
        note(no_effect(["engine.generations"], "engine.layers is set"))
    return {key: given[key] for key in given if key != "layers"} | {"generations": layers - 1}
