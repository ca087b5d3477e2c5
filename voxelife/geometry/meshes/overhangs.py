"""Find the places where a printed mesh has no support under it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife_exporters.model.mesh import Mesh, area_vectors, slabs

ON_BED = 1e-4  # of the mesh's height
LEEWAY = 1e-4  # a face drawn exactly at the limit is within it


class Overhangs(NamedTuple):
    faces: NDArray[np.bool_]
    area: float
    share: float  # of the surface that is off the bed


def on_bed(mesh: Mesh) -> NDArray[np.bool_]:
    """Return which vertices touch the print bed."""
    heights = mesh.vertices[:, 2]
    return np.asarray(heights <= heights.min() + ON_BED * np.ptp(heights))


def overhangs(mesh: Mesh, degrees: float) -> Overhangs:
    """Return the faces that lean out more than `degrees` from the vertical."""
    grounded, sine = on_bed(mesh), np.sin(np.radians(degrees)) + LEEWAY
    steep, areas = np.empty(len(mesh.faces), bool), np.empty(len(mesh.faces))
    for rows in slabs(len(mesh.faces)):
        vectors = area_vectors(mesh.corners(rows)).astype(np.float64)
        off_bed = ~grounded[mesh.faces[rows]].all(axis=1)
        areas[rows] = np.linalg.norm(vectors, axis=1) / 2 * off_bed
        steep[rows] = off_bed & (-vectors[:, 2] > 2 * areas[rows] * sine)
    area = float(areas[steep].sum())
    return Overhangs(steep, area, area / max(float(areas.sum()), 1e-300))


def mid_air_starts(mesh: Mesh) -> NDArray[np.intp]:
    """Return one vertex of each underside that is a local minimum and is not on the bed."""
    heights = mesh.vertices[:, 2]
    tails, heads = mesh.faces.ravel(), np.roll(mesh.faces, -1, axis=1).ravel()
    level = heights[tails] == heights[heads]
    flats = components(len(heights), tails[level], heads[level])
    is_start = np.ones(flats.max() + 1, bool)
    is_start[flats[tails[heights[heads] < heights[tails]]]] = False
    is_start[flats[on_bed(mesh)]] = False
    # The bottom of a pit is also a local minimum. The faces around either make a cone that opens
    # upward, and the sign of its solid angle says whether it holds the solid or the air.
    corners = np.flatnonzero(is_start[flats[tails]])
    ends = heads[corners], np.roll(mesh.faces, 1, axis=1).ravel()[corners]
    edges = mesh.vertices[np.array(ends)].astype(np.float64) - mesh.vertices[tails[corners]]
    a, b = edges / np.maximum(np.linalg.norm(edges, axis=2, keepdims=True), 1e-300)
    angles = np.arctan2(np.cross(a, b)[:, 2], 1 + a[:, 2] + b[:, 2] + (a * b).sum(axis=1))
    is_start &= np.bincount(flats[tails[corners]], angles, len(is_start)) < 0
    return np.asarray(np.unique(flats, return_index=True)[1][is_start])
