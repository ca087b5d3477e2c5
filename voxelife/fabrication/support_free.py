"""Rebuild a shape so that it prints without supports. `supports/` does the work."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.errors import InputError
from voxelife.fabrication.printer import Printer
from voxelife.forms.kinds import FORMS
from voxelife.forms.shape import Form, Shape
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.placement.transform import GridTransform
from voxelife_exporters.model import Units
from voxelife_exporters.model.mesh import Mesh

if TYPE_CHECKING:
    from voxelife.fabrication.supports.fixtures import Fixtures


def make_support_free(
    form: Form,
    transform: GridTransform,
    printer: Printer,
    units: Units,
    shape: Shape,
    fixtures: "Fixtures | None" = None,
) -> Shape:
    """Return `shape` rebuilt to print without supports, if the printer options ask for that."""
    if not printer.support_free:
        return shape
    from voxelife.fabrication.supports.self_supporting import SupportSettings, support_free

    solid, *others = shape.layers
    if not form.can_be_support_free or not isinstance(solid.content, Mesh):
        kinds = (kind for kind, name in FORMS.items() if resolve_name(name).can_be_support_free)
        raise InputError(f"print.support_free works on the forms {', '.join(kinds)}")
    cells = transform.to_world(transform.stack.cells if shape.centres is None else shape.centres)
    if fixtures:
        cells = np.vstack([cells, fixtures.held])
        if not len(cells := cells[fixtures.has_room_for(cells)]):
            raise InputError("the finish cuts away every cell, so print.support_free has none")
    neck = printer.neck_in(units)
    settings = SupportSettings(cells, min(transform.cell), neck, printer.overhang, fixtures)
    mesh, pieces = support_free(solid.content, settings)
    mesh = colour_by_nearest(mesh, solid.content.vertices, solid.content.colours)
    return replace(shape, layers=(replace(solid, content=mesh), *others), pieces=pieces)
