"""Tubes meshed from a signed distance field: slightly uneven, but fast for any number of bars."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import ranges
from voxelife.core.limits import MAX_SAMPLES_ACROSS, MAX_TRIANGLES, require_within
from voxelife.core.truss import Truss
from voxelife.forms.isosurface.bricks import Places, batches
from voxelife.forms.isosurface.marching import march_field
from voxelife.forms.isosurface.weld import site_keys, weld
from voxelife.geometry.meshes.shells import with_voids_filled
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.native import native

Capsules = NDArray[np.float64]  # (n, 7): start, end and radius, in samples

SIDE = 16
FRINGE = 1.0  # samples past a capsule in which its distance is needed
# Samples along the thinnest radius. Past √3/2, those nearest a bar's axis are all inside it, and
# they touch, so no bar breaks.
COARSEST, FINEST = 0.9, 2.0
BUDGET = 4_000_000  # triangles, up to which finer samples are taken
SLENDER = 100  # length over width; a usual bar has under 10
TRIANGLES_PER_AREA = 2.4  # for each square sample of the bars' surface, less what others hide


def sdf_size(truss: Truss) -> tuple[float, int]:
    """Return the samples per unit of length, and an estimate of the triangles."""
    area = 2 * np.pi * (truss.radii @ truss.lengths + (truss.node_radii**2).sum())
    affordable = np.sqrt(BUDGET / (TRIANGLES_PER_AREA * area))
    scale = float(np.clip(affordable * truss.radii.min(), COARSEST, FINEST) / truss.radii.min())
    return scale, int(TRIANGLES_PER_AREA * area * scale**2)


def sdf_solid(truss: Truss) -> tuple[Mesh, int]:
    """Return the solid, and its number of bodies."""
    scale, triangles = sdf_size(truss)
    advice = "use fewer or thicker bars, or set form.solid = false for centre lines alone"
    if (slenderness := (truss.lengths / truss.radii).max() / 2) > SLENDER:
        advice = (
            f"bars are up to {slenderness:,.0f} times as long as they are wide; raise form.radius, "
            "shorten the placement's curve, radius or cells, or set form.solid = false"
        )
    require_within(triangles, MAX_TRIANGLES, "triangles", advice)
    corner = truss.nodes.min(axis=0) - truss.node_radii.max() - 2 / scale
    nodes = (truss.nodes - corner) * scale
    require_within(int(nodes.max()), MAX_SAMPLES_ACROSS, "samples from end to end", advice)

    bars = np.column_stack([nodes[truss.bars].reshape(-1, 6), truss.radii * scale])
    balls = np.column_stack([nodes, nodes, truss.node_radii * scale])
    bricks = capsule_bricks(np.vstack([bars, balls]), FRINGE)
    surface = weld(march_field(field, places, 1) for field, places in bricks)
    surface.points[:] = surface.points / np.float32(scale) + corner.astype(np.float32)
    return with_voids_filled(Mesh(surface.points, surface.faces))


def _split_capsules(capsules: Capsules) -> Capsules:
    """Split long capsules, so that each bounding box holds little empty space."""
    starts, steps = capsules[:, :3], capsules[:, 3:6] - capsules[:, :3]
    counts = np.ceil(np.abs(steps).max(axis=1) / SIDE).astype(int).clip(1)
    whole = np.repeat(np.arange(len(counts)), counts)
    steps = (steps / counts[:, None])[whole]
    starts = starts[whole] + steps * ranges(np.zeros_like(counts), counts)[:, None]
    return np.column_stack([starts, starts + steps, capsules[whole, 6]])


def capsule_bricks(
    capsules: Capsules, fringe: float, layer: int | None = None
) -> Iterator[tuple[NDArray[np.float32], Places]]:
    """Yield batches of the bricks that capsules meet (optionally in one `layer`), with places.

    A sample holds its depth within the capsules, down to `fringe` outside them.
    """
    capsules = _split_capsules(capsules)
    ends, reach = capsules[:, :6].reshape(-1, 2, 3), capsules[:, 6:] + fringe
    low, high = np.ceil(ends.min(axis=1) - reach), np.floor(ends.max(axis=1) + reach)
    boxes = np.stack([low, high], axis=1).astype(np.int64)
    for places, brick, here in brick_batches(boxes, layer):
        field = np.full((len(places), SIDE + 1, SIDE + 1, SIDE + 1), -fringe, np.float32)
        stamp(field, places * SIDE, brick, capsules[here], boxes[here])
        yield field, places


def brick_batches(
    boxes: NDArray[np.int64], layer: int | None = None
) -> Iterator[tuple[Places, NDArray[np.intp], NDArray[np.intp]]]:
    """Yield batches of the bricks that boxes meet, with the brick and the box of each meeting."""
    box, met = _bricks_met(boxes)
    if layer is not None:
        box, met = box[met[:, 0] == layer], met[met[:, 0] == layer]
    _, one_of_each, brick = np.unique(site_keys(*met.T), return_index=True, return_inverse=True)
    order = np.argsort(brick, kind="stable")
    brick, box, done = brick[order], box[order], 0
    for places in batches(met[one_of_each], (SIDE + 1) ** 3, "Sampling tubes"):
        listed = slice(*np.searchsorted(brick, [done, done + len(places)]))
        yield places, brick[listed] - done, box[listed]
        done += len(places)


def _bricks_met(boxes: NDArray[np.int64]) -> tuple[NDArray[np.intp], Places]:
    """Return each pair of a box and a brick that overlap or touch."""
    first = (boxes[:, 0] - 1) // SIDE
    counts = boxes[:, 1] // SIDE - first + 1
    box = np.repeat(np.arange(len(boxes)), counts.prod(axis=1))
    rank = ranges(np.zeros(len(boxes), int), counts.prod(axis=1))
    _, rows, columns = counts[box].T
    within = rank // columns // rows, rank // columns % rows, rank % columns
    return box, first[box] + np.column_stack(within)


@native
def stamp(
    field: NDArray[np.float32],
    corners: NDArray[np.int64],
    bricks: NDArray[np.intp],
    capsules: Capsules,
    boxes: NDArray[np.int64],
) -> None:
    """Raise each sample to its depth within each capsule, in that capsule's box and brick."""
    for n in range(len(capsules)):
        row, corner = capsules[n], corners[bricks[n]]
        ax, ay, az, bx, by, bz, radius = row[0], row[1], row[2], row[3], row[4], row[5], row[6]
        dx, dy, dz = bx - ax, by - ay, bz - az
        inverse = 1 / max(dx * dx + dy * dy + dz * dz, 1e-12)
        samples, left, front, bottom = field[bricks[n]], corner[0], corner[1], corner[2]
        for x in range(max(boxes[n, 0, 0], left), min(boxes[n, 1, 0], left + SIDE) + 1):
            for y in range(max(boxes[n, 0, 1], front), min(boxes[n, 1, 1], front + SIDE) + 1):
                for z in range(max(boxes[n, 0, 2], bottom), min(boxes[n, 1, 2], bottom + SIDE) + 1):
                    u, v, w = x - ax, y - ay, z - az
                    t = min(max((u * dx + v * dy + w * dz) * inverse, 0.0), 1.0)
                    depth = radius - math.sqrt(
                        (u - t * dx) ** 2 + (v - t * dy) ** 2 + (w - t * dz) ** 2
                    )
                    at = x - left, y - front, z - bottom
                    samples[at] = max(samples[at], depth)
