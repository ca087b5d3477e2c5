"""The octahedra form: truncated octahedra on the body-centred cubic lattice.

They fill space, and two that touch always share a face, so any union of them is a valid solid.
Cells take the cubic sites. A body centre is filled where the cells around it would otherwise be
disconnected.
"""

from functools import cache
from itertools import permutations, product
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_TRIANGLES, require_within, require_within_budget
from voxelife.core.stack import Stack
from voxelife.forms.isosurface.cases import CORNERS
from voxelife.forms.isosurface.rounding import loop_subdivide
from voxelife.forms.isosurface.tiles import UNIT, Tile, tile_boundary, unique_sites
from voxelife.forms.shape import Form, FormContext, Shape, place_mesh, require_meshable
from voxelife.geometry.meshes.shells import count_bodies
from voxelife_exporters.model import ModelLayer
from voxelife_exporters.runtime.progress import task

TRIANGLES = 56  # of an isolated octahedron
MAX_SAG = 1.0  # cells; past this, smoothed triangles intersect on the bend
ORDERS = {order for a, b in product((1, -1), repeat=2) for order in permutations((0, a, 2 * b))}
VERTICES = np.array(sorted(ORDERS)) * (UNIT // 4)


class Octahedra(Form):
    """A truncated octahedron at each cell, with more between cells that touch diagonally."""

    can_be_support_free = True

    kind: Literal["octahedra"] = "octahedra"
    fill: int | None = Field(
        default=None,
        ge=1,
        le=8,
        description="Also fill each gap that has at least this many of its eight cells alive, "
        "for a more solid mass. By default the gaps stay open, like a crystal sponge.",
    )
    smoothing: int = Field(
        default=0,
        ge=0,
        le=3,
        description="Rounds of smoothing afterwards. Each rounds the facets further and "
        "quadruples the triangles.",
    )

    def shape(self, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        stack = transform.stack
        advice = "use fewer cells, or less form.smoothing"
        require_meshable(stack, 4, 0, advice)
        each = TRIANGLES * 4**self.smoothing
        require_within(len(stack) * each * 3 // 4, MAX_TRIANGLES, "triangles", advice)
        if self.smoothing and transform.most_sag > MAX_SAG:
            raise InputError(
                "the cells are too long and thin on this bend to be smoothed; use more layers, "
                "larger cells or form.smoothing = 0"
            )
        with task("Meshing"):
            links = _body_centres(stack, self.fill)
            if transform.ends_nearly_meet:  # links past the ends could collide, and are not needed
                links = links[(links[:, 0] >= 0) & (links[:, 0] < stack.shape[0] - 1)]
            sites = (0, stack.cells), (UNIT // 2, links)
            tiles = [(Tile.hull(VERTICES + by, fan_quads=True), at) for by, at in sites]
            surface = tile_boundary(stack, tiles)
            triangles = len(surface.faces) * 4**self.smoothing
            require_within(triangles, MAX_TRIANGLES, "triangles", advice)
            require_within_budget("triangles", triangles)
            surface = loop_subdivide(surface, stack, self.smoothing)
            crisp = self.smoothing == 0
            knots = transform.knots(2) if crisp else None
            mesh = place_mesh(surface, transform, painter, knots, faceted=crisp)
            pieces = count_bodies(mesh)
        layer = ModelLayer("octahedra", painter.overall, mesh)
        facts = {"sites": len(stack) + len(links)}
        return Shape((layer,), pieces, facts=facts, centres=np.vstack([stack.cells, links + 0.5]))


def _body_centres(stack: Stack, fill: int | None) -> NDArray[np.int64]:
    """Return the lowest cell of each 2×2×2 block whose centre is filled."""
    blocks, block = unique_sites(stack, stack.cells[:, None] - np.array(CORNERS))
    cases = np.bincount(block, np.tile(1 << np.arange(8), len(stack))).astype(np.uint8)
    filled = _is_disconnected()[cases] | (np.bitwise_count(cases) >= (fill or 9))
    return blocks[filled]


@cache
def _is_disconnected() -> NDArray[np.bool_]:
    """Return, for each case of a 2×2×2 block, whether its live cells are not face-connected."""
    apart = np.zeros(256, bool)
    for case in range(1, 256):
        live = {corner for corner in range(8) if case >> corner & 1}
        reached = {min(live)}
        for _ in live:
            reached |= {corner ^ axis for corner in reached for axis in (1, 2, 4)} & live
        apart[case] = reached != live
    return apart
