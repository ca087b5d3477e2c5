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
SHALLOW = np.cos(np.radians(45))  # between a filling and the smooth surface around it
MOSTLY = 0.8  # of the length of a rim
SMALL = 0.05  # of the mesh's size: the side of a square with the area of a harmless guess
SPOTS = np.array([[2, 2, 2], [4, 1, 1], [1, 4, 1], [1, 1, 4]]) / 6  # on a face


def guessed(
    shells: HalfEdgeMesh, drawn: HalfEdgeMesh, left_out: HalfEdgeMesh, *, trusts_flat: bool
) -> HalfEdgeMesh:
    """Return the added faces on the outside of the shells that may cut a corner off.

    A face is no guess if it is parallel to a drawn one, continues a curve, or closes a foot. With
    `trusts_flat`, neither is one that closes any other end, or a hole that lies in one plane.
    """
    caps = shells.select(shells.sources == ADDED)
    if not len(caps.faces):
        return caps
    pieces = caps.pieces()
    normals = unit(sums(pieces, caps.area_vectors))[pieces]
    cosines, areas = dots(caps.normals, normals), np.bincount(pieces, caps.areas)
    is_flat = np.bincount(pieces, caps.areas * (cosines < np.cos(PARALLEL))) < 1e-3 * areas
    has_walls, is_shallow = _rim_shapes(shells, pieces, normals)
    is_end = has_walls & ~is_flat[pieces] & (cosines > UPRIGHT)
    if not trusts_flat:  # a dent in a bottom has walls too
        bottom = shells.faces[(shells.sources != ADDED) & (shells.normals[:, 2] < -UPRIGHT)]
        is_dent = np.bincount(pieces, np.isin(caps.faces, bottom).any(axis=1)) > 0
        is_end &= (normals[:, 2] < -UPRIGHT) & ~is_dent[pieces]
    caps = caps.select(~(is_end | is_shallow | (is_flat[pieces] & trusts_flat)))
    if not len(caps.faces):
        return caps
    corners = shells.vertices[np.unique(shells.faces)]
    is_guess = ~(_is_parallel(caps, drawn) | _continues(caps, drawn))
    caps = _exposed(caps.select(is_guess | _passes_a_fragment(caps, left_out, corners)), shells)
    if not len(caps.faces):
        return caps
    pieces, least = caps.pieces(), (SMALL * np.ptp(corners, axis=0).max()) ** 2
    return caps.select(np.bincount(pieces, caps.areas)[pieces] > least)


def _rim_shapes(shells: HalfEdgeMesh, pieces: Indices, normals: Floats) -> tuple[Mask, Mask]:
    """Return the added faces whose hole has walls around it, and those in a smooth surface."""
    is_added = shells.sources == ADDED
    halves = np.array(shells.twins)
    halves = np.c_[halves, halves[::-1]]
    cap, rim = halves[:, is_added[halves[0] // 3] & ~is_added[halves[1] // 3]]
    own = (np.cumsum(is_added) - 1)[cap // 3]
    cosines = dots(normals[own], shells.normals[rim // 3])
    lengths = np.linalg.norm(shells.along(cap), axis=1)

    def mostly(flags: Mask) -> Mask:
        scores = np.bincount(pieces[own], lengths * (flags - MOSTLY), pieces.max() + 1)
        return np.asarray(scores[pieces] > 0)

    return mostly(np.abs(cosines) < UPRIGHT), mostly(cosines > SHALLOW)


def _is_parallel(caps: HalfEdgeMesh, drawn: HalfEdgeMesh) -> Mask:
    """Return which faces are level, or parallel to any drawn face."""
    from scipy.spatial import KDTree

    tree = KDTree(np.unique(np.r_[drawn.normals, [[0, 0, 1]]].round(3), axis=0))
    gaps = np.asarray(tree.query([caps.normals, -caps.normals])[0])
    return np.asarray(gaps.min(axis=0) < PARALLEL)


def _continues(caps: HalfEdgeMesh, drawn: HalfEdgeMesh) -> Mask:
    """Return which faces are nearly parallel to a curved, drawn one at one of their corners."""
    from scipy.sparse import csr_array

    one, other = np.array(drawn.twins) // 3
    bends = np.abs(dots(drawn.normals[one], drawn.normals[other]))
    planes, is_gentle = drawn.patches(bends > np.cos(PARALLEL)), bends > SMOOTH
    is_gentle &= planes[one] != planes[other]
    drawn = drawn.select(np.isin(planes, planes[np.r_[one[is_gentle], other[is_gentle]]]))
    ours, theirs = (
        csr_array(
            (np.ones(x.faces.size), x.tails, np.arange(0, x.faces.size + 1, 3)),
            (len(x.faces), len(x.vertices)),
            copy=True,
        )
        for x in (caps, drawn)
    )
    cap, face = (ours @ theirs.T).nonzero()
    is_near = np.abs(dots(caps.normals[cap], drawn.normals[face])) > CONTINUES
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
    return caps.select(~is_buried.reshape(-1, len(SPOTS)).all(axis=1))
