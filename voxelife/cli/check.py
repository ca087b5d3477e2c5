"""`voxelife check`."""

from pathlib import Path
from typing import Annotated

import typer

from voxelife.cli.common import JsonOption, print_json, print_rows
from voxelife.errors import InputError

NOT_A_SOLID = 1


def check(
    mesh: Annotated[Path, typer.Argument(help="An STL, OBJ or other mesh file, from any program.")],
    picture: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .png that marks the trouble spots."),
    ] = None,
    units: Annotated[str, typer.Option(help="Of the file: mm, cm, m, in or ft.")] = "mm",
    bed: Annotated[
        str | None,
        typer.Option(metavar="WxDxH", help="The printer's room; 220x220x250 mm if unset."),
    ] = None,
    overhang: Annotated[float, typer.Option(help="Degrees from the vertical that print.")] = 45,
    density: Annotated[float, typer.Option(help="Of the material, in g/cm³.")] = 1.24,
    quick: Annotated[bool, typer.Option("--quick", help="Judge only its validity.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Say whether a mesh is a valid solid, and how it would print. Status 1 means not valid."""
    from voxelife.analysis.printability import PrintReport
    from voxelife.analysis.trouble import trouble_model
    from voxelife.meshes.files import read_mesh
    from voxelife.meshes.solid import inspect_solid
    from voxelife.recipe import Recipe
    from voxelife_exporters.png import write_png
    from voxelife_exporters.staging import require_writable, staged

    recipe = Recipe.load(
        None, {"units": units, "print": {"bed": bed, "overhang": overhang, "density": density}}
    )
    if picture and (quick or picture.suffix.lower() != ".png"):
        raise InputError(
            f"cannot write {picture}: {'--quick makes no picture' if quick else 'use .png'}"
        )
    if picture:
        require_writable(picture)
    solid = read_mesh(mesh)
    report = None if quick else PrintReport.of(solid, recipe.print, recipe.units)
    verdict = report.solid if report else inspect_solid(solid)
    if picture and report:
        with staged(picture) as stand_in:
            write_png(trouble_model(solid, report, recipe.picture.view()), stand_in)
    if as_json:
        print_json({"file": str(mesh), **(report or verdict).as_dict()})
    else:
        print_rows(verdict.rows(recipe.units) + (report.rows() if report else []))
    if not verdict.valid:
        raise typer.Exit(NOT_A_SOLID)
