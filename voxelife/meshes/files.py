"""Meshes from other programs."""

import logging
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from voxelife.errors import InputError
from voxelife.limits import MAX_MESH_BYTES, MAX_TRIANGLES, require_within
from voxelife.meshes.merging import merged_by_position
from voxelife.progress import task
from voxelife.reading import bytes_of, plain_text, reading, text_of
from voxelife_exporters.mesh import Mesh

SUFFIXES = (".stl", ".obj", ".ply", ".glb", ".off")
ADVICE = "use a coarser mesh"
LARGEST = float(np.finfo(np.float32).max)
STL_HEADER = 84  # bytes
STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])

Corners = NDArray[np.floating[Any]]  # (n, 3, 3)
Float = TypeVar("Float", bound=np.floating[Any])


def read_mesh(path: Path, most: int = MAX_TRIANGLES, what: str = "triangles") -> Mesh:
    """All the triangles in a file. Corners at the same single-precision position become one."""
    return _merged(_read(path, most, what))


def read_triangles(
    path: Path, most: int = MAX_TRIANGLES, what: str = "triangles"
) -> NDArray[np.float64]:
    """The corners of the triangles in a file, shape (n, 3, 3), with survey coordinates intact."""
    return _read(path, most, what).astype(np.float64, copy=False)


def with_z_up(points: NDArray[Float]) -> NDArray[Float]:
    """Points from a file that has Y up, turned and never mirrored."""
    return np.stack([points[..., 0], -points[..., 2], points[..., 1]], axis=-1)


def triangles_in_obj(text: str) -> NDArray[np.float64]:
    from voxelife.meshes.obj import obj_triangles

    with np.errstate(all="ignore"):
        return _checked(obj_triangles(plain_text(text)))


def mesh_from_obj(text: str, name: str) -> Mesh:
    with reading(name):
        return _merged(triangles_in_obj(text))


def obj_text(mesh: Mesh) -> str:
    """`mesh` as the text that `mesh_from_obj` reads."""
    vertices = ("v {:.9g} {:.9g} {:.9g}\n".format(*vertex) for vertex in mesh.vertices.tolist())
    faces = ("f {} {} {}\n".format(*face) for face in (mesh.faces + 1).tolist())
    return "".join([*vertices, *faces])


def _read(path: Path, most: int, what: str) -> Corners:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"cannot read {path} as a mesh: the name must end in {', '.join(SUFFIXES)}"
        )
    with task(f"Reading {path.name}"), reading(path):
        if suffix == ".stl" and (count := _binary_stl_count(path)):
            require_within(path.stat().st_size, MAX_MESH_BYTES, "bytes", ADVICE)
            require_within(count, most, what, ADVICE)
            return _checked(np.fromfile(path, STL_FACET, offset=STL_HEADER)["corners"])
        corners = _parsed(bytes_of(path, MAX_MESH_BYTES, ADVICE), suffix)
        require_within(len(corners), most, what, ADVICE)
        return corners


def _binary_stl_count(path: Path) -> int:
    """The triangles that the header promises, if the file is just long enough for them; or 0."""
    with path.open("rb") as file:
        count = int.from_bytes(file.read(STL_HEADER)[80:], "little")
    return count if path.stat().st_size == STL_HEADER + count * STL_FACET.itemsize else 0


def _parsed(content: bytes, suffix: str) -> Corners:
    if suffix == ".obj":
        return triangles_in_obj(text_of(content))
    is_binary = b"\0" in content and (suffix in (".stl", ".glb") or b"binary" in content[:99])
    # Text may name its parts in any encoding.
    return _checked(_by_trimesh(content if is_binary else text_of(content).encode(), suffix[1:]))


def _merged(triangles: Corners) -> Mesh:
    return merged_by_position(triangles.astype(np.float32).reshape(-1, 3))


def _by_trimesh(content: bytes, kind: str) -> NDArray[np.float64]:
    import trimesh

    # Without a handler, it prints a traceback for normals that are not even used here.
    if not trimesh.util.log.handlers:
        trimesh.util.log.addHandler(logging.NullHandler())
    try:
        with np.errstate(all="ignore"):
            loaded = trimesh.load_mesh(BytesIO(content), kind, process=False, skip_materials=True)
            return np.asarray(loaded.triangles, np.float64).reshape(-1, 3, 3)
    except Exception as error:  # trimesh's readers fail with every kind
        raise InputError(f"it is damaged, or is not in {kind.upper()} format") from error


def _checked(corners: NDArray[Float]) -> NDArray[Float]:
    if len(corners) == 0:
        raise InputError("it has no triangles; it is empty, cut short or not a mesh")
    if not (corners.min() >= -LARGEST and corners.max() <= LARGEST):
        raise InputError("it has coordinates that are not numbers")
    return corners
