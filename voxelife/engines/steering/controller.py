"""Chooses the few cells to change in one generation, so that the local density meets its target."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxelife.engines.rules.transition import Transition
from voxelife.engines.steering.grid import Flags, Flat, Grid
from voxelife.engines.steering.rounds import FULL, WORK_ROWS, change_cells

REPAY = 4  # generations over which a debt is repaid
FADE = 10  # generations over which it is forgotten
MAX_LOOKAHEAD = 27  # sites in a neighbourhood; for a larger one, looking ahead costs too much

# By target density: the rank that a change gains for each birth that it causes in the next
# generation. It is negative in dense places, where a birth kills more cells than it adds.
PER_BIRTH = np.interp(np.arange(FULL + 1) / FULL, [0.25, 0.5], [180, -160]).astype(np.int16)


@dataclass(frozen=True)
class SteeringTask:
    """One generation to steer."""

    region: Flags
    target: Flat  # the density at each site
    before: Flags  # the cells of the previous generation
    can_change: Flags
    can_live: Flags  # where a cell may be added
    rank: Flat  # a high rank favours adding a cell here, and a low one favours removing it
    transition: Transition  # of the next generation


class Controller:
    """A proportional-integral controller of the density at each site.

    The integral is called the debt: each generation's error adds to it, and later ones repay it.
    """

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._debt = np.zeros(grid.size, np.int32)
        self._terms: dict[Transition, NDArray[np.int64]] = {}

    def steer(self, cells: Flags, task: SteeringTask) -> Flags:
        """Return `cells`, with some added where there are too few and removed where too many."""
        grid, cells, transition = self._grid, cells.copy(), task.transition
        if transition not in self._terms:
            self._terms[transition] = terms_of(transition, grid)
        change_cells(
            cells,
            task.can_change & (task.can_live | cells),
            task.region,
            task.before,
            self.wanted(task),
            task.rank,
            grid.wrapped(PER_BIRTH.take(task.target) * task.region),
            transition.table.ravel().view(np.int8),
            self._terms[transition],
            grid.directions,
            grid.ball,
            grid.columns,
            grid.own_weight,
            np.zeros((WORK_ROWS, grid.size), np.int32),
        )
        return cells

    def wanted(self, task: SteeringTask) -> Flat:
        """Return the density to reach now: the target, and a share of the debt."""
        return np.asarray((task.target + _shrunk(self._debt, REPAY)) * task.region, np.int32)

    def record(self, cells: Flags, task: SteeringTask) -> None:
        """Add the error of a finished generation to the debt, which slowly fades."""
        error = task.target - cells * np.int32(FULL)
        self._debt = (self._debt - _shrunk(self._debt, FADE) + error) * task.region


def terms_of(transition: Transition, grid: Grid) -> NDArray[np.int64]:
    """Return the step to each neighbour and its weight, or none if looking ahead costs too much."""
    weights = _as_weights(transition)
    if weights.ndim != len(grid.shape) or weights.size > MAX_LOOKAHEAD:
        return np.empty((0, 2), np.int64)
    steps = (np.argwhere(weights) - np.array(weights.shape) // 2) @ grid.strides
    return np.column_stack([steps, weights[weights > 0]]).astype(np.int64)


def _as_weights(transition: Transition) -> NDArray[np.int16]:
    """Return weights whose sum over the live cells of a neighbourhood indexes the flat table."""
    if transition.kernel is None:
        rows = 1 if transition.space == "row" else 3
        return (1 << np.arange(3 * rows, dtype=np.int16)[::-1]).reshape(rows, 3)
    weights = transition.kernel.astype(np.int16)
    weights.flat[weights.size // 2] += min(transition.table.shape[1], 2 * MAX_LOOKAHEAD)
    return weights


def _shrunk(values: NDArray[np.int32], factor: int) -> NDArray[np.int32]:
    return (values + factor // 2) // factor
