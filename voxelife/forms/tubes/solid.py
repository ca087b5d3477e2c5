"""A truss as a solid: a boolean union of prisms if that is quick, or else a distance field."""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.forms.tubes.sdf import BUDGET, sdf_size, sdf_solid
from voxelife.geometry.meshes.booleans import SLIVERS, to_valid_mesh
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.meshes.convex_union import boxes_meet, convex_union
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.mesh import Mesh, slabs

PRISM_PARTS = 6_000  # bars and nodes; a union takes half a millisecond for each
MAX_UNION_COST = 30_000_000  # past this, a union has so many faces that a distance field is quicker
SIDES = 8
TRIES = 2
# Bars on a lattice meet in exactly shared planes, which a union turns into slivers. So each is
# rotated about its axis by a random angle, and made thinner by up to this share.
RADIUS_JITTER = 0.02
THINNEST = 10 * SLIVERS[0]  # of the largest coordinate
BALL_CORE = 0.92  # of its radius; the flat faces of a ball come this near its centre


def tube_solid(truss: Truss, colours: NDArray[np.uint8] | None) -> tuple[Mesh, int]:
    """Return the fused tubes, coloured by the nearest node, and the number of bodies."""
    mesh, bodies = (prism_solid(truss) if _suits_prisms(truss) else None) or sdf_solid(truss)
    return colour_by_nearest(mesh, truss.nodes, colours), bodies


def _suits_prisms(truss: Truss) -> bool:
    if len(truss.bars) + len(truss.nodes) > PRISM_PARTS:
        return False
    # Very thin bars have wide boxes too, but they seldom meet, and their distance field is costly.
    return sdf_size(truss)[1] > 3 * BUDGET or union_cost(truss) <= MAX_UNION_COST


def prism_solid(truss: Truss) -> tuple[Mesh, int] | None:
    """Return the solid and its number of bodies, or None if single precision is too coarse."""
    if (thinnest := float(truss.radii.min())) < THINNEST * np.abs(truss.nodes).max():
        return None
    boxes = np.vstack([_bar_boxes(truss), _boxes(truss.nodes[:, None], truss.node_radii)])
    for attempt in range(TRIES):
        random = np.random.default_rng(attempt)
        union = convex_union([_prisms(truss, random), _balls(truss, random)], boxes)
        solid = None if union is None else to_valid_mesh(union, thinnest)
        if solid and solid[1] <= truss.pieces:
            return solid
    return None


def _prisms(truss: Truss, random: np.random.Generator) -> Points:
    """Return the planes of each bar: its sides, and then its ends."""
    along, (starts, ends) = truss.directions[:, None], _prism_ends(truss)[:, :, None]
    u = np.cross(along, random.normal(size=along.shape))
    u /= np.linalg.norm(u, axis=2, keepdims=True)
    angles = 2 * np.pi / SIDES * np.arange(SIDES)[:, None]
    sides = np.cos(angles) * u + np.sin(angles) * np.cross(along, u)
    radii = truss.radii * random.uniform(1 - RADIUS_JITTER, 1, len(u)) * np.cos(np.pi / SIDES)
    return np.hstack([_planes(sides, starts, radii), _planes(-along, starts), _planes(along, ends)])


def _balls(truss: Truss, random: np.random.Generator) -> Points:
    """Return the planes of each ball. They face the vertices of a geodesic sphere."""
    from manifold3d import Manifold

    normals = Manifold.sphere(1, 12).to_mesh64().vert_properties
    turns = np.linalg.qr(random.normal(size=(len(truss.nodes), 3, 3))).Q
    return _planes(normals @ turns, truss.nodes[:, None], BALL_CORE * truss.node_radii)


def _planes(normals: Points, centres: Points, distances: Points | float = 0) -> Points:
    return np.dstack([normals, np.vecdot(normals, centres) + np.reshape(distances, (-1, 1))])


def _boxes(points: Points, radii: Points) -> Points:
    return np.stack([points.min(axis=1) - radii[:, None], points.max(axis=1) + radii[:, None]], 1)


def _bar_boxes(truss: Truss) -> Points:
    return _boxes(truss.nodes[truss.bars], truss.radii)


def union_cost(truss: Truss) -> float:
    """Estimate the work of a union, which tests all bars whose bounding boxes overlap."""
    boxes = _bar_boxes(truss)
    widths = np.median(np.ptp(boxes, axis=1), axis=1) / truss.radii
    return sum(
        float(np.count_nonzero(boxes_meet(boxes[rows], boxes), axis=1) @ widths[rows])
        for rows in slabs(len(boxes), 512)
    )


def _prism_ends(truss: Truss) -> Points:
    """Return prism ends just inside the balls. At the centres, they would all intersect."""
    room = (BALL_CORE * truss.node_radii[truss.bars.T]) ** 2 - truss.radii**2
    setbacks = np.minimum(0.95 * np.sqrt(room.clip(0)), 0.4 * truss.lengths) * [[1], [-1]]
    return np.asarray(truss.nodes[truss.bars.T] + setbacks[..., None] * truss.directions)
