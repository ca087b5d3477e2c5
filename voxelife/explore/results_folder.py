"""The folder that a batch, search, fit or evolution writes to, one run at a time.

Records in the folder hold a digest of each file that voxelife wrote, to tell those files from the
user's. A record lists files before they are written, and they count as complete only if their
digests match. So a run can safely be killed at any moment.
"""

import json
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import file_digest, sha256
from itertools import count
from os.path import lexists
from pathlib import Path
from typing import Any, NamedTuple, Self

from voxelife.core.errors import InputError
from voxelife.core.ownership import Guard
from voxelife_exporters.runtime.locks import attempted_lock
from voxelife_exporters.runtime.open_files import require_closed, retried
from voxelife_exporters.runtime.staging import WriteError, move_into_place, scratch_in, writing

VERSION = 1
RECORDS, RUN_LOCK = ".voxelife", ".voxelife-run"
PARTS = ("files", "earlier", "notes")

Notes = dict[str, Any]


class Manifest(NamedTuple):
    files: dict[str, str]  # digests, by path within the folder
    earlier: dict[str, str]  # digests of files from earlier saves, which may still be there
    notes: Notes
    is_damaged: bool = False  # then it lists nothing

    def content(self) -> bytes:
        parts = {part: getattr(self, part) for part in PARTS}
        whole = {"version": VERSION, "checksum": _checksum(parts), **parts}
        return json.dumps(whole, sort_keys=True).encode()


