"""The animation of a commons: a frame before and after each move, with the dwelling marked."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from voxelife.housing.building.layers import building_layers
from voxelife.housing.documents.plans import area_layers, regions_in_model
from voxelife.housing.site.regions import region_of
from voxelife.housing.site.scheme import Scheme
from voxelife_exporters.model import Model
from voxelife_exporters.model.drawing import Drawing, DrawingLayer, Sheet

MARKED = (255, 205, 30)
DEFAULT_SIZE = 800  # pixels, unless the picture is smaller


def moments(model: Model, scheme: Scheme) -> Iterator[Model]:
    states = scheme.history()
    yield _moment(model, states[0], states[0].event, 0)
    for before, after in pairwise(states):
        flat = int(np.max(after.flats[after.flats != before.flats]))
        yield _moment(model, before, after.event, flat)
        yield _moment(model, after, after.event, flat)


def _moment(model: Model, scheme: Scheme, caption: str, flat: int) -> Model:
    """Return one frame. The floors above `flat` are cut away so that it is visible."""
    level = int(np.argwhere(scheme.flats == flat)[0, 0]) if flat else len(scheme.uses)
    sheets = []
    for floor, flats in enumerate(scheme.flats):
        marked = regions_in_model(scheme, region_of((flats == flat) & (flats > 0)))
        layers = [*area_layers(scheme, floor), DrawingLayer("moving", MARKED, regions=marked)]
        sheets.append(Sheet("", layers))
    size = model.view.size
    return Model(
        building_layers(scheme, True, True, tints={flat: MARKED}, cut_above=level),
        model.units,
        name=caption,
        view=replace(model.view, size=min(size, DEFAULT_SIZE) if isinstance(size, int) else size),
        surroundings=model.surroundings,
        drawings={"plans": lambda: Drawing(sheets)},
    )
