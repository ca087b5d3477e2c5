"""`voxelife evolve`: run SproutLife for a long time, and save its genomes."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from voxelife.apps.cli.common import JsonOption, RecipeArgument, SetOption, print_json, print_rows
from voxelife.core.notes import note


def evolve(
    recipe: RecipeArgument = None,
    ticks: Annotated[int, typer.Option(help="The tick at which to stop.")] = 20_000,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ] = Path("evolution"),
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let SproutLife organisms evolve. Run it again to resume, or with more ticks to continue."""
    from voxelife.core.unused_keys import ignored_keys
    from voxelife.explore.evolution.evolve import evolve, sproutlife_of
    from voxelife.pipeline.overrides import parse_overrides
    from voxelife.pipeline.recipe import Recipe

    loaded = Recipe.load(recipe, parse_overrides(settings), {"engine.kind": "sproutlife"})
    run = evolve(loaded, ticks, output)
    evolving = loaded.replace(engine=sproutlife_of(loaded).evolving())
    note(*loaded.notes, *ignored_keys(loaded, evolving))
    if as_json:
        paths = {"files": list(map(str, run.files)), "kept": list(map(str, run.kept))}
        print_json(asdict(run) | paths)
        return
    resumed = f", resumed from {run.resumed_from:,}" if run.resumed_from else ""
    rows = [("ticks", f"{run.ticks:,}{resumed}")]
    if run.died_at:
        rows.append(("population", f"died out at tick {run.died_at:,}, with {run.births:,} born"))
    else:
        rows += [
            ("population", f"{run.population:,} alive, of {run.births:,} born"),
            ("size", f"{run.cells_per_organism:.1f} cells each"),
            ("lifespan", f"{run.lifespan:.1f} ticks"),
            ("genome", f"{run.genome_length:.1f} genes"),
        ]
    rows.append(("saved", f"{output}: {', '.join(path.name for path in run.files)}"))
    advice = "which you edited or this run reads; for a new one, rename it and run again"
    print_rows(rows + [("kept", f"{path}, {advice}") for path in run.kept])
