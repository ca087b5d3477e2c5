"""Page-wide input and output: uploads, downloads, the clipboard and keyboard shortcuts."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import isawaitable
from typing import Any

from nicegui import events, ui

from voxelife.apps.server.middleware import MAX_REQUEST_BYTES
from voxelife.apps.studio import blob_store
from voxelife.apps.studio.exports import ExportGroup, export_bundle, export_file
from voxelife.apps.studio.opening import holds_design, needs_role, open_uploads
from voxelife.apps.studio.panes.bring_in import BringIn
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import message_of
from voxelife.apps.studio.uploads import Upload
from voxelife.pipeline.design import Design

LARGEST_UPLOAD = MAX_REQUEST_BYTES - 100_000  # leaves room for the multipart encoding


class FileTransfer(ui.element, component="../web/file_transfer.js"):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.shortcuts: dict[str, Callable[[], Any]] = {}
        self.upload = ui.upload(
            multiple=True,
            auto_upload=True,
            max_total_size=LARGEST_UPLOAD,
            on_multi_upload=self._open,
            on_rejected=lambda: session.notify(
                f"the studio takes files of up to {LARGEST_UPLOAD // 10**6} MB; put a larger one "
                "in the studio's folder, and type its name under More"
            ),
        ).style("display: none")
        self.before_opening: Callable[[], object] = lambda: None
        self._bring_in = BringIn(session)
        self.props["uploader"] = self.upload.id
        self.on("shortcut", self._press)

    def open_picker_with(self, button: ui.element) -> None:
        """Make `button` open the file picker. Browsers allow that only in the click handler."""
        button.on("click", js_handler=f"() => runMethod({self.id}, 'pick', [])")

    async def export(self, ending: str) -> Design | None:
        """Download the displayed design, after pending edits have been built, and return it."""
        session, exported = self.session, None
        self.run_method("wait", 1)
        recipe, shown, failure = await session.wait_until_built(), session.preview, session.failure
        try:
            if shown:
                write = partial(export_file, shown.design, ending, session.name)
                self.download(*await session.work(write))
                exported = shown.design
                for loss in exported.losses_in(f"design{ending}"):
                    session.notify(loss)
            elif failure and ending == ".toml":
                text = await session.work(partial(recipe.to_toml, session.folder))
                self.download(f"{session.name or 'design'}.toml", text.encode())
                session.notify(f"Saved, but it has no form yet: {failure.message}")
            elif failure:
                session.notify(f"There is no form to export: {failure.message}")
        except Exception as error:
            session.notify(message_of(error))
        self.run_method("wait", -1)
        return exported

    async def export_bundle(
        self, designs: Mapping[str, Callable[[], Design]], group: ExportGroup
    ) -> bool:
        """Download a zip of these named designs' files for `group`. Return whether it has all."""
        is_whole = False
        name = next(iter(designs)) if len(designs) == 1 else f"{len(designs)}-versions"
        self.run_method("wait", 1)
        try:
            content, problems = await self.session.work(partial(export_bundle, designs, group))
            is_whole = not problems
            if content:
                self.download(f"{name}-{group.word}.zip", content)
            if problems:
                self.session.notify(
                    problems[0] + f" (and {len(problems) - 1} more)" * bool(problems[1:])
                )
        except Exception as error:
            self.session.notify(message_of(error))
        self.run_method("wait", -1)
        return is_whole

    def download(self, name: str, content: bytes) -> None:
        place = "download" + name[name.find(".") :]
        self.client.download(blob_store.put(self.client.id, place, content), name)

    async def _open(self, event: events.MultiUploadEventArguments) -> None:
        files = [Upload(file.name, await file.read()) for file in event.files]
        self.before_opening()
        try:
            if len(files) == 1 and await self.session.work(partial(needs_role, files[0])):
                await self._bring_in.ask_about(files[0])
                return
        except Exception as error:
            cause, name = message_of(error), files[0].name
            self.session.notify(cause if cause.startswith("cannot read") else f"{name}: {cause}")
            return
        is_new = await self.session.work(lambda: any(map(holds_design, files)))
        await self.session.change(
            partial(open_uploads, files=files), restart=True, is_new_design=is_new
        )

    async def _press(self, event: events.GenericEventArguments) -> None:
        if (action := self.shortcuts.get(str(event.args))) and isawaitable(done := action()):
            await done
