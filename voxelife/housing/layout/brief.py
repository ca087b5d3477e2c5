"""The targets and limits that the housing and commons engines share."""

from collections.abc import Mapping
from math import ceil
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.options import Options
from voxelife.core.unused_keys import Ignored
from voxelife.core.wording import figure
from voxelife.geometry.placement.scale import triple
from voxelife.geometry.placement.transform import Triple
from voxelife.housing.site.coordinates import Point, metres
from voxelife.housing.site.flat_types import MAX_FLAT_CELLS, FlatType
from voxelife.housing.site.pins import MAX_PINS, Pin, as_pins
from voxelife.housing.site.plot import Plot
from voxelife_exporters.model import Units

if TYPE_CHECKING:
    from voxelife.housing.site.grid import SiteGrid

CELL, STOREY = 3.6, 3.0  # m
CORE_AREA = 20  # m²
STACKED = 0.6
MAX_FLOORS = 40
MAX_CORE_CELLS = 36  # 6 × 6, the largest room that has outlines

Share = Annotated[float, Field(ge=0, le=1)]
Distance = Annotated[float, Field(gt=0, le=1e7)]
Extent = Annotated[float, Field(ge=0, le=1e7)]
FlatSize = Annotated[int, Field(ge=1, le=MAX_FLAT_CELLS)]
Mix = dict[FlatSize, Annotated[float, Field(ge=0, le=1e6)]]

# Values of the limits on windows, cores and stacking that any layout meets
LOOSEST = {"facing": 0, "court": 1e6, "stacked": 0, "two_ways_above": 1e6, "core_area": 0}


