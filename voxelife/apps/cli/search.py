"""`voxelife search`: find good and varied designs."""

from pathlib import Path
from typing import Annotated

import typer

from voxelife.apps.cli import batch
from voxelife.apps.cli.common import (
    JsonOption,
    RecipeArgument,
    SetOption,
    print_json,
    print_rows,
    printable,
)


def search(
    recipe: RecipeArgument = None,
    output: batch.FolderOption = Path("search"),
    vary: batch.VaryOption = None,
    limits: Annotated[
        list[str] | None,
        typer.Option(
            "--limit", metavar="FIGURE=RANGE", help="A limit, as in pieces=1 or porosity=0.5..0.8."
        ),
    ] = None,
    goals: Annotated[
        list[str] | None,
        typer.Option("--goal", metavar="FIGURE=AIM", help="A goal: max, min or a number."),
    ] = None,
    budget: Annotated[int | None, typer.Option(help="How many candidates to grow.")] = None,
    keep: Annotated[int | None, typer.Option(help="How many designs to export.")] = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Try every combination; by default, every rule.")
    ] = False,
    settings: SetOption = None,
    formats: batch.FormatOption = None,
    figures: batch.FigureOption = None,
    jobs: batch.JobsOption = None,
    scheduler: batch.SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find good and varied designs. Flags add to the recipe's search table."""
    from voxelife.explore.search.run import search
    from voxelife.pipeline.overrides import parse_overrides
    from voxelife.pipeline.recipe import Recipe

    tables = {
        "vary": batch.parse_vary(vary),
        "limits": parse_overrides(limits),
        "goals": parse_overrides(goals),
    }
    flags = {f"{part}.{key}": v for part, table in tables.items() for key, v in table.items()}
    flags |= {"budget": budget, "keep": keep, "exhaustive": exhaustive or None}
    given = {f"search.{key}": value for key, value in flags.items() if value is not None}
    finds = search(
        recipe or Recipe(),
        output,
        settings=parse_overrides(settings) | given,
        formats=formats or "stl",
        figures=figures or (),
        jobs=jobs,
        scheduler=scheduler,
    )
    if as_json:
        print_json(finds.as_dict())
    else:
        tallies = [
            ("Limit", f"{t.limit.name} {t.limit.wanted}: {t.failed:,} of {t.tried:,} failed")
            for t in finds.tallies
        ]
        tried = ("Tried", f"{finds.tried:,}, of which {finds.passed:,} met the limits")
        if len(finds.failed) < len(finds.rows):
            made = batch.summary_rows(finds)
        else:
            made = [
                *batch.failure_rows(finds),
                ("Made", "nothing; any earlier finds are as they were"),
            ]
        if finds.earlier:
            made.append(("Earlier", f"the finds of the last search are now in {finds.earlier}"))
        print_rows([tried, *tallies, *made])
    if finds.verdict:
        typer.echo(printable(finds.verdict), err=True)
    if finds.verdict or finds.failed:
        raise typer.Exit(batch.SOME_FAILED)
