"""Reads rows and numbers from CSV text, as a spreadsheet saves it or a person types it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from voxelife.core.errors import InputError

Rows = dict[int, list[str]]  # the fields of each row, by the number of its first line

SAMPLE = 200  # rows, and fields in each, that decide the separator
TITLE_ROWS = 30  # above the data, headings included
TOTAL = re.compile(r"(?i)(grand |sub-?)?(totals?|sum|average|mean) ?:?")
# Full-width characters, other spaces, dashes for minus, and the Swiss mark for thousands
AS_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans(
    "\xa0\u3000\u2009\u202f\u2212\u2013\u2019", "    --'"
)
# A number, for each decimal mark. Windows' C library writes exponents of three digits.
NUMBERS = {
    mark: re.compile(
        rf"(?=.{{1,40}}$)[-+]?(?=[{mark}]?[0-9])"
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]+|{end})(?:[eE](?:-[0-9]{{1,3}}|\+?0?[0-9]{{1,2}}))?"
    )
    for mark, other, end in ((".", ",", r"\.?"), (",", ".", ""))
}


class AmbiguousTableError(InputError):
    """A table that can be read in two ways. The user must edit it or set a key of `seed.csv`."""


def read_rows(text: str, separators: str, is_wanted: Callable[[str], object]) -> tuple[Rows, str]:
    """Return the rows of `text` and its separator: the one that gives the most wanted fields."""

    def score(separator: str) -> tuple[int, int]:
        sample = islice((row for _, row in _split(text, separator) if any(row)), SAMPLE)
        wanted = [field for row in sample for field in row[:SAMPLE] if is_wanted(field)]
        return len(wanted), sum(map(len, wanted))

    separator = max(separators, key=score)
    rows = dict(_split(f"{text}\n\n", separator))
    line, fields = rows.popitem()
    if fields:  # an unclosed quote has taken in the empty line that was added at the end
        raise InputError(f"line {line} opens a quotation mark that is never closed")
    return rows, separator


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, [field.strip() for field in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} is not a row of a table: {error}") from None


def readings(field: str) -> dict[str, float]:
    """Return the value of `field` for each decimal mark with which it is a valid number."""
    return {
        mark: float(re.sub(rf"[^-+0-9eE{mark}]", "", field).replace(mark, "."))
        for mark, pattern in NUMBERS.items()
        if pattern.fullmatch(field)
    }


def decimal_mark(numbers: Iterable[dict[str, float]]) -> str:
    """Return the decimal mark that the `readings` of a table's fields show, if any."""
    marks = {next(iter(one)) for one in numbers if len(one) == 1}
    return marks.pop() if len(marks) == 1 else ""


def number_in(field: str, separator: str = "") -> float | None:
    """Return the number in a field, or None. Refuse 1,500, and 1.500 between semicolons."""
    values = list(readings(field).values())
    if len(set(values)) > 1 and ("," in field or separator == ";"):
        decimal = f"{field.replace(',', '.')}0".removesuffix("00")
        advice = f"write {re.sub('[.,]', '', field)} or {decimal}"
        raise AmbiguousTableError(f"{field} may have decimals or thousands; {advice}")
    return values[0] if values else None
