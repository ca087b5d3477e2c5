"""Colour a mesh that was made in world coordinates, not on the grid."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.box_tree import (
    MOST_PENDING,
    Boxes,
    box_tree,
    compact_groups,
    push_halves,
    push_outward,
    to_box,
)
from voxelife_exporters.model.mesh import Mesh, slabs
from voxelife_exporters.model.vectors import dot, minus, point
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import track
from voxelife_exporters.runtime.threads import in_parallel

Points = NDArray[np.float32]
Finder = Callable[[Points], NDArray[np.intp]]

MANY_VERTICES = 20_000  # from this many, the compiled search is used
GROUP = 8  # the most points in a leaf of the tree


def colour_by_nearest(
    mesh: Mesh, points: NDArray[np.floating], colours: NDArray[np.uint8] | None
) -> Mesh:
    """Return `mesh` with each vertex in the colour of the nearest of `points`."""
    if colours is None:
        return mesh
    nearest = (_scipy_finder if len(mesh.vertices) < MANY_VERTICES else _compiled_finder)(points)
    painted, batches = np.empty(mesh.vertices.shape, np.uint8), list(slabs(len(mesh.vertices)))

    def paint(rows: slice) -> None:
        painted[rows] = colours[nearest(mesh.vertices[rows])]

    list(track(in_parallel(paint, batches, fewest=2), "Colouring", len(batches)))
    return replace(mesh, colours=painted)


def _scipy_finder(points: NDArray[np.floating]) -> Finder:
    from scipy.spatial import KDTree

    tree = KDTree(points, balanced_tree=False)
    return lambda vertices: np.asarray(tree.query(vertices)[1])


def _compiled_finder(points: NDArray[np.floating]) -> Finder:
    """Search tight boxes. SciPy's are loose, so it is slow far from a slanting shape."""
    order = compact_groups(points, GROUP)
    groups = points.astype(np.float32, copy=False)[order]
    tree, ordered = box_tree(groups), groups.reshape(-1, 3)

    def nearest(vertices: Points) -> NDArray[np.intp]:
        found, pending = np.empty(len(vertices), np.intp), np.empty(MOST_PENDING, np.int64)
        _find_nearest(vertices, ordered, tree, pending, found)
        return order.take(found)

    return nearest


@native
def _find_nearest(
    vertices: Points,
    points: Points,
    tree: Boxes,
    pending: NDArray[np.int64],
    found: NDArray[np.intp],
) -> None:
    """Store each vertex's nearest point. Each search starts from the answer before it."""
    leaves, nearest = len(tree) // 2, 0
    size = len(points) // leaves
    for vertex in range(len(vertices)):
        at = point(vertices, vertex)
        gap = minus(point(points, nearest), at)
        best = dot(gap, gap)
        count = push_outward(leaves + nearest // size, pending)
        while count:
            count -= 1
            node = pending[count]
            if not to_box(tree, node, at) < best:
                continue
            if node < leaves:
                count = push_halves(tree, node, at, pending, count)
                continue
            for other in range((node - leaves) * size, (node - leaves + 1) * size):
                gap = minus(point(points, other), at)
                if dot(gap, gap) < best:
                    best, nearest = dot(gap, gap), other
        found[vertex] = nearest
