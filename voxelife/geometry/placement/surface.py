"""The surface placement: the grid laid over a sheet or a tube that the user drew."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from voxelife.core.attachment import Attachment
from voxelife.core.errors import InputError, SizeError
from voxelife.core.file_keys import NO_FILE, FileKeys
from voxelife.core.limits import require_within
from voxelife.core.notes import note
from voxelife.core.options import InputPath
from voxelife.core.stack import Stack
from voxelife.core.unused_keys import Ignored
from voxelife.core.voxels import Voxels
from voxelife.core.wording import lengths, significant
from voxelife.geometry.placement.placement import BoardRequest, Placement
from voxelife.geometry.placement.scale import Length, as_length, round_digits, triple
from voxelife.geometry.placement.transform import ROW_SHIFT, GridTransform
from voxelife_exporters.model import Units
from voxelife_exporters.runtime.progress import task

if TYPE_CHECKING:
    from voxelife.geometry.flattening.chart import Chart
    from voxelife.geometry.placement.surface_grid import SurfaceGrid

TRIANGLE_LIMIT = 2_000_000, "triangles in a surface"
MAX_SIDE = 4_000  # cells across the surface, up it, or through it
MAX_SITES = 30_000_000
FEWEST = {"sheet": 2, "tube": 8}  # columns
COVERED = 0.8  # of the layers; a pattern that ends sooner gets a note
SITES, ROWS = 4_000, 3  # of a surface with no stated cell or thickness


class Surface(FileKeys, Placement):
    """The grid laid over your surface, with layers running up it and rows through its thickness."""

    kind: Literal["surface"] = "surface"
    file: InputPath | None = Field(
        default=None,
        description="One open surface, a sheet or a tube, in a .3dm, OBJ, STL, PLY, GLB, 3MF or "
        "OFF file. The model stays where it was drawn.",
    )
    cell: Length | tuple[Length, Length, Length] | None = Field(
        default=None,
        description="The size of a cell: one number, or [across, through, up]. It is adjusted so "
        f"that whole cells fit. Unset, about {SITES:,} cover the surface, or fewer for a truss.",
    )
    thickness: Length | None = Field(
        default=None,
        description="The depth of the wall, half on each side of the surface. Unset, it is as "
        "deep as its rows of cells.",
    )
    rows: int | None = Field(
        default=None,
        ge=1,
        le=MAX_SIDE,
        description="How many cells lie through the thickness. Unset, as many as fit; with no "
        f"thickness, {ROWS}, or 2 for a truss. An elementary rule has 1.",
    )
    merge_rows: bool | None = Field(
        default=None,
        description="After growth, merge the rows into one that lies on the surface. By default "
        "only a truss does, if thickness and rows are unset.",
    )
    border: bool = Field(
        default=True, description="Frame the surface's edges and windows with a solid border."
    )
    flip: bool = Field(
        default=False,
        description="Use the other side as the front. Images and sun fields apply to the front. "
        "The front is the outside, the top of a roof, or where a wall's normals point.",
    )
    rings: Annotated[bool | None, Ignored.without("file")] = Field(
        default=None,
        description="Grow in closed rings from one edge to another, as up a dome to its oculus. "
        "If false, one flat grid is draped over the surface. Unset, only a tube has rings.",
    )
    flattened: Annotated[str | None, Ignored.beside("file")] = Field(
        default=None, description="In place of a file: the surface, as exports pack it."
    )

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.file or self.flattened):
            raise InputError("a surface needs placement.file: a .3dm or mesh file that holds it")
        if self.height:
            raise InputError("a surface keeps the size that it has; leave placement.height out")
        return self

    def embedded(self, units: Units) -> Self:
        """Return the surface with its file read into `flattened`, which the methods below need."""
        if not self.file:
            return self
        from voxelife.geometry.flattening.chart import Chart
        from voxelife.geometry.flattening.open_mesh import OpenMesh
        from voxelife.geometry.meshes.files import read_mesh_file

        mesh = read_mesh_file(
            self.file, *TRIANGLE_LIMIT, cad_layer=self.cad_layer, file_units=self.file_units
        )
        with task("Flattening the surface"):
            opened = OpenMesh.of(mesh.named(f"the surface {self.file.name}", units))
            chart = Chart.of(opened, self.rings)
        return self.replace(flattened=chart.packed(), rings=None, **NO_FILE)

    @property
    def chart(self) -> "Chart":
        assert self.flattened, "it is embedded"
        return _chart(self.flattened, self.flip)

    @property
    def grid(self) -> "SurfaceGrid":
        assert self.flattened and self.rows and self.thickness, "it is divided"
        return _grid(self.flattened, self.flip, triple(self.cell), self.rows, self.thickness)

    def divided(self, sites: int = SITES, rows: int = ROWS) -> Self:
        """Return a copy with all its sizes. Unset ones give about this many sites and rows."""
        chart, cell = self.chart, self.cell
        if not cell:
            area = chart.outline.area / (1 + chart.is_tube)
            side = min(np.sqrt(area / sites), 4 * min(chart.size) / np.sqrt(sites))
            if self.thickness and (wanted := self.rows or rows) > 1:
                side = np.clip(self.thickness / wanted, side / 2, side)
            cell = as_length(round_digits(side, 2, up=False), "cells")
        depth = triple(cell)[1]
        rows = self.rows or (max(round(self.thickness / depth), 1) if self.thickness else rows)
        require_within(rows, MAX_SIDE, "cells through a surface", "lower placement.thickness")
        thickness = self.thickness or as_length(significant(rows * depth, 12), "a thickness")
        return self.replace(cell=cell, rows=rows, thickness=thickness)

    @property
    def board(self) -> BoardRequest:
        grid = self.grid
        return BoardRequest(grid.sites, grid.rows, grid.chart.is_tube)

    @property
    def joins_sides(self) -> bool:
        return self.chart.is_tube

    @property
    def is_sized(self) -> bool:
        return True

    def arranged(self, stack: Stack) -> Stack:
        """Put the middle of the stack's box on the middle of the surface."""
        grid, (left, top), (_, rows, columns) = self.grid, stack.origin, stack.shape
        left, top = left + (columns - grid.columns) // 2, top + (rows - grid.rows) // 2
        cells = stack.cells - np.array(
            [-stack.floor, *np.subtract((top, left), stack.origin[::-1])]
        )
        shape = grid.layers, grid.rows, grid.columns
        fits = ((cells >= 0) & (cells < shape)).all(axis=1)
        layers = (np.arange(grid.layers) - stack.floor).clip(0, stack.shape[0] - 1)
        return replace(
            stack if fits.all() else stack.select(fits),
            shape=shape,
            cells=cells[fits].astype(np.int32),
            generations=stack.generations[layers],
            origin=(left, top),
            floor=0,
            wrap_axis=2 if grid.chart.is_tube else None,
            axis=(left + (grid.columns - 1) / 2, top + (grid.rows - 1) / 2),
        )

    def trimmed(self, stack: Stack) -> tuple[Stack, Voxels]:
        grid = self.grid
        sites, edge = grid.sites_and_edge(ROW_SHIFT[stack.lattice])
        stack = stack.select(sites[tuple(stack.cells.T)])
        if not len(stack):
            raise InputError("no cell lies on the surface; leave the seed out to cover all of it")
        if (top := int(stack.cells[-1, 0]) + 1) < COVERED * grid.layers:
            note(
                f"the pattern ends at layer {top:,} of the surface's {grid.layers:,}, so the rest "
                "is bare; try another rule, seed or random_seed"
            )
        if self.merge_rows:
            stack = _in_one_row(stack)
            sites, edge = (flags[:, :1] for flags in grid.sites_and_edge(0))
        if self.border:
            stack = stack.with_cells(np.argwhere(edge), "border")
        return stack, Voxels(sites, np.array([0, *stack.origin[::-1]], np.int64))

    def resolved(self, stack: Stack, units: Units) -> Self:
        return self

    def transform(self, stack: Stack) -> GridTransform:
        from voxelife.geometry.placement.on_surface import SurfaceTransform

        grid = self.grid
        # An edge that runs along the first or the last layer is cut flat.
        is_straight = grid.sites[[0, -1]].mean(axis=1) > 0.5
        return SurfaceTransform(
            stack=stack,
            cell=grid.cell,
            grid=grid,
            swept_axis=2,
            flat_ends=(bool(is_straight[0]) and stack.floor == 0, bool(is_straight[1])),
            stands=False,
            origin=tuple(grid.origin.tolist()),
        )

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        from voxelife.geometry.placement.on_surface import SurfaceFit

        return (SurfaceFit(self.grid, bool(self.merge_rows)),)


