"""Splits a piece that is too large for the sheet, with joints away from those of the slice below.

Each step tries a few dozen straight cuts, and takes the one with the lowest cost.
"""

import numpy as np
import shapely
from shapely import LineString, MultiLineString, Polygon
from shapely.geometry.base import BaseGeometry

from voxelife.fabrication.drawings.sheets.stock import Stock, direction_of, turned
from voxelife.geometry.shapely_parts import Shapes, lines_of, polygons_of

WIDEST_HOLLOW = 400  # mm; a piece that curves around a wider space would waste most of a sheet
DIRECTIONS = np.radians([0, 45, 90, 135])  # of a cut, from a side of the piece's rectangle
POSITIONS = np.linspace(0.26, 0.74, 9)  # of a cut, as shares of the way across the piece
LAP = 0.1  # how far a joint should be from one below, as a share of the piece or the sheet
SLIVER = 0.04  # a part with less than this share of its piece's area
# Costs, as shares of a sheet
PART, SLIVER_COST = 0.06, 0.2
UNEVEN = 0.03  # of a part's squared length in sheets, which is least if the parts are equal
JOINT = 0.08  # of a joint as long as the piece is wide, so that a square one is preferred
STACKED = 1.0  # of a joint that lies directly over another


def split(
    piece: Polygon, stock: Stock, below: MultiLineString
) -> tuple[list[Polygon], list[LineString]]:
    """Return parts of `piece` that fit the sheet, and their joints. `below` are joints to avoid."""
    parts, joints, waiting = [], list[LineString](), [piece]
    while waiting:
        part = waiting.pop()
        if stock.turns_for(part) and not (stock.nests and _is_wasteful(part, stock)):
            parts.append(part)
        else:
            halves, line = _best_cut(part, stock, below)
            waiting.extend(polygons_of(shapely.intersection(part, halves)))
            joints.extend(lines_of(part & line))
    return parts, joints


def _is_wasteful(piece: Polygon, stock: Stock) -> bool:
    """Return whether a circle of `WIDEST_HOLLOW` fits in a hole or a bay of `piece`."""
    hull, widest = piece.convex_hull, WIDEST_HOLLOW * stock.millimetre
    if hull.area - piece.area < np.pi * widest**2 / 4:
        return False
    radii = shapely.maximum_inscribed_circle(polygons_of(hull - piece), widest / 50)
    return bool((shapely.length(radii) > widest / 2).any())


def _best_cut(piece: Polygon, stock: Stock, below: MultiLineString) -> tuple[Shapes, LineString]:
    """Return the rectangles on the two sides of the best cut, and the line between them."""
    width = 2 * piece.area / piece.length  # on average
    rough = piece.simplify(width / 4)
    corners, cuts = shapely.get_coordinates(piece.convex_hull), []
    reach = float(np.ptp(corners, axis=0).max())
    for angle in direction_of(piece) + DIRECTIONS:
        points = turned(corners, -angle)
        low, high = points.min(axis=0), points.max(axis=0)
        (left, bottom), (right, top) = low - reach, high + reach
        for x in low[0] + POSITIONS * (high[0] - low[0]):
            # Both halves share the line's two ends exactly, so that no gap opens between them.
            ends = [[x, bottom], [x, top]]
            sides = [[*ends, [side, top], [side, bottom]] for side in (left, right)]
            rings = turned(np.array(sides), angle)
            cuts.append((np.asarray(shapely.polygons(rings)), LineString(rings[0, :2])))
    lap = LAP * min(reach, stock.room.max())
    return min(
        cuts,
        key=lambda cut: (
            _cost_of_parts(polygons_of(shapely.intersection(rough, cut[0])), stock)
            + _cost_of_joint(rough & cut[1], width, below, lap)
        ),
    )


def _cost_of_parts(parts: Shapes, stock: Stock) -> float:
    """Return the material that the parts take up, plus a cost for each that they will become."""
    boxes = shapely.oriented_envelope(parts)
    mean = shapely.length(boxes) / 4  # of a box's sides; with its area, that gives both of them
    spread = np.sqrt(np.maximum(mean**2 - shapely.area(boxes), 0))
    sizes = np.column_stack([mean - spread, mean + spread]) / np.sort(stock.room)
    areas = shapely.area(parts)
    return float(
        shapely.area(shapely.convex_hull(parts)).sum() / stock.room.prod()
        + PART * np.ceil(sizes).prod(axis=1).sum()
        + SLIVER_COST * (areas < SLIVER * areas.sum()).sum()
        + UNEVEN * np.square(sizes[:, 1]).sum()
    )


def _cost_of_joint(joint: BaseGeometry, width: float, below: MultiLineString, lap: float) -> float:
    cost = JOINT * joint.length / width
    if not below.is_empty and not joint.is_empty:
        points = shapely.points(shapely.get_coordinates(joint.segmentize(lap)))
        cost += STACKED * np.maximum(1 - shapely.distance(points, below) / lap, 0).mean()
    return float(cost)
