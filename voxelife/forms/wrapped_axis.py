"""Positions and steps in a stack whose two ends meet, as on a ring or a cylinder."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack


def wrapped(points: NDArray[Any], stack: Stack) -> NDArray[Any]:
    """Return grid points, moved by whole turns into the stack's box."""
    if (axis := stack.wrap_axis) is not None:
        points = points.copy()
        points[..., axis] %= stack.shape[axis]
    return points


def wrap_steps(steps: NDArray[Any], stack: Stack) -> NDArray[Any]:
    """Change `steps` in place to go across the ends of a wrapped axis, where that is shorter."""
    if (axis := stack.wrap_axis) is not None:
        steps[..., axis] -= stack.shape[axis] * np.rint(steps[..., axis] / stack.shape[axis])
    return steps
