"""The folder that a batch, search, fit or evolution writes to, one run at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from voxelife.errors import InputError
from voxelife_exporters.locks import attempted_lock
from voxelife_exporters.staging import writing

RUN_LOCK = ".voxelife-run"


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Make a folder for results if need be, and keep other runs out until the block ends."""
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use {folder} as a folder: {error.strerror}") from error
    with ExitStack() as held:
        if is_new:
            held.callback(remove_if_empty, folder)
        with writing(folder):
            if held.enter_context(attempted_lock(folder / RUN_LOCK)) == "busy":
                raise OSError("another voxelife is at work there; wait, or choose another folder")
        yield


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
