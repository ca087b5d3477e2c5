"""Nests shapes on sheets by the skyline method.

A sheet is divided into columns, and remembers how far down each is filled. A shape slides up until
its own profile meets that skyline, so curved pieces lie in each other like spoons.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view
from shapely import Polygon

from voxelife.fabrication.drawings.sheets.stock import Stock, turned
from voxelife_exporters.model.drawing import Line

COLUMNS = 512
OPEN_SHEETS = 24  # no more are tried for a shape, so that time stays linear
RETRY = 0.85  # a sheet that had no room for a shape is tried again for this share of its area
SLACK = 1e-9  # of a sheet, for rounding


class Place(NamedTuple):
    """Where a shape goes: it is turned about the origin, and then shifted."""

    sheet: int
    angle: float
    shift: Line

    def of(self, points: Line) -> Line:
        return turned(points, self.angle) + self.shift


class Contour(NamedTuple):
    """A turned shape, as the depths of its top and bottom in each column below its corner."""

    angle: float
    corner: Line  # the upper left one of its bounding box
    tops: Line
    bottoms: Line


@dataclass
class Skyline:
    sheet: int
    depths: Line = field(default_factory=lambda: np.zeros(COLUMNS))
    refused: float = np.inf  # the area of the last shape that it had no room for

    def best_place(self, profile: Contour, height: float) -> tuple[float, int, float]:
        """Return the cost, column and depth of the best place. With none, the cost is infinite."""
        windows = sliding_window_view(self.depths, len(profile.tops))
        depths = np.maximum((windows - profile.tops).max(axis=1), 0)
        trapped = depths + profile.tops.mean() - windows.mean(axis=1)
        costs = depths + profile.bottoms.mean() + trapped
        costs[depths + profile.bottoms.max() > height * (1 + SLACK)] = np.inf
        column = int(costs.argmin())
        return costs[column], column, depths[column]

    def fill(self, column: int, bottoms: Line, margin: int) -> None:
        """Fill down to `bottoms` from `column` on, and `margin` columns further on each side."""
        filled = np.zeros(COLUMNS + 2 * margin)
        filled[column + margin :][: len(bottoms)] = bottoms
        widened = sliding_window_view(filled, 2 * margin + 1).max(axis=1)
        self.depths = np.maximum(self.depths, widened)


def nest(shapes: Iterable[tuple[Polygon, Sequence[float]]], stock: Stock) -> Iterator[Place]:
    """Yield a place for each shape, at one of its angles. It must fit a sheet at all of them."""
    width, height = stock.usable
    step, skylines, count = width / COLUMNS, list[Skyline](), 0
    margin = min(int(np.ceil(stock.gap / step)), COLUMNS)
    for shape, angles in shapes:
        ring, area = shapely.get_coordinates(shape.exterior.segmentize(step)), shape.area
        profiles = [_profile(ring, angle, step) for angle in angles]
        for skyline in (*(x for x in skylines if area < RETRY * x.refused), Skyline(count)):
            places = [(*skyline.best_place(one, height), one) for one in profiles]
            cost, column, depth, profile = min(places, key=lambda place: place[0])
            if cost < np.inf:
                break
            skyline.refused = area
        skyline.fill(column, depth + profile.bottoms + stock.gap, margin)
        if skyline.sheet == count:
            if len(skylines) == OPEN_SHEETS:
                del skylines[int(np.argmax([x.depths.sum() for x in skylines]))]
            skylines.append(skyline)
            count += 1
        corner = np.array([stock.gap + column * step, stock.height - stock.gap - depth])
        yield Place(skyline.sheet, profile.angle, corner - profile.corner)


def _profile(ring: Line, angle: float, step: float) -> Contour:
    """Return the profile of a closed `ring`, whose edges are no longer than a column is wide."""
    x, y = turned(ring, angle).T
    columns = np.minimum(((x - x.min()) / step).astype(int), COLUMNS - 1)
    tops, bottoms = np.full(columns.max() + 1, np.inf), np.zeros(columns.max() + 1)
    depths = y.max() - y
    for ends in columns[:-1], columns[1:]:  # an edge counts in the columns of both its ends
        np.minimum.at(tops, ends, np.minimum(depths[:-1], depths[1:]))
        np.maximum.at(bottoms, ends, np.maximum(depths[:-1], depths[1:]))
    is_skipped = np.isinf(tops)  # by rounding, when an edge is exactly one column long
    tops[is_skipped], bottoms[is_skipped] = 0, depths.max()
    return Contour(angle, np.array([x.min(), y.max()]), tops, bottoms)
