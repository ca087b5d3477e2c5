"""Place the camera. A perspective looks level and shifts its frame, so verticals stay vertical."""

from dataclasses import replace

import numpy as np

from voxelife_exporters.model import View
from voxelife_exporters.model.mesh import bounding_box
from voxelife_exporters.render.camera import NEAR, Camera, Vector, axes_from, direction, extent
from voxelife_exporters.render.raster import Floats
from voxelife_exporters.render.scene import RenderScene

FILL = 0.84  # of the frame
FOREGROUND = 0.08  # of a perspective's height, added below the model
STEP_BACK = 1.1  # from the model to the eye, in widths or heights of the model
WIDEST = 1.7  # tangent of the angle from straight ahead, beyond which a model is not fitted
WIDE_LENS = 1.1  # the same, to the side of the frame, for an eye that is closer than that
HORIZON = 0.7  # of the way down the frame, with the wide lens


def is_inside(scene: RenderScene, view: View) -> bool:
    """Return whether the eye is placed within the model's bounding box in plan."""
    if not view.eye_at:
        return False
    eye = scene.on_ground(view.eye_at)[:2]
    return bool(((eye >= 0) & (eye <= scene.span[:2])).all())


def facing(scene: RenderScene, view: View) -> float:
    """Return the camera's azimuth. An eye that is placed outside the model looks at its middle."""
    if not view.eye_at or is_inside(scene, view):
        return view.azimuth
    x, y, _ = scene.on_ground(view.eye_at) - scene.span / 2
    return float(np.degrees(np.arctan2(x, -y)))


def fitted_camera(scene: RenderScene, points: Floats, view: View, aside: float = 0) -> Camera:
    """Return a camera that shows `points`, and leaves the share `aside` free on the left."""
    axes = axes_from(direction(facing(scene, view), 0 if view.eye_height else view.elevation))
    middle, span = extent(points, axes)
    camera = Camera(axes, middle, 1, 1, 1)
    if not view.eye_height:
        return _framed(camera, span[:2], view, aside)

    eye = (middle - [0, 0, span[2] / 2 + STEP_BACK * max(0.8 * span[0], span[1])]) @ axes
    eye = scene.on_ground(view.eye_at) if view.eye_at else eye
    eye[2] = view.eye_height / scene.size
    distance = max(float(middle[2] - axes[2] @ eye), 0.4)
    camera = replace(camera, middle=axes @ eye, eye=eye, distance=distance)
    if camera.ahead(points).min() > NEAR and not is_inside(scene, view):
        low, high = bounding_box(camera.see(points))[:, :2]
        if max(*-low, high[0]) < WIDEST * distance:  # from above, any angle down is fitted
            high[1] += FOREGROUND * (high - low)[1]
            camera = replace(camera, middle=camera.middle + np.append((low + high) / 2, 0))
            return _framed(camera, high - low, view, aside)
    camera = _framed(camera, np.array([4.0, 3.0]), view, 0)
    pixel = 2 * WIDE_LENS * distance / max(camera.width, camera.height)
    shift = np.array([0, (0.5 - HORIZON) * camera.height * pixel, 0])
    return replace(camera, middle=camera.middle + shift, pixel=pixel)


def _framed(camera: Camera, span: Vector, view: View, aside: float) -> Camera:
    """Size the frame around `span`. The free share is added to a size that is one number."""
    size, span = view.size, np.maximum(span, 1e-6)
    if isinstance(size, int):
        shape, room = np.maximum(span / span.max(), 3 / 4), round(aside * size)
        size = round(size * shape[0]) + room, round(size * shape[1])
    else:
        if view.may_turn and (span[0] > span[1]) != (size[0] > size[1]):
            size = size[1], size[0]
        room = min(round(aside * max(size)), size[0] // 2)
    pixel = float((span / (size[0] - room, size[1])).max()) / FILL
    middle = camera.middle - np.array([room / 2 * pixel, 0, 0])
    return replace(camera, middle=middle, pixel=pixel, width=size[0], height=size[1])
