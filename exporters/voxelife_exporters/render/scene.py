"""A model prepared for rendering: one mesh, with a normal and a colour at each vertex."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife_exporters.model import Model
from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.mesh import Mesh, joined
from voxelife_exporters.render.raster import Floats, Indices, blend
from voxelife_exporters.render.wires import FACES, wires

WIRE_RADIUS = 0.0016  # of the model's size
GAMMA = 2.2
FIGURE, SURROUNDINGS = -1, -2  # in place of the number of a layer
LIGHT_OF_LEVEL = (np.arange(256, dtype=np.float32) / 255) ** GAMMA


def linear(colours: ArrayLike) -> Floats:
    """Convert sRGB bytes to linear light, 0 to 1."""
    return np.asarray(LIGHT_OF_LEVEL[np.asarray(colours)])


@dataclass(frozen=True)
class Spots:
    """Points on the surface; points, normals and colours have shape (n, 3)."""

    points: Floats
    normals: Floats
    colours: Floats
    is_figure: NDArray[np.bool_]


@dataclass(frozen=True)
class RenderScene:
    mesh: Mesh  # scaled to about unit size, standing on z = 0
    normals: Floats  # zero where faces are shaded flat
    colours: Floats  # linear, 0 to 1
    low: NDArray[np.float64]  # the model's lowest corner
    span: NDArray[np.float64]  # of the whole model, in scene coordinates
    size: float
    layers: Indices  # for each face, the number of its visible layer, or `FIGURE` or `SURROUNDINGS`

    @classmethod
    def of(cls, model: Model) -> Self:
        low, high = model.bounds()
        size = float((high - low).max())
        meshes = [
            wires(part, layer.colours_of(part), size * WIRE_RADIUS)
            if isinstance(part, Curves)
            else replace(part, colours=layer.colours_of(part)).for_shading()
            for layer in model.visible
            for part in layer.parts()
        ]
        normals = [np.zeros_like(m.vertices) if m.faceted else m.vertex_normals() for m in meshes]
        whole = joined(meshes)
        vertices = np.subtract(whole.vertices, low.astype(np.float32), dtype=np.float32, order="C")
        vertices /= np.float32(size)
        mesh = Mesh(vertices, whole.faces)
        colours = np.ascontiguousarray(linear(np.asarray(whole.colours)))
        counts = [sum(map(_face_count, layer.parts())) for layer in model.visible]
        layers = np.arange(len(counts), dtype=np.int32).repeat(counts)
        return cls(
            mesh,
            np.ascontiguousarray(np.concatenate(normals)),
            colours,
            low,
            (high - low) / size,
            size,
            layers,
        )

    def adding(
        self, mesh: Mesh, normals: Floats, colours: Floats, layers: ArrayLike = FIGURE
    ) -> Self:
        """Return the scene with one more mesh, which is in scene coordinates."""
        return replace(
            self,
            mesh=joined([self.mesh, mesh]),
            normals=np.concatenate([self.normals, normals], dtype=np.float32),
            colours=np.concatenate([self.colours, colours], dtype=np.float32),
            layers=np.append(self.layers, np.full(len(mesh.faces), layers, np.int32)),
        )

    def on_ground(self, plan: tuple[float, ...]) -> NDArray[np.float64]:
        """Convert a model's x and y to a point on the scene's ground."""
        return np.append((plan - self.low[:2]) / self.size, 0)

    def scaled(self, points: NDArray[np.floating]) -> Floats:
        """Convert model coordinates to scene coordinates."""
        return ((points - self.low) / self.size).astype(np.float32)

    def spots(self, points: Floats, faces: Indices) -> Spots:
        """Return the normals and colours at `points`, each of which lies on the given face."""
        spots = Spots(
            points, np.empty_like(points), np.empty_like(points), self.layers.take(faces) == FIGURE
        )
        corners, vertices = self.mesh.faces.take(faces, axis=0), self.mesh.vertices
        blend(points, corners, vertices, self.normals, self.colours, spots.normals, spots.colours)
        return spots


def _face_count(part: Mesh | Curves) -> int:
    return len(FACES) * len(part.segments()) if isinstance(part, Curves) else len(part.faces)
