"""The control for one option. It shows the recipe's value, and any error about it."""

from collections.abc import Awaitable
from functools import partial
from typing import Any

from nicegui import events, ui

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.editing import with_value
from voxelife.apps.studio.keys import without
from voxelife.apps.studio.main_controls import LENGTH
from voxelife.apps.studio.messages import (
    for_page,
    obstacles_to,
    with_own_folders,
    without_own_folders,
)
from voxelife.apps.studio.options import Option, format_value, span_around
from voxelife.apps.studio.panes.widgets import (
    MENU,
    box,
    button,
    set_class,
    set_label,
    set_prop,
    text_field,
    tool,
)
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.toggles import Toggles
from voxelife.core.colour import PALETTES
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.wording import significant
from voxelife.engines.rules.names import RULES
from voxelife.housing.rules.table import RULE_NAMES
from voxelife.pipeline.recipe import Recipe

Widget = ui.slider | ui.select | ui.switch

AUTO = "auto"
LONGEST_HINT = 40
LONGEST_TEXT = 2000  # characters; a longer value is not shown, but can be replaced or cleared


class Control:
    def __init__(self, session: Session, option: Option, *, is_bare: bool = False) -> None:
        self.session, self.option = session, option
        self._shown: dict[ui.element, Any] = {}
        self._waiting = 0  # the number of edits in progress
        self._text: ui.input | None = None
        self._widget: Widget | None = None
        self._asked: object = None  # the last value that was sent
        self._obstacles: list[str] = []  # the other keys that prevent it
        self._conversion = option.main and option.main.conversion
        self._spanned: object = None  # what a length's slider was last fitted for
        with box(f"control {option.widget}") as self.row:
            self.row.props["data-key"] = option.handle
            if not is_bare:
                with ui.label(option.label).classes("label"):
                    if option.help:
                        ui.tooltip(for_page(option.help, session.given)).classes("help").props(
                            "delay=300 anchor='center left' self='center right'"
                        )
            self._add_widgets()
            self._message = ui.label().classes("complaint").props("role=alert")
            self._fix = button("", self._apply_fix, "outlined fix")
        self.show()

    def _add_widgets(self) -> None:
        option = self.option
        if option.widget == "switch":
            self._widget = ui.switch().props("dense size=sm")
        elif option.widget == "choice":
            choices = [AUTO] * option.is_optional + list(option.choices)
            names = dict(option.main.names) if option.main else {}
            self._widget = ui.select(names or choices).props(MENU)
            self._widget.classes("field")
        elif option.widget != "group":  # a group shows only its error
            if option.widget == "slider":
                low, high, step = option.span
                self._widget = ui.slider(min=low, max=high, step=step).props("dense")
            self._text = text_field(option.handle, self._type)
        if self._widget:
            set_label(self._widget, f"{option.handle} slider" if self._text else option.handle)
            self._widget.on_value_change(self._on_change)

    def show(self) -> None:
        session, key = self.session, self.option.key
        value, automatic = map(self._on_page, (value_at(session.given, key), self._automatic()))
        self._show_problem()
        if self._text:
            unit = session.recipe.units if self.option.unit == LENGTH else self.option.unit
            set_prop(self._text, "suffix", unit)
        if self._text and not (session.refusal and session.refusal.key == key):
            hint = significant(automatic, 4) if isinstance(automatic, float) else automatic
            text, hint = self._format(value), format_value(hint) if value is None else ""
            hint = "none" if value == () else hint
            if len(text) > LONGEST_TEXT or "\n" in text:
                text, hint = "", "as drawn" if key.endswith(("pattern", "edits")) else "as loaded"
            set_prop(self._text, "placeholder", self._hint(hint))
            self._set_value(self._text, without_own_folders(text))
        shown = automatic if value is None else value
        if isinstance(self._widget, ui.select):
            names = self.option.main.names if self.option.main else {}
            shown = shown if names else AUTO if value is None else value
            is_listed = shown in self._widget.options
            name = names.get(shown, str(shown)) if is_listed else "your own"
            set_prop(self._widget, "display-value", AUTO if shown is None else name)
            self._set_value(self._widget, shown if is_listed else None)
        elif isinstance(self._widget, ui.slider):
            if not self._waiting:  # do not move a slider during a drag
                self._show_slider(self._widget, shown[0] if isinstance(shown, tuple) else shown)
        elif self._widget and not self._waiting:
            self._set_value(self._widget, shown)

    def _show_slider(self, slider: ui.slider, number: float | None) -> None:
        if number is not None:
            design = self.session.starts, self.session.recipe.units
            is_beyond = design != self._spanned or not slider.min <= number <= slider.max
            if self.option.unit == LENGTH and number > 0 and is_beyond:
                self._spanned = design
                self._set_value(slider, None)  # or else the new ends would move it
                slider.min, slider.max, slider.props["step"] = span_around(number)
            # A slider would clamp it too, and report that as the user's own choice.
            number = min(max(number, slider.min), slider.max)
        slider.set_enabled(self.option.unit != LENGTH or self._spanned is not None)
        self._set_value(slider, number)

    def _show_problem(self) -> None:
        session, key = self.session, self.option.key
        problem = next((x for x in (session.refusal, session.failure) if x and x.key == key), None)
        message = problem.message.removeprefix(f"{key}: ") if problem else ""
        self._message.text = message and for_page(message, session.given)
        set_class(self.row, "refused", bool(problem))
        is_refused = problem and problem is session.refusal and self._asked is not None
        self._obstacles = obstacles_to(key, message, session.given) if is_refused else []
        self._fix.set_visibility(bool(self._obstacles))
        if self._obstacles:
            names = for_page(" and ".join(self._obstacles), session.given)
            self._fix.text = f"Reset {names}, and apply"

    async def _apply_fix(self) -> None:
        key, value, obstacles = self.option.key, self._asked, self._obstacles
        earlier = self.session.history.now.earlier
        await self.session.change(
            lambda recipe: with_value(without(recipe, *obstacles), key, value, earlier), key=key
        )

    def _automatic(self) -> Any:
        """Return the value that the form on show has."""
        shown, key = self.session.preview, self.option.key
        if key == "placement.height" and shown:
            return shown.design.report.size[2]
        value, scheme = self.session.resolved(key), shown and shown.design.scheme
        if value is None and scheme and self.option.main:  # a housing rule decides it
            return next((x.value for x in scheme.checks if f"engine.{x.key}" == key), None)
        return value

    def _on_page(self, value: Any) -> Any:
        return self._conversion.read(value) if self._conversion and value is not None else value

    def _format(self, value: object) -> str:
        if self.option.main and isinstance(value, float):  # its field is narrow
            value = significant(value, 5)
        return format_value(value)

    def _hint(self, automatic: str) -> str:
        """Return the placeholder for an empty field."""
        return automatic if 0 < len(automatic) < LONGEST_HINT else AUTO

    def _set_value(self, widget: ui.input | Widget, value: object) -> None:
        """Set a widget's value only if it changed, so that typing or dragging is not disturbed."""
        if widget not in self._shown or self._shown[widget] != value:
            self._shown[widget] = widget.value = value

    async def _send(self, value: object, *, is_dragged: bool = False) -> None:
        session, key = self.session, self.option.key
        if self._conversion:
            if value is None and not self.option.is_optional:
                raise InputError("it needs a number")
            if not (value is None or (isinstance(value, int | float) and value > 0)):
                raise InputError(f"give a number over 0, not {format_value(value)}")
            present = value_at(session.given, key) or session.resolved(key)
            value = value and self._conversion.write(present, value)
        self._asked = value
        await session.set(key, value, is_dragged=is_dragged)

    async def _type(self, text: str) -> None:
        assert self._text
        self._shown[self._text] = text
        text = with_own_folders(text.removesuffix(self._text.props["suffix"]), self.session.recipe)
        try:
            await self._send(self.option.parse(text))
        except InputError as error:
            self._asked = None
            self.session.refuse(self.option.key, str(error))

    def _on_change(self, event: events.ValueChangeEventArguments[Any]) -> Awaitable[None] | None:
        """Send a value only if the user chose it. This must be decided before anything awaits."""
        if event.value == self._shown.get(event.sender):
            return None
        self._shown[event.sender] = event.value
        return self._choose(None if event.value == AUTO else event.value)

    async def _choose(self, value: object) -> None:
        self._waiting += 1
        await self._send(value, is_dragged=bool(self._text))
        self._waiting -= 1
        if not self.row.is_deleted:
            self.show()


