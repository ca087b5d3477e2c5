"""The cage form: a closed mesh of quads, with about one for each exposed face of a cell."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.forms.cage.bridges import Flags, bridged
from voxelife.forms.cage.relaxing import relaxed_shifts, safe_shifts
from voxelife.forms.cage.skin import DOWN, UP, Skin
from voxelife.forms.isosurface.weld import GridMesh
from voxelife.forms.shape import (
    Form,
    FormContext,
    Shape,
    exposed_faces,
    place_mesh,
    require_meshable,
)
from voxelife.forms.wrapped_axis import wrap_steps
from voxelife.geometry.fields.field import AnyField, within
from voxelife.geometry.meshes.booleans import equalising_scales
from voxelife.geometry.meshes.half_edges import Floats, Indices, dots
from voxelife.geometry.meshes.self_intersections import crossing_triangles
from voxelife.geometry.meshes.shells import count_bodies
from voxelife.geometry.placement.transform import GridTransform
from voxelife_exporters.model import ModelLayer
from voxelife_exporters.model.mesh import Mesh, area_vectors, bounding_box, split_quads
from voxelife_exporters.runtime.progress import task

MAX_FACES = 3_000_000  # before bridges, which are slow to add; they may hide many faces
DEPTH = 0.5  # from a cell's centre to its quads, in cells
BRIDGE_DEPTH = 0.3  # the same for a bridge, which only has to join two cells
RIM = 0.15  # the height of the ring of quads that keeps a flat end flat when it is subdivided
SHARES = np.array([1, 0.7, 0.4, 0])  # of its relaxed shift that a vertex keeps, after each fault
EITHER_SPLIT = [(0, 1, 2), (0, 2, 3), (1, 2, 3), (1, 3, 0)]


class Cage(Form):
    """A light mesh of quads, which Rhino's ToSubD or Blender's subdivision makes smooth."""

    stands_on_cells = True

    kind: Literal["cage"] = "cage"
    thickness: Annotated[AnyField, within(0.5, 1.6, (0.6, 1.5))] = Field(
        default=1.0,
        description="A field: a multiple of the usual thickness of a strand, from 0.5 to 1.6.",
    )

    def shape(self, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        require_meshable(transform.stack, 4, 2, "use fewer cells")
        faces = exposed_faces(transform.stack)
        require_within(faces, MAX_FACES, "exposed faces for a cage", "use fewer cells")
        with task("Relaxing the cage"):
            cells = bridged(transform.stack)
            skin = Skin.of(cells)
            sites = cells.cells[skin.cells]
            is_end = transform.flat_ends[0] & (skin.faces == DOWN) & (sites[:, 0] == 0)
            last = cells.shape[0] - 1
            is_end |= transform.flat_ends[1] & (skin.faces == UP) & (sites[:, 0] == last)
            level = np.isin(np.arange(len(skin.points)), skin.quads[is_end])
            depths = np.where(cells.cell_states[skin.cells], DEPTH, BRIDGE_DEPTH)
            depths += DEPTH * (context.at_points(self, "thickness", sites) - 1)
            relaxed = relaxed_shifts(skin, depths, level)
            if transform.outline is not None:
                from voxelife.forms.cage.outline import onto_outline

                relaxed = onto_outline(skin, relaxed, transform.stack, transform.outline)
        with task("Looking for crossings"):
            points, quads = _untangled(skin, safe_shifts(skin, level), relaxed, is_end, transform)
        mesh = place_mesh(GridMesh(points, split_quads(quads)), transform, painter)
        layer = ModelLayer("cage", painter.overall, replace(mesh, has_quads=True))
        return Shape((layer,), count_bodies(mesh), facts={"quads": len(quads)})


def _untangled(
    skin: Skin, safe: Floats, relaxed: Floats, is_end: Flags, transform: GridTransform
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Return grid points and quads. Vertices at a fault go back toward their `safe` shifts."""
    quads, sources, rises = _with_rims(skin, is_end)
    faults = np.zeros(len(skin.points), int)
    while True:
        points = (skin.points + safe + SHARES[faults, None] * (relaxed - safe))[sources]
        points[:, 0] += rises
        points = points.astype(np.float32)
        faulty = np.unique(sources[quads[_faulty_quads(points, quads, transform)]])
        if not len(faulty):
            return points, quads
        if (faults[faulty] == len(SHARES) - 1).all():
            raise InputError(
                "a cage would pass through itself on this twist or bend; use more layers, squarer "
                "cells or the smooth form"
            )
        faults[faulty] = np.minimum(faults[faulty] + 1, len(SHARES) - 1)


def _with_rims(skin: Skin, is_end: Flags) -> tuple[NDArray[np.int32], Indices, Floats]:
    """Add a low ring of quads round each flat end.

    Return the quads and, for each vertex, the skin's vertex that it follows and its rise from that.
    """
    count, ends, walls = len(skin.points), skin.quads[is_end], skin.quads[~is_end]
    rim = np.intersect1d(ends, walls)
    lifted = np.arange(count)
    lifted[rim] = count + np.arange(len(rim))
    tails, heads = walls.ravel(), np.roll(walls, -1, axis=1).ravel()
    is_outline = (lifted[tails] >= count) & (lifted[heads] >= count)
    is_outline &= skin.points[tails, 0] == skin.points[heads, 0]
    tails, heads = tails[is_outline], heads[is_outline]
    ring = np.column_stack([tails, heads, lifted[heads], lifted[tails]])
    rises = np.append(np.zeros(count), np.where(skin.points[rim, 0] < 0, RIM, -RIM))
    quads = np.vstack([ends, lifted[walls], ring]).astype(np.int32)
    return quads, np.append(np.arange(count), rim), rises


def _faulty_quads(
    points: NDArray[np.float32], quads: NDArray[np.int32], transform: GridTransform
) -> Flags:
    """Return which quads are folded, or cross another, with either diagonal in each."""
    world, faces = transform.to_world(points), quads[:, EITHER_SPLIT].reshape(-1, 3)
    vertices = world.astype(np.float32) * equalising_scales(bounding_box(world))
    crosses = crossing_triangles(Mesh(vertices, faces)).reshape(-1, 4).any(axis=1)
    corners = points[faces]
    corners = wrap_steps(corners - corners[:, :1], transform.stack)
    normals = area_vectors(corners).astype(float).reshape(-1, 2, 2, 3)
    return np.asarray(crosses | (dots(normals[:, :, 0], normals[:, :, 1]) <= 0).any(axis=1))
