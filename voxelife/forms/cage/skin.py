"""The skin of some cells: a quad for each exposed face, joined into a manifold mesh."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife.core.limits import require_within
from voxelife.core.stack import Stack
from voxelife.forms.wrapped_axis import wrapped
from voxelife.geometry.meshes.half_edges import Floats, Indices, sums
from voxelife.geometry.meshes.shells import label_shells
from voxelife_exporters.model.mesh import split_quads

MAX_QUADS = 1_000_000
MAX_POCKET = 100  # cells; a larger void is a part of the design

# A cell has six faces. Face f looks along STEPS[f], and face (f + 3) % 6 the opposite way.
STEPS = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
UP, DOWN = 0, 3
# For each face, the four faces beside it, anticlockwise. Its edge k runs from corner k to k + 1.
BESIDE = np.array([(1, 2, 4, 5), (2, 0, 5, 3), (0, 1, 3, 4)])
BESIDE = np.vstack([BESIDE, BESIDE[:, ::-1]])
CORNERS = (STEPS[:, None] + STEPS[BESIDE] + STEPS[np.roll(BESIDE, 1, axis=1)]) / 2
EDGE_TOWARD = (BESIDE[:, None] == np.arange(6)[:, None]).argmax(axis=2)  # [face, face beside it]


@dataclass(frozen=True)
class Skin:
    """Cells that meet only at an edge or a corner do not share their vertices there."""

    points: Floats  # on the corners of the cells, as z, y, x
    quads: NDArray[np.int32]
    cells: Indices  # for each quad, its cell
    faces: Indices  # for each quad, which face of its cell it is

    @classmethod
    def of(cls, stack: Stack) -> Self:
        around = np.column_stack([stack.neighbours(tuple(step)) for step in STEPS.tolist()])
        cells, faces = np.nonzero(around < 0)
        require_within(len(cells), MAX_QUADS, "quads in a cage", "use fewer cells")
        numbers = np.cumsum(around < 0).reshape(-1, 6) - 1
        # Across each edge, the skin turns round its cell, runs straight on, or turns up a wall.
        cell, face, side = cells[:, None], faces[:, None], BESIDE[faces]
        beside, back = around[cell, side], (side + 3) % 6
        wall = around[beside, face]
        cases = [beside < 0, wall < 0]
        next_cell = np.select(cases, [cell, beside], wall)
        next_face = np.select(cases, [side, face], back)
        edge = EDGE_TOWARD[next_face, np.select(cases, [face, back], (face + 3) % 6)]
        twins = 4 * numbers[next_cell, next_face] + (edge + 1) % 4
        quads = components(twins.size, np.arange(twins.size), twins.ravel()).reshape(-1, 4)
        points = np.empty((quads.max() + 1, 3))
        points[quads] = stack.cells[cells, None] + CORNERS[faces]
        return cls(wrapped(points, stack), quads.astype(np.int32), cells, faces)._without_pockets()

    def _without_pockets(self) -> Self:
        """Drop the small voids, which bridges often seal. None is large enough to hold a body."""
        shells = label_shells(len(self.points), split_quads(self.quads))
        firsts = self.quads[:, 0]
        volumes = np.bincount(shells[firsts], STEPS[self.faces, 1] * self.points[firsts, 1])
        is_kept = (volumes > 0) | (-volumes > min(volumes[volumes > 0].min() + 5, MAX_POCKET))
        used = is_kept[shells]
        quads = (np.cumsum(used, dtype=np.int32) - np.int32(1))[self.quads[(kept := used[firsts])]]
        return type(self)(self.points[used], quads, self.cells[kept], self.faces[kept])

    def corners(self, shifts: Floats) -> Floats:
        """Return the corners of each quad from its cell's centre, with the vertices shifted."""
        return np.asarray(CORNERS[self.faces] + shifts[self.quads])

    def at_vertices(self, vectors: Floats) -> Floats:
        """Return the mean at each vertex of vectors that are given for each corner of each quad."""
        every = np.broadcast_to(vectors, (*self.quads.shape, (size := vectors.shape[2])))
        totals = sums(self.quads.ravel(), every.reshape(-1, size))
        return totals / np.bincount(self.quads.ravel())[:, None]
