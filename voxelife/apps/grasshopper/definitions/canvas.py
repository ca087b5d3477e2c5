"""Lay out a definition from left to right, and save it as a .ghx file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID, uuid5
from xml.etree.ElementTree import Element

from voxelife.apps.grasshopper.definitions.archive import (
    Items,
    archive_text,
    chunk,
    colour,
    date,
    numbered,
    pixel,
    single,
    version,
)
from voxelife.apps.grasshopper.definitions.objects import ROW, CanvasNode, Ids, Kind, Library, note

GROUP = Kind("Group", UUID("c552a431-af5b-46a9-a8a4-0fcbc27ef596"))
NAMESPACE = UUID("7e0f5a52-6c1d-4b0e-9d53-0c6f1b8a24e7")  # so that a file's ids never change
SAVED = 639_028_224_000_000_000  # 1 January 2026, as .NET counts time
WIRE, GAP, BETWEEN, TITLE = 45, 6, 50, 60  # the space for a wire, between rows, stages and titles
INTRODUCTION_WIDTH, LEAST_WIDTH, WINDOW_WIDTH = 900, 260, 1300


class Stage(NamedTuple):
    """A named group: components one above the other, with their controls and a note."""

    title: str
    note: str
    components: Sequence[CanvasNode]
    readouts: Sequence[CanvasNode] = ()


class Definition(NamedTuple):
    title: str
    introduction: str
    stages: Sequence[Stage]


def ghx_text(name: str, definition: Definition, comment: str) -> str:
    """Return the file. Each stage starts where the wire from the one before it is level."""
    known: dict[object, UUID] = {}

    def ids(thing: object) -> UUID:
        return known.setdefault(thing, uuid5(NAMESPACE, f"{name} {len(known)}"))

    nodes = [note(definition.introduction, INTRODUCTION_WIDTH, definition.title)]
    groups, left = [], 0.0
    for stage in definition.stages:
        members = _lay_out(stage, left, nodes)
        left = max(each.x + each.width for each in members) + BETWEEN
        groups.append(_group(stage.title, members, ids))
    rise = nodes[0].height + TITLE - min(each.y for each in nodes[1:])
    for each in nodes[1:]:
        each.y += rise
    objects = [*((each.kind, each.container(ids)) for each in nodes), *groups]
    zoom = round(max(min(WINDOW_WIDTH / left, 1), 0.7), 2)  # at less, Grasshopper hides the text
    return archive_text(_document(name, definition.title, objects, zoom, ids), comment)


def _lay_out(stage: Stage, left: float, placed: list[CanvasNode]) -> list[CanvasNode]:
    """Place a stage's objects to the right of `left`, add them to `placed`, and return them."""
    first, bottom = len(placed), -float("inf")
    for node in stage.components:
        port = node.inputs[0]
        before = [x for x in port.sources if x.owner in placed[:first]]
        level = before[0].owner.y + before[0].owner.offset_of(before[0]) if before else 0
        node.x, node.y = 0, max(level - node.offset_of(port), bottom + BETWEEN)
        placed.append(node)
        clear = level + GAP if before else -float("inf")  # the controls hang below that wire
        bottom = _place_controls(node, clear, placed)
    right, top = max(x.width for x in stage.components) + WIRE, stage.components[0].y
    for node in stage.readouts:
        source = node.inputs[0].sources[0]
        node.x, node.y = right, max(top, source.owner.y)
        top = node.y + node.height + GAP
        placed.append(node)
    members = placed[first:]
    start = min(each.x for each in members)
    width = max(max(each.x + each.width for each in members) - start, LEAST_WIDTH)
    text = note(stage.note, width)
    text.x, text.y = start, max(each.y + each.height for each in members) + 3 * GAP
    placed.append(text)
    for each in placed[first:]:
        each.x += left - start
    return placed[first:]


def _place_controls(node: CanvasNode, top: float, placed: list[CanvasNode]) -> float:
    """Place what feeds `node` on its left, level with its inputs if there is room below `top`.

    Return the lowest point of them all.
    """
    for port in node.inputs:
        for source in port.sources:
            if (feeder := source.owner) not in placed:
                level = node.y + node.offset_of(port) - feeder.offset_of(source)
                feeder.x, feeder.y = node.x - WIRE - feeder.width, max(level, top)
                placed.append(feeder)
                top = _place_controls(feeder, top, placed) + (GAP if feeder.height > 2 * ROW else 2)
    return max(top, node.y + node.height)


def _group(title: str, members: list[CanvasNode], ids: Ids) -> tuple[Kind, Element]:
    items: Items = {
        "Border": 1,  # a box
        "Colour": colour(90, 120, 180, 170),
        "Description": "",
        "ID": [each.identity(ids) for each in members],
        "ID_Count": len(members),
        "InstanceGuid": ids(title),
        "Name": GROUP.name,
        "NickName": title,
    }
    return GROUP, chunk("Container", items, chunk("Attributes", {}))


def _document(
    name: str, title: str, objects: list[tuple[Kind, Element]], zoom: float, ids: Ids
) -> Element:
    header: Items = {
        "DocumentID": ids(name),
        "Preview": "Shaded",
        "PreviewMeshType": 1,
        "PreviewNormal": colour(100, 150, 0, 0),
        "PreviewSelected": colour(100, 0, 150, 0),
    }
    libraries = dict.fromkeys(kind.library for kind, _ in objects if kind.library)
    return chunk(
        "Definition",
        {"plugin_version": version(1, 0, 8)},
        chunk("DocumentHeader", header),
        chunk(
            "DefinitionProperties",
            {"Date": date(SAVED), "Description": title, "Name": name},
            chunk("Revisions", {"RevisionCount": 0}),
            chunk("Projection", {"Target": pixel(40, 40), "Zoom": single(zoom)}),
            chunk("Views", {"ViewCount": 0}),
        ),
        chunk("RcpLayout", {"GroupCount": 0}),
        chunk("GHALibraries", {"Count": len(libraries)}, *numbered(map(_library, libraries))),
        chunk("DefinitionObjects", {"ObjectCount": len(objects)}, *numbered(_objects(objects))),
    )


def _library(library: Library) -> Element:
    """Name a plugin, so that Grasshopper can offer to install it."""
    items: Items = {
        "AssemblyFullName": f"{library.name}, Version={library.version}.0, Culture=neutral",
        "AssemblyVersion": f"{library.version}.0",
        "Author": "Robert McNeel & Associates",
        "Id": library.id,
        "Name": library.name,
        "Version": library.version,
    }
    return chunk("Library", items)


def _objects(objects: list[tuple[Kind, Element]]) -> Iterator[Element]:
    for kind, container in objects:
        library = {"Lib": kind.library.id} if kind.library else {}
        yield chunk("Object", {"GUID": kind.id, "Name": kind.name, **library}, container)
