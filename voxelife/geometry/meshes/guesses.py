"""Find the fillings of holes whose shape does not follow from the faces that were drawn."""

import numpy as np

from voxelife.geometry.meshes.booleans import holds
from voxelife.geometry.meshes.half_edges import (
    ADDED,
    Floats,
    HalfEdgeMesh,
    Indices,
    Mask,
    dots,
    sums,
    unit,
)
from voxelife.geometry.meshes.holes import LEVEL, SMOOTH, UPRIGHT
from voxelife.geometry.meshes.slicing import solid_of

PARALLEL = np.radians(1)
CONTINUES = np.cos(np.radians(20))  # a face that bends less than this continues its neighbour
MOSTLY = 0.8  # of the length of a rim
SLOPING = np.cos(np.radians(45))  # a steeper face is no part of an uneven end
SMALL = 0.05  # of the mesh's size: the side of a square with the area of a harmless guess
SMALL_IF_SMOOTH = 0.3  # the same, for a hole that no sharp edge runs into
LARGE_PLANE = 0.1  # the same, for a plane that is more than a facet of a rough surface
SAMPLES = 500
SPOTS = np.array([[2, 2, 2], [4, 1, 1], [1, 4, 1], [1, 1, 4]]) / 6  # on a face


def guessed(
    shells: HalfEdgeMesh, drawn: HalfEdgeMesh, left_out: HalfEdgeMesh, *, trusts_flat: bool
) -> HalfEdgeMesh:
    """Return the added faces on the outside of the shells that may cut a corner off.

    A face is no guess if it is parallel to a drawn one, continues a curve, or closes a foot. With
    `trusts_flat`, neither is one that closes any other end, or a hole that lies in one plane.
    """
    caps = shells.select(shells.sources == ADDED)
    if not len(caps.faces) or _is_inside_out(shells):
        return caps
    pieces = caps.pieces()
    normals = unit(sums(pieces, caps.area_vectors))[pieces]
    cosines, areas = dots(caps.normals, normals), np.bincount(pieces, caps.areas)
    is_flat = np.bincount(pieces, caps.areas * (cosines < np.cos(PARALLEL))) < 1e-3 * areas
    corners = shells.vertices[np.unique(shells.faces)]
    size = np.ptp(corners, axis=0).max()
    curves, creases = _curves_and_creases(drawn, size)
    is_smooth = np.bincount(pieces, np.isin(caps.faces, creases).any(axis=1)) == 0
    is_end = _has_walls(shells, pieces, normals) & ~is_flat[pieces]
    is_end &= (cosines > SLOPING) | is_smooth[pieces]  # steep faces fill a smooth rim's notches
    if not trusts_flat:  # a dent in a bottom has walls too
        bottom = shells.faces[(shells.sources != ADDED) & (shells.normals[:, 2] < -UPRIGHT)]
        is_dent = np.bincount(pieces, np.isin(caps.faces, bottom).any(axis=1)) > 0
        is_end &= (normals[:, 2] < -UPRIGHT) & ~is_dent[pieces]
    is_sure = (is_smooth & (areas < (SMALL_IF_SMOOTH * size) ** 2)) | (is_flat & trusts_flat)
    caps = caps.select(~(is_end | is_sure[pieces]))
    if not len(caps.faces):
        return caps
    is_guess = ~(_is_parallel(caps, drawn) | _continues(caps, curves))
    caps = _exposed(caps.select(is_guess | _passes_a_fragment(caps, left_out, corners)), shells)
    if not len(caps.faces):
        return caps
    pieces, least = caps.pieces(), (SMALL * size) ** 2
    return caps.select(np.bincount(pieces, caps.areas)[pieces] > least)


def _is_inside_out(shells: HalfEdgeMesh) -> bool:
    """Return whether a part is inside out, as when holes join two solids into one shell."""
    totals = shells.areas.cumsum()
    some = shells.select(np.searchsorted(totals, (np.arange(SAMPLES) + 0.5) / SAMPLES * totals[-1]))
    ahead = some.corners().mean(axis=1) + 1e-3 * some.normals * some.areas[:, None] ** 0.5
    windings = solid_of(shells.vertices, shells.faces, "a shell").winding_number(ahead)
    return bool(np.mean(np.less(windings, 0)) > 0.02)


