"""What a cell looks like, and where it goes, on a square, hexagonal or cubic lattice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NOTHING, TOP, LEFT, RIGHT, EDGE = range(-1, 4)  # a flat cell is all top
MIN_WIDTH_FOR_GAP = 8  # pixels; narrower cells have no gap between them
SHADES = (1, 0.8, 0.6, 0.45)


@dataclass(frozen=True)
class Sprite:
    axes: NDArray[np.float64]  # for each axis of a site, the pixels down and across of one step
    faces: NDArray[np.int64]  # [y, x] pixels


SpriteMaker = Callable[[float], Sprite]  # from the width of a cell in pixels


def square(width: float) -> Sprite:
    width = int(width + 0.7) if 1 < width < 3 else int(width) or width  # whole pixels stay crisp
    side = 2 if width < 0.4 else max(int(width) - _gap(width), 1)  # far specks stay visible
    return Sprite(np.eye(2) * width, np.full((side, side), TOP))


def hexagon(width: float) -> Sprite:
    """Return a hexagon. Each row is half a cell left of the one above, for six neighbours."""
    if width < 4:
        return Sprite(np.array([[0.866, -0.5], [0, 1]]) * width, _speck(width))
    width = width // 2 * 2
    rise = round(width * 0.866)
    y, x = _from_middle(round(width / 0.866), int(width))
    reach = (width - _gap(width)) / 2
    inside = (x + 0.25 < reach) & ((x / width + y * 1.5 / rise) / 2 * width + 0.25 < reach)
    return Sprite(np.array([[rise, -width / 2], [0, width]]), np.where(inside, TOP, NOTHING))


def cube(width: float) -> Sprite:
    """Return an isometric cube, seen from above the last row and column."""
    half = width // 4 * 2 or width / 2
    rise = round(half * 1.15) if width >= 4 else half * 1.15
    axes = np.array([[-rise, 0], [half / 2, -half], [half / 2, half]], float)
    if width < 4:
        return Sprite(axes, _speck(width))
    y, x = np.indices((int(half + rise), int(2 * half))) + 0.5
    slope = np.abs(x - half) / 2
    faces = np.where(y < half - slope, TOP, np.where(x < half, LEFT, RIGHT))
    depth = np.minimum(np.minimum(y - slope, half + rise - slope - y), half - 2 * slope)
    if width >= 12:
        faces[depth < 0.8] = EDGE
    return Sprite(axes, np.where(depth > 0, faces, NOTHING))


def _speck(width: float) -> NDArray[np.int64]:
    """Return a square for a cell that is too small to have a shape."""
    return np.full((max(int(np.ceil(width)), 3),) * 2, TOP)


def _gap(width: float) -> int:
    """Return the gap between two cells, in pixels."""
    return 0 if width < MIN_WIDTH_FOR_GAP else max(int(width) // 12, 1)


def _from_middle(height: int, width: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    y, x = np.indices((height, width)) + 0.5
    return np.abs(y - height / 2), np.abs(x - width / 2)
