"""Sharpen the ridges of arches, which marching cubes cuts off with a strip of flat facets.

Points only slide along their edges of the grid, so the surface stays a valid solid.
"""

import numpy as np
from numpy.typing import NDArray

from voxelife.forms.isosurface.marching import CLEARANCE
from voxelife.forms.isosurface.weld import GridMesh
from voxelife.geometry.meshes.fans import faces_around_vertices
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.model.vectors import cross, dot, minus, triangle
from voxelife_exporters.runtime.compiling import jitted

SWEEPS = 8
STOPS = np.linspace(CLEARANCE, 1 - CLEARANCE, 9)
SLIDE_COST = 0.01  # overhanging area that a slide over a whole edge must save


def sharpen(surface: GridMesh, degrees: float) -> None:
    """Slide the points of a surface, marched with height first, so that fewer faces overhang."""
    users, starts = faces_around_vertices(Mesh(surface.points, surface.faces))
    _slide(surface.points, surface.faces, users, starts, np.sin(np.radians(degrees)))


@jitted
def _slide(
    points: NDArray[np.float32],
    faces: NDArray[np.int32],
    users: NDArray[np.int32],
    starts: NDArray[np.int32],
    limit: float,
) -> None:
    pending = np.ones(len(points), np.bool_)
    for _ in range(SWEEPS):
        for n in np.flatnonzero(pending):
            pending[n] = False
            around = users[starts[n] : starts[n + 1]]
            least = _overhang(points, faces, around, limit)
            if least == 0 or points[n, 0] <= 1:
                continue
            axis = np.abs(points[n] - np.rint(points[n])).argmax()
            was = best = points[n, axis]
            for stop in STOPS:
                points[n, axis] = np.floor(was) + stop
                slide = abs(points[n, axis] - was)
                cost = _overhang(points, faces, around, limit) + SLIDE_COST * slide
                if cost < least:
                    least, best = cost, points[n, axis]
            points[n, axis] = best
            if best != was:
                pending[faces[around].ravel()] = True


@jitted
def _overhang(
    points: NDArray[np.float32], faces: NDArray[np.int32], around: NDArray[np.int32], limit: float
) -> float:
    """Return the area of the overhanging faces. The worst overhangs count more."""
    total = 0.0
    for face in around:
        a, b, c = triangle(points, faces, face)
        normal = cross(minus(b, a), minus(c, a))
        area = np.sqrt(dot(normal, normal))
        if -normal[0] > limit * area and points[faces[face], 0].max() > 1:
            total += (area + (-normal[0] - limit * area) / (1 - limit)) / 2
    return total
