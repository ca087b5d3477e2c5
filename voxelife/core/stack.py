"""The `Stack`: layers of cells. Only live cells are stored, so cost follows their number."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.arguments import as_type, checks_types
from voxelife.core.cell_values import (
    BUILT_IN_VALUES,
    TWO_STATES,
    VALUE_PREFIX,
    are_equal,
    checked_states,
    checked_values,
    numbered_legend,
)
from voxelife.core.connectivity import (
    Contact,
    Keys,
    Labels,
    Numbering,
    Step,
    components,
    contact_steps,
    find,
    label_runs,
)
from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_CELLS, MAX_LAYERS, MAX_SPAN, require_within
from voxelife.core.stack_merging import merge_legends, merge_parents, merge_values, shift_owners
from voxelife.core.thumbnails import cells_png
from voxelife.core.wording import counted
from voxelife_exporters.model.mesh import bounding_box

Lattice = Literal["square", "hexagonal"]
ALL_CELLS = slice(None)


@dataclass(frozen=True)
class Layer:
    """One generation of a board: its live cells, with one value each in the other arrays."""

    generation: int
    cells: NDArray[np.int64]  # (n, 2) board positions as y, x, in reading order; y grows downward
    states: NDArray[np.uint8] | None = None  # None: all in state 1
    ages: NDArray[np.uint32] | None = None  # None: counted from the layers beneath
    owners: NDArray[np.uint32] | None = None


@dataclass(frozen=True)
class Box:
    """A rectangle of board positions."""

    top: int
    left: int
    height: int
    width: int


@dataclass(frozen=True, eq=False)
class Stack:
    """Layers of cells, read as the `[z, y, x]` arrays `state`, `age` and `owner`.

    Those fill the whole box and are made on demand. The `cell_…` arrays, and the named
    arrays in `values`, have one number for each row of `cells`.
    """

    shape: tuple[int, int, int]
    cells: NDArray[np.int32]  # (n, 3) as z, y, x, sorted in that order
    cell_states: NDArray[np.unsignedinteger]
    generations: NDArray[np.int64]  # the generation that each layer shows
    values: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # such as age and owner
    legend: tuple[str, ...] = TWO_STATES  # a name for each state
    lattice: Lattice = "square"
    origin: tuple[float, float] = (0, 0)  # where on the board (x, y) column 0 of row 0 lies
    turn: float = 0.0  # of the grid about the vertical, in degrees
    # parents[owner] is that owner's parent, or 0. A parent has a lower number than its children.
    parents: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(1, np.uint32))
    wrap_axis: int | None = None  # the axis whose ends a placement joins: 0 for a ring
    floor: int = 0  # the level of the board that layer 0 is; a base lies below level 0
    # If the cells fill only a part of a region: the board's x, y of the region's middle
    axis: tuple[float, float] | None = None

    @classmethod
    def from_array(cls, state: ArrayLike) -> Self:
        """Make a stack from `[z, y, x]` states: whole numbers up to 255, where 0 is empty."""
        volume = checked_states(state, "z, y, x")
        cells = np.argwhere(volume).astype(np.int32)
        layers, height, width = volume.shape
        states = volume[tuple(cells.T)]
        legend = numbered_legend(int(states.max(initial=1)) + 1)
        return cls((layers, height, width), cells, states, np.arange(layers), legend=legend)

    @classmethod
    def from_layers(cls, layers: Iterable[Layer], board: Box | None = None) -> Self:
        """Stack `layers` in the box `board`, or else in their bounding box."""
        kept: list[Layer] = []
        count = 0
        for layer in layers:
            count += len(layer.cells)
            require_within(count, MAX_CELLS, "live cells", "use fewer layers or a smaller seed")
            kept.append(layer)
        if count == 0:
            raise InputError("there are no live cells to build from")
        box = board or _box_around([layer.cells for layer in kept if len(layer.cells)])
        require_within(max(box.height, box.width), MAX_SPAN, "cells across", "use a smaller seed")

        cells = np.empty((count, 3), np.int32)
        stop = 0
        for z, layer in enumerate(kept):
            rows = cells[stop : (stop := stop + len(layer.cells))]
            y, x = layer.cells.T
            rows[:, 0], rows[:, 1], rows[:, 2] = z, y - box.top, x - box.left
        states = _concatenate([layer.states for layer in kept])
        ages = _concatenate([layer.ages for layer in kept])
        values = {"age": ages, "owner": _concatenate([layer.owners for layer in kept])}
        return cls(
            shape=(len(kept), box.height, box.width),
            cells=cells,
            cell_states=np.ones(count, np.uint8) if states is None else states,
            generations=np.array([layer.generation for layer in kept]),
            values={name: given for name, given in values.items() if given is not None},
            origin=(box.left, box.top),
        )

    def __len__(self) -> int:
        return len(self.cells)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stack) and are_equal(self._contents(), other._contents())

    def __hash__(self) -> int:
        return hash((self.shape, len(self)))

    def _contents(self) -> dict[str, Any]:
        """Return the fields and values by name, with default ages and owners filled in."""
        own = {key.name: getattr(self, key.name) for key in fields(self) if key.name != "values"}
        return own | self.own_values | {"age": self.cell_ages, "owner": self.cell_owners}

    def __repr__(self) -> str:
        layers, height, width = self.shape
        cells = f"{counted(len(self), 'cell')} in {counted(layers, 'layer')}"
        values = f", with {', '.join(self.values)}" if self.values else ""
        return f"<Stack of {cells} of {width:,} × {height:,}, {self.lattice}{values}>"

    def _repr_png_(self) -> bytes:
        """Draw the cells as cubes. Hexagonal rows are staggered like bricks."""
        sites: NDArray[Any] = self.cells.astype(np.int64)
        if self.lattice == "hexagonal":
            sites = sites - np.outer(sites[:, 1], [0, 0, 0.5])
        layers = counted(self.shape[0], "layer")
        return cells_png(sites, self.cell_states, layers, counted(len(self), "cell"))

    @cached_property
    def cell_ages(self) -> NDArray[np.uint32]:
        """The number of generations that each cell has been alive, this one included."""
        if "age" in self.values:
            return self.values["age"]
        z, y, x = self.cells.T
        upward = (y.astype(np.int64) * self.shape[2] + x) * (self.shape[0] + 1) + z
        order = np.argsort(upward)
        rank = np.arange(len(order))
        newborn = np.diff(upward[order], prepend=-2) != 1
        ages = np.empty(len(order), np.uint32)
        ages[order] = rank - np.maximum.accumulate(rank * newborn) + 1
        return ages

    @property
    def cell_owners(self) -> NDArray[np.uint32]:
        """Each cell's organism or flat; 0 for none."""
        return self.values["owner"] if "owner" in self.values else np.zeros(len(self), np.uint32)

    @property
    def cell_values(self) -> dict[str, NDArray[Any]]:
        """`values`, with the ages, which must be counted before cells are added or removed."""
        return {"age": self.cell_ages, **self.values}

    @property
    def own_values(self) -> dict[str, NDArray[Any]]:
        """The values other than age and owner, under the names that they have in files."""
        own = (name for name in self.values if name not in BUILT_IN_VALUES)
        return {VALUE_PREFIX + name: self.values[name] for name in own}

    @cached_property
    def cell_pieces(self) -> Labels:
        """Each cell's piece, from 0. Cells that touch, if only by a corner, are one piece."""
        return self.label_pieces("corner")

    @property
    def pieces(self) -> int:
        return int(self.cell_pieces.max(initial=-1)) + 1

    @property
    def state(self) -> NDArray[np.unsignedinteger]:
        return self._to_dense(self.cell_states)

    @property
    def age(self) -> NDArray[np.uint32]:
        return self._to_dense(self.cell_ages)

    @property
    def owner(self) -> NDArray[np.uint32]:
        return self._to_dense(self.cell_owners)

    def array(self, name: str) -> NDArray[Any]:
        """Return the state or a named value as a `[z, y, x]` array, with 0 at empty sites."""
        known = {"state": self.cell_states, "owner": self.cell_owners, **self.cell_values}
        if not isinstance(name, str) or name not in known:
            raise InputError(f"the stack has no value called {name!r}, only: {', '.join(known)}")
        return self._to_dense(known[name])

    def with_values(self, /, **values: ArrayLike) -> Self:
        """Return a copy with named values: one number, one for each cell, or `[z, y, x]`."""
        checked = {key: checked_values(key, v, self.cells, self.shape) for key, v in values.items()}
        return replace(self, values={**self.values, **checked})

    def contacts(self, contact: Contact = "corner") -> list[Step]:
        """Return the steps to the cells that touch a cell by at least a face, edge or corner."""
        return contact_steps(contact, hexagonal=self.lattice == "hexagonal")

    def neighbours(self, step: Step, of: NDArray[np.intp] | slice = ALL_CELLS) -> NDArray[np.intp]:
        """Return the index of the cell one `step` from each cell (or those in `of`), or −1."""
        if self.wrap_axis is None and max(map(abs, step)) <= 1:  # it stays within the keys' margin
            return find(self._keys, self._keys[of] + Numbering(self.shape).step(*step))
        sites = self.cells[of] + np.array(step)
        if self.wrap_axis is not None:
            sites[:, self.wrap_axis] %= self.shape[self.wrap_axis]
        return self.cells_at(sites)

    def cells_at(self, sites: NDArray[np.integer]) -> NDArray[np.intp]:
        """Return the index of the cell at each z, y, x, or −1."""
        # Sites outside the box are clipped to its margin, which is empty.
        return find(self._keys, Numbering(self.shape).keys(sites.clip(-1, self.shape)))

    def label_pieces(self, contact: Contact) -> Labels:
        """Label the connected components from 0, in the order of their first cells."""
        if len(self) == 0:
            return np.empty(0, np.int32)
        steps = self.contacts(contact)
        labels = label_runs(self.cells, self.shape, steps)
        if self.wrap_axis is None:
            return labels
        first = np.flatnonzero(self.cells[:, self.wrap_axis] == 0)
        across = [self.neighbours(step, first) for step in steps if step[self.wrap_axis] < 0]
        one, other = np.tile(first, len(across)), np.concatenate(across)
        pairs = labels[one[other >= 0]], labels[other[other >= 0]]
        return components(int(labels.max()) + 1, *pairs)[labels]

    def parents_of(self, owners: NDArray[np.integer]) -> NDArray[np.uint32]:
        """Return each owner's parent: 0 for a founder, or if none is recorded."""
        return np.append(self.parents, np.uint32(0)).take(owners, mode="clip")

    def layer_slices(self) -> list[slice]:
        """Return the slice of `cells` for each layer."""
        starts = np.searchsorted(self.cells[:, 0], np.arange(self.shape[0] + 1)).tolist()
        return [slice(start, stop) for start, stop in pairwise(starts)]

    def fingerprints(self, *, anywhere: bool = False) -> list[bytes]:
        """Return a hash of each layer. With `anywhere`, it ignores the layer's position."""
        digests = []
        for rows in self.layer_slices():
            plan = self.cells[rows, 1:]
            plan = plan - plan[:1] if anywhere else plan
            digests.append(blake2b(plan.tobytes() + self.cell_states[rows].tobytes()).digest())
        return digests

    def select(self, which: NDArray[Any]) -> Self:
        """Return the cells that a mask or an index array picks, in the same box."""
        return replace(
            self,
            cells=self.cells[which],
            cell_states=self.cell_states[which],
            values={name: values[which] for name, values in self.cell_values.items()},
        )

    def cropped(self) -> Self:
        """Return the same cells in their bounding box. A wrapped axis keeps its length.

        A stack with an `axis` keeps its empty top layers, so it is placed as its whole region is.
        """
        if len(self) == 0:
            return self
        low, high = bounding_box(self.cells).astype(np.int32)
        if self.wrap_axis is not None:
            low[self.wrap_axis], high[self.wrap_axis] = 0, self.shape[self.wrap_axis] - 1
        if self.axis is not None:
            high[0] = self.shape[0] - 1
        layers, height, width = (high + 1 - low).tolist()
        if (layers, height, width) == self.shape:
            return self
        return replace(
            self.moved(*low[::-1]),
            shape=(layers, height, width),
            cells=self.cells - low,
            generations=self.generations[low[0] : low[0] + layers],
        )

    def with_cells(self, added: NDArray[np.integer], name: str) -> Self:
        """Return a copy with the `added` cells in a state called `name`. The box grows to fit.

        Sites that are taken keep their cells. Every value of an added cell is 0.
        """
        if self.wrap_axis is not None:
            added = added.copy()
            added[:, self.wrap_axis] %= self.shape[self.wrap_axis]
        low = added.min(axis=0, initial=0)
        high = np.maximum(added.max(axis=0, initial=0) + 1, self.shape)
        layers, height, width = (high - low).tolist()
        cells = (np.concatenate([self.cells, added]) - low).astype(np.int32)
        _, order = np.unique(Numbering((layers, height, width)).keys(cells), return_index=True)
        legend = self.legend if name in self.legend else (*self.legend, name)
        state = legend.index(name)
        states = np.full(len(added), state, np.min_scalar_type(state))
        return replace(
            self.moved(*low[::-1]),
            shape=(layers, height, width),
            cells=cells[order],
            cell_states=np.append(self.cell_states, states)[order],
            generations=np.pad(self.generations, (-low[0], high[0] - self.shape[0]), "edge"),
            values={key: np.pad(v, (0, len(added)))[order] for key, v in self.cell_values.items()},
            legend=legend,
        )

    @checks_types
    def moved(self, x: int = 0, y: int = 0, z: int = 0) -> Self:
        """Return the same cells, moved on the board by `x` columns, `y` rows and `z` layers."""
        require_within(max(abs(x), abs(y), abs(z)), MAX_SPAN, "cells to move", "move it less")
        return replace(self, origin=(self.origin[0] + x, self.origin[1] + y), floor=self.floor + z)

    def union(self, other: "Stack | ArrayLike") -> "Stack":
        """Return the cells of both. A shared cell keeps this stack's state and values."""
        other = self._operand(other)
        return _union(self, other, same_owners=np.array_equal(self.parents, other.parents))

    def difference(self, other: "Stack | ArrayLike") -> Self:
        """Return the cells of this stack that are not in `other`, in the same box."""
        return self.select(~_shared_cells(self, self._operand(other)))

    def intersection(self, other: "Stack | ArrayLike") -> Self:
        """Return the cells of this stack that are also in `other`, in the same box."""
        return self.select(_shared_cells(self, self._operand(other)))

    __or__, __sub__, __and__ = union, difference, intersection

    def __ror__(self, array: ArrayLike) -> "Stack":
        return self._operand(array) | self

    def __rsub__(self, array: ArrayLike) -> "Stack":
        return self._operand(array) - self

    def __rand__(self, array: ArrayLike) -> "Stack":
        return self._operand(array) & self

    __array_ufunc__ = None  # makes NumPy call these three when an array is on the left

    def on_top_of(self, other: "Stack | ArrayLike", *, centred: bool = True) -> "Stack":
        """Return both stacks as one, with this one standing on the highest cells of `other`.

        If `centred`, the two layers that meet share their middle. If not, x and y stay as they are.
        """
        both = self, self._operand(other, any_shape=True)
        upper, lower = (replace(one, axis=None, wrap_axis=None).cropped() for one in both)
        if not (len(upper) and len(lower)):
            raise InputError("a stack with no live cells cannot stand on another, or carry one")
        if as_type(centred, bool, "centred"):
            foot = bounding_box(upper.cells[upper.layer_slices()[0]])
            top = bounding_box(lower.cells[lower.layer_slices()[-1]])
            _, y, x = (top - foot).sum(axis=0) // 2
            upper = replace(upper, origin=lower.origin).moved(x, y)
        return _union(lower, replace(upper, floor=lower.floor + lower.shape[0]), same_owners=False)

    def _operand(self, other: "Stack | ArrayLike", *, any_shape: bool = False) -> "Stack":
        """Convert `other` to a stack. An array gets the position of this stack's box."""
        if isinstance(other, Stack):
            return other
        states = as_type(other, Stack | np.ndarray | list, "the other stack")
        stack = Stack.from_array(states)
        if stack.shape != self.shape and not any_shape:
            raise InputError(
                f"the array has shape {stack.shape}, but the stack has {self.shape}; "
                "to place it elsewhere, use Stack.from_array(array).moved(x, y, z)"
            )
        return replace(
            stack, lattice=self.lattice, origin=self.origin, turn=self.turn, floor=self.floor
        )

    @cached_property
    def _keys(self) -> Keys:
        return Numbering(self.shape).keys(self.cells)

    def _to_dense(self, values: NDArray[Any]) -> NDArray[Any]:
        volume = np.zeros(self.shape, values.dtype)
        volume[tuple(self.cells.T)] = values
        return volume


