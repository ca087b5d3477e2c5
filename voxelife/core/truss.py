"""The `Truss`: nodes, and round bars between them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Labels, components
from voxelife_exporters.model import Columns, Table


class Marks(NamedTuple):
    """Parts that are alike have the same mark. A number, from 1, names one bar or one node."""

    bars: NDArray[np.intp]  # each bar's row in the cut list, from 1
    nodes: NDArray[np.str_]  # each node's type of hub, such as H7; empty if it has none


class Joints(NamedTuple):
    """How the bars of a kit meet their hubs."""

    hubs: NDArray[np.str_]  # the mark of each node's hub
    sockets: NDArray[np.str_]  # (m, 2): the letter of the socket at each end of each bar
    setbacks: NDArray[np.float64]  # (m, 2): from the node to the bottom of that socket


@dataclass(frozen=True, eq=False)
class Truss:
    nodes: NDArray[np.float64]  # (n, 3), in the world
    bars: NDArray[np.intp]  # (m, 2) node numbers
    radii: NDArray[np.float64]  # of each bar
    swell: float = 1.3  # a node's radius, as a multiple of that of its thickest bar
    walls: NDArray[np.float64] | None = None  # of each bar; None if all are solid
    ends: NDArray[np.intp] | None = None  # for each node, which supported end it is; 0 if free
    precision: float = 1.0  # the cut list rounds lengths to a multiple of this
    joints: Joints | None = None  # set last, once the bars no longer change

    def __repr__(self) -> str:
        return f"<Truss of {len(self.nodes):,} nodes and {len(self.bars):,} bars>"

    @cached_property
    def lengths(self) -> NDArray[np.float64]:
        """The length of each bar, from node centre to node centre."""
        starts, ends = self.nodes[self.bars.T]
        return np.asarray(np.linalg.norm(ends - starts, axis=1))

    @cached_property
    def directions(self) -> NDArray[np.float64]:
        starts, ends = self.nodes[self.bars.T]
        return np.asarray((ends - starts) / self.lengths[:, None])

    @property
    def outward(self) -> NDArray[np.float64]:
        """The direction from the node at each bar end. Bar n has the ends 2n and 2n + 1."""
        return np.stack([self.directions, -self.directions], axis=1).reshape(-1, 3)

    @cached_property
    def middles(self) -> NDArray[np.float64]:
        starts, ends = self.nodes[self.bars.T]
        return np.asarray((starts + ends) / 2)

    @property
    def valences(self) -> NDArray[np.intp]:
        """The number of bars at each node."""
        return np.bincount(self.bars.ravel(), minlength=len(self.nodes))

    @property
    def end_numbers(self) -> NDArray[np.intp]:
        return np.zeros(len(self.nodes), np.intp) if self.ends is None else self.ends

    @property
    def held(self) -> NDArray[np.bool_]:
        """Which nodes are supports."""
        return self.end_numbers > 0

    @cached_property
    def bearing(self) -> NDArray[np.bool_]:
        """Which nodes are supports with a bar to a free node."""
        rising = self.bars[self.held[self.bars].sum(axis=1) == 1]
        return self.held & np.isin(np.arange(len(self.nodes)), rising)

    @cached_property
    def sill_numbers(self) -> NDArray[np.intp]:
        """For each support, a number over 0 for its sill: a group of supports that bars join."""
        level = self.bars[self.held[self.bars].all(axis=1)]
        return np.where(self.held, components(len(self.nodes), *level.T) + 1, 0)

    @cached_property
    def foot_numbers(self) -> NDArray[np.intp]:
        """For each support, the number of its foot, from 1. A free node has 0.

        Two `bearing` supports are in one foot if a bar joins them, or if they carry the same node.
        Any other support belongs to the nearest foot along its sill.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import dijkstra

        count, held_ends = len(self.nodes), self.held[self.bars].sum(axis=1)
        rising, level = self.bars[held_ends == 1], self.bars[held_ends == 2]
        ties = np.vstack([rising, level[self.bearing[level].all(axis=1)]])
        groups = count + self.sill_numbers  # a sill that carries nothing is a foot by itself
        if self.bearing.any():
            graph = coo_array((self.lengths[held_ends == 2], tuple(level.T)), (count, count))
            starts = np.flatnonzero(self.bearing)
            *_, nearest = dijkstra(graph.tocsr(), False, starts, True, min_only=True)
            groups = np.where(nearest < 0, groups, components(count, *ties.T)[nearest.clip(0)])
        numbers = np.zeros(count, np.intp)
        numbers[self.held] = np.unique(groups[self.held], return_inverse=True)[1] + 1
        return numbers

    @property
    def node_radii(self) -> NDArray[np.float64]:
        """The radius of each node. A node with no bar gets the smallest."""
        thickest = np.full(len(self.nodes), self.radii.min())
        np.maximum.at(thickest, self.bars, self.radii[:, None])
        return np.asarray(self.swell * thickest)

    @cached_property
    def node_pieces(self) -> Labels:
        return components(len(self.nodes), *self.bars.T)

    @property
    def pieces(self) -> int:
        return int(self.node_pieces.max()) + 1

    def select(self, bars: NDArray[Any]) -> Self:
        """Return a truss with only these bars, and all the nodes."""
        walls = None if self.walls is None else self.walls[bars]
        return replace(self, bars=self.bars[bars], radii=self.radii[bars], walls=walls)

    def with_bars(self, bars: NDArray[np.intp], radii: NDArray[np.float64]) -> Self:
        """Return a copy with more bars, which are solid."""
        walls = None if self.walls is None else np.append(self.walls, radii)
        bars, radii = np.vstack([self.bars, bars]), np.append(self.radii, radii)
        return replace(self, bars=bars, radii=radii, walls=walls)

    def in_tubes(self, tubes: NDArray[np.float64]) -> Self:
        """Return a copy whose bars are tubes. `tubes` is (m, 2): diameter and wall thickness."""
        return replace(self, radii=tubes[:, 0] / 2, walls=tubes[:, 1])

    def scaled(self, by: float) -> Self:
        walls = None if self.walls is None else self.walls * by
        return replace(self, nodes=self.nodes * by, radii=self.radii * by, walls=walls)

    @property
    def cut_lengths(self) -> NDArray[np.float64]:
        """The length to cut each bar to. In a kit, it ends at the bottoms of its sockets."""
        return self.lengths - (self.joints.setbacks.sum(axis=1) if self.joints else 0)

    @cached_property
    def marks(self) -> Marks:
        """The marks that every file gives to the bars and the nodes."""
        hubs = self.joints.hubs if self.joints else np.full(len(self.nodes), "")
        return Marks(self._cuts[1] + 1, hubs)

    def tables(self) -> dict[str, Table]:
        return {"bars": self.bar_table, "cuts": self.cut_list, "nodes": self.node_table}

    def node_table(self) -> Columns:
        x, y, z = self.nodes.T
        table = {"node": np.arange(len(x)) + 1, "x": x, "y": y, "z": z, "bars": self.valences}
        return {**table, "hub": self.marks.nodes} if self.joints else {**table}

    def bar_table(self) -> Columns:
        """Return a table with one row for each bar. `mark` is its row in the cut list."""
        (x1, y1, z1), (x2, y2, z2) = self.nodes[self.bars.T].transpose(0, 2, 1)
        table: Columns = {
            "bar": np.arange(len(self.bars)) + 1,
            "start": self.bars[:, 0] + 1,
            "end": self.bars[:, 1] + 1,
            **{"x1": x1, "y1": y1, "z1": z1, "x2": x2, "y2": y2, "z2": z2},
            "length": self.lengths,
            "diameter": 2 * self.radii,
            **({} if self.walls is None else {"wall": self.walls}),
            "mark": self.marks.bars,
        }
        if self.joints:
            table["cut_length"] = self.cut_lengths
            for end, name in enumerate(("start", "end")):
                table[f"{name}_hub"] = self.marks.nodes[self.bars[:, end]]
                table[f"{name}_socket"] = self.joints.sockets[:, end]
                table[f"{name}_setback"] = self.joints.setbacks[:, end]
        return table

    def cut_list(self) -> Columns:
        """Return a table with one row for each tube size and length, rounded to `precision`."""
        cuts, rows = self._cuts
        return {
            "mark": np.arange(len(cuts)) + 1,
            "length": cuts[:, 2],
            "diameter": cuts[:, 0],
            **({} if self.walls is None else {"wall": cuts[:, 1]}),
            "count": np.bincount(rows),
            "total_length": np.bincount(rows, cuts[rows, 2] if self.joints else self.lengths),
        }

    @cached_property
    def _cuts(self) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The unique (diameter, wall, length) rows, and each bar's index into them."""
        # A stock tube keeps its exact size, and so does a bar that must fit a socket. Other radii
        # may vary freely, so they are grouped.
        diameters = 2 * self.radii
        if self.walls is None:
            diameters = _to_nearest(diameters, self.precision / (1000 if self.joints else 10))
        walls = diameters if self.walls is None else self.walls
        sizes = np.column_stack([diameters, walls, _to_nearest(self.cut_lengths, self.precision)])
        cuts, rows = np.unique(sizes, axis=0, return_inverse=True)
        return cuts, rows.ravel()


def _to_nearest(values: NDArray[np.float64], step: float) -> NDArray[np.float64]:
    # The inner rounding keeps bars that differ by rounding error alone on one side of a step.
    return np.asarray(np.rint((values / step).round(4)).clip(1) * step)
