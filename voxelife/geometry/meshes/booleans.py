"""Boolean unions by manifold3d that stay valid solids in single precision."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.shells import with_voids_filled
from voxelife.geometry.meshes.slivers import without_slivers
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.progress import task

if TYPE_CHECKING:
    from manifold3d import Manifold

# Sliver tolerances to try in turn, as shares of the largest coordinate. Single precision resolves
# 1e-7, so a sliver only a few times that thick would collapse.
SLIVERS = (2e-7, 1e-6, 4e-6, 2e-5)


def union_solids(solids: "list[Manifold]", finest: float = np.inf) -> tuple[Mesh, int] | None:
    """Return their union with voids filled, and its body count; None as for `to_valid_mesh`."""
    return to_valid_mesh(union(solids), finest)


def to_valid_mesh(
    solid: "Manifold",
    finest: float = np.inf,
    tidy: Callable[[Mesh], tuple[Mesh, int]] = with_voids_filled,
) -> tuple[Mesh, int] | None:
    """Return a valid single-precision mesh and its body count, or None if rounding breaks it.

    Features as thick as `finest` are never removed as slivers. `tidy` removes the unwanted shells.
    """
    box = bounds(evaluated(solid))
    scales, reach = equalising_scales(box), float(np.abs(box).max())
    solid = solid.as_original().scale(scales.tolist())
    for sliver in (SLIVERS[0], *(s for s in SLIVERS[1:] if s * reach < finest / 4)):
        with task("Removing slivers"):
            mesh = as_mesh(solid.simplify(sliver * reach))
            if not len(mesh.faces):  # all of it was a sliver
                break
            _round_heights(mesh.vertices[:, 2])
            mesh = without_slivers(mesh, SLIVERS[0] * reach)
        mesh, bodies = tidy(replace(mesh, vertices=mesh.vertices / scales))
        if inspect_solid(merged_by_position(mesh.vertices * scales, mesh.faces)).valid:
            return mesh, bodies
    return None


def evaluated(solid: "Manifold") -> "Manifold":
    """Run a solid's pending booleans. Only `status` lets other threads run in the meantime."""
    solid.status()
    return solid


def equalising_scales(box: NDArray[np.float64]) -> NDArray[np.float32]:
    """Return powers of two that scale a box to near a cube, so one tolerance suits all axes."""
    reaches = np.abs(box).max(axis=0)
    return np.asarray(2 ** np.floor(np.log2(reaches.max() / reaches)), np.float32)


def _round_heights(heights: NDArray[np.float32]) -> None:
    """Round all heights to the precision of the largest, so that moving to z = 0 is exact."""
    step = np.spacing(np.ptp(np.append(heights, np.float32(0))))
    heights[:] = np.rint(heights / step) * step


def as_solid(mesh: Mesh) -> "Manifold":
    from manifold3d import Manifold, Mesh64

    return Manifold(Mesh64(mesh.vertices.astype(np.float64), mesh.faces.astype(np.uint64)))


def as_mesh(solid: "Manifold") -> Mesh:
    mesh = solid.to_mesh64()
    vertices = np.array(mesh.vert_properties[:, :3], np.float32)
    return Mesh(vertices, np.array(mesh.tri_verts, np.int32), faceted=True)


def union(solids: "list[Manifold]") -> "Manifold":
    from manifold3d import Manifold, OpType

    return Manifold.batch_boolean(solids, OpType.Add)


def bounds(solid: "Manifold") -> NDArray[np.float64]:
    """Return the lowest and the highest corner."""
    return np.reshape(solid.bounding_box(), (2, 3))


def holds(solid: "Manifold", points: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Return which points are inside."""
    return np.array(solid.winding_number(np.array(points, np.float64, order="C")), bool)
