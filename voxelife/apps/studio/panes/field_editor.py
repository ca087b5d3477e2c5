"""Edit a field with a menu of kinds and a slider for each value."""

import math
from functools import partial
from typing import Any

from nicegui import events, ui

from voxelife.apps.studio.hand.field_edits import (
    FieldKey,
    FieldPath,
    field_keys,
    kind_of_field,
    new_field,
    numbers_in,
    part_at,
    with_part,
)
from voxelife.apps.studio.options import format_value
from voxelife.apps.studio.panes.controls import Control
from voxelife.apps.studio.panes.widgets import (
    MENU,
    box,
    set_class,
    set_label,
    set_prop,
    text_field,
    tool,
)
from voxelife.apps.studio.session import Session
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.wording import significant
from voxelife.geometry.fields.field import AnyField
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

KINDS = {
    "unset": "Automatic",
    "number": "Even",
    "list": "Bottom to top",
    "gradient": "Gradient",
    "attractor": "Attractors",
    "paint": "Painted",
    "sun": "By the sun",
}
TYPED_KINDS = {"image": "From an image", "mix": "A mix", "array": "From Python", "off": "Off"}
BY_HAND = ("gradient", "attractor", "paint")  # each has a tool of the same name
MOST_SLIDERS = 8


def design_in(session: Session) -> Design | None:
    return session.preview.design if session.preview else None


def keys_in(session: Session) -> dict[str, FieldKey]:
    """Return the keys of the session's recipe that take a field."""
    return field_keys(session.recipe, design_in(session))


class ValueSliders:
    """A slider and a number for each value of a field."""

    def __init__(self, session: Session) -> None:
        self.session, self._box = session, box("field-values")
        self._layout: object = None
        self._rows: dict[FieldPath, tuple[ui.slider, ui.input]] = {}
        self._shown: dict[FieldPath, float] = {}
        self._waiting = 0  # the number of edits in progress

    def show(self, key: FieldKey, field: AnyField | None, only: str = "") -> None:
        """Show the values of `field`, or only those of its parts of one kind."""
        numbers = [] if field is None else [*numbers_in(field, only).items()][:MOST_SLIDERS]
        if (key, numbers) != self._layout:
            self._layout, self._shown = (key, numbers), {}
            with self._box.clear():
                self._rows = {path: self._row(key, path, name) for path, name in numbers}
        for path, (slider, text) in self._rows.items():
            value = part_at(field, path)
            text.value = format_value(round(100 * value, 2) if key.is_share else value)
            if not self._waiting:  # do not move a slider during a drag
                slider.value = self._shown[path] = min(max(value, key.span[0]), key.span[1])

    def _row(self, key: FieldKey, path: FieldPath, name: str) -> tuple[ui.slider, ui.input]:
        low, high = key.span
        with box("field-value"):
            ui.label(name).classes("muted")
            slider = ui.slider(min=low, max=high, step=step_for(key)).props("dense")
            text = text_field(f"{key.label} {name.lower()}", partial(self._type, key, path))
        set_prop(text, "suffix", "%" * key.is_share)
        set_label(slider, f"{key.label} {name.lower()} slider")
        slider.on_value_change(partial(self._slide, key, path))
        return slider, text

    async def _slide(
        self, key: FieldKey, path: FieldPath, event: events.ValueChangeEventArguments[Any]
    ) -> None:
        if event.value != self._shown.get(path):
            self._shown[path] = event.value
            await self._set(key, path, event.value, is_dragged=True)

    async def _type(self, key: FieldKey, path: FieldPath, text: str) -> None:
        try:
            number = key.parse(text)
        except InputError as error:
            self.session.refuse(key.key, str(error))
        else:
            await self._set(key, path, number, is_dragged=False)

    async def _set(self, key: FieldKey, path: FieldPath, value: float, *, is_dragged: bool) -> None:
        design = design_in(self.session)

        def edit(recipe: Recipe) -> Recipe:
            return key.set_in(recipe, with_part(key.field_or_even(recipe), path, value), design)

        self._waiting += is_dragged
        await self.session.adjust(edit, key.key, is_dragged=is_dragged)
        self._waiting -= is_dragged


class FieldControl(Control):
    """The control for a key of `keys_in`. The field's text is behind a button."""

    def _add_widgets(self) -> None:
        self.row.classes("field-control")
        with box("field-kind"):
            self._kind = ui.select(KINDS).props(MENU).classes("field")
            set_label(self._kind, f"{self.option.key} kind")
            self._kind.on_value_change(self._choose_kind)
            self._by_hand = tool("drag_pan", "Move it in the 3D view", self._open_tool)
            self._as_text = tool("data_object", "Type it as in a recipe", self._toggle_text)
        self._sliders = ValueSliders(self.session)
        self._text = text_field(self.option.key, self._type).classes("field-text")

    def show(self) -> None:
        super().show()
        assert self._text
        if not (key := keys_in(self.session).get(self.option.key)):
            return  # the inspector is about to remove it
        field, given = key.field_in(self.session.recipe), value_at(self.session.recipe, key.key)
        kind = "unset" if given is None else "off" if field is None else kind_of_field(field)
        set_prop(self._kind, "display-value", (KINDS | TYPED_KINDS)[kind])
        self._set_value(self._kind, kind if kind in KINDS else None)
        self._sliders.show(key, field)
        self._by_hand.set_visibility(kind in BY_HAND)
        self._text.set_visibility(key.key in self.session.shown_as_text)
        set_class(self._as_text, "on", key.key in self.session.shown_as_text)

    def _toggle_text(self) -> None:
        self.session.shown_as_text ^= {self.option.key}
        self.show()

    async def _open_tool(self) -> None:
        if self.session.steer:
            await self.session.steer(self._kind.value, self.option.key)

    async def _choose_kind(self, event: events.ValueChangeEventArguments[Any]) -> None:
        session, kind = self.session, event.value
        if kind == self._shown.get(self._kind):
            return
        self._shown[self._kind] = kind
        key, design = keys_in(session)[self.option.key], design_in(session)

        def edit(recipe: Recipe) -> Recipe:
            field = new_field(key, kind, key.field_or_even(recipe), key.box_in(recipe, design))
            return key.set_in(recipe, field, design)

        if kind == "unset":
            await session.set(key.key, None)
        elif kind != "paint":  # that starts with the first stroke
            await session.adjust(edit, key.key)
        if kind in BY_HAND and session.steer:
            await session.steer(kind, key.key)
        if not self.row.is_deleted:
            self.show()


def step_for(key: FieldKey) -> float:
    """Return a round step that divides a key's sliders into about a hundred."""
    return 10.0 ** (math.floor(math.log10(significant(key.span[1] - key.span[0], 6))) - 2)
