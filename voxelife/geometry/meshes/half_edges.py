"""A triangle mesh that may have flaws, and how its faces meet along their edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Labels, components

Floats = NDArray[np.float64]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

ADDED = -1  # the source of a face that fills a hole


@dataclass(frozen=True, eq=False)
class HalfEdgeMesh:
    """Faces in double precision. Half-edge 3f + k runs from corner k of face f to the next."""

    vertices: Floats
    faces: NDArray[np.int32]
    sources: Indices  # for each face, the number of the input triangle that it came from

    def select(self, faces: Mask | Indices) -> Self:
        return type(self)(self.vertices, self.faces[faces], self.sources[faces])

    def without(self, faces: Mask) -> Self:
        return self.select(~faces) if faces.any() else self

    def flipped(self, faces: Mask) -> Self:
        if not faces.any():
            return self
        turned = np.where(faces[:, None], self.faces[:, ::-1], self.faces)
        return type(self)(self.vertices, turned, self.sources)

    def plus(self, faces: Indices, sources: Indices) -> Self:
        faces = np.concatenate([self.faces, faces]).astype(np.int32)
        return type(self)(self.vertices, faces, np.concatenate([self.sources, sources]))

    def corners(self) -> Floats:
        return self.vertices[self.faces]

    @cached_property
    def area_vectors(self) -> Floats:
        a, b, c = (self.vertices[corner] for corner in self.faces.T)
        return np.cross(b - a, c - a) / 2

    @cached_property
    def areas(self) -> Floats:
        return np.asarray(np.linalg.norm(self.area_vectors, axis=1))

    @cached_property
    def normals(self) -> Floats:
        return unit(self.area_vectors)

    @cached_property
    def tails(self) -> NDArray[np.int32]:
        return self.faces.ravel()

    @cached_property
    def heads(self) -> NDArray[np.int32]:
        return np.roll(self.faces, -1, axis=1).ravel()

    @cached_property
    def edges(self) -> Indices:
        """For each half-edge, the number of its edge."""
        low, high = np.minimum(self.tails, self.heads), np.maximum(self.tails, self.heads)
        return np.unique(low.astype(np.int64) << 32 | high, return_inverse=True)[1]

    @cached_property
    def uses(self) -> Indices:
        """For each half-edge, how many faces share its edge."""
        return np.bincount(self.edges)[self.edges]

    @cached_property
    def twins(self) -> tuple[Indices, Indices]:
        """The two half-edges of each edge that exactly two faces share."""
        halves = np.flatnonzero(self.uses == 2)
        halves = halves[np.argsort(self.edges[halves])]
        return halves[::2], halves[1::2]

    def along(self, halves: Indices) -> Floats:
        """Return the vector from each half-edge's tail to its head."""
        return self.vertices[self.heads[halves]] - self.vertices[self.tails[halves]]

    def arms(self, halves: Indices) -> Floats:
        """Return the direction from each half-edge into its face."""
        return unit(np.cross(self.normals[halves // 3], self.along(halves)))

    def patches(self, joins: Mask | slice = slice(None)) -> Labels:
        """Label the faces that are connected through `twins`, or through some of them."""
        one, other = self.twins
        return components(len(self.faces), one[joins] // 3, other[joins] // 3)

    def pieces(self) -> Labels:
        """Label the faces that are connected through any edge."""
        faces = np.arange(len(self.edges)) // 3
        firsts = np.empty_like(faces)
        firsts[self.edges] = faces
        return components(len(self.faces), faces, firsts[self.edges])

    def consistent(self) -> Self:
        """Return the surface with the faces of each patch turned the same way."""
        one, other = self.twins
        clashes = self.tails[one] == self.tails[other]
        if not clashes.any():
            return self
        # Node 2f is the front of face f, and node 2f + 1 is its back.
        ours, theirs = one // 3 * 2, other // 3 * 2 + clashes
        sides = components(2 * len(self.faces), np.r_[ours, ours ^ 1], np.r_[theirs, theirs ^ 1])
        return self.flipped(sides[::2] > sides[1::2])

    def cones(self, labels: Indices) -> Floats:
        """Return the signed volume between each face and a point amid the faces of its label."""
        points = self.vertices[self.faces[:, 0]]
        middles = sums(labels, points) / np.bincount(labels).clip(1)[:, None]
        return dots(points - middles[labels], self.area_vectors) / 3


def sums(labels: Indices, vectors: Floats, count: int = 0) -> Floats:
    """Return the sum of the vectors of each label."""
    return np.column_stack([np.bincount(labels, axis, count) for axis in vectors.T]).astype(float)


def dots(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("...a,...a->...", one, other))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300))


def groups(labels: Indices) -> list[Indices]:
    """Return the positions of each label that occurs, in the labels' order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
