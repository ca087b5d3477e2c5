"""The top bar: ways to start a design, undo and redo, and files."""

from functools import partial

from nicegui import ui

from voxelife.apps.studio.history import History
from voxelife.apps.studio.panes.exports import Exports
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.gallery import Gallery
from voxelife.apps.studio.panes.looks import Looks
from voxelife.apps.studio.panes.recent import Recent
from voxelife.apps.studio.panes.start import StartDialog
from voxelife.apps.studio.panes.variations import Variations
from voxelife.apps.studio.panes.widgets import WEB, box, button, data_url, picture, tool
from voxelife.apps.studio.session import Session


def header(session: Session, transfer: FileTransfer, recent: Recent, start: StartDialog) -> None:
    undo, redo = (partial(session.navigate, move) for move in (History.undo, History.redo))
    transfer.shortcuts |= {"undo": undo, "redo": redo, "save": partial(transfer.export, ".toml")}
    with box("header", "header") as bar:
        picture(data_url((WEB / "mark.svg").read_bytes(), "image/svg+xml"), "").classes("mark")
        ui.label("voxelife").classes("wordmark")
        button("New", start.show)
        button("Looks", Looks(session).show)
        button("Gallery", Gallery(session).show)
        button("Recent", recent.show)
        button("Variations", Variations(session).show)
        recent.status.move(bar)
        back, forward = tool("undo", "Undo", undo, "Ctrl+Z"), tool("redo", "Redo", redo, "Ctrl+Y")
        box("divider")
        transfer.open_picker_with(button("Open"))
        button("Save", transfer.shortcuts["save"])
        button("Export", Exports(transfer).show, "strong")

    def show_history() -> None:
        back.set_enabled(bool(session.history.past))
        forward.set_enabled(bool(session.history.future))

    session.changed.append(show_history)
