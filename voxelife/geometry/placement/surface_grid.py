"""The `SurfaceGrid`: a surface with a thickness, divided into sites."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.interpolate import NdBSpline
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree
from shapely.affinity import affine_transform, translate
from shapely.geometry.base import BaseGeometry as Region

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_SAMPLES_ACROSS
from voxelife.core.wording import figure
from voxelife.geometry.flattening.chart import Chart, knots
from voxelife.geometry.meshes.half_edges import dots, unit
from voxelife.geometry.meshes.mending import point_text
from voxelife.geometry.placement.transform import Points, Triple, origin_for

Flags = NDArray[np.bool_]

OVERHANG = 0.4  # cells by which a form may reach past the faces of the grid
LEAST_VOLUME = 0.15  # of a cell, on the inside of a bend
EASINGS = (0, 0.25, 0.5, 1, 1.5, 2.5)  # widths over which the rows may fan out, in half depths
WIDEST_EASING = 50  # spans of the spline; the net is padded by four times the easing
CORNER = 0.77  # the cosine of the least turn of an outline that is a corner
INSET = 0.05  # cells; a site nearer than this to the outline is not on the surface
MOST_PROBES = 40_000
SLACK = 0.3  # cells; a straight bar along a curved edge lies this far outside it at most
CURE = "use a smaller placement.thickness and placement.cell"


@dataclass(frozen=True, eq=False)
class SurfaceGrid:
    """A place on it is a column and a layer. Site (0, 0) is at the lower left, from the front."""

    chart: Chart
    columns: int
    rows: int
    layers: int
    thickness: float

    @property
    def cell(self) -> Triple:
        width, height = self.chart.size
        return width / self.columns, self.thickness / self.rows, height / self.layers

    @cached_property
    def origin(self) -> Points:
        """What its points are relative to. A thin plate needs its own origin sooner."""
        net = self.chart.net
        middle = net.mean(axis=(0, 1))
        if np.abs(net).max() > MAX_SAMPLES_ACROSS / 2 * min(self.cell):
            return np.asarray(middle.round() + 0.0)
        return origin_for(middle, float(np.ptp(net, axis=(0, 1)).max()))

    @cached_property
    def outline(self) -> Region:
        width, _, height = self.cell
        return affine_transform(self.chart.outline, [1 / width, 0, 0, 1 / height, -0.5, -0.5])

    @cached_property
    def sites(self) -> Flags:
        """Which [layer, column] have their centre on the surface."""
        return self.within(self.outline.buffer(-INSET))

    def within(self, region: Region) -> Flags:
        """Return which [layer, column] have their centre in a region of the plane."""
        layers, columns = np.ogrid[: self.layers, : self.columns]
        shapely.prepare(region)
        return np.asarray(shapely.contains_xy(region, columns, layers))

    @cached_property
    def edge(self) -> Flags:
        """Which `sites` are next to the outer edge or to a window."""
        inside = np.pad(self.sites, 1)
        if self.chart.is_tube:
            inside[:, [0, -1]] = inside[:, [-2, 1]]
        is_inner = inside[2:, 1:-1] & inside[:-2, 1:-1] & inside[1:-1, 2:] & inside[1:-1, :-2]
        for column, layer in self.corners:
            is_inner[layer, column] = False
        return np.asarray(self.sites & ~is_inner)

    def sites_and_edge(self, row_shift: float) -> tuple[Flags, Flags]:
        """Return `sites` and `edge` as [layer, row, column], less those shifted off the surface.

        On a hexagonal lattice, each row lies `row_shift` columns along from the one before.
        """
        sites = self.sites[:, None].repeat(self.rows, axis=1)
        if row_shift:
            inner = self.outline.buffer(-INSET)
            for row in range(self.rows):
                sites[:, row] &= self.within(
                    translate(inner, row_shift * (self.rows / 2 - 0.5 - row))
                )
        is_between = np.roll(sites, 1, axis=2) & np.roll(sites, -1, axis=2)
        return sites, sites & (self.edge[:, None] | ~is_between)

    @cached_property
    def corners(self) -> dict[tuple[int, int], Points]:
        """The sharp corners of the outline, by the column and layer of the site within each."""
        found = {}
        polygons = shapely.get_parts(shapely.orient_polygons(self.outline.simplify(0.02)))
        for ring in shapely.get_rings(polygons):
            points = shapely.get_coordinates(ring)
            after = unit(np.diff(points, axis=0))
            before = np.roll(after, 1, axis=0)
            inward = unit(before + after) @ [[0, 1], [-1, 0]]
            for n in np.flatnonzero(dots(before, after) < CORNER):
                x, y = np.rint(points[n] + 0.7 * inward[n]).astype(int).tolist()
                if 0 <= x < self.columns and 0 <= y < self.layers and self.sites[y, x]:
                    found[x, y] = points[n]
        return found

    def points(self, places: Points, depths: Points | float = 0.0) -> Points:
        """Return the world points at these columns and layers, `depths` behind the surface."""
        return self._points(self._spline, places, depths)

    def normals(self, places: Points) -> Points:
        """Return the direction in which the front faces."""
        return unit(np.cross(*self.sides(places)))

    def sides(self, places: Points) -> tuple[Points, Points]:
        """Return the vectors across and up the cells at these places."""
        across, up = (self.points(places + x) - self.points(places - x) for x in np.eye(2) / 2)
        return across, up

    def nearest(self, points: Points) -> Points:
        """Return the place of the surface that is nearest to each world point."""
        places = self.probes[self._probe_tree.query(points)[1]]
        gaps, sides = points - self.points(places), np.stack(self.sides(places), axis=1)
        return np.asarray(places + dots(sides, gaps[:, None]) / dots(sides, sides))

    def holds(self, points: Points) -> Flags:
        """Return which world points lie within the thickness and the outline, or very nearly."""
        places = self.nearest(points)
        depths = np.linalg.norm(points - self.points(places), axis=1)
        is_near = depths <= max(self.thickness, *self.cell[::2]) / 2
        return np.asarray(is_near & shapely.dwithin(self.outline, shapely.points(places), SLACK))

    def text(self, place: Points) -> str:
        """Return the x, y, z of a place, to a tenth of a cell."""
        digits = 1 - int(np.log10(min(self.cell)) // 1)
        return point_text((self.points(place[None])[0] + self.origin).round(digits))

    @cached_property
    def probes(self) -> Points:
        """The places of the sites, or of an even sample of them."""
        places = np.argwhere(self.sites)[:, ::-1]
        stride = int(np.sqrt(len(places) / MOST_PROBES)) + 1
        is_kept = (places % stride == 0).all(axis=1) | self.edge[self.sites]
        return np.asarray(places[is_kept], float)

    @cached_property
    def _probe_tree(self) -> "KDTree":
        return KDTree(self.points(self.probes))

    @cached_property
    def tightest(self) -> tuple[float, Points]:
        """The greatest change of a cell's sides from one cell to the next, and its place."""
        probes, changes = self.probes, []
        for depth in -self._reach, self._reach:
            for step in np.eye(2):
                a, b, c = (self.points(probes + way * step, depth) for way in (-1, 0, 1))
                changes.append(np.linalg.norm(a - 2 * b + c, axis=1))
        most = np.max(changes, axis=0)
        return float(most.max() / min(self.cell)), probes[most.argmax()]

    def require_room(self) -> None:
        """Raise if the grid folds, or if two parts of it meet."""
        volume, place = self._least_volume(self._spline)
        if volume < LEAST_VOLUME:
            raise InputError(
                f"the surface bends too tightly at {self.text(place)} for a thickness of "
                f"{figure(self.thickness)}; {CURE}, or ease the bend"
            )
        width, _, height = self.cell
        # A sample that is about as fine as the gap that is looked for
        stride = max(int(self._reach / max(width, height)), 1)
        places = self.probes[(self.probes % stride == 0).all(axis=1)]
        points = self.points(places)
        one, other = KDTree(points).query_pairs(2 * self._reach, output_type="ndarray").T
        steps = np.abs(places[one] - places[other])
        if self.chart.is_tube:
            steps[:, 0] = np.minimum(steps[:, 0], self.columns - steps[:, 0])
        gaps = points[one] - points[other]
        is_far = np.hypot(*(steps * [width, height]).T) > 8 * self._reach + 4 * max(width, height)
        one, gaps = one[is_far], gaps[is_far]
        # Two edges may come side by side, as at a slit, but two faces may not.
        through = np.abs(dots(gaps, self.normals(places[one]))) if len(one) else np.empty(0)
        meets = dots(gaps, gaps) - through**2 < 0.5 * width * height
        if meets.any():
            raise InputError(
                f"the surface comes so near itself at {self.text(places[one[meets][0]])} that the "
                f"form would pass through itself; {CURE}, or move those parts apart"
            )

    @property
    def _reach(self) -> float:
        return self.thickness / 2 + OVERHANG * self.cell[1]

    @property
    def _spacing(self) -> Points:
        """The length of the spline's spans, up and across."""
        return np.asarray(self.chart.size[::-1] / (np.array(self.chart.net.shape[:2]) - 3))

    @cached_property
    def _spline(self) -> NdBSpline[np.float64]:
        """The surface, and the direction of the rows. They fan out around a fold if they must."""
        best: tuple[float, Any] = -np.inf, None
        for easing in EASINGS:
            if easing * self._reach > WIDEST_EASING * self._spacing.min():
                break
            spline = self._eased(easing * self._reach)
            best = max(best, (self._least_volume(spline)[0], spline), key=lambda pair: pair[0])
            if best[0] > 3 * LEAST_VOLUME:
                break
        return best[1]  # type: ignore[no-any-return]

    def _eased(self, width: float) -> NdBSpline[np.float64]:
        """Return a spline whose rows are blended over `width`, with its folds slightly rounded."""
        net, across = self.chart.net - self.origin, min(self.cell[::2])
        spans, spacing = np.array(net.shape[:2]) - 3, self._spacing
        pad = int(4 * width / spacing.min()) + 2
        if self.chart.is_tube:
            net = np.pad(net[:, :-3], [(0, 0), (pad, pad + 3), (0, 0)], "wrap")
        sides = [(pad, pad), (0, 0) if self.chart.is_tube else (pad, pad), (0, 0)]
        net = np.pad(net, sides, "reflect", reflect_type="odd")
        up, along = np.gradient(gaussian_filter(net, (*(width / spacing), 0)), axis=(0, 1))
        net = gaussian_filter(net, (*(min(width, across / 2) / spacing), 0))
        both = np.dstack([net, unit(np.cross(up, along))])[pad:-pad, pad:-pad]
        return NdBSpline(tuple(map(knots, spans)), both, 3)

    def _points(self, spline: Any, places: Points, depths: Points | float) -> Points:
        shares = ((places + 0.5) / [self.columns, self.layers])[:, ::-1]
        if self.chart.is_tube:
            shares[:, 1] %= 1
        held = shares.clip(0, 1)
        both = spline(held)
        for axis, slope in enumerate([(1, 0), (0, 1)]):  # it runs straight on past its rectangle
            if len(past := np.flatnonzero(excess := shares[:, axis] - held[:, axis])):
                both[past] += excess[past, None] * spline(held[past], nu=slope)
        return np.asarray(both[:, :3] + unit(both[:, 3:]) * np.reshape(depths, (-1, 1)))

    def _least_volume(self, spline: Any) -> tuple[float, Points]:
        """Return the least share of its volume that a cell keeps at either face, and where."""
        places = np.concatenate([self.probes + 0.25, self.probes - 0.25])
        middle, across, up = (
            [self._points(spline, places + step, depth) for depth in (0, 1)]
            for step in ([0, 0], [0.25, 0], [0, 0.25])
        )
        back = middle[1] - middle[0]
        a, b = across[0] - middle[0], up[0] - middle[0]
        da, db = across[1] - middle[1] - a, up[1] - middle[1] - b
        volumes = [
            dots(np.cross(b + d * db, a + d * da), back) for d in (-self._reach, self._reach)
        ]
        shares = np.min(volumes, axis=0) / np.linalg.norm(np.cross(a, b), axis=1).clip(1e-300)
        return float(shares.min()), places[shares.argmin()]
