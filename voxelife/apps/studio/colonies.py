"""Run SproutLife for the board, with the same world that builds the form."""

import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxelife.apps.studio.frames import BoardFrame, hex_colours
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.stack import Box
from voxelife.engines.sproutlife.engine import SproutLife
from voxelife.engines.sproutlife.genome_file import GenomeFile
from voxelife.engines.sproutlife.genomes import Genome
from voxelife.engines.sproutlife.kernels.tables import Records
from voxelife.engines.sproutlife.state import State
from voxelife.engines.sproutlife.world import World, compiled_tick
from voxelife.explore.evolution.strains import HUES, for_one_file, hue_colours, hues, sample
from voxelife.pipeline.cad_inputs import resolve_cad_inputs
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.runtime.progress import task

FAMILY_COLOURS = hex_colours(0.85 * hue_colours())  # darker, since the board is pale
CHOSEN = "#1d2630"
STRIDE = 50  # ticks between the points of the chart, at first
MAX_SNAPSHOTS = 240


@dataclass(frozen=True)
class Organism:
    number: int
    genome: Genome
    genes: Records
    hue: int
    tick: int
    facts: dict[str, int]
    colony: int  # counted from 1, or 0 if it belongs to none


class ColonyCount(NamedTuple):
    name: str  # the colony's, or "" for a board without colonies
    colour: str
    counts: list[int]  # at each tick of the chart


class Colonies:
    def __init__(self, recipe: Recipe) -> None:
        compiled_tick()
        self.engine = engine_of(recipe)
        self.sources = value_at(recipe, "engine.genomes")  # as the recipe gives them
        self.chosen = 0  # the number of the selected organism
        self._world = World.from_engine(self.engine, recipe.random_seed)
        self.state = self._world.state
        self._snapshots, self._stride = {0: self.state}, STRIDE  # for rewinding
        if self.engine.region_keys:  # only the ticks that the layers show can be watched
            states = self.engine.garden(recipe.random_seed).states()
            self._snapshots = {state.tick: state for state in states}
            self.state = self._snapshots[0]
        self._lock = threading.Lock()

    @property
    def rivals(self) -> int:
        """Return the number of competing colonies, or 0 if this is not a battle."""
        return len(self.engine.genomes) if len(self.engine.genomes) > 1 else 0

    def frame(self, generation: int) -> BoardFrame:
        with self._lock:
            self.state = state = self._run_to(generation)
        tones = np.where(state.organisms["id"] == self.chosen, HUES, self._hues(state))
        size = self.engine.size
        return BoardFrame(
            generation,
            state.cells[:, ::-1],
            state.of_cells(tones),
            [*FAMILY_COLOURS, CHOSEN],
            {"Tick": generation, "Organisms": len(state.organisms), "Cells": len(state.cells)},
            edges=size and Box(0, 0, size[1], size[0]),
            trail=4,
        )

    @property
    def names(self) -> list[str]:
        """Return a different name for each colony."""
        names = [source.name or "Colony" for source in self.sources] if self.engine.genomes else []
        return [
            f"{name} {names[: at + 1].count(name)}" if names.count(name) > 1 else name
            for at, name in enumerate(names)
        ]

    def populations(self) -> tuple[list[int], list[ColonyCount]]:
        """Return the ticks so far, and each colony's population at those ticks."""
        now = self.state
        states = [*(s for tick, s in sorted(self._snapshots.items()) if tick < now.tick), now]
        ticks = [state.tick for state in states]
        if not self.rivals:
            counts = [len(state.organisms) for state in states]
            return ticks, [ColonyCount("".join(self.names), "#45719e", counts)]
        return ticks, [
            ColonyCount(
                name,
                FAMILY_COLOURS[self._colony_hue(colony)],
                [int((state.organisms["colony"] == colony).sum()) for state in states],
            )
            for colony, name in enumerate(self.names, 1)
        ]

    def genome_file(self) -> GenomeFile:
        """Return a sample of the organisms on the board."""
        if not len((state := self.state).organisms):
            raise InputError(f"there are no genomes to save: nothing lives at tick {state.tick:,}")
        settings, specimens = for_one_file(self.engine, sample(state, 0))
        return GenomeFile.of(settings, [specimen.genome for specimen in specimens])

    def find(self, number: int) -> Organism | None:
        """Return the organism with this number, if it is alive."""
        state = self.state
        places = np.flatnonzero(state.organisms["id"] == number)
        return self._organism(state, int(places[0])) if len(places) else None

    def nearest(self, x: int, y: int, reach: int = 8) -> Organism | None:
        """Return the organism with a cell closest to x, y, if that is within `reach`."""
        state = self.state
        distances = np.hypot(*(state.cells - (x, y)).T)
        if distances.min(initial=np.inf) > reach:
            return None
        owners = state.of_cells(np.arange(len(state.organisms)))
        return self._organism(state, int(owners[distances.argmin()]))

    def commonest(self, count: int) -> list[Organism]:
        """Return one organism from each of the largest families."""
        state = self.state
        _, firsts, sizes = np.unique(hues(state), return_index=True, return_counts=True)
        return [self._organism(state, int(at)) for at in firsts[np.argsort(-sizes)[:count]]]

    def _organism(self, state: State, at: int) -> Organism:
        row, genes = state.organisms[at], state.genomes()[at]
        lifespan = int(row["lifespan"])
        genome = Genome(lifespan=lifespan, genes=[gene[:3] for gene in genes.tolist()])
        facts = {"Age": state.tick - int(row["born"]), "Lifespan": lifespan}
        facts |= {name.title(): int(row[name]) for name in ("cells", "children", "genes")}
        hue = int(self._hues(state)[at])
        return Organism(int(row["id"]), genome, genes, hue, state.tick, facts, int(row["colony"]))

    def _hues(self, state: State) -> Records:
        if not self.rivals:
            return hues(state)
        colony_hues = [self._colony_hue(colony) for colony in range(self.rivals + 1)]
        return np.asarray(np.array(colony_hues)[state.organisms["colony"]])

    def _colony_hue(self, colony: int) -> int:
        return (4 + (colony - 1) * 9 + (colony - 1) // 8) % HUES  # offset, as hues repeat after 8

    def _run_to(self, tick: int) -> State:
        start = max(start for start in self._snapshots if start <= tick)
        if self.engine.region_keys:
            return self._snapshots[start]
        if not start <= self._world.state.tick <= tick:
            self._world = World(self.engine, self._snapshots[start])
        world = self._world
        with task("Evolving") as advance:
            while (now := world.state.tick) < tick:
                world.run(min(tick - now, STRIDE - now % STRIDE))
                if world.state.tick % self._stride == 0:
                    self._take_snapshot(world.state)
                advance(1)
        return world.state

    def _take_snapshot(self, state: State) -> None:
        snapshots = self._snapshots | {state.tick: state}
        self._stride *= 2 if len(snapshots) > MAX_SNAPSHOTS else 1
        self._snapshots = {tick: snapshots[tick] for tick in snapshots if tick % self._stride == 0}


def engine_of(recipe: Recipe) -> SproutLife:
    engine = resolve_cad_inputs(recipe).engine
    assert isinstance(engine, SproutLife)
    return engine.resolved()
