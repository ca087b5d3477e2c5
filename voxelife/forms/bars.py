"""Find which cells a truss joins. Bars are found in the grid, before any bending."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Step, components, spanning_edges
from voxelife.core.limits import require_within
from voxelife.core.stack import Stack
from voxelife.forms.contacts import cell_pairs, forward_steps
from voxelife.forms.shape import Joining
from voxelife.geometry.placement.transform import grid_to_xyz
from voxelife_exporters.runtime.progress import track

Links = Literal["all", "uncrossed", "lean", "parents"]
Bars = NDArray[np.intp]  # (n, 2) cell numbers

MAX_BARS = 1_000_000
SAMPLE = 200  # cells, from which the number of bars is estimated
ADVICE = "lower form.reach, or use fewer cells"


def find_bars(stack: Stack, reach: float, links: Links) -> Bars:
    """Return each pair of cells within `reach`, unless the bar would pass through a third."""
    steps, lengths = _steps(stack, reach)
    if links == "parents":
        steps, lengths = steps[steps[:, 0] == 1], lengths[steps[:, 0] == 1]
    if (pairs := _estimate_pairs(stack, steps)) > 3 * MAX_BARS:  # the estimate is rough
        require_within(pairs, MAX_BARS, "bars or so", ADVICE)
    found, count = [np.empty((0, 2), np.intp)], 0
    for step, length in track(zip(steps, lengths, strict=True), "Finding bars", len(steps)):
        ends = stack.neighbours(_step(step))
        starts = np.flatnonzero(ends >= 0)
        parts = int(np.gcd.reduce(step))
        in_the_way = [step // parts * part for part in range(1, parts)]
        for stop in _shortcuts(stack, step, length) if links == "lean" else in_the_way:
            if len(starts):
                starts = starts[stack.neighbours(_step(stop), starts) < 0]
        found.append(np.column_stack([starts, ends[starts]]))
        require_within(count := count + len(starts), MAX_BARS, "bars or more", ADVICE)
    bars = np.concatenate(found)
    if links == "uncrossed":
        of_bar = np.repeat(np.arange(len(steps)), [len(some) for some in found[1:]])
        bars = bars[_uncrossed(stack, bars[:, 0], steps[of_bar], lengths[of_bar])]
    # On a very short ring, a cell can reach itself, or reach another cell in both directions.
    return np.unique(np.sort(bars[bars[:, 0] != bars[:, 1]], axis=1), axis=0)


def find_ties(stack: Stack, bars: Bars, joining: Joining) -> Bars:
    """Return the fewest and shortest bars between touching cells that connect the components.

    Repair joins cells that touch, but a short reach or `parents` gives only some of them a bar.
    """
    groups = components(len(stack), *bars.T)
    if joining == "floating":
        # Pieces are numbered from the ground up, and all on the ground count as one.
        groups = (groups - groups[stack.cells[:, 0] == stack.cells[0, 0]].max()).clip(0)
    if joining == "none" or not groups.any():
        return np.empty((0, 2), np.intp)
    steps = sorted(forward_steps(stack), key=lambda x: _lengths(stack, np.array([x])).round(6)[0])
    pairs = cell_pairs(stack, steps, groups)
    return np.sort(pairs[spanning_edges(*groups[pairs.T])], axis=1)


def _uncrossed(
    stack: Stack, starts: NDArray[np.intp], steps: NDArray[np.int64], lengths: NDArray[np.float64]
) -> NDArray[np.intp]:
    """Return the shortest of each group of bars that share a midpoint. Equal ones alternate."""
    cells = stack.cells[starts]
    middles = 2 * cells + steps
    if stack.wrap_axis is not None:
        middles[:, stack.wrap_axis] %= 2 * stack.shape[stack.wrap_axis]
    order = np.lexsort((cells.sum(axis=1) % 2, lengths.round(6)))
    return order[np.unique(middles[order], axis=0, return_index=True)[1]]


def _estimate_pairs(stack: Stack, steps: NDArray[np.int64]) -> int:
    sample = np.linspace(0, len(stack) - 1, min(SAMPLE, len(stack))).astype(np.intp)
    met = sum(int((stack.neighbours(_step(step), sample) >= 0).sum()) for step in steps)
    return met * len(stack) // len(sample)


def _steps(stack: Stack, reach: float) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return one of each opposite pair of steps within `reach`, and their lengths."""
    steps = _box(reach)
    steps = steps[len(steps) // 2 + 1 :]
    lengths = _lengths(stack, steps)
    # 1.41 and 1.73 are how people write √2 and √3.
    within = np.minimum(lengths, lengths.round(2)) <= reach + 1e-9
    return steps[within], lengths[within]


def _shortcuts(stack: Stack, step: NDArray[np.int64], length: float) -> NDArray[np.int64]:
    """Return the cells through which two shorter bars can replace this one, likeliest first."""
    stops = _box(length)
    longer = np.maximum(_lengths(stack, stops), _lengths(stack, step - stops))
    return stops[np.argsort(longer, kind="stable")[: int((longer < length - 1e-9).sum())]]


def _box(reach: float) -> NDArray[np.int64]:
    most = int(reach * 1.16)  # rows of a hexagonal lattice lie closer than 1
    return np.indices((2 * most + 1,) * 3).reshape(3, -1).T - most


def _lengths(stack: Stack, steps: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm(grid_to_xyz(steps, stack), axis=1))


def _step(step: NDArray[np.int64]) -> Step:
    dz, dy, dx = step.tolist()
    return dz, dy, dx
