"""Pick the lots that make a site from the many in a file, and join them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Self
from unicodedata import normalize

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from voxelife.core.errors import InputError
from voxelife.core.file_keys import FileKeys
from voxelife.core.notes import note
from voxelife.core.wording import figure
from voxelife.housing.site.building_tags import Tags, plain
from voxelife.housing.site.coordinates import Point, is_geojson, metres
from voxelife.housing.site.geojson import Area, projected_areas, read_geojson
from voxelife.housing.site.polygons import joined, mended, place_of_fault
from voxelife.housing.site.projection import WGS84, Projection, convert, is_projected
from voxelife_exporters.model import Units

EVERY = "*"
SLIVER = 0.5  # m: the widest gap between lots that touch
SCRAP = 0.01  # of the largest piece's area: a smaller piece is a flaw in the drawing
WITHIN = 0.95  # of a lot's area: with this much in another, it lies within that one
OVERLAP = 0.05  # of the smallest lot's area: lots that share more are not side by side
# More lots or more land than this is a district, of which the user must pick a part.
MAX_UNPICKED = 6
MAX_UNPICKED_AREA = 30_000  # m²
LISTED = 6
NAME_ENDINGS = ("name", "label", "ref", "id", "idu", "pin", "apn", "bbl", "lot", "number", "no")
MEASURES = ("area", "length", "leng", "perimeter", "contenance", "flaeche", "surface")


@dataclass(frozen=True)
class Lots:
    """Areas of a file, in its own coordinates."""

    path: Path
    areas: Sequence[Area]
    units: Units
    system: str | None = None  # None if the coordinates are lengths in `units`
    grid: str | None = None  # the system to convert them to, if it is not their own

    def named(self, wanted: Sequence[str]) -> Self:
        """Return the lots that have one of these values, each written as VALUE or NAME=VALUE."""
        features = {area.feature for text in wanted for area in self._matching(text)}
        return self._only([area for area in self.areas if area.feature in features])

    def at(self, points: Sequence[Point]) -> Self:
        """Return the smallest lot around each point. A building counts only if it is on no lot."""
        tree = shapely.STRtree([mended(area.shape) for area in self.areas])
        numbers = dict.fromkeys(self._number_at(point, tree) for point in points)
        return self._only([self.areas[number] for number in numbers])

    def without_buildings(self) -> Self:
        """Return the lots that are not buildings, if there are any."""
        return self._only([area for area in self.areas if not _is_building(area)] or self.areas)

    def projection(self) -> Projection | None:
        """Return true-scale coordinates near the first lot, if the lots are on the earth."""
        if not self.system:
            return None
        corner = shapely.get_coordinates(self.areas[0].shape)[0]
        return Projection.for_site(corner, self.system, self.units, self.grid)

    def shapes(self) -> list[BaseGeometry]:
        """Return the lots as valid shapes, in the coordinates of `projection`."""
        shapes = np.array([mended(area.shape) for area in self.areas])
        if (projection := self.projection()) and (system := self.system):
            shapes = shapely.transform(shapes, lambda points: projection.to_site(points, system))
        return [mended(shape) for shape in shapes]

    def land(self, is_picked: bool) -> tuple[Polygon, list[BaseGeometry]]:
        """Return the one piece of land that the lots make, and the shapes that lie within it.

        Lots that were not picked are joined only if they are few, small and side by side.
        """
        shapes = self.shapes()
        numbers = _outermost(shapes)
        if not numbers:
            raise InputError(f"the outline in {self.path} has no area: its corners are in one line")
        outer, outer_shapes = [self.areas[n] for n in numbers], [shapes[n] for n in numbers]
        if not (is_picked or self._is_one_site(numbers, shapes)):
            raise InputError(f"{self.path} has several outlines; {self.choices()}")
        land, *others = joined(outer_shapes, metres(SLIVER, self.units))
        is_apart = bool(others) and others[0].area > SCRAP * land.area
        for area in (area for area in outer if not area.shape.is_valid):
            fault = f"an outline in {self.path} crosses itself{place_of_fault(area.shape)}"
            if is_apart and len(outer) == 1:
                raise InputError(fault)
            note(f"{fault}, or touches itself there; it was mended")
        if is_apart:
            picked = f"the picked lots of {self.path}"
            raise InputError(
                (picked if is_picked else f"{self.path} has several outlines, which")
                + f" make {len(others) + 1:,} pieces of land that do not touch; {self.choices()}"
            )
        if others:
            scraps = self._size(sum(piece.area for piece in others))
            note(
                f"{scraps} of the outline in {self.path} lies apart from the rest, and is left out"
            )
        if len(outer) > 1:
            note(
                f"{len(outer):,} lots that touch in {self.path} were joined into one site of "
                f"{self._size(land.area)}" + ("" if is_picked else f"; for less, {self.choices()}")
            )
        return land, [shape for n, shape in enumerate(shapes) if n not in numbers and shape.area]

    def choices(self) -> str:
        """Return advice that lists the largest lots, by what tells them apart."""
        shapes, name = self.shapes(), _naming_property(self.areas)
        order = [*range(len(shapes))]
        if len(order) > LISTED:
            order.sort(key=lambda n: (_is_building(self.areas[n]), -round(shapes[n].area)))
        counts = Counter(area.properties.get(name) for area in self.areas)
        labels = []
        for n in order[:LISTED]:
            area = self.areas[n]
            is_named = (value := area.properties.get(name)) and counts[value] == 1
            label = _shown(f"{name}={value}") if is_named else self._point_in(area)
            labels.append(f"{label} ({self._size(shapes[n].area)})")
        more = f" and {len(order) - LISTED:,} more" if len(order) > LISTED else ""
        by = "a property" if is_geojson(self.path) else "its layer"
        return (
            f"pick the site by {by} (site.layer) or by a point (site.at): {', '.join(labels)}{more}"
        )

    def _only(self, areas: Sequence[Area]) -> Self:
        return replace(self, areas=areas)

    def _matching(self, text: str) -> Sequence[Area]:
        """Return the lots with this value. Upper and lower case matter only if both occur."""
        if text == EVERY:
            return self.areas
        for fold in (str.strip, lambda words: normalize("NFC", words).strip().casefold()):
            name, _, value = map(fold, text.partition("="))
            whole, found = fold(text), dict[str, list[Area]]()
            for area in self.areas:
                for own, given in area.properties.items():
                    if fold(given) == whole or (fold(given) == value and fold(own) == name):
                        found.setdefault(own, []).append(area)
            if len({tuple(area.feature for area in areas) for areas in found.values()}) > 1:
                ways = " or ".join(_shown(f"{own}={text}") for own in [*found][:LISTED])
                raise InputError(
                    f"different lots in {self.path} have the value {_shown(text)}; "
                    f"set site.layer to {ways}"
                )
            if found:
                return next(iter(found.values()))
        values = {given for area in self.areas for given in area.properties.values()}
        close = get_close_matches(text.rpartition("=")[2], values, 1, 0.8)
        hint = f" (the nearest is {_shown(close[0])})" if close else ""
        raise InputError(f"no lot in {self.path} has {_shown(text)}{hint}; {self.choices()}")

    def _number_at(self, point: Point, tree: shapely.STRtree) -> int:
        readings = [(point, "")]
        if self.system:
            swapped = "site.at was read as latitude and then longitude, since only that is in a lot"
            for (longitude, latitude), words in ((point, ""), (point[::-1], swapped)):
                try:
                    x, y = convert([[longitude, latitude]], WGS84, self.system)[0].tolist()
                except InputError:
                    continue  # these numbers are no place on this map
                readings.append(((x, y), words))
        for place, words in readings:
            if found := tree.query(shapely.Point(place), "intersects").tolist():
                if words:
                    note(words)
                ranks = {n: (_is_building(self.areas[n]), tree.geometries[n].area) for n in found}
                return int(min(found, key=ranks.__getitem__))
        low, high = shapely.total_bounds(tree.geometries).reshape(2, 2).tolist()
        raise InputError(
            f"site.at, [{point[0]:.10g}, {point[1]:.10g}], is in no lot of {self.path}; they lie "
            f"between {self._point(low)} and {self._point(high)}"
            + ("" if self.system else f", in {self.units}")
        )

    def _is_one_site(self, outer: list[int], shapes: list[BaseGeometry]) -> bool:
        """Return whether the whole file is likely to be one site, and not a district."""
        lots = sum(not _is_building(area) for area in self.areas)
        if is_geojson(self.path) and lots > MAX_UNPICKED:
            return False
        if len(outer) == 1:
            return True
        if len(outer) > MAX_UNPICKED or len({_is_building(self.areas[n]) for n in outer}) > 1:
            return False
        sizes = [shapes[n].area for n in outer]
        shared = sum(sizes) - shapely.union_all([shapes[n] for n in outer]).area
        is_small = sum(sizes) <= MAX_UNPICKED_AREA * metres(1, self.units) ** 2
        return is_small and shared <= OVERLAP * min(sizes)

    def _point_in(self, area: Area) -> str:
        return self._point((mended(area.shape) or area.shape.envelope).point_on_surface().coords[0])

    def _point(self, point: Sequence[float]) -> str:
        digits = 6 if self.system and not is_projected(self.system) else 2
        return "[{:.12g}, {:.12g}]".format(*(round(x, digits) for x in point))

    def _size(self, area: float) -> str:
        return f"{figure(area)} {self.units}²"


def areas_on_site(
    path: Path, keys: FileKeys, site: Projection | None, units: Units, *, with_lines: bool = False
) -> Sequence[Area]:
    """Return the areas of a GeoJSON file that `keys` pick, in the site's coordinates."""
    areas, system = read_geojson(path, units, keys.file_units, with_lines=with_lines)
    picked = Lots(path, areas, units, system).named([keys.cad_layer or EVERY]).areas
    return projected_areas(path, picked, system, site, units) if system else picked


