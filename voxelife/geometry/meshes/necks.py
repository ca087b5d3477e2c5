"""Find the thinnest neck: where a solid would first come apart if it were eroded evenly."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxelife.core.wording import figure, significant
from voxelife.geometry.meshes.signed_distance import BAND, Depths, SampleGrid, Sampler
from voxelife_exporters.model.mesh import Mesh, slabs
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import task, track
from voxelife_exporters.runtime.threads import in_parallel

SAMPLES_WITHIN = 1_500_000
MOST_SAMPLES = 12_000_000
SLABS = 8
FAR = 1 << 30  # more than any squared distance, in samples
# A narrow place is a neck if the part behind it is BULGE times as deep, plus ROUGHNESS samples.
# Anything less is a bump, or sampling noise.
BULGE, ROUGHNESS = 1.15, 0.6


@dataclass(frozen=True)
class Neck:
    width: float  # of the widest ball that can pass through
    at: tuple[float, float, float]
    uncertainty: float  # the true width may be larger by about this

    def described(self, units: str) -> str:
        ends = self.width, self.width + self.uncertainty
        least, most = (figure(significant(value, 2)) for value in ends)
        if not self.width:
            return f"under {most} {units}"
        return f"about {least} {units}" if least == most else f"between {least} and {most} {units}"


def thinnest_neck(mesh: Mesh, volume: float, pieces: int) -> Neck:
    """Return the thinnest neck. In a piece with no neck, the thickest place counts as one."""
    bounds = mesh.bounds()
    box_volume = np.ptp(bounds, axis=0).prod()
    step = max(np.cbrt(volume / SAMPLES_WITHIN), np.cbrt(box_volume / MOST_SAMPLES))
    while np.prod((grid := SampleGrid.around(bounds, step)).shape) > 1.2 * MOST_SAMPLES:
        step *= 1.2
    with task("Looking for necks"):
        sampler = Sampler(mesh, grid)
        depths = _sampled(sampler, grid)
        _extend_depths(depths)
        order = _deepest_first(depths.ravel(), np.flatnonzero(depths > 0))
        if not len(order):
            return Neck(0.0, tuple(mesh.vertices[0].tolist()), 2 * step)
        parents, parts = np.zeros(depths.size, np.int32), np.empty(len(order), np.int32)
        site = _find_neck(depths.ravel(), order, depths[0].size, grid.shape[2], parents, parts)
    peaks = np.unique(parts)
    peaks = peaks[depths.ravel()[peaks] > ROUGHNESS]
    if len(peaks) > pieces:
        # The samples have more components than the mesh, so a neck is thinner than their spacing.
        smallest = peaks[depths.ravel()[peaks].argmin()]
        points = np.transpose(np.unravel_index(order, grid.shape))
        others = np.isin(parts, peaks) & (parts != smallest)
        gap = _gap_midpoint(points[parts == smallest], points[others])
        return Neck(0.0, tuple(grid.to_world(gap).tolist()), 2 * grid.step)
    sample = np.array(np.unravel_index(site, grid.shape))
    width = 2 * sampler.distance(sample) * grid.step
    return Neck(width, tuple(grid.to_world(sample).tolist()), 1.5 * grid.step)


def _sampled(sampler: Sampler, grid: SampleGrid) -> Depths:
    """Return the depths of the whole grid. Slabs of layers are sampled on all cores."""
    depths = np.empty(grid.shape, np.float32)

    def fill(layers: slice) -> None:
        depths[layers] = sampler.depths((layers.start, 0, 0), depths[layers].shape, margin=0)

    batches = list(slabs(len(depths), max(len(depths) // SLABS, 16)))
    list(track(in_parallel(fill, batches, fewest=2), "Sampling the solid", len(batches)))
    return depths


def _extend_depths(depths: Depths) -> None:
    """Extend the depths beyond the exact band, by adding the distance to the band's edge."""
    flat = depths.ravel()
    core = np.flatnonzero(flat >= BAND)
    squared, least = np.zeros(depths.size, np.int32), np.full(len(core), FAR, np.int32)
    for stride in (1, depths.shape[2], depths[0].size):
        squared[core] = least
        _spread_along(squared, core, stride, least)
    flat[core] += np.sqrt(least) - 1


@native
def _spread_along(
    squared: NDArray[np.int32], core: NDArray[np.intp], stride: int, least: NDArray[np.int32]
) -> None:
    """Do one axis of a Euclidean distance transform, for the samples in `core` only.

    SciPy's visits the whole box, which is mostly empty.
    """
    for n in range(len(core)):
        site, best, steps = core[n], np.int64(least[n]), 1
        room = min(site, len(squared) - 1 - site)
        while steps * steps < best and steps * stride <= room:
            beside = min(squared[site - steps * stride], squared[site + steps * stride])
            best = min(best, beside + steps * steps)
            steps += 1
        least[n] = best


def _deepest_first(depths: NDArray[np.float32], sites: NDArray[np.intp]) -> NDArray[np.intp]:
    """Sort sites of positive depth, with ties in order. Such numbers sort as their bits do."""
    keys = -depths[sites].view(np.int32).astype(np.int64) << 32 | sites
    keys.sort()
    return keys & 0xFFFFFFFF


def _gap_midpoint(one: NDArray[np.intp], other: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the midpoint of the closest points of two sets. Large sets are subsampled."""
    from scipy.spatial import KDTree

    one, other = (points[:: len(points) // 20_000 + 1] for points in (one, other))
    gaps, nearest = map(np.asarray, KDTree(other).query(one))
    return np.asarray((one[gaps.argmin()] + other[nearest[gaps.argmin()]]) / 2)


@native
def _find_neck(
    depths: NDArray[np.float32],
    order: NDArray[np.intp],
    layer: int,
    row: int,
    peaks: NDArray[np.int32],
    parts: NDArray[np.int32],
) -> int:
    """Return the neck: adding samples deepest first, it is the last to join two large parts.

    `peaks` starts at 0, a site outside. It becomes a union-find forest, rooted at the deepest.
    `parts` receives the root of each sample in `order`.
    """
    weakest = order[0]
    for site in order:
        own = peaks[site] = site
        for dz in (-layer, 0, layer):
            for dx in (-row, 0, row):
                for near in range(site + dz + dx - 1, site + dz + dx + 2):
                    above = peaks[np.uint64(near)]  # unsigned, to skip the check for a negative
                    if (above == 0) | (above == own):
                        continue
                    lower, higher = own, _peak(peaks, near)
                    if depths[lower] > depths[higher]:
                        lower, higher = higher, lower
                    if lower != higher:
                        own = peaks[lower] = higher
                        if depths[lower] > BULGE * depths[site] + ROUGHNESS:
                            weakest = site
    for site in order:
        if peaks[site] == site and ROUGHNESS < depths[site] < depths[weakest]:
            weakest = site
    for rank in range(len(order)):
        parts[rank] = _peak(peaks, order[rank])
    return int(weakest)


def _peak(peaks: NDArray[np.int32], site: int) -> int:
    while peaks[site] != site:
        peaks[site] = peaks[peaks[site]]
        site = peaks[site]
    return site