class Folder:
    """Files are saved in named groups, such as those of one design. Each group has a record."""

    def __init__(self, path: Path, scratch: Path, guard: Guard) -> None:
        self.path, self.guard, self._scratch = path, guard, scratch

    @classmethod
    @contextmanager
    def opened(cls, path: Path, inputs: Iterable[Path] = ()) -> Iterator[Self]:
        """Create the folder if needed, and lock it against other runs until the block ends."""
        with _lock_folder(path), ExitStack() as cleanup:
            with writing(path / RECORDS):
                (path / RECORDS).mkdir(exist_ok=True)
                cleanup.callback(_remove_if_empty, path / RECORDS)
                scratch = cleanup.enter_context(scratch_in(path / RECORDS))
            yield cls(path, scratch, Guard(inputs))

    def names(self) -> list[str]:
        return sorted(path.stem for path in (self.path / RECORDS).glob("*.json"))

    def notes(self, name: str) -> Notes:
        """Return the data saved with the files under `name`, or nothing if any has changed."""
        record = self._record(name)
        is_whole = all(self._digest(file) == digest for file, digest in record.files.items())
        return record.notes | {"files": list(record.files)} if is_whole else {}

    def key(self, name: str) -> str | None:
        """Return the key that `name` was saved with, even if its files have since changed."""
        return self._record(name).notes.get("key")

    def has(self, file: str, content: bytes) -> bool:
        return self._digest(file) == sha256(content).hexdigest()

    def is_read(self, name: str) -> bool:
        """Whether this run reads a file that was saved under `name`."""
        return any(self.guard.is_input(self.path / file) for file in self._record(name).files)

    def protected(self, name: str) -> list[str]:
        """Return the files under `name` that must not be changed, such as edited ones."""
        record = self._record(name)
        own = self._own(record)
        return [file for file in record.earlier | record.files if self._objection(file, own)]

    def require_free(self, name: str, files: Iterable[str]) -> None:
        """Raise early if `save` would. With a damaged record, only `save` can tell."""
        if not (record := self._record(name)).is_damaged:
            self._require_own(name, record, self._own(record), files)

    def save(
        self,
        name: str,
        files: Mapping[str, bytes],
        notes: Notes,
        key: str = "",
        *,
        keep_others: bool = False,
    ) -> Notes:
        """Write `files`, and remove the other files that were saved under `name`.

        The others stay if `keep_others` is set, or if they were saved with the same `key`.
        """
        old = self._record(name)
        # Only designs have keys. A design named "fit" must not replace the record of a fit.
        if files and old.files and bool(key) != bool(old.notes.get("key")):
            raise InputError(f"{self.path} holds other results named {name}; write somewhere else")
        own = self._own(old)
        digests = {file: sha256(content).hexdigest() for file, content in files.items()}
        changed = [file for file in files if (own.get(file) or self._digest(file)) != digests[file]]
        self._require_own(name, old, own, changed)
        is_same = bool(key) and old.notes.get("key") == key
        current = (dict(own.items() & old.files.items()) if is_same else {}) | digests
        known = old.earlier | old.files | own
        others = [file for file in known if file not in current and lexists(self.path / file)]
        # Copies of inputs are in a subfolder, and stay because other designs may use them.
        stale = [file for file in others if "/" not in file and not self._objection(file, own)]
        stale = [] if keep_others else stale
        self._require_own(name, old, own, stale)
        left = {file: known[file] for file in others if file not in stale}
        new = Manifest(current, left, notes | {"key": key})
        writes = [
            (_record_path(name), new._replace(earlier=left | own).content()),
            *((file, files[file]) for file in changed),
            (_record_path(name), new.content()),
        ]
        # Write everything before replacing anything, so that a full disk loses nothing.
        *moves, last = [(self._stage(n, *write), write[0]) for n, write in enumerate(writes)]
        for move in moves:
            self._move(*move)
        for file in stale:
            with writing(self.path / file):
                retried((self.path / file).unlink)
        self._move(*last)
        return notes | {"files": sorted(new.files)}

    def adopt(self, name: str, digests: Mapping[str, Sequence[str]]) -> None:
        """Add files to a record. Each counts as voxelife's while it has one of its `digests`."""
        record, earlier = self._record(name), {}
        for file, known in digests.items():
            earlier[file] = found if (found := self._digest(file) or "") in known else known[-1]
        content = record._replace(earlier=earlier | record.earlier).content()
        self._move(self._stage(0, _record_path(name), content), _record_path(name))

    def discard(self, name: str) -> None:
        """Remove what was saved under `name`, except the files that are protected."""
        self.save(name, {}, {})
        retried((self.path / _record_path(name)).unlink)

    def back_up(self, names: Iterable[str]) -> Path:
        """Copy what was saved under `names` to a new results folder within this one."""
        places = (self.path / f"earlier-{number}" for number in count(1))
        backup, temporary = next(p for p in places if not lexists(p)), self._scratch / "backup"
        with writing(backup):
            temporary.mkdir()
            for name in names:
                for file in (*filter(_is_within, self._record(name).files), _record_path(name)):
                    if (self.path / file).is_file():
                        (temporary / file).parent.mkdir(parents=True, exist_ok=True)
                        shutil.copy2(self.path / file, temporary / file)
            retried(lambda: temporary.rename(backup))
        return backup

    def _own(self, record: Manifest) -> dict[str, str]:
        return {
            file: digest
            for file in filter(_is_within, record.earlier | record.files)
            if (digest := self._digest(file))
            and digest in (record.earlier.get(file), record.files.get(file))
        }

    def _objection(self, file: str, own: Collection[str]) -> str:
        return self.guard.objection(self.path / file, is_ours=file in own)

    def _require_own(
        self, name: str, record: Manifest, own: Collection[str], files: Iterable[str]
    ) -> None:
        for file in files:
            try:
                with writing(self.path / file):
                    require_closed(self.path / file)
            except WriteError as error:  # it stops only this group of files
                raise InputError(str(error)) from error
            if objection := self._objection(file, own):
                damage = f" (its record {_record_path(name)} is damaged)" * record.is_damaged
                raise InputError(objection + damage)

    def _record(self, name: str) -> Manifest:
        try:
            found = json.loads((self.path / _record_path(name)).read_bytes())
            is_later = found["version"] > VERSION
            parts = {} if is_later else {part: dict(found[part]) for part in PARTS}
        except (OSError, ValueError, KeyError, TypeError) as error:
            return Manifest({}, {}, {}, is_damaged=not isinstance(error, FileNotFoundError))
        if is_later:
            raise InputError(
                f"the results in {self.path} are from a later voxelife; please upgrade"
            )
        if "checksum" in found and found["checksum"] != _checksum(parts):
            return Manifest({}, {}, {}, is_damaged=True)
        files, earlier = (_respelt(parts[part], name) for part in ("files", "earlier"))
        return Manifest(files, earlier, parts["notes"])

    def _digest(self, file: str) -> str | None:
        """Return a file's SHA-256: None if it is absent, "unreadable" if it cannot be read."""
        path = self.path / file
        if not lexists(path):
            return None
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as content:
                    return file_digest(content, "sha256").hexdigest()
        return "unreadable"

    def _stage(self, number: int, file: str, content: bytes) -> Path:
        with writing(self.path / file):
            (temporary := self._scratch / str(number)).write_bytes(content)
        return temporary

    def _move(self, temporary: Path, file: str) -> None:
        with writing(path := self.path / file):
            path.parent.mkdir(parents=True, exist_ok=True)
            move_into_place(temporary, path)


@contextmanager
def _lock_folder(folder: Path) -> Iterator[None]:
    """Create the folder if needed, and lock it until the block ends."""
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use {folder} as a folder: {error.strerror}") from error
    with ExitStack() as held:
        if is_new:
            held.callback(_remove_if_empty, folder)
        with writing(folder):
            if held.enter_context(attempted_lock(folder / RUN_LOCK)) == "busy":
                raise OSError("another voxelife is writing there; wait, or choose another folder")
        yield


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _record_path(name: str) -> str:
    return f"{RECORDS}/{name}.json"


def _respelt(digests: Mapping[str, str], name: str) -> dict[str, str]:
    """Follow a change of case in `name`. Windows and macOS then open the same record and files."""
    own_name = re.compile(rf"^{re.escape(name)}(?=[.-][^/]*$)", re.IGNORECASE)
    return {own_name.sub(lambda _: name, file): digest for file, digest in digests.items()}


def _checksum(parts: Mapping[str, object]) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _is_within(file: str) -> bool:
    return not Path(file).anchor and ".." not in Path(file).parts
