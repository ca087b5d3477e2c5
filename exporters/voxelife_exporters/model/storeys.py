"""A building as storeys of spaces and slabs, for IFC. Lengths are in the model's units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from voxelife_exporters.model.drawing import Region
from voxelife_exporters.model.objects import Value


class Prism(NamedTuple):
    regions: Sequence[Region]
    bottom: float
    top: float


@dataclass(frozen=True, eq=False)
class Space:
    name: str
    use: str
    shape: Prism
    gross_area: float
    net_area: float
    is_outdoors: bool = False
    type: str = ""  # such as 2-bed
    data: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Storey:
    name: str
    level: float
    height: float  # to the next level
    spaces: Sequence[Space]
    slab: Prism
    gross_area: float
    net_area: float


@dataclass(frozen=True, eq=False)
class Storeys:
    storeys: Sequence[Storey]
    roof: Prism
    north: float  # degrees anticlockwise from the y axis
    site_area: float
    method: str  # how the areas were measured
    ground: float = 0.0  # the z in the model from which all heights here are measured
