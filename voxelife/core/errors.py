"""The errors that users are meant to see. They name recipe keys and arguments, never flags."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that voxelife refuses. The message is one line, and names the cause."""


class SizeError(InputError):
    """Something is too large, too small or too far away. A wrong unit may be the cause."""


class NotARecipeError(InputError):
    """A file that was given as a recipe, but may be a pattern."""


class OnlyCurvesError(InputError):
    """A file that was given as a mesh shows none, but has curves."""


class NoWindowError(InputError):
    """This machine cannot show a window."""


def cause_of(error: BaseException) -> str | None:
    """Return the message for bad input or a system error. None means a bug in voxelife."""
    if isinstance(error, MemoryError):
        return "there is not enough memory for this job; use fewer cells, or a lower form.detail"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) if isinstance(error, InputError | OSError) else None


def suggestion(word: str, known: Iterable[str], likeness: float = 0.6, prefix: str = "") -> str:
    """Return '; did you mean X?', where X is `prefix` and the nearest known word, or else ''."""
    near = get_close_matches(word.lower(), list(known), n=1, cutoff=likeness)
    return f"; did you mean {prefix}{near[0]}?" if near else ""


def suggestion_or_choices(word: str, known: Collection[str]) -> str:
    """Return '; did you mean X?' or, if no known word is near, '; choose from X, Y, Z'."""
    return suggestion(word, known) or f"; choose from {', '.join(known)}"
