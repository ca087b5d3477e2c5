"""Fill the boundary of a polysurface's face with triangles, adding no point to that boundary.

A boundary is a list of loops, the outer one first. A loop is a list of polylines, one for each
edge, which run end to end with the face on their left.
"""

import manifold3d
import numpy as np
import shapely
from numpy.typing import NDArray

from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.tessellation.nurbs import NurbsSurface, grid_of

Loops = list[list[Points]]

CLEARANCE = 0.4  # squares of the grid, between the boundary and the nearest whole square
MAX_MISS = 0.01  # of the object's size, between an edge and the surface that it lies on


def flat_triangles(loops: Loops) -> Points:
    rings = [np.concatenate([line[:-1] for line in loop]) for loop in loops]
    outer = rings[0] - rings[0][0]
    normal = np.cross(outer, np.roll(outer, -1, axis=0)).sum(axis=0)
    if not normal.any():
        return np.empty((0, 3, 3))
    across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
    axes = np.array([across, np.cross(normal, across)])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    flat = [(ring - rings[0][0]) @ axes.T for ring in rings]
    return np.asarray(np.concatenate(rings)[manifold3d.triangulate(flat, allow_convex=False)])


def curved_triangles(surface: NurbsSurface, loops: Loops) -> Points:
    """Take the grid's squares that are well inside, and triangulate the band round them."""
    rings = [_ring(surface, loop) for loop in loops]
    outer, *holes = (places for places, _ in rings)
    region = shapely.Polygon(outer, holes)
    if not (region.is_valid and region.exterior.is_ccw):
        raise ValueError("the boundary crosses itself")
    corners = grid_of(*(np.arange(side, dtype=float) for side in surface.shape)).reshape(-1, 2)
    inner = region.buffer(-CLEARANCE)
    shapely.prepare(inner)
    squares = np.asarray(shapely.box(*corners.T, *(corners + 1).T))
    whole = shapely.contains(inner, squares)
    band = region.difference(shapely.coverage_union_all(squares[whole]))
    pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(band))
    filling = shapely.get_coordinates(shapely.orient_polygons(pieces)).reshape(-1, 4, 2)[:, :3]
    halves = corners[whole, None, None] + [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]]
    wanted = np.concatenate([filling, halves.reshape(-1, 3, 2)]).reshape(-1, 2)
    # The boundary keeps the edges' own points, which the neighbouring faces share.
    known, exact = (np.concatenate(parts) for parts in zip(*rings, strict=True))
    keys, index = np.unique(np.concatenate([known, wanted]) @ [1, 1j], return_inverse=True)
    points = surface.at(np.stack([keys.real, keys.imag], axis=-1))
    points[index[: len(known)]] = exact
    return points[index[len(known) :]].reshape(-1, 3, 3)


def placed_on(surface: NurbsSurface, lines: list[Points]) -> list[Points]:
    """Return the grid coordinates of each polyline in a boundary."""
    places, gaps = surface.places_of(np.concatenate(lines))
    if not gaps.max() <= MAX_MISS * surface.tolerance.size:
        raise ValueError("an edge is not on its surface")
    starts = np.cumsum([len(line) for line in lines])[:-1]
    parts = zip(np.split(places, starts), np.split(gaps, starts), strict=True)
    return [_settled(surface, part, surface.tolerance.noise + 2 * gap.max()) for part, gap in parts]


def _settled(surface: NurbsSurface, places: Points, noise: float) -> Points:
    """Choose one place for each point that has several: on a pole, or on a seam."""
    points = surface.at(places)

    def stays(axis: int, value: float) -> NDArray[np.bool_]:
        moved = places.copy()
        moved[:, axis] = value
        return np.asarray(np.linalg.norm(surface.at(moved) - points, axis=1) <= noise)

    seams = []
    for axis, side in enumerate(surface.shape):
        low = stays(axis, 0)
        pole = low & stays(axis, side / 3) & stays(axis, side * 2 / 3)
        seam = low & surface.closed[axis] & (np.abs(places[:, axis] / side - 0.5) > 0.4)
        if len(sure := np.flatnonzero(~(pole | seam))):
            ranks = np.interp(np.arange(len(places)), sure, np.arange(len(sure)))
            beside = places[sure[ranks.round().astype(int)], axis]
            edge = np.where(beside > side / 2, side, 0)
            places[:, axis] = np.select([pole, seam], [beside, edge], places[:, axis])
        elif surface.closed[axis]:
            seams.append(axis)
    for axis in seams:  # the line runs along the seam, and has the face on its left
        is_rising = places[-1, 1 - axis] > places[0, 1 - axis]
        places[:, axis] = surface.shape[axis] if is_rising == (axis == 0) else 0
    return places.round(6)


def _ring(surface: NurbsSurface, loop: list[Points]) -> tuple[Points, Points]:
    """Return a loop's grid coordinates, and the point that stands at each."""
    placed = placed_on(surface, loop)
    places, points = [], []
    for line, here, following in zip(loop, placed, [*placed[1:], placed[0]], strict=True):
        # Between two edges, the loop may run along a pole, where all places are one point.
        steps = np.abs(following[0] - here[-1]).max()
        pole = np.linspace(here[-1], following[0], int(np.ceil(steps - 0.01)), endpoint=False)
        places += [here[:-1], pole]
        points += [line[:-1], line[-1:].repeat(len(pole), axis=0)]
    return np.concatenate(places), np.concatenate(points)
