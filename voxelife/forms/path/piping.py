"""Paths as pipework on a lattice of half cells: separate modules, or one seamless tube."""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.limits import MAX_TRIANGLES, require_within
from voxelife.core.stack import Stack
from voxelife.forms.isosurface.weld import GridMesh
from voxelife.forms.modules.form import fit_modules
from voxelife.forms.modules.instancing import ModuleLayout, require_module_limit
from voxelife.forms.modules.shapes import PIPES, built_in, open_pipe
from voxelife.forms.modules.sides import STEPS, mask_of
from voxelife.forms.path.paths import Paths
from voxelife.forms.wrapped_axis import wrap_steps, wrapped
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh, joined

PITCH = 0.5  # cells
TO_GRID = np.array([(0, 0, 1), (0, -1, 0), (1, 0, 0)])  # from a module's x, y, z to z, y, x
# For paths of up to this many points: the sides of a tube, and the steps of an elbow.
FINENESS = {4_000: (12, 5), 40_000: (8, 3), 2_000_000: (8, 2)}


def pipe_layout(paths: Paths, stack: Stack, radius: float) -> ModuleLayout:
    """Return a pipe module for each half cell on the paths. `radius` is in half cells."""
    points, masks = _ports(paths, stack)
    require_module_limit(len(points))
    choices, turns = fit_modules([mask_of(sides) for sides in PIPES.values()], masks)
    return ModuleLayout(
        list(PIPES), [built_in(name, radius) for name in PIPES], points, choices, turns
    )


def loop_tube(paths: Paths, stack: Stack, radius: float) -> GridMesh:
    """Weld straights and elbows into one tube. Each stays in its half cell, so none collide."""
    layout = pipe_layout(paths, stack, radius)
    sides, steps = next(
        fineness for most, fineness in FINENESS.items() if len(layout.points) <= most
    )
    triangles = len(layout.points) * 2 * sides * steps
    require_within(triangles, MAX_TRIANGLES, "triangles", "use fewer cells")
    transforms = np.dstack([PITCH * TO_GRID @ layout.turns, layout.points])
    pieces: list[Mesh] = []
    for name in ("straight", "elbow"):
        pipe = open_pipe(name, radius, sides, steps)
        # On a fine binary grid, positions add up exactly, and the ends of two pipes coincide.
        pipe.vertices[:] = np.rint(pipe.vertices * 256) / 256
        pieces += Instances(pipe, transforms[layout.choices == layout.names.index(name)]).meshes()
    whole = joined(pieces)
    tube = merged_by_position(wrapped(whole.vertices, stack), whole.faces)
    return GridMesh(tube.vertices, tube.faces)


def _ports(paths: Paths, stack: Stack) -> tuple[Points, NDArray[np.int64]]:
    """Return the half cells on the paths, and for each the mask of sides that a path crosses.

    A slanting step goes half a cell down, along x, along y, and down again.
    """
    at, ends = paths.points[paths.links.T]
    left = np.rint(wrap_steps(ends - at, stack) / PITCH).astype(np.int64)
    visits, sides = [], []
    down, along_y, along_x = np.abs(left).max(axis=0)
    for axis in [0] + [2] * along_x + [1] * along_y + [0] * (down - 1):
        way = np.sign(left[:, axis])
        step = np.outer(way, np.arange(3) == axis)
        side = (step @ np.transpose(STEPS)).argmax(axis=1)[way != 0]
        visits += [at[way != 0], (at := at + PITCH * step)[way != 0]]
        sides += [side, side ^ 1]
        left -= step
    points, which = np.unique(wrapped(np.concatenate(visits), stack), axis=0, return_inverse=True)
    masks = np.zeros(len(points), np.int64)
    np.bitwise_or.at(masks, which.ravel(), 1 << np.concatenate(sides))
    return points, masks
