"""Reads an envelope's file: a mesh, or a drawn profile that is revolved."""

from dataclasses import replace
from pathlib import Path

from voxelife.core.errors import OnlyCurvesError
from voxelife.engines.envelope import Envelope
from voxelife.geometry.cad import drawn
from voxelife.geometry.cad.curves import read_paths
from voxelife.geometry.meshes import files
from voxelife.geometry.meshes.mending import Triangles
from voxelife.geometry.profile import revolved
from voxelife_exporters.model import Units

TRIANGLE_LIMIT = 2_000_000, "triangles in an envelope"
IF_OPEN = "; close it, or grow on it with placement.kind = surface and placement.file"


def read_envelope(path: Path, keys: Envelope, units: Units) -> Triangles:
    """Return the envelope's triangles. A Rhino file is a profile only if it shows no solid."""
    name, layer = f"the envelope {path.name}", keys.cad_layer
    if path.suffix.lower() in files.SUFFIXES or not drawn.is_drawing(path):
        try:
            mesh = files.read_mesh_file(
                path, *TRIANGLE_LIMIT, cad_layer=layer, file_units=keys.file_units
            )
            return replace(mesh.named(name, units), if_open=IF_OPEN)
        except OnlyCurvesError:
            pass
    return revolved(read_paths(path, units, layer, keys.file_units), name)
