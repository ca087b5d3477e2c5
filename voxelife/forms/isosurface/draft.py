"""The draft: marching cubes straight on the cells, so its pieces and voids are exactly theirs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxelife.forms.isosurface.bricks import BELOW, Bricks, Places, mesh_batches
from voxelife.forms.isosurface.marching import Samples, march
from voxelife.forms.isosurface.sweep import sweep_planes
from voxelife.forms.isosurface.weld import GridMesh, Patch, weld
from voxelife_exporters.model.mesh import bounding_box

SIDE = 16
MANY_CELLS = 150_000  # above this, the compiled sweep saves more time than it takes to load
WORKING_PLANES = 50  # the sweep's scratch memory, in planes of a byte a site
MAX_SITES_PER_CELL = 200  # in an emptier box, bricks cost less than a sweep
# From a live centre to the surface, by how crowded the two ends of the edge are (0 to 128).
# Hollows fill in and bumps sink, but never so far that a corner contact grows thin.
REACH = np.clip(0.6 + 1.1 * (np.arange(129) / 128 - 0.42), 0.55, 0.9).astype(np.float32)


def draft(cells: NDArray[np.int32]) -> GridMesh:
    if len(cells) >= MANY_CELLS:
        layers, rows, columns = np.ptp(bounding_box(cells), axis=0) + 5
        if (layers + WORKING_PLANES) * rows * columns <= MAX_SITES_PER_CELL * len(cells):
            return sweep_planes(cells, _blur, REACH)
    return weld(draft_patches(cells))


def draft_patches(cells: NDArray[np.int32]) -> Iterator[Patch]:
    bricks = Bricks(cells, SIDE)

    def patch(places: Places) -> Patch:
        windows = bricks.windows(places, (2, 2, 2))[:, 1:, 1:, 1:]
        used = np.asarray(windows[:, 1:-1, 1:-1, 1:-1].any(axis=(1, 2, 3)))
        used[0] = True  # a patch needs a brick, if only an empty one
        return _patch(windows[used], places[used])

    return mesh_batches(bricks.and_neighbours(BELOW), (SIDE + 1) ** 3, patch)


def _patch(windows: NDArray[np.uint8], places: NDArray[np.int64]) -> Patch:
    crowding = _blur(windows).reshape(-1)

    def crossing(inner: Samples, outer: Samples) -> NDArray[np.float32]:
        return REACH.take(crowding.take(inner) + crowding.take(outer))

    return march(np.ascontiguousarray(windows[:, 1:-1, 1:-1, 1:-1]), crossing, places, 1)


def _blur(windows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Convolve with 1, 2, 1 along each axis (sum 64). The result loses the outer cells."""
    for _ in range(2):
        windows = windows[:, :-1] + windows[:, 1:]
        windows = windows[:, :, :-1] + windows[:, :, 1:]
        windows = windows[..., :-1] + windows[..., 1:]
    return windows
