"""Add a model's plot and neighbours to its scene, so that they neither hide it nor dwarf it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxelife_exporters.model import Model, Surroundings, View
from voxelife_exporters.model.mesh import Mesh, joined
from voxelife_exporters.render.camera import NEAR, Camera
from voxelife_exporters.render.cutting import ahead_of, capped
from voxelife_exporters.render.raster import Floats
from voxelife_exporters.render.scene import FIGURE, SURROUNDINGS, RenderScene, linear

PALE = (228, 225, 218)
# These three are shares of the model's size.
FRAMED = 0.4  # the frame holds the plot up to this far from the model
REACH = 1.5  # what is farther from the model is cut off, which limits the memory of shadow maps
LOW = 0.003  # the height of a neighbour that would hide the model
MOST_HIDDEN = 0.08  # of the model's pixels
TRIAL_SIZE = 160  # pixels along the longer side of the view that finds what is hidden


def surroundings_in(model: Model, view: View) -> Surroundings | None:
    """Return the surroundings that `view` shows. From below, they would hide the model."""
    is_below = view.elevation < 0 and not view.eye_height
    return model.surroundings() if model.surroundings and not is_below else None


def framed_points(scene: RenderScene, around: Surroundings | None, view: View) -> Floats:
    """Return the points that the frame must hold. A perspective frames only the model."""
    if not around or view.eye_height:
        return scene.mesh.vertices
    plot = _placed(scene, around.ground.vertices).clip(-FRAMED, scene.span + FRAMED)
    return np.concatenate([scene.mesh.vertices, plot], dtype=np.float32)


def scenery(
    scene: RenderScene, around: Surroundings | None, cameras: Sequence[Camera]
) -> RenderScene | None:
    """Return the surroundings as a scene. Neighbours that hide the model are made low."""
    if not around:
        return None
    corners = _placed(scene, around.neighbours)
    for camera in cameras if len(corners) else ():
        corners = _lowered(scene, corners, around, camera)
    ground = replace(around.ground, vertices=_placed(scene, around.ground.vertices))
    rest = _scene_of(scene, joined([ground, _pale(corners)]))
    for axis in range(3):
        for side in -1, 1:
            half = scene.span[axis] / 2
            beyond = side * (rest.mesh.vertices[:, axis] - half) - half - REACH
            rest = capped(rest, beyond) if (beyond > 0).any() else rest
    return rest


def with_scenery(scene: RenderScene, rest: RenderScene | None) -> RenderScene:
    return scene.adding(rest.mesh, rest.normals, rest.colours, rest.layers) if rest else scene


def _lowered(scene: RenderScene, corners: Floats, around: Surroundings, camera: Camera) -> Floats:
    """Flatten the buildings that hide the most, until `camera` sees the model and its figure."""
    camera = camera.scaled(TRIAL_SIZE / max(camera.width, camera.height))
    depth = camera.distances(ahead_of(scene, camera).mesh)
    is_model, corners = np.isfinite(depth), corners.copy()
    # A figure can be thinner than a pixel here, so only its middle is tested.
    figure = scene.mesh.vertices[scene.mesh.faces[scene.layers == FIGURE]].reshape(-1, 3)
    middles = figure.mean(axis=0, keepdims=True) if len(figure) else figure
    seen = camera.see(middles[camera.ahead(middles) > NEAR])
    seen = seen[((seen[:, :2] >= 0) & (seen[:, :2] <= np.subtract(depth.shape[::-1], 1))).all(1)]
    at = tuple(np.rint(seen[:, 1::-1]).astype(int).T)
    tops = np.full(around.buildings.max() + 1, LOW)
    np.maximum.at(tops, around.buildings, corners[..., 2].max(axis=1))
    while (is_tall := tops[around.buildings] > LOW).any():
        tall = replace(_scene_of(scene, _pale(corners[is_tall])), layers=around.buildings[is_tall])
        tall = ahead_of(tall, camera)
        distances, faces = camera.capture(tall.mesh)
        hidden = np.bincount(tall.layers[faces[is_model & (distances < depth)]], None, len(tops))
        hidden[tall.layers[faces[at][distances[at] < seen[:, 2]]]] += is_model.sum() + 1
        if hidden.sum() <= MOST_HIDDEN * is_model.sum():
            break
        factors = np.where(hidden >= hidden.max() / 2, LOW / tops, 1)
        corners[..., 2] *= factors[around.buildings, None]
        tops[factors < 1] = LOW
    return corners


def _placed(scene: RenderScene, points: Floats) -> Floats:
    return scene.scaled(points + scene.low * [0, 0, 1])


def _pale(corners: Floats) -> Mesh:
    vertices = corners.reshape(-1, 3)
    faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
    return Mesh(vertices, faces, np.full(vertices.shape, PALE, np.uint8))


def _scene_of(scene: RenderScene, mesh: Mesh) -> RenderScene:
    """Return a scene of only `mesh`, shaded flat, in the coordinates of `scene`."""
    return replace(
        scene,
        mesh=Mesh(mesh.vertices, mesh.faces),
        normals=np.zeros_like(mesh.vertices),
        colours=linear(np.asarray(mesh.colours)),
        layers=np.full(len(mesh.faces), SURROUNDINGS, np.int32),
    )
