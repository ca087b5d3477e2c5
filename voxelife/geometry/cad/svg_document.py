"""Parse an SVG file into a tree that is bounded in size and has its CSS applied."""

import gzip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import cssselect2
import numpy as np
import svgelements
import tinycss2

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.reading import NOT_UTF_8, bytes_of
from voxelife.core.wording import significant
from voxelife.geometry.cad.drawn import ADVICE, MAX_BYTES, MAX_OBJECTS, Points
from voxelife.geometry.cad.svg_path_data import cut_at_errors

SVG = "http://www.w3.org/2000/svg"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
MILLIMETRES = {"mm": 1, "cm": 10, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6}
PIXEL = 25.4 / 96  # in millimetres
MAX_STYLE = 100_000  # characters in one CSS value, once its variables are replaced
VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
REFERENCE = re.compile(r"url\(\s*['\"]?(#[^'\")\s]+)")
WIDE_COLOUR = re.compile(r"color\((?:display-p3|srgb)((?: +[\d.]+){3}) *(?:/ *([\d.]+))?\)")
ORIGIN = re.compile(r"(-?[\d.]+)(?:px)? +(-?[\d.]+)(?:px)?")
# Properties that the renderer reads only from `style`
STYLE_ONLY = ("font", "font-kerning", "isolation", "marker", "mix-blend-mode")


class SvgPage(NamedTuple):
    """The page in user units. A box is [[left, top], [right, bottom]]."""

    view: Points | None  # the box of the viewBox, or None if the file states no size
    visible: Points | None  # the box that a browser shows, which may have other proportions
    stretch: float = 1  # the height of a user unit, over its width
    millimetres: float | None = None  # the width of a user unit, if the page has a physical size


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (AttributeError, TypeError, IndexError, ValueError, ArithmeticError, RecursionError):
        raise InputError("it has a shape or a page size that is not valid SVG") from None


def read_document(path: Path) -> tuple[Element, SvgPage]:
    """Return the tree, with plain tag names and with styles as attributes, and its page."""
    data = bytes_of(path, MAX_BYTES, ADVICE)
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES + 1)
        require_within(len(data), MAX_BYTES, "bytes", ADVICE)
    root = _parse(data)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{SVG}}}")
        if XLINK_HREF in element.attrib:
            element.attrib.setdefault("href", element.attrib.pop(XLINK_HREF))
    if root.tag != "svg":
        raise InputError("it is not an SVG file")
    with as_input_errors():
        _apply_styles(root)
        require_within(_expanded_count(root), MAX_OBJECTS, "objects", ADVICE)
        page = _page(root)
    cut_at_errors(root)
    for name in "x", "y", "width", "height", "viewBox", "preserveAspectRatio", "transform":
        root.attrib.pop(name, None)
    return root, page


def layer_name(element: Element) -> str:
    return element.get(LABEL) or element.get("id") or ""


def _parse(data: bytes) -> Element:
    if not data.strip():
        raise InputError("it is empty")
    try:
        return fromstring(data)
    except ParseError as error:
        raise InputError(f"it is not an SVG file: {error}; if it is, save it as UTF-8") from None
    except (LookupError, ValueError):  # it declares an encoding that expat lacks
        raise InputError(NOT_UTF_8) from None


