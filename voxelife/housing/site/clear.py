"""Areas of a site that are kept clear, as for a tree."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, model_validator

from voxelife.core.errors import InputError
from voxelife.core.file_keys import NO_FILE, FileKeys
from voxelife.core.limits import require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.options import InputPath
from voxelife.housing.site.coordinates import Corners, Point, is_geojson
from voxelife_exporters.model import Units

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

    from voxelife.geometry.placement.transform import Points
    from voxelife.housing.site.projection import Projection

MAX_AREAS = 1000
SEGMENTS = 16  # in a quarter of a circle


class ClearArea(FileKeys):
    """Land that nothing is built on or over. It still counts in the site's area."""

    at: Point | None = Field(default=None, description="The centre of a circle, as of a tree.")
    corners: Corners | None = Field(
        default=None, min_length=2, description="A polygon, or the two ends of a line."
    )
    file: InputPath | None = Field(
        default=None,
        description="A drawing of closed curves, lines or points in the outline's coordinates, or "
        "GeoJSON.",
    )
    radius: float = Field(
        default=0,
        ge=0,
        le=1e7,
        description="The circle's radius, or a margin around the other shapes.",
    )

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object]:
        return {"file": word}

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if sum(x is not None for x in (self.at, self.corners, self.file)) != 1:
            raise InputError("an area of site.clear needs one of at, corners and file")
        if not (self.file or self.radius or len(self.corners or ()) > 2):
            raise InputError("a point or a line in site.clear needs a radius")
        return self

    @property
    def shape(self) -> "BaseGeometry":
        """The area, once it is in the site's coordinates."""
        import shapely

        from voxelife.housing.site.polygons import mended

        points = self.corners or (self.at or (0, 0),) * 2
        polygon = mended(shapely.Polygon(points if len(points) > 2 else None))
        shape = polygon if polygon.area else shapely.LineString(points)
        # The polygon for a circle must lie outside the circle.
        return shape.buffer(self.radius / np.cos(np.pi / 4 / SEGMENTS), quad_segs=SEGMENTS)

    def on_site(
        self,
        land: "BaseGeometry",
        locate: "Callable[[Corners], Points]",
        projection: "Projection | None",
        units: Units,
    ) -> list[Self]:
        """Return this area, or those in its file, in site coordinates, if they meet `land`."""
        if self.file:
            shapes = self._read(self.file, projection, units)
            shapes = _near(shapes, land, self.radius)
            require_within(len(shapes), MAX_AREAS, f"areas in {self.file}", "pick a cad_layer")
        else:
            shapes = [locate(self.corners or (self.at or (0, 0),))]
        areas = (
            self.replace(
                at=shape[0].tolist() if len(shape) == 1 else None,
                corners=shape.tolist() if len(shape) > 1 else None,
                **NO_FILE,
            )
            for shape in shapes
            if self.radius or len(shape) > 2
        )
        return [area for area in areas if area.shape.intersects(land)]

    def _read(self, path: Path, projection: "Projection | None", units: Units) -> "list[Points]":
        """Return the file's polygons, and its points and line segments."""
        if is_geojson(path):
            shapes = self._in_geojson(path, projection, units)
        else:
            shapes = self._in_drawing(path, units)
        if not self.radius and all(len(shape) < 3 for shape in shapes):
            raise InputError(f"{path} has no closed curve; give its entry in site.clear a radius")
        if not self.radius and any(len(shape) < 3 for shape in shapes):
            note(no_effect([f"each point or open curve in {path}"], "site.clear has no radius"))
        return shapes

    def _in_geojson(
        self, path: Path, projection: "Projection | None", units: Units
    ) -> "list[Points]":
        import shapely

        from voxelife.housing.site.lots import areas_on_site
        from voxelife.housing.site.polygons import without_holes

        shapes = []
        for area in areas_on_site(path, self, projection, units, with_lines=True):
            if isinstance(area.shape, shapely.Polygon):
                shapes += [shapely.get_coordinates(x)[:-1] for x in without_holes(area.shape)]
            else:
                shapes += _segments(shapely.get_coordinates(area.shape))
        return shapes

    def _in_drawing(self, path: Path, units: Units) -> "list[Points]":
        from voxelife.geometry.cad.curves import read_pieces
        from voxelife.geometry.cad.joining import join_curves
        from voxelife_exporters.model.drawing import is_closed

        curves, points, _ = read_pieces(path, units, self.cad_layer, self.file_units)
        shapes = list(points[:, None, :2])
        for curve in join_curves(curves):
            is_area = is_closed(curve) and len(curve) > 3
            shapes += [curve[:-1, :2]] if is_area else _segments(curve[:, :2])
        return shapes


def _segments(line: "Points") -> "list[Points]":
    """Return each straight segment of `line`, or its only point."""
    return [line[n : n + 2] for n in range(max(len(line) - 1, 1))]


def _near(shapes: "list[Points]", land: "BaseGeometry", reach: float) -> "list[Points]":
    """Return the shapes whose box comes within `reach` of that of `land`."""
    low, high = np.reshape(land.bounds, (2, 2)) + np.array([[-reach], [reach]])
    return [x for x in shapes if (x.max(axis=0) >= low).all() and (x.min(axis=0) <= high).all()]
