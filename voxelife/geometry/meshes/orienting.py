"""Sort faces into closed shells. Bodies are turned to face outward, and cavities inward."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from voxelife.core.connectivity import components
from voxelife.geometry.meshes.half_edges import (
    Floats,
    HalfEdgeMesh,
    Indices,
    Mask,
    dots,
    groups,
    unit,
)
from voxelife.geometry.meshes.slicing import solid_of

TIE = 1e-4  # radians, by which faces that lie on each other are set apart
ALIKE = 0.3  # the least product of two shells' agreements at which they face the same way
SAMPLES = 64  # vertices that must all lie in another shell


def closed_shells(surface: HalfEdgeMesh) -> tuple[HalfEdgeMesh, Indices, HalfEdgeMesh]:
    """Return the patches that make shells, facing outward, their labels, and the other faces.

    A patch is closed by itself, or by smaller patches that it shares with other solids.
    """
    patches, surface = surface.patches(), surface.consistent()
    halves = np.flatnonzero(surface.uses != 2)
    keys = patches[halves // 3].astype(np.int64) << 32 | surface.edges[halves]
    keys, places = np.unique(keys, return_inverse=True)
    ways = np.bincount(places, np.sign(surface.heads[halves] - surface.tails[halves])).astype(int)
    borders: dict[int, dict[int, int]] = defaultdict(dict)
    for key, way in zip(keys[ways != 0].tolist(), ways[ways != 0].tolist(), strict=True):
        borders[key >> 32][key & 0xFFFFFFFF] = way
    one, other = surface.twins
    twisted = patches[one[surface.tails[one] == surface.tails[other]] // 3].tolist()
    lids = dict(_lids(borders, np.bincount(patches, surface.areas).tolist(), set(twisted)))
    if lids:  # taking some shells out of a piece could leave the others open
        used = {*lids, *(lid for own in lids.values() for lid, _ in own)}
        pieces = np.empty(patches.max() + 1, int)
        pieces[patches] = surface.pieces()
        unresolved = set(pieces[list(borders.keys() - used)].tolist())
        lids = {patch: own for patch, own in lids.items() if pieces[patch] not in unresolved}
    taken = {*lids, *(lid for own in lids.values() for lid, _ in own)}
    is_closed = ~np.isin(patches, [*(borders.keys() - lids.keys()), *twisted])
    shells, labels = surface.without(~is_closed), patches[is_closed].astype(int)
    if lids:
        members = groups(patches)
        copies = [(owner, members[lid], turn) for owner, own in lids.items() for lid, turn in own]
        shells = shells.plus(
            np.concatenate([surface.faces[rows, ::turn] for _, rows, turn in copies]),
            np.concatenate([surface.sources[rows] for _, rows, _ in copies]),
        )
        labels = np.concatenate([labels, *(np.full(len(rows), owner) for owner, rows, _ in copies)])
    labels = np.unique(labels, return_inverse=True)[1]
    return outward(shells, labels), labels, surface.select(~is_closed & ~np.isin(patches, [*taken]))


def _lids(
    borders: dict[int, dict[int, int]], areas: list[float], twisted: set[int]
) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Yield each patch that smaller ones close, with those lids and −1 for each to turn over.

    `borders` gives the direction in which each patch runs along each edge of its border.
    """
    along = defaultdict(list)
    for patch in borders.keys() - twisted:
        for edge in borders[patch]:
            along[edge].append(patch)
    for patch in sorted(borders.keys() - twisted):
        gaps, lids = dict(borders[patch]), []
        others = {(areas[other], other) for edge in gaps for other in along[edge]}
        for _, lid in sorted(other for other in others if other < (areas[patch], patch)):
            turns = {-gaps.get(edge, 0) / way for edge, way in borders[lid].items()}
            if turns in ({1}, {-1}):
                lids.append((lid, int(turns.pop())))
                for edge in borders[lid]:
                    del gaps[edge]
        if not gaps:
            yield patch, lids


def outward(surface: HalfEdgeMesh, patches: Indices) -> HalfEdgeMesh:
    """Turn each patch so that its volume is positive."""
    return surface.flipped((np.bincount(patches, surface.cones(patches)) < 0)[patches])


