"""The first step of finishing: a flat base plate under any form, wherever it touches the ground.

It is joined by cutting only the feet (`sinking.py`), which needs far less memory than a boolean.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.voxels import Voxels
from voxelife.fabrication.supports.braces import BasePlate
from voxelife.forms.modules.overlaps import MAX_FUSED, union_of
from voxelife.forms.shape import Shape
from voxelife.geometry.meshes.shells import count_bodies
from voxelife.geometry.meshes.sinking import Cut, Outline, clear_heights, slab_mesh
from voxelife.geometry.meshes.slicing import rings_of
from voxelife.geometry.placement.transform import GridTransform
from voxelife_exporters.model import RGB, Model, ModelLayer
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh, slabs
from voxelife_exporters.runtime.progress import task

FEET_LIMIT = 20_000, "feet on a base", "use a smaller seed"
EMBEDDED = 0.40, 0.46  # of a cell: the least and most that a solid sinks into the plate
CLEARANCE, MODULE_DEPTH = 0.01, 0.1  # of a cell: under separate modules, and into joined ones
TRIES = 8  # heights at which to cut it
HOLE_SIDES = 96
INVALID = (
    "the form's feet are too finely detailed to join a base in single precision; use larger or "
    "more even cells, or leave out repair.base"
)


def add_base(
    shape: Shape, transform: GridTransform, layers: int, margin: int, envelope: Voxels | None = None
) -> Shape:
    """Put `shape` on a plate `layers` cells thick, and fuse them if the shape is a solid.

    In an `envelope` the plate is cut to fit, and takes the place of the shape's lowest part.
    """
    model, cell, first = Model(shape.layers), min(transform.cell), shape.layers[0]
    if not model.triangles:
        return replace(shape, notes=(*shape.notes, "lines alone get no base"))
    box = model.bounds()
    is_solid = isinstance(first.content, Mesh)
    rise = layers * cell if envelope and is_solid else 0  # modules there were left out
    low, high = box[0, 2] + rise + cell * (np.array(EMBEDDED) - (EMBEDDED[0] if rise else 0))
    feet, skin = _feet_and_skin(model, box, high)
    cells, rim = transform.to_world(transform.stack.cells), (margin + 0.1) * cell
    if not isinstance(first.content, Mesh):  # modules stand on the plate
        outlines = _outlines(BasePlate.under(cells, feet, skin, rim), cell, np.inf)
        bottom = float(box[0, 2]) - (layers + CLEARANCE) * cell
        if envelope:
            outlines = _clip_to_envelope(envelope, outlines, transform, layers, [], -np.inf)
            bottom = min(cells[0, 2] - transform.cell[2] / 2, box[0, 2] - cell / 2)
        return _under_modules(shape, outlines, bottom, float(box[0, 2]), cell)

    with task("Adding the base"):
        for height in clear_heights(first.content, low, high, TRIES):
            cut = Cut.of(first.content, height)
            require_within(len(cut.loops), *FEET_LIMIT)
            plate = BasePlate.under(cells, np.vstack([feet, cut.points]), skin, rim)
            outlines = _outlines(plate, cell, cut.clearance(plate.middle) if plate.hole else 0)
            if envelope:
                loops = [cut.points[loop, :2] for loop in cut.loops]
                outlines = _clip_to_envelope(envelope, outlines, transform, layers, loops, height)
            if mesh := cut.on_slab(outlines, layers * cell):
                pieces = count_bodies(mesh) if shape.pieces > 1 or envelope else 1
                fused = replace(first, content=mesh)
                return replace(shape, layers=(fused, *shape.layers[1:]), pieces=pieces)
    raise InputError(INVALID)


def _under_modules(
    shape: Shape, outlines: list[Outline], bottom: float, feet: float, cell: float
) -> Shape:
    """Add a plate that is a part like the modules. If they overlap, it overlaps them too."""
    is_joined = shape.is_union or (shape.fused_form and Model(shape.layers).triangles <= MAX_FUSED)
    top = np.float32(feet + cell * (MODULE_DEPTH if is_joined else -CLEARANCE))
    slab = slab_mesh(outlines, top, float(top) - bottom, np.empty((0, 3), np.float32), [])
    if slab is None:
        raise InputError(INVALID)
    base = ModelLayer("base", _colour_at_foot(shape.layers[0]), slab)
    pieces = shape.pieces + count_bodies(slab)  # an envelope may divide it
    if is_joined:
        part = replace(base, content=Instances(slab, np.eye(3, 4)[None]))
        whole = union_of(replace(shape, layers=(*shape.layers, part)), shape.layers[0].colour)
        if shape.is_union:
            return whole
        pieces = whole.pieces
    return replace(shape, layers=(*shape.layers, base), pieces=pieces)


def _feet_and_skin(
    model: Model, box: NDArray[np.float64], height: float
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Return the vertices below `height`, and a few points that bound the model in plan."""
    feet, skin, axis = [], [*box], box[:, :2].mean(axis=0)
    for part in (part for layer in model.visible for part in layer.parts()):
        for rows in slabs(len(part.vertices)):
            points = part.vertices[rows]
            feet.append(points[points[:, 2] < height])
            skin.append(points[np.hypot(*(points[:, :2] - axis).T).argmin()])
    return np.concatenate(feet), np.array(skin)


