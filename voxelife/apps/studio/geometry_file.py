"""Read a mesh, drawing or image, so that the studio can show it and ask for its role."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from voxelife.apps.studio.uploads import Upload
from voxelife.core.errors import InputError
from voxelife.core.units import UNITS, FileUnits
from voxelife.engines.patterns.image import SIGNATURE as IMAGE
from voxelife.geometry.cad import curves as drawings
from voxelife.geometry.cad.drawn import SUFFIXES as DRAWINGS
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.fields.image import read_tones
from voxelife.geometry.file_sizes import declared_unit
from voxelife.geometry.meshes import files as meshes
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.meshes.mending import welded_surface
from voxelife.housing.site.coordinates import GEOJSON
from voxelife.pipeline.envelope_file import TRIANGLE_LIMIT
from voxelife_exporters.model import Model, ModelLayer, View
from voxelife_exporters.model.drawing import is_closed

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

Medium = Literal["mesh", "drawing", "map", "image"]

NO_POINTS = np.empty((0, 3))
METRES_PER_DEGREE = 111_320
PICTURE_SIZE = 560
MAX_CHOICES = 5000  # layers or lots in a menu
MAX_POINTS = 200_000  # in a picture


def is_geometry(file: Upload) -> bool:
    return file.suffix in (*meshes.SUFFIXES, *DRAWINGS, *GEOJSON) or bool(IMAGE.match(file.data))


@dataclass(frozen=True, eq=False)
class GeometryFile:
    """What one layer of a file shows, or all of them, in the file's own coordinates."""

    path: Path
    medium: Medium
    layer: str | None = None
    layers: tuple[str, ...] = ()
    declared: float | None = None  # the millimetres in the unit that the file states
    file_units: FileUnits | None = None  # the user's choice, or a guess if the file states none
    triangles: Points = field(default_factory=lambda: np.empty((0, 3, 3)))
    curves: list[Points] = field(default_factory=list)
    points: Points = field(default_factory=lambda: NO_POINTS)
    tones: Points | None = None  # of an image, from 0 for black to 1
    lot: int | None = None  # the one of `lots` that is the site

    @classmethod
    def read(cls, path: Path, layer: str | None = None) -> Self:
        suffix = path.suffix.lower()
        if suffix in GEOJSON:
            return cls(path, "map", layer)._with_areas()
        if suffix not in (*meshes.SUFFIXES, *DRAWINGS):
            return cls(path, "image", tones=read_tones(path).astype(float))
        found = cls(path, "drawing", layer, _layers_in(path), declared_unit(path))
        if suffix in meshes.SUFFIXES:
            try:
                mesh = meshes.read_mesh_file(path, *TRIANGLE_LIMIT, cad_layer=layer, file_units="m")
                return replace(found, medium="mesh", triangles=mesh.triangles())
            except InputError:
                if suffix not in DRAWINGS or not found._has_curves():
                    raise
        curves, points = drawings.read_drawing(path, "m", layer, "m", painted=False)
        return replace(found, curves=curves, points=points)

    @property
    def millimetres(self) -> float:
        """The length of one unit of its coordinates."""
        return UNITS[self.file_units][0] if self.file_units else self.declared or 1

    @cached_property
    def box(self) -> Points:
        """Its lowest and highest coordinates."""
        points = np.concatenate([self.triangles.reshape(-1, 3), self.points, *self.curves])
        return np.array([points.min(axis=0), points.max(axis=0)])

    @property
    def extent(self) -> Points:
        return np.asarray(self.box[1] - self.box[0])

    @property
    def outlines(self) -> list[Points]:
        return [curve for curve in self.curves if is_closed(curve)]

    @cached_property
    def lots(self) -> list["BaseGeometry"]:
        """The areas within a drawing's outlines, largest first, if there is a choice."""
        import shapely

        outlines = self.outlines if self.medium == "drawing" else []
        areas = (shapely.make_valid(shapely.Polygon(x[:, :2])) for x in outlines if len(x) > 3)
        found = sorted((area for area in areas if area.area), key=lambda area: -area.area)
        return found[:MAX_CHOICES] if len(found) > 1 else []

    def point_in_lot(self) -> Points | None:
        """Return a point of the chosen lot. It lies in no smaller lot, or it would pick that."""
        import shapely

        if self.lot is None:
            return None
        lot = self.lots[self.lot]
        free = lot.difference(shapely.union_all(self.lots[self.lot + 1 :])) or lot
        return np.array(free.point_on_surface().coords[0])

    @cached_property
    def surface(self) -> HalfEdgeMesh:
        return welded_surface(self.triangles)

    @property
    def area(self) -> float:
        return float(self.surface.areas.sum())

    @property
    def is_photograph(self) -> bool:
        """Whether it has many middle tones, unlike a drawing or a logo."""
        return self.tones is not None and bool(np.mean(np.abs(self.tones - 0.5) < 0.25) > 0.2)

    def picture(self, whole: "GeometryFile") -> tuple[bytes, str]:
        """Return a picture and its media type. A drawing has the `whole` file faintly behind."""
        from PIL import Image

        from voxelife_exporters.render.picture import render

        if self.medium in ("drawing", "map"):
            return self._svg(whole).encode(), "image/svg+xml"
        if self.tones is not None:
            image = Image.fromarray((self.tones * 255).astype(np.uint8))
            image.thumbnail((2 * PICTURE_SIZE, 2 * PICTURE_SIZE))
        else:
            mesh = meshes.MeshFile(self.triangles - self.box[0]).mesh()
            layer = ModelLayer("mesh", (176, 196, 218), replace(mesh, faceted=True))
            image = render(Model((layer,)), View(size=(PICTURE_SIZE, PICTURE_SIZE)))
        image.save(file := BytesIO(), "PNG", compress_level=1)
        return file.getvalue(), "image/png"

    def _svg(self, whole: "GeometryFile") -> str:
        # An upright drawing is seen from its broad side, and any other from above.
        axes = np.delete([0, 1, 2], 2 - np.argmin(self.extent[::-1]))
        low, high = self.box[:, axes]
        scale = 1000 / (float((high - low).max()) or 1)

        def path(part: GeometryFile, colour: str, width: float) -> str:
            lines = [*part.curves, *np.repeat(part.points[:, None], 2, axis=1)]
            step = sum(map(len, lines)) // MAX_POINTS + 1
            flat = ((x[:, axes] - (low + high) / 2) * (scale, -scale) for x in lines[::step])
            data = "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in one) for one in flat)
            return f'<path d="{data}" stroke="{colour}" stroke-width="{width}"/>'

        dots, chosen = replace(self, curves=[]), self
        if self.lot is not None:
            import shapely

            corners = shapely.get_coordinates(self.lots[self.lot])
            chosen = replace(self, curves=[np.pad(corners, [(0, 0), (0, 1)])])
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-650 -650 1300 1300" fill="none" '
            'stroke-linecap="round" stroke-linejoin="round">'
            f"{path(whole, '#c9c3b8', 2.5)}{path(chosen, '#45719e', 5)}"
            f"{path(dots, '#45719e', 18)}</svg>"
        )

    def _has_curves(self) -> bool:
        with suppress(InputError):
            return bool(drawings.read_pieces(self.path, "m", self.layer, "m"))
        return False

    def _with_areas(self) -> Self:
        """Read GeoJSON. A property that tells its features apart gives the layers."""
        import shapely

        from voxelife.housing.site.geojson import read_geojson
        from voxelife.housing.site.projection import WGS84

        areas, system = read_geojson(self.path, "m", None)
        count = len({area.feature for area in areas})
        names = (
            x for x in areas[0].properties if len({a.properties.get(x) for a in areas}) == count
        )
        name = next(names, "") if count > 1 else ""
        labels = [f"{name}={area.properties.get(name, '')}" for area in areas]
        scale = np.ones(2)
        if system == WGS84:
            scale = np.cos(np.radians([areas[0].shape.bounds[1], 0])) * METRES_PER_DEGREE
        rings = shapely.get_exterior_ring([area.shape for area in areas])
        curves = [
            np.pad(shapely.get_coordinates(ring) * scale, [(0, 0), (0, 1)])
            for ring, label in zip(rings, labels, strict=True)
            if self.layer in (None, label)
        ]
        layers = tuple(dict.fromkeys(labels))[:MAX_CHOICES] if name else ()
        return replace(self, curves=curves, layers=layers, declared=1000 if system else None)


def _layers_in(path: Path) -> tuple[str, ...]:
    """Return the layers that show something, if there is a choice."""
    names: set[str] = set()
    if path.suffix.lower() == ".3dm":
        from voxelife.geometry.cad import rhino

        names = {placed.layer for placed in rhino.visible_geometry(rhino.open_3dm(path))}
    elif path.suffix.lower() in DRAWINGS:
        names = drawings.layers_in(path)
    return tuple(sorted(names - {""}, key=str.lower))[:MAX_CHOICES] if len(names) > 1 else ()
