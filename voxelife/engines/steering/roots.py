"""Adds the shortest strands that support every cell, and that join the pieces.

A cell's parent is a cell in the layer beneath that touches it. An orphan is a cell with none.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from voxelife.engines.steering.grid import Flags, Flat, Grid
from voxelife.engines.steering.noise import SymmetricNoise

# A route down from a site is one number. From the highest bits to the lowest: the cells that it
# would add, a random byte that breaks ties, and the piece that it ends on.
PIECE_BITS = 32
CELL = 1 << (PIECE_BITS + 8)
PIECE = (1 << PIECE_BITS) - 1
MID_AIR = 8 * CELL  # a route that ends on a cell is better, unless it is this much longer
NO_ROUTE = 1 << 62
MANY_JOINTS = 200  # in a layer; more are thinned out at once, to save memory


class Roots:
    """Strands that run down through a region, one site sideways at most for each layer.

    Volumes here are `[z, site]`, with each layer packed on `grid`.
    """

    def __init__(self, grid: Grid, region: Flags, noise: SymmetricNoise) -> None:
        self._grid, self._region, self._noise = grid, region, noise
        self._in_mid_air = [~grid.near(layer) for layer in region]  # in the layer above each
        self._ties = grid.pack(noise.draw()).astype(np.int64) << PIECE_BITS

    def support(self, cells: Flags) -> Flags:
        """Return `cells`, with a strand beneath each one that has no parent."""
        return self._with_strands(cells, cells.copy(), self._region)

    def join(self, cells: Flags, pieces: NDArray[np.int32], allowed: Flags) -> Flags:
        """Return `cells`, with the pieces joined wherever strands within `allowed` can meet.

        `pieces` labels the cells, in their order, from 0.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import minimum_spanning_tree

        joints = np.concatenate([np.empty((0, 6), np.int64), *self._joints(cells, pieces, allowed)])
        joints = _cheapest(joints)
        ranks, count = np.arange(1, len(joints) + 1), int(pieces.max()) + 2
        graph = coo_array((ranks, (joints[:, 1], joints[:, 2])), (count, count))
        _, _, _, z, site, beneath = joints[minimum_spanning_tree(graph).data.astype(int) - 1].T
        added = np.zeros_like(cells)
        added[z, site] = added[z - 1, beneath] = True
        for layer in np.flatnonzero(added.any(axis=1)):
            added[layer] = self._grid.pack(self._noise.with_copies(self._grid.unpack(added[layer])))
        return self._with_strands(cells, cells | added, allowed)

    def _with_strands(self, cells: Flags, result: Flags, allowed: Flags) -> Flags:
        """Add to `result` the routes within `allowed` from its orphans down to `cells`."""
        grid = self._grid
        costs: list[Flat] = []
        for z in range(len(cells) - 1, 0, -1):
            orphans = result[z] & ~grid.near(result[z - 1])
            if orphans.any():
                routes = self._routes(cells[:z], allowed)
                costs = costs or [(route >> PIECE_BITS).astype(np.int32) for route in routes]
                best = np.where(orphans, grid.around(np.minimum, costs[z - 1]), -1)
                is_best = costs[z - 1] == grid.around(np.maximum, best)
                result[z - 1] |= is_best & (costs[z - 1] < NO_ROUTE >> PIECE_BITS)
        return result

    def _joints(
        self, cells: Flags, pieces: NDArray[np.int32], allowed: Flags
    ) -> Iterator[NDArray[np.int64]]:
        """Yield the places where routes to two pieces meet.

        A row is the cost, the two pieces, the layer, the site, and the other route's site beneath.
        """
        grid = self._grid
        numbers, steps = grid.wrapped(np.arange(grid.size)), np.array(grid.steps)
        routes = self._routes(cells, allowed, pieces)
        below = grid.wrapped(next(routes))
        for z, route in enumerate(routes, 1):
            sites = np.flatnonzero(route & PIECE)
            own, others = (route[sites] & PIECE), (below & PIECE).take(sites + steps[:, None])
            way, meet = np.divmod(np.flatnonzero((others > 0) & (others != own)), len(sites) or 1)
            if len(meet):
                site, beneath = sites[meet], sites[meet] + steps[way]
                one, two = own[meet], others[way, meet]
                cost = route[site] // CELL + below[beneath] // CELL
                ends = np.minimum(one, two), np.maximum(one, two)
                place = np.full(len(meet), z), site, numbers[beneath]
                joints = np.column_stack([cost, *ends, *place])
                yield _cheapest(joints) if len(joints) > MANY_JOINTS else joints
            below = grid.wrapped(route)

    def _routes(
        self, cells: Flags, allowed: Flags, pieces: NDArray[np.int32] | None = None
    ) -> Iterator[Flat]:
        """Yield the shortest route from each site down to a cell, layer by layer from the first."""
        grid, done = self._grid, 0
        route = np.full(grid.size, NO_ROUTE)
        for z, live in enumerate(cells):
            best = grid.around(np.minimum, route)
            if z:
                best[self._in_mid_air[z - 1]] = MID_AIR
            is_open = allowed[z] & (best < NO_ROUTE)
            route = np.where(is_open, (best & ~(255 << PIECE_BITS)) + CELL + self._ties, NO_ROUTE)
            start, done = done, done + int(np.count_nonzero(live))
            route[live] = self._ties[live] + (0 if pieces is None else pieces[start:done] + 1)
            yield route


def _cheapest(joints: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the cheapest joint of each pair of pieces, in order of cost."""
    joints = joints[np.argsort(joints[:, 0], kind="stable")]
    _, firsts = np.unique(joints[:, 1] << PIECE_BITS | joints[:, 2], return_index=True)
    return joints[np.sort(firsts)]
