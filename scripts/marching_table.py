"""Derive the marching cubes table from one rule: corners that are inside always join.

    python scripts/marching_table.py

rewrites voxelife/forms/isosurface/cases.txt. In each cube the solid is the convex hull of its
inside corners and of the midpoints of its cut edges.
"""

from functools import cache
from itertools import product

from voxelife.forms.isosurface.cases import CORNERS, EDGES, TABLE_FILE, Corner

Edge = tuple[Corner, Corner]  # its inside end, then its outside end
Triangle = tuple[Edge, Edge, Edge]


def table_text() -> str:
    """Return the text of the table's file."""
    lines = []
    for case in range(256):
        triangles = _triangles({corner for i, corner in enumerate(CORNERS) if case >> i & 1})
        words = ("".join(f"{EDGES.index((_axis(e), *min(e))):x}" for e in t) for t in triangles)
        lines.append(" ".join([str(case), *words]) + "\n")
    return "".join(lines)


def _triangles(inside: set[Corner]) -> list[Triangle]:
    loops = _loops(inside)
    if len(inside) == 2 and len(loops) == 2:
        return _tube(*loops)
    return [triangle for loop in loops for triangle in _best_triangulation(tuple(loop))[1]]


def _loops(inside: set[Corner]) -> list[list[Edge]]:
    """Return the closed outlines of the surface on the cube's faces."""
    following: dict[Edge, Edge] = {}
    for ring in _faces():
        for i in range(4):
            if ring[i - 1] in inside and ring[i] not in inside:
                # Cut off this stretch of outside corners, and no other.
                last = next(j % 4 for j in range(i, i + 3) if ring[(j + 1) % 4] in inside)
                following[ring[(last + 1) % 4], ring[last]] = ring[i - 1], ring[i]
    loops = []
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        loops.append(loop)
    return loops


@cache
def _faces() -> list[list[Corner]]:
    """Return the corners of each face, anticlockwise from outside."""
    faces = []
    for axis, side in product(range(3), (0, 1)):
        ring = [(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)]
        faces.append([c[3 - axis :] + c[: 3 - axis] for c in (ring if side else ring[::-1])])
    return faces


@cache
def _best_triangulation(loop: tuple[Edge, ...]) -> tuple[int, list[Triangle]]:
    """Return a measure of the largest volume that triangles across `loop` enclose, and them."""
    if len(loop) < 3:
        return 0, []
    choices = []
    for k in range(1, len(loop) - 1):
        left, before = _best_triangulation(loop[: k + 1])
        right, after = _best_triangulation(loop[k:])
        triangle = loop[0], loop[k], loop[-1]
        choices.append((left + right + _cone_volume(triangle), [*before, triangle, *after]))
    return max(choices, key=lambda choice: choice[0])


@cache
def _cone_volume(triangle: Triangle) -> int:
    (a, b, c), (d, e, f), (g, h, i) = (map(sum, zip(*edge, strict=True)) for edge in triangle)
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


def _tube(one: list[Edge], other: list[Edge]) -> list[Triangle]:
    """Triangulate the neck between two opposite corners, from each loop to the other."""
    return [
        (loop[i - 1], loop[i], next(e for e in far if _axis(e) == _axis(loop[i - 2])))
        for loop, far in ((one, other), (other, one))
        for i in range(3)
    ]


@cache
def _axis(edge: Edge) -> int:
    return next(axis for axis in range(3) if edge[0][axis] != edge[1][axis])


if __name__ == "__main__":
    TABLE_FILE.write_text(table_text(), "ascii", newline="\n")
