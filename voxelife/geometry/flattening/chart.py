"""The `Chart`: a surface as a smooth map from a flat rectangle, with its outline in that plane."""

import struct
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely
from scipy import sparse
from scipy.interpolate import BSpline
from shapely.affinity import affine_transform, translate
from shapely.geometry.base import BaseGeometry as Region

from voxelife.core.embedded import from_text, to_text
from voxelife.core.errors import InputError
from voxelife.geometry.flattening.flatten import Flat, Plane, flattened, solver
from voxelife.geometry.flattening.open_mesh import OpenMesh
from voxelife.geometry.meshes.half_edges import Floats

PATCHES = (100, 400, 1600, 6400)  # of the spline; each is tried until one is near enough
TOLERANCE = 2e-4  # of the surface's size
STIFFNESS = 1e-3  # it carries the spline smoothly past the edges and across the windows
STEP = 2.0**-20  # of the size; a recipe holds coordinates as whole numbers of these
HEADER = struct.Struct("<?2H6d")
MOST_BYTES = 50_000_000
PLASTIC = 1.324717957244746  # its powers spread points evenly over a square


@dataclass(frozen=True, eq=False)
class Chart:
    """A uniform cubic B-spline over the rectangle from (0, 0) to `size`.

    Seen from the front, u runs to the right and v runs up.
    """

    net: Floats  # control points, as [v, u, xyz]; a tube repeats its first three columns
    size: tuple[float, float]
    outline: Region  # on a tube it runs on past the seam, which is therefore not an edge
    is_tube: bool

    @classmethod
    def of(cls, source: OpenMesh, rings: bool | None = None, *, conformal: bool = False) -> Self:
        flat = flattened(source, rings, conformal=conformal)
        flat = replace(flat, places=flat.places - _corner(flat))
        loops = [flat.loop(loop) for loop in flat.mesh.source.loops]
        size = abs(flat.period) or float(flat.places.real.max()), float(flat.places.imag.max())
        outline = _outline(loops, abs(flat.period))
        covered = outline.intersection(shapely.box(0, 0, *size)).area
        kept, mirrored = np.abs(flat.parts)
        if abs(covered / (flat.mesh.areas @ (kept**2 - mirrored**2)) - 1) > 0.005:
            if len(source.loops) > 1 and not conformal:
                # A window can close up, to save the faces round it from changing their size.
                with suppress(InputError):
                    return cls.of(source, rings, conformal=True)
            cause = (
                "as a spiral ramp does; split it and build each part"
                if rings is None
                else f"with placement.rings = {str(rings).lower()}; leave that key out"
            )
            raise InputError(f"{source.name} overlaps itself when it is laid flat, {cause}")
        for patches in PATCHES:
            net, miss = _fitted(flat, size, patches)
            if miss < TOLERANCE * np.ptp(source.surface.vertices, axis=0).max():
                break
        return cls(net, size, outline.simplify(8 * STEP * max(size)), bool(flat.period))

    def flipped(self) -> Self:
        """Return the same surface, with its back as its front."""
        outline = affine_transform(self.outline, [-1, 0, 0, 1, self.size[0], 0])
        return replace(self, net=self.net[:, ::-1], outline=outline)

    def packed(self) -> str:
        """Return the chart as text. Differences of a smooth net are small, so they pack well."""
        low = self.net.min(axis=(0, 1))
        step = STEP * max(self.size)
        steps = np.rint((self.net - low) / step).transpose(2, 0, 1)
        for axis in 1, 2:
            steps = np.diff(steps, axis=axis, prepend=0)
        head = HEADER.pack(self.is_tube, *self.net.shape[:2], *self.size, *low, step)
        outline = shapely.transform(self.outline, lambda points: np.rint(points / step))
        body = steps.astype("<i4").reshape(-1, 1).view(np.uint8).T.tobytes()
        return to_text(head + body + shapely.to_wkb(outline, byte_order=1))

    @classmethod
    def unpacked(cls, text: str) -> Self:
        try:
            data = from_text(text, MOST_BYTES)
            is_tube, rows, columns, width, height, *low, step = HEADER.unpack_from(data)
            body = np.frombuffer(data, np.uint8, 12 * rows * columns, HEADER.size)
            steps = body.reshape(4, -1).T.copy().view("<i4").reshape(3, rows, columns)
            net = steps.cumsum(axis=1).cumsum(axis=2).transpose(1, 2, 0) * step + low
            outline = shapely.from_wkb(data[HEADER.size + len(body) :])
            outline = _valid(shapely.transform(outline, lambda points: points * step))
            if not (min(rows, columns) > 3 and np.isfinite(net).all() and outline.area > 0):
                raise ValueError
        except (ValueError, struct.error, shapely.errors.GEOSException):
            raise InputError("placement.flattened is damaged; give placement.file") from None
        return cls(net, (width, height), outline, is_tube)