def _has_walls(shells: HalfEdgeMesh, pieces: Indices, normals: Floats) -> Mask:
    """Return the added faces whose hole has walls around it, as the foot of a building has."""
    is_added = shells.sources == ADDED
    halves = np.array(shells.twins)
    halves = np.c_[halves, halves[::-1]]
    cap, wall = halves[:, is_added[halves[0] // 3] & ~is_added[halves[1] // 3]]
    own = (np.cumsum(is_added) - 1)[cap // 3]
    is_steep = np.abs(dots(normals[own], shells.normals[wall // 3])) < UPRIGHT
    lengths = np.linalg.norm(shells.along(cap), axis=1)
    scores = np.bincount(pieces[own], lengths * (is_steep - MOSTLY), pieces.max() + 1)
    return np.asarray(scores[pieces] > 0)


def _curves_and_creases(drawn: HalfEdgeMesh, size: float) -> tuple[HalfEdgeMesh, Indices]:
    """Return the faces of curved surfaces, and the vertices on the sharp edges of large planes.

    Only where such an edge ends can a corner be missing.
    """
    halves = np.array(drawn.twins)
    bends = np.abs(dots(*drawn.normals[halves // 3]))
    planes = drawn.patches(bends > np.cos(PARALLEL))
    one, other = sides = planes[halves // 3]
    curves = drawn.select(np.isin(planes, sides[:, (bends > SMOOTH) & (one != other)]))
    is_large = np.bincount(planes, drawn.areas) > (LARGE_PLANE * size) ** 2
    is_crease = (bends <= SMOOTH) & is_large[sides].any(axis=0)
    creases = np.r_[halves[0, is_crease], np.flatnonzero(drawn.uses > 2)]
    return curves, np.r_[drawn.tails[creases], drawn.heads[creases]]


def _is_parallel(caps: HalfEdgeMesh, drawn: HalfEdgeMesh) -> Mask:
    """Return which faces are level, or parallel to any drawn face."""
    from scipy.spatial import KDTree

    tree = KDTree(np.unique(np.r_[drawn.normals, [[0, 0, 1]]].round(3), axis=0))
    gaps = np.asarray(tree.query(np.array([caps.normals, -caps.normals]))[0])
    return np.asarray(gaps.min(axis=0) < PARALLEL)


def _continues(caps: HalfEdgeMesh, curves: HalfEdgeMesh) -> Mask:
    """Return which faces are nearly parallel to a face of `curves` at one of their corners."""
    from scipy.sparse import csr_array

    ours, theirs = (
        csr_array(
            (np.ones(x.faces.size), x.tails, np.arange(0, x.faces.size + 1, 3)),
            (len(x.faces), len(x.vertices)),
            copy=True,
        )
        for x in (caps, curves)
    )
    cap, face = (ours @ theirs.T).nonzero()
    is_near = np.abs(dots(caps.normals[cap], curves.normals[face])) > CONTINUES
    return np.bincount(cap[is_near], minlength=len(caps.faces)) > 0


def _passes_a_fragment(caps: HalfEdgeMesh, left_out: HalfEdgeMesh, corners: Floats) -> Mask:
    """Return the faces beside a part of the solid that hangs only by its corners."""
    if not len(left_out.faces):
        return np.zeros(len(caps.faces), bool)
    pieces, slack = left_out.pieces(), 1e-3 * np.ptp(corners, axis=0)
    points, low, high = left_out.corners(), corners.min(axis=0), corners.max(axis=0)
    is_ground = ((points < low - slack) | (points > high + slack)).any(axis=(1, 2))
    is_ground |= np.abs(left_out.normals[:, 2]) > LEVEL
    is_fragment = np.bincount(pieces, left_out.areas * (is_ground - 0.5))[pieces] < 0
    return np.asarray(np.isin(caps.faces, left_out.faces[is_fragment]).sum(axis=1) > 1)


def _exposed(caps: HalfEdgeMesh, shells: HalfEdgeMesh) -> HalfEdgeMesh:
    """Remove the faces that lie inside another shell."""
    if not len(caps.faces):
        return caps
    steps = 1e-3 * caps.normals * caps.areas[:, None] ** 0.5
    spots = (SPOTS @ caps.corners() + steps[:, None]).reshape(-1, 3)
    is_buried = holds(solid_of(shells.vertices, shells.faces, "a shell"), spots)
    return caps.select(np.asarray(~is_buried.reshape(-1, len(SPOTS)).all(axis=1)))
