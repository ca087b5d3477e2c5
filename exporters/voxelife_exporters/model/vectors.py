"""Arithmetic on points as tuples, for compiled loops."""

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]


def point(vertices: NDArray[np.number], index: int | np.integer) -> Point:
    row = np.uint32(index)  # unsigned, so that numba skips the check for a negative index
    return np.float64(vertices[row, 0]), np.float64(vertices[row, 1]), np.float64(vertices[row, 2])


def triangle(vertices: NDArray[np.floating], faces: NDArray[np.int32], face: int) -> Triangle:
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    return point(vertices, a), point(vertices, b), point(vertices, c)


def minus(u: Point, v: Point) -> Point:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


def cross(u: Point, v: Point) -> Point:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


def area_vector(a: Point, b: Point, c: Point) -> Point:
    """Return a triangle's normal, with a length of twice its area."""
    return cross(minus(b, a), minus(c, a))


def dot(u: Point, v: Point) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


def unit(u: Point) -> Point:
    scale = 1 / max(np.sqrt(dot(u, u)), 1e-300)
    return u[0] * scale, u[1] * scale, u[2] * scale
