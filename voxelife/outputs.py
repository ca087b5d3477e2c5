"""Which paths a design may be written to, and writing them all or none."""

import re
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

from voxelife.confinement import require_free_to_write
from voxelife.errors import InputError
from voxelife.progress import task
from voxelife_exporters.formats import WRITERS
from voxelife_exporters.staging import require_writable, staged

SUFFIXES = (*WRITERS, ".npz", ".toml")


def check_outputs(*paths: str | Path, inputs: Collection[Path] = ()) -> list[Path]:
    """Refuse any path that could not be written, so that no work is spent first."""
    outputs = list(dict.fromkeys(map(Path, paths)))
    for path in outputs:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"cannot write {path}: the name must end in {', '.join(SUFFIXES)}")
        require_free_to_write(path)
        require_writable(path)
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(
                f"writing {path} would replace what the design is made from; choose another name"
            )
    return outputs


def write_all(paths: list[Path], write: Callable[[Path, Path], None]) -> list[Path]:
    """Call `write(stand_in, folder)` for each path, then move all into place, and list them."""
    written = []
    with ExitStack() as all_or_none:
        for path in paths:
            stand_in = all_or_none.enter_context(staged(path))
            with task(f"Writing {path.name}"):
                write(stand_in, path.parent)
            beside = sorted(set(stand_in.parent.iterdir()) - {stand_in})
            written += [path, *(path.with_name(file.name) for file in beside)]
    for path in filter(has_numbered_parts, paths):
        _remove_earlier_parts(path, written)
    return written


def has_numbered_parts(path: Path) -> bool:
    return path.name.lower().endswith(".parts.stl")


def _remove_earlier_parts(path: Path, written: list[Path]) -> None:
    """Parts of an earlier, finer cut would be printed with these by mistake."""
    from voxelife_exporters.stl import is_our_stl

    numbered = re.compile(rf"{re.escape(path.stem)}-[0-9]+{re.escape(path.suffix)}")
    for file in path.parent.iterdir():
        if numbered.fullmatch(file.name) and file not in written and is_our_stl(file):
            file.unlink()
