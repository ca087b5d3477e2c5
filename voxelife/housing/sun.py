"""Hours of direct sun on a scheme, found by casting rays at the sun through one day."""

import datetime
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from voxelife.core.attachment import Summary
from voxelife.core.errors import InputError
from voxelife.core.wording import counted
from voxelife.geometry.placement.transform import Points
from voxelife.geometry.sun_path import LATITUDE, SunPath, day_text, latitude_text
from voxelife.housing.site.coordinates import metres
from voxelife.housing.site.flat_types import AreaUnit
from voxelife.housing.site.plot import FOR_HOUSING
from voxelife_exporters.runtime.progress import track

if TYPE_CHECKING:
    from voxelife.housing.site.regions import CellSide
    from voxelife.housing.site.scheme import Scheme

CLEAR = 0.005  # cells: how far from its surface a ray starts
NAMED = 5  # the most flats that a sentence lists
NEIGHBOURS_WITHIN = 50  # m from the building
NEIGHBOUR_SPOTS = 8000
TOUCHING = 1  # m: a neighbour's wall that is this near has no windows
INSTALL = (
    "install voxelife[open3d] and, on Linux, the packages libgfortran5, libgl1, libegl1, "
    "libx11-6 and libidn2-0"
)


class NoRayCaster(InputError):
    """Open3D is not installed, or does not load."""


class Sun(SunPath):
    """Hours of direct sun for a sun field, or on flats and gardens, which need the open3d extra."""

    target_hours: Annotated[float, FOR_HOUSING] = Field(
        default=1.5, gt=0, le=24, description="The report names the flats that get fewer hours."
    )

    def on(self, scheme: "Scheme") -> "Sunlight":
        """Compute sun hours. A flat is in the sun while the middle of any window is."""
        from voxelife.housing.site.regions import walls_of
        from voxelife.housing.site.uses import SIDES

        walls = [wall for floor in range(len(scheme.uses)) for wall in walls_of(scheme, floor)]
        planted = np.argwhere(scheme.gardens)
        owners = [scheme.flats[x[:3]] * scheme.windows[SIDES.index(x.side), *x[:3]] for x in walls]
        spots = [[*wall.at(0, -CLEAR), wall.floor + 0.5] for wall in walls]
        spots += (planted[:, ::-1] + [0.5, 0.5, CLEAR]).tolist()
        given = scheme.plot.latitude
        latitude = LATITUDE if given is None else given
        suns = self.directions(latitude, scheme.plot.north or 0)
        occluders = _occluders(scheme, walls)
        lit = _cast_rays(_in_model(scheme, np.array(spots)), suns, occluders)
        in_sun = np.zeros((scheme.flats.max() + 1, len(suns)), bool)
        np.logical_or.at(in_sun, owners, lit[: len(walls)])
        patches = scheme.gardens[scheme.gardens > 0]
        garden = np.bincount(patches, lit[len(walls) :].sum(axis=1))[1:] / np.bincount(patches)[1:]
        step = self.minutes / 60
        hours = in_sun[1:].sum(axis=1) * step, garden * step
        shade = _shade_on_neighbours(scheme, suns, occluders, step)
        return Sunlight(self.date, *hours, latitude, given is None, self.target_hours, shade)


class Shade(NamedTuple):
    """Hours of sun at points on the neighbours' walls, without the scheme and with it."""

    before: NDArray[np.float64]
    after: NDArray[np.float64]
    area: float  # that each point stands for
    unit: AreaUnit


@dataclass(frozen=True, eq=False)
class Sunlight:
    """Sun hours of each flat and garden, in order of number. A garden has its cells' mean."""

    date: datetime.date
    flats: NDArray[np.float64]
    gardens: NDArray[np.float64]
    latitude: float
    is_assumed: bool  # whether the site had no latitude
    target: float  # hours
    shade: Shade | None = None

    @property
    def place(self) -> str:
        """The latitude as text, marked if it was assumed."""
        return latitude_text(self.latitude, self.is_assumed)

    @property
    def day(self) -> str:
        return day_text(self.date)

    @property
    def darkest_first(self) -> list[int]:
        """The flats' numbers, from the least sun to the most."""
        return list((np.argsort(self.flats, kind="stable") + 1).tolist())

    @property
    def dark_flats(self) -> list[int]:
        """The numbers of the flats that miss the target, darkest first."""
        return self.darkest_first[: np.count_nonzero(self.flats < self.target - 1e-9)]

    def sentences(self) -> list[str]:
        """Describe the mean, the worst flats, and the shade on the neighbours."""
        gardens = f"; gardens {self.gardens.mean():.1f}" if len(self.gardens) else ""
        mean = (
            f"flats have {self.flats.mean():.1f} hours on {self.day} on average, "
            f"and the darkest {self.flats.min():.1f}{gardens}; at latitude {self.place}"
        )
        worst = f"no flat has under {self.target:g} hours; flat {self.darkest_first[0]} has least"
        if dark := self.dark_flats:
            named = ", ".join(f"flat {n} has {self.flats[n - 1]:.1f}" for n in dark[:NAMED])
            more = f", and {len(dark) - NAMED} more" * (len(dark) > NAMED)
            share = f"{len(dark)} of {counted(len(self.flats), 'flat')}"
            worst = f"under {self.target:g} hours in {share}: {named}{more}"
        return [mean, worst, *([self._on_neighbours(self.shade)] if self.shade else [])]

    def _on_neighbours(self, shade: Shade) -> str:
        lost = (shade.before - shade.after)[shade.before > shade.after]
        if not len(lost):
            return "the neighbours' walls lose no sun"
        darkened = (shade.before >= self.target - 1e-9) & (shade.after < self.target - 1e-9)
        area, dark = (f"{n * shade.area:,.0f} {shade.unit}" for n in (len(lost), darkened.sum()))
        return (
            f"about {area} of the neighbours' walls lose sun, {lost.mean():.1f} hours on average "
            f"and {lost.max():.1f} at most; {dark} fall under {self.target:g} hours"
        )

    def __str__(self) -> str:
        return self.sentences()[0]

    def summary(self) -> Summary:
        rows = tuple(zip(("Sun", "Least sun", "Shade"), self.sentences(), strict=False))
        return Summary(rows, {**self.metrics(), "dark_flat_numbers": self.dark_flats})

    def metrics(self) -> dict[str, float | None]:
        shade = self.shade
        return {
            "sun": float(self.flats.mean()),
            "least_sun": float(self.flats.min()),
            "dark_flats": len(self.dark_flats),
            "neighbours_sun_lost": float((shade.before - shade.after).max()) if shade else None,
            "garden_sun": float(self.gardens.mean()) if len(self.gardens) else None,
            "latitude": self.latitude,
            "latitude_assumed": self.is_assumed,
        }


