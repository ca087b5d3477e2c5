"""How the grid meets the boundary: what lies ahead of each wall, and the ground to the street."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.geometry.placement.transform import Points
from voxelife.housing.site.boundary import Boundary
from voxelife.housing.site.coordinates import metres
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.uses import touching
from voxelife_exporters.model import Units

PATH = 1.2  # m; the narrowest way to the street
FORECOURT = 3  # cells by which a shop may stand behind the setback
MOST_MARGIN = 100  # cells


@dataclass(frozen=True, eq=False)
class Frontage:
    """The first four arrays are `[side, row, column]`, for the wall on each of `SIDES`."""

    distance: NDArray[np.float64]  # to the boundary straight ahead
    kind: NDArray[np.str_]  # of that boundary; "" for a hole
    party_walls: Mask  # the walls with a party side less than a cell ahead
    shop_fronts: Mask  # the walls that are near enough to a street, and face it
    margin: int  # the cells by which the next two exceed the grid, on every side
    ground: Mask  # where one can walk on the site, if nothing is built there
    street: Mask

    @property
    def has_closed_sides(self) -> bool:
        """Whether some side of the site is not a street."""
        return bool(np.isin(self.kind, ("party", "private")).any())

    def attraction(self, has_shops: bool) -> NDArray[np.float64]:
        """Return 1 for the cells at a party wall, or where a shop could be, and else 0."""
        return np.asarray((self.party_walls | (self.shop_fronts & has_shops)).any(axis=0), float)

    def beside_way_out(self, passable: Mask) -> Mask:
        """Return the cells beside a way to a street, over `passable` cells and the land around."""
        ground, inner = self.ground.copy(), (slice(self.margin, -self.margin),) * 2
        ground[inner] &= passable
        labels = ndimage.label(ground)[0]
        leads = np.zeros(labels.max() + 1, bool)
        leads[labels[self.street]] = True
        leads[0] = False
        return np.asarray(touching(leads[labels])[inner])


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
        (kind == "street") & is_near,
        *_ground(plot, grid, Boundary(edges, boundary.kinds, boundary.setbacks), units),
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


def _ground(plot: Plot, grid: SiteGrid, boundary: Boundary, units: Units) -> tuple[int, Mask, Mask]:
    """Return a margin that holds the site, its walkable cells, and those on a street.

    `boundary` is in grid positions. A cell counts if a path passes through any part of it.
    """
    outline, *holes = (grid.from_site(ring) for ring in plot.rings)
    beyond = max(-outline.min(), (outline - grid.buildable.shape[::-1]).max(), 0)
    margin = min(int(beyond) + 2, MOST_MARGIN)
    buildable = np.pad(grid.buildable, margin)
    y, x = np.indices(buildable.shape) - margin
    boxes = shapely.box(x, y, x + 1, y + 1)
    width = min(metres(PATH, units) / grid.cell, 0.5)
    rim = shapely.union_all(boxes[buildable & touching(~buildable)])
    paths = (shapely.Polygon(outline, holes) - rim).buffer(-width / 2)
    is_street = boundary.kinds == "street"
    kerb = (boundary.lines(is_street) - boundary.lines(~is_street).buffer(width)).buffer(width / 2)
    shapely.prepare([paths, kerb])
    street = shapely.intersects(kerb, boxes) & ~buildable
    return margin, buildable | street | shapely.intersects(paths, boxes), street
