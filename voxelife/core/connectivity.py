"""Connected components of cells. It works on runs of cells, so empty space costs nothing."""

from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from voxelife.core import union_find

MANY_EDGES, MANY_RUNS = 500_000, 60_000  # from these counts up, compiled code is used

Contact = Literal["face", "edge", "corner"]
Step = tuple[int, int, int]  # dz, dy, dx
Shape = tuple[int, int, int]
Keys = NDArray[np.int64]
Labels = NDArray[np.int32]


class Numbering:
    """Gives an integer key to each site of a box and of a margin around it, in z, y, x order.

    A step between sites adds a constant to the key, and a row never runs into the next.
    """

    def __init__(self, shape: tuple[int, int, int], margin: int = 1) -> None:
        self.margin = margin
        self.row = shape[2] + 2 * margin
        self.layer = (shape[1] + 2 * margin) * self.row
        self.end = (shape[0] + 2 * margin) * self.layer

    def step(self, dz: int, dy: int, dx: int) -> int:
        return dz * self.layer + dy * self.row + dx

    def keys(self, cells: NDArray[np.integer]) -> Keys:
        z, y, x = cells.T
        keys: Keys = z * np.int64(self.layer // self.row)
        keys += y
        keys *= self.row
        keys += x
        keys += self.step(self.margin, self.margin, self.margin)
        return keys

    def sites(self, keys: Keys) -> NDArray[np.int64]:
        z, rest = np.divmod(keys, self.layer)
        return np.asarray(np.column_stack([z, *np.divmod(rest, self.row)]) - self.margin)


def spanning_edges(one: NDArray[np.integer], other: NDArray[np.integer]) -> NDArray[np.intp]:
    """Return the indices of a minimum spanning forest of the edges, given cheapest first."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    count = int(max(one.max(initial=0), other.max(initial=0))) + 1
    _, firsts = np.unique(one * np.int64(count) + other, return_index=True)
    graph = coo_array((firsts + 1.0, (one[firsts], other[firsts])), shape=(count, count))
    return np.sort(minimum_spanning_tree(graph).data.astype(np.intp) - 1)


def find(keys: Keys, wanted: Keys) -> NDArray[np.intp]:
    """Return the index of each wanted key in the sorted `keys`, or −1."""
    if len(keys) == 0:
        return np.full(wanted.shape, -1, np.intp)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, at, -1)


def contact_steps(contact: Contact, *, hexagonal: bool = False) -> list[Step]:
    """Return the steps to the cells that touch a cell by at least a face, edge or corner.

    On a hexagonal lattice a cell shares a side with six others of its layer: all around it but
    those to the north-east and south-west.
    """
    most = {"face": 1, "edge": 2, "corner": 3}[contact]
    steps = []
    for dz, dy, dx in product((-1, 0, 1), repeat=3):
        aside = (9 if dy * dx < 0 else abs(dy) | abs(dx)) if hexagonal else abs(dy) + abs(dx)
        if 0 < abs(dz) + aside <= most:
            steps.append((dz, dy, dx))
    return steps


def label_runs(cells: NDArray[np.int32], shape: Shape, steps: list[Step]) -> Labels:
    """Label the connected components of sorted cells. `steps` lead to a cell's neighbours."""
    numbering = Numbering(shape)
    starts, stops = _runs(numbering.keys(cells))
    return np.repeat(_label_runs(starts, stops, numbering, steps), stops - starts)


def label_voids(
    cells: NDArray[np.int32], shape: Shape, sites: NDArray[np.integer], *, ring: bool = False
) -> Labels:
    """Label each empty site with its void, or with 0 if a path through faces leads outside.

    In a `ring`, the first layer follows the last.
    """
    numbering = Numbering(shape)
    starts, stops = _runs(numbering.keys(cells))
    # The gaps between the runs, from the first layer to the last or from margin to margin.
    margin = numbering.layer * ring
    starts, stops = np.append(margin, stops), np.append(starts, numbering.end - margin)
    labels = _label_runs(starts, stops, numbering, contact_steps("face"))
    if ring:
        around = numbering.step(shape[0] - 1, 0, 0)
        labels = _merge_labels(labels, starts, stops, around, around)
    return labels[np.searchsorted(starts, numbering.keys(sites), "right") - 1]


def components(count: int, one: NDArray[np.integer], other: NDArray[np.integer]) -> Labels:
    """Label the connected components of a graph with edges `one`–`other`, in node order."""
    parents = np.arange(count, dtype=np.int32)
    if len(one) >= MANY_EDGES:
        union_find.join_pairs(parents, *(np.ascontiguousarray(e, np.int32) for e in (one, other)))
        union_find.number_roots(parents)
        return parents
    while len(one):
        # Link each root to its lowest neighbour, then flatten the trees.
        one, other = (ends.astype(np.int32, copy=False) for ends in (one, other))
        np.minimum.at(parents, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(parents, above := parents.take(parents)):
            parents = above
        one, other = parents.take(one), parents.take(other)
        one, other = one[apart := one != other], other[apart]
    numbers = np.cumsum(parents == np.arange(count), dtype=np.int32) - np.int32(1)
    return numbers.take(parents)


def ranges(starts: NDArray[np.integer], counts: NDArray[np.integer]) -> NDArray[np.intp]:
    """Concatenate the ranges that start at `starts` and have the lengths `counts`."""
    offsets = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    return np.asarray(np.arange(len(offsets)) + offsets)


def _runs(keys: Keys) -> tuple[Keys, Keys]:
    """Return the start and the exclusive end of each run of consecutive keys."""
    breaks = np.flatnonzero(np.diff(keys) != 1)
    return keys[np.r_[0, breaks + 1]], keys[np.r_[breaks, -1]] + 1


def _label_runs(starts: Keys, stops: Keys, numbering: Numbering, steps: list[Step]) -> Labels:
    labels = np.arange(len(starts), dtype=np.int32)
    moves = []
    for row in sorted({step[:2] for step in steps if step[:2] > (0, 0)}):
        along = [numbering.step(*step) for step in steps if step[:2] == row]
        moves.append((min(along), max(along)))
    if len(starts) >= MANY_RUNS:
        for least, most in moves:
            union_find.join_runs(labels, starts, stops, least, most)
        union_find.number_roots(labels)
        return labels
    for least, most in moves:
        labels = _merge_labels(labels, starts, stops, least, most)
    return labels


def _merge_labels(labels: Labels, starts: Keys, stops: Keys, least: int, most: int) -> Labels:
    """Merge the labels of runs that overlap when one is moved by `least` to `most` keys."""
    first = np.searchsorted(stops, starts + least, "right")
    counts = np.searchsorted(starts, stops + most) - first
    one, other = np.repeat(labels, counts), labels[ranges(first, counts)]
    apart = one != other
    return components(int(labels.max()) + 1, one[apart], other[apart])[labels]
