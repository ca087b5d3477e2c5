"""`voxelife hops`: run the server for Grasshopper."""

from contextlib import suppress
from pathlib import Path
from threading import Thread

import typer

from voxelife.apps.cli.common import HOPS_PORT, PortOption, print_rows


def hops(port: PortOption = HOPS_PORT) -> None:
    """Serve components to Grasshopper's Hops plugin, on this machine only."""
    from voxelife.apps.grasshopper.server import COMPONENTS, application
    from voxelife.apps.server.middleware import listen, run_server

    with listen(port) as listener, suppress(KeyboardInterrupt):
        address = "http://{}:{}".format(*listener.getsockname())
        rows = [(f"{address}/{name}", each.description) for name, each in COMPONENTS.items()]
        print_rows([*rows, ("Reads files in", str(Path.cwd()))])
        typer.echo("Set one of these as the path of a Hops component. Ctrl+C stops the server.")
        Thread(target=_warm_up, daemon=True).start()
        run_server(listener, application(Path.cwd()))


def _warm_up() -> None:
    from voxelife.apps.grasshopper.warm_up import warm_up

    warm_up()
    print_rows([("Ready", "SproutLife, steering and attractors are compiled.")])
