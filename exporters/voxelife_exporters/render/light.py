"""Daylight: a soft sun and a dome of sky, each made of many lamps that all cast shadows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.render.camera import Camera, Vector, axes_from, extent
from voxelife_exporters.render.raster import Floats, shine
from voxelife_exporters.render.scene import Spots
from voxelife_exporters.runtime.progress import Advance
from voxelife_exporters.runtime.threads import in_parallel

ShadowMap = tuple[Floats, Floats]  # a projection and its distances

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
UP = np.array([0.0, 0.0, 1.0])


def lamps_around(middle: Vector, degrees: float, count: int) -> NDArray[np.float64]:
    """Return `count` directions, spread evenly up to `degrees` away from `middle`."""
    steps = np.arange(count)
    along = 1 - (steps + 0.5) / count * (1 - np.cos(np.radians(degrees)))
    aside, turn = np.sqrt(1 - along**2), steps * GOLDEN_ANGLE
    right, down = axes_from(middle)[:2] if middle[:2].any() else np.eye(3)[:2]
    frame = np.array([right, down, middle])
    return np.asarray(np.column_stack([aside * np.cos(turn), aside * np.sin(turn), along]) @ frame)


@dataclass(frozen=True, eq=False)
class Lamps:
    """One source of light, such as the sun."""

    directions: NDArray[np.float64]
    mesh: Mesh  # that casts the shadows
    pixel: float  # of the shadow maps
    kept: dict[bytes, ShadowMap] | None = None  # if given, the maps are reused for the same mesh

    def illuminate(
        self, share: slice, spots: Spots, ground: Floats, advance: Advance
    ) -> tuple[Floats, Floats]:
        """Return the mean light of some lamps on `spots`, and the part of all light on `ground`."""
        lamps, mesh = self.directions[share], self.mesh
        outline = mesh.vertices[:: len(mesh.vertices) // 20_000 + 1].copy()
        # Lift each point off the surface, so that it does not shadow itself.
        lifted = spots.points + spots.normals * np.float32(1.5 * self.pixel)
        points = np.concatenate([lifted, ground])
        normals = np.zeros_like(points)
        normals[: len(lifted)], normals[len(lifted) :, 2] = spots.normals, 1

        def light_of(lamp: Vector) -> Floats:
            kept = {} if self.kept is None else self.kept
            if (name := lamp.tobytes()) not in kept:
                kept[name] = self._shadow_map(outline, lamp)
            light = np.empty(len(points), np.float32)
            shine(points, normals, lamp.astype(np.float32), *kept[name], light)
            return light

        total = np.zeros(len(points), np.float32)
        for light in in_parallel(light_of, lamps):
            total += light
            advance(1)
        unshaded = max(float(np.maximum(self.directions[:, 2], 0).sum()), 1e-6)
        return total[: len(lifted)] / np.float32(len(lamps)), total[len(lifted) :] / unshaded

    def _shadow_map(self, outline: Floats, lamp: Vector) -> ShadowMap:
        axes = axes_from(lamp)
        middle, size = extent(outline, axes)
        width, height = (size[:2] * 1.05 / self.pixel).astype(int) + 4
        camera = Camera(axes, middle, self.pixel, width, height)
        return camera.projection().astype(np.float32, order="C"), camera.distances(self.mesh)
