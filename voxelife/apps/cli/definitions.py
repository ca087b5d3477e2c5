"""`voxelife definitions`: write the example definitions for Grasshopper."""

from pathlib import Path
from typing import Annotated

import typer

from voxelife.apps.cli.common import HOPS_PORT, print_rows


def definitions(
    folder: Annotated[Path, typer.Argument(help="It is made if need be.")] = Path("grasshopper"),
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port of voxelife hops.")
    ] = HOPS_PORT,
) -> None:
    """Write example definitions for Grasshopper, and the script component, to a folder."""
    from voxelife.apps.grasshopper.definitions.folder import write_definitions

    written = write_definitions(folder, port)
    print_rows([("Wrote", str(path)) for path in written])
    server = "voxelife hops" + (f" --port {port}" if port != HOPS_PORT else "")
    typer.echo(f"\nRun `{server}`, and then open {written[0].name} in Grasshopper.")
