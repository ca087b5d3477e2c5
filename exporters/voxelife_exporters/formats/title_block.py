"""Puts a drawing to scale on a standard page, with its title and a scale bar."""

from collections.abc import Sequence

import numpy as np

from voxelife_exporters.formats.sheet_layout import move_layer, on_one_page
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.model.drawing import BLACK, ISO, LIGHT, DrawingLayer, Label, Line, Sheet

# All lengths are in mm on paper.
AMERICAN = {
    "Letter": (215.9, 279.4),
    "Tabloid": (279.4, 431.8),
    "ARCH C": (457.2, 609.6),
    "ARCH D": (609.6, 914.4),
    "ARCH E": (914.4, 1219.2),
}
MARGIN, BLOCK = 15, 22  # around the page; the height that the title block takes
SMALL, TITLE, NAME = 2.0, 2.5, 3.5  # the heights of capital letters
LONGEST_BAR, UNIT_ROOM = 70, 6.5
LARGE_PAGE = 1.4  # on A2 and larger, the letters are one standard size up


def scale_text(scale: float) -> str:
    return f"1:{scale:g}" if scale >= 1 else f"{1 / scale:g}:1"


def on_paper(sheets: Sequence[Sheet], scale: float, units: Units, name: str) -> tuple[Sheet, Line]:
    """Return the sheets above a title block, and the corners of the page. Sheet 0 is not moved."""
    mm = scale / MILLIMETRES[units]
    for size in 1, LARGE_PAGE:
        views = on_one_page(sheets, TITLE * size * mm)
        box = views.bounds() / mm
        paper, page = _paper(np.ptp(box, axis=0) + 2 * MARGIN + [0, BLOCK * size], units)
        if page.max() < ISO["A2"][1]:
            break
    corner = box.mean(axis=0) - (page + np.array([0, BLOCK * size])) / 2
    width = (page[0] - 2 * MARGIN) / size
    caption = f"Scale {scale_text(scale)}" + f" on {paper}" * bool(paper)
    block = [_title(name, caption, width), _scale_bar(width - UNIT_ROOM, mm * size, units)]
    placed = [move_layer(layer, (corner + MARGIN) / size, mm * size) for layer in block]
    return Sheet("", [*views.layers, *placed]), np.array([corner, corner + page]) * mm


def _paper(needed: Line, units: Units) -> tuple[str, Line]:
    """Return the name and the size of the smallest standard page with this much room."""
    for name, upright in (AMERICAN if units in ("in", "ft") else ISO).items():
        for page in np.array([upright, upright[::-1]])[:: 1 if needed[1] > needed[0] else -1]:
            if (page >= needed).all():
                return name, page
    return "", np.maximum(np.ceil(needed / 10) * 10, ISO["A4"][0])


def _title(name: str, caption: str, width: float) -> DrawingLayer:
    letters = int((width - LONGEST_BAR - 2 * UNIT_ROOM) / NAME)
    name = name if len(name) <= letters else name[: letters - 1] + "…"
    labels = [Label(name, (0, 7.5), NAME, side=-1), Label(caption, (0, SMALL / 2), SMALL, side=-1)]
    rule = np.array([[0, 13], [width, 13]])
    return DrawingLayer("title_block", BLACK, [rule], labels=labels, weight=LIGHT)


def _scale_bar(right: float, mm: float, units: Units) -> DrawingLayer:
    """Return a bar of a round length, which ends at `right`. `mm` is a millimetre in `units`."""
    room, unit = LONGEST_BAR * mm, units
    larger: Units = "ft" if units in ("in", "ft") else "m"
    if (converted := room * MILLIMETRES[units] / MILLIMETRES[larger]) >= 1:
        room, unit = converted, larger
    power = 10 ** np.floor(np.log10(room))
    step = max(step for step in (1, 2, 4, 5) if step * power <= room * (1 + 1e-9))
    parts = 5 if step in (1, 5) else 4
    xs = right + np.linspace(-1, 0, parts + 1) * LONGEST_BAR * step * power / room

    def box(left: float, right: float) -> Line:
        return np.array([[left, 6], [right, 6], [right, 7.5], [left, 7.5], [left, 6]])

    marks = [f"{value:,g}" for value in np.linspace(0, step * power, parts + 1)]
    labels = [Label(mark, (x, 3), SMALL) for mark, x in zip(marks, xs, strict=True)]
    labels.append(Label(unit, (right + 1.5, 6.75), SMALL, side=-1))
    filled = [[box(*xs[part : part + 2])] for part in range(0, parts, 2)]
    return DrawingLayer("scale", BLACK, [box(xs[0], xs[-1])], filled, labels, LIGHT)
