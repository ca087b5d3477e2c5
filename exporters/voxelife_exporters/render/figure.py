"""A person for scale: a small mesh, lofted through level ellipses, so it works from every side."""

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model import View
from voxelife_exporters.model.mesh import Mesh, joined, split_quads
from voxelife_exporters.render.camera import Vector, axes_from, direction, z_rotation
from voxelife_exporters.render.framing import facing, is_inside
from voxelife_exporters.render.light import UP
from voxelife_exporters.render.scene import RenderScene, linear

SIDES = 16
LEVEL = 1e-6  # of the scene's size: how far the corners of a floor may differ in height
TURN = 52  # degrees from facing the camera, toward the model
ON_LIGHT, ON_DARK = (72, 77, 88), (168, 177, 188)
# A walker who faces −y. Each section is z, x, y, half the width and half the depth, in centimetres.
PARTS = {
    "head": """151.5 0 -6 1.5 1.5, 153.5 0 -4.5 5 5.5, 159 0 -2.5 7 8.8, 165 0 -1.8 7.8 10,
        170 0 -1.3 7 8.8, 173.5 0 -1 4 5, 175 0 -1 1 1""",
    "hair": """159 0 3 4 4, 163 0 1 7.8 8.6, 169.5 0 -1 8.2 10.6, 174 0 -1.5 5.5 7.5,
        175.6 0 -1 1 1.5""",
    "nose": """159.5 0 -11 1 1, 160.5 0 -11.5 1.6 2, 166 0 -10.5 0.8 1""",
    "trunk": """79 0 1 19.5 15, 80 0 1 20 15.5, 95 0 1 18.5 13.5, 109 0 0 16.5 12,
        124 0 -0.5 17 12.5, 136 0 0.5 18.5 11.5, 143 0 1.5 20 9.5, 147.5 0 1.8 12 8,
        150.5 0 1 6 6.2, 158 0 -0.5 5 5.4""",
    "front leg": """5 8 -21 3.8 4.5, 10 8 -20 4.8 5.6, 32 8.5 -14 5.9 6.8, 49 9 -12 6.1 6.8,
        70 9 -6 8.2 9, 88 8.5 0 9.2 10.5, 98 7 1 7 8""",
    "back leg": """8 -9 26 3.8 4.8, 14 -9 25 4.8 5.8, 33 -9 17.5 5.9 7.2, 49 -9 9 6.1 7,
        70 -9 5 8.2 9, 88 -8.5 2 9.2 10.5, 98 -7 1 7 8""",
    "front shoe": """0 8.5 -27 4.4 13, 1 8.5 -27 5 13.8, 4.5 8.5 -26.5 4.8 13, 7 8 -22.5 4 7.5,
        11 8 -20 3 4""",
    "back shoe": """0 -9.5 15 4.2 7, 1 -9.5 15.5 5 8.5, 4.5 -9.5 20 4.8 11, 8 -9 25 4.2 8.5,
        14 -9 26 3 4""",
    "front arm": """78 -21 -19 0.8 1.5, 82 -22 -18 2.2 4.2, 88 -22.5 -15 2.4 4.2,
        92 -23 -12.5 2.8 3.2, 103 -24 -6 4.1 4.8, 113 -23.5 -1 4.4 5, 128 -21.5 0.5 5.2 5.8,
        139 -18 1.5 5.8 6.4, 144 -14.5 1.5 3 4""",
    "back arm": """74 24 10 0.8 1.5, 78 25 10.5 2.2 4.2, 85 25.5 11 2.4 4.2, 89 25.5 11 2.7 3,
        102 25 11 4.1 4.6, 113 24 10 4.4 5, 128 21.5 5.5 5.2 5.8, 139 18 2 5.8 6.4,
        144 14.5 1.5 3 4""",
}


def person(height: float) -> Mesh:
    """Return the figure, standing at the origin."""
    parts = [
        np.array(text.replace(",", " ").split(), float).reshape(-1, 5) for text in PARTS.values()
    ]
    whole = joined([_loft(sections) for sections in parts])
    return Mesh(whole.vertices * np.float32(height / whole.vertices[:, 2].max()), whole.faces)


