"""The dialog that offers a design's files by what they are for."""

from functools import partial

from nicegui import ui

from voxelife.apps.studio.exports import (
    EXPORT_GROUPS,
    PRINTER,
    ExportGroup,
    default_name,
    described,
    endings_for,
    safe_name,
)
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.verdicts import offer_scale_model
from voxelife.apps.studio.panes.widgets import FIELD, CardDialog, box, button, set_label
from voxelife.pipeline.design import Design

SHEETS = {".sheets.dxf", ".sheets.svg"}


class Exports(CardDialog):
    def __init__(self, transfer: FileTransfer) -> None:
        super().__init__(transfer.session, "Export", "Click a file to download it.")
        self._transfer, self._sheet_captions = transfer, list[ui.label]()
        with self.tools:
            ui.label("File name").classes("muted")
            self._name = ui.input(on_change=self._rename).classes("field file-name")
            set_label(self._name.props(FIELD), "File name")
        self._name.on("blur", lambda: self._name.set_value(self.session.name))
        self.session.built.append(self._follow_form)

    def _follow_form(self) -> None:
        if self.value:
            self.show()

    def _rename(self) -> None:
        self.session.name = safe_name(self._name.value or "")

    async def fill(self) -> None:
        """List the files, once the real form is built: a draft cannot give them all."""
        session = self.session
        self._name.value = session.name
        with self.grid.clear():
            waiting = ui.label("Waiting for the form…").classes("muted across")
        await session.wait_until_built()
        if not session.preview:
            reason = session.failure.message if session.failure else ""
            waiting.text = f"There is no form to export. {reason}"
            return
        design, self._sheet_captions = session.preview.design, []
        self._name.props["placeholder"] = default_name(design)
        with self.grid.clear():
            for group in EXPORT_GROUPS:
                self._add_group(group, design)
            with box("all-files", "details"):
                endings = design.endings
                with box("", "summary"):
                    ui.label(f"All {len(endings)} files")
                with box("files"):
                    for ending in endings:
                        self._add_file(ending, design)

    def _add_group(self, group: ExportGroup, design: Design) -> None:
        endings = endings_for(group, design)
        with box("export-purpose", "section") as section:
            set_label(section, group.title)
            with box("export-title"):
                ui.icon(f"sym_r_{group.icon}")
                ui.label(group.title)
            for ending in endings:
                self._add_file(ending, design)
            if not endings:
                ui.label("This design has no such files.").classes("muted none")
            elif len(endings) > 1:
                download = partial(self._download_all, group, design)
                button(f"Download all {len(endings)}", download, "outlined")
            if group is PRINTER:
                offer_scale_model(self.session, design)

    async def _download_all(self, group: ExportGroup, design: Design) -> None:
        name = self.session.name or default_name(design)
        if await self._transfer.export_bundle({name: lambda: design}, group):
            self._show_sheets(design, *endings_for(group, design))

    async def _download(self, ending: str) -> None:
        if design := await self._transfer.export(ending):
            self._show_sheets(design, ending)

    def _show_sheets(self, design: Design, *downloaded: str) -> None:
        """Say how many sheets to buy. Nesting is slow, so only a download finds that out."""
        if SHEETS & {*downloaded} and design.sheets:
            for caption in self._sheet_captions:
                caption.text = design.sheets.row()[1]

    def _add_file(self, ending: str, design: Design) -> None:
        title, about = described(ending, design)
        with box("file", "button").on("click", partial(self._download, ending)) as row:
            row.props["data-ending"] = ending
            ui.label(title).classes("name")
            ui.label(ending.rpartition(".")[2].upper()).classes("suffix")
            caption = ui.label(about).classes("caption")
        if ending in SHEETS:
            self._sheet_captions.append(caption)
