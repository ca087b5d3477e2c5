"""Uses the voxels of a `.vox` file as an envelope: one voxel is one cell, whatever its size."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from voxelife.core.limits import require_within
from voxelife.core.stack import Lattice, Stack
from voxelife.core.voxels import Voxels
from voxelife.engines.envelope import MAX_SITES
from voxelife.engines.patterns.drawing import DrawingGrid
from voxelife.engines.skin import Solid
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.placement.scale import desk_cell, triple
from voxelife.pipeline.recipe import Recipe

LEVEL = 0.4  # the most by which the layer under a level roof is larger, as a share


def grid_for(envelope: Stack, recipe: Recipe, lattice: Lattice) -> DrawingGrid:
    """Return the grid to use if nothing is drawn. By default it gives a desk-sized model."""
    cell = recipe.placement.cell or desk_cell(max(envelope.shape), recipe.units)
    return DrawingGrid(np.zeros(3), triple(cell), lattice)


def voxels_on(grid: DrawingGrid, envelope: Stack, drawn: list[Points]) -> tuple[Voxels, Solid]:
    """Stand the envelope on the ground, centred on the `drawn` points, or else on the origin."""
    sites = envelope.cells.astype(np.int64)
    if grid.lattice == "hexagonal":  # undo the lean of the rows
        sites[:, 2] += sites[:, 1] // 2
    shape = sites.max(axis=0) + 1
    require_within(prod(shape.tolist()), MAX_SITES, "cells in the envelope", "use a smaller model")
    cells = np.zeros(shape, bool)
    cells[tuple(sites.T)] = True
    points = grid.in_cells(np.concatenate(drawn or [grid.origin[None]]))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    corner = middle - np.append(grid.centres((shape[None] - 1) / 2), middle[2])
    voxels = Voxels(cells, grid.nearest(corner[None])[0])
    below, above = _level_roofs(cells[::-1])[::-1], _level_roofs(cells)
    return voxels, Solid(voxels, below, above, grid.cell, grid.lattice)


def _level_roofs(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the roofs that are not much smaller than the layer beneath, as a dome's last is."""
    roofs = cells.copy()
    roofs[:-1] &= ~cells[1:]
    areas, steps = cells.sum(axis=(1, 2)), roofs.sum(axis=(1, 2))
    roofs[1:][steps[:-1] > LEVEL * areas[1:]] = False
    return roofs
