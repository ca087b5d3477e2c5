"""Lay a sheet flat with little stretch. A position in the plane is a complex number, u + iv.

It starts from a least-squares conformal map (Lévy and others, 2002), and then makes that
as rigid as possible (Liu and others, 2008). A tube becomes a strip that repeats along u.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.linalg import splu

from voxelife.core.connectivity import components
from voxelife.core.errors import InputError
from voxelife.geometry.flattening.open_mesh import OpenMesh
from voxelife.geometry.meshes.half_edges import Floats, HalfEdgeMesh, Indices, dots, sums
from voxelife.geometry.meshes.mending import point_text
from voxelife.geometry.meshes.stitching import is_collapsed

Plane = NDArray[np.complex128]

MOST_VERTICES = 12_000  # a denser mesh is merged down to about this many
ROUNDS = 40
# How far a face may change its size to keep its shape, from 0 to 1. On a tube every layer has the
# same number of cells, so their width must vary anyway.
SCALING = {"sheet": 0.5, "tube": 0.85}
SLIGHT = 1.2  # a stretch that is hard to see
MOST_STRETCH = 4.0
WALL_SLOPE = 0.15  # the least mean slope at which layers follow the height


@dataclass(frozen=True, eq=False)
class Flat:
    """A mesh with a position in the plane for each vertex."""

    mesh: "_Mesh"
    places: Plane
    period: float  # the way around a tube, which may be negative; 0 for a sheet

    @property
    def corners(self) -> Plane:
        return np.asarray(self.places[self.mesh.surface.faces] + self.period * self.mesh.turns)

    def loop(self, halves: Indices) -> Plane:
        """Return a boundary loop with its first point repeated. A tube's end moves by a period."""
        turns, after = self.mesh.all_turns.ravel(), halves - halves % 3 + (halves + 1) % 3
        vertices = self.mesh.numbers[self.mesh.source.surface.tails[np.r_[halves, halves[0]]]]
        laps = np.r_[0, np.cumsum(turns[after] - turns[halves])]
        return np.asarray(self.places[vertices] + self.period * laps)

    def slopes(self, values: Floats) -> Plane:
        """Return the direction in the plane in which the vertices' values rise, for each face."""
        return np.asarray(self.mesh.gradient(values) * _direction(self.parts[0]))

    def times(self, factor: complex) -> Self:
        return replace(self, places=self.places * factor, period=self.period * factor.real)

    @cached_property
    def parts(self) -> tuple[Plane, Plane]:
        """Each face's map, as a part that keeps angles and a part that mirrors."""
        corners, basis = self.corners, self.mesh.basis
        return np.vecdot(basis, corners) / 2, np.vecdot(basis.conj(), corners) / 2

    @cached_property
    def stretches(self) -> Floats:
        """The greatest factor by which a length in each face grows or shrinks."""
        kept, mirrored = np.abs(self.parts)
        return np.asarray(np.maximum(kept + mirrored, 1 / (kept - mirrored).clip(1e-9)))

    @cached_property
    def stretch(self) -> float:
        """The stretch that all but a few slivers and tips stay within."""
        areas = self.mesh.areas
        return float(np.quantile(self.stretches, 0.98, weights=areas, method="inverted_cdf"))


def flattened(source: OpenMesh, rings: bool | None = None, *, conformal: bool = False) -> Flat:
    """Lay the sheet flat, with v running up it. `rings` says whether it is a tube, if known.

    If `conformal`, faces keep their shapes, however much their sizes must change.
    """
    if rings and len(source.loops) < 2:
        raise InputError(
            f"placement.rings needs two edges, and {source.name} has one; open its top"
        )
    flat = _least_stretched(source, rings, conformal)
    # Each face stretches evenly, so large ones cannot follow a curved surface.
    if flat.stretch > 1.01 and (finer := source.subdivided(MOST_VERTICES)) is not source:
        flat = _least_stretched(finer, rings, conformal)
    if not flat.stretch <= MOST_STRETCH:
        worst = (flat.mesh.areas * (flat.stretches >= flat.stretch)).argmax()
        place = point_text(flat.mesh.surface.corners()[worst].mean(axis=0))
        raise InputError(
            f"{source.name} is too deeply curved: cells near {place} would be stretched over "
            f"{MOST_STRETCH:g} times; open its closed end, or split it and build each part"
        )
    flat = _upright(flat)
    level = _levelled(flat)
    return level if level.stretch <= max(SLIGHT, 1.05 * flat.stretch) else flat


