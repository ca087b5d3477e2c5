"""The blocks form: a cube for each cell."""

from typing import Literal

import numpy as np
from pydantic import Field

from voxelife.forms.isosurface.cubes import cube_patches
from voxelife.forms.isosurface.honeycomb import honeycomb
from voxelife.forms.isosurface.weld import weld
from voxelife.forms.isosurface.wrapping import join_ends, with_copies
from voxelife.forms.precision_checks import require_fit_for_blocks
from voxelife.forms.shape import GROUND, Form, FormContext, Shape, place_mesh, require_meshable
from voxelife_exporters.model import ModelLayer

TRIANGLES_PER_FACE = {"square": 10, "hexagonal": 20}  # a cube has 8 on a flat wall and 18 alone


class Blocks(Form):
    """Cubes, or prisms on a hexagonal lattice, that overlap so that touching cells are joined."""

    stands_on_cells = True
    can_be_support_free = True

    kind: Literal["blocks"] = "blocks"
    overlap: float = Field(
        default=0.1,
        ge=0.02,
        le=0.4,
        description="How far each cube grows on every side, in cells. More gives stronger joints.",
    )

    @property
    def is_quick(self) -> bool:
        return True

    def shape(self, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        stack = transform.stack
        advice = "use fewer cells, or the smooth form"
        require_meshable(stack, 2, TRIANGLES_PER_FACE[stack.lattice], advice)
        require_fit_for_blocks(transform)
        if stack.lattice == "hexagonal":
            surface = honeycomb(stack, self.overlap)
        else:
            surface = weld(cube_patches(with_copies(stack, 2), self.overlap))
            surface = join_ends(surface, stack, GROUND + self.overlap, self.overlap / 2)
        bottom = GROUND if transform.flat_ends[0] else -np.inf
        top = stack.shape[0] + GROUND if transform.flat_ends[1] else np.inf
        surface.points[:, 0].clip(bottom, top, out=surface.points[:, 0])
        transform = transform.with_tangents(0.5 - self.overlap)
        mesh = place_mesh(surface, transform, painter, faceted=True)
        return Shape((ModelLayer("blocks", painter.overall, mesh),), stack.pieces)