def _outlines(plate: BasePlate, cell: float, widest_hole: float) -> list[Outline]:
    """Return the plate's outline, and that of its hole if there is room for one."""
    import shapely

    # A hull has corners that are nearly in line, which single precision could not keep apart.
    edge = shapely.get_coordinates(shapely.LinearRing(plate.outline).simplify(cell / 500))[:0:-1]
    radius = min(plate.hole, widest_hole) - cell / 20
    angles = np.linspace(2 * np.pi, 0, HOLE_SIDES, endpoint=False)
    hole = plate.middle + radius * np.c_[np.cos(angles), np.sin(angles)]
    return [edge, hole] if radius > cell / 20 else [edge]


def _clip_to_envelope(
    envelope: Voxels,
    outlines: list[Outline],
    transform: GridTransform,
    layers: int,
    feet: list[NDArray[np.float32]],
    top: float,
) -> list[Outline]:
    """Return the outlines of the part of a plate inside the envelope, or under the `feet`.

    It also holds the first layer, and every cell under its `top`, since it takes their place.
    """
    import shapely

    stack, cell = transform.stack, np.array(transform.cell[:2])
    envelope = envelope.in_box_of(stack)
    floor = -envelope.corner[0]
    plan = np.argwhere(envelope.cells[floor : floor + layers].all(axis=0)) + envelope.corner[1:]
    lowest = stack.cells[stack.cells[:, 0] < layers]
    buried = lowest[(lowest[:, 0] == 0) | (transform.to_world(lowest)[:, 2] < top)]
    sites = np.vstack([np.insert(plan, 0, 0, axis=1), buried])
    centres = transform.to_world(sites)[:, :2]
    room = shapely.union_all(shapely.box(*(centres - 0.51 * cell).T, *(centres + 0.51 * cell).T))
    plate = room & shapely.Polygon(outlines[0], outlines[1:])
    soles = [shapely.MultiPoint(loop).convex_hull for loop in feet]
    rims = shapely.buffer(soles, cell.min() / 20, quad_segs=2)
    parts = shapely.get_parts(shapely.union_all([plate, *rims]).simplify(cell.min() / 500))
    load = shapely.union_all(soles) if feet else shapely.MultiPoint(centres[len(plan) :])
    kept = (shapely.geometry.polygon.orient(x) for x in parts if x.area and x.intersects(load))
    return [ring[:-1] for part in kept for ring in rings_of(part)]


def _colour_at_foot(layer: ModelLayer) -> RGB:
    """Return the colour of the first module, which stands in the lowest layer."""
    colours = layer.content.colours
    red, green, blue = layer.colour if colours is None else colours[0].tolist()
    return red, green, blue
