"""Steers a stack from its first layer to its last, so that it fills its region and stands up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.engines.rules.transition import Transition
from voxelife.engines.steering.controller import Controller, SteeringTask
from voxelife.engines.steering.goal import Goal, States
from voxelife.engines.steering.grid import Flags, Grid
from voxelife.engines.steering.noise import SymmetricNoise
from voxelife.engines.steering.roots import Roots
from voxelife.engines.steering.rounds import FULL
from voxelife.engines.steering.weaving import Weaver
from voxelife_exporters.runtime.progress import track

PLANTING_GAP = 3  # a cell is added without a parent only this far from all the others


class Stepper(Protocol):
    """What is steered. Its boards are dense `[y, x]` states, in the goal's box."""

    @property
    def shown(self) -> Sequence[int]:
        """The generation of each layer."""

    def transition(self, generation: int) -> Transition: ...

    def step(self, states: States, generation: int) -> States:
        """Return what the rule makes of the `states` of the generation before `generation`."""

    def edit(self, states: States, generation: int) -> States:
        """Return `states` with the user's edits for this generation."""


def steer_layers(
    goal: Goal, automaton: Stepper, seed: States, noise: SymmetricNoise, *, spreads_seed: bool
) -> tuple[States, NDArray[np.int64], NDArray[np.bool_]]:
    """Return the `[z, y, x]` states, each layer's changes, and which layers got strands later.

    With `spreads_seed`, the first layer is steered too, so growth starts on the whole floor.
    """
    run = _Run(goal, automaton, noise)
    layers = [run.first(seed, spreads_seed)]
    for z in track(range(1, len(goal.target)), "Growing", len(goal.target) - 1):
        layers.append(run.layer(z))
    states = np.array(layers)
    if goal.has_solid_ends:
        states[[0, -1]] = run.region[[0, -1]]
    if not states.any():
        raise InputError("no cell of the seed lies where growth may live; use a soup as the seed")
    cells = _one_piece(goal, run, states > 0, noise, spreads_seed)
    states *= cells
    added = cells & (states == 0)
    states[added] = 1
    dense = np.array([run.grid.unpack(layer) for layer in states])
    return dense, run.changes + added.sum(axis=1), added.any(axis=1)


class _Run:
    """The state that passes from one layer to the next. Layers here are packed on `grid`."""

    def __init__(self, goal: Goal, automaton: Stepper, noise: SymmetricNoise) -> None:
        self.grid = grid = Grid(goal.target.shape[1:], goal.lattice == "hexagonal", goal.wraps)
        self.region = np.array([grid.pack(layer) for layer in goal.region.cells])
        self.target = np.array([grid.pack(layer) for layer in goal.target])
        for depth, least in enumerate(goal.flare, 1):
            for z in depth, -1 - depth:
                self.target[z] = np.maximum(self.target[z], int(least * FULL)) * self.region[z]
        self.changes = np.zeros(len(self.region), np.int64)
        self._automaton, self._noise, self._is_floor_solid = automaton, noise, goal.has_solid_ends
        self._controller, self._weaver = Controller(grid), Weaver(grid, goal.weave)
        self._states = np.zeros(grid.size, np.uint8)
        self._cells = self._reached = self.region[0]

    def first(self, seed: States, spreads: bool) -> States:
        """Return the first layer."""
        self._states = self.grid.pack(seed) * self.region[0]
        if spreads or self._is_floor_solid:
            for _ in range(2):  # one pass adds too few cells to an empty floor
                self._steer(self._task(0, 0, self.region[0], self.region[0]), self._states)
        self._edit(0, 0)
        self._cells = self._reached = self.region[0] if self._is_floor_solid else self._states > 0
        return np.asarray(self._states)

    def layer(self, z: int) -> States:
        """Return layer `z`. Call it for each layer in turn."""
        grid, region, automaton = self.grid, self.region[z], self._automaton
        in_mid_air = ~grid.near(self.region[z - 1])
        supported = region & (grid.near(self._cells) | in_mid_air)
        # Any site above a reached one can get a strand later, down to a cell.
        self._reached = region & (grid.near(self._reached) | in_mid_air)
        can_live = supported | self._reached & ~grid.near(self._cells, PLANTING_GAP)
        start, end = automaton.shown[z - 1 : z + 1]
        for generation in range(start + 1, end + 1):
            ruled = grid.pack(automaton.step(grid.unpack(self._states), generation)) * region
            task = self._task(z, generation, self._reached, can_live)
            task, woven = self._weaver.woven(task, supported)
            self._steer(task, np.where(ruled > 0, ruled, woven) * supported)
            self.changes[z] += np.count_nonzero((ruled > 0) != (self._states > 0))
            self._edit(z, generation)
            self._controller.record(self._states > 0, task)
            self._weaver.record(self._states > 0, task)
        if start == end:  # the layer repeats the one beneath, except where the goal has moved
            kept, task = self._states * region, self._task(z, end, self._reached, can_live)
            moved = region & ((task.target > 0) != (self.target[z - 1] > 0))
            self._steer(replace(task, can_change=task.can_change & grid.near(moved, 2)), kept)
            self.changes[z] += np.count_nonzero((kept > 0) != (self._states > 0))
        self._cells = self._states > 0
        return self._states

    def _task(self, z: int, generation: int, region: Flags, can_live: Flags) -> SteeringTask:
        target = self.target[z].astype(np.int32)
        can_change = region & (target > 0) & (target < FULL)
        rank = self.grid.pack(self._noise.draw()).astype(np.int16)
        transition = self._automaton.transition(generation)
        return SteeringTask(
            region, target, self._states > 0, can_change, can_live, rank, transition
        )

    def _steer(self, task: SteeringTask, states: States) -> None:
        cells = (states > 0) & (task.target > 0) | task.region & (task.target == FULL)
        cells = self._controller.steer(cells, task)
        if not cells.any() and (sites := task.region & (task.target > 0)).any():
            rank = task.rank + FULL * self.grid.near(task.before)
            cells = sites & (rank == rank[sites].max())
        self._states = np.maximum(states, 1) * cells

    def _edit(self, z: int, generation: int) -> None:
        edited = self._automaton.edit(self.grid.unpack(self._states), generation)
        self._states = self.grid.pack(edited) * self.region[z]


def _one_piece(
    goal: Goal, run: _Run, cells: Flags, noise: SymmetricNoise, spreads_seed: bool
) -> Flags:
    """Return `cells`, each with a parent, and joined wherever the region lets strands meet."""
    roots = Roots(run.grid, run.region, noise)
    cells = roots.support(cells)
    if spreads_seed and cells[1:2].any() and run.target[0].max() <= 1 and not goal.has_solid_ends:
        cells[0] &= run.grid.near(cells[1])  # on a floor of density 0, keep only the strands' feet
    stack = goal.stack(np.array([run.grid.unpack(layer) for layer in cells]).view(np.uint8))
    pieces = replace(stack, wrap_axis=2 if goal.wraps else None).cell_pieces
    return roots.join(cells, pieces, run.target > 0) if pieces.any() else cells
