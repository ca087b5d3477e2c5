"""Count the directions from which the sun reaches points, with a shadow map for each."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.voxelise import whole_numbers
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import track

MOST_PIXELS = 1024  # along a side of a shadow map


def times_lit(
    points: Points, normals: Points, suns: Points, triangles: Points, pixel: float
) -> NDArray[np.int64]:
    """Return how many of the unit vectors `suns` reach each point of a surface.

    `triangles`, with shape (n, 3, 3), cast shade. A shadow's edge is exact to about `pixel`.
    """
    counts = np.zeros(len(points), np.int64)
    for facing, is_lit in _lighting(points, normals, suns, triangles, pixel):
        counts[facing] += is_lit
    return counts


def casts_shade(
    points: Points, normals: Points, suns: Points, triangles: Points, pixel: float
) -> bool:
    """Return whether the triangles ever shade a point that faces the sun."""
    return not all(lit.all() for _, lit in _lighting(points, normals, suns, triangles, pixel))


def _lighting(
    points: Points, normals: Points, suns: Points, triangles: Points, pixel: float
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """Yield, for each sun, the points that face it and which of them it reaches."""
    corners = triangles.reshape(-1, 3)
    for sun in track(suns, "Casting shadows", len(suns)):
        if not len(facing := np.flatnonzero(normals @ sun >= 0)):
            continue
        bearing = np.arctan2(sun[1], sun[0])
        right = np.array([-np.sin(bearing), np.cos(bearing), 0])
        view = np.array([right, np.cross(sun, right), sun])
        seen = view @ points[facing].T
        low = seen.min(axis=1, keepdims=True)
        side = max(pixel, np.ptp(seen[:2], axis=1).max() / MOST_PIXELS)
        seen = (seen - low) / side
        rows, columns = np.rint(seen[:2]).astype(np.intp)
        heights = np.full((rows.max() + 1, columns.max() + 1), -np.inf)
        _draw_heights(heights, corners, view / side, low[:, 0] / side)
        yield facing, heights[rows, columns] <= seen[2]


@native
def _draw_heights(heights: Points, corners: Points, view: Points, low: Points) -> None:
    """Raise each pixel to the triangle that is nearest to the sun there."""
    rows, columns = heights.shape
    for first in range(0, len(corners), 3):
        ax, ay, az = _seen(corners, first, view, low)
        bx, by, bz = _seen(corners, first + 1, view, low)
        cx, cy, cz = _seen(corners, first + 2, view, low)
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if abs(area) < 1e-12:
            continue
        for i in whole_numbers(min(ax, bx, cx), max(ax, bx, cx), rows):
            for j in whole_numbers(min(ay, by, cy), max(ay, by, cy), columns):
                b = ((i - ax) * (cy - ay) - (j - ay) * (cx - ax)) / area
                c = ((bx - ax) * (j - ay) - (by - ay) * (i - ax)) / area
                if min(b, c, 1 - b - c) >= -1e-9:
                    heights[i, j] = max(heights[i, j], az + b * (bz - az) + c * (cz - az))


def _seen(corners: Points, n: int, view: Points, low: Points) -> tuple[float, float, float]:
    x, y, z = corners[n, 0], corners[n, 1], corners[n, 2]
    return (
        view[0, 0] * x + view[0, 1] * y + view[0, 2] * z - low[0],
        view[1, 0] * x + view[1, 1] * y + view[1, 2] * z - low[1],
        view[2, 0] * x + view[2, 1] * y + view[2, 2] * z - low[2],
    )
