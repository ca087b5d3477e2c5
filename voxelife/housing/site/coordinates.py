"""Points and lengths on a site, which is taken as level."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median_low
from typing import Annotated

from pydantic import Field

from voxelife.core.notes import note
from voxelife_exporters.model import MILLIMETRES, Units

MAX_CORNERS = 20_000
GEOJSON = (".geojson", ".json")
FARTHEST = 1000  # m from the site to the nearest neighbour
SLACK = 0.5  # m by which a party wall may cross the boundary, or a kerb rise from the ground
FLAT = 0.01  # m by which the heights of a level outline may differ

Coordinate = Annotated[float, Field(ge=-1e11, le=1e11)]
Point = tuple[Coordinate, Coordinate]
Corners = Annotated[tuple[Point, ...], Field(max_length=MAX_CORNERS)]
SurveyedPoint = Annotated[tuple[Coordinate, ...], Field(min_length=2, max_length=3)]
SurveyedCorners = Annotated[tuple[SurveyedPoint, ...], Field(max_length=MAX_CORNERS)]


def is_geojson(source: object) -> bool:
    return isinstance(source, Path) and source.suffix.lower() in GEOJSON


def metres(length: float, units: Units) -> float:
    """Convert a length in metres to `units`."""
    return round(length * 1000 / MILLIMETRES[units], 9)


def level_of(heights: Sequence[float], units: Units) -> float:
    """Return the level of a site whose boundary has these heights. One stray z does not move it."""
    if not heights:
        return 0.0
    level, low, high = (round(pick(heights), 6) + 0.0 for pick in (median_low, min, max))
    if high - low > metres(FLAT, units):
        note(
            f"site.outline runs from z = {low:.7g} to {high:.7g} {units}, but the site is taken as "
            f"level, at {level:.7g}; site.level sets another height"
        )
    return level