def _least_stretched(source: OpenMesh, rings: bool | None, conformal: bool) -> Flat:
    """Read it as a sheet or a tube. How its loops turn suggests which, and the stretch decides."""
    kinds = ["sheet", "tube"][: len(source.loops)] if rings is None else [("sheet", "tube")[rings]]
    if len(kinds) > 1 and source.turning(source.loops[1]) > -0.5:
        kinds.reverse()
    flats = []
    for kind in kinds:
        scaling = 1 if conformal else SCALING[kind]
        flats.append(_relaxed(_conformal(_Mesh.of(source, kind == "tube")), scaling))
        if flats[-1].stretch < SLIGHT:
            break
    return min(flats, key=lambda one: one.stretch / (SLIGHT if one is flats[0] else 1))


@dataclass(frozen=True, eq=False)
class _Mesh:
    """The triangles that are laid flat: a sheet's own, or fewer."""

    source: OpenMesh
    surface: HalfEdgeMesh
    basis: Plane  # (n, 3): the gradient of each corner's weight, in its face's own plane
    areas: Floats
    all_turns: Indices  # as `OpenMesh.seam`, for the sheet's own faces
    numbers: Indices  # the vertex that each of the sheet's became

    @classmethod
    def of(cls, source: OpenMesh, is_tube: bool) -> Self:
        whole = source.surface
        turns = source.seam() if is_tube else np.zeros(whole.faces.shape, int)
        numbers = _clusters(whole, turns)
        faces = numbers[whole.faces].astype(np.int32)
        vertices = sums(numbers, whole.vertices) / np.bincount(numbers)[:, None]
        surface = HalfEdgeMesh(vertices, faces, np.arange(len(faces))).without(is_collapsed(faces))
        sides = np.linalg.norm(surface.along(np.arange(surface.faces.size)), axis=1)
        a, b, c = (sides + 1e-6 * sides.mean()).reshape(-1, 3).T  # so that no face is a line
        x = (a**2 + c**2 - b**2) / (2 * a)
        y = np.sqrt((c**2 - x**2).clip(1e-14 * c**2))
        y[dots(surface.area_vectors, whole.area_vectors[surface.sources]) < 0] *= -1
        corners = np.column_stack([0 * a, a, x + 1j * y])
        basis = 1j * (np.roll(corners, 1, 1) - np.roll(corners, -1, 1)) / (a * y)[:, None]
        return cls(source, surface, basis, np.abs(a * y) / 2, turns, numbers)

    @cached_property
    def turns(self) -> Indices:
        return self.all_turns[self.surface.sources]

    def gradient(self, values: Floats) -> Plane:
        return np.asarray((values[self.surface.faces] * self.basis).sum(axis=1))

    @cached_property
    def matrix(self) -> Any:
        """The faces' gradients, weighted by area, from the vertices' values and then the period."""
        faces, count = self.surface.faces, len(self.surface.vertices)
        entries = np.c_[self.basis, (self.basis * self.turns).sum(axis=1)]
        entries *= np.sqrt(self.areas)[:, None]
        rows, columns = np.arange(len(faces)).repeat(4), np.c_[faces, np.full(len(faces), count)]
        matrix = coo_array((entries.ravel(), (rows, columns.ravel()))).tocsc()
        matrix.eliminate_zeros()
        return matrix

    def nearest(self, targets: Plane) -> Flat:
        """Return the map that is nearest to rotating and scaling each face by its target."""
        pulls = self.matrix.T @ (np.sqrt(self.areas) * targets)
        across, up = self._solvers
        u, v = np.zeros((2, len(pulls)))
        free = slice(1, None if self.turns.any() else -1)
        u[free], v[1:-1] = across(pulls.real[free]), up(pulls.imag[1:-1])
        return Flat(self, (u + 1j * v)[:-1], float(u[-1]))

    @cached_property
    def _solvers(self) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]:
        laplacian = (self.matrix.conj().T @ self.matrix).real
        up = solver(laplacian[1:-1, 1:-1])
        return solver(laplacian[1:, 1:]) if self.turns.any() else up, up


def solver(matrix: Any) -> Callable[[Any], Any]:
    """Factorise a sparse, positive definite matrix."""
    keys: Any = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    solve: Callable[[Any], Any] = splu(matrix.tocsc().copy(), "MMD_AT_PLUS_A", **keys).solve
    return solve


def _clusters(surface: HalfEdgeMesh, turns: Indices) -> Indices:
    """Number the vertices so that near ones are one. Those on an edge or the seam stay apart."""
    count = len(surface.vertices)
    if count <= MOST_VERTICES:
        return np.arange(count)
    side = np.sqrt(1.5 * surface.areas.sum() / MOST_VERTICES)
    boxes = ((surface.vertices - surface.vertices.min(axis=0)) / side + 0.37).astype(np.int64)
    keys = boxes @ [1, 1 << 20, 1 << 40]
    kept = np.r_[surface.tails[surface.uses == 1], surface.faces[turns.any(axis=1)].ravel()]
    keys[kept] = -1 - kept
    joins = keys[surface.tails] == keys[surface.heads]
    clusters = components(count, surface.tails[joins], surface.heads[joins])
    faces = clusters[surface.faces]
    # A cluster that lies wholly within another has no face left, so it joins that one.
    is_lost = ~np.isin(clusters, faces[~is_collapsed(faces)])
    joins |= is_lost[surface.tails] & (keys[surface.heads] >= 0)
    return components(count, surface.tails[joins], surface.heads[joins])


