"""Measure a finished model: its floors, and what its liner holds."""

from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.connectivity import components
from voxelife.core.notes import note
from voxelife.core.wording import lengths
from voxelife.fabrication.finish.steps import HAIR, Steps
from voxelife.fabrication.finish.tools import Tools
from voxelife.geometry.meshes.booleans import as_solid, bounds, holds, union
from voxelife.geometry.meshes.shells import label_shells, split_shells
from voxelife_exporters.model.mesh import Mesh

if TYPE_CHECKING:
    from manifold3d import Manifold

LEAST_MOUTH = 0.01  # the share of a vessel's plan that is open from above
GAUSS_POINTS = 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3)


def is_one_piece(form: Mesh, floors: Mesh) -> bool:
    """Return whether edges that pass through the plates join everything. It needs no boolean."""
    shells = label_shells(len(form.vertices), form.faces)
    heights, slabs = form.vertices[:, 2][form.faces[:, :2]], split_shells(floors)
    lowest, highest, count = heights.min(axis=1), heights.max(axis=1), int(shells.max()) + 1
    pairs = [np.zeros((2, 1), np.intp)]
    for n, slab in enumerate(slabs, count):
        level = slab.bounds()[:, 2] @ [0.9, 0.1]  # low down, since growth ends within a roof
        edges = form.faces[(lowest < level) & (highest > level), :2]
        start, end = form.vertices[edges.T]
        points = start + (end - start) * (level - start[:, 2:]) / (end - start)[:, 2:]
        met = np.unique(shells[edges[holds(as_solid(slab), points), 0]])
        pairs.append(np.array([met, np.full(len(met), n)]))
    return not components(count + len(slabs), *np.hstack(pairs)).any()


def floor_overlap(form: Mesh, floors: Mesh, tools: Tools) -> float:
    """Return the volume of the form within the plates, from two slices through each plate."""
    solid, slabs, volume = as_solid(form), as_solid(floors), 0.0
    for bottom, top in (bounds(step.solid)[:, 2] for step in tools.floors):
        heights = bottom + (top - bottom) * GAUSS_POINTS
        volume += (top - bottom) * np.mean(
            [(solid.slice(z) ^ slabs.slice(z)).area() for z in heights]
        )
    return float(volume)


def floor_areas(tools: Tools, floors: "Manifold") -> tuple[tuple[float, float], ...]:
    """Return the height and the area of each floor, after the cuts. A roof is no floor."""
    steps = tools.floors[: -1 if tools.has_roof else None]
    heights = (bounds(step.solid)[:, 2] for step in steps)
    areas = ((float(top), floors.slice((bottom + top) / 2).area()) for bottom, top in heights)
    return tuple(one for one in areas if one[1])


def liner_capacity(tools: Tools, steps: Steps) -> float | None:
    """Return the volume that a vessel holds, up to its top or to the lowest hole in its liner.

    A liner that is covered, as by a worktop or a floor, is no vessel.
    """
    if tools.cavity is None:
        return None
    adds = union([step.solid for step in (*tools.floors, *tools.shapes) if step.how == "add"])
    if not adds.is_empty() and _is_covered(tools.cavity, adds ^ steps.room):
        return None
    piece, hair = steps.piece, HAIR * steps.piece.cell
    shell = Steps(tools.vessel, piece).fixed
    level = top = float(bounds(shell)[1, 2])
    if any(step.how != "add" for step in tools.shapes):
        holes = (part for part in (shell - steps.room).decompose() if part.volume() > hair**2)
        through = (part for part in holes if part.min_gap(tools.cavity, 2 * hair) < hair)
        level = min((float(bounds(part)[0, 2]) for part in through), default=top)
    elif bounds(tools.cavity)[1, 2] < top:
        note("finish.liner is closed at the top; finish.cut can open it")
    water = tools.cavity.trim_by_plane((0, 0, -1), -level)
    if level < top - hair and level <= bounds(tools.cavity)[0, 2] + hair:
        note("a cut goes through the floor of finish.liner, so it holds nothing")
    elif level < top - hair:
        height = lengths((level + piece.transform.origin[2],), piece.units)
        note(f"a cut opens finish.liner, so it holds water only up to a height of {height}")
    return float((water - adds).volume())


def _is_covered(cavity: "Manifold", solids: "Manifold") -> bool:
    """Return whether `solids` hide the upper half of `cavity` from above."""
    middle = float(bounds(cavity)[:, 2].mean())
    mouth, lid = (one.trim_by_plane((0, 0, 1), middle).project() for one in (cavity, solids))
    return bool((mouth - lid).area() < LEAST_MOUTH * mouth.area())
