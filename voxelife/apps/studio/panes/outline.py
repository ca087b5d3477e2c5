"""The bar of the board's outline tool, which draws a mask or a plan of a loft."""

from collections.abc import Callable
from functools import partial

from nicegui import events, ui

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.hand import lofts
from voxelife.apps.studio.hand.regions import How, with_mask, without_mask
from voxelife.apps.studio.panes.widgets import box, button, set_class, tool
from voxelife.apps.studio.session import WHOLE, Session
from voxelife.core.schema import value_at
from voxelife.core.wording import figure
from voxelife.engines.life import Life
from voxelife.pipeline.recipe import Recipe

HOW: dict[How, str] = {"replace": "New outline", "add": "Add to it", "cut": "Cut from it"}


class OutlineBar:
    def __init__(
        self, session: Session, board: ui.element, select_tool: Callable[[], None]
    ) -> None:
        self.session, self._select_tool = session, select_tool
        self._how: How = "replace"
        self._place, self._is_open = 0, False  # the plan that is drawn
        self._layout: object = None
        with box("toolbar in-hand outline-bar") as self._bar:
            self._plans = box("strip-row")
            with box("strip-row"):
                self._hows = {
                    how: button(text, partial(self._set_how, how), "chip")
                    for how, text in HOW.items()
                }
                self._add = tool("add", "Add a plan above this one", self._add_plan)
                self._remove = tool("delete", "Remove this outline", self._remove_outline)
        board.on("outline", self._draw)
        session.choose_plan = self._choose

    def show(self, is_open: bool) -> None:
        recipe, self._is_open = self.session.recipe, is_open
        self._bar.set_visibility(is_open)
        if not is_open:
            return
        heights = [level.height for level in value_at(recipe, "engine.loft") or ()]
        self._place = min(self._place, max(len(heights) - 1, 0))
        if (layout := (heights, self._place, recipe.units)) != self._layout:
            self._layout = layout
            with self._plans.clear():
                ui.label("Plan at" if heights else "Drag around the area that may grow").classes(
                    "muted"
                )
                for place, height in enumerate(heights):
                    text = figure(height) + f" {recipe.units}" * (place == self._place)
                    set_class(
                        button(text, partial(self._choose, place), "chip"),
                        "on",
                        place == self._place,
                    )
        for how, each in self._hows.items():
            set_class(each, "on", how == self._how)
        self._add.set_visibility(bool(heights))
        self._remove.set_enabled(bool(heights or value_at(recipe, "engine.mask")))

    def _set_how(self, how: How) -> None:
        self._how = how
        self.show(self._is_open)

    def _choose(self, place: int | None) -> None:
        """Select the tool for one plan, or for the last one chosen, and show that plan."""
        self._place = self._place if place is None else place
        self._select_tool()
        if place is not None:
            self._go_to_plan(self.session.board.timeline)

    def _go_to_plan(self, board: object) -> None:
        if (
            isinstance(board, Automaton)
            and isinstance(engine := board.engine, Life)
            and engine.loft
        ):
            layer = engine.loft[min(self._place, len(engine.loft) - 1)].layer or 0
            self.session.go_to(engine.layer_generations()[layer], cut=WHOLE)

    async def _draw(self, event: events.GenericEventArguments) -> None:
        outlines, session = event.args["outlines"], self.session
        if value_at(session.recipe, "engine.loft"):
            await self._edit_loft(partial(lofts.with_plan_drawn, outlines=outlines, how=self._how))
        else:
            await session.change(partial(with_mask, outlines=outlines, how=self._how))
        session.repaint()

    async def _add_plan(self) -> None:
        await self._edit_loft(lofts.with_plan_added, 1)

    async def _remove_outline(self) -> None:
        if value_at(self.session.recipe, "engine.loft"):
            await self._edit_loft(lofts.without_plan)
        else:
            await self.session.change(without_mask)

    async def _edit_loft(self, edit: Callable[..., Recipe], step: int = 0) -> None:
        session = self.session
        if await session.change(partial(edit, place=self._place)):
            self._place += step
            self.show(self._is_open)
            self._go_to_plan(await session.work(partial(Automaton, session.recipe)))
