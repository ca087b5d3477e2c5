"""The geometry that a recipe's files hold."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxelife.cad.curves import is_on, read_curves, read_drawing
from voxelife.cad.drawn import MAX_OBJECTS, Points, is_drawing
from voxelife.engines.envelope import Envelope
from voxelife.engines.mask import PolygonMask
from voxelife.errors import InputError
from voxelife.limits import require_within
from voxelife.meshes.files import read_triangles, with_z_up
from voxelife.patterns.drawing import Sketch
from voxelife.reading import reading
from voxelife.recipe import Recipe
from voxelife_exporters.model import MILLIMETRES, Units

MAX_TRIANGLES = 2_000_000
COUNTED = "triangles in an envelope"


class Geometry(NamedTuple):
    """What is drawn, in the recipe's units."""

    seed: Sketch | None = None
    boundary: list[Points] | None = None
    envelope: Points | None = None  # the corners of its triangles, shape (n, 3, 3)

    @property
    def is_drawn(self) -> bool:
        return any(part is not None for part in self)


def geometry_of(recipe: Recipe) -> Geometry:
    geometry, seed, units = Geometry(), recipe.seed, recipe.units
    if seed.path and is_drawing(seed.path) and not seed.parts:
        geometry = geometry._replace(seed=Sketch(*read_drawing(seed.path, units, seed.cad_layer)))
    mask, envelope = (getattr(recipe.engine, key, None) for key in ("mask", "envelope"))
    if isinstance(mask, PolygonMask) and mask.file:
        geometry = geometry._replace(boundary=read_curves(mask.file, units, mask.cad_layer))
    if isinstance(envelope, Envelope) and envelope.file:
        geometry = geometry._replace(envelope=_triangles(envelope.file, units, envelope.cad_layer))
    return geometry


def _triangles(path: Path, units: Units, layer: str | None) -> Points:
    """Of mesh formats, only .3dm and GLB state a unit; GLB also has Y up."""
    if path.suffix.lower() == ".3dm":
        with reading(path):
            return _rhino_triangles(path, units, layer)
    if layer:
        raise InputError(f"engine.envelope.cad_layer is for .3dm files, not {path.name}")
    triangles = read_triangles(path, MAX_TRIANGLES, COUNTED)
    if path.suffix.lower() == ".glb":
        return with_z_up(triangles) * (1000 / MILLIMETRES[units])
    return triangles


def _rhino_triangles(path: Path, units: Units, layer: str | None) -> Points:
    from voxelife.cad import rhino

    model, count = rhino.open_3dm(path), 0
    parts: list[Points] = []
    for number, (geometry, matrix, on) in enumerate(rhino.shown_geometry(model)):
        require_within(number, MAX_OBJECTS, "objects", "export the envelope alone")
        for mesh in rhino.meshes_of(geometry) if is_on(on, layer) else ():
            count += len(mesh.Faces)
            require_within(count, MAX_TRIANGLES, COUNTED, "use a coarser mesh")
            corners = rhino.moved(rhino.triangles_of(mesh), matrix)
            parts.append(corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners)
    if not parts:
        raise InputError("it shows no mesh or solid" + (f" on the layer {layer}" if layer else ""))
    unit = rhino.millimetres_in(model.Settings.ModelUnitSystem.name) or MILLIMETRES[units]
    return np.asarray(np.concatenate(parts) * (unit / MILLIMETRES[units]))
