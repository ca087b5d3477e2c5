"""Distances between the sites of a square or hexagonal grid whose cells need not be cubes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Lattice
from voxelife.geometry.placement.transform import ROW_PITCH, Triple

# The rows and columns from a site to those that share a wall with it.
BESIDE = {
    "square": [(0, 1), (1, 0), (0, -1), (-1, 0)],
    "hexagonal": [(0, 1), (1, 0), (1, 1), (0, -1), (-1, 0), (-1, -1)],
}


def beside(flags: NDArray[np.bool_], lattice: Lattice) -> NDArray[np.bool_]:
    """Return the `[z, y, x]` sites that share a wall with a flagged one. The box wraps around."""
    found = np.zeros_like(flags)
    for step in BESIDE[lattice]:
        found |= np.roll(flags, step, axis=(1, 2))
    return found


def nearest_targets(
    targets: NDArray[np.bool_], cell: Triple, lattice: Lattice
) -> Iterator[tuple[NDArray[np.float64], tuple[NDArray[np.int32], ...]]]:
    """Yield, for each layer, each site's distance to the nearest target, and that one's z, y, x."""
    from scipy.ndimage import distance_transform_edt

    layers, rows, columns = targets.shape
    y, x = np.indices((rows, columns))
    spacing = [cell[2], cell[1] * ROW_PITCH[lattice], cell[0]]
    if lattice == "hexagonal":  # its sites are every other site of a grid of half the width
        x, spacing[2] = 2 * x + rows - 1 - y, cell[0] / 2
    others = np.ones((layers, rows, x.max() + 1), bool)
    others[:, y, x] = ~targets
    # Rounding picks among targets that are equally near, so it must not depend on the scale.
    ratios = np.divide(spacing, min(spacing)).round(9)
    nearest = distance_transform_edt(others, ratios, return_distances=False, return_indices=True)
    for z in range(layers):
        layer, row, column = found = nearest[:, z, y, x]
        steps = zip(found, (z, y, x), spacing, strict=True)
        distances = np.sqrt(sum(((there - here) * side) ** 2 for there, here, side in steps))
        if lattice == "hexagonal":
            column = (column + row - rows + 1) // 2
        yield distances, (layer, row, column)
