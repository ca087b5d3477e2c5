"""The grid of cells on a site, rotated and shifted to hold as many whole cells as possible."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.errors import InputError, SizeError
from voxelife.core.limits import require_within
from voxelife.core.stack import Stack
from voxelife.core.wording import figure
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife.housing.site.coordinates import metres
from voxelife.housing.site.plot import Plot
from voxelife_exporters.model import Units

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

Mask = NDArray[np.bool_]

MAX_SITE_CELLS = 8_000  # 10 hectares at the default cell size
MAX_GRID_CELLS = 60_000
FAR_AWAY = 2_000  # m from 0, 0; past this, meshes are given a local origin
TALLEST_GROUND = 4  # times the height of the other floors
SIDES_TRIED = 6
FLUSH = 1.5  # the worth of a cell against a party wall, in other cells
WORTH_TURNING = 1.03  # aligning to a shorter side must fit this many times more cells


@dataclass(frozen=True, eq=False)
class SiteGrid:
    """Columns run along the rotated x axis, and rows against the rotated y axis."""

    buildable: Mask  # [row, column]: the cells wholly within the setbacks, and not kept clear
    corner: tuple[float, float]  # the outer corner of row 0, column 0, from `origin`
    turn: float  # degrees anticlockwise
    cell: float
    storey: float
    origin: tuple[float, float]  # what the model's coordinates are relative to
    site_area: float
    ground_storey: float | None = None  # the ground floor's height, if it is not `storey`
    ground: float = 0.0  # the z of the ground floor in the model
    datum: float = 0.0  # what the model's z is relative to

    @classmethod
    def on(
        cls, plot: Plot, cell: float, storey: float, units: Units, through: Points | None = None
    ) -> Self:
        """Return the grid that holds most cells, or the one that has a corner at `through`."""
        import shapely

        from voxelife.housing.site.boundary import Boundary

        low = np.min(plot.rings[0], axis=0)
        outline, *holes = ((np.array(ring) - low).round(7) for ring in plot.rings)
        land = shapely.Polygon(outline, holes)
        advice = "divide the site"
        require_within(int(land.area / cell**2), MAX_SITE_CELLS, "cells on the site", advice)
        boundary = Boundary.of(plot, units)
        boundary = replace(boundary, edges=(boundary.edges - low).round(7))
        room = boundary.within_setbacks(land, 1e-9 * cell)
        if plot.clear:
            clear = shapely.union_all([area.shape for area in plot.clear])
            room -= shapely.transform(clear, lambda points: points - low).buffer(-1e-9 * cell)
        party = boundary.lines(boundary.kinds == "party").simplify(cell / 10)
        walls = _longest_edges(party)
        sides = boundary.edges[boundary.is_front if plot.has_front else slice(len(outline))]
        turns = side_turns(walls if len(walls) else sides)
        if len(walls):  # between party walls, a front with no setback keeps to the street line
            front = boundary.lines((boundary.kinds == "street") & (boundary.setbacks == 0))
            walls = np.concatenate([walls, _longest_edges(front.simplify(cell / 10))[:2]])
        turns = turns if plot.turn is None else [plot.turn]
        fixed = None if through is None else through - low
        best: tuple[Mask, Points, float] = np.zeros((0, 0), bool), np.zeros(2), 0.0
        for turn in () if room.is_empty else turns:
            buildable, corner = _best_grid(room, turn, cell, walls, fixed)
            if buildable.sum() > WORTH_TURNING * best[0].sum():
                best = buildable, corner, turn
        if not best[0].any():
            raise SizeError(
                f"no cell of {figure(cell)} {units} fits within the setback of "
                f"{figure(boundary.setbacks.max())} {units}"
                + (" and outside site.clear" if plot.clear else "")
            )
        origin = np.floor(low) * (np.abs(low).max() > metres(FAR_AWAY, units))
        x, y = (best[1] + (low - origin)).tolist()
        grid = cls(best[0], (x, y), best[2], cell, storey, tuple(origin.tolist()), land.area)
        level = plot.level or 0.0
        datum = float(level // 1) if abs(level) > metres(FAR_AWAY, units) else 0.0
        return replace(grid, ground=level - datum, datum=datum)

    def with_ground_storey(self, height: float | None, units: Units) -> Self:
        """Return this grid with a ground floor that may be taller."""
        least, most = self.storey, TALLEST_GROUND * self.storey
        if height and not least * (1 - 1e-9) <= height <= most:
            raise InputError(
                f"engine.ground_floor_height is {figure(height)} {units}, but other floors are "
                f"{figure(self.storey)}; give {figure(least)} to {figure(most)}"
            )
        return replace(self, ground_storey=height)

    def to_model(self, points: ArrayLike) -> Points:
        """Convert (column, row) to model coordinates. Whole numbers are the corners of cells."""
        return np.asarray(
            np.multiply(points, [self.cell, -self.cell]) @ grid_axes(self.turn) + self.corner
        )

    def level(self, floors: ArrayLike) -> Points:
        """Return the height of floors above the ground. 1.5 gives halfway up floor 1."""
        extra = (self.ground_storey or self.storey) - self.storey
        return np.asarray(np.multiply(floors, self.storey) + extra * np.clip(floors, 0, 1))

    def floor_at(self, heights: ArrayLike) -> Points:
        """Return the floors, with fractions, at these heights. It is the inverse of `level`."""
        ground = self.ground_storey or self.storey
        within = np.clip(heights, 0, ground)
        return np.asarray(within / ground + np.subtract(heights, within) / self.storey)

    def from_site(self, points: ArrayLike) -> Points:
        """Convert positions in the outline's coordinates to (column, row)."""
        local = np.subtract(points, self.origin) - self.corner
        return np.asarray(local @ grid_axes(self.turn).T / [self.cell, -self.cell])

    def transform(self, stack: Stack) -> GridTransform:
        """Return the transform for `stack`, whose origin is a column and row of this grid."""
        cell, origin = (self.cell, self.cell, self.storey), (*self.origin, self.datum)
        transform = SiteTransform(
            stack=stack, cell=cell, origin=origin, ground=self.ground, grid=self
        )
        return transform.raised(self.ground)


