"""`voxelife run`: step a pattern and say what became of it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voxelife.apps.cli.common import JsonOption, print_json, print_rows
from voxelife.apps.cli.sketch import print_sketch
from voxelife.core.errors import InputError
from voxelife.core.notes import note, note_unused
from voxelife.core.wording import counted

if TYPE_CHECKING:
    from voxelife.core.pattern import Pattern
    from voxelife.engines.patterns.seed import Seed
    from voxelife.engines.running import Run, Tally

PatternArgument = Annotated[
    str,
    typer.Argument(
        help="A name such as acorn; a pattern file, an image or a CSV file; an apgcode; RLE; "
        "or soup."
    ),
]
RuleOption = Annotated[
    str | None, typer.Option(help="A rule such as B36/S23, in place of the pattern's own.")
]
SeedKeysOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Set a seed key, as in seed.image.size=64."),
]
RandomSeedOption = Annotated[int, typer.Option(min=0, metavar="N", help="For a random soup.")]


def run(
    pattern: PatternArgument,
    generations: Annotated[
        int, typer.Option("--generations", "-n", metavar="N", help="How many steps to take.")
    ] = 100,
    rule: RuleOption = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Save the last step as .rle, .cells or .png, or all as .gif or .webp.",
        ),
    ] = None,
    settings: SeedKeysOption = None,
    random_seed: RandomSeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Step a pattern and show what becomes of it, without building a model."""
    from voxelife.core.outputs import check_outputs
    from voxelife.engines.animation import SUFFIXES, last_to_show, save_run, summary_pattern
    from voxelife.engines.running import run_pattern

    source = seed_of(pattern, settings)
    outputs = check_outputs(*outputs or (), inputs=source.files(), suffixes=SUFFIXES)
    seed = load_seed(source, rule, random_seed)
    result = run_pattern(seed, rule, generations)
    save_run(seed, rule, result, outputs, source.files())

    if as_json:
        print_json({"rule": result.last.rule, "history": result.history})
        return
    print_sketch(summary_pattern(seed, result))
    print_rows(_summary(result, last_to_show(result)) + [("wrote", str(path)) for path in outputs])


def seed_of(pattern: str, settings: list[str] | None) -> "Seed":
    """Return the seed that the arguments describe."""
    from voxelife.core.options import Options
    from voxelife.core.unused_keys import ignored_keys
    from voxelife.engines.patterns.seed import Seed
    from voxelife.pipeline.overrides import combine_settings, nest_keys, parse_overrides

    class Keys(Options):
        seed: Seed

    keys = nest_keys(combine_settings({"seed.pattern": pattern}, parse_overrides(settings)))
    if others := keys.keys() - {"seed"}:
        raise InputError(f"here --set takes only keys that start with seed., not {min(others)}")
    given = Keys(**keys)
    note(*ignored_keys(given))
    return given.seed


def load_seed(seed: "Seed", rule: str | None, random_seed: int) -> "Pattern":
    """Return the seed's pattern. A soup's default size and density depend on the rule."""
    from voxelife.engines.running import load_pattern

    if not seed.has_soup:
        note_unused({"--random-seed": random_seed}, "the seed is not a soup")
    return load_pattern(seed, rule, random_seed)


def _summary(result: "Run", end: int) -> list[tuple[str, str]]:
    history = result.history
    populations = [tally["population"] for tally in history]
    peak = populations.index(max(populations))
    rows = [("rule", str(result.last.rule))]
    for generation in sorted({0, peak, end}):
        remark = ", the most it had" if 0 < generation == peak < end else ""
        rows.append((f"generation {generation:,}", _describe_size(history[generation]) + remark))
    return rows


def _describe_size(tally: "Tally") -> str:
    if tally["population"] == 0:
        return "nothing is alive"
    cells = counted(tally["population"], "cell")
    sides = [tally["width"], tally["height"], *([tally["depth"]] if "depth" in tally else [])]
    return f"{cells} in {' x '.join(f'{side:,}' for side in sides)}"
