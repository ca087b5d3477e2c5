"""Place modules as instances, and make their model layers and tables."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import count, product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.colour import Painter
from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_TRIANGLES, require_within
from voxelife.forms.shape import Shape
from voxelife.geometry.meshes.shells import count_bodies
from voxelife.geometry.placement.transform import GridTransform, Points, cell_steps
from voxelife_exporters.model import Columns, ModelLayer, Table
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh

MAX_MODULES = 2_000_000
SIDEWAYS = np.array([(0, 0.5, 0.5), (0, 0.5, -0.5), (0, -0.5, 0.5), (0, -0.5, -0.5)])


@dataclass(frozen=True)
class ModuleLayout:
    """The module prototypes, and the choice and rotation at each point."""

    names: list[str]
    prototypes: list[Mesh]
    points: Points  # in grid space
    choices: NDArray[np.intp]
    turns: NDArray[np.int64]  # (n, 3, 3)
    sizes: Points | float = 1.0  # multiples of the size that all share

    def above(self, layers: int) -> Self:
        """Return the layout without the modules in its lowest layers."""
        if not layers:
            return self
        if not (kept := self.points[:, 0] > layers - 0.5).any():
            raise InputError("the base would replace every module; lower repair.base_layers")
        return replace(
            self,
            points=self.points[kept],
            choices=self.choices[kept],
            turns=self.turns[kept],
            sizes=np.broadcast_to(self.sizes, len(kept))[kept],
        )


def require_module_limit(modules: int) -> None:
    require_within(modules, MAX_MODULES, "modules", "use fewer cells")


def place_modules(
    layout: ModuleLayout,
    transform: GridTransform,
    painter: Painter,
    size: float,
    *,
    stretch: bool | None,
) -> Shape:
    """Place the layout in the world, each module `size` cells across.

    If `stretch` is None, modules are stretched only where the cells are not axis-aligned.
    """
    stretch = not transform.is_axis_aligned if stretch is None else stretch
    counts = np.bincount(layout.choices, minlength=len(layout.names))
    triangles = int(counts @ [len(prototype.faces) for prototype in layout.prototypes])
    require_within(triangles, MAX_TRIANGLES, "triangles", "use fewer cells or simpler modules")
    points = layout.points
    axes = (
        _stretched_axes(transform, points, size)
        if stretch
        else _rigid_axes(transform, points, size)
    )
    if not stretch and (layout.turns != np.eye(3)).any():
        # A module that is turned on its side stays the same part only in a cubic cell.
        sides = np.linalg.norm(axes[0], axis=0)
        axes = axes * sides.min() / sides
    sizes = size * np.reshape(layout.sizes, (-1, 1, 1))
    transforms = np.dstack([sizes * axes @ layout.turns, transform.to_world(points)])
    colours = painter.at(points) if painter.varies else None
    names = unique_names(layout.names)
    layers = []
    for choice in np.flatnonzero(counts):
        here = layout.choices == choice
        own = None if colours is None else colours[here]
        copies = Instances(layout.prototypes[choice], transforms[here], colours=own)
        colour = painter.overall if own is None else painter.mean(own)
        layers.append(ModelLayer(names[choice], colour, copies))
    used = {names[choice]: int(counts[choice]) for choice in np.flatnonzero(counts)}
    totals = {"module": np.array(list(used), object), "count": counts[counts > 0]}
    tables: dict[str, Table] = {
        "modules": partial(_module_table, np.array(names, object)[layout.choices], transforms),
        "counts": totals.copy,
    }
    notes = ("each module is stretched to its place; form.stretch = false makes equal parts",)
    pieces = int(counts @ [count_bodies(prototype) for prototype in layout.prototypes])
    return Shape(tuple(layers), pieces, tables, modules=used, notes=notes * stretch)


def _stretched_axes(transform: GridTransform, points: Points, size: float) -> Points:
    """Return each cell's axes, shortened by as much as the cell is warped."""
    axes = transform.cell_axes(points)
    if transform.is_axis_aligned:
        return axes
    inverse = np.linalg.inv(axes)
    rims = (inverse @ transform.cell_axes(points + size * step) for step in SIDEWAYS)
    warps = np.max([np.abs(rim - np.eye(3)).sum(axis=2) for rim in rims], axis=0)
    # Where a bend tightens, a cell's centre is not midway between its ends.
    along = 2 - transform.swept_axis
    warps[:, along] += 2 * np.abs(np.einsum("nw,nw->n", inverse[:, along], transform.sags(points)))
    if _is_irregular(transform):
        warps = np.maximum(warps, 2 * _departures(transform, points, inverse))
    return np.asarray(axes * (1 - warps).clip(0.1)[:, None])


