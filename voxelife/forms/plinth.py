"""A flat plate under any form, wherever it happens to touch the ground."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from voxelife.errors import InputError
from voxelife.forms.shape import Shape
from voxelife.forms.supports.braces import Plate
from voxelife.limits import require_within
from voxelife.meshes.booleans import as_solid, rounded_off
from voxelife.meshes.colouring import coloured_like
from voxelife.placement.site import Site
from voxelife.progress import task
from voxelife_exporters.mesh import Mesh
from voxelife_exporters.model import RGB, Model, ModelLayer

if TYPE_CHECKING:
    from manifold3d import Manifold

FUSE_LIMIT = 10_000_000, "triangles to fuse with a base", "use fewer cells"
EMBEDDED = 0.43  # of a cell: how deep the form sinks in, which is no height that its own faces have
# Of a cell. A plate whose face passes through a point of the form is moved a little.
NUDGES, ASKEW = (0, 0.013, -0.029), np.array([0.71, 0.53, 1])


def on_plinth(shape: Shape, site: Site, layers: int, margin: int) -> Shape:
    """`shape` on a plate `layers` cells thick, fused with it if it is a solid."""
    from manifold3d import CrossSection

    if not Model(shape.layers).triangles:
        return replace(shape, notes=(*shape.notes, "lines alone get no base"))
    cell, first = min(site.cell), shape.layers[0]
    points = np.concatenate(
        [part.vertices for layer in Model(shape.layers).visible for part in layer.parts()]
    )
    lowest = float(points[:, 2].min())
    feet = points[points[:, 2] < lowest + EMBEDDED * cell]
    plate = Plate.under(site.to_world(site.stack.cells), feet, points, (margin + 0.1) * cell)
    plan = CrossSection([plate.outline[:0:-1]])
    if plate.hole:
        plan -= CrossSection.circle(plate.hole - cell / 20, 96).translate(plate.middle)
    # Modules stand on the plate; a solid sinks into it.
    top = lowest + (EMBEDDED if isinstance(first.content, Mesh) else -0.01) * cell
    slab = plan.extrude(layers * cell).translate((0, 0, top - layers * cell))
    if not isinstance(first.content, Mesh):
        base = ModelLayer("base", _colour_at_foot(first), _valid([slab], cell, 1)[0])
        return replace(shape, layers=(*shape.layers, base), pieces=shape.pieces + 1)

    require_within(first.triangles, *FUSE_LIMIT)
    with task("Adding the base"):
        solid = as_solid(first.content)
        tries = (solid + slab.translate(nudge * cell * ASKEW) for nudge in NUDGES)
        fused = _valid(tries, cell, shape.pieces)
    mesh = coloured_like(
        replace(fused[0], faceted=first.content.faceted),
        first.content.vertices,
        first.content.colours,
    )
    return replace(shape, layers=(replace(first, content=mesh), *shape.layers[1:]), pieces=fused[1])


def _colour_at_foot(layer: ModelLayer) -> RGB:
    """That of its first module, which stands in the lowest layer."""
    colours = layer.content.colours
    red, green, blue = layer.colour if colours is None else colours[0].tolist()
    return red, green, blue


def _valid(tries: "Iterable[Manifold]", cell: float, most_pieces: int) -> tuple[Mesh, int]:
    for solid in tries:
        if (made := rounded_off(solid, cell / 4, fill_voids=False)) and made[1] <= most_pieces:
            return made
    raise InputError("the base does not come out valid; try another repair.base_margin")
