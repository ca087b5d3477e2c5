"""The numbers in a CSV file or a Grasshopper panel, and the block that holds them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from voxelife.core.csv_rows import (
    AS_ASCII,
    TOTAL,
    AmbiguousTableError,
    decimal_mark,
    number_in,
    read_rows,
    readings,
)
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within

Indices = NDArray[np.intp]
Values = NDArray[np.float64]

MAX_FIELDS = 25_000_000
BLANK, TEXT = np.nan, np.inf

# What is not data at the start of a line: a panel's item number, its branch, numbers that are
# commented out, and the # before headings.
NOT_DATA = re.compile(
    r'(?m)^[ \t]*(?:[0-9]+\.[ \t]+(?=\S)|"?\{[0-9]+(?:;[0-9]+)*\}[ \t"]*$|# +(?:[-+.0-9].*)?)'
)
POINT = re.compile(r"[{(\[]([-+0-9.eE \t]+,[-+0-9.,eE \t]+)[})\]]")
SERIAL = re.compile(r"[A-Za-z][0-9]*")  # a label such as C or P3


class NoTableError(InputError):
    """The text has no rows of numbers. The message quotes one of its lines."""


@dataclass(frozen=True)
class Table:
    """Rows of fields, with their values."""

    lines: list[int]  # each row's number in the file
    fields: list[list[str]]
    values: Values  # [row, column]; BLANK or TEXT where there is no number
    separator: str
    of_points: bool  # the rows were written as {x, y, z}

    def field(self, row: int, column: int) -> str:
        return "".join(self.fields[row][column : column + 1])

    def quoted(self, row: int, column: int) -> str:
        """Describe a field's position and content, for a message."""
        shown = repr(field[:30]) if (field := self.field(row, column)) else "nothing"
        return f"line {self.lines[row]} has {shown} in column {column + 1}"

    def block(self) -> tuple[Indices, Indices]:
        """Return the rows and columns of numbers, without the titles, labels and notes."""
        numbers, words = np.isfinite(self.values), self.values == TEXT
        surplus = numbers.sum(axis=1) - words.sum(axis=1)
        balance = numbers.sum(axis=0) - words[numbers.any(axis=1)].sum(axis=0)
        found = np.flatnonzero(balance > 0)
        is_prose = int(np.sum(surplus < 0)) > max(int(np.sum(surplus > 0)), 10)
        if len(found) == 0 or is_prose:
            raise self._no_table()
        columns = found[0] + np.flatnonzero(balance[found[0] : found[-1] + 1] >= 0)
        rows = self.rows_of(columns)
        last = np.flatnonzero(numbers[rows].any(axis=0))[-1]  # a title's number may lie beyond
        return rows, columns[columns <= last]

    def rows_of(self, columns: Indices, first: int = 0) -> Indices:
        """Return the rows from `first` on that have numbers in `columns`, and any between."""
        values = self.values[first:, columns]
        numbers, words = np.isfinite(values).sum(axis=1), (values == TEXT).sum(axis=1)
        clean = np.flatnonzero((numbers > 0) & (words == 0))
        if len(clean) == 0 and first:  # under headings, so it is a table
            self.require_no_words(np.arange(first, len(self.values)), columns)
        if len(clean) == 0 or (words.any() and len(columns) == 1):
            raise self._no_table()
        # One word among numbers is more likely a mistake than a title.
        is_title = (numbers == 0) | (words >= np.maximum(numbers, 2))
        start = np.flatnonzero(is_title[: clean[0]]).max(initial=-1) + 1
        rows = first + np.arange(start, np.flatnonzero(numbers)[-1] + 1)
        self.require_no_words(rows, columns)
        return rows

    def require_no_words(self, rows: Indices, columns: Indices) -> None:
        if len(words := np.argwhere(self.values[np.ix_(rows, columns)] == TEXT)):
            where = self.quoted(rows[words[0, 0]], columns[words[0, 1]])
            raise InputError(f"{where}, not a number; correct it, or delete the line")

    def require_no_totals(self, rows: Indices, columns: Indices, *, last_column: bool) -> None:
        """Raise if a labelled row, or the last column, may hold totals instead of data."""
        values = self.values[np.ix_(rows, columns)]
        labels = self.values[rows, : columns[0]] == TEXT
        for place in np.flatnonzero(labels.any(axis=1) & np.isfinite(values).any(axis=1)):
            self._require_data(rows[place], int(labels[place].argmax()), values, int(place), "line")
        headings = np.flatnonzero(self.values[: rows[0], columns[-1]] == TEXT)
        if last_column and len(headings):
            self._require_data(headings[-1], columns[-1], values.T, len(columns) - 1, "column")

    def _require_data(self, row: int, column: int, values: Values, place: int, what: str) -> None:
        """Raise if the label at `row`, `column` says "total", or its values are a sum."""
        label = self.field(row, column)
        may_be_sum = place >= max(2, len(values) - 3) and not SERIAL.fullmatch(label)
        sums = np.nansum(values[:place], axis=0) if may_be_sum else np.zeros(0)
        adds_up = sums.any() and np.allclose(sums, np.nan_to_num(values[place]), rtol=1e-9)
        if adds_up or TOTAL.fullmatch(label):
            raise InputError(
                f"{self.quoted(row, column)}, and that {what} may hold totals; "
                f"delete the {what}, or only its label if it is data"
            )

    def _no_table(self) -> NoTableError:
        rows = [row for row, fields in enumerate(self.fields) if any(fields)] or [0]
        row = rows[len(rows) // 2]
        where = self.quoted(
            row, int((self.values[row] == TEXT).argmax()) if self.values.size else 0
        )
        return NoTableError(f"{where}, but a table has rows of numbers, saved as UTF-8")


def read_table(text: str, words: Mapping[str, float], mark: str | None = None) -> Table:
    """Read `text`, in which `words` count as numbers. Unless given, the decimal `mark` is found."""
    text = NOT_DATA.sub("", text.translate(AS_ASCII))
    text = re.sub(r"(?m)^[01]{2,} *$", lambda row: " ".join(row[0]), text)
    if re.fullmatch(r'(?:"[^"\n]*"(?:\n|$)|\n)*+', text):  # whole rows, in one column of a sheet
        text = text.replace('"', "")
    if points := _bracketed_points(text):
        lines, fields, separator = [line for line, _ in points], [xyz for _, xyz in points], ","
    else:
        rows, separator = read_rows(text, "\t;|, ", lambda f: f.lower() in words or readings(f))
        lines, fields = list(rows), list(rows.values())
    width = max(map(len, fields))
    require_within(width * len(fields), MAX_FIELDS, "fields in a table", "use a smaller pattern")

    numbers = {field: readings(field) for field in dict.fromkeys(chain.from_iterable(fields))}
    mark = mark or decimal_mark(numbers.values())
    meanings = {"": BLANK, "-": BLANK}  # an accountant's zero is a dash
    for field, number in numbers.items():
        try:
            value = number[mark] if mark in number else number_in(field, separator)
        except AmbiguousTableError as error:
            line = next(line for line, row in zip(lines, fields, strict=True) if field in row)
            raise AmbiguousTableError(f"line {line}: {error}") from None
        meanings.setdefault(field, words.get(field.lower(), TEXT) if value is None else value)
    values = np.full((len(fields), width), BLANK)
    given = np.arange(width) < np.array([len(row) for row in fields])[:, None]
    values[given] = np.fromiter(map(meanings.get, chain.from_iterable(fields)), float)
    return Table(lines, fields, values, separator, bool(points))


def counts_up(values: Values) -> bool:
    """Whether the values count up from 0 or 1, like row or column numbers."""
    values = values[~np.isnan(values)]
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _bracketed_points(text: str) -> list[tuple[int, list[str]]]:
    """Return the line and fields of each {x, y, z}, if these outnumber rows of bare numbers."""
    lines = text.split("\n") if POINT.search(text) else []
    bare = sum(not POINT.search(line) for line in lines if re.match(r'[\s",;]*[-+.0-9]', line))
    points = [
        # If ", " separates the numbers, they may have decimal commas.
        (number, [field.strip() for field in point.split(", " if ", " in point else ",")])
        for number, line in enumerate(lines, 1)
        for point in POINT.findall(line)
    ]
    return points if len(dict(points)) > bare else []
