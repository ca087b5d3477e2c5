"""The strip of kept versions beneath the form, and the dialog that sets them side by side."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from nicegui import ui

from voxelife.apps.studio.exports import AS_RECIPES, EXPORT_GROUPS, ExportGroup
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.widgets import (
    FIELD,
    CardDialog,
    box,
    button,
    data_url,
    picture,
    set_class,
    set_label,
    tool,
)
from voxelife.apps.studio.tasks import LatestTask, message_of
from voxelife.apps.studio.versions import Figure, Version, VersionFolder
from voxelife.core.errors import InputError
from voxelife.pipeline.build import build
from voxelife.pipeline.recipe import Recipe

Result = TypeVar("Result")

COMPARED = 4  # of the newest, if none is ticked


class VersionStrip:
    def __init__(self, transfer: FileTransfer, store: VersionFolder) -> None:
        self.session, self.transfer, self.store = transfer.session, transfer, store
        self.versions: list[Version] = []
        self._cards: dict[Version, ui.element] = {}
        self._ticked: set[Path] = set()
        self._removed: list[Version] = []
        self._pictures = LatestTask()
        self._comparison = Comparison(self)
        with box("versions") as self._strip:
            button("Keep", self.keep, "keep").props("icon=sym_r_bookmark_add")
            self._row = box("version-row")
            with box("version-actions") as self._actions:
                self._compare = button("Compare", self._comparison.show, "outlined")
                self._export = self.export_button(lambda: self.ticked or self.versions)
            self._put_back = tool("restore_from_trash", "Put back the removed version", self._undo)
        self.session.keep = self.keep
        self._strip.client.on_delete(self._pictures.stop)
        self._show_actions()

    @property
    def ticked(self) -> list[Version]:
        return [version for version in self.versions if version.path in self._ticked]

    async def keep(self, recipe: Recipe | None = None) -> None:
        """Keep `recipe`, or else the design on show."""
        session = self.session
        await session.wait_until_built()
        shown, name = session.preview, "" if recipe else session.name

        def save() -> tuple[Version, bool]:
            if not (design := build(recipe) if recipe else shown and shown.design):
                raise InputError("There is no form to keep yet.")
            version, is_new = self.store.keep(design, name)
            version.picture(design)
            return version, is_new

        if (kept := await self.change(save)) and not kept[1]:
            session.notify(f"This design is already kept, as {kept[0].name}.")

    async def change(self, job: Callable[[], Result]) -> Result | None:
        """Run `job` on the folder, and show the outcome. Return None if it fails."""
        try:
            return await self.session.work(job)
        except Exception as error:
            self.session.notify(message_of(error))
            return None
        finally:
            await self.show()

    async def show(self) -> None:
        """Show what is in the folder, also from other tabs."""
        self.versions = await self.session.work(self.store.versions)
        for gone in self._cards.keys() - self.versions:
            self._cards.pop(gone).delete()
        for place, version in enumerate(self.versions):
            if version not in self._cards:
                self._cards[version] = self._add_card(version)
                self._cards[version].move(target_index=place)
        self._show_actions()
        self._pictures.start(self._add_pictures())

    async def rename(self, version: Version, name: str) -> Version:
        return await self.change(partial(self._rename, version, name)) or version

    def _rename(self, version: Version, name: str) -> Version:
        renamed = self.store.rename(version, name)
        if version.path in self._ticked:
            self._ticked = self._ticked - {version.path} | {renamed.path}
        return renamed

    async def open(self, version: Version) -> None:
        self._comparison.close()
        await self.session.open(version.recipe)

    def export_button(self, chosen: Callable[[], list[Version]]) -> ui.button:
        """Add a button whose menu downloads the chosen versions' files, for one group."""

        async def export(group: ExportGroup) -> None:
            await self.transfer.export_bundle({v.name: v.design for v in chosen()}, group)

        with button("Export these", look="outlined") as added, ui.menu().classes("menu"):
            for group in (*EXPORT_GROUPS, AS_RECIPES):
                ui.menu_item(group.title, partial(export, group)).props("dense")
        return added

    def _add_card(self, version: Version) -> ui.element:
        with self._row, box("version") as card:
            card.props["data-version"] = version.name
            with box("thumbnail", "button").on("click", partial(self.open, version)) as opener:
                set_label(opener, f"Open {version.name}")
            opener.props["title"] = f"{version.name}\nKept on {version.time:%d %b %Y, %H:%M}"
            tick = ui.checkbox(value=version.path in self._ticked).props("dense size=xs")
            set_label(tick.on_value_change(partial(self._tick, version)), f"Choose {version.name}")
            remove = tool("close", "Remove", partial(self._remove, version))
            set_label(remove, f"Remove {version.name}")
        return card

    async def _add_pictures(self) -> None:
        for version in self.versions:
            if not (frame := self._cards[version].default_slot.children[0]).default_slot.children:
                await self.add_picture(version, frame)

    async def add_picture(self, version: Version, frame: ui.element) -> None:
        try:
            image = data_url(await self.session.work(version.picture), "image/jpeg")
        except Exception as error:
            frame.props["title"] = f"{version.name}: {message_of(error)}"
            image = ""
        with frame:
            picture(image, "") if image else ui.icon("sym_r_broken_image")

    def _tick(self, version: Version) -> None:
        self._ticked ^= {version.path}
        self._show_actions()

    async def _remove(self, version: Version) -> None:
        self._ticked.discard(version.path)
        await self.change(lambda: self._removed.append(self.store.remove(version)))

    async def _undo(self) -> None:
        if self._removed:
            await self.change(partial(self.store.put_back, self._removed.pop()))

    def _show_actions(self) -> None:
        count = len(self.ticked)
        set_class(self._strip, "empty", not self.versions)
        self._actions.set_visibility(bool(self.versions))
        self._put_back.set_visibility(bool(self._removed))
        self._compare.text = f"Compare {count}" if count else "Compare"
        self._export.text = f"Export {count}" if count else "Export all"


