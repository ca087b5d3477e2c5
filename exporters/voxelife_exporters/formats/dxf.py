"""DXF: a drawing at full size and in world coordinates, on named and coloured layers."""

from io import BufferedWriter, FileIO, TextIOWrapper
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf import zoom
from ezdxf.colors import aci2rgb
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.layouts.layout import Modelspace
from ezdxf.lldxf.const import (
    BOUNDARY_PATH_EXTERNAL,
    BOUNDARY_PATH_OUTERMOST,
    BYLAYER,
    LINEWEIGHT_DEFAULT,
    VALID_DXF_LINEWEIGHTS,
)

from voxelife_exporters.formats.sheet_layout import chosen_drawing, move_layer, on_one_page
from voxelife_exporters.formats.title_block import on_paper
from voxelife_exporters.model import MILLIMETRES, RGB, Model
from voxelife_exporters.model.drawing import (
    BLACK,
    DASH,
    DASH_GAP,
    DrawingLayer,
    Line,
    Region,
    is_closed,
)
from voxelife_exporters.model.text import identifier, one_line
from voxelife_exporters.runtime.progress import Advance, task, track

UNIT_CODES = {"in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6}
INK = 7  # the colour that is black on paper, and white on a dark screen
ALIGNMENTS = {
    -1: TextEntityAlignment.MIDDLE_LEFT,
    0: TextEntityAlignment.MIDDLE_CENTER,
    1: TextEntityAlignment.MIDDLE_RIGHT,
}


def write_dxf(model: Model, path: Path) -> None:
    drawing = chosen_drawing(model, path)
    origin = np.array(drawing.origin)
    if drawing.scale:
        page, _ = on_paper(drawing.sheets, drawing.scale, model.units, model.title or model.name)
    else:
        page = on_one_page(drawing.sheets)
    document = new("R2010", units=UNIT_CODES[model.units])
    document.header["$MEASUREMENT"] = int(model.units not in ("in", "ft"))
    document.header["$LWDISPLAY"] = 1
    dashes = np.array([DASH + DASH_GAP, DASH, -DASH_GAP]) / MILLIMETRES[model.units]
    document.linetypes.add("DASHED", (dashes * (drawing.scale or 1)).tolist())
    for layer in page.layers:
        if (name := identifier(layer.name)) not in document.layers:
            entry = document.layers.add(name, color=INK, lineweight=_lineweight(layer.weight))
            if layer.colour != BLACK:
                entry.color, entry.rgb = _colour_index(layer.colour), layer.colour
            if layer.is_dashed:
                entry.dxf.linetype = "DASHED"
            if layer.is_backing:
                entry.off()
        _draw(move_layer(layer, origin), document.modelspace(), {"layer": name})
    zoom.window(document.modelspace(), *(page.bounds() + origin).tolist())
    with (
        task("Saving the drawing") as advance,
        TextIOWrapper(
            BufferedWriter(_ReportingFile(path, advance)), document.output_encoding, "dxfreplace"
        ) as stream,
    ):
        document.write(stream)


class _ReportingFile(FileIO):
    """A new file that reports each write, since ezdxf saves a whole drawing in one slow call."""

    def __init__(self, path: Path, advance: Advance) -> None:
        super().__init__(path, "w")
        self._advance = advance

    def write(self, content: Any, /) -> int:
        self._advance(1)
        return super().write(content)


def _draw(layer: DrawingLayer, space: Modelspace, on_layer: dict[str, str]) -> None:
    for region in track(layer.regions, "Adding hatches", len(layer.regions)):
        _add_hatch(region, space, on_layer)
    for line in track(layer.lines, "Adding lines", len(layer.lines)):
        _add_line(line, space, on_layer)
    for label in track(layer.labels, "Adding labels", len(layer.labels)):
        words = one_line(label.text).replace("%%", "%%%%%%")  # two would start a control code
        text = space.add_text(words, height=label.height, dxfattribs=on_layer)
        text.set_placement(label.at, align=ALIGNMENTS[label.side])


def _add_hatch(region: Region, space: Modelspace, on_layer: dict[str, str]) -> None:
    hatch = space.add_hatch(BYLAYER, on_layer)
    for number, ring in enumerate(region):
        role = BOUNDARY_PATH_OUTERMOST if number else BOUNDARY_PATH_EXTERNAL
        hatch.paths.add_polyline_path((ring[:-1] if is_closed(ring) else ring).tolist(), flags=role)


def _add_line(line: Line, space: Modelspace, on_layer: dict[str, str]) -> None:
    closed = is_closed(line)
    points = line[:-1] if closed else line
    if len(line) == 2:
        space.add_line(line[0].tolist(), line[1].tolist(), on_layer)
    elif line.shape[1] == 3:
        space.add_polyline3d(points.tolist(), close=closed, dxfattribs=on_layer)
    else:
        polyline = space.add_lwpolyline([], close=closed, dxfattribs=on_layer)
        polyline.lwpoints.set(np.pad(points, [(0, 0), (0, 3)]).tolist())  # no widths or bulges


def _lineweight(weight: float | None) -> int:
    """Return the nearest weight that DXF has, in hundredths of a mm. A hairline is 0."""
    if weight is None:
        return LINEWEIGHT_DEFAULT
    return min(VALID_DXF_LINEWEIGHTS, key=lambda valid: abs(valid - 100 * weight))


def _colour_index(colour: RGB) -> int:
    """Return the nearest AutoCAD colour index. Many laser cutters read no other colours."""
    palette = np.array([aci2rgb(index) for index in range(1, 256)])
    return int(np.square(palette - colour).sum(axis=1).argmin()) + 1
