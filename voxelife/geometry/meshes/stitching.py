"""Join faces that should share edges, and remove faces that are repeated or have no area."""

import numpy as np

from voxelife.core.connectivity import components
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh, Indices, Mask, dots, sums

NEAR = 0.1  # a crack is narrower than this share of the edges along it
NEIGHBOURS = 8  # vertices that are compared with each vertex
FOLDED = 0.999  # the cosine between two faces that lie on each other is more than this
FLAT = 0.999  # a patch is flat if its projected area is this share of its area


def welded(surface: HalfEdgeMesh, reach: float, noise: float) -> HalfEdgeMesh:
    """Merge the ends of open edges within `reach`, and drop the faces that collapse.

    Only ends within `noise` are merged whatever the lengths of their edges.
    """
    from scipy.spatial import KDTree

    halves = np.flatnonzero(surface.uses % 2)
    if not len(halves):
        return surface
    vertices, pairs = surface.vertices, np.stack([surface.tails[halves], surface.heads[halves]])
    lengths = np.linalg.norm(vertices[pairs[0]] - vertices[pairs[1]], axis=1)
    limits = np.full(len(vertices), reach)
    np.minimum.at(limits, pairs.ravel(), np.tile(np.maximum(NEAR * lengths, noise), 2))
    ends = np.unique(pairs)
    tree = KDTree(vertices[ends])
    gaps, near = map(np.asarray, tree.query(tree.data, NEIGHBOURS, distance_upper_bound=reach))
    found = np.isfinite(gaps)
    one, other = ends[np.nonzero(found)[0]], ends[near[found]]
    close = (gaps[found] <= np.minimum(limits[one], limits[other])) & (one != other)
    if not close.any():
        return surface
    labels = components(len(vertices), one[close], other[close])
    faces = np.unique(labels, return_index=True)[1].astype(np.int32)[labels][surface.faces]
    collapsed = is_collapsed(faces) & ~is_collapsed(surface.faces)
    return HalfEdgeMesh(vertices, faces, surface.sources).without(collapsed)


def is_collapsed(faces: Indices) -> Mask:
    """Return which faces use a vertex twice."""
    return np.asarray((faces == np.roll(faces, 1, axis=1)).any(axis=1))


def is_sliver(surface: HalfEdgeMesh, width: float) -> Mask:
    """Return which faces are no wider than `width`."""
    sides = surface.vertices[surface.heads] - surface.vertices[surface.tails]
    return np.asarray(
        2 * surface.areas <= width * np.sqrt(dots(sides, sides)).reshape(-1, 3).max(1)
    )


def without_repeats(surface: HalfEdgeMesh) -> tuple[HalfEdgeMesh, int]:
    """Keep one copy of each face, and none of a wall between two solids that touch.

    Also return the number of copies removed, other than those of walls.
    """
    faces = surface.faces
    ordered = np.sort(faces, axis=1).astype(np.int64)
    pairs = np.unique(ordered[:, 0] << 32 | ordered[:, 1], return_inverse=True)[1]
    _, firsts, kinds = np.unique(pairs << 32 | ordered[:, 2], True, True)
    if len(firsts) == len(faces):
        return surface, 0
    turns = np.sign(np.roll(faces, -1, axis=1) - faces).sum(axis=1)
    order = np.argsort(firsts)
    is_two_sided = (np.bincount(kinds, turns) == 0)[order]
    single = surface.select(firsts[order])
    is_wall = _is_wall(single.consistent(), is_two_sided)
    return single.without(is_wall), len(faces) - len(firsts) - int(is_wall.sum())


def _is_wall(surface: HalfEdgeMesh, is_two_sided: Mask) -> Mask:
    """Return the faces of flat, two-sided patches that have a solid on each side."""
    one, other = surface.twins
    patches = surface.patches(is_two_sided[one // 3] & is_two_sided[other // 3])
    owners = np.repeat(patches, 3)
    projected = np.linalg.norm(sums(patches, surface.area_vectors), axis=1)
    is_flat = projected > FLAT * np.bincount(patches, surface.areas)
    is_crowded = np.bincount(owners, surface.uses > 2) > 0
    apart = owners[one] != owners[other]  # a wall never continues as a single face
    is_crowded[owners[one[apart]]] = is_crowded[owners[other[apart]]] = False
    is_wall = is_two_sided & (is_flat & is_crowded)[patches]
    # If the faces beside it lie on each other, the solids overlap there or touch further.
    rest = surface.without(is_wall)
    one, other = rest.twins
    folds = one[dots(rest.arms(one), rest.arms(other)) > FOLDED]
    at_fold = np.isin(surface.edges, surface.edges[np.repeat(~is_wall, 3)][folds])
    return np.asarray(is_wall & ~np.isin(patches, owners[at_fold]))
