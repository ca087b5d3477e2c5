"""Make a building that keeps the limits from the cells that a rule chose.

Floors are settled from the top down, because each limit looks upward: a cell must carry what is
above it, a window needs the sky, and a core that one floor needs runs on to the ground.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from voxelife.housing.layout.brief import cells_in
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.floor_grid import FOUR_SIDES, NOWHERE, Cells, cells_of
from voxelife.housing.layout.rooms import Rooms
from voxelife.housing.rules.access import Access, AccessRepair, Core, cheapest_path
from voxelife.housing.rules.growth import distance_to, runs
from voxelife.housing.rules.tiling import CandidateFlat, MixPrices, tile
from voxelife.housing.site.daylight import open_air
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.outcome import Veto
from voxelife.housing.site.uses import Numbers, Use, Uses, is_common
from voxelife_exporters.runtime.progress import track

# Costs in the division of a floor, for each cell unless they say otherwise
VETOED = 1.0  # a cell of the rule's flats is left out
PROPPED = 1.6  # the same, under a floor that it must carry
CHANGED = 1.0  # a cell gets another use than the rule chose
PINNED = 1000.0  # a cell of the designer's own flats is left out
STACKS = -2.0  # for a flat that is exactly under another
COPIES = 4  # floors that are expected to repeat a plan, and so its error in the mix
MIXED = 1.0  # for the squared error in the mix, over the number of flats that it may be off by


@dataclass(frozen=True, eq=False)
class GivenCells:
    """The designer's own pins and cores, which a repair must keep."""

    pinned: Numbers  # `[floor, row, column]`: a number for each flat that must be built as it is
    cores: Mask  # one floor: the designer's own; if there are any, no repair adds another
    no_cores: Mask  # one floor: the columns that hold a pin or its corridor


class Strictness(NamedTuple):
    """How much more than usual the mix and stacking count, against keeping the rule's cells."""

    mix: float = 1
    stacking: float = 1

    def after(self, missed: Collection[str]) -> "Strictness":
        """Return the strictness for the next try, after one that `missed` these checks."""
        pairs = zip(self, ("mix_error", "stacked"), strict=True)
        return Strictness(
            *(min(1.6 * x, 12) if key in missed else max(x / 1.2, 1) for x, key in pairs)
        )


