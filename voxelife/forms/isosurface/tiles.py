"""The boundary of a union of convex tiles that meet face to face.

Corners have integer coordinates, so a shared face has the same key in both tiles, and cancels.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.connectivity import Keys, Numbering, find
from voxelife.core.stack import Stack
from voxelife.forms.isosurface.weld import GridMesh

UNIT = 12  # steps of the corners' lattice along one cell


@dataclass(frozen=True)
class Face:
    middle: NDArray[np.int64]  # a point within it that no other face has
    triangles: NDArray[np.int64]  # (n, 3, 3), anticlockwise from outside


@dataclass(frozen=True)
class Tile:
    faces: list[Face]

    @classmethod
    def hull(cls, corners: ArrayLike, *, fan_quads: bool = False) -> Self:
        """Return the hull of z, y, x `corners`. With `fan_quads`, quads get a centre point."""
        from scipy.spatial import ConvexHull

        points = np.asarray(corners, np.int64)
        faces = []
        for plane in np.unique(ConvexHull(points).equations.round(6) + 0.0, axis=0):
            ring = points[np.abs(points @ plane[:3] + plane[3]) < 1e-3]
            middle = ring.mean(axis=0)
            spokes = ring - middle
            angles = np.arctan2(spokes @ np.cross(plane[:3], spokes[0]), spokes @ spokes[0])
            ring = ring[np.argsort(angles)]
            hub = np.rint(middle).astype(np.int64)
            if fan_quads and len(ring) == 4:
                triangles = [(hub, ring[i - 1], ring[i]) for i in range(4)]
            else:
                triangles = [(ring[0], ring[i - 1], ring[i]) for i in range(2, len(ring))]
            faces.append(Face(np.rint(2 * middle).astype(np.int64), np.array(triangles)))
        return cls(faces)


def tile_boundary(stack: Stack, tiles: Iterable[tuple[Tile, NDArray[np.integer]]]) -> GridMesh:
    """Return the faces that no two tiles share. Each tile comes with its unique positions."""
    # Faces can cancel only if their middles are a whole number of cells apart.
    kinds: dict[bytes, list[tuple[Face, NDArray[np.int64]]]] = {}
    for tile, at in tiles:
        for face in tile.faces if len(at) else ():
            kind = (face.middle % (2 * UNIT)).tobytes()
            kinds.setdefault(kind, []).append((face, at.astype(np.int64)))
    corners = []
    for alike in kinds.values():
        keys = [_keys(stack, at + face.middle // (2 * UNIT), 1) for face, at in alike]
        for number, (face, at) in enumerate(alike):
            others = np.sort(np.concatenate([keys[0][:0], *keys[:number], *keys[number + 1 :]]))
            exposed = at[find(others, keys[number]) < 0]
            sites = UNIT * exposed[:, None] + face.triangles.reshape(-1, 3)
            corners.append(_keys(stack, sites, UNIT).ravel())
    keys_, faces = np.unique(np.concatenate(corners), return_inverse=True)
    points = _numbering(stack, UNIT).sites(keys_) / UNIT
    return GridMesh(points.astype(np.float32), faces.astype(np.int32).reshape(-1, 3))


def unique_sites(
    stack: Stack, cells: NDArray[np.integer]
) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """Return the unique `cells`, which may lie just outside the box, and the inverse indices."""
    keys, which = np.unique(_keys(stack, cells, 1), return_inverse=True)
    return _numbering(stack, 1).sites(keys), which


def _numbering(stack: Stack, scale: int) -> Numbering:
    layers, rows, columns = stack.shape
    return Numbering((layers * scale, rows * scale, columns * scale), margin=3 * scale)


def _keys(stack: Stack, sites: NDArray[np.integer], scale: int) -> Keys:
    sites = sites.reshape(-1, 3)
    if stack.wrap_axis is not None:
        sites = sites.copy()
        sites[:, stack.wrap_axis] %= stack.shape[stack.wrap_axis] * scale
    return _numbering(stack, scale).keys(sites)
