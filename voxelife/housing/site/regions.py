"""Groups of cells as polygons, in grid positions: x is the column and y the row."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from shapely.geometry.base import BaseGeometry
from shapely.geometry.polygon import orient

from voxelife.geometry.placement.transform import Points
from voxelife.geometry.shapely_parts import polygons_of
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import SIDES, Use, beside

Places = NDArray[np.intp]  # a row of array indices for each cell

BEFORE_CORE = Use.CORRIDOR, Use.SHARED  # the uses that a core has a door to


class Room(NamedTuple):
    use: Use
    number: int  # a flat's own; others are counted on each floor
    cells: Places  # (n, 2) as row, column
    region: BaseGeometry


class CellSide(NamedTuple):
    """One side of a cell."""

    floor: int
    row: int
    column: int
    side: tuple[int, int]

    def at(self, along: float, inward: float) -> Points:
        """Return the point `along` the wall from its middle, and `inward` behind it."""
        (y, x), out = self.side, 0.5 - inward
        return np.add([self.column + out * x - along * y, self.row + out * y + along * x], 0.5)


def region_of(cells: Mask | Places) -> BaseGeometry:
    """Return the union of cells, which are given as a mask or as rows and columns."""
    y, x = np.nonzero(cells) if cells.dtype == bool else cells.T
    return shapely.simplify(shapely.union_all(shapely.box(x, y, x + 1, y + 1)), 0)


def squares(cells: Mask, margin: float) -> shapely.MultiPolygon:
    """Return a separate square in each of `cells`, `margin` inside its sides."""
    y, x = np.nonzero(cells)
    boxes = shapely.box(x + margin, y + margin, x + 1 - margin, y + 1 - margin)
    return shapely.MultiPolygon(list(boxes))


def inset(region: BaseGeometry, distance: float) -> BaseGeometry:
    """Shrink `region` by `distance`. Parts that touch at a corner become separate."""
    return shapely.buffer(region, -distance, join_style="mitre")


def rings_of(region: BaseGeometry) -> list[list[Points]]:
    """Return each polygon's closed rings: the outline, anticlockwise, and then the holes."""
    polygons = map(orient, polygons_of(region))
    return [[shapely.get_coordinates(ring) for ring in shapely.get_rings(p)] for p in polygons]


def groups_of(numbers: NDArray[np.integer]) -> Iterator[tuple[int, Places]]:
    """Yield each number except 0, with the indices of its cells."""
    for number, cells in sorted(ndimage.value_indices(numbers, ignore_value=0).items()):
        yield int(number), np.column_stack(cells)


def rooms_of(scheme: Scheme, floor: int) -> Iterator[Room]:
    """Yield a floor's flats, corridors, cores, shared rooms and shops."""
    for use in (Use.FLAT, Use.CORRIDOR, Use.CORE, Use.SHARED, Use.SHOP):
        is_flat = use == Use.FLAT
        numbers = scheme.flats[floor] if is_flat else ndimage.label(scheme.uses[floor] == use)[0]
        for number, cells in groups_of(numbers):
            yield Room(use, number, cells, region_of(cells))


def walls_of(scheme: Scheme, floor: int) -> list[CellSide]:
    """Return a floor's outside walls."""
    enclosed = scheme.enclosed[floor]
    return _between(enclosed, lambda side: ~beside(enclosed, side), floor)


def doorways(scheme: Scheme, floor: int) -> list[CellSide]:
    """Return the walls with an inner door: to each flat, core and shared room."""
    uses = scheme.uses[floor]
    own = [
        CellSide(*door.cell, door.side) for door in scheme.doors.values() if door.cell[0] == floor
    ]
    stairs = _between(uses == Use.CORE, lambda s: np.isin(beside(uses, s), BEFORE_CORE), floor)
    rooms = _between(uses == Use.SHARED, lambda s: beside(uses, s) == Use.CORRIDOR, floor)
    return own + stairs + rooms


def _between(cells: Mask, faces: Callable[[tuple[int, int]], Mask], floor: int) -> list[CellSide]:
    found = ((side, np.argwhere(cells & faces(side)).tolist()) for side in SIDES)
    return [CellSide(floor, row, column, side) for side, places in found for row, column in places]
