"""The liner and the rim: smooth solids that follow the wall in which the pattern grew.

The wall's sites are drawn on a grid in the world, so twist, taper, lattice and placement need no
special case. Its signed distances are smoothed, and each surface is one of their level sets.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note
from voxelife.fabrication.finish.workpiece import Workpiece
from voxelife.geometry.meshes.slicing import solid_of
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.mesh import bounding_box

if TYPE_CHECKING:
    from manifold3d import CrossSection, Manifold

Flags = NDArray[np.bool_]  # [z, x, y]
Depths = NDArray[np.float32]  # positive inside

SAMPLE_LIMIT = 40_000_000, "samples around the wall"
SAMPLES = 2  # along a cell
BLUR = 2.5  # cells
ROUND = 0.9  # samples by which the steps of a round plan may leave its circle
BORDER = 5  # cells of empty space around the wall
BEYOND = 2  # layers past each end, so that the ends are cut, not rounded
WALL = 2  # cells that are left of a solid region
FARTHEST = 3  # times the depth of the wall's middle; what lies farther out is a limb
LEAST_HOLLOW = 1  # cells from the middle of a hollow to its wall


@dataclass(frozen=True, eq=False)
class VesselWall:
    """The space in which a pattern grew, sampled in plan at the height of each layer."""

    piece: Workpiece
    inside: Flags
    corner: Points  # x and y of the first sample
    step: float
    reaches: Points  # for each layer, how far `inside` extends past the sites' centres

    @classmethod
    def of(cls, piece: Workpiece, key: str) -> Self:
        from scipy.spatial import KDTree

        if not piece.has_level_layers:
            raise InputError(f"{key} needs level layers; use the column or cylinder placement")
        transform, sites = piece.transform, _sites(piece)
        plan = transform.to_world(sites)[:, :2]
        layers = np.searchsorted(sites[:, 0], np.arange(transform.stack.shape[0] + 1))
        sides = np.linalg.norm(transform.cell_axes(sites)[:, :2, :2], axis=1)
        step = float(np.median(np.maximum(sides.min(axis=1), sides.max(axis=1) / 3))) / SAMPLES
        low, high = bounding_box(plan) + np.array([[-1], [1]]) * BORDER * sides.max()
        counts = np.ceil((high - low) / step / 2).astype(int) * 2 + 1
        count = int(counts.prod()) * (len(layers) - 1)
        require_within(count, *SAMPLE_LIMIT, f"use fewer cells, or leave out {key}")
        corner = (low + high - (counts - 1) * step) / 2
        samples = corner + step * np.indices(counts.tolist()).reshape(2, -1).T
        inside, reaches = np.zeros((len(layers) - 1, *counts), bool), np.zeros(len(layers) - 1)
        for z, rows in enumerate(map(slice, layers, layers[1:])):
            if len(plan[rows]):
                reaches[z] = 0.52 * np.hypot(*sides[rows].T).max()
                gaps = KDTree(plan[rows]).query(samples, distance_upper_bound=reaches[z])[0]
                inside[z] = np.isfinite(gaps).reshape(counts)
        return cls(piece, inside, corner, step, reaches)

    @cached_property
    def hollow(self) -> Flags:
        """What the wall surrounds. It goes on upward past a gap in the wall, up to a roof."""
        from scipy import ndimage

        hollow = np.zeros_like(self.inside)
        for z, wall in enumerate(self.inside):
            hollow[z] = ndimage.binary_fill_holes(wall) & ~wall
            below = hollow[z - 1] & ~wall  # empty for the first layer
            parts, count = ndimage.label(below & ~hollow[z])
            sizes = np.bincount(parts.ravel(), minlength=count + 1)
            is_open = sizes > below.sum() / 2  # not a sliver outside a wall that leans in
            hollow[z] |= is_open[parts] & (parts > 0)
        wide = np.ones((1, *[2 * SAMPLES * LEAST_HOLLOW + 1] * 2), bool)
        return np.asarray(
            ndimage.binary_propagation(ndimage.binary_erosion(hollow, wide), mask=hollow)
        )

    def hollowed(self) -> Self:
        """Return the wall of a hollow region as it is, and of a solid region its outer cells."""
        from scipy.ndimage import distance_transform_edt

        if self.hollow.any() or self.piece.sites is None:
            return self
        depths = np.array([distance_transform_edt(layer) for layer in self.inside])
        note(f"finish.liner hollowed out the pattern, and left a wall of {WALL} cells")
        return replace(self, inside=self.inside & (depths <= (WALL + 0.5) * SAMPLES))

    @cached_property
    def hollow_depths(self) -> Depths:
        """The smoothed distance from the centres of the innermost sites, into the hollow."""
        return self.depths(self.hollow) + self.reaches.astype(np.float32)[:, None, None] * 0.9

    def samples_at(self, height: float) -> Points:
        """Return the position of every sample in plan, at a height."""
        plan = self.corner + self.step * np.indices(self.inside.shape[1:]).reshape(2, -1).T
        return np.column_stack([plan, np.full(len(plan), height)])

    def depths(self, flags: Flags) -> Depths:
        """Return the smoothed signed distance to the edge of `flags`. They go on past the ends."""
        from scipy.ndimage import distance_transform_edt, gaussian_filter

        spacing = np.array([self.piece.transform.cell[2], self.step, self.step])
        depths = np.array(distance_transform_edt(flags, spacing), np.float32)
        depths -= distance_transform_edt(~flags, spacing)
        depths -= np.sign(depths) * self.step / 2
        blur = min(BLUR * SAMPLES * self.step, float(depths.max()) / 2.5) / spacing
        ends = min(int(4 * blur[0]) + 1, len(depths) - 1)
        depths = np.pad(depths, [(ends, ends), (0, 0), (0, 0)], "reflect", reflect_type="odd")
        once = gaussian_filter(depths, blur, mode="nearest")
        # Blurring shrinks a curved wall. Adding the blurred loss back restores its size.
        once += gaussian_filter(depths - once, blur, mode="nearest")
        once = once[ends : len(once) - ends]
        return np.asarray(once + self._fairing(once))

    def _fairing(self, depths: Depths) -> Depths:
        """Return what to add to `depths` so that their plans follow arcs, not the grid's steps."""
        from scipy.ndimage import gaussian_filter

        from voxelife.fabrication.finish.fairing import fairing

        shifts = np.array([fairing(layer, SAMPLES) for layer in depths]) * np.float32(self.step)
        return np.asarray(gaussian_filter(shifts, [1, SAMPLES, SAMPLES], mode="nearest"))

    def solid(self, depths: Depths, bottom: float, top: float) -> "Manifold":
        """Return the solid in which `depths` are positive, between two heights."""
        from manifold3d import Manifold
        from skimage.measure import marching_cubes

        height, first = self.piece.transform.cell[2], self.piece.height_of(0)
        below = BEYOND + max(int((first - bottom) / height), 0)
        stride = SAMPLES if depths.max() > 8 * self.piece.cell else 1
        field = np.pad(depths[:, ::stride, ::stride], [(below, 0), (0, 0), (0, 0)], "edge")
        field = np.pad(field, [(0, BEYOND), (0, 0), (0, 0)], "reflect", reflect_type="odd")
        if field.max() <= 0:
            return Manifold()
        least = np.float32(0.02 * self.step)  # so that no two vertices nearly meet
        field = np.where(field > 0, np.maximum(field, least), np.minimum(field, -least))
        field = np.pad(field, 1, constant_values=-self.step)
        points, faces, _, _ = marching_cubes(field, 0, gradient_direction="ascent")
        plan = self.corner + (points[:, 1:] - 1) * self.step * stride
        vertices = np.column_stack([plan, first + (points[:, 0] - 1.0 - below) * height])
        solid = solid_of(vertices, faces, "the wall")
        return solid.trim_by_plane((0, 0, 1), bottom).trim_by_plane((0, 0, -1), -top)

    def plan(self, flags: Flags) -> Depths:
        """Return the depths in the plan `flags`. A nearly round plan becomes a true circle."""
        depths = self.depths(flags[None])[0]
        samples = np.moveaxis(np.indices(flags.shape), 0, 2) * self.step
        radii = np.linalg.norm(samples - samples[flags].mean(axis=0), axis=2)
        circle = np.sqrt(flags.sum() / np.pi) * self.step - radii
        is_round = np.abs(circle - depths)[np.abs(depths) < self.step].max() < ROUND * self.step
        return np.asarray(circle if is_round else depths, np.float32)

    def section(self, depths: Depths) -> "CrossSection":
        """Return the area in which the `depths` of one layer are positive."""
        from manifold3d import CrossSection
        from skimage.measure import find_contours

        loops = find_contours(np.pad(depths, 1, constant_values=-self.step), 0)
        area = CrossSection.even_odd([self.corner + (loop[1:] - 1) * self.step for loop in loops])
        return area.simplify(self.step / 200)


