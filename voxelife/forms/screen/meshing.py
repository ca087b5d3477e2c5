"""Turns a flat plate with holes into a closed mesh that follows its placement."""

import numpy as np
import shapely
from numpy.typing import NDArray

from voxelife.forms.isosurface.weld import GridMesh
from voxelife.forms.screen.wall import FlatWall
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.mesh import Mesh, area_vectors, unit

TURNED_OVER = -0.9  # the cosine between a triangle's normal and the way out of the plate


def plate_surface(
    plates: list[shapely.Polygon],
    wall: FlatWall,
    steps: tuple[float, float],
    thickness: float,
    finest: float,
    *,
    creased: bool,
) -> GridMesh:
    """Return the plates in grid space, in tiles of `steps` cells. Points move by under `finest`.

    If `creased`, the tiles are square, and each is also divided along its rising diagonal.
    """
    units = 2 ** np.ceil(np.log2(max(wall.cell) / finest))  # whole numbers to a cell
    scale = units / np.array(wall.cell)
    corners = _triangles(
        shapely.transform(shapely.MultiPolygon(plates), lambda xy: xy * scale),
        units * np.array(steps),
        creased,
    )
    if wall.wraps:
        corners[..., 0] %= round(wall.size[0] * scale[0])
    keys, faces = np.unique(corners @ [1, 1j], return_inverse=True)
    flat, faces = np.column_stack([keys.real, keys.imag]) / scale, faces.reshape(-1, 3)
    count, (tails, heads) = len(flat), _rim(faces)
    sides = np.column_stack([heads, tails, tails + count, heads, tails + count, heads + count])
    points = np.vstack([wall.to_grid(flat, side * thickness / 2) for side in (1, -1)])
    every = np.vstack([faces, faces[:, ::-1] + count, sides.reshape(-1, 3)])
    return GridMesh(points.astype(np.float32), every.astype(np.int32))


def on_facets(points: Points, wall: FlatWall, step: float) -> Points:
    """Return the world positions of grid points, where each half of a creased tile is flat.

    On a tile that is warped, a thin triangle may stand on edge and cut through its neighbours.
    """
    plane = np.array([1, 0, 1])  # the depth is kept
    shares = (points + 0.5) / step % 1 * plane
    first = points - shares * step
    up, across = shares[:, :1], shares[:, 2:]
    middle = first + step * np.where(up > across, [1, 0, 0], [0, 0, 1])
    a, b, c = map(wall.transform.to_world, (first, middle, first + step * plane))
    return np.asarray(a + np.maximum(up, across) * (b - a) + np.minimum(up, across) * (c - b))


def is_folded(plate: Mesh) -> bool:
    """Return whether a bend within the plate's own plane has turned a triangle over.

    It then lies flat on its neighbours, where a search for crossings does not find it.
    """
    half, points = len(plate.vertices) // 2, plate.vertices.astype(float)
    is_back = plate.faces >= half
    faces = plate.faces[is_back.all(axis=1) | ~is_back.any(axis=1)]
    outward = points[faces[:, 0]] - points[(faces[:, 0] + half) % len(points)]
    return bool((np.vecdot(unit(area_vectors(points[faces])), unit(outward)) < TURNED_OVER).any())


def _triangles(
    plate: shapely.MultiPolygon, tile: NDArray[np.float64], creased: bool
) -> NDArray[np.float64]:
    """Return anticlockwise triangles with whole coordinates. None crosses the edge of a tile.

    Tiles let the mesh bend, and keep the time for triangulating in proportion to the area.
    """
    (left, low), (right, high) = np.reshape(plate.bounds, (2, 2)) + np.array([-tile, tile])
    xs, ys = (
        np.arange(a // n, b // n + 1) * n
        for a, b, n in ((left, right, tile[0]), (low, high, tile[1]))
    )
    lines = [[(x, low), (x, high)] for x in xs] + [[(left, y), (right, y)] for y in ys]
    if creased:
        rise = ys[-1] - ys[0]
        lines += [[(x, ys[0]), (x + rise, ys[-1])] for x in np.arange(xs[0] - rise, right, tile[0])]
    net = shapely.union(plate.boundary, shapely.multilinestrings(lines), grid_size=1)
    pieces = shapely.get_parts(shapely.polygonize([shapely.set_precision(net, 0)]))
    # Rounding may add or lose a sliver beside a tile's edge. Either way the outline stays closed.
    shapely.prepare(plate)
    inner = shapely.get_coordinates(shapely.point_on_surface(pieces))
    pieces = pieces[shapely.contains_xy(plate, *inner.T)]
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(pieces))
    corners = corners.reshape(-1, 4, 2)[:, :3]
    one, other = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    is_clockwise = one[:, 0] * other[:, 1] < one[:, 1] * other[:, 0]
    corners[is_clockwise] = corners[is_clockwise, ::-1]
    return corners


def _rim(faces: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the tails and heads of the edges that belong to only one triangle."""
    tails, heads, count = faces.ravel(), np.roll(faces, -1, axis=1).ravel(), faces.max() + 1
    edges, reverses = np.sort(tails * count + heads), heads * count + tails
    is_rim = edges.take(edges.searchsorted(reverses), mode="clip") != reverses
    return tails[is_rim], heads[is_rim]
