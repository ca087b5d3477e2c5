"""The page: board on the left, form on the right, and the controls beside them."""

from functools import partial
from pathlib import Path

from nicegui import app, ui

from voxelife.apps.studio import blob_store
from voxelife.apps.studio.autosave import Autosaver, autosaves_in
from voxelife.apps.studio.editing import DEFAULT_KEYS
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.messages import for_page
from voxelife.apps.studio.panes.board import BoardPane
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.form import FormPane
from voxelife.apps.studio.panes.header import header
from voxelife.apps.studio.panes.inspector import Inspector
from voxelife.apps.studio.panes.recent import Recent
from voxelife.apps.studio.panes.start import StartDialog
from voxelife.apps.studio.panes.versions import VersionStrip
from voxelife.apps.studio.panes.widgets import WEB, box
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.verdicts.checker import Checker
from voxelife.apps.studio.versions import VERSIONS, VersionFolder
from voxelife.pipeline.recipe import Recipe


async def open_page(recipe: Recipe, folder: Path, autosave_folder: Path) -> None:
    client = ui.context.client
    ui.add_css(WEB / "studio.css")
    ui.add_css(WEB / "controls.css")
    ui.colors(primary="#45719e", negative="#b4492f")
    await client.connected()
    if client.is_deleted:
        return
    tab = app.storage.tab
    history = tab.get("history")
    # Only the browser remembers a tab's autosave when the server has been restarted.
    name = not history and await ui.run_javascript("sessionStorage.getItem('autosave')", timeout=60)
    session, tab["page"] = Session(history or History(HistoryEntry(recipe)), folder), client.id
    autosaver = Autosaver(session, autosave_folder, recipe)
    autosaver.problem = tab.get("problem", "")  # so that a failed write is tried again

    def notify(message: str) -> None:
        with client:
            ui.notify(
                for_page(message, session.given), position="top", classes="notice", timeout=6000
            )

    def store_in_tab() -> None:
        if tab["page"] == client.id:  # skip if a reload has replaced this page
            tab.update(history=session.history, problem=autosaver.problem)

    session.notify = notify
    for signal in (session.changed, session.stepped, autosaver.changed):
        signal.append(store_in_tab)
    client.on_disconnect(session.close)
    client.on_connect(lambda: session.refresh())
    client.on_delete(partial(blob_store.clear, client.id))

    with box("studio"):
        transfer = FileTransfer(session)
        recent = Recent(autosaver, transfer)
        header(session, transfer, recent, start := StartDialog(session, transfer))
        BoardPane(session, transfer)
        with FormPane(checker := Checker(session)).pane:
            versions = VersionStrip(transfer, VersionFolder(autosave_folder / VERSIONS))
        Inspector(session, checker, transfer)
    autosaves = [] if history else await session.work(partial(autosaves_in, autosave_folder))
    for autosave in autosaves:
        if autosave.path.name == name:
            await autosaver.restore(autosave)
    if not (history or autosaves) and recipe == Recipe(**DEFAULT_KEYS):
        start.show()
    session.refresh()
    if not session.history.past:
        await recent.offer_last()
    await versions.show()