class Comparison(CardDialog):
    def __init__(self, strip: VersionStrip) -> None:
        hint = f"Tick versions in the strip to choose them. They are kept in {strip.store.folder}"
        super().__init__(strip.session, "Compare", hint)
        self._strip = strip
        self._versions: list[Version] = []
        with self.tools:
            strip.export_button(lambda: self._versions)

    async def fill(self) -> None:
        await self._strip.show()
        self._versions = self._strip.ticked or self._strip.versions[:COMPARED]
        self.grid.style(f"--columns: {len(self._versions)}")
        with self.grid.clear():
            box("")
            frames = [self._add_heading(at) for at in range(len(self._versions))]
            table = box("compared-figures")
            waiting = ui.label("Checking each version…").classes("muted across")
        for at, frame in enumerate(frames):  # the pictures are ready, but the figures take a while
            await self._strip.add_picture(self._versions[at], frame)
        columns: list[list[Figure]] = []
        for at in range(len(frames)):
            try:
                columns.append(await self.session.work(self._versions[at].figures))
            except Exception as error:
                columns.append([("Problem", message_of(error), "bad")])
            with table.clear():
                _add_rows(columns + [[]] * (len(frames) - len(columns)))
        waiting.delete()

    def _add_heading(self, at: int) -> ui.element:
        async def rename() -> None:
            self._versions[at] = await self._strip.rename(self._versions[at], name.value or "")
            name.value = self._versions[at].name

        with box("compared"):
            frame = box("thumbnail", "button")
            frame.on("click", lambda: self._strip.open(self._versions[at]))
            set_label(frame, "Open this version")
            name = ui.input(value=self._versions[at].name).classes("field").props(FIELD)
            set_label(name.on("blur", rename), "Version name")
            name.on("keydown.enter", js_handler="(event) => event.target.blur()")
        return frame


def _add_rows(columns: list[list[Figure]]) -> None:
    """Add a row for each figure, verdicts first. One that is the same for all is dimmed."""
    every = sorted((one for column in columns for one in column), key=lambda one: not one[2])
    for label in dict.fromkeys(label for label, _, _ in every):
        found = [
            next((one[1:] for one in column if one[0] == label), ("", "")) for column in columns
        ]
        ui.label(label).classes("muted")
        for value, level in found:
            look = f"is-{level}" if level else "muted" * (len(set(found)) == 1 < len(found))
            ui.label(value).classes(look).props["data-compared"] = label