def _apply_styles(root: Element) -> None:
    """Turn CSS into attributes, so that the renderer and the curve reader see the same styles."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet("".join(sheet.itertext())):
            try:
                if rule.type == "qualified-rule":
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, _declarations(rule.content))
            except cssselect2.SelectorError:
                continue  # as browsers do
        sheet.clear()
    styles = {}
    for node in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        found = [each for *_, pseudo, block in matcher.match(node) if not pseudo for each in block]
        found += _declarations(node.etree_element.get("style", ""))
        styles[node.etree_element] = {name: value for _, name, value in sorted(found, key=_rank)}
    _set_attributes(root, styles, {})


def _rank(declaration: tuple[bool, str, str]) -> bool:
    return declaration[0]


def _declarations(block: Any) -> list[tuple[bool, str, str]]:
    """Return whether each declaration is important, its name and its value."""
    return [
        (each.important, each.lower_name, tinycss2.serialize(each.value).strip())
        for each in (tinycss2.parse_blocks_contents(block) if block else ())
        if each.type == "declaration" and re.fullmatch(r"(--|[a-z])[\w-]*", each.lower_name, re.A)
    ]


def _set_attributes(
    element: Element, styles: dict[Element, dict[str, str]], variables: dict[str, str]
) -> None:
    def resolved(value: str) -> str:
        uses = [variables.get(name.lower(), "") for name, _ in VARIABLE.findall(value)]
        require_within(sum(map(len, uses)), MAX_STYLE, "characters in a CSS value", ADVICE)
        return VARIABLE.sub(lambda use: variables.get(use[1].lower(), use[2] or "").strip(), value)

    style = styles[element]
    for name in [name for name in style if name.startswith("--")]:
        variables = variables | {name: resolved(style.pop(name))}
    style.pop("d", None)
    given = {name: resolved(value) for name, value in (element.attrib | style).items()}
    _replace_newer_css(given)
    given["style"] = ";".join(f"{name}:{given.pop(name)}" for name in STYLE_ONLY if name in given)
    element.attrib = {name: value for name, value in given.items() if value not in ("", "inherit")}
    for child in element:
        _set_attributes(child, styles, variables)


def _replace_newer_css(given: dict[str, str]) -> None:
    """Rewrite the colours and transforms that browsers read, but resvg does not."""
    for name in "fill", "stroke", "stop-color", "color":
        if found := WIDE_COLOUR.fullmatch(given.get(name, "")):  # as Figma writes them
            levels = ",".join(str(round(255 * float(level))) for level in found[1].split())
            given[name] = f"rgba({levels},{found[2] or 1})"
    if transform := re.sub(r"(?<=\d)(px|deg)|^none$", "", given.pop("transform", "")):
        transform = transform.replace("translateX(", "translate(")
        given["transform"] = transform = transform.replace("translateY(", "translate(0 ")
        if origin := ORIGIN.fullmatch(given.get("transform-origin", "")):
            x, y = map(float, origin.groups())
            given["transform"] = f"translate({x} {y}) {transform} translate({-x} {-y})"
            del given["transform-origin"]


def _expanded_count(root: Element) -> int:
    """Count the elements as if each <use>, mask, pattern and so on were replaced by a copy."""
    named = {f"#{element.get('id')}": element for element in root.iter()}
    gradients = {link for link, element in named.items() if element.tag.endswith("Gradient")}
    open_elements = set()

    @cache
    def count(element: Element) -> int:
        copied = [element.get("href")] if element.tag == "use" else []
        links = {link for value in element.attrib.values() for link in REFERENCE.findall(value)}
        open_elements.add(element)
        # A mask may hold a shape that uses that mask. The renderer breaks such loops.
        copied += [link for link in links - gradients if named.get(link) not in open_elements]
        total = 1 + sum(map(count, [*element, *(named[link] for link in copied if link in named)]))
        open_elements.discard(element)
        return total

    return count(root)


def _page(root: Element) -> SvgPage:
    lengths = [svgelements.Length(root.get(name, "100%").lower()) for name in ("width", "height")]
    size = np.array([_pixels(length) for length in lengths])
    is_physical = any(length.units in MILLIMETRES for length in lengths)
    if "viewBox" not in root.attrib:
        view = np.array([[0, 0], size]) if size.all() else None
        return SvgPage(view, view, 1, PIXEL if is_physical else None)
    corner, sides = np.array(root.attrib["viewBox"].replace(",", " ").split(), float).reshape(2, 2)
    scales = size / sides if size.all() else np.full(2, (size / sides).max() or 1)
    if not (np.isfinite([corner, sides, 1 / scales]).all() and (sides > 0).all()):
        raise ValueError
    fit = root.get("preserveAspectRatio", "xMidYMid")
    view = np.array([corner, corner + sides])
    if "none" in fit:
        scale, stretch, visible = scales[0], scales[1] / scales[0], view
    else:
        scale, stretch = scales.max() if "slice" in fit else scales.min(), 1
        before = np.array([0.5 + (f"{a}Max" in fit) / 2 - (f"{a}Min" in fit) / 2 for a in "xY"])
        visible = view + sides * (scales / scale - 1) * np.array([-before, 1 - before])
    return SvgPage(view, visible, stretch, significant(scale * PIXEL, 10) if is_physical else None)


def _pixels(length: Any) -> float:
    """Return a page's width or height in pixels, or 0 if it depends on the browser's window."""
    per_unit = {"": 1, "px": 1} | {unit: size / PIXEL for unit, size in MILLIMETRES.items()}
    return max(float(length.amount) * per_unit.get(length.units, 0), 0)