def knots(spans: int) -> Floats:
    """Return the knots of a uniform cubic B-spline that runs from 0 to 1."""
    return np.arange(-3, spans + 4) / spans


def _corner(flat: Flat) -> complex:
    """Return the lower left corner of the rectangle. A tube has its seam at the back."""
    left, surface = flat.places.real.min(), flat.mesh.surface
    if flat.period:
        angles = 2 * np.pi * flat.corners.real.mean(axis=1) / abs(flat.period)
        behind = surface.area_vectors @ [0, 1, -1e-3]  # or underneath, if the tube lies along y
        left = np.angle(behind @ np.exp(1j * angles)) * abs(flat.period) / (2 * np.pi)
    return complex(left, flat.places.imag.min())


def _outline(loops: list[Plane], period: float) -> Region:
    def polygon(ring: Plane) -> Region:
        return _valid(shapely.Polygon(np.c_[ring.real, ring.imag]))

    if not period:
        rings = sorted(map(polygon, loops), key=lambda ring: -ring.area)
        return rings[0].difference(shapely.union_all(rings[1:]))
    loops = [loop - period * (loop.real.mean() // period) for loop in loops]
    laps = range(-3, 4)
    ends = [end[:-1] + lap * (end[-1] - end[0]) for end in loops[:2] for lap in laps]
    windows = [translate(one, lap * period) for one in map(polygon, loops[2:]) for lap in laps]
    strip = polygon(np.concatenate(ends)).difference(shapely.union_all(windows))
    _, bottom, _, top = strip.bounds
    return _valid(strip.intersection(shapely.box(-period / 2, bottom - 1, 1.5 * period, top + 1)))


def _valid(region: Region) -> Region:
    return shapely.make_valid(region, method="structure", keep_collapsed=False)


def _fitted(flat: Flat, size: tuple[float, float], patches: int) -> tuple[Floats, float]:
    """Return the net that is nearest to the mesh by least squares, and its greatest miss."""
    side = np.sqrt(size[0] * size[1] / patches)
    columns, rows = (int(np.clip(length / side, 8, patches // 4)) for length in size)
    places, points, weights = _samples(flat, size[0] * size[1] / (rows * columns))
    u = places.real / size[0] % 1 if flat.period else places.real / size[0]
    across = BSpline.design_matrix(u.clip(0, 1), knots(columns), 3)
    up = BSpline.design_matrix((places.imag / size[1]).clip(0, 1), knots(rows), 3)
    width = columns if flat.period else columns + 3
    entries = up.data.reshape(-1, 4, 1) * across.data.reshape(-1, 1, 4)
    numbers = up.indices.reshape(-1, 4, 1) * width + across.indices.reshape(-1, 1, 4) % width
    starts, shape = 16 * np.arange(len(u) + 1), (len(u), (rows + 3) * width)
    basis = sparse.csr_array((entries.ravel(), numbers.ravel(), starts), shape)
    weighted, middle = basis.T @ sparse.diags_array(weights), points.mean(axis=0)
    bending = _bending(rows + 3, width, bool(flat.period))
    net = solver(weighted @ basis + STIFFNESS * bending)(weighted @ (points - middle)) + middle
    miss = float(np.linalg.norm(basis @ net - points, axis=1).max())
    return net.reshape(-1, width, 3)[:, np.arange(columns + 3) % width], miss


def _samples(flat: Flat, patch: float) -> tuple[Plane, Floats, Floats]:
    """Return places in the plane, their points in the world, and weights of 1 for each patch."""
    shares = flat.mesh.areas * np.abs(flat.parts[0]) ** 2 / patch
    counts = np.ceil(8 * shares).astype(int)
    faces = np.repeat(np.arange(len(counts)), counts)
    pairs = np.outer(np.arange(len(faces)) + 1, [1 / PLASTIC, 1 / PLASTIC**2]) % 1
    blends: Floats = np.diff(np.sort(pairs), prepend=0, append=1)
    points = np.einsum("nk,nkw->nw", blends, flat.mesh.surface.corners()[faces])
    return (blends * flat.corners[faces]).sum(axis=1), points, shares[faces] / counts[faces]


def _bending(rows: int, columns: int, wraps: bool) -> Any:
    """Return the matrix of a net's thin-plate energy."""

    def squared_differences(count: int, order: int, wraps: bool) -> Any:
        nodes = sparse.eye_array(count, format="csr")[np.arange(count + order * wraps) % count]
        for _ in range(order):
            nodes = nodes[1:] - nodes[:-1]
        return nodes.T @ nodes

    return sum(
        weight
        * sparse.kron(
            squared_differences(rows, n, False), squared_differences(columns, 2 - n, wraps)
        )
        for n, weight in enumerate((1, 2, 1))
    )
