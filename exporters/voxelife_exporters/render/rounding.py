"""Subdivide smooth surfaces for a large picture, in which their triangles would show."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model.mesh import Mesh, unit
from voxelife_exporters.render.raster import Floats, Indices
from voxelife_exporters.render.scene import RenderScene

MOST_FACES = 1_500_000  # after subdividing
FLAT = 0.25  # pixels; edges that bulge less than this look curved already
QUARTERS = [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]  # from a face's corners, then its edges' middles


def rounded(scene: RenderScene, pixel: float) -> RenderScene:
    """Split each face in four until the outline is smooth. New vertices follow the normals."""
    while len(scene.mesh.faces) <= MOST_FACES and scene.normals.any():
        vertices, faces = scene.mesh.vertices, scene.mesh.faces
        ends, edges = _edges(np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2))
        scene = replace(scene, normals=_smoothed(scene.normals, ends))
        if 4 * len(faces) > MOST_FACES:
            break
        bulges = _bulges(scene, ends)
        sizes = np.linalg.norm(bulges, axis=1)
        if np.quantile(sizes, 0.99) < FLAT * pixel:
            break
        # The two sides of a crease have their own vertices. Both take the larger bulge.
        places = np.unique((vertices + 0).view("V12").ravel(), return_inverse=True)[1]
        shared, twins = _edges(places[ends])
        largest = np.zeros(len(shared), int)
        np.maximum.at(largest, twins, sizes.argsort().argsort())
        middles = vertices[ends].mean(axis=1) + bulges[sizes.argsort()[largest[twins]]]
        corners = np.column_stack([faces, len(vertices) + edges.reshape(-1, 3)])
        scene = replace(
            scene,
            mesh=Mesh(np.concatenate([vertices, middles]), corners[:, QUARTERS].reshape(-1, 3)),
            normals=np.concatenate([scene.normals, unit(scene.normals[ends].sum(axis=1))]),
            colours=np.concatenate([scene.colours, scene.colours[ends].mean(axis=1)]),
            layers=scene.layers.repeat(4),
        )
    return scene


def _edges(pairs: NDArray[np.integer]) -> tuple[Indices, Indices]:
    """Return the distinct pairs, in either order, and which of them each pair is."""
    keys = pairs.min(axis=1).astype(np.int64) << 32 | pairs.max(axis=1)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return pairs[firsts].astype(np.int32), numbers.astype(np.int32)


def _smoothed(normals: Floats, ends: Indices) -> Floats:
    """Blend each normal with those around it, except at sharp edges. Uneven ones look dented."""
    first, second = normals[ends.T]
    weights = 0.5 * np.maximum(np.vecdot(first, second), 0)[:, None] ** 8
    sums = normals.copy()
    np.add.at(sums, ends[:, 0], weights * second)
    np.add.at(sums, ends[:, 1], weights * first)
    return np.ascontiguousarray(unit(sums))


def _bulges(scene: RenderScene, ends: Indices) -> Floats:
    """Return the step from the middle of each edge to an arc at right angles to its normals."""
    along = scene.mesh.vertices[ends[:, 1]] - scene.mesh.vertices[ends[:, 0]]
    first, second = scene.normals[ends.T]
    one, other = -np.vecdot(along, first), np.vecdot(along, second)
    # Limiting it by the flatter end keeps flat faces flat beside a sharp rim.
    limit = 2 * np.minimum(np.abs(one), np.abs(other)) * (np.vecdot(first, second) > 0.4)
    rise = np.clip((one + other) / 2, -limit, limit) / 4
    return np.asarray(unit(first + second) * rise[:, None], np.float32)
