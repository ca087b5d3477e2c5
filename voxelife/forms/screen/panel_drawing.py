"""The cut file of a screen's panels: each one flat and numbered, under a key drawing."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
import shapely

from voxelife.forms.screen.cutting import Plate, ScreenPlates
from voxelife.forms.screen.panelling import Panelling
from voxelife_exporters.model import MILLIMETRES
from voxelife_exporters.model.drawing import (
    CUT,
    ENGRAVE,
    HAIRLINE,
    Drawing,
    DrawingLayer,
    Label,
    Line,
    Sheet,
)

GREY = 90, 90, 90
LARGEST_NUMBER = 12.0  # mm
KEY_WIDTH = 0.6  # of the width of the panels beneath it
KEY_PEN = 1 / 1500  # of that width


def panel_drawing(
    panelling: Panelling, plates: list[Plate], forming: Iterable[str], screen: ScreenPlates
) -> Drawing:
    """Lay the panels out in their rows and columns, with a gap that no kerf can cross."""
    assert panelling.options.margin, "it is resolved"
    size = np.max([plate.outline.bounds[2:] for plate in plates], axis=0)
    letter, millimetre = size.min() / 20, 1 / MILLIMETRES[screen.units]
    step = size + letter * np.array([2, 4]) + 2 * screen.kerf
    height = min(0.6 * panelling.options.margin, LARGEST_NUMBER * millimetre)
    cuts, numbers, captions = [], [], []
    every = zip(panelling.panels, plates, forming, strict=True)
    for row, in_row in groupby(every, lambda one: one[0].row):
        slot = 0
        for panel, plate, how in in_row:
            slot = max(slot + 1, panel.column)
            corner = step * [slot - 1, row - 1]
            cuts += [line + corner for line in plate.cuts(screen.kerf)]
            numbers.append(_on_solid(panel.name, plate, height, corner))
            at = corner[0], corner[1] - 1.3 * letter
            captions.append(Label(f"{panel.name}, {how}", at, letter, -1))
    layers = [
        DrawingLayer("captions", GREY, labels=captions),
        DrawingLayer("numbers", ENGRAVE, labels=numbers),
        DrawingLayer("cut", CUT, cuts, weight=HAIRLINE),
    ]
    width, top = Sheet("", layers).bounds()[1]
    key = _key(panelling, width, top, millimetre)
    name = f"Panels from the front, {screen.small(screen.thickness)} thick"
    return Drawing([Sheet(name, [key, *layers])], full_size=True)


def _on_solid(text: str, plate: Plate, height: float, corner: Line) -> Label:
    """Return a label in the panel's margin, near the middle of its foot, that no cut touches."""
    solid, foot = plate.polygon(), (plate.outline.bounds[2] / 2, 0)
    shapely.prepare(solid)
    while True:
        corners = Label(text, (0, 0), 1.2 * height).corners()
        spots = []
        for inset in (height / 1.2, np.hypot(*corners[1])):  # the second clears a slanting edge
            path = plate.outline.buffer(-inset).boundary
            on_path = shapely.get_coordinates(shapely.segmentize(path, plate.outline.length / 200))
            spots += [*on_path[np.argsort(np.abs(on_path - foot) @ [1, 4])]]
        low, high = np.reshape(spots, (-1, 2)) + corners[:, None]
        fits = shapely.contains(solid, shapely.box(low[:, 0], low[:, 1], high[:, 0], high[:, 1]))
        if fits.any():
            x, y = (spots[fits.argmax()] + corner).tolist()
            return Label(text, (x, y), height)
        height *= 0.8


def _key(panelling: Panelling, width: float, top: float, millimetre: float) -> DrawingLayer:
    """Return the wall at a smaller scale, with each panel's name in its place, above `top`."""
    outlines = np.array([panel.outline for panel in panelling.panels], object)
    low, high = shapely.total_bounds(outlines).reshape(2, 2)
    scale, letter = KEY_WIDTH * min(width / (high - low)[0], 1), max(width, top) / 70
    start = np.array([0, top + 3 * letter])
    outlines = shapely.transform(outlines, lambda xy: (xy - low) * scale + start)
    circles = shapely.maximum_inscribed_circle(outlines, scale * (high - low).min() / 500)
    labels, usual = [], np.median(shapely.length(circles))
    for panel, outline, circle in zip(panelling.panels, outlines, circles, strict=True):
        is_central = outline.boundary.distance(outline.centroid) > 0.9 * circle.length
        x, y = (
            outline.centroid if is_central and outline.contains(outline.centroid) else circle
        ).coords[0]
        labels.append(
            Label(panel.name, (x, y), min(2.4 * circle.length, 1.6 * usual) / len(panel.name))
        )
    at = 0, start[1] + scale * (high - low)[1] + 1.5 * letter
    labels.append(Label("Key: not to be cut", at, letter, -1))
    lines = [shapely.get_coordinates(ring) for ring in shapely.get_rings(outlines)]
    return DrawingLayer(
        "key", GREY, lines, labels=labels, weight=max(float(KEY_PEN * width / millimetre), 0.25)
    )
