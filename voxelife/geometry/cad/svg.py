"""Read the outlines in an SVG file, in its own coordinates but with y up."""

from collections.abc import Iterator
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

import numpy as np
import shapely
import svgelements as svg

from voxelife.core.limits import require_within
from voxelife.core.notes import note
from voxelife.core.wording import counted
from voxelife.geometry.cad.drawn import ADVICE, MAX_POINTS, Drawn, Mark, Points, is_on_layer
from voxelife.geometry.cad.svg_document import LABEL, SvgPage, as_input_errors, read_document
from voxelife_exporters.model.mesh import bounding_box

CHORDS = 32  # per Bézier segment or quarter ellipse
BACKGROUND_SHARE = 0.98  # a background covers more than this share of the page
WHITE_LEVEL = 235  # of 255: a colour at least this bright in every channel counts as white
TEMPLATES = ("symbol", "marker", "mask", "pattern", "clipPath")
# A shape without this attribute is empty.
NEEDED = {"path": "d", "polygon": "points", "polyline": "points", "rect": "width", "circle": "r"}
INDEX = "data-voxelife-index"


class SvgShape(NamedTuple):
    """A path, rectangle or other shape. Each <use> of an element is a shape of its own."""

    element: Element
    layer: str
    outlines: list[Points]  # each (n, 2), in the page's user units
    box: Points
    fill: Any  # a colour, or None
    stroke: Any
    stroke_width: float  # in the page's user units
    scale: float  # from the element's units to the page's

    @property
    def is_painted(self) -> bool:
        return self.fill is not None or self.stroke is not None


def read_svg(path: Path, layer: str | None = None) -> Drawn:
    root, page = read_document(path)
    return as_outlines(shapes_of(root, page), page, layer)


def as_outlines(shapes: list[SvgShape], page: SvgPage, layer: str | None) -> Drawn:
    """Return the shapes' curves. Unpainted or off-page ones count only if there are no others."""
    shapes = [shape for shape in shapes if not _is_background(shape, page)]
    chosen = [shape for shape in shapes if is_on_layer(shape.layer, layer)] or shapes
    chosen = [shape for shape in chosen if shape.is_painted] or chosen
    if on_page := [shape for shape in chosen if is_on_page(shape, page)]:
        note_off_page(len(chosen) - len(on_page))
    marks = [
        as_mark(outline, page, shape.layer)
        for shape in on_page or chosen
        for outline in shape.outlines
    ]
    return Drawn(marks, page.millimetres)


def as_mark(line: Points, page: SvgPage, layer: str) -> Mark:
    return Mark(np.column_stack([line * [1, -page.stretch] + 0.0, np.zeros(len(line))]), layer)


def note_off_page(count: int) -> None:
    if count:
        note(f"left out {counted(count, 'shape')} outside the page of the SVG")


def is_on_page(shape: SvgShape, page: SvgPage) -> bool:
    if page.visible is None:
        return True
    (low, high), reach = shape.box, shape.stroke_width / 2
    return bool((low - reach <= page.visible[1]).all() and (high + reach >= page.visible[0]).all())


def is_white(colour: Any) -> bool:
    """Return whether a paint, or the lack of one, would be invisible on white paper."""
    return colour is None or bool(min(colour.red, colour.green, colour.blue) >= WHITE_LEVEL)


def shapes_of(root: Element, page: SvgPage) -> list[SvgShape]:
    """Return the shapes that are not hidden, in the order in which they are painted."""
    shapes, points, elements = [], 0, list(root.iter())
    with as_input_errors():
        document = svg.SVG.parse(BytesIO(_geometry(root, page)), reify=False, on_error="raise")
        for shape in _shapes(document or (), "", elements):
            points += sum(map(len, shape.outlines))
            require_within(points, MAX_POINTS, "points", ADVICE)
            if not np.isfinite(shape.box).all():
                raise ValueError
            shapes.append(shape)
    return shapes


