"""Build the floors one by one. The automaton ranks the rooms, and the limits filter them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.floor_grid import FOUR_SIDES, MARGIN, NOWHERE, Cells
from voxelife.housing.layout.pinning import Service
from voxelife.housing.layout.rooms import Rooms
from voxelife.housing.layout.shops import open_shops
from voxelife.housing.layout.spine import Spine, served_by
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.uses import Numbers, Use, Uses, is_common
from voxelife_exporters.runtime.progress import track

Values = NDArray[np.float64]

SHARED_SIZES = [2, 3, 4]
SLACK = 3  # cells by which a floor may exceed its quota, since flats are added whole
# Weights in a room's score. Lying entirely on live cells scores 1.
RAGGED = -1.5  # for an irregular outline
SHARED_WALLS = 0.5  # for the share of its walls that it has in common with others
OVERHANG = 0.5  # for the share of it that has air beneath
WANTED = 0.25  # for each flat that its size is behind the mix
TWO_WAYS = 0.6  # for lying along a corridor that the high floors need
IN_USE = 1.0  # for opening onto a corridor that is needed anyway, if cores are large
BLANK = -2.5  # for the share of it that is behind a wall too near another to have a window
PARTY = 2.0  # for the share of it that stands against a party wall
SPARE_STACKED = 0.06  # the share of the flats that should stack, beyond the least
TALL = -1


@dataclass(frozen=True)
class LayoutTargets:
    """The targets for each floor. The arrays are `[floor, cell]`."""

    pull: Values  # how much a room is wanted here
    allowed: Mask  # where one may be
    weights: Values  # each floor's part of the floor area
    area: float  # of all floors, in cells
    shared: float  # the part of that which is not private
    boost: float = 1  # the lower floors are filled as if for this many times the area
    buried: Mask | None = None  # in a frame, the cells that give a flat no daylight
    service: Service | None = None  # for the pinned dwellings

    @property
    def framed(self) -> bool:
        """Whether there is a frame, which carries loads and has cores up to its top."""
        return self.buried is not None


class Builder:
    """Fills the floors around one spine. Its arrays are `[floor, cell]`, on a `FloorGrid`."""

    def __init__(self, context: LayoutContext, spine: Spine, targets: LayoutTargets) -> None:
        self.context, brief = context, context.brief
        self.brief, self.spine, self.board, self.targets = brief, spine, spine.board, targets
        self.flat_rooms = Rooms.along(spine, list(brief.shares), brief.daylight, brief.cantilever)
        self.shared_rooms = Rooms.along(spine, SHARED_SIZES, brief.daylight, brief.cantilever)
        self.uses: Uses = np.zeros(targets.pull.shape, np.uint8)
        self.flats: Numbers = np.zeros(targets.pull.shape, np.int32)
        self.sizes: Counter[int] = Counter()
        self.floor = 0
        self.bearing = self.board.land.copy()
        self.covered = self.board.mask([])
        # For each cell of each room so far, the outdoor cells that still give it daylight.
        self.sights: Cells = np.empty((0, 4), np.intp)
        self.sights_below = 0
        self.built_below = self.shared_below = 0  # cells on the finished floors
        self.numbered = self.upper = self.stacked = 0  # flats: all, above others, and stacked
        self.low_floors = brief.low_floors(context.grid)
        self.tall_links = self._tall_links()
        self.parts = np.zeros(len(self.board.land), int)  # a label for each link and each core
        self.pull = targets.pull + PARTY * self.board.flatten(context.frontage.attraction(False))
        self.pull += TWO_WAYS * spine.served([cell for link in self.tall_links for cell in link])
        # A core of one cell gets a lobby as its exit, which is enough if all sides are streets.
        self.guards_exits = bool(spine.lifts) or context.frontage.has_closed_sides
        self.ways, self.pinned = np.zeros_like(self.uses), self.uses > 0
        if service := targets.service:
            self.ways, self.pinned = service.ways, service.pins.numbers > 0
            self.guards_exits = True

    def _tall_links(self) -> list[list[int]]:
        """Return the links that rise through every floor, to give the high ones two ways out."""
        weights, pull = self.targets.weights, self.targets.pull[-1]
        wanted = self.targets.area * weights[self.low_floors :].max(initial=0) / weights.sum()
        links: list[list[int]] = []
        for link in sorted(self.spine.links, key=lambda link: -pull[link].mean()):
            if sum(map(served_by, links)) < 0.8 * wanted:
                links.append(link)
        return links

    def build(self) -> tuple[Uses, Numbers]:
        """Return the use and the flat number of each cell, as `[floor, row, column]`."""
        cores, weights = self.spine.cores, self.targets.weights
        if not self.spine.links:
            weights = np.where(np.arange(len(weights)) < self.low_floors, weights, 1e-9)
        for floor in track(range(len(self.uses)), "Laying out floors", len(self.uses)):
            self.floor = floor
            left = self.targets.area * self.targets.boost - self.built_below
            quota = left * weights[floor] / weights[floor:].sum()
            if self.targets.boost > 1:
                quota = min(quota, self.targets.area - self.built_below)
            cores = self._build_floor(cores, quota)
            self.built_below, self.shared_below = self._built()
            self.bearing = self.taken & (self.bearing | self.targets.framed)
            self.covered |= self.taken
            self.sights = self.sights[:0] if self.targets.framed else np.unique(self.sights, axis=0)
            self.sights_below = len(self.sights)
        return self.board.unflatten(self.uses), self.board.unflatten(self.flats)

    @property
    def taken(self) -> Mask:
        return np.asarray(self.uses[self.floor] > 0)

    def _build_floor(self, cores: list[int], quota: float) -> list[int]:
        """Fill about `quota` cells around `cores`, and return the cores that continue upward."""
        uses, share = self.uses[self.floor], self.targets.shared
        owed = self._shared_owed(share)
        uses[self.spine.whole(cores)] = Use.CORE
        if self.targets.service:
            self._add_pins(self.targets.service)
        links = self._lay_corridors(cores, quota * share + owed)
        for line in self.spine.stubs:
            self.parts[line] = line[0]
        for line in links:
            self.parts[line] = TALL if line in self.tall_links else line[1]
        corridors = uses == Use.CORRIDOR
        if self.floor == 0 and not self.spine.lifts:
            for core in cores:
                rooms = self.shared_rooms[(self.shared_rooms.rim == core).any(axis=1)]
                self._add_one(rooms[rooms.size == 2], Use.SHARED)

        def left() -> float:
            return quota + SLACK - np.count_nonzero(uses)

        def private_left() -> float:
            return min(quota * (1 - share) + SLACK - np.count_nonzero(uses == Use.FLAT), left())

        flats = self._drop_dark_windows(self._rooms_beside(self.flat_rooms, corridors))
        if self.floor and self.brief.stacked:
            free = (1 - self.brief.stacked - SPARE_STACKED) * private_left()
            self._fill(flats[self._stacks(flats)], Use.FLAT, lambda: private_left() - max(free, 0))
        self._fill(flats, Use.FLAT, private_left)
        self._clear_unused(links)
        rooms = self._rooms_beside(self.shared_rooms, uses == Use.CORRIDOR)
        self._fill(rooms, Use.SHARED, lambda: min(self._shared_owed(share), left()))
        if self.floor == 0 and self.brief.shops:
            self._open_shops()
        return [core for core in cores if uses[core]]

    def _add_pins(self, service: Service) -> None:
        """Add this floor's pins and their corridors, and the rooms that carry those above."""
        pins, floor, uses = service.pins, self.floor, self.uses[self.floor]
        uses[:] = np.where(pins.solid[floor], Use.SHARED, np.maximum(uses, self.ways[floor]))
        lit = self.context.lit(self.taken)
        if self.targets.buried is not None:
            lit &= ~self.targets.buried[floor]
        for flat in sorted((x for x in pins.flats if x.floor >= floor), key=lambda x: x.floor):
            cells, is_pin = pins.cells(flat), flat.floor == floor
            sights = pins.sights(cells, floor)
            sights *= lit[FOUR_SIDES, sights]
            is_lit = sights.any(axis=1)
            is_usual = len(cells) in self.brief.shares and self.targets.allowed[floor, cells].all()
            if is_pin or (is_usual and is_lit.all() and Use.FLAT not in uses[cells]):
                self.numbered += 1
                self.sizes.update([] if is_pin else [len(cells)])
                uses[cells], self.flats[floor, cells] = Use.FLAT, self.numbered
                self.sights = np.concatenate([self.sights, sights[is_lit]])

    def _open_shops(self) -> None:
        uses, flats = self.board.unflatten(self.uses[0]), self.board.unflatten(self.flats[0])
        pinned = self.board.unflatten(self.pinned[0])
        self.sizes.subtract(open_shops(uses, flats, self.context, pinned))

    def _stacks(self, rooms: Rooms) -> Mask:
        """Return which of `rooms` would stand exactly on a flat."""
        below = self.flats[self.floor - 1]
        under = below[rooms.cells]
        is_on_one = (under == under[:, :1]).all(axis=1) & (under[:, 0] > 0)
        return np.asarray(is_on_one & (np.bincount(below)[under[:, 0]] == rooms.size))

    def _shared_owed(self, share: float) -> float:
        """Return how many more shared cells the building needs to reach `share`."""
        built, shared = self._built()
        return (share * built - shared) / (1 - share)

    def _built(self) -> tuple[int, int]:
        """Return the number of cells built so far, and how many of them are shared."""
        uses = self.uses[self.floor]
        built, shared = int(np.count_nonzero(uses)), int(np.count_nonzero(is_common(uses)))
        return self.built_below + built, self.shared_below + shared

    def _lay_corridors(self, cores: list[int], budget: float) -> list[list[int]]:
        """Add the dead ends, then the links with most pull, up to `budget` cells."""
        uses, pull = self.uses[self.floor], self.pull[self.floor]
        is_high = self.floor >= self.low_floors
        for stub in self.spine.stubs:
            if stub[0] in cores and not is_high:
                self._add_corridor(stub)
        # With no frame, every link is built on the ground floor, to support the links above.
        links, is_founding = [], self.floor == 0 and not self.targets.framed
        for link in sorted(self.spine.links, key=lambda link: -pull[link].mean()):
            is_wanted = is_founding or is_high or link in self.tall_links
            is_wanted |= int(np.count_nonzero(uses)) + len(link) / 4 <= budget
            if is_wanted and link[0] in cores and link[-1] in cores and self._add_corridor(link):
                links.append(link)
        return links

    def _add_corridor(self, line: list[int]) -> bool:
        borne = np.flatnonzero(self.bearing[line])
        overhang = np.abs(np.arange(len(line))[:, None] - borne).min(axis=1).max()
        new = np.array([cell for cell in line if not self.uses[self.floor, cell]], np.intp)
        is_built = overhang <= self.brief.cantilever and self._take(new, self.sights[:0])
        if is_built:
            self.uses[self.floor, new] = Use.CORRIDOR
        return bool(is_built)

    def _clear_unused(self, links: list[list[int]]) -> None:
        """Remove the corridors that no flat opens onto, and then the cores with no corridor."""
        uses = self.uses[self.floor]
        doors = self.board.beside(uses == Use.FLAT)
        kept = self.board.mask(self.spine.cores if self.floor == 0 or self.targets.framed else [])
        kept = (kept & (self.ways[0] == 0)) | (self.ways[self.floor] > 0)
        for link in links:
            is_needed_above = link in self.tall_links and self.floor < self.low_floors
            kept[link] |= is_needed_above or doors[link[1:-1]].any()
        for stub in self.spine.stubs:
            used = np.flatnonzero(doors[stub] & (uses[stub] == Use.CORRIDOR))
            kept[stub[: used.max(initial=-1) + 1]] = True
        kept[self.spine.whole([core for core in self.spine.cores if kept[core]])] = True
        uses[~kept & np.isin(uses, (Use.CORRIDOR, Use.CORE))] = Use.EMPTY

    def _rooms_beside(self, rooms: Rooms, corridors: Mask) -> Rooms:
        """Return the `rooms` that this floor can support and that adjoin `corridors`."""
        free = self.targets.allowed[self.floor] & ~self.taken
        rooms = rooms[free[rooms.cells].all(axis=1) & corridors[rooms.rim].any(axis=1)]
        held = rooms.held_by(self.bearing)
        if not self.targets.framed:
            return rooms[held.all(axis=1) & (2 * rooms.total(self.bearing) >= rooms.size)]
        if self.brief.cantilever:
            held |= self.board.beside(corridors & self.bearing)[rooms.cells]
        return rooms[held.all(axis=1)]

    def _drop_dark_windows(self, rooms: Rooms) -> Rooms:
        """Remove the windows that face a close neighbour or the inside of a frame."""
        windows = rooms.sights - self.board.steps
        is_dark = self.context.dark[FOUR_SIDES, self.floor, windows]
        if self.targets.buried is not None:
            is_dark |= self.targets.buried[self.floor][rooms.sights]
        return replace(rooms, sights=np.where(is_dark, NOWHERE, rooms.sights))

    def _fill(self, rooms: Rooms, use: Use, space: Callable[[], float]) -> None:
        """Add the best of `rooms` while there is `space`, in cells."""
        batch = 1 + len(self.spine.cores) // 6  # on a large site, one ranking serves for several
        while len((rooms := self._possible(rooms[rooms.size <= space()])).size):
            untried = np.ones(len(rooms.size), bool)
            added = 0
            for room in np.argsort(-self._score(rooms, use), kind="stable").tolist():
                if added == batch or rooms.size[room] > space():
                    break
                if use != Use.FLAT or self._mix_allows(int(rooms.size[room])):
                    untried[room] = False
                    added += self._add(rooms, room, use)
            if not added:
                return
            rooms = rooms[untried]

    def _add_one(self, rooms: Rooms, use: Use) -> None:
        rooms = self._possible(rooms[self.targets.allowed[self.floor][rooms.cells].all(axis=1)])
        any(self._add(rooms, room, use) for room in np.argsort(self._score(rooms, use)).tolist())

    def _possible(self, rooms: Rooms) -> Rooms:
        """Quickly filter `rooms` to those that are free, lit, and block no room's only window."""
        taken = self.taken
        is_only = np.count_nonzero(self.sights, axis=1) == 1
        needed = self.board.mask(self.sights[is_only].max(axis=1))
        level = self.sights[self.sights_below :][is_only[self.sights_below :]]
        for n in range(1, min(self.context.facing, MARGIN)):
            needed[level.max(axis=1) + n * self.board.steps[level.argmax(axis=1)]] = True
        rooms = rooms[~(taken | needed)[rooms.cells].any(axis=1)]
        is_lit, covered = rooms.lit_by(self.context.lit(taken)), self.covered | taken
        return rooms[is_lit & (rooms.total(~covered) <= self.context.max_covered - covered.sum())]

    def _score(self, rooms: Rooms, use: Use) -> Values:
        pull = self.pull[self.floor]
        if self.floor:
            pull = pull + OVERHANG * (self.uses[self.floor - 1] == Use.EMPTY)
        walls = self.taken[rooms.rim].sum(axis=1) / np.count_nonzero(rooms.rim, axis=1)
        score = rooms.total(pull) / rooms.size + RAGGED * rooms.ragged + SHARED_WALLS * walls
        if self.context.facing > 1:
            is_blank = ~self.board.lit(self.taken, self.context.facing, 1) & ~self.taken
            is_blank[:, NOWHERE] = False
            score += BLANK * (is_blank[FOUR_SIDES, rooms.sights].any(axis=2) & rooms.counts).mean(1)
        if use == Use.FLAT and self.spine.lifts:
            score += IN_USE * self._corridors_in_use()[rooms.rim].any(axis=1)
        if use == Use.FLAT:
            for size in self.brief.shares:
                score[rooms.size == size] -= WANTED * self._surplus(size)
        return np.asarray(score)

    def _corridors_in_use(self) -> Mask:
        """Return the corridors that will stay. A flat on any other adds to the shared area."""
        uses = self.uses[self.floor]
        corridors = uses == Use.CORRIDOR
        doors = self.board.beside(uses == Use.FLAT) & corridors
        return np.asarray(corridors & np.isin(self.parts, [*self.parts[doors], TALL]))

    def _surplus(self, size: int) -> float:
        """Return how far one more flat of `size` would exceed its share of the mix."""
        return self.sizes[size] + 1 - self.brief.shares[size] * (self.sizes.total() + 1)

    def _mix_allows(self, size: int) -> bool:
        expected = self.targets.area / 1.3 / self.brief.mean_size
        return self._surplus(size) <= max(0.8 * self.brief.mix_tolerance * expected, 1)

    def _add(self, rooms: Rooms, room: int, use: Use) -> bool:
        size = int(rooms.size[room])
        cells = rooms.cells[room, :size]
        upper, stacked = self.upper, self.stacked
        below = self.floor - 1, cells
        is_free = Use.SHOP in self.uses[below] or self.pinned[below].any()  # need not stack
        if use == Use.FLAT and self.floor and not is_free:
            upper, stacked = upper + 1, stacked + int(self._stacks(rooms[np.array([room])])[0])
            if stacked < (self.brief.stacked or 0) * upper:
                return False
        if self.uses[self.floor, cells].any() or (use == Use.FLAT and self._blocks_exit(cells)):
            return False
        if not self._take(cells, rooms.sights[room, :size]):
            return False
        self.uses[self.floor, cells] = use
        if use == Use.FLAT:
            self.sizes[size] += 1
            self.numbered, self.upper, self.stacked = self.numbered + 1, upper, stacked
            self.flats[self.floor, cells] = self.numbered
        return True

    def _blocks_exit(self, cells: Cells) -> bool:
        """Whether a flat on `cells` would leave a core with no way to a street."""
        if self.floor or not self.guards_exits:
            return False
        uses = self.uses[0].copy()
        uses[cells] = Use.FLAT
        return bool(self.context.shut_in_cores(self.board.unflatten(uses)).any())

    def _take(self, cells: Cells, own_sights: Cells) -> bool:
        """Reserve `cells`, unless that exceeds the coverage or leaves any room without light."""
        taken = self.taken
        taken[cells] = True
        if np.count_nonzero(self.covered | taken) > self.context.max_covered:
            return False
        sights = np.concatenate([self.sights, own_sights])
        below, level = sights[: self.sights_below], sights[self.sights_below :]
        below[taken[below]] = NOWHERE  # a window must keep the sky above it
        level[~self.context.lit(taken)[FOUR_SIDES, level]] = NOWHERE
        if not sights.any(axis=1).all():
            return False
        self.sights = sights
        return True
