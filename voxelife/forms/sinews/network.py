"""The `Network`: a graph in grid space, in which each node stands for some cells of one layer.

A symmetric stack must give a symmetric network. So no choice here depends on the order of the
nodes, and a choice between equals takes them all.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Labels, components
from voxelife.core.stack import Stack
from voxelife.forms.wrapped_axis import wrap_steps
from voxelife.geometry.placement.transform import Points, grid_to_xyz

Links = NDArray[np.intp]  # (n, 2) node numbers, the parent first
Mask = NDArray[np.bool_]
Values = NDArray[np.float64]

EQUAL = 1e-7  # numbers that differ by less are equal but for rounding


@dataclass(frozen=True, eq=False)
class Network:
    stack: Stack
    node_of: NDArray[np.intp]  # for each cell; −1 if it was pruned
    points: Points  # (n, 3) as z, y, x
    links: Links
    strengths: Values  # how many links between cells each link stands for

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def masses(self) -> Values:
        """The number of cells in each node."""
        return self.sums(np.ones(len(self.stack)))

    @cached_property
    def steps(self) -> Points:
        """The vector along each link, from the parent to the child."""
        parents, children = self.links.T
        return wrap_steps(self.points[children] - self.points[parents], self.stack)

    @property
    def degrees(self) -> Values:
        """The number of links at each node."""
        return self.around(np.ones(len(self.links)))

    @cached_property
    def pieces(self) -> Labels:
        return components(len(self), *self.links.T)

    @property
    def ends(self) -> tuple[Mask, Mask]:
        """Which nodes lie in the first and in the last layer. A ring has none."""
        layers, is_open = self.points[:, 0], self.stack.wrap_axis != 0
        first, last = self.stack.cells[[0, -1], 0]
        return (layers == first) & is_open, (layers == last) & is_open

    def sums(self, of_cells: Values) -> Values:
        """Return the sum over each node's cells."""
        return np.bincount(self.node_of + 1, of_cells, len(self) + 1)[1:].astype(float)

    def around(self, of_links: Values) -> Values:
        """Return the sum over each node's links."""
        return np.bincount(self.links.ravel(), of_links.repeat(2), len(self)).astype(float)

    def noise(self, pairs: Links) -> Values:
        """Return a number from 0 to 1 for each pair of nodes, equal only for symmetric pairs."""
        offsets = wrap_steps(self.points - self.stack.cells.mean(axis=0), self.stack)
        x, y, _ = grid_to_xyz(offsets, self.stack).T
        waves = np.sin(7.3 * np.hypot(x, y) + 1.7 * self.points[:, 0])
        return np.asarray(waves[pairs].sum(axis=1) / 4 + 0.5)

    def select(self, kept: Mask) -> Self:
        """Return the `kept` nodes and the links between them."""
        numbers = np.where(kept, np.cumsum(kept) - 1, -1)
        return self._renumbered(numbers, self.points[kept])

    def with_links(self, kept: Mask) -> Self:
        return replace(self, links=self.links[kept], strengths=self.strengths[kept])

    def merged(self, groups: NDArray[np.integer]) -> Self:
        """Return one node for each group, at its centre of mass. Groups are numbered from 0."""
        anchors = np.empty((groups.max() + 1, 3))
        anchors[groups] = self.points
        offsets = wrap_steps(self.points - anchors[groups], self.stack)
        moments = [np.bincount(groups, self.masses * along) for along in offsets.T]
        centres = anchors + np.transpose(moments / np.bincount(groups, self.masses))
        return self._renumbered(groups.astype(np.intp), centres)

    def _renumbered(self, numbers: NDArray[np.intp], points: Points) -> Self:
        parents, children = numbers[self.links.T]
        kept = (parents >= 0) & (children >= 0) & (parents != children)
        keys, link = np.unique((parents * len(points) + children)[kept], return_inverse=True)
        return replace(
            self,
            node_of=np.append(numbers, -1)[self.node_of],
            points=points,
            links=np.column_stack(np.divmod(keys, len(points))),
            strengths=np.bincount(link, self.strengths[kept]).astype(float),
        )


def least_of(groups: NDArray[np.integer], costs: Values) -> Mask:
    """Return which items have the least cost of their group. `groups` may have several columns."""
    least = np.full(groups.max(initial=0) + 1, np.inf)
    costs = np.broadcast_to(costs, groups.T.shape).T
    np.minimum.at(least, groups, costs)
    return np.asarray(costs <= least[groups] + EQUAL)


def cheapest_joins(pieces: Labels, pairs: Links, costs: Values) -> Mask:
    """Return which `pairs` join the pieces most cheaply, by Borůvka's algorithm with ties kept."""
    chosen, ends = np.zeros(len(pairs), bool), pieces[pairs]
    while len(apart := np.flatnonzero(ends[:, 0] != ends[:, 1])):
        best = apart[least_of(ends[apart], costs[apart]).any(axis=1)]
        chosen[best] = True
        ends = components(int(ends.max()) + 1, *ends[best].T)[ends]
    return chosen
