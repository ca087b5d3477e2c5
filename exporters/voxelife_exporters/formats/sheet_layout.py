"""Choose a drawing by file name, and lay out its sheets on one page."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from voxelife_exporters.formats.naming import choose
from voxelife_exporters.model import Model, Units
from voxelife_exporters.model.drawing import Drawing, DrawingLayer, Label, Line, Sheet

DRAWING_NAMES = ("plans", "sections", "elevation", "axon", "lines", "sheets", "panels", "vetoes")
SYNONYMS = {
    **dict.fromkeys(("floor", "floorplan"), "plans"),
    "veto": "vetoes",
    "crosssection": "sections",
    **dict.fromkeys(("axo", "axonometric"), "axon"),
    **dict.fromkeys(("centreline", "centerline", "curve", "wireframe"), "lines"),
    **dict.fromkeys(("laser", "lasercut", "lasersheet", "cut", "slice"), "sheets"),
}
TITLE = 0.028  # the height of a sheet's title, as a share of its longer side
INK = (60, 60, 60)
LARGEST_VIEW = 600  # mm; a larger one, such as a building's plan, is drawn to a scale
IMPERIAL_SCALES = (1, 2, 4, 8, 12, 24, 48, 96, 192, 384)  # 48 is a quarter of an inch to the foot


def chosen_drawing(model: Model, path: Path) -> Drawing:
    """Return the drawing named before the suffix, as in `tower.sheets.dxf`, or else the first."""
    return choose(path, "drawing", model.drawings, DRAWING_NAMES, SYNONYMS)()


def standard_scale(least: float, units: Units = "mm") -> int:
    """Return the smallest N of a standard scale 1:N that is at least `least`."""
    ratios: Iterable[int] = (step * 10**power for power in count() for step in (1, 2, 5))
    if units in ("in", "ft"):  # after those, an inch to 50 feet, to 100 feet and so on
        ratios = chain(IMPERIAL_SCALES, (12 * feet for feet in ratios if feet >= 50))
    return next(ratio for ratio in ratios if ratio >= least)


def on_one_page(sheets: Sequence[Sheet], height: float | None = None) -> Sheet:
    """Lay out the sheets in rows, and merge layers by name. Sheet 0 is not moved.

    Each has a title, in letters of this `height`.
    """
    boxes = np.array([sheet.bounds() for sheet in sheets])
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    drop = 3 if height else 2
    height = height or TITLE * float((high - low).max()) or 1  # an upright line is a point in plan
    titles = [
        Label(sheet.name, ((low[0] + high[0]) / 2, low[1] - drop * height), height)
        for sheet in sheets
    ]
    widest = max(np.ptp(title.corners()[:, 0]) for title in titles)
    step = np.maximum(high - low, [widest, 0]) + height * np.array([3, 6]) * (drop - 1)
    rows = max(1, int(np.sqrt(len(sheets) * step[0] / step[1]) + 0.3))  # wide rather than tall
    columns = -(-len(sheets) // rows)
    merged: dict[str, list[DrawingLayer]] = {}
    for number, (sheet, title) in enumerate(zip(sheets, titles, strict=True)):
        shift = step * [number % columns, -(number // columns)]
        for layer in (*sheet.layers, DrawingLayer("titles", INK, labels=[title])):
            merged.setdefault(layer.name, []).append(move_layer(layer, shift))
    return Sheet("", [_merge_layers(layers) for layers in merged.values()])


def move_layer(layer: DrawingLayer, shift: Line, scale: float = 1) -> DrawingLayer:
    """Return `layer`, shifted and then scaled."""
    shifts = {2: shift, 3: np.append(shift, 0)}

    def there(line: Line) -> Line:
        return np.asarray((line + shifts[line.shape[-1]]) * scale)

    return replace(
        layer,
        lines=[there(line) for line in layer.lines],
        regions=[[there(ring) for ring in region] for region in layer.regions],
        labels=[
            replace(
                label, at=tuple(there(np.array(label.at)).tolist()), height=label.height * scale
            )
            for label in layer.labels
        ],
    )


def _merge_layers(layers: list[DrawingLayer]) -> DrawingLayer:
    return replace(
        layers[0],
        lines=[line for layer in layers for line in layer.lines],
        regions=[region for layer in layers for region in layer.regions],
        labels=[label for layer in layers for label in layer.labels],
    )
