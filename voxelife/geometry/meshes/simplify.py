"""Reduce the triangles of a solid, so that it stays valid and keeps every piece and void.

Edge collapses never change the topology, but they can push one surface through or past another. So
the mesh is checked after each stage. The collapses that led to a fault are undone, and their
vertices are held for the rest of the stage.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Labels
from voxelife.geometry.meshes import edge_collapse
from voxelife.geometry.meshes.booleans import as_solid
from voxelife.geometry.meshes.edge_collapse import (
    Faces,
    Flags,
    Quadrics,
    Vertices,
    choose_collapses,
    edge_costs,
)
from voxelife.geometry.meshes.fans import faces_around_vertices
from voxelife.geometry.meshes.landmarks import Landmarks
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.overhangs import mid_air_starts
from voxelife.geometry.meshes.self_intersections import TOLERANCE_SHARE, crossing_triangles
from voxelife.geometry.meshes.shells import label_shells, select_vertices, shell_volumes
from voxelife_exporters.model.mesh import Mesh, area_vectors, joined, unit
from voxelife_exporters.runtime.progress import Advance, task

STAGE = 0.4  # the share of the triangles that one stage aims to leave
STALLED = 0.002  # a round that removes less than this share has run out of cheap edges
NEAR = 16  # vertices that are fixed around each vertex of a misplaced shell
ANY_OVERHANG = 2.0  # no sine is this large
NO_LANDMARKS = Landmarks.of(np.empty((0, 3)), 1.0)


@dataclass(frozen=True)
class SimplifyTarget:
    triangles: int
    error: float  # the largest allowed, as a sum of squared distances
    overhang: float  # the sine of the angle past which no area may be added
    landmarks: Landmarks
    advance: Advance  # reports progress


class CollapseSet(NamedTuple):
    """Collapses that share no face. The second end of each edge is merged into the first."""

    edges: Faces  # (n, 2)
    meetings: Vertices

    def select(self, which: Flags) -> "CollapseSet":
        return CollapseSet(self.edges[which], self.meetings[which])


class WorkingMesh:
    """A partly simplified mesh, which is changed in place. Merged vertices stay, unused."""

    def __init__(self, mesh: Mesh, quadrics: Quadrics, grounded: Flags) -> None:
        self.mesh = Mesh(mesh.vertices.copy(), mesh.faces)
        self.quadrics = quadrics.copy()
        self.grounded = grounded.copy()  # on the flat underside
        self.merged_into = np.arange(len(grounded), dtype=np.int32)
        self.rounds: list[CollapseSet] = []

    def collapse(self, collapses: CollapseSet) -> None:
        stays, goes = collapses.edges.T
        self.mesh.vertices[stays] = collapses.meetings
        self.quadrics[stays] += self.quadrics[goes]
        self.grounded[stays] |= self.grounded[goes]
        self.merged_into[goes] = stays
        self.merged_into = self.merged_into.take(self.merged_into)
        faces = self.merged_into.take(self.mesh.faces)
        a, b, c = faces.T
        self.mesh = replace(self.mesh, faces=faces.compress((a != b) & (b != c) & (c != a), axis=0))
        self.rounds.append(collapses)

    def replay(self, rounds: list[CollapseSet], held: Flags) -> None:
        """Repeat earlier collapses, but not those of `held` vertices, or any that relied on them.

        A collapse that is kept finds the same faces around it as before, so it needs no new check.
        """
        changed = held.copy()
        for collapses in rounds:
            stays, goes = collapses.edges.T
            is_dropped = changed[stays] | changed[goes]
            ends = np.zeros_like(held)
            ends[collapses.edges[is_dropped]] = True
            changed |= _with_neighbours(ends, self.mesh)
            self.collapse(collapses.select(~is_dropped))

    def compacted(self) -> tuple[Mesh, Flags, NDArray[np.int32]]:
        """Return the mesh without unused vertices, which are kept, and what each has become."""
        kept = self.merged_into == np.arange(len(self.merged_into))
        numbers = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        mesh = Mesh(self.mesh.vertices[kept], numbers.take(self.mesh.faces))
        return mesh, kept, numbers.take(self.merged_into)


def simplify_meshes(
    meshes: list[Mesh],
    triangles: int | None,
    tolerance: float | None,
    overhang: float | None,
    landmarks: Landmarks = NO_LANDMARKS,
) -> list[Mesh]:
    """Reduce the meshes to `triangles` in total, or as far as `tolerance` allows.

    No mesh will cross another, or pass over one of the `landmarks`. With an `overhang` in degrees,
    they need no more support than before.
    """
    mesh = joined(meshes)
    sources = np.repeat(np.arange(len(meshes)), [len(each.vertices) for each in meshes])
    rounding = TOLERANCE_SHARE * float(np.abs(mesh.bounds()).max())
    slack = np.inf if tolerance is None else float(max(tolerance, rounding))
    error = slack * slack  # unlike a power, this cannot overflow
    sine = ANY_OVERHANG if overhang is None else float(np.sin(np.radians(overhang)))
    quadrics = edge_collapse.quadrics_of(mesh.vertices, mesh.faces)
    grounded = mesh.vertices[:, 2] == mesh.vertices[:, 2].min()
    with task("Simplifying", len(mesh.faces) - triangles if triangles else None) as advance:
        while (before := len(mesh.faces)) > (triangles or 0):
            fewer = max(triangles or 0, int(STAGE * before))
            goal = SimplifyTarget(fewer, error, sine, landmarks, advance)
            draft = _run_stage(mesh, quadrics, grounded, goal)
            mesh, kept, _ = draft.compacted()
            quadrics, grounded, sources = draft.quadrics[kept], draft.grounded[kept], sources[kept]
            advance(before - len(mesh.faces))
            if before - len(mesh.faces) <= STALLED * before:
                break
    return [
        Mesh(*select_vertices(mesh.vertices, mesh.faces, sources == n), faceted=each.faceted)
        for n, each in enumerate(meshes)
    ]


def _run_stage(
    start: Mesh, quadrics: Quadrics, grounded: Flags, goal: SimplifyTarget
) -> WorkingMesh:
    held, rounds = np.zeros(len(start.vertices), bool), list[CollapseSet]()
    while True:
        draft = WorkingMesh(start, quadrics, grounded)
        draft.replay(rounds, held)
        _collapse_edges(draft, held, goal)
        mesh, _, merged_into = draft.compacted()
        faulty = _faulty_vertices(mesh, start, merged_into, goal)[merged_into]
        if not (faulty & ~held).any():
            return draft
        held, rounds = held | faulty, draft.rounds


def _collapse_edges(draft: WorkingMesh, held: Flags, goal: SimplifyTarget) -> None:
    share = 0.3  # of the edges, cheapest first, that a round may use
    while (before := len(draft.mesh.faces)) > goal.triangles:
        draft.collapse(_next_round(draft, held, goal, share))
        goal.advance(0)  # some may be undone, so nothing counts as done yet
        if before - len(draft.mesh.faces) <= STALLED * before:
            if share == 1 and before == len(draft.mesh.faces):
                break
            share = 1


def _next_round(draft: WorkingMesh, held: Flags, goal: SimplifyTarget, share: float) -> CollapseSet:
    mesh, corners = draft.mesh, draft.mesh.faces.ravel()
    edges = np.column_stack([corners, np.roll(mesh.faces, -1, axis=1).ravel()])
    edges = edges.compress(edges[:, 0] < edges[:, 1], axis=0)
    if held.any():
        edges = edges.compress(~(held[edges[:, 0]] | held[edges[:, 1]]), axis=0)
    errors, ranks, meetings = edge_costs(mesh.vertices, edges, draft.quadrics, draft.grounded)
    most = (len(mesh.faces) - goal.triangles + 1) // 2
    queue = np.flatnonzero(errors <= goal.error)
    queue = queue[_lowest(ranks[queue], int(share * len(edges)) + 1)]
    tried = CollapseSet(edges.take(queue, axis=0), meetings.take(queue, axis=0))
    surface = mesh.vertices, mesh.faces, *faces_around_vertices(mesh)
    return tried.select(choose_collapses(*surface, *tried, most, goal.overhang, goal.landmarks))


def _lowest(values: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    """Return the first `count` indices of a stable sort, without sorting the rest."""
    limit = np.partition(values, count - 1)[count - 1] if count < len(values) else np.inf
    low = np.flatnonzero(values <= limit)
    return low[np.argsort(values[low], kind="stable")[:count]]


def _faulty_vertices(
    mesh: Mesh, earlier: Mesh, merged_into: NDArray[np.int32], goal: SimplifyTarget
) -> Flags:
    """Return which vertices are part of a fault, or next to one."""
    faulty = np.zeros(len(mesh.vertices), bool)
    faulty[mesh.faces[crossing_triangles(mesh)]] = True
    places = merged_by_position(mesh.vertices, np.arange(len(faulty), dtype=np.int32)).faces
    faulty |= np.bincount(places)[places] > 1
    shells, earlier_shells = (label_shells(len(m.vertices), m.faces) for m in (mesh, earlier))
    signs = np.sign(shell_volumes(mesh, shells))[shells[merged_into]]
    earlier_signs = np.sign(shell_volumes(earlier, earlier_shells))[earlier_shells]
    faulty[merged_into[signs != earlier_signs]] = True
    if shells.any():
        faulty[merged_into[_near_misplaced_shells(mesh, shells, earlier)]] = True
    if goal.overhang < ANY_OVERHANG:
        faulty[mid_air_starts(mesh)] = True
    return _with_neighbours(faulty, mesh)


def _with_neighbours(vertices: Flags, mesh: Mesh) -> Flags:
    """Mark these vertices, and all that share a face with one."""
    marked, (a, b, c) = vertices.copy(), vertices.take(mesh.faces).T
    marked[mesh.faces[a | b | c]] = True
    return marked


def _near_misplaced_shells(mesh: Mesh, shells: Labels, earlier: Mesh) -> NDArray[np.intp]:
    """Return the `earlier` vertices near each shell that is now on the wrong side of another."""
    from scipy.spatial import KDTree

    corners, shell = mesh.corners(), shells[mesh.faces[:, 0]]
    normals = area_vectors(corners)
    order = np.argsort(-np.vecdot(normals, normals))
    largest = order[np.unique(shell[order], return_index=True)[1]]
    depth = 4 * TOLERANCE_SHARE * np.abs(mesh.bounds()).max()
    within = corners[largest].mean(axis=1, dtype=np.float64) - depth * unit(normals[largest])
    misplaced = np.array(as_solid(mesh).winding_number(within)) != 1
    if not misplaced.any():
        return np.empty(0, np.intp)
    tree = KDTree(earlier.vertices)
    return np.ravel(tree.query(mesh.vertices[misplaced[shells]], min(NEAR, tree.n))[1])
