"""The designer's own dwellings, as polygons or in a drawing."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from voxelife.core.errors import InputError
from voxelife.core.file_keys import FileKeys
from voxelife.core.limits import require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.options import InputPath
from voxelife.geometry.placement.transform import Points
from voxelife.housing.site.coordinates import Corners, is_geojson
from voxelife.housing.site.plot import Plot, drop_heights
from voxelife_exporters.model import Units

MAX_PINS = 200
HIGHEST = 999  # floor
WHOLE_SITE = 0.9  # of the site's area: a shape that covers this much is its boundary

Drawn = tuple[Points, int, str | None]  # corners, the floor above the pin's own, and a name


class Pin(FileKeys):
    """A dwelling that is built where it is drawn, or a file of them."""

    corners: Corners | None = Field(
        default=None, min_length=3, description="Its outline, in the site's coordinates."
    )
    file: InputPath | None = Field(
        default=None,
        description="A .dxf, .3dm, .svg or .geojson file in the site's coordinates. Each closed "
        "curve is one dwelling.",
    )
    floor: int = Field(
        default=0,
        ge=0,
        le=HIGHEST,
        description="Its floor; the ground floor is 0. For a drawing, it is the floor of the "
        "lowest curves.",
    )
    name: str | None = Field(
        default=None,
        min_length=1,
        max_length=40,
        description="Its name in the report, plans and schedule. Unset, it is P1, P2 and so on.",
    )

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object]:
        return {"file": word}

    @field_validator("corners", mode="before")
    @classmethod
    def _in_plan(cls, corners: object) -> object:
        return drop_heights(_plain(corners), "engine.pinned")

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.corners is None) == (self.file is None):
            raise InputError("an entry of engine.pinned needs either corners or a file")
        return self


def as_pins(given: Any) -> object:
    """Return a list of tables for one pin or many, each a polygon, a file or a table."""
    given = _plain(given)
    is_list = isinstance(given, list | tuple)
    if not is_list or (given and _is_point(given[0])):
        given = [given]
    return [{"corners": x} if isinstance(x, list | tuple) else x for x in map(_plain, given)]


def _plain(shape: Any) -> Any:
    """Return an array or a shapely polygon as lists, and anything else as it is."""
    if hasattr(shape, "exterior"):
        if shape.interiors:
            note(no_effect(["each hole in engine.pinned"], "a dwelling is its whole outline"))
        return list(shape.exterior.coords)
    return shape.tolist() if isinstance(shape, np.ndarray) else shape


def _is_point(given: Any) -> bool:
    return isinstance(given, list | tuple) and bool(given) and np.isscalar(given[0])


def read_pins(
    pins: Sequence[Pin], given: Plot, plot: Plot, storey: float, units: Units
) -> tuple[Pin, ...]:
    """Return one pin with corners for each dwelling. `plot` is the `given` site, resolved."""
    found = []
    for pin in pins:
        if pin.file is None:
            found.append(pin)
            continue
        if not pin.file_units and given.file_units and is_survey(pin, given):
            pin = pin.replace(file_units=given.file_units)
        drawn = _in_file(pin, plot, storey, units)
        require_within(len(found) + len(drawn), MAX_PINS, "pinned dwellings", "pick a cad_layer")
        for number, (corners, floor, name) in enumerate(drawn, 1):
            own = pin.name and pin.name[:36] + f" {number}" * (len(drawn) > 1)
            level = min(pin.floor + floor, HIGHEST)
            found.append(Pin(corners=corners.tolist(), floor=level, name=own or name))
    return tuple(found)


def is_survey(pin: Pin, plot: Plot) -> bool:
    """Return whether `pin` reads the same file as the site's outline."""
    outline = plot.outline
    return bool(pin.file and isinstance(outline, Path) and pin.file.resolve() == outline.resolve())


def _in_file(pin: Pin, plot: Plot, storey: float, units: Units) -> list[Drawn]:
    """Return the dwellings in a file, less any shape that is the site itself."""
    import shapely

    from voxelife.housing.site.polygons import mended

    assert pin.file
    land = shapely.Polygon(plot.rings[0])
    read = (
        _in_geojson(pin, plot, units) if is_geojson(pin.file) else _in_drawing(pin, storey, units)
    )
    drawn = [
        one
        for one in read
        if (mended(shapely.Polygon(one[0])) & land).area < WHOLE_SITE * land.area
    ]
    if not drawn:
        raise InputError(
            f"engine.pinned finds no dwelling in {pin.file}; draw each as a closed curve that is "
            "smaller than the site, or check cad_layer"
        )
    return drawn


def _in_drawing(pin: Pin, storey: float, units: Units) -> Iterator[Drawn]:
    """Yield the closed curves, and the spaces that open ones enclose. Heights give the floors."""
    import shapely

    from voxelife.geometry.cad.curves import read_pieces
    from voxelife.geometry.cad.drawn import size_of
    from voxelife.geometry.cad.joining import join_curves
    from voxelife.geometry.cad.linework import Linework
    from voxelife.housing.site.polygons import polygons_in
    from voxelife_exporters.model.drawing import is_closed

    assert pin.file
    curves, points, _ = read_pieces(pin.file, units, pin.cad_layer, pin.file_units)
    curves = [curve for curve in curves if size_of(curve[:, :2])]
    heights = np.array([curve[:, 2].min() for curve in curves])
    floors = ((heights - heights.min(initial=np.inf)) / storey + 0.5).astype(int)
    has_strays = len(points) > 0
    for floor in np.unique(floors).tolist():
        level = [curves[n] for n in np.flatnonzero(floors == floor)]
        closed = [curve for curve in level if is_closed(curve) and len(curve) > 3]
        yield from ((curve[:-1, :2], floor, None) for curve in closed)
        if loose := [curve for curve in level if not is_closed(curve)]:
            taken = [shapely.Polygon(curve[:, :2]) for curve in closed]
            edges = Linework(closed, join_curves(loose)).edges
            faces = polygons_in(shapely.polygonize(list(edges)))
            faces = [x for x in faces if not any(x.point_on_surface().intersects(taken))]
            has_strays |= not faces
            yield from ((np.array(x.exterior.coords)[:-1, :2], floor, None) for x in faces)
    if has_strays:
        note(no_effect([f"each point or open curve in {pin.file}"], "a dwelling is a closed curve"))


def _in_geojson(pin: Pin, plot: Plot, units: Units) -> Iterator[Drawn]:
    """Yield the polygons, each with its property `floor` or `level`, and its `name`."""
    from voxelife.housing.site.lots import areas_on_site

    assert pin.file
    for area in areas_on_site(pin.file, pin, plot.projection(units), units):
        floor = area.properties.get("floor") or area.properties.get("level") or "0"
        if not (floor.isascii() and floor.isdigit() and len(floor) < 4):
            raise InputError(f"{pin.file} has a floor of {floor[:20]!r}; give 0, 1, 2 and so on")
        name = area.properties.get("name", "")[:40] or None
        yield np.array(_plain(area.shape))[:-1, :2], int(floor), name
