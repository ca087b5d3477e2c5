"""Rhino's .3dm: layers with materials, named objects, modules as blocks, views and the recipe."""

import os
from base64 import b64decode
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import rhino3dm
from numpy.typing import NDArray

from voxelife_exporters.formats.opennurbs import encoded_mesh, shaded
from voxelife_exporters.formats.rhino_views import add_views, complete_views, views_of
from voxelife_exporters.model import MILLIMETRES, RGB, EarthAnchor, Model, ModelLayer, Units
from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.model.objects import NamedObject
from voxelife_exporters.model.text import identifier, one_line
from voxelife_exporters.runtime.progress import task, track

rhino: Any = rhino3dm  # its stubs are incomplete

VERSION = 7
COLOUR_STEP = 8  # blocks whose colours are this close share a material
RECIPE_KEY = "voxelife.recipe"
UNIT_NAMES: dict[Units, str] = {
    "mm": "Millimeters",
    "cm": "Centimeters",
    "m": "Meters",
    "in": "Inches",
    "ft": "Feet",
}


def write_3dm(model: Model, path: Path) -> None:
    file = rhino.File3dm()
    file.ApplicationName = "voxelife"
    file.Settings.ModelUnitSystem = getattr(rhino.UnitSystem, UNIT_NAMES[model.units])
    file.Settings.ModelAbsoluteTolerance = 0.001 if MILLIMETRES[model.units] < 20 else 0.0001
    if model.recipe:
        file.Strings[RECIPE_KEY] = model.recipe
    if model.anchor:
        _set_anchor(file, model.anchor)
    for layer in model.layers:
        _add_layer(file, layer, _colour(layer, model), np.array(model.origin))
    views = views_of(model)
    add_views(file, views, model.bounds() + model.origin)
    with task("Compressing"):
        _save(file, path)
    complete_views(path, views)


def _save(file: Any, path: Path) -> None:
    if os.fsencode(path) != str(path).encode(errors="replace"):  # `Write` takes only UTF-8 names
        options = rhino.File3dmWriteOptions()
        options.Version = VERSION
        path.write_bytes(b64decode(file.Encode(options)))
    elif not (file.Write(str(path), VERSION) and _is_whole(path)):
        raise OSError("Rhino's library could not write it; is the disk full?")


def _set_anchor(file: Any, anchor: EarthAnchor) -> None:
    cos, sin = np.cos(np.radians(anchor.north)), np.sin(np.radians(anchor.north))
    earth = file.Settings.EarthAnchorPoint
    earth.EarthBasepointLongitude, earth.EarthBasepointLatitude = anchor.longitude, anchor.latitude
    earth.EarthBasepointElevation = 0
    earth.ModelBasePoint = rhino.Point3d(*anchor.point, 0)
    earth.ModelEast, earth.ModelNorth = rhino.Vector3d(cos, sin, 0), rhino.Vector3d(-sin, cos, 0)
    file.Settings.EarthAnchorPoint = earth


def _colour(layer: ModelLayer, model: Model) -> RGB:
    """Return a layer's colour, or another if its curves would be invisible against a solid."""
    if layer.triangles or all(x.colour != layer.colour for x in model.layers if x.triangles):
        return layer.colour
    red, green, blue = ((channel + 128) % 256 for channel in layer.colour)
    return red, green, blue


def _new_material(file: Any, name: str, colour: RGB) -> int:
    material = rhino.Material()
    material.Name, material.DiffuseColor = name, (*colour, 255)
    return int(file.Materials.Add(material))


def _new_layer(file: Any, name: str, colour: RGB, parent: Any = None) -> int:
    """Add a layer with a material of its colour, and return its index."""
    layer = rhino.Layer()
    layer.Name, layer.Color = name, (*colour, 255)
    if parent:
        layer.ParentLayerId, name = parent.Id, f"{parent.Name} {name}"
    layer.RenderMaterialIndex = _new_material(file, name, colour)
    return int(file.Layers.Add(layer))


