"""The tools that steer the form in the 3D view, and the strip that holds their settings."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from nicegui import events, ui

from voxelife.apps.studio.hand import field_edits, guides, lofts, profiles
from voxelife.apps.studio.hand.field_edits import DENSITY, FieldKey, kind_of_field, parts_of
from voxelife.apps.studio.hand.regions import longest_side
from voxelife.apps.studio.panes.field_editor import (
    BY_HAND,
    ValueSliders,
    design_in,
    keys_in,
    step_for,
)
from voxelife.apps.studio.panes.widgets import (
    WEB,
    box,
    button,
    set_class,
    set_label,
    set_prop,
    tool,
)
from voxelife.apps.studio.previews import Preview
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import LatestTask
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.wording import figure, significant
from voxelife.engines.region import Confined
from voxelife.geometry.fields.stroke import Stroke
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

# Each tool's icon and hint.
TOOLS = {
    "attractor": ("adjust", "Click the form to add a dot. Double-click a dot to remove it."),
    "gradient": ("gradient", "Drag either end of the line."),
    "paint": ("brush", "Drag over the form to paint it, and beside it to turn it."),
    "profile": ("potted_plant", "Drag a dot, click to add one, or draw the vessel's side."),
    "plans": ("stacks", "Drag a dot up, down, in or out. Draw its plan on the board."),
}
SHAPES = ("engine.envelope", "engine.loft", "engine.mask")
TINTS = "#ffffff", "#7fd6c8", "#0e8f8c", "#074a5a"  # unlike the palettes, so it shows on a form
BRUSH = 4, 50, 16  # the least, greatest and first radius, in hundredths of the model's size


class Overlay(ui.element, component="../web/steering.js", dependencies=["../web/guide.js"]):
    pass


class SteeringPane:
    def __init__(self, session: Session, viewer: ui.element, pane: ui.element) -> None:
        self.session, self._tool, self._key = session, "", DENSITY
        self._task, self._shows_guide = LatestTask(), True
        self._sent: object = None  # what the guide in the page was made from
        self._drag: tuple[object, Recipe | None] = None, None  # a drag, and the recipe that it gave
        self._layout: object = None
        ui.add_css(WEB / "hand.css")
        self.overlay = Overlay()
        self.overlay.props.update(viewer=viewer.id, ramp=TINTS)
        with box("toolbar tools steer") as self._toolbar:
            self._buttons = {
                name: self._button(icon, name.title(), partial(self._press, name))
                for name, (icon, _) in TOOLS.items()
            }
            self._mask = self._button("lasso_select", "Mask", partial(self._draw_plan, None))
            box("divider")
            self._guide_button = self._button("visibility", "Guide", self._toggle_guide)
        with pane, box("strip steer-strip") as self._strip:
            with box("strip-row"):
                self._chips = box("strip-row")
                self._hint = ui.label().classes("muted steer-hint")
                self._start = button("", self._start_tool, "strong")
                tool("close", "Put the tool away", partial(self.open, ""))
            self._values = ValueSliders(session)
            with box("field-values") as self._brush:
                self._size, self._size_text = self._brush_slider("Brush", *BRUSH)
                self._paint, self._paint_text = self._brush_slider("Paints", 0, 1, 0)
        for name, handler in {
            "move": self._move,
            "remove": self._remove,
            "draw": self._draw,
        }.items():
            self.overlay.on(name, handler)
        self.overlay.on("ready", self._reload).on("choose", self._choose_plan)
        session.steer = self.open
        session.opened.append(self._deselect)
        session.changed.append(self._show)
        session.built.append(self._show)
        self.overlay.client.on_delete(self._task.stop)

    async def open(self, name: str, key: str = "") -> None:
        """Select a tool. If it has nothing to edit, add that, unless the user's work would go."""
        if self._tool == "plans" and name != "plans":
            self.session.stop_outlining()
        self._tool, self._key = name, key or self._key
        self._show()
        if self._tool and self._is_missing() and not self._would_replace():
            await self._start_tool()
        elif self._tool == "plans":
            self._draw_plan(None)

    def _deselect(self) -> None:
        self._tool = ""

    def _draw_plan(self, place: int | None) -> None:
        if self.session.choose_plan:
            self.session.choose_plan(place)

    def _button(self, icon: str, name: str, action: Callable[[], Any]) -> ui.button:
        return button(name, action, "named-tool").props(f"icon=sym_r_{icon} stack")

    def _brush_slider(
        self, name: str, low: int, high: int, start: int
    ) -> tuple[ui.slider, ui.label]:
        with box("field-value"):
            ui.label(name).classes("muted")
            slider = ui.slider(min=low, max=high, value=start).props("dense")
            text = ui.label().classes("reading")
        set_label(slider, name)
        return slider.on_value_change(self._show_brush), text

    async def _press(self, name: str) -> None:
        await self.open("" if name == self._tool else name)

    def _toggle_guide(self) -> None:
        self._shows_guide = not self._shows_guide
        self._show()

    def _reload(self) -> None:
        self._sent = None
        self._show()

    @property
    def _design(self) -> Design | None:
        return design_in(self.session)

    @property
    def _field_key(self) -> FieldKey:
        keys = keys_in(self.session)
        return keys.get(self._key) or next(iter(keys.values()))

    def _is_missing(self) -> bool:
        """Return whether the design has nothing that the tool could move."""
        recipe, design = self.session.recipe, self._design
        if self._tool == "plans":
            return not value_at(recipe, "engine.loft")
        if self._tool == "profile":
            is_round = (
                design
                and value_at(recipe, "engine.envelope")
                and profiles.profile_of(design) is not None
            )
            return not (value_at(recipe, "engine.envelope.profile") or is_round)
        field = self._field_key.field_in(recipe)
        if self._tool == "paint":
            return field is None and self._field_key.key == DENSITY
        return field is None or all(kind_of_field(x) != self._tool for _, x in parts_of(field))

    def _would_replace(self) -> bool:
        recipe = self.session.recipe
        if self._tool in BY_HAND:
            parts = parts_of(self._field_key.field_or_even(recipe))
            return not any(field_edits.is_plain(part) for _, part in parts)
        return any(value_at(recipe, key) for key in (*SHAPES, "engine.edits"))

    async def _start_tool(self) -> None:
        name, key, design = self._tool, self._field_key, self._design
        if name in BY_HAND:
            box = partial(key.box_in, self.session.recipe, design)
            await self._edit_field(
                lambda x: x if name == "paint" else field_edits.with_field_kind(key, x, name, box())
            )
        elif design:
            start = lofts.with_new_loft if name == "plans" else profiles.with_new_profile
            await self.session.change(partial(start, design=design), restart=True)
            if name == "plans":
                self._draw_plan(None)

    def _show(self) -> None:
        session, recipe = self.session, self.session.recipe
        has_shape = isinstance(recipe.engine, Confined) and not recipe.form.is_plate
        has_shape &= recipe.placement.kind != "surface"
        if recipe.engine.has_site or not (has_shape or self._tool in BY_HAND):
            self._tool = ""
        self._toolbar.set_visibility(not recipe.engine.has_site)
        for name, each in self._buttons.items():
            each.set_visibility(has_shape or name in BY_HAND)
            set_class(each, "on", name == self._tool)
        has_mask = isinstance(recipe.engine, Confined) and not recipe.engine.loft
        self._mask.set_visibility(has_mask and recipe.placement.kind != "surface")
        self._guide_button.set_icon("sym_r_visibility" + "_off" * (not self._shows_guide))
        self._strip.set_visibility(bool(self._tool))
        set_prop(self.overlay, "tool", self._tool)
        if self._tool:
            self._show_strip()
        if self._tool in BY_HAND:
            key, size = self._field_key, longest_side(self._design)
            set_prop(
                self.overlay,
                "handles",
                guides.field_handles(key.field_or_even(recipe), self._tool, size),
            )
            set_prop(self.overlay, "live", key.key == DENSITY)  # a draft shows no other field
        elif not self._tool:
            set_prop(self.overlay, "handles", [])
        self._show_guide(session.preview)

    def _show_strip(self) -> None:
        keys, key, is_field = keys_in(self.session), self._field_key, self._tool in BY_HAND
        if (layout := (is_field, key, *keys)) != self._layout:
            self._layout = layout
            self._paint.props.update(min=key.span[0], max=key.span[1], step=step_for(key))
            self._paint.value = key.usual[0]
            with self._chips.clear():
                for one in keys.values() if is_field else ():
                    chip = button(one.label, partial(self._choose_key, one.key), "chip")
                    set_class(chip, "on", one == key)
        is_offered = self._is_missing() and self._would_replace()
        self._hint.text = "" if is_offered else TOOLS[self._tool][1]
        what = "field" if is_field else "shape"
        self._start.text = (
            f"Replace this {what} with {'a ' * (self._tool in ('gradient', 'profile'))}{self._tool}"
        )
        self._start.text += "s" * (self._tool == "attractor")
        self._start.set_visibility(is_offered)
        self._values.show(key, key.field_in(self.session.recipe) if is_field else None, self._tool)
        self._brush.set_visibility(self._tool == "paint")
        self._show_brush()

    def _show_brush(self) -> None:
        radius = significant(longest_side(self._design) * (self._size.value or 0) / 100, 2)
        self._size_text.text = f"{figure(2 * radius)} {self.session.recipe.units}"
        value = self._paint.value or 0
        self._paint_text.text = f"{value:.0%}" if self._field_key.is_share else figure(value)
        set_prop(self.overlay, "brush", {"radius": radius, "value": self._paint.value})

    async def _choose_key(self, key: str) -> None:
        await self.open(self._tool, key)

    def _choose_plan(self, event: events.GenericEventArguments) -> None:
        if self._tool == "plans":
            self._draw_plan(int(event.args[0]))

    def _show_guide(self, preview: Preview | None) -> None:
        """Send the guide and the handles. A draft gets them only while it is steered."""
        source = preview, self._tool, self._key, self._shows_guide
        is_exact = self._tool and (self._tool not in BY_HAND or self._field_key.key == DENSITY)
        if source != self._sent and not (preview and preview.is_draft and not is_exact):
            self._sent = source
            set_prop(self.overlay, "data-current", "false")
            self._task.start(self._send_guide(preview))

    async def _send_guide(self, preview: Preview | None) -> None:
        name, key, guide = self._tool, self._field_key, None
        if preview and name in ("profile", "plans"):
            make = guides.profile_handles if name == "profile" else guides.plan_handles
            self.overlay.props["handles"] = await self.session.work(partial(make, preview.design))
        if preview and (name or self._shows_guide):
            source = preview.source
            field = key.field_in(source)
            is_varied = field is not None and kind_of_field(field) != "number"
            is_tinted = name in BY_HAND or (is_varied and not name)
            if (
                name
                or (is_varied and key.key == DENSITY)
                or any(value_at(source, shape) for shape in SHAPES)
            ):
                with suppress(InputError):  # the form's own build says what is wrong
                    guide = await self.session.work(
                        partial(guides.guide_mesh, preview, key if is_tinted else None)
                    )
            set_prop(self.overlay, "range", guides.tint_range(key, key.field_or_even(source)))
        self.overlay.run_method("showGuide", guide, self._shows_guide)
        set_prop(self.overlay, "data-current", "true")

    async def _move(self, event: events.GenericEventArguments) -> None:
        drag, path, at, radius, rise, scale = event.args
        if self._tool in BY_HAND:
            value = at if radius is None else radius
            await self._edit_field(lambda field: field_edits.with_part(field, path, value), drag)
        elif self._tool == "plans":
            await self._edit(partial(lofts.with_plan_moved, place=path[0], rise=rise, scale=scale))
        elif design := self._design:
            await self._edit(
                lambda x: profiles.with_point_moved(x, design, path[0], (radius, at[2]))
            )

    async def _remove(self, event: events.GenericEventArguments) -> None:
        path = event.args
        if self._tool in BY_HAND:
            await self._edit_field(lambda field: field_edits.without_attractor(field, path))
        elif self._tool == "plans":
            await self._edit(partial(lofts.without_plan, place=path[0]))
        elif design := self._design:
            await self._edit(lambda recipe: profiles.without_point(recipe, design, path[0]))

    async def _draw(self, event: events.GenericEventArguments) -> None:
        points, key, design = event.args["points"], self._field_key, self._design
        if self._tool == "attractor":
            box = partial(key.box_in, self.session.recipe, design)
            await self._edit_field(lambda x: field_edits.with_attractor(key, x, points[0], box()))
        elif self._tool == "paint":
            brush = self.overlay.props["brush"]
            await self._edit_field(
                lambda x: field_edits.with_paint(x, Stroke(points=points, **brush))
            )
        elif design:
            await self._edit(lambda recipe: profiles.with_curve_drawn(recipe, design, points))

    async def _edit_field(self, change: Callable[[Any], Any], drag: object = None) -> None:
        key, design = self._field_key, self._design

        def edit(recipe: Recipe) -> Recipe:
            return key.set_in(recipe, change(key.field_or_even(recipe)), design)

        await self._edit(edit, key.key, drag)

    async def _edit(
        self, edit: Callable[[Recipe], Recipe], key: str = "", drag: object = None
    ) -> None:
        """Apply an edit. All the moves of one `drag` are undone together."""
        session = self.session
        amend = bool(drag) and drag == self._drag[0] and session.recipe is self._drag[1]
        if is_changed := await session.change(edit, key=key, amend=amend):
            self._drag = drag, session.recipe
        elif key and session.refusal:
            session.notify(session.refusal.message)
        self.overlay.run_method("settle", is_changed)
