"""Meshes from other programs."""

import logging
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxelife.errors import InputError
from voxelife.limits import MAX_MESH_BYTES
from voxelife.meshes.merging import merged_by_position
from voxelife.progress import task
from voxelife.reading import bytes_of, plain_text, reading, text_of
from voxelife_exporters.mesh import Mesh

SUFFIXES = (".stl", ".obj", ".ply", ".glb", ".off")


def read_mesh(path: Path) -> Mesh:
    """All the triangles in a file. Corners at the same single-precision position become one."""
    return _merged(read_triangles(path))


def read_triangles(path: Path) -> NDArray[np.float64]:
    """The corners of the triangles in a file, shape (n, 3, 3), with survey coordinates intact."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"cannot read {path} as a mesh: the name must end in {', '.join(SUFFIXES)}"
        )
    with task(f"Reading {path.name}"), reading(path):
        content = bytes_of(path, MAX_MESH_BYTES, "use a coarser mesh")
        if suffix == ".obj":
            return triangles_in_obj(text_of(content))
        is_binary = b"\0" in content and (suffix in (".stl", ".glb") or b"binary" in content[:99])
        # Text may name its parts in any encoding.
        content = content if is_binary else text_of(content).encode()
        return _checked(_by_trimesh(content, suffix[1:]))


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


def _merged(triangles: NDArray[np.float64]) -> Mesh:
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


def _checked(corners: NDArray[np.float64]) -> NDArray[np.float64]:
    if len(corners) == 0:
        raise InputError("it has no triangles; it is empty, cut short or not a mesh")
    if not (np.abs(corners) <= np.finfo(np.float32).max).all():
        raise InputError("it has coordinates that are not numbers")
    return corners
