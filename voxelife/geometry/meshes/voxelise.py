"""Find which points of a grid lie inside a mesh.

Vertices are measured in cells, so the grid's points are the whole numbers from 0. A ray runs along
each row of points, and counts the faces through which it enters and leaves the solid.
"""

import math
from functools import lru_cache, reduce
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.shells import label_shells
from voxelife.geometry.meshes.slicing import islands, solid_of
from voxelife_exporters.model.vectors import Point, area_vector, minus, triangle
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import track

if TYPE_CHECKING:
    from manifold3d import CrossSection

Floats = NDArray[np.float64]
Faces = NDArray[np.int32]
Shape = tuple[int, int, int]

NUDGE = np.array([1.37e-9, 2.71e-9, 0])  # cells; uneven, so that no ray meets an edge
HAIRLINE = 1e-4  # cells
ASKEW = np.array([0.371, 0.613, 1])  # a direction that lies in no usual wall
ABOVE_FLOOR = 1e-4  # cells


def voxelise(vertices: Floats, faces: Faces, shape: Shape) -> NDArray[np.bool_]:
    """Return which `[z, y, x]` points are inside closed shells or on their walls.

    Overlaps are solid, and so is a hairline between shells. `mended` gives such shells.
    """
    layers, rows, columns = shape

    def inside(shift: Floats) -> NDArray[np.bool_]:
        points = (vertices + shift)[:, [1, 0, 2]]
        return np.asarray(
            winding_numbers(points, faces, (rows, columns, layers + 1))[..., :-1] != 0
        )

    solid = inside(HAIRLINE * ASKEW) & inside(-HAIRLINE * ASKEW)
    for signs in product((1, -1), (1, -1), (0,)):
        solid |= inside(NUDGE * signs)
    return np.ascontiguousarray(solid.transpose(2, 0, 1))


def winding_numbers(
    points: Floats, faces: Faces, shape: Shape, corner: Shape = (0, 0, 0)
) -> NDArray[np.int8]:
    """Return the winding number at each point of a box: 1 inside a valid solid, 0 outside.

    Rays run along the last axis, whose last point also counts the faces beyond it. A ray that
    meets an edge exactly misses it, so keep the vertices off whole numbers.
    """
    entries = np.zeros(shape, np.int8)
    _count_entries(entries, points, faces, np.array(corner, np.int64))
    return entries.cumsum(axis=2, dtype=np.int8)


def clear_of_surface(
    vertices: Floats, faces: Faces, plan: Floats, layers: int, margin: float
) -> NDArray[np.bool_]:
    """Return, per layer, which `plan` points are at least `margin` inside closed shells.

    The margin applies sideways and vertically, but not at the floor, half a cell under layer 0,
    nor at faces that are buried in another shell or lie against one.
    """
    import shapely
    from manifold3d import JoinType

    solid, levels = solid_of(vertices, faces, "the mesh"), np.unique(vertices[:, 2])
    may_touch = label_shells(len(vertices), faces).any()

    @lru_cache(maxsize=4 * math.ceil(margin) + 2)
    def section_at(height: float) -> "CrossSection":
        section = solid.slice(height)
        if not may_touch:
            return section
        # Close the hairlines that rounding leaves between shells, and change nothing else.
        closed = section
        if (np.abs(levels - height) < HAIRLINE).any():
            closed += solid.slice(height - HAIRLINE) ^ solid.slice(height + HAIRLINE)
        closed = closed.offset(HAIRLINE, JoinType.Miter).offset(-HAIRLINE, JoinType.Miter)
        is_changed = abs(_perimeter(closed) - _perimeter(section)) > 100 * HAIRLINE
        return closed if is_changed else section

    reach = np.linspace(-margin, margin, 2 * math.ceil(margin) + 1)
    clear = np.zeros((layers, len(plan)), bool)
    for layer in track(range(layers), "Filling the envelope", layers):
        heights = np.maximum(layer + reach, ABOVE_FLOOR - 0.5).tolist()
        section = reduce(lambda one, other: one ^ other, map(section_at, heights))  # intersection
        region = shapely.MultiPolygon(islands(section.offset(-margin)))
        shapely.prepare(region)
        clear[layer] = shapely.intersects_xy(region, plan)
    return clear


def _perimeter(section: "CrossSection") -> float:
    sides = (ring - np.roll(ring, 1, axis=0) for ring in section.to_polygons())
    return float(sum(np.linalg.norm(each, axis=1).sum() for each in sides))


def whole_numbers(low: float, high: float, count: int) -> range:
    """Return the integers from `low` to `high` that are also in `range(count)`."""
    return range(max(int(np.ceil(low)), 0), min(int(np.floor(high)) + 1, count))


@native
def _count_entries(
    entries: NDArray[np.int8], points: Floats, faces: Faces, corner: NDArray[np.int64]
) -> None:
    """At the first point past each crossing, add 1 if the ray enters there, and −1 if it leaves."""
    layers, rows, columns = entries.shape
    origin = float(corner[0]), float(corner[1]), float(corner[2])
    for face in range(len(faces)):
        a, b, c = triangle(points, faces, face)
        a, b, c = minus(a, origin), minus(b, origin), minus(c, origin)
        normal = area_vector(a, b, c)
        if normal[2] == 0:
            continue
        for i in whole_numbers(min(a[0], b[0], c[0]), max(a[0], b[0], c[0]), layers):
            for j in whole_numbers(min(a[1], b[1], c[1]), max(a[1], b[1], c[1]), rows):
                sides = _side(a, b, i, j), _side(b, c, i, j), _side(c, a, i, j)
                if min(sides) > 0 or max(sides) < 0:
                    depth = a[2] - (normal[0] * (i - a[0]) + normal[1] * (j - a[1])) / normal[2]
                    depth = min(max(depth, min(a[2], b[2], c[2])), max(a[2], b[2], c[2]))
                    k = int(np.ceil(min(max(depth, 0.0), columns - 1.0)))
                    entries[i, j, k] += 1 if normal[2] < 0 else -1


def _side(a: Point, b: Point, i: int, j: int) -> float:
    """Return a number that is positive if the ray through i, j passes left of the edge ab."""
    return (a[0] - i) * (b[1] - j) - (a[1] - j) * (b[0] - i)