def _is_building(area: Area) -> bool:
    return Tags.of(area.properties).is_building


def _outermost(shapes: list[BaseGeometry]) -> list[int]:
    """Return the numbers of the shapes that lie within no other. Of equal shapes, one counts."""
    tree, sizes = shapely.STRtree(shapes), shapely.area(shapes)
    inner, outer = tree.query(shapely.point_on_surface(shapes), "within")
    is_less = (sizes[inner] < sizes[outer]) | ((sizes[inner] == sizes[outer]) & (inner > outer))
    inner, outer = inner[is_less], outer[is_less]
    shared = shapely.area(shapely.intersection(tree.geometries[inner], tree.geometries[outer]))
    within = {*inner[shared >= WITHIN * sizes[inner]].tolist()}
    return [n for n in range(len(shapes)) if sizes[n] and n not in within]


def _naming_property(areas: Sequence[Area]) -> str:
    """Return the property that best tells the lots apart, or "" if they have none."""
    values: dict[str, set[str]] = {}
    for area in areas:
        for name, value in area.properties.items():
            values.setdefault(name, set()).add(value)

    def rank(name: str) -> tuple[int, int]:
        ends = [plain(name).endswith(ending) for ending in NAME_ENDINGS]
        is_words = not all(value.isdigit() for value in values[name])
        return len(values[name]), 2 * is_words + any(ends) + ends[0]

    names = [name for name in values if not plain(name).endswith(MEASURES)]
    names = [name for name in names if not any(map(_is_decimal, values[name]))]
    return max(names, key=rank, default="")


def _is_decimal(text: str) -> bool:
    return "." in text and text.lstrip("-").replace(".", "", 1).isdigit()


def _shown(text: str) -> str:
    """Return a file's text as it may stand in a one-line message."""
    return "".join(letter if letter.isprintable() else "?" for letter in text[:80])
