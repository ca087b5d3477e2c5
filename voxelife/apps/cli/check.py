"""`voxelife check`: test whether a mesh is a valid solid, and how it would print."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voxelife.apps.cli.common import FileUnitsOption, JsonOption, print_json, print_rows
from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect
from voxelife_exporters.runtime.progress import task

if TYPE_CHECKING:
    from voxelife.fabrication.printability import PrintReport
    from voxelife_exporters.model.mesh import Mesh

NOT_A_SOLID = 1


def check(
    mesh: Annotated[Path, typer.Argument(help="An STL, OBJ or other mesh file, from any program.")],
    picture: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .png that marks the trouble spots."),
    ] = None,
    units: Annotated[
        str | None,
        typer.Option(help="mm, cm, m, in or ft. By default the file's own units, or else mm."),
    ] = None,
    file_units: FileUnitsOption = None,
    bed: Annotated[
        str | None,
        typer.Option(
            metavar="WxDxH",
            help="The build volume, in mm or in --units. By default, 220x220x250 mm.",
        ),
    ] = None,
    overhang: Annotated[float, typer.Option(help="The limit, in degrees from vertical.")] = 45,
    density: Annotated[float, typer.Option(help="The material's density, in g/cm³.")] = 1.24,
    quick: Annotated[bool, typer.Option("--quick", help="Check only validity.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check whether a mesh is a valid solid, and how it would print. Status 1 means not valid."""
    from voxelife.core.outputs import check_outputs
    from voxelife.core.units import checked_units
    from voxelife.fabrication.printability import PrintReport
    from voxelife.fabrication.printer import Printer, PrinterInUnits
    from voxelife.geometry.meshes.export_noise import without_export_noise
    from voxelife.geometry.meshes.files import WITH_UNITS, read_mesh_file
    from voxelife.geometry.meshes.validity import Validity, inspect_solid
    from voxelife_exporters.model.mesh import Mesh

    printer = {"bed": bed, "overhang": overhang, "density": density}
    setup = PrinterInUnits(units=units or "mm", print=printer)
    if picture and (quick or picture.suffix.lower() != ".png"):
        raise InputError(
            f"cannot write {picture}: {'--quick makes no picture' if quick else 'use .png'}"
        )
    if picture:
        check_outputs(picture, inputs=[mesh])
    file, notes = read_mesh_file(mesh, file_units=checked_units(file_units)), []
    unused = [f"--{key}" for key, value in setup.print if value != getattr(Printer(), key)]
    if quick and unused:
        notes.append(no_effect(unused, "--quick judges only validity"))
    if units is None and file.units:
        setup = setup.replace(units=file.units, print=setup.print.with_bed_from_mm(file.units))
    elif file.units not in (None, setup.units) and not (
        file_units or mesh.suffix.lower() in WITH_UNITS
    ):
        notes.append(f"the file says that it is in {file.units}; it was read as {setup.units}")
        file = replace(file, units=setup.units)

    def judge(solid: Mesh) -> tuple[PrintReport | None, Validity]:
        report = None if quick else PrintReport.of(solid, setup.print, setup.units)
        return report, report.solid if report else inspect_solid(solid)

    with task(f"Checking {mesh.name}"):
        solid = file.mesh(setup.units)
        del file  # its corners take more memory than the mesh
        report, verdict = judge(solid)
        if verdict.open_edges or verdict.flat_triangles:
            solid, changes = without_export_noise(solid)
            if changes:
                notes += changes
                report, verdict = judge(solid)
    if picture and report:
        _save_picture(picture, solid, report, source=mesh)
    if as_json:
        values = (report or verdict).as_dict()
        print_json({"file": str(mesh), "units": setup.units, **values, "notes": notes})
    else:
        rows = verdict.rows(setup.units) + (report.rows() if report else [])
        print_rows(rows + [("Note", note) for note in notes])
    if not verdict.valid:
        raise typer.Exit(NOT_A_SOLID)


def _save_picture(path: Path, solid: "Mesh", report: "PrintReport", source: Path) -> None:
    from voxelife.core.outputs import write_all
    from voxelife.fabrication.trouble_spots import trouble_model
    from voxelife.pipeline.picture_options import Picture
    from voxelife_exporters.formats.png import write_png

    with task("Marking the trouble spots"):
        model = trouble_model(solid, report, Picture().view())
    write_all([path], lambda temporary, _: write_png(model, temporary), [source])
