"""The state of one tab: its recipe and history, and the form that is built from them.

An edit must not break a working design. If the board cannot start, the edit is refused at once. The
form takes longer, so the edit stays unconfirmed until that is built, and is undone if the build
fails.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from voxelife.apps.studio.board_runner import DEFAULT_SPEED, BoardRunner, is_same_board
from voxelife.apps.studio.editing import dropped_notice, with_value
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.keys import without_filled_in
from voxelife.apps.studio.kind_changes import update_earlier
from voxelife.apps.studio.previews import Preview, wants_draft
from voxelife.apps.studio.tasks import LatestTask, Signal, Worker, message_of
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.engines.steering.options import is_steered
from voxelife.pipeline.recipe import Recipe

REFINE_DELAY = 0.25  # seconds without an edit, before the final mesh is built
HEAD_START = 0.03  # seconds in which no job starts, so that the page gets a new draft at once
GESTURE_GAP = 0.8  # seconds within which moves of one slider are undone together

WHOLE = -1  # a cut that shows all of the form, wherever the board is

FILE = "file"  # the key of an edit that brings a file in; its dialog shows any refusal

BLANK = "Draw on the board to grow a form"


class Problem(NamedTuple):
    key: str  # the control to show it beside, or "" for none
    message: str


class Session:
    def __init__(self, history: History, folder: Path) -> None:
        self.history, self.folder = history, folder
        self.work = Worker(folder)
        self.board = BoardRunner(self.work)
        self.preview: Preview | None = None
        self.refusal: Problem | None = None  # about a value that was refused
        self.failure: Problem | None = None  # why the recipe gives no form
        self.is_checking = False
        self.starts = 0  # counts new designs; the page refits its views when it changes
        self.changed, self.stepped, self.built = Signal(), Signal(), Signal()
        self.checking = Signal()  # an edit has arrived, and may take a while to check
        self.opened, self.closed = Signal(), Signal()  # another design has begun; the tab has ended
        self.name = ""  # that the user gave to this design's downloads
        self.shown_as_text = set[str]()  # keys of fields; an edit may replace their controls
        self.notify: Callable[[str], object] = lambda message: None
        self.steer: Callable[[str, str], Awaitable[object]] | None = None  # opens a tool, for a key
        self.choose_plan: Callable[[int | None], object] | None = None  # to draw on the board
        self.stop_outlining: Callable[[], object] = lambda: None
        self.keep: Callable[[Recipe], Awaitable[object]] = lambda recipe: asyncio.sleep(0)
        self._board_task, self._form_task = LatestTask(), LatestTask()
        self._edit_lock = asyncio.Lock()
        self._idle = asyncio.Event()
        self._idle.set()
        self._unconfirmed: list[str] = []  # the key set by each step since the last form
        self._last_built: Preview | None = None
        self._drafted: Preview | None = None  # made by the check of an edit, and not yet shown
        self._given: tuple[Recipe | None, Recipe] = None, self.recipe
        self._cut: int | None = None
        self._gesture = ("", 0.0)

    @property
    def recipe(self) -> Recipe:
        return self.history.now.recipe

    @property
    def given(self) -> Recipe:
        """The recipe as the controls show it: without the values that a saved build chose."""
        if self._given[0] is not self.recipe:
            self._given = self.recipe, self.recipe
            with suppress(InputError):
                self._given = self.recipe, without_filled_in(self.recipe)
        return self._given[1]

    @property
    def generation(self) -> int:
        return self.history.now.generation

    @property
    def is_building(self) -> bool:
        return not self._idle.is_set()

    @property
    def cut(self) -> int | None:
        """Return the top visible layer, or None if the whole form is shown."""
        if not self.preview or self._cut == WHOLE:
            return None
        layer = self.preview.layer_of(self.generation) if self._cut is None else self._cut
        return layer if layer is not None and layer < len(self.preview.generations) - 1 else None

    def resolved(self, key: str) -> Any:
        """Return a key's value in the displayed form, or None if that is of another kind."""
        if not (shown := self.preview) or shown.source.engine.kind != self.recipe.engine.kind:
            return None
        built, kind = shown.design.recipe, f"{key.rpartition('.')[0]}.kind"
        is_same_kind = value_at(built, kind) == value_at(self.recipe, kind)
        return value_at(built, key) if is_same_kind else None

    async def wait_until_built(self) -> Recipe:
        """Wait until all pending edits are refused or built, and return the recipe."""
        while True:
            async with self._edit_lock:
                if not self.is_building:
                    return self.recipe
            await self._idle.wait()

    async def set(self, key: str, value: object, *, is_dragged: bool = False) -> None:
        def edit(recipe: Recipe) -> Recipe:
            return with_value(recipe, key, value, self.history.now.earlier)

        await self.adjust(edit, key, is_dragged=is_dragged)

    async def adjust(
        self, edit: Callable[[Recipe], Recipe], key: str, *, is_dragged: bool = False
    ) -> None:
        """Apply an edit of one key. The moves of one slider are undone together."""
        last, when = self._gesture
        amend = is_dragged and last == key and time.monotonic() - when < GESTURE_GAP
        if await self.change(edit, key=key, amend=amend, restart=key == "engine.kind"):
            self._gesture = key, time.monotonic()

    def refuse(self, key: str, message: str) -> None:
        """Show why a typed value was not applied, beside its control."""
        self.refusal = Problem(key, message)
        self.changed.send()

    async def open(self, load: Callable[[], Recipe]) -> None:
        """Switch to another design."""
        await self.change(lambda _: load(), restart=True, is_new_design=True)

    async def adopt(self, preview: Preview) -> None:
        """Make an edit whose form is already built."""
        self._last_built = preview
        await self.change(lambda _: preview.source)

    async def change(
        self,
        edit: Callable[[Recipe], Recipe],
        *,
        key: str = "",
        generation: int | None = None,
        amend: bool = False,
        restart: bool = False,
        is_new_design: bool = False,
    ) -> bool:
        """Apply `edit`, or show its error beside `key`. Return whether the recipe changed."""
        async with self._edit_lock:
            before, self.is_checking = self.recipe, True
            self.checking.send()
            try:
                before = await self.work(partial(without_filled_in, before))
                recipe = await self.work(lambda: self._require_startable(before, edit(before)))
            except Exception as error:
                recipe, self.refusal = before, Problem(key, message_of(error))
                if not key:
                    self.notify(self.refusal.message)
            else:
                self.refusal = None
            self.is_checking = False
            if recipe in (before, self.recipe):
                self.changed.send()
                return False
            notice = "" if is_new_design else dropped_notice(before, recipe, key)
            if notice:
                self.notify(notice)
            if restart:
                self.starts, self.board.is_running, self._cut = self.starts + 1, False, None
                if recipe.engine.kind != before.engine.kind:
                    self.board.speed = DEFAULT_SPEED
                generation = value_at(recipe, "engine.from_tick") or 0
            now = self.history.now
            generation = now.generation if generation is None else generation
            if is_new_design:
                step, self.name = HistoryEntry(recipe, generation, design=now.next_design()), ""
                self.opened.send()
            else:
                earlier = update_earlier(now.earlier, before, recipe)
                # An edit that removes work starts a new autosave, so that the last one keeps it.
                removes_work = notice or (restart and recipe.seed != before.seed)
                number = now.next_design() if removes_work else now.design
                step = HistoryEntry(recipe, generation, earlier, number, is_edited=True)
            self.history, self._gesture = self.history.push(step, amend=amend), ("", 0.0)
            self._unconfirmed = [*(self._unconfirmed[:-1] if amend else self._unconfirmed), key]
            self.refresh()
            return True

    async def navigate(self, move: Callable[[History], History]) -> None:
        """Undo or redo."""
        async with self._edit_lock:
            if (history := move(self.history)) is not self.history:
                is_undo = len(history.past) < len(self.history.past)
                self._unconfirmed = self._unconfirmed[:-1] if is_undo else []
                self._go_to_step(history, None)

    def refresh(self) -> None:
        self.failure = None
        self._idle.clear()
        self._form_task.start(self._build())
        self.repaint()
        self.changed.send()

    def go_to(self, generation: int, *, run: bool = False, cut: int | None = None) -> None:
        self.history = self.history.at(max(generation, 0))
        self.board.is_running, self._cut = run, cut
        self.repaint()

    def cut_at(self, layer: int) -> None:
        if self.preview and 0 <= layer < len(self.preview.generations):
            self.go_to(self.preview.generations[layer], cut=layer)

    def repaint(self) -> None:
        self._board_task.start(self._run_board())

    def close(self) -> None:
        self.board.is_running = False
        self._board_task.stop()
        self._form_task.stop()
        self.closed.send()

    def _go_to_step(self, history: History, refusal: Problem | None) -> None:
        self.starts += history.now.recipe.engine.kind != self.recipe.engine.kind
        self.history, self.refusal = history, refusal
        self.board.is_running, self._gesture = False, ("", 0.0)
        self._cut = WHOLE if self._cut == WHOLE else None
        self.refresh()

    def _require_startable(self, before: Recipe, recipe: Recipe) -> Recipe:
        """Return `recipe`. Raise if the board cannot start from it, but could from `before`."""
        if not is_same_board(before, recipe):
            # A steered board grows the whole form, so its draft is as good a check.
            if is_steered(recipe.engine) and self._wants_draft(recipe):
                with suppress(InputError):
                    self._drafted = Preview.of(recipe, is_draft=True)
                    return recipe
            self.board.require_startable(before, recipe)
        return recipe

    async def _run_board(self) -> None:
        try:
            await self.board.run(self.recipe, self.generation, self._show_generation)
        except Exception as error:
            # At the seed, the form fails for the same reason, and says so.
            if (message := message_of(error)) and (self.board.is_running or self.generation):
                self.notify(message)
            self.board.is_running = False
            self.stepped.send()

    def _show_generation(self, generation: int) -> None:
        self.history = self.history.at(generation)
        self.stepped.send()

    async def _build(self) -> None:
        recipe, preview = self.recipe, None
        try:
            await self._draft(recipe)
            preview = await self._form_of(recipe)
        except Exception as error:
            message, is_blank = message_of(error), await self.board.is_blank(recipe)
            was_cleared = is_blank and "" in self._unconfirmed  # by hand, and not by a setting
            if not was_cleared and await self._undo_unconfirmed(message):
                return
            key = self._unconfirmed[-1] if self._unconfirmed else ""
            self.failure = Problem("", BLANK) if is_blank else Problem(key, message)
        if not recipe.engine.has_board:
            self.board.take_from(preview.design if preview else None)
            self.repaint()
        self._unconfirmed = []
        self._idle.set()
        self._show(preview)

    def _wants_draft(self, recipe: Recipe) -> bool:
        is_built = self._last_built and self._last_built.source is recipe
        return not is_built and wants_draft(recipe, self.preview.source if self.preview else None)

    async def _draft(self, recipe: Recipe) -> None:
        draft, self._drafted = self._drafted, None
        if self._wants_draft(recipe):
            with suppress(InputError):  # the real form may still build, or will say why not
                if not (draft and draft.source is recipe):
                    draft = await self.work(partial(Preview.of, recipe, is_draft=True))
                self._show(draft)
                self.work.pause(HEAD_START)
                await asyncio.sleep(REFINE_DELAY)

    async def _form_of(self, recipe: Recipe) -> Preview:
        if not (self._last_built and self._last_built.source is recipe):
            self._last_built = await self.work(partial(Preview.of, recipe, is_draft=False))
        return self._last_built

    async def _undo_unconfirmed(self, reason: str) -> bool:
        """Undo the last unconfirmed step, or all, if that gives a form. Return whether it did."""
        keys = self._unconfirmed
        for steps in sorted({1, len(keys)}) if keys else ():
            history = self.history
            for _ in range(steps):
                history = history.undo()
            try:
                await self._form_of(history.now.recipe)
            except Exception:
                continue
            async with self._edit_lock:
                what = "The change was" if steps == 1 else f"The last {steps} changes were"
                if keys[-steps:] != [FILE]:
                    self.notify(f"{what} undone: {reason}. To keep it anyway, press Redo.")
                self._unconfirmed = []
                self._go_to_step(history, Problem(keys[-1] if steps == 1 else "", reason))
            return True
        return False

    def _show(self, preview: Preview | None) -> None:
        if self.preview and self.cut is None and not self.board.is_running:
            self._cut = WHOLE  # more layers must not slice a form that was whole
        self.preview = preview
        self.built.send()
