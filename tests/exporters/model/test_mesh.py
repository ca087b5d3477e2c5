"""Normals, volumes and bounding boxes are the same on the plain and the compiled path."""

from contextlib import nullcontext

import numpy as np
import pytest
import trimesh
from hypothesis import given

from kernels import compiled, random_seeds
from voxelife_exporters.model.mesh import Mesh, bounding_box


@given(random_seeds)
def test_normals_are_the_same_bits(seed):
    random = np.random.default_rng(seed)
    vertices = random.integers(4, size=(30, 3)).astype(np.float32) * np.float32(random.random())
    mesh = Mesh(vertices, random.integers(28, size=(90, 3), dtype=np.int32))
    plain = mesh.vertex_normals()
    with compiled():
        assert np.array_equal(mesh.vertex_normals(), plain)


@pytest.mark.parametrize("count", [5, 33_792, 40_001])
def test_the_box_round_many_points(count):
    points = np.random.default_rng(count).normal(size=(count, 3)).astype(np.float32)
    points[-1, 0] = 9
    assert np.array_equal(bounding_box(points), [points.min(axis=0), points.max(axis=0)])


@pytest.mark.parametrize("path", [nullcontext, compiled])
@pytest.mark.parametrize("seed", range(4))
def test_the_volume_of_a_long_thin_bar_is_exact(path, seed):
    turn = trimesh.transformations.random_rotation_matrix(np.random.default_rng(seed).random(3))
    bar = trimesh.creation.box([0.003, 0.003, 3000], turn)
    bar.vertices = bar.vertices.astype(np.float32)
    with path():
        volume = Mesh(bar.vertices.astype(np.float32), bar.faces.astype(np.int32)).volume()
    assert volume == pytest.approx(bar.volume, rel=1e-4)
