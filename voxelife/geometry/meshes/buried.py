"""Find the faces that lie inside a mesh, by rays, so that no face need be turned the right way."""

import numpy as np

from voxelife.geometry.meshes.half_edges import HalfEdgeMesh, dots, unit

RAYS = unit(np.random.default_rng(0).normal(size=(32, 3)))  # each is cast both ways
MOST_FACES = 2000  # every face is tested against every other
OPEN = 0.3  # more than this share of the rays escape from one side of an outer face


def unburied(surface: HalfEdgeMesh) -> HalfEdgeMesh:
    """Remove the faces that are enclosed on both sides. A large mesh is returned as it is."""
    if len(surface.faces) > MOST_FACES:
        return surface
    corners = surface.corners() - surface.vertices[surface.faces[0, 0]]
    middles, size = corners.mean(axis=1), np.ptp(corners)
    distances = dots(corners[:, 0], surface.normals) - middles @ surface.normals.T
    escapes = np.zeros((2, len(middles)))
    for ray in RAYS:
        is_hit = np.abs(distances) > 1e-5 * size
        slopes = surface.normals @ ray
        for tail, head in zip(
            corners.swapaxes(0, 1), np.roll(corners, -1, 1).swapaxes(0, 1), strict=True
        ):
            inward = np.cross(ray, head - tail) * np.sign(slopes)[:, None]
            is_hit &= middles @ inward.T >= dots(tail, inward)
        for way in 1, -1:
            is_free = ~(is_hit & (distances * slopes * way > 0)).any(axis=1)
            escapes[(slopes * way > 0).astype(int), np.arange(len(middles))] += is_free
    return surface.select(escapes.max(axis=0) > OPEN * len(RAYS))