@dataclass(frozen=True, eq=False, kw_only=True)
class SiteTransform(GridTransform):
    """Upright floors on the turned grid of a site."""

    grid: SiteGrid

    def _mapped(self, points: Points, knots: Points | None) -> Points:
        plan = self.grid.to_model(points[:, :2] * [1, -1] + self.stack.origin + 0.5)
        heights = self._heights(points[:, 2])
        if knots is not None and self.grid.ground_storey:
            heights = np.interp(points[:, 2], knots, self._heights(knots))
        return np.column_stack([plan, heights])

    def _heights(self, layers: Points) -> Points:
        return self.grid.level(layers + 0.5 - self._base) + self._base * self.grid.storey

    def _layers_at(self, points: Points) -> Points:
        return self.grid.floor_at(points[:, 2] - self._base * self.grid.storey) + self._base - 0.5

    @cached_property
    def _base(self) -> int:
        """The number of layers under the ground floor, which a base plate takes."""
        stack = self.stack
        if "base" not in stack.legend:
            return 0
        return int(stack.cells[stack.cell_states == stack.legend.index("base"), 0].max()) + 1

    @property
    def reach(self) -> float:
        return float(np.abs([*self.grid.corner, self.ground]).max() / min(self.cell))


def grid_axes(turn: float) -> Points:
    """Return the rotated x and y axes, as rows."""
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.array([[cos, sin], [-sin, cos]])


def _longest_edges(lines: "BaseGeometry") -> Points:
    """Return the few longest edges of `lines`, as `(edges, 2 ends, xy)`."""
    import shapely

    points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    edges = np.stack([points[:-1], points[1:]], axis=1)[line[:-1] == line[1:]]
    order = np.argsort(-np.hypot(*(edges[:, 1] - edges[:, 0]).T), kind="stable")
    return np.asarray(edges[order[:SIDES_TRIED]])


def side_turns(edges: Points) -> list[float]:
    """Return the sides' directions, within 45° of the x axis, longest total length first."""
    sides = edges[:, 1] - edges[:, 0]
    angles = 45 - (45 - np.degrees(np.arctan2(sides[:, 1], sides[:, 0]))) % 90
    order = np.argsort(-np.hypot(*sides.T).round(6), kind="stable")
    _, first, which = np.unique(angles[order].round(1), return_index=True, return_inverse=True)
    frontage = np.bincount(which, np.hypot(*sides[order].T))
    return list(angles[order][first][np.argsort(-frontage, kind="stable")][:SIDES_TRIED].tolist())


def _best_grid(
    room: "BaseGeometry", turn: float, cell: float, walls: Points, through: Points | None
) -> tuple[Mask, Points]:
    """Return the cells within `room` at the best of several shifts, and their first corner.

    A cell that stands against one of `walls` counts for more.
    """
    import shapely

    to_cells = grid_axes(turn).T / [cell, -cell]
    room = shapely.transform(room, lambda points: points @ to_cells)
    shapely.prepare(room)
    low, high = np.reshape(room.bounds, (2, 2))
    columns, rows = np.ceil(high - low).astype(int).tolist()
    require_within(columns * rows, MAX_GRID_CELLS, "cells around the site", "divide the site")
    y, x = np.indices((rows, columns))
    shifts = [
        [spare / 2, spare * 0.01, spare * 0.99, (1 + spare) / 2] for spare in (high - low) % 1
    ]
    walls = walls @ to_cells
    for wall in walls:
        axis = int(np.ptp(wall, axis=0).argmin())
        ends = wall[:, axis].min() - 1e-4, wall[:, axis].max() + 1e-4
        shifts[axis] += [(end - low[axis]) % 1 for end in ends]
    if through is not None:
        shifts = [[shift] for shift in (through @ to_cells - low) % 1]
    party = shapely.MultiLineString(list(walls))
    options = []
    for start in low + np.array(list(product(*shifts))):
        left, top = x + start[0], y + start[1]
        fits = shapely.contains_xy(room, left + 0.5, top + 0.5)
        left, top = left[fits], top[fits]
        fits[fits] = shapely.covers(room, shapely.box(left, top, left + 1, top + 1))
        score = float(fits.sum())
        if len(walls):
            gaps = shapely.distance(party, shapely.points(left + 0.5, top + 0.5)) - 0.5
            score += FLUSH * np.clip(1 - 4 * gaps[gaps > -1e-6], 0, 1).sum()
        options.append((score, fits, start))
    _, fits, start = max(options, key=lambda option: option[0])
    if fits.any():
        first, last = np.argwhere(fits).min(axis=0), np.argwhere(fits).max(axis=0) + 1
        fits, start = fits[first[0] : last[0], first[1] : last[1]], start + first[::-1]
    return fits, start * [cell, -cell] @ grid_axes(turn)
