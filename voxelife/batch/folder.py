"""The results' folder. Records say what was written there, so nothing else is overwritten.

A record vouches for files before they are written, and they count as done only while their
digests match. So a run may be killed at any moment.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

from voxelife.errors import InputError
from voxelife.results_folder import remove_if_empty, sole_use
from voxelife_exporters.staging import (
    move_into_place,
    scratch_in,
    writing,
)

VERSION = 1
RECORDS = ".voxelife"
PARTS = ("files", "earlier", "notes")

Notes = dict[str, Any]


class Record(NamedTuple):
    files: dict[str, str]  # digests, by their place in the folder
    earlier: dict[str, str]  # those of files that are being replaced
    notes: Notes
    is_damaged: bool = False  # then it vouches for nothing

    def content(self) -> bytes:
        parts = {part: getattr(self, part) for part in PARTS}
        whole = {"version": VERSION, "checksum": _checksum(parts), **parts}
        return json.dumps(whole, sort_keys=True).encode()


class Folder:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.path, self._scratch = path, scratch

    @classmethod
    @contextmanager
    def opened(cls, path: Path) -> Iterator[Self]:
        """The folder, made if need be, and kept from other runs until the block ends."""
        with sole_use(path), ExitStack() as cleanup:
            with writing(path / RECORDS):
                (path / RECORDS).mkdir(exist_ok=True)
                cleanup.callback(remove_if_empty, path / RECORDS)
                scratch = cleanup.enter_context(scratch_in(path / RECORDS))
            yield cls(path, scratch)

    def names(self) -> list[str]:
        return sorted(path.stem for path in (self.path / RECORDS).glob("*.json"))

    def notes(self, name: str) -> Notes:
        """What was noted with the files saved under `name`, if they are all as they were."""
        record = self._record(name)
        is_whole = all(self._digest(file) == digest for file, digest in record.files.items())
        return record.notes | {"files": list(record.files)} if is_whole else {}

    def require_free(self, name: str, files: Iterable[str]) -> None:
        """Refuse early what `save` would. Files whose record is damaged may yet come out alike."""
        if not (record := self._record(name)).is_damaged:
            self._require_own(name, record, self._own(record), files)

    def save(self, name: str, files: Mapping[str, bytes], notes: Notes, key: str = "") -> Notes:
        """Write `files`. Those saved earlier under `name` go, unless they have the same `key`."""
        old = self._record(name)
        own = self._own(old)
        digests = {file: sha256(content).hexdigest() for file, content in files.items()}
        changed = [file for file in files if (own.get(file) or self._digest(file)) != digests[file]]
        self._require_own(name, old, own, changed)
        is_same = bool(key) and old.notes.get("key") == key
        kept = dict(own.items() & old.files.items()) if is_same else {}
        new = Record(kept | digests, {}, notes | {"key": key})
        writes = [
            (_place_of(name), new._replace(earlier=own).content()),
            *((file, files[file]) for file in changed),
            (_place_of(name), new.content()),
        ]
        # All is written before anything is replaced, so that a full disk loses nothing.
        *moves, last = [(self._staged(n, *write), write[0]) for n, write in enumerate(writes)]
        for move in moves:
            self._move(*move)
        for file in own.keys() - new.files.keys():
            if "/" not in file:  # an input's copy may serve other designs too
                with writing(self.path / file):
                    (self.path / file).unlink()
        self._move(*last)
        return notes | {"files": sorted(new.files)}

    def discard(self, name: str, unless_key: str | None = None) -> None:
        """Remove what was saved under `name` and has not been edited."""
        if (notes := self._record(name).notes) and notes.get("key") != unless_key:
            self.save(name, {}, {})
            (self.path / _place_of(name)).unlink()

    def _own(self, record: Record) -> dict[str, str]:
        return {
            file: digest
            for file in filter(_is_within, record.earlier | record.files)
            if (digest := self._digest(file))
            and digest in (record.earlier.get(file), record.files.get(file))
        }

    def _require_own(
        self, name: str, record: Record, own: Mapping[str, str], files: Iterable[str]
    ) -> None:
        for file in files:
            if file not in own and self._digest(file):
                cause = "was edited or damaged, or was not written by voxelife here"
                if record.is_damaged:
                    cause = f"may be yours, since its record {_place_of(name)} is damaged"
                raise InputError(
                    f"{self.path / file} {cause}; move it away or choose another folder"
                )

    def _record(self, name: str) -> Record:
        try:
            found = json.loads((self.path / _place_of(name)).read_bytes())
            is_later = found["version"] > VERSION
            parts = {} if is_later else {part: dict(found[part]) for part in PARTS}
        except (OSError, ValueError, KeyError, TypeError) as error:
            return Record({}, {}, {}, is_damaged=not isinstance(error, FileNotFoundError))
        if is_later:
            raise InputError(
                f"the results in {self.path} are from a later voxelife; please upgrade"
            )
        if "checksum" in found and found["checksum"] != _checksum(parts):
            return Record({}, {}, {}, is_damaged=True)
        return Record(parts["files"], parts["earlier"], parts["notes"])

    def _digest(self, file: str) -> str | None:
        """None if nothing is there. What cannot be read has a digest that matches no file's."""
        path = self.path / file
        with suppress(OSError):
            if not (path.is_symlink() or path.exists()):
                return None
            with path.open("rb") as content:
                return file_digest(content, "sha256").hexdigest()
        return "unreadable"

    def _staged(self, number: int, file: str, content: bytes) -> Path:
        with writing(self.path / file):
            (stand_in := self._scratch / str(number)).write_bytes(content)
        return stand_in

    def _move(self, stand_in: Path, file: str) -> None:
        with writing(path := self.path / file):
            path.parent.mkdir(parents=True, exist_ok=True)
            move_into_place(stand_in, path)


def _place_of(name: str) -> str:
    return f"{RECORDS}/{name}.json"


def _checksum(parts: Mapping[str, object]) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _is_within(file: str) -> bool:
    return not Path(file).anchor and ".." not in Path(file).parts
