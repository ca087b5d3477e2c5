"""Cell sizes: given by the user, or chosen to make a desk-sized model."""

from typing import Annotated

import numpy as np
from pydantic import Field

from voxelife.core.errors import InputError
from voxelife.core.unused_keys import Context, Ignored
from voxelife.core.wording import significant
from voxelife.geometry.placement.transform import Triple
from voxelife_exporters.model import MILLIMETRES, Units

DESK_MODEL = 200.0  # mm along the longest side, which common printers can hold
LARGEST_DESK_CELL = 10.0  # mm
FINEST_PRINTABLE_CELL = 1.0  # mm; necks are about half a cell, and a nozzle is 0.4 mm
SKIN = 1.0  # cells; no form reaches farther from a cell's centre within its layer

Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
SHORTEST, LONGEST = 1e-7, 1e7
Length = Annotated[float, Field(ge=SHORTEST, le=LONGEST)]


def _has_a_side_replaced(at: Context) -> bool:
    cell = at.group.cell
    is_asked = at.design and isinstance(cell, tuple) and len(set(cell)) > 1
    is_asked = is_asked and not at.group.height
    return bool(is_asked) and not np.allclose(cell, at.design.report.cell, rtol=0.01, atol=0)


def _is_replaced_by_height(at: Context) -> bool:
    used = at.recipe.placement.cell
    return bool(at.group.height and isinstance(at.value, float) and at.value not in triple(used))


CellSize = Annotated[
    Length | tuple[Length, Length, Length] | None,
    Ignored(
        "a radius, curve or loft sets the spacing along it", _has_a_side_replaced, "one side of"
    ),
    Ignored("placement.height sets the size", _is_replaced_by_height),
    Field(
        description="The size of a cell in the recipe's units: one number, or [x, y, z]. By "
        "default it suits the radius or curve, or else makes a model of at most 200 mm "
        "that fits print.bed.",
    ),
]

Height = Annotated[
    Length | None,
    Field(
        description="The whole model's height in the recipe's units, with its base and finish. "
        "It sets the size of a cell; cell = [x, y, z] then gives only the proportions.",
    ),
]


def triple(cell: float | Triple | None) -> Triple:
    """Return a cell size as x, y, z. The default is 1."""
    return cell if isinstance(cell, tuple) else (cell or 1.0,) * 3


def scaled_cell(cell: float | Triple, factor: float, *, only_z: bool = False) -> float | Triple:
    """Return `cell` times `factor`, to six significant digits."""
    x, y, z = (as_length(significant(side * factor, 6), "cells") for side in triple(cell))
    if only_z:
        return (*triple(cell)[:2], z)
    return (x, y, z) if isinstance(cell, tuple) else x


def desk_cell(cells_across: float, units: Units) -> float:
    """Return the cell size at which this many cells make a desk-sized model."""
    size = min(DESK_MODEL / (cells_across + 2 * SKIN), LARGEST_DESK_CELL)
    return round_digits(size, 2, up=False) / MILLIMETRES[units]


def fitted_cell(spacing: float, room: float, units: Units) -> float:
    """Return a cell width equal to the layers' `spacing`, or less if a bend leaves less `room`."""
    finest = FINEST_PRINTABLE_CELL / MILLIMETRES[units]
    # Never choose unprintable cells, unless the layers are that thin. The bend is refused instead.
    return as_length(min(spacing, max(room, finest * (spacing >= finest))), "cells")


def as_length(value: float, what: str) -> float:
    """Return a size that voxelife chose, or raise if it is outside a recipe's range."""
    if not SHORTEST <= value <= LONGEST:
        raise InputError(
            f"this size of model would need {what} of {value:.3g}, but lengths run from "
            f"{SHORTEST:g} to {LONGEST:g}; scale it {'up' if value < SHORTEST else 'down'}"
        )
    return value


def round_digits(value: float, digits: int, *, up: bool) -> float:
    """Round up or down to this many significant digits."""
    places = digits - 1 - int(np.floor(np.log10(value)))
    return round(float((np.ceil if up else np.floor)(value * 10.0**places)) / 10.0**places, places)
