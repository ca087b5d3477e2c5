"""The symbols on a plan: a north arrow, and marks where the sections are cut."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxelife_exporters.model import MILLIMETRES, Model
from voxelife_exporters.model.drawing import BLACK, BOLD, Drawing, DrawingLayer, Label, Line

LETTERS = 3.0  # mm on paper
LETTER_SHARE = 1 / 60  # of a plan, if that is more
# In letter heights: outward along the cut, and in the direction of view.
STROKE = np.array([[0, 0], [2.4, 0]])
ARROW = np.array([[1.2, 0], [2.4, 0], [1.8, 1], [1.2, 0]])
LETTER_AT = np.array([1.8, 2])


class SectionCut(NamedTuple):
    letter: str
    axes: Line  # right, up and towards the viewer, as rows
    depth: float  # towards the viewer
    ends: Line  # of the model, from left to right


def north_arrow(at: Line, size: float, north: float) -> DrawingLayer:
    """Return an arrow with a letter `size` high. `north` is in degrees anticlockwise from y."""
    points = np.array([[0, 1.2], [-0.7, -1.2], [0, -0.6], [0.7, -1.2], [0, 1.2], [0, 2.2]])
    cos, sin = np.cos(np.radians(north)), np.sin(np.radians(north))
    *arrow, (x, y) = at + size * points @ [[cos, sin], [-sin, cos]]
    label = Label("N", (x, y), size)
    return DrawingLayer("north", BLACK, regions=[[np.array(arrow)]], labels=[label])


def with_symbols(
    plans: Drawing, model: Model, cuts: Sequence[SectionCut], north: float | None = None
) -> Drawing:
    """Return `plans` with section marks around each, and a north arrow if `north` is given."""
    corners = np.concatenate([sheet.bounds() for sheet in plans.sheets])
    low, high = corners.min(axis=0), corners.max(axis=0)
    size = LETTER_SHARE * float((high - low).max())
    if plans.scale:
        size = max(size, LETTERS * plans.scale / MILLIMETRES[model.units])
    layers = [_section_marks(cuts, size)] if cuts else []
    if north is not None:
        layers.append(north_arrow(np.array([high[0] + 3 * size, low[1] - 3 * size]), size, north))
    sheets = [replace(sheet, layers=[*sheet.layers, *layers]) for sheet in plans.sheets]
    return replace(plans, sheets=sheets)


def _section_marks(cuts: Sequence[SectionCut], size: float) -> DrawingLayer:
    """Return a stroke, an arrow and a letter at both ends of each cut."""
    lines, arrows, labels = [], [], []
    for letter, axes, depth, ends in cuts:
        right, toward = axes[0, :2], axes[2, :2]
        for along, outward in zip(ends, (-1, 1), strict=True):
            end = depth * toward + (along + outward * size) * right
            frame = size * np.array([outward * right, -toward])
            lines.append(end + STROKE @ frame)
            arrows.append([end + ARROW @ frame])
            labels.append(Label(letter, tuple((end + LETTER_AT @ frame).tolist()), size))
    return DrawingLayer("section_marks", BLACK, lines, arrows, labels, BOLD)
