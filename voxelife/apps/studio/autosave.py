"""Keep each design on disk as it is edited, so that closing a tab or the server loses nothing.

An autosave is an ordinary recipe file. A page writes only to files that it made itself, so tabs
and servers never replace each other's work.
"""

import asyncio
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from voxelife.apps.studio.exports import export_file
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import Signal, message_of
from voxelife.core.errors import InputError
from voxelife.core.reading import reading, text_of
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.recipe_file import parse_keys
from voxelife_exporters.runtime.staging import staged, writing

AUTOSAVE_NAME = re.compile(r"\d{4}-\d\d-\d\d-\d{6}-[0-9a-f]{8}\.toml")


@dataclass(frozen=True, order=True)
class Autosave:
    time: datetime
    path: Path

    def recipe(self) -> Recipe:
        with reading(f"the autosave {self.path.name}"):
            text = text_of(self.path.read_bytes())
        if not (keys := parse_keys(text)):
            raise InputError(f"the autosave {self.path.name} is empty")
        return Recipe(**keys)


def autosaves_in(folder: Path) -> list[Autosave]:
    """Return the autosaves in `folder`, newest first."""
    found = []
    with suppress(OSError):  # the first attempt to write there reports it
        for path in folder.glob("*.toml"):
            with suppress(OSError):
                found.append(Autosave(datetime.fromtimestamp(path.stat().st_mtime), path))
    return sorted(found, reverse=True)


class Autosaver:
    """Writes a session's designs to `folder`, one file for each."""

    def __init__(self, session: Session, folder: Path, default: Recipe) -> None:
        """`default` is the recipe that new tabs start from. It is never saved."""
        self.session, self.folder, self._default = session, folder, default
        self.path: Path | None = None  # the file that holds the present design
        self.problem = ""  # why the last write failed
        self.changed = Signal()
        self._stored: Recipe = session.recipe  # needs no writing
        self._restored: tuple[Recipe | None, Path | None] = None, None
        self._paths: dict[int, Path] = {}
        self._waiting: dict[Path, Callable[[], bytes]] = {}
        self._writer: asyncio.Task[None] | None = None
        session.changed.append(self._follow_edit)
        session.built.append(self._embed_files)

    async def restore(self, autosave: Autosave) -> None:
        """Open an autosave. It stays as it is, and edits go to a new one."""

        def load() -> Recipe:
            self._restored = autosave.recipe(), autosave.path
            return self._restored[0]

        await self.session.open(load)

    async def flush(self) -> None:
        """Wait until all pending writes have finished or failed."""
        if self._writer:
            await self._writer

    def _follow_edit(self) -> None:
        recipe = self.session.recipe
        if recipe is self._stored and not self.problem:
            return
        self._stored = recipe
        if recipe is self._default or recipe is self._restored[0]:
            self.path = None if recipe is self._default else self._restored[1]
            self.changed.send()
        else:
            self._queue(lambda: recipe.to_toml(self.session.folder).encode())

    def _embed_files(self) -> None:
        """Save the built recipe with its files embedded, so that it opens from any folder."""
        shown = self.session.preview
        is_final = shown and not shown.is_draft and shown.source is self._stored
        is_own = self.path and self.path == self._paths.get(self.session.history.now.design)
        if shown and is_final and is_own and shown.source.files():
            self._queue(lambda: export_file(shown.design, ".toml")[1])

    def _queue(self, content: Callable[[], bytes]) -> None:
        name = f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(4)}.toml"
        self.path = self._paths.setdefault(self.session.history.now.design, self.folder / name)
        self._waiting[self.path] = content
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write_waiting())

    async def _write_waiting(self) -> None:
        """Write the queued files. This task is never cancelled, even if the tab closes."""
        while self._waiting:
            path = next(iter(self._waiting))
            try:
                await self.session.work(partial(write_durably, path, self._waiting.pop(path)))
            except Exception as error:
                self.problem = message_of(error)
            else:
                self.problem = ""
            self.changed.send()


def write_durably(path: Path, content: Callable[[], bytes]) -> None:
    with writing(path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with staged(path) as temporary, temporary.open("wb") as file:
        file.write(content())
        file.flush()
        os.fsync(file.fileno())  # otherwise a power cut could leave an empty file
