"""Make one connected, oriented sheet from triangles as they were exported."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from voxelife.core.connectivity import components
from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.wording import counted
from voxelife.geometry.meshes.half_edges import Floats, HalfEdgeMesh, Indices, dots, unit
from voxelife.geometry.meshes.mending import Triangles, point_text, stitched, welded_surface

SCRAP = 1e-3  # of the whole area; separate pieces that add up to less are left out
ROOF = 0.7  # the least upward share of a roof's mean normal
WRAPPED = 0.8  # a sheet wraps around something if its mean normal is shorter than this


@dataclass(frozen=True, eq=False)
class OpenMesh:
    """An open surface with no handles. Its faces point to its front."""

    surface: HalfEdgeMesh
    name: str

    @classmethod
    def of(cls, triangles: Triangles) -> Self:
        """Weld and orient the triangles, or raise if they are not one sheet or tube."""
        size = float(np.ptp(triangles.corners, axis=(0, 1)).max())
        surface = stitched(welded_surface(triangles.corners), size, [], is_sheet=True)
        if not len(surface.faces):
            raise InputError(f"{triangles.name} has only faces with no area")
        _require_open(surface, triangles.name)
        surface = _with_single_fans(_largest_piece(surface, triangles).consistent())
        one, other = surface.twins
        if (surface.tails[one] == surface.tails[other]).any():
            raise InputError(f"{triangles.name} has only one side; cut it across to untwist it")
        is_backward = _faces_backward(surface, triangles)
        mesh = cls(surface.flipped(np.full(len(surface.faces), is_backward)), triangles.name)
        euler = len(surface.vertices) - (surface.edges.max() + 1) + len(surface.faces)
        if euler + len(mesh.loops) != 2:
            raise InputError(
                f"{triangles.name} has a handle, so it cannot be laid flat; "
                "split it into sheets or tubes, and build each"
            )
        return mesh

    def subdivided(self, most: int) -> Self:
        """Return the same shape with each face split in four, as often as `most` faces allow."""
        surface = self.surface
        while 4 * len(surface.faces) <= most:
            middles = np.empty((surface.edges.max() + 1, 3))
            middles[surface.edges] = surface.vertices[[surface.tails, surface.heads]].mean(axis=0)
            six = np.c_[surface.faces, surface.edges.reshape(-1, 3) + len(surface.vertices)]
            faces = six[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3).astype(np.int32)
            surface = HalfEdgeMesh(
                np.r_[surface.vertices, middles], faces, surface.sources.repeat(4)
            )
        return self if surface is self.surface else type(self)(surface, self.name)

    @cached_property
    def loops(self) -> list[Indices]:
        """The half-edges of each boundary loop in order, with the loop that turns most first.

        A sheet's outer edge turns by about 360°, a tube's end by 0°, and a window by −360°.
        """
        surface = self.surface
        halves = np.flatnonzero(surface.uses == 1)
        leaving = dict(zip(surface.tails[halves].tolist(), halves.tolist(), strict=True))
        loops = []
        while leaving:
            loop = [leaving.popitem()[1]]
            while (half := leaving.pop(int(surface.heads[loop[-1]]), None)) is not None:
                loop.append(half)
            loops.append(np.array(loop))
        return sorted(loops, key=self.turning, reverse=True)

    def turning(self, loop: Indices) -> float:
        """Return how far a loop turns within the surface, in whole turns."""
        return float((np.pi - self._angle_sums[self.surface.tails[loop]]).sum() / (2 * np.pi))

    def seam(self) -> Indices:
        """Return 1 for each face corner that lies past a cut between the first two loops."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import breadth_first_order

        surface, (entry, last) = self.surface, (int(loop[0]) for loop in self.loops[:2])
        one, other = surface.twins
        twin = np.full(len(surface.tails), -3)
        twin[one], twin[other] = other, one
        graph = coo_array((np.ones(len(one)), (one // 3, other // 3)), (len(surface.faces),) * 2)
        towards_last = breadth_first_order(graph.tocsr(), last // 3, directed=False)[1]
        strip = [entry // 3]
        while strip[-1] != last // 3:
            strip.append(int(towards_last[strip[-1]]))
        turns = np.zeros(surface.faces.shape, int)
        for face, following in pairwise([*strip, -1]):
            sides = twin[3 * face : 3 * face + 3] // 3
            side = last % 3 if following < 0 else int((sides == following).argmax())
            turns[face, [(entry + 1) % 3, side]] = 1  # the corners on one side of the strip
            entry = int(twin[3 * face + side])
        return turns

    @cached_property
    def _angle_sums(self) -> Floats:
        surface = self.surface
        halves = np.flatnonzero(np.isin(surface.tails, surface.tails[surface.uses == 1]))
        before = halves - halves % 3 + (halves + 2) % 3
        cosines = -dots(unit(surface.along(halves)), unit(surface.along(before)))
        angles = np.arccos(cosines.clip(-1, 1))
        return np.bincount(surface.tails[halves], angles, len(surface.vertices)).astype(float)


def _require_open(surface: HalfEdgeMesh, name: str) -> None:
    if not (surface.uses == 1).any():
        raise InputError(
            f"{name} is a closed solid; export only the faces to cover, "
            "or give it as engine.envelope with a skin"
        )
    if len(crowded := np.flatnonzero(surface.uses > 2)):
        ends = surface.vertices[[surface.tails[crowded[0]], surface.heads[crowded[0]]]]
        raise InputError(
            f"{name} branches at {point_text(ends.mean(axis=0))}, where three or more faces share "
            "an edge; delete the extra faces"
        )


def _largest_piece(surface: HalfEdgeMesh, triangles: Triangles) -> HalfEdgeMesh:
    pieces = surface.pieces()
    areas = np.bincount(pieces, surface.areas)
    if len(areas) == 1:
        return surface
    second = surface.select(pieces == areas.argsort()[-2])
    place = triangles.place(second.corners(), int(second.sources[0]))
    if areas.max() < (1 - SCRAP) * areas.sum():
        raise InputError(
            f"{triangles.name} holds {len(areas):,} separate surfaces, the second largest {place}; "
            "join them, or keep one in the file or on placement.cad_layer"
        )
    note(f"{triangles.name}: left out {counted(len(areas) - 1, 'loose scrap')}, as {place}")
    surface = surface.select(pieces == areas.argmax())
    _require_open(surface, triangles.name)
    return surface


def _with_single_fans(surface: HalfEdgeMesh) -> HalfEdgeMesh:
    """Split each vertex at which two openings touch, and drop the unused vertices."""
    one, other = surface.twins
    after_one, after_other = (half - half % 3 + (half + 1) % 3 for half in (one, other))
    is_opposed = surface.tails[one] != surface.tails[other]
    partners = np.where(is_opposed, [after_other, other], [other, after_other]).ravel()
    fans = components(len(surface.tails), np.r_[one, after_one], partners)
    vertices = np.empty((fans.max() + 1, 3))
    vertices[fans] = surface.vertices[surface.tails]
    return HalfEdgeMesh(vertices, fans.reshape(-1, 3).astype(np.int32), surface.sources)


def _faces_backward(surface: HalfEdgeMesh, triangles: Triangles) -> bool:
    """Return whether the faces point away from the front: the outside, the top, or as drawn."""
    areas, centres = surface.areas, surface.corners().mean(axis=1)
    mean = surface.area_vectors.sum(axis=0) / areas.sum()
    bulges = dots(centres - np.average(centres, axis=0, weights=areas), surface.area_vectors)
    length = np.linalg.norm(mean)
    if length < WRAPPED and abs(bulges.sum()) > 0.5 * np.abs(bulges).sum():
        return bool(bulges.sum() < 0)
    if abs(mean[2]) > ROOF * length:
        return bool(mean[2] < 0)
    return bool(areas @ triangles.agreement(surface) < 0)
