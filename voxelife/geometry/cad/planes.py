"""The plane in which curves were drawn, and how far it leans."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.geometry.cad.drawn import Points, size_of

FLAT = 0.005  # curves are flat if they leave their plane by less than this share of their size
ROUGHLY_FLAT = 0.1
# Slopes, in degrees from level
NEARLY_LEVEL, LEANING, UPRIGHT = 5, 15, 89


class Plane(NamedTuple):
    """A plane, with axes for a person who looks at it from the front, or else from the right."""

    axes: Points  # its rows point to the right, up the slope, and toward that person
    middle: Points  # of the curves' bounding box along these axes
    size: float
    warp: float  # the depth of the curve that is least flat

    @classmethod
    def of(cls, curves: Sequence[Points]) -> Self | None:
        """Fit a plane to curves, which may lie at different depths.

        Return None if all are level, or if they run along one line.
        """
        curves = [curve for curve in curves if len(curve)]
        if not curves:
            return None
        counts = np.array([len(curve) for curve in curves])
        points, starts = np.concatenate(curves), counts.cumsum() - counts
        local, size = points - points[starts].repeat(counts, axis=0), size_of(points)
        if np.abs(local[:, 2]).max() <= 1e-7 * size:
            return None
        local -= (np.add.reduceat(local, starts) / counts[:, None]).repeat(counts, axis=0)
        spreads, directions = np.linalg.eigh(local.T @ local)
        if spreads[1] <= 1e-10 * spreads[2]:
            return None
        axes = _axes(directions[:, 0])
        flat = points @ axes.T
        depths = np.maximum.reduceat(flat[:, 2], starts) - np.minimum.reduceat(flat[:, 2], starts)
        middle = (flat.min(axis=0) + flat.max(axis=0)) / 2 @ axes
        return cls(axes, middle, size_of(flat), float(depths.max()))

    @property
    def slope(self) -> float:
        """Degrees from level: 90 is upright."""
        return _slope(self.axes[2])

    @property
    def turn(self) -> float:
        """Degrees anticlockwise from the x axis to its level lines."""
        return float(np.degrees(np.arctan2(self.axes[0, 1], self.axes[0, 0])))

    @property
    def is_flat(self) -> bool:
        return self.warp <= FLAT * self.size

    def laid_flat(self, points: Points) -> Points:
        """Turn points about `middle`, so that the plane is level and its top is toward +y."""
        return _turned(points - self.middle, self.axes) + self.middle

    def stood_up(self, points: Points) -> Points:
        """Undo `laid_flat`."""
        return _turned(points - self.middle, self.axes.T) + self.middle


def check_level(curves: Sequence[Points], name: str, *, needs_area: bool = False) -> None:
    """Note that a drawing leans, although it is read from above. Raise if that hides its area."""
    plane = Plane.of(curves)
    if plane is None or plane.slope < LEANING or plane.warp > ROUGHLY_FLAT * plane.size:
        return
    remedy = "draw it in the top view (the xy plane)"
    if plane.slope < UPRIGHT:
        note(
            f"{name} slopes by {plane.slope:.0f}° and is seen from above, so it is only "
            f"{abs(plane.axes[2, 2]):.0%} as deep as it was drawn; for its true shape, {remedy}"
        )
    elif needs_area:
        raise InputError(f"{name} is upright, so it encloses nothing as seen from above; {remedy}")
    else:
        note(f"{name} is upright, so it is only a line as seen from above; {remedy}")


def _turned(points: Points, axes: Points) -> Points:
    # A matrix product may round equal rows differently, which would open a closed curve.
    return np.asarray((points[:, None] * axes).sum(axis=2))


def _slope(normal: Points) -> float:
    return float(np.degrees(np.arctan2(np.hypot(*normal[:2]), abs(normal[2]))))


def _axes(normal: Points) -> Points:
    if _slope(normal) < NEARLY_LEVEL:  # a plan that is slightly off keeps its x and y
        right = np.array([1.0, 0, 0]) - normal[0] * normal
        right, onward = right / np.linalg.norm(right), 1
    else:
        right, onward = np.array([-normal[1], normal[0], 0]) / np.hypot(*normal[:2]), 2
        right *= np.sign(right[0] if abs(right[0]) > 1e-3 else right[1])
    up = np.cross(normal, right)
    up *= np.sign(up[onward])
    return np.array([right, up, np.cross(right, up)])
