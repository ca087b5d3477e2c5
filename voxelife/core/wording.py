"""Formats numbers and lists for people to read."""

from collections.abc import Sequence


def significant(value: float, digits: int) -> float:
    """Round to this many significant digits."""
    return float(f"{value:.{digits}g}")


def figure(value: float) -> str:
    """Format a number with four significant digits and no exponent."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{significant(value, 4):.12f}".rstrip("0").rstrip(".")


def lengths(values: tuple[float, ...], units: str) -> str:
    return f"{' × '.join(map(figure, values))} {units}".strip()


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def either(words: Sequence[str]) -> str:
    """Return the words as 'a, b or c'."""
    return " or ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
