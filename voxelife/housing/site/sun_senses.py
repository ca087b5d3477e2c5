"""The sun as a rule senses it: on a cell's walls, and in the shadow that a cell casts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.placement.transform import Points
from voxelife.geometry.shadows import times_lit
from voxelife.geometry.sun_path import LATITUDE, SunPath
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.uses import SIDES

Hours = NDArray[np.float64]

MINUTES = 30  # between two positions of the sun
LOWEST = 0.1  # the sine of the lowest sun that casts a shadow which counts, about 6°
HEIGHTS = 6  # at which a ray is looked for within one floor
SPOTS = 3  # on a neighbour's wall, for each cell of its area
MOST_SPOTS = 20_000


@dataclass(frozen=True, eq=False)
class SiteSun:
    """The sun on a site at the equinox. A position is a column, a row and a height."""

    plot: Plot
    grid: SiteGrid
    floors: int

    def on_walls(self, walls: Mask, floor: int) -> Hours:
        """Return the hours in which any of a cell's `walls`, as `[side, row, column]`, is lit."""
        lit = np.tensordot(self._facing, walls.astype(np.float32), 1) > 0
        return np.asarray((lit & self._reached[:, floor]).sum(axis=0) * MINUTES / 60)

    def shade_on(self, windows: Mask, floor: int) -> Hours:
        """Return the hours for which each cell shades `windows`, `[side, floor, row, column]`."""
        side, below, row, column = np.nonzero(windows)
        plan = np.column_stack([column, row]) + 0.5 + np.array(SIDES)[side, ::-1] / 2
        spots = np.column_stack([plan, self.grid.level(below + 0.5)])
        lit = self._facing[:, side] & self._reached[:, below, row, column]
        return self._in_the_way(spots, lit, floor)

    def shade_on_neighbours(self, floor: int) -> Hours:
        """Return the hours for which each cell shades a wall of a neighbour."""
        if floor not in self._neighbour_shade:
            self._neighbour_shade[floor] = self._in_the_way(*self._neighbour_spots, floor)
        return self._neighbour_shade[floor]

    def _in_the_way(self, spots: Points, lit: Mask, floor: int) -> Hours:
        """Return the hours for which each cell is between the sun and a spot that it lights."""
        shape = self.grid.buildable.shape
        heights = self.grid.level(floor + (np.arange(HEIGHTS) + 0.5) / HEIGHTS)
        crossed = np.zeros((len(self._suns), *shape), bool)
        for number in np.flatnonzero(self._suns[:, 2] >= LOWEST):
            ray, starts = self._rays[number], spots[lit[number]]
            lengths = (heights - starts[:, 2:]) / ray[2]
            ends = (starts[:, None, :2] + lengths[..., None] * ray[:2])[lengths > 0]
            x, y = ends[((ends >= 0) & (ends < shape[::-1])).all(axis=1)].astype(int).T
            crossed[number, y, x] = True
        return np.asarray(crossed.sum(axis=0) * MINUTES / 60)

    @cached_property
    def _suns(self) -> Points:
        latitude = LATITUDE if self.plot.latitude is None else self.plot.latitude
        return SunPath(minutes=MINUTES).directions(latitude, self.plot.north or 0)

    @cached_property
    def _rays(self) -> Points:
        """The directions of the sun, as steps in position."""
        across, down = self.grid.to_model(np.eye(2)) - self.grid.to_model([0, 0])
        plan = self._suns[:, :2] @ np.linalg.inv([across, down])
        return np.column_stack([plan, self._suns[:, 2]])

    @cached_property
    def _facing(self) -> Mask:
        """Whether a wall faces the sun, as `[sun, side]`. A sun that only grazes it does not."""
        return np.asarray(self._rays[:, 1::-1] @ np.transpose(SIDES) * self.grid.cell > 0.02)

    @cached_property
    def _triangles(self) -> Points | None:
        mesh = self.plot.neighbours_from(self.grid.origin)
        return None if mesh is None else mesh.corners().astype(float)

    @cached_property
    def _reached(self) -> Mask:
        """Whether the sun gets past the neighbours, as `[sun, floor, row, column]`."""
        land = self.grid.buildable
        reached = np.ones((len(self._suns), self.floors, *land.shape), bool)
        if self._triangles is not None:
            floor, row, column = np.nonzero(np.broadcast_to(land, reached.shape[1:]))
            plan = self.grid.to_model(np.column_stack([column, row]) + 0.5)
            points = np.column_stack([plan, self.grid.level(floor + 0.5)])
            reached[:, floor, row, column] = self._lit(points)
        return reached

    @cached_property
    def _neighbour_shade(self) -> dict[int, Hours]:
        return {}

    @cached_property
    def _neighbour_spots(self) -> tuple[Points, Mask]:
        """Spots on the neighbours' walls, and whether each is lit, as `[sun, spot]`."""
        none = np.zeros((0, 3)), np.zeros((len(self._suns), 0), bool)
        if (triangles := self._triangles) is None:
            return none
        first, edges = triangles[:, 0], triangles[:, 1:] - triangles[:, :1]
        normals = np.cross(edges[:, 0], edges[:, 1])
        areas = np.hypot(*normals[:, :2].T) / 2 * (np.abs(normals[:, 2]) < np.hypot(*normals.T[:2]))
        # Far walls get fewer spots, so that a whole town does not thin out the near ones.
        middle = self.grid.to_model(np.divide(self.grid.buildable.shape[::-1], 2))
        reach = self.grid.cell * (max(self.grid.buildable.shape) + 20)
        areas /= (np.hypot(*(triangles.mean(axis=1)[:, :2] - middle).T) / reach).clip(1) ** 4
        if not (count := min(int(SPOTS * areas.sum() / self.grid.cell**2), MOST_SPOTS)):
            return none
        random = np.random.default_rng(0)
        which = np.searchsorted(areas.cumsum(), (np.arange(count) + 0.5) * areas.sum() / count)
        shares = random.random((count, 2))
        shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
        points = first[which] + np.einsum("ne,nek->nk", shares, edges[which])
        points = points[points[:, 2] > self.grid.storey / 3]  # lower down, there is no window
        plan = self.grid.from_site(points[:, :2] + self.grid.origin)
        return np.column_stack([plan, points[:, 2]]), self._lit(points)

    def _lit(self, points: Points) -> Mask:
        """Return whether each sun reaches each point past the neighbours."""
        assert self._triangles is not None
        pixel, lit = self.grid.cell / 4, np.zeros((len(self._suns), len(points)), bool)
        for number, sun in enumerate(self._suns):
            # A little toward the sun, a point on a wall is clear of that wall's own pixels.
            clear, normals = points + 2 * pixel * sun, np.broadcast_to(sun, points.shape)
            lit[number] = times_lit(clear, normals, sun[None], self._triangles, pixel) > 0
        return lit
