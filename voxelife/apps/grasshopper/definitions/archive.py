"""The XML of a .ghx file: a tree of named chunks, each with typed items."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from uuid import UUID
from xml.etree.ElementTree import Element, SubElement, indent, tostring


class Compound(NamedTuple):
    """A value with several parts, such as a rectangle."""

    type: tuple[str, int]
    parts: Mapping[str, object]


Value = bool | int | float | str | UUID | Compound
Items = Mapping[str, Value | list[UUID]]  # a list gives an item for each index

TYPES: dict[type, tuple[str, int]] = {
    bool: ("gh_bool", 1),
    int: ("gh_int32", 3),
    float: ("gh_double", 6),
    UUID: ("gh_guid", 9),
    str: ("gh_string", 10),
}


def single(number: float) -> Compound:
    return Compound(("gh_single", 5), {"": number})


def date(ticks: int) -> Compound:
    return Compound(("gh_date", 8), {"": ticks})


def pixel(x: int, y: int) -> Compound:
    return Compound(("gh_drawing_point", 30), {"X": x, "Y": y})


def point(x: float, y: float) -> Compound:
    return Compound(("gh_drawing_pointf", 31), {"X": x, "Y": y})


def rectangle(x: float, y: float, width: float, height: float) -> Compound:
    return Compound(("gh_drawing_rectanglef", 35), {"X": x, "Y": y, "W": width, "H": height})


def colour(*argb: int) -> Compound:
    return Compound(("gh_drawing_color", 36), {"ARGB": ";".join(map(str, argb))})


def version(major: int, minor: int, revision: int) -> Compound:
    return Compound(("gh_version", 80), {"Major": major, "Minor": minor, "Revision": revision})


def chunk(name: str, items: Items, *chunks: Element) -> Element:
    element = Element("chunk", name=name)
    listed = [item for key in sorted(items) for item in _items(key, items[key])]
    for tag, children in ("items", listed), ("chunks", chunks):
        if children:
            SubElement(element, tag, count=str(len(children))).extend(children)
    return element


def numbered(chunks: Iterable[Element]) -> list[Element]:
    """Give each chunk its index, by which Grasshopper finds one among those of the same name."""
    listed = list(chunks)
    for index, each in enumerate(listed):
        each.set("index", str(index))
    return listed


def archive_text(definition: Element, comment: str) -> str:
    root = chunk("Root", {"ArchiveVersion": version(0, 2, 2)}, definition)
    root.tag = "Archive"
    indent(root)
    body = tostring(root, "unicode").replace("\n", f"\n  <!--{comment}-->\n", 1)
    return f'<?xml version="1.0" encoding="utf-8" standalone="yes"?>\n{body}\n'


def _items(name: str, value: Value | list[UUID]) -> list[Element]:
    if isinstance(value, list):
        return numbered(item for each in value for item in _items(name, each))
    (kind, code), parts = (
        value if isinstance(value, Compound) else (TYPES[type(value)], {"": value})
    )
    item = Element("item", name=name, type_name=kind, type_code=str(code))
    for tag, part in parts.items():
        (SubElement(item, tag) if tag else item).text = _text(part)
    return [item]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else str(value)
