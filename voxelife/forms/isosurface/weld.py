"""Weld patches of surface into one surface, a slab at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Keys, find
from voxelife.core.limits import MAX_TRIANGLES, require_within, require_within_budget

KEY_BITS = 20  # for each axis
KEY_BIAS = 1 << 12  # keeps the samples just below zero positive


@dataclass(frozen=True)
class GridMesh:
    """Triangles in grid space, where cell centres lie at whole z, y, x."""

    points: NDArray[np.float32]
    faces: NDArray[np.int32]


@dataclass(frozen=True)
class Patch:
    """The surface within some bricks. Only points on a brick's wall can recur elsewhere."""

    surface: GridMesh
    seam: NDArray[np.intp]  # which points lie on a wall
    seam_keys: Keys  # a key for each, the same in every brick; see `site_keys`
    floor: int  # no later patch has a sample lower than this


def site_keys(z: NDArray[np.integer], y: NDArray[np.integer], x: NDArray[np.integer]) -> Keys:
    """Return a key for each sample, rising with z. The lowest two bits are free for an axis."""
    z, y, x = (axis.astype(np.int64) + KEY_BIAS for axis in (z, y, x))
    return ((z << KEY_BITS | y) << KEY_BITS | x) << 2


def keyed_sites(keys: Keys) -> NDArray[np.int64]:
    """Return the z, y and x of the samples with these `site_keys`."""
    shifts = np.array([2 * KEY_BITS, KEY_BITS, 0]) + 2
    return np.asarray((keys[:, None] >> shifts) % 2**KEY_BITS - KEY_BIAS)


def welded_slabs(patches: Iterable[Patch]) -> Iterator[GridMesh]:
    """Yield each patch's new points, and its faces as indices into all the points so far.

    Only the open seam is remembered, so a writer could take the slabs one by one.
    """
    open_keys, open_numbers = np.empty(0, np.int64), np.empty(0, np.int32)
    count = 0
    for patch in patches:
        closed = np.searchsorted(open_keys, (patch.floor + KEY_BIAS) << (2 * KEY_BITS + 2))
        open_keys, open_numbers = open_keys[closed:], open_numbers[closed:]
        keys, first, twin = np.unique(patch.seam_keys, return_index=True, return_inverse=True)
        earlier = find(open_keys, keys)
        fresh = earlier < 0

        is_new = np.ones(len(patch.surface.points), bool)
        is_new[patch.seam] = False
        is_new[patch.seam[first[fresh]]] = True
        numbers = np.cumsum(is_new, dtype=np.int32) + np.int32(count - 1)
        key_numbers = numbers[patch.seam[first]]
        key_numbers[~fresh] = open_numbers[earlier[~fresh]]
        numbers[patch.seam] = key_numbers[twin]

        at = np.searchsorted(open_keys, keys[fresh])
        open_keys = np.insert(open_keys, at, keys[fresh])
        open_numbers = np.insert(open_numbers, at, key_numbers[fresh])
        points = patch.surface.points.compress(is_new, axis=0)
        count += len(points)
        yield GridMesh(points, numbers.take(patch.surface.faces))


def weld(patches: Iterable[Patch]) -> GridMesh:
    """Return one surface from `patches`, which must come in reading order."""
    return concatenated(welded_slabs(patches))


def concatenated(slabs: Iterable[GridMesh]) -> GridMesh:
    """Return one surface from `slabs`, whose faces are indices into the points of all."""
    # A bytearray grows in place; joining arrays at the end would need twice the memory.
    points, faces = bytearray(), bytearray()
    for slab in slabs:
        points += slab.points.ravel().data
        faces += slab.faces.ravel().data
        require_within(len(faces) // 12, MAX_TRIANGLES, "triangles", "use fewer cells")
        require_within_budget("triangles", len(faces) // 12)
    return GridMesh(
        np.frombuffer(points, np.float32).reshape(-1, 3),
        np.frombuffer(faces, np.int32).reshape(-1, 3),
    )
