"""Make closed, outward shells from triangles as they were exported.

A point is then inside if its winding number is positive, even where shells overlap.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from math import isclose
from typing import NamedTuple

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.wording import counted
from voxelife.geometry.meshes import holes, orienting, stitching
from voxelife.geometry.meshes.booleans import bounds, holds
from voxelife.geometry.meshes.buried import MOST_FACES, unburied
from voxelife.geometry.meshes.guesses import guessed
from voxelife.geometry.meshes.half_edges import ADDED, Floats, HalfEdgeMesh, Indices, Mask, dots
from voxelife.geometry.meshes.junctions import split_at_junctions
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.slicing import solid_of
from voxelife_exporters.runtime.progress import task

NOISE = 1e-6  # of the mesh's size
CRACKS = (1e-4, 3e-3)  # of its size; the narrowest are closed first
THINNEST = 1e-6  # of a shell's own size; a thinner shell is a sheet with two sides
RETRIES = 3  # each leaves out more of the faces around a filling that is a guess


@dataclass(frozen=True, eq=False)
class Triangles:
    """Loose triangles, with the names by which a message refers to them."""

    corners: Floats  # (n, 3, 3)
    name: str
    objects: tuple[tuple[str, int], ...] = ()  # each one's label and triangle count, in order
    if_open: str = ""  # the end of the message, if they hold only open surfaces

    def agreement(self, surface: HalfEdgeMesh) -> Floats:
        """Return 1 for each face that is turned as it was drawn, −1 if not, and 0 if it is new."""
        a, b, c = self.corners[surface.sources].swapaxes(0, 1)
        ways = np.sign(dots(np.cross(b - a, c - a), surface.area_vectors))
        return np.asarray(ways * (surface.sources != ADDED))

    def place(self, points: Floats, triangle: int) -> str:
        """Return words that say where some points are, and in which object."""
        low, high = (point_text(end(points.reshape(-1, 3), axis=0)) for end in (np.min, np.max))
        ends = accumulate(count for _, count in self.objects)
        owners = (
            label for (label, _), end in zip(self.objects, ends, strict=True) if triangle < end
        )
        span = f"at {low}" if low == high else f"from {low} to {high}"
        return f"in {owner}, {span}" if (owner := next(owners, "")) else span


class Closed(NamedTuple):
    """The closed shells of a surface, and the faces that are in none."""

    shells: HalfEdgeMesh  # they face outward
    labels: Indices  # each face's shell
    sheets: HalfEdgeMesh
    unclosed: HalfEdgeMesh

    @property
    def volume(self) -> float:
        return float(self.shells.cones(self.labels).sum())

    @property
    def filled(self) -> float:
        """The area of the faces that were added."""
        return float(self.shells.areas[self.shells.sources == ADDED].sum())

    def is_better_than(self, other: "Closed") -> bool:
        """Return whether it leaves less open, or as little and encloses more."""
        gain = other.unclosed.areas.sum() - self.unclosed.areas.sum()
        is_larger = gain == 0 and self.volume > (1 + NOISE) * other.volume
        return bool(gain > 0 or (is_larger and not other.contains(self)))  # shells may overlap

    def contains(self, other: "Closed") -> bool:
        """Return whether it holds a point just inside each face of the other's shells."""
        if not len(self.shells.faces):
            return False
        faces = other.shells.select(other.shells.areas > NOISE * other.shells.areas.max())
        points = faces.corners().mean(axis=1) - 1e-3 * faces.normals * faces.areas[:, None] ** 0.5
        solid = solid_of(self.shells.vertices, self.shells.faces, "a shell")
        return bool(faces.areas[~holds(solid, points)].sum() < 1e-3 * faces.areas.sum())


def point_text(point: Floats) -> str:
    return "({:.10g}, {:.10g}, {:.10g})".format(*(point.round(3) + 0.0))


