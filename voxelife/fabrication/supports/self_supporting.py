"""Sample the solid with its braces and plate, trim it from the bed upward, and mesh it again.

Every sample that is left rests on one in the layer beneath, so nothing starts in mid-air. A brace
is steep enough never to be trimmed, so every cell is still there.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.wording import figure
from voxelife.fabrication.supports.braces import brace_feet, plate_for_braces
from voxelife.fabrication.supports.fixtures import Fixtures
from voxelife.fabrication.supports.ridges import sharpen
from voxelife.fabrication.supports.trimming import trim
from voxelife.forms.isosurface.marching import march_field
from voxelife.forms.isosurface.weld import Patch, weld
from voxelife.forms.tubes.sdf import SIDE, capsule_bricks
from voxelife.geometry.meshes.booleans import as_mesh
from voxelife.geometry.meshes.overhangs import overhangs
from voxelife.geometry.meshes.shells import label_shells, select_vertices, with_voids_filled
from voxelife.geometry.meshes.signed_distance import BAND, Depths, SampleGrid, Sampler, Triple
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.mesh import Mesh, bounding_box
from voxelife_exporters.runtime.progress import track

MAX_OVERHANG_SHARE = 0.009  # of the surface; the ridge of every arch has a few flat facets
# Each try: degrees under the limit to trim at, and samples to a cell.
TRIES = ((7, 4), (12, 5), (17, 7))
BRACE_MARGIN = 2.5  # degrees steeper still, since a thin outline shrinks a little when sampled
MIN_BRACE_RADIUS = 0.33  # of a cell: a brace's radius, so that it looks strong enough
OVERLAP = 0.75  # samples left over for a fixture, so that its exact faces are the ones that show
QUICK_SAMPLES = 50_000_000  # about a second's work
MAX_SAMPLES = 1_500_000_000
ADVICE = "use a more compact form, or cells that are larger or more even"


@dataclass(frozen=True)
class SupportSettings:
    cells: Points  # their centres
    cell: float  # the shortest side of one
    neck: float
    overhang: float  # degrees
    fixtures: Fixtures | None = None


def support_free(mesh: Mesh, settings: SupportSettings) -> tuple[Mesh, int]:
    """Return the self-supporting solid, and its number of bodies."""
    if settings.neck > 3 * settings.cell:
        raise InputError(
            f"necks of {settings.neck:g} are too thick for cells of {figure(settings.cell)}; "
            "use a larger placement.cell or a smaller print.neck"
        )
    spare = _spare_detail(mesh, settings)
    for margin, detail in TRIES:
        angle = max(min(settings.overhang - margin, 45), 8)
        solid, bodies = _resample(mesh, settings, angle, settings.cell / (detail + spare))
        if (share := overhangs(solid, settings.overhang).share) < MAX_OVERHANG_SHARE:
            return solid, bodies
    raise InputError(f"even with steep undersides, {share:.1%} of this form would overhang")


def _spare_detail(mesh: Mesh, settings: SupportSettings) -> int:
    """Return the extra samples to a cell for a small form, which has few cells and a small box."""
    sites = np.prod(np.ptp(mesh.bounds(), axis=0) / settings.cell + 1)
    affordable = min(np.sqrt(40_000 / len(settings.cells)), np.cbrt(QUICK_SAMPLES / sites))
    return int(np.clip(affordable - TRIES[0][1], 0, 6))


def _resample(mesh: Mesh, settings: SupportSettings, angle: float, step: float) -> tuple[Mesh, int]:
    low, high = mesh.bounds()
    lean = np.radians(angle - BRACE_MARGIN)
    fixtures = settings.fixtures
    low[2] = fixtures.bed if fixtures else low[2]
    feet = brace_feet(settings.cells, np.tan(lean), low[2], fixtures.anchors if fixtures else None)
    # Trimming leaves a leaning brace as wide in plan as its ball, and so narrower across its axis.
    radius = max(settings.neck / 2 / np.cos(lean) + step / 2, MIN_BRACE_RADIUS * settings.cell)
    thickness = max(settings.neck + step, settings.cell / 2)
    on_bed = feet[feet[:, 2] == low[2]]
    foot = fixtures.foot(settings.neck) if fixtures else None
    plate = plate_for_braces(settings.cells, on_bed, mesh.vertices, settings.cell + radius, foot)
    plan = [low[:2] - radius, high[:2] + radius, *(plate.outline if plate else ())]
    low[:2], high[:2] = bounding_box(np.array(plan))
    grid = SampleGrid.around(np.array([low, high + np.array([0, 0, 2 * radius])]), step)
    require_within(int(np.prod(grid.shape)), MAX_SAMPLES, "samples for a support-free form", ADVICE)

    radii = np.full((len(feet), 1), radius / step)
    braces = np.hstack([grid.to_samples(feet), grid.to_samples(settings.cells), radii])
    x, y = (grid.corner[axis] + step * np.arange(grid.shape[axis]) for axis in (1, 2))
    fixed, room = (
        None if solid is None else Sampler(as_mesh(solid), grid)
        for solid in ((fixtures.fixed, fixtures.room) if fixtures else (None, None))
    )
    samplers = Sampler(mesh, grid), fixed, room
    slab = plate.depths(x, y) / step if plate else np.full(grid.shape[1:], -np.inf)
    slabs = _trimmed_slabs(samplers, grid, braces, slab, thickness / step, angle)
    surface = weld(_patches(slabs))
    sharpen(surface, settings.overhang - 1)
    points = grid.to_world(surface.points)
    points[surface.points[:, 0] <= 1, 2] = low[2]
    mesh, bodies = with_voids_filled(Mesh(points.astype(np.float32), surface.faces))
    return (mesh, 1) if bodies == 1 else _remove_stubs(mesh, settings.cells)


def _remove_stubs(mesh: Mesh, cells: Points) -> tuple[Mesh, int]:
    """Remove the shells that hold no cell, which trimming can leave beside the plate."""
    shells = label_shells(len(mesh.vertices), mesh.faces)
    boxes = (bounding_box(mesh.vertices[shells == shell]) for shell in range(shells.max() + 1))
    kept = np.array([((cells >= low) & (cells <= high)).all(axis=1).any() for low, high in boxes])
    return Mesh(*select_vertices(mesh.vertices, mesh.faces, kept[shells])), int(kept.sum())


def _trimmed_slabs(
    samplers: tuple[Sampler, Sampler | None, Sampler | None],
    grid: SampleGrid,
    braces: NDArray[np.float64],
    plate: NDArray[np.float64],
    top: float,
    angle: float,
) -> Iterator[tuple[Triple, Depths]]:
    """Yield the corner and depths of slabs one brick high, each only as wide as its contents.

    A slab starts with the last one's top layer. `samplers` has the form, and the two solids of
    its `Fixtures`.
    """
    (sampler, fixed, room), (layers, rows, columns) = samplers, grid.shape
    below = np.full([-(-side // SIDE) * SIDE + 1 for side in (rows, columns)], -BAND, np.float32)
    starts, reach = range(0, layers, SIDE), braces[0, 6] + BAND
    for start in track(starts, "Sloping the undersides", len(starts)):
        near = braces[(braces[:, 0] - reach <= start + SIDE) & (braces[:, 3] + reach >= start)]
        plan = [sampler.plan_within(start, start + SIDE + 1), near[:, 1:3], near[:, 4:6]]
        plan += [np.array([[0, 0], [rows, columns]])] * bool(
            start < top + 1 + BAND or fixed or room
        )
        if not len(points := np.concatenate(plan)):
            continue
        low, high = bounding_box(points)
        x, y = (np.floor((low - reach - 1) / SIDE).clip(0).astype(int) * SIDE).tolist()
        x_end, y_end = np.ceil((high + reach + 1) / SIDE).astype(int) * SIDE + 1
        corner, window = (start, x, y), below[x:x_end, y:y_end]
        slab = sampler.depths(corner, (SIDE + 1, window.shape[0], window.shape[1]))
        _add_braces(slab, near - [*corner, *corner, 0])
        if fixed:
            np.maximum(slab, fixed.depths(corner, slab.shape) - OVERLAP, out=slab)
            slab[:, [0, -1]] = slab[:, :, [0, -1]] = slab[layers - 1 - start :] = -BAND
        allowed = room.depths(corner, slab.shape) + OVERLAP if room else None
        slab[0] = window
        for layer in range(1, SIDE + 1):
            if (under_top := top + 1 - start - layer) > -BAND:
                within = slab[layer, :rows, :columns]
                np.maximum(within, _rounded_corner(plate, under_top), out=within)
            if allowed is not None:
                np.minimum(slab[layer], allowed[layer], out=slab[layer])
            if start + layer > 1:
                trim(slab[layer], slab[layer - 1], np.tan(np.radians(angle)))
        window[:] = slab[-1]
        yield corner, slab


def _rounded_corner(one: NDArray[np.float64], other: float) -> NDArray[np.float64]:
    """Return the depth inside two faces with a rounded edge. A sharp one would look jagged."""
    return np.asarray(BAND - np.hypot(np.maximum(BAND - one, 0), max(BAND - other, 0)))


def _add_braces(slab: Depths, braces: NDArray[np.float64]) -> None:
    bricks = _bricks(slab)
    for field, places in capsule_bricks(braces, BAND, layer=0) if len(braces) else ():
        for brick, (_, x, y) in zip(field, places.tolist(), strict=True):
            if 0 <= x < bricks.shape[0] and 0 <= y < bricks.shape[1]:
                np.maximum(bricks[x, y], brick, out=bricks[x, y])


def _bricks(slab: Depths) -> Depths:
    """Return a view of the slab as rows and columns of bricks that share their walls."""
    return sliding_window_view(slab, (SIDE + 1,) * 3, writeable=True)[0, ::SIDE, ::SIDE]


def _patches(slabs: Iterator[tuple[Triple, Depths]]) -> Iterator[Patch]:
    for corner, slab in slabs:
        bricks = _bricks(slab)
        used = np.argwhere(bricks.max(axis=(2, 3, 4)) > 0)
        if len(used):
            places = np.insert(used, 0, 0, axis=1) + np.array(corner) // SIDE
            yield march_field(bricks[tuple(used.T)], places, 1)
