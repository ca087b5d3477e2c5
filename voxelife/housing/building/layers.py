"""A building's parts, gathered into coloured layers in the model's coordinates."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold, OpType
from numpy.typing import NDArray

from voxelife.core.colour import Colours, Painter, rgb
from voxelife.core.errors import InputError
from voxelife.core.stack import Stack
from voxelife.geometry.meshes.booleans import as_mesh, union_solids
from voxelife.housing.building import parts
from voxelife.housing.site.regions import inset, region_of, rooms_of, walls_of
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use
from voxelife_exporters.model import RGB, ModelLayer
from voxelife_exporters.model.mesh import Mesh, joined
from voxelife_exporters.model.objects import NamedObject, submesh
from voxelife_exporters.runtime.progress import track

COLOURS = {
    "slabs": "#f3efe7",
    "frame": "#f3efe7",
    "flats": "#dc8b69",
    "corridors": "#c3d6e6",
    "cores": "#7c9bb8",
    "shared": "#9dbfdd",
    "shops": "#e3c26b",
    "glazing": "#4a6578",
    "parapets": "#f3efe7",
    "terraces": "#d9bf98",
    "roofs": "#b4bd94",
    "gardens": "#93ad6b",
    "social": "#aab8d4",
    "gangways": "#d9bf98",
    "trees": "#5f8a55",
    "base": "#ddd8cc",
}
BRICKS = ("#dc8b69", "#efb994", "#cf7558", "#f6dcc0", "#e6a27c")  # to tell flats apart
LAYER_OF = {
    Use.FLAT: "flats",
    Use.CORRIDOR: "corridors",
    Use.CORE: "cores",
    Use.SHARED: "shared",
    Use.SHOP: "shops",
}


class BuildingPart(NamedTuple):
    layer: str
    floor: int  # a roof belongs to the floor above it
    solid: Manifold
    flat: int = 0


def building_layers(
    scheme: Scheme,
    windows: bool,
    trees: bool,
    painter: Painter | None = None,
    tints: dict[int, RGB] | None = None,
    cut_above: float = np.inf,
) -> tuple[ModelLayer, ...]:
    """Return the building's layers. Flats take their colour from `tints`, `painter` or `BRICKS`.

    Above the floor `cut_above`, only the cores are kept.
    """
    meshes, flats = defaultdict(list), {}
    for part in _parts(scheme, windows, trees, painter):
        if part.floor > cut_above and part.layer != "cores":
            continue
        mesh = as_mesh(_to_model(part.solid, scheme))
        if part.flat:
            colour = (tints or {}).get(part.flat) or _colour(part, painter)
            mesh = replace(mesh, colours=np.full(mesh.vertices.shape, colour, np.uint8))
            flats[part.flat] = len(mesh.faces)
        meshes[part.layer].append(mesh)
    names = [name for name in COLOURS if name in meshes]
    walls = dict.fromkeys(LAYER_OF.values(), parts.REVEAL * scheme.grid.cell)
    layers = (
        ModelLayer(x, rgb(COLOURS[x]), joined(meshes[x]), walls.get(x, 0), x == "trees")
        for x in names
    )
    return tuple(x.divided(partial(_flats, flats)) if x.name == "flats" else x for x in layers)


def _flats(faces: dict[int, int], mesh: Mesh) -> Iterator[NamedObject]:
    """Yield each flat of the joined `mesh`. `faces` gives their numbers of faces, in order."""
    ends = pairwise(accumulate(faces.values(), initial=0))
    for flat, (start, end) in zip(faces, ends, strict=True):
        yield NamedObject(f"Flat {flat}", submesh(mesh, slice(start, end)), {"flat": flat})


def fused_layer(
    scheme: Scheme, windows: bool, trees: bool, painter: Painter
) -> tuple[ModelLayer, int]:
    """Return the union of all the parts, and its number of connected components."""
    solids = [part.solid for part in _parts(scheme, windows, trees, painter)]
    if not (whole := union_solids([_to_model(_union(solids), scheme)])):
        raise InputError("the building does not fuse cleanly; try form.windows = false")
    return ModelLayer("building", rgb(COLOURS["slabs"]), whole[0]), whole[1]


def count_pieces(scheme: Scheme, painter: Painter) -> int:
    """Count the connected components of the parts' union, without computing the union.

    Rooms and posts stand between slabs, and all other parts on one, so the slabs decide.
    """
    from scipy import ndimage

    frame = (scheme.uses[0] > 0) & scheme.is_framed
    levels = np.zeros((2 * len(scheme.floored), *frame.shape), bool)
    levels[1::2], levels[2::2] = scheme.floored | frame, scheme.enclosed | frame
    if (plate := _plate_cells(painter)) is not None:
        rows, columns = plate[:, 1:].T
        within = (rows >= 0) & (rows < frame.shape[0]) & (columns >= 0) & (columns < frame.shape[1])
        levels[0, rows[within], columns[within]] = True
    return int(ndimage.label(levels)[1])


def _to_model(solid: Manifold, scheme: Scheme) -> Manifold:
    grid = scheme.grid
    corner, across, down = grid.to_model([[0, 0], [1, 0], [0, 1]])
    matrix = np.zeros((3, 4))
    matrix[:2, [0, 1, 3]] = np.column_stack([across - corner, down - corner, corner])
    matrix[2, 2:] = grid.storey, grid.ground
    # Booleans leave vertices so close that single precision would merge them.
    return solid.as_original().simplify(1e-6).transform(matrix)


def _parts(
    scheme: Scheme, windows: bool, trees: bool, painter: Painter | None
) -> Iterator[BuildingPart]:
    floors = len(scheme.uses)
    for floor in track(range(floors), "Building floors", floors):
        found = (*_indoors(scheme, floor, windows), *_outdoors(scheme, floor, trees))
        yield from (part for part in found if not part.solid.is_empty())
    yield BuildingPart("slabs", floors, parts.slab(scheme, floors))
    if scheme.enclosed[-1].any():
        yield BuildingPart("roofs", floors, parts.roof(scheme))
    if (cells := _plate_cells(painter)) is not None:
        plan = np.unique(cells[:, 1:], axis=0)
        yield BuildingPart("base", 0, parts.prism(region_of(plan), -1 - int(cells[:, 0].max()), 0))


def _indoors(scheme: Scheme, floor: int, windows: bool) -> Iterator[BuildingPart]:
    walls = defaultdict(list)
    for wall in walls_of(scheme, floor) if windows else ():
        walls[wall.row, wall.column].append(wall)
    yield BuildingPart("slabs", floor, parts.slab(scheme, floor))
    within = inset(region_of(scheme.enclosed[floor]), parts.FACADE)
    for room in rooms_of(scheme, floor):
        own = [wall for row, column in room.cells.tolist() for wall in walls[row, column]]
        found = [window for wall in own for window in parts.windows(scheme, wall)]
        solid = parts.room_solid(scheme, room, within, floor) - _union([cut for cut, _ in found])
        yield BuildingPart(LAYER_OF[room.use], floor, solid, room.number * (room.use == Use.FLAT))
        yield BuildingPart("glazing", floor, _union([pane for _, pane in found]))


def _outdoors(scheme: Scheme, floor: int, trees: bool) -> Iterator[BuildingPart]:
    decks = {
        "terraces": scheme.terraces[floor] > 0,
        "gardens": scheme.gardens[floor] > 0,
        "social": scheme.uses[floor] == Use.SOCIAL,
        "gangways": scheme.gangways[floor],
    }
    for layer, cells in decks.items():
        yield BuildingPart(layer, floor, parts.deck(scheme, cells, floor))
    yield BuildingPart("roofs", floor, parts.deck(scheme, scheme.plain_roofs[floor], floor))
    outdoors = np.any(list(decks.values()), axis=0)
    if scheme.is_framed:
        yield BuildingPart("frame", floor, parts.frame(scheme, floor, outdoors))
    elif floor:
        yield BuildingPart("parapets", floor, parts.parapet(scheme, floor, outdoors))
    for row, column in np.argwhere(decks["gardens"]).tolist() if trees else ():
        if scheme.is_framed or (row + column) % 2:
            yield BuildingPart("trees", floor, parts.tree(scheme, floor, row, column))


def _union(solids: list[Manifold]) -> Manifold:
    return Manifold.batch_boolean(solids, OpType.Add)


def use_colours(stack: Stack) -> Colours:
    """Return for each cell the colour of the building's layer for its use."""
    layers = LAYER_OF | {Use.GARDEN: "gardens", Use.OPEN: "gangways", Use.SOCIAL: "social"}
    named = {use.name.lower(): layer for use, layer in layers.items()}
    table = np.array([rgb(COLOURS[named.get(name, "base")]) for name in stack.legend], np.uint8)
    return table.take(stack.cell_states, axis=0)


def _plate_cells(painter: Painter | None) -> NDArray[np.int64] | None:
    """Return the base plate's cells as layer, row and column on the scheme's grid, or None."""
    if not (painter and "base" in (stack := painter.stack).legend):
        return None
    cells = stack.cells[stack.cell_states == stack.legend.index("base")]
    return np.asarray(cells + np.array([0, *stack.origin[::-1]]), np.int64)


def _colour(part: BuildingPart, painter: Painter | None) -> RGB:
    if painter is None or painter.by == "state":
        return rgb(BRICKS[(2 * part.flat + part.floor) % len(BRICKS)])
    colours = painter.of_cells()
    own = painter.stack.cell_owners == part.flat
    return painter.overall if colours is None else painter.mean(colours[own])