def _offset(first: Stack, second: Stack) -> NDArray[np.int64]:
    """Return where the box of `second` starts, as z, y, x in the box of `first`."""
    if first.lattice != second.lattice:
        raise InputError(f"a {first.lattice} and a {second.lattice} stack cannot be combined")
    x, y = np.subtract(second.origin, first.origin)
    offset = np.array([second.floor - first.floor, y, x])
    if first.turn != second.turn or not np.allclose(offset, offset.round(), rtol=0):
        raise InputError("the stacks lie on different grids, so their cells do not line up")
    return np.asarray(offset.round(), np.int64)


def _shared_cells(first: Stack, second: Stack) -> NDArray[np.bool_]:
    """Return, for each cell of `first`, whether `second` has a cell at the same place."""
    return second.cells_at(first.cells - _offset(first, second)) >= 0


def _union(first: Stack, second: Stack, *, same_owners: bool) -> Stack:
    """Return the cells of both, in a box around both. A shared cell is taken from `first`."""
    offset = _offset(first, second)
    low = np.minimum(offset, 0)
    layers, height, width = (np.maximum(offset + second.shape, first.shape) - low).tolist()
    require_within(layers, MAX_LAYERS, "layers", "move the stacks closer")
    require_within(max(height, width), MAX_SPAN, "cells across", "move the stacks closer")
    second = second.select(~_shared_cells(second, first))
    require_within(len(first) + len(second), MAX_CELLS, "live cells", "use smaller stacks")

    parents = first.parents
    if "owner" in second.values and not same_owners:
        last = max(int(first.cell_owners.max(initial=0)), len(parents) - 1)
        parents = merge_parents(parents, second.parents, last)
        second = second.with_values(owner=shift_owners(second.cell_owners, last))
    legend, numbers = merge_legends(first.legend, second.legend)
    values = merge_values(first.cell_values, second.cell_values, (len(first), len(second)))

    below = -int(low[0])
    generations = np.pad(first.generations, (below, layers - below - first.shape[0]), "edge")
    generations[below + offset[0] :][: second.shape[0]] = second.generations
    generations[below:][: first.shape[0]] = first.generations

    cells = (np.concatenate([first.cells, second.cells + offset]) - low).astype(np.int32)
    order = np.argsort(Numbering((layers, height, width)).keys(cells), kind="stable")
    return replace(
        first.moved(*low[::-1]),
        shape=(layers, height, width),
        cells=cells[order],
        cell_states=np.append(first.cell_states, numbers[second.cell_states])[order],
        generations=generations,
        values={name: both[order] for name, both in values.items()},
        legend=legend,
        parents=parents,
        wrap_axis=None,
    )


def _box_around(layers: list[NDArray[np.int64]]) -> Box:
    top, bottom = min(int(c[0, 0]) for c in layers), max(int(c[-1, 0]) for c in layers)
    left, right = min(int(c[:, 1].min()) for c in layers), max(int(c[:, 1].max()) for c in layers)
    return Box(top, left, bottom - top + 1, right - left + 1)


def _concatenate(parts: list[NDArray[Any] | None]) -> NDArray[Any] | None:
    given = [part for part in parts if part is not None]
    return np.concatenate(given) if given else None
