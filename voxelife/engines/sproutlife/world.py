"""The `World`: a SproutLife board that runs tick by tick."""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.engines.sproutlife.genomes import Colony, Founder
from voxelife.engines.sproutlife.initial_state import first_state
from voxelife.engines.sproutlife.kernels import tables as k
from voxelife.engines.sproutlife.kernels.tables import Records, Rules, Tables
from voxelife.engines.sproutlife.options import SproutLifeOptions
from voxelife.engines.sproutlife.packing import pack_state, table_lengths, unpack_state
from voxelife.engines.sproutlife.seed_types import SEED_TYPES, SeedType
from voxelife.engines.sproutlife.state import State
from voxelife_exporters.runtime import progress

CELL_TICKS_PER_BATCH = 1_000_000


class RunLog(NamedTuple):
    """What happened in one call of `World.run`."""

    census: Records  # a row for each tick
    parents: NDArray[np.int64]  # for each birth in turn, the parent's id, or 0 for a founder


class World:
    """A running simulation. The tables are a working copy of `state`, rebuilt when one is full."""

    def __init__(self, engine: SproutLifeOptions, state: State) -> None:
        """`engine` must be resolved."""
        self.state = state
        self._rules, self._seed_types = _rules(engine), _seed_types(engine)
        self._room = table_lengths(state)
        self._tables: Tables | None = None

    @classmethod
    def from_engine(
        cls, engine: SproutLifeOptions, random_seed: int, floor: NDArray[np.int64] | None = None
    ) -> Self:
        """Make the world of a resolved `engine` at tick 0. Colonies start on `floor`, as x, y."""
        colonies = [colony for colony in engine.genomes if isinstance(colony, Colony)]
        seed_types, size = _seed_types(engine), engine.size or (0, 0)
        return cls(
            engine, first_state(engine.founders, colonies, seed_types, size, random_seed, floor)
        )

    def copy(self) -> Self:
        """Return an independent copy, which gives the same results."""
        clone = copy(self)
        clone._room, clone._tables = dict(self._room), None
        return clone

    def restart(self, state: State) -> None:
        """Go on from `state`, in place of the world's own."""
        self.state, self._tables = state, None
        self._room = {key: max(self._room[key], need) for key, need in table_lengths(state).items()}

    def keep(self, is_kept: NDArray[np.bool_]) -> None:
        """Kill the cells of `state` that are not kept."""
        if is_kept.all():
            return
        t = self._tables or unpack_state(self.state, self._rules, self._seed_types, self._room)
        x, y = self.state.cells[~is_kept].T
        sites = ((y - t.window.top) << t.window.shift) + x - t.window.left
        np.subtract.at(t.organisms["cells"], t.owners[sites], 1)
        t.owners[sites] = 0
        self._tables, self.state = t, pack_state(t)

    def run(self, ticks: int) -> RunLog:
        census = np.zeros(ticks, k.CENSUS)
        while True:
            tables = self._tables or unpack_state(
                self.state, self._rules, self._seed_types, self._room
            )
            self._tables = None  # they are invalid if the run stops halfway
            try:
                compiled_tick()(tables, census)
            except k.FullError as full:
                if full.args[0] == k.WINDOW and ticks > 1:  # it may outrun even a fresh window
                    halves = self.run(ticks // 2), self.run(ticks - ticks // 2)
                    return RunLog._make(map(np.concatenate, zip(*halves, strict=True)))
                self._room[full.args[0]] *= 2
            else:
                self._tables, self.state = tables, pack_state(tables)
                return RunLog(census, tables.births[: tables.clock["births"]].copy())

    def run_towards(self, tick: int) -> RunLog:
        """Run one batch of ticks towards `tick`, short enough for progress and Ctrl-C."""
        batch = min(max(CELL_TICKS_PER_BATCH // (len(self.state.cells) + 1), 10), 1000)
        return self.run(min(batch, tick - self.state.tick))


def _seed_types(engine: SproutLifeOptions) -> list[SeedType]:
    return [SEED_TYPES[name] for name in engine.seed_types]


def _rules(engine: SproutLifeOptions) -> Rules:
    width, height = engine.size or (0, 0)
    derived = {
        "mode": k.MODES.index(engine.mode),
        "bounded": engine.size is not None,
        "width": width,
        "height": height,
        "max_children_at_once": engine.max_children_at_once or k.NO_LIMIT,
        "max_children": k.NO_LIMIT if engine.max_children is None else engine.max_children,
        "turns": SEED_TYPES[engine.seed_type].turns,
    }
    values = dict(engine) | derived
    return Rules._make(values[name] for name in Rules._fields)


@cache
def compiled_tick() -> Callable[[Tables, Records], None]:
    """Return the kernel, bound to its argument types: inferring them costs more than a tick.

    It has a progress task of its own, so call it before starting another.
    """
    with progress.task("Loading SproutLife"):
        from numba import typeof

        from voxelife.engines.sproutlife.kernels.tick import run_ticks

        engine = SproutLifeOptions(founders=(Founder(origin=(0, 0), lifespan=1),))
        state = World.from_engine(engine, 0).state
        example = unpack_state(state, _rules(engine), _seed_types(engine), table_lengths(state))
        types = tuple(map(typeof, (example, np.zeros(1, k.CENSUS))))
        return run_ticks.compile(types)  # type: ignore[attr-defined, no-any-return]
