"""Repair a floor's circulation: add the cores and corridors that the rule's flats still need."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import combinations, pairwise
from math import inf

import numpy as np
from numpy.typing import NDArray

from voxelife.housing.layout.rooms import outlines
from voxelife.housing.site.circulation import walks_from

Core = tuple[int, ...]  # its cells, in order

REACH = 3  # steps from a door to the far cell of a usual flat
TRIED = 10  # places that are compared for a new core
NEW_SPUR = 2  # the most cells that a repair adds to a dead end
WORTH = 1.5  # cells of flats that each cell of a repair must bring within reach


def cheapest_path(
    starts: Iterable[int],
    costs: Mapping[int, float],
    steps: Collection[int],
    is_end: Callable[[int], bool],
    can_step: Callable[[int, int], bool] | None = None,
    most: float = inf,
) -> list[int] | None:
    """Return the cells between one of `starts` and an end. Only those in `costs` can be passed."""
    queue: list[tuple[float, int, int]] = [(0, cell, cell) for cell in sorted(starts)]
    came_from: dict[int, int] = {}
    while queue:
        cost, cell, last = heappop(queue)
        if cell in came_from or cost > most:
            continue
        came_from[cell] = last
        for onward in (cell + step for step in steps):
            if can_step and not can_step(cell, onward):
                continue
            if is_end(onward):
                path = []
                while came_from[cell] != cell:
                    path.append(cell)
                    cell = came_from[cell]
                return path
            if onward in costs:
                heappush(queue, (cost + costs[onward], onward, cell))
    return None


@dataclass(frozen=True)
class Access:
    """One floor's cores and corridors. Cells are indices into a `FloorGrid`."""

    steps: tuple[int, ...]
    dead_end: int  # in cells; 0 on a floor that needs two ways out
    escape: int
    cores: tuple[Core, ...]
    halls: frozenset[int]

    def beside(self, cell: int) -> list[int]:
        return [cell + step for step in self.steps]

    def around(self, cells: Iterable[int]) -> set[int]:
        return {cell + step for cell in cells for step in self.steps}

    def spread(self, cells: Iterable[int], within: Collection[int], most: float = inf) -> set[int]:
        """Return the cells of `within` that are up to `most` steps from `cells`."""
        found: set[int] = set()
        front, steps = set(cells), 0
        while front and (steps := steps + 1) <= most:
            front = {cell for cell in self.around(front) if cell in within} - found
            found |= front
        return found

    @property
    def stairs(self) -> set[int]:
        return {cell for core in self.cores for cell in core}

    def doors(self) -> dict[int, int]:
        """Return the corridor cells that a flat may open onto, with their walks to a stair."""
        walks = walks_from(self.cores, self.halls, self.beside).items()
        return {
            cell: walk
            for cell, ways in walks
            if (walk := min(ways.values())) <= (self.escape if len(ways) > 1 else self.dead_end)
        }

    def served(self, flats: Collection[int]) -> set[int]:
        """Return the cells of `flats` that are near enough to a door, or to a place for one."""
        near = self.spread(self.doors(), flats, REACH)
        if self.dead_end:
            near |= self.spread(self.stairs, {*flats, *self.halls}, REACH + 1) - self.halls
        return near

    def without_dead_ends(self) -> "Access":
        """Return a copy with only the corridors that lead from one core to another."""
        core_at = {cell: core for core in self.cores for cell in core}
        halls, left = set(), set(self.halls)
        while left:
            part = self.spread([start := left.pop()], left) | {start}
            left -= part
            if len({core_at[x] for x in self.around(part) if x in core_at}) > 1:
                halls |= part
        ends = set(halls)
        while ends:
            cell = ends.pop()
            ways = {core_at.get(x, x) for x in self.beside(cell) if x in halls or x in core_at}
            if len(ways) < 2:
                halls.remove(cell)
                ends.update(halls.intersection(self.beside(cell)))
        return replace(self, halls=frozenset(halls))

    def spurs(self, free: Collection[int], chosen: Collection[int]) -> Iterator[tuple[int, ...]]:
        """Yield the dead ends that could be laid on `free` cells. The rule has `chosen` some."""
        starts = dict.fromkeys(sorted(self.stairs), 0) | self.doors()
        queue: list[tuple[int, int, tuple[int, ...]]] = [(*x, ()) for x in starts.items()]
        seen, ends = set(), set()
        for cell, walk, spur in queue:
            for onward in self.beside(cell) if walk < self.dead_end else ():
                longer = (*spur, onward)
                is_short = len(longer) <= NEW_SPUR
                if onward in free and onward not in spur and longer not in seen:
                    added = sum(x not in chosen for x in longer)
                    if is_short or (onward not in ends and added <= NEW_SPUR):
                        seen.add(longer)
                        ends.add(onward)
                        queue.append((onward, walk + 1, longer))
                        yield longer


