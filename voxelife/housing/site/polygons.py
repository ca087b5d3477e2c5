"""Mend and join polygons as surveys and maps give them."""

import re
from collections.abc import Sequence
from itertools import pairwise

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from voxelife.geometry.shapely_parts import polygons_of


def polygons_in(shape: BaseGeometry) -> list[Polygon]:
    """Return the polygons that have an area, largest first."""
    return sorted(polygons_of(shape), key=lambda x: -x.area)


def mended(shape: BaseGeometry) -> BaseGeometry:
    """Return a valid shape for one whose rings may touch or cross themselves."""
    return shape if shape.is_valid else shapely.MultiPolygon(polygons_in(shapely.make_valid(shape)))


def joined(shapes: Sequence[BaseGeometry], gap: float) -> list[Polygon]:
    """Return the pieces of the shapes' union, without gaps or necks narrower than `gap`."""
    if len(shapes) == 1:
        return polygons_in(shapes[0])
    union = shapely.union_all(shapes)
    for distance in (gap / 2, -gap, gap / 2):
        union = union.buffer(distance, join_style="mitre")
    return polygons_in(union.simplify(gap / 100))


def without_holes(polygon: Polygon) -> list[Polygon]:
    """Return polygons with no holes that together make `polygon`, cut through each hole."""
    if not polygon.interiors:
        return [polygon]
    left, bottom, right, top = polygon.bounds
    cuts = sorted(Polygon(ring).point_on_surface().x for ring in polygon.interiors)
    strips = (shapely.box(a, bottom, b, top) for a, b in pairwise([left, *cuts, right]))
    return [part for strip in strips for part in polygons_in(mended(polygon) & strip)]


def place_of_fault(polygon: BaseGeometry) -> str:
    """Return where a polygon is invalid, as the end of a sentence."""
    place = re.search(r"\[(\S+) (\S+)\]", shapely.is_valid_reason(polygon))
    return f", at {float(place[1]):.9g}, {float(place[2]):.9g}" if place else ""
