"""Mesh rods as one solid: a convolution surface, around capsules of the least thickness."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import ranges
from voxelife.core.limits import MAX_SAMPLES_ACROSS, MAX_TRIANGLES, require_within
from voxelife.forms.isosurface.bricks import Places
from voxelife.forms.isosurface.marching import CLEARANCE, march_field
from voxelife.forms.isosurface.weld import Patch, weld
from voxelife.forms.tubes.sdf import SIDE, TRIANGLES_PER_AREA, brick_batches
from voxelife.geometry.meshes.shells import label_shells, select_vertices, with_voids_filled
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.native import native

SOFTNESS = 0.6  # the standard deviation of a bead's Gaussian, as a share of its radius
REACH = 3.7  # standard deviations, beyond which a bead adds nothing
FRINGE = 1.0  # samples past a surface in which its field is needed
OUTSIDE = -1e4  # so low that the surface passes as near to the next sample as it may
MAX_WORK = 20_000_000_000  # samples, counted once for each bead that reaches them
ADVICE = "lower form.detail or form.thickness, or use fewer cells"


@dataclass(frozen=True)
class Rods:
    """Straight, tapered pieces of strand, in world coordinates."""

    ends: NDArray[np.float64]  # (n, 2, 4): x, y, z and radius
    weights: NDArray[np.float64]  # 1 for a rod that has its radius when it is alone
    cuts: NDArray[np.intp]  # (n, 2): the plane that each end runs through, or −1

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*((part.ends, part.weights, part.cuts) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    @property
    def area(self) -> float:
        """An estimate of the solid's surface area."""
        lengths = np.linalg.norm(self.ends[:, 1, :3] - self.ends[:, 0, :3], axis=1)
        return float(np.pi * (self.weights * lengths) @ self.ends[:, :, 3].sum(axis=1))


def rod_solid(rods: Rods, planes: Points, least: float, step: float) -> tuple[Mesh, int]:
    """Return the solid, sampled about every `step`, and its number of bodies.

    It holds a ball of diameter `least` around every point of a rod, except where it is cut.
    `planes` has a point and an outward normal for each flat end.
    """
    origin, step, levels = _sample_grid(rods, planes, step)
    ends = (rods.ends - np.append(origin, 0)) / step
    planes = np.stack([(planes[:, 0] - origin) / step, planes[:, 1]], axis=1)
    # Flat triangles cut the corners of a round tube, by at most this much.
    core = math.sqrt((least / 2 / step) ** 2 + 0.75) + CLEARANCE
    ends[:, :, 3] = ends[:, :, 3].clip(core)
    sampled = _through_planes(Rods(ends, rods.weights, rods.cuts), planes)
    require_within(int(TRIANGLES_PER_AREA * sampled.area), MAX_TRIANGLES, "triangles", ADVICE)
    beads = _beads(sampled, planes, levels)
    require_within(int(beads[:, :3].max()), MAX_SAMPLES_ACROSS, "samples from end to end", ADVICE)
    surface = weld(_patches(beads, core, levels))
    points = surface.points.astype(float)
    for level in levels:  # the rim moves into the plane too
        points[np.abs(points[:, 2] - level) < 1.5 * CLEARANCE, 2] = level
    mesh = Mesh((points * step + origin).astype(np.float32), surface.faces)
    return with_voids_filled(_without_crumbs(mesh, rods))


