"""Parallel and perspective views of a mesh, for the viewer and for each light."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model.mesh import Mesh, bounding_box
from voxelife_exporters.render.raster import Floats, Indices, draw, project

Vector = NDArray[np.float64]

NEAR = 0.002  # of the scene's size; a perspective leaves out what is nearer to the eye


def direction(azimuth: float, elevation: float) -> Vector:
    """Return the unit vector at these degrees anticlockwise from the front (−y), and upward."""
    turn, rise = np.radians([azimuth, elevation])
    return np.array([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)])


def axes_from(toward: Vector) -> Vector:
    """Return right, down and ahead, as rows, for a viewer in the direction `toward`."""
    right = np.array([-toward[1], toward[0], 0]) / np.hypot(toward[0], toward[1])
    return np.array([right, np.cross(right, toward), -toward])


def extent(points: Floats, axes: Vector) -> tuple[Vector, Vector]:
    """Return the centre and the size of `points`, measured along `axes`."""
    seen = project(points, np.column_stack([axes, np.zeros(3)]).astype(np.float32))
    low, high = bounding_box(seen)
    return (low + high) / 2, high - low


@dataclass(frozen=True)
class Camera:
    """A parallel view or, with an `eye`, a perspective. Its frame may be shifted off centre."""

    axes: Vector
    middle: Vector  # of the picture, along the axes
    pixel: float  # its side, in model units
    width: int
    height: int
    eye: Vector | None = None
    distance: float = 1  # from the eye to the plane in which `middle` and `pixel` are measured

    def scaled(self, factor: float) -> Self:
        """Return the same view with `factor` times as many pixels each way."""
        width, height = (int(np.ceil(side * factor)) for side in (self.width, self.height))
        return replace(self, pixel=self.pixel / factor, width=width, height=height)

    def turned(self, degrees: float, pivot: Vector) -> Self:
        """Return the view after the camera has gone anticlockwise around `pivot`."""
        turn = z_rotation(degrees)
        axes = self.axes @ turn.T
        middle = self.middle + (axes - self.axes) @ pivot
        eye = None if self.eye is None else turn @ (self.eye - pivot) + pivot
        return replace(self, axes=axes, middle=middle, eye=eye)

    def see(self, points: Floats) -> Floats:
        """Project points to column, row and distance, all in pixels."""
        return project(points, self.projection())

    def locate(self, seen: Floats) -> Floats:
        """Return the points that `see` would project to `seen`."""
        if self.eye is not None:
            return project(seen, np.linalg.inv(self.projection()))
        return project(seen, np.linalg.inv(np.vstack([self.projection(), [0, 0, 0, 1]]))[:3])

    def ahead(self, points: Floats) -> Vector:
        """Return how far each point is in front of the eye. A parallel view has all in front."""
        if self.eye is None:
            return np.ones(len(points))
        return np.asarray((points - self.eye) @ self.axes[2])

    @property
    def horizon(self) -> int:
        """The first row that can show the ground."""
        if self.eye is None:
            return 0
        row = (self.axes[1] @ self.eye - self.middle[1]) / self.pixel + self.height / 2
        return int(np.clip(np.ceil(row), 0, self.height))

    def capture(self, mesh: Mesh, rows: range | None = None) -> tuple[Floats, Indices]:
        """Return each pixel's distance to the mesh and its face, or infinity and −1 if none."""
        rows = rows or range(self.height)
        depth = np.full((len(rows), self.width), np.inf, np.float32)
        nearest = np.full(depth.shape, -1, np.int32)
        draw(self.see(mesh.vertices), mesh.faces, depth, nearest, rows.start)
        return depth, nearest

    def distances(self, mesh: Mesh) -> Floats:
        """Return only the distances of `capture`, for use as a shadow map."""
        depth = np.full((self.height, self.width), np.inf, np.float32)
        draw(self.see(mesh.vertices), mesh.faces, depth)
        return depth

    def projection(self) -> Vector:
        centre = np.array([self.width - 1, self.height - 1, 0]) / 2
        shift = centre - self.middle / self.pixel
        parallel = np.column_stack([self.axes / self.pixel, shift])
        if self.eye is None:
            return parallel
        # Points slide along their rays to the picture plane. Distance becomes a multiple of its
        # reciprocal, which is linear across the picture of a face.
        divisor = np.append(self.axes[2], -self.axes[2] @ self.eye) / self.distance
        at_eye = parallel @ np.append(self.eye, 1)
        rows = parallel + np.outer(at_eye, divisor - [0, 0, 0, 1])
        rows[2] = (divisor - [0, 0, 0, 1]) * self.distance / self.pixel
        return np.vstack([rows, divisor])


def z_rotation(degrees: float) -> Vector:
    """Return the matrix that turns points anticlockwise about the z axis."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