def _sites(piece: Workpiece) -> NDArray[np.integer]:
    """Return the region's sites; with no region, those above and below every cell."""
    if piece.sites is not None:
        return piece.sites
    stack = piece.transform.stack
    plan = np.zeros(stack.shape[1:], bool)
    plan[stack.cells[:, 1], stack.cells[:, 2]] = True
    if stack.wrap_axis == 2:
        plan[:] = True
    require_within(int(plan.sum()) * stack.shape[0], *SAMPLE_LIMIT, "use fewer cells")
    return np.argwhere(np.broadcast_to(plan, stack.shape))


def wall_depths(piece: Workpiece, *, is_lined: bool) -> Callable[[Points], Points] | None:
    """Return a function that gives the depth of grid points into the hollow, if there is one.

    It is NaN for points that need not move: those on a limb, such as a handle, and without a
    liner, all that are in the wall.
    """
    from scipy.ndimage import map_coordinates

    if not is_lined and piece.sites is None:
        return None
    wall = VesselWall.of(piece, "finish.liner" if is_lined else "finish.rim")
    wall = wall.hollowed() if is_lined else wall
    if not (has_hollow := np.asarray(wall.hollow.any(axis=(1, 2)))).any():
        return None
    in_wall = wall.hollow_depths[wall.inside & has_hollow[:, None, None]]
    reach = (FARTHEST * float(np.median(np.abs(in_wall))) + 2 * piece.cell) * is_lined

    def depths(points: Points) -> Points:
        layers = points[:, 0].clip(0, len(has_hollow) - 1)
        plan = (piece.transform.to_world(points)[:, :2] - wall.corner) / wall.step
        found = map_coordinates(wall.hollow_depths, [layers, *plan.T], order=1, mode="nearest")
        return np.where(has_hollow[layers.round().astype(int)] & (found > -reach), found, np.nan)

    return depths