def mended(triangles: Triangles) -> HalfEdgeMesh:
    """Return the solids as closed shells that share no vertex. Note what was mended or left out."""
    corners = triangles.corners.reshape(-1, 3)
    low, high = corners.min(axis=0), corners.max(axis=0)
    # Tolerances follow the middle 80% of the corners, so a wide ground sheet does not widen them.
    bulk = np.ptp(np.percentile(corners, [10, 90], axis=0), axis=0).max()
    size, repairs = float(min((high - low).max(), 3 * bulk or np.inf)), list[str]()
    with task("Checking the mesh"):
        surface = welded_surface(corners)
        vertices = surface.vertices
        if (surface.uses != 2).any() or stitching.is_collapsed(surface.faces).any():
            surface = stitched(surface, size, repairs)
        shells, labels, sheets, unclosed = _best_closed(surface, triangles)
        if not len(shells.faces):
            reason = _sheets(surface, triangles) if len(surface.faces) else "faces with no area"
            hint = triangles.if_open * bool(len(surface.faces))
            raise InputError(f"{triangles.name} holds no closed solid, only {reason}{hint}")
        if len((broken := holes.broken_solids(unclosed)).faces):
            raise InputError(
                f"{triangles.name} has a solid with too many holes to close: "
                f"{_sheets(broken, triangles)}; close or delete it in your CAD program"
            )
        repairs += _fillings(shells, triangles)
        shells = _with_cavities(shells, labels, triangles, repairs)
    if repairs:
        note(f"{triangles.name} was mended: {'; '.join(repairs)}")
    if len(sheets.faces):
        note(f"{triangles.name}: left out {_sheets(sheets, triangles)}")
    if len(unclosed.faces):
        note(f"{triangles.name}: could not close, and so left out, {_sheets(unclosed, triangles)}")
    used, numbers = np.unique(labels[:, None] * len(vertices) + shells.faces, return_inverse=True)
    return HalfEdgeMesh(
        vertices[used % len(vertices)], numbers.reshape(-1, 3).astype(np.int32), shells.sources
    )


def welded_surface(corners: Floats) -> HalfEdgeMesh:
    """Return loose triangles as a surface. Corners that are equal in single precision are one."""
    corners = corners.reshape(-1, 3)
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    faces = merged_by_position((corners - middle).astype(np.float32)).faces
    vertices = np.empty((faces.max() + 1, 3))
    vertices[faces.ravel()] = corners
    return HalfEdgeMesh(vertices, faces, np.arange(len(faces)))


def stitched(
    surface: HalfEdgeMesh, size: float, repairs: list[str], *, is_sheet: bool = False
) -> HalfEdgeMesh:
    """Close cracks and T-junctions, and remove the faces that are repeated or have no area."""
    count, repeats, joined, split = len(surface.faces), 0, 0, 0
    surface = surface.without(stitching.is_sliver(surface, NOISE * size / 10))
    slivers = count - len(surface.faces)
    for crack in CRACKS if len(surface.faces) else ():
        while True:
            before, surface = surface, stitching.welded(surface, crack * size, NOISE * size)
            if surface is not before:
                joined += len(np.unique(before.faces)) - len(np.unique(surface.faces))
            surface, copies = stitching.without_repeats(surface)
            repeats += copies
            if surface is before:
                break
        surface = split_at_junctions(surface, crack * size, is_sheet=is_sheet)
        surface = surface.without(stitching.is_collapsed(surface.faces))
        split += len(surface.faces) - len(before.faces)
        # Once a sheet is one piece, wider gaps are its slits and mullions.
        if (surface.uses == 2).all() or (is_sheet and not surface.pieces().any()):
            break
    counts = (
        (joined, "joined {} to others close by", "corner"),
        (split, "closed {}", "T-junction"),
        (slivers, "removed {} with no area", "face"),
        (repeats, "removed {}", "duplicate face"),
    )
    repairs += [text.format(counted(count, thing)) for count, text, thing in counts if count]
    return surface


