"""Where a path can run on a site, cell by cell, and which cells it joins."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from voxelife.housing.site.grid import Mask
from voxelife.housing.site.uses import touching

PATH = 1.2  # m; the narrowest way to the street
MOST_MARGIN = 100  # cells
HAIR = 1e-4  # cells

Shapes = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Ground:
    """Arrays are `[row, column]`, and shapes are in columns and rows of the site's grid."""

    land: shapely.Polygon
    margin: int  # the cells by which the arrays exceed the grid, on every side
    paths: Shapes  # in each cell, the connected area where the centre line of a path can run
    street: Mask  # the cells whose paths lead off the site

    @classmethod
    def of(cls, land: shapely.Polygon, fences: BaseGeometry, buildable: Mask, width: float) -> Self:
        """Find the paths of this width that cross no fence, which is a side with no way out.

        They keep clear of the buildable cells, except to enter one straight through a wall.
        """
        low, high = np.reshape(land.bounds, (2, 2))
        beyond = max(-low.min(), (high - buildable.shape[::-1]).max(), 0)
        margin, half = min(int(beyond) + 2, MOST_MARGIN), width / 2 - HAIR
        buildable = np.pad(buildable, margin)
        y, x = np.indices(buildable.shape) - margin
        paths = np.asarray(shapely.box(x, y, x + 1, y + 1))
        rim, fences = buildable & touching(~buildable), fences.buffer(half)
        walls = shapely.union_all(paths[rim]).buffer(half) | fences
        inside = land.buffer(HAIR)
        shapely.prepare([land, inside, walls])
        paths[~shapely.dwithin(land, paths, width)] = shapely.Polygon()
        is_cut = shapely.intersects(walls, paths) & ~buildable
        paths[is_cut] = shapely.difference(paths[is_cut], walls)
        paths[rim] = shapely.difference(_crosses(np.argwhere(rim) - margin, half), fences)
        for row, column in np.argwhere(shapely.get_num_geometries(paths) > 1).tolist():
            parts = shapely.get_parts(paths[row, column])
            paths[row, column] = max(parts, key=lambda part: ((part & land).area, part.area))
        street = ~(shapely.covers(inside, paths) | shapely.is_empty(paths) | buildable)
        return cls(land, margin, paths, street)

    @cached_property
    def links(self) -> Mask:
        """A grid of half steps: the cells that have a path, and between two, whether these meet."""
        paths = self.paths
        links = np.zeros(2 * np.array(paths.shape) - 1, bool)
        links[::2, ::2] = ~shapely.is_empty(paths)
        links[1::2, ::2] = shapely.intersects(paths[:-1], paths[1:])
        links[::2, 1::2] = shapely.intersects(paths[:, :-1], paths[:, 1:])
        return links

    def joins(self, cell: tuple[int, int], neighbour: tuple[int, int]) -> bool:
        """Return whether a path leads straight from a cell to one beside it."""
        y, x = cell[0] + neighbour[0], cell[1] + neighbour[1]
        return 0 <= y < len(self.links) and 0 <= x < self.links.shape[1] and self.links[y, x]

    def reached(self, passable: Mask) -> Mask:
        """Return the cells with a way to a street, over `passable` cells."""
        return self._reached(passable)[::2, ::2]

    def beside_way_out(self, passable: Mask) -> Mask:
        """Return the cells beside a way to a street, over `passable` cells and the land around.

        Both arrays have no margin.
        """
        reached = self._reached(np.pad(passable, self.margin, constant_values=True))
        return touching(reached)[(slice(2 * self.margin, -2 * self.margin, 2),) * 2]

    def _reached(self, passable: Mask) -> Mask:
        links = self.links.copy()
        links[::2, ::2] &= passable
        labels, count = ndimage.label(links)
        leads = np.zeros(count + 1, bool)
        leads[labels[::2, ::2][self.street]] = True
        leads[0] = False
        return np.asarray(leads[labels])


def _crosses(cells: NDArray[np.intp], half: float) -> Shapes:
    """Return the paths through each cell, which reach just far enough to meet those outside."""
    (y, x), out = cells.T, half + 2 * HAIR
    across = shapely.box(x - out, y + half, x + 1 + out, y + 1 - half)
    down = shapely.box(x + half, y - out, x + 1 - half, y + 1 + out)
    return np.asarray(shapely.union(across, down))
