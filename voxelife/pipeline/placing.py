"""Gives repaired cells a size and a position, and samples the recipe's fields at them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from voxelife.core.attachment import Attachment, find_attachment
from voxelife.core.colour import Painter
from voxelife.core.stack import Stack
from voxelife.core.voxels import Voxels
from voxelife.engines.engine import Growth
from voxelife.fabrication.kit.defaults import kit_form, kit_placement
from voxelife.forms.precision_checks import require_within_reach
from voxelife.forms.shape import Form
from voxelife.geometry.fields.field import sample, sample_keys
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.placement.column import Column
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife.pipeline.recipe import Recipe


@dataclass(frozen=True)
class PlacedCells:
    """Repaired cells with a size and a position, ready to be shaped."""

    growth: Growth[Recipe]
    recipe: Recipe  # with its placement, form and fields resolved
    transform: GridTransform  # holds the cells
    attachments: tuple[Attachment, ...]  # from the placement and the engine
    form_fields: Mapping[str, Points]  # the value at each cell, for each key of the form
    colour_field: Points | None  # the value at each cell, if its colour shows one
    is_blank: bool = False  # as in `FormContext`

    @cached_property
    def painter(self) -> Painter:
        return self.recipe.colour.painter(self.transform.stack, self.colour_field)

    @cached_property
    def room(self) -> Voxels | None:
        return room_of(self.growth)

    def with_form(self, form: Form) -> Self:
        return replace(self, recipe=self.recipe.replace(form=form))


def place(growth: Growth[Recipe], cells: Stack) -> PlacedCells:
    """Place `cells`, which are those of `growth` after repair."""
    recipe, transform = _sized(growth, cells)
    attachments = [*recipe.placement.attachments, *growth.attachments]
    scene = Scene(transform, recipe.units, recipe.surroundings, attachments)
    recipe, form_fields = _sample_form(recipe, scene)
    recipe, colour_field = _sample_colour(recipe, scene, growth, cells)
    return PlacedCells(growth, recipe, transform, tuple(attachments), form_fields, colour_field)


def room_of(growth: Growth[Recipe]) -> Voxels | None:
    """Return the sites that repairs and a base must stay inside. Only a column has any."""
    repair, is_column = growth.recipe.repair, isinstance(growth.recipe.placement, Column)
    return growth.room(repair.base_layers * repair.base) if growth.room and is_column else None


def _sized(growth: Growth[Recipe], cells: Stack) -> tuple[Recipe, GridTransform]:
    """Return the recipe with its cell size and the form's sizes filled in, and the transform."""
    recipe = growth.recipe
    placement, form = recipe.placement, recipe.form
    if recipe.is_kit:
        placement = kit_placement(placement, form, recipe.units)
    placement = placement.sized(cells, recipe.units)
    transform = (growth.transform or placement.transform)(cells)
    if growth.has_flat_top and placement.has_level_layers:
        transform = replace(transform, flat_ends=(True, True))
    form = kit_form(form, min(transform.cell), recipe.units) if recipe.is_kit else form
    recipe = recipe.replace(placement=placement, form=form.resolved(transform))
    require_within_reach(transform)
    return recipe, transform


def _sample_form(recipe: Recipe, scene: Scene) -> tuple[Recipe, dict[str, Points]]:
    """Return the recipe with the form's fields resolved, and their values."""
    if recipe.form.is_plate:
        from voxelife.pipeline.screen_wall import sample_wall

        sampled = sample_wall(recipe.form, scene)
    else:
        sampled = sample_keys(recipe.form, scene, "form")
    if sampled:
        form = recipe.form.replace(**{key: one.field for key, one in sampled.items()})
        recipe = recipe.replace(form=form)
    return recipe, {key: one.values for key, one in sampled.items()}


def _sample_colour(
    recipe: Recipe, scene: Scene, growth: Growth[Recipe], cells: Stack
) -> tuple[Recipe, Points | None]:
    """Return the recipe with `colour.field` resolved, and the values that the colours show."""
    values = None
    if recipe.colour.field is not None:
        resolved, values = sample(recipe.colour.field, scene, "colour.field")
        recipe = recipe.replace(colour=recipe.colour.replace(field=resolved))
    if recipe.colour.by == "density":
        from voxelife.engines.steering.goal import Goal

        goal = find_attachment(growth.attachments, Goal)
        values = goal.density_at(cells) if goal else None
    return recipe, values
