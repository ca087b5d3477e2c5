"""SVG: a drawing on a page measured in millimetres, with a group for each layer."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from voxelife_exporters.formats.sheet_layout import (
    LARGEST_VIEW,
    chosen_drawing,
    move_layer,
    on_one_page,
    standard_scale,
)
from voxelife_exporters.formats.title_block import on_paper, scale_text
from voxelife_exporters.model import MILLIMETRES, Model, Units
from voxelife_exporters.model.drawing import (
    DASH,
    DASH_GAP,
    HAIRLINE,
    MEDIUM,
    Drawing,
    DrawingLayer,
    Line,
    Sheet,
    is_closed,
)
from voxelife_exporters.model.text import identifier, xml_text

CAPITALS = 0.72  # the height of capital letters, as a share of the font size
# Only browsers apply this; in print, an editor or a cutter, the page keeps its size. A percentage
# would cancel the browser's zoom, so the width is one that fits most windows. A hairline would be
# too thin to see.
ON_SCREEN = (
    "@media screen { :root { max-width: 1200px; height: auto; margin: auto } "
    ":root .hairline path { stroke-width: 1px; vector-effect: non-scaling-stroke } }"
)
ANCHORS = {-1: "start", 1: "end"}
VIEWS = {"plan": [0, 1], "front": [0, 2], "side": [1, 2]}


def write_svg(model: Model, path: Path) -> None:
    title = model.title or model.name
    lines = svg_lines(chosen_drawing(model, path), model.units, title, model.recipe)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)


def svg_lines(drawing: Drawing, units: Units, title: str, recipe: str = "") -> Iterator[str]:
    sheets = [view for sheet in drawing.sheets for view in _flat_views(sheet)]
    side = max(np.ptp(sheet.bounds(), axis=0).max() for sheet in sheets) * MILLIMETRES[units]
    ratio = drawing.scale or (1 if drawing.full_size else standard_scale(side / LARGEST_VIEW))
    if ratio != 1:
        sheets = [replace(sheet, name=f"{sheet.name}, {scale_text(ratio)}") for sheet in sheets]
    scale = MILLIMETRES[units] / ratio
    if drawing.scale:
        page, (low, high) = on_paper(sheets, ratio, units, title)
    else:
        page = on_one_page(sheets)
        low, high = page.bounds() + np.array([[-1], [1]]) * side / MILLIMETRES[units] / 20
    (width, height), corner = (high - low) * scale, np.array([low[0], high[1]])
    pen = MEDIUM if drawing.full_size else side / ratio / 1000  # too wide to be taken as a cut
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" '
        'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
        f'width="{width:.3f}mm" height="{height:.3f}mm" viewBox="0 0 {width:.3f} {height:.3f}" '
        f'stroke-width="{pen:.3g}" stroke-linejoin="round" stroke-linecap="round" '
        'fill-rule="evenodd" '
        'font-family="Helvetica, Arial, sans-serif" text-anchor="middle">\n'
        f"<title>{xml_text(title)}</title>\n<metadata>{xml_text(recipe)}</metadata>\n"
        f"<style>{ON_SCREEN}</style>\n"
    )
    for layer in page.layers:
        yield from _group(move_layer(layer, -corner, scale))
    yield "</svg>\n"


def _flat_views(sheet: Sheet) -> list[Sheet]:
    """Return the sheet itself or, if its lines are 3D, three views of it."""
    if all(line.shape[1] == 2 for layer in sheet.layers for line in layer.lines):
        return [sheet]
    views = []
    for name, axes in VIEWS.items():
        layers = [  # labels in space would pile up
            replace(layer, lines=[line[:, axes] for line in layer.lines], labels=())
            for layer in sheet.layers
            if layer.lines
        ]
        low, high = Sheet("", layers).bounds()
        foot = np.array([(low[0] + high[0]) / 2, low[1]])
        views.append(Sheet(f"{sheet.name}, {name}", [move_layer(layer, -foot) for layer in layers]))
    return views


def _group(layer: DrawingLayer) -> Iterator[str]:
    colour = f"#{bytes(layer.colour).hex()}"
    pen = "" if layer.weight is None else f' stroke-width="{layer.weight:g}"'
    pen += f' stroke-dasharray="{DASH:g} {DASH_GAP:g}"' * layer.is_dashed
    pen += ' class="hairline"' * (layer.weight == HAIRLINE)
    yield (
        f'<g id="{xml_text(identifier(layer.name))}" inkscape:groupmode="layer" '
        f'inkscape:label="{xml_text(layer.name)}" fill="{colour}"{pen}>\n'
    )
    for region in layer.regions:
        yield f'<path d="{"".join(_path_data(ring, closed=True) for ring in region)}"/>\n'
    for line in layer.lines:
        yield f'<path fill="none" stroke="{colour}" d="{_path_data(line, is_closed(line))}"/>\n'
    for label in layer.labels:
        x, y = label.at
        anchor = f' text-anchor="{ANCHORS[label.side]}"' if label.side else ""
        yield (
            f'<text x="{x:.3f}" y="{label.height / 2 - y:.3f}" '
            f'font-size="{label.height / CAPITALS:.3f}"{anchor}>{xml_text(label.text)}</text>\n'
        )
    yield "</g>\n"


def _path_data(line: Line, closed: bool) -> str:
    points = line[:-1] if is_closed(line) else line
    return "M" + " ".join(f"{x:.3f},{-y:.3f}" for x, y in points.tolist()) + "Z" * closed
