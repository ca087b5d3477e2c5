"""The cells that no row of a table may change, because pinned dwellings need them."""

from itertools import product

import numpy as np

from voxelife.housing.layout.pinning import Service
from voxelife.housing.rules.access import cheapest_path
from voxelife.housing.site.daylight import open_air
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.uses import Use, Uses


def fixed_uses(service: Service) -> Uses:
    """Return the pins, their supports, their ways out and their air, as `[floor, row, column]`."""
    pins, air = service.pins, service.air.copy()
    for floor in sorted({flat.floor for flat in pins.flats}):
        air[floor:] |= _opened(service, air[floor], pins.solid[floor] | (service.ways[0] > 0))
    fixed = np.select([pins.solid, service.ways > 0, air], [Use.FLAT, service.ways, Use.OPEN])
    return service.spine.board.unflatten(fixed.astype(np.uint8))


def _opened(service: Service, air: Mask, built: Mask) -> Mask:
    """Return `air` with a wide court or a lane for each part that a rule could close in."""
    board, air = service.spine.board, air.copy()
    court = service.pins.context.court
    span = range(court if court < min(board.buildable.shape) else 0)
    square = np.array([y * board.shape[1] + x for y, x in product(span, span)], np.intp)
    for cell in np.flatnonzero(air).tolist():
        is_land = board.land & ~air
        is_open = open_air(is_land.reshape(board.shape), court).ravel()
        if is_open[cell]:
            continue
        costs = {n: 0.01 + is_land[n] for n in np.flatnonzero(~built & ~is_open).tolist()}
        lane = cheapest_path([cell], costs, board.steps.tolist(), is_open.item)
        courts = [(cell - corner + square).clip(0, len(air) - 1) for corner in square]
        options = [x for x in courts if not built[x].any()] + ([np.array(lane)] if lane else [])
        air[min(options, key=lambda cells: is_land[cells].sum(), default=cell)] = True
    return np.asarray(air & board.land)
