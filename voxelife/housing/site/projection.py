"""Convert between a site's coordinates and places on the earth."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.errors import InputError
from voxelife_exporters.model import MILLIMETRES, Units

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

Points = NDArray[np.float64]  # (n, 2)

WGS84 = "OGC:CRS84"  # longitude and latitude, in that order
LOCAL = "+proj=aeqd"  # true to scale around one point
WIDEST = 1.0  # degrees: no site spans more, and none that is measured in lengths spans less
TRUE_SCALE = 0.005  # a map with a larger scale error, such as a web map, is reprojected


def is_in_degrees(points: Points) -> bool:
    return bool((np.abs(points) <= [360, 90]).all() and np.ptp(points, axis=0).max() < WIDEST)


@dataclass(frozen=True)
class Projection:
    """A site's coordinates, as those of a map that is scaled, turned and moved.

    As complex numbers, site = map × `factor` + `offset`.
    """

    system: str
    factor: complex
    offset: complex = 0

    @classmethod
    def of_grid(cls, system: str, units: Units) -> Self:
        """Return the coordinates of a projected system, such as a national grid, in `units`."""
        if not is_projected(system):
            raise InputError(
                f"site.crs must be a projected system, such as EPSG:27700, not {system[:60]!r}; "
                "only GeoJSON may be in longitude and latitude"
            )
        return cls(system, unit_of(system) * 1000 / MILLIMETRES[units])

    @classmethod
    def around(
        cls, degrees: ArrayLike, units: Units, at: ArrayLike = (0, 0), north: float = 0
    ) -> Self:
        """Return true-scale coordinates in which the longitude and latitude `degrees` are `at`."""
        longitude, latitude = np.asarray(degrees, float).tolist()
        system = f"{LOCAL} +lon_0={longitude!r} +lat_0={latitude!r} +datum=WGS84 +type=crs"
        turn = np.exp(1j * np.radians(north))
        return cls(system, turn * 1000 / MILLIMETRES[units], complex(*np.asarray(at)))

    @classmethod
    def for_site(cls, corner: ArrayLike, system: str, units: Units, grid: str | None) -> Self:
        """Return `grid` if it is true to scale at `corner`, or else coordinates around `corner`.

        `corner` is in `system`, which is also the default for `grid`.
        """
        degrees = convert([np.asarray(corner)], system, WGS84)[0]
        if is_projected(grid := grid or system):
            on_grid = cls.of_grid(grid, units)
            with suppress(InputError):  # the grid does not reach this place
                east, north = on_grid._axes(degrees) * MILLIMETRES[units] / 1000
                if abs(abs(north) - 1) < TRUE_SCALE and abs(north - 1j * east) < TRUE_SCALE:
                    return on_grid
        return cls.around(degrees, units)

    @property
    def grid(self) -> str | None:
        """The name of the system, unless it was made for one site."""
        return None if self.system.startswith(LOCAL) else self.system

    def to_site(self, points: ArrayLike, system: str) -> Points:
        """Convert points in `system` to the site's coordinates."""
        site = convert(points, system, self.system) @ [1, 1j] * self.factor + self.offset
        return np.column_stack([site.real, site.imag])

    def from_site(self, points: ArrayLike, system: str = WGS84) -> Points:
        """Convert points in the site's coordinates to `system`."""
        own = (np.asarray(points) @ [1, 1j] - self.offset) / self.factor
        return convert(np.column_stack([own.real, own.imag]), self.system, system)

    def north_at(self, degrees: ArrayLike) -> float:
        """Return the direction of true north, in degrees anticlockwise from the site's y axis."""
        return round(float(np.angle(self._axes(degrees)[1] / 1j, deg=True)), 4) + 0.0

    def _axes(self, degrees: ArrayLike) -> NDArray[np.complex128]:
        """Return a metre to the east and a metre to the north, in the site's coordinates."""
        steps = Projection.around(degrees, "m").from_site([[0, 0], [10, 0], [0, 10]])
        ends = self.to_site(steps, WGS84) @ [1, 1j]
        return np.asarray((ends[1:] - ends[0]) / 10)


def convert(points: ArrayLike, source: str, target: str) -> Points:
    """Convert points from one coordinate system to another. Longitude or easting comes first."""
    given = np.asarray(points, float)
    if source == target != WGS84:
        return given
    result = np.column_stack(_transformer(source, target).transform(*given.T.tolist()))
    if not (np.abs(result) <= ([360, 90] if target == WGS84 else 1e11)).all():
        raise InputError(
            f"the coordinates are not those of a place in {_system(source).name}; "
            "name their system in site.crs"
        )
    return result


def is_same_system(one: str, other: str) -> bool:
    try:
        return _system(one).equals(_system(other), ignore_axis_order=True)
    except InputError:
        return False


def is_projected(system: str) -> bool:
    return _system(system).is_projected


def unit_of(system: str) -> float:
    """Return the length of a projected system's unit, in metres."""
    return _system(system).axis_info[0].unit_conversion_factor


@lru_cache(maxsize=16)
def _system(name: str) -> "CRS":
    from pyproj import CRS
    from pyproj.exceptions import ProjError

    try:
        return CRS(name).to_2d()
    except (ProjError, UnicodeError):
        raise InputError(f"the coordinate system {name[:60]!r} is not known") from None


@lru_cache(maxsize=16)
def _transformer(source: str, target: str) -> "Transformer":
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        return Transformer.from_crs(_system(source), _system(target), always_xy=True)
    except ProjError:
        raise InputError(
            f"{_system(source).name} cannot be converted to {_system(target).name}"
        ) from None