def _best_closed(surface: HalfEdgeMesh, triangles: Triangles) -> Closed:
    """Close the surface in the best of a few ways. Raise if the shape of a filling is a guess."""

    def from_outside(doubts: Indices) -> Closed:
        def skin(rest: HalfEdgeMesh) -> HalfEdgeMesh:
            return _without_sheets(unburied(rest, triangles.corners, doubts))

        return _closed(surface, triangles, skin)

    def guesses_in(closed: Closed, *, trusts_flat: bool = False) -> HalfEdgeMesh:
        if not closed.filled:
            return closed.shells.select(closed.shells.sources == ADDED)
        shells = _with_cavities(closed.shells, closed.labels, triangles, [])
        left_out = closed.sheets.plus(closed.unclosed.faces, closed.unclosed.sources)
        return guessed(shells, surface, left_out, trusts_flat=trusts_flat)

    best = plain = _plainly_closed(surface, triangles)
    # Holes in inner walls run into those on the outside, and then the filling cuts corners.
    has_inner_holes = (surface.uses > 2).any() and plain.filled
    is_small, doubts, is_agreed = len(surface.faces) <= MOST_FACES, np.empty(0, int), True
    if len(plain.unclosed.faces) or (has_inner_holes and is_small):
        other = from_outside(doubts)
        best = other if other.is_better_than(plain) else plain
        is_agreed = isclose(other.volume, plain.volume, rel_tol=1e-4)
        is_agreed |= bool(len(other.unclosed.faces)) and not len(plain.unclosed.faces)
    if not len(best.shells.faces):  # with nothing standing on it, a low dome is not the ground
        best = plain = _closed(surface, triangles, lambda rest: rest)
    guesses = more = guesses_in(best, trusts_flat=best is plain and is_agreed)
    if not len(guesses.faces):
        return best
    for _ in range(RETRIES * is_small * bool((surface.uses > 2).any())):
        other = from_outside(doubts := np.union1d(doubts, more.faces))
        if not len((more := guesses_in(other)).faces):
            if not len(other.unclosed.faces) and other.contains(best):
                return other
            break
    raise InputError(
        f"{triangles.name} has a hole {_largest(guesses, best.shells, triangles)}, and the faces "
        "around it do not show what shape is missing; close it in your CAD program"
    )


def _plainly_closed(surface: HalfEdgeMesh, triangles: Triangles) -> Closed:
    """Close all but the sheets. A roof with holes may look like one, but it lies on a filling."""
    closed = _closed(surface, triangles, _without_sheets)
    if not closed.filled:
        return closed
    sheets = surface.sources[holes.is_sheet(surface.consistent())]
    if np.isin(sheets, np.r_[closed.sheets.sources, closed.shells.sources]).all():
        return closed
    other = _closed(
        surface, triangles, lambda x: x.without(np.isin(x.sources, closed.sheets.sources))
    )
    is_better = not len(other.unclosed.faces) and 0 < other.filled < closed.filled
    return other if is_better else closed


def _without_sheets(surface: HalfEdgeMesh) -> HalfEdgeMesh:
    return surface.without(holes.is_sheet(surface))


def _closed(
    surface: HalfEdgeMesh, triangles: Triangles, choose: Callable[[HalfEdgeMesh], HalfEdgeMesh]
) -> Closed:
    """Find the closed shells, and close those of the other faces that `choose` returns."""
    shells, labels, rest = orienting.closed_shells(surface)
    if len(rest.faces):
        rest = holes.with_holes_filled(choose(rest).consistent())
        closed, more, rest = orienting.closed_shells(rest)
        parts = [(closed, more)]
        if len(rest.faces):
            hulls, rooms, numbers = orienting.regions(rest)
            is_void = _is_void(rooms, numbers, triangles)
            parts += [(hulls, hulls.pieces()), (rooms.select(is_void), numbers[is_void])]
            parts.append(_beyond(hulls, rest.select(~np.isin(rest.sources, hulls.sources))))
        for part, more in parts:
            shells, labels = (
                shells.plus(part.faces, part.sources),
                np.r_[labels, np.unique(more, False, True)[1] + len(labels)],
            )
    volumes = np.bincount(labels, shells.cones(labels))
    is_solid = (volumes > THINNEST * np.bincount(labels, shells.areas) ** 1.5)[labels]
    shells, labels = shells.without(~is_solid), np.unique(labels[is_solid], False, True)[1]
    return Closed(shells, labels, *_left_out(surface, shells))


def _fillings(shells: HalfEdgeMesh, triangles: Triangles) -> list[str]:
    """Describe the holes that were filled, if the shells have any added face."""
    is_added = shells.sources == ADDED
    if not is_added.any():
        return []
    caps = shells.select(is_added)
    count = int(caps.pieces().max()) + 1
    place = _largest(caps, shells, triangles)
    return [f"filled {counted(count, 'hole')}{', the largest' * (count > 1)} {place}"]


def _largest(caps: HalfEdgeMesh, shells: HalfEdgeMesh, triangles: Triangles) -> str:
    """Return words that say where the largest piece of some added faces is."""
    pieces = caps.pieces()
    largest = caps.select(pieces == np.bincount(pieces, caps.areas).argmax())
    beside = np.isin(shells.faces, largest.faces).sum(axis=1) * (shells.sources != ADDED)
    return triangles.place(largest.corners(), int(shells.sources[beside.argmax()]))


