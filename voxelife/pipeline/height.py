"""Finds the cell size at which the finished model is as high as `placement.height`.

A base, a form's own thickness and a finish all change the height, so it is measured, not predicted.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes, note
from voxelife.core.schema import value_at
from voxelife.core.stack import Stack
from voxelife.core.wording import figure
from voxelife.geometry.placement.transform import GridTransform
from voxelife.pipeline.recipe import Recipe

TOLERANCE = 2e-4  # of the height
NEAR_ENOUGH = 0.02  # of the height; a miss this small gets a note, and not an error
FAR_OFF = 0.1  # of the height; the openings in a plate do not change its height this much
TRIES = 5
MAX_STEP = 4.0  # the largest factor between two tries, after the first


class Attempt(Protocol):
    """A model that was made with one size of cell."""

    @property
    def recipe(self) -> Recipe: ...
    @property
    def transform(self) -> GridTransform: ...
    @property
    def height(self) -> float: ...


A = TypeVar("A", bound=Attempt)


def made_to_height(
    recipe: Recipe, make: Callable[[Recipe], A], cells_of: Callable[[Recipe], Stack]
) -> tuple[A, float | None]:
    """Return the model that is nearest to the recipe's height, and the height to save with it.

    Each try starts from the seed, because a field can make growth depend on the size. A saved
    recipe is right at the first try, so it gives the same model again.
    """
    if not (wanted := recipe.placement.height):
        return make(recipe), None
    placement, fixed_by = recipe.placement, _key_that_fixes_height(recipe)
    if placement.cell and not (fixed_by or recipe.filled_in):  # it may give only proportions
        with collecting_notes():
            placement = placement.near_height(cells_of(recipe), recipe.units)
    tries: list[tuple[float, float]] = []  # scales and heights
    best: tuple[A, list[str]] | None = None
    scale = 1.0
    for _ in range(1 if fixed_by else TRIES):
        with collecting_notes() as notes:
            attempt = make(recipe.replace(placement=placement))
        if best is None or abs(attempt.height - wanted) < abs(best[0].height - wanted):
            best = attempt, notes
        if abs(attempt.height - wanted) <= TOLERANCE * wanted or not attempt.height:
            break
        tries.append((scale, attempt.height))
        scale = _next_scale(tries, wanted)
        cell = attempt.recipe.placement.cell or 1.0
        placement = recipe.placement.scaled(cell, attempt.transform, scale / tries[-1][0])
    assert best is not None
    note(*best[1])
    return best[0], _height_to_save(best[0], wanted, fixed_by)


def check_blank_plate(recipe: Recipe, make_blank: Callable[[Recipe], Attempt]) -> None:
    """Refuse a height that `form.size` contradicts, before the slow work of cutting openings."""
    if (wanted := recipe.placement.height) and _key_that_fixes_height(recipe) == "form.size":
        with collecting_notes():
            blank = make_blank(recipe)
            if abs(blank.height - wanted) > FAR_OFF * wanted:
                _height_to_save(blank, wanted, "form.size")


def _key_that_fixes_height(recipe: Recipe) -> str:
    """Return the key that decides the model's height whatever the cell size is, or ''."""
    if recipe.engine.has_site:
        return "the number of floors"
    if value_at(recipe, "form.size") and recipe.form.is_plate:
        return "form.size"
    if value_at(recipe, "placement.upright") and value_at(recipe, "placement.radius"):
        return "placement.radius"
    return next((key for key in ("engine.loft", "engine.envelope") if value_at(recipe, key)), "")


def _next_scale(tries: list[tuple[float, float]], wanted: float) -> float:
    """Use the secant method, since tubes and finishes of a fixed size do not scale with cells."""
    (earlier, earlier_height), (scale, height) = [(0.0, 0.0), *tries][-2:]
    slope = (height - earlier_height) / (scale - earlier)
    if not earlier or slope < height / scale / MAX_STEP**2:
        return scale * wanted / height
    return min(max(scale + (wanted - height) / slope, scale / MAX_STEP), scale * MAX_STEP)


def _height_to_save(attempt: Attempt, wanted: float, fixed_by: str) -> float:
    """Return the wanted height if it was met, or else the measured one if that is near."""
    miss, units = abs(attempt.height - wanted), attempt.recipe.units
    if miss <= TOLERANCE * wanted:
        return wanted
    is_high = f"{figure(attempt.height)} {units} high"
    text = f"placement.height is {wanted:g}, but " + (
        f"{fixed_by} makes the model {is_high}"
        if fixed_by
        else f"the nearest model that was found is {is_high}"
    )
    if not attempt.height or miss > max(
        NEAR_ENOUGH * wanted, bool(fixed_by) * attempt.transform.cell[2]
    ):
        advice = "leave placement.height out" if fixed_by else "check the keys that hold a length"
        raise InputError(f"{text}; {advice}")
    note(text)
    return attempt.height
