"""The compiled sweep makes the same draft surface as the plain code."""

from unittest.mock import Mock, patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kernels import compiled, many_cores, random_seeds, random_volume
from voxelife.core.stack import Stack
from voxelife.forms.isosurface.blend import Blend, blended_patches
from voxelife.forms.isosurface.dense_blend import dense_surface
from voxelife.forms.isosurface.draft import draft, draft_patches
from voxelife.forms.isosurface.tidy import remove_stray_shells
from voxelife.forms.isosurface.weld import weld


def always_swept():
    bricks = Mock(side_effect=AssertionError("not swept"))
    module = "voxelife.forms.isosurface.draft"
    return patch.multiple(module, MANY_CELLS=0, MAX_SITES_PER_CELL=np.inf, draft_patches=bricks)


def triangles(surface):
    """Whatever the points' numbers and the faces' order."""
    return sorted(map(bytes, surface.points[surface.faces]))


@given(random_seeds, st.sampled_from([1, 1 << 20]))
def test_the_sweep_makes_the_bricks_triangles(seed, run):
    cells = np.argwhere(random_volume(seed, 22)).astype(np.int32) - 3
    with always_swept(), patch("voxelife.forms.isosurface.sweep.RUN", run):
        swept = draft(cells)
    bricked = weld(draft_patches(cells))
    assert triangles(swept) == triangles(bricked)
    assert len(swept.points) == len(bricked.points)


def test_a_sweep_on_many_threads_is_the_same():
    cells = np.argwhere(np.random.default_rng(0).random((90, 9, 11)) < 0.3).astype(np.int32)
    with always_swept():
        whole = draft(cells)
        with patch("voxelife.forms.isosurface.sweep.RUN", 1), many_cores():
            threaded = draft(cells)
    assert np.array_equal(whole.points, threaded.points)
    assert np.array_equal(whole.faces, threaded.faces)


@given(
    random_seeds,
    st.integers(2, 4),
    st.sampled_from([0.5, 1.1, 2.5]),
    st.tuples(st.booleans(), st.booleans()),
    st.sampled_from([1.0, 0.6, 4.0, "varied"]),
    st.sampled_from([0, 0, 0.3]),
    st.sampled_from([1, 1 << 20]),
)
@settings(max_examples=25)
def test_the_dense_blend_makes_the_bricks_triangles(seed, detail, flow, ends, thickness, calm, run):
    stack = Stack.from_array(random_volume(seed, 7))
    if thickness == "varied":
        thickness = np.random.default_rng(seed).uniform(0.5, 3, len(stack))
    blend = Blend(stack, detail, flow, ends, thickness, calm)
    with patch("voxelife.forms.isosurface.sweep.RUN", run):
        swept = dense_surface(blend)
    bricked = weld(blended_patches(blend))
    assert triangles(swept) == triangles(bricked)
    assert len(swept.points) == len(bricked.points)


@given(random_seeds)
@settings(max_examples=15)
def test_compiled_code_removes_the_same_stray_shells(seed):
    stack = Stack.from_array(random_volume(seed, 12))
    blend = Blend(stack, 2, 1.1, (True, False), 1.5)
    plain, pieces = remove_stray_shells(dense_surface(blend), stack, 2)
    with compiled():
        fast, fast_pieces = remove_stray_shells(dense_surface(blend), stack, 2)
    assert np.array_equal(plain.points, fast.points)
    assert np.array_equal(plain.faces, fast.faces)
    assert pieces == fast_pieces
