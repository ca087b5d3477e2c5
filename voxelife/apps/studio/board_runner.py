"""Start the board from a recipe, and step it."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from functools import partial

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.colonies import Colonies
from voxelife.apps.studio.frames import BoardFrame, Timeline
from voxelife.apps.studio.plans import Plans, Slices, is_same_layout
from voxelife.apps.studio.tasks import Worker
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.engines.steering.options import is_steered
from voxelife.geometry.placement.surface import Surface
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

DEFAULT_SPEED = 10  # generations per second
MAX_FRAME_RATE = 30


class BoardRunner:
    """Holds the board of one tab. It is started again only when its inputs change."""

    def __init__(self, work: Worker) -> None:
        self.timeline: Timeline | None = None
        self.frame: BoardFrame | None = None
        self.is_running, self.speed = False, DEFAULT_SPEED
        self.until_painted: Callable[[], Awaitable[object]] = partial(asyncio.sleep, 0)
        self._work = work
        self._inputs: object = None  # those of `timeline`
        self._checked: tuple[object, Automaton | None] = None, None  # inputs, and their board

    def require_startable(self, before: Recipe, recipe: Recipe) -> None:
        """Raise if the board cannot start from `recipe`, but could from `before`."""
        try:
            self._checked = _inputs_of(recipe), start_board(recipe)
        except InputError:
            if _can_start(before):
                raise

    async def run(self, recipe: Recipe, generation: int, show: Callable[[int], None]) -> None:
        """Show `generation` and, while the board is running, those after it."""
        timeline = await self._timeline_for(recipe)
        while timeline:
            began = time.monotonic()
            self.frame = await self._work(partial(timeline.frame, generation))
            self.is_running &= self.frame.generation == generation
            show(self.frame.generation)
            if not self.is_running:
                return
            await self.until_painted()
            stride = math.ceil(self.speed / MAX_FRAME_RATE)
            await asyncio.sleep(began + stride / self.speed - time.monotonic())
            generation += stride
        self.is_running = False
        show(generation)

    def take_from(self, design: Design | None) -> None:
        """Take the board from a built design. A selected dwelling stays selected."""
        old = self.timeline
        if not design:
            self.timeline = self.frame = None
        elif scheme := design.scheme:
            is_same = isinstance(old, Plans) and is_same_layout(old.scheme, scheme)
            chosen = old.chosen if isinstance(old, Plans) and is_same else 0
            self.timeline = Plans(scheme, design.recipe, chosen)
        else:
            self.timeline = Slices(design.stack)

    async def is_blank(self, recipe: Recipe) -> bool:
        """Return whether the board is empty. That is not an error: drawing starts there."""
        try:
            automaton = await self._work(partial(start_board, recipe))
        except Exception:
            return False
        if not automaton or automaton.moment(0).population:
            return False
        # Cells that were not erased by hand were removed by a mask or an envelope.
        return not len(automaton.pattern) or bool(value_at(recipe, "engine.edits"))

    async def _timeline_for(self, recipe: Recipe) -> Timeline | None:
        if not recipe.engine.has_board:
            self._inputs = None
            if not isinstance(self.timeline, Plans | Slices):
                self.timeline = self.frame = None
        elif (inputs := _inputs_of(recipe)) != self._inputs:
            make = Colonies if recipe.engine.kind == "sproutlife" else start_board
            timeline: Timeline | None = self._checked[1] if self._checked[0] == inputs else None
            try:
                if not timeline:
                    timeline = await self._work(lambda: make(recipe))
            except Exception:
                self.timeline = self.frame = self._inputs = None
                raise
            self.timeline, self._inputs = timeline, inputs
        return self.timeline


def is_same_board(one: Recipe, other: Recipe) -> bool:
    return _inputs_of(one) == _inputs_of(other)


def _inputs_of(recipe: Recipe) -> object:
    """Return the parts of a recipe that the board depends on."""
    placement, form = recipe.placement, recipe.form
    grown = recipe.seed, recipe.engine, recipe.random_seed, recipe.units
    if form.is_plate or isinstance(placement, Surface):  # these set the size of the board
        return *grown, placement, form, recipe.site, recipe.sun
    if is_steered(recipe.engine):  # a field is read where each site is placed
        return *grown, placement, recipe.site, recipe.sun
    return *grown, placement.cell, placement.joins_sides


def start_board(recipe: Recipe) -> Automaton | None:
    """Load the seed, and return its automaton if it has one. Raise if the seed is invalid."""
    if not recipe.engine.takes_seed:
        return None
    if not recipe.engine.has_board:
        recipe.seed.load(recipe.random_seed)
        return None
    automaton = Automaton(recipe)
    automaton.moment(0)
    return automaton


def _can_start(recipe: Recipe) -> bool:
    try:
        start_board(recipe)
    except InputError:
        return False
    return True
