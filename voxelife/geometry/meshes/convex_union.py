"""The union of many convex solids, found by following its edges from corner to corner.

A general boolean rebuilds the whole mesh at each step. Here only the edges that show are ever made.
The planes must be in general position: no four may meet in a point of the union's surface.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import find
from voxelife_exporters.model.mesh import slabs
from voxelife_exporters.model.vectors import Point, cross, dot, point
from voxelife_exporters.runtime.native import native
from voxelife_exporters.runtime.progress import task
from voxelife_exporters.runtime.threads import in_parallel

if TYPE_CHECKING:
    from manifold3d import Manifold

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

PARALLEL = 1e-24  # the squared sine between two planes that never meet
LINES = 8192  # traced in one call of the kernel
FACES = 256  # triangulated at once; more would slow the search for holes


class Solids(NamedTuple):
    planes: Floats  # (n, 4): a unit normal that points outward, and the distance along it
    owners: Indices  # the solid of each plane
    firsts: Indices  # where each solid's planes start
    boxes: Floats  # (solids, 2, 3): lowest and highest corners
    near: NDArray[np.int32]  # for each solid in turn, those whose boxes meet its own
    near_firsts: Indices  # where each solid's list starts


def convex_union(groups: Sequence[Floats], boxes: Floats) -> "Manifold | None":
    """Return the union, or None if four planes meet. Voids may be filled.

    Each group is (solids, planes, 4), as in `Solids`. `boxes` enclose the solids of all groups.
    """
    from manifold3d import Manifold, Mesh

    counts = np.concatenate([np.full(len(group), group.shape[1]) for group in groups])
    planes = np.vstack([group.reshape(-1, 4) for group in groups])
    owners, firsts = np.arange(len(counts)).repeat(counts), np.append(0, counts.cumsum())
    solids = Solids(planes, owners, firsts, boxes, *_neighbours(boxes))
    own = [
        (firsts[:-1][counts == count, None, None] + np.transpose(np.triu_indices(count, 1)))
        for count in np.unique(counts)
    ]
    edges, ends = _edges(solids, np.vstack([pairs.reshape(-1, 2) for pairs in own]))
    # A vertex is named by its three planes, so rounding never has to decide which are the same.
    triples = np.sort(edges[:, [[0, 1, 2], [0, 1, 3]]].reshape(-1, 3), axis=1)
    names = np.ravel_multi_index(tuple(triples.T), (len(planes),) * 3)
    _, sources, corners = np.unique(names, return_index=True, return_inverse=True)
    corners = corners.reshape(-1, 2)
    faces, tails, heads = edges[:, :2].ravel(), corners.ravel(), corners[:, ::-1].ravel()
    leaving, arriving = faces * len(sources) + tails, faces * len(sources) + heads
    order = np.argsort(leaving)
    following = find(leaving[order], arriving[order])
    if not np.array_equal(np.sort(following), np.arange(len(order))):
        return None
    walk, loops = np.empty((2, len(order)), np.int64)
    _walk(following, walk, loops)
    vertices, walk = ends.reshape(-1, 3)[sources], order[walk]
    triangles = _triangles(vertices, planes[:, :3], faces[walk], loops, tails[walk])
    # Given single precision, manifold3d collapses the edges that are too short for it.
    return Manifold(Mesh(vertices.astype(np.float32), triangles.astype(np.uint32)))


def boxes_meet(boxes: Floats, others: Floats) -> NDArray[np.bool_]:
    """Return which of `boxes` meets which of `others`. Each is a lowest and a highest corner."""
    meet = np.ones((len(boxes), len(others)), bool)
    for (low, high), (lows, highs) in zip(boxes.T, others.T.copy(), strict=True):
        meet &= (low[:, None] <= highs) & (lows <= high[:, None])
    return meet


def _neighbours(boxes: Floats) -> tuple[NDArray[np.int32], Indices]:
    near, counts = [], [np.zeros(1, np.int64)]
    for rows in slabs(len(boxes), 512):
        meet = boxes_meet(boxes[rows], boxes)
        near.append((np.flatnonzero(meet) % len(boxes)).astype(np.int32))
        counts.append(np.count_nonzero(meet, axis=1))
    return np.concatenate(near), np.concatenate(counts).cumsum()


def _edges(solids: Solids, lines: Indices) -> tuple[Indices, Floats]:
    """Return the edges on these pairs of planes and all that they lead to, as `_trace` does."""

    def traced(lines: Indices, room: int = 2 * LINES) -> tuple[Indices, Floats]:
        edges, ends = np.empty((room, 4), np.int64), np.empty((room, 2, 3))
        count = _trace(*solids, lines, np.empty((len(solids.boxes) + 1, 4)), edges, ends)
        return traced(lines, count) if count > room else (edges[:count].copy(), ends[:count].copy())

    found: list[tuple[Indices, Floats]] = []
    seen, size = np.empty(0, np.int64), len(solids.planes)
    with task("Fusing solids") as advance:
        while len(lines):
            before = len(found)
            for part in in_parallel(traced, [lines[rows] for rows in slabs(len(lines), LINES)], 2):
                found.append(part)
                advance(1)
            edges = np.vstack([edges for edges, _ in found[before:]])
            one, other = edges[:, [0, 1, 0, 1]], edges[:, [2, 2, 3, 3]]
            keys = np.minimum(one, other) * size + np.maximum(one, other)
            keys = np.sort(keys[solids.owners[one] != solids.owners[other]])
            keys = keys[(np.diff(keys, prepend=-1) > 0) & (find(seen, keys) < 0)]
            seen = np.insert(seen, np.searchsorted(seen, keys), keys)
            lines = np.column_stack(np.divmod(keys, size))
    return np.vstack([edges for edges, _ in found]), np.vstack([ends for _, ends in found])


@native
def _trace(
    planes: Floats,
    owners: Indices,
    firsts: Indices,
    boxes: Floats,
    near: NDArray[np.int32],
    near_firsts: Indices,
    lines: Indices,
    covers: Floats,
    edges: Indices,
    ends: Floats,
) -> int:
    """Find the parts of each line that lie on both its solids and in no other. Return their count.

    A row of `edges` holds the planes on the left, on the right, at the start and at the end.
    `covers` is room for the spans that other solids hide. Its first row is all beyond the end.
    """
    count = 0
    for line in range(len(lines)):
        left, right = lines[line, 0], lines[line, 1]
        one, other = owners[left], owners[right]
        origin, along = _line(planes, left, right)
        if dot(along, along) < PARALLEL:
            continue
        if one != other:  # the edge is concave
            left, right = right, left
        span = -np.inf, np.inf, -1, -1
        for solid in (one, other):
            span = _clip(planes, firsts[solid], firsts[solid + 1], left, right, origin, along, span)
        start, end, first, last = span
        if start >= end:
            continue
        a, b = _at(origin, along, start), _at(origin, along, end)
        covers[0, 0], covers[0, 1], covers[0, 2] = end, np.inf, last
        covered = 1
        for solid in near[near_firsts[one] : near_firsts[one + 1]]:
            apart = (solid == one) | (solid == other)
            for axis in range(3):
                apart |= boxes[solid, 0, axis] > max(a[axis], b[axis])
                apart |= boxes[solid, 1, axis] < min(a[axis], b[axis])
            if apart:
                continue
            span = start, end, first, last
            cover = _clip(planes, firsts[solid], firsts[solid + 1], -1, -1, origin, along, span)
            if cover[0] < cover[1]:
                covers[covered, 0], covers[covered, 1] = cover[:2]
                covers[covered, 2], covers[covered, 3] = cover[2:]
                covered += 1
                if cover[0] == start and cover[1] == end:
                    start = end
                    break
        while start < end:
            nearest = 0
            for n in range(1, covered):
                if covers[n, 1] > start and covers[n, 0] < covers[nearest, 0]:
                    nearest = n
            if start < covers[nearest, 0]:
                if count < len(edges):
                    edges[count, 0], edges[count, 1] = left, right
                    edges[count, 2], edges[count, 3] = first, covers[nearest, 2]
                    for axis in range(3):
                        ends[count, 0, axis] = origin[axis] + start * along[axis]
                        ends[count, 1, axis] = origin[axis] + covers[nearest, 0] * along[axis]
                count += 1
            start, first = covers[nearest, 1], int(covers[nearest, 3])
    return count


def _line(planes: Floats, left: int, right: int) -> tuple[Point, Point]:
    """Return a point where two planes meet, and the direction of that line."""
    u, v = point(planes, left), point(planes, right)
    along = cross(u, v)
    size = max(dot(along, along), PARALLEL)
    origin = _at((0.0, 0.0, 0.0), cross(v, along), planes[left, 3] / size)
    return _at(origin, cross(along, u), planes[right, 3] / size), along


def _at(origin: Point, along: Point, time: float) -> Point:
    return origin[0] + time * along[0], origin[1] + time * along[1], origin[2] + time * along[2]


def _clip(
    planes: Floats,
    low: int,
    high: int,
    left: int,
    right: int,
    origin: Point,
    along: Point,
    span: tuple[float, float, int, int],
) -> tuple[float, float, int, int]:
    """Narrow a line's start, end and their planes to the inside of a range of planes, less two."""
    start, end, first, last = span
    for plane in range(low, high):
        if plane in (left, right):
            continue
        normal = point(planes, plane)
        depth, speed = planes[plane, 3] - dot(normal, origin), dot(normal, along)
        if speed == 0:
            end = end if depth > 0 else -np.inf
        elif speed > 0 and depth / speed < end:
            end, last = depth / speed, plane
        elif speed < 0 and depth / speed > start:
            start, first = depth / speed, plane
        if start >= end:
            break
    return start, end, first, last


