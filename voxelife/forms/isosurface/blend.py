"""The smooth surface: an isosurface of a field to which every cell adds a Gaussian blob.

A plain blur loses thin parts and swells thick ones. Here each blob is repeatedly divided by the
field at its cell, so the field is near 1 at every cell, and thin parts survive as well as thick
ones. Blobs are stretched across the layers, which smooths the changes between generations. A thin
core also runs through every pair of touching cells, so no cell is lost and no contact breaks.

For another thickness, the field is read as a distance from the cells, and the surface is put at
another distance. A calm surface has wider blobs, balanced for longer, so that it still lies close.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement, compress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Lattice, Stack
from voxelife.forms.isosurface.bricks import Bricks, Halo, Places, batches, mesh_batches
from voxelife.forms.isosurface.cases import CORNERS, cases_of
from voxelife.forms.isosurface.marching import march_field
from voxelife.forms.isosurface.weld import Patch, site_keys
from voxelife.forms.isosurface.wrapping import with_copies
from voxelife.geometry.placement.transform import ROW_PITCH

Field = NDArray[np.float64]
Cells = NDArray[np.int32]
Weights = NDArray[np.float32]

SIDE = 8
BALANCING_PASSES = 3
LEVEL = 0.7
SPREAD = 0.6  # of a blob within its layer, as a standard deviation in cells
CORE_RADIUS = 0.25
RADIUS = SPREAD * np.sqrt(-2 * np.log(LEVEL))  # of a strand of usual thickness: about half a cell
# What full calm adds: to the spread and the flow, as shares of them, and to the radius, in cells.
CALM_SPREAD, CALM_FLOW, CALM_RADIUS = 1.5, 1.7, 0.25
MORE_PASSES = 24  # at most; a calm or thin surface lies at a level near 1, so needs finer balance
MAX_FLOW = 3.0  # a longer blob would not fit in a window
# Factors are whole multiples of this, so their sums are exact in whatever order they are added,
# and two bricks always get equal values on the wall they share.
QUANTUM = 2.0**-12


@dataclass(frozen=True)
class Blob:
    """Matrices from the cells of a window to the samples of its brick."""

    upward: Field  # (samples, cells) along z
    sideways: tuple[Field, ...]  # one for y and one for x; or one for both, if they do not separate

    @classmethod
    def of(cls, flow: float, spread: float, detail: int, lattice: Lattice) -> Self:
        across = _offsets(spread, detail)
        if lattice == "square":
            sideways: tuple[Field, ...] = (_gaussian(across, spread),) * 2
        else:
            y, x = across[:, None, :, None], across[None, :, None, :]
            plane = _gaussian(np.sqrt(x * x - x * y + y * y), spread, ROW_PITCH[lattice])
            sideways = (plane.reshape(len(across) ** 2, -1),)
        return cls(_gaussian(_offsets(flow, detail), flow), sideways)

    def field(self, windows: NDArray[np.number]) -> Field:
        count, layers, rows, columns = windows.shape
        field = self.upward @ windows.reshape(count, layers, -1).astype(np.float64)
        if len(self.sideways) == 2:
            field = self.sideways[0] @ field.reshape(-1, rows, columns)
        last = self.sideways[-1]
        samples = len(self.upward)
        return (field.reshape(-1, last.shape[1]) @ last.T).reshape(count, samples, samples, samples)


@dataclass(frozen=True)
class Blend:
    """The settings of a smooth surface, and what follows from them."""

    stack: Stack
    detail: int
    usual_flow: float
    flat_ends: tuple[bool, bool]
    thickness: float | Field = 1.0  # one number, or one for each cell
    calm: float = 0.0

    @property
    def spread(self) -> float:
        return SPREAD * (1 + CALM_SPREAD * self.calm)

    @property
    def flow(self) -> float:
        return min(self.usual_flow * (1 + CALM_FLOW * self.calm), MAX_FLOW)

    @property
    def halo(self) -> Halo:
        """How far a blob reaches along each axis, in cells."""
        return _reach(self.flow), _reach(self.spread), _reach(self.spread)

    @property
    def near(self) -> Halo:
        """How far the surface can lie from the cells."""
        # No blob is stronger than 1, so those farther off could not add up to the usual level.
        return (int(np.ceil(2.3 * self.flow)), 2, 2) if self.is_usual else self.halo

    @property
    def passes(self) -> int:
        thinness = 1 - float(np.min(self.thickness))
        return BALANCING_PASSES + round(MORE_PASSES * max(self.calm, thinness))

    @cached_property
    def is_usual(self) -> bool:
        return not self.calm and bool(np.all(self.thickness == 1))

    def cells(self) -> Cells:
        """Return the cells, with their copies beyond each flat or joined end."""
        stack, halo = self.stack, self.halo
        cells = with_copies(stack, (BALANCING_PASSES + 1) * halo[stack.wrap_axis or 0] + 2)
        return _extend_flat_ends(cells, stack.shape[0] - 1, self.flat_ends, halo[0])

    def blob(self, detail: int) -> Blob:
        return Blob.of(self.flow, self.spread, detail, self.stack.lattice)

    def thickened(self, weights: Weights, sites: NDArray[np.integer]) -> Weights:
        """Return the `weights` of the cells at `sites`, or of their copies, times the thickness."""
        sites = sites.copy()
        sites[:, 0] = sites[:, 0].clip(0, self.stack.shape[0] - 1)
        scaled = weights * np.take(self.thickness, self.stack.cells_at(sites))
        return _quantise(scaled.astype(np.float32)).astype(np.float32)

    def depths(self, field: Field, thickened: Field | None) -> Field:
        """Turn the sum of the blobs into a field that is above zero inside the surface.

        `thickened` is the same sum with `thickened` weights, if the thickness varies.
        """
        if self.is_usual:
            return np.subtract(field, LEVEL, out=field)
        # The mean of the cells' values, by their share of the field
        here = self.thickness if thickened is None else thickened / field.clip(QUANTUM)
        return _depths(field, (RADIUS + CALM_RADIUS * self.calm) * here, self.spread)

    def is_cut_off(self, heights: Field) -> NDArray[np.bool_]:
        """Return which heights lie beyond a flat end."""
        below, above = heights <= -0.5, heights >= self.stack.shape[0] - 0.5
        return below & self.flat_ends[0] | above & self.flat_ends[1]


def blended_patches(blend: Blend) -> Iterator[Patch]:
    """Yield the patches of the smooth surface, in reading order."""
    stack, detail, halo = blend.stack, blend.detail, blend.halo
    bricks = Bricks(blend.cells(), SIDE)
    weights, thickened = _weights(bricks, blend), None
    blob, samples = blend.blob(detail), SIDE * detail + 1
    if np.ndim(blend.thickness):
        thickened, is_cell = weights.copy(), bricks.values > 0
        thickened[is_cell] = blend.thickened(weights[is_cell], _sites(bricks, stack))

    def patch(places: Places) -> Patch:
        def total(weights: Weights) -> Field:
            return blob.field(bricks.windows(places, halo, weights))

        field = blend.depths(total(weights), None if thickened is None else total(thickened))
        np.maximum(field, _cores(bricks, places, detail, stack.lattice), out=field)
        field[blend.is_cut_off(places[:, :1] * SIDE + np.arange(samples) / detail)] = -1
        return march_field(field, places, detail)

    return mesh_batches(_bricks_near_cells(bricks, stack, blend.near), samples**3, patch)


def balanced(weights: Weights, crowding: Field) -> Weights:
    """Return the blobs' strengths, divided by the field at their cells."""
    return _quantise(weights / np.maximum(crowding, QUANTUM)).astype(np.float32)


