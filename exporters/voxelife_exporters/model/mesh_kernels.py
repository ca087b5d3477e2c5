"""Compiled kernels for large meshes. Each does the same arithmetic as its NumPy version."""

import numpy as np
from numpy import uint32 as unsigned  # numba then skips the check for a negative index
from numpy.typing import NDArray

from voxelife_exporters.runtime.native import native

Floats = NDArray[np.float32]
Faces = NDArray[np.int32]
Vector = tuple[np.float32, np.float32, np.float32]

SAFE_SQUARES = np.float32(1e-30), np.float32(1e30)  # single precision is quicker, within this range


@native
def add_prisms(vertices: Floats, faces: Faces, total: NDArray[np.float64]) -> None:
    """Add to `total[0]` the signed volumes between the faces and the level of the first vertex."""
    level, volume = 3 * np.float64(vertices[0, 2]), 0.0
    for face in range(len(faces)):
        a, b, c = _corners(vertices, faces, face)
        x, y = np.float64(a[0]), np.float64(a[1])
        area = (b[0] - x) * (c[1] - y) - (b[1] - y) * (c[0] - x)
        volume += (np.float64(a[2]) + b[2] + c[2] - level) * area
    total[0] += volume / 6


@native
def fill_normals(vertices: Floats, faces: Faces, rim: float, normals: Floats) -> None:
    """Fill `normals`, which starts as zeros, as `Mesh.vertex_normals` describes."""
    for face in range(len(faces)):
        a, b, c = _corners(vertices, faces, face)
        x, y, z = _area(a, b, c)
        if a[2] <= rim and _unit((x, y, z))[2] < np.float32(-0.9):
            x, y, z = x * np.float32(1e-3), y * np.float32(1e-3), z * np.float32(1e-3)
        for corner in range(3):
            vertex = unsigned(faces[face, corner])
            normals[vertex, 0] += x
            normals[vertex, 1] += y
            normals[vertex, 2] += z
    for i in range(len(normals)):
        normals[i, 0], normals[i, 1], normals[i, 2] = _unit(_row(normals, i))


@native
def fill_stl(vertices: Floats, faces: Faces, records: NDArray[np.uint16]) -> None:
    """Fill STL's 50-byte records, given as (faces, 25) little-endian 16-bit words."""
    for face in range(len(faces)):
        a, b, c = _corners(vertices, faces, face)
        record = records[face]
        _put(record, 0, _unit(_area(a, b, c)))
        _put(record, 6, a)
        _put(record, 12, b)
        _put(record, 18, c)
        record[24] = 0


def _put(record: NDArray[np.uint16], at: int, vector: Vector) -> None:
    for axis in range(3):
        bits = np.float32(vector[axis]).view(np.uint32)
        record[at + 2 * axis], record[at + 2 * axis + 1] = bits, bits >> 16


def _row(points: Floats, number: int) -> Vector:
    i = unsigned(number)
    return points[i, 0], points[i, 1], points[i, 2]


def _corners(vertices: Floats, faces: Faces, face: int) -> tuple[Vector, Vector, Vector]:
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    return _row(vertices, a), _row(vertices, b), _row(vertices, c)


def _area(a: Vector, b: Vector, c: Vector) -> Vector:
    ux, uy, uz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    vx, vy, vz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


def _unit(vector: Vector) -> Vector:
    x, y, z = vector
    square = x * x + y * y + z * z
    if SAFE_SQUARES[0] < square < SAFE_SQUARES[1]:
        scale = np.float32(1) / np.sqrt(square)
        return x * scale, y * scale, z * scale
    u, v, w = np.float64(x), np.float64(y), np.float64(z)
    length = max(np.sqrt(u * u + v * v + w * w), 1e-300)
    return np.float32(u / length), np.float32(v / length), np.float32(w / length)
