"""Shrinks openings until they keep a cutter's limits, and measures them.

An opening is its core, grown by half the smallest hole. So it is nowhere too narrow to cut, and
webs are wide enough if the cores lie far enough apart.
"""

from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry as Region

from voxelife.geometry.shapely_parts import polygons_of

Polygons = NDArray[Any]  # of shapely polygons

ARC = 4  # segments in a quarter circle
CHORD = 1.05  # an arc with this much more radius has its segments outside the true circle
# An opening at a margin is closed if it is narrower than both of these.
SLIT, TRIMMED = 0.4, 0.8  # cells; of the width that it would have with no margin
TRIMS = 4  # rounds of trimming cores that are too close, before the smaller ones are dropped


class Limits(NamedTuple):
    """Lengths in the flat plate."""

    web: float
    smallest: float
    largest: float | None
    tolerance: float  # how far simplifying may move an outline

    @property
    def radius(self) -> float:
        """The distance from a core to the edge of its opening."""
        return CHORD * self.smallest / 2 + self.tolerance

    @property
    def gap(self) -> float:
        """The least distance between two cores."""
        return self.web + 2 * (self.radius + self.tolerance)

    @property
    def inset(self) -> float:
        """The distance from the outline of a bay to the edge of its opening."""
        return CHORD * self.gap / 2 - self.radius


def openings_in(bays: Polygons, room: Region, limits: Limits, cell: float) -> Polygons:
    """Return the openings that fit into `bays`, which do not overlap, and into `room`."""
    inner = room.buffer(-CHORD * (limits.radius + limits.tolerance), quad_segs=ARC)
    shapely.prepare(inner)
    bays = bays[shapely.intersects(inner, bays)]
    cores = polygons_of(shapely.buffer(bays, -limits.inset - limits.radius, quad_segs=ARC))
    at_edge = ~shapely.contains(inner, cores)
    cut, rooms = cores[at_edge], polygons_of(inner)
    core, part = shapely.STRtree(rooms).query(cut)
    trimmed = _without_slits(shapely.intersection(cut[core], rooms[part]), cut[core], limits, cell)
    cores = np.concatenate([cores[~at_edge], trimmed])
    cores = _without_islands(polygons_of(cores), limits.gap)
    if limits.largest:
        cores = _narrowed(cores, limits.largest / 2 - limits.radius - 3 * limits.tolerance, limits)
    holes = shapely.buffer(_apart(cores, limits.gap), limits.radius, quad_segs=ARC)
    return np.asarray(shapely.simplify(holes, limits.tolerance, preserve_topology=False))


def _without_slits(trimmed: Polygons, whole: Polygons, limits: Limits, cell: float) -> Polygons:
    """Return the parts of cores that a margin has trimmed, less the slits and pinholes it left."""
    parts, source = shapely.get_parts(trimmed, return_index=True)
    has_area = shapely.area(parts) > 0
    parts, source = parts[has_area], source[has_area]
    widths, before = (2 * (_radii(x, limits.tolerance) + limits.radius) for x in (parts, whole))
    is_slit = widths < np.minimum(SLIT * cell, TRIMMED * before[source])
    return np.asarray(parts[~is_slit])


def _without_islands(cores: Polygons, gap: float) -> Polygons:
    """Cut an upright bar through each core that surrounds material, such as a small window."""
    for index in np.flatnonzero(shapely.get_num_interior_rings(cores)):
        core = cores[index]
        (_, low, _, high), half = core.bounds, CHORD * gap / 2
        xs = np.array([ring.centroid.x for ring in core.interiors])
        cores[index] = core - shapely.union_all(shapely.box(xs - half, low, xs + half, high))
    return polygons_of(cores)


def _narrowed(cores: Polygons, radius: float, limits: Limits) -> Polygons:
    """Shrink each core that holds a circle of more than this radius."""
    wide = np.flatnonzero(~shapely.is_empty(shapely.buffer(cores, -radius, quad_segs=ARC)))
    excess = CHORD * (_radii(cores[wide], limits.tolerance) - radius).clip(0) + limits.tolerance
    cores[wide] = shapely.buffer(cores[wide], -excess, quad_segs=ARC)
    return polygons_of(cores)


def _apart(cores: Polygons, gap: float) -> Polygons:
    """Trim the smaller of any two cores that are less than `gap` apart."""
    done = []
    for trims in range(TRIMS + 1):
        cores = cores[np.argsort(-shapely.area(cores), kind="stable")]
        pairs = shapely.STRtree(cores).query(cores, "dwithin", gap)
        larger, smaller = pairs[:, pairs[0] < pairs[1]]
        is_close = np.isin(np.arange(len(cores)), [larger, smaller])
        done.append(cores[~is_close])
        zones = shapely.buffer(cores[larger], CHORD * gap, quad_segs=ARC)
        for index, zone in zip(smaller, zones, strict=True):
            cores[index] = cores[index] - zone if trims < TRIMS else shapely.Polygon()
        cores = polygons_of(cores[is_close])
    return np.concatenate([*done, cores])


def _radii(polygons: Polygons, tolerance: float) -> NDArray[np.float64]:
    return np.asarray(shapely.length(shapely.maximum_inscribed_circle(polygons, tolerance)))


def largest_hole(holes: Polygons, tolerance: float) -> float:
    """Return the diameter of the largest circle that fits into one of the holes."""
    likely = holes[np.argsort(shapely.length(holes) / shapely.area(holes))[:20]]
    radius = _radii(likely, tolerance).max()
    wider = holes[~shapely.is_empty(shapely.buffer(holes, -radius - tolerance, quad_segs=ARC))]
    return float(2 * _radii(wider, tolerance).max(initial=radius))


def thinnest_web(holes: Polygons, outline: shapely.Polygon) -> float:
    """Return the least distance from a hole to another, or to the plate's edge."""
    tree = shapely.STRtree(holes)
    _, to_edge = tree.query_nearest(outline.boundary, return_distance=True)
    some = holes[:: len(holes) // 8 + 1]  # they give a bound, which makes the full search quick
    bound = tree.query_nearest(some, return_distance=True, exclusive=True)[1].min(
        initial=to_edge[0]
    )
    one, other = tree.query(holes, "dwithin", bound)
    return float(
        shapely.distance(holes[one[one < other]], holes[other[one < other]]).min(initial=bound)
    )
