"""Find the outlines that loose lines form, as a person reads them in plan."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife.core.notes import note
from voxelife.core.wording import figure
from voxelife.geometry.cad.drawn import SAG, Points, size_of
from voxelife.geometry.cad.joining import HAIRLINE, join_curves
from voxelife.geometry.cad.planes import Plane
from voxelife.geometry.cad.regions import enclosed_region
from voxelife_exporters.model.drawing import is_closed

MAX_CLOSED = 0.02  # no gap wider than this share of its curve's length is closed
MAX_NAMED = 0.2  # and none wider than this share is named
NEIGHBOURS = 16  # a hairline is under a tenth of the way to this many other ends, unlike hatching
SAME_WALL = 2 * SAG  # outlines nearer than this share of their size coincide
SHARED_WALL = 0.05  # a room shares at least this much of its perimeter with the outline around it
GAPS_IN_NOTE = 3

Shapes = NDArray[Any]  # of shapely geometries


def find_outlines(pieces: list[Points], units: str | None = None) -> list[Points]:
    """Return closed curves for the areas that `pieces` enclose, then the lines outside them.

    Lines may cross, overlap, end on each other or miss by a hairline. `enclosed_region` gives the
    area of the closed curves. With `units`, wider gaps get a note.
    """
    curves = join_curves(pieces)
    closed = _without_rooms([curve for curve in curves if is_closed(curve)])
    loose = [curve for curve in curves if not is_closed(curve)]
    if not loose or not size_of(np.concatenate(loose)[:, :2]):
        return _welded(closed) + loose
    linework = Linework(closed, loose)
    if units and (gaps := linework.describe_gaps(units)):
        note(gaps)
    return linework.curves()


def find_outlines_in_plane(pieces: list[Points], units: str | None = None) -> list[Points]:
    """Do as `find_outlines`, but look straight at the plane in which the pieces were drawn."""
    closed = list(filter(is_closed, join_curves(pieces)))
    if (plane := Plane.of(closed or pieces)) is None:
        return find_outlines(pieces, units)
    return list(map(plane.stood_up, find_outlines(list(map(plane.laid_flat, pieces)), units)))


def no_outline(curves: list[Points], units: str) -> str:
    """Return why these open curves enclose nothing, for an error message."""
    has_extent = curves and size_of(np.concatenate(curves)[:, :2])
    return (has_extent and Linework([], curves).describe_gaps(units)) or "no curve is closed"


class Linework:
    """Closed and open curves, seen from above."""

    def __init__(self, closed: list[Points], loose: list[Points]) -> None:
        self.closed, self.loose = closed, loose
        self.vertices = np.concatenate(loose + closed)
        self.plan = plan = self.vertices[:, :2]
        self.size = size_of(plan)
        # Noding is robust on a fixed grid. A power of ten leaves round coordinates as they are.
        self.grid = 10 ** np.floor(np.log10(max(1e-8 * self.size, 1e-12 * np.abs(plan).max())))
        counts = np.array([len(curve) for curve in loose + closed])
        self.owner = np.repeat(np.arange(len(counts)), counts)
        self.lines = np.asarray(shapely.linestrings(plan, indices=self.owner))
        steps = np.hypot(*np.diff(plan, axis=0).T) * (np.diff(self.owner) == 0)
        self.along = np.r_[0, np.cumsum(steps)]
        self.starts = np.flatnonzero(steps)  # the first vertex of each segment
        self.segments = shapely.STRtree(_segments(plan[self.starts], plan[self.starts + 1]))
        last = np.cumsum(counts[: len(loose)]) - 1
        self.ends = np.r_[last - counts[: len(loose)] + 1, last]
        self.lengths = shapely.length(self.lines)[self.owner[self.ends]]  # of each end's curve
        self.bridges, self.is_free = self._bridge_hairlines()

    def curves(self) -> list[Points]:
        """Return the closed curves, the new outlines, and what is left of the open curves."""
        closed = self.closed + self._with_heights(self._outlines(self.edges))
        if not closed:
            return self.loose
        region = enclosed_region(closed)
        shapely.prepare(region)
        touches = shapely.dwithin(region, self.lines[: len(self.loose)], 2 * self.grid)
        middles = _middles(self.edges)
        is_left = self._is_on(middles, np.flatnonzero(touches))
        is_left[is_left] = ~shapely.dwithin(region, middles[is_left], 2 * self.grid)
        tails = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(self.edges[is_left])))
        is_stub = shapely.length(tails) < HAIRLINE * min(self.size, region.length)
        is_stub &= shapely.dwithin(region, tails, 2 * self.grid)
        apart = [curve for curve, touch in zip(self.loose, touches, strict=True) if not touch]
        return _welded(closed) + apart + self._with_heights(tails[~is_stub])

    def describe_gaps(self, units: str) -> str:
        """Return a sentence on the gaps that leave an outline open, or "" if there are none."""
        if not len(gaps := self._gaps()):
            return ""
        rings = self._outlines(self._noded(self._links(gaps[:, 0], gaps[:, 1])))
        middles, widths = gaps.mean(axis=1), np.hypot(*(gaps[:, 1] - gaps[:, 0]).T)
        on = shapely.STRtree(shapely.points(middles)).query(rings, "dwithin", 10 * self.grid)
        # The space between two parallel lines is as narrow as its "gaps", and is no outline.
        breadths = 2 * shapely.area(shapely.polygons(rings)) / shapely.length(rings)
        found = np.unique(on[1][widths[on[1]] < 0.9 * breadths[on[0]]])
        places = [
            f"{figure(widths[n])} {units} at ({_place(middles[n], widths[n])})"
            for n in found[np.argsort(widths[found], kind="stable")][:GAPS_IN_NOTE]
        ]
        more = f", and {len(found) - len(places):,} more" * (len(found) > len(places))
        gap = "a gap" if len(found) == 1 else "gaps"
        return f"an outline is left open by {gap} of {', '.join(places)}{more}" * bool(places)

    @cached_property
    def edges(self) -> Shapes:
        return self._noded(np.empty(0, object))

    def _noded(self, more: Shapes) -> Shapes:
        """Return all lines, split wherever they meet, and without duplicates."""
        # GEOS indexes points as they come, which takes quadratic time if they come in order.
        lines = np.random.default_rng(0).permutation(np.r_[self.lines, self.bridges, more])
        edges = shapely.get_parts(
            shapely.union_all(shapely.multilinestrings(lines), grid_size=self.grid)
        )
        return np.asarray(edges[shapely.length(edges) > 0])

    def _bridge_hairlines(self) -> tuple[Shapes, NDArray[np.bool_]]:
        """Return lines from the ends to what they nearly touch, and which ends touch nothing."""
        from scipy.spatial import KDTree

        places = self.plan[self.ends]
        crowd = np.asarray(KDTree(np.unique(places, axis=0)).query(places, [NEIGHBOURS + 1])[0])
        reach = np.minimum(
            np.minimum(HAIRLINE * self.size, MAX_CLOSED * self.lengths), crowd[:, 0] / 10
        )
        points = np.asarray(shapely.points(places))
        end, segment = self.segments.query(points, "dwithin", reach)
        links = shapely.shortest_line(points[end], self.segments.geometries[segment])
        source, target = shapely.get_coordinates(links).reshape(-1, 2, 2).transpose(1, 0, 2)
        vertex, start = self.ends[end], self.starts[segment]
        # An end is always near the stretch of its own curve that leads to it.
        foot = self.along[start] + np.hypot(*(target - self.plan[start]).T)
        is_other = np.abs(foot - self.along[vertex]) > 3 * reach[end]
        is_other |= self.owner[vertex] != self.owner[start]
        is_shared = (source == self.plan[start]).all(1) | (source == self.plan[start + 1]).all(1)
        # Link to the nearest line, and to the farthest, since the nearest may be a duplicate.
        needed = np.flatnonzero(is_other & ~is_shared)
        needed = needed[np.lexsort([shapely.length(links[needed]), end[needed]])]
        is_first = np.diff(end[needed], prepend=-1) > 0
        needed = needed[is_first | np.roll(is_first, -1)]
        is_free = np.bincount(end[is_other], minlength=len(places)) == 0
        return self._links(source[needed], target[needed]), is_free

    def _links(self, sources: Points, targets: Points) -> Shapes:
        """Return links. Away from a vertex they end in a tiny cross, so none can stop short."""
        is_vertex = np.isin(targets @ [1, 1j], self.plan @ [1, 1j])
        cross = 20 * self.grid * np.array([[0, 0], [1, 0], [-1, 0], [0, 0], [0, 1], [0, -1]])
        crossed = np.concatenate([sources[:, None], targets[:, None] + cross], axis=1)
        plain = _segments(sources[is_vertex], targets[is_vertex])
        return np.concatenate([plain, np.asarray(shapely.linestrings(crossed[~is_vertex]))])

    def _gaps(self) -> Points:
        """Return the shortest link from each free end: to another, or straight ahead to a line."""
        from scipy.spatial import KDTree

        is_used = self.is_free & (self.lengths > 0)
        ends, reach = self.ends[is_used], MAX_NAMED * self.lengths[is_used]
        if not len(ends):
            return np.empty((0, 2, 2))
        places = self.plan[ends]
        distances, others = map(np.asarray, KDTree(places).query(places, [2, 3]))
        widths, other = distances[:, 0], others[:, 0]
        is_clear = widths < 0.99 * distances[:, 1]  # the ends of hatch lines are evenly spaced
        other = np.minimum(other, len(ends) - 1)
        targets, is_paired = places[other], np.ones(len(ends), bool)
        is_first = np.flatnonzero(is_used) < len(self.loose)
        start = self.starts[np.searchsorted(self.starts, ends) - ~is_first]
        ahead = (self.plan[start + 1] - self.plan[start]) * np.where(is_first, -1, 1)[:, None]
        ahead /= np.hypot(*ahead.T)[:, None]
        far = places + ahead * np.minimum(reach, widths)[:, None]
        rays = _segments(places + ahead * 10 * self.grid, far)
        end, segment = self.segments.query(rays, "dwithin", self.grid)
        hits = shapely.shortest_line(self.segments.geometries[segment], rays[end])
        for n, point in zip(end, shapely.get_coordinates(hits)[::2], strict=True):
            if (width := np.hypot(*(point - places[n]))) < widths[n]:
                widths[n], targets[n], is_paired[n] = width, point, False
        is_best = ~is_paired | is_clear & (widths < 2 * widths[other])  # or it has a nearer link
        gaps = np.stack([places, targets], axis=1)[is_best & (widths <= reach)]
        return np.asarray(gaps[np.unique(gaps.sum(axis=1), axis=0, return_index=True)[1]])

    def _outlines(self, edges: Shapes) -> Shapes:
        """Return a ring around each group of adjoining faces that only open curves enclose."""
        faces = shapely.get_parts(shapely.polygonize(edges))
        walls = shapely.get_exterior_ring(faces)
        shells = np.asarray(shapely.polygons(walls))
        inside = shapely.STRtree(shapely.point_on_surface(faces))
        depths = np.bincount(inside.query(shells, "contains")[1], minlength=len(faces))
        middles = _middles(edges)
        on_loose = shapely.STRtree(middles[self._is_on(middles, np.arange(len(self.loose)))])
        is_new = np.zeros(len(faces), bool)
        is_new[on_loose.query(walls, "dwithin", self.grid)[0]] = True
        drawn = shapely.make_valid(_polygons(self.closed))
        curve, face = inside.query(drawn, "contains")
        rings = [np.empty(0, object)]
        for depth in np.unique(depths[is_new]):
            # A closed curve keeps the faces that divide it, but not those that lie free within it.
            outermost = np.full(len(drawn), np.inf)
            np.minimum.at(outermost, curve, depths[face])
            is_level = depths == depth
            is_taken = np.isin(np.arange(len(faces)), face[outermost[curve] >= depth]) & is_level
            parts = shapely.get_parts(
                shapely.coverage_union_all(shells[is_level & is_new & ~is_taken])
            )
            # The links themselves enclose slivers and specks, which nobody drew.
            is_sliver = shapely.area(parts) < 40 * self.grid * shapely.length(parts)
            is_sliver |= shapely.length(parts) < 4 * shapely.length(self.bridges).max(initial=0)
            rings.append(shapely.get_exterior_ring(parts[~is_sliver]))
        return np.asarray(shapely.simplify(np.concatenate(rings), self.grid))

    def _is_on(self, points: Shapes, curves: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Return whether each point lies on one of the curves with these numbers."""
        point, segment = self.segments.query(points, "dwithin", 2 * self.grid)
        is_chosen = np.isin(self.owner[self.starts[segment]], curves)
        return np.bincount(point[is_chosen], minlength=len(points)) > 0

    def _with_heights(self, lines: Shapes) -> list[Points]:
        """Return the lines as curves, with each vertex as high as the nearest one drawn."""
        from scipy.spatial import KDTree

        plan, line = shapely.get_coordinates(lines, return_index=True)
        if not len(plan):
            return []
        points = np.column_stack([plan, self.vertices[KDTree(self.plan).query(plan)[1], 2]])
        return np.split(points, np.flatnonzero(np.diff(line)) + 1)