def _in_one_row(stack: Stack) -> Stack:
    """Return the stack as seen through its rows. The first cell at each place keeps its values."""
    assert stack.axis, "it is arranged"
    cells = stack.cells * np.array([1, 0, 1], np.int32)
    cells, first = np.unique(cells, axis=0, return_index=True)
    shape, axis = (stack.shape[0], 1, stack.shape[2]), (stack.axis[0], stack.origin[1])
    return replace(stack.select(first), cells=cells, shape=shape, axis=axis)


@lru_cache(maxsize=4)
def _chart(text: str, flip: bool) -> "Chart":
    from voxelife.geometry.flattening.chart import Chart

    return Chart.unpacked(text).flipped() if flip else Chart.unpacked(text)


@lru_cache(maxsize=2)
def _grid(
    text: str, flip: bool, cell: tuple[float, ...], rows: int, thickness: float
) -> "SurfaceGrid":
    from voxelife.geometry.placement.surface_grid import SurfaceGrid

    chart = _chart(text, flip)
    columns, layers = round(chart.size[0] / cell[0]), round(chart.size[1] / cell[2])
    advice = "use a larger placement.cell"
    require_within(max(columns, layers), MAX_SIDE, "cells across a surface", advice)
    require_within(columns * rows * layers, MAX_SITES, "sites on a surface", advice)
    grid = SurfaceGrid(chart, columns, rows, layers, thickness)
    if columns < FEWEST["tube" if chart.is_tube else "sheet"] or layers < 2 or not grid.sites.any():
        raise SizeError(
            f"cells that are {cell[0]:g} across and {cell[2]:g} up are too large for a surface "
            f"that is {lengths(chart.size, '')} when laid flat; use a smaller placement.cell"
        )
    grid.require_room()
    return grid
