"""Edits of a SproutLife recipe: start an evolution, add or remove a colony, or grow a column."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from voxelife.apps.studio.colonies import engine_of
from voxelife.apps.studio.kind_changes import with_engine_keys
from voxelife.core.schema import given_keys, value_at
from voxelife.engines.sproutlife.engine import EVOLUTION_DEFAULTS, SproutLife
from voxelife.engines.sproutlife.genome_file import SETTINGS, GenomeFile
from voxelife.engines.sproutlife.genomes import Colony, Genome
from voxelife.engines.sproutlife.options import REGION_KEYS, TENDING_KEYS
from voxelife.engines.sproutlife.seed_types import DEFAULT_SEED_TYPE
from voxelife.pipeline.recipe import Recipe

EVOLUTION_LAYERS = 40  # few, since an evolution's board is crowded
POPULATION = {"founders", "genomes", "organism", "random_founders"}  # keys for the first organisms


def as_evolution(recipe: Recipe) -> Recipe:
    """Return `recipe` as an evolution from random founders, keeping its settings."""
    keys = _evolution_keys(recipe)
    if value_at(recipe, "engine.from_tick") is None and keys.get("mutation_rate") == 0:
        # A single column is saved with a rate of 0, at which nothing would evolve.
        del keys["mutation_rate"]
    return with_engine_keys(recipe, keys)


def with_colonies(recipe: Recipe, files: Sequence[tuple[str, GenomeFile]]) -> Recipe:
    """Add a colony to `recipe` for each named file. The order of loading makes no difference.

    Each colony keeps its seed type. A setting of the board in which they differ gets its default.
    """
    keys, present = _evolution_keys(recipe), _colonies_in(recipe)
    added = [GenomeFile(file.colony.replace(name=name), file.settings) for name, file in files]
    defaults = dict(SproutLife()) | EVOLUTION_DEFAULTS
    unstated = defaults | ({} if present else keys)
    rivals = [GenomeFile(x.colony, unstated | x.settings) for x in (*present, *added)]
    for key in SETTINGS.values():
        values: set[Any] = {file.settings[key] for file in rivals}
        if key in keys or any(key in file.settings for file in (*present, *added)):
            is_decided = len(values) == 1 or key == "max_lifespan"  # no colony's life is cut short
            keys[key] = max(values) if is_decided else defaults[key]
    return _with_rivals(recipe, keys, rivals)


def without_colony(recipe: Recipe, place: int) -> Recipe:
    """Return `recipe` without one colony. If none is left, it evolves from random founders."""
    files = _colonies_in(recipe)
    settings = files.pop(place).settings
    if not files:
        return as_evolution(recipe)
    return _with_rivals(recipe, _evolution_keys(recipe) | settings, files)


def _colonies_in(recipe: Recipe) -> list[GenomeFile]:
    """Return the recipe's colonies, each with the settings under which it runs there."""
    if not (sources := value_at(recipe, "engine.genomes")):
        return []
    engine = engine_of(recipe.replace(engine=recipe.engine.replace(organism="all")))
    settings = GenomeFile.of(engine, []).settings
    if engine.from_tick is None and not engine.mutation_rate:  # as in `as_evolution`
        del settings["mutation_rate"]
    return [
        GenomeFile(
            colony.replace(name=source.name) if isinstance(source, Path) else colony,
            settings | {"seed_type": seed_type},
        )
        for source, colony, seed_type in zip(
            sources, engine.genomes, engine.seed_types[1:], strict=True
        )
        if isinstance(colony, Colony)
    ]


def _with_rivals(recipe: Recipe, keys: dict[str, Any], files: list[GenomeFile]) -> Recipe:
    """Return a battle of these colonies, in the order of their names."""
    seed_types = {file.settings["seed_type"] for file in files}
    is_mixed = len(seed_types) > 1
    colonies = [
        Colony(
            organisms=file.colony.organisms,
            name=file.colony.name,
            seed_type=file.settings["seed_type"] if is_mixed else None,
        )
        for file in files
    ]
    colonies.sort(key=lambda colony: (colony.name or "", colony.model_dump_json()))
    keys = keys | {"seed_type": DEFAULT_SEED_TYPE if is_mixed else seed_types.pop()}
    start = {"genomes": colonies, "organism": "all", "random_founders": False}
    return with_engine_keys(recipe, keys | start)


def as_column(recipe: Recipe, genome: Genome, seed_type: str) -> Recipe:
    """Return a recipe that grows one genome into a column: same settings, no mutation."""
    excluded = {"mutation_rate", "layers", "from_tick", "size", *POPULATION, *REGION_KEYS}
    settings = engine_of(recipe).model_dump(exclude=excluded)
    settings |= {key: one for key, one in given_keys(recipe.engine).items() if key in REGION_KEYS}
    start = {"founders": [genome.model_dump()], "seed_type": seed_type}
    return with_engine_keys(recipe, settings | start)


def _evolution_keys(recipe: Recipe) -> dict[str, Any]:
    """Return the engine keys of a run from tick 0 on a plain board, with no organisms yet."""
    given = given_keys(recipe.engine) if isinstance(recipe.engine, SproutLife) else {}
    dropped = {*POPULATION, *REGION_KEYS, *TENDING_KEYS}
    settings = {name: value for name, value in given.items() if name not in dropped}
    return {"kind": "sproutlife", "layers": EVOLUTION_LAYERS} | settings | {"from_tick": 0}
