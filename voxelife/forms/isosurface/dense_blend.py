"""The smooth surface of a large and crowded stack, by compiled code on whole planes.

Sums of blobs are exact, so it has the same triangles as the surface that bricks give.
"""

import numpy as np
from numpy import uint64 as unsigned  # an unsigned index needs no check for a negative value
from numpy.typing import NDArray

from voxelife.forms.isosurface.blend import Blend, Field, Weights, balanced, core_table
from voxelife.forms.isosurface.cases import cases_of
from voxelife.forms.isosurface.sweep import Bytes, sweep_field
from voxelife.forms.isosurface.weld import GridMesh
from voxelife_exporters.model.mesh import bounding_box, slabs
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import track
from voxelife_exporters.runtime.threads import in_parallel

MANY_SAMPLES = 80_000  # cells times the detail squared; above it, compiled code saves time
MAX_SITES_PER_CELL = 40  # in an emptier box, bricks cost less
WORKING_LAYERS = 16  # the margins above and below, and the scratch memory
SITES_AT_ONCE = 1 << 16


def is_dense(blend: Blend) -> bool:
    """Return whether `dense_surface` can make this surface, and is the quicker way."""
    stack = blend.stack
    if stack.wrap_axis is not None or stack.lattice != "square":
        return False
    layers, rows, columns = np.ptp(bounding_box(stack.cells), axis=0) + 1
    sites = (layers + WORKING_LAYERS) * rows * columns
    is_large = len(stack) * blend.detail**2 >= MANY_SAMPLES
    return bool(is_large and sites <= MAX_SITES_PER_CELL * len(stack))


