"""Chooses where the joints between panels run, and cuts a region of the flat wall along them."""

from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry as Region

from voxelife.core.limits import require_within
from voxelife.forms.screen.wall import FlatWall
from voxelife.geometry.placement.transform import Points
from voxelife.geometry.shapely_parts import polygons_of

MAX_PANELS = 5_000
SLIVER = 0.25  # of a panel's shorter side; a joint should leave no narrower strip
CHOICES = 12  # places for a joint, in the width of a panel
SEAM_SWAY = 8  # cells by which a tube's first joint may move, to miss a window


class PanelPlace(NamedTuple):
    """The place of one panel. Rows count from the bottom, and columns from the left."""

    row: int
    column: int
    area: shapely.Polygon  # its part of the region
    frame: Region  # the rectangles that it lies in, up to the middles of the joints


def pieces_of(region: Region, wall: FlatWall, size: Points, joint: float) -> list[PanelPlace]:
    """Divide the region into pieces of at most `size`. That of a tube must be endless."""
    low, high = np.reshape(region.bounds, (2, 2)) + np.array([[-joint / 2], [joint / 2]])
    pitch, least = size + joint, SLIVER * size.min()
    if wall.wraps:
        low[0], high[0] = 0, wall.size[0]
    count = int(np.prod(np.ceil(np.minimum((high - low) / pitch, 1e9) - 1e-6)))
    require_within(count, MAX_PANELS, "panels", "use a larger panels.size")
    edges = [_Edges.of(region, axis, joint, least) for axis in (0, 1)]
    if wall.wraps:
        starts = sorted(np.arange(-SEAM_SWAY, SEAM_SWAY + 1) * wall.cell[0], key=abs)
        low[0] = min(starts, key=edges[0].cost)
        high[0] += low[0]
    xs, ys = (_lines(*args) for args in zip(edges, low, high, pitch, strict=True))
    for lines in (ys,) if wall.wraps else (xs, ys):  # the outer edge has no joint
        lines[[0, -1]] += [-4 * joint, 4 * joint]
    pieces = []
    for column, (x0, x1) in enumerate(pairwise(xs)):
        strip = region & shapely.box(x0, ys[0], x1, ys[-1])
        _, bottom, _, top = strip.bounds
        # On a stair, a bay may fit one panel and still cross a level joint. It gets no joint.
        is_kept = (ys <= bottom + joint) | (ys >= top - joint) | (top - bottom > size[1])
        for (row, y0), (_, y1) in pairwise(zip(np.flatnonzero(is_kept), ys[is_kept], strict=True)):
            frame = shapely.box(x0, y0, x1, y1)
            pieces += [
                PanelPlace(int(row), column, part, frame) for part in polygons_of(strip & frame)
            ]
    pieces = [
        piece._replace(area=part)
        for piece in _without_slivers(pieces, size, least)
        for part in polygons_of(piece.area & _inset(piece.frame, wall, joint / 2))
        if not part.buffer(-min(joint, least) / 4).is_empty
    ]
    return _in_rows(pieces)


def _in_rows(pieces: list[PanelPlace]) -> list[PanelPlace]:
    """Number the rows by only those level joints that divide some column."""
    columns = defaultdict(list)
    for piece in pieces:
        columns[piece.column].append(piece.row)
    joints = sorted({n for rows in columns.values() for n in range(min(rows), max(rows))})
    return [piece._replace(row=bisect_left(joints, piece.row)) for piece in pieces]


class _Edges(NamedTuple):
    """Short parts of a region's edge, sorted along one axis."""

    places: Points
    facing: Points  # the length across the axis; positive if the material is on the lower side
    joint: float
    least: float

    @classmethod
    def of(cls, region: Region, axis: int, joint: float, least: float) -> "_Edges":
        short = shapely.segmentize(shapely.orient_polygons(polygons_of(region)), least / 2)
        points, ring = shapely.get_coordinates(shapely.get_rings(short), return_index=True)
        tails, heads = (ends[ring[1:] == ring[:-1]] for ends in (points[:-1], points[1:]))
        places, steps = (tails + heads)[:, axis] / 2, heads - tails
        facing = steps[:, 1 - axis] * (1 - 2 * axis)
        order = np.argsort(places)
        order = order[(np.abs(facing) > 2 * np.abs(steps[:, axis]))[order]]
        return cls(places[order], facing[order], joint, least)

    def cost(self, place: float) -> float:
        """Return how bad the strips are that a joint here leaves. One more joint costs 1."""
        near = slice(*self.places.searchsorted([place - self.least, place + self.least]))
        widths = (self.places[near] - place) * np.sign(self.facing[near]) / self.least
        is_strip = widths > 0.5 * self.joint / self.least
        return float(3 * np.abs(self.facing[near]) @ (is_strip * (1 - widths) ** 2) / self.least)


