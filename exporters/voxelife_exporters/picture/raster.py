"""The renderer's compiled loops. All views are parallel, so one loop serves camera and lights.

A `projection` is a (3, 4) matrix from a point to its column, row and distance. Pixel centres
lie at whole numbers.
"""

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.speed.native import native

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]


def project(points: Floats, projection: Floats) -> Floats:
    seen = np.empty(points.shape, np.float32)
    _project(np.ascontiguousarray(points, np.float32), np.ascontiguousarray(projection), seen)
    return seen


@native
def _project(points: Floats, projection: Floats, seen: Floats) -> None:
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for axis in range(3):
            along = projection[axis, 0] * x + projection[axis, 1] * y + projection[axis, 2] * z
            seen[i, axis] = along + projection[axis, 3]


def draw(seen: Floats, faces: Indices, depth: Floats, nearest: Indices) -> None:
    """Z-buffer: keep, for each pixel, the distance and number of the nearest front face."""
    _draw(seen, np.ascontiguousarray(faces, np.int32), depth, nearest)


@native
def _draw(seen: Floats, faces: Indices, depth: Floats, nearest: Indices) -> None:
    height, width = depth.shape
    for face in range(len(faces)):
        a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        ax, bx, cx = np.float64(seen[a, 0]), np.float64(seen[b, 0]), np.float64(seen[c, 0])
        ay, by, cy = np.float64(seen[a, 1]), np.float64(seen[b, 1]), np.float64(seen[c, 1])
        left, right = int(np.ceil(min(ax, bx, cx))), int(np.floor(max(ax, bx, cx)))
        top, bottom = int(np.ceil(min(ay, by, cy))), int(np.floor(max(ay, by, cy)))
        area = (cx - ax) * (by - ay) - (bx - ax) * (cy - ay)
        if (left > right) | (top > bottom) | (area <= 0):
            continue
        for y in range(max(top, 0), min(bottom + 1, height)):
            for x in range(max(left, 0), min(right + 1, width)):
                to_a = (cx - x) * (by - y) - (bx - x) * (cy - y)
                to_b = (ax - x) * (cy - y) - (cx - x) * (ay - y)
                to_c = (bx - x) * (ay - y) - (ax - x) * (by - y)
                if min(to_a, to_b, to_c) >= 0:
                    far = (to_a * seen[a, 2] + to_b * seen[b, 2] + to_c * seen[c, 2]) / area
                    if far < depth[y, x]:
                        depth[y, x] = far
                        nearest[y, x] = face


def unshadowed(seen: Floats, depth: Floats) -> Floats:
    """How much of each point a light reaches, 0 to 1, by the four nearest pixels of its view."""
    lit = np.ones(len(seen), np.float32)
    _shade(seen, depth, lit)
    return lit


@native
def _shade(seen: Floats, depth: Floats, lit: Floats) -> None:
    height, width = depth.shape
    for i in range(len(seen)):
        x, y, far = seen[i, 0], seen[i, 1], seen[i, 2]
        left, top = int(np.floor(x)), int(np.floor(y))
        if 0 <= left < width - 1 and 0 <= top < height - 1:
            u, v = x - left, y - top
            upper = (1 - u) * (far <= depth[top, left]) + u * (far <= depth[top, left + 1])
            lower = (1 - u) * (far <= depth[top + 1, left]) + u * (far <= depth[top + 1, left + 1])
            lit[i] = (1 - v) * upper + v * lower
