"""Cut a scene and cap the cut: for a cutaway, for growth, and for what lies behind the eye."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model import RGB, Cutaway
from voxelife_exporters.model.mesh import Mesh, joined
from voxelife_exporters.render.camera import NEAR, Camera, Vector
from voxelife_exporters.render.raster import Floats, Indices
from voxelife_exporters.render.scene import RenderScene, linear

EPSILON = 2e-5  # of the scene's size; a cut is moved by this much, off any face that lies in it
PLANE_SIZE = 1000  # outlines are enlarged by this, since the polygon library rounds them


def cut_away(scene: RenderScene, cutaway: Cutaway | None) -> RenderScene:
    if not cutaway:
        return scene
    along = scene.mesh.vertices[:, cutaway.axis]
    at = scene.span[cutaway.axis] / 2
    if cutaway.at is not None:
        at = (cutaway.at - scene.low[cutaway.axis]) / scene.size
    return capped(scene, cutaway.side * (along - at) + EPSILON, cutaway.colour)


def ahead_of(scene: RenderScene, camera: Camera) -> RenderScene:
    """Return the part of the scene that is in front of the camera's eye, if it has one."""
    if camera.eye is None:
        return scene
    return clipped(scene, NEAR - camera.ahead(scene.mesh.vertices))[0]


def clipped(
    scene: RenderScene, values: NDArray[np.floating]
) -> tuple[RenderScene, Indices, Indices]:
    """Keep the part where `values`, one for each vertex, are not positive.

    Also return the cut's edges, anticlockwise around the opening, and the layer of each.
    """
    faces, is_kept = scene.mesh.faces, values <= 0
    flags = is_kept.view(np.uint8)[faces]
    kept = flags[:, 0] + flags[:, 1] + flags[:, 2]
    whole, crossing = np.flatnonzero(kept == 3), np.flatnonzero((kept == 1) | (kept == 2))
    is_tip = kept[crossing] == 1
    # Corner a is alone on its side of the cut.
    alone = (flags[crossing] == is_tip[:, None]).argmax(axis=1)
    a, b, c = (faces[crossing, (alone + step) % 3] for step in range(3))
    # Measured from the kept end, an edge is cut at exactly the same point in both of its faces.
    ends = np.array([np.tile(a, 2), np.append(b, c)])
    inner, outer = np.where(is_kept[ends[0]], ends, ends[::-1])
    share = (values[inner] / (values[inner] - values[outer])).astype(np.float32)[:, None]
    used = np.flatnonzero(is_kept)
    vertices, normals, colours = (
        np.concatenate([old.take(used, axis=0), old[inner] + share * (old[outer] - old[inner])])
        for old in (scene.mesh.vertices, scene.normals, scene.colours)
    )
    numbers = np.cumsum(is_kept, dtype=np.int32) - 1
    a, b, c = numbers[a], numbers[b], numbers[c]
    ab, ac = len(used) + np.arange(len(share), dtype=np.int32).reshape(2, -1)
    pieces = (((a, ab, ac), is_tip), ((ab, b, c), ~is_tip), ((ab, c, ac), ~is_tip))
    new = [np.column_stack(corners)[which] for corners, which in pieces]
    mesh = Mesh(vertices, np.concatenate([numbers[faces.take(whole, axis=0)], *new]))
    layers = scene.layers[np.concatenate([whole, *(crossing[which] for _, which in pieces)])]
    rest = replace(scene, mesh=mesh, normals=normals, colours=colours, layers=layers)
    return rest, np.where(is_tip, [ac, ab], [ab, ac]).T, scene.layers[crossing]


def capped(
    scene: RenderScene, values: NDArray[np.floating], colour: RGB | None = None
) -> RenderScene:
    """Clip the scene and close the cut with flat faces, in `colour` or else that of their rim."""
    rest, edges, layers = clipped(scene, values)
    points, caps, sources, owners = rest.mesh.vertices, [], [], []
    for layer in np.unique(layers):
        for normal, loops in _by_plane(points, _loops(points, edges[layers == layer])):
            cap, nearest = _filled(points, normal, loops)
            caps.append(cap)
            sources.append(nearest)
            owners.append(np.full(len(cap.faces), layer))
    if not caps:
        return rest
    colours = rest.colours[np.concatenate(sources)]
    if colour:
        colours[:] = linear(colour)
    return rest.adding(joined(caps), np.zeros_like(colours), colours, np.concatenate(owners))


def _loops(points: Floats, edges: Indices) -> list[Indices]:
    """Join edges end to start, by position. A chain that stays open counts as closed by a chord."""
    places = np.unique(points[edges.ravel()], axis=0, return_inverse=True)[1].reshape(-1, 2)
    leaving: dict[int, list[int]] = {}
    for edge, start in enumerate(places[:, 0].tolist()):
        leaving.setdefault(start, []).append(edge)
    ends, loops = places[:, 1].tolist(), []
    for start in [*np.setdiff1d(*places.T).tolist(), *leaving]:  # open chains first
        while leaving[start]:
            chain = [leaving[start].pop()]
            while ends[chain[-1]] != start and leaving.get(ends[chain[-1]]):
                chain.append(leaving[ends[chain[-1]]].pop())
            loops.append(np.append(edges[chain, 0], edges[chain[-1], 1]))
    return loops


def _by_plane(points: Floats, loops: list[Indices]) -> Iterator[tuple[Vector, list[Indices]]]:
    """Yield the loops that lie in about one plane, with its normal. A ring's cut has two planes."""
    sizes = np.array([len(loop) for loop in loops])
    starts, corners = sizes.cumsum() - sizes, points[np.concatenate(loops)].astype(float)
    spokes = corners - corners[starts].repeat(sizes, axis=0)
    areas = np.add.reduceat(np.cross(spokes, np.roll(spokes, -1, axis=0)), starts)
    middles = np.add.reduceat(corners, starts) / sizes[:, None]
    left = np.linalg.norm(areas, axis=1)
    while left.max() > EPSILON**2:
        largest = left.argmax()  # it cannot be a hole, so its normal points outward
        normal, offsets = areas[largest] / left[largest], middles - middles[largest]
        warp = np.ptp(points[loops[largest]] @ normal) + EPSILON
        is_near = np.abs(offsets @ normal) <= warp + 0.01 * np.linalg.norm(offsets, axis=1)
        yield normal, [loops[number] for number in np.flatnonzero(is_near & (left > 0))]
        left[is_near] = 0


def _filled(points: Floats, normal: Vector, loops: list[Indices]) -> tuple[Mesh, Indices]:
    """Return the faces inside loops, which may overlap, and each vertex's nearest point on them."""
    from manifold3d import CrossSection, triangulate
    from scipy.spatial import KDTree

    across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
    across /= np.linalg.norm(across)
    axes = np.array([across, np.cross(normal, across)])
    outlines = [points[loop] @ axes.T * PLANE_SIZE for loop in loops]
    polygons = CrossSection(outlines).to_polygons()
    plan = np.concatenate([np.empty((0, 2)), *polygons])
    nearest = np.concatenate(loops)[KDTree(np.concatenate(outlines)).query(plan)[1]]
    vertices = plan @ axes / PLANE_SIZE + np.outer(points[nearest] @ normal, normal)
    faces = np.array(triangulate(polygons) if polygons else [], np.int32).reshape(-1, 3)
    return Mesh(vertices.astype(np.float32), faces), nearest
