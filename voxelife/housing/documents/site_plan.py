"""The site's land, sides and clear areas, as shapes in the model's coordinates."""

from collections.abc import Iterator
from dataclasses import replace
from math import remainder
from typing import NamedTuple, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from voxelife.core.notes import collecting_notes
from voxelife.geometry.shapely_parts import lines_of
from voxelife.housing.site.boundary import Boundary
from voxelife.housing.site.scheme import Scheme

STREET, PARTY_WALL = 0.05, 0.02  # their widths as drawn, over the site's size
SEEN_SIDES = {"front": 3, "street": 1, "private": 0, "party": -2}  # a party wall is blank
CORNER_VIEWS = np.array([-30, 30, -60, 60, -120, 120, -150, 150])


class SitePlan(NamedTuple):
    land: shapely.Polygon
    buildable: BaseGeometry  # within the setbacks
    streets: BaseGeometry  # a strip beyond the street sides, if the recipe names its sides
    front: BaseGeometry  # the part of that strip along the sides that are named as the front
    party_walls: BaseGeometry  # a strip beyond those sides
    clear: BaseGeometry

    @classmethod
    def of(cls, scheme: Scheme) -> Self:
        plot, origin, polygon = scheme.plot, scheme.grid.origin, land(scheme)
        with collecting_notes():  # the build has made them already
            given = Boundary.of(plot, scheme.units)
        sides = replace(given, edges=given.edges - origin)
        size = np.ptp(np.reshape(polygon.bounds, (2, 2)), axis=0).max()
        kerbs, party = (sides.lines(sides.kinds == kind) for kind in ("street", "party"))
        streets = _strip(kerbs, STREET * size * bool(plot.sides), polygon)
        front = _strip(sides.lines(sides.is_front), STREET * size * plot.has_front, polygon)
        walls = _strip(party, PARTY_WALL * size, polygon)
        areas = shapely.union_all([area.shape for area in plot.clear])
        clear = shapely.transform(areas, lambda points: points - origin) & polygon
        return cls(polygon, sides.within_setbacks(polygon), streets, front, walls - streets, clear)


def street_azimuth(scheme: Scheme) -> float:
    """Return the corner view of the building that shows the most street and least party wall."""
    with collecting_notes():
        sides = Boundary.of(scheme.plot, scheme.units)
    outline = shapely.LinearRing(scheme.plot.rings[0])
    count = len(scheme.plot.rings[0])  # the edges of holes follow
    along = np.diff(sides.edges[:count], axis=1)[:, 0] * (1 if outline.is_ccw else -1)
    kinds = np.where(sides.is_front & scheme.plot.has_front, "front", sides.kinds)
    weights = [SEEN_SIDES[kind] for kind in kinds[:count]]
    azimuths = remainder(scheme.grid.turn, 90) + CORNER_VIEWS
    # An edge runs anticlockwise, so it faces the camera if it runs to the camera's right.
    widths = along @ [np.cos(np.radians(azimuths)), np.sin(np.radians(azimuths))]
    return float(azimuths[(weights @ widths.clip(0)).round(6).argmax()])


def land(scheme: Scheme) -> shapely.Polygon:
    """Return the site's polygon in model coordinates."""
    outline, *holes = (np.subtract(ring, scheme.grid.origin) for ring in scheme.plot.rings)
    return shapely.Polygon(outline, holes)


def _strip(lines: BaseGeometry, width: float, land: BaseGeometry) -> BaseGeometry:
    """Return a strip along the outside of `lines`, without the slivers at sharp corners."""
    strip = lines.buffer(width, cap_style="flat", join_style="mitre") - land
    return strip.buffer(-0.4 * width, join_style="mitre").buffer(0.4 * width, join_style="mitre")


def hatching(region: BaseGeometry, step: float) -> Iterator[BaseGeometry]:
    """Yield diagonal lines across `region`, `step` apart along x."""
    if not region.is_empty:
        left, bottom, right, top = region.bounds
        starts = np.arange(left - (top - bottom), right, step)
        lines = shapely.MultiLineString([[(x, bottom), (x + top - bottom, top)] for x in starts])
        yield from lines_of(lines & region)
