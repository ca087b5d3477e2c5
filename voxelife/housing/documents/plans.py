"""A coloured plan of each floor: private in red, shared in blue."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from voxelife.core.colour import rgb
from voxelife.fabrication.drawings.symbols import north_arrow
from voxelife.housing.building.parts import openings
from voxelife.housing.documents.areas import Areas
from voxelife.housing.documents.site_plan import SitePlan, hatching
from voxelife.housing.site.entrances import outer_doors
from voxelife.housing.site.exit_routes import exit_routes, ways_out
from voxelife.housing.site.regions import (
    CellSide,
    Places,
    Room,
    doorways,
    groups_of,
    inset,
    region_of,
    rings_of,
    rooms_of,
    squares,
    walls_of,
)
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use
from voxelife_exporters.model.drawing import (
    LETTER_WIDTH,
    Drawing,
    DrawingLayer,
    Label,
    Line,
    Region,
    Sheet,
)
from voxelife_exporters.runtime.progress import track

COLOURS = {
    "street": "#d5d7da",
    "front": "#a9b0ba",
    "site": "#f1eee6",
    "clear": "#d3e2bd",
    "setback": "#b9b2a3",
    "party_wall": "#6f6a64",
    "below": "#dfdbd1",
    "open": "#faf8f3",
    "roof": "#d3d0c4",
    "terrace": "#f3d9bd",
    "garden": "#b3cc92",
    "social": "#7cc4d6",
    "vacant": "#f7e3de",
    "gangway": "#e6dcc3",
    "frame": "#8f897d",
    "flat": "#de6a5a",
    "pinned": "#9c2f3f",
    "flat_gross": "#33302e",
    "flat_net": "#33302e",
    "shop": "#b5852e",
    "corridor": "#bcd6f0",
    "shared": "#6fa3dc",
    "core": "#2f5f9e",
    "walls": "#33302e",
    "windows": "#e8f4fb",
    "doors": "#bcd6f0",
    "entrances": "#f5b91e",
    "exits": "#1d7a4c",
    "live": "#3d7a6b",
    "stairs": "#ffffff",
    "numbers": "#ffffff",
    "types": "#ffffff",
    "areas": "#ffffff",
    "slots": "#b5493b",
    "pin_outlines": "#f5b91e",
    "pin_names": "#ffd76a",
    "refused_pins": "#7a2bb8",
    "boundary": "#33302e",
    "street_names": "#33302e",
    "scale": "#33302e",
    "north": "#33302e",
}
WALL = 0.07  # cells
LIFT = (-0.1, -0.25), (0.36, -0.25), (0.36, 0.25), (-0.1, 0.25), (-0.1, -0.25)  # from its middle
# The height of each line of a flat's label, and its rise above the middle, in cells.
LABELS = {"numbers": (0.27, 0.27), "types": (0.17, -0.06), "areas": (0.17, -0.32)}
LABELS["pin_names"] = 0.17, -0.58


def floor_name(floor: int) -> str:
    return f"Floor {floor}" if floor else "Ground floor"


def floor_title(scheme: Scheme, floor: int) -> str:
    """Return the name of a floor, with its level if the ground is not at z = 0."""
    return floor_name(floor) + f", {scheme.level_text(floor)}" * bool(scheme.plot.level)


def plans(scheme: Scheme) -> Drawing:
    site, areas = site_layers(scheme), Areas(scheme)
    exits = {way[0] for way in ways_out(scheme)}
    floors = [
        {layer.name: layer for layer in (*site, *_areas(scheme, n), *_details(areas, n, exits))}
        for n in track(range(len(scheme.uses)), "Drawing floors", len(scheme.uses))
    ]
    # Every sheet has every layer, so that they stay in order when sheets share a page.
    names = [name for name in COLOURS if any(name in floor for floor in floors)]
    sheets = [
        Sheet(floor_title(scheme, number), [floor.get(name, _layer(name)) for name in names])
        for number, floor in enumerate(floors)
    ]
    return Drawing(sheets, scheme.grid.origin)


def automaton_sheets(scheme: Scheme) -> list[Sheet]:
    """Draw each floor's live cells as dots over its rooms."""
    assert scheme.live is not None
    site, sheets = site_layers(scheme), []
    for floor, (live, built) in enumerate(zip(scheme.live, scheme.enclosed, strict=False)):
        rooms = _layer("below", regions=regions_in_model(scheme, region_of(built)))
        cells = _layer("live", regions=regions_in_model(scheme, squares(live, 0.2)))
        sheets.append(Sheet(floor_title(scheme, floor), [*site, rooms, cells]))
    return sheets


