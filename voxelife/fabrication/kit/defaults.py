"""The sizes that a kit gets if the recipe gives none: a common dowel, and cells to suit it."""

import numpy as np

from voxelife.core.wording import significant
from voxelife.forms.shape import Form
from voxelife.geometry.placement.placement import Placement
from voxelife.geometry.placement.scale import SHORTEST, round_digits
from voxelife_exporters.model import MILLIMETRES, Units

# Diameters in millimetres
METRIC = (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 30, 40, 50, 60, 80, 100)
IMPERIAL = tuple(25.4 * sixteenths / 16 for sixteenths in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48))
SLENDERNESS = 12  # a cell, in diameters
THICK, SLENDEREST = 20, 40  # past so many mm, hubs outgrow a printer, so bars get more slender
CELL = 60  # mm; the least, which leaves room for the sockets of a thin dowel
PRECISION = 0.12  # mm; a bar may miss the bottoms of its sockets by half of this


def is_imperial(units: Units) -> bool:
    return units in ("in", "ft")


def kit_placement(placement: Placement, form: Form, units: Units) -> Placement:
    """Return the placement with a cell that leaves room for hubs, unless it has a size."""
    if placement.is_sized or placement.height:
        return placement
    radius = getattr(form, "radius", None)
    widest = 2 * max(np.ravel(radius)) if isinstance(radius, float | tuple) else 0
    cell = max(CELL / MILLIMETRES[units], SLENDERNESS * float(widest))
    return placement.replace(cell=round_digits(cell, 2, up=True))


def kit_form(form: Form, cell: float, units: Units) -> Form:
    """Return a truss form with a dowel that shops sell, and a cut list that is fine enough."""
    scale, dowels = MILLIMETRES[units], IMPERIAL if is_imperial(units) else METRIC
    thickest = np.clip(THICK, cell * scale / SLENDEREST, cell * scale / SLENDERNESS)
    dowel = max((size for size in dowels if size <= 1.001 * thickest), default=dowels[0])
    precision = max(10.0 ** np.floor(np.log10(min(PRECISION / scale, cell / 100))), SHORTEST)
    usual = {"radius": significant(dowel / 2 / scale, 9), "precision": float(precision)}
    return form.replace(**{key: value for key, value in usual.items() if not getattr(form, key)})
