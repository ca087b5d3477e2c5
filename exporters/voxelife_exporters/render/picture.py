"""Render a model on plain ground in daylight."""

from PIL import Image

from voxelife_exporters.model import Model, View
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.render.annotations import annotate
from voxelife_exporters.render.camera import Vector, direction
from voxelife_exporters.render.cutting import cut_away
from voxelife_exporters.render.exposure import LARGE, Shot, expose
from voxelife_exporters.render.figure import figure_for, with_figure
from voxelife_exporters.render.framing import facing, fitted_camera
from voxelife_exporters.render.rounding import rounded
from voxelife_exporters.render.scene import RenderScene
from voxelife_exporters.render.surroundings import (
    framed_points,
    scenery,
    surroundings_in,
    with_scenery,
)
from voxelife_exporters.runtime.staging import FormatError

KEY_ROOM = 0.18  # of the size, kept clear on the left
# Up to each size in pixels: the lamps of the sun and of the sky. Each lamp's shadow has a sharp
# edge, so a larger picture needs more of them to look smooth.
LAMPS = {400: (4, 20), LARGE: (12, 60), 2800: (32, 160)}
MOST_LAMPS = 64, 400
# Of the scene's size. Rounded for this pixel, a mesh is off by less than the sky's shadows resolve.
SKY_PIXEL = 1 / 250


def render(model: Model, view: View | None = None) -> Image.Image:
    """Return a shaded picture of `model`, with shadows. It has alpha if the view is transparent."""
    view = view or model.view
    given, longer, sky_mesh = RenderScene.of(model), view.longer_side, None
    scene, figure = prepared(rounded(given, 1 / longer) if longer > LARGE else given, view)
    around, aside = surroundings_in(model, view), KEY_ROOM * bool(model.key)
    camera = fitted_camera(scene, framed_points(scene, around, view), view, aside)
    scene = with_scenery(scene, rest := scenery(scene, around, [camera]))
    if longer > LARGE:
        coarse = with_figure(cut_away(rounded(given, SKY_PIXEL), view.cutaway), figure, view)
        sky_mesh = with_scenery(coarse, rest).mesh
    lamps = next((counts for most, counts in LAMPS.items() if longer <= most), MOST_LAMPS)
    shot = Shot(view, camera, sun_of(scene, view), lamps, sky_mesh=sky_mesh)
    picture, layers = expose(scene, shot)
    if view.eye_at and layers.max() < 0:
        raise FormatError(
            "picture.eye sees none of the model; move it out of the solid, or turn picture.azimuth"
        )
    if model.labels or model.marks or model.key:
        annotate(picture, model, view, scene, camera, layers)
    return picture


def prepared(scene: RenderScene, view: View) -> tuple[RenderScene, Mesh | None]:
    """Return the scene with the view's cutaway and figure, and that figure."""
    scene = cut_away(scene, view.cutaway)
    if not len(scene.mesh.faces):
        raise FormatError("the cutaway leaves nothing; move picture.cut_at")
    figure = figure_for(scene, view)
    return with_figure(scene, figure, view), figure


def sun_of(scene: RenderScene, view: View) -> Vector:
    """Return the direction of the sun. By default it is over the camera's left shoulder."""
    is_below = view.elevation < 0 and not view.eye_height
    return direction(*view.sun or (facing(scene, view) - 50, -42 if is_below else 42))
