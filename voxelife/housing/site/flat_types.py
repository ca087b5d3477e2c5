"""Named flat types, and the units and walls by which their areas are measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from voxelife.core.options import Options
from voxelife_exporters.model import MILLIMETRES, Units

MAX_FLAT_CELLS = 16


class AreaUnit(NamedTuple):
    """The unit in which people give floor areas: m², or ft² if lengths are imperial."""

    length: Units
    per_square_unit: float  # an area in the recipe's units is multiplied by this

    @classmethod
    def of(cls, units: Units) -> "AreaUnit":
        length: Units = "ft" if units in ("in", "ft") else "m"
        return cls(length, (MILLIMETRES[units] / MILLIMETRES[length]) ** 2)

    def __str__(self) -> str:
        return f"{self.length}²"

    def number(self, area: float) -> str:
        """Format an area that is in this unit, with one decimal for a flat in m²."""
        return f"{area:,.{int(self.length == 'm' and area < 200)}f}"

    def text(self, area: float) -> str:
        return f"{self.number(area)} {self}"


def area_text(area: float, units: Units) -> str:
    """Format an area that is in `units` squared."""
    unit = AreaUnit.of(units)
    return unit.text(area * unit.per_square_unit)


class FlatType(Options):
    """A type of flat in the mix, such as a 2-bed of 70 m²."""

    name: str = Field(
        min_length=1, max_length=40, description="Its name in plans, tables and models."
    )
    area: float = Field(
        gt=0, le=1e5, description="Its net area in m², or in ft² if the units are in or ft."
    )
    share: float = Field(
        default=1, gt=0, le=1e6, description="Its share of the flats, relative to the other types."
    )


class FittedType(NamedTuple):
    name: str
    share: float = 0
    target: float | None = None  # the net area that was asked for


@dataclass(frozen=True)
class Measurement:
    """What a schedule needs from the brief: the walls' thicknesses, and the type of each size."""

    outer_wall: float  # in cells; it lies inside the cells
    inner_wall: float  # between two rooms, half in each
    types: Mapping[int, FittedType]  # by the number of cells

    def type_of(self, cells: int) -> FittedType:
        return self.types.get(cells, FittedType(f"{cells}-cell"))
