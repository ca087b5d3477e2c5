"""Curves and points from a CAD drawing, as cells."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.pattern import Pattern
from voxelife.core.stack import Lattice
from voxelife.core.wording import significant
from voxelife.engines.patterns.points import SAMPLE, TOLERANCE
from voxelife.geometry.cad.curves import read_drawing
from voxelife.geometry.cad.drawn import Points, size_of
from voxelife.geometry.cad.planes import check_level
from voxelife.geometry.cad.regions import enclosed_region
from voxelife.geometry.placement.scale import round_digits, triple
from voxelife.geometry.placement.transform import ROW_PITCH, ROW_SHIFT, Triple
from voxelife_exporters.model.drawing import is_closed

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

DEFAULT_ACROSS = 48  # cells across a drawing, if no cell size is given
FEWEST_ACROSS = 8  # cells across curves, below which a few points are marks and not a grid
MAX_SITES = 30_000_000
ADVICE = "set a larger placement.cell"
BUMP = 0.04  # in cells: a bump lower than this is no band
MITRE_LIMIT = 8  # a tip sharper than about 14° is a band, and a blunter one is a corner
# The rows and columns from a site to its neighbours, one for each direction.
STEPS = {"square": [(0, 1), (1, 0)], "hexagonal": [(0, 1), (1, 0), (1, 1)]}

Sites = NDArray[np.int64]  # (n, 3) as z, y, x


class Sketch(NamedTuple):
    curves: list[Points]
    points: Points

    @property
    def vertices(self) -> Points:
        return np.concatenate([*self.curves, self.points])


@dataclass(frozen=True, eq=False)
class DrawingGrid:
    """A grid of cells in world coordinates."""

    origin: Points  # the middle of the underside of site 0, 0, 0
    cell: Triple
    lattice: Lattice = "square"

    @classmethod
    def under(
        cls, seed: Sketch, bounds: Points, cell: float | Triple | None, lattice: Lattice
    ) -> Self:
        """Make a grid with the seed's points at cell centres, or else aligned with `bounds`.

        `bounds` holds the vertices of the other drawn inputs, and may be empty.
        """
        plan = np.concatenate([seed.vertices, bounds])[:, :2]
        default = round_digits(size_of(plan) / DEFAULT_ACROSS, 2, up=True) if size_of(plan) else 1.0
        sides = triple(cell or _cell_of_points(seed, lattice) or default)
        ground = max(part[:, 2].min() for part in (seed.vertices, bounds) if len(part))
        if len(seed.points):
            return cls(np.append(seed.points[0, :2], ground), sides, lattice)
        filled = bounds if len(bounds) else np.vstack([bounds, *filter(is_closed, seed.curves)])
        is_filled = len(filled) > 0
        corner = (filled[:, :2] if is_filled else plan).min(axis=0)
        return cls(np.append(corner + is_filled * np.array(sides[:2]) / 2, ground), sides, lattice)

    def in_cells(self, points: Points) -> Points:
        """Convert world x, y, z to cell units from the origin."""
        return (points - self.origin) / self.cell

    def centres(self, sites: NDArray[np.number]) -> Points:
        """Return the x, y of these sites, in cells from the origin."""
        _, row, column = sites.T
        return np.column_stack(
            [column + ROW_SHIFT[self.lattice] * row, -ROW_PITCH[self.lattice] * row]
        )

    def to_lattice(self, points: Points) -> Points:
        """Convert each x, y, z in cells to a column, row and z, without rounding."""
        x, y, z = points.T
        row = -y / ROW_PITCH[self.lattice]
        return np.column_stack([x - ROW_SHIFT[self.lattice] * row, row, z])

    def nearest(self, points: Points) -> Sites:
        """Return the nearest site to each x, y, z in cells."""
        require_within(int(np.abs(points).max(initial=0)), MAX_SPAN, "cells across", ADVICE)
        x, y, z = points.T
        half = 0.5 + 1e-6  # a line midway between two rows must always round the same way
        row = np.floor(-y / ROW_PITCH[self.lattice] + half)
        sites = [np.floor(z + half), row, np.floor(x - ROW_SHIFT[self.lattice] * row + half)]
        return np.column_stack(sites).astype(np.int64)

    def sites_around(self, region: "BaseGeometry") -> Sites:
        """Return the 2D sites, in reading order, of the bounding box of a region in cell units."""
        left, bottom, right, top = region.bounds
        corners = self.nearest(np.array([[x, y, 0] for x in (left, right) for y in (bottom, top)]))
        shape = np.ptp(corners, axis=0) + 1
        require_within(int(shape.prod()), MAX_SITES, "cells in plan", ADVICE)
        return np.asarray(np.indices(shape.tolist()).reshape(3, -1).T + corners.min(axis=0))

    def sites_in(self, region: "BaseGeometry") -> Sites:
        """Return the 2D sites whose centres lie in a region in cell units."""
        import shapely

        if region.is_empty:
            return np.empty((0, 3), np.int64)
        sites = self.sites_around(region)
        shapely.prepare(region)
        return np.asarray(sites[shapely.intersects_xy(region, self.centres(sites))])

    def sites_along_bands(self, region: "BaseGeometry") -> Sites:
        """Return the 2D sites that keep a region connected where it is thinner than a cell.

        This is the dropout control of font rasterisers: where a band passes between the centres
        of two neighbouring cells, the nearer cell is taken.
        """
        import shapely

        if not len(bands := _thin_bands(region)):
            return np.empty((0, 3), np.int64)
        # Look a little beyond a long band, to join it to the shape that it leaves.
        reach = np.where(_extents(bands) > 1, 1, 2 * BUMP)
        middles = np.concatenate([self._dropouts(region, step) for step in STEPS[self.lattice]])
        near = shapely.STRtree(np.asarray(shapely.points(middles))).query(bands, "dwithin", reach)[
            1
        ]
        return self.nearest(np.insert(middles[np.unique(near)], 2, 0, axis=1))

    def _dropouts(self, region: "BaseGeometry", step: tuple[int, int]) -> Points:
        """Cut a region along lines of centres, and return the middles of cuts that hold none."""
        import shapely

        across = (0, 1) if step[0] else (1, 0)
        axes = self.centres(np.array([[0, *step], [0, *across]]))
        to_axes = np.linalg.inv(axes)
        box = shapely.get_coordinates(region.envelope) @ to_axes
        low, high = np.floor(box.min(axis=0)) - 1, np.ceil(box.max(axis=0)) + 1
        require_within(int((high - low).max()), 3 * MAX_SPAN, "cells across", ADVICE)
        lines = [[(low[0], line), (high[0], line)] for line in np.arange(low[1], high[1])]
        cut = region.intersection(shapely.MultiLineString(list(np.array(lines) @ axes)))
        cuts = shapely.get_parts(cut)
        cuts = cuts[shapely.length(cuts) > 0]
        ends = np.array([shapely.get_coordinates(shapely.get_point(cuts, n)) for n in (0, -1)])
        first, last = np.sort((ends @ to_axes)[..., 0], axis=0)
        return np.asarray(ends.mean(axis=0)[np.ceil(first + 1e-9) > last - 1e-9])

    def sites_of(self, seed: Sketch, *, flat: bool) -> Sites:
        """Rasterise `seed`: fill closed curves, and mark the cells under open ones and points."""
        import shapely

        curves = [self.in_cells(curve) for curve in seed.curves]
        region = enclosed_region([curve for curve in curves if _has_area(curve)])
        shapely.prepare(region)
        lines = [c for c in curves if not (_has_area(c) or _is_overshoot(c, region))]
        length = sum(np.abs(np.diff(line[:, :2], axis=0)).max(axis=1).sum() for line in lines)
        require_within(int(length), MAX_SITES // 4, "cells along curves", ADVICE)
        marks = self.in_cells(seed.points), *map(_sample_line, lines)
        sites = [self.nearest(np.concatenate(marks))]
        for part in shapely.get_parts(region):
            if part.is_empty:
                continue
            within = self.sites_in(part)
            if _extents(part) > 1:
                within = np.concatenate([within, self.sites_along_bands(part)])
            if not len(within):  # a shape too small to hold a cell's centre counts as a point
                within = self.nearest(np.array([[*part.centroid.coords[0], 0]]))
            sites.append(within)
        return np.asarray(np.concatenate(sites) * [not flat and not curves, 1, 1], np.int64)


def pattern_at(sites: Sites) -> Pattern:
    """Return the pattern with these sites. It is flat if they are on one level."""
    return Pattern.from_sites(sites if len(sites) and np.ptp(sites[:, 0]) else sites[:, 1:])


def drawn_pattern(path: Path, layer: str | None) -> Pattern:
    """Read a drawing as a flat pattern, without its world position."""
    seed = Sketch(*read_drawing(path, "mm", layer))
    check_level([*seed.curves, seed.points], path.name)
    return pattern_at(
        DrawingGrid.under(seed, np.empty((0, 3)), None, "square").sites_of(seed, flat=True)
    )


def _has_area(curve: Points) -> bool:
    """Return whether a curve is closed, and is not seen edge-on from above."""
    if not is_closed(curve):
        return False
    plan = curve[:, :2] - curve[0, :2]
    return bool(np.linalg.matrix_rank(plan, tol=1e-9 * size_of(plan)) == 2)


def _is_overshoot(line: Points, region: "BaseGeometry") -> bool:
    """Return whether a line sticks out of a region by less than half a cell."""
    import shapely

    return size_of(line[:, :2]) < 0.5 and bool(region.dwithin(shapely.LineString(line), 1e-3))


def _thin_bands(region: "BaseGeometry") -> NDArray[np.object_]:
    """Return the parts of a region that are thinner than a cell, other than its corners."""
    import shapely

    plain = region.simplify(BUMP / 4)
    core = plain.buffer(BUMP / 4 - 0.5, join_style="mitre", mitre_limit=MITRE_LIMIT)
    bands = region.difference(core.buffer(0.5 + BUMP, join_style="mitre", mitre_limit=MITRE_LIMIT))
    if bands.is_empty:
        return np.empty(0, object)
    # A corner that leads into a band belongs to it.
    thin = shapely.get_parts(region.difference(core.buffer(0.5 + BUMP, quad_segs=4)))
    return np.asarray(
        thin[np.unique(shapely.STRtree(thin).query(shapely.get_parts(bands), "intersects")[1])]
    )


def _extents(shapes: "BaseGeometry | NDArray[np.object_]") -> Points:
    """Return the longer side of each shape's bounding box."""
    import shapely

    boxes = shapely.bounds(shapes)
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).max(axis=-1))


