"""Marching cubes over a batch of bricks.

The inside samples decide the triangles. A point may then lie anywhere strictly within its edge:
every triangle stays in its own cube, where no two cross, so there are no self-intersections.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import ranges
from voxelife.forms.isosurface.bricks import Places
from voxelife.forms.isosurface.cases import MAX_CUBE_TRIANGLES, cases_of, triangle_table
from voxelife.forms.isosurface.weld import GridMesh, Patch, site_keys

Samples = NDArray[np.intp]  # flat indices into a batch
# How far along each edge, from its inside sample to its outside one, the surface crosses.
Crossing = Callable[[Samples, Samples], NDArray[np.float32]]

CLEARANCE = 0.06  # of an edge; it keeps points apart in single precision


def march_field(field: NDArray[np.floating], places: Places, detail: int) -> Patch:
    """Return the surface around the samples of `field` that are above zero."""
    values = field.reshape(-1)

    def crossing(inner: Samples, outer: Samples) -> NDArray[np.float32]:
        above = values.take(inner)
        share: NDArray[np.float32] = (above / (above - values.take(outer))).astype(np.float32)
        return share.clip(CLEARANCE, 1 - CLEARANCE)

    return march((field > 0).view(np.uint8), crossing, places, detail)


def march(inside: NDArray[np.uint8], crossing: Crossing, places: Places, detail: int) -> Patch:
    """Mesh bricks of n³ samples, with `detail` samples per cell. Neighbours share a wall."""
    n = inside.shape[1]
    strides = np.array([n * n, n, 1])
    corners = (places * (n - 1)).astype(np.int32).T
    within = np.indices((n, n, n), np.int32).reshape(3, -1)
    on_wall = (within == 0) | (within == n - 1)
    number = np.empty((3, inside.size), np.int32)  # of the point on each cut edge
    points, seams, keys = [], [], []
    count = 0
    for axis, stride in enumerate(strides):
        lower = _cut_edges(inside, axis)
        number[axis, lower] = np.arange(count, count + len(lower), dtype=np.int32)
        brick = lower // n**3
        local = lower - brick * n**3
        sites = corners.take(brick, axis=1) + within.take(local, axis=1)

        seam = np.flatnonzero((on_wall[axis - 1] | on_wall[axis - 2]).take(local))
        seams.append(seam + count)
        keys.append(site_keys(*sites.take(seam, axis=1)) + axis)

        rises = inside.reshape(-1).take(lower)
        inner = lower + stride - stride * rises
        share = crossing(inner, 2 * lower + stride - inner)
        along = sites.astype(np.float32)
        along[axis] += np.where(rises, share, 1 - share)
        points.append(along / np.float32(detail))
        count += len(lower)
    surface = GridMesh(np.ascontiguousarray(np.hstack(points).T), _faces(inside, strides, number))
    return Patch(surface, np.concatenate(seams), np.concatenate(keys), int(corners[0, 0]))


def _cut_edges(inside: NDArray[np.uint8], axis: int) -> Samples:
    """Return the lower sample of each edge along `axis` that has exactly one end inside."""
    cut = np.zeros(inside.shape, bool)
    before = (slice(None),) * (axis + 1)
    lower, upper = (*before, slice(-1)), (*before, slice(1, None))
    np.not_equal(inside[lower], inside[upper], out=cut[lower])
    return np.flatnonzero(cut)


def _faces(
    inside: NDArray[np.uint8], strides: NDArray[np.int64], number: NDArray[np.int32]
) -> NDArray[np.int32]:
    counts, edges = triangle_table()
    offsets = (edges @ np.r_[inside.size, strides]).reshape(-1, 3)
    cases = np.zeros_like(inside)
    cases[:, :-1, :-1, :-1] = cases_of(inside)
    cubes = np.flatnonzero((cases != 0) & (cases != 255))
    case = cases.reshape(-1).take(cubes).astype(np.intp)
    each = counts.take(case).astype(np.intp)
    slots = offsets.take(ranges(case * MAX_CUBE_TRIANGLES, each), axis=0)
    slots += np.repeat(cubes, each)[:, None]
    return np.asarray(number.take(slots))
