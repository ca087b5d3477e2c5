"""Colours by layer, age, state, family or field. They are vertex colours, so no solid is split."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator

from voxelife.core.cell_values import COLOUR_VALUE
from voxelife.core.errors import suggestion
from voxelife.core.lineage import depths, family_order
from voxelife.core.stack import Stack
from voxelife_exporters.model import RGB

if TYPE_CHECKING:
    from voxelife.core.cell_blending import CellBlend

Colours = NDArray[np.uint8]  # (n, 3), sRGB
ColourBy = Literal[
    "layer", "age", "state", "organism", "lineage", "generation", "density", "field", "cell", "none"
]

PALETTES = {
    "dawn": ("#45719e", "#7f9cc0", "#dfaaa6", "#f5b97f", "#fbe6c6"),
    "clay": ("#b0553a", "#d47f57", "#e9b78d", "#f7ead8"),
    "reef": ("#23707c", "#3ba3a0", "#9bd4bc", "#f3e6c4", "#f28f6b"),
    "ember": ("#5c3a78", "#ab4377", "#e6664f", "#f7ad52", "#fdeab4"),
    "moss": ("#47684f", "#74995f", "#b8c67e", "#f3efd0"),
    "glacier": ("#3a64a0", "#62a0cc", "#b2d9e8", "#f4f9fb"),
    "plaster": ("#efe9df",),
}
SHADES = 256
GOLDEN_RATIO = 0.618034  # steps of this size, modulo 1, spread evenly over the palette


def hex_colour(text: str) -> str:
    """Return a colour as #rrggbb, from hexadecimal digits or a CSS name."""
    if not re.fullmatch(r"#?([0-9a-fA-F]{3}){1,2}", text):
        from PIL.ImageColor import colormap, getrgb

        if (name := re.sub(r"[-_ ]", "", text.lower())) in colormap:
            return "#" + bytes(getrgb(name)).hex()
        hint = suggestion(name, colormap) or "; write one as '#c8704a', or use a CSS name"
        raise ValueError(f"{text!r} is not a colour{hint}")
    digits = text.lstrip("#").lower()
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


HexColour = Annotated[str, AfterValidator(hex_colour)]


def rgb(colour: str) -> RGB:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def ramp_of(stops: Sequence[str]) -> Colours:
    """Return the shades that run through these colours."""
    channels = np.array([rgb(stop) for stop in stops]).T
    at = np.linspace(0, len(stops) - 1, SHADES)
    ramp = np.array([np.interp(at, np.arange(len(stops)), channel) for channel in channels]).T
    return ramp.round().astype(np.uint8)


@dataclass(frozen=True)
class Painter:
    """Gives colours to points in grid space."""

    stack: Stack
    by: ColourBy
    ramp: Colours
    values: NDArray[np.float64] | None = None  # of each cell, for a field; NaN where it has none

    @property
    def varies(self) -> bool:
        return self.by != "none"

    @property
    def overall(self) -> RGB:
        """One colour for the whole model, for formats that hold only one."""
        if self.by == "cell":
            return self.mean(self._cell_colours)
        red, green, blue = self.ramp[SHADES * 3 // 4].tolist()
        return red, green, blue

    def of_cells(self) -> Colours | None:
        if not self.varies:
            return None
        return self.at(self.stack.cells) if self.by == "layer" else self._cell_colours

    def mean(self, colours: Colours) -> RGB:
        red, green, blue = colours.mean(axis=0).round().astype(int).tolist()
        return red, green, blue

    def at(self, points: NDArray[np.floating] | NDArray[np.integer]) -> Colours:
        if self.by == "layer":
            shares = (points[:, 0] + 0.5) / self.stack.shape[0]
            # Around a ring, the palette runs forward and then back, so that it has no seam.
            return self._shades(1 - np.abs(1 - 2 * shares) if self.stack.wrap_axis == 0 else shares)
        return self._blend.at(points)

    def _shades(self, shares: NDArray[np.floating]) -> Colours:
        return self.ramp.take((shares * SHADES).astype(np.intp), axis=0, mode="clip")

    @cached_property
    def _blend(self) -> "CellBlend":
        from voxelife.core.cell_blending import CellBlend

        return CellBlend(self.stack, self._cell_colours, is_sharp=self.by == "cell")

    @cached_property
    def _cell_colours(self) -> Colours:
        """The colour of each cell. The oldest get the palette's low end."""
        stack = self.stack
        if self.by == "cell":
            return _own_colours(stack)
        if self.values is not None:
            values = _filled(self.values, np.isnan(self.values), stack)
        elif self.by == "age":
            # Most cells are young and a few are very old, so age is shown by its logarithm.
            values = -np.log(np.maximum(stack.cell_ages, 1))
        elif self.by == "state":
            values = _ranks(stack.cell_states)
        elif self.by == "organism":
            values = _ranks(stack.cell_owners) * GOLDEN_RATIO % 1
        else:
            places = (family_order if self.by == "lineage" else depths)(stack.parents)
            values = _ranks(np.append(places, 0).take(stack.cell_owners, mode="clip"))
        spread = np.ptp(values)
        shares = (values - values.min()) / spread if spread else np.full(len(values), 3 / 4)
        return self._shades(shares)


def has_colours(stack: Stack) -> bool:
    argb = stack.values.get(COLOUR_VALUE)
    return argb is not None and argb.dtype.kind in "iu" and bool(argb.any())


def _own_colours(stack: Stack) -> Colours:
    """Return the cells' own colours. A cell with none, such as a link, takes the nearest one."""
    argb = stack.values[COLOUR_VALUE].astype(">u4")
    return _filled(argb, argb == 0, stack).view(np.uint8).reshape(-1, 4)[:, 1:].copy()


def _filled(values: NDArray[Any], is_bare: NDArray[np.bool_], stack: Stack) -> NDArray[Any]:
    """Return `values`, where each bare cell takes the value of the nearest other one."""
    if is_bare.any():
        from scipy.spatial import KDTree

        tree, values = KDTree(stack.cells[~is_bare], balanced_tree=False), values.copy()
        values[is_bare] = values[~is_bare][tree.query(stack.cells[is_bare])[1]]
    return values


def _ranks(values: NDArray[np.integer]) -> NDArray[np.float64]:
    return np.unique(values, return_inverse=True)[1].astype(np.float64)
