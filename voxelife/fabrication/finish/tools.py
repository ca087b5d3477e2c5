"""Make the exact solids that the `Finish` options ask for."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voxelife.core.limits import require_within
from voxelife.fabrication.finish.floors import plates
from voxelife.fabrication.finish.options import Finish
from voxelife.fabrication.finish.steps import HAIR, Step, Steps
from voxelife.fabrication.finish.vessel import VesselWall, liner, rim
from voxelife.fabrication.finish.workpiece import Workpiece
from voxelife.fabrication.printer import Printer
from voxelife.geometry.meshes.booleans import as_mesh, bounds, holds
from voxelife.geometry.placement.transform import Points
from voxelife.geometry.solids import EnvelopeSolid, How, Meshed, Solid

if TYPE_CHECKING:
    from manifold3d import Manifold

SOLIDS_LIMIT = 5_000_000, "or more triangles in the solids of a finish", "use fewer solids"


class Tools(NamedTuple):
    """The solids of a finish, in the order of use."""

    vessel: list[Step]
    floors: list[Step]
    shapes: list[Step]
    cavity: "Manifold | None"
    anchors: Points  # on the liner, where a brace may start
    held: Points  # under the rim, where a brace must end
    has_roof: bool  # if so, it is the last of the floors


def tools_for(finish: Finish, piece: Workpiece, printer: Printer) -> Tools:
    from manifold3d import Manifold

    vessel, cavity, anchors, held = [], None, np.empty((0, 3)), np.empty((0, 3))
    wall = None
    if finish.liner or finish.rim:
        wall = VesselWall.of(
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

    floors, top_plate = [], None
    if keys := finish.floors:
        is_drawn = keys.mesh and piece.sites is not None and piece.transform.is_axis_aligned
        envelope = keys.solid(piece, "finish.floors", piece.frame) if is_drawn else None
        storeys, top_plate = plates(keys, piece, envelope)
        floors = [Step("add", x.solid) for x in (*storeys, top_plate) if x and x.plan.area()]

    shapes, triangles = list[Step](), 0
    hows: tuple[How, ...] = "add", "cut", "keep"
    for how in hows:
        span = piece.box if how == "add" else Steps([*vessel, *floors, *shapes], piece).span
        for n, one in enumerate(getattr(finish, how)):
            key = f"finish.{how}[{n}]"
            shapes.append(Step(how, _tool(one, how, key, piece, span).as_original(), key))
            triangles += shapes[-1].solid.num_tri()
            require_within(triangles, *SOLIDS_LIMIT)
    return Tools(vessel, floors, shapes, cavity, anchors, held, has_roof=bool(top_plate))


def _tool(one: Solid, how: How, key: str, piece: Workpiece, span: Points) -> "Manifold":
    if isinstance(one, EnvelopeSolid):
        return one.solid(piece, key, piece.frame)
    return one.solid(piece, key) if isinstance(one, Meshed) else one.solid(piece, how, span)


def _as_high_as_kept(piece: Workpiece, finish: Finish) -> Workpiece:
    """Return `piece` with its top where `keep` cuts it, so that a rim is not cut off."""
    keys = ((one, f"finish.keep[{n}]") for n, one in enumerate(finish.keep))
    tops = [bounds(_tool(one, "keep", key, piece, piece.box))[1, 2] for one, key in keys]
    if not tops or not piece.box[0, 2] + piece.cell < max(tops) < piece.box[1, 2]:
        return piece
    return replace(piece, box=np.array([piece.box[0], [*piece.box[1, :2], max(tops)]]))
