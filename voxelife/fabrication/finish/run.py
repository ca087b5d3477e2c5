"""Apply a finish to a shape, after making that support-free and simplifying it."""

from collections.abc import Callable
from dataclasses import replace

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import collecting_notes, note
from voxelife.core.wording import counted
from voxelife.fabrication.finish.measures import (
    floor_areas,
    floor_overlap,
    is_one_piece,
    liner_capacity,
)
from voxelife.fabrication.finish.options import Finish
from voxelife.fabrication.finish.steps import Steps
from voxelife.fabrication.finish.summary import FinishSummary
from voxelife.fabrication.finish.tools import Tools, tools_for
from voxelife.fabrication.finish.workpiece import Workpiece
from voxelife.fabrication.printer import Printer
from voxelife.fabrication.simplifying import Simplify
from voxelife.fabrication.supports.fixtures import Fixtures
from voxelife.forms.shape import Shape
from voxelife.geometry.meshes.booleans import as_solid, bounds, holds, to_valid_mesh, union
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.meshes.overhangs import overhangs
from voxelife_exporters.model import Model, ModelLayer
from voxelife_exporters.model.mesh import Mesh, joined
from voxelife_exporters.runtime.progress import task

FINISH_LIMIT = 5_000_000, "triangles to finish", "lower form.detail, or set simplify.triangles"
FLOOR_COLOUR = 226, 221, 212
OVERHANG_SHARE = 0.01  # of the surface
SIMPLIFY_TRIES = 4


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
        tools = tools_for(finish, piece, printer)
    joined_floors, own_floors = (tools.floors, []) if is_fused else ([], tools.floors)
    steps = Steps([*tools.vessel, *joined_floors, *tools.shapes], piece, own_floors)
    shape = _as_one_mesh(shape)
    if printer.support_free:
        fixtures = _fixtures(shape, steps, tools)
        shape, before = support(shape, fixtures), _solid_of(shape)
        if fixtures and any(step.how != "add" for step in tools.shapes):
            _note_lost_cells(before, _solid_of(shape), fixtures, piece)
    floors = None if is_fused else _floor_layer(tools, piece)
    form = _solid_of(shape)
    shape, crumbs = _simplified_with_steps(shape, steps, simplify, printer, floors)
    if floors is not None and is_one_piece(_solid_of(shape), floors):
        shape = replace(shape, pieces=1)
    elif floors is not None:
        whole = Steps([*tools.vessel, *tools.floors, *tools.shapes], piece)
        with collecting_notes():
            shape = replace(shape, pieces=whole.finish(as_solid(form)).pieces)
    if floors is not None:
        shape = replace(shape, overlap=floor_overlap(_solid_of(shape), floors, tools))
    if printer.support_free:
        _note_overhangs(shape, printer)
    areas = None
    if finish.floors:
        areas = () if floors is None else floor_areas(tools, as_solid(floors))
    capacity = liner_capacity(tools, steps)
    summary = FinishSummary(piece.units, crumbs, capacity, areas)
    return replace(shape, attachments=(*shape.attachments, summary))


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


def _simplified_with_steps(
    shape: Shape, steps: Steps, simplify: Simplify, printer: Printer, floors: Mesh | None
) -> tuple[Shape, tuple[float, ...]]:
    """Simplify the form and apply the steps, again if they add too many triangles."""
    most, fewer = simplify.triangles, simplify
    setting = printer, steps.piece.transform, steps.piece.units
    light = simplify.apply(shape, *setting)
    for _ in range(SIMPLIFY_TRIES):
        result, crumbs = _with_steps(light, steps, floors)
        count = Model(result.layers).triangles
        if not (most and fewer.triangles) or count <= most:
            return result, crumbs
        target = min(fewer.triangles, Model(shape.layers).triangles) - int(1.2 * (count - most)) - 8
        if target < most / 4:
            break
        fewer = simplify.replace(triangles=max(target, 4))
        try:
            light = fewer.apply(shape, *setting)
        except InputError:  # the form alone cannot make room, but the whole may
            break
    if simplify.tolerance is not None:  # the lightest form that is allowed
        light = simplify.replace(triangles=None).apply(shape, *setting)
        result, crumbs = _with_steps(light, steps, floors)
        if most and Model(result.layers).triangles <= most:
            return result, crumbs
    note("simplify.triangles is so low that the exact faces of the finish were simplified too")
    return simplify.apply(result, *setting), crumbs


def _with_steps(shape: Shape, steps: Steps, floors: Mesh | None) -> tuple[Shape, tuple[float, ...]]:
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
