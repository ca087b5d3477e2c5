"""Braces that hold up every cell at a steep angle, and the plate that they stand on."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.placement.transform import Points

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Geometry

CANDIDATES = (24, 200, 1500)  # nearest cells to look among, for those still without a brace
STEADY = 0.12  # of its height: how far the plate reaches around the centre of mass
ROUND = 0.85  # a plan that fills this share of the circle around it is taken to be round


def brace_feet(cells: Points, slope: float, bed: float, anchors: Points | None = None) -> Points:
    """Return where each cell's brace starts: the nearest cell steeply below it, or the bed.

    `slope` is the most that a brace may run sideways for each unit that it rises. A brace may
    also start at one of the `anchors`.
    """
    from scipy.spatial import KDTree

    feet = np.column_stack([cells[:, :2], np.full(len(cells), bed)])
    starts = cells if anchors is None else np.vstack([cells, anchors])
    tree, waiting = KDTree(starts), np.arange(len(cells))
    for count in CANDIDATES:
        count = min(count, len(starts))
        unmet = []
        for some in np.array_split(waiting, len(waiting) * count // 1_000_000 + 1):
            gaps, near = (np.reshape(a, (len(some), count)) for a in tree.query(cells[some], count))
            drops, heights = cells[some, 2:] - starts[near, 2], cells[some, 2] - bed
            steep = (drops > 0) & (gaps <= drops * np.hypot(1, slope))
            steep &= gaps <= 2 * heights[:, None]  # otherwise the bed is the better start
            met = steep.any(axis=1)
            feet[some[met]] = starts[near[met, steep[met].argmax(axis=1)]]
            unmet.append(some[~met & (gaps[:, -1] < 2 * heights)])
        waiting = np.concatenate(unmet)
        if not len(waiting):
            break
    return feet


@dataclass(frozen=True)
class BasePlate:
    """A convex plate, with a hole if the form is hollow all the way up."""

    outline: Points
    middle: Points
    hole: float  # its radius; 0 for none

    @classmethod
    def under(
        cls, cells: Points, feet: NDArray[np.floating], skin: NDArray[np.floating], margin: float
    ) -> Self:
        """Return a plate around the `feet` and the centre of mass. `skin` is surface points."""
        import shapely

        middle = (skin[:, :2].min(axis=0) + skin[:, :2].max(axis=0)) / 2
        clear = float(np.hypot(*(skin[:, :2] - middle).T).min())
        reach = STEADY * np.ptp(skin[:, 2]) + margin
        centre = shapely.Point(cells[:, :2].mean(axis=0)).buffer(reach)
        outline = (shapely.MultiPoint(feet[:, :2]).convex_hull.buffer(margin) | centre).convex_hull
        # A hole must leave the plate a rim all the way around.
        point = shapely.Point(middle)
        room = outline.boundary.distance(point) * outline.contains(point)
        hole = min(clear, room - 1.5 * margin)
        return cls(shapely.get_coordinates(outline), middle, hole if hole > margin else 0.0)

    def depths(self, x: Points, y: Points) -> NDArray[np.float64]:
        """Return how far inside the plate each point of the grid `x` by `y` lies, in plan."""
        x, y = x[:, None], y[None, :]
        depths = np.hypot(x - self.middle[0], y - self.middle[1]) - self.hole
        depths = depths if self.hole else np.full_like(depths, np.inf)
        for start, side in zip(self.outline[:-1], np.diff(self.outline, axis=0), strict=True):
            # The outline runs clockwise.
            inward = ((x - start[0]) * side[1] - (y - start[1]) * side[0]) / np.hypot(*side)
            depths = np.minimum(depths, inward)
        return np.asarray(depths)


def plate_for_braces(
    cells: Points,
    feet: NDArray[np.floating],
    skin: NDArray[np.floating],
    margin: float,
    foot: "Geometry | None",
) -> BasePlate | None:
    """Return the plate of a support-free form, which is a circle if the form's foot is round.

    There is none if the `foot` of the finish, such as a liner's floor, does the plate's job.
    """
    import shapely

    centre = shapely.Point(cells[:, :2].mean(axis=0))
    is_steady = foot and foot.convex_hull.covers(centre.buffer(STEADY * np.ptp(skin[:, 2])))
    if foot and is_steady and foot.buffer(margin / 4).covers(shapely.MultiPoint(feet[:, :2])):
        return None
    plate = BasePlate.under(cells, feet, skin, margin)
    outline = shapely.Polygon(plate.outline)
    plan = foot.convex_hull if foot and foot.convex_hull.covers(centre) else outline
    if plan.area < ROUND * (circle := shapely.minimum_bounding_circle(plan)).area:
        return plate
    disc = circle.centroid.buffer(circle.centroid.hausdorff_distance(outline), quad_segs=32)
    return replace(plate, outline=shapely.get_coordinates(disc))
