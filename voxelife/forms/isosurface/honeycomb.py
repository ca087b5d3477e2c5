"""Hexagonal prisms that overlap a little: the blocks of a hexagonal lattice.

As with cubes, each cell has a core, thin joints fill the rest, and a joint is solid if any cell
beside it is alive.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack
from voxelife.forms.isosurface.tiles import UNIT, Tile, tile_boundary, unique_sites
from voxelife.forms.isosurface.weld import GridMesh

# In order around a cell, as y, x: its neighbours, and the corners of a core of half its size.
AROUND = np.array([(0, 1), (1, 1), (1, 0), (0, -1), (-1, -1), (-1, 0)])
CORE = (AROUND + np.roll(AROUND, -1, axis=0)) * UNIT // 6
QUARTER = UNIT // 4


def honeycomb(stack: Stack, overlap: float) -> GridMesh:
    tiles = []
    for outline, beside in _outlines():
        for heights, levels in (((-QUARTER, QUARTER), (0,)), ((QUARTER, 3 * QUARTER), (0, 1))):
            tile = Tile.hull([(z, *corner) for z in heights for corner in outline])
            at = np.concatenate([stack.cells - (z, *cell) for z in levels for cell in beside])
            tiles.append((tile, unique_sites(stack, at)[0]))
    surface = tile_boundary(stack, tiles)
    centres = np.rint(surface.points)
    offsets = np.rint((surface.points - centres) * UNIT) / UNIT
    surface.points[:] = centres + offsets * 2 * (1 - 2 * overlap)
    return surface


def _outlines() -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Yield the plan of each kind of tile, and the cells that it touches."""
    own = np.zeros(2, np.int64)
    yield CORE, np.array([own])
    for i, cell in enumerate(AROUND[:3]):
        far = UNIT * cell + CORE[[i + 2, i + 3]]
        yield np.vstack([CORE[[i - 1, i]], far]), np.array([own, cell])
    for i in range(2):
        cells = np.array([own, AROUND[i], AROUND[i + 1]])
        yield UNIT * cells + CORE[[i, i + 2, i + 4]], cells
