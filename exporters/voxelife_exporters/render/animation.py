"""The frames of a model that grows, and of one that turns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from voxelife_exporters.model import Frame, Model, View
from voxelife_exporters.render.camera import Vector, z_rotation
from voxelife_exporters.render.cutting import capped, cut_away
from voxelife_exporters.render.exposure import Shot, expose
from voxelife_exporters.render.figure import with_figure
from voxelife_exporters.render.framing import fitted_camera, is_inside
from voxelife_exporters.render.picture import prepared, sun_of
from voxelife_exporters.render.raster import Floats
from voxelife_exporters.render.scene import RenderScene
from voxelife_exporters.render.surroundings import (
    framed_points,
    scenery,
    surroundings_in,
    with_scenery,
)

SIZE, LARGEST = 480, 1200  # pixels: in place of a picture's default size, and at most
LAMPS = 8, 32
GROWTH_FRAMES, TURN_FRAMES = 48, 60
STEP, FLOOR, HOLD = 70, 400, 2000  # milliseconds: a frame, a floor, and the finished form


@dataclass(frozen=True)
class GrowthOrder:
    """The order in which a model grows."""

    at: Callable[[Vector], Vector]  # the layer of each point; the middle of the first is 0
    count: int
    is_loop: bool = False  # the last layer meets the first
    are_floors: bool = False  # they appear whole
    plinth: float = 0  # the height of a base that is no layer, and is there from the start

    @property
    def frames(self) -> int:
        return min(self.count, GROWTH_FRAMES) if self.are_floors else GROWTH_FRAMES


def growth(model: Model, layers: GrowthOrder) -> Iterator[Frame]:
    """Yield the finished form, for viewers that show only the first frame, and then its growth."""
    scene, view = RenderScene.of(model), for_animation(model.view)
    whole, figure = prepared(scene, view)
    around = surroundings_in(model, view)
    camera = fitted_camera(whole, framed_points(whole, around, view), view)
    shot, rest = Shot(view, camera, sun_of(scene, view), LAMPS), scenery(whole, around, [camera])
    yield Frame(expose(with_scenery(whole, rest), shot)[0], HOLD)

    plinth = None
    if layers.plinth:
        above = scene.mesh.vertices[:, 2] - layers.plinth / scene.size
        plinth, scene = capped(scene, above), capped(scene, -above)
    levels = layers.at(scene.mesh.vertices * scene.size + scene.low) + 0.5
    first, last = (0, layers.count) if layers.is_loop else (levels.min(), levels.max())
    for share in np.arange(1, layers.frames) / layers.frames:
        level = round(share * layers.count) if layers.are_floors else first + share * (last - first)
        level -= 1e-3  # off the faces between two layers
        beyond = levels - level
        if layers.is_loop:  # measured both ways from the middle of the grown arc
            beyond = np.abs((levels - level / 2 + last / 2) % last - last / 2) - level / 2 + 5e-4
        part = capped(scene, beyond)
        if plinth:
            part = part.adding(plinth.mesh, plinth.normals, plinth.colours, plinth.layers)
        part = with_figure(cut_away(part, view.cutaway), figure, view)
        if len(part.mesh.faces):
            picture = expose(with_scenery(part, rest), shot)[0]
            yield Frame(picture, FLOOR if layers.are_floors else STEP)


def turn(model: Model) -> Iterator[Frame]:
    """Yield one turn, as on a turntable under a fixed sun. An eye inside the model looks around."""
    view = for_animation(model.view)
    scene, _ = prepared(RenderScene.of(model), view)
    pivot, around = scene.span / 2, surroundings_in(model, view)
    camera = fitted_camera(scene, _swept(framed_points(scene, around, view), pivot), view)
    if camera.eye is not None and is_inside(scene, view):
        pivot = camera.eye
    cameras = [camera.turned(angle, pivot) for angle in range(0, 360, 30)]
    scene = with_scenery(scene, scenery(scene, around, cameras))
    shot = Shot(view, camera, sun_of(scene, view), LAMPS, sky_maps={})
    for angle in np.arange(TURN_FRAMES) * -360 / TURN_FRAMES:
        turned = replace(shot, camera=camera.turned(angle, pivot), sun=z_rotation(angle) @ shot.sun)
        yield Frame(expose(scene, turned)[0], STEP)


def for_animation(view: View) -> View:
    """Return the view at a size that suits a GIF, and with ground, as a GIF has no soft alpha."""
    size = SIZE if view.size == View.size else view.size
    if isinstance(size, int):
        size = min(size, LARGEST)
    elif (scale := LARGEST / max(size)) < 1:
        size = max(round(size[0] * scale), 16), max(round(size[1] * scale), 16)
    return replace(view, size=size, is_transparent=False)


def _swept(points: Floats, pivot: Vector) -> Floats:
    """Return circles that enclose the points as they turn about the vertical through `pivot`."""
    steps, radii = 200 / max(float(points[:, 2].max()), 1e-6), np.zeros(201)
    np.maximum.at(
        radii, np.rint(points[:, 2] * steps).astype(int), np.hypot(*(points - pivot).T[:2])
    )
    plan = np.outer(radii, np.exp(2j * np.pi * np.arange(72) / 72))
    heights = np.broadcast_to(np.arange(len(radii))[:, None] / steps, plan.shape)
    circles = np.dstack([plan.real + pivot[0], plan.imag + pivot[1], heights])
    return circles.reshape(-1, 3).astype(np.float32)
