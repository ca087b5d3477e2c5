"""The border of a surface drops the crumbs of its cut, and keeps small cells."""

import numpy as np
from manifold3d import Manifold

from voxelife.fabrication.border import _without_crumbs
from voxelife.geometry.meshes.booleans import as_mesh, union


def test_only_a_small_body_around_no_cell_is_a_crumb():
    sides = {0: 2, 3: 0.2, 6: 0.2, 9: 1}
    cubes = [Manifold.cube([side] * 3, True).translate([x, 0, 0]) for x, side in sides.items()]
    mesh, pieces = _without_crumbs(as_mesh(union(cubes)), np.array([[0, 0, 0], [6.0, 0, 0]]), 1)
    assert pieces == 3
    assert set(np.rint(mesh.vertices[:, 0] / 3).tolist()) == {0, 2, 3}
