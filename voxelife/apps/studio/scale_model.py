"""Turn a design of a building's size into a model that fits a printer."""

from voxelife.apps.studio.keys import without_filled_in
from voxelife.apps.studio.verdicts.solids import LARGEST_PRINT, scale_to_bed
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.unit_conversion import with_units
from voxelife_exporters.model import MILLIMETRES

SCALES = (2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000, 10_000)
SPARE = 0.85  # of the bed; the rest is room for a base


def model_scale(design: Design) -> int | None:
    """Return 200 for 1:200, the largest usual scale that fits the bed, or None if none is needed.

    Housing, trusses and screens have none, since their real sizes decide their geometry.
    """
    recipe = design.recipe
    if design.scheme or design.truss or recipe.form.is_plate or not design.model.triangles:
        return None
    if max(design.report.size) * MILLIMETRES[recipe.units] <= LARGEST_PRINT:
        return None
    return next((scale for scale in SCALES if 1 / scale <= SPARE * scale_to_bed(design)), None)


def scale_model(design: Design, scale: int) -> Recipe:
    """Return a recipe for the same cells at 1:`scale`, in millimetres."""
    recipe = with_units(design.recipe, "mm")  # it holds its files as cells, so they shrink too
    small = without_filled_in(with_units(recipe, "mm", scale=1 / scale))
    return small.replace(print=recipe.print, drawing=recipe.drawing)
