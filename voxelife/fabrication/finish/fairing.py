"""Fairs the plan of a wall that was sampled on a grid, so that arcs and straight runs are true.

A gentle curve crosses the rows of a grid in long steps, which a blur cannot remove without rounding
real corners too. So circles are fitted to stretches of each outline. Where one stays within the
grid's own error, the outline is moved onto it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt
from skimage.measure import find_contours

REACHES = 12, 24  # cells on each side of the middle of a stretch, which is at most half of a loop
TOLERANCE = 0.6  # cells by which a stretch may leave its circle
UNMOVED = 0.05  # the weight of leaving a point where it is, beside that of a fitted circle


def fairing(depths: NDArray[np.float32], cell: int) -> NDArray[np.float32]:
    """Return what to add to a plan's signed `depths`, in samples. A `cell` is so many samples."""
    shifts, is_far = np.zeros_like(depths), np.ones(depths.shape, bool)
    for loop in find_contours(depths, 0, positive_orientation="high"):
        along = np.append(0, np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum())
        if (loop[0] == loop[-1]).all() and (count := int(along[-1] / cell)) > 4 * REACHES[0]:
            stops = np.arange(count) * along[-1] / count
            inward = _toward_circles(np.interp(stops, along, loop @ [1, 1j]) / cell) * cell
            samples = tuple(np.rint(loop).astype(int).T)
            shifts[samples] = -np.interp(along, stops, inward, period=along[-1])
            is_far[samples] = False
    if is_far.all():
        return shifts
    nearest = distance_transform_edt(is_far, return_distances=False, return_indices=True)
    return np.asarray(shifts[tuple(nearest)])


def _toward_circles(points: NDArray[np.complex128]) -> NDArray[np.float64]:
    """Return how far to move each point of a loop to its left. They are about 1 apart."""
    count = len(points)
    sums, weights = np.zeros(count), np.full(count, UNMOVED)
    headings = np.exp(1j * np.angle(np.roll(points, -1) - np.roll(points, 1)))
    for reach in (one for one in REACHES if 4 * one < count):
        stretches = (np.arange(count)[:, None] + np.arange(-reach, reach + 1)) % count
        local = (points[stretches] - points[:, None]) / headings[:, None]
        # y = a + bx + c(x² + y²) is a circle, or a straight line if c is 0.
        terms = np.stack([np.ones(local.shape), local.real, np.abs(local) ** 2], axis=2)
        misses = (terms @ (np.linalg.pinv(terms) @ local.imag[..., None]))[..., 0] - local.imag
        fit = np.maximum(1 - (np.abs(misses).max(axis=1) / TOLERANCE) ** 2, 0)
        shares = np.outer(fit, np.hanning(2 * reach + 1)) * (reach / REACHES[0]) ** 3 / reach
        sums += np.bincount(stretches.ravel(), (shares * misses).ravel())
        weights += np.bincount(stretches.ravel(), shares.ravel())
    return np.asarray(sums / weights)
