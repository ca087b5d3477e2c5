"""The page: board on the left, form on the right, and the controls beside them."""

from functools import partial
from pathlib import Path

from nicegui import app, ui

from voxelife.errors import InputError
from voxelife.recipe import Recipe
from voxelife.recipe_file import parse_keys
from voxelife.studio import shelf
from voxelife.studio.history import History, Step
from voxelife.studio.panes.board import BoardPane
from voxelife.studio.panes.desk import Desk
from voxelife.studio.panes.form import FormPane
from voxelife.studio.panes.header import header
from voxelife.studio.panes.inspector import Inspector
from voxelife.studio.panes.parts import WEB, box
from voxelife.studio.session import Session
from voxelife.threaded import off_loop


async def open_page(recipe: Recipe, folder: Path) -> None:
    client = ui.context.client
    ui.add_css(WEB / "studio.css")
    ui.colors(primary="#45719e", negative="#b4492f")
    await client.connected()
    if client.is_deleted:
        return
    tab = app.storage.tab
    history = tab.get("history") or History(Step(await _kept_by_browser(folder) or recipe))
    session, tab["page"] = Session(history, folder), client.id

    def tell(message: str) -> None:
        with client:
            ui.notify(message, position="top", classes="notice", timeout=6000)

    def keep() -> None:
        if tab["page"] == client.id:  # and not one that a reload has replaced
            tab["history"] = session.history

    session.tell = tell
    session.changed.append(keep)
    session.stepped.append(keep)
    client.on_disconnect(session.close)
    client.on_connect(lambda: session.refresh())
    client.on_delete(partial(shelf.clear, client.id))

    with box("studio"):
        desk = Desk(session)
        header(session, desk)
        BoardPane(session, desk)
        FormPane(session)
        Inspector(session)
    session.refresh()


async def _kept_by_browser(folder: Path) -> Recipe | None:
    """The tab's last recipe, if it was working with an earlier run of the server."""
    text = await ui.run_javascript("sessionStorage.getItem('recipe')", timeout=60)
    try:
        return await off_loop(lambda: Recipe(**parse_keys(text)), folder) if text else None
    except InputError:
        return None
