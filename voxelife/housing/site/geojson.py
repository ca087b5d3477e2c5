"""Read the areas in a GeoJSON file, with their properties and their coordinate system."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.reading import bytes_of, reading, text_of, with_unix_lines
from voxelife.core.units import FileUnits, scale_to
from voxelife.core.wrong_files import reads
from voxelife.geometry.cad.drawn import ADVICE, MAX_BYTES
from voxelife.housing.site.coordinates import GEOJSON, metres
from voxelife.housing.site.projection import (
    WGS84,
    Projection,
    is_in_degrees,
    is_projected,
    is_same_system,
    unit_of,
)
from voxelife_exporters.model import Units

Line = NDArray[np.float64]  # (n, 3)

NO_RING = "each of its rings needs three or more corners, as [x, y] numbers"
# JSON that is often mistaken for GeoJSON, by a member that only it has
OTHER_FORMATS = {
    "arcs": "TopoJSON; save it as GeoJSON with QGIS or mapshaper",
    "elements": "raw Overpass data; in overpass turbo, choose Export and then GeoJSON",
    "geometryType": "Esri JSON; save it as GeoJSON with QGIS, or ask the server for f=geojson",
    "CityObjects": "CityJSON; export it as OBJ with cjio",
}
OTHER_TAG = re.compile(r'"([^"]+)"=>"((?:[^"\\]|\\.)*)"')  # as ogr2ogr packs OpenStreetMap's tags


class Area(NamedTuple):
    """One polygon. The polygons of one feature share its number and its properties."""

    shape: BaseGeometry  # as it was drawn, so it may be invalid; a point or line only on request
    properties: dict[str, str]
    feature: int
    heights: Sequence[float] = ()  # of its outer corners, unless they are all 0


@reads(*GEOJSON)
def read_geojson(
    path: Path,
    units: Units,
    file_units: FileUnits | None,
    system: str | None = None,
    *,
    with_lines: bool = False,
) -> tuple[list[Area], str | None]:
    """Return the areas, and the name of their coordinate system, or None for plain lengths.

    Plain lengths are converted to `units`. `system` overrides the file's, but a grid never applies
    to degrees. Closed lines are areas, and open ones count only if nothing else does. `with_lines`
    adds points and other lines.
    """
    with reading(path):
        try:
            document = json.loads(with_unix_lines(text_of(bytes_of(path, MAX_BYTES, ADVICE))))
        except json.JSONDecodeError as error:
            raise InputError(f"it is not valid JSON in UTF-8: {error}") from None
        try:
            _refuse_other_formats(document)
            areas, own = _areas(document, with_lines), _system(document.get("crs"))
        except (KeyError, TypeError, AttributeError, IndexError, RecursionError):
            raise InputError("it is not GeoJSON") from None
    if not areas:
        raise InputError(f"{path} has no closed outline: it needs a Polygon, or lines that close")
    if system and is_projected(system) and _are_in_degrees(areas):
        system = None if own and not is_projected(own) else WGS84
    elif system and own and not is_same_system(system, own):
        note(f"site.crs replaces the coordinate system that {path} names, {own[:60]!r}")
    system = system or own or (WGS84 if _are_in_degrees(areas) else None)
    scale = scale_to(units, None, file_units)
    if not system and scale != 1:
        areas = [x._replace(shape=shapely.transform(x.shape, lambda xy: xy * scale)) for x in areas]
    if any(area.heights for area in areas):
        if system:
            scale = metres(unit_of(system) if is_projected(system) else 1, units)
        areas = [x._replace(heights=[z * scale for z in x.heights]) for x in areas]
    return areas, system


def projected_areas(
    path: Path, areas: Sequence[Area], system: str, site: Projection | None, units: Units
) -> list[Area]:
    """Convert areas to the site's coordinates. A site with no projection must share their grid."""
    if not (site or is_projected(system)):
        raise InputError(
            f"{path} is in longitude and latitude, but the site's place on the earth is not known; "
            "set site.crs, or give the outline's first corner in site.longitude and site.latitude"
            " (with no outline, the model's origin)"
        )
    to_site = partial((site or Projection.of_grid(system, units)).to_site, system=system)
    shapes = shapely.transform(np.array([area.shape for area in areas]), to_site)
    return [area._replace(shape=shape) for area, shape in zip(areas, shapes, strict=True)]


