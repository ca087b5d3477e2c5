"""The dialog that shows a mesh, a drawing or an image, and asks what it is."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from nicegui import events, ui

from voxelife.apps.studio.geometry_file import MAX_CHOICES, GeometryFile
from voxelife.apps.studio.messages import for_page
from voxelife.apps.studio.panes.widgets import (
    MENU,
    box,
    button,
    data_url,
    picture,
    set_label,
    tool,
)
from voxelife.apps.studio.roles import (
    ROLES,
    likely_layer,
    likely_role,
    likely_units,
    lot_names,
    roles_for,
    size_text,
)
from voxelife.apps.studio.session import FILE, Session
from voxelife.apps.studio.tasks import LatestTask, message_of
from voxelife.apps.studio.uploads import Upload
from voxelife.core.units import UNITS, FileUnits

ALL_LAYERS = "All layers"
ALL_LOTS = "All, if they touch"
AS_STATED = "As the file says"


class BringIn(ui.dialog):
    _whole: GeometryFile
    _file: GeometryFile  # with the chosen layer and units

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._role, self._task = session, "", LatestTask()
        self._pictured: tuple[object, ...] = ()
        with self.props("transition-duration=120"), box("sheet bring-in"):
            with box("sheet-heading"):
                with box("sheet-title"):
                    self._title = ui.label().classes("title")
                    self._size = ui.label().classes("muted size")
                tool("close", "Close", self.close)
            with box("answer"):
                self._view, self._questions = box("view"), box("questions")
        self.client.on_delete(self._task.stop)

    async def ask_about(self, upload: Upload) -> None:
        """Show the file, with the likeliest answers chosen. Raise if it cannot be read."""
        session = self.session
        whole = await session.work(lambda: GeometryFile.read(upload.stored()))
        self._whole = self._file = replace(whole, file_units=likely_units(session.recipe, whole))
        self._title.text = f"What is {upload.name}?"
        await self._choose_role(
            await session.work(partial(likely_role, session.recipe, self._file))
        )
        self.open()

    async def _choose_role(self, role: str) -> None:
        self._role, self._file = role, replace(self._file, lot=None)
        layer = (
            None if role == "neighbours" else likely_layer(role, self._whole) or self._file.layer
        )
        await self._choose_layer(layer)

    async def _choose_layer(self, layer: str | None) -> None:
        session, problem = self.session, ""
        try:
            if layer != self._file.layer:
                read = await session.work(partial(GeometryFile.read, self._file.path, layer))
                self._file = replace(read, file_units=self._file.file_units)
            if self._role not in roles_for(self._file):  # a Rhino file has curves and solids
                self._role = await session.work(partial(likely_role, session.recipe, self._file))
        except Exception as error:
            problem = message_of(error)
        self._show(problem)

    def _choose_lot(self, number: int | None) -> None:
        self._file = replace(self._file, lot=number - 1 if number else None)
        self._show()

    def _choose_units(self, units: FileUnits | None) -> None:
        self._file = replace(self._file, file_units=units)
        self._show()

    def _show(self, problem: str = "") -> None:
        file = self._file
        self._size.text = size_text(file)
        if self._pictured != (file.path, file.layer, file.lot):
            self._view.clear()
            self._task.start(self._add_picture(file))
        with self._questions.clear():
            with box("roles").props("role=radiogroup"):
                for name in roles_for(file):
                    self._add_role(name)
            if file.layers and self._role != "neighbours":
                layers = {None: ALL_LAYERS} | {layer: layer for layer in file.layers}
                self._add_choice("Layer", layers, file.layer, self._choose_layer)
            if self._role == "site" and file.lots:
                lots = {None: ALL_LOTS} | dict(enumerate(lot_names(file), 1))
                number = None if file.lot is None else file.lot + 1
                self._add_choice("Lot", lots, number, self._choose_lot)
            if file.medium != "image" and not (file.medium == "map" and file.declared):
                names = {unit: plural for unit, (_, plural, _) in UNITS.items()}
                own = next((x[1] for x in UNITS.values() if x[0] == file.declared), "")
                stated = {None: f"{own}, as it says" if own else AS_STATED} if file.declared else {}
                self._add_choice("Drawn in", stated | names, file.file_units, self._choose_units)
                if not file.declared:
                    ui.label("The file names no unit, so check its size above.").classes("muted")
            problem = re.sub("pick the site by .*", "pick its layer or its lot above", problem)
            message = problem and for_page(problem, self.session.given)
            ui.label(message).classes("complaint").props("role=alert")
            button("Use it", self._use, "strong")

    def _add_role(self, name: str) -> None:
        role = ROLES[name]
        with box("role", "button").on("click", partial(self._choose_role, name)) as choice:
            ui.label(role.title).classes("name")
            ui.label(role.caption).classes("caption")
        set_label(
            choice.props(f"role=radio aria-checked={str(name == self._role).lower()}"), role.title
        )

    def _add_choice(self, label: str, names: dict[Any, str], chosen: object, choose: Any) -> None:
        def changed(event: events.ValueChangeEventArguments[Any]) -> object:
            return choose(event.value or None)

        with box("control") as row:
            row.props["data-key"] = label
            ui.label(label).classes("label")
            options = {key or "": name for key, name in names.items()}
            menu = ui.select(options, value=chosen or "", on_change=changed)
            set_label(menu.props(MENU).classes("field"), label)
        if len(names) > MAX_CHOICES:
            ui.label(f"The menu has only the first {MAX_CHOICES:,}.").classes("muted")

    async def _add_picture(self, file: GeometryFile) -> None:
        self._pictured = file.path, file.layer, file.lot
        content, media = await self.session.work(partial(file.picture, self._whole))
        with self._view.clear():
            picture(data_url(content, media), file.path.name)

    async def _use(self) -> None:
        """Apply the answers. If they give no design, ask again, with the reason."""
        session = self.session
        self.close()
        apply, file = ROLES[self._role].apply, self._file
        await session.change(lambda x: apply(x, file), key=FILE, restart=True, is_new_design=True)
        await session.wait_until_built()
        if (problem := session.refusal or session.failure) and problem.key == FILE:
            self._show(problem.message)
            self.open()
