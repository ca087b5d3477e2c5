"""The kernel of steering: rounds in which the best of the wrong sites are changed.

Arrays of sites are packed on a `Grid`. `tests/engines/plain_steering.py` has the same in NumPy.
"""

import numpy as np
from numpy.typing import NDArray

from voxelife.engines.steering.grid import BLUR_PASSES, Flags, Flat
from voxelife_exporters.runtime.native import native

Steps = NDArray[np.int64]

FULL = 255  # a density of 1; densities are whole numbers up to this
TOLERANCE = 22  # of FULL: an error of this size, its debt included, is left alone
ROUNDS, WIDE_ROUNDS = 24, 8  # in a generation; in the first, changes are 2 sites apart, and not 1
FEW = 0.01  # of the sites; once fewer are still wrong, the next generation can mend them
WORK_ROWS = 6

# A change is ranked by a random byte, plus these:
KEEPS_STATE = 200  # it keeps the site as it was, so that strands continue
PER_SURVIVOR = 240  # for each cell by which it moves the next generation the right way
UNRANKED = -(1 << 30)


@native
def change_cells(
    cells: Flags,
    is_free: Flags,
    region: Flags,
    before: Flags,
    wanted: Flat,
    rank: Flat,
    birth: Flat,
    table: NDArray[np.int8],
    terms: Steps,
    directions: Steps,
    ball: Steps,
    columns: Steps,
    own_weight: int,
    work: Flat,
) -> None:
    """Flip free sites of `cells`, until their blurred density is near to that `wanted`.

    The `terms`, as steps and weights, give a site's index in the rule's `table`. `ball` has the
    step to each site within 2, and its distance. `columns` is empty unless the grid wraps.
    """
    allowed, error, spare, alive, ranks, sites = (
        work[0],
        work[1],
        work[2],
        work[3],
        work[4],
        work[5],
    )
    few = 0.0
    for site in range(len(cells)):
        allowed[site] = region[site]
        few += region[site]
    _blur(allowed, spare, directions, columns)
    for turn in range(ROUNDS):
        for site in range(len(cells)):
            error[site], alive[site] = wanted[site] - FULL * cells[site], cells[site]
            ranks[site] = UNRANKED
        _blur(error, spare, directions, columns)
        _wrap(alive, columns)
        count = 0
        for site in range(len(cells)):
            sign = 1 - 2 * alive[site]
            # An error under half of one cell's own weight would only grow if that cell changed.
            if (
                is_free[site]
                and sign * error[site] > TOLERANCE * allowed[site] + FULL * own_weight // 2
            ):
                ranks[site] = sign * rank[site] + KEEPS_STATE * (before[site] != cells[site])
                ranks[site] += _ahead(site, alive, birth, table, terms)
                sites[count] = site
                count += 1
        _wrap(ranks, columns)
        # Only the best in each neighbourhood changes, so the changes do not add up too far.
        for place in range(count):
            site = sites[place]
            if _is_best(site, ranks, ball, 2 if turn < WIDE_ROUNDS else 1):
                cells[site], is_free[site] = not cells[site], False
        if count == 0 or count < few * FEW:
            break


def _ahead(site: int, alive: Flat, birth: Flat, table: NDArray[np.int8], terms: Steps) -> int:
    """Return the worth of the cells that a cell at `site` adds to the next generation."""
    worth = 0
    for term in range(len(terms)):
        neighbour, weight = site - terms[term, 0], terms[term, 1]
        index = -alive[site] * weight
        for other in range(len(terms)):
            index += alive[neighbour + terms[other, 0]] * terms[other, 1]
        each = PER_SURVIVOR if alive[neighbour] or neighbour == site else birth[neighbour]
        worth += (table[index + weight] - table[index]) * each
    return worth


def _is_best(site: int, ranks: Flat, ball: Steps, spacing: int) -> bool:
    for place in range(len(ball)):
        if ball[place, 1] <= spacing and ranks[site + ball[place, 0]] > ranks[site]:
            return False
    return True


def _blur(values: Flat, spare: Flat, directions: Steps, columns: Steps) -> None:
    """Replace each value by a weighted sum around it. The result is exact except in the margin."""
    _wrap(values, columns)
    for number in range(0, BLUR_PASSES, 2):
        _sum_of_five(values, spare, directions[number % len(directions)])
        _sum_of_five(spare, values, directions[(number + 1) % len(directions)])


def _sum_of_five(values: Flat, sums: Flat, step: int) -> None:
    # With slices, no index can be negative, so the loop is vectorised.
    a, b, c, d, e = (
        values,
        values[step:],
        values[2 * step :],
        values[3 * step :],
        values[4 * step :],
    )
    middle = sums[2 * step :]
    for site in range(len(e)):
        middle[site] = a[site] + b[site] + c[site] + d[site] + e[site]


def _wrap(values: Flat, columns: Steps) -> None:
    """Do as `Grid.wrapped` does, in place."""
    for row in range(len(values) // len(columns) if len(columns) else 0):
        start = row * len(columns)
        for column in range(len(columns)):
            values[start + column] = values[start + columns[column]]