def _are_in_degrees(areas: Sequence[Area]) -> bool:
    shapes = [area.shape for area in areas]
    # A point has no size by which degrees could be told from lengths.
    sized = [shape for shape in shapes if shape.length] or [shapely.GeometryCollection(shapes)]
    boxes = shapely.bounds(sized).reshape(-1, 2, 2)
    return bool(np.mean([is_in_degrees(box) for box in boxes[:100]]) > 0.5)


def _refuse_other_formats(document: dict[str, Any]) -> None:
    for member in OTHER_FORMATS.keys() & document.keys():
        if document.get("type") not in ("FeatureCollection", "Feature"):
            raise InputError(f"it is {OTHER_FORMATS[member]}")


def _system(crs: Any) -> str | None:
    """Return the name in a `crs` member, which only GeoJSON from before 2016 defines."""
    if not isinstance(crs, dict):
        return str(crs) if crs else None
    given = crs.get("properties") or {}
    name = given.get("name") or (given.get("code") and f"EPSG:{given['code']}")
    return str(name) if name else None


def _areas(document: dict[str, Any], with_lines: bool) -> list[Area]:
    areas, open_lines, points = [], [], []
    for number, feature in enumerate(_features(document)):
        properties = _properties(feature)
        for kind, lines in _parts(feature.get("geometry"), with_lines):
            outer = lines[0][:, :2]
            if kind == "point":
                points.append(Area(shapely.Point(outer[0]), properties, number))
            elif kind == "linestring" and (outer[0] != outer[-1]).any():
                open_lines.append(Area(shapely.LineString(outer), properties, number))
            elif len(outer) > 2:
                inner = [line[:, :2] for line in lines[1:] if len(line) > 2]
                heights = lines[0][:-1, 2].tolist() if lines[0][:, 2].any() else []
                areas.append(Area(shapely.Polygon(outer, inner), properties, number, heights))
    if not areas:
        net = shapely.union_all([line.shape for line in open_lines])
        faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(net)))
        areas = [Area(face, {}, number) for number, face in enumerate(faces)]
        open_lines = [] if areas else open_lines
    return areas + open_lines + points if with_lines else areas


def _features(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    match node["type"].lower():
        case "featurecollection":
            yield from (one for inner in node["features"] if inner for one in _features(inner))
        case "feature":
            yield node
        case _:
            yield {"geometry": node}


def _parts(geometry: dict[str, Any] | None, with_points: bool) -> Iterator[tuple[str, list[Line]]]:
    """Yield the kind and the lines of each single geometry. A polygon has a line for each ring."""
    if not geometry:
        return
    name = geometry["type"].lower()
    kind = name.removeprefix("multi")
    if kind == "geometrycollection":
        yield from (part for inner in geometry["geometries"] for part in _parts(inner, with_points))
    elif kind in ("polygon", "linestring") or (kind == "point" and with_points):
        given = geometry["coordinates"] or []
        for part in filter(None, [given] if kind == name else given):
            positions = {"polygon": part, "linestring": [part], "point": [[part]]}[kind]
            if lines := [_line(x) for x in positions if x]:
                yield kind, lines


def _line(positions: Any) -> Line:
    try:
        line = np.array([(p[0], p[1], p[2] or 0 if len(p) > 2 else 0) for p in positions], float)
    except (ValueError, TypeError, IndexError):
        raise InputError(NO_RING) from None
    if line.ndim != 2 or not (np.abs(line[:, :2]) < 1e11).all():
        raise InputError(NO_RING)
    return line


def _properties(feature: dict[str, Any]) -> dict[str, str]:
    """Return the properties that have a value, as text, with the feature's id and nested tags."""
    given = dict(feature.get("properties") or {})
    if isinstance(given.get("tags"), dict):
        given |= given["tags"]
    if isinstance(given.get("other_tags"), str):
        given |= OTHER_TAG.findall(given.pop("other_tags"))
    given.setdefault("id", feature.get("id"))
    texts = {
        name: str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
        for name, value in given.items()
        if isinstance(value, str | int | float)
    }
    return {name: text for name, text in texts.items() if text not in ("", "nan")}
