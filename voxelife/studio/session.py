"""One tab's work: its recipe and history, and the board and form that follow from them."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from voxelife.errors import InputError, cause_of
from voxelife.recipe import Recipe
from voxelife.studio.automata import Automaton
from voxelife.studio.colonies import Colonies
from voxelife.studio.editing import has_lost_cells, value_at, with_value
from voxelife.studio.frames import Frame, Timeline
from voxelife.studio.history import History, Step
from voxelife.studio.latest import Latest
from voxelife.studio.plans import Plans, Slices
from voxelife.studio.previews import Preview, wants_draft
from voxelife.threaded import off_loop

Result = TypeVar("Result")

USUAL_SPEED = 10  # generations a second
MOST_FRAMES_A_SECOND = 30
SETTLE = 0.25  # seconds without an edit, before the fine mesh is begun
ONE_GESTURE = 0.8  # seconds within which moves of one slider are undone together
READ_OFF = ("housing", "commons", "stack")  # engines whose board comes from the built design


class Signal(list[Callable[[], object]]):
    """Those who want to hear of something."""

    def send(self) -> None:
        for listener in self:
            listener()


class Complaint(NamedTuple):
    key: str  # of the control that it belongs beside, or "" for none
    message: str


class Session:
    def __init__(self, history: History, folder: Path) -> None:
        self.history, self.folder = history, folder
        self.timeline: Timeline | None = None
        self.frame: Frame | None = None
        self.preview: Preview | None = None
        self.complaint: Complaint | None = None  # about a value that was refused
        self.failure: Complaint | None = None  # why the recipe gives no form
        self.is_building = self.is_running = False
        self.speed = USUAL_SPEED
        self.starts = 0  # how often a new design was begun, after which views are fitted afresh
        self.changed, self.stepped, self.built = Signal(), Signal(), Signal()
        self.tell: Callable[[str], object] = lambda message: None
        self.painted: Callable[[], Awaitable[object]] = partial(asyncio.sleep, 0)
        self._board, self._form, self._turn = Latest(), Latest(), asyncio.Lock()
        self._grown_from: object = None
        self._good: Preview | None = None
        self._cut: int | None = None
        self._gesture = ("", 0.0)

    @property
    def recipe(self) -> Recipe:
        return self.history.now.recipe

    @property
    def generation(self) -> int:
        return self.history.now.generation

    @property
    def cut(self) -> int | None:
        """The top layer on show, unless the form is whole."""
        if self._cut is None and self.preview:
            return self.preview.layer_of(self.generation)
        return self._cut

    def resolved(self, key: str) -> Any:
        """What a key came to in the form on show, unless that is of another kind."""
        if not (shown := self.preview) or shown.source.engine.kind != self.recipe.engine.kind:
            return None
        built, kind = shown.design.recipe, f"{key.rpartition('.')[0]}.kind"
        return (
            value_at(built, key) if value_at(built, kind) == value_at(self.recipe, kind) else None
        )

    async def work(self, job: Callable[[], Result]) -> Result:
        return await off_loop(job, self.folder)

    async def latest(self) -> Recipe:
        """The recipe once the changes under way are in it, as when a click ends some typing."""
        async with self._turn:
            return self.recipe

    async def set(self, key: str, value: object, *, is_dragged: bool = False) -> None:
        last, when = self._gesture
        amend = is_dragged and last == key and time.monotonic() - when < ONE_GESTURE
        edit = partial(with_value, key=key, value=value)
        if await self.change(edit, key=key, amend=amend, afresh=key == "engine.kind"):
            self._gesture = key, time.monotonic()

    async def change(
        self,
        edit: Callable[[Recipe], Recipe],
        *,
        key: str = "",
        generation: int | None = None,
        amend: bool = False,
        afresh: bool = False,
    ) -> bool:
        """Apply `edit`, or else complain beside the control for `key`. Say whether it changed."""
        async with self._turn:
            before = self.recipe
            try:
                recipe = await self.work(partial(edit, before))
            except Exception as error:
                recipe, self.complaint = before, Complaint(key, message_of(error))
                if not key:
                    self.tell(self.complaint.message)
            else:
                self.complaint = None
            if recipe == before:
                self.changed.send()
                return False
            if key == "engine.kind" and has_lost_cells(before, recipe):
                self.tell(f"{recipe.engine.kind} cannot take all your cells; Undo brings them back")
            if afresh:
                self.starts, self.is_running, self._cut = self.starts + 1, False, None
                self.speed = self.speed if recipe.engine.kind == before.engine.kind else USUAL_SPEED
                generation = value_at(recipe, "engine.from_tick") or 0
            step = Step(recipe, self.generation if generation is None else generation)
            self.history, self._gesture = self.history.then(step, amend=amend), ("", 0.0)
            self.refresh(key)
            return True

    async def travel(self, move: Callable[[History], History]) -> None:
        """Undo or redo."""
        async with self._turn:
            kind, self.history = self.recipe.engine.kind, move(self.history)
            self.starts += kind != self.recipe.engine.kind
            self.complaint, self.is_running, self._cut = None, False, None
            self._gesture = "", 0.0
            self.refresh()

    def refresh(self, key: str = "") -> None:
        self.failure, self.is_building = None, True
        self._board.start(self._follow())
        self._form.start(self._build(key))
        self.changed.send()

    def go_to(self, generation: int, *, run: bool = False, cut: int | None = None) -> None:
        self.history = self.history.at(max(generation, 0))
        self.is_running, self._cut = run, cut
        self._board.start(self._follow())

    def cut_at(self, layer: int) -> None:
        if self.preview and 0 <= layer < len(self.preview.generations):
            self.go_to(self.preview.generations[layer], cut=layer)

    def repaint(self) -> None:
        self._board.start(self._follow())

    def close(self) -> None:
        self.is_running = False
        self._board.stop()
        self._form.stop()

    async def _follow(self) -> None:
        """Show the present generation and, while the board runs, those after it."""
        try:
            timeline, generation = await self._timeline(), self.generation
            while timeline:
                began = time.monotonic()
                self.frame = await self.work(partial(timeline.frame, generation))
                self.history = self.history.at(self.frame.generation)
                self.is_running &= self.frame.generation == generation
                self.stepped.send()
                if not self.is_running:
                    return
                await self.painted()
                stride = math.ceil(self.speed / MOST_FRAMES_A_SECOND)
                await asyncio.sleep(began + stride / self.speed - time.monotonic())
                generation += stride
        except Exception as error:
            # At the seed, the form fails for the same reason, and says so.
            if (message := message_of(error)) and (self.is_running or self.generation):
                self.tell(message)
        self.is_running = False
        self.stepped.send()

    async def _timeline(self) -> Timeline | None:
        recipe = self.recipe
        source = (recipe.seed, recipe.engine, recipe.random_seed, recipe.placement.cell)
        if recipe.engine.kind in READ_OFF:
            self._grown_from = None
            if not isinstance(self.timeline, Plans | Slices):
                self.timeline = self.frame = None
        elif source != self._grown_from:
            make = Colonies if recipe.engine.kind == "sproutlife" else Automaton
            self.timeline, self._grown_from = await self.work(lambda: make(recipe)), source
        return self.timeline

    async def _build(self, key: str) -> None:
        recipe = self.recipe
        try:
            if wants_draft(recipe, self.preview.source if self.preview else None):
                with suppress(InputError):  # the real form may still build, or will say why not
                    self._show(await self.work(partial(Preview.of, recipe, is_draft=True)))
                    await asyncio.sleep(SETTLE)
            fine = await self.work(partial(Preview.of, recipe, is_draft=False))
        except Exception as error:
            self.failure, self.preview = Complaint(key, message_of(error)), self._good
        else:
            self._good = self.preview = fine
            if recipe.engine.kind in READ_OFF:
                scheme = fine.design.scheme
                self.timeline = Plans(scheme) if scheme else Slices(fine.design.stack)
                self.repaint()
        self.is_building = False
        self._show(self.preview)

    def _show(self, preview: Preview | None) -> None:
        self.preview = preview
        self.built.send()


def message_of(error: Exception) -> str:
    """One line for the page. A fault of our own is logged in full, and the tab lives on."""
    if cause := cause_of(error):
        return cause
    logging.getLogger(__name__).error("The studio met a fault", exc_info=error)
    return f"voxelife met a fault of its own ({type(error).__name__}); the terminal has the details"
