"""Read mesh files, with Z up and with the units and origin that they state."""

import logging
import re
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_MESH_BYTES, MAX_TRIANGLES, require_within
from voxelife.core.reading import NO_BREAK, reading, text_of, with_unix_lines
from voxelife.core.units import FileUnits
from voxelife.core.wrong_files import reads
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.meshes.headers import HEAD, Header, header_of
from voxelife.geometry.meshes.mending import Triangles
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.obj import obj_triangles
from voxelife.geometry.meshes.off import off_triangles
from voxelife.geometry.meshes.ply import ply_triangles
from voxelife.geometry.meshes.stl import stl_triangles
from voxelife_exporters.formats.stl import TRIANGLE
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.progress import task

SUFFIXES = (".stl", ".obj", ".ply", ".glb", ".3mf", ".3dm", ".off")
WITH_UNITS = (".glb", ".3mf", ".3dm")  # the format defines them; in others they are a comment
ADVICE = "use a coarser mesh"
LARGEST = float(np.finfo(np.float32).max)
STL_HEADER = 84  # bytes, with the triangle count

Corners = NDArray[np.floating[Any]]  # (n, 3, 3)
Float = TypeVar("Float", bound=np.floating[Any])
Up = Literal["y", "z"]


@dataclass(frozen=True, eq=False)
class MeshFile:
    """The triangles in a file, with Z up."""

    corners: Corners  # relative to the origin
    units: Units | None = None  # None if the file does not say
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    objects: tuple[tuple[str, int], ...] = ()  # each one's label and triangle count, in order

    def mesh(self, units: Units | None = None) -> Mesh:
        """Return the mesh, relative to the origin. Corners equal in single precision are merged."""
        scale = self._scale_to(units)
        return _to_mesh(self.corners if scale == 1 else self.corners * scale)

    def triangles(self, units: Units | None = None) -> NDArray[np.float64]:
        """Return the corners in world coordinates and double precision, with shape (n, 3, 3)."""
        return np.add(self.corners, self.origin, dtype=np.float64) * self._scale_to(units)

    def named(self, name: str, units: Units | None = None) -> Triangles:
        """Return `triangles`, with the names that a note or a refusal gives."""
        return Triangles(self.triangles(units), name, self.objects)

    def _scale_to(self, units: Units | None) -> float:
        """Return the factor that converts to `units`, or 1 if the file states no units."""
        return MILLIMETRES[self.units] / MILLIMETRES[units] if self.units and units else 1


@reads(*SUFFIXES)
def read_mesh_file(
    path: Path,
    most: int = MAX_TRIANGLES,
    what: str = "triangles",
    *,
    up: Up | None = None,
    cad_layer: str | None = None,
    file_units: FileUnits | None = None,
) -> MeshFile:
    """Read a file of at most `most` triangles. `up` defaults to y for GLB, and otherwise to z."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"cannot read {path} as a mesh: the name must end in {', '.join(SUFFIXES)}"
        )
    if cad_layer and suffix != ".3dm":
        raise InputError(f"cad_layer is for .3dm files, not {path.name}")
    with task(f"Reading {path.name}"), reading(path):
        require_within(path.stat().st_size, MAX_MESH_BYTES, "bytes", ADVICE)
        corners, header = _read(path, most, what, cad_layer)
        header = header.overridden(file_units)
        require_within(len(corners), most, what, ADVICE)
        corners = _require_triangles(corners if header.scale == 1 else corners * header.scale)
    if (up or ("y" if suffix == ".glb" else "z")) == "y":
        corners = np.stack([corners[..., 0], -corners[..., 2], corners[..., 1]], axis=-1)
    return MeshFile(corners, header.units, header.origin, header.objects)


def triangles_in_obj(text: str) -> NDArray[np.float64]:
    with np.errstate(all="ignore"):
        return _require_triangles(obj_triangles(_normalise_text(text))[0])


def _normalise_text(text: str) -> str:
    return with_unix_lines(text).replace(NO_BREAK, " ")


def mesh_from_obj(text: str, name: str) -> Mesh:
    with reading(name):
        return _to_mesh(triangles_in_obj(text))


def obj_text(mesh: Mesh | HalfEdgeMesh) -> str:
    """Return `mesh` as the text that `mesh_from_obj` reads, with all the digits that it holds."""
    line = "v {:.9g} {:.9g} {:.9g}\n" if mesh.vertices.dtype == np.float32 else "v {} {} {}\n"
    vertices = (line.format(*vertex) for vertex in mesh.vertices.tolist())
    faces = ("f {} {} {}\n".format(*face) for face in (mesh.faces + 1).tolist())
    return "".join([*vertices, *faces])


def _read(path: Path, most: int, what: str, cad_layer: str | None) -> tuple[Corners, Header]:
    suffix = path.suffix.lower()
    if suffix == ".3dm":
        from voxelife.geometry.meshes.rhino import rhino_triangles

        return rhino_triangles(path, most, what, cad_layer)
    header = header_of(path)
    if suffix == ".stl" and (count := _binary_stl_count(path)):
        require_within(count, most, what, ADVICE)
        return np.fromfile(path, TRIANGLE, offset=STL_HEADER)["corners"], header
    with np.errstate(all="ignore"):
        if suffix == ".obj":
            corners, objects = obj_triangles(_normalise_text(text_of(path.read_bytes())))
            return corners, header._replace(objects=objects)
        return _parse(path.read_bytes(), suffix), header


def _binary_stl_count(path: Path) -> int:
    """Return the header's triangle count if the file's size matches it, or else 0."""
    with path.open("rb") as file:
        count = int.from_bytes(file.read(STL_HEADER)[80:], "little")
    return count if path.stat().st_size == STL_HEADER + count * TRIANGLE.itemsize else 0


def _parse(content: bytes, suffix: str) -> Corners:
    if suffix in (".glb", ".3mf"):
        corners = _read_with_trimesh(content, suffix[1:])
        if suffix == ".glb":  # a node's rotation leaves rounding errors where there were zeros
            corners = np.where(np.abs(corners) < 1e-14 * np.abs(corners).max(initial=0), 0, corners)
        return corners
    if suffix == ".ply" and re.search(rb"(?im)^\s*format\s+binary", content[:HEAD]):
        return ply_triangles(content)
    # Some programs pad an STL's name with zero bytes.
    text = _normalise_text(text_of(content)).replace("\0", "")
    if suffix == ".ply":
        return ply_triangles(text.encode(errors="replace"))
    return off_triangles(text) if suffix == ".off" else stl_triangles(text)


def _to_mesh(triangles: Corners) -> Mesh:
    return merged_by_position(triangles.astype(np.float32).reshape(-1, 3))


def _read_with_trimesh(content: bytes, kind: str) -> NDArray[np.float64]:
    import trimesh

    # Without a handler, it prints a traceback for normals that are not even used here.
    if not trimesh.util.log.handlers:
        trimesh.util.log.addHandler(logging.NullHandler())
    try:
        with np.errstate(all="ignore"):
            loaded = trimesh.load_mesh(BytesIO(content), kind, process=False, skip_materials=True)
            return np.asarray(loaded.triangles, np.float64).reshape(-1, 3, 3)
    except Exception as error:  # trimesh's readers raise many types
        raise InputError(f"it is damaged, or is not in {kind.upper()} format") from error


def _require_triangles(corners: NDArray[Float]) -> NDArray[Float]:
    if len(corners) == 0:
        raise InputError("it has no triangles; it is empty, cut short or not a mesh")
    if not (corners.min() >= -LARGEST and corners.max() <= LARGEST):
        raise InputError("it has coordinates that are not numbers")
    return corners
