"""The metrics of a design, which users know as figures: a batch's columns and a search's goals.

To add metrics, add an entry to `GROUPS`. A group is computed when one of its metrics is first
read, and may refuse a design with `InputError`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from voxelife.core.attachment import find_attachment
from voxelife.core.errors import InputError, suggestion_or_choices
from voxelife.core.notes import note
from voxelife.engines.engine import Growth
from voxelife.engines.measures import outline
from voxelife.engines.measures.measures import Measures
from voxelife.engines.steering.options import is_steered
from voxelife.engines.steering.summary import Steering
from voxelife.forms.screen.cutting import METRICS as SCREEN
from voxelife.forms.screen.cutting import ScreenPlates
from voxelife.forms.structure.analysis import METRICS as STRUCTURE
from voxelife.housing import metrics, sun
from voxelife.housing.site.scheme import Scheme
from voxelife.pipeline.build import build, growth_of
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

Value = float | int | bool | str | None  # None: the metric does not apply to this design
Source = TypeVar("Source", Growth[Recipe], Design)


@dataclass(frozen=True)
class MetricGroup(Generic[Source]):
    """Metrics that are computed together."""

    needs: type[Source]  # `Growth`, the cells alone, which is cheap; or the built `Design`
    measure: Callable[[Source], object]  # returns the metrics, as attributes or as a mapping
    help: Mapping[str, str]  # a line for each metric
    applies: Callable[[Recipe], bool] = lambda recipe: True  # elsewhere its metrics are None
    is_default: bool = True  # False for slow metrics, which are listed only on request
    use: str = ""  # the output whose keys they depend on, as `OnlyFor` names it


def _report(design: Design) -> dict[str, object]:
    size = dict(zip(("width", "depth", "height"), design.report.size, strict=True))
    repair = design.report.repair
    added = repair.link_cells + repair.bridge_cells
    return design.report.as_dict() | size | {"solids": design.report.pieces, "added_cells": added}


def _has_site(recipe: Recipe) -> bool:
    return recipe.engine.has_site


def _steering(grown: Growth[Recipe]) -> object:
    return find_attachment(grown.attachments, Steering) or {}


def _screen(design: Design) -> object:
    plates = find_attachment(design.attachments, ScreenPlates)
    return plates.metrics if plates else {}


def _housing(grown: Growth[Recipe]) -> Mapping[str, object]:
    return metrics.metrics_of(find_attachment(grown.attachments, Scheme))


def _sun(grown: Growth[Recipe]) -> Mapping[str, object]:
    if not (scheme := find_attachment(grown.attachments, Scheme)):
        return {}
    light = (grown.recipe.sun or sun.Sun()).on(scheme)
    if light.is_assumed:
        note(f"sun hours are for latitude {light.place}")
    return light.metrics()


MEASURES = {
    "pieces_by_face": "Pieces as grown, if only shared faces join cells.",
    "pieces_by_edge": "Pieces as grown, if shared edges join cells too.",
    "largest_share": "The share of the cells that are in the largest piece, joined by faces.",
    "continuity": "The share of the cells that stand directly on another.",
    "porosity": "The empty share of the layers' bounding rectangles.",
    "variety": "How much a layer differs from the one below: 0 not at all, 1 wholly.",
    "symmetry": "The name of the exact symmetry in plan, or none.",
    "symmetry_score": "The share of the cells that match under the best mirror or rotation.",
    "dies_at": "The first empty layer, if the growth dies.",
    "repeats_from": "The layer from which the growth repeats, if it does.",
    "period": "The number of layers in that repeat.",
}
STEERING = {
    "density_error": "Steered growth: the mean difference from engine.density, in blocks of 8.",
    "rule_share": "Steered growth: the share of updates that follow the rule.",
}
REPORT = {
    "width": "The model's size from left to right, in the recipe's units.",
    "depth": "The model's size from front to back.",
    "height": "The model's height.",
    "volume": "The model's volume, in the recipe's units cubed.",
    "triangles": "Triangles in the mesh.",
    "solids": "Separate solids in the model, after repair.",
    "added_cells": "Cells that repair added as links and bridges.",
}
PRINT = {
    "valid": "Whether the mesh is a valid solid.",
    "voids": "Sealed hollows, which would trap resin or powder.",
    "thinnest_neck": "The diameter of the largest ball that can travel inside the whole piece.",
    "overhang_area": "The area, off the bed, that leans out past print.overhang.",
    "overhang_share": "That area as a share of all the surface off the bed.",
    "mid_air_starts": "Lowest points that have nothing under them.",
    "stands": "Whether every piece has its centre of mass over its own footprint.",
    "fits_bed": "Whether it fits print.bed, rotated if needed.",
    "mass": "Its mass in grams, printed solid.",
    "clear_core": "The diameter of the empty upright cylinder through its middle.",
}

GROUPS: tuple[MetricGroup[Any], ...] = (
    MetricGroup(Growth, lambda grown: {"pieces": grown.stack.pieces}, outline.PIECES),
    MetricGroup(Growth, lambda grown: outline.outline_of(grown.stack), outline.HELP),
    MetricGroup(Growth, lambda grown: Measures.of(grown.stack), MEASURES),
    MetricGroup(Growth, _steering, STEERING, lambda recipe: is_steered(recipe.engine)),
    MetricGroup(Growth, _housing, metrics.HELP, _has_site),
    MetricGroup(Growth, _sun, sun.HELP, _has_site, is_default=False, use=".sun"),
    MetricGroup(Design, _report, REPORT),
    MetricGroup(Design, _screen, SCREEN, lambda recipe: recipe.form.is_plate),
    MetricGroup(
        Design,
        lambda design: design.print_report.as_dict(),
        PRINT,
        is_default=False,
        use="print_report",
    ),
    MetricGroup(
        Design,
        lambda design: design.structure,
        STRUCTURE,
        lambda recipe: recipe.form.has_structure,
        is_default=False,
    ),
)
TEXT_METRICS = ("symmetry",)  # metrics whose values are text
SHARES = (
    *("largest_share", "continuity", "porosity", "variety", "symmetry_score"),
    *("flare", "belly", "overhang_share", "rule_share", "open_share"),
)
METRICS = {name: group for group in GROUPS for name in group.help}


class Metrics:
    """The metrics of one recipe. The recipe is grown or built only if a metric needs it."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._measured: dict[int, object] = {}

    @cached_property
    def growth(self) -> Growth[Recipe]:
        if "design" in vars(self):
            design = self.design
            return Growth(design.recipe, design.stack, design.model.name, design.attachments)
        return growth_of(self.recipe)

    @cached_property
    def design(self) -> Design:
        return build(self.recipe)

    def __getitem__(self, name: str) -> Value:
        group = group_of(name)
        if not group.applies(self.recipe):
            return None
        if id(group) not in self._measured:
            source = self.design if group.needs is Design else self.growth
            self._measured[id(group)] = group.measure(source)
        measured = self._measured[id(group)]
        value = measured.get(name) if isinstance(measured, Mapping) else getattr(measured, name)
        plain: Value = value.item() if isinstance(value, np.generic) else value
        return None if isinstance(plain, float) and not np.isfinite(plain) else plain

    def of(self, names: Iterable[str]) -> dict[str, Value]:
        return {name: self[name] for name in names}


def group_of(name: str) -> MetricGroup[Any]:
    if name not in METRICS:
        hint = suggestion_or_choices(name, METRICS)
        raise InputError(f"there is no figure {name}{hint}")
    return METRICS[name]


def help_of(name: str) -> str:
    return group_of(name).help[name]


def needs_design(name: str) -> bool:
    return group_of(name).needs is Design


def default_metrics(recipe: Recipe) -> list[str]:
    """Return the metrics that results list by default."""
    return [name for name, group in METRICS.items() if group.is_default and group.applies(recipe)]
