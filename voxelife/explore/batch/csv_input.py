"""Read a CSV file with one design per row, saved by a spreadsheet or typed by hand."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from voxelife.core.csv_rows import AS_ASCII, TITLE_ROWS, TOTAL, number_in, read_rows, readings
from voxelife.core.errors import InputError, suggestion
from voxelife.core.file_formats import GZIP, TABLE, ZIP, suffixes_of
from voxelife.core.limits import require_within
from voxelife.core.options import RecipeText
from voxelife.core.reading import reading, require_unicode, with_unix_lines
from voxelife.core.wrong_files import as_text, reads
from voxelife.engines.patterns.files import file_bytes
from voxelife.explore.batch.choices import normalise_key
from voxelife.explore.metrics import METRICS
from voxelife.pipeline.overrides import parse_value
from voxelife.pipeline.recipe import Recipe

MAX_DESIGNS = 20_000
SHORT = {
    "pattern": "seed.pattern",
    "look": "engine.look",
    "rule": "engine.rule",
    "layers": "engine.layers",
    "form": "form.kind",
}
OWN = ("name", "recipe")
REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")
RESULTS = ("status", "reason", "files", "score", "front", *METRICS)
WORDS = ("pattern", "rule", "file")  # endings of keys whose values are always text


@dataclass(frozen=True)
class Line:
    name: str
    recipe: Path | None
    keys: dict[str, object]


@reads(*suffixes_of(TABLE, ZIP, GZIP), by_content=True)
def read_designs(path: Path) -> list[Line]:
    with reading(path), as_text(file_bytes(path)) as text:
        found, separator = read_rows(with_unix_lines(text), ",;\t|", _is_heading)
        rows = {line: fields for line, fields in found.items() if not _is_filler(fields)}
        known = {line: sum(map(_is_heading, rows[line])) for line in islice(rows, TITLE_ROWS)}
        if not any(known.values()):
            raise InputError(
                "it needs a row of headings, such as: name, seed.pattern, engine.rule; "
                "if it has one, save it as CSV UTF-8"
            )
        top = max(known, key=known.__getitem__)
        columns = _columns(rows[top])
        designs = {line: row for line, row in rows.items() if line > top and row != rows[top]}
        require_within(len(designs), MAX_DESIGNS, "designs", "divide the table")
        if not designs:
            raise InputError("it has headings, but no designs under them")
        return [_line(line, row, columns, separator, path) for line, row in designs.items()]


def _is_filler(fields: list[str]) -> bool:
    """Whether a row is blank, a ruled line or a comment. A design may be called "#2 tower"."""
    is_ruled = all(re.fullmatch(r":?[-–—=_]*:?", field) for field in fields)
    return is_ruled or (bool(re.match(r"#(?![0-9])|```", fields[0])) and not any(fields[1:]))


def _key(heading: str) -> str:
    key = re.sub(r"\s+", "_", normalise_key(heading))
    return SHORT.get(key, key)


def _is_heading(field: str) -> bool:
    key = _key(field)
    is_key = re.fullmatch(r"\w+(\.\w+)*", key) and key.split(".")[0] in Recipe.model_fields
    return key in OWN or bool(is_key)


def _columns(headings: list[str]) -> list[str | None]:
    """Return each column's key: None if the column is skipped, and "" if it has no heading."""
    keys = [_key(heading) for heading in headings]
    skipped = REMARKS + (RESULTS if {"status", "recipe"} <= set(keys) else ())
    columns = [None if key in skipped or key.startswith("#") else key for key in keys]
    for heading, key in zip(headings, columns, strict=True):
        if key and not _is_heading(heading):
            hint = suggestion(key, [*OWN, *SHORT, *SHORT.values(), *Recipe.model_fields])
            raise InputError(
                f"the column {heading!r} is not a recipe key"
                + (hint or "; put # before its heading to skip it")
            )
        if key and columns.count(key) > 1:
            raise InputError(f"it has two columns for {key}")
    return columns


def _line(
    number: int, fields: list[str], columns: list[str | None], separator: str, path: Path
) -> Line:
    label, *others = filter(None, fields)
    if TOTAL.fullmatch(label) and others and all(map(readings, others)):
        raise InputError(
            f"line {number} has {label!r} and numbers, which may be totals; "
            "delete the line, or rename the design"
        )
    given = {}
    for index, field in enumerate(fields):
        key = columns[index] if index < len(columns) else ""
        if field and key == "" and index > 0:  # the first may number the rows
            raise InputError(
                f"line {number} has {field[:30]!r} in column {index + 1}, which has no heading; "
                "put quotes around a value that holds the separator"
            )
        if field and key:
            given[key] = re.sub(r"^'(?=[-=+@])", "", field)  # a spreadsheet's text prefix
    try:
        require_unicode(*given.values())
        name, recipe = given.pop("name", ""), given.pop("recipe", "").replace("\\", "/")
        keys = {key: _value(key, text, separator, path.parent) for key, text in given.items()}
    except InputError as error:
        raise InputError(f"line {number}: {error}") from None
    return Line(" ".join(name.split()), path.parent / recipe if recipe else None, keys)


def _value(key: str, text: str, separator: str, folder: Path) -> object:
    value = text if key.endswith(WORDS) else _parse_field(text, separator)
    return RecipeText.of(value, folder) if isinstance(value, str) else value


def _parse_field(text: str, separator: str) -> object:
    text = text.translate(AS_ASCII)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    number = number_in(text, separator)
    if number is None or not re.search(r"[, ']|\..*\.", text):
        return parse_value(text)
    return int(number) if number.is_integer() else number
