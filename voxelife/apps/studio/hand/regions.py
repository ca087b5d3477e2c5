"""Give a design a region to fill, and draw its mask."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.editing import DEFAULT_KEYS
from voxelife.apps.studio.keys import without
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.engines.mask import DiscMask, middle_of, polygon_mask, row_step
from voxelife.engines.region import Confined
from voxelife.engines.rules.transition import Space
from voxelife.engines.steering.options import LOFT_DENSITY, is_steered
from voxelife.geometry.cad.regions import enclosed_region
from voxelife.geometry.placement.transform import Points
from voxelife.pipeline.cad_inputs import resolve_cad_inputs
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Area

How = Literal["replace", "add", "cut"]
Outlines = Sequence[Sequence[Sequence[float]]]  # each is a list of x, y on the board

GRAIN = 0.01  # cells; drawn corners are rounded to this
DESK = np.array([[-50.0, -50, 0], [50, 50, 200]])  # the box of a design that has no form yet
SMALLEST = 2  # cells in a drawn area


@lru_cache(maxsize=1)
def box_of(design: Design | None) -> Points:
    """Return the lowest and the highest corner of the model, in the coordinates of a field."""
    return np.asarray(design.model.bounds() + design.model.origin, float) if design else DESK


def longest_side(design: Design | None) -> float:
    return float(np.ptp(box_of(design), axis=0).max())


def region_box(recipe: Recipe) -> Points:
    """Return the corners of a steered recipe's region, without growing it."""
    board = Automaton(recipe)
    goal = board.engine.goal(board.pattern, board.recipe, recipe.random_seed)
    assert goal
    return goal.scene(board.recipe.placement, recipe.units).box


def with_region(recipe: Recipe, design: Design | None) -> Recipe:
    """Return a steered `recipe` with a region. If it has none, it gets one around `design`."""
    board, engine = Automaton(recipe), recipe.engine
    has_layers = board.engine.dimensions < 3
    is_confined = value_at(board.engine, "envelope") or value_at(board.engine, "loft")
    if (
        is_confined
        or value_at(board.engine, "size")
        or value_at(engine, "boundary") in ("dead", "wrap")
    ):
        return recipe
    if has_layers and (board.is_row or value_at(board.engine, "mask") or board.edges):
        return recipe
    seed = int(np.hypot(*board.pattern.extent) / 2) + 1 if len(board.pattern) else 0
    reach = max(design.transform.stack.shape[1:]) // 2 if design else 16
    radius = max(min(max(reach, 8), 20), seed)
    if has_layers and not recipe.placement.joins_sides:
        engine = engine.replace(mask=DiscMask(radius=radius + 0.5))
    else:
        engine = engine.replace(size=2 * radius, boundary=None)
    is_own = len(board.pattern) and recipe.seed != Recipe(**DEFAULT_KEYS).seed
    recipe = with_cell_of(recipe.replace(engine=engine), design)
    return recipe if is_own else without(recipe, "seed")  # then growth starts on the whole floor


def with_cell_of(recipe: Recipe, design: Design | None) -> Recipe:
    """Keep an automatic cell size as it is, so that the model stays at the points that are set."""
    placement = recipe.placement
    if not design or placement.is_sized or placement.height:
        return recipe
    return recipe.replace(placement=placement.replace(cell=design.recipe.placement.cell))


def drawn_area(outlines: Outlines, space: Space, how: How, old: "Area | None") -> "Area":
    """Return the area after these outlines are drawn on the board, in cells with y up."""
    import shapely

    planes = (np.asarray(one, float) @ [1, row_step(space)] for one in outlines if len(one) > 2)
    area = shapely.union_all([enclosed_region([np.c_[z.real, z.imag]]) for z in planes])
    if area.area < SMALLEST:
        raise InputError("Drag all the way around the area that you want")
    if how == "cut" and old is None:
        raise InputError("There is no outline to cut from; draw one first")
    if old is not None and how != "replace":
        area = old | area if how == "add" else old - area
    area = shapely.set_precision(area, GRAIN)
    if area.area < SMALLEST:
        raise InputError("That would cut away the whole outline")
    return area


def with_mask(recipe: Recipe, outlines: Outlines, how: How) -> Recipe:
    """Return `recipe` with a mask that is drawn on its board.

    If the mask would hold no cell of the seed, it is filled with steered growth instead.
    """
    if value_at(recipe, "engine.mask.file"):  # the cells keep their size and their place
        recipe = resolve_cad_inputs(recipe)
    board = Automaton(recipe)
    area = drawn_area(outlines, board.space, how, board.mask_area)
    if recipe.form.is_plate:  # a screen centres its outline by itself
        return _with_area(recipe, area, 0j)
    masked = _around_seed(recipe, area)
    board = Automaton(masked)
    if is_steered(board.engine) and board.pattern.is_soup:
        return masked
    if board.allows(board.seed_sites[:, 1:] + board.shift, 0).any():
        return masked
    filled = without(recipe, "seed", "engine.edits")
    if not is_steered(filled.engine):
        filled = filled.with_keys({"engine.density": LOFT_DENSITY})
    return _around_seed(filled, area)


def without_mask(recipe: Recipe) -> Recipe:
    """Remove the mask, and the steering too if that has no other region to fill."""
    bare = without(recipe, "engine.mask")
    is_open = is_steered(bare.engine) and with_region(bare, None) is not bare
    return without(bare, "engine.density", "engine.weave") if is_open else bare


def _around_seed(recipe: Recipe, area: "Area") -> Recipe:
    """Set the mask. It is measured from the seed's middle, and a look's seed depends on it."""
    board = Automaton(_with_area(recipe, area, 0j))
    return _with_area(recipe, area, middle_of(board.seed_sites[:, 1:] + board.shift, board.space))


def _with_area(recipe: Recipe, area: "Area", middle: complex) -> Recipe:
    assert isinstance(recipe.engine, Confined)
    return recipe.replace(engine=recipe.engine.replace(mask=polygon_mask(area, middle)))
