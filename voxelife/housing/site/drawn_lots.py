"""Find the lots in a drawing, where they are closed curves or the spaces between lines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import shapely
from shapely import Polygon

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.wording import counted, figure
from voxelife.geometry.cad.drawn import Points, size_of
from voxelife.geometry.cad.linework import Linework, find_outlines, no_outline
from voxelife.housing.site.coordinates import Point
from voxelife.housing.site.geojson import Area
from voxelife.housing.site.lots import MAX_UNPICKED, Lots
from voxelife.housing.site.polygons import mended, polygons_in
from voxelife_exporters.model import Units
from voxelife_exporters.model.drawing import is_closed

DIVIDES = 0.95  # of a line's length: with less inside a closed curve, it only passes through
SAME = 0.99  # of the site's area: a larger shape is the outline again
SPECK = 1e-6  # of the site's area: a smaller space is left by lines that nearly coincide


class HolesNote(str):
    """The note on a drawing's holes. It is made again if some of them are pinned dwellings."""

    @classmethod
    def of(cls, path: Path, holes: Sequence[Polygon], units: Units) -> Self:
        area = figure(sum(hole.area for hole in holes))
        return cls(
            f"closed curves inside the outline in {path} make {counted(len(holes), 'hole')} of "
            f"{area} {units}²; site.layer can leave them out"
        )


def drawn_land(
    path: Path, curves: list[Points], points: Sequence[Point], is_picked: bool, units: Units
) -> Polygon:
    """Return the lots around `points`, or else all the land. Closed curves within are holes."""
    closed = [curve for curve in curves if is_closed(curve) and len(curve) > 3]
    loose = [curve for curve in curves if not is_closed(curve) and size_of(curve[:, :2])]
    drawn = [Polygon(curve[:, :2]) for curve in closed]
    outlines = [
        Polygon(x[:, :2]) for x in find_outlines(curves, units) if is_closed(x) and len(x) > 3
    ]
    if not outlines:
        raise InputError(f"{path} has no closed outline: {no_outline(loose, units)}")
    shapes = list(dict.fromkeys(drawn + outlines))

    def lots_of(polygons: Sequence[Polygon]) -> Lots:
        return Lots(path, [Area(shape, {}, n) for n, shape in enumerate(polygons)], units)

    if points:
        spaces = [space for point in points for space in _spaces_near(point, closed, loose)]
        picked = lots_of(shapes + spaces).at(points).shapes()
        inside = [x for x in shapes if any(lot.contains_properly(mended(x)) for lot in picked)]
        shapes = [polygon for lot in picked for polygon in polygons_in(lot)] + inside
        spaces = []
    else:
        taken = shapely.union_all([mended(shape) for shape in drawn])
        spaces = [x for x in _spaces(closed, loose) if not taken.intersects(x.point_on_surface())]
        if len(spaces) > MAX_UNPICKED and not is_picked:
            raise InputError(f"{path} has several outlines; {lots_of(spaces + drawn).choices()}")
    land, within = lots_of(shapes).land(is_picked or bool(points))
    inner = [shape for shape in within if shape.area < SAME * land.area]
    groups, edge = polygons_in(shapely.union_all(inner)), land.boundary
    holes = shapely.union_all(
        [Polygon(x.exterior) for x in groups if x.distance(edge) > SPECK * edge.length]
    )
    parts = [x for x in inner + spaces if x.area < SAME * land.area]
    parts = [x for x in parts if not holes.intersects(x.point_on_surface())]
    if len(parts) > MAX_UNPICKED and not (is_picked or points):
        lots = lots_of([polygon for part in parts for polygon in polygons_in(part)])
        raise InputError(f"{path} has several outlines; {lots.choices()}")
    if not (parts or points):  # lines may divide a closed outline, which is still the site
        parts = [x for x in _spaces_within(land, loose) if x.area < SAME * land.area]
        parts = [x for x in parts if not holes.intersects(x.point_on_surface())]
    if parts:
        note(
            f"the site takes in {counted(len(parts), 'smaller area')} of {path}; "
            "site.at can pick one lot"
        )
    if pieces := polygons_in(holes):
        note(HolesNote.of(path, pieces, units))
    return Polygon(land.exterior, [*land.interiors, *(piece.exterior for piece in pieces)])


def heights_along(land: Polygon, curves: Sequence[Points]) -> list[float]:
    """Return the z at both ends of each drawn line that is a part of the land's boundary."""
    lines = np.concatenate([np.stack([curve[:-1], curve[1:]], axis=1) for curve in curves])
    if not lines[..., 2].any():
        return []
    corners = shapely.get_coordinates(land.exterior)
    tree = shapely.STRtree(np.asarray(shapely.linestrings(lines[..., :2])))
    nearest = tree.query_nearest(shapely.points((corners[:-1] + corners[1:]) / 2))[1]
    return list(lines[nearest, :, 2].ravel().tolist())


def _spaces_near(point: Point, closed: list[Points], loose: list[Points]) -> list[Polygon]:
    """Return the spaces into which lines divide the closed curve around `point`, or else all."""
    shapes = [piece for curve in closed for piece in polygons_in(mended(Polygon(curve[:, :2])))]
    if around := [shape for shape in shapes if shape.intersects(shapely.Point(point))]:
        return _spaces_within(min(around, key=lambda shape: shape.area), loose)
    return _spaces(closed, loose)


def _spaces_within(outline: Polygon, loose: list[Points]) -> list[Polygon]:
    """Return the spaces into which the open curves inside `outline` divide it."""
    lines = np.array([shapely.LineString(curve[:, :2]) for curve in loose], object)
    shares = shapely.length(shapely.intersection(lines, outline)) / shapely.length(lines)
    ring = shapely.get_coordinates(shapely.force_3d(outline.exterior), include_z=True)
    return _spaces([ring], [loose[n] for n in np.flatnonzero(shares > DIVIDES)])


def _spaces(closed: list[Points], loose: list[Points]) -> list[Polygon]:
    """Return the outline of each space that the curves enclose, if any curve is open."""
    if not loose:
        return []
    faces = polygons_in(shapely.polygonize(list(Linework(closed, loose).edges)))
    return [Polygon(face.exterior) for face in faces if face.area > SPECK * faces[0].area]
