"""The left pane: the board, the tools that draw on it, and the buttons that run it."""

import asyncio
from contextlib import suppress
from functools import partial

from nicegui import events, ui

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.editing import EMPTY, with_new_random_seed, with_seed
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.floors import FloorsPane
from voxelife.apps.studio.panes.organisms import Organisms
from voxelife.apps.studio.panes.outline import OutlineBar
from voxelife.apps.studio.panes.playback import Playback
from voxelife.apps.studio.panes.stamp import StampBar
from voxelife.apps.studio.panes.widgets import box, button, set_class, set_label, set_prop, tool
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.strokes import left_out, with_stroke
from voxelife.engines.edits import Edit
from voxelife.engines.region import Confined
from voxelife.pipeline.recipe import Recipe

TOOLS = {
    "draw": ("edit", "D"),
    "erase": ("ink_eraser", "E"),
    "outline": ("lasso_select", "M"),
    "pan": ("pan_tool", "H"),
}
SYMMETRIES = {
    "square": ("none", "mirror", "double-mirror", "half-turn", "quarter-turn", "eightfold"),
    "hexagonal": ("none", "mirror", "double-mirror", "half-turn", "sixfold", "twelvefold"),
}
PAINT_TIMEOUT = 2.0  # seconds to wait for a frame to show; a hidden tab paints nothing


class BoardCanvas(
    ui.element,
    component="../web/board.js",
    dependencies=[
        "../web/arrays.js",  # the guide over the form uses it too
        "../web/lattice.js",
        "../web/painting.js",
        "../web/outbox.js",
        "../web/site_plan.js",
    ],
):
    pass


class BoardPane:
    def __init__(self, session: Session, transfer: FileTransfer) -> None:
        self.session = session
        self._tool, self._strokes, self._painted = "draw", 0, asyncio.Event()
        self._lattice, self._received = "", 0
        with box("pane board-pane", "section"):
            with box("stage"):
                self.board = BoardCanvas()
                self.stamp = StampBar(session, self.board)
                self._outline = OutlineBar(session, self.board, partial(self._set_tool, "outline"))
                with box("toolbar tools") as self._toolbar:
                    self._tools = {
                        name: tool(icon, name.title(), partial(self._set_tool, name), key)
                        for name, (icon, key) in TOOLS.items()
                    }
                    with tool("flip", "Symmetry") as self._symmetry_button:
                        self._symmetries = _flyout()
                    box("divider")
                    tool("interests", "Patterns", self.stamp.catalogue.show, "P")
                    with tool("casino", "Random fill"), _flyout():
                        self._soup_controls()
                    tool("delete", "Clear", self._clear)
                with box("corner"):
                    tool("fit_screen", "Fit the board", partial(self.board.run_method, "fit"))
                Playback(session, transfer)
            self._strips = Organisms(session, transfer), FloorsPane(session, self.board)

        self.board.on("ready", self._show).on("painted", self._painted.set)
        self.board.on("stroke", self._draw).on("pick", self._pick)
        for name, (_, key) in TOOLS.items():
            transfer.shortcuts[key.lower()] = partial(self._set_tool, name)
        transfer.shortcuts |= self.stamp.shortcuts
        session.board.until_painted = self._until_painted
        session.stop_outlining = self._stop_outlining
        session.opened.append(self._stop_outlining)
        session.stepped.append(self._show)
        session.changed.append(self._show_tools)

    def _soup_controls(self) -> None:
        with box("popover"):
            density = _captioned_slider("Density", "%", 5, 100, 35)
            size = _captioned_slider("Size", " cells across", 4, 256, 24)
            button("Fill", lambda: self._fill(density.value / 100, size.value), "strong")

    async def _fill(self, density: float, size: int) -> None:
        soup = {"density": density, "size": size, "symmetry": self.board.props["symmetry"]}

        def fill(recipe: Recipe) -> Recipe:
            return with_new_random_seed(with_seed(recipe, {"soup": soup}))

        await self.session.change(fill, restart=True)

    async def _clear(self) -> None:
        await self.session.change(partial(with_seed, seed={"pattern": EMPTY}), restart=True)

    def _set_tool(self, name: str) -> None:
        self._tool = name
        self.stamp.drop()
        self._show_tools()

    def _stop_outlining(self) -> None:
        if self._tool == "outline":
            self._set_tool("draw")

    def _show_tools(self) -> None:
        engine = self.session.recipe.engine
        can_draw = engine.has_board and engine.takes_seed
        self._toolbar.set_visibility(can_draw)
        self._tools["outline"].set_visibility(has_outline := isinstance(engine, Confined))
        self._tool = "draw" if self._tool == "outline" and not has_outline else self._tool
        self._outline.show(can_draw and self._tool == "outline")
        if not can_draw:
            self.stamp.drop()
        set_prop(self.board, "tool", self._tool if can_draw else "pick")
        for name, each in self._tools.items():
            set_class(each, "on", name == self._tool)

    def _set_symmetry(self, symmetry: str) -> None:
        self.board.props["symmetry"] = symmetry
        set_class(self._symmetry_button, "on", symmetry != "none")

    def _show(self) -> None:
        session = self.session
        frame = session.board.frame
        if frame and frame.lattice != self._lattice:
            self._lattice = frame.lattice
            self._set_symmetry("none")
            with self._symmetries.clear():
                for name in SYMMETRIES[frame.lattice]:
                    text = name.replace("-", " ").capitalize()
                    ui.menu_item(text, partial(self._set_symmetry, name)).props("dense")
        self._painted.clear()
        self.board.run_method("show", frame and frame.message(), session.starts, self._strokes)

    async def _until_painted(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._painted.wait(), PAINT_TIMEOUT)

    async def _draw(self, event: events.GenericEventArguments) -> None:
        number, generation, state, cells = event.args
        if number <= self._received:  # the page sends it again after a lost connection
            return
        self._received, board = number, self.session.board.timeline
        if isinstance(board, Automaton):
            stroke = Edit(generation=generation, state=state, cells=cells)
            if message := left_out(board, stroke):
                self.session.notify(message)
            await self.session.change(partial(with_stroke, stroke=stroke), generation=generation)
        self._strokes = number  # the page draws each stroke itself until a frame includes it
        self.session.repaint()

    async def _pick(self, event: events.GenericEventArguments) -> None:
        x, y = map(int, event.args)
        for strip in self._strips:
            await strip.pick(x, y)


def _flyout() -> ui.menu:
    return ui.menu().props("anchor='top right' self='top left' :offset=[12,0]").classes("menu")


def _captioned_slider(name: str, unit: str, low: int, high: int, start: int) -> ui.slider:
    caption = ui.label().classes("muted")
    slider = ui.slider(min=low, max=high, value=start).props("dense")
    caption.bind_text_from(slider, "value", lambda value: f"{name}: {value}{unit}")
    set_label(slider, name)
    return slider
