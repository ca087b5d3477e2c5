"""The soak's judge must find each fault that it is there to find."""

import numpy as np
import pytest
from trimesh.creation import box, icosphere

from soak.judge import Solid, read_corners
from solids import build_array

CUBE = np.array(box().triangles, np.float32)
BALL = np.array(icosphere(3).triangles, np.float32)
OVERLAP = "rays through overlapping or inside-out shells"


def with_a_spike(corners):
    """One point pushed right through the far side."""
    spiked = corners.copy()
    spiked[(corners == corners[0, 0]).all(axis=2)] *= -1.5
    return spiked


@pytest.mark.parametrize(
    ("parts", "fault"),
    [
        ([CUBE[1:]], "open edges"),
        ([CUBE[1:], CUBE[:1, ::-1]], "crowded edges"),
        ([CUBE, CUBE + np.float32([1, 1, 0])], "crowded edges"),
        ([CUBE, CUBE + 1], "pinched vertices"),
        ([CUBE, np.float32([[[2, 0, 0], [3, 0, 0], [4, 0, 0]]])], "flat triangles"),
        ([CUBE[:, ::-1]], "negative volumes"),
        ([with_a_spike(BALL)], "crossing triangles"),
        ([BALL, BALL + np.float32([1.9, 0.37, 0.21])], "crossing triangles"),
        ([BALL, BALL / 2], OVERLAP),
        ([BALL, CUBE[:, ::-1] + 3], OVERLAP),
    ],
)
@pytest.mark.parametrize("scale", [1, (1e-6, 1, 1e5)])
def test_it_finds(parts, fault, scale):
    assert fault in Solid(np.concatenate(parts) * np.float32(scale)).faults()


def test_it_finds_one_fault_among_several_batches_of_triangles():
    balls = [BALL + 3 * np.float32(place) for place in np.ndindex(4, 4, 5)]
    solid = Solid(np.concatenate(balls))
    assert (solid.faults(), solid.pieces) == ({}, 80)
    assert solid.holds(np.array([[9, 9, 12], [9, 9, 10.5], [0, 3, 0]])).tolist() == [1, 0, 1]
    balls[-1] = with_a_spike(BALL) + np.float32([9, 9, 12])
    assert "crossing triangles" in Solid(np.concatenate(balls)).faults()


def test_a_hollow_ball_with_a_cube_in_it_is_sound():
    solid = Solid(np.concatenate([BALL, 0.8 * BALL[:, ::-1], CUBE / 2]))
    assert (solid.faults(), solid.pieces) == ({}, 2)
    points = np.outer([0.1, 0.5, 0.9, 1.1], [1, 0, 0])
    assert solid.holds(points).tolist() == [True, False, True, False]


def test_it_reads_the_same_triangles_from_stl_and_obj(tmp_path):
    design = build_array(tmp_path, np.ones((2, 2, 1)), form__kind="truss")
    stl, obj = (design.save(tmp_path / name)[0] for name in ("a.stl", "a.obj"))
    assert read_corners(obj) == pytest.approx(read_corners(stl), abs=1e-6)
