"""Read an attractor's points and curves from a drawing, an OBJ file or a table."""

from itertools import takewhile
from pathlib import Path

import numpy as np

from voxelife.core.csv_rows import (
    AS_ASCII,
    TITLE_ROWS,
    TOTAL,
    decimal_mark,
    number_in,
    read_rows,
    readings,
)
from voxelife.core.errors import InputError
from voxelife.core.reading import bytes_of, reading, text_of, with_unix_lines
from voxelife.core.units import FileUnits, scale_to
from voxelife.core.wrong_files import reads
from voxelife.geometry.cad.drawn import ADVICE, SUFFIXES, is_drawing
from voxelife.geometry.placement.guide_file import MAX_BYTES, parse_obj_lines
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model import Units

TABLES = (".csv", ".tsv")
ATTRACTOR_SUFFIXES = (*SUFFIXES, ".obj", *TABLES)


@reads(*ATTRACTOR_SUFFIXES)
def read_attractors(
    path: Path, units: Units, layer: str | None, file_units: FileUnits | None
) -> list[Points]:
    """Return the file's polylines. A point is a polyline of one point."""
    if is_drawing(path):
        from voxelife.geometry.cad.curves import read_pieces

        curves, points, _ = read_pieces(path, units, layer, file_units)
        return [*curves, *points[:, None]]
    with reading(path):
        if path.suffix.lower() not in ATTRACTOR_SUFFIXES:
            raise InputError(f"an attractor's file must end in {', '.join(ATTRACTOR_SUFFIXES)}")
        text = with_unix_lines(text_of(bytes_of(path, MAX_BYTES, ADVICE)))
        lines = list(_table(text)[:, None]) if path.suffix.lower() in TABLES else _obj(text)
        if not lines:
            raise InputError("it has no points or curves")
    return [line * scale_to(units, None, file_units) for line in lines]


def _obj(text: str) -> list[Points]:
    """Return the curves or, if there are none, the vertices."""
    lines, vertices = parse_obj_lines(text)
    return lines or list(vertices[:, None])


def _table(text: str) -> Points:
    """Return a point for each row. Headings, if there are any, say which columns are x, y, z."""
    rows, separator = read_rows(text.translate(AS_ASCII), ",;\t ", readings)
    lines = [(line, row) for line, row in rows.items() if any(row) and not row[0].startswith("# ")]
    start, columns = _find_data([row for _, row in lines[:TITLE_ROWS]])
    table = {}
    for line, row in lines[start:]:
        if any(map(TOTAL.fullmatch, row)):
            raise InputError(f"line {line} is a total, not a point; delete it")
        fields = [row[n] for n in columns if n < len(row)] if columns else filter(None, row)
        table[line] = [field.strip("{}") for field in fields]  # as Grasshopper's panels write them
    mark = decimal_mark(readings(field) for row in table.values() for field in row)
    points: list[list[float | None]] = []
    for line, row in table.items():
        points.append([readings(field).get(mark) or number_in(field, separator) for field in row])
        if len(points[-1]) != 3 or None in points[-1]:
            raise InputError(f"line {line} must be three numbers, or the headings x, y and z")
    return np.array(points, float).reshape(-1, 3)


def _find_data(rows: list[list[str]]) -> tuple[int, list[int]]:
    """Return how many rows are a title or headings, and the columns that are headed x, y, z."""
    for count, row in enumerate(rows, 1):
        names = [field.lower().partition("(")[0].strip() for field in row]
        if {*"xyz"} <= {*names}:
            return count, [names.index(axis) for axis in "xyz"]
        if _count_numbers(row) > 1:
            break
    # Three words are no title: they may name the columns in another order.
    titles = takewhile(lambda row: not _count_numbers(row) and sum(map(bool, row)) != 3, rows)
    return len(list(titles)), []


def _count_numbers(row: list[str]) -> int:
    return sum(bool(readings(field.strip("{}"))) for field in row)
