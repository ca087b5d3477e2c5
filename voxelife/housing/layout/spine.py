"""The spine of a building: its stair cores, and the lines that corridors may follow."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.housing.layout.brief import HousingBrief, cells_in
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.floor_grid import Cells, FloorGrid
from voxelife.housing.site.grid import Mask, SiteGrid

CHOICES = 80  # places compared for each new core
MOST_LINKS = 3  # at one core, which leaves a side for its entrance


@dataclass
class Spine:
    """Cores and corridors. No two corridors touch, and each has a core at one end or at both."""

    board: FloorGrid
    stub: int  # the length of a dead end, in cells
    cores: list[int] = field(default_factory=list)
    links: list[list[int]] = field(default_factory=list)  # from core to core, both included
    spurs: list[list[int]] = field(default_factory=list)  # from a core, which is included
    lifts: dict[int, list[int]] = field(default_factory=dict)  # each core's other cells
    barred: set[int] = field(default_factory=set)  # the cells that pinned dwellings need

    def copy(self) -> "Spine":
        lifts = {core: [*cells] for core, cells in self.lifts.items()}
        lines = [*self.cores], [*self.links], [*self.spurs]
        return Spine(self.board, self.stub, *lines, lifts, self.barred)

    def whole(self, cores: list[int]) -> list[int]:
        """Return all the cells of `cores`."""
        return cores + [cell for core in cores for cell in self.lifts.get(core, ())]

    @property
    def stubs(self) -> list[list[int]]:
        """The dead ends: the spurs, and what is left at the ends of a link that is not built."""
        ends = [line for link in self.links for line in (link, link[::-1])]
        return self.spurs + [line[: self.stub + 1] for line in ends]

    @property
    def cells(self) -> list[int]:
        return self.whole(self.cores) + self.lines

    @property
    def lines(self) -> list[int]:
        """The cells of the corridors, and the one cell of each core that is in line with them."""
        return self.cores + [cell for line in self.links + self.spurs for cell in line]

    def served(self, cells: list[int]) -> Mask:
        """Return the land within a flat's depth of `cells`."""
        around = np.add.outer(np.array(cells, np.intp), self.board.square(2))
        return self.board.mask(around.ravel()) & self.board.land

    def arms(self, core: int) -> list[int]:
        """Return the directions, as offsets, in which corridors leave `core`."""
        return [stub[1] - core for stub in self.stubs if stub[0] == core]

    def has_room_for(self, corridor: list[int], between: list[int]) -> bool:
        """Whether `corridor` is on the land, and touches nothing but its own cores."""
        if not self.board.land.take(corridor, mode="clip").all():
            return False
        if not self.barred.isdisjoint(corridor):
            return False
        taken = set(self.cells)
        around = set(np.add.outer(corridor, self.board.steps).ravel().tolist())
        return taken.isdisjoint(corridor) and taken & around <= set(between)

    def add_spurs(self, random: np.random.Generator) -> None:
        """Give every core two arms, opposite each other where there is room for flats."""
        for core in self.cores:
            for _ in range(2 - len(self.arms(core))):
                arms, steps = self.arms(core), random.permutation(self.board.steps).tolist()
                lines = [[core + step * n for n in range(self.stub + 1)] for step in steps]
                lines = [line for line in lines if self.has_room_for(line[1:], [core])]
                if lines:
                    self.spurs.append(max(lines, key=lambda line: self._score(line, arms)))

    def widen_cores(self, size: int, random: np.random.Generator) -> None:
        """Give every core `size` cells, as compactly as there is room for."""
        for core in self.cores * (size - 1):
            own, taken = self.whole([core]), set(self.cells)
            if len(own) == size:
                continue
            doors = [core + arm for arm in self.arms(core)]
            around = np.setdiff1d(np.add.outer(own, self.board.steps), list(taken))
            free = [c for c in around.tolist() if self.has_room_for([c], own + doors)]
            if free:
                # The least served side is the best, since the core takes it from the flats.
                costs = [
                    self.served([cell]).sum() / 10 - np.isin(self.board.square(1) + cell, own).sum()
                    for cell in free
                ]
                best = np.argmin(costs + random.random(len(free)) / 2)
                self.lifts.setdefault(core, []).append(free[best])

    def _score(self, spur: list[int], arms: list[int]) -> int:
        is_opposite = spur[0] - spur[1] in arms
        return int(self.served(spur[-1:]).sum()) + 6 * is_opposite


