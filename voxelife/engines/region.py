"""The keys that confine growth, and the sites that they leave."""

from dataclasses import replace
from functools import reduce
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.options import Options
from voxelife.core.voxels import Voxels
from voxelife.engines.cut_off import Bound
from voxelife.engines.engine import Growth, R
from voxelife.engines.envelope import MAX_SITES, Envelope
from voxelife.engines.loft import Loft, loft_voxels, note_cut_ends
from voxelife.engines.mask import Mask, box_around, stencil
from voxelife.engines.rules.transition import Space
from voxelife.engines.steering.options import Steerable, is_steered
from voxelife.engines.stepping.volume import min_corner

ENDLESS = 1 << 31  # a coordinate past any cell


class Confined(Options):
    """The keys of an engine that grows inside a shape."""

    mask: Mask | None = Field(
        default=None, description="A disc, ring or polygon outside which nothing lives."
    )
    envelope: Envelope | None = Field(
        default=None, description="A closed mesh that growth stays inside."
    )
    loft: Loft | None = Field(
        default=None,
        description="Plans at heights, from the lowest up. Growth runs from each to the next, and "
        "branches or merges where needed. It sets the layers, and turns steering on.",
    )

    @property
    def region_keys(self) -> list[str]:
        """The keys that confine growth, of those that are set."""
        return [f"engine.{key}" for key in Confined.model_fields if getattr(self, key)]

    @property
    def has_solids(self) -> bool:
        """Whether a 3D shape confines growth."""
        return bool(self.envelope or self.loft)

    @property
    def has_solid_ends(self) -> bool:
        """Whether the first and the last layer of the region are filled."""
        return bool(self.loft)

    def solids(self, seed: NDArray[np.int64], space: Space) -> dict[str, Voxels]:
        """Return the 3D shapes on the board, by recipe key. `seed` is the seed's z, y, x there."""
        solids = {}
        if self.envelope:
            solids[self.envelope.key] = self.envelope.voxels.relative_to(-min_corner(seed))
        if self.loft:
            solids["engine.loft"] = loft_voxels(self.loft, space)
        return solids

    def bounds(self, seed: NDArray[np.int64], space: Space) -> dict[str, Bound]:
        """Return, by recipe key, a test of which z, y, x on the board are inside each shape."""
        bounds: dict[str, Bound] = {}
        if self.mask:
            allows = stencil(self.mask, seed[:, 1:], space)
            bounds["engine.mask"] = lambda sites: allows(sites[:, 1:])
        return bounds | {key: solid.holds for key, solid in self.solids(seed, space).items()}

    def closed_floor(self, seed: NDArray[np.int64]) -> Voxels | None:
        """Return the floor of a skin on the board, if it has one. Steering makes it solid."""
        floor = self.envelope.closed_floor if self.envelope else None
        return floor and floor.relative_to(-min_corner(seed))

    def within_solids(self, growth: Growth[R], seed: NDArray[np.int64], space: Space) -> Growth[R]:
        """Return `growth` with the room that the 3D shapes leave for repairs. Note a poor fit."""
        if not self.has_solids:
            return growth
        if self.loft and is_steered(self):
            note_cut_ends(loft_voxels(self.loft, space), growth.stack)
        if isinstance(self, Steerable) and not is_steered(self):
            from voxelife.engines.steering.summary import suggest_steering

            for key, solid in self.solids(seed, space).items():
                suggest_steering(growth.stack, solid, key)

        def room(base_layers: int) -> Voxels:
            solids = self.solids(seed, space)
            if self.envelope:
                floored = self.envelope.floored(base_layers)
                solids[self.envelope.key] = floored.relative_to(-min_corner(seed))
            first, *others = solids.values()
            windows = (one.window(first.corner, first.cells.shape) for one in others)
            return Voxels(reduce(np.logical_and, windows, first.cells), first.corner)

        return replace(growth, room=room, has_flat_top=self.has_solid_ends)

    def region(self, seed: NDArray[np.int64], space: Space, board: ArrayLike) -> Voxels | None:
        """Return the sites of `board` that are inside every shape, or None if they have no end.

        `board` is the lowest z, y, x of a box, and the first z, y, x past it.
        """
        solids = self.solids(seed, space).values()
        boxes: list[Any] = [board, *([one.corner, one.corner + one.cells.shape] for one in solids)]
        if self.mask:
            (top, left), (bottom, right) = box_around(self.mask, seed[:, 1:], space)
            boxes.append([[-ENDLESS, top, left], [ENDLESS, bottom, right]])
        low, high = np.max(boxes, axis=0)[0], np.min(boxes, axis=0)[1]
        shape = (high - low).clip(0).tolist()
        if max(shape) >= ENDLESS:
            return None
        require_within(prod(shape), MAX_SITES, "sites to grow in", "use larger or fewer cells")
        cells = np.ones(shape, bool)
        for solid in solids:
            cells &= solid.window(low, shape)
        if self.mask:
            plan = np.indices(shape[1:]).reshape(2, -1).T + low[1:]
            cells &= stencil(self.mask, seed[:, 1:], space)(plan).reshape(shape[1:])
        if not cells.any():
            raise InputError("no site is inside all of the board, the mask, envelope and loft")
        return Voxels(cells, low)
