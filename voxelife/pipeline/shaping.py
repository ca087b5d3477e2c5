"""Turns placed cells into geometry: the form, then its base, supports, simplifying and finish."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.limits import budget
from voxelife.fabrication.simplifying import SIMPLIFY_LIMIT
from voxelife.fabrication.support_free import make_support_free
from voxelife.forms.path.family import family_tree, has_family
from voxelife.forms.precision_checks import require_no_crossing, require_valid_if_extreme
from voxelife.forms.shape import FormContext, Shape
from voxelife.geometry.placement.surface import Surface
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife.pipeline.placing import PlacedCells
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import Columns, Model, Table
from voxelife_exporters.model.mesh import bounding_box

if TYPE_CHECKING:
    from voxelife.fabrication.finish.workpiece import Workpiece


def make_shape(placed: PlacedCells, *, is_fused: bool = False) -> Shape:
    """Return the finished geometry. With `is_fused`, solids that touch are joined into one."""
    return _finish(_apply_form(placed, is_fused), placed, is_fused)


def has_plate_of_cells(recipe: Recipe) -> bool:
    """Return whether a slab of cells under the first layer would lie flat on the ground."""
    return recipe.placement.has_level_layers and recipe.form.stands_on_cells


def _apply_form(placed: PlacedCells, is_fused: bool = False) -> Shape:
    """Return the geometry that the recipe's form gives to the cells."""
    recipe, context = placed.recipe, _form_context(placed)
    if recipe.is_kit and not is_fused:
        from voxelife.fabrication.kit.assembled import kit_shape

        return kit_shape(recipe.form, context, recipe.print)
    is_simplified = recipe.simplify.is_asked and not recipe.print.support_free
    with budget("triangles", *SIMPLIFY_LIMIT) if is_simplified else nullcontext():
        shape = recipe.form.shape(context)
    require_no_crossing(shape, placed.transform)
    placement = recipe.placement
    if isinstance(placement, Surface) and placement.border and recipe.form.can_be_support_free:
        from voxelife.fabrication.border import with_border

        centres = placed.transform.to_world(placed.transform.stack.cells)
        return with_border(shape, placement.grid, centres)
    return shape


def _form_context(placed: PlacedCells) -> FormContext:
    recipe, repair, finish, wall = placed.recipe, placed.recipe.repair, placed.recipe.finish, None
    if recipe.form.leaves_cells and recipe.form.is_lines and (finish.liner or finish.rim):
        from voxelife.fabrication.finish.vessel import wall_depths

        box = bounding_box(placed.transform.to_world(placed.transform.stack.cells))
        wall = wall_depths(_workpiece(placed, placed.transform, box), is_lined=bool(finish.liner))
    is_buried = repair.base and placed.room and not has_plate_of_cells(recipe)
    return FormContext(
        placed.transform,
        placed.painter,
        units=recipe.units,
        structure=recipe.structure,
        attachments=placed.attachments,
        joining="none" if repair.floating == "keep" else "all" if repair.base else "floating",
        fields=placed.form_fields,
        buried_layers=repair.base_layers if is_buried else 0,
        wall=wall,
        outline=placed.growth.outline,
        kerf=recipe.drawing.kerf or 0,
        panels=recipe.panels if recipe.has_panels else None,
        is_blank=placed.is_blank,
    )


def _finish(shape: Shape, placed: PlacedCells, is_fused: bool) -> Shape:
    """Add the base, lines and tables. Then make it support-free, simplify it and finish it."""
    recipe = placed.recipe
    has_finish = recipe.finish.is_asked and Model(shape.layers).triangles > 0
    if has_finish and shape.fused_form:
        shape = _apply_form(placed.with_form(shape.fused_form))
    shape = _with_lines_and_tables(_on_base(shape, placed), placed)
    if has_finish:  # its solids are in the model's coordinates, so the form must stand first
        return _with_finish(_standing(shape, placed), placed, is_fused)
    shape = make_support_free(recipe.form, placed.transform, recipe.print, recipe.units, shape)
    shape = recipe.simplify.apply(shape, recipe.print, placed.transform, recipe.units)
    return _standing(shape, placed)


def _on_base(shape: Shape, placed: PlacedCells) -> Shape:
    repair = placed.recipe.repair
    if not repair.base or has_plate_of_cells(placed.recipe):
        return shape
    from voxelife.fabrication.finish.base import add_base

    return add_base(shape, placed.transform, repair.base_layers, repair.base_margin, placed.room)


def _with_lines_and_tables(shape: Shape, placed: PlacedCells) -> Shape:
    transform = placed.transform
    if has_family(transform.stack) and not placed.recipe.form.is_lines:
        from voxelife.forms.path.form import line_layer

        tree = line_layer("family_tree", family_tree(transform.stack), transform, placed.painter)
        shape = replace(shape, layers=(*shape.layers, tree))
    cells = partial(_cell_table, transform, are_nodes=placed.recipe.form.has_structure)
    tables: dict[str, Table] = {**shape.tables, "cells": cells}
    return replace(shape, tables=tables, attachments=(*shape.attachments, *placed.attachments))


def _standing(shape: Shape, placed: PlacedCells) -> Shape:
    """Stand the shape on the ground, unless it has world coordinates."""
    gap = float(Model(shape.layers).bounds()[0, 2] - np.float32(placed.transform.ground))
    shape = shape.raised(-gap) if placed.transform.stands and gap else shape
    require_valid_if_extreme(shape, placed.transform)
    return shape


def _workpiece(placed: PlacedCells, transform: GridTransform, box: Points) -> "Workpiece":
    from voxelife.fabrication.finish.workpiece import Workpiece
    from voxelife.geometry.solids import CellFrame

    recipe, placement = placed.recipe, placed.recipe.placement
    axis = None if recipe.engine.has_site else placement.axis
    region, is_level = placed.growth.region, placement.has_level_layers
    frame = CellFrame.of(placement)
    return Workpiece(transform, box, recipe.units, region, is_level, axis, frame=frame)


def _with_finish(shape: Shape, placed: PlacedCells, is_fused: bool) -> Shape:
    from voxelife.fabrication.finish.run import finished

    recipe, transform = placed.recipe, placed.transform.raised(shape.lift)
    piece = replace(_workpiece(placed, transform, Model(shape.layers).bounds()), held=shape.centres)
    support = partial(make_support_free, recipe.form, transform, recipe.print, recipe.units)
    shape = finished(
        shape, recipe.finish, piece, recipe.print, recipe.simplify, support, is_fused=is_fused
    )
    has_floors = recipe.finish.floors and any(layer.name == "floors" for layer in shape.layers)
    return replace(shape, fused_form=recipe.form if has_floors else None)


def _cell_table(transform: GridTransform, *, are_nodes: bool) -> Columns:
    stack = transform.stack
    x, y, z = (transform.nodes() if are_nodes else transform.to_world(stack.cells)).T
    return {
        "x": x,
        "y": y,
        "z": z,
        "layer": stack.cells[:, 0],
        "generation": stack.generations[stack.cells[:, 0]],
        "state": stack.cell_states,
        "type": np.array(stack.legend, object)[stack.cell_states],
        "age": stack.cell_ages,
        "owner": stack.cell_owners,
        "piece": stack.cell_pieces + 1,
        **stack.own_values,
    }
