import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from voxelife.geometry.meshes import convex_union as module
from voxelife.geometry.meshes.booleans import bounds, union
from voxelife.geometry.meshes.convex_union import convex_union


def both_unions(centres, halves, turns):
    """Return our union of some boxes, and manifold3d's without its voids."""
    normals = np.hstack([turns, -turns])
    planes = np.dstack([normals, np.vecdot(normals, centres[:, None]) + np.tile(halves, 2)])
    cubes = [
        Manifold.cube(2 * half, center=True).transform(np.column_stack([turn.T, centre]))
        for centre, half, turn in zip(centres, halves, turns, strict=True)
    ]
    return convex_union([planes], np.array([bounds(cube) for cube in cubes])), union(cubes)


def bodies(solid):
    found = [(part.volume(), part.surface_area(), part.genus()) for part in solid.decompose()]
    return np.array(sorted(body for body in found if body[0] > 0))


@pytest.mark.parametrize("seed", range(20))
def test_the_union_of_random_boxes_equals_that_of_manifold3d(seed, monkeypatch):
    monkeypatch.setattr(module, "FACES", 16)
    random = np.random.default_rng(seed)
    centres, halves = random.uniform(-3, 3, (30, 3)), random.uniform(0.3, 1.5, (30, 3)) ** 2
    turns = Rotation.from_quat(random.normal(size=(30, 4))).as_matrix()
    ours, theirs = both_unions(centres, halves, turns)
    assert bodies(ours) == pytest.approx(bodies(theirs), rel=1e-4)


def test_a_rod_through_a_slab_leaves_a_hole_in_two_faces():
    halves = np.array([[3.0, 3, 1], [1, 1, 3]])
    ours, _ = both_unions(np.zeros((2, 3)), halves, np.array([np.eye(3)] * 2))
    assert bodies(ours) == pytest.approx(np.array([[72 + 16, 120 + 32, 0]]))


def test_planes_that_are_not_in_general_position_give_no_solid():
    centres = np.array([[0.0, 0, 0], [1, 1, 0]])
    assert both_unions(centres, np.ones((2, 3)), np.array([np.eye(3)] * 2))[0] is None
