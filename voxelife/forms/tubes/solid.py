"""Which way a truss becomes a solid, and its colours."""

import numpy as np
from numpy.typing import NDArray

from voxelife.forms.tubes.prisms import prism_solid
from voxelife.meshes.colouring import coloured_like
from voxelife.truss import Truss
from voxelife_exporters.mesh import Mesh

PRISM_PARTS = 6_000  # bars and nodes; a union takes over a millisecond for each


def tube_solid(truss: Truss, colours: NDArray[np.uint8] | None) -> tuple[Mesh, int]:
    """The fused tubes, each point in the colour of its nearest node, and the number of bodies."""
    parts = len(truss.bars) + len(truss.nodes)
    solid = prism_solid(truss) if parts <= PRISM_PARTS else None
    if solid is None:
        from voxelife.forms.tubes.cast import cast_solid

        solid = cast_solid(truss)
    mesh, bodies = solid
    return coloured_like(mesh, truss.nodes, colours), bodies
