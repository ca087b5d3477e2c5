"""A truss as a solid: a boolean union of prisms if that is quick, or else a distance field."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.forms.tubes.sdf import BUDGET, sdf_size, sdf_solid
from voxelife.geometry.meshes.booleans import SLIVERS, evaluated, to_valid_mesh
from voxelife.geometry.meshes.box_tree import z_order
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.mesh import Mesh, slabs
from voxelife_exporters.runtime.progress import task
from voxelife_exporters.runtime.threads import in_parallel

if TYPE_CHECKING:
    from manifold3d import Manifold

GROUP = 300  # the most parts that are fused at once; those groups are then joined in pairs
PRISM_PARTS = 6_000  # bars and nodes; a union takes over a millisecond for each
MAX_UNION_COST = 30_000_000  # about a minute's work; past it, a union may take hours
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
    from manifold3d import Manifold
    from scipy.spatial.transform import Rotation

    if (thinnest := float(truss.radii.min())) < THINNEST * np.abs(truss.nodes).max():
        return None
    prism, ball = Manifold.cylinder(1, 1, 1, SIDES), Manifold.sphere(1, 12)
    along, (starts, ends) = truss.directions, _prism_ends(truss)
    for attempt in range(TRIES):
        random = np.random.default_rng(attempt)
        u = np.cross(along, random.normal(size=along.shape))
        radii = truss.radii * random.uniform(1 - RADIUS_JITTER, 1, len(u))
        u *= (radii / np.linalg.norm(u, axis=1))[:, None]
        bars = np.stack([u, np.cross(along, u), ends - starts, starts], axis=2)
        turns = Rotation.from_quat(random.normal(size=(len(truss.nodes), 4))).as_matrix()
        nodes = np.dstack([turns * truss.node_radii[:, None, None], truss.nodes])
        parts = [*map(prism.transform, bars), *map(ball.transform, nodes)]
        union = _fused(parts, np.vstack([truss.middles, truss.nodes]))
        solid = to_valid_mesh(union, thinnest)
        if solid and solid[1] <= truss.pieces:
            return solid
    return None


def _fused(parts: "list[Manifold]", centres: Points) -> "Manifold":
    """Fuse near parts first. That is no more work, uses all cores and shows progress."""
    from manifold3d import Manifold, OpType

    def fused(group: list[Manifold]) -> Manifold:
        return evaluated(Manifold.batch_boolean(group, OpType.Add))

    near = np.array_split(z_order(centres), len(parts) // GROUP + 1)
    groups = [[parts[n] for n in group] for group in near]
    with task("Fusing tubes", 2 * len(groups)) as advance:
        while True:
            solids = []
            for solid in in_parallel(fused, groups, fewest=2):
                solids.append(solid)
                advance(1)
            if len(solids) == 1:
                return solids[0]
            groups = [solids[n : n + 2] for n in range(0, len(solids), 2)]


def union_cost(truss: Truss) -> float:
    """Estimate the work of a union, which tests all faces whose bounding boxes overlap."""
    ends = truss.nodes[truss.bars]
    low, high = ends.min(axis=1) - truss.radii[:, None], ends.max(axis=1) + truss.radii[:, None]
    widths, work = np.median(high - low, axis=1) / truss.radii, 0.0
    for rows in slabs(len(ends), 512):
        meet = np.ones((len(low[rows]), len(low)), bool)
        for lows, highs in zip(low.T.copy(), high.T.copy(), strict=True):
            meet &= (lows[rows, None] <= highs) & (lows <= highs[rows, None])
        work += float(np.count_nonzero(meet, axis=1) @ widths[rows])
    return work


def _prism_ends(truss: Truss) -> Points:
    """Return prism ends just inside the balls. At the centres, they would all intersect."""
    room = (BALL_CORE * truss.node_radii[truss.bars.T]) ** 2 - truss.radii**2
    setbacks = np.minimum(0.95 * np.sqrt(room.clip(0)), 0.4 * truss.lengths) * [[1], [-1]]
    return np.asarray(truss.nodes[truss.bars.T] + setbacks[..., None] * truss.directions)
