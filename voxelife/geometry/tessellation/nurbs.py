"""A NURBS surface with a grid of samples, and the search for the place nearest to a point."""

from typing import Any

import numpy as np
from scipy.interpolate import NdBSpline
from scipy.spatial import KDTree

from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.tessellation.sampling import PROBES, Tolerance, divided, steps_for

MAX_LINES = 400  # along each side of the grid
SEEDS = 48  # at least, along each side: the places where a search may start
NEWTON_STEPS = 20


class NurbsSurface:
    """A surface in grid coordinates: each unit square is flat to within the tolerance."""

    def __init__(self, nurbs: Any, tolerance: Tolerance) -> None:
        self.tolerance = tolerance
        self.closed = np.array([nurbs.IsClosed(0), nurbs.IsClosed(1)])
        self._spline = _spline_of(nurbs)
        self._lines = self._grid_lines([np.array(nurbs.GetSpanVector2(axis)) for axis in (0, 1)])
        self.shape = np.array([len(lines) - 1.0 for lines in self._lines])

    def at(self, places: Points) -> Points:
        """Return the points at these grid coordinates."""
        return self._evaluate(self._parameters(places))

    def places_of(self, points: Points) -> tuple[Points, Points]:
        """Return the grid coordinates nearest to the points, and the distances that remain."""
        middles = [divided(np.array([0, n]), 2 * max(n, SEEDS))[1::2] for n in self.shape]
        seeds = grid_of(*middles).reshape(-1, 2)
        tree = KDTree(self.at(seeds), balanced_tree=False)
        places, gaps = np.zeros((len(points), 2)), np.full(len(points), np.inf)
        # The nearest seed may be on the far side of a thin wall, so try more for those that miss.
        for ranks in ([1], [2, 3, 5, 8], [13, 21, 34, 55, 89, 144]):
            if not len(
                left := np.flatnonzero(gaps > self.tolerance.noise + self.tolerance.gap / 10)
            ):
                break
            starts = seeds[tree.query(points[left], ranks)[1]]
            found, misses = self._descend(starts, points[left, None])
            best = np.arange(len(left)), misses.argmin(axis=1)
            better = misses[best] < gaps[left]
            places[left[better]], gaps[left[better]] = found[best][better], misses[best][better]
        return places, gaps

    def _descend(self, places: Points, points: Points) -> tuple[Points, Points]:
        """Move places toward points by the Gauss-Newton method, halving any step that fails."""
        misses = points - self.at(places)
        gaps, reach = np.linalg.norm(misses, axis=-1), np.ones(places.shape[:-1])
        for _ in range(NEWTON_STEPS):
            if ((gaps < self.tolerance.size * 1e-8) | (reach < 0.01)).all():
                break
            nudges = np.where(places < self.shape / 2, 1e-5, -1e-5)
            moved = self.at(places[..., None, :] + nudges[..., None] * np.eye(2))
            slopes = (moved - (points - misses)[..., None, :]) / nudges[..., None]
            step = (misses[..., None, :] @ np.linalg.pinv(slopes, 1e-7))[..., 0, :]
            trial = places + step * reach[..., None]
            trial = np.where(self.closed, trial % self.shape, np.clip(trial, 0, self.shape))
            missed = points - self.at(trial)
            better = np.linalg.norm(missed, axis=-1) < gaps
            places[better], misses[better] = trial[better], missed[better]
            gaps, reach = np.linalg.norm(misses, axis=-1), np.where(better, 1, reach / 2)
        return places, gaps

    def _parameters(self, places: Points) -> Points:
        along = [
            np.interp(places[..., axis], np.arange(len(lines)), lines)
            for axis, lines in enumerate(self._lines)
        ]
        return np.stack(along, axis=-1)

    def _evaluate(self, parameters: Points) -> Points:
        weighted = self._spline(parameters)
        return np.asarray(weighted[..., :3] / weighted[..., 3:])

    def _grid_lines(self, knots: list[Points]) -> list[Points]:
        """Return the parameters of the grid's lines, along each side."""
        knots = [_thinned(values, MAX_LINES // 2) for values in knots]
        probes = self._evaluate(grid_of(*(divided(values, PROBES) for values in knots)))
        steps = [steps_for(curves, self.tolerance) for curves in (probes, probes.swapaxes(0, 1))]
        # Straight lines do not bend, but the surface between them may twist.
        twist = _twist(self._evaluate(grid_of(*map(divided, knots, steps))))
        more = np.ceil(np.sqrt(max(twist / self.tolerance.gap, 1)) - 0.2)
        steps = [np.minimum(counts * more, MAX_LINES) for counts in steps]
        for counts in steps:
            if counts.sum() > 1:  # the outer squares yield to the boundary, so keep kinks off them
                counts[[0, -1]] = np.maximum(counts[[0, -1]], 2 if len(counts) > 1 else 3)
        return [_thinned(lines, MAX_LINES) for lines in map(divided, knots, steps)]


def grid_of(first: Points, second: Points) -> Points:
    """Return every pair of values, with shape (len(first), len(second), 2)."""
    return np.stack(np.meshgrid(first, second, indexing="ij"), axis=-1)


def _spline_of(nurbs: Any) -> NdBSpline:
    """Return the surface as a spline of weighted points."""
    points = nurbs.Points
    rows = (
        (point.X, point.Y, point.Z, point.W)
        for u in range(points.CountU)
        for point in (points.GetControlPoint(u, v) for v in range(points.CountV))
    )
    control = np.fromiter(rows, (float, 4)).reshape(points.CountU, points.CountV, 4)
    # openNURBS leaves out the first knot and the last, which have no effect.
    knots = tuple(np.pad(side.ToList2(), 1, "edge") for side in (nurbs.KnotsU, nurbs.KnotsV))
    return NdBSpline(knots, control, (nurbs.OrderU - 1, nurbs.OrderV - 1))


def _thinned(values: Points, most: int) -> Points:
    kept = np.linspace(0, len(values) - 1, min(len(values), most + 1))
    return np.asarray(values[kept.round().astype(int)])


def _twist(grid: Points) -> float:
    """Return the largest gap between a square's diagonal and the surface."""
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    normals = np.cross(c - a, d - b)
    areas = np.linalg.norm(normals, axis=-1)
    heights = np.abs(((a - b + c - d) * normals).sum(axis=-1))
    return float((heights / np.where(areas > 1e-9 * areas.max(), areas, np.inf)).max() / 4)
