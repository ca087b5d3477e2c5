"""`Controller.steer` in plain NumPy. The kernel must give the same cells."""

import numpy as np

from voxelife.engines.steering import rounds
from voxelife.engines.steering.controller import PER_BIRTH, terms_of
from voxelife.engines.steering.grid import BLUR_PASSES


def steer(controller, cells, task):
    grid, cells, wanted = controller._grid, cells.copy(), controller.wanted(task)
    one = np.zeros(grid.size, bool)
    one[grid.size // 2] = True
    own_weight = spread(grid, one).max()
    allowed = rounds.TOLERANCE * blur(grid, task.region) + rounds.FULL * own_weight // 2
    can_add, can_remove = task.can_change & task.can_live & ~cells, task.can_change & cells
    for turn in range(rounds.ROUNDS):
        error = blur(grid, wanted - cells * np.int32(rounds.FULL))
        sites = np.flatnonzero(can_add & (error > allowed) | can_remove & (error < -allowed))
        ranks = np.full(grid.size, rounds.UNRANKED)
        ranks[sites] = np.where(cells[sites], -1, 1) * task.rank[sites]
        ranks[sites] += rounds.KEEPS_STATE * (task.before[sites] != cells[sites])
        ranks[sites] += ahead(grid, task, cells, sites)
        highest = grid.around(np.maximum, ranks, 2 if turn < rounds.WIDE_ROUNDS else 1)
        best = sites[ranks[sites] == highest[sites]]
        cells[best] ^= True
        can_add[best] = can_remove[best] = False
        if len(sites) < max(task.region.sum() * rounds.FEW, 1):
            break
    return cells


def blur(grid, values):
    return spread(grid, grid.wrapped(values))


def spread(grid, values):
    """In each pass, add to each site the two on either side of it, in one direction."""
    values = values.astype(np.int32)
    for step in np.resize(grid.directions, BLUR_PASSES):
        values = sum(np.roll(values, far * step) for far in range(-2, 3))
    return values


def ahead(grid, task, cells, sites):
    """The worth of what a cell at each of `sites` adds to the next generation."""
    terms, table = terms_of(task.transition, grid), task.transition.table.ravel().astype(int)
    alive = grid.wrapped(cells).astype(int)
    index = sum(np.roll(alive, -step) * weight for step, weight in terms)
    birth = grid.wrapped(PER_BIRTH[task.target] * task.region)
    worth, total = np.where(alive, rounds.PER_SURVIVOR, birth), 0
    for step, weight in terms:
        without = index[sites - step] - alive[sites] * weight
        each = worth[sites - step] if step else rounds.PER_SURVIVOR
        total += (table[without + weight] - table[without]) * each
    return total
