"""Options and output that the commands share."""

import errno
import json
import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, ParamSpec

import typer

from voxelife.core.notes import collecting_notes
from voxelife.forms.kinds import FORMS

Arguments = ParamSpec("Arguments")

HOPS_PORT = 5757

RecipeArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="[RECIPE]",
        help="A recipe: TOML, or a .3dm, .obj or .png export.",
        show_default=False,
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Set any recipe key, as in form.detail=2. KEY=none unsets an optional key.",
    ),
]
PatternOption = Annotated[
    str | None, typer.Option(help="The seed: a name such as acorn, a file, RLE, or soup.")
]
RuleOption = Annotated[str | None, typer.Option(help="The rule, as in B36/S23.")]
LookOption = Annotated[
    str | None, typer.Option(help="A named texture, such as lace. The looks command lists them.")
]
LayersOption = Annotated[int | None, typer.Option(help="The height, in layers.")]
FormOption = Annotated[str | None, typer.Option(metavar="KIND", help=f"One of {', '.join(FORMS)}.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 picks any free port.")]
FileUnitsOption = Annotated[
    str | None,
    typer.Option(metavar="UNIT", help="The unit of a mesh that declares none, or a wrong one."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON value.")]


def overrides_of(
    settings: list[str] | None,
    pattern: str | None,
    rule: str | None,
    layers: int | None,
    form: str | None,
    look: str | None,
) -> dict[str, object]:
    """Return the recipe keys given by --set and the flags. Flags take priority."""
    from voxelife.pipeline.overrides import combine_settings, parse_overrides

    flags = {
        "seed.pattern": pattern,
        "engine.rule": rule,
        "engine.layers": layers,
        "form.kind": form,
        "engine.look": look,
    }
    return combine_settings(
        parse_overrides(settings), {k: v for k, v in flags.items() if v is not None}
    )


def printing_notes(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Wrap `command`, so that its notes are printed on standard error when it ends."""

    @wraps(command)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        status = 0
        with collecting_notes() as notes:
            try:
                command(*args, **kwargs)
            except typer.Exit as end:
                status = end.exit_code
        for text in notes:
            typer.echo(f"note: {printable(text)}", err=True)
        raise typer.Exit(status)

    return wrapper


def print_json(value: object) -> None:
    _print_line(json.dumps(value))


def print_rows(rows: list[tuple[str, str]]) -> None:
    """Print labels and values in two columns. Values are plain text, never markup."""
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        _print_line(f"{typer.style(label.ljust(width), dim=True)}  {printable(value)}")


def _print_line(line: str) -> None:
    """Print a line. A closed pipe, as with `head`, changes neither the work nor the status."""
    try:
        typer.echo(line)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports it as EINVAL
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def printable(text: str) -> str:
    """Return `text` on one line, with spaces in place of control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