def _depths(field: Field, radii: float | Field, spread: float) -> Field:
    """Return about how deep each sample lies in strands of these radii, in cells.

    The inverse of the Gaussian gives a distance. Its slope is infinite at 1, so a straight line
    takes over from half the radius inward.
    """
    squares, knee = -2 * spread**2 * np.log(field.clip(QUANTUM**2)), radii / 2 + QUANTUM
    within = np.maximum(np.sqrt(squares.clip(0)), knee)
    return np.asarray(radii - (squares / within + within) / 2)


def _reach(spread: float) -> int:
    """Return the distance, in cells, at which a blob is cut off."""
    return min(int(np.ceil(3.2 * spread)) + 1, SIDE)


def _extend_flat_ends(cells: Cells, last: int, flat_ends: tuple[bool, bool], depth: int) -> Cells:
    """Repeat the layer at each flat end beyond it, so that the form meets that end squarely."""
    roots = [
        cells[cells[:, 0] == layer] + np.array([way * step, 0, 0], np.int32)
        for layer, way in compress([(0, -1), (last, 1)], flat_ends)
        for step in range(1, depth + 1)
    ]
    return np.concatenate([cells, *roots])


def _quantise(values: NDArray[np.floating]) -> Field:
    return np.asarray(np.rint(values / QUANTUM) * QUANTUM)