@native
def _walk(following: Indices, walk: Indices, loops: Indices) -> None:
    """List a permutation's cycles in `walk`. `loops` gets the first member of the cycle of each."""
    length = 0
    for start in range(len(following)):
        here = start
        while following[here] >= 0:
            walk[length], loops[length], length = here, start, length + 1
            following[here], here = -1, following[here]


def _triangles(
    vertices: Floats, normals: Floats, faces: Indices, loops: Indices, corners: Indices
) -> Indices:
    """Triangulate loops of corners. `faces` and `loops` number those of each corner, in order."""
    from manifold3d import triangulate

    across = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    axes = np.stack([across, np.cross(normals, across)], axis=1)
    flat = np.einsum("nak,nk->na", axes[faces], vertices[corners])
    places = np.diff(faces, prepend=-1).astype(bool).cumsum() - 1
    triangles = []
    for low, high in pairwise([*np.flatnonzero(np.diff(places // FACES, prepend=-1)), len(faces)]):
        # The faces are laid side by side in one plane, since a call for each would be slow.
        laid = flat[low:high] + np.outer(places[low:high] % FACES, [0, 2 * np.ptp(flat[low:high])])
        cuts = np.flatnonzero(np.diff(loops[low:high], prepend=-1, append=-1)).tolist()
        outlines = [laid[start:stop] for start, stop in pairwise(cuts)]
        triangles.append(corners[low:high][triangulate(outlines, allow_convex=False)])
    return np.vstack(triangles)
