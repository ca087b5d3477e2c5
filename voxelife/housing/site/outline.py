"""A site's boundary: read from a file, and checked."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note
from voxelife.core.units import FileUnits
from voxelife.core.wording import counted
from voxelife.core.wrong_files import reads
from voxelife.geometry.cad.curves import read_paths
from voxelife.geometry.cad.drawn import SUFFIXES, is_drawing
from voxelife.housing.site.coordinates import (
    GEOJSON,
    MAX_CORNERS,
    Corners,
    Point,
    is_geojson,
    metres,
)
from voxelife.housing.site.drawn_lots import drawn_land, heights_along
from voxelife.housing.site.geojson import read_geojson
from voxelife.housing.site.lots import Lots
from voxelife.housing.site.polygons import place_of_fault
from voxelife.housing.site.projection import WGS84, Projection
from voxelife_exporters.model import Units

LOCAL_REACH = 100_000  # larger coordinates are likely to be those of a map


class Survey(NamedTuple):
    rings: Sequence[Corners]  # the outline, then its holes
    projection: Projection | None = None
    heights: Sequence[float] = ()  # along the outline, if it has any


class SurveyKeys(NamedTuple):
    """How to read a site's file."""

    layers: Sequence[str]
    points: Sequence[Point]
    system: str | None
    file_units: FileUnits | None
    has_neighbours: bool  # whether the neighbours come from this file too


@reads(*GEOJSON, *SUFFIXES)
def read_survey(path: Path, how: SurveyKeys, units: Units) -> Survey:
    """Return the land that the layers and points pick, in `units`."""
    if not (is_geojson(path) or is_drawing(path)):
        raise InputError(
            f"cannot read {path} as a site: the name must end in {', '.join(GEOJSON + SUFFIXES)}"
        )
    survey = (_from_geojson if is_geojson(path) else _from_drawing)(path, how, units)
    corners = sum(map(len, survey.rings))
    require_within(corners, MAX_CORNERS, f"corners in {path}", "simplify the outline")
    return survey


def _from_geojson(path: Path, how: SurveyKeys, units: Units) -> Survey:
    areas, system = read_geojson(path, units, how.file_units, how.system)
    lots = Lots(path, areas, units, system, how.system)
    is_picked = bool(how.layers or how.points)
    lots = lots.named(how.layers) if how.layers else lots
    lots = lots.at(how.points) if how.points else lots
    lots = lots.without_buildings() if how.has_neighbours and not is_picked else lots
    land, within = lots.land(is_picked)
    heights = [z for area in lots.areas for z in area.heights]
    if within:
        note(
            f"{path} has {counted(len(within), 'other area')} within the site; only a "
            "polygon's own inner rings are holes, so the whole site is built on"
        )
    if not (system and (projection := lots.projection())):
        if not how.file_units and np.abs(land.bounds).max() > LOCAL_REACH:
            note(
                f"{path} names no coordinate system, so its coordinates are taken as {units}; if "
                "they are a map's, name its system in site.crs, as in EPSG:3857"
            )
        return Survey(_rings(land), None, heights)
    if projection.grid:
        return Survey(_rings(land), projection, heights)
    if how.system and how.system != system:
        note(
            "site.crs is not true to scale at this site, so the outline's first corner is 0, 0; "
            "for map coordinates, name the local grid"
        )
    centred = Projection.around(projection.from_site(land.exterior.coords[:1])[0], units)
    land = shapely.transform(
        land, lambda points: centred.to_site(projection.from_site(points), WGS84)
    )
    digits = 4 - round(np.log10(metres(1, units)))  # a tenth of a millimetre
    land = shapely.transform(land, lambda xy: xy.round(digits) + 0.0)
    return Survey(_rings(land), centred, heights)


def _from_drawing(path: Path, how: SurveyKeys, units: Units) -> Survey:
    layers: Sequence[str | None] = how.layers or (None,)
    curves = [x for layer in layers for x in read_paths(path, units, layer, how.file_units)]
    land = drawn_land(path, curves, how.points, len(layers) > 1, units)
    return Survey(_rings(land), None, heights_along(land, curves))


def _rings(land: shapely.Polygon) -> list[Corners]:
    rings = (land.exterior, *land.interiors)
    return [tuple((x, y) for x, y in ring.coords[:-1]) for ring in rings]


def require_valid_site(outline: Corners, holes: Sequence[Corners]) -> None:
    """Raise unless the site is one valid polygon."""
    for name, ring in (("outline", outline), *(("hole", hole) for hole in holes)):
        if len(set(ring)) < 3:
            raise InputError(f"the site's {name} needs at least three different corners")
        if shapely.MultiPoint(ring).convex_hull.area == 0:
            raise InputError(f"the site's {name} has no area: its corners are in one line")
        if not shapely.LinearRing(ring).is_simple:
            raise InputError(
                f"the site's {name} crosses itself{place_of_fault(shapely.Polygon(ring))}"
            )
    if not (land := shapely.Polygon(outline, holes)).is_valid:
        raise InputError(f"the site's holes must lie inside it and apart{place_of_fault(land)}")
