"""Steps a seed on a flat board, with its edits and its region, and stacks the generations."""

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain, islice, pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_CELLS, MAX_SPAN, require_within
from voxelife.core.pattern import Pattern
from voxelife.core.stack import Layer, Stack
from voxelife.engines.cut_off import Bound, empty_seed_error, note_cut, note_seed_cut
from voxelife.engines.edits import Edit, by_generation
from voxelife.engines.looks.options import WithLook
from voxelife.engines.rules.rule import Rule
from voxelife.engines.rules.transition import Transition
from voxelife.engines.stepping.ages import Ages
from voxelife.engines.stepping.moment import Moment, reading_order
from voxelife.engines.stepping.step import step
from voxelife.engines.stepping.step_limits import require_affordable
from voxelife_exporters.runtime.progress import track


@dataclass(frozen=True, eq=False)
class FlatRun:
    """A seed on its board, with the rule of each layer."""

    engine: WithLook
    seed: Pattern  # with only the states that its rule has
    corner: tuple[int, int]  # the y, x of the seed's frame on the board
    rules: list[Rule]  # the one that leads from each layer to the next
    edits: Sequence[Edit]

    @property
    def seed_cells(self) -> NDArray[np.int64]:
        """The y, x of the seed's cells on the board."""
        return np.add(self.seed.cells, self.corner, order="F")  # column-major is faster

    @property
    def seed_sites(self) -> NDArray[np.int64]:
        return np.insert(self.seed_cells, 0, 0, axis=1)

    @cached_property
    def shown(self) -> list[int]:
        """The generation of each layer."""
        return self.engine.layer_generations()

    @cached_property
    def transition(self) -> Transition:
        """The transition with the most states. It gives the stack its legend."""
        return max(self.rules, key=lambda rule: rule.transition.states).transition

    def stack(self) -> tuple[Stack, Callable[[], Layer]]:
        """Return the stack, and a function that computes the layer above its top."""
        if not self.engine.mask:
            span = max(self.seed.box.width, self.seed.box.height)
            require_within(span, MAX_SPAN, "cells across", "use a smaller seed")
        board, transition = self.rules[0].board, self.transition
        moments = self.moments(self.rules[-1])
        history = self._history(moments)
        layers = (
            Layer(generation, moment.cells, moment.states if transition.states > 2 else None, ages)
            for generation, moment, ages in history
        )
        stack = Stack.from_layers(layers, board.box if board.is_finite else None)
        self.note_cuts()
        last, top, _ = history[-1]

        @cache
        def next_layer() -> Layer:
            generation = int(sum(self.engine.layer_speeds()))
            (moment,) = deque(islice(chain([top], moments), generation - last + 1), maxlen=1)
            return Layer(generation, moment.cells, moment.states)

        return replace(stack, legend=transition.legend, lattice=transition.lattice), next_layer

    def moments(self, above_top: Rule) -> Iterator[Moment]:
        """Yield every generation, under each layer's rule and then under `above_top`."""
        edits, bounds = self.timed_edits(), self._bounds.values()
        moment = Moment.from_cells(self.seed_cells, self.seed.states)
        for generation, rule in enumerate(chain([None], self.generation_rules(above_top))):
            if rule:
                alive = step(moment.alive, rule, self.seed.generation + generation - 1)
                moment = moment.followed_by(alive, rule.transition.states)
            for edit in edits.get(generation, []):
                moment = edit.apply_to(moment)
            for bound in bounds:
                cells = moment.cells
                moment = moment.without(cells[~self._allows(bound, generation, cells)])
            yield moment

    def generation_rules(self, above_top: Rule) -> Iterator[Rule]:
        """Yield the rule that leads from each generation to the next, without end."""
        for rule, (start, end) in zip(self.rules, pairwise(self.shown), strict=False):
            yield from repeat(rule, end - start)
        yield from repeat(above_top)

    def timed_edits(self) -> dict[int, list[Edit]]:
        """Return the edits by generation. Raise if one is off the board or in no rule's states."""
        board = self.rules[0].board
        for edit in self.edits:
            edit.require_possible(board.holds(edit.positions(2)), self.transition.states)
        return by_generation(self.edits)

    def note_cuts(self) -> None:
        """Report the cells of the seed and the edits that the mask, envelope or loft removes."""
        is_fitted = self.seed.is_soup and self.engine.density_field is not None  # by steering
        for key, bound in self._bounds.items():
            if not is_fitted:
                seed = self.seed_cells
                note_seed_cut(self.seed, seed, self._allows(bound, 0, seed), key)
            for index, edit in enumerate(self.edits):
                if edit.state and edit.generation <= self.shown[-1]:
                    kept = self._allows(bound, edit.generation, edit.positions(2))
                    note_cut(kept, key, f"engine.edits[{index}]")

    @cached_property
    def _bounds(self) -> dict[str, Bound]:
        engine = self.engine
        return engine.bounds(self.seed_sites, self.transition.space) if engine.region_keys else {}

    def _allows(self, bound: Bound, generation: int, cells: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Return which y, x are inside `bound` on every layer that shows `generation`.

        A generation that no layer shows is tested against the next layer.
        """
        first = min(bisect_left(self.shown, generation), len(self.shown) - 1)
        layers = range(first, max(bisect_right(self.shown, generation), first + 1))
        return np.asarray(np.all([bound(np.insert(cells, 0, z, axis=1)) for z in layers], axis=0))

    def _history(
        self, moments: Iterator[Moment]
    ) -> list[tuple[int, Moment, NDArray[np.uint32] | None]]:
        """Return each layer's generation, moment and ages.

        The cells stay bit-packed until all are counted, so exceeding a limit costs little memory.
        """
        shown, copies = self.shown, Counter(self.shown)
        ages = None if shown == list(range(len(shown))) else Ages()
        history, cells, total = [], 0, shown[-1] + 1
        for generation, moment in enumerate(track(islice(moments, total), "Growing", total)):
            cells += (population := moment.population) * copies[generation]
            require_within(cells, MAX_CELLS, "live cells", "use fewer layers or a smaller seed")
            if ages or generation == 0:
                to_go = shown[-1] - generation if ages else 0
                require_affordable(population, to_go, self.rules[0].transition)
            if population == 0 and generation < 2:
                self._raise_for_early_death(generation)
            aged = ages.after(reading_order(moment.cells)) if ages else None
            history += [(generation, moment, aged)] * copies[generation]
        return history

    def _raise_for_early_death(self, generation: int) -> None:
        revived = any(edit.state and edit.generation > generation for edit in self.edits)
        if revived or self.transition.space == "row":  # all 256 elementary rules must build
            return
        if generation == 0:
            bounds = {key: partial(self._allows, one, 0) for key, one in self._bounds.items()}
            raise empty_seed_error(self.seed_cells, bounds)
        within = " within the mask" if self.engine.mask else ""
        raise InputError(
            f"the seed dies at once under {self.rules[0]}{within}: "
            "nothing is alive in generation 1; try another seed or rule"
        )
