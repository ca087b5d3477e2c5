"""Tell open sheets from solids with holes, and fill the holes."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from voxelife.geometry.meshes.half_edges import (
    ADDED,
    Floats,
    HalfEdgeMesh,
    Indices,
    Mask,
    dots,
    groups,
    sums,
    unit,
)

SMOOTH = np.cos(np.radians(30))  # faces that meet at a smaller angle are one region
LEVEL = np.cos(np.radians(15))  # a rim that is steeper than this is the foot of a solid
UPRIGHT = np.cos(np.radians(55))  # the same, for a rim that is not planar
SPANNED = 0.7  # a sheet's rim encloses at least this share of the sheet's area
WIDEST = 0.6  # the most area that uneven holes may have, as a share of the surface around them
PLANAR = 1e-4  # of a loop's size
WRAPS = 0.52  # of its convex hull; a fold or a bent sheet covers about a half, or less
THICK = 0.01  # a volume, over its area to the power of 1.5; a cube has 0.07
MANY_HOLES = 100
MOST_CORNERS = 120  # of a hole, for the search for the least area


def is_sheet(surface: HalfEdgeMesh) -> Mask:
    """Return the faces of nearly flat regions with an open rim, such as the ground or a fin.

    The faces of each patch must be turned the same way.
    """
    halves = np.flatnonzero(surface.uses == 1)
    if not len(halves):
        return np.zeros(len(surface.faces), bool)
    one, other = surface.twins
    regions = surface.patches(dots(surface.normals[one // 3], surface.normals[other // 3]) > SMOOTH)
    count, rims = int(regions.max()) + 1, regions[halves // 3]
    normals = unit(sums(regions, surface.area_vectors))[rims]
    tails, heads = surface.vertices[surface.tails[halves]], surface.vertices[surface.heads[halves]]
    middles = (sums(rims, tails + heads) / (2 * np.bincount(rims).clip(1))[:, None])[rims]
    # A hole runs the other way round, so it counts against the enclosed area.
    enclosed = (
        np.bincount(rims, dots(np.cross(tails - middles, heads - middles), normals), count) / 2
    )
    tilts = dots(surface.normals[halves // 3], normals) - LEVEL
    is_level = np.bincount(rims, tilts * np.linalg.norm(heads - tails, axis=1), count) > 0
    is_spanned = enclosed > SPANNED * np.bincount(regions, surface.areas)
    return np.asarray((is_level & is_spanned)[regions])


def broken_solids(surface: HalfEdgeMesh) -> HalfEdgeMesh:
    """Return the pieces that wrap most of their convex hull, as a folded sheet does not."""
    from manifold3d import Manifold

    is_broken = np.zeros(len(surface.faces), bool)
    for rows in groups(surface.pieces()) if len(surface.faces) else ():
        hull = Manifold.hull_points(surface.vertices[np.unique(surface.faces[rows])])
        is_thick = hull.volume() > THICK * hull.surface_area() ** 1.5
        is_broken[rows] = is_thick and surface.areas[rows].sum() > WRAPS * hull.surface_area()
    return surface.select(is_broken)


def with_holes_filled(surface: HalfEdgeMesh) -> HalfEdgeMesh:
    """Close each piece, and leave out those that are mostly hole."""
    halves = _rims(surface)
    if not len(halves):
        return surface
    pieces, vertices = surface.pieces(), surface.vertices
    areas = np.bincount(pieces, surface.areas)
    is_open = np.zeros(len(areas), bool)
    caps: list[Indices] = [np.empty((0, 3), np.int64)]
    for rows in groups(pieces[halves // 3]):
        # A loop with no open edge is the rim of an inner wall.
        loops = [
            (loop, along // 3)
            for loop, along in _loops(surface, halves[rows])
            if (surface.uses[along] == 1).any()
        ]
        planes, uneven, spanned = defaultdict(list), [], 0.0
        for loop, faces in loops:
            if len(loop) == 3 and len(loops) > MANY_HOLES:  # each is filled by itself
                planes[(*loop,)].append(loop)
            elif plane := _plane(vertices[loop], float(np.sqrt(areas[pieces[faces[0]]]))):
                planes[plane].append(loop)
            else:
                uneven.append(loop[_span(vertices[loop], surface.normals[faces])])
                cosines = surface.normals[faces] @ unit(_area_vector(vertices[loop]))
                if np.mean(np.abs(cosines) < UPRIGHT) < 0.8:  # not the foot of a solid
                    spanned += _areas(vertices[uneven[-1]]).sum()
        piece = pieces[halves[rows[0]] // 3]
        if spanned > WIDEST * areas[piece]:
            is_open[piece] = True
            continue
        caps += uneven + [_flat_cap(vertices, rings) for rings in planes.values()]
    added = np.concatenate(caps)
    return surface.without(is_open[pieces]).plus(added, np.full(len(added), ADDED))


def _rims(surface: HalfEdgeMesh) -> Indices:
    """Return a half-edge of each edge around a hole. These edges always form loops.

    They have an odd number of faces, if a wall that two solids share counts as two.
    """
    is_odd = np.bincount(surface.edges) % 2 == 1
    if (is_odd[surface.edges] & (surface.uses > 1)).any():
        patches, halves = surface.patches(), np.flatnonzero(surface.uses != 2)
        areas = np.bincount(patches, surface.areas)
        borders = [halves[rows] for rows in groups(patches[halves // 3])]
        for border in sorted(borders, key=lambda border: areas[patches[border[0] // 3]]):
            edges = surface.edges[border]
            if (surface.uses[border] > 2).all() and is_odd[edges].mean() > 0.5:
                np.logical_xor.at(is_odd, edges, True)
    halves = np.flatnonzero(is_odd[surface.edges])
    return halves[np.unique(surface.edges[halves], return_index=True)[1]]


def _loops(surface: HalfEdgeMesh, halves: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Yield each simple loop's vertices, and the half-edges that it runs against."""
    ways: dict[int, dict[int, int]] = defaultdict(dict)
    tails, heads = surface.tails[halves], surface.heads[halves]
    for starts, ends in ((tails, heads), (heads, tails)):  # the last way is tried first
        for start, end, half in zip(starts.tolist(), ends.tolist(), halves.tolist(), strict=True):
            ways[start][end] = half
    for start in heads.tolist():
        path, along, places = [start], [], {start: 0}
        while ways[path[-1]]:
            vertex, half = ways[path[-1]].popitem()
            del ways[vertex][path[-1]]
            along.append(half)
            if (place := places.get(vertex)) is None:
                places[vertex] = len(path)
                path.append(vertex)
                continue
            yield np.array(path[place:]), np.array(along[place:])
            for passed in path[place + 1 :]:
                del places[passed]
            del path[place + 1 :], along[place:]