def _sample_grid(rods: Rods, planes: Points, step: float) -> tuple[Points, float, Points]:
    """Return the first sample, the step, and the heights of a level floor and ceiling in samples.

    Samples lie just inside those two, which gives sharp rims. In plan they are centred on the rods.
    """
    points, bounds = rods.ends[:, :, :3].reshape(-1, 3), np.array([-np.inf, np.inf])
    for point, normal in planes:
        if abs(normal[2]) > 1 - 1e-9 and ((points - point) @ normal).max() <= 0:
            bounds[int(normal[2] > 0)] = point[2]
    if np.isfinite(height := bounds[1] - bounds[0]):
        step = height / (np.ceil(height / step) + 2 * CLEARANCE)
    anchors = bounds + np.array([1, -1]) * CLEARANCE * step
    anchor = (points.min(axis=0) + points.max(axis=0)) / 2
    anchor[2] = next(iter(anchors[np.isfinite(anchors)]), anchor[2])
    low = points.min(axis=0) - 5 * rods.ends[:, :, 3].max()
    origin = anchor + step * (np.floor((low - anchor) / step) - 8)
    return origin, step, (bounds - origin[2]) / step


def _through_planes(rods: Rods, planes: Points) -> Rods:
    """Continue the rods' ends through their planes, so that they are cut at their full width."""
    rod, side = np.nonzero(rods.cuts >= 0)
    starts, cuts = rods.ends[rod, side], rods.cuts[rod, side]
    point, normal = planes[cuts, 0], planes[cuts, 1]
    gaps = ((point - starts[:, :3]) * normal).sum(axis=1)
    stops = starts.copy()
    stops[:, :3] += normal * (gaps + 1.5 * starts[:, 3])[:, None]
    shares = rods.weights[rod]
    added = Rods(np.stack([starts, stops], axis=1), shares, np.column_stack([cuts, cuts]))
    return Rods.joined([rods, added])


def _beads(rods: Rods, planes: Points, levels: Points) -> NDArray[np.float64]:
    """Cut the rods into short pieces. A row has a centre, half its axis, radius, weight, plane."""
    starts, steps = rods.ends[:, 0], rods.ends[:, 1] - rods.ends[:, 0]
    lengths = np.linalg.norm(steps[:, :3], axis=1)
    counts = np.ceil(lengths / (SOFTNESS * rods.ends[:, :, 3].min(axis=1)) + 1e-6).astype(int)
    rod = np.arange(len(counts)).repeat(counts)
    steps = (steps / counts[:, None])[rod]
    middles = starts[rod] + steps * (ranges(0 * counts, counts) + 0.5)[:, None]
    centres, radii = middles[:, :3], middles[:, 3]
    # With these weights, the sum along a straight strand is 1 at its radius.
    weights = (rods.weights * lengths / counts)[rod] / (SOFTNESS * radii * math.sqrt(2 * math.pi))
    weights *= math.exp(0.5 / SOFTNESS**2)
    cuts = np.tile([0, 0, 0, -OUTSIDE], (len(rod), 1))
    for number, (point, normal) in enumerate(planes):
        if np.isclose(point[2], levels).any() and abs(normal[2]) > 1 - 1e-9:
            continue
        # On a bend, a plane also passes through other parts, so it cuts only beside its own end.
        from scipy.spatial import KDTree

        if not len(tips := rods.ends[rods.cuts == number]):  # that end was pruned away
            continue
        gaps = np.asarray(KDTree(tips[:, :3]).query(centres)[0])
        is_own = (rods.cuts[rod] == number).any(axis=1)
        is_near = ((centres - point) @ normal < 0) & (gaps < REACH * (radii + tips[:, 3].max()))
        cuts[is_own | is_near] = *-normal, normal @ point
    return np.column_stack([centres, steps[:, :3] / 2, radii, weights, cuts])


def _patches(beads: NDArray[np.float64], core: float, levels: Points) -> Iterator[Patch]:
    reach = REACH * SOFTNESS * beads[:, 6:7] + FRINGE
    require_within(int(4 * (reach**3).sum()), MAX_WORK, "samples for sinews", ADVICE)
    boxes = np.stack([np.ceil(beads[:, :3] - reach), np.floor(beads[:, :3] + reach)], axis=1)
    for places, brick, bead in brick_batches(boxes.astype(np.int64)):
        field = _field(places, brick, beads[bead], core)
        heights = places[:, 2, None, None, None] * SIDE + np.arange(SIDE + 1)
        is_cut = (heights < levels[0]) | (heights > levels[1])
        yield march_field(np.where(is_cut, np.float32(OUTSIDE), field), places, 1)


