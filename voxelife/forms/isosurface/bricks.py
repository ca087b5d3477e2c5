"""A sparse volume, cut into cubic bricks so that NumPy can work on many at once."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Numbering, find
from voxelife.forms.isosurface.weld import Patch
from voxelife_exporters.runtime.progress import task
from voxelife_exporters.runtime.threads import in_parallel

Places = NDArray[np.int64]  # (n, 3): z, y, x, counted in bricks
Halo = tuple[int, int, int]

AROUND = np.array(list(product((-1, 0, 1), repeat=3)))
BELOW = np.array(list(product((-1, 0), repeat=3)))  # bricks whose upper walls touch this one
BATCH = 1 << 19  # samples handled at once; more would fall out of the cache


class Bricks:
    """The bricks that hold a cell, in reading order. Coordinates may be negative."""

    def __init__(self, cells: NDArray[np.int32], side: int) -> None:
        self.side = side
        places = cells // side
        layers, rows, columns = (int(axis.max()) + 1 for axis in places.T)
        self._numbering = Numbering((layers, rows, columns), margin=2 - int(places.min(initial=0)))
        self._keys, first, brick = np.unique(
            self._numbering.keys(places), return_index=True, return_inverse=True
        )
        self.places: Places = places[first].astype(np.int64)
        # One more brick, always empty, stands for all that are not stored.
        self.values: NDArray[Any] = np.zeros((len(self.places) + 1, side, side, side), np.uint8)
        self.values[(brick, *(cells % side).T)] = 1

    def and_neighbours(self, steps: NDArray[np.int64] = AROUND) -> Places:
        """Return the places that are one of `steps` from a stored brick, in reading order."""
        places = (self.places[:, None] + steps).reshape(-1, 3)
        return places[np.unique(self._numbering.keys(places), return_index=True)[1]]

    def windows(
        self, places: Places, halo: Halo, values: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Return the bricks at `places`, each padded by `halo` cells on both sides of each axis."""
        values = self.values if values is None else values
        side = self.side
        windows = np.empty((len(places), *(side + 2 * reach for reach in halo)), values.dtype)
        keys = self._numbering.keys(places)
        for step in AROUND:
            brick = find(self._keys, keys + self._numbering.step(*step))
            pairs = (_overlap(along, side, reach) for along, reach in zip(step, halo, strict=True))
            source, target = zip(*pairs, strict=True)
            windows[(slice(None), *target)] = values[(brick, *source)]
        return windows


def batches(places: Places, samples_each: int, name: str) -> Iterator[Places]:
    """Yield `places` in batches, and report progress as a task called `name`."""
    size = max(1, BATCH // samples_each)
    with task(name, len(places)) as advance:
        for start in range(0, len(places), size):
            yield places[start : start + size]
            advance(size)


def mesh_batches(
    places: Places, samples_each: int, patch: Callable[[Places], Patch]
) -> Iterator[Patch]:
    """Yield `patch` of each batch of `places`, in order. A large job uses all cores."""
    return in_parallel(patch, batches(places, samples_each, "Meshing"), fewest=32)


def _overlap(step: int, side: int, halo: int) -> tuple[slice, slice]:
    """Return, along one axis, the slice of a neighbouring brick and its slice in the window."""
    if step < 0:
        return slice(side - halo, side), slice(0, halo)
    if step > 0:
        return slice(0, halo), slice(halo + side, None)
    return slice(None), slice(halo, halo + side)
