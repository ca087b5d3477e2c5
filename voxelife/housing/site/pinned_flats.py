"""Pinned dwellings as cells: the grid that suits them, and how near each comes to its drawing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from voxelife.core.wording import counted, figure
from voxelife.geometry.placement.transform import Points
from voxelife.housing.site.boundary import Boundary
from voxelife.housing.site.flat_types import area_text
from voxelife.housing.site.grid import Mask, SiteGrid, grid_axes, side_turns
from voxelife.housing.site.pins import Pin
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.polygons import mended
from voxelife.housing.site.uses import SIDES, beside
from voxelife_exporters.model import Units

NUDGE = 0.5001  # a cell's centre; an outline through it must give the cell to one side only
LEAST_KEPT = 0.5  # of a pin's area; fewer cells are not the dwelling that was drawn
SHIFTS = 24  # tried along each axis, besides those at the longest walls
SLIVER = 0.01  # of a cell: a drawing may cross a line by this much


@dataclass(frozen=True, eq=False)
class PinnedFlat:
    name: str
    floor: int
    drawn: BaseGeometry  # in the site's coordinates
    cells: NDArray[np.intp]  # (n, 2) as row, column
    offset: float = 0  # the farthest that the outline of the cells is from the drawn one
    fault: str = ""  # the limit that it breaks, if it is not built

    def refused(self, fault: str) -> "PinnedFlat":
        return replace(self, fault=fault)


def shapes_of(pins: Sequence[Pin]) -> list[BaseGeometry]:
    return [mended(shapely.Polygon(pin.corners)) for pin in pins]


def without_pinned_holes(plot: Plot, pins: Sequence[Pin]) -> Plot:
    """Return `plot` less the holes that are only `pins`, which were drawn inside its outline."""
    drawn, holes = shapely.union_all(shapes_of(pins)), map(shapely.Polygon, plot.holes)
    is_kept = [(hole - drawn).area > SLIVER * hole.area for hole in holes]
    return plot.replace(holes=list(compress(plot.holes, is_kept)))


def grid_for(pins: Sequence[Pin], plot: Plot, grid: SiteGrid, units: Units) -> SiteGrid:
    """Return `grid` turned and shifted so that its lines follow the walls of `pins`.

    `site.turn` fixes the turn, and a party wall fixes the turn and the shift across it.
    """
    shapes = [x for x in shapes_of(pins) if x.area and not _off_the_land(x, plot, grid, units)]
    if not shapes:
        return grid
    boundary = Boundary.of(plot, units)
    party = np.diff(boundary.edges[boundary.kinds == "party"], axis=1)[:, 0]
    is_free = np.abs(party @ grid_axes(grid.turn).T).sum(axis=0)[::-1] < grid.cell
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(shapes)))
    start = np.add(grid.origin, grid.corner)
    edges = np.concatenate([np.stack([x[:-1], x[1:]], axis=1) for x in rings]) - start
    edges = edges[(edges[:, 0] != edges[:, 1]).any(axis=1)]
    fits: list[tuple[float, int, float, float, float]] = []
    for turn in [grid.turn, *(side_turns(edges) if plot.turn is None and is_free.all() else ())]:
        ends = edges @ grid_axes(turn).T / grid.cell
        (x, x_miss), (y, y_miss) = (_best_shift(ends, axis) for axis in (0, 1))
        fits.append((round(x_miss + y_miss, 4), len(fits), turn, x, y))
    *_, turn, x, y = min(fits)
    through = start + is_free * [x, y] * grid.cell @ grid_axes(turn)
    return SiteGrid.on(plot.replace(turn=turn), grid.cell, grid.storey, units, through)


def _best_shift(edges: Points, axis: int) -> tuple[float, float]:
    """Return the shift in cells that puts grid lines nearest to `edges`, and how far they miss.

    The miss is nearly linear, so that most walls are met exactly and one odd pin moves no other.
    """
    lengths = np.abs(edges[:, 1, 1 - axis] - edges[:, 0, 1 - axis])
    places = edges[..., axis]
    shifts = np.append(places[np.argsort(-lengths)[:SHIFTS], 0] % 1, np.arange(SHIFTS) / SHIFTS)
    misses = []
    for shift in shifts:
        gaps = np.abs(places - shift - (places.mean(axis=1, keepdims=True) - shift).round())
        misses.append(lengths @ (gaps + 0.1 * gaps**2).sum(axis=1))
    best = int(np.round(misses, 6).argmin())
    return float(shifts[best]), float(misses[best])


def on_grid(pins: Sequence[Pin], plot: Plot, grid: SiteGrid, units: Units) -> Iterator[PinnedFlat]:
    """Yield each pin with the cells whose centres it holds, or with what keeps it off the land."""
    shapes, floors = shapes_of(pins), np.array([pin.floor for pin in pins])
    in_cells = shapely.transform(np.array(shapes, object), grid.from_site)
    taken = {floor: shapely.union_all(in_cells[floors == floor]) for floor in set(floors.tolist())}
    for number, (pin, shape, drawn) in enumerate(zip(pins, shapes, in_cells, strict=True), 1):
        flat = PinnedFlat(pin.name or f"P{number}", pin.floor, shape, np.empty((0, 2), np.intp))
        if fault := _off_the_land(shape, plot, grid, units):
            yield flat.refused(fault)
            continue
        inside = _cells_for(drawn, taken[pin.floor] - drawn, grid)
        if inside.sum() < max(LEAST_KEPT * drawn.area, 1):
            yield flat.refused(_too_few_cells(shape, int(inside.sum()), grid, units))
            continue
        y, x = np.nonzero(inside)
        built = shapely.union_all(shapely.box(x, y, x + 1, y + 1))
        offset = shapely.hausdorff_distance(built.boundary, drawn.boundary, densify=0.1) * grid.cell
        yield replace(flat, cells=np.column_stack([y, x]), offset=float(offset))


def _cells_for(drawn: BaseGeometry, others: BaseGeometry, grid: SiteGrid) -> Mask:
    """Return the cells whose centres `drawn` holds, in one piece. Shapes are in grid positions.

    If some would cross a setback or a clear area, all move by one cell, where that keeps more of
    them and takes none from the `others`.
    """
    room = np.pad(grid.buildable, 1)
    y, x = np.indices(room.shape) - 1 + NUDGE
    held = shapely.contains_xy(drawn, x, y)
    options = [held & room]
    if (held & ~room).any():
        free = room & ~shapely.contains_xy(others, x, y)
        options += [moved & free for moved in (beside(held, side) for side in SIDES)]
    cells = max(options, key=lambda cells: (cells.sum(), (cells & held).sum()))[1:-1, 1:-1]
    pieces = ndimage.label(cells)[0]
    return np.asarray(cells & (pieces == np.bincount(pieces[cells], minlength=1).argmax()))


def _off_the_land(shape: BaseGeometry, plot: Plot, grid: SiteGrid, units: Units) -> str:
    """Return how `shape` breaks the site's boundary, setbacks or clear areas, or else ""."""
    land, slack = shapely.Polygon(plot.rings[0], plot.rings[1:]), SLIVER * grid.cell
    inner = shape.buffer(-slack)
    if inner.is_empty:
        return ""
    if not shape.intersects(land):
        return f"it lies {figure(round(shape.distance(land), 2))} {units} outside site.outline"
    if not land.covers(inner):
        return f"{area_text((shape - land).area, units)} of it is outside site.outline"
    boundary = Boundary.of(plot, units)
    gaps = np.asarray(shapely.distance(shapely.linestrings(boundary.edges), shape))
    if (short := boundary.setbacks - gaps).max() > slack:
        gap, least = (figure(round(x[short.argmax()], 2)) for x in (gaps, boundary.setbacks))
        return f"it is {gap} {units} from the boundary (site.setback: at least {least} {units})"
    if clear := [area.shape for area in plot.clear if area.shape.intersects(inner)]:
        return f"{area_text((shape & shapely.union_all(clear)).area, units)} of it is in site.clear"
    return ""


def _too_few_cells(shape: BaseGeometry, cells: int, grid: SiteGrid, units: Units) -> str:
    held = f"only {counted(cells, 'cell')}" if cells else "no cell"
    return (
        f"its {area_text(shape.area, units)} hold the middle of {held} that may be built "
        f"(placement.cell: {figure(grid.cell)} {units})"
    )