def regions_in_model(scheme: Scheme, region: BaseGeometry) -> list[Region]:
    return list(rings_of(shapely.transform(region, scheme.grid.to_model)))


def area_layers(scheme: Scheme, floor: int) -> list[DrawingLayer]:
    """Return only the coloured areas of a floor, for a small plan."""
    return sorted(_areas(scheme, floor), key=lambda layer: list(COLOURS).index(layer.name))


def _layer(
    name: str,
    lines: Sequence[Line] = (),
    regions: Sequence[Region] = (),
    labels: Sequence[Label] = (),
) -> DrawingLayer:
    return DrawingLayer(name, rgb(COLOURS[name]), lines, regions, labels)


def _areas(scheme: Scheme, floor: int) -> Iterator[DrawingLayer]:
    uses = scheme.uses[floor]
    plans = {
        "below": scheme.uses[:floor].any(axis=0) & (uses == Use.EMPTY),
        "open": uses == Use.OPEN,
        "gangway": scheme.gangways[floor],
        "roof": scheme.plain_roofs[floor],
        "terrace": scheme.terraces[floor] > 0,
        "garden": scheme.gardens[floor] > 0,
        "social": uses == Use.SOCIAL,
    }
    areas = defaultdict(list, {name: [region_of(plan)] for name, plan in plans.items()})
    areas["vacant"] = [inset(region_of(cells), WALL) for _, cells in _vacancies(scheme, floor)]
    for room in rooms_of(scheme, floor):
        areas[room.use.name.lower()].append(room.region)
        if room.use == Use.FLAT and room.number in scheme.pin_names:
            areas["pinned"].append(room.region)
    for name, regions in areas.items():
        if found := [part for region in regions for part in regions_in_model(scheme, region)]:
            yield _layer(name, regions=found)


def _vacancies(scheme: Scheme, floor: int) -> Iterator[tuple[int, Places]]:
    if scheme.slots is not None:
        yield from groups_of(scheme.slots[floor] * (scheme.flats[floor] == 0))


def _details(
    areas: Areas, floor: int, exits: Collection[tuple[int, ...]]
) -> Iterator[DrawingLayer]:
    scheme, rooms = areas.scheme, areas.rooms[floor]
    outer, half = areas.measurement.outer_wall, areas.measurement.inner_wall / 2

    def patch(wall: CellSide, along: Sequence[float], inward: Sequence[float]) -> Region:
        ring = (0, 0), (1, 0), (1, 1), (0, 1), (0, 0)
        return [scheme.grid.to_model([wall.at(along[a], inward[b]) for a, b in ring])]

    if scheme.is_framed:
        frame = shapely.transform(region_of(scheme.uses[0] > 0), scheme.grid.to_model)
        yield _layer("frame", lines=_outlines(frame))
    walls = region_of(scheme.enclosed[floor]) - shapely.union_all([net for _, net in rooms])
    yield _layer("walls", regions=regions_in_model(scheme, walls))
    panes = [
        patch(wall, ends, (0.15 * outer, 0.85 * outer))
        for wall in walls_of(scheme, floor)
        for ends in dict.fromkeys(opening[:2] for opening in openings(scheme, wall))
    ]
    yield _layer("windows", regions=panes)
    doors = [patch(x, (-0.13, 0.13), (-1.2 * half, 1.2 * half)) for x in doorways(scheme, floor)]
    yield _layer("doors", regions=doors)
    doors = [patch(x, (-0.18, 0.18), (-half, outer + half)) for x in outer_doors(scheme, floor)]
    yield _layer("entrances", regions=doors)
    if floor == 0:
        yield _layer("exits", regions=[part for way in _exits(scheme) for part in rings_of(way)])
    stairs = (line for room, _ in rooms if room.use == Use.CORE for line in _stairs(room, exits))
    yield _layer("stairs", lines=[scheme.grid.to_model(line) for line in stairs])
    yield from _flats(areas, floor)
    yield from _drawn_pins(scheme, floor)
    if slots := list(_vacancies(scheme, floor)):
        labels = [_label(scheme, f"S{n}", _middle(region_of(cells)), 0.3) for n, cells in slots]
        yield _layer("slots", labels=labels)


