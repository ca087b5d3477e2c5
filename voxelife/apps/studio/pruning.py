"""Delete the old files in the autosave folder that hold no work of their own.

A design is never lost: only repeats, unused copies and cached files go. The user may have chosen a
folder with other files in it, so a file must also have the name that the studio would give it.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from voxelife.apps.server.middleware import MAX_REQUEST_BYTES
from voxelife.apps.studio.autosave import AUTOSAVE_NAME, autosaves_in
from voxelife.apps.studio.uploads import FILES, digest_of
from voxelife.apps.studio.versions import CACHE, REMOVED, VERSIONS, cache_name

KEPT_DAYS = 30  # an open tab may still need a newer file, for example to undo


def prune(folder: Path) -> None:
    """Prune `folder`. Stop at any file that cannot be read, since that may need the others."""
    cutoff = time.time() - KEPT_DAYS * 24 * 3600
    with suppress(OSError):
        for path in [*_repeats(folder, cutoff), *_outdated_cache(folder / VERSIONS, cutoff)]:
            path.unlink()
        for path in _unused_copies(folder, cutoff):
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()


def _repeats(folder: Path, cutoff: float) -> Iterator[Path]:
    """Yield each old autosave that equals a later one. That must be old too, or it may change."""
    seen = set()
    for autosave in autosaves_in(folder):
        if autosave.time.timestamp() < cutoff and AUTOSAVE_NAME.fullmatch(autosave.path.name):
            if (digest := digest_of(autosave.path.read_bytes())) in seen:
                yield autosave.path
            seen.add(digest)


def _outdated_cache(versions: Path, cutoff: float) -> Iterator[Path]:
    """Yield the old pictures and figures of no present version, or of another release."""
    needed = {cache_name(path) for path in versions.glob("*.toml")}
    for path in versions.glob(f"{CACHE}/{'[0-9a-f]' * 24}.*"):
        if path.stem not in needed and path.stat().st_mtime < cutoff:
            yield path


def _unused_copies(folder: Path, cutoff: float) -> list[Path]:
    """Return the unedited copies of opened files that are old, and that no recipe names."""
    unused = [path for path in folder.glob(f"{FILES}/*/*") if path.parent.stat().st_mtime < cutoff]
    for place in folder, folder / VERSIONS, folder / VERSIONS / REMOVED:
        for recipe in place.glob("*.toml") if unused else ():
            content = recipe.read_bytes()
            unused = [path for path in unused if path.parent.name.encode() not in content]
    return list(filter(_is_copy, unused))


def _is_copy(path: Path) -> bool:
    is_small = path.is_file() and path.stat().st_size <= MAX_REQUEST_BYTES
    return is_small and digest_of(path.read_bytes()) == path.parent.name