def figure_for(scene: RenderScene, view: View) -> Mesh | None:
    """Return the view's figure in scene coordinates, if it has one."""
    if not view.figure:
        return None
    height = view.figure / scene.size
    mesh = person(height)
    place = scene.on_ground(view.figure_at) if view.figure_at else _place(scene, view, height)
    place[2] = _floor_at(scene, place, max(height / 2, _eye_inside(scene, view) - height / 2))
    vertices = mesh.vertices @ z_rotation(facing(scene, view) + TURN).T + place
    return Mesh(vertices.astype(np.float32), mesh.faces)


def with_figure(scene: RenderScene, figure: Mesh | None, view: View) -> RenderScene:
    if figure is None:
        return scene
    colour = linear(ON_LIGHT if sum(view.background) > 384 else ON_DARK)
    return scene.adding(figure, figure.vertex_normals(), np.tile(colour, (len(figure.vertices), 1)))


def _place(scene: RenderScene, view: View, height: float) -> Vector:
    """Return a spot on the model's left, where the default sun shines and nothing is in front.

    For an eye inside the model, the spot is a few steps ahead, and short of any wall.
    """
    (right, _, ahead), points = axes_from(direction(facing(scene, view), 0)), scene.mesh.vertices
    if view.eye_at and is_inside(scene, view):
        eye, way = scene.on_ground(view.eye_at), ahead - right / 4
        aside = right + ahead / 4
        near = points - (eye + UP * (_eye_inside(scene, view) - height / 4))
        is_in_the_way = (np.abs(near @ aside) < height / 6) & (np.abs(near[:, 2]) < height / 3)
        walls = near[is_in_the_way] @ ahead
        free = walls[walls > height].min(initial=np.inf) - height / 3
        return np.asarray(eye + way * min(free, 2.4 * height))
    across, away, up = points @ right, points @ ahead, points[:, 2]
    is_low = up <= up.min() + 1.1 * height
    depth = away[is_low][(across + away / 2)[is_low].argmin()]
    slope = 0 if view.eye_height else np.tan(np.radians(np.clip(view.elevation, 0, 89)))
    hides = is_low | (up + (away - depth) * slope < height) & (away < depth + height / 4)
    return np.asarray(right * (across[hides].min() - 0.45 * height) + ahead * depth)


def _eye_inside(scene: RenderScene, view: View) -> float:
    """Return the height of an eye that is inside the model, or else 0."""
    return (view.eye_height or 0) / scene.size * is_inside(scene, view)


def _floor_at(scene: RenderScene, place: Vector, below: float) -> float:
    """Return the height of the highest level face that is at `place` and under `below`, or 0."""
    heights = scene.mesh.vertices[:, 2][scene.mesh.faces]
    is_level = (np.ptp(heights, axis=1) < LEVEL) & (heights[:, 0] < below)
    x, y, z = (scene.mesh.vertices[scene.mesh.faces[is_level]] - place * [1, 1, 0]).T
    sides = x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)
    return float(z[0, (sides >= 0).all(axis=0) & sides.any(axis=0)].max(initial=0))


def _loft(sections: NDArray[np.float64]) -> Mesh:
    for _ in range(2):  # cutting corners makes the outline a smooth curve
        cuts = [
            0.75 * sections[:-1] + 0.25 * sections[1:],
            0.25 * sections[:-1] + 0.75 * sections[1:],
        ]
        sections = np.vstack([sections[0], np.stack(cuts, axis=1).reshape(-1, 5), sections[-1]])
    closing = np.array([1, 1, 1, 0, 0])
    z, x, y, wide, deep = np.vstack([sections[0] * closing, sections, sections[-1] * closing]).T[
        ..., None
    ]
    turns = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    rings = np.stack([x + wide * np.cos(turns), y + deep * np.sin(turns), z + 0 * turns], axis=2)
    here = np.arange(rings.size // 3, dtype=np.int32).reshape(-1, SIDES)
    onward = np.roll(here, -1, axis=1)
    quads = np.stack([here[:-1], onward[:-1], onward[1:], here[1:]], axis=2).reshape(-1, 4)
    return Mesh(rings.reshape(-1, 3).astype(np.float32), split_quads(quads))