def liner(wall: VesselWall, thickness: float) -> tuple["Manifold", "Manifold"]:
    """Return the solid within the liner's outer face, and its cavity, which is open at the top."""
    from scipy.ndimage import binary_fill_holes

    piece = wall.piece
    if not wall.hollow.any():
        cure = "use an envelope, a mask, a loft or the cylinder placement"
        if piece.transform.stack.wrap_axis == 2:
            cure = "this wall is too narrow or has gaps, so use a wider board or a denser pattern"
        elif piece.sites is not None:
            cure = "this region is too narrow, so widen it or use smaller cells"
        raise InputError(
            f"finish.liner needs a hollow pattern, at least 3 cells wide inside: {cure}"
        )
    bottom, top = piece.box[:, 2].tolist()
    floor = max(bottom + thickness, piece.height_of(-piece.transform.stack.floor - 0.5))
    cavity = wall.solid(wall.hollow_depths - np.float32(thickness), floor, top + piece.cell)
    if cavity.trim_by_plane((0, 0, -1), -top).is_empty():
        raise InputError(f"finish.liner = {thickness:g} fills the whole hollow; use a thinner one")
    outer = wall.solid(wall.hollow_depths, bottom, top)
    if wall.hollow[0].any():  # the floor runs on under the wall, and so ties its feet together
        foot = wall.section(wall.plan(binary_fill_holes(wall.inside[0])))
        outer += foot.extrude(min(thickness, top - bottom)).translate((0, 0, bottom))
    return outer, cavity


def rim(wall: VesselWall, thickness: float, slope: float, is_lined: bool) -> "Manifold":
    """Return a band at the top. With a `slope`, its underside leans in to the liner.

    It covers a hollow wall. Around a solid pattern, it follows the outermost cells.
    """
    from manifold3d import CrossSection, JoinType
    from scipy.ndimage import binary_fill_holes

    piece, transform = wall.piece, wall.piece.transform
    centres = piece.centres
    top = float(piece.box[1, 2])
    centres = centres[centres[:, 2] <= max(top + transform.cell[2] / 2, centres[:, 2].min())]
    highest = float(centres[:, 2].max())
    top = min(top, highest + 0.3 * (top - highest) + thickness)  # it must reach the cells
    bottom = max(top - thickness, float(piece.box[0, 2]))
    ends = transform.layers_at(np.array([[0, 0, bottom], [0, 0, piece.box[1, 2]]]))
    first, last = np.clip([ends[0], np.ceil(ends[1])], 0, len(wall.inside) - 1).astype(int)
    if not wall.hollow[last].any():
        near = centres[centres[:, 2] >= min(bottom, highest) - transform.cell[2] / 2, :2]
        reach = max(thickness / 2, float(wall.reaches[last]))
        corners = near[:, None] + np.array([[1, 0], [0, 1], [-1, 0], [0, -1]]) * piece.cell / 100
        hull = CrossSection.hull_points(corners.reshape(-1, 2))
        band = hull.offset(reach, JoinType.Round, quality=48) - hull.offset(-reach)
        return band.extrude(top - bottom).translate((0, 0, bottom))

    whole = binary_fill_holes(wall.inside[first : last + 1].any(axis=0) | wall.hollow[last])
    outer = wall.plan(whole) + np.float32(piece.cell / 8)
    band = wall.section(outer)
    if not is_lined:  # else the liner's cavity is cut from it
        band -= wall.section(wall.plan(wall.hollow[last]) - np.float32(piece.cell / 8))
    solid = band.extrude(top - bottom).translate((0, 0, bottom))
    if slope and is_lined:
        drops = bottom - piece.height_of(0) - transform.cell[2] * np.arange(len(wall.inside))
        cone = outer - (piece.cell / 20 + slope * drops[:, None, None]).astype(np.float32)
        is_hidden = ~((cone > 0) & (wall.hollow_depths < 0)).any(axis=(1, 2)) & (drops > 0)
        lowest = bottom - drops[is_hidden].min(initial=drops[0])
        solid += wall.solid(cone, lowest, bottom + piece.cell / 50)
    return solid