def _conformal(mesh: _Mesh) -> Flat:
    """Return the map that best keeps angles, with two far vertices or else the period fixed."""
    vertices, count = mesh.surface.vertices, len(mesh.surface.vertices)
    first = int(np.linalg.norm(vertices - vertices[0], axis=1).argmax())
    last = int(np.linalg.norm(vertices - vertices[first], axis=1).argmax())
    values = np.zeros(count + 1, complex)
    values[one := count if mesh.turns.any() else last] = 1
    free = np.setdiff1d(np.arange(count), [first, one])
    matrix = mesh.matrix[:, free]
    values[free] = solver(matrix.conj().T @ matrix)(matrix.conj().T @ -(mesh.matrix @ values))
    return Flat(mesh, values[:-1], float(values[-1].real))


def _relaxed(flat: Flat, scaling: float) -> Flat:
    """Take turns to find each face's best rotation, and the map that best follows them all."""
    mesh = flat.mesh
    flat = mesh.nearest(_direction(flat.parts[0]))
    for _ in range(ROUNDS):
        before = flat.parts[0]
        flat = mesh.nearest(_direction(before) * np.abs(before) ** scaling)
        if np.average(np.abs(flat.parts[0] - before), weights=mesh.areas) < 1e-4:
            break
    return _at_true_size(flat)


def _at_true_size(flat: Flat) -> Flat:
    """Scale the map so that its largest faces grow as much as its smallest shrink."""
    sizes, areas = np.abs(flat.parts[0]).clip(1e-3), flat.mesh.areas
    ends = np.quantile(sizes, [0.02, 0.98], weights=areas, method="inverted_cdf")
    return flat.times(float(ends.prod() ** -0.5))


def _upright(flat: Flat) -> Flat:
    """Turn the map so that v runs up a wall, over a vault, or along a roof's edge toward +y."""
    import shapely

    areas = flat.mesh.areas / flat.mesh.areas.sum()
    east, north, rises = map(flat.slopes, flat.mesh.surface.vertices.T)
    up, away = complex(areas @ rises), complex(areas @ (north - 0.1 * east))
    is_wall = abs(up) > max(WALL_SLOPE, 0.5 * areas @ np.abs(rises))
    if flat.period:
        ahead = up if abs(up.imag) > 0.01 else away
        return flat.times(-1.0 if ahead.imag < 0 else 1.0)
    if is_wall:
        return flat.times(1j * abs(up) / up)
    hull = shapely.multipoints(np.c_[flat.places.real, flat.places.imag]).convex_hull
    box = shapely.oriented_envelope(hull)
    side = np.diff(shapely.get_coordinates(box) @ [1, 1j])[0]
    is_round = hull.area < 0.85 * box.area and hull.length**2 < 1.1 * 4 * np.pi * hull.area
    ways = _direction(areas @ north if is_round else side) * 1j ** np.arange(4)
    fall = complex(areas @ rises**2)  # twice the angle of the line of steepest slope
    is_vault = abs(fall) > max(WALL_SLOPE**2, 0.6 * areas @ np.abs(rises) ** 2)
    scores = (ways.conj() * away).real + 9 * is_vault * (ways.conj() ** 2 * _direction(fall)).real
    return flat.times(1j / complex(ways[scores.argmax()]))


def _levelled(flat: Flat) -> Flat:
    """Return the map in which v depends only on the height, so that every layer is level."""
    mesh, heights = flat.mesh, flat.mesh.surface.vertices[:, 2]
    rises, sizes = mesh.gradient(heights), np.abs(flat.parts[0])
    if np.average(np.abs(rises), weights=mesh.areas) < WALL_SLOPE:
        return flat
    levels = np.linspace(heights.min(), heights.max(), 65)
    middles = (levels[1:] + levels[:-1]) / 2
    bands = np.digitize(heights[mesh.surface.faces].mean(axis=1), levels[1:-1])
    along = np.abs(mesh.gradient(flat.places.imag))
    runs, climbs = (np.bincount(bands, mesh.areas * x, 64) for x in (along, np.abs(rises)))
    known = climbs > 0
    steps = np.interp(middles, middles[known], runs[known] / climbs[known]) * np.diff(levels)
    across = mesh.nearest(1j * _direction(rises).conj() * sizes)
    up = np.interp(heights, levels, np.r_[0, steps.cumsum()])
    return Flat(mesh, across.places.real + 1j * up, across.period)


def _direction(values: Any) -> Plane:
    return np.asarray(np.exp(1j * np.angle(values)))
