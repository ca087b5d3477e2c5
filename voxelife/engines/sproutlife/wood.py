"""Wood: the cells that thicken a trunk or a limb, by the load that it carries."""

import numpy as np
from scipy import ndimage
from scipy.signal import fftconvolve

from voxelife.engines.sproutlife.stalks import Flags, Floats, near

LOAD = 300  # the cells that a limb of radius 1 carries; the load grows with the cube of the radius
CEILING = 20  # the load, in cells, on each cell of a solid top
FOOT, FLARE = 0.1, 0.7  # over this share of the height, a trunk widens by this share
PRECISION = 1 << 18  # weights are whole numbers, so that the sums agree on every computer
WIDEST = 24  # radius, in cells


def with_wood(cells: Flags, region: Flags, girth: float, has_ceiling: bool) -> Flags:
    """Return the `[z, y, x]` cells with wood added inside `region`. `girth` scales its radius."""
    result, passed = cells.copy(), np.full(cells.shape[1:], float(CEILING * has_ceiling))
    for z in range(len(cells) - 1, -1, -1):
        load = (1 + passed) * cells[z]
        foot = max(1 - z / (FOOT * len(cells)), 0)
        radius = girth * (1 + FLARE * foot * foot)
        result[z] |= region[z] & _around(np.rint(load), LOAD / max(radius**3, 1e-30))
        if z:  # each cell shares its load among the cells beneath it
            passed = _sum_of_nine(load / np.maximum(_sum_of_nine(cells[z - 1] * 1.0), 1))
    for z in range(1, len(cells)):
        result[z] &= cells[z] | near(result[z - 1])
    return result


def _sum_of_nine(values: Floats) -> Floats:
    return np.asarray(ndimage.correlate(values, np.ones((3, 3)), mode="constant"))


def _around(load: Floats, unit: float) -> Flags:
    """Return the sites where the loads, each divided by the cube of its distance, exceed `unit`."""
    reach = min(int((load.sum() / unit) ** (1 / 3)) + 1, WIDEST)
    squares = np.square(np.arange(-reach, reach + 1))
    distances = np.sqrt(np.maximum(squares + squares[:, None], 1))
    weights = np.rint(PRECISION / (distances * distances * distances))
    return np.asarray(np.rint(fftconvolve(load, weights, "same")) > unit * PRECISION)