def dense_surface(blend: Blend) -> GridMesh:
    cells, detail, halo = blend.cells(), blend.detail, np.array(blend.halo)
    low, high = bounding_box(cells).astype(np.int64)
    low, high = low - blend.near - 1, high + blend.near + 3
    sites = cells - low + halo
    weights = _weights(blend, sites, high - low + 2 * halo)
    alive = np.zeros(high - low + 1, np.uint8)
    alive[tuple((cells - low).T)] = 1
    thickened = None
    if np.ndim(blend.thickness):
        thickened = np.zeros_like(weights)
        thickened[tuple(sites.T)] = blend.thickened(weights[tuple(sites.T)], cells)
    taps, cores = _taps(blend, detail), core_table(detail, "square")
    heights = low[0] + np.arange((high[0] - low[0]) * detail) / detail
    is_cut_off = blend.is_cut_off(heights)
    kept = np.flatnonzero(~is_cut_off)
    start, end = max(int(kept[0]) - 1, 0), min(int(kept[-1]) + 3, len(heights))

    def planes(first: int, stop: int) -> Field:
        first, stop = first + start, stop + start
        varied = None if thickened is None else _sum_of_blobs(thickened, taps, first, stop)
        field = blend.depths(_sum_of_blobs(weights, taps, first, stop), varied)
        cases = cases_of(alive[None, first // detail : (stop - 1) // detail + 2])[0]
        _add_cores(field, cases, cores, first % detail)
        field[is_cut_off[first:stop]] = -1
        return field

    shape = end - start, *((high - low)[1:] * detail).tolist()
    return sweep_field(planes, shape, low * detail + [start, 0, 0], detail)


def _taps(blend: Blend, detail: int) -> tuple[Field, Field]:
    """Return a blob's factors, upward and sideways: (samples in a cell, cells around it)."""
    blob, (up, aside, _) = blend.blob(detail), blend.halo
    upward, sideways = (
        blob.upward[:detail, : 2 * up + 1],
        blob.sideways[0][:detail, : 2 * aside + 1],
    )
    return upward.copy(), sideways.copy()


def _weights(blend: Blend, sites: NDArray[np.int64], shape: NDArray[np.int64]) -> Weights:
    """Return a volume with the strength of the blob at each of `sites`."""
    weights, taps = np.zeros(shape, np.float32), _taps(blend, 1)
    weights[tuple(sites.T)] = 1
    layers = len(weights) - 2 * blend.halo[0]
    up, aside, _ = blend.halo
    inner = weights[up:-up, aside:-aside, aside:-aside]
    runs = list(slabs(layers, SITES_AT_ONCE // weights[0].size + 1))
    where = [np.flatnonzero(inner[run] > 0) for run in runs]
    slots = np.flatnonzero(weights > 0)

    def crowding(run: int) -> Field:
        first, stop, _ = runs[run].indices(layers)
        return _sum_of_blobs(weights, taps, first, stop).take(where[run])

    for _ in track(range(blend.passes), "Weighting cells", blend.passes):
        at_cells = np.concatenate(list(in_parallel(crowding, range(len(runs)))))
        weights.put(slots, balanced(weights.take(slots), at_cells))
    return weights


def _sum_of_blobs(weights: Weights, taps: tuple[Field, Field], first: int, stop: int) -> Field:
    """Return some planes of samples. They cover `weights`, less its halo."""
    (detail, width), (_, rows, columns) = taps[1].shape, weights.shape
    field = np.empty((stop - first, (rows - width + 1) * detail, (columns - width + 1) * detail))
    scratch = np.empty((2, rows * columns)), np.empty(rows * field.shape[2])
    _convolve(weights.ravel(), *taps, first, field, *scratch)
    return field


@native
def _convolve(
    weights: Weights,
    upward: Field,
    sideways: Field,
    first: int,
    field: Field,
    planes: Field,
    wide: Field,
) -> None:
    """Fill `field` from its plane `first` on: along z, then x, then y. The last two are scratch."""
    (detail, width), (plane, blurred) = sideways.shape, (planes[0], planes[1])
    across = field.shape[2]
    cells = across // detail
    for z in range(len(field)):
        layer, phase = divmod(first + z, detail)
        _combine(plane, weights[layer * len(plane) :], upward[phase], len(plane))
        for phase in range(detail):
            _combine(blurred[: len(plane) - width + 1], plane, sideways[phase], 1)
            for y in range(len(wide) // across):
                row, samples = blurred[y * (cells + width - 1) :], wide[y * across + phase :]
                for x in range(cells):
                    samples[unsigned(x * detail)] = row[x]
        for y in range(field.shape[1]):
            _combine(field[z, y], wide[y // detail * across :], sideways[y % detail], across)


def _combine(total: Field, values: NDArray[np.floating], factors: Field, step: int) -> None:
    """Set `total` to the sum of stretches of `values`, `step` apart, each times its factor."""
    first, last = 0, len(factors) - 1
    while first < last and factors[first] == 0:
        first += 1
    while first < last and factors[last] == 0:
        last -= 1
    for tap in range(first, last + 1, 3):  # three at a time, since storing the total takes longest
        a, ones = _term(values, factors, step, tap, last)
        b, twos = _term(values, factors, step, tap + 1, last)
        c, threes = _term(values, factors, step, tap + 2, last)
        if tap == first:
            for i in range(len(total)):
                total[i] = a * ones[i] + b * twos[i] + c * threes[i]
        else:
            for i in range(len(total)):
                total[i] += a * ones[i] + b * twos[i] + c * threes[i]


def _term(
    values: NDArray[np.floating], factors: Field, step: int, tap: int, last: int
) -> tuple[float, NDArray[np.floating]]:
    """Return a tap's factor and its stretch of `values`. Past the `last`, the factor is 0."""
    return factors[min(tap, last)] * (tap <= last), values[min(tap, last) * step :]


@native
def _add_cores(field: Field, cases: Bytes, cores: NDArray[np.float32], skipped: int) -> None:
    """Raise `field` to the depth within the core. It starts `skipped` planes into `cases`."""
    detail = cores.shape[1]
    for z in range(len(field)):
        layer, dz = divmod(z + skipped, detail)
        for y in range(field.shape[1]):
            samples, row, dy = field[z, y], cases[layer, y // detail], y % detail
            for dx in range(detail):
                depths = cores[:, dz, dy, dx]
                for x in range(len(row)):
                    at = unsigned(x * detail + dx)
                    samples[at] = max(samples[at], depths[row[x]])
