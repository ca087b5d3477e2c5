"""A housing rule: a table of rows, and the files that hold the named ones."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from voxelife.housing.layout.spans import Span, TableRow

FOLDER = Path(__file__).parent / "tables"
RULE_NAMES = tuple(sorted(path.stem for path in FOLDER.glob("*.toml")))
DEFAULT_RULE = "courtyard"
MAX_ROWS, MAX_REPEATS = 60, 30

Becomes = Literal["open", "garden", "flat", "corridor", "core", "shared"]


class Row(TableRow):
    """One row of a housing rule. A condition is a number, or a range such as "2..4" or "2.."."""

    cell: Literal[Becomes, "public", "built", "any"] = Field(
        default="any",
        description="The cells that the row is for. public means corridors, cores and shared "
        "rooms; built also includes flats.",
    )
    floor: Span = Field(default=None, description="The cell's floor. The ground floor is 0.")
    every: int = Field(
        default=1,
        ge=1,
        le=40,
        description="2 makes the row act on every second floor, from the lowest in `floor`.",
    )
    private: Span = Field(default=None, description="Flats among its eight neighbours.")
    public: Span = Field(default=None, description="Public cells among its eight neighbours.")
    built: Span = Field(default=None, description="Built cells among its eight neighbours.")
    support: Span = Field(
        default=None,
        description="Steps to a column of cells that is unbroken to the ground: 0 if the cell "
        "stands on one, and 1 if it would overhang.",
    )
    daylight: Span = Field(
        default=None,
        description="Cells in a straight line to a window that has daylight: 1 at the window.",
    )
    depth: Span = Field(
        default=None,
        description="The building's greatest depth behind this cell's outside walls, in cells.",
    )
    thickness: Span = Field(
        default=None, description="The block's width here, in cells, in its narrower direction."
    )
    to_core: Span = Field(default=None, description="Cells to the nearest core on its floor.")
    to_corridor: Span = Field(default=None, description="Cells to the nearest corridor.")
    to_garden: Span = Field(default=None, description="Cells to the nearest garden.")
    to_seed: Span = Field(
        default=None, description="Cells to the nearest of the dwellings that growth started from."
    )
    to_edge: Span = Field(
        default=None, description="Cells to the edge of the land that may be built on: 1 beside it."
    )
    sun: Span = Field(default=None, description="Hours of sun on its outside walls.")
    shade: Span = Field(
        default=None, description="Hours for which its shadow falls on a window of a flat below."
    )
    neighbour_shade: Span = Field(
        default=None, description="Hours for which its shadow falls on a neighbour's wall."
    )
    field: Span = Field(default=None, description="The value of `engine.field` at the cell.")
    chance: Span = Field(
        default=None,
        description="A random number from 0 to 1, drawn for each box of 2 × 2 cells.",
    )
    becomes: Becomes = Field(
        description="The cell's next use. A core takes two cells, or more for engine.core_area."
    )
    radius: int = Field(
        default=0,
        ge=0,
        le=20,
        description="Also change every cell within this distance.",
    )
    repeat: int = Field(
        default=1, ge=1, le=MAX_REPEATS, description="How many times the row acts on each floor."
    )
    one_by_one: bool = Field(
        default=False,
        description="Change one cell at a time, starting near the first dwellings, and test the "
        "conditions again after each. Cores are always placed this way.",
    )


def table_text(name: str) -> str:
    """Return a named rule as TOML, with its comments, ready to go into a recipe."""
    return (FOLDER / f"{name}.toml").read_text("utf-8")


@cache
def named_table(name: str) -> tuple[Row, ...]:
    return tuple(Row(**row) for row in tomllib.loads(table_text(name))["engine"]["table"])


def named_layers(name: str) -> int:
    return int(tomllib.loads(table_text(name))["engine"]["layers"])
