"""A smooth guide curve through given points, with rotation-minimising frames."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from voxelife.geometry.meshes.half_edges import unit
from voxelife.geometry.placement.polyline import distances, smooth_polyline
from voxelife.geometry.placement.transform import Points

STATIONS = 4096
NEAR_VERTICAL = 0.7  # a guide starts upward if its first tangent's z exceeds this


@dataclass(frozen=True)
class Guide:
    """Frames at equally spaced stations along a curve."""

    stations: Points  # (n, 4, 3): local x, y, the tangent, and the point
    length: float
    closed: bool

    @classmethod
    def through(cls, points: Points, closed: bool, corners: float | None = None) -> Self:
        """Fit a spline through `points`, or round their polyline's corners to radius `corners`.

        Consecutive points must differ.
        """
        from scipy.interpolate import CubicSpline

        points = np.vstack([points, points[:1]]) if closed else points
        if corners is not None:
            points = smooth_polyline(points, closed, corners, STATIONS // 4)
        # Centripetal knots (the root of each step) prevent overshoot next to a short step.
        chords = np.append(0, np.sqrt(np.diff(distances(points)) + 1e-12).cumsum())
        spline = CubicSpline(chords, points, bc_type="periodic" if closed else "natural")
        fine = np.linspace(0, chords[-1], 8 * STATIONS)
        arcs = distances(spline(fine))
        at = np.interp(np.linspace(0, arcs[-1], STATIONS + 1), arcs, fine)
        tangents = unit(spline(at, 1) + 1e-12)
        across = _transport_normals(tangents)
        away = np.cross(tangents, across)
        if closed:
            # After a full loop the frame is rotated. Spread the correction over all stations.
            gap = np.arctan2(across[0] @ away[-1], across[0] @ across[-1])
            turn = gap * np.linspace(0, 1, len(at))[:, None]
            across = np.cos(turn) * across + np.sin(turn) * away
            away = np.cross(tangents, across)
        return cls(np.stack([across, away, tangents, spline(at)], axis=1), float(arcs[-1]), closed)

    def frames(self, shares: Points) -> Points:
        """Return the frames at these fractions of the length. Open ends continue straight."""
        within = shares % 1 if self.closed else shares.clip(0, 1)
        before = np.minimum((within * STATIONS).astype(int), STATIONS - 1)
        rest = (within * STATIONS - before)[:, None, None]
        frames: Points = self.stations[before] * (1 - rest) + self.stations[before + 1] * rest
        if not self.closed:
            frames[:, 3] += ((shares - within) * self.length)[:, None] * frames[:, 2]
        return frames

    def bends(self, parts: int) -> Points:
        """Return the greatest curvature in each of `parts` equal parts, as a local x, y vector."""
        tangents = self.stations[:, 2]
        turns = np.einsum("naw,nw->na", self.stations[:-1, :2], np.diff(tangents, axis=0))
        # Where the guide doubles back, the tangent flips without leaning to either side.
        sizes = np.linalg.norm(np.diff(tangents, axis=0), axis=1) * STATIONS / self.length
        each = -(-STATIONS // parts) + 1
        firsts = np.arange(parts)[:, None] * STATIONS // parts
        within = (firsts + np.arange(each)).clip(0, STATIONS - 1)
        sharpest = within[np.arange(parts), sizes[within].argmax(axis=1)]
        return np.asarray(unit(turns[sharpest] + 1e-15) * sizes[sharpest, None])


def _transport_normals(tangents: Points) -> Points:
    """Return a normal for each tangent, by parallel transport.

    A guide that starts upward is oriented like a column. On any other, the pattern's top is up.
    """
    first = tangents[0]
    upright = abs(first[2]) > NEAR_VERTICAL
    normal = np.cross([0, 1, 0] if upright else [0, 0, 1], first)
    normals = [normal / np.linalg.norm(normal)]
    halfway = unit(tangents[:-1] + tangents[1:] + 1e-15)
    for mirror in halfway:
        normals.append(normals[-1] - 2 * (normals[-1] @ mirror) * mirror)
    return np.array(normals)
