"""Turns the `Finish` options into steps, and applies them to a shape."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voxelife.core.connectivity import components
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import collecting_notes, note
from voxelife.core.progress import task
from voxelife.core.wording import counted, figure
from voxelife.fabrication.finish.floors import plates
from voxelife.fabrication.finish.options import Finish
from voxelife.fabrication.finish.steps import HAIR, Step, Steps, bounds, holds, union
from voxelife.fabrication.finish.summary import FinishSummary
from voxelife.fabrication.finish.vessel import Wall, liner, rim
from voxelife.fabrication.finish.workpiece import Workpiece
from voxelife.fabrication.finishing import Simplify
from voxelife.fabrication.printer import Printer
from voxelife.fabrication.supports.fixtures import Fixtures
from voxelife.forms.shape import Shape
from voxelife.geometry.meshes.booleans import as_mesh, as_solid, to_valid_mesh
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.meshes.overhangs import overhangs
from voxelife.geometry.meshes.shells import label_shells, split_shells
from voxelife.geometry.placement.transform import Points
from voxelife.geometry.solids import How, Meshed, Solid
from voxelife_exporters.model import Model, ModelLayer
from voxelife_exporters.model.mesh import Mesh, joined

if TYPE_CHECKING:
    from manifold3d import Manifold

FINISH_LIMIT = 5_000_000, "triangles to finish", "lower form.detail, or set simplify.triangles"
SOLIDS_LIMIT = 5_000_000, "or more triangles in the solids of a finish", "use fewer solids"
FLOOR_COLOUR = 226, 221, 212
OVERHANG_SHARE = 0.01  # of the surface
GAUSS_POINTS = 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3)
SIMPLIFY_TRIES = 4


class Tools(NamedTuple):
    """The solids of a finish, in the order of use."""

    vessel: list[Step]
    floors: list[Step]
    shapes: list[Step]
    cavity: "Manifold | None"
    anchors: Points  # on the liner, where a brace may start
    held: Points  # under the rim, where a brace must end


def finished(
    shape: Shape,
    finish: Finish,
    piece: Workpiece,
    printer: Printer,
    simplify: Simplify,
    support: Callable[[Shape, Fixtures | None], Shape],
    *,
    is_fused: bool,
) -> Shape:
    """Return `shape` with its finish. Floors are a layer of their own, unless it `is_fused`.

    The form is made support-free and simplified first, so that the exact faces stay exact.
    """
    with task("Preparing the finish"):
        tools = _tools(finish, piece, printer)
    steps = Steps([*tools.vessel, *tools.floors * is_fused, *tools.shapes], piece)
    shape = _as_one_mesh(shape)
    if printer.support_free:
        fixtures = _fixtures(shape, steps, tools)
        shape, before = support(shape, fixtures), _solid_of(shape)
        if fixtures and any(step.how != "add" for step in tools.shapes):
            _note_lost_cells(before, _solid_of(shape), fixtures, piece)
    floors = None if is_fused else _floor_layer(tools, piece)
    form = _solid_of(shape)
    shape, crumbs = _simplified_and_joined(shape, steps, simplify, printer, floors)
    if floors is not None and _is_one_piece(_solid_of(shape), floors):
        shape = replace(shape, pieces=1)
    elif floors is not None:
        whole = Steps([*tools.vessel, *tools.floors, *tools.shapes], piece)
        with collecting_notes():
            shape = replace(shape, pieces=whole.finish(as_solid(form)).pieces)
    if floors is not None:
        shape = replace(shape, overlap=_overlap(_solid_of(shape), floors, tools))
    if printer.support_free:
        _note_overhangs(shape, printer)
    areas = None
    if finish.floors:
        areas = () if floors is None else _areas(tools, as_solid(floors))
    capacity = None if tools.cavity is None else _capacity(tools, steps)
    summary = FinishSummary(piece.units, crumbs, capacity, areas)
    return replace(shape, attachments=(*shape.attachments, summary))


def _tools(finish: Finish, piece: Workpiece, printer: Printer) -> Tools:
    from manifold3d import Manifold

    vessel, cavity, anchors, held = [], None, np.empty((0, 3)), np.empty((0, 3))
    wall = None
    if finish.liner or finish.rim:
        wall = Wall.of(
            _as_high_as_kept(piece, finish), "finish.liner" if finish.liner else "finish.rim"
        )
    if wall and finish.liner:
        wall = wall.hollowed()
        outer, cavity = liner(wall, finish.liner)
        vessel = [Step("add", outer), Step("cut", cavity)]
        anchors = as_mesh(outer).vertices.astype(np.float64)
    if wall and finish.rim:
        slope = np.tan(np.radians(min(printer.overhang, 50) - 5)) * printer.support_free
        band = rim(wall, finish.rim, float(slope), is_lined=cavity is not None)
        vessel.insert(0, Step("add", band))
        (x, y, bottom), (_, _, top) = bounds(band)
        if top < piece.box[1, 2] - HAIR * piece.cell:
            side = 4 * float(np.ptp(piece.box, axis=0).max() + finish.rim)
            above = Manifold.cube([side] * 3).translate((x - side / 2, y - side / 2, top))
            vessel.append(Step("cut", above))
        if cavity is None and printer.support_free:
            held = wall.samples_at((bottom + top) / 2)
            held = held[holds(band, held)]
            held[:, 2] = bottom - piece.cell / 4

    floors = []
    if keys := finish.floors:
        is_drawn = keys.mesh and piece.sites is not None and piece.transform.is_axis_aligned
        envelope = keys.solid(piece, "finish.floors") if is_drawn else None
        floors = [
            Step("add", one.solid) for one in plates(keys, piece, envelope) if one.plan.area()
        ]

    shapes, triangles = list[Step](), 0
    hows: tuple[How, ...] = "add", "cut", "keep"
    for how in hows:
        span = piece.box if how == "add" else Steps([*vessel, *floors, *shapes], piece).span
        for n, one in enumerate(getattr(finish, how)):
            key = f"finish.{how}[{n}]"
            shapes.append(Step(how, _tool(one, how, key, piece, span).as_original(), key))
            triangles += shapes[-1].solid.num_tri()
            require_within(triangles, *SOLIDS_LIMIT)
    return Tools(vessel, floors, shapes, cavity, anchors, held)


def _tool(one: Solid, how: How, key: str, piece: Workpiece, span: Points) -> "Manifold":
    return one.solid(piece, key) if isinstance(one, Meshed) else one.solid(piece, how, span)


def _as_high_as_kept(piece: Workpiece, finish: Finish) -> Workpiece:
    """Return `piece` with its top where `keep` cuts it, so that a rim is not cut off."""
    keys = ((one, f"finish.keep[{n}]") for n, one in enumerate(finish.keep))
    tops = [bounds(_tool(one, "keep", key, piece, piece.box))[1, 2] for one, key in keys]
    if not tops or not piece.box[0, 2] + piece.cell < max(tops) < piece.box[1, 2]:
        return piece
    return replace(piece, box=np.array([piece.box[0], [*piece.box[1, :2], max(tops)]]))


def _solid_of(shape: Shape) -> Mesh:
    mesh = shape.layers[0].content
    assert isinstance(mesh, Mesh)
    return mesh


def _as_one_mesh(shape: Shape) -> Shape:
    """Return `shape` with the union of its solids as its first layer, and then its lines."""
    solids = [layer for layer in shape.layers if layer.triangles]
    lines = [layer for layer in shape.layers if not layer.triangles]
    if len(solids) == 1 and isinstance(solids[0].content, Mesh):
        return replace(shape, layers=(*solids, *lines))
    require_within(Model(shape.layers).triangles, *FINISH_LIMIT)
    parts = [replace(x, colours=one.colours_of(x)) for one in solids for x in one.meshes()]
    if not (valid := to_valid_mesh(union([as_solid(part) for part in parts]))):
        raise InputError("a finish needs one solid, and the parts of this form cannot be joined")
    whole = joined(parts)
    first = replace(solids[0], content=colour_by_nearest(valid[0], whole.vertices, whole.colours))
    return replace(shape, layers=(first, *lines), pieces=valid[1], modules={})


def _fixtures(shape: Shape, steps: Steps, tools: Tools) -> Fixtures | None:
    """Return what the supports must allow for."""
    if not steps.steps:
        return None
    has_cuts, mesh = any(step.how != "add" for step in steps.steps), _solid_of(shape)
    bed = float(mesh.bounds()[0, 2])
    if any(step.how != "add" for step in tools.shapes):
        left = as_solid(mesh) ^ steps.room
        bed = bed if left.is_empty() else float(bounds(left)[0, 2])
    fixed = None if steps.fixed.is_empty() else steps.fixed
    return Fixtures(fixed, steps.room if has_cuts else None, bed, tools.anchors, tools.held)


def _floor_layer(tools: Tools, piece: Workpiece) -> Mesh | None:
    """Return the plates, with the cuts made in them."""
    cuts = [step._replace(key="") for step in tools.shapes if step.how != "add"]
    steps = Steps([*tools.floors, *cuts], piece)
    return None if steps.fixed.is_empty() else steps.finish(union([])).mesh


def _simplified_and_joined(
    shape: Shape, steps: Steps, simplify: Simplify, printer: Printer, floors: Mesh | None
) -> tuple[Shape, tuple[float, ...]]:
    """Simplify the form and apply the steps, again if they add too many triangles."""
    most, fewer = simplify.triangles, simplify
    setting = printer, steps.piece.transform, steps.piece.units
    for _ in range(SIMPLIFY_TRIES):
        result, crumbs = _joined(fewer.apply(shape, *setting), steps, floors)
        count = Model(result.layers).triangles
        if not (most and fewer.triangles) or count <= most:
            return result, crumbs
        target = min(fewer.triangles, Model(shape.layers).triangles) - int(1.2 * (count - most)) - 8
        if target < most / 4:
            break
        fewer = simplify.replace(triangles=max(target, 4))
    note("simplify.triangles is so low that the exact faces of the finish were simplified too")
    return simplify.apply(result, *setting), crumbs


def _joined(shape: Shape, steps: Steps, floors: Mesh | None) -> tuple[Shape, tuple[float, ...]]:
    (first, *lines), pieces, crumbs = shape.layers, shape.pieces, tuple[float, ...]()
    mesh = form = _solid_of(shape)
    if steps.steps:
        require_within(len(form.faces), *FINISH_LIMIT)
        mesh, pieces, crumbs = steps.finish(as_solid(form))
        mesh = colour_by_nearest(replace(mesh, is_curved=True), form.vertices, form.colours)
    layers = [replace(first, content=mesh)]
    if floors is not None:
        layers.append(ModelLayer("floors", FLOOR_COLOUR, floors))
    return replace(shape, layers=(*layers, *lines), pieces=pieces), crumbs


def _is_one_piece(form: Mesh, floors: Mesh) -> bool:
    """Return whether edges that pass through the plates join everything. It needs no boolean."""
    shells = label_shells(len(form.vertices), form.faces)
    heights, slabs = form.vertices[:, 2][form.faces[:, :2]], split_shells(floors)
    lowest, highest, count = heights.min(axis=1), heights.max(axis=1), int(shells.max()) + 1
    pairs = [np.zeros((2, 1), np.intp)]
    for n, slab in enumerate(slabs, count):
        middle = slab.bounds()[:, 2].mean()
        edges = form.faces[(lowest < middle) & (highest > middle), :2]
        start, end = form.vertices[edges.T]
        points = start + (end - start) * (middle - start[:, 2:]) / (end - start)[:, 2:]
        met = np.unique(shells[edges[holds(as_solid(slab), points), 0]])
        pairs.append(np.array([met, np.full(len(met), n)]))
    return not components(count + len(slabs), *np.hstack(pairs)).any()


def _overlap(form: Mesh, floors: Mesh, tools: Tools) -> float:
    """Return the volume of the form within the plates, from two slices through each plate."""
    solid, slabs, volume = as_solid(form), as_solid(floors), 0.0
    for bottom, top in (bounds(step.solid)[:, 2] for step in tools.floors):
        heights = bottom + (top - bottom) * GAUSS_POINTS
        volume += (top - bottom) * np.mean(
            [(solid.slice(z) ^ slabs.slice(z)).area() for z in heights]
        )
    return float(volume)


def _areas(tools: Tools, floors: "Manifold") -> tuple[tuple[float, float], ...]:
    """Return the height and the area of each floor, after the cuts."""
    heights = (bounds(step.solid)[:, 2] for step in tools.floors)
    areas = ((float(top), floors.slice((bottom + top) / 2).area()) for bottom, top in heights)
    return tuple(one for one in areas if one[1])


def _capacity(tools: Tools, steps: Steps) -> float:
    """Return the volume that the liner holds, up to its top or to the lowest hole in it."""
    assert tools.cavity is not None
    piece, hair = steps.piece, HAIR * steps.piece.cell
    shell = Steps(tools.vessel, piece).fixed
    level = top = float(bounds(shell)[1, 2])
    if any(step.how != "add" for step in tools.shapes):
        holes = (part for part in (shell - steps.room).decompose() if part.volume() > hair**2)
        through = (part for part in holes if part.min_gap(tools.cavity, 2 * hair) < hair)
        level = min((float(bounds(part)[0, 2]) for part in through), default=top)
    elif bounds(tools.cavity)[1, 2] < top:
        note("finish.liner is closed at the top; finish.cut can open it")
    water = tools.cavity.trim_by_plane((0, 0, -1), -level)
    if level < top - hair and level <= bounds(tools.cavity)[0, 2] + hair:
        note("a cut goes through the floor of finish.liner, so it holds nothing")
    elif level < top - hair:
        height = figure(level + piece.transform.origin[2])
        note(f"a cut opens finish.liner, so it holds water only up to a height of {height}")
    adds = [step.solid for step in (*tools.floors, *tools.shapes) if step.how == "add"]
    return float((water - union(adds)).volume())


def _note_lost_cells(before: Mesh, after: Mesh, fixtures: Fixtures, piece: Workpiece) -> None:
    """Note the cells that were trimmed away because a cut took their support."""
    cells = piece.transform.to_world(piece.transform.stack.cells)
    cells = cells[fixtures.has_room_for(cells) & ~holds(as_solid(after), cells)]
    if lost := int(holds(as_solid(before), cells).sum()):
        note(f"print.support_free removed {counted(lost, 'cell')} that a cut left with no support")


def _note_overhangs(shape: Shape, printer: Printer) -> None:
    whole = joined(list(Model(shape.layers).meshes()))
    if (share := overhangs(whole, printer.overhang).share) > OVERHANG_SHARE:
        note(
            f"print.support_free leaves the faces of the finish as they are, and {share:.1%} of "
            "the surface overhangs; NAME.trouble.png shows where"
        )
