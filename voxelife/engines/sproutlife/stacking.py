"""Turn a range of a world's ticks into a `Stack`, with the ancestry of its organisms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_CELLS
from voxelife.core.stack import Box, Layer, Stack
from voxelife.engines.sproutlife.world import World, compiled_tick
from voxelife_exporters.runtime import progress

Ids = NDArray[np.int64]
COUNT_AHEAD_SHARE = 0.04  # of MAX_CELLS; past this, the remaining layers are counted first


class Ancestry:
    """Each organism's parent. Organisms are numbered from 1 by birth, skipping pruned ones."""

    def __init__(self, founders: int) -> None:
        self._ids = np.arange(founders + 1)  # of those born up to the last pruning, after a 0
        self._last_id = founders
        self._parents = [np.zeros(founders + 1, np.int64)]  # as numbers
        self._recent = 0

    def add(self, parent_ids: Ids) -> None:
        self._parents.append(self.numbers(parent_ids))
        self._recent += len(parent_ids)

    def numbers(self, ids: Ids) -> Ids:
        later = ids - self._last_id + len(self._ids) - 1
        return np.where(ids > self._last_id, later, np.searchsorted(self._ids, ids))

    def parents(self) -> Ids:
        return np.concatenate(self._parents)

    @property
    def needs_pruning(self) -> bool:
        return self._recent > max(len(self._ids), 100_000)

    def prune(self, living_ids: Ids) -> None:
        """Remove every lineage that has died out."""
        parents = self.parents()
        kept = np.zeros(len(parents), bool)
        kept[0] = True
        for number in self.numbers(living_ids).tolist():
            while not kept[number]:
                kept[number], number = True, parents[number]
        recent_ids = self._last_id + 1 + np.arange(self._recent)
        self._ids = np.concatenate([self._ids, recent_ids])[kept]
        self._parents = [(np.cumsum(kept) - 1)[parents[kept]]]
        self._last_id, self._recent = self._last_id + self._recent, 0


def stack_world(world: World, ticks: Sequence[int], board: Box | None) -> Stack:
    """Run a new `world`, and stack its boards at these `ticks`."""
    compiled_tick()
    from_tick, layers = ticks[0], len(ticks)
    ancestry = Ancestry(len(world.state.organisms))
    with progress.task("Evolving", from_tick) as advance:
        while world.state.tick < from_tick:
            log = world.run_towards(from_tick)
            ancestry.add(log.parents)
            if ancestry.needs_pruning or world.state.tick == from_tick:
                ancestry.prune(world.state.organisms["id"])
            advance(len(log.census))

    def boards() -> Iterator[Layer]:
        cells, counted_ahead = 0, False
        for layer, tick in enumerate(ticks):
            while world.state.tick < tick:
                ancestry.add(world.run_towards(tick).parents)
            cells += len(world.state.cells)
            if cells > MAX_CELLS * COUNT_AHEAD_SHARE and not counted_ahead:
                _require_room(world.copy(), cells, layer + 1, ticks)
                counted_ahead = True
            yield world.state.layer(ancestry.numbers(world.state.organisms["id"]))

    stack = Stack.from_layers(progress.track(boards(), "Growing", layers), board)
    return replace(stack, parents=ancestry.parents().astype(np.uint32))


def _require_room(world: World, cells: int, grown: int, ticks: Sequence[int]) -> None:
    """Raise if the remaining layers exceed the cell limit. Counting them needs little memory."""
    layers, shown = len(ticks), np.array(ticks)
    while grown < layers:
        census = world.state.census()
        if world.state.tick < ticks[grown]:
            census = world.run_towards(ticks[-1]).census
        rows = shown[grown : shown.searchsorted(world.state.tick, "right")] - census["tick"][0]
        totals = cells + np.cumsum(census["cells"][rows])
        cells, grown = int(totals.max(initial=cells)), grown + int((totals <= MAX_CELLS).sum())
        if cells > MAX_CELLS:
            raise InputError(
                f"layer {grown + 1:,} of {layers:,} takes the stack past the limit of "
                f"{MAX_CELLS:,} live cells; use fewer layers, or confine it with a small "
                "engine.size"
            )
