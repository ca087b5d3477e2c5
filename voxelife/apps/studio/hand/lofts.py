"""Start a loft, and draw, move, add and remove its plans."""

from typing import TYPE_CHECKING

import numpy as np

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.hand.regions import GRAIN, How, Outlines, drawn_area
from voxelife.apps.studio.keys import without
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.wording import significant
from voxelife.engines.loft import Level
from voxelife.engines.mask import DiscMask, Mask, PolygonMask, RingMask, area_of, polygon_mask
from voxelife.geometry.placement.scale import triple
from voxelife.pipeline.cad_inputs import resolve_cad_inputs
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Area

# A new shape replaces these, or they follow from it.
SHAPE_KEYS = (
    *(f"engine.{name}" for name in ("mask", "envelope", "loft", "size", "boundary", "layers")),
    *("engine.edits", "placement.height", "placement.at", "filled_in"),
)
START = (0, 1), (0.4, 0.6), (1, 1.15)  # a new loft's heights and widths, as shares
LEAST_LAYERS = 40


def with_new_loft(recipe: Recipe, design: Design) -> Recipe:
    """Return `recipe` with a loft of about the size of `design`, in place of its shape."""
    layers, *across = design.transform.stack.shape
    cell, layers = design.recipe.placement.cell, max(layers, LEAST_LAYERS)
    plan: Mask = value_at(design.recipe, "engine.mask") or DiscMask(radius=max(across) / 2)
    plan = plan.moved(-middle_of_plan(area_of(plan)))
    plan = _scaled(plan, min(layers / 3 / reach_of_plan(area_of(plan)), 1))
    loft = [
        Level(
            height=significant(round(up * layers) * triple(cell)[2], 9), plan=_scaled(plan, width)
        )
        for up, width in START
    ]
    plain = without(recipe, *SHAPE_KEYS, "seed")
    return plain.replace(
        engine=plain.engine.replace(loft=loft), placement=plain.placement.replace(cell=cell)
    )


def with_plan_drawn(recipe: Recipe, place: int, outlines: Outlines, how: How) -> Recipe:
    """Return `recipe` with one plan of its loft drawn on the board."""
    board = Automaton(recipe)
    old = area_of(value_at(board.engine, "loft")[place].plan)
    area = drawn_area(outlines, board.space, how, old)
    recipe, loft = _as_typed_plans(recipe)
    shift = middle_of_plan(old) - middle_of_plan(area_of(loft[place].plan))
    loft[place] = loft[place].replace(plan=polygon_mask(area, shift))
    return _with_loft(recipe, loft)


def with_plan_moved(recipe: Recipe, place: int, rise: float, scale: float) -> Recipe:
    """Raise one plan by whole layers, and scale it. It stays between its neighbours."""
    recipe, loft = _as_typed_plans(recipe)
    cell = triple(recipe.placement.cell)[2]
    height = loft[place].height + round(rise / cell) * cell
    if place:
        height = max(height, loft[place - 1].height + cell)
    if place + 1 < len(loft):
        height = min(height, loft[place + 1].height - cell)
    loft[place] = Level(height=significant(height, 9), plan=_scaled(loft[place].plan, scale))
    return _with_loft(recipe, loft)


def with_plan_added(recipe: Recipe, place: int) -> Recipe:
    """Copy a plan to just after its `place`: halfway to the next, or above the last."""
    recipe, loft = _as_typed_plans(recipe)
    cell, level = triple(recipe.placement.cell)[2], loft[place]
    gap = (
        loft[place + 1].height - level.height
        if place + 1 < len(loft)
        else (level.height - loft[0].height) / 2
    )
    height = significant(level.height + max(round(gap / 2 / cell), 1) * cell, 9)
    return _with_loft(
        recipe, [*loft[: place + 1], level.replace(height=height), *loft[place + 1 :]]
    )


def without_plan(recipe: Recipe, place: int) -> Recipe:
    recipe, loft = _as_typed_plans(recipe)
    if len(loft) == 2:
        raise InputError("A loft needs at least two plans")
    return _with_loft(recipe, loft[:place] + loft[place + 1 :])


def middle_of_plan(area: "Area") -> complex:
    left, bottom, right, top = area.bounds
    return complex(left + right, bottom + top) / 2


def reach_of_plan(area: "Area") -> float:
    """Return half of a plan's longer side."""
    return float(np.ptp(np.reshape(area.bounds, (2, 2)), axis=0).max() / 2)


def _as_typed_plans(recipe: Recipe) -> tuple[Recipe, list[Level]]:
    """Return the loft with typed plans only, which stand where its drawings and fitted plans do."""
    loft = list(value_at(recipe, "engine.loft"))
    if not any(level.layer is not None or value_at(level, "plan.file") for level in loft):
        return recipe, loft
    fitted = resolve_cad_inputs(recipe)
    cell, at = fitted.placement.cell, value_at(fitted, "placement.at") or (0, 0, 0)
    shift = complex(*np.divide(at, triple(cell))[:2].round(2))
    loft = [
        Level(height=one.height, plan=one.plan.moved(shift))
        for one in value_at(fitted, "engine.loft")
    ]
    plain = without(recipe, *recipe.filled_keys, "placement.at", "engine.layers", "filled_in")
    return plain.replace(placement=plain.placement.replace(cell=cell)), loft


def _with_loft(recipe: Recipe, loft: list[Level]) -> Recipe:
    plain = without(recipe, "engine.layers", "placement.height")
    return plain.replace(engine=plain.engine.replace(loft=loft))


def _scaled(plan: Mask, scale: float) -> Mask:
    """Scale a plan about its middle. A ring keeps the thickness of its wall."""
    if isinstance(plan, PolygonMask):
        import shapely

        middle = middle_of_plan(area := area_of(plan))
        area = shapely.affinity.scale(area, scale, scale, origin=(middle.real, middle.imag))
        return polygon_mask(shapely.set_precision(area, GRAIN))
    radius = max(round(plan.radius * scale, 1), 1)
    if isinstance(plan, RingMask) and plan.inner_radius is not None:
        inner = max(round(plan.inner_radius + radius - plan.radius, 1), 0)
        return plan.replace(radius=radius, inner_radius=inner)
    return plan.replace(radius=radius)