def _geometry(root: Element, page: SvgPage) -> bytes:
    """Return the document as svgelements needs it: in user units, with templates in <defs>."""
    root = deepcopy(root)
    for index, element in enumerate(root.iter()):
        element.set(INDEX, str(index))
    definitions = Element("defs")
    for parent in list(root.iter()):
        definitions.extend(child for child in parent if child.tag in TEMPLATES)
        parent[:] = filter(_may_have_outlines, parent)
        if parent.tag == "svg" and parent is not root and "viewBox" not in parent.attrib:
            parent.tag = "g"  # svgelements would ignore its position
            parent.set("transform", f"translate({parent.get('x', 0)} {parent.get('y', 0)})")
            for name in "x", "y", "width", "height":
                parent.attrib.pop(name, None)
    root.append(definitions)
    _fit_symbols(root)
    if page.view is not None:
        width, height = np.ptp(page.view, axis=0).tolist()
        root.attrib |= {"width": repr(width), "height": repr(height)}
    return bytes(tostring(root))


def _may_have_outlines(element: Element) -> bool:
    if element.tag in NEEDED:
        return NEEDED[element.tag] in element.attrib
    return element.tag not in (*TEMPLATES, "text", "image")


def _fit_symbols(root: Element) -> None:
    """Scale each use of a <symbol> that has a viewBox, which svgelements does not do."""
    symbols = {f"#{each.get('id')}": each for each in root.iter("symbol") if each.get("viewBox")}
    for use in list(root.iter("use")):
        symbol = symbols.get(use.get("href", ""))
        if (
            symbol is not None
            and {"width", "height"} <= (given := symbol.attrib | use.attrib).keys()
        ):
            box = [svg.Length(use.attrib.pop(name, 0)).amount for name in "xy"]
            box += [svg.Length(given[name]).amount for name in ("width", "height")]
            view = map(float, given["viewBox"].replace(",", " ").split())
            fit = svg.Viewbox.viewbox_transform(*box, *view, given.get("preserveAspectRatio"))
            use.set("transform", f"{use.get('transform', '')} {fit}")


def _shapes(group: Any, layer: str, elements: list[Element]) -> Iterator[SvgShape]:
    for child in group:
        own = child.values.get("attributes", {})
        if _is_zero(own.get("opacity")):
            continue
        if isinstance(child, svg.Group | svg.Use):
            name = "" if isinstance(child, svg.SVG) else own.get(LABEL) or own.get("id") or ""
            yield from _shapes(child, layer or name, elements)
        elif isinstance(child, svg.Shape) and child.values.get("visibility") != "hidden":
            m = child.transform
            matrix = np.array([[m.a, m.b], [m.c, m.d]], float)
            lines = [line @ matrix + [m.e, m.f] for line in _outlines(child) if len(line) > 1]
            scale = float(np.sqrt(abs(np.linalg.det(matrix))))
            if lines and scale:
                width = float(child.stroke_width or 0) if _paint(child.stroke) is not None else 0
                if own.get("vector-effect") == "non-scaling-stroke":
                    width = min(width * scale, 1e-9)  # it has no width on the page
                else:
                    width *= scale
                fill, stroke = _paint(child.fill), _paint(child.stroke) if width > 0 else None
                box = bounding_box(np.concatenate(lines))
                yield SvgShape(
                    elements[int(own[INDEX])], layer, lines, box, fill, stroke, width, scale
                )


def _is_zero(opacity: str | None) -> bool:
    return opacity is not None and not opacity.strip("0.% ")


def _paint(colour: Any) -> Any:
    return colour if colour is not None and colour.value is not None and colour.alpha else None


def _is_background(shape: SvgShape, page: SvgPage) -> bool:
    """Return whether the shape is one white or unpainted outline that covers the page."""
    ring, *others = shape.outlines
    if page.view is None or others or len(ring) < 4:
        return False
    if not (is_white(shape.fill) and is_white(shape.stroke)):
        return False
    paper = shapely.box(*page.view.ravel())
    covered = shapely.make_valid(shapely.Polygon(ring)).intersection(paper)
    return bool(covered.area > BACKGROUND_SHARE * paper.area)


def _outlines(shape: Any) -> Iterator[Points]:
    points: list[Any] = []
    for segment in shape.segments(transformed=False):
        if isinstance(segment, svg.Move):
            yield np.array(points, float).reshape(-1, 2)
            points = []
        elif isinstance(segment, svg.Curve):
            chords = CHORDS * max(1, round(abs(getattr(segment, "sweep", 0)) / (np.pi / 2)))
            points += list(segment.npoint(np.arange(1, chords) / chords))
        points.append((segment.end.x, segment.end.y))
        if isinstance(segment, svg.Close):
            yield np.array(points, float)
            points = points[-1:]
    yield np.array(points, float).reshape(-1, 2)
