"""The flat outlines of a screen, with their cut file and their rows of the report."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.errors import InputError
from voxelife.core.wording import counted, figure, lengths
from voxelife.forms.screen.wall import FlatWall
from voxelife_exporters.model import MILLIMETRES, Model, Units
from voxelife_exporters.model.drawing import CUT, HAIRLINE, Drawing, DrawingLayer, Line, Sheet

if TYPE_CHECKING:
    from shapely import Polygon

    from voxelife.forms.screen.limits import Polygons

MISSED = 0.07  # a patch that is this far from its open share has missed it
METRICS = {
    "open_share": "A screen: the share of the plate that is open, with its margin.",
    "open_error": "A screen: the mean difference from form.open, in patches of 8 × 8 cells.",
    "thinnest_web": "A screen: the least distance from a hole to another, or to the edge.",
    "largest_hole": "A screen: the diameter of the largest ball that passes through.",
    "cut_length": "A screen: the length of all its outlines.",
    "holes": "A screen: the number of openings.",
}


class Plate(NamedTuple):
    """One piece of material, in the coordinates of the flat wall."""

    outline: "Polygon"  # with its windows
    holes: "Polygons"

    def polygon(self) -> "Polygon":
        import shapely

        rings = [*self.outline.interiors, *shapely.get_exterior_ring(self.holes)]
        return shapely.Polygon(self.outline.exterior, rings)

    def cuts(self, kerf: float) -> list[Line]:
        """Return the beam's closed paths. The edge comes last, so the plate is held until then."""
        import shapely

        outline, holes = self.outline, self.holes
        if kerf:
            outline = outline.buffer(kerf / 2, join_style="mitre")
            holes = shapely.buffer(holes, -kerf / 2, quad_segs=4)
        rings = [*shapely.get_rings(shapely.get_parts(holes)), *outline.interiors, outline.exterior]
        return [shapely.get_coordinates(ring) for ring in rings]


@dataclass(frozen=True, eq=False)
class ScreenPlates(Attachment):
    plates: tuple[Plate, ...]
    wall: FlatWall
    thickness: float
    smallest_hole: float
    excess: NDArray[np.float64] | None  # in each patch, the open share less the one asked for
    cure: str  # what to change if the plate is less open than was asked
    kerf: float
    units: Units

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        """The measures of the outlines. On a stretched wall, webs and holes are the worst case."""
        import shapely

        from voxelife.forms.screen.limits import largest_hole, thinnest_web

        holes = np.concatenate([plate.holes for plate in self.plates])
        outlines = [plate.outline for plate in self.plates]
        webs = (thinnest_web(one.holes, one.outline) for one in self.plates if len(one.holes))
        least, most = self.wall.stretch
        return {
            "open_share": float(shapely.area(holes).sum() / shapely.area(outlines).sum()),
            "open_error": None if self.excess is None else float(np.abs(self.excess).mean()),
            "thinnest_web": min(webs) * least,
            "largest_hole": largest_hole(holes, self.smallest_hole / 200) * most,
            "cut_length": self._length(shapely.get_rings([*holes, *outlines])),
            "holes": len(holes),
        }

    def _length(self, rings: "Polygons") -> float:
        import shapely

        if self.wall.unrolls:
            return float(shapely.length(rings).sum())
        short = shapely.segmentize(rings, min(self.wall.cell))
        flat, ring = shapely.get_coordinates(short, return_index=True)
        steps = np.diff(self.wall.to_world(flat), axis=0)
        return float(np.linalg.norm(steps[ring[1:] == ring[:-1]], axis=1).sum())

    def added_to(self, model: Model) -> Model:
        own = dict.fromkeys(("sheets", "panels"), self._cut_file)  # undivided, it is one panel
        unlisted = ("panels",) if self.wall.unrolls else tuple(own)
        return replace(model, drawings={**own, **model.drawings}, unlisted=unlisted)

    def _cut_file(self) -> Drawing:
        if not self.wall.unrolls:
            raise InputError(
                "this screen is twisted or stretched, so it cannot be cut from one flat sheet; "
                "set panels.size to cut it as panels, or ask for NAME.plans.svg"
            )
        self.require_room_for_kerf()
        cuts = [line for plate in self.plates for line in plate.cuts(self.kerf)]
        name = f"Screen, {self.small(self.thickness)} thick"
        layer = DrawingLayer("cut", CUT, cuts, weight=HAIRLINE)
        return Drawing([Sheet(name, [layer])], full_size=True)

    def require_room_for_kerf(self) -> None:
        if self.kerf >= self.smallest_hole:
            raise InputError(
                f"drawing.kerf must be less than form.smallest_hole, which is "
                f"{lengths((self.smallest_hole,), self.units)}"
            )

    def summary(self) -> Summary:
        found = {name: value or 0 for name, value in self.metrics.items()}
        error = f"; mean error {found['open_error']:.3f}" * (self.excess is not None)
        long, per_long = ("ft", 304.8) if self.units in ("in", "ft") else ("m", 1000)
        cut = found["cut_length"] * MILLIMETRES[self.units] / per_long
        web, hole = self.small(found["thinnest_web"]), self.small(found["largest_hole"])
        rows = (
            (
                "Open",
                f"{found['open_share']:.0%}, in {counted(int(found['holes']), 'hole')}{error}",
            ),
            ("Cutting", f"thinnest web {web}, largest hole {hole}, {figure(cut)} {long} of cut"),
        )
        return Summary(rows, {"screen": self.metrics}, self._misses())

    def _misses(self) -> tuple[str, ...]:
        if self.excess is None or (share := (self.excess < -MISSED).mean()) < 0.1:
            return ()
        return (
            f"{share:.0%} of the screen is less open than form.open asks, by up to "
            f"{-self.excess.min():.2f}; {self.cure}",
        )

    def small(self, length: float) -> str:
        """Format a length in millimetres or inches."""
        unit: Units = "in" if self.units in ("in", "ft") else "mm"
        return lengths((length * MILLIMETRES[self.units] / MILLIMETRES[unit],), unit)
