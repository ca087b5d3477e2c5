"""The keys that choose a design's colours."""

from contextlib import suppress
from itertools import product
from math import isqrt
from typing import Annotated

import numpy as np
from pydantic import Field, field_validator

from voxelife.core.colour import (
    PALETTES,
    ColourBy,
    HexColour,
    Painter,
    has_colours,
    hex_colour,
    ramp_of,
)
from voxelife.core.connectivity import Numbering
from voxelife.core.errors import InputError, suggestion_or_choices
from voxelife.core.options import Options
from voxelife.core.stack import Stack
from voxelife.core.unused_keys import Context, Ignored
from voxelife.geometry.fields.field import AnyField
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.runtime.progress import track


def _has_one_colour(at: Context) -> bool:
    """Return whether `colour.by` has no effect. Saved recipes name the default, so skip it."""
    is_plain = len(at.group.stops) == 1 or getattr(at.recipe.form, "fused", False)
    return is_plain and at.value not in ("none", "cell", at.recipe.default_colour)


def _has_own_colours(at: Context) -> bool:
    form = at.recipe.form
    return form.needs_site and bool(form.fused or at.recipe.colour.by == "state")


ONE_COLOUR = Ignored("the palette or a fused building has only one colour", _has_one_colour)
OWN_COLOURS = Ignored(
    "a building that is fused or coloured by state has its own colours", _has_own_colours
)
BY_CELL = Ignored.if_key("colour.by", "cell")
BY_ANOTHER = Ignored("colour.by is not field", lambda at: at.group.by not in (None, "field"))
DEFAULT_PALETTE = "dawn"
BY_FIELD = ("density", "field")
NEAR = 3  # cells


class Colour(Options):
    """The colours of pictures, and of formats that carry colour."""

    by: Annotated[ColourBy | None, ONE_COLOUR] = Field(
        default=None,
        description="What the colour shows: by default layer, but lineage for sproutlife and state "
        "for constructor. organism gives relatives different colours, lineage gives them similar "
        "colours, and generation counts ancestors. density shows engine.density or, without "
        "steering, how crowded the cells are. cell keeps the cells' own colours, as from a "
        ".vox file; for such cells it is the default, unless you choose a palette. With none, the "
        "model has one colour.",
    )
    field: Annotated[AnyField | None, ONE_COLOUR, BY_ANOTHER] = Field(
        default=None,
        description="A field to show: the palette runs from its least value on the form to its "
        "greatest. It makes field the default for colour.by.",
    )
    palette: Annotated[
        str | Annotated[tuple[HexColour, ...], Field(min_length=1)], OWN_COLOURS, BY_CELL
    ] = Field(
        default=DEFAULT_PALETTE,
        description=f"One of {', '.join(PALETTES)}, one colour, or your own colours from low to "
        "high, as ['#27496d', 'ivory']. Any CSS name is a colour.",
    )

    @field_validator("palette")
    @classmethod
    def _check_palette(cls, palette: str | tuple[str, ...]) -> str | tuple[str, ...]:
        if not isinstance(palette, str):
            return palette
        if palette.startswith("#"):
            return (hex_colour(palette),)
        if palette.lower() not in PALETTES:
            with suppress(ValueError):
                return (hex_colour(palette),)
            hint = suggestion_or_choices(palette, PALETTES)
            raise ValueError(f"there is no palette called {palette!r}{hint}")
        return palette.lower()

    @property
    def stops(self) -> tuple[str, ...]:
        """The palette's colours, from low to high."""
        return PALETTES[self.palette] if isinstance(self.palette, str) else self.palette

    def keeps_colours_of(self, stack: Stack) -> bool:
        """Return whether the cells have their own colours, and no key asks for others."""
        is_unset = self.by is None and self.field is None and self.palette == DEFAULT_PALETTE
        return is_unset and has_colours(stack)

    def painter(self, stack: Stack, values: Points | None = None) -> Painter:
        """`values` are those of the field at each cell, if `by` names one."""
        by = self.by or "layer"
        if by in ("organism", "lineage", "generation") and not stack.cell_owners.any():
            raise InputError(f"colour.by = {by} needs organisms; use the sproutlife engine")
        if by == "field" and values is None:
            raise InputError("colour.by = field needs colour.field")
        if by == "cell" and not has_colours(stack):
            raise InputError("colour.by = cell needs cells with colours, as from a .vox file")
        by = by if len(self.stops) > 1 or by == "cell" else "none"
        if by == "density" and values is None:
            values = _local_density(stack)
        return Painter(stack, by, ramp_of(self.stops), values if by in BY_FIELD else None)


def _local_density(stack: Stack) -> Points:
    """Return the number of cells within `NEAR` of each cell, counted row by row."""
    numbering = Numbering(stack.shape, NEAR)
    keys, counts = numbering.keys(stack.cells), np.zeros(len(stack))
    rows = list(product(range(-NEAR, NEAR + 1), repeat=2))
    for dz, dy in track(rows, "Measuring density", len(rows)):
        if (left := NEAR**2 - dz**2 - dy**2) >= 0:
            middles, reach = keys + numbering.step(dz, dy, 0), isqrt(left)
            counts += keys.searchsorted(middles + reach + 1) - keys.searchsorted(middles - reach)
    return counts
