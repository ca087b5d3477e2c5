"""Hours of direct sun on a solid of cells. A site inside has those of the nearest surface."""

from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxelife.core.limits import require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.voxels import Voxels
from voxelife.geometry.lattice_distance import nearest_targets
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife.geometry.sun_path import LATITUDE, SunPath

Flags = NDArray[np.bool_]  # [z, y, x]

MAX_SITES = 40_000_000
BLUR = 1.5  # cells; it hides the steps of the grid
PAD = 4  # cells around the solid, for the blur
SURFACE_SPOTS = 20_000  # at which the sun on a surface placement is found
AXES = np.eye(3, dtype=int)


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What decides the sun on a design, other than its own sites."""

    path: SunPath = field(default_factory=SunPath)
    latitude: float = LATITUDE
    is_assumed: bool = True  # whether the site has no latitude
    north: float = 0
    neighbours: Points | None = None  # (n, 3, 3), in the model's coordinates
    envelope: Voxels | None = None  # on the board, with no hollow
    open_tops: Flags | None = None  # the envelope's sites under a roof that a skin leaves out


def sun_hours(transform: GridTransform, around: Surroundings) -> Points:
    """Return the hours at each cell of the transform's stack."""
    from scipy.ndimage import gaussian_filter

    if transform.outline:
        return _hours_on_surface(transform, around)
    stack = transform.stack
    solid, filled, corner = _solid(transform, around)
    sides = [np.roll(solid, step, axis) & ~filled & ~solid for axis in range(3) for step in (1, -1)]
    is_spot = np.any(sides, axis=0)
    spots = np.argwhere(is_spot)

    soft = gaussian_filter(filled.astype(np.float32), BLUR, mode="nearest", radius=PAD)
    slopes = np.column_stack([soft[*(spots - one).T] - soft[*(spots + one).T] for one in AXES])
    slopes /= np.linalg.norm(slopes, axis=1, keepdims=True).clip(1e-4)
    places = spots + corner
    a, b, c = (transform.to_world(places + x) - transform.to_world(places - x) for x in AXES / 2)
    cofactors = np.array([np.cross(b, c), np.cross(c, a), np.cross(a, b)])
    handedness = np.sign(np.einsum("nk,nk->n", a, cofactors[0]))
    normals = np.einsum("ni,ink,n->nk", slopes, cofactors, handedness)
    # A cell further out, a sloping wall is clear of the shadows of its own steps.
    points = transform.to_world(places + slopes)

    shade = transform.to_world(_face_corners(solid) + corner).reshape(-1, 4, 3)
    shade = shade[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    hours = np.zeros(solid.shape, np.float32)
    pixel = min(transform.cell) / 2
    hours[is_spot], is_shaded = _hours_at(points, normals, shade, pixel, transform, around)

    nearest = nearest_targets(is_spot, transform.cell, stack.lattice)
    hours = np.array([hours[sites] for _, sites in nearest])
    hours = gaussian_filter(hours, BLUR, mode="nearest", radius=PAD)
    if not is_shaded:
        _even_out(hours, solid, corner, transform, around.north)
    return np.asarray(hours[*(stack.cells - corner).T], float)


def _hours_at(
    points: Points,
    normals: Points,
    shade: Points,
    pixel: float,
    transform: GridTransform,
    around: Surroundings,
) -> tuple[Points, bool]:
    """Return the hours at points that `shade` may hide, and whether neighbours shade any."""
    from voxelife.geometry.shadows import casts_shade, times_lit

    suns, is_shaded = around.path.directions(around.latitude, around.north), False
    if around.neighbours is not None:
        others = around.neighbours - transform.origin
        if is_shaded := casts_shade(points, normals, suns, others, pixel):
            shade = np.concatenate([shade, others])
        else:
            note(no_effect(["site.neighbours"], "they cast no shade on the model"))
    counts = times_lit(points, normals, suns, shade, pixel)
    return np.asarray(counts * (around.path.minutes / 60)), is_shaded


def _hours_on_surface(transform: GridTransform, around: Surroundings) -> Points:
    """Return the hours on the front of a surface. All of it casts shade, except its windows."""
    from scipy.ndimage import distance_transform_edt, gaussian_filter, map_coordinates

    from voxelife.geometry.placement.on_surface import SurfaceTransform

    assert isinstance(transform, SurfaceTransform)
    grid = transform.grid
    step = max(np.sqrt(grid.sites.size / SURFACE_SPOTS), 0.5)  # cells between two spots
    shape = np.ceil(np.divide(grid.sites.shape, step)).astype(int)
    steps = np.divide(grid.sites.shape, shape)
    centres = (np.indices(shape.tolist()).transpose(1, 2, 0) + 0.5) * steps - 0.5
    is_spot = grid.sites[*np.rint(centres).astype(int).transpose(2, 0, 1)]
    places, pixel = centres[is_spot][:, ::-1], float((steps * grid.cell[::-2]).min()) / 2
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * steps[::-1] / 2
    shade = grid.points((places[:, None] + square).reshape(-1, 2)).reshape(-1, 4, 3)
    shade = shade[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    normals, hours = grid.normals(places), np.zeros(shape)
    points = grid.points(places) + 3 * pixel * normals  # clear of its own shadow's pixels
    hours[is_spot] = _hours_at(points, normals, shade, pixel, transform, around)[0]
    hours = hours[*distance_transform_edt(~is_spot, return_distances=False, return_indices=True)]
    modes: Any = "nearest", "wrap" if grid.chart.is_tube else "nearest"
    hours = gaussian_filter(hours, BLUR, mode=modes)
    at = transform.shares(transform.stack.cells)[:, ::-1] * shape - 0.5
    return np.asarray(map_coordinates(hours, at.T, order=1, mode="nearest"))


def _even_out(
    hours: NDArray[np.float32],
    solid: Flags,
    corner: NDArray[np.int64],
    transform: GridTransform,
    north: float,
) -> None:
    """Give east and west the same hours, if the solid is symmetric about a meridian.

    The sun's path is symmetric, but its time steps and the pixels of the shadows are not.
    """
    east = np.array([np.cos(np.radians(north)), np.sin(np.radians(north)), 0])
    sites = np.argwhere(solid)
    some = slice(None, None, len(sites) // 999 + 1)
    points = transform.to_world(sites[some] + corner)
    mirrored = points - 2 * np.outer(points @ east, east)
    for axis in 1, 2:
        copies = sites.copy()
        if transform.stack.lattice == "hexagonal" and axis == 2:  # its rows are staggered
            copies[:, 2] = sites[:, 1] - sites[:, 2]
        else:
            copies[:, axis] *= -1
        copies += sites.min(axis=0) - copies.min(axis=0)
        if (copies >= solid.shape).any() or not solid[*copies.T].all():
            continue
        others = transform.to_world(copies[some] + corner)
        if np.ptp(others - mirrored, axis=0).max() < 1e-6 * min(transform.cell):
            hours[*sites.T] = (hours[*sites.T] + hours[*copies.T]) / 2


def _solid(
    transform: GridTransform, around: Surroundings
) -> tuple[Flags, Flags, NDArray[np.int64]]:
    """Return the solid, a copy extended past its seam, ground and open top, and their corner."""
    stack = transform.stack
    envelope = around.envelope and around.envelope.in_box_of(stack)
    if envelope and envelope.holds(stack.cells[:: len(stack) // 999 + 1]).mean() < 0.5:
        envelope = None  # the placement has put the layers in another order
    low, high = np.zeros(3, np.int64), np.array(stack.shape)
    if envelope:
        # The envelope may reach past the cells, but not along a bend or round a seam.
        is_free = np.array([transform.is_axis_aligned, True, stack.wrap_axis != 2])
        low = np.minimum(low, envelope.corner * is_free)
        high = np.maximum(high, (envelope.corner + envelope.cells.shape) * is_free)
    shape = (high - low).tolist()
    require_within(prod(shape), MAX_SITES, "cells in the box of a sun field", "use larger cells")
    solid = envelope.window(low, shape) if envelope else np.zeros(shape, bool)
    solid[*(stack.cells - low).T] = True

    filled = np.pad(solid, PAD)
    if stack.wrap_axis is not None:
        around_seam = [(PAD, PAD) if axis == stack.wrap_axis else (0, 0) for axis in range(3)]
        filled = np.pad(np.pad(solid, around_seam, "wrap"), PAD - np.array(around_seam))
    foot = transform.to_world(np.array([[0, 0, 0], [1, 0, 0]]) + low)
    if stack.wrap_axis != 0 and np.diff(foot[:, 2]) > 0.5 * transform.cell[2]:  # on the ground
        filled[:PAD] = filled[PAD]
    if envelope and around.open_tops is not None:
        tops = Voxels(around.open_tops, envelope.corner).window(low - PAD, filled.shape)
        for rise in range(1, PAD + 1):
            filled[rise:] |= tops[:-rise]
    return np.pad(solid, PAD), filled, low - PAD


def _face_corners(solid: Flags) -> Points:
    """Return the z, y, x of the corners of the solid's outer faces, four for each face."""
    corners = []
    for axis in range(3):
        along, u, v = np.roll(AXES, -axis, axis=0)
        square = (along + np.array([-u - v, u - v, u + v, v - u])) / 2
        corners.append(np.argwhere(np.diff(solid, axis=axis))[:, None] + square)
    return np.concatenate(corners).reshape(-1, 3)
