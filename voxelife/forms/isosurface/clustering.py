"""Decimate a marched surface by vertex clustering, where it is one gently curved sheet.

Marching cubes leaves slivers wherever the surface passes near a sample. Merging the points around
each sample removes them, so the mesh is lighter and also shades more evenly. Two sheets can come
close only at a sample that they share, and there, as at necks and creases, nothing moves.
"""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import find
from voxelife.forms.isosurface.weld import GridMesh, site_keys
from voxelife_exporters.model.mesh import area_vectors, slabs, unit

Flags = NDArray[np.bool_]
Labels = NDArray[np.int32]
Vectors = NDArray[np.float32]

ONE_SHEET = 0.7  # the least cosine between a cluster's normal and that of a point or face at it
# The least cosine between two clusters, one above the other, that become one, at each detail up to
# 4. Low details serve large designs, whose cells are small in a picture.
STRAIGHT = {2: 0.95, 3: 0.98, 4: 0.995}
THINNEST = 0.02  # twice a new face's area, as a share of a square of samples


def clustered(surface: GridMesh, detail: int, fixed: Flags) -> GridMesh:
    """Return `surface` with about half as many triangles. The `fixed` points stay as they are."""
    points, faces = surface.points, surface.faces
    normals = _normals(surface)
    sites = np.rint(points * np.float32(detail)).astype(np.int32)
    keys, inverse = np.unique(site_keys(*sites.T), return_inverse=True)
    labels: Labels = inverse.astype(np.int32)
    facing = unit(_sums(labels, normals, len(keys)))
    is_rough = np.zeros(len(keys), bool)
    is_rough[labels[np.vecdot(unit(normals), facing.take(labels, axis=0)) < ONE_SHEET]] = True
    is_rough[labels[fixed | ~(sites % detail).any(axis=1)]] = True  # keeps cells' centres inside
    is_rough[labels.take(faces[_any_corner(is_rough.take(labels), faces)])] = True

    labels = _paired(keys, facing, is_rough, STRAIGHT[min(detail, 4)]).take(labels)
    merges = ~is_rough & _are_discs(labels, faces, len(keys))
    sizes = np.bincount(labels, minlength=len(keys)).clip(1)
    centres = _sums(labels, points, len(keys)) / sizes[:, None]
    places = np.vstack([points, centres], dtype=np.float32)
    directions = np.vstack([facing.take(labels, axis=0), facing])
    own = np.arange(len(points), dtype=np.int32)
    targets = np.where(merges.take(labels), labels + len(points), own)

    # Undo the clusters that fold a face, and then check again the faces that this changes.
    changed = targets >= len(points)
    while changed.any():
        near = _proper(targets.take(faces[_any_corner(changed, faces)]))
        is_undone = np.zeros(len(places), bool)
        for rows in slabs(len(near)):
            is_undone[_folded(near[rows], places, directions, detail)] = True
        is_undone[: len(points)] = False
        changed = is_undone.take(targets)
        targets[changed] = own[changed]

    is_used = np.zeros(len(places), bool)
    is_used[targets] = True
    numbers = (np.cumsum(is_used, dtype=np.int32) - 1).take(targets)
    return GridMesh(places[is_used], _proper(numbers.take(faces)))


def _normals(surface: GridMesh) -> Vectors:
    """Return, for each point, the sum of the area vectors of its faces."""
    sums = np.zeros((3, len(surface.points)), np.float32)
    for rows in slabs(len(surface.faces)):
        faces = surface.faces[rows]
        areas = area_vectors(surface.points.take(faces, axis=0))
        ends = faces.ravel().astype(np.intp)
        for axis in range(3):
            np.add.at(sums[axis], ends, areas[:, axis].repeat(3))
    return sums.T


def _sums(labels: NDArray[np.integer], vectors: Vectors, count: int) -> Vectors:
    return np.array([np.bincount(labels, axis, count) for axis in vectors.T], np.float32).T


def _any_corner(flags: Flags, faces: Labels) -> Flags:
    a, b, c = flags.take(faces).T
    return np.asarray(a | b | c)


def _proper(faces: Labels) -> Labels:
    """Return the faces that still have three different corners."""
    a, b, c = faces.T
    return faces.compress((a != b) & (b != c) & (c != a), axis=0)


def _paired(keys: NDArray[np.int64], facing: Vectors, is_rough: Flags, straight: float) -> Labels:
    """Label the clusters, with one label for two in a row where the surface rises straight."""
    step = int(np.diff(site_keys(*np.array([[0, 1], [0, 0], [0, 0]])))[0])
    lower = np.flatnonzero((keys // step % 2 == 0) & ~is_rough)
    upper = find(keys, keys[lower] + step)
    is_pair = (upper >= 0) & ~is_rough[upper] & (np.vecdot(facing[lower], facing[upper]) > straight)
    labels = np.arange(len(keys), dtype=np.int32)
    labels[upper[is_pair]] = lower[is_pair]
    return labels


def _are_discs(labels: Labels, faces: Labels, count: int) -> Flags:
    """Return which clusters have an Euler characteristic of 1, so that merging pinches nothing."""
    a, b, c = labels.take(faces).T
    half_edges = np.bincount(np.concatenate([a[a == b], b[b == c], c[c == a]]), minlength=count)
    within = np.bincount(a[(a == b) & (b == c)], minlength=count)
    return np.asarray(np.bincount(labels, minlength=count) - half_edges // 2 + within == 1)


def _folded(faces: Labels, places: Vectors, directions: Vectors, detail: int) -> Labels:
    """Return the faces that are very thin, or that turn away from the surface at a corner."""
    areas = area_vectors(places.take(faces, axis=0))
    sizes = np.sqrt(np.einsum("fa,fa->f", areas, areas))
    a, b, c = (np.einsum("fa,fa->f", directions.take(ends, axis=0), areas) for ends in faces.T)
    least = np.minimum(np.minimum(a, b), c)
    return faces.compress((least < ONE_SHEET * sizes) | (sizes < THINNEST / detail**2), axis=0)
