"""Check that a mesh is a valid solid from its triangles alone, as a slicer or Rhino would."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife.core.wording import figure, lengths
from voxelife_exporters.model.mesh import Mesh, slabs
from voxelife_exporters.runtime.progress import task

FAULTS = {
    "open_edges": "with no triangle on the other side",
    "crowded_edges": "shared by more than two triangles",
    "flipped_edges": "between triangles that face opposite ways",
    "pinched_vertices": "where the surface touches itself in a point",
    "flat_triangles": "with no area",
    "crossing_triangles": "that pass through others",
    "misplaced_samples": "where shells overlap, or an inside-out shell lies outside the solid",
}


@dataclass(frozen=True)
class Validity:
    """The measurements of a mesh, and the count of each kind of fault."""

    triangles: int
    size: tuple[float, ...]
    volume: float
    pieces: int
    voids: int
    open_edges: int
    crowded_edges: int
    flipped_edges: int
    pinched_vertices: int
    flat_triangles: int
    crossing_triangles: int
    misplaced_samples: int  # of about two million, spread through its bounding box

    @property
    def valid(self) -> bool:
        return self.volume > 0 and not any(getattr(self, fault) for fault in FAULTS)

    def as_dict(self) -> dict[str, object]:
        return {"valid": self.valid, **asdict(self)}

    def faults(self) -> list[tuple[str, str]]:
        return [
            (fault.replace("_", " ").capitalize(), f"{count:,} {meaning}")
            for fault, meaning in FAULTS.items()
            if (count := getattr(self, fault))
        ]

    def rows(self, units: str = "") -> list[tuple[str, str]]:
        """Return labels and values for display."""
        faults = self.faults()
        answer = "yes" if self.valid else "no" if faults else "no: it is inside out"
        rows = [("Valid solid", answer), *faults, ("Size", lengths(self.size, units))]
        if not self.open_edges and not self.flipped_edges:
            rows += [("Pieces", f"{self.pieces:,}"), ("Voids", f"{self.voids:,}")]
            rows += [("Volume", figure(self.volume) + f" {units}³" * bool(units))]
        return [*rows, ("Triangles", f"{self.triangles:,}")]


def inspect_solid(mesh: Mesh, *, crossings: bool = True) -> Validity:
    """Count the faults of a mesh whose corners are merged by position."""
    with task("Checking edges"):
        count = len(mesh.vertices)
        # Half-edge 3f + k runs from corner k of face f to the next corner.
        tails = mesh.faces.ravel().astype(np.int64)
        heads = np.roll(mesh.faces, -1, axis=1).ravel().astype(np.int64)
        edges = np.minimum(tails, heads) * count + np.maximum(tails, heads)
        order = np.argsort(edges)
        _, firsts, uses = np.unique(edges[order], return_index=True, return_counts=True)
        one, other = order[firsts[uses == 2]], order[firsts[uses == 2] + 1]
        shells = components(count, tails, heads)
        cones, is_flat = _cones(mesh)
        volumes = np.bincount(shells[mesh.faces[:, 0]], cones)
        pinched = _pinched_vertices(tails, one, other)
    crossing = misplaced = 0
    if crossings:
        from voxelife.geometry.meshes.self_intersections import crossing_triangles

        with task("Looking for crossings"):
            crossing = int(crossing_triangles(mesh).sum())
        if len(volumes) > 1 and (uses % 2 == 0).all() and volumes.sum() > 0:
            misplaced = _misplaced_samples(mesh)
    return Validity(
        triangles=len(mesh.faces),
        size=tuple(np.ptp(mesh.bounds(), axis=0).tolist()),
        volume=float(volumes.sum()),
        pieces=int((volumes > 0).sum()),
        voids=int((volumes < 0).sum()),
        open_edges=int((uses % 2).sum()),
        crowded_edges=int((uses > 2).sum()),
        flipped_edges=int((tails[one] == tails[other]).sum()),
        pinched_vertices=pinched,
        flat_triangles=int(is_flat.sum()),
        crossing_triangles=crossing,
        misplaced_samples=misplaced,
    )


def _misplaced_samples(mesh: Mesh) -> int:
    from voxelife.geometry.meshes.signed_distance import SampleGrid, Sampler

    spans = np.ptp(mesh.bounds(), axis=0)
    grid = SampleGrid.around(mesh.bounds(), max(np.cbrt(spans.prod() / 2e6), spans.max() / 1000))
    windings = Sampler(mesh, grid).windings()
    return int(((windings < 0) | (windings > 1)).sum())


def _cones(mesh: Mesh) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return each face's signed volume and whether it has no area, in double precision."""
    cones, is_flat = np.empty(len(mesh.faces)), np.empty(len(mesh.faces), bool)
    for rows in slabs(len(mesh.faces)):
        a, b, c = (mesh.corners(rows).astype(np.float64) - mesh.vertices[0]).transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        cones[rows], is_flat[rows] = (a * normals).sum(axis=1) / 6, ~normals.any(axis=1)
    return cones, is_flat


def _pinched_vertices(
    tails: NDArray[np.int64], one: NDArray[np.intp], other: NDArray[np.intp]
) -> int:
    """Count the vertices whose faces, joined across paired half-edges, form several fans."""
    ends = [np.stack([half, half + np.where(half % 3 == 2, -2, 1)]) for half in (one, other)]
    facing = np.where(tails[one] == tails[other], ends[1], ends[1][::-1])
    fans = components(len(tails), ends[0].ravel(), facing.ravel())
    return int((np.bincount(tails[np.unique(fans, return_index=True)[1]]) > 1).sum())
