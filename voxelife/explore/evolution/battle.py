"""`battle`: colonies from genome files share a board, and the one that holds most of it wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes
from voxelife.engines.sproutlife.engine import SproutLife
from voxelife.engines.sproutlife.genome_file import SETTINGS, read_genome_file
from voxelife.engines.sproutlife.options import MAX_TICKS
from voxelife.engines.sproutlife.world import World, compiled_tick
from voxelife_exporters.runtime import progress

MAX_ROUNDS = 10_000


@dataclass(frozen=True)
class Round:
    random_seed: int
    mode: str
    ticks: int  # fewer than were asked for, if the fight was over sooner
    cells: tuple[int, ...]  # held at the end, by colony
    settings: dict[str, object]  # the engine's keys that depend on the host, with their values

    @property
    def winner(self) -> int | None:
        return _single_best(self.cells)


@dataclass(frozen=True)
class Battle:
    """Colonies are counted from 0, in the order of `genomes`."""

    genomes: tuple[Path, ...]
    rounds: tuple[Round, ...]

    def __repr__(self) -> str:
        wins = (f"{path.name} won {n:,}" for path, n in zip(self.genomes, self.wins, strict=True))
        return f"<Battle: {', '.join(wins)}>"

    @property
    def wins(self) -> list[int]:
        winners = [fought.winner for fought in self.rounds]
        return [winners.count(colony) for colony in range(len(self.genomes))]

    @property
    def shares(self) -> list[float]:
        """Each colony's share of the live cells, as a mean over the rounds."""
        cells = np.array([fought.cells for fought in self.rounds])
        shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
        return [float(share) for share in shares.mean(axis=0)]

    @property
    def winner(self) -> int | None:
        """The colony that won most rounds; None for a draw."""
        return _single_best(self.wins)


@checks_types
def battle(
    genomes: Sequence[str | Path],
    rounds: int | None = None,
    ticks: int = 2000,
    engine: SproutLife | None = None,
    random_seed: int = 0,
) -> Battle:
    """Run `rounds` rounds: by default at least six, with each colony as host equally often.

    The colonies start in the order of their paths, and each round shifts them by one strip of the
    board. Each keeps its own seed type. Where the files' other settings differ and `engine` does
    not set them, those of the host, in the last strip, are used.
    """
    if random_seed < 0:
        raise InputError(f"random_seed must be 0 or more, not {random_seed}")
    paths, engine = tuple(map(Path, genomes)), engine or SproutLife()
    if len(paths) < 2:
        raise InputError("a battle needs at least two genome files")
    rounds = -(-6 // len(paths)) * len(paths) if rounds is None else rounds
    for count, most, what in ((rounds, MAX_ROUNDS, "rounds"), (ticks, MAX_TICKS, "ticks")):
        if not 1 <= count <= most:
            raise InputError(f"the number of {what} must be from 1 to {most:,}, not {count:,}")
    if taken := engine.model_fields_set & {"genomes", "organism"}:
        raise InputError(f"a battle sets engine.{min(taken)} itself; leave it out")
    if engine.speed != 1:
        raise InputError("a battle has no layers; leave out engine.speed")
    for path in paths:
        if not read_genome_file(path).colony.organisms:
            raise InputError(f"{path} holds no organisms")
    if "random_founders" not in engine.model_fields_set:
        engine = engine.replace(random_founders=False)

    by_name = sorted(range(len(paths)), key=paths.__getitem__)
    orders = [np.roll(by_name, turn).tolist() for turn in range(len(paths))]
    with collecting_notes():  # each round lists the settings in which the files differ
        arenas = [engine.replace(genomes=[paths[at] for at in x]).evolving() for x in orders]
    disputed = [key for key in SETTINGS.values() if len({getattr(one, key) for one in arenas}) > 1]

    compiled_tick()
    fought = []
    for number in progress.track(range(rounds), "Fighting", rounds):
        places, arena = orders[number % len(paths)], arenas[number % len(paths)]
        world = World.from_engine(arena, random_seed + number)
        cells = _fight(world, ticks, len(paths))
        by_colony = tuple(cells[places.index(colony)] for colony in range(len(paths)))
        settings = {key: getattr(arena, key) for key in disputed}
        fought.append(
            Round(random_seed + number, arena.mode, world.state.tick, by_colony, settings)
        )
    return Battle(paths, tuple(fought))


def _fight(world: World, ticks: int, colonies: int) -> list[int]:
    """Run for `ticks` or until one colony is left, and return each colony's number of cells."""
    while True:
        world.run(min(100, ticks - world.state.tick))
        holders = world.state.of_cells(world.state.organisms["colony"])
        cells: list[int] = np.bincount(holders, minlength=colonies + 1)[1:].tolist()
        if world.state.tick == ticks or np.count_nonzero(cells) < 2:
            return cells


def _single_best(scores: Sequence[int]) -> int | None:
    return scores.index(max(scores)) if scores.count(max(scores)) == 1 else None
