"""What a window faces: the building itself, its neighbours, and the site's boundary."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.housing.site.frontage import frontage_of
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.uses import IN_PLAN
from voxelife_exporters.model import Units

Distances = NDArray[np.float64]


def cells_across(distance: float | None, grid: SiteGrid) -> int:
    """Return the fewest cells that span `distance`."""
    return ceil((distance or 0) / grid.cell - 1e-6)


def open_air(enclosed: Mask, court: int) -> Mask:
    """Return a floor's outdoor cells, less closed courts that are under `court` cells wide."""
    outdoors = np.ones(np.add(enclosed.shape, 2), bool)
    outdoors[1:-1, 1:-1] = ~enclosed
    regions, count = ndimage.label(outdoors, IN_PLAN[1])
    is_open = np.zeros(count + 1, bool)
    is_open[regions[0, 0]] = True
    regions = regions[1:-1, 1:-1]
    if count > 1 and court < min(enclosed.shape):
        is_open[regions[ndimage.minimum_filter(~enclosed, max(court, 1), mode="constant")]] = True
    return np.asarray(is_open[regions])


def cells_ahead(enclosed: Mask) -> Distances:
    """Return the open cells between each wall and the next, as `[side, …, row, column]`."""
    found = []
    for turns in range(4):
        turned = np.rot90(enclosed, turns, (-2, -1))
        places = np.arange(turned.shape[-1])
        walls = np.full(turned.shape, np.inf)
        walls[..., :-1] = np.where(turned, places, np.inf)[..., 1:]
        nearest = np.minimum.accumulate(walls[..., ::-1], axis=-1)[..., ::-1]
        found.append(np.rot90(nearest - places - 1, -turns, (-2, -1)))
    return np.array(found)


@lru_cache(maxsize=4)
def outlook(plot: Plot, grid: SiteGrid, units: Units, floors: int) -> Distances:
    """Return the distance to a wall off the site, as `[side, floor, row, column]`.

    A party wall stands on the boundary. Beyond a private side, a wall may be built as far from it.
    """
    front = frontage_of(plot, grid, units)
    walls = [front.distance, 2 * front.distance]
    gaps = np.select([front.kind == "party", front.kind == "private"], walls, np.inf)
    gaps = np.repeat(gaps[:, None], floors, axis=1)
    for at, places, tops, ends in _neighbours_ahead(plot, grid):
        for floor, middle in enumerate(_middles(grid, floors)):
            higher = np.append(np.sort(places[tops > middle]), np.inf)
            ahead = higher[np.searchsorted(higher, ends - 0.01)] - ends
            gaps[:, floor][at] = np.minimum(gaps[:, floor][at], ahead * grid.cell)
    return gaps.clip(0)


def unlit_walls(plot: Plot, grid: SiteGrid, units: Units, floors: int, facing: float) -> Mask:
    """Return the walls that give no daylight whatever is built, as `[side, floor, row, column]`.

    They are party walls, those less than `facing` from a wall off the site, and `dark_windows`.
    """
    is_near = outlook(plot, grid, units, floors) < facing * (1 - 1e-6)
    party_walls = frontage_of(plot, grid, units).party_walls[:, None]
    return np.asarray(is_near | party_walls | dark_windows(plot, grid, floors))


def dark_windows(plot: Plot, grid: SiteGrid, floors: int) -> Mask:
    """Return whether a neighbour straight ahead of each window exceeds the obstruction angle.

    The array is `[side, floor, row, column]`, for a window in the middle of each of `SIDES`.
    """
    return np.asarray(_middles(grid, floors)[:, None, None] < _lowest_lit(plot, grid)[:, None])


def _middles(grid: SiteGrid, floors: int) -> Distances:
    return grid.level(np.arange(floors) + 0.5)


@lru_cache(maxsize=1)
def _lowest_lit(plot: Plot, grid: SiteGrid) -> NDArray[np.float64]:
    """Return the lowest height at which a window has daylight, as `[side, row, column]`."""
    heights = np.zeros((4, *grid.buildable.shape))
    rise = np.tan(np.radians(plot.obstruction_angle)) * grid.cell  # for each cell of distance
    for at, places, tops, ends in _neighbours_ahead(plot, grid):
        heights[at] = _shadow(places, tops, ends, rise)
    return heights


def _neighbours_ahead(
    plot: Plot, grid: SiteGrid
) -> Iterator[tuple[tuple[int | slice, ...], Distances, Distances, NDArray[np.intp]]]:
    """Yield a section through the neighbours for each line of walls that face one way.

    It is the line's index, the section's places and heights, and the places of the walls.
    """
    if plot.obstruction_angle == 90 or (mesh := plot.neighbours_from(grid.origin)) is None:
        return
    corners = mesh.corners()
    plan = grid.from_site(corners[..., :2].astype(np.float64) + grid.origin)
    points = np.dstack([plan, corners[..., 2]])
    edges = np.stack([points, np.roll(points, 1, axis=1)], axis=2).reshape(-1, 2, 3)
    for axis in (0, 1):
        turned, walls = edges[..., [axis, 1 - axis, 2]], np.arange(grid.buildable.shape[1 - axis])
        for line in range(grid.buildable.shape[axis]):
            places, tops = _section(turned, line + 0.5)
            at = (slice(None), line) if axis else (line,)
            yield (axis, *at), places, tops, walls + 1
            yield (axis + 2, *at), -places, tops, -walls


def _section(edges: NDArray[np.float64], y: float) -> NDArray[np.float64]:
    """Return the x and z at which `edges` cross the vertical plane at `y`."""
    start, end = edges[(edges[:, 0, 1] < y) != (edges[:, 1, 1] < y)].transpose(1, 2, 0)
    return np.asarray(start + (end - start) * (y - start[1]) / (end[1] - start[1]))[::2]


def _shadow(
    places: NDArray[np.float64], tops: NDArray[np.float64], walls: NDArray[np.intp], rise: float
) -> NDArray[np.float64]:
    """Return the shadow's height on each wall, if it falls by `rise` per cell from `tops`."""
    gaps = places - walls[:, None]
    is_ahead = gaps > -0.01  # a neighbour may touch the wall
    return np.asarray(np.where(is_ahead, tops - rise * gaps, 0).max(axis=1, initial=0))
