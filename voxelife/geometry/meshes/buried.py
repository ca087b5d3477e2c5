"""Find the walls between touching solids, by rays, so that no face need be turned the right way."""

import numpy as np

from voxelife.geometry.meshes.half_edges import Floats, HalfEdgeMesh, Indices, Mask, dots, unit
from voxelife.geometry.meshes.stitching import FLAT

RAYS = unit(np.random.default_rng(0).normal(size=(32, 3)))  # each is cast both ways
MOST_FACES = 2000  # every face is tested against every other
OPEN = 0.3  # more than this share of the rays escape from one side of an outer face
CLEARLY_OPEN = 0.7
TOUCHING = 1e-5  # of the mesh's size


def unburied(surface: HalfEdgeMesh, drawn: Floats, doubts: Indices) -> HalfEdgeMesh:
    """Remove the inner walls. A large mesh is returned as it is.

    They are enclosed on both sides and, unlike the walls of a narrow court, were `drawn` twice.
    A face at one of the vertices `doubts` may be seen through a hole, so it must be more open.
    """
    if not 0 < len(surface.faces) <= MOST_FACES:
        return surface
    corners = surface.corners() - surface.vertices[surface.faces[0, 0]]
    middles, reach = corners.mean(axis=1), TOUCHING * np.ptp(corners)
    distances = dots(corners[:, 0], surface.normals) - middles @ surface.normals.T
    is_apart, escapes = np.abs(distances) > reach, np.zeros((2, len(middles)))
    for ray in RAYS:
        slopes = surface.normals @ ray
        is_hit = is_apart & _lie_over(middles, corners, ray * np.sign(slopes)[:, None])
        for way in 1, -1:
            is_free = ~(is_hit & (distances * slopes * way > 0)).any(axis=1)
            escapes[(slopes * way > 0).astype(int), np.arange(len(middles))] += is_free
    least = np.where(np.isin(surface.faces, doubts).any(axis=1), CLEARLY_OPEN, OPEN)
    is_hidden = escapes.max(axis=0) <= least * len(RAYS)

    layers = (~is_apart & _lie_over(middles, corners, surface.normals)).sum(axis=1)
    is_double = (layers > 1) | _is_two_sided(drawn, reach)[surface.sources]
    one, other = np.array(surface.twins) // 3  # a wall with a hole is double only in part
    walls = surface.patches(np.abs(dots(surface.normals[one], surface.normals[other])) > FLAT)
    return surface.without(is_hidden & np.isin(walls, walls[is_double]))


def _lie_over(points: Floats, corners: Floats, directions: Floats) -> Mask:
    """Return, as `[point, face]`, whether each point is over each face, in that one's direction."""
    is_over = np.ones((len(points), len(corners)), bool)
    for side in range(3):
        inward = np.cross(directions, corners[:, side - 2] - corners[:, side])
        is_over &= points @ inward.T >= dots(corners[:, side], inward)
    return is_over


def _is_two_sided(corners: Floats, reach: float) -> Mask:
    """Return which loose triangles have a copy that faces the other way."""
    from scipy.spatial import KDTree

    middles = corners.mean(axis=1)
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    tree = KDTree(np.c_[middles / reach, normals])
    gaps = tree.query(np.c_[middles / reach, -normals], distance_upper_bound=1)[0]
    return np.asarray(np.isfinite(gaps))
