"""Read an SVG file as a browser paints it, except that hairlines stay curves, as in CAD."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from voxelife.core.notes import note
from voxelife.core.wording import counted
from voxelife.geometry.cad import svg
from voxelife.geometry.cad.drawn import Drawn, Points, is_on_layer, no_such_layer, size_of
from voxelife.geometry.cad.linework import find_outlines
from voxelife.geometry.cad.regions import enclosed_region
from voxelife.geometry.cad.svg import SvgShape
from voxelife.geometry.cad.svg_document import layer_name, read_document
from voxelife.geometry.cad.svg_ink import ink_of, marked, paper_of, trace
from voxelife.geometry.cad.svg_render import Renderer
from voxelife.geometry.graphics import Mask
from voxelife_exporters.model.drawing import is_closed
from voxelife_exporters.model.mesh import bounding_box

OVERVIEW = 500  # pixels across the page, to find the drawing and the background
DETAIL = 2000  # the most pixels across the drawing
HAIRLINE = 1 / 30  # the widest hairline, as a share of the drawing
PEN = 1 / 40  # a stroke of the default width is one too, up to this share of the page
FRAMING = 0.05  # an outline with more paint than this within or along it is part of a picture
WIDENED = 3  # pixels across a hairline, when it is painted to find out whether it shows
OPEN_PAGE = 2000  # user units, for text and images in a file that states no size
DRAWN_TAGS = {"g", "a", "svg", "switch", "use", "text", "image", "path", "rect", "circle"}
DRAWN_TAGS |= {"ellipse", "line", "polyline", "polygon"}


class Hairline(NamedTuple):
    points: Points
    width: float


class PixelBlock(NamedTuple):
    """A block of square pixels on the page."""

    corner: Points
    pixel: float
    size: tuple[int, int]

    @classmethod
    def around(cls, box: Points, most: int) -> Self:
        """Choose a round pixel size, so that edges at round coordinates fall between pixels."""
        least = size_of(box) / most
        power = 10 ** np.floor(np.log10(least))
        pixel = float(next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= least))
        low, high = np.floor(box[0] / pixel + 1e-6), np.ceil(box[1] / pixel - 1e-6)
        width, height = np.maximum(high - low, 1).astype(int).tolist()
        return cls(low * pixel, pixel, (width, height))

    @property
    def box(self) -> Points:
        return self.to_page(np.array([(0, 0), self.size], float))

    def to_page(self, pixels: Points) -> Points:
        return self.corner + pixels * self.pixel

    def to_pixels(self, points: Points) -> Points:
        return (points - self.corner) / self.pixel


def read_painted_svg(path: Path, layer: str | None = None) -> Drawn:
    """Return the edges of the painted area as closed curves, and the hairlines."""
    root, page = read_document(path)
    shapes = svg.shapes_of(root, page)
    if layer is not None and not _keep_layer(root, root, layer):
        named = {layer_name(group) for group in root.findall("g")} | {s.layer for s in shapes}
        raise no_such_layer(layer, named)
    view = _open_page(root, shapes) if page.view is None else page.view
    visible = view if page.visible is None else page.visible
    if np.spacing(np.float32(abs(view).max())) > size_of(view) / DETAIL:
        note("the SVG is too far from its origin to be painted, so its outlines are read")
        return svg.as_outlines(shapes, page, layer)
    painted = [shape for shape in shapes if shape.is_painted and svg.is_on_page(shape, page)]
    hairlines = _hairlines(painted, view, visible)
    chosen = [shape for shape in shapes if is_on_layer(shape.layer, layer)]
    shown = [shape for shape in painted if is_on_layer(shape.layer, layer)]
    paint, lines = _paint(root, view, visible, shown, [s for s in shown if s.element in hairlines])
    if paint.is_empty and not lines:
        note("nothing shows on the page of the SVG, so its outlines are read")
        return svg.as_outlines(chosen, page, layer)
    svg.note_off_page(sum(shape.is_painted for shape in chosen) - len(shown))
    curves = [line.points for line in lines] if paint.is_empty else _combined(paint, lines)
    marks = [svg.as_mark(curve, page, layer or "") for curve in curves]
    return Drawn(marks, page.millimetres, is_outlined=not paint.is_empty)


def _keep_layer(parent: Element, root: Element, layer: str) -> bool:
    """Move what is not on `layer` into <defs>, where links still find it. Return if any is left."""
    is_found = False
    for index, child in enumerate(parent):
        if child.tag not in DRAWN_TAGS:
            continue
        name = layer_name(child) if child.tag in ("g", "use") else ""
        if is_on_layer(name, layer) if name else _keep_layer(child, root, layer):
            is_found = True
        else:
            parent[index] = Element("defs")
            parent[index].append(child)
    return is_found


def _open_page(root: Element, shapes: list[SvgShape]) -> Points:
    """Return a page that holds everything, for a file that states no size."""
    boxes = [shape.box + np.array([[-2], [2]]) * shape.stroke_width for shape in shapes]
    if not boxes or any(element.tag in ("text", "image") for element in root.iter()):
        boxes.append(np.array([[0.0, 0.0], [OPEN_PAGE, OPEN_PAGE]]))
    box = bounding_box(np.concatenate(boxes))
    return np.asarray(box + np.array([[-1], [1]]) * (size_of(box) / 10 or 1))


def _hairlines(shapes: list[SvgShape], view: Points, visible: Points) -> set[Element]:
    """Return the elements that are, wherever they are used, thin strokes with no fill or white."""
    if not shapes:
        return set()
    drawing = size_of(np.concatenate([shape.box for shape in shapes]).clip(*visible))
    widest = max(HAIRLINE * drawing, min(1, PEN * size_of(view)))

    def is_hairline(shape: SvgShape) -> bool:
        is_empty = svg.is_white(shape.fill) or not _area(shape)
        return 0 < shape.stroke_width <= widest and is_empty and size_of(shape.box) > widest / 100

    others = {shape.element for shape in shapes if not is_hairline(shape)}
    return {shape.element for shape in shapes} - others


def _area(shape: SvgShape) -> float:
    rings = [shapely.Polygon(line) for line in shape.outlines if len(line) > 2]
    return float(shapely.area(shapely.make_valid(np.array(rings, object))).sum())


def _paint(
    root: Element, view: Points, visible: Points, shapes: list[SvgShape], hairlines: list[SvgShape]
) -> tuple[BaseGeometry, list[Hairline]]:
    """Return the painted area and the hairlines that show. An overview first finds the drawing."""
    if colour := root.get("background-color") or root.get("background"):
        (x, y), (width, height) = visible[0].astype(str), np.ptp(visible, axis=0).astype(str)
        root.insert(0, Element("rect", x=x, y=y, width=width, height=height, fill=colour))
        root[0].set("stroke", "none")
    renderer = Renderer(root, view)
    no_hairlines = {shape.element: {"stroke": "none"} for shape in hairlines}
    page = PixelBlock.around(visible, OVERVIEW)
    with _restyled(no_hairlines):
        overview = renderer.paint(page.box, page.size)
    (left, top), (right, bottom) = page.to_pixels(view.clip(*visible)).round().astype(int)
    paper = paper_of(
        overview[top : max(bottom, top + 1), left : max(right, left + 1)], bool(hairlines)
    )
    if paper.is_ink:
        note(
            "the SVG has light shapes on a darker background, so the background is filled; "
            "delete it to fill the shapes"
        )

    specks = _too_fine(shapes, page.pixel)
    found = np.argwhere(marked(overview, paper))[:, ::-1].astype(float)
    boxes = [page.to_page(bounding_box(found) + np.array([[0], [1]]))] if len(found) else []
    boxes += [shape.box for shape in (*hairlines, *specks)]
    if not boxes:
        return shapely.Polygon(), []
    drawing = bounding_box(np.concatenate(boxes)) + np.array([[-1], [1]]) * page.pixel
    detail = DETAIL if root.find(".//filter") is None else DETAIL // 2  # filters are slow
    window = PixelBlock.around(drawing.clip(*visible), detail)
    fine = [shape for shape in _too_fine(specks, window.pixel) if shape.element not in no_hairlines]
    lines, whole = [], None
    if hairlines or fine:
        with _restyled({shape.element: _widened(shape, window) for shape in (*hairlines, *fine)}):
            whole = renderer.paint(window.box, window.size)
        shows = ndimage.maximum_filter(ink_of(whole, paper) > 0.5, 3)
        for shape in *hairlines, *fine:
            parts = list(_visible_parts(shape, shows, window, visible))
            if not parts:
                no_hairlines.pop(shape.element, None)  # it may be a white line across a shape
            lines += [Hairline(part, max(shape.stroke_width, window.pixel)) for part in parts]
    region: BaseGeometry = shapely.Polygon()
    if len(found) or not lines:
        with _restyled(no_hairlines):
            ink = ink_of(renderer.paint(window.box, window.size), paper, whole)
        corners = [visible, *(line for shape in shapes for line in shape.outlines)]
        region = trace(ink, window.to_pixels(np.concatenate(corners)))
        region = shapely.transform(region, window.to_page) & shapely.box(*visible.ravel())
    return region, lines


@contextmanager
def _restyled(styles: dict[Element, dict[str, str]]) -> Iterator[None]:
    before = {element: element.attrib for element in styles}
    for element, style in styles.items():
        element.attrib = element.attrib | style
    yield
    for element, attributes in before.items():
        element.attrib = attributes


def _too_fine(shapes: list[SvgShape], pixel: float) -> list[SvgShape]:
    """Return the filled dots and slivers that pixels of this size could miss."""

    def mean_width(shape: SvgShape) -> float:
        length = sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in shape.outlines)
        return float(2 * _area(shape) / length) if length else 0

    filled = (shape for shape in shapes if shape.fill is not None and shape.stroke_width < pixel)
    return [shape for shape in filled if 0 < mean_width(shape) < pixel]


def _widened(shape: SvgShape, window: PixelBlock) -> dict[str, str]:
    width = str(WIDENED * window.pixel / shape.scale)
    style = {"stroke-width": width, "stroke-dasharray": "none", "stroke-linecap": "round"}
    return style | {"stroke": shape.fill.hexrgb} if shape.stroke is None else style


def _visible_parts(
    shape: SvgShape, shows: Mask, window: PixelBlock, visible: Points
) -> Iterator[Points]:
    """Yield the parts of a hairline that show. A closed one is kept or dropped as a whole."""
    page = shapely.box(*visible.ravel())
    for outline in shape.outlines:
        line = shapely.LineString(outline)
        is_inside = page.covers(line)
        for part in [line] if is_inside else shapely.get_parts(line & page):
            if not part.length:
                continue
            step = max(2 * window.pixel, part.length / DETAIL)
            points = shapely.get_coordinates(part.segmentize(step))
            x, y = window.to_pixels(points).clip(0, np.array(window.size) - 1).astype(int).T
            is_shown = shows[y, x]
            if is_closed(outline) and len(outline) > 3 and is_shown.mean() > 0.5:
                area = shapely.make_valid(shapely.Polygon(outline)) & page
                yield from [outline] if is_inside else _rings(area)
                break
            if is_shown.all():
                yield shapely.get_coordinates(part)
            else:
                runs = ndimage.find_objects(ndimage.label(is_shown)[0])
                yield from (points[run] for run in runs if len(points[run]) > WIDENED)


def _combined(paint: BaseGeometry, lines: list[Hairline]) -> list[Points]:
    """Return the edges of the paint and of the filled outlines, and then the open hairlines."""
    if not lines:
        return _rings(paint)
    joined = find_outlines([np.insert(line.points, 2, 0, axis=1) for line in lines], "SVG units")
    curves = [curve[:, :2] for curve in joined]
    widths = np.array([line.width for line in lines])
    near = paint.buffer(float(np.median(widths)), quad_segs=2)
    shapely.prepare(near)
    filled, frames = [], []
    for outline in (curve for curve in curves if is_closed(curve) and len(curve) > 3):
        edge, inside = shapely.LinearRing(outline), shapely.make_valid(shapely.Polygon(outline))
        if near.intersects(inside) and (
            (near & edge).length > FRAMING * edge.length
            or (paint & inside).area > FRAMING * inside.area
        ):
            frames.append(inside)
        else:
            filled.append(outline)
    region = enclosed_region(filled)
    if (region & paint).area:
        note("a thin outline in the SVG is filled, which covers the small shapes or text inside it")
    if count := sum(not near.covers(frame) for frame in frames):
        note(f"did not fill {counted(count, 'thin outline')} around or on the SVG's shapes")
    strokes = np.array([shapely.LineString(line.points) for line in lines], object)
    found = shapely.STRtree(strokes).query(np.array(frames, object), "dwithin", widths.min())
    framing = np.unique(found[1])
    bands = shapely.buffer(
        strokes[framing], widths[framing] / 2, cap_style="flat", join_style="mitre"
    )
    region = shapely.union_all([paint, region, *bands])
    return _rings(region) + [curve for curve in curves if not is_closed(curve)]


def _rings(region: BaseGeometry) -> list[Points]:
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(region))]
