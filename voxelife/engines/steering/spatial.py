"""Steers a 3D rule, whose last generation is the model."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack
from voxelife.engines.rules.transition import Transition
from voxelife.engines.steering.controller import Controller, SteeringTask
from voxelife.engines.steering.goal import Goal, States, require_few_updates
from voxelife.engines.steering.grid import Grid
from voxelife.engines.steering.layers import steer_layers
from voxelife.engines.steering.noise import SymmetricNoise
from voxelife.engines.steering.rounds import FULL
from voxelife.engines.steering.summary import Steering
from voxelife.engines.stepping.volume import Volume
from voxelife_exporters.runtime.progress import track


@dataclass(frozen=True)
class Generation:
    """One generation of a steered 3D rule. Its arrays are `[z, y, x]`, in the goal's box."""

    number: int
    states: States
    ruled: States  # what the rule alone gave
    ages: NDArray[np.uint32]
    changes: int  # in the generations before it
    noise: SymmetricNoise  # the next generation draws from it


def steer_spatial(
    goal: Goal, rule: Transition, step: Callable[[Volume], Volume], seed: Volume, generations: int
) -> tuple[Stack, Steering]:
    """Grow `seed` toward the goal. In the last generation, each cell also gets a parent."""
    require_few_updates(generations, goal.target.size, "use fewer generations")
    run = islice(steered_generations(goal, rule, step, seed), generations + 1)
    (last,) = deque(track(run, "Growing", generations + 1), maxlen=1)
    return supported(goal, rule, last)


def steered_generations(
    goal: Goal, rule: Transition, step: Callable[[Volume], Volume], seed: Volume
) -> Iterator[Generation]:
    """Yield generation 0, 1, 2 and so on, without end."""
    grid, corner = Grid(goal.target.shape, wraps=goal.wraps), goal.region.corner
    region, target = grid.pack(goal.region.cells), grid.pack(goal.target).astype(np.int32)
    can_change, controller = (target > 0) & (target < FULL), Controller(grid)

    def dense(volume: Volume) -> States:
        states, inside = np.zeros(grid.shape, np.uint8), goal.region.holds(volume.points)
        states[tuple((volume.points[inside] - corner).T)] = volume.states[inside]
        return states

    states = dense(seed)
    noise, changes = goal.noise(states), 0
    ages = (states > 0).astype(np.uint32)
    ruled = states
    for number in count():
        yield Generation(number, states, ruled, ages, changes, noise)
        changes += int(np.count_nonzero((ruled > 0) != (states > 0)))
        ruled = dense(step(Volume(np.argwhere(states) + corner, states[states > 0])))
        rank = grid.pack(noise.draw(len(states))).astype(np.int16)
        task = SteeringTask(region, target, grid.pack(states > 0), can_change, region, rank, rule)
        cells = controller.steer(grid.pack(ruled > 0) & (target > 0) | (target == FULL), task)
        controller.record(cells, task)
        states = np.maximum(ruled, 1) * grid.unpack(cells)
        ages = (ages + 1) * (states > 0)


def supported(goal: Goal, rule: Transition, last: Generation) -> tuple[Stack, Steering]:
    """Return a generation with a parent under each cell. Later generations are not changed."""
    layers = _LastGeneration(last.states, rule, range(len(last.states)))
    states, _, _ = steer_layers(
        goal, layers, last.states[0], deepcopy(last.noise), spreads_seed=True
    )
    changes = last.changes + int(np.count_nonzero((last.ruled > 0) != (states > 0)))
    updates = max(last.number, 1) * int(goal.region.cells.sum())
    values = {"age": np.maximum(last.ages[states > 0], 1)}
    stack = replace(
        goal.stack(states), generations=np.full(len(states), last.number), values=values
    )
    return stack, Steering.of(goal, states, changes, updates)


@dataclass(frozen=True)
class _LastGeneration:
    """Offers the layers of a finished 3D generation, as if a flat rule gave them."""

    states: States
    rule: Transition
    shown: Sequence[int]

    def transition(self, generation: int) -> Transition:
        return self.rule

    def step(self, states: States, generation: int) -> States:
        return np.asarray(self.states[generation])

    def edit(self, states: States, generation: int) -> States:
        return states
