"""Binary STL. The format has no units, so the header names them."""

from functools import partial
from pathlib import Path

import numpy as np

from voxelife_exporters.model import Model
from voxelife_exporters.model.mesh import Mesh, area_vectors, slabs, unit
from voxelife_exporters.model.mesh_kernels import fill_stl
from voxelife_exporters.runtime.threads import in_parallel

SIGNATURE = "voxelife model"
HEADER_BYTES = 80
TEXT_BYTES = 70  # of the header; the rest is for the checksum of a numbered part
TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])


def write_stl(model: Model, path: Path) -> None:
    with path.open("wb") as file:
        file.write(_header(model))
        file.write(model.triangles.to_bytes(4, "little"))
        for mesh in model.meshes():
            records = partial(_compiled_records if mesh.is_large else _records, mesh)
            file.writelines(in_parallel(records, slabs(len(mesh.faces)), fewest=32))


def _header(model: Model) -> bytes:
    """Return a header with the units, and with the origin if there is one and it fits."""
    words = f"{SIGNATURE}, units: {model.units}, Z up"
    with_origin = words + ", relative to {:.0f} {:.0f} {:.0f}".format(*model.origin)
    fits = any(model.origin) and len(with_origin) <= TEXT_BYTES
    return (with_origin if fits else words).encode().ljust(HEADER_BYTES)


def _records(mesh: Mesh, rows: slice) -> memoryview:
    corners = mesh.corners(rows)
    triangles = np.zeros(len(corners), TRIANGLE)
    triangles["corners"] = corners
    triangles["normal"] = unit(area_vectors(corners))
    return triangles.view(np.uint8).data


def _compiled_records(mesh: Mesh, rows: slice) -> memoryview:
    faces = mesh.faces[rows]
    records = np.empty((len(faces), TRIANGLE.itemsize // 2), "<u2")
    fill_stl(mesh.vertices, faces, records)
    return records.data
