"""Notes for the user, such as that a key had no effect. The library prints none itself."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

MAX_NAMES = 5  # keys in one note

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class NoteWarning(UserWarning):
    """A note from a function that returns no report, such as `grow` or `Design.save`."""


@contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """Collect the notes made inside this block, without repeats. Outer blocks do not get them."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def note(*texts: str) -> None:
    """Add notes to the innermost `collecting_notes` block, if there is one."""
    if (notes := _notes.get()) is not None:
        notes += [text for text in dict.fromkeys(texts) if text not in notes]


def notes_so_far() -> list[str]:
    """Return the notes that the innermost block has collected."""
    return list(_notes.get() or ())


def no_effect(names: Sequence[str], reason: str) -> str:
    """Return a note that says that these keys or flags have no effect."""
    if len(names) > MAX_NAMES:
        names = [*names[: MAX_NAMES - 1], f"{len(names) - MAX_NAMES + 1:,} more"]
    *others, last = names
    subject = f"{', '.join(others)} and {last} have" if others else f"{last} has"
    return f"{subject} no effect, because {reason}"


def note_unused(given: Mapping[str, object], reason: str) -> None:
    """Add a note that the flags or inputs that are set in `given` have no effect."""
    if names := [name for name, value in given.items() if value]:
        note(no_effect(names, reason))
