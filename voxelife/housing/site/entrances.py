"""The doors to the open air: those on the exit routes, and those to terraces and decks."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import ndimage

from voxelife.housing.site.exit_routes import ways_out
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.regions import CellSide, groups_of
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import SIDES, Use


def outer_doors(scheme: Scheme, floor: int) -> list[CellSide]:
    """Return a door for each terrace, garden and deck, and the doors on the ways out."""
    flats, terraces, common = scheme.flats[floor], scheme.terraces[floor], scheme.common[floor]
    doors = [] if floor else list(_on_ways_out(scheme))
    for flat, _ in groups_of(terraces):
        doors += _onto(terraces == flat, [flats == flat], floor)
    decks = (scheme.gardens[floor] > 0) | (scheme.uses[floor] == Use.SOCIAL)
    doors += _onto(decks | scheme.gangways[floor], [common, flats > 0], floor)
    return list(dict.fromkeys(doors))


def _on_ways_out(scheme: Scheme) -> Iterator[CellSide]:
    uses = dict(np.ndenumerate(scheme.uses[0] * scheme.enclosed[0]))
    for way in ways_out(scheme):
        for step in pairwise(way):
            (inner, (y, x)), (outer, to) = sorted(
                ((int(uses.get(cell, 0)), cell) for cell in step), reverse=True
            )
            if inner != outer:
                yield CellSide(0, y, x, (to[0] - y, to[1] - x))
    for _, cells in groups_of(ndimage.label(scheme.uses[0] == Use.SHOP)[0]):
        fronts = np.argwhere(scheme.shop_fronts[:, *cells.T])
        for side, cell in fronts[::2].tolist():
            yield CellSide(0, int(cells[cell, 0]), int(cells[cell, 1]), SIDES[side])


def _onto(outdoors: Mask, choices: list[Mask], floor: int) -> Iterator[CellSide]:
    """Yield a door to each patch of `outdoors`, from the first of `choices` that adjoins it."""
    padded = [np.pad(rooms, 1) for rooms in choices]
    for _, cells in groups_of(ndimage.label(outdoors)[0]):
        walls = [
            CellSide(floor, y - down, x - across, (down, across))
            for rooms in padded
            for y, x in cells.tolist()
            for down, across in SIDES
            if rooms[y - down + 1, x - across + 1]
        ]
        yield from walls[:1]
