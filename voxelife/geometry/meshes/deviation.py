"""How far apart two surfaces are: their Hausdorff distance, measured at sample points."""

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.box_tree import (
    MOST_PENDING,
    Boxes,
    box_tree,
    push_halves,
    push_outward,
    to_box,
    z_order,
)
from voxelife.geometry.meshes.self_intersections import TOLERANCE_SHARE
from voxelife.geometry.meshes.signed_distance import squared_distance
from voxelife_exporters.model.mesh import Mesh, slabs
from voxelife_exporters.model.vectors import Point, area_vector, dot, minus, triangle, unit
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import track

MOST_DIVISIONS = 8  # of a triangle's side, for its sample points


def deviation(fine: Mesh, coarse: Mesh) -> float:
    """Return the largest distance from a sample of either mesh to the other's surface.

    The samples are the vertices of `fine`, and a lattice about as dense on each face of `coarse`.
    """
    ratio = len(fine.faces) / len(coarse.faces)
    divisions = int(np.clip(np.ceil(np.sqrt(ratio)), 3, MOST_DIVISIONS))
    points = np.arange(len(fine.vertices), dtype=np.int32)[:, None].repeat(3, axis=1)
    distance = _farthest(Mesh(fine.vertices, points), 0, coarse, 0.0)
    distance = _farthest(coarse, divisions, fine, distance)
    return distance if distance > TOLERANCE_SHARE * np.abs(fine.bounds()).max() else 0.0


def _farthest(mesh: Mesh, divisions: int, other: Mesh, least: float) -> float:
    """Return the distance of the farthest sample, or `least`. No divisions gives first corners."""
    faces = other.faces[z_order(other.corners().mean(axis=1))]
    tree, worst = box_tree(other.vertices[faces]), np.array([least**2])
    pending = np.empty(MOST_PENDING, np.int64)
    batches = list(slabs(len(mesh.faces)))
    for rows in track(batches, "Measuring the change", len(batches)):
        some = mesh.faces[rows]
        _search(mesh.vertices, some, divisions, other.vertices, faces, tree, pending, worst)
    return float(np.sqrt(worst[0]))


def _mix(a: Point, b: Point, c: Point, u: float, v: float) -> Point:
    shares = 1 - u - v, u, v
    x, y, z = (a[0], b[0], c[0]), (a[1], b[1], c[1]), (a[2], b[2], c[2])
    return dot(shares, x), dot(shares, y), dot(shares, z)


def _to_face(
    vertices: NDArray[np.float32], faces: NDArray[np.int32], face: int, at: Point
) -> float:
    a, b, c = triangle(vertices, faces, face)
    a, b, c = minus(a, at), minus(b, at), minus(c, at)
    normal = unit(area_vector(a, b, c))
    return squared_distance(a, b, c, normal, dot(normal, a)) if dot(normal, normal) > 0 else np.inf


@native
def _search(
    vertices: NDArray[np.float32],
    faces: NDArray[np.int32],
    divisions: int,
    other_vertices: NDArray[np.float32],
    other_faces: NDArray[np.int32],
    tree: Boxes,
    pending: NDArray[np.int64],
    worst: NDArray[np.float64],
) -> None:
    """Store the largest squared distance. A sample is left once it is known to be nearer."""
    leaves, nearest = len(tree) // 2, 0
    for face in range(len(faces)):
        a, b, c = triangle(vertices, faces, face)
        for i in range(divisions + 1):
            for j in range(divisions + 1 - i):
                at = _mix(a, b, c, i / max(divisions, 1), j / max(divisions, 1))
                best = _to_face(other_vertices, other_faces, nearest, at)
                # Most samples have a face within the worst distance, and that search is narrow.
                for reach in (worst[0], np.inf):
                    count = push_outward(leaves + nearest, pending) if best > worst[0] else 0
                    while count > 0 and best > worst[0]:
                        count -= 1
                        node = pending[count]
                        if to_box(tree, node, at) >= min(best, reach):
                            continue
                        if node < leaves:
                            count = push_halves(tree, node, at, pending, count)
                            continue
                        gap = _to_face(other_vertices, other_faces, node - leaves, at)
                        if gap < best:
                            best, nearest = gap, node - leaves
                worst[0] = max(worst[0], best)