def _outside(shells: HalfEdgeMesh, others: HalfEdgeMesh) -> HalfEdgeMesh:
    """Return the patches of `others` that have a face neither in the shells nor on them."""
    if not (len(shells.faces) and len(others.faces)):
        return others
    patches, solid = others.patches(), solid_of(shells.vertices, shells.faces, "a shell")
    middles, steps = others.corners().mean(axis=1), others.normals * others.areas[:, None] ** 0.5
    front, back = (holds(solid, middles + way * steps) for way in (1e-3, -1e-3))
    low, high = bounds(solid)
    reaches = np.abs(others.corners() - (low + high) / 2) / (high - low).clip(1e-300)
    is_outside = ~(front | back) | (reaches > 0.501).any(axis=(1, 2))
    return others.select(np.isin(patches, patches[is_outside]))


def _left_out(surface: HalfEdgeMesh, shells: HalfEdgeMesh) -> tuple[HalfEdgeMesh, HalfEdgeMesh]:
    """Return the faces outside the shells: those of sheets, and those of unclosed solids."""
    faces = _outside(shells, surface.without(np.isin(surface.sources, shells.sources))).consistent()
    if not len(faces.faces):
        return faces, faces
    patches = faces.patches()
    is_sheet = np.bincount(patches, faces.areas * (holes.is_sheet(faces) - 0.5))[patches] > 0
    return faces.select(is_sheet), faces.select(~is_sheet)


def _beyond(hulls: HalfEdgeMesh, others: HalfEdgeMesh) -> tuple[HalfEdgeMesh, Indices]:
    """Close the faces outside the hulls. Solids that share faces and also cross leave some."""
    if (
        len(others.faces)
        and hulls.cones(hulls.pieces()).sum() > THINNEST * hulls.areas.sum() ** 1.5
    ):
        others = _outside(hulls, others)
    if not len(others.faces):
        return others, others.sources
    return orienting.closed_shells(holes.with_holes_filled(others.consistent()))[:2]


def _is_void(rooms: HalfEdgeMesh, numbers: Indices, triangles: Triangles) -> Mask:
    """Return the faces of the rooms that were drawn as empty space between touching solids."""
    areas = np.bincount(numbers, rooms.areas)
    faces_in = np.bincount(numbers, rooms.areas * triangles.agreement(rooms)) < -0.9 * areas
    is_void = faces_in & (np.bincount(numbers, rooms.cones(numbers)) > THINNEST * areas**1.5)
    for room in np.flatnonzero(is_void):
        face = np.where(numbers == room, rooms.areas, 0).argmax()
        step = rooms.normals[face] * np.sqrt(rooms.areas[face]) / 1000
        point = rooms.vertices[rooms.faces[face]].mean(axis=0) - step
        is_void[room] = abs(orienting.winding_number(triangles.corners, point)) < 0.5
    return np.asarray(is_void[numbers])


def _with_cavities(
    shells: HalfEdgeMesh, labels: Indices, triangles: Triangles, repairs: list[str]
) -> HalfEdgeMesh:
    """Turn the shells that are cavities inward, and count the faces that were drawn flipped."""
    ways = triangles.agreement(shells)
    drawn = np.bincount(labels, shells.areas * np.abs(ways)).clip(1e-300)
    agreements = np.bincount(labels, shells.areas * ways) / drawn
    is_inward = orienting.is_cavity(shells, labels, agreements)[labels]
    ways = np.where(is_inward, -ways, ways)  # a face that two solids share is right for one
    if turned := len(np.setdiff1d(shells.sources[ways < 0], shells.sources[ways > 0])):
        repairs.append(f"turned over {counted(turned, 'flipped face')}")
    return shells.flipped(is_inward)


def _sheets(sheets: HalfEdgeMesh, triangles: Triangles) -> str:
    """Describe the open surfaces that these faces make."""
    pieces = sheets.pieces()
    areas = np.bincount(pieces, sheets.areas)
    largest = sheets.select(pieces == areas.argmax())
    place = triangles.place(largest.corners(), int(largest.sources[0]))
    return f"{counted(len(areas), 'open surface')}{', the largest' * (len(areas) > 1)} {place}"
