"""The recipe's `site` section."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, cast

import numpy as np
from pydantic import Field, field_validator

from voxelife.core.embedded import Embedded
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.options import InputPath, Options, beside_recipe
from voxelife.core.units import FileUnits, FileUnitsKey
from voxelife.core.unused_keys import Ignored, OnlyFor
from voxelife.geometry.sun_path import LATITUDE
from voxelife.housing.site.clear import MAX_AREAS, ClearArea
from voxelife.housing.site.coordinates import (
    Corners,
    Point,
    SurveyedCorners,
    is_geojson,
    level_of,
    metres,
)
from voxelife.housing.site.sides import Side
from voxelife_exporters.model import EarthAnchor, Units

if TYPE_CHECKING:
    from voxelife.geometry.placement.transform import Points
    from voxelife.housing.site.neighbours import MeshSource
    from voxelife.housing.site.outline import Survey
    from voxelife.housing.site.projection import Projection
    from voxelife_exporters.model.mesh import Mesh

SETBACK = 3.0  # m
NEARBY = 0.02  # a point this near to the site's longitude and latitude is in degrees too

READING_KEYS = "file_units", "neighbours_file_units", "neighbour_height"  # used up by reading

Height = Annotated[float, Field(gt=0, le=1e7)]
PropertyName = Annotated[str, Field(pattern=r"^[^-+0-9]")]
ObjText = Annotated[str, Field(pattern="\n")]


NO_FILE = Ignored("site.outline is not a file", lambda at: not isinstance(at.group.outline, Path))
NO_NEIGHBOURS_FILE = Ignored(
    "site.neighbours is not a file", lambda at: not isinstance(at.group.neighbours, Path)
)
NO_FOOTPRINTS = Ignored(
    "site.neighbours is not a GeoJSON file", lambda at: not is_geojson(at.group.neighbours)
)
NO_LATITUDE = Ignored(
    "the site has no latitude",
    lambda at: at.group.latitude is None and not (at.group.crs or is_geojson(at.group.outline)),
)
NO_LENGTHS = Ignored(
    "site.outline is not a file, and no file of neighbours needs it",
    lambda at: (
        not isinstance(at.group.outline, Path)
        and (at.group.neighbours_file_units or not isinstance(at.group.neighbours, Path))
    ),
)
FOR_HOUSING = Ignored(
    "the engine is not housing or commons", lambda at: not at.recipe.engine.has_site
)
# A site that has a place on the earth reports it, and so does a sun field.
ALWAYS = ("sun", "site.longitude", "site.crs", "has_sun_field", "has_sun_rule")
FOR_SUN = OnlyFor("sun study", (".sun", ".html"), unless=ALWAYS)
FOR_NORTH = OnlyFor(
    "sun study, plans or IFC file", (*FOR_SUN.uses, ".plans", ".gif", ".ifc"), unless=ALWAYS
)


def drop_heights(corners: object, key: str) -> object:
    """Drop the height from corners that have one, as those of a survey do."""
    if not isinstance(corners, list | tuple):
        return corners
    if any(p[2] != 0 for p in corners if isinstance(p, list | tuple) and len(p) == 3):
        note(no_effect([f"z in {key}"], "the site is taken as level"))
    return [p[:2] if isinstance(p, list | tuple) and len(p) == 3 else p for p in corners]


class Plot(Options):
    """The land that housing and commons are built on, or the location for a sun field."""

    outline: SurveyedCorners | InputPath | None = Field(
        default=None,
        description="The boundary: corners as [[x, y], …], or a .geojson, .dxf, .3dm or .svg file. "
        "Survey coordinates are kept; GeoJSON's longitude and latitude are projected.",
    )
    holes: Annotated[tuple[Corners, ...], Ignored.without("outline")] = Field(
        default=(),
        max_length=1000,
        description="Land within the boundary that is not part of the site, each as corners. "
        "In a drawing, closed curves inside the outline are holes; in GeoJSON, inner rings are.",
    )
    layer: Annotated[str | tuple[str, ...] | None, NO_FILE] = Field(
        default=None,
        description="Picks the site from a file that holds more. In a drawing, it is a layer. In "
        "GeoJSON, it is a property's value, or NAME=VALUE, or * for all. A list picks several "
        "lots, which are joined.",
    )
    at: Annotated[Point | Corners | None, NO_FILE] = Field(
        default=None,
        description="Picks the lot around this point: [longitude, latitude], or [x, y] in the "
        "file's coordinates and the recipe's units. A list of points picks several lots.",
    )
    crs: str | None = Field(
        default=None,
        max_length=2000,
        description="The coordinate system of the site, such as EPSG:27700. The outline is read in "
        "it, but GeoJSON in longitude and latitude is converted to it. Unset, it is what a GeoJSON "
        "file names.",
    )
    file_units: Annotated[FileUnitsKey, NO_LENGTHS] = None
    setback: Annotated[float | None, FOR_HOUSING] = Field(
        default=None,
        ge=0,
        le=1e7,
        description="The least distance from any cell to the boundary or a hole. Unset, it is 3 m.",
    )
    sides: Annotated[tuple[Side, ...], FOR_HOUSING] = Field(
        default=(),
        max_length=200,
        description='Each side\'s kind and setback, as in [{kind = "party", facing = "east"}]. '
        "Later entries override earlier ones. The other sides are private if a street is named, "
        "or else streets.",
    )
    clear: Annotated[tuple[ClearArea, ...], FOR_HOUSING] = Field(
        default=(),
        max_length=MAX_AREAS,
        description="Areas of the site that stay unbuilt, as in [{at = [20, 15], radius = 6}].",
    )
    level: Annotated[float | None, FOR_HOUSING] = Field(
        default=None,
        ge=-1e8,
        le=1e8,
        description="The z of the ground floor. Unset, it is the z of the outline: the median, if "
        "that is not level.",
    )
    height_limit: Annotated[float | None, FOR_HOUSING] = Field(
        default=None,
        gt=0,
        le=1e7,
        description="The maximum roof height, above the ground floor. Floors that would exceed it "
        "are left out.",
    )
    turn: Annotated[float | None, FOR_HOUSING] = Field(
        default=None,
        ge=-360,
        le=360,
        description="The grid's rotation, in degrees anticlockwise. Unset, it follows a party "
        "wall, a front, or else the side of the site that leaves most room.",
    )
    north: Annotated[float | None, FOR_NORTH] = Field(
        default=None,
        ge=-360,
        le=360,
        description="Where north is, in degrees anticlockwise from the y axis. Unset, it is what "
        "a GeoJSON file or `crs` implies, or else 0.",
    )
    latitude: Annotated[float | None, FOR_SUN] = Field(
        default=None,
        ge=-90,
        le=90,
        description="Degrees north, for the sun. Unset, it is what a GeoJSON file or `crs` "
        f"implies, or else {LATITUDE} is assumed.",
    )
    longitude: Annotated[float | None, NO_LATITUDE] = Field(
        default=None,
        ge=-180,
        le=180,
        description="Degrees east. With `latitude`, it is the place of the outline's first corner. "
        "Unset, it is what a GeoJSON file or `crs` implies.",
    )
    neighbours: ObjText | Embedded[Any] | InputPath | None = Field(
        default=None,
        union_mode="left_to_right",
        description="Buildings that cast shade and block daylight: GeoJSON footprints with "
        "heights or levels, or a mesh file in the outline's coordinates. A mesh that declares no "
        "units is read in the recipe's.",
    )
    neighbours_file_units: Annotated[FileUnitsKey, NO_NEIGHBOURS_FILE] = Field(
        default=None, description="`file_units` for the neighbours alone, if theirs differ."
    )
    neighbour_height: Annotated[Height | PropertyName | None, NO_FOOTPRINTS] = Field(
        default=None,
        union_mode="left_to_right",
        description="A height for footprints that have none, or the name of the property that "
        "holds their heights in metres. Unset, they get the median of the others, or else 9 m.",
    )
    ground: Annotated[float | None, Ignored.without("neighbours")] = Field(
        default=None,
        ge=-1e8,
        le=1e8,
        description="The site's level in the neighbours' mesh, if its z differs from the model's.",
    )
    obstruction_angle: Annotated[float, FOR_HOUSING, Ignored.without("neighbours")] = Field(
        default=65,
        gt=0,
        le=90,
        description="A window gives no daylight if a neighbour straight ahead rises more than this "
        "many degrees above its middle. 25 is strict, and 90 ignores the neighbours.",
    )

    @field_validator("holes", mode="before")
    @classmethod
    def _holes_in_plan(cls, holes: object) -> object:
        if not isinstance(holes, list | tuple):
            return holes
        return [drop_heights(hole, "site.holes") for hole in holes]

    @field_validator("neighbours", mode="before")
    @classmethod
    def _locate(cls, given: object) -> object:
        return beside_recipe(given) if isinstance(given, str) and "\n" not in given else given

    def resolved(self, units: Units) -> Self:
        """Return this site with its defaults filled in and its files embedded."""
        from voxelife.housing.site.outline import require_valid_site
        from voxelife.housing.site.projection import Projection

        rings, projection, heights = self._survey(units)
        if self.crs and not projection:
            projection = Projection.of_grid(self.crs, units)
        outline, *holes = *rings, *self.holes
        require_valid_site(outline, holes)
        plot = self.replace(
            outline=outline,
            holes=holes,
            level=(level_of(heights, units) or None) if self.level is None else self.level,
            **dict.fromkeys(["layer", "at", *READING_KEYS]),
            setback=metres(SETBACK, units) if self.setback is None else self.setback,
            **self._place(outline[0], projection),
        )
        projection = projection or plot.projection(units)
        neighbours = self._neighbours(plot.rings, plot.neighbours_level, projection, units)
        return plot.replace(neighbours=neighbours, **plot._located(projection, units))

    def _located(self, projection: "Projection | None", units: Units) -> dict[str, object]:
        """Return `sides` and `clear` in the site's coordinates, with their files read."""
        import shapely

        from voxelife.housing.site.projection import WGS84

        def locate(points: Corners) -> "Points":
            if projection and (anchor := self.anchor):
                off = np.subtract(points, (anchor.longitude, anchor.latitude))
                if np.abs(off).max() < NEARBY:
                    return projection.to_site(points, WGS84)
            return np.array(points, float)

        land, clear = shapely.Polygon(self.rings[0]), []
        for n, area in enumerate(self.clear):
            clear += (found := area.on_site(land, locate, projection, units))
            if not found:
                note(no_effect([f"site.clear[{n}]"], "it lies outside the site, or has no area"))
        require_within(len(clear), MAX_AREAS, "areas in site.clear", "join some, or pick a layer")
        return {"sides": [side.on_site(locate) for side in self.sides], "clear": clear}

    def resolved_around(self, plan: Corners, units: Units) -> Self:
        """Return this site for a sun field, which needs no outline. The model stands on `plan`.

        With no outline, `longitude` and `latitude` are the place of the model's origin.
        """
        from voxelife.housing.site.neighbours import require_near
        from voxelife.housing.site.projection import Projection

        plot, projection = self, None
        if self.outline:
            plot = self.replace(level=0).resolved(units)
            plot = plot.replace(setback=self.setback, level=self.level)
            if not plot.anchor:
                note(no_effect(["site.outline"], "a sun field takes only its place on the earth"))
        else:
            if self.crs:
                projection = Projection.of_grid(self.crs, units)
                plot = self.replace(**self._place(plan[0], projection))
            elif self.longitude is not None and self.latitude is not None:
                degrees = self.longitude, self.latitude
                projection = Projection.around(degrees, units, north=self.north or 0)
            neighbours = self._neighbours([plan], self.ground or 0, projection, units)
            plot = plot.replace(neighbours=neighbours, **dict.fromkeys(READING_KEYS))
        if plot.neighbours and not isinstance(plot.neighbours, Path):
            require_near(plot.neighbours, plan, units)
        return plot

    def _survey(self, units: Units) -> "Survey":
        from voxelife.housing.site.outline import Survey, SurveyKeys, read_survey

        if self.outline is None:
            raise InputError(
                "housing needs a site: set site.outline to corners, as in "
                "[[0, 0], [72, 0], [72, 48], [0, 48]], or to a file"
            )
        if not isinstance(self.outline, Path):
            plan = tuple((x, y) for x, y, *_ in self.outline)
            return Survey([plan], None, [z for point in self.outline for z in point[2:]])
        layers = [self.layer] if isinstance(self.layer, str) else self.layer or ()
        points = [(x, y) for x, y in np.reshape(self.at or (), (-1, 2)).tolist()]
        how = SurveyKeys(layers, points, self.crs, self.file_units, self._is_one_file)
        return read_survey(self.outline, how, units)

    @property
    def units_of_neighbours(self) -> FileUnits | None:
        return self.neighbours_file_units or self.file_units

    @property
    def _is_one_file(self) -> bool:
        """Whether the outline and the neighbours come from the same file."""
        one, other = self.outline, self.neighbours
        return (
            isinstance(one, Path) and isinstance(other, Path) and one.resolve() == other.resolve()
        )

    def _place(self, corner: Point, projection: "Projection | None") -> dict[str, object]:
        """Return the keys that place the site on the earth. Those that were given stay."""
        if not projection:
            return {"north": self.north or 0.0}
        longitude, latitude = degrees = projection.from_site([corner])[0].round(9).tolist()
        longitude = longitude - 360 * (longitude > 180)
        keys = {"longitude": longitude, "latitude": latitude, "north": projection.north_at(degrees)}
        given = {name: value for name in keys if (value := getattr(self, name)) is not None}
        for name, value in given.items():
            if abs(value - keys[name]) > (0.01 if name == "north" else 1e-5):
                is_lost = name == "latitude" and self.longitude is None
                advice = "; unset it to keep the site's place on the earth" if is_lost else ""
                note(
                    f"site.{name} is {value:.9g}, but the outline's coordinates imply "
                    f"{round(keys[name], 6):.9g}{advice}"
                )
                if is_lost:
                    given = given | {"longitude": None}
        return {**keys, **given, "crs": projection.grid}

    def _neighbours(
        self, rings: Sequence[Corners], level: float, projection: "Projection | None", units: Units
    ) -> "MeshSource | None":
        """Return the neighbours as a mesh that a recipe can hold, or None if there are none."""
        import shapely

        from voxelife.housing.site.footprints import raised_footprints
        from voxelife.housing.site.geojson import projected_areas, read_geojson
        from voxelife.housing.site.neighbours import embedded, embedded_triangles

        if not (isinstance(path := self.neighbours, Path) and is_geojson(path)):
            return embedded(path, units, self.units_of_neighbours) if path else None
        areas, system = read_geojson(
            path, units, self.units_of_neighbours, self.crs if self._is_one_file else None
        )
        if not system and is_geojson(self.outline) and not self.units_of_neighbours:
            system = self.crs
        if system:
            areas = projected_areas(path, areas, system, projection, units)
        land, height = shapely.Polygon(rings[0], rings[1:]), self.neighbour_height
        triangles = raised_footprints(path, areas, land, units, height, self._is_one_file)
        if self.ground:
            note(no_effect(["site.ground"], "footprints stand at the site's level"))
        triangles[..., 2] += level
        return embedded_triangles(triangles) if len(triangles) else None

    def projection(self, units: Units) -> "Projection | None":
        """Return how the site's coordinates lie on the earth, once resolved, if that is known."""
        from voxelife.housing.site.projection import Projection

        if self.crs:
            return Projection.of_grid(self.crs, units)
        if not (anchor := self.anchor):
            return None
        degrees = anchor.longitude, anchor.latitude
        return Projection.around(degrees, units, anchor.point, anchor.north)

    @property
    def has_front(self) -> bool:
        return any(side.kind == "front" for side in self.sides)

    @property
    def neighbours_level(self) -> float:
        """The z of the ground floor in the neighbours' mesh, once resolved."""
        return (self.level or 0) if self.ground is None else self.ground

    def neighbours_from(self, origin: Point) -> "Mesh | None":
        """Return the neighbours, once resolved, relative to `origin` at ground level."""
        from voxelife.housing.site.neighbours import local_mesh

        if not isinstance(self.neighbours, str | Embedded):
            return None
        return local_mesh(self.neighbours, (*origin, self.neighbours_level))

    @property
    def anchor(self) -> EarthAnchor | None:
        """The place of the outline's first corner on the earth, once resolved, if it is known."""
        if self.longitude is None or self.latitude is None:
            return None
        degrees = self.longitude, self.latitude, self.north or 0
        return EarthAnchor(self.rings[0][0], *degrees, self.crs)

    @property
    def place(self) -> str:
        """The latitude and longitude as text, or "" if either is not known."""
        if not (anchor := self.anchor):
            return ""
        degrees = round(anchor.latitude, 6), round(anchor.longitude, 6)
        return "latitude {:.9g}°, longitude {:.9g}°".format(*degrees)

    @property
    def rings(self) -> tuple[Corners, ...]:
        """The outline and then the holes, once resolved."""
        assert isinstance(self.outline, tuple)
        return cast(Corners, self.outline), *self.holes