HELP = {
    "sun": "Housing: the flats' mean hours of direct sun on sun.day. It needs the open3d extra.",
    "least_sun": "Housing: the hours of direct sun in the flat that has least.",
    "dark_flats": "Housing: the number of flats with less sun than sun.target_hours.",
    "neighbours_sun_lost": "Housing: the most hours of sun that a neighbour's wall loses.",
    "garden_sun": "Housing: the gardens' mean hours of direct sun.",
}


def _in_model(scheme: "Scheme", points: Points) -> Points:
    """Convert points from column, row and floor to model coordinates."""
    plan = scheme.grid.to_model(points[:, :2])
    return np.column_stack([plan, scheme.grid.level(points[:, 2])])


def _occluders(scheme: "Scheme", walls: "list[CellSide]") -> Points:
    """Return the triangle corners of all that casts shade: walls, floors, roofs and neighbours."""
    ring = (-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)
    upright = [[[*wall.at(along, 0), wall.floor + up] for along, up in ring] for wall in walls]
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    level = np.argwhere(scheme.floored)[:, None, ::-1] + square
    quads = np.concatenate([upright, level])
    corners = _in_model(scheme, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
    neighbours = scheme.neighbours
    return corners if neighbours is None else np.concatenate([corners, neighbours.vertices])


def _shade_on_neighbours(
    scheme: "Scheme", suns: Points, occluders: Points, step: float
) -> Shade | None:
    """Compare the sun on the walls near the building, at random points that are always the same."""
    import shapely

    from voxelife.housing.site.regions import region_of

    if (mesh := scheme.neighbours) is None:
        return None
    corners, metre = mesh.corners().astype(np.float64), metres(1, scheme.units)
    plan = shapely.transform(region_of(scheme.enclosed.max(axis=0)), scheme.grid.to_model)
    around = plan.convex_hull.buffer(NEIGHBOURS_WITHIN * metre)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    areas = np.linalg.norm(normals, axis=1)
    areas *= np.abs(normals[:, 2]) < 0.2 * areas  # walls, not roofs or the ground
    areas *= shapely.intersects(around, shapely.linestrings(corners[..., :2]))
    if not areas.any():
        return None
    random, count = np.random.default_rng(0), NEIGHBOUR_SPOTS
    faces = np.searchsorted(areas.cumsum(), (np.arange(count) + 0.5) / count * areas.sum())
    spots = np.einsum("nc,nca->na", random.dirichlet([1, 1, 1], count), corners[faces])
    zone = around.difference(plan.buffer(TOUCHING * metre))
    spots = spots[shapely.contains_xy(zone, *spots[:, :2].T) & (spots[:, 2] > 0)]
    if not len(spots):
        return None
    # A mesh's faces may point either way, so each ray starts a little way toward the sun.
    before, after = (
        _cast_rays(spots, suns, shading, 0.01 * metre).sum(axis=1) * step
        for shading in (corners.reshape(-1, 3), occluders)
    )
    unit = AreaUnit.of(scheme.units)
    return Shade(before, after, float(areas.sum()) / count * unit.per_square_unit, unit)


def _cast_rays(spots: Points, suns: Points, corners: Points, start: float = 0) -> NDArray[np.bool_]:
    """Return whether each point is lit from each sun direction. Rays begin `start` from it."""
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise NoRayCaster(f"sun hours need Open3D ({error}); {INSTALL}") from None

    scene, tensor = open3d.t.geometry.RaycastingScene(), open3d.core.Tensor.from_numpy
    faces = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)
    scene.add_triangles(tensor(corners.astype(np.float32)), tensor(faces))
    lit = np.zeros((len(spots), len(suns)), bool)
    for number, sun in enumerate(track(suns, "Casting sun rays", len(suns))):
        rays = np.column_stack([spots + start * sun, np.tile(sun, (len(spots), 1))])
        lit[:, number] = ~scene.test_occlusions(tensor(rays.astype(np.float32)), nthreads=1).numpy()
    return lit