class Repairer:
    """Repairs one building. Its arrays are `[floor, cell]`, on a `FloorGrid`."""

    def __init__(
        self, chosen: Uses, context: LayoutContext, given: GivenCells, strictness: Strictness
    ) -> None:
        self.context, self.given = context, given
        self.brief = brief = context.brief
        self.board = context.board
        self.stacks = STACKS * strictness.stacking
        self.pinned = self.board.flatten(given.pinned[: len(chosen)])
        self.chosen: Uses = self.board.flatten(chosen)
        under_pins = np.logical_or.accumulate(self.pinned[::-1] > 0)[::-1]
        self.chosen[under_pins & (self.chosen == Use.EMPTY)] = Use.SHARED
        self.uses, self.vetoes = np.zeros_like(self.chosen), np.zeros_like(self.chosen)
        self.flats: Numbers = np.zeros(self.chosen.shape, np.int32)
        self.held = np.logical_and.accumulate(self.chosen > 0)
        self.covered = self.board.mask([])
        self.cores: tuple[Core, ...] = ()
        self.flats_above: set[tuple[int, ...]] = set()
        self.sizes: list[int] = []  # of the flats so far
        # For each column, the sets of columns of which one must stay to carry a cell above
        self.loads: dict[int, list[set[int]]] = defaultdict(list)
        leeway = brief.mix_tolerance * np.count_nonzero(chosen == Use.FLAT) / brief.mean_size
        self.mix = MixPrices(brief.shares, strictness.mix * MIXED / max(leeway, 1))

    def run(self) -> tuple[Uses, Numbers, Uses]:
        """Return the uses, the flats' numbers and the vetoes, as `[floor, row, column]`."""
        self._veto_overhangs()
        floors = len(self.chosen)
        for floor in track(reversed(range(floors)), "Laying out floors", floors):
            self._settle(floor)
        plans = self.board.unflatten
        return plans(self.uses), plans(self.flats), plans(self.vetoes)

    def _veto_overhangs(self) -> None:
        """Veto the cells that reach too far, or that take the last window of a flat below."""
        sights = np.empty((0, 4), np.intp)
        for floor, chosen in enumerate(self.chosen):
            held = self.held[floor].reshape(self.board.shape)
            is_far = distance_to(held, "taxicab").ravel() > self.brief.cantilever
            self._veto(floor, (chosen > 0) & is_far, Veto.SUPPORT)
            while len(lost := sights[((chosen > 0)[sights] | (sights == NOWHERE)).all(axis=1)]):
                self._veto(floor, self.board.mask(lost.max(axis=1)), Veto.DAYLIGHT)
            sights[chosen[sights] > 0] = NOWHERE
            own = self._sights(floor, self.board.mask([]))[chosen == Use.FLAT]
            sights = np.unique(np.concatenate([sights, own[own.any(axis=1)]]), axis=0)

    def _veto(self, floor: int, cells: Mask, why: Veto) -> None:
        self.vetoes[floor, cells], self.chosen[floor, cells] = why, Use.EMPTY

    def _lit(self, floor: int, covered: Mask) -> Mask:
        """Return the open cells that light a window, as `[the side that it faces, cell]`."""
        lit = self.context.lit(self.chosen[floor] > 0) & ~covered
        darks = zip(self.context.dark[:, floor], self.board.steps, strict=True)
        return np.asarray(lit & ~np.array([np.roll(dark, step) for dark, step in darks]))

    def _sights(self, floor: int, covered: Mask) -> Cells:
        """Return the open cell that lights each cell from each side, or else NOWHERE."""
        lengths = runs((self.chosen[floor] > 0).reshape(self.board.shape)).reshape(4, -1).T
        ends = (np.arange(len(lengths))[:, None] + lengths * self.board.steps).astype(np.intp)
        is_lit = self._lit(floor, covered)[FOUR_SIDES, ends] & (lengths <= self.brief.daylight)
        return np.where(is_lit & (lengths > 0), ends, NOWHERE)

    def _settle(self, floor: int) -> None:
        chosen, uses = self.chosen[floor], self.uses[floor]
        mass, held = cells_of(chosen > 0), cells_of(self.held[floor])
        lit = cells_of((chosen == Use.FLAT) & self._sights(floor, self.covered).any(axis=1))
        access = self._access(floor, lit, held - cells_of(self.pinned[floor] > 0))
        served = access.served(lit - access.stairs - access.halls)
        access = access.without_dead_ends()
        exits = set() if floor else self._exits(access.cores, cells_of(self.pinned[0] > 0))
        lobbies = {cell for cell in exits if chosen[cell] == Use.SHARED} - access.halls
        access = replace(access, halls=access.halls | (exits - lobbies))
        flats = self._divide(floor, access, mass - access.stairs - access.halls - lobbies)

        homes = {cell for flat in flats for cell in flat.cells}
        halls = access.halls.union(*(flat.spur for flat in flats))
        used = access.spread(homes, halls)
        doors = access.around(used)
        self.cores = tuple(c for c in access.cores if c in self.cores or not doors.isdisjoint(c))
        stairs = {cell for core in self.cores for cell in core}
        if floor == 0:  # again, for only the cores that are left
            exits = self._exits(self.cores, homes)
            lobbies = {cell for cell in exits if chosen[cell] == Use.SHARED} - used
            used |= exits - lobbies
        for cells, use in ((homes, Use.FLAT), (used, Use.CORRIDOR), (stairs, Use.CORE)):
            uses[list(cells)] = use
        rooms = cells_of(chosen == Use.SHARED) & held - homes - used - stairs
        uses[list(access.spread(used | stairs, rooms) | lobbies)] = Use.SHARED
        for number, flat in enumerate(flats, self.flats.max() + 1):
            self.flats[floor, list(flat.cells)] = number
        self.flats_above = {flat.cells for flat in flats}
        self.sizes += [len(x.cells) for x in flats if not self.pinned[floor, x.cells[0]]]

        for cell in self._clear(floor, access, mass - cells_of(uses > 0)):
            if chosen[cell] != Use.FLAT:
                why = Veto.UNUSED if cell in held else Veto.SUPPORT
            elif cell not in lit:
                why = Veto.DAYLIGHT
            else:
                why = Veto.SHAPE if cell in held else Veto.SUPPORT
                why = why if cell in served else Veto.ESCAPE
            self.vetoes[floor, cell] = why
        self._add_loads(floor, held, [flat.cells for flat in flats], used | stairs)
        self.covered |= uses > 0

    def _access(self, floor: int, lit: set[int], free: set[int]) -> Access:
        """Return the cores from above, the rule's own cores and corridors, and the repairs."""
        brief, grid, chosen = self.brief, self.context.grid, self.chosen[floor]
        dead_end = cells_in(brief.dead_end, grid) * (floor < brief.low_floors(grid))
        steps, size = tuple(self.board.steps.tolist()), brief.core_cells(grid)
        access = Access(steps, dead_end, cells_in(brief.escape, grid), self.cores, frozenset())
        given = self.board.flatten(self.given.cores)
        is_core = given if given.any() else chosen == Use.CORE
        no_cores = self.board.flatten(self.given.no_cores)
        is_core = is_core & ~no_cores
        labels = ndimage.label((is_core & self.held[floor]).reshape(self.board.shape))[0].ravel()
        taken = access.stairs | access.around(access.stairs)
        found = (tuple(cells.tolist()) for (cells,) in _groups(labels))
        own = tuple(core for core in found if len(core) >= size and taken.isdisjoint(core))
        if floor == 0 and given.any():
            self.cores += own
        access = replace(access, cores=access.cores + own)
        halls = cells_of(chosen == Use.CORRIDOR) - access.stairs
        halls &= free | (access.around(halls & free) if brief.cantilever else set())
        below = self.chosen[: floor + 1]
        costs = ((below != Use.CORE) * 1.0 + 0.3 * (below == Use.FLAT)).mean(axis=0)
        costs[no_cores] = PINNED
        repair = AccessRepair(self.board.shape[1], lit, free, costs, size * (not given.any()))
        return repair.applied_to(replace(access, halls=frozenset(halls)))

    def _exits(self, cores: tuple[Core, ...], homes: set[int]) -> set[int]:
        """Return the ground floor's cells that must be common, for each core to reach a street."""
        ground, board, chosen = self.context.frontage.ground, self.board, self.chosen[0]
        air = open_air(board.unflatten(chosen > 0), self.context.court)
        costs = np.where(is_common(chosen), 0.2, 1.0)
        stairs = {cell for core in cores for cell in core}
        costs[list(stairs | homes)] = np.inf
        # A passage is cut toward a front, unless the walk around the building is short.
        has_front = self.context.plot.has_front
        outdoors = 0.4 if has_front else 0.01
        costs = np.where(air, outdoors, board.unflatten(np.where(chosen > 0, costs, np.inf)))
        costs = np.pad(costs, ground.margin, constant_values=outdoors)
        cell_at = np.pad(board.unflatten(np.arange(len(chosen))), ground.margin).ravel().tolist()
        place_of = {cell: place for place, cell in enumerate(cell_at)}
        passable = {n: cost for n, cost in enumerate(costs.ravel().tolist()) if cost < np.inf}
        outside = ground.street if has_front else ground.reached(costs == outdoors)
        reached, steps = cells_of(outside.ravel()), (1, costs.shape[1], -1, -costs.shape[1])
        exits = set()

        def joins(*places: int) -> bool:
            return ground.joins(*(divmod(place, costs.shape[1]) for place in places))

        for core in cores:
            starts = [place_of[cell] for cell in core]
            path = cheapest_path(starts, passable, steps, reached.__contains__, joins) or []
            if has_front:
                passable |= {place: 0.2 for place in path if chosen[cell_at[place]]}
            else:
                reached.update(path)
            exits |= {cell_at[place] for place in path if chosen[cell_at[place]]}
        return exits - stairs

    def _divide(self, floor: int, access: Access, free: set[int]) -> list[CandidateFlat]:
        """Return the flats that make the best use of the `free` cells."""
        chosen, is_pinned = self.chosen[floor], self.pinned[floor] > 0
        waste = (chosen == Use.FLAT) * np.where(self.covered, PROPPED, VETOED) + PINNED * is_pinned
        spur_costs = CHANGED * (chosen != Use.CORRIDOR) + 0.05
        parts = ndimage.label(self.board.mask(list(free)).reshape(self.board.shape))[0].ravel()
        options = defaultdict(list)
        for option in self._options(floor, access, free):
            options[parts[option.cells[0]]].append(option)
        flats = []
        self.mix.start_floor(self.sizes, min(floor + 1, COPIES))
        for part, some in options.items():
            cells = cells_of(parts == part)
            order = _from_an_end(access, cells)
            costs = ({cell: x[cell].item() for cell in cells} for x in (waste, spur_costs))
            flats += tile(some, order, next(costs), next(costs), self.mix)
        return flats

    def _options(self, floor: int, access: Access, free: set[int]) -> Iterator[CandidateFlat]:
        """Yield each flat that has daylight and support, with each way to give it a door."""
        brief, chosen, held = self.brief, self.chosen[floor], self.held[floor]
        is_free = self.board.mask(list(free)) & (self.pinned[floor] == 0)
        spurs = defaultdict(list)
        for spur in access.spurs(cells_of(is_free & held), cells_of(chosen == Use.CORRIDOR)):
            spurs[spur[-1]].append(spur)
        doors = set(access.doors())
        halls, sizes = self.board.mask([*doors, *spurs]), list(brief.shares)
        rooms = Rooms.beside(self.board, halls, is_free, sizes, brief.daylight, brief.cantilever)
        rooms = rooms[
            rooms.lit_by(self._lit(floor, self.covered)) & rooms.held_by(held).all(axis=1)
        ]
        costs = CHANGED * rooms.total(chosen != Use.FLAT) + rooms.ragged
        rows = zip(rooms.cells.tolist(), rooms.size.tolist(), costs.tolist(), strict=True)
        flats = [(tuple(cells[:size]), cost) for cells, size, cost in rows]
        flats += [(tuple(cells.tolist()), 0) for (cells,) in _groups(self.pinned[floor])]
        for cells, own_cost in flats:
            cost = own_cost + self.stacks * (cells in self.flats_above)
            rim = access.around(cells).difference(cells)
            if not doors.isdisjoint(rim):
                yield CandidateFlat(cells, (), cost)
                continue
            for spur in (spur for cell in sorted(rim) for spur in spurs.get(cell, ())):
                if rim.isdisjoint(spur[:-1]) and set(cells).isdisjoint(spur):
                    yield CandidateFlat(cells, spur, cost)

    def _clear(self, floor: int, access: Access, spare: set[int]) -> set[int]:
        """Return the `spare` cells that can go. The others carry a load, or lie deep inside."""
        chosen, uses = self.chosen[floor], self.uses[floor]
        cleared = {cell for cell in spare if not self.held[floor, cell]}
        queue = sorted(cell for cell in spare if not chosen[access.beside(cell)].all())
        queue += sorted(access.around(cleared) & spare)
        for cell in queue:
            if cell not in cleared and {cell} not in self.loads[cell]:
                cleared.add(cell)
                for load in self.loads.pop(cell):
                    load.remove(cell)
                queue += sorted(spare.intersection(access.beside(cell)))
        kept = spare - cleared
        halls = {cell for cell in kept if chosen[cell] == Use.CORRIDOR}
        uses[list(kept)] = Use.SHARED
        ways = cells_of(np.isin(uses, (Use.CORRIDOR, Use.CORE)))
        uses[list(access.spread(ways, halls))] = Use.CORRIDOR
        return cleared

    def _add_loads(
        self, floor: int, held: set[int], flats: list[tuple[int, ...]], common: set[int]
    ) -> None:
        """Record the columns that can carry each cell of this floor."""
        width, reach = self.board.shape[1], self.brief.cantilever
        loads = [frozenset([cell]) for cell in cells_of(is_common(self.uses[floor])) & held]
        for cell in common - held:
            loads.append(frozenset(common & held & {cell + x for x in self.board.steps.tolist()}))
        for flat in flats:
            places = {cell: divmod(cell, width) for cell in flat}
            for y, x in places.values():
                near = (n for n, at in places.items() if abs(at[0] - y) + abs(at[1] - x) <= reach)
                loads.append(frozenset(held.intersection(near)))
        for load in map(set, set(loads)):
            for cell in load:
                self.loads[cell].append(load)


def _groups(numbers: np.ndarray) -> Iterable[tuple[Cells, ...]]:
    return ndimage.value_indices(numbers, ignore_value=0).values()


def _from_an_end(access: Access, cells: set[int]) -> list[int]:
    """Return connected `cells` by their distance from one that is at an end of them."""
    order = [min(cells)]
    for _ in range(2):
        order, seen = order[-1:], set(order[-1:])
        for cell in order:
            onward = [x for x in access.beside(cell) if x in cells and x not in seen]
            seen.update(onward)
            order += onward
    return order
