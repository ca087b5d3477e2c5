"""The doors to the open air: each core's way to the street, and those to terraces and decks."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import pairwise

import numpy as np
from scipy import ndimage

from voxelife.housing.site.circulation import Cell
from voxelife.housing.site.frontage import frontage_of
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.regions import CellSide, groups_of
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import SIDES, Use, is_enclosed

INDOORS = 10  # the cost of a step through a room; a step outdoors costs 1
THROUGH_CORE = 10_000  # so that it is only taken if there is no other way


def ways_out(scheme: Scheme) -> list[list[Cell]]:
    """Return each core's ground-floor path to a street, avoiding flats and shops."""
    front = frontage_of(scheme.plot, scheme.grid, scheme.units)
    uses, margin = np.pad(scheme.uses[0], front.margin), front.margin
    is_passable = front.ground & ~front.street & ~np.isin(uses, (Use.FLAT, Use.SHOP))
    passable, enclosed = set(map(tuple, np.argwhere(is_passable).tolist())), is_enclosed(uses)
    nearer: dict[Cell, Cell] = {}  # the next cell on the way to the street
    queue = [(0, (y, x), (y, x)) for y, x in np.argwhere(front.street).tolist()]
    while queue:
        cost, cell, last = heappop(queue)
        if cell not in nearer:
            nearer[cell] = last
            cost += THROUGH_CORE * int(uses[cell] == Use.CORE)
            for onward in ((cell[0] + down, cell[1] + across) for down, across in SIDES):
                if onward in passable:
                    heappush(queue, (cost + (INDOORS if enclosed[onward] else 1), onward, cell))
    cores = ndimage.label(uses == Use.CORE)[0]
    ways: dict[int, list[Cell]] = {}
    for cell in nearer:  # nearest first
        if cores[cell]:
            ways.setdefault(cores[cell], [cell])
    for way in ways.values():
        while not front.street[way[-1]]:
            way.append(nearer[way[-1]])
    return [[(y - margin, x - margin) for y, x in ways[core]] for core in sorted(ways)]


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
