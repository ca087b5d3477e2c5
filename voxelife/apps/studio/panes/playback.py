"""The buttons that run the board."""

from functools import partial

from nicegui import ui

from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.widgets import box, button, set_label, tool
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.strokes import restart_from
from voxelife.core.schema import value_at
from voxelife.engines.life import Life

SPEEDS = (1, 2, 5, 10, 20, 30, 60, 150, 600, 3000)  # generations per second


class Playback:
    def __init__(self, session: Session, transfer: FileTransfer) -> None:
        self.session = session
        back, forward = partial(self._step, -1), partial(self._step, 1)
        rewind = partial(session.go_to, 0)
        transfer.shortcuts |= {
            " ": self._toggle,
            "arrowleft": back,
            "arrowright": forward,
            "home": rewind,
        }
        with box("foot"):
            with box("toolbar beyond") as self._beyond:
                ui.label("The board has left the form").classes("muted")
                self._grow = button("Grow to here", self._grow_to_here)
                self._restart = button("Start from here", self._start_from_here)
            with box("toolbar"):
                tool("first_page", "Rewind", rewind, "Home")
                tool("chevron_left", "Step back", back, "←")
                self._run = tool("play_arrow", "Run", self._toggle, "Space").classes("run")
                tool("chevron_right", "Step", forward, "→")
                with box("speed") as self._speed:
                    box("divider")
                    self._slider = ui.slider(min=0, max=len(SPEEDS) - 1)
                    set_label(self._slider.props("dense"), "Speed")
                    self._rate = ui.label().classes("muted")
        self._slider.on_value_change(lambda event: self._set_speed(SPEEDS[int(event.value or 0)]))
        for signal in (session.stepped, session.built, session.changed):
            signal.append(self._show)

    def _toggle(self) -> None:
        self.session.go_to(self.session.generation, run=not self.session.board.is_running)

    def _step(self, by: int) -> None:
        self.session.go_to(self.session.generation + by)

    def _set_speed(self, speed: int) -> None:
        self.session.board.speed, self._rate.text = speed, f"{speed}/s"

    def _show(self) -> None:
        session = self.session
        self._slider.value = SPEEDS.index(session.board.speed)
        name, icon = ("Pause", "pause") if session.board.is_running else ("Run", "play_arrow")
        set_label(self._run.set_icon(f"sym_r_{icon}"), name)
        engine, shown = session.recipe.engine, session.preview
        is_evolving = value_at(session.recipe, "engine.from_tick") is not None
        is_past = bool(shown and session.generation > max(shown.generations))
        self._speed.set_visibility(engine.has_board)
        self._beyond.set_visibility(is_past and engine.has_board and not session.board.is_running)
        self._grow.set_visibility(not is_evolving)
        self._restart.set_visibility(is_evolving or isinstance(engine, Life))

    async def _grow_to_here(self) -> None:
        generation, shown = self.session.generation, self.session.preview
        if shown and hasattr(engine := shown.design.recipe.engine, "layers"):
            per_layer = max(max(shown.generations), 1) / max((engine.layers or 1) - 1, 1)
            await self.session.set("engine.layers", round(generation / per_layer) + 1)
        else:
            await self.session.set("engine.generations", generation)

    async def _start_from_here(self) -> None:
        generation = self.session.generation
        if self.session.recipe.engine.kind == "sproutlife":
            await self.session.set("engine.from_tick", generation)
        else:
            await self.session.change(partial(restart_from, generation=generation), generation=0)
