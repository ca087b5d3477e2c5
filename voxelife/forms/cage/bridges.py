"""Add cells until touching cells are joined through faces nearby, so a skin of quads holds them.

No choice depends on a direction in plan, so a symmetric design stays symmetric.
"""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack
from voxelife.forms.wrapped_axis import wrapped

Sites = NDArray[np.integer]
Flags = NDArray[np.bool_]
Diagonal = tuple[Sites, Sites, Sites]  # two steps to a cell that shares an edge; then that edge

Z, Y, X = np.eye(3, dtype=np.int32)
RISING: list[Diagonal] = [(Z, Y, X), (Z, -Y, X), (Z, X, Y), (Z, -X, Y)]
LEVEL: list[Diagonal] = [(Y, X, Z), (Y, -X, Z)]


def bridged(stack: Stack) -> Stack:
    """Return the cells and their bridges, which are in state 0, in the same box."""
    states = np.ones(len(stack), np.uint8)
    cells = Stack(stack.shape, stack.cells, states, stack.generations, wrap_axis=stack.wrap_axis)
    level = [one for one in LEVEL if tuple((one[0] + one[1]).tolist()) in stack.contacts()]
    # A step beneath the upper cell turns a corner contact into an edge contact within a layer.
    ends = _with(cells, [_corner_steps(cells, y + x) for y, x, _ in level])
    whole = _with(ends, [_bridges(ends, _pairs(cells, one), one, ways=0) for one in RISING])
    whole = _with(whole, [_bridges(whole, _pairs(ends, one), one, ways=0) for one in level])
    while True:
        # Cells that are joined round both ends of a shared edge enclose a hole with no width.
        plugs = [_bridges(whole, _pairs(whole, one), one, ways=2) for one in RISING + LEVEL]
        if not any(map(len, plugs)):
            return whole
        whole = _with(whole, plugs)


def holds(stack: Stack, sites: Sites) -> Flags:
    """Return which sites have a cell."""
    return stack.cells_at(wrapped(sites, stack)) >= 0


def _corner_steps(stack: Stack, aside: Sites) -> Sites:
    """Return the sites beneath cells that touch a lower one by a corner, with none between."""
    steps = []
    for step in (Z + aside, Z - aside):
        lower = stack.cells[holds(stack, stack.cells + step)]
        count = sum(holds(stack, lower + step * part) for part in product((0, 1), repeat=3))
        steps.append(lower[count == 2] + step - Z)
    return np.concatenate(steps)


def _pairs(stack: Stack, diagonal: Diagonal) -> Sites:
    """Return the first cell of each pair that shares an edge along this diagonal."""
    return stack.cells[holds(stack, stack.cells + diagonal[0] + diagonal[1])]


def _bridges(stack: Stack, starts: Sites, diagonal: Diagonal, ways: int) -> Sites:
    """Return sites between the pairs that are joined round only `ways` ends of their edge."""
    u, v, along = diagonal
    starts = starts[~(holds(stack, starts + u) | holds(stack, starts + v))]
    found = np.zeros(len(starts), int)
    for beside in (starts + along, starts - along):
        between = holds(stack, beside + u) | holds(stack, beside + v)
        found += holds(stack, beside) & between & holds(stack, beside + u + v)
    one, other = starts[found == ways] + u, starts[found == ways] + v
    lead = _crowding(stack, one) - _crowding(stack, other)
    if not u[0]:  # within a layer, a tie goes to the site nearer the middle, or else to both
        outward = np.vecdot(one + other + 1 - stack.shape, other - one)
        lead = np.where(lead, lead, outward)
    return np.concatenate([one[(lead > 0) | ((lead == 0) & (not u[0]))], other[lead <= 0]])


def _crowding(stack: Stack, sites: Sites) -> NDArray[np.intp]:
    """Score sites by the cells around them. Where that is high, a bridge adds least surface."""
    scores = np.zeros(len(sites), np.intp)
    for step in product((-1, 0, 1), repeat=3):
        scores += holds(stack, sites + step) * 16 ** (3 - np.count_nonzero(step))
    return scores


def _with(stack: Stack, added: list[Sites]) -> Stack:
    sites = np.concatenate([stack.cells, *(wrapped(some, stack) for some in added)])
    firsts = np.unique(np.ravel_multi_index(tuple(sites.T), stack.shape), return_index=True)[1]
    states = np.pad(stack.cell_states, (0, len(sites) - len(stack)))
    return replace(stack, cells=sites[firsts].astype(np.int32), cell_states=states[firsts])
