"""How the grid meets the boundary: what lies ahead of each wall, and the ground to the street."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray

from voxelife.geometry.placement.transform import Points
from voxelife.housing.site.boundary import Boundary
from voxelife.housing.site.coordinates import metres
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.ground import PATH, Ground
from voxelife.housing.site.plot import Plot
from voxelife_exporters.model import Units

FORECOURT = 3  # cells by which a shop may stand behind the setback


@dataclass(frozen=True, eq=False)
class Frontage:
    """The first four arrays are `[side, row, column]`, for the wall on each of `SIDES`."""

    distance: NDArray[np.float64]  # to the boundary straight ahead
    kind: NDArray[np.str_]  # of that boundary; "" for a hole
    party_walls: Mask  # the walls with a party side less than a cell ahead
    shop_fronts: Mask  # the walls that are near enough to a front, and face it
    ground: Ground
    has_closed_sides: bool  # whether exits may not lead to some side of the site

    def attraction(self, has_shops: bool) -> NDArray[np.float64]:
        """Return 1 for the cells at a party wall, or where a shop could be, and else 0."""
        return np.asarray((self.party_walls | (self.shop_fronts & has_shops)).any(axis=0), float)


@lru_cache(maxsize=2)
def frontage_of(plot: Plot, grid: SiteGrid, units: Units) -> Frontage:
    boundary = Boundary.of(plot, units)
    edges = grid.from_site(boundary.edges)
    cells, edge = _ahead(edges, grid.buildable.shape)
    is_hole = (edge >= len(plot.rings[0])) & (boundary.kinds[edge] == "private")
    kind = np.where(is_hole | np.isinf(cells), "", boundary.kinds[edge])
    is_near = cells <= boundary.setbacks[edge] / grid.cell + FORECOURT
    return Frontage(
        cells * grid.cell,
        kind,
        (kind == "party") & (cells < 1),
        (kind == "street") & boundary.is_front[edge] & is_near,
        _ground(plot, grid, replace(boundary, edges=edges), units),
        bool(((kind != "") & ~boundary.is_front[edge]).any()),
    )


def _ahead(edges: Points, shape: tuple[int, ...]) -> tuple[Points, NDArray[np.intp]]:
    """Return the cells from each wall to the first of `edges` ahead, and that edge's index."""
    gaps, hit = np.full((4, *shape), np.inf), np.zeros((4, *shape), np.intp)
    for axis in (0, 1):
        along, across = edges[..., axis].T, edges[..., 1 - axis].T
        middles = np.arange(shape[1 - axis]) + 0.5
        for line in range(shape[axis]):
            crossing = np.flatnonzero((across[0] < line + 0.5) != (across[1] < line + 0.5))
            if not len(crossing):
                continue
            (a, b), (p, q) = along[:, crossing], across[:, crossing]
            places = a + (b - a) * (line + 0.5 - p) / (q - p)
            for side, sign in ((axis, 1), (axis + 2, -1)):
                offsets = sign * (places - middles[:, None])
                offsets[offsets < 0] = np.inf
                at = (side, slice(None), line) if axis else (side, line)
                gaps[at], hit[at] = offsets.min(axis=1) - 0.5, crossing[offsets.argmin(axis=1)]
    return gaps, hit


def _ground(plot: Plot, grid: SiteGrid, boundary: Boundary, units: Units) -> Ground:
    """Return the paths on the site. `boundary` is in grid positions."""
    outline, *holes = (grid.from_site(ring) for ring in plot.rings)
    fences = boundary.lines(~boundary.is_front)
    width = min(metres(PATH, units) / grid.cell, 0.5)
    return Ground.of(shapely.Polygon(outline, holes), fences, grid.buildable, width)
