"""Choose where to cut a solid, and where to put pegs on each cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.booleans import as_mesh, bounds
from voxelife.geometry.meshes.shells import label_shells, shell_volumes
from voxelife.geometry.meshes.slicing import islands

if TYPE_CHECKING:
    from manifold3d import CrossSection, Manifold
    from shapely.geometry.base import BaseGeometry as Geometry

CHOICES = 5  # places tried for each cut
MORE_CHOICES = 23  # places tried if each of those leaves a wafer
WAFER = 2 / 3  # of the thinnest peg; a cut should leave no wide sheet that is thinner
MAX_TRIAL_TRIANGLES = 3_000_000  # times the cuts; past this, trial cuts take too long
PEGS_PER_FACE = 3  # a face is one connected area of a cut
PEG_LENGTHS = (1.0, 0.4)  # as shares of the full diameter; a slanting strut needs a short peg
WALL = 0.16  # around a socket, as a share of the full diameter


@dataclass(frozen=True)
class Peg:
    axis: int  # it points along this, out of the lower part
    at: tuple[float, float, float]  # the middle of its foot, on the cut
    radius: float
    length: float


@dataclass(frozen=True)
class PegSize:
    diameter: float  # where there is room
    thinnest: float
    clearance: float

    @property
    def wall(self) -> float:
        """The room that a peg needs on every side, for its socket."""
        return WALL * self.diameter + self.clearance


@dataclass(frozen=True)
class PlainFace:
    """A face of a cut that has no room for a peg."""

    at: tuple[float, float, float]  # a point on it


def upright_rotation(axis: int) -> NDArray[np.float64]:
    """Return the rotation that makes `axis` vertical."""
    return np.eye(3)[[axis - 2, axis - 1, axis]]


def upright_solid(solid: "Manifold", axis: int) -> "Manifold":
    return solid.transform(np.c_[upright_rotation(axis), np.zeros(3)])


def peg_volume(diameter: float) -> float:
    return np.pi / 4 * diameter**3


def parts_along(span: float, room: float, peg: float) -> int:
    return 1 if span <= room else int(np.ceil(span / (room - peg)))


def cuts_along(upright: "Manifold", room: float, size: PegSize, nudge: float) -> list[float]:
    """Return cut heights for parts that fit `room`.

    In order of importance, they leave no wafers, free few pieces, and can hold pegs.
    """
    peg = size.diameter
    low, high = upright.bounding_box()[2::3]
    cuts, count = [low], parts_along(high - low, room, peg) - 1
    for left in range(count, 0, -1):
        first, last = high - left * (room - peg), cuts[-1] + room - peg
        even = cuts[-1] + (high - cuts[-1]) / (left + 1)
        leeway, wafers = min(even - first, last - even), dict[float, float]()
        for reach, choices in (min(leeway, room / 8), CHOICES), (leeway, MORE_CHOICES):
            # An uneven share keeps the cut off the planes that the mesh's own faces lie in.
            heights = even + reach * np.linspace(-0.93, 0.89, choices) * (1 - nudge)
            wafers |= {z: _wafer_area(upright, z, size) for z in heights}
            if min(wafers.values()) < peg**2:
                break
        places = [z for z, area in wafers.items() if area < min(wafers.values()) + peg**2]
        ranked = sorted(places, key=lambda z: (*_weakness(upright, z, size), abs(z - even)))
        if count * upright.num_tri() <= MAX_TRIAL_TRIANGLES:
            rest = upright.trim_by_plane((0, 0, 1), cuts[-1]) if cuts[1:] else upright
            cuts.append(_with_fewest_pieces(rest, ranked[:CHOICES], peg))
        else:
            cuts.append(float(ranked[0]))
    return cuts[1:]


def _wafer_area(upright: "Manifold", z: float, size: PegSize) -> float:
    """Return the area of the thin sheets that a cut shaves off, less their rims.

    Every slanting face ends in a thin edge, which is too narrow to count.
    """
    cut, depths = upright.slice(z), WAFER * size.thinnest * np.array([0.5, 1])
    sheets = (cut - _common_section(upright, z + side * depths) for side in (-1, 1))
    return float(sum(sheet.offset(-size.diameter / 2).area() for sheet in sheets))


def _weakness(upright: "Manifold", z: float, size: PegSize) -> tuple[bool, int, int]:
    """Return whether a cut holds no peg, how many faces hold none, and how many edges it has."""
    cut, reach = upright.slice(z), min(PEG_LENGTHS) * size.diameter + size.wall
    room = cut ^ _common_section(upright, z + np.array([-size.wall, reach]))
    spots = room.offset(-size.thinnest / 2 - size.wall)
    holds = [not (face ^ spots).is_empty() for face in cut.decompose()]
    return bool(holds) and not any(holds), holds.count(False), cut.num_contour()


def _with_fewest_pieces(upright: "Manifold", heights: list[float], peg: float) -> float:
    """Return the first of the heights at which a cut leaves the fewest pieces larger than a peg."""
    counts = {}
    for z in heights:
        halves = [as_mesh(half) for half in upright.split_by_plane((0, 0, 1), z) if half.num_tri()]
        volumes = (shell_volumes(m, label_shells(len(m.vertices), m.faces)) for m in halves)
        counts[z] = sum(int((each > peg_volume(peg)).sum()) for each in volumes)
        if counts[z] <= 2:
            break
    return float(min(counts, key=counts.__getitem__))


def joints_on(
    upright: "Manifold", axis: int, cuts: list[list[float]], size: PegSize
) -> Iterator[Peg | PlainFace]:
    """Yield pegs for every face made by the cuts across `axis`, and then the faces with none."""
    import shapely

    diameter, wall = size.diameter, size.wall
    far = 2 * float(np.abs(upright.bounding_box()).max())
    keep_off = shapely.union_all(
        [shapely.box(c - wall, -far, c + wall + diameter, far) for c in cuts[axis - 2]]
        + [shapely.box(-far, c - wall, far, c + wall + diameter) for c in cuts[axis - 1]]
    )
    for cut in cuts[axis]:
        faces = list(shapely.get_parts(shapely.difference(islands(upright.slice(cut)), keep_off)))
        for length in np.multiply(PEG_LENGTHS, diameter):
            if not faces:
                break
            tree = shapely.STRtree(
                islands(_solid_between(upright, cut - wall, cut + length + wall))
            )
            rooms = (shapely.union_all(tree.geometries[tree.query(face)]) & face for face in faces)
            spots = [list(_spots(room, size)) for room in rooms]
            for x, y, radius in (spot for found in spots for spot in found):
                at = np.array([x, y, cut]) @ upright_rotation(axis)
                yield Peg(axis, (at[0], at[1], at[2]), radius, float(length))
            faces = [face for face, found in zip(faces, spots, strict=True) if not found]
        for point in shapely.get_coordinates(shapely.point_on_surface(faces)):
            at = np.append(point, cut) @ upright_rotation(axis)
            yield PlainFace((at[0], at[1], at[2]))


def _solid_between(upright: "Manifold", low: float, high: float) -> "CrossSection":
    """Return the area that is solid at every height from `low` to `high`.

    It is exact. A few cross-sections would miss a notch that lies between two of them.
    """
    from manifold3d import Manifold

    box = bounds(upright)
    sides = np.append(2 * np.ptp(box, axis=0)[:2], high - low)
    slab = Manifold.cube(sides, center=True).translate((*box.mean(axis=0)[:2], (low + high) / 2))
    return upright.slice(low) - (slab - upright).project()


def _common_section(upright: "Manifold", heights: NDArray[np.float64]) -> "CrossSection":
    """Return the intersection of the cross-sections at all these heights."""
    from manifold3d import CrossSection, OpType

    return CrossSection.batch_boolean([upright.slice(z) for z in heights], OpType.Intersect)


def _spots(room: "Geometry", size: PegSize) -> Iterator[tuple[float, float, float]]:
    """Yield the x, y and radius of a few pegs, each at the widest place left.

    They stand well apart if they can. Otherwise they stand closer, since one peg lets a part turn.
    """
    import shapely

    spots = list[tuple[float, float, float]]()
    for apart in 2 * size.diameter, size.diameter / 2 + size.wall:
        while len(spots) < PEGS_PER_FACE:
            taken = shapely.union_all([shapely.Point(x, y).buffer(apart) for x, y, _ in spots])
            if not (spot := _widest_spot(room - taken, size)):
                break
            spots.append(spot)
            yield spot
        if not spots:
            return


def _widest_spot(room: "Geometry", size: PegSize) -> tuple[float, float, float] | None:
    import shapely

    if not (parts := [part for part in shapely.get_parts(room) if part.area > 0]):
        return None
    ray = max(shapely.maximum_inscribed_circle(parts, size.diameter / 50), key=lambda r: r.length)
    (x, y), radius = ray.coords[0], min(size.diameter / 2, ray.length - size.wall)
    return (x, y, radius) if radius >= size.thinnest / 2 else None
