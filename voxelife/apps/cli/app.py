"""The `voxelife` command. Commands import the library when they run, so `--help` is quick."""

import signal
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from voxelife.apps.cli.common import printable, printing_notes
from voxelife.apps.cli.expansion import expand_path
from voxelife.apps.cli.progress_bars import progress_bars
from voxelife.core.errors import InputError, NotARecipeError, NoWindowError, cause_of

WITH_REPORT = ("build", "view", "studio", "hops")  # their notes are in the design's report
COMMANDS = (
    *WITH_REPORT,
    *("definitions", "looks", "table", "run", "identify", "patterns", "check"),
    *("evolve", "battle", "batch", "search", "fit"),
)
REFUSED, INTERRUPTED = 2, 130
RESUMABLE = ("batch", "search", "evolve")
# The library's messages do not mention flags, so these hints are appended to them.
HINTS: dict[type, str] = {
    NotARecipeError: " (use --pattern)",
    NoWindowError: " (build with -o view.png)",
}


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_flags(super().get_params(ctx))


def _with_plain_flags(parameters: list[Any]) -> list[Any]:
    """Keep the help from showing `<bool>` after a flag, which takes no value."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"voxelife {version('voxelife')}")
        raise typer.Exit


def voxelife(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Grow architecture from cellular automata: any pattern, any rule, a valid solid."""


def make_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Return the command line with these commands. Each is the function of its module's name."""
    app = typer.Typer(
        cls=_Group, callback=voxelife, add_completion=False, pretty_exceptions_enable=False
    )
    for name in names:
        command = resolve_name(f"voxelife.apps.cli.{name}:{name}")
        app.command(cls=_Command)(command if name in WITH_REPORT else printing_notes(command))
    return app


def main() -> None:
    """Run the command line. Refused input ends in one line on standard error and status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows log file has a narrow code page
    # Treat termination signals like Ctrl+C, so that no half-written file is left.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if (stop := getattr(signal, name, None)) and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    arguments = sys.argv[1:] or ["--help"]
    if sys.platform == "win32":
        arguments = [path for word in arguments for path in expand_path(word)]
    app = make_app(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
    try:
        with progress_bars():
            status = app(arguments, standalone_mode=False) or 0
    except (InputError, OSError, MemoryError, typer.TyperException) as error:
        cause = (
            error.format_message() if isinstance(error, typer.TyperException) else cause_of(error)
        )
        typer.echo(f"error: {printable(cause or '')}{HINTS.get(type(error), '')}", err=True)
        status = REFUSED
    if status == INTERRUPTED:
        advice = (
            "the same command resumes" if arguments[0] in RESUMABLE else "no file is half-written"
        )
        typer.echo(f"interrupted; {advice}", err=True)
    sys.exit(status)
