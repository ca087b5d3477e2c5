"""One closed loop through every cell of a piece.

Each cell is split into 2×2×2 points (2×2 within a layer) with a loop of its own through them.
Along a spanning tree of the piece, neighbours replace two facing edges with two edges between
the cells, which merges their loops.
"""

from collections import deque
from functools import cache
from itertools import pairwise, permutations, product

import numpy as np

from voxelife.core.limits import require_within
from voxelife.core.stack import Stack
from voxelife.forms.path.paths import Paths
from voxelife_exporters.runtime.progress import track

Edge = tuple[int, int]  # two corners of a cell; a corner's bits are its z, y and x
Face = tuple[int, int]  # the bit of its axis, and that bit's value on it

MAX_CELLS = 250_000


def loops(stack: Stack, *, within_layers: bool) -> Paths:
    """Return a loop for each face-connected piece, or for each island of each layer."""
    require_within(len(stack), MAX_CELLS, "cells on a loop", "use fewer cells")
    corners = 4 if within_layers else 8
    beside = {face: stack.neighbours(_step(face)).tolist() for face in _faces(corners)}
    links: list[list[int]] = [[] for _ in range(len(stack) * corners)]
    reached = [False] * len(stack)
    indices: list[int] = []
    starts = [0]
    for root in track(range(len(stack)), "Tracing loops", len(stack)):
        if not reached[root]:
            _splice(root, corners, beside, reached, links)
            indices += _walk(links, root * corners)
            starts.append(len(indices))
    offsets = (np.arange(corners)[:, None] >> [2, 1, 0] & 1) / 2 - 0.25
    offsets[:, 0] *= not within_layers
    points = (stack.cells[:, None] + offsets).reshape(-1, 3)
    return Paths(points, np.array(indices), np.array(starts))


def _splice(
    root: int,
    corners: int,
    beside: dict[Face, list[int]],
    reached: list[bool],
    links: list[list[int]],
) -> None:
    """Link the points of all cells that can be reached from `root`."""

    def link(one: int, other: int) -> None:
        links[one].append(other)
        links[other].append(one)

    reached[root] = True
    queue = deque([(root, (1, 0), (0, 2), False)])
    while queue:
        cell, entry, taken, is_spliced = queue.popleft()
        loop, offers = _plan(corners, entry, taken)
        kept = set(loop) - ({taken} if is_spliced else set())
        for (axis, side), (a, b) in offers.items():
            other = beside[axis, side][cell]
            if other >= 0 and not reached[other]:
                reached[other] = True
                kept.remove((a, b))
                for corner in (a, b):
                    link(cell * corners + corner, other * corners + (corner ^ axis))
                queue.append((other, (axis, side ^ axis), (a ^ axis, b ^ axis), True))
        for a, b in kept:
            link(cell * corners + a, cell * corners + b)


def _walk(links: list[list[int]], start: int) -> list[int]:
    route = [start, min(links[start])]
    while route[-1] != start:
        route.append(sum(links[route[-1]]) - route[-2])
    return route


@cache
def _plan(corners: int, entry: Face, taken: Edge) -> tuple[list[Edge], dict[Face, Edge]]:
    """Return a cell's loop, and the edge at which to splice on each face: `taken` on `entry`."""
    faces = _faces(corners)
    for loop in _cell_loops(corners):
        options = [
            [e for e in loop if _lies_on(e, face) and (e == taken) == (face == entry)]
            for face in faces
        ]
        for edges in product(*options):
            if len(set(edges)) == len(faces):
                return loop, dict(zip(faces, edges, strict=True))
    raise AssertionError("every side of a cell lies on a loop that serves all its faces")


@cache
def _cell_loops(corners: int) -> list[list[Edge]]:
    routes = ([0, *rest, 0] for rest in permutations(range(1, corners)))
    loops = ([(min(a, b), max(a, b)) for a, b in pairwise(r)] for r in routes)
    return [loop for loop in loops if all((a ^ b).bit_count() == 1 for a, b in loop)]


def _faces(corners: int) -> list[Face]:
    return [(axis, side) for axis in (1, 2, 4) if axis < corners for side in (0, axis)]


def _lies_on(edge: Edge, face: Face) -> bool:
    return all(corner & face[0] == face[1] for corner in edge)


def _step(face: Face) -> tuple[int, int, int]:
    axis, way = face[0], 1 if face[1] else -1
    return way * (axis == 4), way * (axis == 2), way * (axis == 1)
