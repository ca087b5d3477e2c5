"""What pinned dwellings need of any layout: support, daylight, and a corridor to a core."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from voxelife.housing.layout.brief import cells_in
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.floor_grid import FOUR_SIDES, NOWHERE, Cells, cells_of
from voxelife.housing.layout.rooms import outlines
from voxelife.housing.layout.spine import Spine, given_spine, stub_length
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.pinned_flats import PinnedFlat
from voxelife.housing.site.uses import Numbers, Use, Uses

VARIANTS = 8  # ways to serve the pins, which a search draws from
LONGEST_SPUR = 4  # cells
MOST_CHECKED = 150  # places for one core
# Weights in the score of a way to serve some pins. Each pin that it serves scores 1.
CELL = -0.15  # for each cell that it takes
LAND = 0.02  # for each cell near the core on which more flats could stand
NOISE = 0.15

Line = list[int]


@dataclass(frozen=True, eq=False)
class Service:
    """One way to serve the pins. Arrays are `[floor, cell]`."""

    pins: "Pins"
    spine: Spine
    ways: Uses  # the cores and corridors that must be built
    air: Mask  # the cells before the pins' windows, which stay open
    unserved: tuple[PinnedFlat, ...]


@dataclass(frozen=True, eq=False)
class Pins:
    """The pinned dwellings on a site. Arrays are `[floor, cell]`, on a `FloorGrid`."""

    flats: Sequence[PinnedFlat]
    context: LayoutContext
    _services: dict[int, Service] = field(default_factory=dict, init=False)

    def cells(self, flat: PinnedFlat) -> Cells:
        return np.asarray(self.context.board.at(*flat.cells.T))

    @cached_property
    def numbers(self) -> Numbers:
        numbers = np.zeros((self.context.floors, len(self.context.board.land)), np.int32)
        for number, flat in enumerate(self.flats, 1):
            numbers[flat.floor, self.cells(flat)] = number
        return numbers

    @cached_property
    def solid(self) -> Mask:
        """The pins, and the cells that carry them."""
        return np.asarray(np.logical_or.accumulate(self.numbers[::-1] > 0)[::-1])

    def sights(self, cells: Cells, floor: int, depth: int = 0) -> Cells:
        """Return, for each of a flat's `cells`, the cell outside each window that it is near."""
        own, steps = self.context.board.mask(cells), self.context.board.steps
        ends = cells[:, None] + steps
        for _ in range((depth or self.context.brief.daylight) - 1):
            ends = ends + steps * own[ends]
        is_dark = self.context.dark[FOUR_SIDES, floor, ends - steps]
        return np.where(own[ends] | is_dark, NOWHERE, ends)

    @cached_property
    def _sights(self) -> list[Cells]:
        return [self.sights(self.cells(flat), flat.floor) for flat in self.flats]

    def windows(self, taken: Mask) -> Iterator[Cells]:
        """Yield each pin's `sights` that give light, if the `taken` columns are built as well."""
        floors = {flat.floor for flat in self.flats}
        lit = {floor: self.context.lit(self.solid[floor] | taken) for floor in floors}
        for flat, sights in zip(self.flats, self._sights, strict=True):
            yield sights * lit[flat.floor][FOUR_SIDES, sights]

    def needs_two_ways(self, flat: PinnedFlat) -> bool:
        brief, grid = self.context.brief, self.context.grid
        return flat.floor >= brief.low_floors(grid) or not cells_in(brief.dead_end, grid)

    def draw(self, random: np.random.Generator) -> Service:
        return self.service(int(random.integers(VARIANTS)))

    def service(self, number: int) -> Service:
        """Return one of several ways to serve the pins: the next that leaves none out, if any."""
        tried = []
        for variant in ((number + n) % VARIANTS for n in range(VARIANTS)):
            if variant not in self._services:
                random = np.random.default_rng([self.context.random_seed, variant])
                self._services[variant] = _Planner(self, random).plan()
            tried.append(self._services[variant])
            if not tried[-1].unserved:
                break
        return min(tried, key=lambda service: len(service.unserved))


