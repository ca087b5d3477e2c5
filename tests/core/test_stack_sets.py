"""Union, difference and intersection of stacks, and one stack upon another."""

import operator
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxelife as vl
from solids import noise

SHIFTS = st.tuples(*[st.integers(-4, 4)] * 3)
CUBE = vl.Stack.from_array(np.ones((1, 1, 1)))


def on_board(stack, values=None):
    """Each cell's value, by its z, y, x on the board."""
    corner = (stack.floor, stack.origin[1], stack.origin[0])
    values = stack.cell_states if values is None else values
    return dict(zip(map(tuple, (stack.cells + corner).tolist()), values.tolist(), strict=True))


def labelled(state, shift, first):
    stack = vl.Stack.from_array(state).moved(*shift)
    return stack.with_values(label=first + np.arange(len(stack)))


@given(noise(), SHIFTS, noise(), SHIFTS)
@pytest.mark.parametrize("combine", [operator.or_, operator.sub, operator.and_])
def test_the_operators_agree_with_python_sets(combine, one, shift, other, other_shift):
    a, b = labelled(one, shift, 1), labelled(other, other_shift, 10_000)
    ours, theirs = on_board(a, a.values["label"]), on_board(b, b.values["label"])
    result = combine(a, b)
    expected = {site: (theirs | ours)[site] for site in combine(set(ours), set(theirs))}
    assert on_board(result, result.values["label"]) == expected
    assert np.array_equal(result.cells, np.argwhere(result.state))
    assert len(result.generations) == result.shape[0]


@pytest.mark.parametrize("combine", [operator.or_, operator.sub, operator.and_])
@pytest.mark.parametrize("convert", [np.array, list])
def test_an_array_may_stand_on_the_left(combine, convert):
    stack = vl.Stack.from_array([[[1, 0, 1, 0]]]).moved(5, 6, 7)
    ours, theirs = {(7, 6, 5): 2, (7, 6, 6): 2}, on_board(stack)
    expected = {site: (theirs | ours)[site] for site in combine(set(ours), set(theirs))}
    assert on_board(combine(convert([[[2, 2, 0, 0]]]), stack)) == expected
    with pytest.raises(vl.InputError, match="the array has shape"):
        combine(convert([[[1]]]), stack)


def test_an_array_lies_where_the_stacks_own_arrays_do():
    stack = vl.grow(vl.Recipe(seed="acorn", engine={"layers": 12})).moved(z=3)
    old = stack.age > 2
    assert np.array_equal((stack & old).state, old)
    assert np.array_equal((stack - old).age, stack.age * ~old)
    assert np.array_equal(((stack - old) | (stack & old)).age, stack.age)
    assert (stack | np.ones(stack.shape)).state.all()


def test_states_are_matched_by_name_and_a_missing_value_is_0():
    a = replace(vl.Stack.from_array([[[1, 2]]]), legend=("dead", "alive", "dying"))
    b = replace(vl.Stack.from_array([[[1, 2]]]), legend=("air", "wall", "alive"))
    both = a | b.moved(x=2).with_values(heat=0.5)
    assert [both.legend[n] for n in both.cell_states] == ["alive", "dying", "wall", "alive"]
    assert both.values["heat"].tolist() == [0, 0, 0.5, 0.5]


def test_two_families_stay_apart_and_one_family_stays_whole():
    row = vl.Stack.from_array([[[1, 1, 1]]]).with_values(owner=[1, 2, 3])
    a = replace(row, parents=np.array([0, 0, 1, 2], np.uint32))
    b = replace(row, parents=np.array([0, 0, 0, 1], np.uint32))
    both = a | b.moved(y=1)
    assert both.cell_owners.tolist() == [1, 2, 3, 4, 5, 6]
    assert both.parents.tolist() == [0, 0, 1, 2, 0, 0, 4]
    assert (a | a.moved(y=1)).cell_owners.tolist() == [1, 2, 3] * 2
    assert a.on_top_of(a).cell_owners.tolist() == [1, 2, 3, 4, 5, 6]
    assert a.on_top_of(np.ones((1, 1, 3))).parents.tolist() == a.parents.tolist()


def test_a_stack_stands_on_the_middle_of_the_highest_cells():
    plinth = np.pad(np.ones((2, 5, 7)), 1)
    tower = vl.grow(vl.Recipe(seed="blinker", engine={"layers": 3}))
    both = tower.on_top_of(plinth)
    assert both.shape == (5, 5, 7) and both.state[:2].all()
    assert np.array_equal(both.state[2:, 1:4, 2:5], tower.state)
    assert np.array_equal(both.age[2:, 1:4, 2:5], tower.age)
    assert both.generations[2:].tolist() == [0, 1, 2]
    aside = CUBE.moved(x=3, z=9).on_top_of(CUBE, centred=False)
    assert list(on_board(aside)) == [(0, 0, 0), (1, 0, 3)]


def test_a_combined_stack_saves_and_builds(tmp_path):
    tower = vl.grow(vl.Recipe(engine={"layers": 6})).on_top_of(np.ones((1, 9, 9))).moved(1, 2, 3)
    vl.save_stack(tower, tmp_path / "tower.npz")
    assert on_board(vl.load_stack(str(tmp_path / "tower.npz"))) == on_board(tower)
    assert vl.build(vl.Recipe(form="blocks"), stack=tower).report.pieces == 1


def test_an_empty_result_is_a_stack_that_cannot_be_built(tmp_path):
    empty = CUBE - CUBE
    assert (len(empty), empty.pieces, len(empty.cropped()), len(empty | CUBE)) == (0, 0, 0, 1)
    for use in (
        lambda: vl.build(vl.Recipe(), stack=empty),
        lambda: vl.Measures.of(empty),
        lambda: vl.save_stack(empty, tmp_path / "empty.npz"),
        lambda: empty.on_top_of(CUBE),
    ):
        with pytest.raises(vl.InputError, match=r"no .*cells"):
            use()


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (replace(CUBE, lattice="hexagonal"), "a square and a hexagonal stack"),
        (replace(CUBE, origin=(0.5, 0)), "do not line up"),
        (replace(CUBE, turn=30), "do not line up"),
        (CUBE.moved(x=10**6), "cells across"),
        (CUBE.moved(z=10**6), "layers"),
        (np.ones((2, 2, 2)), r"shape \(2, 2, 2\), but the stack has \(1, 1, 1\)"),
        ("glider", "must be a Stack, an array or a list"),
    ],
)
def test_stacks_that_cannot_be_combined_are_refused(other, cause):
    with pytest.raises(vl.InputError, match=cause):
        CUBE | other


def test_an_empty_stack_has_no_pieces():
    stack = vl.Stack.from_array(np.ones((2, 2, 2)))
    assert (stack - stack).pieces == len((stack - stack).cell_pieces) == 0


@pytest.mark.parametrize("placed", [{"axis": (0.5, 0.5)}, {"wrap_axis": 0}])
def test_a_stack_stands_on_the_highest_cells_of_a_placed_one(placed):
    cube = vl.Stack.from_array(np.ones((2, 2, 2)))
    lower = replace(vl.Stack.from_array(np.pad(cube.state, [(0, 3), (0, 0), (0, 0)])), **placed)
    assert np.array_equal(cube.on_top_of(lower).state, np.ones((4, 2, 2)))
