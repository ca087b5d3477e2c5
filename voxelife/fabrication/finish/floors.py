"""Floor plates, and their areas."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.fabrication.finish.options import Floors
from voxelife.fabrication.finish.workpiece import Workpiece
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model import MILLIMETRES

if TYPE_CHECKING:
    from manifold3d import CrossSection, Manifold

FLOOR_LIMIT = 1_000, "floors", "raise finish.floors.height"
STOREY = 3500.0  # mm
LAYERS = 4  # in a storey of a model that is too low for real ones
SLENDERNESS = 12  # a storey's height over its plate's thickness
GAP = 0.25  # of the growth's width: the widest opening that its outline spans


class FloorPlate(NamedTuple):
    bottom: float
    top: float
    plan: "CrossSection"

    @property
    def solid(self) -> "Manifold":
        return self.plan.extrude(self.top - self.bottom).translate((0, 0, self.bottom))


def plates(floors: Floors, piece: Workpiece, envelope: "Manifold | None") -> list[FloorPlate]:
    """Return a plate on the ground, and one for each storey that is at least half in the model."""
    ground, top = piece.box[:, 2].tolist()
    storey = STOREY / MILLIMETRES[piece.units]
    height = floors.height or (
        storey if top - ground >= 2 * storey else LAYERS * piece.transform.cell[2]
    )
    thickness = floors.thickness or height / SLENDERNESS
    if thickness >= min(height, top - ground):
        raise InputError(
            f"floors that are {thickness:g} thick leave no room between them; set a smaller "
            f"finish.floors.thickness; {piece.extent}"
        )
    count = max(int((top - ground - max(thickness, height / 2)) // height) + 1, 1)
    require_within(count, *FLOOR_LIMIT)
    if floors.outline == "envelope" and envelope is None and piece.sites is None:
        raise InputError("finish.floors.outline = envelope needs an envelope, a loft or a mask")
    sites = None if floors.outline == "growth" else piece.sites
    is_grown = sites is None
    centres = piece.transform.to_world(piece.transform.stack.cells if sites is None else sites)

    def plan_at(middle: float) -> "CrossSection":
        if envelope is not None and floors.outline != "growth":
            return envelope.slice(middle)
        reach = height / 2 if is_grown else piece.transform.cell[2] / 2
        near = np.abs(centres[:, 2] - middle) <= max(reach, 0.75 * max(piece.transform.cell))
        return _outline(centres[near, :2], max(piece.transform.cell[:2]), is_grown)

    bottoms = (ground + height * np.arange(count)).tolist()
    return [FloorPlate(z, z + thickness, plan_at(z + thickness / 2)) for z in bottoms]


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
