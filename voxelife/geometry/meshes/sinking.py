"""The union of a solid with a flat slab that contains all of the solid below the slab's top.

Only the faces that cross the top are changed, so the cost depends on the solid's feet alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.booleans import SLIVERS
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.slivers import without_slivers
from voxelife_exporters.model.mesh import Mesh, area_vectors, slabs

Loop = NDArray[np.intp]  # vertex numbers
Outline = NDArray[np.float64]  # (n, 2), anticlockwise around a slab and clockwise around a hole

# A share of the largest coordinate. A vertex nearer to the plane is cut as if it were this far
# away, which keeps the cut points on its edges distinct in single precision.
NEAREST = 1e-5
# Ear clipping is quadratic in the number of holes. With more than this, the top is divided first.
MANY_LOOPS = 1000
FLIP_ROUNDS = 1000  # feet on a lattice leave long chains of flat triangles between them


def clear_heights(mesh: Mesh, low: float, high: float, count: int) -> NDArray[np.float32]:
    """Return heights between `low` and `high` that are far from every vertex, farthest first."""
    heights = mesh.vertices[:, 2]
    levels = np.unique(np.append(heights[(heights > low) & (heights < high)], [low, high]))
    widest = np.argsort(-np.diff(levels), kind="stable")[:count]
    return np.asarray((levels[widest] + levels[widest + 1]) / 2, np.float32)


@dataclass(frozen=True, eq=False)
class Cut:
    """A closed mesh, cut by a level plane."""

    mesh: Mesh
    height: np.float32
    points: NDArray[np.float32]  # where edges meet the plane; they are numbered after the vertices
    stubs: NDArray[np.intp]  # what is left above the plane of the faces that cross it
    loops: list[Loop]  # of `points`, clockwise around the solid as seen from above

    @classmethod
    def of(cls, mesh: Mesh, height: np.float32) -> Self:
        count, above = len(mesh.vertices), mesh.vertices[:, 2] > height
        is_up = above[mesh.faces]
        crosses = is_up.any(axis=1) & ~is_up.all(axis=1)
        faces, is_up = mesh.faces[crosses].astype(np.intp), is_up[crosses]
        # Corner a is alone on its side of the plane, so the edges ab and ca cross it.
        is_tip = is_up.sum(axis=1) == 1
        alone = (is_up == is_tip[:, None]).argmax(axis=1)
        a, b, c = np.take_along_axis(faces, (alone[:, None] + np.arange(3)) % 3, axis=1).T
        keys = np.minimum(a, [b, c]) * count + np.maximum(a, [b, c])
        edges, (ab, ca) = np.unique(keys, return_inverse=True)
        starts, ends = mesh.vertices[np.array(np.divmod(edges, count))].astype(np.float64)
        least = NEAREST * np.abs(starts).max(initial=0)
        rise, fall = (np.maximum(abs(end[:, 2:] - height), least) for end in (starts, ends))
        # On a narrow upright face, a cut point near a vertex must also keep away from it in plan.
        runs = np.linalg.norm((ends - starts)[:, :2], axis=1, keepdims=True)
        margin = least / np.maximum(10 * runs, 2 * least)
        points = starts + (ends - starts) * np.clip(rise / (rise + fall), margin, 1 - margin)
        points[:, 2] = height
        following = np.empty(len(edges), np.intp)
        following[np.where(is_tip, ca, ab)] = np.where(is_tip, ab, ca)
        ab, ca = ab + count, ca + count
        stubs = np.c_[a, ab, ca][is_tip], np.c_[ab, b, c][~is_tip], np.c_[ab, c, ca][~is_tip]
        return cls(mesh, height, points.astype(np.float32), np.vstack(stubs), _cycles(following))

    def clearance(self, centre: NDArray[np.floating]) -> float:
        """Return the distance from a point of the plane to the solid; 0 inside it."""
        import shapely

        sections = [shapely.Polygon(self.points[loop, :2]) for loop in self.loops]
        if np.count_nonzero(shapely.contains_xy(sections, *centre)) % 2:
            return 0
        distances = shapely.distance(shapely.boundary(sections), shapely.Point(centre))
        return float(distances.min(initial=np.inf))

    def on_slab(self, outlines: list[Outline], thickness: float) -> Mesh | None:
        """Join the part above the plane to a slab under it. Return None if rounding breaks it."""
        mesh, count = self.mesh, len(self.mesh.vertices)
        slab = slab_mesh(outlines, self.height, thickness, self.points, self.loops)
        if slab is None:
            return None
        # The patch is the slab and the stubs, with the vertices of the solid that they use.
        shared = np.unique(self.stubs[self.stubs < count])
        numbers = np.append(shared, count + np.arange(len(slab.vertices)))
        faces = np.vstack([np.searchsorted(numbers, self.stubs), slab.faces + len(shared)])
        patch = Mesh(np.vstack([mesh.vertices[shared], slab.vertices]), faces.astype(np.int32))
        if not _is_valid_patch(patch):
            return None
        kept = np.append(mesh.vertices[:, 2] > self.height, np.ones(len(slab.vertices), bool))
        faces = _kept_faces(kept, mesh.faces, numbers[patch.faces])
        vertices = np.vstack([mesh.vertices[kept[:count]], slab.vertices])
        return Mesh(vertices, faces, self._colours(slab, shared, kept), mesh.faceted)

    def _colours(
        self, slab: Mesh, shared: NDArray[np.intp], kept: NDArray[np.bool_]
    ) -> NDArray[np.uint8] | None:
        """Return all vertex colours. A slab vertex takes the colour of the nearest foot."""
        if (colours := self.mesh.colours) is None:
            return None
        feet = np.append(shared, np.flatnonzero(~kept))
        painted = colour_by_nearest(slab, self.mesh.vertices[feet], colours[feet]).colours
        assert painted is not None
        return np.asarray(np.vstack([colours, painted])[kept])


def slab_mesh(
    outlines: list[Outline],
    top: np.float32,
    thickness: float,
    points: NDArray[np.float32],
    openings: list[Loop],
) -> Mesh | None:
    """Return a slab with `openings` in its top: loops of `points`, which are its first vertices.

    Return None if the loops cross each other or the outlines.
    """
    plan = np.vstack(outlines)
    rims = [np.c_[plan, np.full(len(plan), z)] for z in (top, top - thickness)]
    vertices = np.vstack([points, *rims]).astype(np.float32)
    sizes = np.cumsum([len(outline) for outline in outlines])
    upper = np.split(len(points) + np.arange(len(plan)), sizes[:-1])
    lid = _fill_loops(vertices, [*upper, *openings])
    floor = _fill_loops(vertices, [loop + len(plan) for loop in upper])
    if lid is None or floor is None:
        return None
    a, b = np.concatenate(upper), np.concatenate([np.roll(loop, -1) for loop in upper])
    sides = np.c_[b, a, a + len(plan)], np.c_[b, a + len(plan), b + len(plan)]
    return Mesh(vertices, np.vstack([lid, floor[:, ::-1], *sides]).astype(np.int32), faceted=True)


def _kept_faces(kept: NDArray[np.bool_], *groups: NDArray[np.integer]) -> NDArray[np.int32]:
    """Return the faces whose vertices are all `kept`, renumbered. Chunks save memory."""
    numbers = np.cumsum(kept, dtype=np.int32) - 1
    result, end = np.empty((sum(map(len, groups)), 3), np.int32), 0
    for faces in (group[rows] for group in groups for rows in slabs(len(group))):
        whole = numbers[faces[kept[faces].all(axis=1)]]
        result[end : (end := end + len(whole))] = whole
    return result[:end]


def _fill_loops(vertices: NDArray[np.float32], loops: list[Loop]) -> NDArray[np.intp] | None:
    """Triangulate the area left of the level `loops`, facing up; None if a triangle is flat."""
    from manifold3d import triangulate

    plan, junctions = vertices[:, :2].astype(np.float64), np.empty((0, 3), np.intp)
    if len(loops) > MANY_LOOPS:
        junctions = _junctions(plan, loops)
        loops = _remainder(plan, loops, junctions)
    polygons = [plan[loop] for loop in loops]
    faces = np.vstack([junctions, np.concatenate(loops)[triangulate(polygons)]])
    least = SLIVERS[0] * max(float(np.abs(polygon).max()) for polygon in polygons)
    faces = without_slivers(Mesh(vertices, faces.astype(np.int32)), least, FLIP_ROUNDS).faces
    is_up = area_vectors(vertices[faces].astype(np.float64))[:, 2] > 0
    return faces.astype(np.intp) if is_up.all() else None


def _junctions(plan: NDArray[np.float64], loops: list[Loop]) -> NDArray[np.intp]:
    """Return the Delaunay triangles that join three loops and enter no hole. Loop 0 is outer."""
    import shapely
    from scipy.spatial import Delaunay

    numbers, owners = np.concatenate(loops), np.arange(len(loops)).repeat(list(map(len, loops)))
    faces = Delaunay(plan[numbers] - plan[numbers].mean(axis=0)).simplices
    faces = numbers[faces[(owners[faces] != np.roll(owners[faces], 1, axis=1)).all(axis=1)]]
    corners = plan[faces]
    insides = shapely.polygons(corners + 1e-6 * (corners.mean(axis=1, keepdims=True) - corners))
    holes = shapely.polygons(np.asarray(shapely.linearrings(plan[numbers], indices=owners))[1:])
    entering = shapely.STRtree(insides).query(holes, "intersects")[1]
    return np.asarray(np.delete(faces, entering, axis=0))


def _remainder(plan: NDArray[np.float64], loops: list[Loop], faces: NDArray[np.intp]) -> list[Loop]:
    """Return the loops around the area that is left of `loops` and not covered by `faces`."""
    starts = np.concatenate([*loops, np.roll(faces, -1, axis=1).ravel()])
    ends = np.concatenate([*(np.roll(loop, -1) for loop in loops), faces.ravel()])
    is_border = ~np.isin(starts * len(plan) + ends, ends * len(plan) + starts)
    starts, ends = starts[is_border], ends[is_border]
    # Where loops meet at a vertex, following the sharpest left turn keeps them separate.
    steps = (plan[ends] - plan[starts]) @ [1, 1j]
    leaving, first = np.angle(steps), np.full(len(plan), np.pi)
    np.minimum.at(first, starts, leaving)
    arriving = (np.angle(-steps) - first[ends]) % (2 * np.pi)
    following = np.empty(len(starts), np.intp)
    following[np.lexsort((arriving, ends))] = np.lexsort((leaving, starts))
    return [starts[cycle] for cycle in _cycles(following)]


def _is_valid_patch(patch: Mesh) -> bool:
    """Return whether all vertices are distinct and all faces have an area."""
    apart = len(merged_by_position(patch.vertices, patch.faces).vertices) == len(patch.vertices)
    areas = area_vectors(patch.corners().astype(np.float64))
    return apart and bool(areas.any(axis=1).all())


def _cycles(following: NDArray[np.intp]) -> list[Loop]:
    """Return the cycles of a permutation."""
    unvisited, cycles = dict(enumerate(following.tolist())), []
    while unvisited:
        start, point = unvisited.popitem()
        cycle = [start]
        while point != start:
            cycle.append(point)
            point = unvisited.pop(point)
        cycles.append(np.array(cycle))
    return cycles
