"""The transform of a grid that lies over a surface, and its rows in the report."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry as Region

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.wording import counted
from voxelife.geometry.flattening.open_mesh import ROOF
from voxelife.geometry.meshes.half_edges import unit
from voxelife.geometry.placement.surface_grid import SurfaceGrid
from voxelife.geometry.placement.transform import (
    ROW_PITCH,
    GridTransform,
    Points,
    grid_to_xyz,
    plan_box,
)
from voxelife_exporters.model import Model

SAFE_BEND = 0.002  # see `SurfaceGrid.tightest`; up to here, triangles stay apart as on a plane
VISIBLE_STRETCH = 2.0
VIEW_STEP = 15  # degrees; a wall that nearly follows an axis is seen as if it did
GROUND_SLOPE = 0.2
LOW_ROOF = 0.25  # rise over span; a flatter roof that is off the ground rests on all its edges


@dataclass(frozen=True, eq=False, kw_only=True)
class SurfaceTransform(GridTransform):
    """Columns run across the surface, layers up it, and rows from its back to its front."""

    grid: SurfaceGrid

    def places(self, points: NDArray[np.number]) -> Points:
        """Return the surface's column and layer at each grid point."""
        return (grid_to_xyz(points, self.stack) + self._shift)[:, ::2]

    @cached_property
    def _shift(self) -> Points:
        """From `grid_to_xyz` to the surface's columns and layers, with y = 0 on the surface."""
        x, y = plan_box(self.stack)[0]
        return np.array([(self.grid.columns - 1) / 2 - x, -y, self.stack.floor])

    def _mapped(self, points: Points, knots: Points | None) -> Points:
        points += self._shift
        pitch = self.cell[1] / ROW_PITCH[self.stack.lattice]
        return self.grid.points(points[:, ::2], points[:, 1] * pitch)

    def _layers_at(self, points: Points) -> Points:
        return self.grid.nearest(points)[:, 1] - self.stack.floor

    @property
    def reach(self) -> float:
        return float(np.abs(self.grid.chart.net - self.grid.origin).max() / min(self.cell))

    @property
    def outline(self) -> Region:
        return translate(self.grid.outline, -self._shift[0], -self._shift[2])

    @property
    def most_sag(self) -> float:
        return self.grid.tightest[0] / 8

    @property
    def may_cross(self) -> bool:
        return self.grid.tightest[0] > SAFE_BEND

    def shares(self, points: NDArray[np.number]) -> Points:
        return np.asarray((self.places(points) + 0.5) / self.grid.sites.shape[::-1])

    def holds_bars(self, ends: Points) -> NDArray[np.bool_]:
        along = np.linspace(ends[:, 0], ends[:, 1], 7, axis=1)[:, 1:-1] - self.offset
        return np.asarray(self.grid.holds(along.reshape(-1, 3)).reshape(len(ends), -1).all(axis=1))

    def nodes(self) -> Points:
        """Move the cells along an edge onto it, so that their bars follow the edge."""
        shifts = np.insert(self._to_edge[:, ::-1], 1, 0, axis=1)
        return self.to_world(self.stack.cells + shifts)

    def feet(self) -> NDArray[np.bool_] | None:
        """Return the cells on the edges that meet the ground, or all around a low, raised roof."""
        grid, cell, moves = self.grid, max(self.cell[::2]), self._to_edge
        if not (is_edge := moves.any(axis=1)).any():
            return None
        places = self.places(self.stack.cells)
        points, normals = grid.points(places + moves), grid.normals(places)
        rises = points[:, 2] - points[is_edge, 2].min()
        is_roof = abs(normals[:, 2].mean()) > ROOF
        is_raised = points[is_edge, 2].min() + grid.origin[2] > 2 * cell
        if is_roof and is_raised and rises[is_edge].max() < LOW_ROOF * np.ptp(points, axis=0).max():
            return np.asarray(is_edge)
        # The ground may slope a little: a foot is an edge that is low, about level, and beneath.
        outward = unit(points - grid.points(places))
        is_level = np.abs(np.cross(outward, normals)[:, 2]) < GROUND_SLOPE
        is_low = is_level & (outward[:, 2] < 0) & (rises < GROUND_SLOPE * rises.max())
        return np.asarray(is_edge & (is_low | (rises < cell / 4)))

    @cached_property
    def _to_edge(self) -> Points:
        """For each cell, the way to the outline in columns and layers; 0 if it is not beside it."""
        grid, places = self.grid, self.places(self.stack.cells)
        sites = np.floor(places + 0.49).clip(0, [grid.columns - 1, grid.layers - 1]).astype(int)
        outer, moves = grid.edge[sites[:, 1], sites[:, 0]], np.zeros(places.shape)
        lines = shapely.shortest_line(shapely.points(sites[outer]), grid.outline.boundary)
        moves[outer] = np.diff(shapely.get_coordinates(lines), axis=0)[::2]
        for site, corner in grid.corners.items():
            moves[(sites == site).all(axis=1)] = corner - site
        return moves


@dataclass(frozen=True)
class SurfaceFit(Attachment):
    """How well the grid fits the surface, and which way it faces."""

    grid: SurfaceGrid
    is_merged: bool  # its rows, into one

    @cached_property
    def _front(self) -> Points:
        return np.asarray(unit(self.grid.normals(self.grid.probes).mean(axis=0)[None])[0])

    def added_to(self, model: Model) -> Model:
        """Turn the camera and its light, so that their azimuths count from a wall's front."""
        (x, y, z), view = self._front.tolist(), model.view
        if self.grid.chart.is_tube or abs(z) > ROOF:
            return model
        turn = VIEW_STEP * round(np.degrees(np.arctan2(x, -y)) / VIEW_STEP)
        sun = view.sun and (view.sun[0] + turn, view.sun[1])
        return replace(model, view=replace(view, azimuth=view.azimuth + turn, sun=sun))

    def summary(self) -> Summary:
        grid = self.grid
        places = np.concatenate([grid.probes, grid.probes + 0.49])  # a fold may lie between two
        places = places[shapely.intersects_xy(grid.outline, places)]
        sides = np.stack(grid.sides(places), axis=2) / grid.cell[::2]
        longest, shortest = np.linalg.svd(sides, compute_uv=False).T
        stretches = np.maximum(longest, 1 / shortest)
        stretch, worst = float(stretches.max()), places[stretches.argmax()]
        axis = int(np.abs(self._front).argmax())
        facing = f"{'−+'[int(self._front[axis] > 0)]}{'xyz'[axis]}"
        kind = "tube" if grid.chart.is_tube else f"sheet that faces {facing}"
        where = f", at {grid.text(worst)}" if stretch >= 1.005 else ""
        rows = counted(grid.rows, "row") + " merged into one" * (self.is_merged and grid.rows > 1)
        text = (
            f"a {kind}, in {counted(grid.columns, 'column')} and {rows}; "
            f"the worst stretch of a cell is {stretch:.2f}×{where}"
        )
        values = {
            "kind": "tube" if grid.chart.is_tube else "sheet",
            "columns": grid.columns,
            "rows": grid.rows,
            "layers": grid.layers,
            "stretch": stretch,
            "stretch_at": (grid.points(worst[None])[0] + grid.origin).tolist(),
            "aspect": float((longest / shortest).max()),
        }
        advice = "the cells differ much in size; split the surface and build each part to even them"
        return Summary(
            (("Surface", text),), {"surface": values}, (advice,) * (stretch > VISIBLE_STRETCH)
        )