def _stairs(core: Room, exits: Collection[tuple[int, ...]]) -> Iterator[Line]:
    """Yield the lines of a stair, in the cell with the way out, and of a lift in the next cell."""
    cells = np.array(sorted(core.cells.tolist(), key=lambda cell: tuple(cell) not in exits))
    for stair, lift in zip_longest(cells[::2, ::-1], cells[1::2, ::-1]):
        is_pair = lift is not None and np.abs(lift - stair).sum() == 1
        along = lift - stair if is_pair else np.array([0, 1])
        axes = [along, along[::-1]]
        treads = [[[x, -0.3], [x, 0.3]] for x in np.linspace(-0.25, 0.25, 6)]
        yield from stair + 0.5 + np.array([*treads, [[-0.25, 0], [0.25, 0]]]) @ axes
        if is_pair:
            box = lift + 0.5 + np.array(LIFT) @ axes
            yield from (box, box[[0, 2]], box[[1, 3]])


def _flats(areas: Areas, floor: int) -> Iterator[DrawingLayer]:
    """Yield the outlines of each flat's gross and net area, and the labels of flats and shops."""
    scheme, labels = areas.scheme, defaultdict(list)
    lines: dict[str, list[Line]] = defaultdict(list)
    for room, net in areas.rooms[floor]:
        if room.use == Use.FLAT:
            for name, region in ("flat_gross", room.region), ("flat_net", net):
                lines[name] += _outlines(shapely.transform(region, scheme.grid.to_model))
            words = {"numbers": str(room.number), "types": areas.type_of(room.number)}
            words |= {"pin_names": pin} if (pin := scheme.pin_names.get(room.number)) else {}
        elif room.use == Use.SHOP:
            words = {"types": "shop"}
        else:
            continue
        words["areas"] = areas.unit.text(net.area * areas.cell)
        x, y = _middle(room.region)
        is_wide = room.region.covers(shapely.Point(x, y).buffer(0.9))
        width, size = (1.6, 1.3) if is_wide else (0.85, 1)
        for name, text in words.items():
            height, rise = (size * length for length in LABELS[name])
            height = min(height, width / (0.85 * LETTER_WIDTH * len(text)))
            rise += 0.2 * (len(words) != 3)
            labels[name].append(_label(scheme, text, (x, y), height, rise))
    yield from (_layer(name, lines=found) for name, found in lines.items())
    yield from (_layer(name, labels=found) for name, found in labels.items())


def _drawn_pins(scheme: Scheme, floor: int) -> Iterator[DrawingLayer]:
    """Yield the pins' outlines as they were drawn. Those that are not built also get a name."""
    land, (x, y) = shapely.Polygon(scheme.plot.rings[0]), scheme.grid.origin
    lines: dict[str, list[Line]] = defaultdict(list)
    labels = defaultdict(list)
    for pin in scheme.pins:
        if min(pin.floor, len(scheme.uses) - 1) == floor and pin.drawn.intersects(land):
            name = "refused_pins" if pin.fault else "pin_outlines"
            shape = translate(pin.drawn, -x, -y)
            lines[name] += _outlines(shape)
            if pin.fault:
                at = shape.point_on_surface()
                labels[name].append(Label(pin.name, (at.x, at.y), 0.3 * scheme.grid.cell))
    yield from (_layer(name, lines=found, labels=labels[name]) for name, found in lines.items())


