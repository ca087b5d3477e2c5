"""Masks confine growth: a cell lives only if its centre is in the shape or on its outline.

Lengths are in cells, from the middle of the seed, with y up as seen from above.
"""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, model_validator

from voxelife.core.deferred import BY_KIND
from voxelife.core.errors import InputError
from voxelife.core.file_formats import IMAGE, suffixes_of
from voxelife.core.file_keys import FileKeys
from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.options import InputPath, Options
from voxelife.core.units import FileUnitsKey
from voxelife.core.unused_keys import Ignored
from voxelife.engines.patterns.options import Bitmap
from voxelife.engines.rules.transition import Space

if TYPE_CHECKING:
    from shapely import Geometry
    from shapely.geometry.base import BaseGeometry

Offsets = NDArray[np.floating[Any]]
Coordinate = Annotated[float, Field(ge=-MAX_SPAN, le=MAX_SPAN)]
Corners = tuple[tuple[Coordinate, Coordinate], ...]

TOLERANCE = 1e-6  # cells; rounding must not keep a cell and drop its mirror image


class RoundMask(Options):
    """The base of the round masks."""

    at: tuple[Coordinate, Coordinate] | None = Field(
        default=None, description="Moves its middle by [x, y], in cells with y up."
    )

    if TYPE_CHECKING:
        radius: float = 16

    @property
    def hole_radius(self) -> float:
        return 0

    @property
    def middle(self) -> complex:
        return complex(*self.at or ())

    def moved(self, shift: complex) -> Self:
        """Return a copy that is moved by x + iy."""
        middle = self.middle + shift
        return self.replace(at=(middle.real, middle.imag) if middle else None)

    def allows(self, x: Offsets, y: Offsets) -> NDArray[np.bool_]:
        distance: Offsets = np.hypot(x - self.middle.real, y - self.middle.imag)
        return (distance >= self.hole_radius - TOLERANCE) & (distance <= self.radius + TOLERANCE)


class DiscMask(RoundMask):
    """A round plan, for a column that never spreads wider."""

    kind: Literal["disc"] = "disc"
    radius: float = Field(
        default=16, gt=0, le=MAX_SPAN, description="Cells farther than this from the middle die."
    )


class RingMask(RoundMask):
    """A round plan with a hole, for a hollow column. The seed must reach past the hole."""

    kind: Literal["ring"] = "ring"
    radius: float = Field(
        default=16, gt=0, le=MAX_SPAN, description="Cells farther than this from the middle die."
    )
    inner_radius: float | None = Field(
        default=None,
        ge=0,
        description="Cells nearer than this to the middle die. Unset, it is half the radius.",
    )

    @model_validator(mode="after")
    def _has_a_wall(self) -> Self:
        if self.inner_radius is not None and self.inner_radius >= self.radius:
            raise InputError(f"a ring's inner_radius must be less than its radius, {self.radius:g}")
        return self

    @property
    def hole_radius(self) -> float:
        return self.radius / 2 if self.inner_radius is None else self.inner_radius


OF_PIXELS = Ignored("the file is an image", lambda at: at.group.is_image)
NO_IMAGE = Ignored("the file is not an image", lambda at: not at.group.is_image)


class PolygonMask(FileKeys):
    """A plan of any outline, typed or drawn. You may give just a file name."""

    kind: Literal["polygon"] = "polygon"
    points: Annotated[Corners, Ignored.beside("file")] = Field(
        default=((16, 0), (0, 16), (-16, 0), (0, -16)),
        min_length=3,
        description="The corners in order, as [x, y] in cells from the seed's middle, with y up.",
    )
    others: Annotated[
        tuple[Annotated[Corners, Field(min_length=3)], ...] | None, Ignored.beside("file")
    ] = Field(default=None, description="Further outlines. One that lies within another is a hole.")
    file: InputPath | None = Field(
        default=None,
        description="In place of points: the closed curves in a .3dm, DXF or SVG file, at their "
        "true size. The form is placed inside them. Or an image, whose dark pixels are cells.",
    )
    cad_layer: Annotated[str | None, Ignored.without("file"), OF_PIXELS] = Field(
        default=None, description="Take only this layer of the file."
    )
    file_units: Annotated[FileUnitsKey, Ignored.without("file"), OF_PIXELS] = None
    image: Annotated[Bitmap | None, NO_IMAGE] = Field(
        default=None, description="How an image becomes cells."
    )

    @property
    def is_image(self) -> bool:
        return self.file is not None and self.file.suffix.lower() in suffixes_of(IMAGE)

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object]:
        """Expand a file name to a polygon mask. Any other word names a kind of mask."""
        return {"kind": "polygon", "file": word} if Path(word).suffix else {"kind": str(word)}

    @model_validator(mode="after")
    def _encloses_an_area(self) -> Self:
        _region(self.points, self.others)
        return self

    def allows(self, x: Offsets, y: Offsets) -> NDArray[np.bool_]:
        import shapely

        if self.file:
            raise InputError("a mask's file is read only when a whole recipe is grown")
        return np.asarray(shapely.intersects_xy(_region(self.points, self.others), x, y))

    def moved(self, shift: complex) -> Self:
        """Return a copy that is moved by x + iy."""
        rings = self.points, *(self.others or ())
        first, *others = (np.add(ring, [shift.real, shift.imag]).tolist() for ring in rings)
        return self.replace(points=first, others=others or None)


