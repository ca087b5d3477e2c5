"""Triangle meshes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model import mesh_kernels
from voxelife_exporters.runtime.threads import in_parallel

MANY_FACES = 500_000  # for smaller meshes, loading a kernel takes longer than it saves
CREASE = np.cos(np.radians(28))  # between a face's normal and that of one of its vertices
SLAB = 1 << 15  # rows handled at once: enough to amortise NumPy's calls, and still in cache


def slabs(count: int, size: int = SLAB) -> Iterator[slice]:
    """Yield slices that cover `count` rows, so that temporary arrays stay small."""
    return (slice(start, start + size) for start in range(0, count, size))


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles that share their corners, anticlockwise as seen from outside."""

    vertices: NDArray[np.float32]  # (n, 3)
    faces: NDArray[np.int32]  # (m, 3)
    colours: NDArray[np.uint8] | None = None  # (n, 3), sRGB
    faceted: bool = False  # shade each face flat, so that edges stay crisp
    has_quads: bool = (
        False  # the faces are those of `split_quads`, and some formats join them again
    )
    is_curved: bool = False  # it is faceted, but pictures shade it smoothly between its creases

    def __post_init__(self) -> None:
        # Kernels need contiguous arrays. Those that are already contiguous are not copied.
        object.__setattr__(self, "vertices", np.ascontiguousarray(self.vertices))
        object.__setattr__(self, "faces", np.ascontiguousarray(self.faces))

    @property
    def is_large(self) -> bool:
        """Whether compiled kernels are used for it."""
        return len(self.faces) >= MANY_FACES

    @property
    def polygons(self) -> NDArray[np.int32]:
        """Its quads if it has them, or else its triangles."""
        return self.faces.reshape(-1, 6)[:, [0, 1, 2, 5]] if self.has_quads else self.faces

    def corners(self, rows: slice = slice(None)) -> NDArray[np.float32]:
        """Return the positions of the faces' corners, with shape (faces, 3, 3)."""
        return self.vertices.take(self.faces[rows], axis=0)

    def bounds(self) -> NDArray[np.float64]:
        """Return the lowest and highest corner of its bounding box, with shape (2, 3)."""
        return bounding_box(self.vertices)

    def volume(self) -> float:
        """Return the enclosed volume. The mesh must be closed."""
        if not self.is_large:
            corners = map(self.corners, slabs(len(self.faces)))
            return sum(_prisms_volume(some, float(self.vertices[0, 2])) for some in corners)

        def within(rows: slice) -> float:
            total = np.zeros(1)
            mesh_kernels.add_prisms(self.vertices, self.faces[rows], total)
            return float(total[0])

        return sum(in_parallel(within, slabs(len(self.faces), 16 * SLAB)))

    def for_shading(self) -> "Mesh":
        """Return a curved mesh as a smooth one, with its vertices split along the creases."""
        if not self.is_curved:
            return self
        faces, normals = self.faces.copy(), unit(area_vectors(self.corners()))
        cosines = np.einsum("fca,fa->fc", self.vertex_normals()[faces], normals)
        is_sharp = np.zeros(len(self.vertices), bool)
        is_sharp[faces[cosines < CREASE]] = True
        # At a sharp vertex, the faces that point about the same way still share a corner.
        rows, corners = np.nonzero(is_sharp[faces])
        ways = (np.rint(normals[rows] * 1.5).astype(np.int64) + 2) @ np.array([25, 5, 1])
        keys = faces[rows, corners].astype(np.int64) * 125 + ways
        keys, faces[rows, corners] = np.unique(keys, return_inverse=True)
        faces[rows, corners] += len(self.vertices)
        used, numbers = np.unique(faces, return_inverse=True)
        sources = np.append(np.arange(len(self.vertices)), keys // 125)[used]
        colours = None if self.colours is None else self.colours[sources]
        return Mesh(self.vertices[sources], numbers.astype(np.int32).reshape(-1, 3), colours)

    def vertex_normals(self) -> NDArray[np.float32]:
        """Return unit normals, each the area-weighted mean of the faces around a vertex."""
        bottom, top = self.bounds()[:, 2]
        rim = bottom + (top - bottom) / 400
        normals = np.zeros_like(self.vertices)
        if self.is_large:
            mesh_kernels.fill_normals(self.vertices, self.faces, rim, normals)
            return normals
        sums = np.zeros((3, len(self.vertices)), np.float32)
        for rows in slabs(len(self.faces)):
            corners = self.corners(rows)
            areas = area_vectors(corners)
            # A flat underside would pull the rim's normals down unevenly, which looks jagged.
            low = np.flatnonzero(corners[:, 0, 2] <= rim)
            areas[low[unit(areas[low])[:, 2] < -0.9]] *= 1e-3
            ends = self.faces[rows].ravel().astype(np.intp)
            for axis in range(3):
                np.add.at(sums[axis], ends, areas[:, axis].repeat(3))
        for rows in slabs(len(normals)):
            normals[rows] = unit(sums[:, rows].T)
        return normals


def bounding_box(points: NDArray[np.number]) -> NDArray[np.float64]:
    if len(points) > SLAB and points.flags.c_contiguous:
        # NumPy is fast only along long rows, so put many points in each row.
        whole = len(points) // 1024 * 1024
        rows = points[:whole].reshape(whole // 1024, -1)
        ends = (end(rows, axis=0).reshape(1024, -1) for end in (np.min, np.max))
        points = np.concatenate([*ends, points[whole:]])
    return np.array([[axis.min(), axis.max()] for axis in points.T], np.float64).T


def joined(meshes: list[Mesh]) -> Mesh:
    """Join meshes into one, with their colours if all have them."""
    firsts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes], dtype=np.int32)
    colours = [mesh.colours for mesh in meshes if mesh.colours is not None]
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)]),
        np.concatenate(colours) if len(colours) == len(meshes) else None,
        all(mesh.faceted for mesh in meshes),
        all(mesh.has_quads for mesh in meshes),
    )


