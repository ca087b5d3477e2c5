"""The right pane: the form in 3D, with the slider that cuts it and the verdicts on it."""

from importlib import import_module

from nicegui import ui

from voxelife.apps.studio import blob_store
from voxelife.apps.studio.messages import for_page
from voxelife.apps.studio.panes.steering import SteeringPane
from voxelife.apps.studio.panes.verdicts import VerdictBar
from voxelife.apps.studio.panes.widgets import WEB, box, set_class, set_prop, tool
from voxelife.apps.studio.previews import MAX_SHOWN_TRIANGLES, Preview
from voxelife.apps.studio.verdicts.checker import Checker
from voxelife.apps.studio.verdicts.verdict import Verdict

import_module("nicegui.elements.scene")  # this makes its three.js available to the page


class Viewer(
    ui.element,
    component="../web/viewer.js",
    dependencies=[
        "../web/meshes.js",
        "../web/ground.js",
        "../web/studio-stage.js",
        "../web/marks.js",
    ],
):
    pass


class FormPane:
    def __init__(self, checker: Checker) -> None:
        self.session = session = checker.session
        self.checker = checker
        self._shown: Preview | None = None
        self._marked: tuple[Verdict | None, bool] | None = None
        self._cut: tuple[int | None, str] | None = None
        ui.add_css(WEB / "verdicts.css")
        with box("pane form-pane", "section") as self.pane:
            with box("stage"):
                self.viewer = Viewer()
                SteeringPane(session, self.viewer, self.pane)
                self._status = ui.label().classes("status").props("role=status")
                self._note = ui.label().classes("toolbar note")
                with box("corner"):
                    tool("fit_screen", "Fit the form", lambda: self.viewer.run_method("fit"))
            self._verdicts = VerdictBar(checker)
        self.viewer.on("ready", self._reload)
        self.viewer.on("cut", lambda event: session.cut_at(int(event.args)), throttle=0.05)
        self._verdicts.changed.append(self._show)  # it follows every change of the session
        session.stepped.append(self._show_cut)

    def _reload(self) -> None:
        self._shown = self._cut = self._marked = None
        self._show()

    def _show(self) -> None:
        session = self.session
        preview, note = session.preview, session.failure and session.failure.message
        if preview and preview is not self._shown and preview.packed:
            self._shown = preview
            address = blob_store.put(self.viewer.client.id, "mesh", preview.packed)
            self.viewer.run_method("load", address, preview.is_draft, session.starts)
        # A form that is too heavy may leave its own draft on show, but never an older form.
        is_shown = bool(preview and self._shown and self._shown.source is preview.source)
        if preview and not preview.packed and not note:
            note = f"Over {MAX_SHOWN_TRIANGLES:,} triangles is too much to show"
            note += ", so this is a draft" * is_shown + ". Exports have all."
        self._note.set_text(for_page(note or "", session.given)).set_visibility(bool(note))
        set_class(self.pane, "formless", not is_shown)
        self._show_status()
        self._show_marks(is_shown)
        self._show_cut()

    def _show_status(self) -> None:
        session, preview = self.session, self.session.preview
        levels = {verdict.level for verdict in self.checker.verdicts.values()}
        if session.is_building or session.is_checking:
            is_drafted = preview and preview.is_draft and preview.source is session.recipe
            state, text = "busy", "Draft · refining" if is_drafted else "Building"
        elif not preview:
            state, text = "none", ""
        elif not preview.packed:
            state, text = "warning", "Too heavy to show"
        elif not self.checker.is_done:
            state, text = "checking", "Checking"
        elif "bad" in levels:
            state, text = "bad", "Needs a change"
        elif levels - {"good"}:
            state, text = "warning", "Needs a look"
        else:
            state, text = "good", "Ready"
        self._status.text = text
        set_prop(self._status, "data-state", state)
        set_prop(self._status, "data-built", str(state not in ("busy", "none")).lower())

    def _show_marks(self, is_shown: bool) -> None:
        # Marks stay as long as their form does.
        checked = self.checker.checked if is_shown and self.checker.checked is self._shown else None
        verdict = self._verdicts.marked if checked else None
        # Red bars would be lost among coloured ones. Other marks pale the form on a click.
        is_pale = self._verdicts.is_clicked or bool(
            verdict and verdict.marks and verdict.marks.radius
        )
        if (verdict, is_pale) != self._marked:
            self._marked, address = (verdict, is_pale), None
            if checked and verdict and verdict.marks:
                packed = verdict.marks.packed(checked.design.model.bounds())
                address = blob_store.put(self.viewer.client.id, "marks", packed)
            self.viewer.run_method("mark", address, is_pale)

    def _show_cut(self) -> None:
        session = self.session
        word = "Floor" if session.recipe.engine.has_site else "Layer"
        if (cut := (session.cut, word)) != self._cut:
            self._cut = cut
            self.viewer.run_method("cutAt", *cut)
