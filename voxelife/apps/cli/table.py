"""`voxelife table`: list the named housing rules, or print the table of one."""

from typing import Annotated

import typer

from voxelife.apps.cli.common import print_rows
from voxelife.core.errors import InputError, suggestion_or_choices


def table(
    name: Annotated[str | None, typer.Argument(help="A housing rule, such as hill.")] = None,
) -> None:
    """List the housing rules, or print one as a table to copy into a recipe and edit."""
    from voxelife.housing.rules.table import RULE_NAMES, table_text

    if name is None:
        print_rows([(x, table_text(x).splitlines()[0].lstrip("# ")) for x in RULE_NAMES])
    elif (name := name.strip().lower()) in RULE_NAMES:
        typer.echo(table_text(name), nl=False)
    else:
        hint = suggestion_or_choices(name, RULE_NAMES)
        raise InputError(f"there is no housing rule named {name[:40]!r}{hint}")
