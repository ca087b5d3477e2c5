"""Steers a flat rule, whose generations are the layers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Box, Stack
from voxelife.engines.edits import Edit
from voxelife.engines.rules.rule import Rule
from voxelife.engines.rules.transition import Transition
from voxelife.engines.steering.goal import Goal, States, require_few_updates
from voxelife.engines.steering.layers import steer_layers
from voxelife.engines.steering.summary import Steering
from voxelife.engines.stepping.moment import Moment
from voxelife.engines.stepping.step import step


@dataclass(frozen=True)
class FlatAutomaton:
    """A flat board's rules and edits, on dense arrays."""

    box: Box
    shown: Sequence[int]
    rules: Sequence[Rule]  # the one that leads from each generation to the next
    edits: Mapping[int, list[Edit]]
    first_generation: int  # of the seed, which sets the phase of a B0 rule

    def transition(self, generation: int) -> Transition:
        transition = self.rules[generation].transition
        if not transition.fills_space:
            return transition
        table = transition.table_against_background(self.first_generation + generation)
        return replace(transition, table=table)

    def step(self, states: States, generation: int) -> States:
        rule = self.rules[generation - 1]
        if (padded := self._padded(states, rule)) is not None:
            rows = 4 * padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
            table = rule.transition.table_against_background(self.first_generation + generation - 1)
            return np.asarray(table.take(64 * rows[:-2] + 8 * rows[1:-1] + rows[2:]), np.uint8)
        moment = self._moment(states)
        alive = step(moment.alive, rule, self.first_generation + generation - 1)
        return self.dense(moment.followed_by(alive, rule.transition.states))

    def edit(self, states: States, generation: int) -> States:
        for edit in self.edits.get(generation, ()):
            states = self.dense(edit.apply_to(self._moment(states)))
        return states

    def dense(self, moment: Moment) -> States:
        """Return the states of the moment's cells that lie in the box."""
        box = self.box
        y, x = (moment.cells - (box.top, box.left)).T
        inside = (y >= 0) & (y < box.height) & (x >= 0) & (x < box.width)
        states = np.zeros((box.height, box.width), np.uint8)
        states[y[inside], x[inside]] = moment.states[inside]
        return states

    def _padded(self, states: States, rule: Rule) -> NDArray[np.uint16] | None:
        """Return the cells with a rim of neighbours, if looking up 3×3 blocks gives the rule.

        That is several times faster than packing them as bits for one step.
        """
        transition, board = rule.transition, rule.board
        is_plain = transition.kernel is None and transition.states == 2
        is_torus = board.wrap and not board.is_twisted and board.box == self.box
        if not is_plain or transition.space == "row" or (board.wrap and not is_torus):
            return None
        padded = np.zeros((self.box.height + 2, self.box.width + 2), np.uint16)
        padded[1:-1, 1:-1] = states == 1
        if is_torus:
            padded[0], padded[-1] = padded[-2], padded[1]
            padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
        return padded

    def _moment(self, states: States) -> Moment:
        cells = np.column_stack(np.divmod(np.flatnonzero(states), self.box.width))
        given = states[states > 0] if states.max() > 1 else None
        return Moment.from_cells(cells + np.array([self.box.top, self.box.left]), given)


def steer_flat(
    goal: Goal, automaton: FlatAutomaton, seed: Moment, *, is_soup: bool
) -> tuple[Stack, Steering]:
    """Grow `seed` toward the goal. A soup is spread over the whole floor."""
    shown = np.array(automaton.shown[: len(goal.target)])
    require_few_updates(int(shown[-1]), goal.target[0].size, "use a lower speed or fewer layers")
    first = automaton.dense(seed) * goal.region.cells[0]
    noise = goal.noise(first[None])
    states, changes, added = steer_layers(goal, automaton, first, noise, spreads_seed=is_soup)

    steps = np.diff(shown, prepend=0)
    if goal.has_solid_ends:  # these layers are given, not grown
        steps[[1 % len(steps), -1]] = changes[[1 % len(steps), -1]] = 0
    # A strand that was added afterwards also changes what the rule gives for the layer above it.
    for z in np.flatnonzero((steps == 1) & (added | np.roll(added, 1))):
        ruled = automaton.edit(automaton.step(states[z - 1], int(shown[z])), shown[z])
        changes[z] = np.count_nonzero((ruled * goal.region.cells[z] > 0) != (states[z] > 0))
    updates = int(steps @ goal.region.cells.sum(axis=(1, 2)))
    stack = replace(goal.stack(states), generations=shown)
    return stack, Steering.of(goal, states, int(changes[1:].sum()), updates)