def _offsets(spread: float, detail: int) -> Field:
    """Return the offset from each cell of a window to each sample of its brick, on one axis."""
    reach = _reach(spread)
    samples, cells = np.arange(SIDE * detail + 1), np.arange(-reach, SIDE + reach)
    return (samples[:, None] - cells * detail) / detail


def _gaussian(distance: Field, spread: float, pitch: float = 1) -> Field:
    end = _reach(spread) * pitch
    bell = np.exp(-0.5 * (distance / spread) ** 2) - np.exp(-0.5 * (end / spread) ** 2)
    return _quantise(np.maximum(bell, 0))


def _weights(bricks: Bricks, blend: Blend) -> Weights:
    """Return the strength of each cell's blob, in the layout of `bricks.values`."""
    stack, halo, blob = blend.stack, blend.halo, blend.blob(1)
    weights = bricks.values.astype(np.float32)
    if is_wrapped := stack.wrap_axis is not None:
        slots, sites = np.flatnonzero(weights), _sites(bricks, stack)
        twins = np.unique(site_keys(*sites.T), return_inverse=True)[1]
        is_original = (sites == _sites(bricks)).all(axis=1)
        originals = slots[is_original][np.argsort(twins[is_original])][twins]
    for _ in range(blend.passes):
        before, done = weights.copy(), 0
        for places in batches(bricks.places, 8 * SIDE**3, "Weighting cells"):
            crowding = blob.field(bricks.windows(places, halo, before))[:, :-1, :-1, :-1]
            rows = slice(done, done := done + len(places))
            weights[rows] = balanced(before[rows], crowding)
        if is_wrapped:  # the outermost copies lack neighbours, and their error would spread
            weights.put(slots, weights.take(originals))
    return weights


def _sites(bricks: Bricks, wrapped_into: Stack | None = None) -> Places:
    """Return the position of each cell of `bricks`, in the order in which they are stored."""
    brick, *within = np.nonzero(bricks.values)
    sites = bricks.places[brick] * SIDE + np.transpose(within)
    if wrapped_into and (axis := wrapped_into.wrap_axis) is not None:
        sites[:, axis] %= wrapped_into.shape[axis]
    return sites


def _bricks_near_cells(bricks: Bricks, stack: Stack, near: Halo) -> Places:
    """Return the bricks that have a cell within `near` of them."""
    candidates = bricks.and_neighbours()
    if (axis := stack.wrap_axis) is not None:
        along = candidates[:, axis]
        candidates = candidates[(along >= -1) & (along <= stack.shape[axis] // SIDE)]
    found = [
        places[bricks.windows(places, near)[:, 1:, 1:, 1:].any(axis=(1, 2, 3))]
        for places in batches(candidates, 4 * SIDE**3, "Finding the surface")
    ]
    return np.concatenate(found)


def _cores(bricks: Bricks, places: Places, detail: int, lattice: Lattice) -> NDArray[np.float32]:
    """Return each sample's depth within the core."""
    cases = cases_of(bricks.windows(places, (2, 2, 2))[:, 2:, 2:, 2:])
    cubes = core_table(detail, lattice).take(cases, axis=0).transpose(0, 1, 4, 2, 5, 3, 6)
    side, samples = (SIDE + 1) * detail, SIDE * detail + 1
    return cubes.reshape(-1, side, side, side)[:, :samples, :samples, :samples]


@cache
def core_table(detail: int, lattice: Lattice) -> NDArray[np.float32]:
    """Return, for each cube case, its samples' depths within the links between live corners."""
    samples = np.indices((detail,) * 3).reshape(3, -1).T / detail
    corners, cases = np.array(CORNERS), np.arange(256)
    table = np.full((256, len(samples)), -1, np.float32)
    for i, j in combinations_with_replacement(range(8), 2):
        start, link = corners[i], corners[j] - corners[i]
        if lattice == "hexagonal" and link[1] * link[2] < 0:
            continue
        along = np.clip((samples - start) @ link / max(link @ link, 1), 0, 1)
        depth = CORE_RADIUS - np.linalg.norm(samples - start - np.outer(along, link), axis=1)
        # A sample on a wall uses only links in that wall, which both cubes there can see.
        depth[((samples == 0) & (corners[i] | corners[j] == 1)).any(axis=1)] = -1
        # A diagonal is needed only where no other live corner offers a shorter way.
        between = sum(1 << k for k in range(8) if k & (i | j) == k and k & i & j == i & j)
        linked = cases & between == 1 << i | 1 << j
        table[linked] = np.maximum(table[linked], depth)
    return table.reshape(256, detail, detail, detail)