def _middle(region: BaseGeometry) -> tuple[float, float]:
    """Return the point on a grid of half cells that is farthest inside `region`, then central."""
    left, top, right, bottom = region.bounds
    places = np.mgrid[left:right:0.5, top:bottom:0.5].reshape(2, -1).T
    points = shapely.points(places)
    room = shapely.distance(points, region.boundary) * shapely.contains(region, points)
    x, y = places[np.argmax(room - 0.01 * shapely.distance(points, region.centroid))].tolist()
    return x, y


def _exits(scheme: Scheme) -> Iterator[BaseGeometry]:
    """Yield an arrow from the door of each core to the street."""
    cell = scheme.grid.cell
    for line in exit_routes(scheme):
        if line.length < cell / 2:  # the door is at the street, so the arrow lies in the street
            door, *_, kerb = shapely.get_coordinates(line)
            ahead = (kerb - door) / np.hypot(*(kerb - door))
            line = shapely.LineString([door, door + ahead * cell / 2])
        shaft = substring(line, 0, line.length - 0.35 * cell)
        neck, tip = (np.array(one.coords[-1]) for one in (shaft, line))
        wing = (tip - neck)[::-1] * [0.45, -0.45]
        head = shapely.Polygon([tip, neck + wing, neck - wing])
        yield shaft.buffer(WALL / 2 * cell, quad_segs=2) | head


def _label(
    scheme: Scheme, text: str, at: tuple[float, float], height: float, rise: float = 0
) -> Label:
    """Return a label `rise` above a grid position. Sizes are in cells."""
    (x, y), cell = scheme.grid.to_model(at).tolist(), scheme.grid.cell
    return Label(text, (x, y + rise * cell), height * cell)


def site_layers(scheme: Scheme) -> list[DrawingLayer]:
    """Return the layers of the site, with a scale bar and a north arrow below it."""
    site = SitePlan.of(scheme)
    whole = shapely.GeometryCollection([site.land, site.streets, site.party_walls])
    left, bottom, right, top = whole.bounds
    size = max(right - left, top - bottom) / 60
    hatch = [shapely.get_coordinates(line) for line in hatching(site.party_walls, 0.6 * size)]
    layers = [
        _layer("street", regions=rings_of(site.streets)),
        _layer("front", regions=rings_of(site.front)),
        _layer("site", regions=rings_of(site.land)),
        _layer("clear", regions=rings_of(site.clear)),
        _layer("setback", lines=_outlines(site.buildable)),
        _layer("party_wall", lines=[*_outlines(site.party_walls), *hatch]),
        _layer("boundary", lines=_outlines(site.land)),
        _layer("street_names", labels=_front_labels(site, size)),
        _scale_bar(np.array([left, bottom - 2.5 * size]), (right - left) / 3, size, scheme.units),
        north_arrow(np.array([right - 2 * size, bottom - 4 * size]), size, scheme.plot.north or 0),
    ]
    return [layer for layer in layers if layer.lines or layer.regions or layer.labels]


def _front_labels(site: SitePlan, size: float) -> list[Label]:
    """Name each strip of the front, away from its middle, where a section's mark stands."""
    strips = [part for part in shapely.get_parts(site.front) if part.area]
    starts = (shapely.Point(min(strip.exterior.coords)) for strip in strips)
    halves = (x & start.buffer(x.length / 4) for x, start in zip(strips, starts, strict=True))
    return [Label("Front", half.point_on_surface().coords[0], size) for half in halves]


def _outlines(region: BaseGeometry) -> list[Line]:
    return [ring for polygon in rings_of(region) for ring in polygon]


def _scale_bar(at: Line, room: float, size: float, units: str) -> DrawingLayer:
    power = 10 ** np.floor(np.log10(room))
    length = max(step * power for step in (1, 2, 5) if step * power <= room * (1 + 1e-9))
    box = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * [length, size / 2]
    quarters = [[at + box * [0.25, 1] + [start * length, 0]] for start in (0, 0.5)]
    marks = {"0": 0, f"{length:,g} {units}": length}
    labels = [Label(text, (at[0] + x, at[1] - 1.2 * size), size) for text, x in marks.items()]
    return _layer("scale", lines=[at + box], regions=quarters, labels=labels)