class HousingBrief(Options):
    """Design defaults, not a building code."""

    default_metres: ClassVar[dict[str, float]] = {
        "dead_end": 7.5,
        "escape": 30,
        "facing": 6,
        "court": 10,
        "two_ways_above": 18,
    }

    layers: int = Field(default=8, ge=1, le=MAX_FLOORS, description="The maximum number of floors.")
    ground_floor_height: Distance | None = Field(
        default=None,
        description="The ground floor's height from floor to floor, as for shops. Unset, it is "
        "that of the other floors, in `placement.cell`.",
    )
    floor_area_ratio: float = Field(
        default=2.0,
        gt=0,
        le=30,
        description="Density: enclosed floor area over the site's area. Lower is more porous.",
    )
    tolerance: float = Field(
        default=0.05, gt=0, le=1, description="The allowed relative error in floor area ratio."
    )
    coverage: float = Field(
        default=0.4,
        gt=0,
        le=1,
        description="The largest share of the site that the building covers, with its overhangs.",
    )
    shared: tuple[Share, Share] = Field(
        default=(0.15, 0.3),
        description="The smallest and largest share of the floor area for corridors, cores and "
        "shared rooms. The rest is private.",
    )
    mix: Annotated[Mix, Ignored.beside("flat_types")] = Field(
        default={4: 0.3, 5: 0.25, 6: 0.3, 7: 0.15},
        description="Flat sizes in cells, each with its share of the flats, as in "
        "{4 = 0.5, 6 = 0.5}. No other size is built.",
    )
    flat_types: tuple[FlatType, ...] = Field(
        default=(),
        max_length=MAX_FLAT_CELLS,
        description="The mix as named types, as in [{name = '2-bed', area = 70, share = 0.4}]. "
        "Each gets the number of cells whose net area is nearest.",
    )
    outer_wall: Distance | None = Field(
        default=None,
        description="The thickness of outer walls, for net areas and plans. Unset, it is 0.3 m.",
    )
    inner_wall: Distance | None = Field(
        default=None,
        description="The thickness of walls between flats and other rooms. Unset, it is 0.2 m.",
    )
    mix_tolerance: Share = Field(
        default=0.05,
        description="The allowed error in a size's share. It may always be off by one flat.",
    )
    daylight: int = Field(
        default=2,
        ge=1,
        le=6,
        description="The most cells, in a straight line, from a window to the back of a room.",
    )
    facing: Extent | None = Field(
        default=None,
        description="The least distance from a window to the wall that it faces, neighbours "
        "included. Where there is less room, there is no window. Unset, it is 6 m.",
    )
    court: Distance | None = Field(
        default=None,
        description="The least width, both ways, of a closed court that gives daylight. Unset, it "
        "is 10 m.",
    )
    stacked: Share | None = Field(
        default=None,
        description="The least share of the upper flats that are a rectangle or an L, and stand "
        f"exactly on another flat. Unset, it is {STACKED}.",
    )
    shops: Share = Field(
        default=0,
        description="The least share of the ground floor that is shops. Each faces a street.",
    )
    cantilever: int = Field(
        default=1,
        ge=0,
        le=4,
        description="How many cells a room may extend beyond its support. 0 gives plain steps.",
    )
    dead_end: Distance | None = Field(
        default=None,
        description="The longest walk from a flat's door to a stair where there is only one way "
        "to go. Unset, it is 7.5 m.",
    )
    escape: Distance | None = Field(
        default=None,
        description="The longest walk from a flat's door to the nearer stair where there is one "
        "in each direction. Unset, it is 30 m.",
    )
    two_ways_above: Extent | None = Field(
        default=None,
        description="A flat whose floor is higher than this has a stair in each direction. Unset, "
        "it is 18 m.",
    )
    core_area: Annotated[float, Field(ge=0, le=1e9)] | None = Field(
        default=None,
        description="The least floor area of a core, which takes whole cells. Unset, it is 20 m², "
        "for a stair and a lift.",
    )
    cores: tuple[Point, ...] = Field(
        default=(),
        max_length=200,
        description="Where the stairs stand, as [[x, y], …] in the outline's coordinates. "
        "Unset, the engine places them.",
    )
    pinned: Annotated[tuple[Pin, ...], BeforeValidator(as_pins)] = Field(
        default=(),
        max_length=MAX_PINS,
        description="Your own dwellings, which are built where you drew them: polygons as "
        "[[[x, y], …], …] in the outline's coordinates, a drawing, or tables of either.",
    )
    seed_at: Point | None = Field(
        default=None,
        description="Where the middle of the seed lies, in the outline's coordinates. Unset, a "
        "drawn seed keeps its place, and any other is centred.",
    )
    attempts: int = Field(
        default=120,
        ge=1,
        le=5000,
        description="How many layouts are tried in a round; a brief is refused after two to four "
        "rounds. Large sites get fewer. More can meet a tight brief, but take longer.",
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.shared and self.shared[0] > self.shared[1]:
            raise InputError("engine.shared is [least, most], so the smaller share comes first")
        if self.shared and self.shared[0] == 1:
            raise InputError("engine.shared asks for all of the floor area, which leaves no flats")
        if not any(self.mix.values()):
            raise InputError("engine.mix needs a flat size with a share above 0")
        return self

    @property
    def shares(self) -> dict[int, float]:
        """The mix, adding up to 1."""
        total = sum(self.mix.values())
        return {size: share / total for size, share in sorted(self.mix.items()) if share}

    @property
    def mean_size(self) -> float:
        """The mean number of cells in a flat."""
        return sum(size * share for size, share in self.shares.items())

    @property
    def soup_density(self) -> float:
        """The density of the seed, if none is given."""
        return 0.4

    @property
    def shared_aim(self) -> float:
        """The target shared area: a little below mid-range, since corridors are added whole."""
        return self.shared[0] + 0.4 * (self.shared[1] - self.shared[0])

    def in_units(self, units: Units) -> Self:
        """Return this brief with its default limits filled in, in `units`."""
        return self._with_unset(self.default_limits(units))

    def _with_unset(self, values: Mapping[str, object]) -> Self:
        return self.replace(**{key: x for key, x in values.items() if getattr(self, key) is None})

    def default_limits(self, units: Units) -> dict[str, float]:
        """Return the values of the limits that are unset by default."""
        lengths = {key: metres(length, units) for key, length in self.default_metres.items()}
        return lengths | {"core_area": metres(metres(CORE_AREA, units), units), "stacked": STACKED}

    def core_cells(self, grid: "SiteGrid") -> int:
        """Return the number of cells in a core."""
        cells = max(ceil((self.core_area or 0) / grid.cell**2 - 1e-6), 1)
        advice = "lower engine.core_area, or use a larger placement.cell"
        require_within(cells, MAX_CORE_CELLS, "cells in a core", advice)
        return cells

    def low_floors(self, grid: "SiteGrid") -> int:
        """Return the number of floors on which one way out is enough."""
        highest = (self.two_ways_above or 0) * (1 + 1e-9)
        return int((grid.level(range(MAX_FLOORS)) <= highest).sum())

    def floors(self, plot: Plot, grid: "SiteGrid") -> int:
        """Return the most floors that the brief and the height limit allow."""
        if plot.height_limit is None:
            return self.layers
        if not (allowed := int(grid.floor_at(plot.height_limit) + 1e-9)):
            raise InputError(
                f"the height limit, {figure(plot.height_limit)}, is less than one floor of "
                f"{figure(float(grid.level(1)))}"
            )
        return min(self.layers, allowed)


def cell_sizes(given: float | Triple | None, units: Units) -> tuple[float, float]:
    """Return a cell's side and a floor's height, from `placement.cell`."""
    if given is None:
        return metres(CELL, units), metres(STOREY, units)
    width, depth, height = triple(given)
    if width != depth:
        raise InputError("housing needs square cells, as in placement.cell = [3.6, 3.6, 3]")
    return width, height


def cells_in(distance: float | None, grid: "SiteGrid") -> int:
    """Return the number of whole cells in `distance`."""
    return int((distance or 0) / grid.cell + 1e-9)
