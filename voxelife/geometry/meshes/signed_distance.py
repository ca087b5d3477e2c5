"""The signed distance to a closed mesh, sampled on a grid near its surface."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.voxelise import whole_numbers, winding_numbers
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.model.vectors import Point, area_vector, cross, dot, minus, triangle, unit
from voxelife_exporters.runtime.native import native

Depths = NDArray[np.float32]
Triple = tuple[int, int, int]  # z, x, y

BAND = 2.0  # samples; depths are exact up to this, inside and out
HEIGHT_FIRST = [2, 0, 1]  # a rotation, not a reflection, so faces still point outward
# An irregular offset, so that no row of samples runs exactly along an edge.
GRID_OFFSET = np.array([0.0, 0.23137, 0.41719])


@dataclass(frozen=True)
class SampleGrid:
    """Samples `step` apart, indexed by z, x, y. Layer 0 lies just under the lowest point."""

    corner: NDArray[np.float64]  # of sample 0, 0, 0, as z, x, y
    step: float
    shape: Triple

    @classmethod
    def around(cls, bounds: NDArray[np.float64], step: float) -> Self:
        """Return a grid that covers `bounds` with a margin."""
        low, high = bounds[:, HEIGHT_FIRST]
        corner = low - step * (np.array([0.87659, 2, 2]) + GRID_OFFSET)
        layers, rows, columns = (np.ceil((high - corner) / step).astype(int) + 3).tolist()
        return cls(corner, float(step), (layers, rows, columns))

    def to_samples(self, points: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.ascontiguousarray((points[..., HEIGHT_FIRST] - self.corner) / self.step)

    def to_world(self, samples: NDArray[np.number]) -> NDArray[np.float64]:
        return np.asarray((samples * self.step + self.corner)[..., np.argsort(HEIGHT_FIRST)])


class Sampler:
    """Samples a mesh's depth (signed distance, positive inside), a few layers at a time."""

    def __init__(self, mesh: Mesh, grid: SampleGrid) -> None:
        self._points, self._faces, self._grid = grid.to_samples(mesh.vertices), mesh.faces, grid
        heights = self._points[:, 0][mesh.faces]
        self._low, self._high = heights.min(axis=1) - BAND, heights.max(axis=1) + BAND

    def plan_within(self, start: int, stop: int) -> NDArray[np.float64]:
        """Return the x and y, in samples, of the corners of all faces near these layers."""
        return self._points[self._near(start, stop).ravel(), 1:]

    def depths(self, corner: Triple, shape: Triple, margin: float = BAND) -> Depths:
        """Return the depths in a box, in samples. In plan, it must cover the mesh in its layers.

        Outside the solid, they stop at `margin`. A smaller one is quicker.
        """
        faces = self._near(corner[0], corner[0] + shape[0])
        outside = winding_numbers(self._points, faces, shape, corner) <= 0
        squared = np.where(outside, np.float32(margin**2), np.float32(BAND**2))
        _fill_distances(squared, self._points, faces, np.array(corner, np.int64))
        distances = np.sqrt(squared, out=squared)
        return np.negative(distances, out=distances, where=outside)

    def distance(self, sample: NDArray[np.integer]) -> float:
        """Return the exact distance from one sample to the surface, in samples."""
        squared = np.empty(1)
        _nearest(self._points - sample, self._faces, squared)
        return math.sqrt(squared[0])

    def windings(self) -> NDArray[np.int8]:
        """Return each sample's winding number: 1 inside a valid solid, and 0 outside it."""
        return winding_numbers(self._points, self._faces, self._grid.shape)

    def _near(self, start: int, stop: int) -> NDArray[np.int32]:
        return self._faces.compress((self._low < stop) & (self._high >= start), axis=0)


@native
def _fill_distances(
    squared: Depths,
    points: NDArray[np.float64],
    faces: NDArray[np.int32],
    corner: NDArray[np.int64],
) -> None:
    """Reduce each sample's squared distance to that of each face within `BAND` of it."""
    layers, rows, columns = squared.shape
    origin = float(corner[0]), float(corner[1]), float(corner[2])
    for face in range(len(faces)):
        a, b, c = triangle(points, faces, face)
        a, b, c = minus(a, origin), minus(b, origin), minus(c, origin)
        normal = area_vector(a, b, c)
        area = math.sqrt(dot(normal, normal))
        if area == 0:
            continue
        top, bottom = max(a[0], b[0], c[0]) + BAND, min(a[0], b[0], c[0]) - BAND
        left, right = min(a[1], b[1], c[1]) - BAND, max(a[1], b[1], c[1]) + BAND
        first, last = min(a[2], b[2], c[2]) - BAND, max(a[2], b[2], c[2]) + BAND
        for z in whole_numbers(bottom, top, layers):
            for x in whole_numbers(left, right, rows):
                off = normal[0] * (z - a[0]) + normal[1] * (x - a[1])
                low, high = first, last
                if normal[2] != 0:
                    pierced, spread = a[2] - off / normal[2], BAND * area / abs(normal[2])
                    low, high = max(low, pierced - spread), min(high, pierced + spread)
                if low > high:
                    continue  # for a face parallel to the row, they could overflow an integer
                for y in whole_numbers(low, high, columns):
                    height = (off + normal[2] * (y - a[2])) / area
                    if height * height < squared[z, x, y]:
                        here = float(z), float(x), float(y)
                        u, v, w = minus(a, here), minus(b, here), minus(c, here)
                        gap = squared_distance(u, v, w, normal, height)
                        squared[z, x, y] = min(squared[z, x, y], gap)


@native
def _nearest(
    points: NDArray[np.float64], faces: NDArray[np.int32], squared: NDArray[np.float64]
) -> None:
    """Store the squared distance from the origin to the nearest face."""
    least = np.inf
    for face in range(len(faces)):
        a, b, c = triangle(points, faces, face)
        normal = unit(area_vector(a, b, c))
        if dot(normal, normal) > 0:
            least = min(least, squared_distance(a, b, c, normal, dot(normal, a)))
    squared[0] = least


def squared_distance(a: Point, b: Point, c: Point, normal: Point, height: float) -> float:
    """Return the squared distance from the origin to a triangle whose plane is `height` away."""
    gap = np.inf
    for start, end in ((a, b), (b, c), (c, a)):
        if dot(cross(start, end), normal) < 0:
            side = minus(end, start)
            share = min(max(-dot(start, side) / dot(side, side), 0.0), 1.0)
            nearest = dot(start, start) + share * (2 * dot(start, side) + share * dot(side, side))
            gap = min(gap, nearest)
    return height * height if gap == np.inf else max(gap, 0.0)
