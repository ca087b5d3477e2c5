"""How images and tables become cells. Their readers are imported only when a file is read."""

from typing import Annotated, Literal

from pydantic import Field

from voxelife.core.options import Options
from voxelife.core.unused_keys import HERE, Ignored

DEFAULT_SIZE = 256  # cells

Side = Annotated[int, Field(ge=1, le=4096)]
Column = Annotated[int, Field(ge=1)]


IN_A_GRID = Ignored(
    f"{HERE}layout is grid", lambda at: at.group.layout == "grid" and not at.group.columns
)
HAS_COLUMNS = Ignored(
    f"{HERE}columns makes it a list of points",
    lambda at: at.group.layout == "grid" and at.group.columns,
)


class Bitmap(Options):
    """How an image becomes cells. Dark is alive, and transparent counts as white."""

    threshold: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Pixels darker than this are alive; 0 is black and 1 white. Unset, anything "
        "that differs from a plain background is alive, and in a photograph ink is separated from "
        "paper, even in uneven light.",
    )
    invert: bool = Field(default=False, description="Light is alive, as for chalk on a blackboard.")
    size: Side | tuple[Side, Side] | None = Field(
        default=None,
        description="Cells along the longer side, or [width, height]. Unset, a pixel is a cell, "
        f"up to {DEFAULT_SIZE} a side. Thin lines survive shrinking. Twice the size is four times "
        "the work.",
    )

    def cells_for(self, width: int, height: int) -> tuple[int, int]:
        if isinstance(self.size, tuple):
            return self.size
        longer = max(width, height)
        scale = (self.size or min(longer, DEFAULT_SIZE)) / longer
        return max(round(width * scale), 1), max(round(height * scale), 1)


class Csv(Options):
    """How a CSV file or a Grasshopper panel becomes cells. Most files need none of these keys."""

    layout: Annotated[Literal["grid", "points"] | None, HAS_COLUMNS] = Field(
        default=None,
        description="A grid has a field for each cell, 0 or blank if dead. A list of points has "
        "a row for each live cell, with y up. Unset, the content decides.",
    )
    columns: tuple[Column, Column] | tuple[Column, Column, Column] | None = Field(
        default=None,
        description="Which columns, counted from 1, hold the points' [x, y] or [x, y, z]. "
        "Unset, those with these headings, or else the only ones with numbers.",
    )
    spacing: Annotated[float | None, IN_A_GRID] = Field(
        default=None,
        gt=0,
        description="The distance between neighbouring cells, in the points' unit. "
        "Unset, it is the spacing of the grid that the points lie on.",
    )
    decimal_mark: Literal["point", "comma"] | None = Field(
        default=None, description="Decides whether 1,500 is one and a half or fifteen hundred."
    )
