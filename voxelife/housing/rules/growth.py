"""Run a rule's table, floor by floor. No limit acts here, so the result is the rule's own."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.housing.rules.table import Row
from voxelife.housing.site.circulation import Cell
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.sun_senses import SiteSun
from voxelife.housing.site.uses import SIDES, Use, Uses, beside, count_around, is_enclosed

Values = NDArray[Any]

FAR = 9999  # the distance to something that is not there
USES = {
    "open": Use.EMPTY,
    "garden": Use.GARDEN,
    "flat": Use.FLAT,
    "corridor": Use.CORRIDOR,
    "core": Use.CORE,
    "shared": Use.SHARED,
}
PUBLIC = Use.CORRIDOR, Use.CORE, Use.SHARED
GROUPS = {"public": PUBLIC, "built": (Use.FLAT, *PUBLIC), "any": tuple(USES.values())}


@dataclass(frozen=True, eq=False)
class Environment:
    """What a rule senses that it cannot change. Arrays are `[floor, row, column]`."""

    land: Mask  # one floor: where cells may be built
    fixed: Uses  # the designer's own cells, which no row changes
    dark: Mask  # for each side: the windows to which neighbours leave no daylight
    sun: SiteSun
    field: Values
    core_cells: int

    @cached_property
    def to_edge(self) -> Values:
        return distance_to(np.pad(~self.land, 1, constant_values=True), "taxicab")[1:-1, 1:-1]


def distance_to(cells: Mask, metric: Literal["chessboard", "taxicab"] = "chessboard") -> Values:
    """Return the steps to the nearest of `cells`. By default a diagonal step counts as one."""
    if not cells.any():
        return np.full(cells.shape, FAR)
    return np.asarray(ndimage.distance_transform_cdt(~cells, metric))


def runs(built: Mask) -> Values:
    """Return how many cells in a row are built from each cell on, toward each of `SIDES`."""

    def leftward(plan: Mask) -> Values:
        columns = np.arange(plan.shape[1])
        return np.asarray(columns - np.maximum.accumulate(np.where(plan, -1, columns), axis=1))

    right, down = leftward(built[:, ::-1])[:, ::-1], leftward(built.T[:, ::-1])[:, ::-1].T
    return np.array([right, down, leftward(built), leftward(built.T).T])


class Grower:
    """Grows one building. Each sense is a method that has the name of its key in a `Row`."""

    def __init__(self, table: tuple[Row, ...], setting: Environment, seed: Mask, key: list[int]):
        self.table, self.setting, self.first, self.key = table, setting, seed, key
        self.uses: Uses = np.zeros_like(setting.fixed)
        self.plan: Uses = (seed & setting.land).astype(np.uint8) * np.uint8(Use.FLAT)
        self.seed_distance = distance_to(seed | is_enclosed(setting.fixed[0]))
        self.tie_breaks = np.random.default_rng(key).random(seed.shape)
        self.bearing = self.is_free = setting.land
        self.level = self.generation = self.row = 0
        self.fired = np.zeros(len(table), bool)

    def grow(self, floors: int, pace: float) -> Uses:
        """Return every floor. The table acts `pace` times for each; at 0.5, floors come in twos."""
        done = 0
        for level, fixed in enumerate(self.setting.fixed[:floors]):
            self.level, self.is_free = level, self.setting.land & (fixed == 0)
            self.plan = np.where(fixed, fixed, self.plan)
            due = int(level * pace) + 1
            for generation, number in product(range(done, due), range(len(self.table))):
                self.generation, self.row = generation, number
                self.fired[number] |= self._apply(self.table[number])
            self.uses[level], done = self.plan, due
            self.bearing = self.bearing & is_enclosed(self.plan)
            if not (self.bearing.any() or is_enclosed(self.setting.fixed[level + 1 :]).any()):
                break
        return self.uses[: self.level + 1]

    def _apply(self, row: Row) -> bool:
        """Let `row` act on the plan, and return whether it changed a cell."""
        use, conditions, has_fired = USES[row.becomes], row.conditions, False
        least, most = conditions.pop("floor", (0, FAR))
        if not least <= self.generation <= most or (self.generation - max(least, 0)) % row.every:
            return False
        is_kind = np.isin(np.arange(len(Use)), GROUPS.get(row.cell) or USES[row.cell])
        is_kind[use] = False
        is_single = row.one_by_one or use == Use.CORE
        untried = self.is_free.copy()
        for _ in range(untried.size if is_single else row.repeat):
            fits = is_kind[self.plan] & untried
            for name, (least, most) in conditions.items():
                if fits.any():
                    value = getattr(self, name)()
                    fits &= (least <= value) & (value <= most)
            if not fits.any():
                break
            if is_single:
                order = np.where(fits, self.seed_distance + self.tie_breaks, np.inf)
                first = divmod(int(order.argmin()), fits.shape[1])
                untried[first], fits = False, np.zeros_like(fits)
                for cell in self._core_at(first, order) if use == Use.CORE else [first]:
                    fits[cell] = True
            if row.radius:
                fits = (distance_to(fits) <= row.radius) & self.is_free & (self.plan != use)
            self.plan[fits] = use
            has_fired |= bool(fits.any())
        return has_fired

    def _core_at(self, first: Cell, order: Values) -> list[Cell]:
        """Return a core's cells, or none if it has no room.

        It points away from a corridor that it opens onto. Or else it takes cells that fit the row,
        which are those that have a place in `order`.
        """
        core, use = [first], self.plan[first]
        while len(core) < self.setting.core_cells:
            ranks = {}
            for (y, x), (down, across) in product(core, SIDES):
                onward, back = (y + down, x + across), (y - down, x - across)
                if onward not in core and _at(self.is_free, onward):
                    is_away = _at(self.plan, back) == Use.CORRIDOR != use == self.plan[onward]
                    ranks[onward] = -1 if is_away else order[onward]
            if min(ranks.values(), default=np.inf) == np.inf:
                return []
            core.append(min(ranks, key=ranks.__getitem__))
        return core

    def private(self) -> Values:
        return count_around(self.plan == Use.FLAT)

    def public(self) -> Values:
        return count_around(is_enclosed(self.plan) & (self.plan != Use.FLAT))

    def built(self) -> Values:
        return count_around(is_enclosed(self.plan))

    def support(self) -> Values:
        return distance_to(self.bearing, "taxicab")

    def daylight(self) -> Values:
        lengths = runs(is_enclosed(self.plan)).clip(1)
        rows, columns = np.indices(self.plan.shape)
        darks = self.setting.dark[:, self.level]
        for (down, across), length, dark in zip(SIDES, lengths, darks, strict=True):
            length[dark[rows + down * (length - 1), columns + across * (length - 1)]] = FAR
        return np.asarray(lengths.min(axis=0))

    def depth(self) -> Values:
        lengths = runs(is_enclosed(self.plan))
        return np.asarray((np.roll(lengths, 2, axis=0) * (lengths == 1)).max(axis=0))

    def thickness(self) -> Values:
        lengths = runs(is_enclosed(self.plan))
        return np.asarray(((lengths[:2] + lengths[2:]).min(axis=0) - 1).clip(0))

    def to_core(self) -> Values:
        return distance_to(self.plan == Use.CORE)

    def to_corridor(self) -> Values:
        return distance_to(self.plan == Use.CORRIDOR)

    def to_garden(self) -> Values:
        return distance_to(self.plan == Use.GARDEN)

    def to_seed(self) -> Values:
        return self.seed_distance

    def to_edge(self) -> Values:
        return self.setting.to_edge

    def sun(self) -> Values:
        air = ~is_enclosed(self.plan)
        walls = np.array([~beside(~air, side) for side in SIDES])
        return self.setting.sun.on_walls(walls, self.level)

    def shade(self) -> Values:
        below = self.uses[: self.level]
        windows = [(below == Use.FLAT) & ~beside(is_enclosed(below), side) for side in SIDES]
        return self.setting.sun.shade_on(np.array(windows), self.level)

    def neighbour_shade(self) -> Values:
        return self.setting.sun.shade_on_neighbours(self.level)

    def field(self) -> Values:
        return np.asarray(self.setting.field[self.level])

    def chance(self) -> Values:
        random = np.random.default_rng([*self.key, self.generation, self.row])
        rows, columns = (np.indices(self.plan.shape) + random.integers(2, size=(2, 1, 1))) // 2
        return np.asarray(random.random(self.plan.shape)[rows, columns])


def _at(plan: Values, cell: Cell) -> int:
    """Return the value at `cell`, or 0 beyond the edge of the plan."""
    return int(plan[cell]) if 0 <= cell[0] < plan.shape[0] and 0 <= cell[1] < plan.shape[1] else 0
