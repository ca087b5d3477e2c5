"""Fuse the closed shells of a user's mesh into one valid solid."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.geometry.meshes.booleans import as_solid, union_solids
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.meshes.mending import Triangles, mended
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.shells import split_shells
from voxelife.geometry.meshes.slicing import solid_of
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife.geometry.meshes.voxelise import ASKEW
from voxelife_exporters.model.mesh import Mesh, joined

if TYPE_CHECKING:
    from manifold3d import Manifold

GROWTH = 0.001  # of the mesh's size, by which parts that only touch are made to overlap


def fused(triangles: Triangles) -> Mesh:
    """Return a valid solid made from the triangles, centred and with a longest side of 1."""
    return _fused(mended(triangles), triangles)


def fused_in_place(triangles: Triangles) -> "Manifold":
    """Return a valid solid made from the triangles, where they were drawn."""
    surface = mended(triangles)
    mesh = _fused(surface, triangles)
    if mesh.faces is surface.faces:  # nothing changed, so keep double precision
        return solid_of(surface.vertices, surface.faces, triangles.name)
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    return as_solid(mesh).scale([(high - low).max()] * 3).translate(((low + high) / 2).tolist())


def _fused(surface: HalfEdgeMesh, triangles: Triangles) -> Mesh:
    from voxelife.geometry.meshes.self_intersections import crossing_triangles

    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    vertices = (surface.vertices - (low + high) / 2) / (high - low).max()
    mesh = Mesh(vertices.astype(np.float32), surface.faces)
    shells = split_shells(mesh)
    bodies = [shell for shell in shells if shell.volume() > 0]
    cavities = [shell for shell in shells if shell.volume() < 0]
    is_valid = _is_valid(mesh)
    if is_valid and len(bodies) == 1:
        return mesh
    for solids in _attempts(bodies):
        if union := union_solids(solids):
            whole, count = union
            if is_valid and count == len(bodies):
                return mesh
            if count < len(bodies):
                note(f"{triangles.name}: fused {len(bodies):,} solids into {count:,}")
            if cavities and _is_valid(hollow := joined([whole, *cavities])):
                return hollow
            if cavities:
                note(f"{triangles.name}: filled its cavities, which other solids reach into")
            return whole
    if len(crossing := np.flatnonzero(crossing_triangles(mesh))):
        place = triangles.place(surface.corners()[crossing], int(surface.sources[crossing].max()))
        raise InputError(f"{triangles.name} passes through itself {place}")
    merged = merged_by_position(mesh.vertices, mesh.faces)
    shared = replace(surface, faces=merged.faces).uses.reshape(-1, 3) != 2
    face = int(shared.any(axis=1).argmax())
    points = surface.corners()[shared] if shared.any() else surface.vertices
    place = triangles.place(points, int(surface.sources[face]))
    raise InputError(f"{triangles.name} touches itself or has no thickness {place}")


def _is_valid(mesh: Mesh) -> bool:
    return inspect_solid(merged_by_position(mesh.vertices, mesh.faces)).valid


def _attempts(bodies: list[Mesh]) -> Iterator["list[Manifold]"]:
    """Yield the bodies as they are; then grown, to join edges; then doubled, to close slits."""
    yield (solids := list(map(as_solid, bodies)))
    middles = [body.bounds().mean(axis=0) for body in bodies]
    yield [
        solid.scale([1 + GROWTH] * 3).translate((-GROWTH * middle).tolist())
        for solid, middle in zip(solids, middles, strict=True)
    ]
    yield [*solids, *(solid.translate((GROWTH * ASKEW).tolist()) for solid in solids)]
