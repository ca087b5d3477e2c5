"""The wall of cells laid flat, and how its placement bends and stretches it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from voxelife.geometry.placement.transform import GridTransform, Points

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Region

STEPS = (8, 4, 2, 1, 0.5)  # cells between the lines along which a mesh may fold
MOST_SAG = 0.004  # cells, between the mesh and the surface
MOST_WARP = 0.025  # the same, along the diagonal of a tile that curves both ways
MOST_PROBES = 120  # along each side
UNSTRETCHED = 0.002
ROW = np.array([0, 1, 0])  # a step through the wall, in z, y, x


@dataclass(frozen=True, eq=False)
class FlatWall:
    """Flat positions are lengths to the right of the wall's lower left corner, and above it."""

    transform: GridTransform

    @property
    def cell(self) -> tuple[float, float]:
        return self.transform.cell[0], self.transform.cell[2]

    @property
    def size(self) -> tuple[float, float]:
        layers, _, columns = self.transform.stack.shape
        return columns * self.cell[0], layers * self.cell[1]

    @property
    def wraps(self) -> bool:
        return self.transform.stack.wrap_axis == 2

    def to_grid(self, flat: Points, depth: float = 0) -> Points:
        """Return the z, y, x of flat points that lie `depth` in front of the wall's middle."""
        x, z = (flat / self.cell - 0.5).T
        grid = np.column_stack([z, np.full(len(x), (self.transform.stack.shape[1] - 1) / 2), x])
        if depth:  # a taper also scales the rows, but a sheet has one thickness
            front, back = (self.transform.to_world(grid + side * ROW / 2) for side in (1, -1))
            grid[:, 1] += depth / np.linalg.norm(front - back, axis=1)
        return grid

    def to_world(self, flat: Points) -> Points:
        return self.transform.to_world(self.to_grid(flat))

    def sides(self, flat: Points) -> Points:
        """Return where unit steps across and up lead in the world, as columns of (n, 3, 2)."""
        steps = np.eye(2) * (short := 0.01 * min(self.cell))
        ends = self.to_world((flat + np.vstack([steps, -steps])[:, None]).reshape(-1, 2))
        after, before = ends.reshape(2, 2, -1, 3)
        return np.moveaxis(after - before, 0, 2) / (2 * short)

    def endless(self, region: "Region") -> "Region":
        """Return a region of a tube, joined to a copy of itself at each end."""
        import shapely
        from shapely.affinity import translate

        copies = [translate(region, n * self.size[0]) for n in (-1, 0, 1)]
        slack = 1e-6 * self.cell[0]  # so that the copies surely join
        joined = shapely.union_all(shapely.buffer(copies, slack, join_style="mitre"))
        return joined.buffer(-slack, join_style="mitre")

    @cached_property
    def stretch(self) -> tuple[float, float]:
        """The least and the greatest factor from a flat length to its length in the world."""
        factors = np.linalg.svd(self.sides(self._probes), compute_uv=False)
        if np.abs(factors - 1).max() < UNSTRETCHED:
            return 1.0, 1.0
        return float(factors.min()), float(factors.max())

    @property
    def unrolls(self) -> bool:
        """Whether the flat wall bends into the placed one without stretching."""
        return self.stretch == (1, 1)

    @cached_property
    def steps(self) -> tuple[float, float]:
        """The width and height, in cells, of tiles that are nearly flat."""
        sags = [self._sag(1, 0), self._sag(0, 1)]
        if not self.unrolls:  # a twisted tile sags along its diagonals
            sags = [max(*sags, self._sag(1, 1), self._sag(1, -1))] * 2
        limit = (MOST_SAG if self.unrolls else MOST_WARP) * min(self.cell)
        across, up = (next((n for n in STEPS if sag * n**2 <= limit), STEPS[-1]) for sag in sags)
        return across, up

    def _sag(self, across: int, up: int) -> float:
        """Return the greatest sag of a chord that spans so many cells."""
        half = np.multiply(self.cell, (across, up)) / 2
        before, middle, after = (self.to_world(self._probes + side * half) for side in (-1, 0, 1))
        return float(np.linalg.norm(middle - (before + after) / 2, axis=1).max())

    @cached_property
    def _probes(self) -> Points:
        """Flat points that are spread over the wall, within its outline."""
        import shapely

        layers, _, columns = self.transform.stack.shape
        along = (np.linspace(0, count - 1, min(count, MOST_PROBES)) for count in (columns, layers))
        places = np.stack(np.meshgrid(*along), axis=2).reshape(-1, 2)
        if (outline := self.transform.outline) is not None:
            is_on = shapely.intersects_xy(outline, *places.T)
            places = places[is_on] if is_on.any() else places
        return np.asarray((places + 0.5) * self.cell)