def _field(
    places: Places, brick: NDArray[np.intp], beads: NDArray[np.float64], core: float
) -> NDArray[np.float32]:
    """Return about the depth of each sample in the solid, which is exact for the core."""
    shape = len(places), SIDE + 1, SIDE + 1, SIDE + 1
    sums, widths = np.zeros((2, *shape), np.float32)
    cores = np.full(shape, OUTSIDE, np.float32)
    cuts = cores.copy()
    stamp_beads(sums, widths, cores, cuts, places * SIDE, brick, beads, core, np.empty(SIDE + 1))
    sums += np.float32(1e-12)
    # Around a lone strand, this is the radius minus the distance.
    depths = widths / sums * (1 - np.sqrt((1 - 2 * SOFTNESS**2 * np.log(sums)).clip(0)))
    depths[widths == 0] = OUTSIDE
    return np.asarray(np.minimum(np.maximum(depths, cores), cuts), np.float32)


@native
def stamp_beads(
    sums: NDArray[np.float32],
    widths: NDArray[np.float32],
    cores: NDArray[np.float32],
    cuts: NDArray[np.float32],
    corners: NDArray[np.int64],
    bricks: NDArray[np.intp],
    beads: NDArray[np.float64],
    core: float,
    squares: NDArray[np.float64],
) -> None:
    """Add each bead to its brick: its Gaussian, that times its radius, its core and its plane."""
    for n in range(len(beads)):
        row, brick = beads[n], bricks[n]
        left, front, bottom = corners[brick, 0], corners[brick, 1], corners[brick, 2]
        dx, dy, dz, radius, weight = row[3], row[4], row[5], row[6], row[7]
        half = math.sqrt(dx * dx + dy * dy + dz * dz)
        inverse, near = 1 / max(half * half, 1e-12), (core + half + FRINGE) ** 2
        reach = (REACH * SOFTNESS * radius + FRINGE) ** 2
        scale = 0.5 / (SOFTNESS * radius) ** 2 / 32
        for k in range(SIDE + 1):
            squares[k] = (bottom + k - row[2]) ** 2
        for i in range(SIDE + 1):
            for j in range(SIDE + 1):
                u, v = left + i - row[0], front + j - row[1]
                if u * u + v * v >= reach:
                    continue
                for k in range(SIDE + 1):
                    square = u * u + v * v + squares[k]
                    if square >= reach:
                        continue
                    at, w = (brick, i, j, k), bottom + k - row[2]
                    share = max(1 - scale * square, 0.0)
                    for _ in range(5):  # (1 − x / 32)³² is close to exp(−x)
                        share *= share
                    sums[at] += weight * share
                    widths[at] += weight * share * radius
                    inward = row[8] * (left + i) + row[9] * (front + j) + row[10] * (bottom + k)
                    cuts[at] = max(cuts[at], inward + row[11])
                    if square < near:
                        t = min(max((u * dx + v * dy + w * dz) * inverse, -1.0), 1.0)
                        gap = math.sqrt((u - t * dx) ** 2 + (v - t * dy) ** 2 + (w - t * dz) ** 2)
                        cores[at] = max(cores[at], core - gap)


def _without_crumbs(mesh: Mesh, rods: Rods) -> Mesh:
    """Drop the shells that hold no rod. The sum can pass 1 in the middle of a ring of strands."""
    from scipy.spatial import KDTree

    shells = label_shells(len(mesh.vertices), mesh.faces)
    if not shells.any():
        return mesh
    nearest = KDTree(mesh.vertices, balanced_tree=False).query(rods.ends[:, 0, :3])[1]
    return Mesh(*select_vertices(mesh.vertices, mesh.faces, np.isin(shells, shells[nearest])))
