"""Finds the sites of a drawing's grid that lie inside an envelope."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import SizeError
from voxelife.core.limits import MAX_LAYERS, require_within
from voxelife.core.pattern import Pattern
from voxelife.core.stack import Lattice
from voxelife.core.voxels import Voxels
from voxelife.engines.envelope import MAX_SITES
from voxelife.engines.patterns.drawing import ADVICE, DrawingGrid, Sites
from voxelife.engines.patterns.soup import Soup
from voxelife.engines.skin import Solid
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.lattice_distance import beside
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.meshes.voxelise import (
    NUDGE,
    Shape,
    clear_of_surface,
    voxelise,
    winding_numbers,
)

LEVEL = 0.02  # the most slope of a level face


def centred(grid: DrawingGrid, solid: HalfEdgeMesh, soup: Soup | None) -> DrawingGrid:
    """Return `grid`, moved in plan so that a symmetric solid has symmetric sites.

    The middle is on a cell or between cells: whichever suits a symmetric `soup`, or else the walls.
    """
    low, high = solid.vertices[:, :2].min(axis=0), solid.vertices[:, :2].max(axis=0)
    if grid.lattice == "hexagonal":  # a triangle's centre is not that of its box
        corners = solid.vertices[solid.faces] - solid.vertices[0]
        centre = np.average(corners.sum(axis=1) / 4, axis=0, weights=np.linalg.det(corners))
        return replace(grid, origin=np.append((centre + solid.vertices[0])[:2], grid.origin[2]))
    across = np.ceil((high - low) / grid.cell[:2] - 1e-3)
    if soup and soup.symmetry != "none":  # a soup is square
        across[:] = soup.size or across.max()
    first = (low + high - (across - 1) * grid.cell[:2]) / 2
    return replace(grid, origin=np.append(first, grid.origin[2]))


def centred_soup(soup: Pattern, grid: DrawingGrid, room: Voxels, on_ground: bool) -> Sites:
    """Return the corner for a soup's live cells that puts its middle on the axes of `room`."""
    sites = np.argwhere(room.cells[:1] if on_ground else room.cells) + room.corner
    live = np.pad(soup.sites, [(0, 0), (3 - soup.sites.shape[1], 0)])
    middle = (sites.min(axis=0) + sites.max(axis=0)) / 2
    if grid.lattice == "hexagonal":  # only every other row has a site on an upright axis
        mean = sites.mean(axis=0)
        near = np.indices((1, 3, 3)).reshape(3, -1).T + np.rint(mean - [0, 1, 1])
        middle = near[(np.abs(grid.centres(near - mean)) @ [10, 1]).argmin()]
    own = (max(soup.extent) - 1) / 2 - live.min(axis=0)
    return np.asarray(np.floor(middle - own + 0.5), np.int64)


def envelope_sites(
    solid: HalfEdgeMesh, grid: DrawingGrid, margin: float, on_ground: bool
) -> tuple[Voxels, Solid]:
    """Return the sites that are inside a mended mesh by `margin`, and all that are inside it.

    The floor needs no margin.
    """
    import shapely

    vertices = grid.in_cells(solid.vertices)
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    plan = grid.sites_around(shapely.box(*low[:2], *high[:2]))
    first = 0 if on_ground else int(np.floor(low[2] + 1e-4))
    layers = max(int(np.ceil(high[2])) - first, 1)
    require_within(layers, MAX_LAYERS, "layers in the envelope", ADVICE)
    require_within(layers * len(plan), MAX_SITES, "cells in the envelope", ADVICE)

    # Rounding puts a wall that was drawn through a row of centres exactly on it.
    vertices = vertices.astype(np.float32) - np.array([0, 0, first + 0.5])
    _, rows, columns = (plan[-1] - plan[0] + 1).tolist()
    shape = layers, rows, columns
    points, corner = grid.to_lattice(vertices) - plan[0, ::-1], plan[0] + [first, 0, 0]
    cells = voxelise(points, solid.faces, shape)
    below, above = (cells & one for one in _at_level_faces(solid, points, shape))
    whole = Solid(Voxels(cells, corner), below, above, grid.cell, grid.lattice)
    if margin:
        clear = clear_of_surface(vertices, solid.faces, grid.centres(plan), layers, margin)
        cells = cells & clear.reshape(shape)
    if not cells.any():
        raise SizeError("no cell fits inside the envelope; set a smaller placement.cell")
    used = [np.flatnonzero(cells.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    box = tuple(slice(axis[0], axis[-1] + 1) for axis in used)
    return Voxels(cells[box], corner + [axis[0] for axis in used]), whole


def dilated(sites: Voxels, lattice: Lattice, on_ground: bool) -> Voxels:
    """Return `sites` with their neighbours outside, so that a trim cuts through whole cells."""
    cells = np.pad(sites.cells, 1)
    cells[2:] |= cells[1:-1]
    if not on_ground:
        cells[:-2] |= cells[1:-1]
    cells |= beside(cells, lattice)
    first = int(on_ground)
    return Voxels(cells[first:], sites.corner - np.array([1 - first, 1, 1]))


def _at_level_faces(solid: HalfEdgeMesh, points: Points, shape: Shape) -> list[NDArray[np.bool_]]:
    """Return the sites just above a level floor, and those just under a level roof."""
    a, b, c = solid.vertices[solid.faces.T]
    normals, (layers, rows, columns) = np.cross(b - a, c - a), shape
    rays = (points + NUDGE)[:, [1, 0, 2]]
    found = []
    for sign in (-1, 1):
        faces = solid.faces[np.hypot(*normals[:, :2].T) < LEVEL * sign * normals[:, 2]]
        crossed = winding_numbers(rays, faces, (rows, columns, layers + 1))
        is_next = np.diff(crossed, prepend=np.int8(0)).transpose(2, 0, 1) != 0
        found.append(is_next[:-1] | is_next[1:])  # a face may pass through a layer's centres
    return found