def _is_irregular(transform: GridTransform) -> bool:
    """Return whether a cell may bend both ways, or its rows are offset. Its corners are tested.

    For other cells that test is too cautious: on a ring, it shrinks modules by up to a quarter.
    """
    return transform.may_cross or transform.stack.lattice == "hexagonal"


def _departures(transform: GridTransform, points: Points, inverse: NDArray[np.floating]) -> Points:
    """Return how far each bent cell departs from its straight box, along each axis, in cells."""
    sides = cell_steps(transform.stack.lattice)
    centres, most = transform.to_world(points), np.zeros(points.shape)
    for offset in product((-0.5, 0, 0.5), repeat=3):
        bent = np.einsum(
            "naw,nw->na", inverse, transform.to_world(points + offset @ sides) - centres
        )
        most = np.maximum(most, np.abs(bent - offset))
    return most


def _rigid_axes(transform: GridTransform, points: Points, size: float) -> Points:
    """Return orthogonal axes, all of one size: the largest that fits the smallest cell."""
    axes = transform.cell_axes(points)
    # On a cylinder, keep the vertical axis exact. Elsewhere, keep the plane of the layer.
    order = [2, 0, 1] if transform.swept_axis == 2 else [0, 1, 2]
    frames, stretches = np.linalg.qr(axes[:, :, order])
    sizes = np.diagonal(stretches, axis1=1, axis2=2)
    frames = (frames * np.sign(sizes)[:, None])[:, :, np.argsort(order)]
    if transform.is_axis_aligned:
        return np.asarray(frames * np.abs(sizes[0]))
    rims = [
        np.einsum("nwa,nwa->na", frames, transform.cell_axes(points + step)) for step in SIDEWAYS
    ]
    rigid = frames * np.min(rims, axis=(0, 1))
    if _is_irregular(transform):
        in_cells = np.linalg.solve(_stretched_axes(transform, points, size), rigid)
        rigid /= max(np.abs(in_cells).sum(axis=2).max(), 1)
    return np.asarray(rigid)


def unique_names(names: list[str]) -> list[str]:
    """Return the names, with a number added to those that occur more than once."""
    unique: list[str] = []
    for name in names:
        spellings = (f"{name}-{number}" for number in count(1))
        unused = next(new for new in spellings if new not in unique and new not in names)
        unique.append(unused if names.count(name) > 1 else name)
    return unique


def _module_table(names: NDArray[np.object_], transforms: Points) -> Columns:
    """Return a row for each module: its centre, scale, and x and y directions."""
    axes = transforms[:, :, :2] / np.linalg.norm(transforms[:, :, :2], axis=1, keepdims=True)
    columns = {
        f"{a}_axis_{w}": axes[:, j, i].round(9)
        for i, a in enumerate("xy")
        for j, w in enumerate("xyz")
    }
    x, y, z = transforms[:, :, 3].T
    sides = np.linalg.norm(transforms[:, :, :3], axis=1).T
    scales = dict(zip(("x_scale", "y_scale", "z_scale"), sides, strict=True))
    return {"x": x, "y": y, "z": z, "module": names, **scales, **columns}
