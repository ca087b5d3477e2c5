"""Compiled union-find, for large jobs. Each node points to a lower one, and a root to itself."""

import numpy as np
from numpy import uint64 as unsigned  # an unsigned index skips Numba's check for a negative one
from numpy.typing import NDArray

from voxelife_exporters.runtime.native import native

Nodes = NDArray[np.int32]
Keys = NDArray[np.int64]


@native
def join_pairs(parents: Nodes, one: Nodes, other: Nodes) -> None:
    for i in range(len(one)):
        _join(parents, one[i], other[i])


@native
def join_triples(parents: Nodes, triples: Nodes) -> None:
    """Join the nodes of each triple. Every node must start as a root."""
    # Most are joined by a first pass that has no branch to mispredict.
    for i in range(len(triples)):
        a, b, c = unsigned(triples[i, 0]), unsigned(triples[i, 1]), unsigned(triples[i, 2])
        parents[a] = parents[b] = parents[c] = min(parents[a], parents[b], parents[c])
    for node in range(len(parents)):
        parents[node] = parents[unsigned(parents[node])]
    for i in range(len(triples)):
        _join(parents, triples[i, 0], triples[i, 1])
        _join(parents, triples[i, 1], triples[i, 2])


@native
def join_runs(parents: Nodes, starts: Keys, stops: Keys, least: int, most: int) -> None:
    """Join the runs that overlap when one is moved by any step from `least` to `most`."""
    one = other = 0
    while one < len(starts) and other < len(starts):
        i, j = unsigned(one), unsigned(other)
        if (starts[i] + least < stops[j]) & (starts[j] < stops[i] + most):
            _join(parents, one, other)
        # Runs are at least one site apart, so the one that ends first overlaps no later run.
        ends_first = int(stops[i] + most <= stops[j])
        one, other = one + ends_first, other + 1 - ends_first


@native
def number_roots(parents: Nodes) -> None:
    """Turn `parents` into labels, from 0 in the order of the roots."""
    count = 0
    for node in range(len(parents)):
        if parents[node] == node:
            parents[node], count = count, count + 1
        else:
            parents[node] = parents[unsigned(parents[node])]


def _join(parents: Nodes, one: int, other: int) -> None:
    """Join two sets by Rem's algorithm: climb both trees, linking nodes to the lower parent."""
    while True:
        above, beside = parents[unsigned(one)], parents[unsigned(other)]
        if above == beside:
            return
        if above < beside:
            one, other, above, beside = other, one, beside, above
        parents[unsigned(one)] = beside
        if one == above:
            return
        one = above
