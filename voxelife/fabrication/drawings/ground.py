"""What an elevation or a section shows beside the model: the ground, a person and floor levels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxelife.fabrication.drawings.hidden_lines import NO_CREASE, Body, outlines
from voxelife_exporters.formats.sheet_layout import move_layer
from voxelife_exporters.model import MILLIMETRES, PERSON, Model, Units
from voxelife_exporters.model.drawing import BLACK, FINE, GROUND, DrawingLayer, Label, Line, Sheet
from voxelife_exporters.render.figure import person

GREY = 120, 120, 120
LOWEST_BUILDING = 2_200  # mm; a lower model gets no person
# The rest are in mm on paper.
OVERHANG = 10  # of the ground line, at each end
SMALLEST_PERSON = 3
TEXT, LEVEL_LINE, LEVELS_APART = 2.0, 16, 4


def on_ground(sheets: Sequence[Sheet], model: Model, scale: float) -> list[Sheet]:
    """Return upright views with a ground line, of the same length in each."""
    zoom = MILLIMETRES[model.units] / scale
    low, high = model.bounds()[:, 2]
    side = max(np.abs(sheet.bounds()[:, 0]).max() for sheet in sheets) * zoom
    left, beside, tall = side + OVERHANG, [], PERSON / scale
    if (high - low) * MILLIMETRES[model.units] >= LOWEST_BUILDING and tall >= SMALLEST_PERSON:
        beside.append(move_layer(_figure(tall), np.array([-side - tall / 2, 0])))
        left = max(left, side + tall)
    if model.levels:
        levels = _levels(np.array(model.levels) - low, low + model.origin[2], zoom, model.units)
        beside.append(move_layer(levels, np.array([side + 3, 0])))
    line = np.array([[-left, 0], [side + OVERHANG, 0]])
    beside.append(DrawingLayer("ground", BLACK, [line], weight=GROUND))
    placed = [move_layer(layer, np.array([0, low * zoom]), 1 / zoom) for layer in beside]
    return [replace(sheet, layers=[*sheet.layers, *placed]) for sheet in sheets]


def _figure(height: float) -> DrawingLayer:
    """Return the outline of a person who walks to the right."""
    mesh = person(100)  # large, so that the outline keeps its detail
    from_the_side = mesh.vertices[:, [1, 2, 0]] * np.array([-1.0, 1, -1])
    rings = outlines([Body(from_the_side, mesh.faces, NO_CREASE)])
    return DrawingLayer("figure", GREY, regions=[[ring * height / 100] for ring in rings])


def _levels(heights: Line, ground: float, zoom: float, units: Units) -> DrawingLayer:
    """Return a mark with the z of each floor, or of every few if they are crowded."""
    every = int(np.ceil(LEVELS_APART / np.diff(heights * zoom).min(initial=np.inf))) or 1
    places = max(0, round(np.log10(MILLIMETRES[units])) - 1)  # to about a centimetre
    lines, arrows, labels = [], [], []
    for height in heights[::every]:
        y = height * zoom
        lines.append(np.array([[0, y], [LEVEL_LINE, y]]))
        arrows.append([np.array([[2, y], [3, y + 1.7], [1, y + 1.7], [2, y]])])
        text = f"{ground + height:+z,.{places}f}"
        labels.append(Label(text, (4, y + 0.8 + TEXT / 2), TEXT, side=-1))
    return DrawingLayer("levels", BLACK, lines, arrows, labels, FINE)
