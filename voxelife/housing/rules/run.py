"""Prepare a site for a rule's table, run it, and note the rows that did nothing."""

from dataclasses import replace

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect, note
from voxelife.core.pattern import Pattern
from voxelife.core.stack import Stack
from voxelife.geometry.fields.field import AnyField, sample
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.sun_hours import Surroundings
from voxelife.housing.layout.automaton import place_seed
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.pinning import Pins
from voxelife.housing.layout.spine import given_spine
from voxelife.housing.rules.growth import Environment, Values
from voxelife.housing.rules.options import RuleBrief
from voxelife.housing.rules.repair import GivenCells
from voxelife.housing.rules.rule_layout import RuleLayout
from voxelife.housing.rules.table import RULE_NAMES, named_table
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.sun_senses import SiteSun
from voxelife.housing.site.uses import Use


def grow_housing(
    engine: RuleBrief,
    context: LayoutContext,
    pattern: Pattern | None,
    values: Values,
    pins: Pins | None,
) -> Scheme:
    """Return the scheme that a resolved `engine` grows. `values` are those of its field."""
    table, grid, floors = engine.table or (), context.grid, context.floors
    flats = np.zeros((floors, *grid.buildable.shape), np.int32)
    fixed, cores = flats.astype(np.uint8), _given_cores(context)
    fixed[0, cores] = Use.CORE
    dark, sun = context.board.unflatten(context.dark), SiteSun(context.plot, grid, floors)
    # Rows find a landing by its two core neighbours.
    core_cells = max(context.brief.core_cells(grid), 2)
    setting = Environment(grid.buildable, fixed, dark, sun, values, core_cells)
    given, free = GivenCells(flats, cores, flats[0] > 0), engine.checks_left_to_rule
    seed = None if pattern is None else place_seed(pattern, grid, engine.seed_at) > 0
    layout = RuleLayout(table, engine.table_height, setting, context, given, free, pins)
    scheme, fired = layout.best(seed)
    # The named tables have rows for narrow land and for neighbours, which many sites do not need.
    named = {row for name in RULE_NAMES for row in named_table(name)}
    idle = [n for n, row in enumerate(table) if not (fired[n] or row in named)]
    if idle:
        note(no_effect([f"engine.table[{n}]" for n in idle], "no cell met the conditions"))
    return scheme


def _given_cores(context: LayoutContext) -> Mask:
    if not context.brief.cores:
        return np.zeros_like(context.grid.buildable)
    board, spine = context.board, given_spine(context, np.random.default_rng(context.random_seed))
    return board.unflatten(board.mask(spine.whole(spine.cores)))


def sampled_field(
    engine: RuleBrief, context: LayoutContext, around: Surroundings
) -> tuple[AnyField | None, Values]:
    """Return the engine's field, resolved, and its value at each cell that may be built."""
    grid, floors = context.grid, context.floors
    values = np.zeros((floors, *grid.buildable.shape))
    readers = [n for n, row in enumerate(engine.table or ()) if row.field is not None]
    if engine.field is None:
        if readers:
            raise InputError(f"engine.table[{readers[0]}] reads a field, so set engine.field")
        return None, values
    height = min(engine.table_height, floors)
    sites = np.broadcast_to(grid.buildable, (height, *grid.buildable.shape))
    stack = replace(Stack.from_array(sites), origin=(0, 0))
    scene = Scene(grid.transform(stack), context.units, around)
    field, found = sample(engine.field, scene, "engine.field")
    values[:height][sites] = found
    values[height:] = values[height - 1]
    return field, values
