"""Every place where a room of a usable shape could lie against the spine."""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.housing.layout.floor_grid import FOUR_SIDES, NOWHERE, Cells, FloorGrid
from voxelife.housing.layout.spine import Spine
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.uses import SIDES

Outline = tuple[tuple[int, int], ...]  # cells as row, column


@dataclass(frozen=True)
class Rooms:
    """A row for each room. Short rows of `cells` repeat one; others are padded with NOWHERE."""

    size: Cells
    cells: Cells  # (rooms, most cells)
    counts: Mask  # the same shape: false for the repeats
    rim: Cells  # the cell beyond each length of wall
    sights: Cells  # (rooms, most cells, 4): the cell outside each window that is near enough
    reach: Mask  # (rooms, most cells, most cells): which cells could carry which
    ragged: NDArray[np.float64]  # 0 for a square

    @classmethod
    def along(cls, spine: Spine, sizes: list[int], daylight: int, cantilever: int) -> Self:
        board = spine.board
        free = board.land & ~board.mask(spine.whole(spine.cores))
        return cls.beside(board, board.mask(spine.cells), free, sizes, daylight, cantilever)

    @classmethod
    def beside(
        cls,
        board: FloorGrid,
        ways: Mask,
        free: Mask,
        sizes: list[int],
        daylight: int,
        cantilever: int,
    ) -> Self:
        """Return the rooms on `free` cells that share a side with any of `ways`."""
        shapes = _shapes(board.shape[1], tuple(sizes), daylight, cantilever)
        anchors = np.flatnonzero(free & _near(board, ways, max(map(_longest, sizes))))
        fits = free.take(anchors[:, None, None] + shapes.cells, mode="clip").all(axis=2)
        at, shape = np.nonzero(fits)
        against = ways[anchors[at, None] + shapes.rim[shape]].any(axis=1)
        at, rooms = anchors[at[against], None], shapes[shape[against]]
        # Offset 0 is the shape's own first cell, so here it can mean "none".
        rim = np.where(rooms.rim == 0, NOWHERE, at + rooms.rim)
        sights = np.where(rooms.sights == 0, NOWHERE, at[..., None] + rooms.sights)
        cells = at + rooms.cells
        return cls(rooms.size, cells, rooms.counts, rim, sights, rooms.reach, rooms.ragged)

    def __getitem__(self, which: NDArray[Any] | np.bool_) -> "Rooms":
        return Rooms(*(getattr(self, column.name)[which] for column in fields(self)))

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return the sum of `values` over each room's cells."""
        return np.asarray((values[self.cells] * self.counts).sum(axis=1))

    def lit_by(self, lit: Mask) -> Mask:
        """Return which rooms have daylight in every cell. `lit` is as `FloorGrid.lit` gives it."""
        return np.asarray(np.all(lit[FOUR_SIDES, self.sights].any(axis=2), axis=1))

    def held_by(self, bearing: Mask) -> Mask:
        """Return which cells of each room are within reach of a `bearing` cell of that room."""
        return np.asarray((self.reach & bearing[self.cells][:, None, :]).any(axis=2))


def outlines(size: int) -> list[Outline]:
    """Return every rotation of the rectangles of `size` cells, also with one short end row."""
    found = set()
    for width in range(1, size + 1):
        rows, rest = divmod(size, width)
        is_thin = min(width, rows) == 1 and size > 3  # only a cell wide, at least in part
        if max(width, rows + (rest > 0)) > _longest(size) or (is_thin and rest < 2):
            continue
        for start in (0, width - rest):
            cells = [(y, x) for y in range(rows) for x in range(width)]
            cells += [(rows, x) for x in range(start, start + rest)]
            for _ in range(4):
                cells = sorted((x, -y) for y, x in cells)
                found.add(tuple((y - cells[0][0], x - cells[0][1]) for y, x in cells))
    return sorted(found)


def _longest(size: int) -> int:
    return max(min(size, 3), (size + 1) // 2 if size < 13 else 6)


def _near(board: FloorGrid, cells: Mask, reach: int) -> Mask:
    return np.asarray(ndimage.maximum_filter(cells.reshape(board.shape), 2 * reach + 1)).ravel()


@lru_cache(maxsize=8)
def _shapes(width: int, sizes: tuple[int, ...], daylight: int, cantilever: int) -> Rooms:
    """Return every room shape as offsets from its first cell, on a board of this `width`."""
    most, rows = max(sizes), []
    for outline in (outline for size in sizes for outline in outlines(size)):
        size, padded = len(outline), outline + outline[:1] * (most - len(outline))
        beyond = [(y + down, x + across) for y, x in outline for down, across in SIDES]
        rim = [y * width + x for y, x in beyond if (y, x) not in outline]
        sights = [[_sight(outline, c, side, daylight) for side in SIDES] for c in padded]
        points = np.array(padded)
        rows.append(
            (
                size,
                points @ [width, 1],
                np.arange(most) < size,
                rim + [0] * (2 * most + 2 - len(rim)),
                np.array(sights) @ [width, 1],
                np.abs(points[:, None] - points).sum(axis=2) <= cantilever,
                len(rim) / 4 / size**0.5 - 1,
            )
        )
    return Rooms(*map(np.array, zip(*rows, strict=True)))


def _sight(
    outline: Outline, cell: tuple[int, int], side: tuple[int, int], daylight: int
) -> tuple[int, int]:
    """Return the first cell outside the room towards `side`, or (0, 0) if it is too far."""
    line = ((cell[0] + side[0] * n, cell[1] + side[1] * n) for n in range(1, daylight + 1))
    return next((place for place in line if place not in outline), (0, 0))
