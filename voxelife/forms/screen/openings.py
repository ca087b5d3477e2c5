"""Widens and narrows the lines of a pattern until the plate is as open as a field asks."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from shapely.geometry.base import BaseGeometry as Region
from skimage.measure import find_contours

from voxelife.forms.screen.limits import Limits, Polygons, openings_in
from voxelife.forms.screen.skeleton import SAMPLES, Depths, Raster
from voxelife.geometry.shapely_parts import polygons_of

Shares = NDArray[np.float64]  # one for each site, as [layer, column]

PATCH = 8  # cells along the side of a patch, over which the error is measured
PLAIN_LINE = 0.5  # cells; the width of a line if no share is asked for
# The part of the error that each correction takes back. It falls, as equal holes open all at once.
GAINS, LAST_GAIN = np.geomspace(0.9, 0.2, 14), 0.4
PASSES = 5  # the most corrections from real outlines, after those from the samples
GOOD_ENOUGH = 0.025


@dataclass(frozen=True, eq=False)
class Perforator:
    """Makes the openings of one pattern. Lengths are from the wall's lower left corner."""

    depths: list[Depths]  # for each set of lines
    cell: tuple[float, float]
    room: Region  # where openings may be: one part for each plate
    limits: Limits
    spread: float  # cells; errors are blurred this far, so that holes keep some difference in size

    @property
    def shape(self) -> tuple[int, int]:
        layers, columns = (side // SAMPLES - 1 for side in self.depths[0].distances.shape)
        return layers, columns

    def plain(self) -> Polygons:
        """Return the openings between lines of one width."""
        return self._openings(self._beyond(PLAIN_LINE * min(self.cell) / 2))

    def toned(self, wanted: Shares) -> tuple[Polygons, Shares]:
        """Return openings that follow the wanted shares, and the excess share in each patch."""
        asked = wanted.copy()
        for gain in GAINS:
            asked = self._corrected(asked, wanted, self._estimate(asked) * self._room_shares, gain)
        tries = []
        for _ in range(PASSES):
            holes = self._openings(self._heights(asked))
            found = coverage(holes, self.shape, self.cell)
            room = _in_patches(self._room_shares)
            excess = _in_patches(found - wanted * self._room_shares)[room > 0] / room[room > 0]
            error = np.average(np.abs(excess), weights=room[room > 0])
            tries.append((error, holes, excess[room[room > 0] >= room.max() / 4]))
            if error < GOOD_ENOUGH or (len(tries) > 1 and error > 0.95 * tries[-2][0]):
                break
            asked = self._corrected(asked, wanted, found, LAST_GAIN)
        return min(tries, key=lambda one: one[0])[1:]

    @cached_property
    def _room_shares(self) -> Shares:
        return coverage(polygons_of(self.room), self.shape, self.cell).round(6)

    @cached_property
    def _levels(self) -> NDArray[np.floating]:
        """The depths that are exceeded by 0%, 1% and so on of the samples."""
        depths = np.min([np.divide(*one).ravel()[::7] for one in self.depths], axis=0)
        levels = np.quantile(depths, np.linspace(1, 0, 101))
        return np.asarray(ndimage.gaussian_filter1d(levels, 3, mode="nearest"))

    def _heights(self, asked: Shares) -> Raster:
        """Return values that are positive in the bays, which are the openings and half a web."""
        levels = np.interp(asked, np.linspace(0, 1, 101), self._levels)
        levels[asked <= 0] = 2 * (self._levels[0] + max(self.cell) + self.limits.inset)
        fine = np.pad(levels, 1, "edge").astype(np.float32)
        for _ in range(2):  # interpolate along each axis in turn
            steps = np.linspace(fine[:-1], fine[1:], SAMPLES, endpoint=False, axis=1)
            fine = np.vstack([steps.reshape(-1, fine.shape[1]), fine[-1:]]).T
        return self._beyond(fine)

    def _beyond(self, half_widths: Raster | float) -> Raster:
        """Return how far each sample lies past the start of a bay, beside lines of these widths."""
        least = 1.5 * self.limits.tolerance  # so that simplifying cannot make two sides cross
        beyond = (
            distances - (weights * half_widths - self.limits.inset).clip(least)
            for distances, weights in self.depths
        )
        return np.asarray(reduce(np.minimum, beyond))

    def _estimate(self, asked: Shares) -> Shares:
        """Return the open share of each site, without tracing any outline."""
        inside = (self._heights(asked) - self.limits.inset) * (SAMPLES / min(self.cell))
        shares = ndimage.uniform_filter((inside + 0.5).clip(0, 1), SAMPLES)
        return np.asarray(shares[SAMPLES:-1:SAMPLES, SAMPLES:-1:SAMPLES], float)

    def _corrected(self, asked: Shares, wanted: Shares, found: Shares, gain: float) -> Shares:
        error = ndimage.gaussian_filter(wanted * self._room_shares - found, self.spread)
        weight = ndimage.gaussian_filter(self._room_shares, self.spread).clip(0.3)
        return np.asarray((asked + gain * error / weight).clip(0.002, 1) * (wanted > 0))

    def _openings(self, heights: Raster) -> Polygons:
        rings = [ring for ring in find_contours(heights, 0, "low", "high") if len(ring) > 3]
        if not rings:
            return np.empty(0, object)
        points = (np.concatenate(rings)[:, ::-1] / SAMPLES - 0.5) * self.cell
        owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
        outlines = np.asarray(shapely.linearrings(points, indices=owners))
        bays = shapely.polygons(outlines[~shapely.is_ccw(outlines)])
        bays = shapely.simplify(bays, self.limits.tolerance, preserve_topology=False)
        return openings_in(np.asarray(bays), self.room, self.limits, min(self.cell))


def coverage(polygons: Polygons, shape: tuple[int, int], cell: tuple[float, float]) -> Shares:
    """Return the share of each site that the polygons cover. They must lie within the wall."""
    short = shapely.segmentize(shapely.orient_polygons(polygons), min(cell) / 2)
    points, rings = shapely.get_coordinates(shapely.get_rings(short), return_index=True)
    is_edge = rings[1:] == rings[:-1]
    tails, heads = points[:-1][is_edge] / cell, points[1:][is_edge] / cell
    # Each edge adds its fall to the sites on its right. It lies in at most two layers.
    border = np.floor(np.maximum(tails[:, 1], heads[:, 1]))
    column, part = np.divmod((tails[:, 0] + heads[:, 0]).clip(0) / 2, 1)
    steps = np.zeros((shape[0] + 2, shape[1] + 2))
    for layer, clamp in ((border, np.minimum), (border + 1, np.maximum)):
        fall = clamp(tails[:, 1], border) - clamp(heads[:, 1], border)
        for x, share in ((column, 1 - part), (column + 1, part)):
            np.add.at(steps, (layer.astype(int), x.astype(int)), fall * share)
    return steps.cumsum(axis=1)[1:-1, :-2]


def _in_patches(values: Shares) -> Shares:
    for axis in (0, 1):
        values = np.add.reduceat(values, np.arange(0, values.shape[axis], PATCH), axis)
    return values