class PaletteControl(Control):
    """Takes colours as text, or a named palette from a menu."""

    def _add_widgets(self) -> None:
        super()._add_widgets()
        assert self._text
        with self._text.add_slot("append"), tool("expand_more", "Palettes"), ui.menu() as menu:
            for name, colours in PALETTES.items():
                with ui.menu_item(name, partial(self._send, name)).props("dense"):
                    _paint(box("ramp"), colours)
        menu.classes("menu")
        self._ramp = box("ramp")

    def show(self) -> None:
        super().show()
        _paint(self._ramp, self.session.recipe.colour.stops)

    def _format(self, value: object) -> str:
        return ", ".join(value) if isinstance(value, tuple) else format_value(value)


def _paint(ramp: ui.element, colours: tuple[str, ...]) -> None:
    ramp.style(
        f"background: linear-gradient(90deg, {', '.join(colours * (2 // len(colours) or 1))})"
    )


class RuleControl(Control):
    """Edits a rule as text, from a menu of names, or with birth and survival switches."""

    def _add_widgets(self) -> None:
        super()._add_widgets()
        assert self._text
        if self.session.recipe.engine.kind in ("life", "housing"):
            with self._text.add_slot("append"), tool("expand_more", "Named rules"):
                menu = ui.menu().classes("menu")
                menu.on("before-show", partial(self._list_names, menu))
        self._switches: dict[tuple[str, int], ui.button] = {}
        with box("toggles") as self._toggles:
            for row, word in (("birth", "Born"), ("survival", "Survives")):
                ui.label(word).classes("label").tooltip(f"{word} with this many live neighbours")
                for count in range(9):
                    switch = button(str(count), partial(self._flip, row, count), "count")
                    set_label(switch, f"{word} with {count}")
                    self._switches[row, count] = switch

    def show(self) -> None:
        super().show()
        toggles = Toggles.of(self._rule())
        self._toggles.set_visibility(toggles is not None)
        if toggles:
            for (row, count), switch in self._switches.items():
                set_prop(switch, "aria-pressed", str(count in getattr(toggles, row)).lower())
                switch.set_enabled(count <= toggles.neighbours)

    def _hint(self, automatic: str) -> str:
        return super()._hint(self._rule())

    def _rule(self) -> str:
        """Return the current rule, which may come from the pattern."""
        session = self.session
        if rule := value_at(session.recipe, "engine.rule"):
            return str(rule)
        if isinstance(session.board.timeline, Automaton) and session.board.timeline.rule:
            return str(session.board.timeline.rule)
        return session.resolved("engine.rule") or ""

    async def _flip(self, row: str, count: int) -> None:
        def flip(recipe: Recipe) -> Recipe:
            toggles = Toggles.of(value_at(recipe, "engine.rule") or self._rule())
            if not toggles:
                return recipe
            return recipe.with_keys({"engine.rule": str(toggles.flipped(row, count))})

        await self.session.change(flip, key="engine.rule")

    def _list_names(self, menu: ui.menu) -> None:
        with menu.clear():
            tables = [(name, name) for name in RULE_NAMES if self.session.recipe.engine.has_site]
            for rule, names in tables + sorted(RULES.items(), key=lambda pair: pair[1].lower()):
                choose = partial(self.session.set, "engine.rule", rule)
                ui.menu_item(names.partition(",")[0], choose).props("dense")