class _Planner:
    """Adds one core at a time, where its corridors reach most pins and take no pin's light."""

    def __init__(self, pins: Pins, random: np.random.Generator) -> None:
        self.context = context = pins.context
        brief, grid, board = context.brief, context.grid, context.board
        self.pins, self.board, self.random = pins, board, random
        self.steps: Line = board.steps.tolist()
        self.reach = min(max(cells_in(brief.dead_end, grid), 1), LONGEST_SPUR)
        self.spine = Spine(board, stub_length(brief, grid), barred=cells_of(pins.solid[0]))
        if brief.cores:
            barred = self.spine.barred | cells_of(self._air(board.mask([])).max(axis=0))
            self.spine = given_spine(context, random, barred)
        self.free = cells_of(board.land & ~pins.solid[0]) - set(self.spine.whole(self.spine.cores))
        self.ways: Uses = np.zeros(pins.solid.shape, np.uint8)
        self.rims = {flat: self._around(pins.cells(flat).tolist()) for flat in pins.flats}

    def plan(self) -> Service:
        pins, unserved = self.pins, []
        waiting = [pins.flats[n] for n in self.random.permutation(len(pins.flats))]
        # Those with the least room for a door come first.
        waiting.sort(key=lambda x: (not pins.needs_two_ways(x), len(self.rims[x] & self.free) > 3))
        while waiting:
            options = sorted(self._options(waiting), key=lambda option: -option[0])
            for _, cores, lines in options[:MOST_CHECKED]:
                if self._keeps_light_and_exits(cores, list(lines.values())):
                    self._add(cores, lines)
                    waiting = [flat for flat in waiting if flat not in lines]
                    break
            else:
                unserved.append(waiting.pop(0))
        air = self._air(self.board.mask(self.spine.cells))
        self.spine.barred = cells_of(pins.solid[0] | air.any(axis=0))
        return Service(pins, self.spine, self.ways, air, tuple(unserved))

    def _options(
        self, waiting: list[PinnedFlat]
    ) -> Iterator[tuple[float, list[Line], dict[PinnedFlat, Line]]]:
        """Yield ways to serve the first of `waiting`: a score, cores, and a line for each pin."""
        first, spine = waiting[0], self.spine
        near = set(self.rims[first] & self.free)
        for _ in range(self.reach):
            near |= self._around(near) & self.free
        cores = [spine.whole([core]) for core in spine.cores]
        for link in spine.links:
            if self.rims[first].intersection(link[1:-1]) & self.free:
                yield np.inf, [spine.whole([end]) for end in (link[0], link[-1])], {first: link}
        taken = set(spine.cells)
        for core in cores + self._new_cores(near):
            paths = self._paths(core)
            lines = {
                flat: paths[min(doors, key=lambda door: (len(paths[door]), door))]
                for flat in waiting
                if (doors := self.rims[flat] & paths.keys())
            }
            if first not in lines:
                continue
            ends = [[core]]
            if self.pins.needs_two_ways(first):
                apart = self._around(core).union(core, lines[first])
                others = self._new_cores(self._around(lines[first][-1:]))
                ends = [[core, other] for other in others if apart.isdisjoint(other)]
            score = LAND * spine.served(core[:1]).sum() + self.random.normal(0, NOISE)
            for own in ends:
                link = lines[first] + own[1][:1] if len(own) > 1 else []
                served = {x: link for x in lines if self.rims[x].intersection(lines[first][-1:])}
                for some in [served] if link else [lines, {first: lines[first]}]:
                    cells = set().union(*own, *some.values()) - taken
                    yield score + len(some) + CELL * len(cells), own, some

    def _new_cores(self, starts: set[int]) -> list[Line]:
        """Return the places for a core that begin at one of `starts`."""
        brief, spine, width = self.context.brief, self.spine, self.board.shape[1]
        if brief.cores:
            return []
        free = self.free - set(spine.cells) - self._around(spine.whole(spine.cores))
        size = brief.core_cells(self.context.grid)
        shapes = [[y * width + x for y, x in outline] for outline in outlines(size)]
        shapes += [[-step for step in shape] for shape in shapes if len(shape) > 1]
        cores = ([at + step for step in shape] for at in sorted(starts) for shape in shapes)
        return [core for core in cores if free.issuperset(core)]

    def _paths(self, core: Line) -> dict[int, Line]:
        """Return the line from `core` to each cell that a dead end can reach."""
        front, paths = [list(dict.fromkeys([core[0], cell])) for cell in core], {}
        for _ in range(self.reach):
            lines, front = front, []
            for line in lines:
                for cell in (line[-1] + step for step in self.steps):
                    if cell in self.free and cell not in paths and cell not in core:
                        paths[cell] = [*line, cell]
                        front.append(paths[cell])
        return paths

    def _keeps_light_and_exits(self, cores: list[Line], lines: list[Line]) -> bool:
        """Whether every pin keeps its light, and every core has a way to a street."""
        pins, board, stairs = self.pins, self.board, [cell for core in cores for cell in core]
        taken = (self.ways[0] > 0) | board.mask(stairs + [cell for x in lines for cell in x])
        if not all(sights.any(axis=1).all() for sights in pins.windows(taken)):
            return False
        is_core = (self.ways[0] == Use.CORE) | board.mask(stairs)
        uses = np.select([is_core, taken, pins.solid[0]], [Use.CORE, Use.CORRIDOR, Use.FLAT])
        return not self.context.shut_in_cores(board.unflatten(uses)).any()

    def _add(self, cores: list[Line], lines: dict[PinnedFlat, Line]) -> None:
        spine, stairs = self.spine, [cell for core in cores for cell in core]
        for core in cores:
            if core[0] not in spine.cores:
                spine.cores.append(core[0])
                spine.lifts |= {core[0]: core[1:]} if core[1:] else {}
        self.free.difference_update(stairs)
        for flat, line in lines.items():
            self.ways[: flat.floor + 1, line] = Use.CORRIDOR
            self.ways[: flat.floor + 1, stairs] = Use.CORE
            if line not in (known := spine.links if len(cores) > 1 else spine.spurs):
                known.append(line)

    def _air(self, taken: Mask) -> Mask:
        """Return few cells that give each pin its light if they stay open, from its floor up."""
        pins, board = self.pins, self.board
        air = np.zeros(pins.solid.shape, bool)
        ahead = np.arange(np.clip(self.context.facing, 1, max(board.shape)))
        for flat, sights in zip(pins.flats, pins.windows(taken), strict=True):
            left = sights[sights.any(axis=1)]
            while len(left):
                views = [
                    np.add.outer(np.unique(side[side != NOWHERE]), step * ahead).ravel()
                    for side, step in zip(left.T, self.steps, strict=True)
                ]
                views = [view.clip(0, len(taken) - 1) for view in views]
                costs = [(board.land & ~air[flat.floor])[view].sum() for view in views]
                gains = np.count_nonzero(left, axis=0) / (costs + self.random.uniform(4, 5, 4))
                air[flat.floor :, views[gains.argmax()]] = True
                left = left[left[:, gains.argmax()] == NOWHERE]
        return np.asarray(air & board.land)

    def _around(self, cells: Sequence[int] | set[int]) -> set[int]:
        return {cell + step for cell in cells for step in self.steps}.difference(cells)
