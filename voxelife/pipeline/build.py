"""`build` runs the stages that turn a `Recipe` into a `Design`."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from voxelife.core.arguments import as_type
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within_budget
from voxelife.core.notes import NoteWarning, collecting_notes, note
from voxelife.core.stack import Stack
from voxelife.core.unused_keys import ignored_keys
from voxelife.engines.engine import Growth
from voxelife.forms.repair.repair import RepairSummary
from voxelife.forms.shape import Shape
from voxelife.geometry.placement.bends import loops_seamlessly
from voxelife.geometry.placement.scale import as_length, round_digits, triple
from voxelife.geometry.placement.surface import Surface
from voxelife.geometry.placement.transform import GridTransform
from voxelife.pipeline.cad_inputs import resolve_cad_inputs
from voxelife.pipeline.design import Design
from voxelife.pipeline.filled_in import record_of
from voxelife.pipeline.height import check_blank_plate, made_to_height
from voxelife.pipeline.placing import PlacedCells, place, room_of
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.report import Report
from voxelife.pipeline.shaping import has_plate_of_cells, make_shape
from voxelife.pipeline.voxel_export import coloured_cells
from voxelife_exporters.model import Model
from voxelife_exporters.runtime.progress import task


def build(recipe: Recipe | str | Path, *, stack: Stack | ArrayLike | Path | None = None) -> Design:
    """Grow, repair, place and shape the design in a recipe, or in a recipe file.

    With `stack`, a `Stack`, a `[z, y, x]` array or an `.npz` or `.vox` file, those cells are built
    and nothing is grown. The design's recipe then holds them, so it can be saved and built again.
    """
    with collecting_notes() as notes, task("Building"):
        given, recipe = _read_arguments(recipe, stack)
        if recipe.print.scale:
            recipe.print.in_millimetres(recipe.units)  # refuse wrong units before the slow work
        drawn = resolve_cad_inputs(recipe)
        made = _make_to_size(drawn)
        design = _design(made, recipe, drawn)
    return design.with_notes([*given.notes, *ignored_keys(given, design.recipe, design), *notes])


@dataclass(frozen=True)
class _Made:
    """The results of the stages, from the seed to the finished shape."""

    cells: Stack  # after repair
    repairs: RepairSummary
    placed: PlacedCells
    shape: Shape

    @property
    def recipe(self) -> Recipe:
        return self.placed.recipe

    @property
    def transform(self) -> GridTransform:
        return self.placed.transform

    @cached_property
    def height(self) -> float:
        return float(np.ptp(Model(self.shape.layers).bounds()[:, 2]))


def _make(recipe: Recipe, *, is_blank: bool = False) -> _Made:
    growth = _seed_and_grow(recipe)
    cells, repairs = _repair(growth)
    placed = replace(place(growth, cells), is_blank=is_blank)
    shape = make_shape(placed)
    return _Made(cells, repairs, placed, shape)


def grow(recipe: Recipe | str | Path) -> Stack:
    """Return the cells of a recipe, or of a recipe file, with no repair and no mesh.

    A stack has no report, so the engine's notes are given as warnings.
    """
    with collecting_notes() as notes:
        stack = growth_of(_as_recipe(recipe)).stack
    for text in notes:
        warn(text, NoteWarning, stacklevel=2)
    return stack


def growth_of(recipe: Recipe) -> Growth[Recipe]:
    """Read the recipe's drawings and run its engine."""
    return _run_engine(resolve_cad_inputs(recipe))


def _read_arguments(source: object, stack: object) -> tuple[Recipe, Recipe]:
    """Return the recipe with only the user's keys, for notes, and the recipe to build."""
    recipe = _as_recipe(source)
    if stack is None:
        return recipe, recipe
    from voxelife.pipeline.given_stack import recipes_for_stack

    return recipes_for_stack(recipe, stack)


def _as_recipe(given: object) -> Recipe:
    if isinstance(given, Stack | np.ndarray):
        raise InputError("recipe must be a Recipe; to build cells, use build(recipe, stack=cells)")
    recipe = as_type(given, Recipe | str | Path, "recipe")
    return recipe if isinstance(recipe, Recipe) else Recipe.load(recipe)


def _run_engine(recipe: Recipe) -> Growth[Recipe]:
    if recipe.form.is_plate:
        from voxelife.pipeline.screen_wall import grow_wall

        growth = grow_wall(recipe)
    else:
        growth = recipe.engine.run(recipe)
    if isinstance(recipe.placement, Surface):
        from voxelife.pipeline.board_fitting import without_board

        growth = replace(growth, recipe=without_board(growth.recipe))
    return growth


def _seed_and_grow(recipe: Recipe) -> Growth[Recipe]:
    growth = _run_engine(recipe)
    recipe = growth.recipe
    if recipe.colour.keeps_colours_of(growth.stack):
        recipe = recipe.replace(colour=recipe.colour.replace(by="cell"))
    return replace(growth, recipe=recipe.with_stage_defaults())


