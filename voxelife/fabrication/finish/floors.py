"""Floor plates, and their areas."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.fabrication.finish.options import Floors
from voxelife.fabrication.finish.steps import HAIR
from voxelife.fabrication.finish.workpiece import Workpiece
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model import MILLIMETRES

if TYPE_CHECKING:
    from manifold3d import CrossSection, Manifold

FLOOR_LIMIT = 1_000, "floors", "raise finish.floors.height"
STOREY = 3500.0  # mm
LAYERS = 4  # in a storey of a model that is too low for real ones
SLENDERNESS = 12  # a storey's height over its plate's thickness
STEP = 0.02  # of a plan's area; if the storey above sticks out by more, the plate covers it too
ROUNDING = 2e-7  # of the envelope's height; its mesh is in single precision
GAP = 0.25  # of the growth's width: the widest opening that its outline spans


class FloorPlate(NamedTuple):
    bottom: float
    top: float
    plan: "CrossSection"

    @property
    def solid(self) -> "Manifold":
        def placed(points: Points) -> Points:  # a sum could round a face off its level
            return np.column_stack([points[:, :2], np.where(points[:, 2], self.top, self.bottom)])

        return self.plan.extrude(1).warp_batch(placed)


def plates(
    floors: Floors, piece: Workpiece, envelope: "Manifold | None"
) -> tuple[list[FloorPlate], FloorPlate | None]:
    """Return a plate for each storey that is at least half in the model, and any roof.

    The first plate lies on the ground. The others have their tops on the storey levels.
    """
    ground, top = piece.box[:, 2].tolist()
    envelope = None if floors.outline == "growth" else envelope
    if envelope is not None:  # growth that will be trimmed reaches above it
        top = min(top, envelope.bounding_box()[5])
    storey = STOREY / MILLIMETRES[piece.units]
    height = floors.height or (
        storey if top - ground >= 2 * storey else LAYERS * piece.transform.cell[2]
    )
    thickness = floors.thickness or height / SLENDERNESS
    if thickness >= min(height / 2, top - ground):
        raise InputError(
            f"floors that are {thickness:g} thick leave no room between them; set a smaller "
            f"finish.floors.thickness; {piece.extent}"
        )
    count = max(int((top - ground - height / 2) // height) + 1, 1)
    require_within(count, *FLOOR_LIMIT)
    if floors.outline == "envelope" and envelope is None and piece.sites is None:
        raise InputError("finish.floors.outline = envelope needs an envelope, a loft or a mask")
    sites = None if floors.outline == "growth" else piece.sites
    is_grown, hair = sites is None, HAIR * piece.cell
    centres = piece.transform.to_world(piece.transform.stack.cells if sites is None else sites)

    def plan_at(level: float) -> "CrossSection":
        if envelope is not None:
            plan, above = envelope.slice(level - thickness / 2), envelope.slice(level + hair)
            return plan + above if (above - plan).area() > STEP * plan.area() else plan
        reach = height / 2 if is_grown else piece.transform.cell[2] / 2
        near = np.abs(centres[:, 2] - level) <= max(reach, 0.75 * max(piece.transform.cell))
        return _outline(centres[near, :2], max(piece.transform.cell[:2]), is_grown)

    levels = [ground + thickness, *(ground + height * n for n in range(1, count))]
    if envelope is not None:  # a plate that just missed a terrace would leave a film of growth
        faces = np.unique(envelope.to_mesh64().vert_properties[:, 2])
        rounding = ROUNDING * np.ptp(faces)
        levels = [float(next(iter(faces[np.abs(faces - z) < rounding]), z)) for z in levels]
    storeys = [FloorPlate(z - thickness, z, plan_at(z)) for z in levels]
    return storeys, None if envelope is None else _roof(envelope, piece, storeys[-1], height)


def _roof(
    envelope: "Manifold", piece: Workpiece, last: FloorPlate, storey: float
) -> FloorPlate | None:
    """Return a plate under the envelope's flat top, deep enough to rest on the growth."""
    top = envelope.bounding_box()[5]
    bottom = min(top - (last.top - last.bottom), piece.box[1, 2] - piece.transform.cell[2] / 2)
    plan = envelope.slice(top - HAIR * piece.cell)
    is_flat = plan.area() > envelope.slice(bottom).area() / 2
    is_reached = top - bottom <= storey / 2 and bottom > last.top
    return FloorPlate(bottom, top, plan) if is_flat and is_reached else None


def _outline(points: Points, cell: float, spans_gaps: bool) -> "CrossSection":
    """Return a rounded outline around cells, with its holes filled."""
    import shapely
    from manifold3d import CrossSection

    if not len(points):
        return CrossSection()
    points = np.unique(points, axis=0)
    radius = max(2 * cell, GAP * np.ptp(points, axis=0).max() * spans_gaps)
    parts = shapely.get_parts(shapely.union_all(shapely.buffer(shapely.points(points), radius)))
    filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(parts)))
    outline = filled.buffer(0.7 * cell - radius).simplify(cell / 50)
    rings = shapely.get_exterior_ring(shapely.get_parts(outline))
    return CrossSection.even_odd([np.array(ring.coords)[1:] for ring in rings if not ring.is_empty])