def _sample_line(line: Points) -> Points:
    """Return points along a polyline, at most one cell apart in x and y."""
    steps = np.ceil(np.abs(np.diff(line[:, :2], axis=0)).max(axis=1)).astype(int) + 1
    spans = zip(pairwise(line), steps.tolist(), strict=True)
    return np.concatenate([np.linspace(start, end, count) for (start, end), count in spans])


def _cell_of_points(seed: Sketch, lattice: Lattice) -> float | None:
    """Return the spacing of the points, unless they are only a few marks among the curves."""
    gap = _spacing(seed.points, lattice)
    if gap and sum(map(len, seed.curves)) > len(seed.points):
        return gap if gap * FEWEST_ACROSS <= size_of(seed.vertices[:, :2]) else None
    return gap


def _spacing(points: Points, lattice: Lattice) -> float | None:
    """Return the distance between the nearest points, if all lie on a grid of that size."""
    from scipy.spatial import KDTree

    plan = np.unique((points[:, :2] - points[:1, :2]).round(9), axis=0)
    if len(plan) < 2:
        return None
    sample, norm = plan[:: len(plan) // SAMPLE + 1], np.inf if lattice == "square" else 2
    gap = significant(np.min(KDTree(plan).query(sample, k=[2], p=norm)[0]), 6)
    rows = -plan[:, 1] / gap / ROW_PITCH[lattice]
    sites = np.array([rows, plan[:, 0] / gap - ROW_SHIFT[lattice] * rows])
    return gap if np.abs(sites - sites.round()).max() <= TOLERANCE else None
