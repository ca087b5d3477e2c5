"""Compiled marching cubes, for a large and crowded stack. It sweeps whole planes.

Points are numbered plane by plane. So once each plane's are counted, any run of planes can be
meshed by itself, straight into its place. Loops first list their work and then do it, to avoid
branch mispredictions.
"""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy import uint64 as unsigned  # an unsigned index needs no check for a negative value
from numpy.typing import NDArray

from voxelife.core.limits import MAX_TRIANGLES, require_within, require_within_budget
from voxelife.forms.isosurface.cases import MAX_CUBE_TRIANGLES, cases_of, triangle_table
from voxelife.forms.isosurface.marching import CLEARANCE
from voxelife.forms.isosurface.weld import GridMesh, concatenated
from voxelife_exporters.model.mesh import bounding_box
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import track
from voxelife_exporters.runtime.threads import in_parallel

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Field = NDArray[np.float64]

RUN = 1 << 19  # samples meshed at once
SLOT_BITS = 11  # hold a triangle's row in the table


def sweep_planes(cells: Numbers, blur: Callable[[Bytes], Bytes], reach: Floats) -> GridMesh:
    """Mesh the cells. Points lie `reach[blur(inner) + blur(outer)]` along their edges."""
    low, high = bounding_box(cells).astype(np.int64) + np.array([[-2], [3]])
    volume = np.zeros(high - low, np.uint8)
    _fill(cells, low, volume)
    planes, rows, columns = len(volume) - 3, volume.shape[1] - 2, volume.shape[2] - 2
    runs = _runs(planes, rows * columns)

    def cases(first: int, stop: int) -> Bytes:
        return np.asarray(cases_of(volume[None, first + 1 : stop + 2, 1:, 1:])[0])

    sizes = in_parallel(lambda run: _size(cases(*run)), runs)
    point_starts, face_starts = np.cumsum([(0, 0), *sizes], axis=0).T.tolist()
    require_within(face_starts[-1], MAX_TRIANGLES, "triangles", "use fewer cells")
    require_within_budget("triangles", face_starts[-1])
    points = np.empty((point_starts[-1], 3), np.float32)
    faces = np.empty((face_starts[-1], 3), np.int32)

    def mesh(run: int) -> None:
        (first, stop), start = runs[run], point_starts[run]
        own = GridMesh(points[start : point_starts[run + 1]], faces[face_starts[run] :])
        edges = _fill_run(own, cases(first, stop + 1), low + np.array([first + 1, 1, 1]), start)
        crowding = blur(volume[None, first : stop + 3]).ravel()
        _slide_by_table(own.points, edges, crowding, rows, columns, np.array([1 - reach, reach]))

    for _ in track(in_parallel(mesh, range(len(runs))), "Meshing", len(runs)):
        pass
    return GridMesh(points, faces)


def sweep_field(
    planes: Callable[[int, int], Field], shape: tuple[int, ...], corner: Longs, detail: int
) -> GridMesh:
    """Mesh the samples that are above zero, given a function for any run of their planes.

    Along each axis, the first sample and the last two must be outside. `corner` is the position of
    the first, counted in samples.
    """
    runs = _runs(shape[0] - 2, shape[1] * shape[2])

    def mesh(run: tuple[int, int]) -> GridMesh:
        field = planes(run[0], run[1] + 2)
        inside = np.zeros((len(field), shape[1] + 1, shape[2] + 1), bool)
        np.greater(field, 0, out=inside[:, :-1, :-1])  # so that each sample has a cube
        cases = cases_of(inside.view(np.uint8)[None])[0]
        points, faces = _size(cases[:-1])
        own = GridMesh(np.empty((points, 3), np.float32), np.empty((faces, 3), np.int32))
        edges = _fill_run(own, cases, corner + np.array([run[0], 0, 0]), 0)
        _slide_to_zero(own.points, edges, field.ravel(), *shape[1:])
        np.divide(own.points, np.float32(detail), out=own.points)
        return own

    def renumbered() -> Iterator[GridMesh]:
        count = 0
        for own in track(in_parallel(mesh, runs), "Meshing", len(runs)):
            yield GridMesh(own.points, np.add(own.faces, count, out=own.faces))
            count += len(own.points)

    return concatenated(renumbered())


