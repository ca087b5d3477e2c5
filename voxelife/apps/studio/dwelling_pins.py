"""Pin a dwelling on its floor plan, or remove a pin."""

import re
from itertools import product

import numpy as np
from numpy.typing import NDArray

from voxelife.apps.studio.editing import with_value
from voxelife.apps.studio.plans import Plans
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.site_marks import outline_of
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.schema import given_keys, value_at
from voxelife.housing.site.grid import MAX_SITE_CELLS
from voxelife.housing.site.pins import Pin, is_survey
from voxelife.housing.site.plot import Plot
from voxelife.pipeline.recipe import Recipe

OUTDATED = "The plan has changed. Try again when it has been built."


def cells_to_pin(plans: Plans, floor: int, box: tuple[int, ...]) -> NDArray[np.intp]:
    """Return the rows and columns in a dragged box, from its left, top, right and bottom cell.

    A click gives the dwelling or the slot there, or else a square of the usual size.
    """
    scheme, (left, top, right, bottom) = plans.scheme, box
    if (left, top) == (right, bottom):
        for number, numbers in zip(
            plans.at(floor, left, top), (scheme.flats, scheme.slots), strict=True
        ):
            if number and numbers is not None:
                return np.argwhere(numbers[floor] == number)
        side = round(np.sqrt(np.count_nonzero(scheme.flats) / max(scheme.flats.max(), 1))) or 1
        rows, columns = scheme.grid.buildable.shape
        # At the last row or column, the square reaches back, and stays within the setback.
        left = min(left, columns - side) if left < columns else left
        top = min(top, rows - side) if top < rows else top
        right, bottom = left + side - 1, top + side - 1
    count = (right - left + 1) * (bottom - top + 1)
    require_within(count, MAX_SITE_CELLS, "cells in a pin", "zoom in, and draw one dwelling")
    return np.array(list(product(range(top, bottom + 1), range(left, right + 1))))


async def add_pin(session: Session, plans: Plans, floor: int, cells: NDArray[np.intp]) -> None:
    """Pin these cells. The plan shows the pin as waiting, until the scheme is laid out again."""
    corners = outline_of(plans.scheme.grid, cells)

    def add(recipe: Recipe) -> Recipe:
        if not (recipe.engine.has_site and recipe.units == plans.scheme.units):
            raise InputError(OUTDATED)
        pins = value_at(recipe, "engine.pinned")
        names = [pin.name or "" for pin in (*pins, *plans.scheme.pins)]
        numbers = [int(name[1:]) for name in names if re.fullmatch(r"P[0-9]+", name)]
        pin = Pin(corners=corners, floor=floor, name=f"P{max([len(pins), *numbers]) + 1}")
        if any((one.corners, one.floor) == (pin.corners, floor) for one in pins):
            return recipe  # as after a double click
        return _with_pins(recipe, [*pins, pin])

    if await session.change(add) and isinstance(shown := session.board.timeline, Plans):
        shown.waiting.append(value_at(session.recipe, "engine.pinned")[-1])


async def remove_pin(session: Session, plans: Plans, place: int) -> None:
    await session.change(lambda recipe: without_pin(recipe, plans.built, place))


def without_pin(recipe: Recipe, built: Recipe, place: int) -> Recipe:
    """Return `recipe` without one of the pins of `built`. The rest of a file's pins are copied."""
    pins, shown = list(value_at(recipe, "engine.pinned") or ()), value_at(built, "engine.pinned")
    if shown[place] not in pins and (files := [pin for pin in pins if pin.file]):
        if any(is_survey(pin, recipe.site or Plot()) for pin in files):
            recipe = recipe.replace(site=built.site)  # or their curves would be holes in the site
        pins = [*shown, *(pin for pin in pins if not pin.file and pin not in shown)]
    if shown[place] not in pins:
        raise InputError(OUTDATED)
    pins.remove(shown[place])
    return _with_pins(recipe, pins)


def _with_pins(recipe: Recipe, pins: list[Pin]) -> Recipe:
    return with_value(recipe, "engine.pinned", [given_keys(pin) for pin in pins])
