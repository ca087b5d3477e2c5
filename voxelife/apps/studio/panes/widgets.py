"""Small widgets that the panes share."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nicegui import ui

from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import LatestTask

WEB = Path(__file__).parents[1] / "web"
FIELD = "dense borderless hide-bottom-space"
MENU = f"{FIELD} options-dense dropdown-icon=sym_r_expand_more"


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def set_prop(element: ui.element, prop: str, value: object) -> None:
    """Set a prop only if it changed, since each write sends the element to the page again."""
    if element.props.get(prop) != value:
        element.props[prop] = value


def set_label(element: ui.element, name: str) -> None:
    set_prop(element, "aria-label", name)


def tool(icon: str, name: str, action: Callable[[], Any] | None = None, key: str = "") -> ui.button:
    """Add a button that shows only an icon."""
    pressed = ui.button(icon=f"sym_r_{icon}", on_click=action, color=None).classes("tool")
    set_label(pressed.props("flat dense :ripple=false"), name)
    with pressed:
        ui.tooltip(f"{name}  ·  {key}" if key else name).props("delay=500")
    return pressed


def button(text: str, action: Callable[[], Any] | None = None, look: str = "quiet") -> ui.button:
    pressed = ui.button(text, on_click=action, color=None).classes(look)
    return pressed.props("flat dense no-caps no-wrap :ripple=false")


def text_field(name: str, on_type: Callable[[str], Any]) -> ui.input:
    """Add a text field. `on_type` gets its text on Enter, or when it loses the focus."""
    field = ui.input().props(f"{FIELD} spellcheck=false autocomplete=off").classes("field")
    set_label(field, name)
    return field.on("change", lambda event: on_type(str(event.args)))


def set_class(element: ui.element, name: str, is_on: bool) -> None:
    """Add or remove a CSS class."""
    element.classes(add=name) if is_on else element.classes(remove=name)


def picture(source: str, description: str) -> ui.element:
    image = ui.element("img")
    image.props.update(src=source, alt=description, loading="lazy", draggable="false")
    return image


def card(image: str | None, name: str, caption: str, action: Callable[[], Any]) -> ui.element:
    """Add a clickable card. Without an image, its first child is an empty placeholder."""
    with box("card", "button").on("click", action) as element:
        picture(image, "") if image else box("unpictured")
        ui.label(name).classes("name")
        if caption:
            ui.label(caption).classes("caption")
    return element


def data_url(content: bytes, media: str) -> str:
    return f"data:{media};base64,{b64encode(content).decode()}"


def svg(view: str, shapes: str, attributes: str = "") -> str:
    """Return a data URL for an SVG. Scripts cannot run in an SVG that is shown as an image."""
    text = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" {attributes}>{shapes}</svg>'
    return data_url(text.encode(), "image/svg+xml")


class CardDialog(ui.dialog):
    """A dialog with a grid of cards. A background task fills it, until the dialog is closed."""

    def __init__(self, session: Session, title: str, hint: str) -> None:
        super().__init__()
        self.session, self.task = session, LatestTask()
        with self.props("transition-duration=120"), box("sheet"):
            with box("sheet-heading"):
                with box("sheet-title"):
                    ui.label(title).classes("title")
                    ui.label(hint).classes("muted")
                self.tools = box("").style("display: contents")
                tool("close", "Close", self.close)
            self.grid = box(f"cards {title.lower()}")
        self.on_value_change(lambda event: None if event.value else self.task.stop())
        self.on("hide", lambda: None if self.value else self.grid.clear())
        self.client.on_delete(self.task.stop)

    def show(self) -> None:
        self.open()
        self.task.start(self.fill())

    async def fill(self) -> None:
        """Replace the grid's cards."""
        raise NotImplementedError
