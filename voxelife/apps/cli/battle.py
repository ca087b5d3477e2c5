"""`voxelife battle`: let SproutLife colonies compete."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from voxelife.apps.cli.common import JsonOption, SetOption, print_json, print_rows
from voxelife.core.notes import no_effect, note

MODEL_KEYS = ("engine.layers", "engine.from_tick")


def battle(
    genomes: Annotated[list[Path], typer.Argument(help="Two or more genome files.")],
    rounds: Annotated[
        int | None, typer.Option(help="By default 6 or more, so each colony hosts equally often.")
    ] = None,
    ticks: Annotated[int, typer.Option(help="The maximum length of a round.")] = 2000,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let SproutLife colonies compete on one board, and report the winner."""
    from voxelife.core.schema import dotted_path
    from voxelife.explore.evolution.battle import battle
    from voxelife.explore.evolution.evolve import sproutlife_of
    from voxelife.pipeline.overrides import parse_overrides, steps_set_by
    from voxelife.pipeline.recipe import Recipe

    overrides = parse_overrides(settings)
    recipe = Recipe.load(None, overrides, {"engine.kind": "sproutlife"})
    for key in map(dotted_path, steps_set_by(overrides)):
        if not key.startswith(("engine.", "random_seed")) or key in MODEL_KEYS:
            note(no_effect([key], "a battle builds no model"))
    result = battle(genomes, rounds, ticks, sproutlife_of(recipe), recipe.random_seed)
    names: dict[int | None, str] = dict(enumerate(map(str, genomes)))
    standings = list(zip(names.values(), result.wins, result.shares, strict=True))
    if as_json:
        colonies = [{"file": name, "wins": wins, "share": share} for name, wins, share in standings]
        details = [asdict(one) | {"winner": names.get(one.winner)} for one in result.rounds]
        print_json({"winner": names.get(result.winner), "colonies": colonies, "rounds": details})
        return
    rows = []
    for number, one in enumerate(result.rounds, 1):
        score = " to ".join(f"{cells:,}" for cells in one.cells)
        rules = {"mode": one.mode} | one.settings
        conditions = ", ".join(f"{key} = {json.dumps(value)}" for key, value in rules.items())
        outcome = f"{score} cells at tick {one.ticks:,}, with {conditions}"
        rows.append((f"round {number}", f"{names.get(one.winner, 'a draw')}: {outcome}"))
    for number, (name, wins, share) in enumerate(standings, 1):
        record = f"won {wins} of {len(result.rounds)}, with {share:.0%} of the cells"
        rows.append((f"colony {number}", f"{name} {record}"))
    rows.append(("winner", names.get(result.winner, "none: a draw")))
    if disputed := list(result.rounds[0].settings):
        turns = f"the files differ in {', '.join(disputed)}, and take turns to decide"
        rows.append(("note", f"{turns}; --set engine.{disputed[0]}=… uses one value in all rounds"))
    print_rows(rows)
