"""Lengths as a workshop reads them: in millimetres, or in inches if the recipe is imperial."""

from voxelife.core.wording import lengths
from voxelife.fabrication.kit.defaults import is_imperial
from voxelife_exporters.model import MILLIMETRES, Units


def workshop_length(units: Units, *sides: float) -> str:
    """Format a length, or the sides of a box, with its unit. `sides` are in `units`."""
    scale, unit = _conversion(units)
    return lengths(tuple(side * scale for side in sides), unit)


def length_to_cut(units: Units, length: float) -> str:
    """Format a length with its unit, and with all the digits that tell two marks apart."""
    scale, unit = _conversion(units)
    return f"{length * scale:,.10g} {unit}"


def _conversion(units: Units) -> tuple[float, Units]:
    unit: Units = "in" if is_imperial(units) else "mm"
    return MILLIMETRES[units] / MILLIMETRES[unit], unit
