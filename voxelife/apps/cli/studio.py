"""`voxelife studio`: run the studio's server, and open its page."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from voxelife.apps.cli.common import PortOption, RecipeArgument, SetOption, print_rows


def studio(
    recipe: RecipeArgument = None,
    port: PortOption = 5858,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    autosave: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            envvar="VOXELIFE_AUTOSAVE",
            help="Where designs are saved as you work. By default, in your user data folder.",
        ),
    ] = None,
    settings: SetOption = None,
) -> None:
    """Draw a seed in the browser, and watch it become a building."""
    import threading
    import webbrowser

    from platformdirs import user_data_path

    from voxelife.apps.server.middleware import listen
    from voxelife.core.path_sandbox import confined_to
    from voxelife.pipeline.overrides import parse_overrides
    from voxelife.pipeline.recipe import Recipe

    folder, first = Path.cwd(), None
    autosave = (autosave or user_data_path("voxelife", appauthor=False) / "autosave").absolute()
    if recipe or settings:
        with confined_to(folder):
            first = Recipe.load(recipe, parse_overrides(settings))
    with listen(port) as listener, suppress(KeyboardInterrupt):
        from voxelife.apps.studio.server import serve

        address = "http://{}:{}".format(*listener.getsockname())
        folders = [("Reads files in", str(folder)), ("Autosaves in", str(autosave))]
        print_rows([("Studio", address), *folders, ("To stop", "Ctrl+C")])
        if browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve(listener, folder, autosave, first)
