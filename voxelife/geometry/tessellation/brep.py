"""Mesh a polysurface. Each edge is sampled once, so that the faces on it meet exactly."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.cad.rhino import coordinates
from voxelife.geometry.tessellation.faces import Loops, curved_triangles, flat_triangles, placed_on
from voxelife.geometry.tessellation.nurbs import NurbsSurface
from voxelife.geometry.tessellation.sampling import PROBES, Tolerance, divided, steps_for

Trim = tuple["Edge", int]  # an edge, and 1 or -1 for the direction in which a loop follows it

LONGEST = 1.5  # squares of a curved face's grid that one chord of its boundary may span


class Edge:
    """An edge as a polyline, which its faces may refine."""

    def __init__(self, edge: Any, ends: Points, tolerance: Tolerance) -> None:
        self._curve, self._ends = edge.ToNurbsCurve(), ends
        if self._curve is None:
            raise ValueError("an edge has no curve")
        domain = self._curve.Domain
        own_ends = self._evaluate(np.array([domain.T0, domain.T1]))
        self.slack = float(np.linalg.norm(own_ends - ends, axis=1).max())
        self._sample(np.unique(np.clip(self._curve.Knots.ToList2(), domain.T0, domain.T1)))
        if self._curve.Degree > 1:
            probes = self._evaluate(divided(self._parameters, PROBES))
            self.refine(steps_for(probes[:, None], tolerance))

    def refine(self, steps: Points) -> None:
        """Divide each chord into this many."""
        self._sample(divided(self._parameters, steps))

    def _sample(self, parameters: Points) -> None:
        self._parameters = parameters
        self.points = self._evaluate(parameters)
        self.points[[0, -1]] = self._ends

    def _evaluate(self, parameters: Points) -> Points:
        return coordinates(map(self._curve.PointAt, parameters.tolist()))


def brep_triangles(brep: Any, sag: float) -> Iterator[Points]:
    """Yield the triangles of each face. Raise `ValueError` for a face that cannot be meshed."""
    box = brep.GetBoundingBox()
    tolerance = Tolerance(box.Min.DistanceTo(box.Max), sag)
    faces = list(brep.Faces)
    boundaries = _boundaries(brep, faces, tolerance)
    surfaces = [
        _curved_surface(face, loops, tolerance)
        for face, loops in zip(faces, boundaries, strict=True)
    ]
    for surface, loops in zip(surfaces, boundaries, strict=True):
        if surface:
            _refine_edges(surface, [trim for loop in loops for trim in loop])
    for face, surface, loops in zip(faces, surfaces, boundaries, strict=True):
        lines: Loops = [[edge.points[::way] for edge, way in loop] for loop in loops]
        corners = curved_triangles(surface, lines) if surface else flat_triangles(lines)
        corners = corners[(corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)]
        yield corners[:, ::-1] if face.OrientationIsReversed else corners


def _boundaries(brep: Any, faces: list[Any], tolerance: Tolerance) -> list[list[list[Trim]]]:
    """Return the loops of each face, the outer one first."""
    vertices = coordinates(vertex.Location for vertex in brep.Vertices)
    edges: dict[int, Edge] = {}

    def followed(trim: Any) -> Trim:
        index, way = trim.EdgeIndex, -1 if trim.IsReversed else 1
        if index not in edges:
            ends = vertices[[trim.StartVertexIndex, trim.EndVertexIndex][::way]]
            edges[index] = Edge(brep.Edges[index], ends, tolerance)
        return edges[index], way

    boundaries = []
    for face in faces:
        loops = [(loop.LoopType.name, list(loop.Trims)) for loop in face.Loops]
        boundary = [
            [followed(trim) for trim in trims if trim.EdgeIndex >= 0]  # a pole has no edge
            for wanted in ("Outer", "Inner")
            for kind, trims in loops
            if kind == wanted
        ]
        if not (boundary and all(boundary)):
            raise ValueError("a face has no boundary")
        boundaries.append(boundary)
    return boundaries


def _curved_surface(
    face: Any, loops: list[list[Trim]], tolerance: Tolerance
) -> NurbsSurface | None:
    if face.IsPlanar(tolerance.noise):
        return None
    if (nurbs := face.ToNurbsSurface()) is None:
        raise ValueError("a face has no surface")
    slack = max(edge.slack for loop in loops for edge, _ in loop)
    return NurbsSurface(nurbs, tolerance._replace(slack=slack))


def _refine_edges(surface: NurbsSurface, trims: list[Trim]) -> None:
    """Make a face's edges about as fine as its grid."""
    edges = list(dict.fromkeys(edge for edge, _ in trims))
    placed = placed_on(surface, [edge.points for edge in edges])
    for edge, places in zip(edges, placed, strict=True):
        spans = np.abs(np.diff(places, axis=0)).max(axis=1)
        edge.refine(np.where(spans > LONGEST, spans.round(), 1))
