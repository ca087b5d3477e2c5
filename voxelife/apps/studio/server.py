"""The studio's web server."""

import socket
import warnings
from pathlib import Path

from fastapi import FastAPI
from nicegui import ui
from starlette.datastructures import MutableHeaders
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voxelife.apps.server.middleware import RequestGuard, run_server
from voxelife.apps.studio import blob_store
from voxelife.apps.studio.editing import DEFAULT_KEYS
from voxelife.apps.studio.examples import PICTURES, RECIPES
from voxelife.apps.studio.page import open_page
from voxelife.apps.studio.panes.widgets import WEB
from voxelife.apps.studio.previews import Preview
from voxelife.apps.studio.pruning import prune
from voxelife.apps.studio.uploads import FILES, keep_uploads_in
from voxelife.core.path_sandbox import allow_reading
from voxelife.pipeline.recipe import Recipe

# The page loads nothing from elsewhere, and no other site may frame it. Vue compiles by eval.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


def serve(
    listener: socket.socket, folder: Path, autosave_folder: Path, recipe: Recipe | None = None
) -> None:
    """Serve on `listener` until interrupted. New tabs start from `recipe`."""
    prune(autosave_folder)
    keep_uploads_in(autosave_folder / FILES)
    allow_reading(RECIPES)
    # Warm up here: importing a package or building a validator is not thread-safe.
    Preview.of(Recipe(engine={"layers": 3}), is_draft=False)
    # Nor is `catch_warnings`, which the image reader uses, so silence its warnings globally.
    warnings.filterwarnings("ignore", module="PIL")
    run_server(listener, application(folder, autosave_folder, recipe or Recipe(**DEFAULT_KEYS)))


def application(folder: Path, autosave_folder: Path, recipe: Recipe) -> FastAPI:
    async def page() -> None:
        await open_page(recipe, folder, autosave_folder)

    ui.page("/")(page)
    app = FastAPI(openapi_url=None)
    app.get("/blobs/{page}/{name}")(blob_store.fetch)
    app.mount("/gallery", StaticFiles(directory=PICTURES))
    app.add_middleware(_with_policy)
    app.add_middleware(RequestGuard, folder=folder)
    ui.run_with(
        app,
        title="voxelife studio",
        favicon=(WEB / "mark.svg").read_text("utf-8"),
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=75,  # a page that is busy for 0.4 of this is cut off, and loses clicks
        message_history_length=100,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return app


def _with_policy(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        await app(scope, receive, send_with_policy)

    return answer
