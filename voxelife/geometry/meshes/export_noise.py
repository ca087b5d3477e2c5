"""Remove the harmless flaws that CAD programs leave in a valid solid, as a slicer does."""

import numpy as np

from voxelife.core.wording import counted
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.meshes.junctions import split_at_junctions
from voxelife.geometry.meshes.stitching import is_collapsed, welded
from voxelife_exporters.model.mesh import Mesh

ROUNDING = 2.5e-7  # of the largest coordinate: two steps of single precision


def without_export_noise(mesh: Mesh) -> tuple[Mesh, list[str]]:
    """Join corners that differ only by rounding, and remove triangles with no area.

    Also return a note for each of these that was needed.
    """
    bounds, notes = mesh.bounds(), []
    # Far from the origin, a step of single precision may be a real gap.
    noise = ROUNDING * float(min(np.abs(bounds).max(), 4 * np.ptp(bounds, axis=0).max()))
    given = HalfEdgeMesh(mesh.vertices.astype(float), mesh.faces, np.arange(len(mesh.faces)))
    is_at_pole = is_collapsed(given.faces)
    apart, flat = given.without(is_at_pole), int(is_at_pole.sum())
    surface = welded(apart, noise, noise)
    if joined := len(np.unique(apart.faces)) - len(np.unique(surface.faces)):
        notes.append(f"joined {counted(joined, 'corner')} to others that differ only by rounding")
    is_flat = surface.areas == 0
    if is_flat.any() and (surface.uses % 2 == 0).all():  # each of them closes a T-junction
        split = split_at_junctions(surface.without(is_flat), noise)
        if (split.uses % 2 == 0).all():
            surface, flat = split, flat + int(is_flat.sum())
    if flat:
        notes.append(f"ignored {counted(flat, 'triangle')} with no area")
    if not (notes and len(surface.faces)):
        return mesh, []
    used, faces = np.unique(surface.faces, return_inverse=True)
    cleaned = Mesh(mesh.vertices[used], faces.reshape(-1, 3).astype(np.int32))
    return cleaned, [f"{note}, as a slicer does" for note in notes]