def polygon_mask(region: "Geometry", middle: complex = 0j) -> PolygonMask:
    """Return the mask of a region in cells, with its points measured from `middle`."""
    import shapely

    from voxelife.geometry.meshes.slicing import rings_of

    origin = middle.real, middle.imag
    rings = [ring[:-1] - origin for part in shapely.get_parts(region) for ring in rings_of(part)]
    reach, advice = max(np.abs(ring).max() for ring in rings), "set a larger placement.cell"
    require_within(int(reach), MAX_SPAN - 1, "cells from the seed to the mask's edge", advice)
    first, *others = (ring.tolist() for ring in rings)
    return PolygonMask(points=first, others=others or None)


def _with_kind(given: object) -> object:
    """Add `kind = "polygon"` to a mask that names a file, and mark an object's kind as given."""
    if (
        isinstance(given, DiscMask | RingMask | PolygonMask)
        and "kind" not in given.model_fields_set
    ):
        return given.replace(kind=given.kind)  # or a copy of only the given keys would lose it
    keys = PolygonMask.table_for(given) if isinstance(given, str | Path) else given
    return {"kind": "polygon"} | keys if isinstance(keys, dict) and "file" in keys else keys


Mask = Annotated[DiscMask | RingMask | PolygonMask, BY_KIND, BeforeValidator(_with_kind)]
Stencil = Callable[[NDArray[np.int64]], NDArray[np.bool_]]


def stencil(mask: Mask, seed: NDArray[np.int64], space: Space) -> Stencil:
    """Return a test of which y, x positions `mask` allows, when centred on the `seed`."""
    down, middle = row_step(space), middle_of(seed, space)

    def allows(cells: NDArray[np.int64]) -> NDArray[np.bool_]:
        y, x = cells.T
        return mask.allows(x + down.real * y - middle.real, down.imag * y - middle.imag)

    return allows


def area_of(mask: Mask) -> "BaseGeometry":
    """Return the mask's area, in cells."""
    import shapely

    if isinstance(mask, PolygonMask):
        from voxelife.geometry.cad.regions import enclosed_region

        return enclosed_region([mask.points, *(mask.others or ())])
    middle = shapely.Point(mask.middle.real, mask.middle.imag)
    area = middle.buffer(mask.radius, quad_segs=64)
    return area - middle.buffer(mask.hole_radius, quad_segs=64) if mask.hole_radius else area


def box_around(mask: Mask, seed: NDArray[np.int64], space: Space) -> NDArray[np.int64]:
    """Return the lowest y, x of a box that holds `mask`, and the first y, x past that box."""
    if isinstance(mask, PolygonMask):
        outline = np.concatenate([mask.points, *(mask.others or ())]) @ [1, 1j]
    else:
        outline = mask.middle + mask.radius * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
    outline, down = outline + middle_of(seed, space), row_step(space)
    rows = outline.imag / down.imag
    sites = np.column_stack([rows, outline.real - down.real * rows])
    low, high = sites.min(axis=0) - 2 * TOLERANCE, sites.max(axis=0) + 2 * TOLERANCE
    return np.array([np.ceil(low), np.floor(high) + 1], np.int64)


def middle_of(seed: NDArray[np.int64], space: Space) -> complex:
    """Return the middle of y, x positions, as x + iy with y up.

    It is measured across each direction in which the grid has rows, so it lies on every axis of
    the seed's symmetry.
    """
    ways = 3 if space == "hexagonal" else 2
    normals = 1j * np.exp(1j * np.pi * np.arange(ways) / ways)
    middle = 0j
    for normal in normals if len(seed) else ():
        across = seed @ (np.array([row_step(space), 1]) / normal).real
        middle += (across.min() + across.max()) / ways * normal
    return middle


def row_step(space: Space) -> complex:
    """Return the step from one row to the next, as x + iy."""
    return complex(-1 / 2, -(3**0.5) / 2) if space == "hexagonal" else -1j


@lru_cache(maxsize=8)
def _region(points: Corners, others: tuple[Corners, ...] | None) -> "Geometry":
    import shapely

    from voxelife.geometry.cad.regions import enclosed_region

    if not shapely.Polygon(points).is_valid:
        raise InputError("a polygon's points must enclose an area without crossing their own path")
    region = enclosed_region([points, *(others or ())]).buffer(TOLERANCE)
    shapely.prepare(region)
    return region
