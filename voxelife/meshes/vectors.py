"""Arithmetic on single points, for compiled loops."""

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.speed.compiling import inlined, jitted

Point = tuple[float, float, float]


@inlined
def point(vertices: NDArray[np.floating], index: int) -> Point:
    x, y, z = vertices[index, 0], vertices[index, 1], vertices[index, 2]
    return np.float64(x), np.float64(y), np.float64(z)


@jitted
def minus(u: Point, v: Point) -> Point:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@jitted
def cross(u: Point, v: Point) -> Point:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@jitted
def dot(u: Point, v: Point) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@jitted
def unit(u: Point) -> Point:
    scale = 1 / max(np.sqrt(dot(u, u)), 1e-300)
    return u[0] * scale, u[1] * scale, u[2] * scale
