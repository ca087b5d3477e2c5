"""The sheet material, and the angles at which a shape fits on it."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.model.drawing import Line

TRIAL_ANGLES = np.radians(np.arange(180))


class Stock(NamedTuple):
    """The material and the machine, in the model's units."""

    width: float
    height: float
    thickness: float
    gap: float
    kerf: float
    scale: float
    units: Units
    nests: bool = True  # whether a slice that fits may be taken apart, to save material

    @property
    def millimetre(self) -> float:
        return 1 / MILLIMETRES[self.units]

    @property
    def usable(self) -> Line:
        """The width and height that outlines may take up."""
        return np.array([self.width - 2 * self.gap, self.height - 2 * self.gap])

    @property
    def room(self) -> Line:
        """The width and height of the largest piece, before its outline moves out for the kerf."""
        return self.usable - self.kerf

    def turns_for(self, shape: BaseGeometry) -> list[float]:
        """Return up to four angles at which `shape` fits, a quarter turn apart. It may be none."""
        corners = shapely.get_coordinates(shape.convex_hull)
        angles = np.concatenate([np.array([0, np.pi / 2]) - direction_of(shape), TRIAL_ANGLES])
        sizes = _sizes(corners, angles)
        areas = np.where((sizes <= self.room).all(axis=1), sizes.prod(axis=1), np.inf)
        turns = angles[areas.argmin()] + np.arange(4) * np.pi / 2
        return list(turns[(_sizes(corners, turns) <= self.room).all(axis=1)])


def direction_of(shape: BaseGeometry) -> float:
    """Return the angle of a side of the smallest rectangle around `shape`."""
    start, end = shapely.get_coordinates(shapely.oriented_envelope(shape))[:2]
    return float(np.arctan2(*(end - start)[::-1]))


def turned(points: Line, angle: float) -> Line:
    """Return `points`, turned anticlockwise about the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(points @ [[cos, sin], [-sin, cos]])


def _sizes(points: Line, angles: NDArray[np.float64]) -> Line:
    """Return the width and height of `points` when they are turned by each angle."""
    spun = np.outer(np.exp(1j * angles), points @ [1, 1j])
    return np.column_stack([np.ptp(spun.real, axis=1), np.ptp(spun.imag, axis=1)])