def _runs(planes: int, samples_each: int) -> list[tuple[int, int]]:
    """Return the first plane of each run that is meshed at once, and the plane after its last."""
    thickness = max(RUN // samples_each, 4)
    return [(first, min(first + thickness, planes)) for first in range(0, planes, thickness)]


def _size(cases: Bytes) -> tuple[int, int]:
    """Return the numbers of points and faces that these cubes give."""
    faces, points = divmod(_total(cases.ravel(), _points_and_faces()), 2**32)
    return points, faces


@cache
def _points_and_faces() -> Longs:
    cuts = sum((np.arange(256) ^ np.arange(256) >> corner) & 1 for corner in (1, 2, 4))
    return np.asarray(cuts + (triangle_table()[0].astype(np.int64) << 32))


def _fill_run(own: GridMesh, cases: Bytes, corner: Longs, first_point: int) -> Longs:
    """Fill a run's faces, and put each point at the lower end of its edge. Return those edges.

    An edge holds its lower sample, then a bit for whether that is inside, and two for its axis.
    """
    _, rows, columns = cases.shape
    edges = np.empty(len(own.points), np.int64)
    numbers = np.empty(6 * rows * columns, np.int32)
    lists = np.empty((2, MAX_CUBE_TRIANGLES * (columns + 1)), np.int64)
    tables = triangle_table()[0], _lookups(rows, columns)
    _march(cases, corner, *tables, numbers, lists, own.points, edges, first_point, own.faces)
    return edges


def _lookups(rows: int, columns: int) -> Longs:
    """Return the offsets of each triangle's corners in `numbers`, for even and odd planes."""
    axis, dz, dy, dx = triangle_table()[1].reshape(-1, 3, 4).astype(np.int64).transpose(2, 0, 1)
    return np.array([(((dz + odd) % 2 * 3 + axis) * rows + dy) * columns + dx for odd in (0, 1)])


@native
def _fill(cells: Numbers, low: Longs, volume: Bytes) -> None:
    for i in range(len(cells)):
        volume[cells[i, 0] - low[0], cells[i, 1] - low[1], cells[i, 2] - low[2]] = 1


@native
def _total(cases: Bytes, values: Longs) -> int:
    total = 0
    for i in range(len(cases)):
        total += values[cases[i]]
    return total


@native
def _march(
    cases: Bytes,
    corner: Longs,
    counts: Bytes,
    lookups: Longs,
    numbers: Numbers,
    lists: Longs,
    points: Floats,
    edges: Longs,
    first_point: int,
    faces: Numbers,
) -> None:
    """Mesh all planes of `cases` but the last, whose points are only numbered.

    `numbers` holds two planes' worth, for each axis. `lists` are room for one row's work.
    """
    planes, rows, columns = cases.shape
    point, face, mixed, listed = 0, 0, lists[0], lists[1]
    for z in range(planes):
        for y in range(rows):
            row, start = cases[z, y], (z * rows + y) * columns
            cubes = mixed[: _list_mixed(row, mixed)]
            for axis in range(3):
                cut = _list_cut_edges(row, cubes, 4 >> axis, listed)
                first = ((z % 2 * 3 + axis) * rows + y) * columns
                for i in range(cut):
                    numbers[unsigned(first + listed[i])] = first_point + point + i
                for i in range(cut if z + 1 < planes else 0):
                    x, new = listed[i], unsigned(point + i)
                    points[new, 0], points[new, 1] = corner[0] + z, corner[1] + y
                    points[new, 2] = corner[2] + x
                    edges[new] = (start + x) * 8 + (row[unsigned(x)] & 1) * 4 + axis
                point += cut
        for y in range(rows if z else 0):
            row = cases[z - 1, y]
            found = _list_triangles(row, mixed[: _list_mixed(row, mixed)], counts, listed)
            lookup = lookups[(z - 1) % 2]
            for i in range(found):
                cube, slot = y * columns + (listed[i] >> SLOT_BITS), listed[i] & 2**SLOT_BITS - 1
                for end in range(3):
                    faces[unsigned(face + i), end] = numbers[unsigned(cube + lookup[slot, end])]
            face += found


@native
def _slide_by_table(
    points: Floats, edges: Longs, crowding: Bytes, rows: int, columns: int, shares: Floats
) -> None:
    for i in range(len(edges)):
        lower, upper, rises, axis = _ends(edges[i], rows, columns)
        points[i, axis] += shares[rises, crowding[lower] + crowding[upper]]


@native
def _slide_to_zero(points: Floats, edges: Longs, field: Field, rows: int, columns: int) -> None:
    least, most = np.float32(CLEARANCE), np.float32(1 - CLEARANCE)
    for i in range(len(edges)):
        lower, upper, rises, axis = _ends(edges[i], rows, columns)
        inner, outer = (field[lower], field[upper]) if rises else (field[upper], field[lower])
        share = min(max(np.float32(inner / (inner - outer)), least), most)
        points[i, axis] += share if rises else np.float32(1) - share


def _ends(edge: int, rows: int, columns: int) -> tuple[unsigned, unsigned, unsigned, unsigned]:
    """Return an edge's lower and upper samples, whether the lower is inside, and its axis."""
    lower, axis = edge >> 3, edge & 3
    step = rows * columns if axis == 0 else columns if axis == 1 else 1
    return unsigned(lower), unsigned(lower + step), unsigned(edge >> 2 & 1), unsigned(axis)


def _list_mixed(row: Bytes, listed: Longs) -> int:
    """List the cubes that are neither empty nor full."""
    count = 0
    for x in range(len(row)):
        listed[unsigned(count)] = x
        count += (row[x] + 1) & 254 != 0
    return count


def _list_cut_edges(row: Bytes, cubes: Longs, far_corner: int, listed: Longs) -> int:
    """List the cubes whose first corner is unlike their `far_corner`."""
    count = 0
    for i in range(len(cubes)):
        listed[unsigned(count)] = x = cubes[i]
        count += (row[unsigned(x)] ^ row[unsigned(x)] >> far_corner) & 1
    return count


def _list_triangles(row: Bytes, cubes: Longs, counts: Bytes, listed: Longs) -> int:
    """List each triangle as its cube and its row in the table."""
    count = 0
    for i in range(len(cubes)):
        case = row[unsigned(cubes[i])]
        first = (cubes[i] << SLOT_BITS) + case * MAX_CUBE_TRIANGLES
        for triangle in range(MAX_CUBE_TRIANGLES):
            listed[unsigned(count + triangle)] = first + triangle
        count += counts[case]
    return count
