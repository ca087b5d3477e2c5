"""The outcome of each design of a batch, and the CSV table of outcomes."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from voxelife.core.wording import counted
from voxelife.explore.metrics import Value
from voxelife_exporters.model import Units
from voxelife_exporters.model.text import one_line

TABLE, PAGE = "results.csv", "index.html"


@dataclass(frozen=True)
class ResultRow:
    name: str
    keys: dict[str, Value]  # those that were varied
    figures: dict[str, Value] = field(default_factory=dict)
    files: tuple[str, ...] = ()  # relative to the folder
    recipe: str = ""  # the file that rebuilds it
    reason: str = ""  # why it failed, if it did
    reused: bool = field(default=False, compare=False)
    picture: str = field(default="", repr=False)  # WebP, in base64
    notes: tuple[str, ...] = ()  # as in the design's report
    units: Units = "mm"  # of the lengths among its keys and figures

    @property
    def status(self) -> str:
        return "failed" if self.reason else "ok"

    def as_dict(self) -> dict[str, object]:
        outcome = {"name": self.name, "status": self.status, "reason": self.reason}
        last = {"recipe": self.recipe, "files": self.files, "notes": self.notes}
        return {**outcome, **self.keys, **self.figures, **last}


@dataclass(frozen=True)
class Results:
    folder: Path
    rows: tuple[ResultRow, ...]
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # on the run; each row has its own

    def __repr__(self) -> str:
        designs = counted(len(self.rows), "design")
        return f"<Results: {designs} in {self.folder}; {len(self.failed):,} failed>"

    @property
    def failed(self) -> list[ResultRow]:
        return [row for row in self.rows if row.reason]

    @property
    def reused(self) -> int:
        return sum(row.reused for row in self.rows)

    @property
    def table(self) -> Path:
        return self.folder / TABLE

    @property
    def page(self) -> Path:
        return self.folder / PAGE

    def as_dict(self) -> dict[str, object]:
        return {
            "built": len(self.rows) - len(self.failed) - self.reused,
            "reused": self.reused,
            "failed": len(self.failed),
            "table": str(self.table),
            "page": str(self.page),
            "designs": [row.as_dict() for row in self.rows],
        }


def names_in(tables: Iterable[dict[str, Value]]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table))


def table_text(rows: tuple[ResultRow, ...]) -> str:
    keys, figures = names_in(row.keys for row in rows), names_in(row.figures for row in rows)
    columns = ["name", "status", "reason", *keys, *figures, "recipe", "files", "notes"]
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(map(_field, columns))
    for row in rows:
        values = row.as_dict() | {"files": " ".join(row.files), "notes": " | ".join(row.notes)}
        writer.writerow(_field(values.get(column)) for column in columns)
    return text.getvalue()


def _field(value: object) -> str:
    if isinstance(value, str):
        # The apostrophe stops a spreadsheet from running the text as a formula.
        words = one_line(value).strip()
        return f"'{words}" if words.startswith(("=", "+", "-", "@")) else words
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else str(value).lower()