def regions(surface: HalfEdgeMesh) -> tuple[HalfEdgeMesh, HalfEdgeMesh, Indices]:
    """Return the outside of each piece, the rooms within, and their labels. All face outward.

    Around an edge, each face looks at the next across one region of space. Joining these sides
    gives the boundary of every region, and the one with the largest volume is the outside.
    """
    patches = surface.patches()
    surface = outward(surface, patches)
    halves = np.lexsort((_angles(surface, patches), surface.edges))
    edges = surface.edges[halves]
    is_last = np.diff(edges, append=-1) != 0
    following = np.where(is_last, np.searchsorted(edges, edges), np.arange(len(edges)) + 1)
    # Side 2f is the front of face f. It looks to greater angles if the half-edge runs upward.
    ahead = halves // 3 * 2 + (surface.tails > surface.heads)[halves]
    sides = components(2 * len(surface.faces), ahead, ahead[following] ^ 1).reshape(-1, 2)
    pieces = surface.pieces()
    volumes = np.bincount(sides.ravel(), np.outer(surface.cones(pieces), [1, -1]).ravel())
    owners = np.empty(len(volumes), int)
    owners[sides] = pieces[:, None]
    order = np.lexsort((volumes, owners))
    is_outside = np.isin(sides, order[np.diff(owners[order], append=-1) != 0])
    front, back = is_outside.T
    faces, is_back = np.nonzero(~is_outside & (sides != sides[:, ::-1]))
    rooms = surface.select(faces).flipped(is_back == 0)
    return surface.flipped(back).select(front != back), rooms, sides[faces, is_back]


def winding_number(corners: Floats, point: Floats) -> float:
    """Return the generalised winding number of loose triangles, from their solid angles."""
    a, b, c = unit(corners - point).swapaxes(0, 1)
    halves = np.arctan2(dots(a, np.cross(b, c)), 1 + dots(a, b) + dots(b, c) + dots(c, a))
    return float(halves.sum() / (2 * np.pi))


def _angles(surface: HalfEdgeMesh, patches: Indices) -> Floats:
    """Return the angle of each half-edge's face about the edge. In a tie, the larger is outside."""
    low, high = np.sort([surface.tails, surface.heads], axis=0)
    axes = unit(surface.vertices[high] - surface.vertices[low])
    arms = surface.vertices[np.roll(surface.faces, 1, axis=1).ravel()] - surface.vertices[low]
    across = unit(np.cross(axes, [1, np.e, np.pi**2]))
    angles = np.arctan2(dots(arms, np.cross(axes, across)), dots(arms, across))
    ranks = np.bincount(patches, surface.areas).argsort().argsort() + 1
    shifts = np.repeat(TIE * ranks[patches] / len(ranks), 3)
    return np.asarray(angles + np.where(surface.tails == low, shifts, -shifts))


def is_cavity(surface: HalfEdgeMesh, shells: Indices, agreements: Floats) -> Mask:
    """Return which outward shells lie wholly in a body, and were not drawn facing the same way.

    A shell's agreement is 1 if all of it was drawn facing outward, and −1 if inward.
    """
    cavities = np.zeros(len(agreements), bool)
    if len(agreements) == 1 or agreements.min() * agreements.max() > ALIKE < min(agreements**2):
        return cavities
    faces = [surface.faces[rows] for rows in groups(shells)]
    points = [surface.vertices[np.unique(each)] for each in faces]
    lows, highs = (np.array([end(each, axis=0) for each in points]) for end in (np.min, np.max))
    for outer in np.argsort(-np.bincount(shells, surface.cones(shells))):
        inner = np.flatnonzero(((lows > lows[outer]) & (highs < highs[outer])).all(axis=1))
        if len(inner):
            solid = solid_of(surface.vertices, faces[outer], "a shell")
            picks = np.linspace(0, 1, SAMPLES, endpoint=False)
            samples = np.concatenate(
                [points[i][(picks * len(points[i])).astype(int)] for i in inner]
            )
            inner = inner[np.reshape(solid.winding_number(samples), (-1, SAMPLES)).all(axis=1)]
            cavities[inner] = ~cavities[outer] & (agreements[inner] * agreements[outer] <= ALIKE)
    return cavities
