"""Writes the files that a user names, with their side files: all of them or none."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from pathlib import Path

from voxelife.core.errors import InputError
from voxelife.core.ownership import Guard
from voxelife.core.path_sandbox import require_free_to_write
from voxelife_exporters.formats import WRITERS
from voxelife_exporters.formats.side_files import is_unedited, materials_of
from voxelife_exporters.runtime.open_files import require_closed, retried
from voxelife_exporters.runtime.progress import task
from voxelife_exporters.runtime.staging import require_writable, staged, writing

SUFFIXES = (*WRITERS, ".npz", ".toml")


def check_outputs(
    *paths: str | Path, inputs: Iterable[Path], suffixes: Collection[str] = SUFFIXES
) -> list[Path]:
    """Raise if any path cannot be written. Call it before the work, so that none is wasted."""
    outputs, guard = list(dict.fromkeys(map(Path, paths))), Guard(inputs)
    for path in outputs:
        if path.suffix.lower() not in suffixes:
            raise InputError(f"cannot write {path}: the name must end in {', '.join(suffixes)}")
        require_free_to_write(path)
        require_writable(path)
        guard.require(path, is_named=True)
        if path.suffix.lower() == ".obj":
            guard.require(mtl := materials_of(path), is_ours=is_unedited(mtl, path))
    return outputs


def write_all(
    paths: list[Path], write: Callable[[Path, Path], object], inputs: Iterable[Path]
) -> list[Path]:
    """Call `write(temporary, folder)` for each path, then move all into place and list them."""
    written, guard = [], Guard(inputs)
    with ExitStack() as all_or_none:
        for path in paths:
            guard.require(path, is_named=True)
            temporary = all_or_none.enter_context(staged(path))
            with task(f"Writing {path.name}"):
                write(temporary, path.parent)
            beside = sorted(set(temporary.parent.iterdir()) - {temporary})
            written.append(path)
            for side_file in (path.with_name(file.name) for file in beside):
                if side_file in paths:
                    raise InputError(f"{path} also writes {side_file}; choose another name")
                guard.require(side_file, is_ours=is_unedited(side_file, path))
                written.append(side_file)
        for path in written:  # another program may have opened one in the meantime
            with writing(path):
                require_closed(path)
    for path in filter(has_numbered_parts, paths):
        _remove_earlier_parts(path, written, guard)
    return written


def has_numbered_parts(path: Path) -> bool:
    return path.name.lower().endswith((".parts.stl", ".connectors.stl"))


def _remove_earlier_parts(path: Path, written: list[Path], guard: Guard) -> None:
    """Remove parts left from an earlier cut, which could be printed with these by mistake."""
    numbered = re.compile(rf"{re.escape(path.stem)}-[0-9]+{re.escape(path.suffix)}")
    for file in set(path.parent.iterdir()).difference(written):
        is_ours = bool(numbered.fullmatch(file.name)) and is_unedited(file, path)
        if is_ours and not guard.objection(file, is_ours=True):
            with writing(file):
                retried(file.unlink)
