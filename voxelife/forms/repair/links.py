"""Cells that join pieces: struts across gaps, and bridges at edge and corner contacts."""

from dataclasses import replace
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Labels, components, ranges, spanning_edges
from voxelife.core.notes import note
from voxelife.core.stack import Stack
from voxelife.core.voxels import Voxels
from voxelife.core.wording import counted
from voxelife.forms.contacts import cell_pairs, forward_steps
from voxelife_exporters.runtime.progress import task

Cells = NDArray[np.int32]
Indices = NDArray[np.intp]

# The orders in which a step's three moves can be made, as the moves done after one and after two.
# The first goes up and then across, so that the bridge stands on the cell that it starts from.
ROUTES = np.array([np.eye(3, dtype=int)[[a, b]].cumsum(0) for a, b in permutations(range(3), 2)])


def link_cells(stack: Stack, grounded: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return the cells of struts that link the floating pieces. A few may already be live."""
    cells = stack.cells
    # Group 0 is the ground. In each round every other group links to its nearest group.
    groups = np.where(grounded, 0, stack.cell_pieces - stack.cell_pieces[grounded].max())
    struts = []
    with task("Linking floating pieces", int(groups.max())) as advance:
        while count := int(groups.max()):
            starts, ends = _without_cycles(cells, groups, *_shortest_links(cells, groups))
            struts.append(_lines(cells[starts], cells[ends], stack.lattice == "hexagonal"))
            groups = components(count + 1, groups[starts], groups[ends])[groups]
            advance(len(starts))
    return np.concatenate(struts)


def links_within(stack: Stack, grounded: NDArray[np.bool_], envelope: Voxels) -> NDArray[np.int64]:
    """Return the cells of the shortest paths inside the envelope from each floating piece."""
    from skimage.graph import MCP

    is_inside = envelope.holds(stack.cells)  # visible obstacles may lie outside it
    sites, pieces = stack.cells[is_inside] - envelope.corner, stack.cell_pieces[is_inside]
    costs = np.where(envelope.cells, 1.0, np.inf)
    costs[*sites.T] = 1e-6  # so that a path runs through live cells where it can
    is_root = grounded[is_inside]
    ends = sites[~is_root][np.unique(pieces[~is_root], return_index=True)[1]]
    with task("Linking floating pieces"):
        paths = MCP(costs, offsets=np.array(stack.contacts()))
        totals = paths.find_costs(sites[is_root].tolist(), ends.tolist())[0]
        ends = ends[np.isfinite(totals[*ends.T])]
        cells = {site for end in ends.tolist() for site in paths.traceback(end)}
    if left := len(np.unique(stack.cell_pieces[~grounded])) - len(ends):
        note(f"{counted(left, 'piece')} cannot be linked without leaving engine.envelope")
    return np.array(sorted(cells), np.int64).reshape(-1, 3) + envelope.corner


def _shortest_links(cells: Cells, groups: Labels) -> tuple[Indices, Indices]:
    """Return, for each floating group, its cell nearest to another group, and that neighbour.

    Two groups differ in some bit of their numbers, so searching across each bit finds every pair.
    """
    from scipy.spatial import KDTree

    floating = np.flatnonzero(groups)
    gaps, nearest = np.full(len(cells), np.inf), np.zeros(len(cells), np.intp)

    def search(sources: Indices, targets: Indices) -> None:
        if len(sources) and len(targets):
            tree = KDTree(cells[targets], balanced_tree=False, compact_nodes=False)
            result = tree.query(cells[sources], p=np.inf, distance_upper_bound=bound)
            gap, found = map(np.asarray, result)
            closer = gap < gaps[sources]
            gaps[sources[closer]], nearest[sources[closer]] = gap[closer], targets[found[closer]]

    bound = np.inf
    search(floating, np.flatnonzero(groups == 0))
    for bit in range(int(groups.max()).bit_length()):
        bound = gaps[_closest_of_each(floating, groups, gaps)].max()
        is_set = groups[floating] >> bit & 1 == 1
        search(floating[is_set], floating[~is_set])
        search(floating[~is_set], floating[is_set])
    starts = _closest_of_each(floating, groups, gaps)
    return starts, nearest[starts]


def _closest_of_each(floating: Indices, groups: Labels, gaps: NDArray[np.float64]) -> Indices:
    shortest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(shortest, groups[floating], gaps[floating])
    best = floating[gaps[floating] == shortest[groups[floating]]]
    return np.asarray(best[np.unique(groups[best], return_index=True)[1]])


def _without_cycles(
    cells: Cells, groups: Labels, starts: Indices, ends: Indices
) -> tuple[Indices, Indices]:
    """Remove the struts that close a cycle. Two groups often choose each other."""
    order = np.argsort(np.abs(cells[starts] - cells[ends]).max(axis=1), kind="stable")
    needed = order[spanning_edges(groups[starts[order]], groups[ends[order]])]
    return starts[needed], ends[needed]


def _lines(starts: Cells, ends: Cells, hexagonal: bool) -> NDArray[np.int64]:
    """Return the cells on the straight line from each start to its end."""
    steps = np.abs(ends - starts).max(axis=1)
    strut = np.repeat(np.arange(len(steps)), steps + 1)
    share = ranges(np.zeros_like(steps), steps + 1) / steps[strut]
    cells: NDArray[np.int64] = np.floor(share[:, None] * (ends - starts)[strut] + 0.5).astype(int)
    cells += starts[strut]
    if not hexagonal:
        return cells
    # Hexagons to the north-east and south-west do not touch, so those steps take a cell between.
    _, dy, dx = np.diff(cells, axis=0).T
    gaps = np.flatnonzero((dy * dx < 0) & (np.diff(strut) == 0))
    return np.concatenate([cells, cells[gaps] + np.outer(dx[gaps], [0, 0, 1])])


def bridge_cells(stack: Stack, envelope: Voxels | None = None) -> NDArray[np.int64]:
    """Return the fewest bridges that make each piece face-connected.

    An edge contact takes one cell, and a corner contact takes two.
    """
    # A hexagonal cell has two more faces, but lines through the grid cannot use them.
    labels = replace(stack, lattice="square").label_pieces("face")
    steps = sorted(forward_steps(stack), key=np.count_nonzero)
    found = [cell_pairs(stack, [step], labels) for step in steps]
    pairs, step_of = np.concatenate(found), np.repeat(steps, [len(x) for x in found], axis=0)
    route = np.zeros(len(pairs), np.int8)  # −1 if every route leaves the envelope
    if envelope:
        route -= 1
        for number, moves in enumerate(ROUTES):
            first, second = (envelope.holds(stack.cells[pairs[:, 0]] + step_of * m) for m in moves)
            route[(route < 0) & first & second] = number
    needed = np.flatnonzero(route >= 0)[spanning_edges(*labels[pairs[route >= 0].T])]
    if envelope and len(needed) < len(pairs[spanning_edges(*labels[pairs.T])]):
        note("some edge and corner contacts cannot be bridged without leaving engine.envelope")
    bridges = stack.cells[pairs[needed, :1]] + step_of[needed, None] * ROUTES[route[needed]]
    return np.asarray(bridges.reshape(-1, 3))
