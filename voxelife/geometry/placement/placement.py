"""The `Placement` protocol: the options that position a stack in the world."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.attachment import Attachment
from voxelife.core.options import Options
from voxelife.core.stack import Stack
from voxelife.core.voxels import Voxels
from voxelife.geometry.placement.scale import CellSize, Height, scaled_cell
from voxelife.geometry.placement.transform import GridTransform, Triple
from voxelife_exporters.model import Units

Axis = Literal["x", "y", "z"]


class BoardRequest(NamedTuple):
    """The sites that a placement asks an engine to fill."""

    sites: NDArray[np.bool_]  # [layer, column]; every row has the same
    rows: int
    wraps: bool  # the first and the last column are neighbours

    @property
    def voxels(self) -> Voxels:
        return Voxels(self.sites[:, None].repeat(self.rows, axis=1), np.zeros(3, np.int64))


class Placement(Options):
    """A build calls `embedded`, `arranged`, `trimmed`, `sized` and `transform`, in that order."""

    has_level_layers: ClassVar[bool] = False  # so cells under the first layer make a flat plate

    if TYPE_CHECKING:
        kind: str
    cell: CellSize = None
    height: Height = None

    @property
    def board(self) -> BoardRequest | None:
        """The board that it needs, once its sizes are set. Most placements take any stack."""
        return None

    @property
    def joins_sides(self) -> bool:
        """Whether the first and the last column of the board meet."""
        return False

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        """What it adds to the report, once it is resolved."""
        return ()

    @property
    def is_straight(self) -> bool:
        """Whether it is an upright column with no twist or taper."""
        return False

    @property
    def axis(self) -> Axis | None:
        """The direction of the line that the form lies around, if there is one."""
        return "z" if self.has_level_layers else None

    @property
    def is_sized(self) -> bool:
        """Whether its keys determine the size of a cell."""
        return bool(self.cell)

    @property
    def may_have_seam(self) -> bool:
        """Whether a closed form joins the last layer that was grown to the first."""
        return False

    def embedded(self, units: Units) -> Self:
        """Return a copy that needs no file."""
        return self

    def trimmed(self, stack: Stack) -> tuple[Stack, Voxels | None]:
        """Return the arranged cells that have a place, and the sites that repairs may use."""
        return stack, None

    def fixed(self, transform: GridTransform) -> Self:
        """Return a resolved copy that puts any part of the transform's stack where it is now."""
        return self

    def sized(self, stack: Stack, units: Units) -> Self:
        """Return a resolved copy. With no `cell`, the cells about fill `height`, if that is set."""
        placement = self.near_height(stack, units) if self.height and not self.cell else self
        return placement.resolved(stack, units)

    def near_height(self, stack: Stack, units: Units) -> Self:
        """Return a copy whose cells, as boxes, reach from the bottom to the top of `height`."""
        resolved = self.resolved(stack, units)
        transform = resolved.transform(stack)
        heights = transform.to_world(stack.cells)[:, 2]
        ends = transform.cell_axes(stack.cells[[heights.argmin(), heights.argmax()]])
        found = float(heights.max() - heights.min() + abs(ends[:, 2]).sum() / 2)
        return self.scaled(resolved.cell or 1.0, transform, (self.height or found) / found)

    def scaled(self, cell: float | Triple, transform: GridTransform, factor: float) -> Self:
        """Return a copy that is `factor` times as high as `transform`, which `cell` gave."""
        return self.replace(cell=scaled_cell(cell, factor))

    @abstractmethod
    def arranged(self, stack: Stack) -> Stack:
        """Return the cells in the order of placing, with `wrap_axis` set if two ends meet."""

    @abstractmethod
    def resolved(self, stack: Stack, units: Units) -> Self:
        """Return a copy with its unset sizes chosen to suit the repaired `stack`."""

    @abstractmethod
    def transform(self, stack: Stack) -> GridTransform:
        """Return the map from the grid to the world. The options must be resolved."""
