"""Choose the scale at which a design of a building's size fits a printer."""

from voxelife.apps.studio.verdicts.solids import LARGEST_PRINT, usual_scales
from voxelife.pipeline.design import Design
from voxelife_exporters.model import MILLIMETRES


def model_scale(design: Design) -> int | None:
    """Return 200 for 1:200, the largest usual scale that fits the bed, if one is needed."""
    recipe = design.recipe
    if recipe.print.scale or recipe.is_kit or not design.model.triangles:
        return None
    if max(design.report.size) * MILLIMETRES[recipe.units] <= LARGEST_PRINT:
        return None
    return next(iter(usual_scales(design)), None)
