import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

import voxelife as vl
from reference import ROOT
from solids import noise
from voxelife.core.stack_file import read_stack, write_stack


@given(state=noise())
def test_a_stack_comes_back_whole(tmp_path_factory, state):
    path = tmp_path_factory.mktemp("stack") / "stack.npz"
    stack = vl.Stack.from_array(state * np.uint8(2))
    stack = replace(
        stack.with_values(owner=np.arange(len(stack)) % 3, age=np.arange(len(stack)) + 65_500),
        generations=stack.generations * 2,
        legend=("air", "flat", "core"),
        origin=(-3, 4.5),
        turn=30.0,
        parents=np.array([0, 0, 1], np.uint32),
    )
    write_stack(stack, path)
    back = read_stack(path)
    with np.load(path, allow_pickle=False) as arrays:
        for name in ("state", "age", "owner", "generations", "parents"):
            assert np.array_equal(arrays[name], getattr(stack, name))
            assert np.array_equal(getattr(back, name), getattr(stack, name))
    assert (back.legend, back.origin, back.turn) == (stack.legend, stack.origin, 30)


def test_a_file_of_format_version_1_opens():
    stack = read_stack(ROOT / "tests/stored/stack-1.npz")
    assert stack.state.tolist() == [[[0, 0, 0], [1, 1, 1], [0, 0, 0]], [[0, 1, 0]] * 3]
    assert stack.age[1, :, 1].tolist() == [1, 2, 1]


@pytest.mark.parametrize("dtype", [bool, ">i4", np.float32])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_state_array_alone_is_enough(tmp_path, dtype, order):
    state = np.random.default_rng(0).random((3, 4, 5)) < 0.5
    np.savez(tmp_path / "own.npz", state=state.astype(dtype, order=order))
    assert np.array_equal(read_stack(tmp_path / "own.npz").state, state)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"cells": np.ones((2, 2, 2))}, "no array called state, only: cells"),
        ({"state": np.ones((2, 2))}, r"shape \[z, y, x\]"),
        ({"state": np.zeros((2, 2, 2))}, "no live cells"),
        ({"state": np.full((1, 1, 1), 0.5)}, "whole numbers"),
        ({"state": np.full((1, 1, 1), np.nan)}, "whole numbers"),
        ({"state": np.full((1, 1, 1), 256)}, "0 to 255"),
        ({"state": np.full((1, 1, 1), {}, object)}, "must be numbers"),
        ({"state": np.ones((1, 1, 1)), "age": np.ones((2, 1, 1))}, "age array has shape"),
        ({"state": np.ones((1, 1, 1)), "legend": np.array([{}], object)}, "legend array"),
        ({"state": np.ones((1, 1, 1)), "parents": [0, 2, 1]}, "lower number"),
        ({"state": np.ones((1, 1, 1)), "values.heat": np.ones(3)}, "values.heat must be numbers"),
        ({"state": np.ones((1, 1, 1)), "values.a b": np.ones((1, 1, 1))}, "cannot be called"),
        ({"state": np.ones((1, 1, 1)), "owner": np.full((1, 1, 1), -1)}, "whole numbers"),
        ({"state": np.ones((1, 1, 1)), "version": 2}, "later voxelife"),
    ],
)
def test_wrong_arrays_are_refused_with_the_cause(tmp_path, arrays, cause):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(vl.InputError, match=cause):
        read_stack(tmp_path / "bad.npz")


def test_a_file_cut_short_is_refused(tmp_path):
    whole = (ROOT / "tests/stored/stack-1.npz").read_bytes()
    for length in range(0, len(whole), 97):
        (tmp_path / "cut.npz").write_bytes(whole[:length])
        with pytest.raises(vl.InputError, match="damaged"):
            read_stack(tmp_path / "cut.npz")


def test_an_enormous_box_is_refused_from_its_header(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "huge.npz", "w") as zipped,
        zipped.open("state.npy", "w") as npy,
    ):
        header = {"descr": "|u1", "fortran_order": False, "shape": (9000, 9000, 9000)}
        np.lib.format.write_array_header_1_0(npy, header)
    with pytest.raises(vl.InputError, match="past the limit"):
        read_stack(tmp_path / "huge.npz")


@pytest.mark.parametrize(
    "arrays",
    [{"origin": [np.nan, 0]}, {"origin": [0, 1e300]}, {"turn": np.inf}, {"floor": -(2**63)}],
)
def test_an_impossible_position_is_refused(tmp_path, arrays):
    np.savez(tmp_path / "a.npz", state=np.ones((1, 1, 1)), **arrays)
    with pytest.raises(vl.InputError, match=f"its {min(arrays)} must be within"):
        vl.load_stack(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("shape", "count", "cause"),
    [
        ((100_001, 1, 1), 0, "100,001 layers"),
        ((1, 1, 1_000_001), 0, "1,000,001 cells across"),
        ((1, 1, 1), 101, "101 named values"),
    ],
)
def test_writing_has_the_limits_of_reading(tmp_path, shape, count, cause):
    state, names = np.ones(shape, np.uint8), [f"v{n}" for n in range(count)]
    stack = vl.Stack.from_array(state).with_values(**dict.fromkeys(names, 1))
    with pytest.raises(vl.InputError, match=f"{cause} is past the limit"):
        vl.save_stack(stack, tmp_path / "a.npz")
    assert list(tmp_path.iterdir()) == []
    np.savez(tmp_path / "a.npz", state=state, **{f"values.{name}": state for name in names})
    with pytest.raises(vl.InputError, match=f"{cause} is past the limit"):
        vl.load_stack(tmp_path / "a.npz")