def _repair(growth: Growth[Recipe]) -> tuple[Stack, RepairSummary]:
    recipe = growth.recipe
    cells = recipe.placement.arranged(growth.stack) if growth.arranged is None else growth.arranged
    if recipe.form.is_plate:
        return cells, RepairSummary()
    cells, room = recipe.placement.trimmed(cells)
    if recipe.repair.floating != "drop":
        require_within_budget("cells", len(cells))
    room = room or room_of(growth)
    return recipe.repair.apply(cells, room, plate_of_cells=has_plate_of_cells(recipe))


def _make_to_size(recipe: Recipe) -> _Made:
    """Run the stages, and again if the model misses `placement.height` or `print.bed`."""
    check_blank_plate(recipe, partial(_make, is_blank=True))
    made, height = made_to_height(recipe, _make, lambda one: _repair(_seed_and_grow(one))[0])
    made = _shrink_to_bed(made)
    if height == recipe.placement.height:
        return made
    recipe = made.recipe.replace(placement=made.recipe.placement.replace(height=height))
    return replace(made, placed=replace(made.placed, recipe=recipe))


def _shrink_to_bed(made: _Made) -> _Made:
    """If the size is automatic and the shape is larger than the bed, redo it with smaller cells."""
    growth, recipe = made.placed.growth, made.placed.growth.recipe
    if recipe.is_kit:  # only its hubs are printed
        return made
    # Tubes and braces of a fixed width do not shrink with the cells, so one try may not be enough.
    tries = 0 if recipe.placement.is_sized or recipe.placement.height or recipe.print.scale else 3
    while (scale := recipe.print.scale_to_fit(Model(made.shape.layers))) != 1 and tries:
        size = round_digits(triple(made.recipe.placement.cell)[0] * scale, 2, up=False)
        recipe = recipe.replace(placement=recipe.placement.replace(cell=as_length(size, "cells")))
        placed = place(replace(growth, recipe=recipe), made.cells)
        made, tries = replace(made, placed=placed, shape=make_shape(placed)), tries - 1
    if scale != 1:
        note("the model is larger than print.bed; NAME.parts.stl cuts it into parts that fit")
    return made


def _design(made: _Made, given: Recipe, drawn: Recipe) -> Design:
    """Collect the results, with a recipe that builds them again and needs no other file."""
    placed, shape, model, inputs = made.placed, made.shape, _model(made), tuple(given.inputs())
    stack, transform = placed.growth.stack, placed.transform.raised(shape.lift)
    recipe = made.recipe.replace(engine=made.recipe.engine.embedded(stack))
    recipe = recipe.replace(filled_in=record_of(given, drawn, recipe)).made_from(inputs)
    if recipe.print.scale and model.triangles:
        from voxelife.fabrication.scale_model import ScaleModel

        small = ScaleModel(recipe.print, recipe.units, model.bounds())
        shape = replace(shape, attachments=(*shape.attachments, small))
    report = Report.of(
        model,
        shape,
        placed.transform,
        recipe.form,
        made.repairs,
        _seam(made),
        is_finished=recipe.finish.is_asked,
        scale=recipe.print.scale,
    )
    fuse = partial(_fused, model, placed.with_form(shape.fused_form)) if shape.fused_form else None
    if fuse and recipe.simplify.triangles:  # the union must meet it too, so refuse before any save
        fuse = partial(replace, fuse())
    return Design(recipe, stack, model, report, transform, shape.attachments, inputs, fuse)


def _model(made: _Made) -> Model:
    recipe, transform, shape = made.recipe, made.transform, made.shape
    name = made.placed.growth.name or recipe.engine.kind
    model = Model(shape.layers, recipe.units, transform.origin, shape.tables, name=name)
    cells = partial(coloured_cells, recipe.form, made.placed.painter)
    title = recipe.drawing.title or ""
    model = replace(model, view=recipe.picture.view(model), cells=cells, title=title)
    for attachment in shape.attachments:
        model = attachment.added_to(model)
    return replace(model, drawings=recipe.drawing.of(model, transform.cell[2]))


def _seam(made: _Made) -> tuple[int, int] | None:
    """Return the last and first layers, if the placement joins them but they do not follow."""
    if made.cells.wrap_axis != 0 or not made.recipe.placement.may_have_seam:
        return None
    growth = made.placed.growth
    following = growth.next_layer() if growth.next_layer else None
    return None if loops_seamlessly(growth.stack, following) else (made.cells.shape[0] - 1, 0)


def _fused(model: Model, placed: PlacedCells) -> Model:
    """Return `model` with its geometry made again from `placed`, as one union."""
    return replace(model, layers=make_shape(placed, is_fused=True).layers)
