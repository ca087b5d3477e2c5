"""Cubes that overlap a little, so that an edge or corner contact is real material.

Along each axis, thin joints alternate with the cores of cells, and a joint is solid if any cell
beside it is alive. No two solid boxes of that lattice touch by an edge or corner alone, so its
exposed faces are a valid solid.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxelife.forms.isosurface.bricks import BELOW, Bricks, Places, mesh_batches
from voxelife.forms.isosurface.weld import GridMesh, Patch, site_keys

SIDE = 8
NODES = 2 * SIDE + 1  # corners of the lattice along one side of a brick
STRIDES = np.array([NODES * NODES, NODES, 1])


def cube_patches(cells: NDArray[np.int32], overlap: float) -> Iterator[Patch]:
    bricks = Bricks(cells, SIDE)

    def patch(places: Places) -> Patch:
        return _patch(_lattice(bricks.windows(places, (1, 1, 1))[:, 1:, 1:, 1:]), places, overlap)

    return mesh_batches(bricks.and_neighbours(BELOW), NODES**3, patch)


def _lattice(windows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the lattice of solid boxes, with cores at even indices and joints at odd ones."""
    cell = np.arange(NODES)
    for axis in (1, 2, 3):
        windows = windows.take(cell // 2, axis) | windows.take((cell + 1) // 2, axis)
    return windows


def _patch(solid: NDArray[np.uint8], places: Places, overlap: float) -> Patch:
    """Mesh the exposed faces. Node i lies just before box i along each axis."""
    quads = np.concatenate([_quads(solid, axis) for axis in range(3)])
    used = np.zeros(solid.size, bool)
    used[quads] = True
    nodes = np.flatnonzero(used)
    number = np.empty(solid.size, np.int32)
    number[nodes] = np.arange(len(nodes))
    brick, *local = np.unravel_index(nodes, solid.shape)
    sites = places[brick].T * 2 * SIDE + local
    points = (sites - 1) // 2 + 0.5 + np.where(sites % 2, -overlap, overlap)
    faces = number[quads][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    seam = np.flatnonzero((np.array(local) % (2 * SIDE) == 0).any(axis=0))
    surface = GridMesh(np.ascontiguousarray(points.T, np.float32), faces)
    return Patch(surface, seam, site_keys(*sites[:, seam]), int(places[0, 0]) * 2 * SIDE)


def _quads(solid: NDArray[np.uint8], axis: int) -> NDArray[np.intp]:
    """Return the four nodes of each exposed face across `axis`, anticlockwise from outside."""
    ahead = (slice(None), *(slice(1, None) if a == axis else slice(-1) for a in range(3)))
    exposed = np.zeros(solid.shape, bool)
    exposed[:, :-1, :-1, :-1] = solid[:, :-1, :-1, :-1] != solid[ahead]
    boxes = np.flatnonzero(exposed)
    across, u, v = np.roll(STRIDES, -axis)
    rings = across + np.array([[0, v, u + v, u], [0, u, u + v, v]])
    quads: NDArray[np.intp] = boxes[:, None] + rings[solid.reshape(-1)[boxes]]
    return quads