def _add_layer(file: Any, layer: ModelLayer, colour: RGB, origin: NDArray[np.float64]) -> None:
    name, content = identifier(layer.name), layer.content
    attributes = rhino.ObjectAttributes()
    attributes.LayerIndex = _new_layer(file, name, colour)
    attributes.Name = name
    if layer.divider:
        _add_objects(file, layer.divider(content), attributes.LayerIndex, origin)
    elif isinstance(content, Curves):
        points = [rhino.Point3d(*point) for point in (content.vertices + origin).tolist()]
        for line in track(content.polylines(), "Adding lines"):
            _add_polyline(file, [points[n] for n in line], attributes)
    elif isinstance(content, Instances):
        _add_blocks(file, content, attributes, origin)
    else:
        file.Objects.AddMesh(_mesh(content, origin), attributes)


def _add_objects(
    file: Any, objects: Iterable[NamedObject], parent: int, origin: NDArray[np.float64]
) -> None:
    layers = {"": parent}
    for one in track(objects, "Adding objects"):
        if (name := one.sublayer and identifier(one.sublayer)) not in layers:
            above = file.Layers[parent]
            layers[name] = _new_layer(file, name, one.colour or above.Color[:3], above)
        attributes = rhino.ObjectAttributes()
        attributes.LayerIndex, attributes.Name = layers[name], one_line(one.name)
        for key, value in one.data.items():
            text = f"{value:.10g}" if isinstance(value, float) else one_line(str(value))
            attributes.SetUserString(key, text.replace("%<", "% <"))  # Rhino would evaluate %<…>%
        if isinstance(one.geometry, Mesh):
            file.Objects.AddMesh(_mesh(one.geometry, origin), attributes)
        else:
            points = [rhino.Point3d(*point) for point in (one.geometry + origin).tolist()]
            _add_polyline(file, points, attributes)


def _add_polyline(file: Any, points: list[Any], attributes: Any) -> None:
    if len(points) == 2:
        file.Objects.AddLine(*points, attributes)
    else:
        file.Objects.AddPolyline(points, attributes)


def _add_blocks(file: Any, copies: Instances, attributes: Any, origin: NDArray[np.float64]) -> None:
    inner = rhino.ObjectAttributes()
    inner.LayerIndex = attributes.LayerIndex
    inner.ColorSource = rhino.ObjectColorSource.ColorFromParent
    inner.MaterialSource = rhino.ObjectMaterialSource.MaterialFromParent
    mesh, base = _mesh(copies.prototype, np.zeros(3)), rhino.Point3d(0, 0, 0)
    index = file.InstanceDefinitions.Add(attributes.Name, "", "", "", base, (mesh,), (inner,))
    block, transform = file.InstanceDefinitions[index].Id, rhino.Transform.Identity()
    entries = [f"M{row}{column}" for row, column in product(range(3), range(4))]
    matrices = copies.transforms + np.outer(origin, [0, 0, 0, 1])
    materials = [] if copies.colours is None else _materials(file, attributes.Name, copies.colours)
    for number, matrix in enumerate(track(matrices, "Adding blocks", len(matrices))):
        for entry, value in zip(entries, matrix.ravel().tolist(), strict=True):
            setattr(transform, entry, value)
        if copies.colours is not None:
            attributes.ColorSource = rhino.ObjectColorSource.ColorFromObject
            attributes.ObjectColor = (*copies.colours[number].tolist(), 255)
            attributes.MaterialSource = rhino.ObjectMaterialSource.MaterialFromObject
            attributes.MaterialIndex = materials[number]
        file.Objects.AddInstanceObject(rhino.InstanceReference(block, transform), attributes)


def _materials(file: Any, name: str, colours: NDArray[np.uint8]) -> list[int]:
    """Add the materials for these colours, and return the index of one for each."""
    _, firsts, which = np.unique(
        colours // COLOUR_STEP, axis=0, return_index=True, return_inverse=True
    )
    indices = [
        _new_material(file, f"{name} #{colour.tobytes().hex()}", tuple(colour.tolist()))
        for colour in colours[firsts]
    ]
    return [indices[number] for number in which.ravel()]


def _mesh(mesh: Mesh, origin: NDArray[np.float64]) -> Any:
    vertices, faces, normals, colours = shaded(mesh)
    vertices = vertices + origin if origin.any() else vertices
    return rhino.CommonObject.Decode(encoded_mesh(vertices, faces, normals, colours))


def _is_whole(path: Path) -> bool:
    """Return whether the file ends with its own length. `Write` does not notice a lost end."""
    with path.open("rb") as file:
        size = file.seek(-8, os.SEEK_END) + 8
        return int.from_bytes(file.read(), "little") == size
