"""Divides a screen into named panels that fit their size when flat, and places their fixings."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import NamedTuple, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry as Region

from voxelife.core.errors import InputError
from voxelife.core.wording import lengths
from voxelife.forms.panels import Panels
from voxelife.forms.screen.cutting import Plate
from voxelife.forms.screen.development import Development
from voxelife.forms.screen.joints import PanelPlace, pieces_of
from voxelife.forms.screen.limits import CHORD, Limits, Polygons
from voxelife.forms.screen.wall import FlatWall
from voxelife.geometry.placement.scale import SHORTEST
from voxelife.geometry.placement.transform import Points
from voxelife.geometry.shapely_parts import polygons_of
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.runtime.progress import track

JOINT, MARGIN, FIXING_SPACING = 10.0, 20.0, 600.0  # mm
FINEST_JOINT = 0.02  # cells; the mesh would close a finer one
TRIES = 8
SPARE = 0.99  # of panels.size; the next try aims at this much


class Panel(NamedTuple):
    name: str
    row: int  # from 1 at the bottom
    column: int  # from 1 at the left
    outline: shapely.Polygon  # in the flat wall
    development: Development


@dataclass(frozen=True, eq=False)
class Panelling:
    options: Panels  # with its defaults filled in
    panels: list[Panel]
    region: Region  # without the joints taken out; that of a tube is endless
    stretch: tuple[float, float]  # as that of the wall, but also to the panels laid flat

    @classmethod
    def of(cls, options: Panels, region: Region, wall: FlatWall, units: Units) -> Self:
        assert options.size and options.joint, "it is resolved"
        size, joint = np.array(options.size), options.joint
        if joint < (finest := FINEST_JOINT * min(wall.cell)) or 4 * joint > size.min():
            raise InputError(
                f"panels.joint must be at least {lengths((finest,), units)} with cells of this "
                "size, and at most a quarter of each side of panels.size"
            )
        region = wall.endless(region) if wall.wraps else region
        allowed = size.copy()
        for _ in range(TRIES):  # a panel's size on the sheet is known only once it is laid flat
            pieces = pieces_of(region, wall, allowed, joint)
            panels = _named(pieces, wall)
            sizes = np.array([one.development.laid(one.outline).bounds[2:] for one in panels])
            if not (is_over := (sizes > size * (1 + 1e-6)).any(axis=1)).any():
                least, most = np.array([wall.stretch, *(x.development.stretch for x in panels)]).T
                return cls(options, panels, region, (least.min(), most.max()))
            fitting = [
                _fitting(panels[n], sizes[n], size, allowed) for n in np.flatnonzero(is_over)
            ]
            allowed = np.min(fitting, axis=0).clip(allowed / 2)
        raise InputError("the surface bends too much for panels this large; lower panels.size")

    def room(self, margin: float, limits: Limits) -> tuple[Region, list[Polygons]]:
        """Return where openings may be, and the fixing holes of each panel.

        `margin` is that of the whole screen, in the flat wall.
        """
        assert self.options.margin, "it is resolved"
        web, diameter = limits.web * self.stretch[0], self.options.fixing_hole
        own = max(self.options.margin, web)
        rooms, fixings = [], []
        for *_, outline, development in self.panels:  # these lengths are measured on the sheet
            sheet = development.laid(outline)
            room, holes = sheet.buffer(-own, join_style="mitre"), np.empty(0, object)
            if diameter:
                centres = self._fixing_centres(sheet, diameter, web)
                holes = shapely.buffer(centres, diameter / 2, quad_segs=12)
                clear = diameter / 2 + CHORD * web + limits.tolerance * development.stretch[1]
                room -= shapely.MultiPoint(centres).buffer(clear)
            room, *unlaid = development.unlaid([room, *holes], outline)
            safe = outline.buffer(-limits.web - limits.tolerance, join_style="mitre")
            rooms.append(room.buffer(0) & safe)
            fixings.append(np.array(unlaid, object))
        inner = self.region.buffer(-margin, join_style="mitre")
        return shapely.MultiPolygon([*polygons_of(shapely.intersection(rooms, inner))]), fixings

    def _fixing_centres(self, sheet: shapely.Polygon, diameter: float, web: float) -> Polygons:
        pad = diameter / 2 + max(diameter, CHORD * web)
        if (spacing := self.options.fixing_spacing or 0) < 3 * pad:
            raise InputError("the fixing holes are too close; raise panels.fixing_spacing")
        return _along_edge(sheet, max((self.options.margin or 0) / 2, pad), spacing, 1.5 * pad)


def resolved(options: Panels, margin: float, web: float, cell: float, units: Units) -> Panels:
    """Return the options with their defaults, for a screen with this margin, web and cell."""
    assert options.size
    millimetre, hole = 1 / MILLIMETRES[units], options.fixing_hole or 0
    joint = max(min(JOINT * millimetre, min(options.size) / 40), FINEST_JOINT * cell, SHORTEST)
    return options.replace(
        joint=options.joint or joint,
        margin=options.margin or max(min(margin, MARGIN * millimetre), hole + 2 * max(hole, web)),
        fixing_spacing=options.fixing_spacing or FIXING_SPACING * millimetre,
    )


def with_fixings(plates: tuple[Plate, ...], fixings: list[Polygons]) -> tuple[Plate, ...]:
    return tuple(
        plate._replace(holes=np.concatenate([holes, plate.holes]))
        for plate, holes in zip(plates, fixings, strict=True)
    )


def _fitting(panel: Panel, laid: Points, size: Points, allowed: Points) -> Points:
    """Return the largest box of the flat wall at this panel that would fit `size` on the sheet.

    Where the wall is sheared, both sides of the box add to a side on the sheet. The side that adds
    more is shortened first, which keeps the most area.
    """
    box = np.minimum(np.ptp(np.reshape(panel.outline.bounds, (2, 2)), axis=0), allowed)
    inside = shapely.get_coordinates(panel.outline.point_on_surface())
    parts = np.abs(panel.development.jacobians(inside)[0]) * box[:, None]  # [box side, sheet side]
    parts *= laid / parts.sum(axis=0)
    most = np.maximum(SPARE * size / 2, SPARE * size - parts.min(axis=0))
    is_cut = (parts > most) & (laid > size * (1 + 1e-6))
    shortened = np.where(is_cut, box[:, None] * most / parts.clip(most), allowed[:, None])
    return np.asarray(shortened.min(axis=1))


def _named(pieces: list[PanelPlace], wall: FlatWall) -> list[Panel]:
    """Name each by its row and column. Pieces that share both, beside a window, get a suffix."""
    if not pieces:
        raise InputError("panels.joint leaves nothing of this screen; lower it")
    pieces = sorted(pieces, key=lambda piece: (*piece[:2], piece.area.bounds))
    counts, seen = Counter(piece[:2] for piece in pieces), Counter[tuple[int, int]]()
    rows, columns = (len(str(max(place[axis] for place in counts) + 1)) for axis in (0, 1))
    panels = []
    for row, column, area, _ in track(pieces, "Laying the panels flat", len(pieces)):
        seen[row, column] += 1
        name = f"R{row + 1:0{rows}}C{column + 1:0{columns}}"
        name += f"-{seen[row, column]}" * (counts[row, column] > 1)
        panels.append(Panel(name, row + 1, column + 1, area, Development.of(area, wall)))
    return panels


def _along_edge(outline: shapely.Polygon, inset: float, spacing: float, apart: float) -> Polygons:
    """Return points `inset` from the edge: at its corners, and evenly between them."""
    corners, between = [], []
    for ring in shapely.get_rings(polygons_of(outline.buffer(-inset, join_style="mitre"))):
        turns = shapely.get_coordinates(shapely.Polygon(ring).simplify(ring.length / 60))
        stops = np.unique(shapely.line_locate_point(ring, shapely.points(turns)))
        places = [
            np.linspace(start, end, ceil((end - start) / spacing), endpoint=False)[1:]
            for start, end in pairwise([*stops, stops[0] + ring.length])
        ]
        corners += [*shapely.line_interpolate_point(ring, stops)]
        between += [*shapely.line_interpolate_point(ring, np.concatenate(places) % ring.length)]
    points = np.array([*corners, *between], object)
    one, other = shapely.STRtree(points).query(points, "dwithin", apart)
    return np.delete(points, other[one < other])