def spine_for(
    context: LayoutContext,
    heat: NDArray[np.float64],
    land: float,
    high: float,
    random: np.random.Generator,
    lean: bool = False,
    start: Spine | None = None,
) -> Spine:
    """Grow a spine towards high `heat` until it serves `land` cells.

    Its links must serve `high` cells, on the floors that need two ways out. A `lean` spine
    has no more links than that, and they are straight.
    If the designer has placed the cores, only connect those. It grows from `start`, if given.
    """
    board, brief, grid = context.board, context.brief, context.grid
    if brief.cores:
        return start or given_spine(context, random)
    spine = start.copy() if start else Spine(board, stub_length(brief, grid))
    # Both cores of a link are within the escape distance, not only the nearer.
    longest = min(cells_in(brief.escape, grid) - 1, 2 * spine.stub + 5)
    routes = _routes(board, 2 * spine.stub + 2, longest)
    straight = [route for route in routes if not np.ptp(np.diff(route))]
    routes = straight if lean else routes
    served, crowded = spine.served(spine.lines), board.mask(list(spine.barred))
    crowded[np.add.outer(np.array(spine.lines, np.intp), board.square(3))] = True
    apart = random.uniform(-0.5, 0.05)  # the preference for towers that stand alone
    while (needs_link := sum(map(served_by, spine.links)) < high) or (
        served.sum() + 4 * len(spine.cores) ** 0.5 < land
    ):
        alone = -2 if needs_link else apart + lean
        best, choice = -np.inf, None
        barred = _unlinkable(board, straight) if needs_link and not spine.cores else crowded
        for line in _proposals(spine, routes, served, barred, random):
            gained = np.unique(np.add.outer(line, board.square(2)))
            gained = gained[board.land[gained] & ~served[gained]]
            fullness = len(gained) / (25 if len(line) == 1 else 5 * (len(line) - 1))
            score = heat[gained].mean() + 1.5 * min(fullness, 1) + random.normal(0, 0.07)
            if (score := score + alone * (len(line) == 1)) > best and (
                len(line) == 1 or spine.has_room_for(line[1:], line[:1])
            ):
                best, choice = score, line
        is_enough = served.sum() >= land and len(spine.cores) > 1
        if choice is None or (needs_link and is_enough and len(choice) == 1):
            break
        spine.cores.append(choice[-1])
        spine.links += [choice] * (len(choice) > 1)
        served |= spine.served(choice)
        crowded |= board.mask(np.add.outer(choice, board.square(3)).ravel())
    spine.add_spurs(random)
    spine.widen_cores(brief.core_cells(grid), random)
    return spine


def _unlinkable(board: FloorGrid, routes: list[Cells]) -> Mask:
    """Return the cells from which none of `routes` fits on the land, unless that is all of them."""
    land, starts = np.flatnonzero(board.land), board.mask([])
    for route in routes:
        land = land[~starts[land]]
        starts[land] = board.land.take(land[:, None] + route, mode="clip").all(axis=1)
    return np.asarray(~starts & starts.any())


def served_by(link: list[int]) -> int:
    """Return about how many cells a floor can have along `link`."""
    return 4 * len(link)


def given_spine(
    context: LayoutContext, random: np.random.Generator, barred: Collection[int] = ()
) -> Spine:
    """Link the designer's cores, nearest pairs first, wherever a corridor is short enough."""
    board, brief, grid = context.board, context.brief, context.grid
    spine = Spine(board, stub_length(brief, grid), barred=set(barred))
    places = {}
    centres = np.argwhere(grid.buildable)
    for x, y in brief.cores:
        gaps = np.abs(centres + 0.5 - grid.from_site([x, y])[::-1])
        nearest = int(np.hypot(*gaps.T).argmin())
        if gaps[nearest].max() > 1:
            raise InputError(f"the core at {x:.10g}, {y:.10g} is not within the site's setback")
        places[board.at(*centres[nearest].tolist())] = centres[nearest]
    spine.cores = list(places)
    if len(places) < len(brief.cores):
        raise InputError("two of engine.cores fall in the same cell")
    lengths = {(a, b): int(np.abs(places[a] - places[b]).sum()) for a, b in combinations(places, 2)}
    group = {core: core for core in places}
    for a, b in sorted(lengths, key=lambda pair: lengths[pair]):
        fits = 2 * spine.stub < lengths[a, b] - 1 <= 2 * cells_in(brief.escape, grid) - 2
        if fits and group[a] != group[b] and max(map(len, map(spine.arms, (a, b)))) < MOST_LINKS:
            lines = [(a + route).tolist() for route in _doglegs(board, *(places[b] - places[a]))]
            if lines := [line for line in lines if spine.has_room_for(line[1:-1], [a, b])]:
                spine.links.append(lines[random.integers(len(lines))])
                group = {core: group[a] if old == group[b] else old for core, old in group.items()}
    spine.add_spurs(random)
    spine.widen_cores(brief.core_cells(grid), random)
    return spine


def stub_length(brief: HousingBrief, grid: SiteGrid) -> int:
    """Return a dead end's length. One cell is reserved for the walk within the flat and core."""
    return min(max(cells_in(brief.dead_end, grid) - 1, 1), 3)


def _proposals(
    spine: Spine, routes: list[Cells], served: Mask, crowded: Mask, random: np.random.Generator
) -> Iterator[list[int]]:
    """Yield candidates: new cores that stand alone, and lines from a core to a new one."""
    free = spine.board.land & ~crowded
    yield from ([cell] for cell in random.permutation(np.flatnonzero(free))[:CHOICES].tolist())
    starts = [core for core in spine.cores[-6:] if len(spine.arms(core)) < MOST_LINKS]
    if starts and routes:
        for start, route in random.integers([len(starts), len(routes)], size=(4 * CHOICES, 2)):
            line = starts[start] + routes[route]
            on_land = spine.board.land.take(line, mode="clip").all()
            if on_land and free[line[-1]] and not served[line[3:]].any():
                yield line.tolist()


def _routes(board: FloorGrid, shortest: int, longest: int) -> list[Cells]:
    """Return the links of `shortest` to `longest` cells, as offsets from their first core."""
    span = range(-longest - 1, longest + 2)
    ends = [(y, x) for y in span for x in span if shortest <= abs(y) + abs(x) - 1 <= longest]
    return [route for down, across in ends for route in _doglegs(board, down, across)]


def _doglegs(board: FloorGrid, down: int, across: int) -> list[Cells]:
    """Return the paths to (`down`, `across`) with at most two bends, none next to a core."""
    legs = [np.sign(down) * board.shape[1]] * abs(down), [np.sign(across)] * abs(across)
    ways = {
        (*first[:bend], *second, *first[bend:])
        for first, second in (legs, legs[::-1])
        for bend in range(len(first) + 1)
    }
    square_on = [way for way in sorted(ways) if way[0] == way[1] and way[-1] == way[-2]]
    return [np.cumsum([0, *way]) for way in square_on]
