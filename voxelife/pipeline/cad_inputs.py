"""Embeds the drawings, meshes and images that a recipe names. Most recipes name none."""

from functools import partial

from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes
from voxelife.core.schema import value_at
from voxelife.engines.seeding import Seeded
from voxelife.geometry.placement.surface import Surface as SurfacePlacement
from voxelife.geometry.solids import CellFrame
from voxelife.pipeline.cad_files import CadInputs, read_cad_inputs
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.traced_images import with_images_traced


def resolve_cad_inputs(recipe: Recipe, geometry: CadInputs | None = None) -> Recipe:
    """Return `recipe` with its seed, mask, envelope and loft embedded, and its position set.

    They come from `geometry` or, if there is none, from the recipe's files.
    """
    recipe = with_images_traced(recipe)
    given, geometry = recipe, geometry or read_cad_inputs(recipe)
    if isinstance(recipe.placement, SurfacePlacement):
        from voxelife.pipeline.board_fitting import on_surface

        if geometry.seed:
            raise InputError("a drawn seed has no place on a surface; use a pattern, or no seed")
        recipe = on_surface(recipe, recipe.placement)
    else:
        if geometry.outlines or geometry.plans:
            from voxelife.pipeline.cad_planes import in_plan

            geometry = in_plan(recipe, geometry)
        recipe = _with_drawings(recipe, geometry)
    if recipe.finish.is_asked:
        frame = CellFrame.of(recipe.placement)
        if geometry.envelope and value_at(given, "placement.at"):  # that moves the envelope too
            with collecting_notes():
                unmoved = given.replace(placement=given.placement.replace(at=None))
                frame = CellFrame.of(_with_drawings(unmoved, geometry).placement)
        finish = recipe.finish.embedded(recipe.units, geometry.envelope, frame)
        recipe = recipe.replace(finish=finish)
    if recipe.structure and recipe.structure.clear:
        recipe = recipe.replace(structure=recipe.structure.embedded(recipe.units))
    if recipe.has_sun_field:
        from voxelife.pipeline.surroundings import with_site_embedded

        recipe = with_site_embedded(recipe, recipe.engine)
    return recipe


def _with_drawings(recipe: Recipe, geometry: CadInputs) -> Recipe:
    if recipe.engine.takes_drawn_founders:
        from voxelife.pipeline.drawn_founders import fit_sproutlife

        fit = partial(_with_drawings, geometry=geometry._replace(seed=None))
        return fit_sproutlife(recipe, geometry.seed, fit)
    if not isinstance(recipe.engine, Seeded):
        return recipe
    if geometry.is_empty and not value_at(recipe, "engine.loft"):
        return recipe
    from voxelife.pipeline.cad_fitting import fitted

    return fitted(recipe, geometry)