def _lines(edges: _Edges, low: float, high: float, pitch: float) -> Points:
    """Return few and evenly spaced joints from `low` to `high` that leave no narrow strips."""
    fewest = max(ceil((high - low) / pitch - 1e-6), 1)
    even = [np.linspace(low, high, CHOICES * count + 1) for count in (fewest, fewest + 1)]
    straight = edges.places[:-1][np.diff(edges.places) < edges.joint / 100]  # as beside a window
    straight = straight[np.unique(straight // (edges.joint / 2), return_index=True)[1]]
    places = np.unique(np.concatenate([*even, straight[(low < straight) & (straight < high)]]))
    costs, before = np.zeros(len(places)), np.zeros(len(places), int)
    for n, first in enumerate(places.searchsorted(places[1:] - pitch * (1 + 1e-6)), 1):
        spans = places[n] - places[first:n]
        totals = costs[first:n] + 1 + 0.4 * (spans / pitch) ** 2 + 9 * (spans < edges.least)
        before[n], costs[n] = first + totals.argmin(), totals.min() + edges.cost(places[n])
    chosen = [len(places) - 1]
    while chosen[-1]:
        chosen.append(before[chosen[-1]])
    return np.asarray(places[chosen[::-1]])


def _without_slivers(pieces: list[PanelPlace], size: Points, least: float) -> list[PanelPlace]:
    """Join each sliver to a neighbour or, if the two are too large, move the joint between them."""
    areas = np.array([piece.area for piece in pieces], object)
    frames, tree = [piece.frame for piece in pieces], shapely.STRtree(areas.copy())
    slivers = np.flatnonzero(shapely.is_empty(shapely.buffer(areas, -0.4 * least)))
    for n in sorted(slivers, key=lambda n: areas[n].area):
        if not areas[n].buffer(-0.4 * least).is_empty:  # it has grown
            continue
        near = tree.query(areas[n], "dwithin", size.max())
        shared = shapely.length(shapely.intersection(areas[near], areas[n])) * (near != n)
        best, choice = _width(areas[n], least), None
        for other in near[np.argsort(-shared)[: np.count_nonzero(shared)]]:
            both = areas[n] | areas[other]
            for share in _shares(both, areas[n], size):
                parts = polygons_of(np.array([both & share, both - share]))
                if (width := min(_width(part, least) for part in parts)) > 1.1 * best:
                    best, choice = width, (other, both, share)
        if choice:
            other, both, share = choice
            frame = frames[n] | frames[other]
            areas[n], frames[n] = both & share, frame & share
            areas[other], frames[other] = both - share, frame - share
    return [
        piece._replace(area=part, frame=frame)
        for piece, area, frame in zip(pieces, areas, frames, strict=True)
        for part in polygons_of(area)
    ]


def _shares(both: Region, sliver: Region, size: Points) -> list[shapely.Polygon]:
    """Return the zones of two joined pieces that the sliver could have, so that both still fit."""
    low, high = np.reshape(both.bounds, (2, 2))
    if not (is_over := high - low > size * (1 + 1e-6)).any():
        return [shapely.Polygon()]
    if is_over.all():
        return []
    axis, zones = is_over.argmax(), []
    is_lower = sliver.centroid.coords[0][axis] < both.centroid.coords[0][axis]
    first, last = high[axis] - size[axis], low[axis] + size[axis]
    for place in first + np.array([0.5, 0.25, 0.75, 0, 1]) * (last - first):
        zone = np.array([low - size, high + size])
        zone[int(is_lower), axis] = place
        zones.append(shapely.box(*zone.ravel()))
    return zones if first <= last else []


def _width(area: shapely.Polygon, enough: float) -> float:
    """Return the diameter of the largest circle in `area`, or `enough` if that is less."""
    return (
        0
        if area.is_empty
        else min(2 * shapely.maximum_inscribed_circle(area, enough / 50).length, enough)
    )


def _inset(frame: Region, wall: FlatWall, distance: float) -> Region:
    """Move the sides of a frame inward, by a distance that is measured on the surface."""
    if wall.unrolls:
        return frame.buffer(-distance, join_style="mitre")
    parts = []
    for part in polygons_of(shapely.orient_polygons(frame.simplify(distance / 100))):
        points = shapely.get_coordinates(part.exterior.segmentize(part.length / 24))
        along = np.diff(points, axis=0)
        along /= np.linalg.norm(along, axis=1, keepdims=True)
        before, sides = np.roll(along, 1, axis=0), wall.sides(points[:-1])
        inward = (along + before) @ [[0, 1], [-1, 0]] / (1 + (along * before).sum(1))[:, None]
        area = np.linalg.norm(np.cross(sides[..., 0], sides[..., 1]), axis=1, keepdims=True)
        widths = np.linalg.norm(sides, axis=1)[:, ::-1] / area  # of a strip of width 1
        moved = points[:-1] + distance * inward * widths.clip(max=4)
        parts.append(shapely.Polygon(moved).buffer(0))
    return shapely.union_all(parts).simplify(distance / 100)
