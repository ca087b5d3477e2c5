"""A site's boundary as straight edges, each with its kind and setback."""

from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect, note
from voxelife.geometry.placement.transform import Points
from voxelife.housing.site.coordinates import SLACK, metres
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.sides import Direction, Side
from voxelife_exporters.model import Units

CORNER = 30  # degrees; a smaller turn is a bend in one side


@dataclass(frozen=True, eq=False)
class Boundary:
    """The edges of the outline and then of the holes, in the outline's coordinates."""

    edges: Points  # (edges, 2 ends, xy)
    kinds: NDArray[np.str_]  # street, party or private
    setbacks: NDArray[np.float64]
    is_front: NDArray[np.bool_]  # the streets that exits and shops use: all, if none is named

    @classmethod
    def of(cls, plot: Plot, units: Units) -> Self:
        """Apply `plot.sides` in order. Other sides are private if a street is named."""
        rings = [np.array(ring, float) for ring in plot.rings]
        edges = np.concatenate([np.stack([x, np.roll(x, -1, axis=0)], axis=1) for x in rings])
        chosen = np.full(len(edges), len(plot.sides))
        for n, side in enumerate(plot.sides):
            try:
                chosen[_picked(side, edges, rings[0], plot.north or 0, units)] = n
            except InputError as error:
                raise InputError(f"site.sides[{n}] {error}") from None
        if hidden := [f"site.sides[{n}]" for n in range(len(plot.sides)) if n not in chosen]:
            note(no_effect(hidden, "later entries pick the same sides"))
        has_street = any(side.kind in ("street", "front") for side in plot.sides)
        sides = [*plot.sides, Side(kind="private" if has_street else "street")]
        kinds = np.array([side.kind for side in sides], "U7")[chosen]
        kinds[(chosen == len(plot.sides)) & (np.arange(len(edges)) >= len(rings[0]))] = "private"
        is_front = kinds == ("front" if "front" in kinds else "street")
        kinds[is_front] = "street"
        if not is_front.any():
            raise InputError('site.sides leaves no way in; give one side kind = "street"')
        setbacks = [
            (plot.setback or 0) * (side.kind != "party") if side.setback is None else side.setback
            for side in sides
        ]
        return cls(edges, kinds, np.array(setbacks, float)[chosen], is_front)

    def lines(self, which: NDArray[np.bool_]) -> BaseGeometry:
        """Return some of the edges, joined where they meet."""
        return shapely.line_merge(shapely.MultiLineString(list(self.edges[which])))

    def within_setbacks(self, land: BaseGeometry, slack: float = 0) -> BaseGeometry:
        """Return the part of `land` that may be built on, widened by `slack`."""
        least = self.setbacks.min()
        room: BaseGeometry = land.buffer(slack - least, join_style="mitre")
        for setback in np.unique(self.setbacks[self.setbacks > least]):
            lines = self.lines(self.setbacks == setback)
            room -= lines.buffer(setback - slack, cap_style="square", join_style="mitre")
        return room


def _picked(side: Side, edges: Points, outline: Points, north: float, units: Units) -> Any:
    """Return an index to the edges that `side` picks."""
    if not (side.number or side.facing or side.near):
        return slice(None)
    numbers = np.array(side.number or (), int).ravel()
    if numbers.max(initial=0) > len(edges):
        raise InputError(f"has number {numbers.max()}, but the site has {len(edges)} sides")
    picked = [numbers - 1]
    outward, runs = _trend(outline, 2 * metres(SLACK, units))
    for name in np.array(side.facing or ()).ravel().tolist():
        off = outward - (90 + north + 45 * get_args(Direction).index(name))
        picked.append(np.flatnonzero(np.abs((off + 180) % 360 - 180) <= 45 + 1e-6))
        if not len(picked[-1]):
            raise InputError(f"picks nothing, since no side faces {name}; use number or near")
    if side.near:
        points = np.reshape(side.near, (-1, 2))
        tree = shapely.STRtree(np.asarray(shapely.linestrings(edges[: len(outline)])))
        (point, edge), gaps = tree.query_nearest(shapely.points(points), return_distance=True)
        if gaps.max() > np.ptp(outline, axis=0).max():
            x, y = points[point[gaps.argmax()]]
            raise InputError(f"has a point far from the site, at {x:.10g}, {y:.10g}")
        nearest = np.full(len(points), len(outline))
        np.minimum.at(nearest, point, edge)  # of edges that are equally near, the first
        picked.append(np.flatnonzero(np.isin(runs, runs[nearest])))
    return np.concatenate(picked)


def _trend(outline: Points, tolerance: float) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return each edge's outward direction in degrees, and a label for its run between corners.

    Both ignore kinks smaller than `tolerance`, which surveys are full of.
    """
    ring = shapely.LinearRing(outline)
    kept = set(ring.simplify(tolerance).coords)
    corners = np.flatnonzero([tuple(point) in kept for point in outline.tolist()])
    along = (np.roll(outline[corners], -1, axis=0) - outline[corners]) @ [1, 1j]
    is_corner = np.abs(np.angle(along * np.roll(along, 1).conj(), deg=True)) >= CORNER
    runs = np.cumsum(is_corner) % max(is_corner.sum(), 1)
    line = np.searchsorted(corners, np.arange(len(outline)), "right") - 1
    outward = np.angle(along * (-1j if ring.is_ccw else 1j), deg=True)
    return np.asarray(outward[line], np.float64), runs[line]
