"""The buildings around a site. Survey coordinates need double precision until they are local."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife.core.embedded import Embedded
from voxelife.core.errors import InputError, SizeError
from voxelife.core.limits import require_within
from voxelife.core.reading import reading
from voxelife.core.units import FileUnits
from voxelife.core.wording import figure
from voxelife.geometry.meshes.files import read_mesh_file, triangles_in_obj
from voxelife.housing.site.coordinates import FARTHEST, SLACK, Corners, metres
from voxelife_exporters.model import Units
from voxelife_exporters.model.mesh import Mesh

MeshSource = str | Embedded[NDArray[np.float64]]  # OBJ text, or the corners of triangles

MAX_TRIANGLES = 500_000
COUNTED = "triangles of neighbours"


def embedded(
    source: MeshSource | Path, units: Units, file_units: FileUnits | None = None
) -> MeshSource:
    """Return the mesh in `units`, in a form that can be embedded in a recipe."""
    if not isinstance(source, Path):
        triangles_of(source)
        return source
    file = read_mesh_file(source, MAX_TRIANGLES, COUNTED, file_units=file_units)
    return embedded_triangles(file.triangles(units))


def embedded_triangles(triangles: NDArray[np.float64]) -> MeshSource:
    return Embedded(_within_limits(triangles), _obj_text)


def _obj_text(triangles: NDArray[np.float64]) -> str:
    points, faces = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    lines = [f"v {x} {y} {z}\n" for x, y, z in points.tolist()]
    return "".join(lines + [f"f {a} {b} {c}\n" for a, b, c in (faces.reshape(-1, 3) + 1).tolist()])


def local_mesh(obj: MeshSource, origin: tuple[float, float, float]) -> Mesh:
    """Return the neighbours' mesh, relative to `origin`."""
    corners = triangles_of(obj).reshape(-1, 3) - origin
    faces = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    return Mesh(corners.astype(np.float32), faces, faceted=True)


def require_near(obj: MeshSource, corners: Corners, units: Units) -> None:
    """Raise if the neighbours are so far from the outline that their coordinates must differ."""
    plans, outline = triangles_of(obj)[..., :2], np.array(corners)
    gaps = np.maximum(plans.min(axis=1) - outline.max(axis=0), outline.min(axis=0) - plans.max(1))
    if (gap := float(np.hypot(*gaps.clip(0).T).min())) > metres(FARTHEST, units):
        raise SizeError(
            f"the nearest of site.neighbours is {gap:,.0f} {units} from the site; "
            "give the mesh in the outline's coordinates"
        )


def neighbour_notes(
    obj: MeshSource, rings: Sequence[Corners], ground: float, units: Units
) -> list[str]:
    """Return notes if the neighbours stand on the site itself, or are not at its level."""
    import shapely

    triangles, slack = triangles_of(obj), metres(SLACK, units)
    heights = triangles[..., 2] - ground
    standing = triangles[heights.max(axis=1) > slack, :, :2]
    land = shapely.Polygon(rings[0], rings[1:]).buffer(-slack)
    shapely.prepare(land)
    notes = []
    if shapely.intersects(land, shapely.convex_hull(shapely.linestrings(standing))).any():
        notes.append(
            "site.neighbours stands on the site itself; it casts shade there, but the building "
            "does not avoid it, so move it or put its land in site.holes"
        )
    if not len(standing) or heights.min() > 10 * slack:
        low, high = (figure(z + ground) for z in (heights.min(), heights.max()))
        notes.append(
            f"site.neighbours lies between levels {low} and {high} {units}, but the site is at "
            f"{figure(ground)}; set site.level to move the building, or site.ground to move them"
        )
    return notes


def count_blocks(obj: MeshSource) -> int:
    """Return the number of connected components. Buildings that share a corner are one."""
    corners = triangles_of(obj).reshape(-1, 3)
    order = np.lexsort(corners.T)
    is_same = (corners[order[1:]] == corners[order[:-1]]).all(axis=1)
    faces = order // 3
    return len(np.unique(components(len(order) // 3, faces[1:][is_same], faces[:-1][is_same])))


def triangles_of(obj: MeshSource) -> NDArray[np.float64]:
    return obj.value if isinstance(obj, Embedded) else _parsed(obj)


@lru_cache(maxsize=1)
def _parsed(text: str) -> NDArray[np.float64]:
    with reading("site.neighbours"):
        return _within_limits(triangles_in_obj(text))


def _within_limits(triangles: NDArray[np.float64]) -> NDArray[np.float64]:
    require_within(len(triangles), MAX_TRIANGLES, COUNTED, "use plain blocks")
    if np.abs(triangles).max() >= 1e11:
        raise InputError("the neighbours' mesh has a coordinate past the limit of 1e11")
    return triangles
