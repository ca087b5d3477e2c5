"""Shops take the place of flats and shared rooms on the ground floor."""

import numpy as np

from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.site.daylight import cells_ahead
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.uses import Numbers, Use, Uses, touching


def open_shops(uses: Uses, flats: Numbers, context: LayoutContext, pinned: Mask) -> list[int]:
    """Turn flats into shops: those with most street front, and then those behind them.

    Where no flat is left, shops take the shared rooms that no way out needs.
    It changes the plans `uses` and `flats`, and returns the sizes of the flats that are gone.
    """
    brief, front, grid = context.brief, context.frontage, context.grid
    sizes, spare = [], uses == Use.SHARED
    is_open = cells_ahead(uses > 0) * grid.cell > front.distance
    nearness = 1 / (1 + np.abs(front.distance) / grid.cell)
    fronts = ((front.shop_fronts & is_open) * nearness).sum(axis=0)
    while (uses == Use.SHOP).sum() < brief.shops * np.count_nonzero(uses):
        worth = (fronts + 0.05 * touching(uses == Use.SHOP)) * ~pinned
        scores = np.bincount(flats.ravel(), worth.ravel())
        if scores[1:].any():
            cells = flats == scores[1:].argmax() + 1
            uses[cells], flats[cells] = Use.SHOP, 0
            sizes.append(int(cells.sum()))
        elif (worth * spare).any():
            cell = np.unravel_index((worth * spare).argmax(), uses.shape)
            uses[cell], spare[cell] = Use.SHOP, False
            if context.shut_in_cores(uses).any():
                uses[cell] = Use.SHARED
        else:
            break
    return sizes