def _without_rooms(closed: list[Points]) -> list[Points]:
    """Drop each outline that shares a wall with one around it: it is a room or a copy, no hole."""
    if len(closed) < 2:
        return closed
    shapes = _polygons(closed)
    walls, areas, boxes = shapely.boundary(shapes), shapely.area(shapes), shapely.bounds(shapes)
    slack = SAME_WALL * (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    outer, inner = shapely.STRtree(walls).query(walls, "dwithin", slack)
    rank = np.argsort(np.argsort(-areas, kind="stable"))
    margins = (boxes[inner] - boxes[outer]) * [1, 1, -1, -1]
    may_hold = (rank[outer] < rank[inner]) & (margins.min(axis=1) >= -slack[outer])
    outer, inner = outer[may_hold & (areas[inner] > 0)], inner[may_hold & (areas[inner] > 0)]
    used, outer = np.unique(outer, return_inverse=True)
    covered = shapely.buffer(shapely.make_valid(shapes[used]), slack[used])[outer]
    near_wall = shapely.buffer(walls[used], slack[used])[outer]
    shapely.prepare(covered)
    shared = shapely.length(shapely.intersection(walls[inner], near_wall))
    is_room = shapely.covers(covered, walls[inner])
    is_room &= shared > SHARED_WALL * shapely.length(walls[inner])
    rooms, tree = set(inner[is_room].tolist()), shapely.STRtree(walls)
    # A room in the middle of a plan shares its walls only with other rooms.
    for pair in np.flatnonzero(is_room)[np.unique(outer[is_room], return_index=True)[1]]:
        plan = used[outer[pair]]
        within = tree.query(covered[pair], "covers")
        within = within[rank[within] > rank[plan]]
        if not rooms.issuperset(within.tolist()):
            rooms.update(within[_reached(walls[plan], walls[within], slack[plan])].tolist())
    return [curve for number, curve in enumerate(closed) if number not in rooms]


def _welded(closed: list[Points]) -> list[Points]:
    """Snap together outlines that stand side by side, so that no crack is left between them."""
    if len(closed) < 2:
        return closed
    shapes, slack = _polygons(closed), HAIRLINE * np.array([size_of(c[:, :2]) for c in closed])
    walls, inside = shapely.boundary(shapes), shapely.point_on_surface(shapely.make_valid(shapes))
    one, other = shapely.STRtree(walls).query(walls, "dwithin", slack)
    is_beside = ~shapely.intersects(shapes[one], inside[other]) & (one != other)
    is_beside &= ~shapely.intersects(shapes[other], inside[one]) & (slack[one] <= slack[other])
    welded = list(closed)
    for pair in zip(one[is_beside], other[is_beside], strict=True):
        first, second = (shapely.LineString(welded[number]) for number in pair)
        first = shapely.snap(first, second, slack[pair[0]])
        second = shapely.snap(second, first, slack[pair[0]])
        for number, line in zip(pair, (first, second), strict=True):
            if is_closed(points := shapely.get_coordinates(line, include_z=True)):
                welded[number] = points
    return welded


def _reached(start: shapely.LineString, walls: Shapes, slack: float) -> NDArray[np.bool_]:
    """Return which walls touch `start`, directly or through other walls."""
    lines = np.append(walls, np.array([start], object))
    one, other = shapely.STRtree(lines).query(lines, "dwithin", slack)
    labels = components(len(lines), one, other)
    return np.asarray(labels[:-1] == labels[-1])


def _polygons(closed: Sequence[Points]) -> Shapes:
    return np.array([shapely.Polygon(curve[:, :2]) for curve in closed], object)


def _segments(starts: Points, ends: Points) -> Shapes:
    return np.asarray(shapely.linestrings(np.stack([starts, ends], axis=1)))


def _middles(lines: Shapes) -> Shapes:
    return np.asarray(shapely.line_interpolate_point(lines, 0.5, normalized=True))


def _place(point: Points, width: float) -> str:
    """Format x and y with enough digits to find something of this width."""
    digits = max(0, 1 - int(np.floor(np.log10(width))))
    return ", ".join(f"{round(value, digits) + 0:.12g}" for value in point.tolist())