@dataclass(frozen=True)
class AccessRepair:
    """Adds cores and links to a floor, while each brings enough of its flats within reach."""

    width: int  # of the grid
    flats: set[int]  # the rule's cells for flats that have daylight
    free: set[int]  # the cells that can bear a core or a corridor
    core_costs: NDArray[np.float64]  # for each cell, how far a core there departs from the rule
    core_cells: int  # 0 if no core may be added

    def applied_to(self, access: Access) -> Access:
        left = self.flats - access.served(self.flats - access.stairs - access.halls)
        while left := left - access.stairs - access.halls:
            focus = max(sorted(left), key=lambda cell: len(left & access.around([cell])))
            patch = access.spread([focus], left, REACH) | {focus}
            near = self._near(access, focus)
            flats = {x for x in self.flats if self._gap(x, focus) <= access.escape + REACH}
            before = near.served(flats - near.stairs - near.halls)
            best: tuple[float, tuple[Core, ...], list[int], set[int]] = 0, (), [], set()
            for cores, link in self._repairs(near, patch) if len(patch) > REACH else ():
                after = _with(near, cores, link)
                served = after.served(flats - after.stairs - after.halls)
                cost = len(after.halls - near.halls) + sum(map(self._cost, cores))
                if (gain := len(served) - len(before) - WORTH * cost) > best[0]:
                    best = gain, cores, link, served
            access = _with(access, *best[1:3])
            left -= best[3] if best[3] & left else patch
        return access

    def _near(self, access: Access, focus: int) -> Access:
        """Return the part of `access` that matters at `focus`, so that large floors stay quick."""
        reach = 3 * access.escape + REACH
        cores = tuple(core for core in access.cores if self._gap(core[0], focus) <= reach)
        halls = frozenset(cell for cell in access.halls if self._gap(cell, focus) <= reach)
        return replace(access, cores=cores, halls=halls)

    def _repairs(
        self, access: Access, patch: set[int]
    ) -> Iterator[tuple[tuple[Core, ...], list[int]]]:
        """Yield new cores, and corridors between two cores, that may serve `patch`."""
        focus = sorted(patch)[len(patch) // 2]
        nearest = sorted(access.cores, key=lambda core: self._gap(core[0], focus))[:3]
        for pair in combinations(nearest, 2):
            yield (), self._link(access, *pair)
        places = self._places(access, patch)
        for core in places[:TRIED]:
            yield (core,), []
            for other in nearest[:2]:
                yield (core,), self._link(_with(access, (core,), []), core, other)
        if not access.dead_end:  # a block with no stair yet needs two
            for pair in pairwise(places[: 3 * TRIED]):
                if self._gap(pair[0][0], pair[1][0]) > 2 and not self._touch(access, *pair):
                    yield pair, self._link(_with(access, pair, []), *pair)

    def _places(self, access: Access, patch: set[int]) -> list[Core]:
        """Return the places for a core near `patch`, the most promising first."""
        free = self.free - access.stairs - access.around(access.stairs)
        near = sorted((access.spread(patch, self.free, REACH + 1) | patch) & free)
        shapes = outlines(self.core_cells) if self.core_cells else []
        cores = (
            tuple(at + y * self.width + x for y, x in shape) for at in near for shape in shapes
        )

        def score(core: Core) -> float:
            is_linked = not access.halls.isdisjoint(access.around(core))
            gap = sum(self._gap(core[0], cell) for cell in patch) / len(patch)
            return 1.5 * is_linked - self._cost(core) - 0.4 * gap

        return sorted(filter(free.issuperset, cores), key=score, reverse=True)

    def _link(self, access: Access, start: Core, end: Core) -> list[int]:
        stairs = access.stairs
        near = access.spread(start, self.free | access.halls, 2 * access.escape) - stairs
        costs = {x: 0.2 if x in access.halls else 1 if x in self.flats else 0.8 for x in near}
        return cheapest_path(start, costs, access.steps, end.__contains__, most=access.escape) or []

    def _cost(self, core: Core) -> float:
        return float(self.core_costs[list(core)].sum())

    def _gap(self, cell: int, other: int) -> int:
        (y, x), (row, column) = divmod(cell, self.width), divmod(other, self.width)
        return abs(y - row) + abs(x - column)

    @staticmethod
    def _touch(access: Access, core: Core, other: Core) -> bool:
        return not {*core, *access.around(core)}.isdisjoint(other)


def _with(access: Access, cores: tuple[Core, ...], link: list[int]) -> Access:
    halls = access.halls.union(link).difference(*cores)
    return replace(access, cores=access.cores + cores, halls=halls)
