"""`evolve`: a long SproutLife run, which can be stopped and resumed."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.reprs import short_repr
from voxelife.engines.sproutlife.engine import SproutLife
from voxelife.engines.sproutlife.genome_file import GenomeFile
from voxelife.engines.sproutlife.kernels.tables import Records
from voxelife.engines.sproutlife.options import MAX_TICKS
from voxelife.engines.sproutlife.state import State
from voxelife.engines.sproutlife.world import World, compiled_tick
from voxelife.explore.evolution import folder as files
from voxelife.explore.evolution.animation import FRAMES, Animation
from voxelife.explore.evolution.folder import Checkpoint
from voxelife.explore.evolution.history import as_csv, columns, extend_history, plot
from voxelife.explore.evolution.logos import logo_sheet
from voxelife.explore.evolution.strains import for_one_file, sample
from voxelife.explore.results_folder import Folder
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.runtime import progress

CHECKPOINT_TICKS = 10_000
CHECKPOINT_SECONDS = 10


@dataclass(frozen=True)
class Evolution:
    """How a run ended. Sizes, lifespans and genome lengths are means over the organisms."""

    ticks: int
    population: int
    cells_per_organism: float
    lifespan: float
    genome_length: float
    births: int
    resumed_from: int
    died_at: int | None  # the tick at which the last organism was gone, and the run ended
    files: tuple[Path, ...]
    kept: tuple[Path, ...]  # results left as they are: edited by the user, or read by this run

    __repr__ = short_repr


def sproutlife_of(recipe: Recipe) -> SproutLife:
    if not isinstance(recipe.engine, SproutLife):
        raise InputError(f"only the sproutlife engine evolves, not {recipe.engine.kind}")
    return recipe.engine


@checks_types
def evolve(recipe: Recipe | str | Path, ticks: int, folder: str | Path) -> Evolution:
    """Run to tick `ticks`, from the checkpoint in `folder` if there is one, and save the results.

    The checkpoint is a little before the end, so that a rerun can record the last ticks again.
    """
    if not 1 <= ticks <= MAX_TICKS:
        raise InputError(f"the number of ticks must be from 1 to {MAX_TICKS:,}, not {ticks:,}")
    if not isinstance(recipe, Recipe):
        recipe = Recipe.load(recipe, defaults={"engine.kind": "sproutlife"})
    if recipe.has_drawn_founders:
        raise InputError("an evolution runs on a plain board; leave out seed.pattern")
    engine = sproutlife_of(recipe).evolving()
    start = World.from_engine(engine, recipe.random_seed).state
    fresh = Checkpoint(engine, recipe.random_seed, start, start.census())
    with Folder.opened(Path(folder), recipe.inputs()) as store:
        found = files.resume_checkpoint(store, fresh, ticks)
        engine = engine.replace(seed_type=found.engine.seed_type, genomes=found.engine.genomes)
        while True:
            try:
                return _run(recipe.replace(engine=engine), found, ticks, store)
            except _DiedEarlyError as death:
                # Rerun to that tick, to record the last organisms and not an empty board.
                ticks = death.tick
                if found.state.tick > ticks - FRAMES:
                    found = fresh


class _DiedEarlyError(Exception):
    def __init__(self, tick: int) -> None:
        self.tick = tick


def _run(recipe: Recipe, start: Checkpoint, ticks: int, store: Folder) -> Evolution:
    engine, folder = start.engine, store.path
    world = World(engine, start.state)
    checkpoint = _run_and_save(world, start, ticks - FRAMES, folder / files.CHECKPOINT)
    history, animation = checkpoint.history, Animation(engine.size or (0, 0))
    with progress.task("Drawing"):
        living = world.state
        animation.add_frame(world.state)
        while world.state.tick < ticks:
            if died := _extinction_tick(engine, history):
                raise _DiedEarlyError(died)
            history = extend_history(history, world.run(1).census)
            animation.add_frame(world.state)
            living = world.state if len(world.state.cells) else living
        results = {files.ANIMATION: animation.gif()} | _results(recipe, living, history, folder)
    kept = files.save_results(store, replace(checkpoint, finished=ticks), results)

    last = {name: column[-1].item() for name, column in columns(history).items()}
    saved = [name for name in files.RESULTS if name in results and name not in kept]
    return Evolution(
        ticks=last.pop("tick"),
        **last,
        births=int(world.state.clock["last_id"][0]),
        resumed_from=start.state.tick,
        died_at=_extinction_tick(engine, history),
        files=tuple(folder / name for name in (*saved, files.CHECKPOINT)),
        kept=tuple(folder / name for name in kept),
    )


def _extinction_tick(engine: SproutLife, census: Records) -> int | None:
    """Return the first tick with no organisms; None if some live or random founders are on."""
    if engine.random_founders or census["population"][-1]:
        return None
    return int(census["tick"][census["population"].argmin()])


def _run_and_save(world: World, checkpoint: Checkpoint, until: int, path: Path) -> Checkpoint:
    """Run to tick `until` with regular checkpoints. The first save reveals write errors early."""
    checkpoint.save(path)
    saved_tick, saved_time = world.state.tick, time.monotonic()
    compiled_tick()
    with progress.task("Evolving", max(until, saved_tick)) as advance:
        advance(saved_tick)
        while world.state.tick < until:
            census = world.run_towards(until).census
            if died := _extinction_tick(checkpoint.engine, census):
                raise _DiedEarlyError(died)
            history = extend_history(checkpoint.history, census)
            checkpoint = replace(checkpoint, state=world.state, history=history)
            advance(len(census))
            if (
                world.state.tick >= min(saved_tick + CHECKPOINT_TICKS, until)
                or time.monotonic() >= saved_time + CHECKPOINT_SECONDS
            ):
                checkpoint.save(path)
                saved_tick, saved_time = world.state.tick, time.monotonic()
    return checkpoint


def _results(recipe: Recipe, state: State, history: Records, folder: Path) -> dict[str, bytes]:
    engine = sproutlife_of(recipe)
    settings, specimens = for_one_file(engine, sample(state, recipe.random_seed))
    genomes = [specimen.genome for specimen in specimens]
    ticks = [tick for tick in engine.replace(from_tick=0).layer_ticks() if tick <= state.tick]
    window = engine.replace(from_tick=state.tick - ticks[-1], layers=len(ticks))
    caption = f"{engine.mode} mode  ·  {settings.seed_type}  ·  random seed {recipe.random_seed}"
    record = {
        files.PLOT: plot(history, caption),
        files.TABLE: as_csv(history),
        files.LOGOS: logo_sheet(specimens, state.tick, caption),
    }
    if not len(state.cells):
        return record
    return record | {
        files.GENOMES: GenomeFile.of(settings, genomes).text().encode(),
        files.COMMONEST: GenomeFile.of(settings, genomes[:1]).text().encode(),
        files.WINDOW: recipe.replace(engine=window).to_toml(folder).encode(),
    }
