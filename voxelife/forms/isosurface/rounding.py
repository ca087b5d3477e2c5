"""Loop subdivision of a closed surface."""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack
from voxelife.forms.isosurface.weld import GridMesh


def loop_subdivide(surface: GridMesh, stack: Stack, rounds: int) -> GridMesh:
    if rounds == 0:
        return surface
    points, faces = surface.points.astype(np.float64), surface.faces
    if (axis := stack.wrap_axis) is not None:
        # A wrapped coordinate is averaged as a point on a circle.
        turn = 2 * np.pi / stack.shape[axis]
        points = np.column_stack([points, np.sin(turn * points[:, axis])])
        points[:, axis] = np.cos(turn * points[:, axis])
    for _ in range(rounds):
        points, faces = _subdivide(points, faces)
    if axis is not None:
        points[:, axis] = np.arctan2(points[:, 3], points[:, axis]) / turn % stack.shape[axis]
    return GridMesh(points[:, :3].astype(np.float32), faces)


def _subdivide(
    points: NDArray[np.float64], faces: NDArray[np.int32]
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Split each triangle into four. Every point is a weighted mean of its old neighbours."""
    from scipy.sparse import coo_array

    tails, heads, across = (np.roll(faces, -turn, axis=1).ravel() for turn in range(3))
    keys = np.minimum(tails, heads) * np.int64(len(points)) + np.maximum(tails, heads)
    edges = np.unique(keys, return_inverse=True)[1]
    # Every edge is met from both sides, and takes half of its weights from each.
    weights = np.repeat([3 / 8, 1 / 8], len(edges))
    on_edges = coo_array((weights, (np.tile(edges, 2), np.append(tails, across)))) @ points
    moved = coo_array((3 / 8 / np.bincount(tails)[tails], (tails, heads))) @ points + 5 / 8 * points

    a, b, c = faces.T
    ab, bc, ca = (edges.reshape(-1, 3) + len(points)).T
    quarters = np.column_stack([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]).reshape(-1, 3)
    return np.vstack([moved, on_edges]), quarters.astype(np.int32)
