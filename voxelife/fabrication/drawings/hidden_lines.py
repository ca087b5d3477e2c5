"""What a viewer sees of solids: the profile, contours and creases, with hidden lines removed.

Coordinates are millimetres on paper: x to the right, y up, and z towards the viewer.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from manifold3d import CrossSection, JoinType
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife.fabrication.drawings.occlusion import Faces, Floats, Occluders
from voxelife.fabrication.drawings.strokes import TOLERANCE, strokes
from voxelife.geometry.meshes.slicing import islands, rings_of
from voxelife_exporters.model.drawing import Line, Region
from voxelife_exporters.model.mesh import slabs
from voxelife_exporters.runtime.progress import task, track

EDGE_ON = 1e-4  # a face whose normal has less z than this is seen as a line
BESIDE, JUMP = 0.3, 3.0  # an edge is a contour if the surface this far beside it is this far behind
# A hole gets the profile's heavy line only if it is SKY wide, and a tenth of the view. A hole
# that is under SLIT wide gets no line.
SLIT, SKY = 0.4, 12.0
PINHOLE = 1.0  # the length around a hole that is too small to print
STRAIGHT = np.cos(np.radians(40))


class Crease(NamedTuple):
    """What counts as a crease. On a round surface, the edges of facets do not."""

    somewhere: float  # its faces turn by these degrees at one edge
    throughout: float  # and by these at all, so that it has no gaps
    length: float


FLAT_FACED, CURVED = Crease(35, 35, 0), Crease(40, 28, 6)
SMOOTH, TUBES = Crease(62, 40, 4), Crease(62, 62, 1)
PLATES = Crease(50, 50, 0)  # the rim of a floor is a curve, in short straight pieces
NO_CREASE = Crease(180, 180, 0)


class Body(NamedTuple):
    vertices: Floats
    faces: Faces
    crease: Crease
    net: Faces = np.zeros((0, 2), np.int32)  # edges to draw as creases, however flat they are


class Seen(NamedTuple):
    silhouette: list[Region]
    profile: list[Line]  # against the air
    contours: list[Line]  # in front of something else
    creases: list[Line]  # where two faces meet, and both are seen


def seen(bodies: Sequence[Body], drawn: Sequence[Line] = ()) -> Seen:
    """Return the visible lines of `bodies`, except where they run along lines already `drawn`."""
    if not (fronts := [_Front(body) for body in bodies if len(body.faces)]):
        return Seen([], [], [], [])
    with task("Tracing the outline"):
        silhouette = _silhouette(fronts)
    openings = [(ring, _width(ring)) for region in silhouette for ring in region[1:]]
    profile = [region[0] for region in silhouette]
    sky = max(SKY, np.ptp(np.concatenate(profile), axis=0).max() / 10) if profile else SKY
    profile += [ring for ring, width in openings if width >= sky]
    holes = [ring for ring, width in openings if SLIT < width < sky]
    firsts = np.cumsum([0] + [len(front.vertices) for front in fronts], dtype=np.int32)
    occluders = Occluders(
        np.concatenate([front.vertices for front in fronts]),
        np.concatenate([front.faces + first for front, first in zip(fronts, firsts, strict=False)]),
    )
    contours, creases = [], []
    for front in track(fronts, "Hiding lines", len(fronts)):
        rims, folds = (
            occluders.visible_parts(front.vertices[x]) for x in (front.rims, front.folds)
        )
        is_flush = _is_flush(rims, occluders) & (front.crease == FLAT_FACED)
        contours.append(rims[~is_flush])
        creases += [folds, rims[is_flush]]
    groups = [np.concatenate(edges)[..., :2] for edges in (contours, creases)]
    is_round = all(front.crease in (CURVED, SMOOTH) for front in fronts)
    if drawn:  # the cut takes the place of a part of the profile
        rings = [np.stack([ring[:-1], ring[1:]], axis=1) for ring in profile]
        groups.insert(0, np.concatenate([np.empty((0, 2, 2)), *rings]))
        return Seen(silhouette, *strokes(drawn, groups, is_round))
    inner, light = strokes([*profile, *holes], groups, is_round)
    return Seen(silhouette, profile, holes + inner, light)


def outlines(bodies: Sequence[Body]) -> list[Line]:
    """Return the outer rings of the silhouette of `bodies`."""
    return [region[0] for region in _silhouette(list(map(_Front, bodies)))]


def regions_of(area: CrossSection) -> list[Region]:
    """Return the outlines and holes of `area`, without those that are too small to print."""
    regions = [rings_of(island) for island in islands(area.simplify(TOLERANCE / 2))]
    return [[outline, *(x for x in holes if length_of(x) > PINHOLE)] for outline, *holes in regions]


def length_of(ring: Line) -> float:
    return float(np.hypot(*np.diff(ring, axis=0).T).sum())


def _width(ring: Line) -> float:
    """Return about the diameter of a round hole, or twice the width of a slit."""
    (x, y), (dx, dy) = ring[:-1].T, np.diff(ring, axis=0).T
    return float(2 * abs(x @ dy - y @ dx) / length_of(ring))


class _Front:
    """The faces of a body that face the viewer, and the edges among them that may be drawn.

    `rims` are the edges of only one such face, which lies on their left. `folds` are creases.
    """

    def __init__(self, body: Body) -> None:
        self.vertices, self.crease = body.vertices, body.crease
        self.faces, normals = _facing(body.vertices, body.faces)
        ends = np.stack([self.faces, np.roll(self.faces, -1, axis=1)], axis=2).reshape(-1, 2)
        keys = np.minimum(*ends.T).astype(np.int64) * len(self.vertices) + np.maximum(*ends.T)
        order = np.argsort(keys)
        twins = np.flatnonzero(np.diff(keys[order]) == 0)
        one, other = order[twins], order[twins + 1]
        self.rims = np.delete(ends, np.concatenate([one, other]), axis=0)
        cosines = np.einsum("ij,ij->i", normals[one // 3], normals[other // 3])
        is_sharp = cosines < np.cos(np.radians(self.crease.throughout))
        self.folds = np.vstack([body.net, self._creases(ends[one[is_sharp]], cosines[is_sharp])])

    def _creases(self, edges: Faces, cosines: Floats) -> Faces:
        spans = self.vertices[edges[:, 1]] - self.vertices[edges[:, 0]]
        lengths = np.linalg.norm(spans, axis=1)
        chain = _chains(edges, spans / lengths[:, None])
        is_long = np.bincount(chain, lengths)[chain] >= self.crease.length
        strong = chain[cosines < np.cos(np.radians(self.crease.somewhere))]
        return np.asarray(edges[is_long & np.isin(chain, strong)])

    def loops(self) -> Iterator[Line]:
        """Yield the rims as closed loops. As many of them arrive at each vertex as leave it."""
        after = dict(zip(*np.argsort(self.rims[:, ::-1], axis=0).T.tolist(), strict=True))
        for edge in range(len(self.rims)):
            loop = []
            while edge in after:
                loop.append(edge)
                edge = after.pop(edge)
            if loop:
                yield self.vertices[self.rims[loop, 0], :2]


def _silhouette(fronts: list[_Front]) -> list[Region]:
    loops = [loop for front in fronts for loop in front.loops()]
    area = CrossSection(loops)  # it holds what they wind around anticlockwise
    for growth in TOLERANCE, -TOLERANCE:  # rounding leaves cracks between solids that touch
        area = area.offset(growth, JoinType.Miter)
    return regions_of(area)


def _facing(vertices: Floats, faces: Faces) -> tuple[Faces, Floats]:
    """Return the faces that face the viewer, and their unit normals."""
    kept, normals = [], []
    for rows in slabs(len(faces)):
        a, b, c = vertices[faces[rows].T]
        areas = np.cross(b - a, c - a)
        sizes = np.linalg.norm(areas, axis=1)
        is_front = areas[:, 2] > EDGE_ON * sizes
        kept.append(faces[rows][is_front])
        normals.append((areas[is_front] / sizes[is_front, None]).astype(np.float32))
    return np.concatenate(kept), np.concatenate(normals)


def _chains(edges: Faces, ways: Floats) -> NDArray[np.integer]:
    """Label the edges that follow each other without a sharp turn. `ways` are their directions."""
    order = np.argsort(edges.ravel())
    corners, inward = edges.ravel()[order], np.stack([ways, -ways], axis=1).reshape(-1, 3)[order]
    links = []
    for apart in 1, 2, 3:  # few creases meet at a vertex
        is_link = corners[apart:] == corners[:-apart]
        is_link &= (inward[apart:] * inward[:-apart]).sum(axis=1) < -STRAIGHT
        links.append(np.array([order[apart:][is_link], order[:-apart][is_link]]) // 2)
    return components(len(edges), *np.concatenate(links, axis=1))


def _is_flush(rims: Floats, occluders: Occluders) -> NDArray[np.bool_]:
    """Return which edges only touch their neighbour, as a wall does the slab that it stands on."""
    spans = rims[:, 1] - rims[:, 0]
    lengths = np.maximum(np.hypot(spans[:, 0], spans[:, 1]), 1e-12)
    outward = spans[:, [1, 0, 2]] * [BESIDE, -BESIDE, 0] / lengths[:, None]
    probes = [rims[:, 0] + share * spans + outward for share in (0.2, 0.5, 0.8)]
    votes = sum(occluders.nearest(probe) > probe[:, 2] - JUMP for probe in probes)
    return np.asarray(votes >= 2)
