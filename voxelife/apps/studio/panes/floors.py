"""The strip below a floor plan: floors, a legend, and the tools that move and pin dwellings."""

import asyncio
from functools import partial

import numpy as np
from nicegui import events, ui

from voxelife.apps.studio.dwelling_moves import move_dwelling
from voxelife.apps.studio.dwelling_pins import add_pin, cells_to_pin, remove_pin
from voxelife.apps.studio.messages import for_page
from voxelife.apps.studio.panes.widgets import box, button, set_class, set_label, set_prop
from voxelife.apps.studio.plans import Plans
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import message_of
from voxelife.core.errors import InputError
from voxelife.housing.layout.commons_brief import Move
from voxelife.housing.site.flat_types import AreaUnit

HOW_TO_PIN = "Drag a rectangle, or click a dwelling or the land. The rest grows around your pins."


class FloorsPane:
    def __init__(self, session: Session, board: ui.element) -> None:
        self.session, self._board, self._refusal = session, board, ""
        self._moving, self._is_pinning = asyncio.Lock(), False
        self._start = session.starts
        self._listed: object = None
        self._floors: list[ui.button] = []
        self._pins: list[ui.button] = []
        with box("strip") as self._strip:
            self._floor_row = box("strip-row floors")
            self._key = box("strip-row key")
            with box("strip-row pins"):
                self._pin_tool = button("Pin dwellings", self._toggle_pinning, "outlined")
                self._pin_row = box("strip-row")
            with box("strip-row advice"):
                self._hint = ui.label().classes("hint")
                self._keep = button("Pin it", self._pin_chosen, "outlined")
                self._remove = button("Remove pin", self._remove_chosen, "outlined")
        self._strip.set_visibility(False)
        board.on("box", self._draw_pin)
        session.stepped.append(self._show)

    @property
    def _plans(self) -> Plans | None:
        timeline = self.session.board.timeline
        return timeline if isinstance(timeline, Plans) else None

    async def pick(self, x: int, y: int) -> None:
        session = self.session
        if not (plans := self._plans):
            return
        flat, slot = plans.at(session.generation, x, y)
        pin, self._refusal = plans.pin_at(session.generation, x, y), ""
        if slot and plans.chosen:
            move, plans.chosen = Move(flat=plans.chosen, to=slot), 0
            session.repaint()
            try:
                async with self._moving:
                    await move_dwelling(session, plans.scheme, move)
            except Exception as error:
                self._refusal, plans.chosen = message_of(error), move.flat
        else:
            plans.chosen = 0 if flat == plans.chosen or pin is not None else flat
            plans.chosen_pin = None if pin == plans.chosen_pin else pin
        session.repaint()

    def _toggle_pinning(self) -> None:
        self._is_pinning, self._refusal = not self._is_pinning, ""
        if plans := self._plans:
            plans.chosen, plans.chosen_pin = 0, None
        self.session.repaint()

    async def _draw_pin(self, event: events.GenericEventArguments) -> None:
        floor, left, top, right, bottom = map(int, event.args)
        if not (plans := self._plans):
            return
        self._refusal, plans.chosen = "", 0
        is_click = (left, top) == (right, bottom)
        plans.chosen_pin = plans.pin_at(floor, left, top) if is_click else None
        if plans.chosen_pin is None:
            try:
                cells = cells_to_pin(plans, floor, (left, top, right, bottom))
                await add_pin(self.session, plans, floor, cells)
            except InputError as error:
                self._refusal = message_of(error)
        self.session.repaint()

    async def _pin_chosen(self) -> None:
        if (plans := self._plans) and plans.chosen:
            cells, plans.chosen = np.argwhere(plans.scheme.flats == plans.chosen), 0
            await add_pin(self.session, plans, int(cells[0, 0]), cells[:, 1:])
            self.session.repaint()

    async def _remove_chosen(self) -> None:
        if (plans := self._plans) and plans.chosen_pin is not None:
            place, plans.chosen_pin = plans.chosen_pin, None
            await remove_pin(self.session, plans, place)

    def _choose_pin(self, place: int) -> None:
        if (plans := self._plans) and place < len(plans.scheme.pins):
            plans.chosen, plans.chosen_pin, self._refusal = 0, place, ""
            self.session.go_to(plans.scheme.pins[place].floor)

    def _show(self) -> None:
        session, plans = self.session, self._plans
        self._strip.set_visibility(bool(plans))
        self._is_pinning &= self._start == session.starts  # a new design deselects the tool
        self._start = session.starts
        set_prop(self._board, "drawsBoxes", self._is_pinning and bool(plans))
        if not (plans and session.board.frame):
            return
        self._list(plans)
        offering = set(plans.free_slots().values())
        for floor, page in enumerate(self._floors):
            set_class(page, "on", floor == session.generation)
            set_class(page, "offering", floor in offering)
        for place, chip in enumerate(self._pins):
            set_class(chip, "on", place == plans.chosen_pin)
        set_class(self._pin_tool, "on", self._is_pinning)
        set_prop(self._pin_tool, "aria-pressed", str(self._is_pinning).lower())
        self._keep.set_visibility(bool(plans.chosen))
        self._remove.set_visibility(plans.chosen_pin is not None)
        text, is_trouble = self._advice(plans, sorted(offering))
        self._hint.text = for_page(text, session.given)
        set_class(self._hint, "complaint", is_trouble)

    def _list(self, plans: Plans) -> None:
        """Make the buttons again only if they differ, since a replaced one would lose a click."""
        floors, legend = plans.floors, plans.legend()
        pins = [(pin.name, bool(pin.fault)) for pin in plans.scheme.pins]
        if self._listed == (floors, legend, pins):
            return
        self._listed = floors, legend, pins
        with self._floor_row.clear():
            ui.label("Floor").classes("eyebrow")
            self._floors = [
                button(str(floor), partial(self.session.go_to, floor), "chip")
                for floor in range(floors)
            ]
        for floor, page in enumerate(self._floors):
            set_label(page, f"Floor {floor}")
        with self._key.clear():
            for name, colour in legend:
                ui.label(name).style(f"--swatch: {colour}")
        with self._pin_row.clear():
            self._pins = [
                button(name, partial(self._choose_pin, place), "chip unbuilt" if fails else "chip")
                for place, (name, fails) in enumerate(pins)
            ]

    def _advice(self, plans: Plans, floors: list[int]) -> tuple[str, bool]:
        """Return the hint, and whether it is about something that went wrong."""
        from voxelife.housing.documents.pin_report import outcome_of

        scheme = plans.scheme
        if self._refusal:
            return self._refusal, True
        if self._moving.locked():
            return "The move is waiting for the plan to be built.", False
        if plans.chosen_pin is not None:
            pin = scheme.pins[plans.chosen_pin]
            return f"{pin.name} is {outcome_of(pin, scheme)}.", bool(pin.fault)
        if plans.chosen:
            return _about_dwelling(plans, floors), False
        if plans.waiting:
            return "Laying out the building around your pins…", False
        event = f"{scheme.event}. " if scheme.before else ""
        if unbuilt := [pin for pin in scheme.pins if pin.fault]:
            others = f" In all, {len(unbuilt)} pins are not built." if unbuilt[1:] else ""
            return f"{event}{unbuilt[-1].name} is not built: {unbuilt[-1].fault}.{others}", True
        if self._is_pinning:
            return HOW_TO_PIN, False
        if not scheme.is_framed:
            return (
                "Click a dwelling to see it or to pin it. In a commons, they can also move.",
                False,
            )
        if not plans.movable:
            return (
                f"{event}No dwelling can move within the limits. Try a higher engine.vacancy.",
                False,
            )
        homes = np.flatnonzero(np.isin(scheme.flats, plans.movable).any(axis=(1, 2))).tolist()
        return f"{event}Click a dwelling that can move, {_on(homes)}, then a yellow slot.", False


def _on(floors: list[int]) -> str:
    *lower, top = map(str, floors)
    return f"on floor {', '.join(lower)} or {top}" if lower else f"on floor {top}"


def _about_dwelling(plans: Plans, floors: list[int]) -> str:
    scheme, unit = plans.scheme, AreaUnit.of(plans.scheme.units)
    area = (scheme.flats == plans.chosen).sum() * scheme.grid.cell**2 * unit.per_square_unit
    about = f"Dwelling {plans.chosen}, {unit.text(area)}."
    if floors:
        return f"{about} To move it, click a yellow slot {_on(floors)}."
    return about + " No vacant slot can take it. Click one to see why." * scheme.is_framed
