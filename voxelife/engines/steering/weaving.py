"""Closes tall openings, so that strands cross and a thin wall does not tear."""

from dataclasses import replace

import numpy as np

from voxelife.engines.steering.controller import SteeringTask
from voxelife.engines.steering.grid import Flags, Grid
from voxelife.engines.steering.rounds import FULL

THIN_WALL_WEAVE = 0.35
THIN = 3  # a wall is thin where no site of it is this far from both of its sides
TALLEST = 1.5  # a site may be empty for this many generations, divided by density × weave
HOLD = 3  # generations for which an added cell is kept, at a weave of 1
PREFERENCE = 512  # the rank that a site gains as it nears its limit


class Weaver:
    """Counts how long each site has been empty, and fills those that reach a limit."""

    def __init__(self, grid: Grid, weave: float | None) -> None:
        self._grid, self._is_everywhere = grid, weave is not None
        self._weave = THIN_WALL_WEAVE if weave is None else weave
        self._missed = np.zeros(grid.size, np.int32)  # the sum of the targets since the last cell
        self._held = np.zeros(grid.size, np.int8)
        self._region = self._is_thin = np.zeros(grid.size, bool)  # of the last generation

    def woven(self, task: SteeringTask, supported: Flags) -> tuple[SteeringTask, Flags]:
        """Return the task, ranked to close openings, and the cells that must live now."""
        limit = int(TALLEST * FULL / max(self._weave, 1e-6))
        self._held[self._missed > limit] = max(round(HOLD * self._weave), 1)
        cells = (self._held > 0) & supported & task.can_change
        self._held = (self._held - 1) * cells
        rank = task.rank + (PREFERENCE * np.minimum(self._missed / limit, 1)).astype(np.int16)
        return replace(task, rank=rank, can_change=task.can_change & ~cells), cells

    def record(self, cells: Flags, task: SteeringTask) -> None:
        """Count a finished generation."""
        is_open = task.region & ~cells
        if not self._is_everywhere:
            if not np.array_equal(task.region, self._region):
                core = task.region & ~self._grid.near(~task.region, THIN)
                self._region, self._is_thin = task.region, ~self._grid.near(core, 2 * THIN)
            is_open &= self._is_thin
        self._missed = (self._missed + task.target) * is_open
