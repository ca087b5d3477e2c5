"""Spread the colours of cells to the points around them, with Gaussian weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Keys, Numbering
from voxelife.core.stack import Stack
from voxelife_exporters.model.vectors import point
from voxelife_exporters.runtime.native import native

if TYPE_CHECKING:
    from scipy.spatial import KDTree

Colours = NDArray[np.uint8]  # (n, 3), sRGB
Points = NDArray[np.floating] | NDArray[np.integer]

MANY_CELLS = 20_000  # from this many, the compiled search is used
FALLOFF = 3.0  # a cell at distance d has the weight exp(−FALLOFF × d²)
NEAREST = 6  # cells that the tree search blends
FAINT = 0.05  # the weight at a distance of 1; with less, cells past the 27 nearest sites matter
MARGIN = 2  # sites around the box, so that a point just outside it has all its 27 sites


@dataclass(frozen=True, eq=False)
class CellBlend:
    """Blends near cells, so that colour boundaries do not follow the triangles."""

    stack: Stack
    colours: Colours  # of each cell
    is_sharp: bool = False  # each point takes the exact colour of its nearest cell

    def at(self, points: Points) -> Colours:
        if len(self.stack) < MANY_CELLS:
            return self._by_tree(points)
        blended, is_far = np.empty(points.shape, np.uint8), np.ones(len(points), bool)
        cells = self._keys, np.array(self.stack.shape), self.colours
        scratch = np.ones(9, np.int64), np.empty((3, 3))
        _blend(np.asarray(points, np.float32), *cells, self.is_sharp, *scratch, blended, is_far)
        if is_far.any():
            blended[is_far] = self._by_tree(points[is_far])
        return blended

    def _by_tree(self, points: Points) -> Colours:
        ranks = list(range(1, min(1 if self.is_sharp else NEAREST, len(self.stack)) + 1))
        distances, cells = map(np.asarray, self._tree.query(points, k=ranks))
        weights = np.exp(-FALLOFF * (distances**2 - distances[:, :1] ** 2))
        weights /= weights.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("nk,nkc->nc", weights, self.colours[cells]).round(), np.uint8)

    @cached_property
    def _tree(self) -> "KDTree":
        from scipy.spatial import KDTree

        return KDTree(self.stack.cells, balanced_tree=False)

    @cached_property
    def _keys(self) -> Keys:
        """The cells' keys, between two that no search reaches."""
        numbering = Numbering(self.stack.shape, MARGIN)
        return np.concatenate([[-1], numbering.keys(self.stack.cells), [numbering.end + 3]])


@native
def _blend(
    points: NDArray[np.float32],
    keys: Keys,
    shape: NDArray[np.int64],
    colours: NDArray[Any],
    is_sharp: bool,
    cursors: NDArray[np.int64],
    weights: NDArray[np.float64],
    blended: Colours,
    is_far: NDArray[np.bool_],
) -> None:
    """Blend the cells in the 27 sites around each point. A point with no near cell stays far.

    Those sites lie in nine rows. Each row's search starts where it ended for the point before.
    """
    up, down, across = weights[0], weights[1], weights[2]
    height, width = shape[1] + 2 * MARGIN, shape[2] + 2 * MARGIN
    for n in range(len(points)):
        at = point(points, n)
        z, y, x = int(np.rint(at[0])), int(np.rint(at[1])), int(np.rint(at[2]))
        if min(z, y, x) < -1 or z > shape[0] or y > shape[1] or x > shape[2]:
            continue
        _weigh(at[0] - z, up)
        _weigh(at[1] - y, down)
        _weigh(at[2] - x, across)
        corner = ((z + MARGIN - 1) * height + y + MARGIN - 1) * width + x + MARGIN - 1
        red = green = blue = total = most = 0.0
        nearest = 0
        for dz in range(3):
            for dy in range(3):
                first = corner + (dz * height + dy) * width
                cursors[3 * dz + dy] = start = _seek(keys, first, cursors[3 * dz + dy])
                for place in range(start, start + 3):
                    dx = keys[np.uint64(place)] - first
                    if dx > 2:
                        break
                    weight = up[dz] * down[dy] * across[dx]
                    colour = point(colours, place - 1)
                    red += weight * colour[0]
                    green += weight * colour[1]
                    blue += weight * colour[2]
                    total += weight
                    if weight > most:
                        most, nearest = weight, place - 1
        if most < FAINT:
            continue
        mix = point(colours, nearest) if is_sharp else (red / total, green / total, blue / total)
        blended[n, 0], blended[n, 1], blended[n, 2] = mix[0] + 0.5, mix[1] + 0.5, mix[2] + 0.5
        is_far[n] = False


def _weigh(offset: float, weights: NDArray[np.float64]) -> None:
    """Store the weights of the sites at −1, 0 and 1 along an axis, for a point at `offset`."""
    own, slope = np.exp(-FALLOFF * offset**2), np.exp(2 * FALLOFF * offset)
    beside = own * np.exp(-FALLOFF)
    weights[0], weights[1], weights[2] = beside / slope, own, beside * slope


def _seek(keys: Keys, wanted: int, start: int) -> int:
    """Return the index of the first key that is at least `wanted`, by exponential search."""
    low, high, step = start - 1, start, 1
    while keys[np.uint64(high)] < wanted:
        low, high, step = high, min(high + step, len(keys) - 1), 2 * step
    while keys[np.uint64(low)] >= wanted:
        low, high, step = max(low - step, 0), low, 2 * step
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if keys[np.uint64(middle)] < wanted else (low, middle)
    return high
