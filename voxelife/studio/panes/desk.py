"""What comes in and goes out of the page as a whole: files, the clipboard and keys."""

from collections.abc import Callable
from functools import partial
from inspect import isawaitable
from typing import Any

from nicegui import events, ui

from voxelife.design import Design, build
from voxelife.errors import InputError
from voxelife.guards import MAX_REQUEST_BYTES
from voxelife.studio import shelf
from voxelife.studio.exports import exported
from voxelife.studio.latest import Latest
from voxelife.studio.opening import Upload, opened
from voxelife.studio.session import Session, message_of

MOST_KEPT = 400_000  # characters of a recipe; the browser sends it back in one message
LARGEST_UPLOAD = MAX_REQUEST_BYTES - 100_000  # with room for the form round it


class Desk(ui.element, component="../web/desk.js"):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._keeping = session, Latest()
        self.shortcuts: dict[str, Callable[[], Any]] = {}
        self.upload = ui.upload(
            multiple=True,
            auto_upload=True,
            max_total_size=LARGEST_UPLOAD,
            on_multi_upload=self._open,
            on_rejected=lambda: session.tell(
                f"the studio takes files of up to {LARGEST_UPLOAD // 10**6} MB; put a larger one "
                "in the studio's folder, and type its name as the seed's pattern"
            ),
        ).style("display: none")
        self.props["uploader"] = self.upload.id
        self.on("shortcut", self._press)
        session.changed.append(lambda: self._keeping.start(self._keep()))

    def picks_files(self, button: ui.button) -> None:
        """A browser opens its file picker only within the click itself."""
        button.on("click", js_handler=f"() => runMethod({self.id}, 'pick', [])")

    async def export(self, ending: str) -> None:
        session = self.session
        recipe, shown = await session.latest(), session.preview

        def design() -> Design:
            is_ready = shown and shown.source == recipe and not shown.is_draft
            return shown.design if shown and is_ready else build(recipe)

        def file() -> tuple[str, bytes]:
            try:
                return exported(design(), ending)
            except InputError:
                if ending != ".toml":
                    raise
            return "design.toml", recipe.to_toml(session.folder).encode()  # work in progress

        self.run_method("wait", 1)
        try:
            self.hand_over(*await session.work(file))
        except Exception as error:
            session.tell(message_of(error))
        self.run_method("wait", -1)

    def hand_over(self, name: str, content: bytes) -> None:
        place = "download" + name[name.find(".") :]
        self.client.download(shelf.put(self.client.id, place, content), name)

    async def _open(self, event: events.MultiUploadEventArguments) -> None:
        files = [Upload(file.name, await file.read()) for file in event.files]
        await self.session.change(partial(opened, files=files), afresh=True)

    async def _press(self, event: events.GenericEventArguments) -> None:
        if (action := self.shortcuts.get(str(event.args))) and isawaitable(done := action()):
            await done

    async def _keep(self) -> None:
        text = await self.session.work(partial(self.session.recipe.to_toml, self.session.folder))
        self.run_method("keep", text if len(text) <= MOST_KEPT else "")
