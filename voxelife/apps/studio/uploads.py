"""Keep opened files on disk, so that a recipe can read them again with other settings."""

import hashlib
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from voxelife.core.path_sandbox import allow_reading
from voxelife_exporters.runtime.staging import staged

FILES = "files"  # the folder for the copies, in the autosave folder

_folders: list[Path] = []


class Upload(NamedTuple):
    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        suffix = PurePath(self.name).suffix.lower()
        return suffix if suffix[1:].isalnum() else ""

    def stored(self) -> Path:
        """Write the file under a plain form of its name. Equal files share one copy."""
        for folder in _folders:
            with suppress(OSError):
                return self._written_in(folder)
        return self._written_in(Path(_scratch().name))

    def _written_in(self, folder: Path) -> Path:
        stem = re.sub(r"[^\w ()-]+", "-", PurePath(self.name).stem)[:80].strip() or "file"
        own = folder.resolve() / digest_of(self.data)
        own.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(OSError):
            os.utime(own)  # pruning spares what was opened recently
        if not (path := own / f"{stem}{self.suffix[:12]}").is_file():
            with staged(path) as temporary:
                temporary.write_bytes(self.data)
        allow_reading(folder)
        return path


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def keep_uploads_in(folder: Path) -> None:
    """Store files there from now on, so that an autosave that names one opens after a restart."""
    _folders[:] = [folder]
    allow_reading(folder)


@cache
def _scratch() -> TemporaryDirectory[str]:
    """Return a folder that is removed when the server stops."""
    return TemporaryDirectory(prefix="voxelife-")
