"""The conditions of a row of a rule. Each is a number, or a range of numbers."""

import re
from collections.abc import Iterable
from functools import cache
from math import inf
from typing import Annotated

from pydantic import AfterValidator

from voxelife.core.errors import InputError
from voxelife.core.options import Options
from voxelife.housing.site.plot import Plot

NUMBER = r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?"
RANGE = re.compile(rf"\s*({NUMBER})?\s*\.\.\s*({NUMBER})?\s*")


def bounds(span: float | str) -> tuple[float, float]:
    """Return the least and the most of a number, or of a range such as `2..4`, `2..` or `..4`."""
    if not isinstance(span, str) and abs(span) >= 1e9:
        raise InputError("a condition must be between -1e9 and 1e9")
    if not isinstance(span, str) or re.fullmatch(NUMBER, span):
        return float(span), float(span)
    if not (found := RANGE.fullmatch(span)) or not any(found.groups()):
        raise InputError(f'give a number, or a range as in "2..4", "2.." or "..4", not {span:.40}')
    least, most = float(found[1] or -inf), float(found[2] or inf)
    if least > most:
        raise InputError(f"no value is in {span}; the smaller number comes first")
    return least, most


def _checked(span: float | str) -> float | str:
    bounds(span)
    return span


Span = Annotated[int | float | str, AfterValidator(_checked)] | None


class TableRow(Options):
    """A row of a rule. Each of its keys of type `Span` is a sense, which it may read."""

    @property
    def conditions(self) -> dict[str, tuple[float, float]]:
        """The least and the most of each sense that the row reads."""
        spans = {name: getattr(self, name) for name in _senses(type(self))}
        return {name: bounds(span) for name, span in spans.items() if span is not None}


@cache
def _senses(row: type[TableRow]) -> list[str]:
    return [name for name, field in row.model_fields.items() if field.annotation == Span]


def reads_sun(rows: Iterable[TableRow], plot: Plot | None) -> bool:
    """Return whether the sun can change what `rows` build on `plot`."""
    senses = {"sun", "shade", *(["neighbour_shade"] if plot and plot.neighbours else [])}
    return any(senses & row.conditions.keys() for row in rows)