def _area_vector(ring: Floats) -> Floats:
    ring = ring - ring[0]
    return np.asarray(np.cross(ring[:-1], ring[1:]).sum(axis=0) / 2)


def _areas(corners: Floats) -> Floats:
    sides = corners[:, 1:] - corners[:, :1]
    return np.asarray(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2)


def _plane(ring: Floats, size: float) -> tuple[float, ...] | None:
    """Return a key that loops in one plane share, or None if the loop is not planar."""
    normal = unit(_area_vector(ring))
    if not normal.any() or np.ptp(ring @ normal) > PLANAR * np.ptp(ring, axis=0).max():
        return None
    normal *= np.sign(normal @ [1, np.e, np.pi**2])
    return tuple(np.append(normal, ring[0] @ normal / size).round(3).tolist())


def _flat_cap(vertices: Floats, loops: list[Indices]) -> Indices:
    """Triangulate loops in one plane. A loop within another, as of a courtyard, stays open."""
    import shapely
    from manifold3d import triangulate

    corners = np.concatenate(loops)
    if len(corners) == 3:
        return corners[None]
    axis = int(np.abs(_area_vector(vertices[loops[0]])).argmax())
    plans = [np.delete(vertices[loop] - vertices[corners[0]], axis, axis=1) for loop in loops]
    shapes = np.array([shapely.Polygon(plan) for plan in plans])
    is_ccw = shapely.is_ccw(shapely.get_exterior_ring(shapes))
    outer, inner = shapely.STRtree(shapes).query(shapes, "contains_properly")
    depths, caps = np.bincount(inner, minlength=len(loops)), []
    ways = np.where(is_ccw == (depths % 2 == 0), 1, -1)
    for number in np.flatnonzero(depths % 2 == 0):
        rings = [number, *inner[(outer == number) & (depths[inner] == depths[number] + 1)]]
        triangles = triangulate([plans[ring][:: ways[ring]].copy() for ring in rings], -1, False)
        caps.append(np.concatenate([loops[ring][:: ways[ring]] for ring in rings])[triangles])
    return np.concatenate(caps)


def _span(ring: Floats, beside: Floats) -> Indices:
    """Triangulate an uneven loop with the least area (Barequet and Sharir, 1995).

    A triangle in the plane of a face `beside` the loop counts half, which restores sharp edges.
    So does a level one, which restores a missing bottom.
    """
    count = len(ring)
    if count > MOST_CORNERS:
        return _flat_cap(ring, [np.arange(count)])
    costs, apexes = np.zeros((count, count)), np.zeros((count, count), int)
    for gap in range(2, count):
        first = np.arange(count - gap)[:, None]
        middle, last = first + np.arange(1, gap), first + gap
        vectors = np.cross(ring[middle] - ring[first], ring[last] - ring[first])
        normals = unit(vectors)
        facing = [
            dots(normals, beside[at + way]) for at in (first, middle, last) for way in (0, -1)
        ]
        weights = np.where(np.max([*facing, np.abs(normals[..., 2])], axis=0) > 0.9999, 0.5, 1)
        totals = costs[first, middle] + costs[middle, last] + weights * dots(vectors, normals)
        costs[first, last] = totals.min(axis=1, keepdims=True)
        apexes[first, last] = first + 1 + totals.argmin(axis=1, keepdims=True)
    triangles, pending = [], [(0, count - 1)]
    while pending:
        low, high = pending.pop()
        if high - low > 1:
            triangles.append((low, apex := int(apexes[low, high]), high))
            pending += [(low, apex), (apex, high)]
    return np.array(triangles)
