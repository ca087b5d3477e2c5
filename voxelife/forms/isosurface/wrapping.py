"""Surfaces whose ends join. The cells are meshed with copies beyond each end, and then cut."""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack
from voxelife.forms.isosurface.weld import GridMesh
from voxelife.geometry.meshes.shells import select_vertices


def with_copies(stack: Stack, reach: int) -> NDArray[np.int32]:
    """Return the cells and, along a wrapped axis, copies for `reach` cells past each end."""
    axis = stack.wrap_axis
    if axis is None:
        return stack.cells
    period = stack.shape[axis]
    turns = -(-reach // period)
    copies = []
    for shift in range(-turns * period, turns * period + 1, period):
        along = stack.cells[:, axis] + shift
        near = stack.cells[(along >= -reach) & (along < period + reach)]
        near[:, axis] += shift
        copies.append(near)
    return np.concatenate(copies)


def join_ends(surface: GridMesh, stack: Stack, start: float, tolerance: float) -> GridMesh:
    """Cut one period of `surface` from the plane at `start`, and weld its two ends together.

    No triangle may cross that plane, and points within `tolerance` of it must lie in it.
    """
    axis = stack.wrap_axis
    if axis is None:
        return surface
    along = surface.points[:, axis] - np.float32(start)
    period = stack.shape[axis]
    lowest = along[surface.faces].min(axis=1)
    faces = surface.faces[(lowest > -tolerance) & (lowest < period - tolerance)]

    def in_plane(at: float) -> NDArray[np.intp]:
        points = np.flatnonzero(np.abs(along - at) < tolerance)
        return points[np.lexsort(np.delete(surface.points[points], axis, axis=1).T)]

    twin = np.arange(len(along), dtype=np.int32)
    twin[in_plane(period)] = in_plane(0)
    faces, used = twin[faces], np.zeros(len(along), bool)
    used[faces] = True
    return GridMesh(*select_vertices(surface.points, faces, used))
