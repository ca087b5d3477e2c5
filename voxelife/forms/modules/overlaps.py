"""Detect and fuse modules that overlap because of their scale or rotation."""

from dataclasses import replace

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.forms.shape import Form, Shape
from voxelife.geometry.meshes.booleans import as_solid, union_solids
from voxelife_exporters.model import RGB, Model, ModelLayer
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.runtime.progress import task

MAX_FUSED = 1_000_000  # triangles
GROWTHS = (1, 1.002, 1.01)  # modules that meet only along an edge fuse once they are larger


def check_overlaps(shape: Shape, largest: float, fused_form: Form) -> Shape:
    """Return `shape`. If its modules overlap, add a note and correct the piece count.

    No module is more than `largest` times its prototype's size.
    """
    copies = _copies(shape)
    if all(largest * np.abs(one.prototype.vertices).max() < 0.5 + 1e-6 for one in copies):
        return shape  # each stays in its own cell
    if Model(shape.layers).triangles > MAX_FUSED:
        note = "modules reach out of their cells and may overlap, but are too many to fuse"
        return replace(shape, notes=(*shape.notes, note), fused_form=fused_form)
    if (pieces := union_of(shape, shape.layers[0].colour).pieces) == shape.pieces:
        return shape
    note = (
        "modules overlap, so only an STL is a valid solid, and the volume is too high; "
        "form.fused = true joins them in every format"
    )
    return replace(shape, pieces=pieces, notes=(*shape.notes, note), fused_form=fused_form)


def union_of(shape: Shape, colour: RGB) -> Shape:
    """Return `shape` with its modules fused into one instance."""
    advice = "use fewer cells, or a scale and turn that keep each module in its cell"
    require_within(Model(shape.layers).triangles, MAX_FUSED, "triangles to fuse", advice)
    kinds = [(as_solid(one.prototype), one.transforms) for one in _copies(shape)]
    for growth in GROWTHS:
        grown = [growth, growth, growth, 1]
        solids = [solid.transform(place * grown) for solid, places in kinds for place in places]
        with task("Fusing the modules"):
            if union := union_solids(solids):
                layer = ModelLayer("modules", colour, Instances(union[0], np.eye(3, 4)[None]))
                return replace(shape, layers=(layer,), pieces=union[1], is_union=True)
    raise InputError("the modules do not fuse into a valid solid; change their scale a little")


def _copies(shape: Shape) -> list[Instances]:
    return [layer.content for layer in shape.layers if isinstance(layer.content, Instances)]
