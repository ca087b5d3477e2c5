"""The `Workpiece`: what a finish needs to know about the form that it works on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.stack import Stack
from voxelife.core.voxels import Voxels
from voxelife.engines.region import ENDLESS
from voxelife.geometry.placement.placement import Axis
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife.geometry.solids import WORLD, CellFrame, extent_of
from voxelife_exporters.model import Units
from voxelife_exporters.model.mesh import bounding_box

Region = Callable[[ArrayLike], Voxels | None]


@dataclass(frozen=True, eq=False)
class Workpiece:
    """A form in its final position. Its points are relative to the transform's origin."""

    transform: GridTransform
    box: Points  # the lowest and the highest corner of the form
    units: Units
    region: Region | None  # where it could grow, on the board
    has_level_layers: bool
    axis: Axis | None  # the direction of the placement's axis, if it has one
    held: NDArray[np.floating] | None = None  # points inside the form, if not its cells
    frame: CellFrame = WORLD  # in which the finish holds the envelope

    @property
    def cell(self) -> float:
        return min(self.transform.cell)

    @cached_property
    def sites(self) -> NDArray[np.integer] | None:
        return region_sites(self.transform.stack, self.region) if self.has_level_layers else None

    @cached_property
    def centres(self) -> Points:
        """Points that the form holds: the centres of its cells, or its own centre lines."""
        transform = self.transform
        return transform.to_world(transform.stack.cells if self.held is None else self.held)

    @cached_property
    def centre(self) -> Points:
        """The middle of the form, moved onto its axis."""
        centre, transform = self.box.mean(axis=0), self.transform
        if self.axis is None:
            return np.asarray(centre)
        centre[:2] = transform.offset[:2]
        if self.axis == "y" and transform.stack.wrap_axis == 0:
            centre[2] = transform.offset[2]
        elif transform.is_axis_aligned and self.sites is not None:
            centre[:2] = bounding_box(transform.to_world(self.sites)).mean(axis=0)[:2]
        return np.asarray(centre)

    @property
    def extent(self) -> str:
        """Where the form lies in the model's coordinates, for a message."""
        return extent_of(self, self.units)

    def height_of(self, layer: float) -> float:
        """Return the height of a level layer's centres."""
        return float(self.transform.to_world(np.array([[layer, 0, 0]]))[0, 2])


def region_sites(stack: Stack, region: Region | None) -> NDArray[np.integer] | None:
    """Return the z, y, x of the region in the stack's layers. A base repeats the lowest layer."""
    if region is None or stack.wrap_axis is not None:
        return None
    board = (stack.floor, -ENDLESS, -ENDLESS), (stack.floor + stack.shape[0], ENDLESS, ENDLESS)
    if (voxels := region(board)) is None:
        return None
    cells, corner = voxels.in_box_of(stack)
    layers = np.arange(stack.shape[0]) - corner[0]
    sites = np.argwhere(cells[layers.clip(0, len(cells) - 1)])
    return np.asarray(sites + corner * [0, 1, 1])
