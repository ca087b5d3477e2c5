"""Close T-junctions, where the corners of some faces lie along the edge of another."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from voxelife.geometry.meshes.half_edges import Floats, HalfEdgeMesh, Indices, dots, unit
from voxelife.geometry.meshes.stitching import FOLDED, NEAR

STRAIGHT = 0.9  # the cosine between two edges that are in line is more than this
BATCH = 500_000  # pairs of an edge and a vertex that are compared at once
MOST_PAIRS = 30_000_000


def split_at_junctions(
    surface: HalfEdgeMesh, reach: float, *, is_sheet: bool = False
) -> HalfEdgeMesh:
    """Split each edge at the open vertices that lie within `reach` of it.

    In a sheet only open edges are split, since inner ones may pass close by a window.
    """
    points, beside = _straight_vertices(surface)
    if not len(points):
        return surface
    is_open = np.zeros(len(surface.vertices), bool)
    is_open[surface.tails[surface.uses % 2 == 1]] = True
    is_open[surface.heads[surface.uses % 2 == 1]] = True
    may_split = surface.uses % 2 if is_sheet else is_open[surface.tails] | is_open[surface.heads]
    halves = np.flatnonzero(may_split)
    halves, found, shares = map(
        np.concatenate, zip(*_on_edges(surface, halves, points, reach), strict=True)
    )
    # The rims of two solids that touch or overlap may run together. That is no crack.
    is_crack = dots(surface.arms(halves), surface.arms(beside[found])) < FOLDED
    # An edge that only passes by, as one across the ground does, is not the crack's other side.
    cosines = dots(unit(surface.along(halves)), unit(surface.along(beside[found])))
    is_parallel = np.abs(cosines) > STRAIGHT
    rows = np.flatnonzero(is_parallel & np.isin(found, found[is_crack & is_parallel]))
    stops = defaultdict(list)
    for row in rows[np.argsort(shares[rows])].tolist():
        stops[int(halves[row])].append(int(points[found[row]]))
    faces = np.unique(halves[rows] // 3)
    parts = [
        (*part, int(surface.sources[face]))
        for face in faces.tolist()
        for part in _split(surface.faces[face].tolist(), [stops[3 * face + k] for k in range(3)])
    ]
    if not parts:
        return surface
    table = np.array(parts)
    rest = surface.select(np.delete(np.arange(len(surface.faces)), faces))
    return rest.plus(table[:, :3], table[:, 3])


def _split(corners: list[int], stops: list[list[int]]) -> Iterator[list[int]]:
    """Yield the parts of a triangle that has `stops` along each of its sides."""
    side = next((side for side in range(3) if stops[side]), None)
    if side is None:
        yield corners
        return
    tail, head, apex = corners[side:] + corners[:side]
    along, after, before = stops[side:] + stops[:side]
    for start, end in pairwise([tail, *along, head]):
        yield from _split([start, end, apex], [[], after * (end == head), before * (start == tail)])


def _straight_vertices(surface: HalfEdgeMesh) -> tuple[Indices, Indices]:
    """Return the vertices where open edges meet nearly in line, and one such half-edge at each."""
    halves = np.flatnonzero(surface.uses % 2)
    ends = np.stack([surface.tails[halves], surface.heads[halves]])
    order = np.argsort(ends.ravel())
    points, others, halves = (
        ends.ravel()[order],
        ends[::-1].ravel()[order],
        np.tile(halves, 2)[order],
    )
    ways = unit(surface.vertices[others] - surface.vertices[points])
    is_straight = np.zeros(len(points), bool)
    for step in range(1, 8):
        is_opposite = dots(ways[:-step], ways[step:]) < -STRAIGHT
        is_straight[:-step] |= is_opposite & (points[:-step] == points[step:])
    points, firsts = np.unique(points[is_straight], return_index=True)
    return points, halves[is_straight][firsts]


def _on_edges(
    surface: HalfEdgeMesh, halves: Indices, points: Indices, reach: float
) -> Iterator[tuple[Indices, Indices, Floats]]:
    """Yield half-edges, which of the `points` lie on them, and how far along."""
    from scipy.spatial import KDTree

    starts = surface.vertices[surface.tails[halves]]
    along = surface.along(halves)
    lengths, middles = np.linalg.norm(along, axis=1), starts + along / 2
    tree = KDTree(surface.vertices[points])
    counts = np.asarray(tree.query_ball_point(middles, lengths / 2, return_length=True))
    order = np.argsort(counts)
    order = order[np.cumsum(counts[order]) <= MOST_PAIRS]  # the rest are filled as holes
    for batch in np.split(order, np.flatnonzero(np.diff(np.cumsum(counts[order]) // BATCH)) + 1):
        near = tree.query_ball_point(middles[batch], lengths[batch] / 2)
        found, rows = np.concatenate([[], *near]).astype(int), np.repeat(batch, counts[batch])
        offsets = surface.vertices[points[found]] - starts[rows]
        shares = dots(offsets, along[rows]) / lengths[rows] ** 2
        gaps = np.linalg.norm(offsets - shares[:, None] * along[rows], axis=1)
        is_on = gaps < np.minimum(reach, NEAR * lengths[rows] * np.minimum(shares, 1 - shares))
        is_on &= (points[found, None] != surface.faces[halves[rows] // 3]).all(axis=1)
        yield halves[rows[is_on]], found[is_on], shares[is_on]