def split_quads(quads: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return two triangles for each quad, one after the other."""
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def area_vectors(corners: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return each triangle's normal, with a length of twice its area."""
    a, b, c = corners.transpose(1, 2, 0)
    (ux, uy, uz), (vx, vy, vz) = np.subtract(b, a, order="C"), np.subtract(c, a, order="C")
    return np.stack([uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]).T


def cone_volumes(corners: NDArray[np.float32], apex: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return the signed volume between each triangle and `apex`. A shell's sum is its volume."""
    reach = np.subtract(corners[:, 0].T, apex[:, None], dtype=np.float64, order="C")
    volumes: NDArray[np.float64] = (reach * area_vectors(corners).T).sum(axis=0) / 6
    return volumes


def _prisms_volume(corners: NDArray[np.float32], level: float) -> float:
    """Return the sum of the signed volumes between the triangles and a horizontal plane."""
    a, b, c = corners.transpose(1, 2, 0).astype(np.float64, order="C")  # the terms nearly cancel
    areas = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    return float((a[2] + b[2] + c[2] - 3 * level) @ areas) / 6


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale the rows to length 1. Zero rows stay zero."""
    scaled = vectors.T.astype(np.float32, order="C")
    x, y, z = scaled
    with np.errstate(over="ignore"):
        squares = x * x + y * y + z * z
    least, most = mesh_kernels.SAFE_SQUARES
    unsafe = np.flatnonzero((squares <= least) | (squares >= most))
    squares[unsafe] = 1
    scaled *= 1 / np.sqrt(squares)
    x, y, z = wide = vectors[unsafe].T.astype(np.float64)
    scaled[:, unsafe] = wide / np.maximum(np.sqrt(x * x + y * y + z * z), 1e-300)
    return scaled.T
