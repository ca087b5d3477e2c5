"""Makes the recipe for `build(recipe, stack=cells)`, which builds those cells and grows none."""

from pathlib import Path

import numpy as np

from voxelife.core.arguments import as_type
from voxelife.core.notes import no_effect
from voxelife.core.schema import dotted_path, settings_of
from voxelife.core.stack import Stack
from voxelife.core.stack_file import load_stack
from voxelife.core.unused_keys import is_default
from voxelife.engines.saved import SavedStack
from voxelife.forms.smooth import Smooth
from voxelife.geometry.fields.kind import reads_sun
from voxelife.pipeline.overrides import Keys
from voxelife.pipeline.recipe import Recipe


def recipes_for_stack(recipe: Recipe, stack: object) -> tuple[Recipe, Recipe]:
    """Return `recipe` with the stack as its engine; and that with its own engine's defaults."""
    cells = as_type(stack, Stack | np.ndarray | list | tuple | str | Path, "stack")
    inputs = recipe.inputs()
    if isinstance(cells, str | Path):
        inputs, cells = [*inputs, Path(cells)], load_stack(cells)
    cells = cells if isinstance(cells, Stack) else Stack.from_array(cells)
    given, defaults = _with_stack(recipe, cells).made_from(inputs), recipe.with_stage_defaults()
    repair = given.repair.replace(floating=given.repair.floating or defaults.repair.floating)
    colour = given.colour
    if not colour.keeps_colours_of(cells):
        colour = colour.replace(by=colour.by or defaults.colour.by)
    return given, given.replace(repair=repair, colour=colour)


def _with_stack(given: Recipe, stack: Stack) -> Recipe:
    """Return the recipe with the stack as its engine, and a note for the keys that it drops."""
    recipe = given
    if given.filled_in and not given.subclasses():  # they were chosen for other cells
        recipe = given.with_keys({"engine.kind": given.engine.kind})
    needs_sun = not given.engine.has_site and (reads_sun(recipe.colour) or reads_sun(recipe.form))
    dropped: Keys = {"seed": {}} if needs_sun else {"seed": {}, "site": None, "sun": None}
    unused = [
        dotted_path(steps)
        for steps, value, field, _ in settings_of(recipe)
        if len(steps) == 2 and steps[0] in ("engine", *dropped) and not is_default(value, field)
    ]
    form = recipe.form
    if form.needs_site:  # it needs a scheme, which cells alone do not give
        form, unused = Smooth(), [*unused, f"form.kind = {form.kind}"]
    copy = recipe.replace(engine=SavedStack.of(stack), form=form, **dropped)
    notes = [no_effect(unused, "the stack is given")] if unused else []
    return copy.with_notes([*given.own_notes, *notes])
