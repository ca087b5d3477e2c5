"""`voxelife build`: grow a design, export it and print its report."""

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voxelife.apps.cli.common import (
    FormOption,
    JsonOption,
    LayersOption,
    LookOption,
    PatternOption,
    RecipeArgument,
    RuleOption,
    SetOption,
    overrides_of,
    print_json,
    print_rows,
)
from voxelife.core.notes import NoteWarning, collecting_notes
from voxelife_exporters.formats import WRITERS
from voxelife_exporters.runtime.progress import task

if TYPE_CHECKING:
    from voxelife.forms.structure.analysis import Analysis
    from voxelife.pipeline.design import Design
    from voxelife.pipeline.recipe import Recipe

MAX_MEASURED_BY_DEFAULT = 300_000  # cells


def build(
    recipe: RecipeArgument = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help=f"A file to write: {', '.join(WRITERS)}, .npz or .toml. Repeat it for more. "
            "Only housing and trusses have .ifc, and only housing and kits have .html. "
            "A word before the suffix picks a view. Drawings: NAME.plans.svg, .sections.svg, "
            ".elevation.svg, .axon.svg. Printing: NAME.parts.stl, .trouble.png. "
            "Animations: NAME.growth.gif, .turn.gif.",
        ),
    ] = None,
    pattern: PatternOption = None,
    look: LookOption = None,
    rule: RuleOption = None,
    layers: LayersOption = None,
    form: FormOption = None,
    settings: SetOption = None,
    measures: Annotated[
        bool | None,
        typer.Option(
            help="Measure the stack. By default, up to 300,000 cells.", show_default=False
        ),
    ] = None,
    print_report: Annotated[
        bool, typer.Option("--print-report", help="Report whether it can be 3D printed.")
    ] = False,
    structure: Annotated[
        bool | None,
        typer.Option(
            help="Check a truss's strength. By default, if the recipe has structure keys.",
            show_default=False,
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Grow a solid and export it. Flags override the recipe."""
    from voxelife.core.outputs import check_outputs
    from voxelife.pipeline.build import build as build_design
    from voxelife.pipeline.output_keys import (
        for_outputs,
        notes_on_outputs,
        uses_of,
        without_unused_colours,
    )
    from voxelife.pipeline.output_names import name_notes, view_in
    from voxelife.pipeline.recipe import Recipe

    with collecting_notes() as notes:
        overrides = overrides_of(settings, pattern, rule, layers, form, look)
    loaded = Recipe.load(recipe, ({"structure": {}} if structure else {}) | overrides)
    outputs = check_outputs(*outputs or (), inputs=loaded.inputs())
    for path in outputs:
        view_in(path)  # refuse a misspelt view name before building
    uses = [*uses_of(outputs), *["print_report"] * print_report]
    if ".toml" not in uses:  # a saved recipe keeps every key for later
        notes += notes_on_outputs(loaded, overrides, uses)
    is_only_field = {*uses} == {".png", ".field"} and len(outputs) == 1
    may_skip_growth = is_only_field and not (as_json or measures or structure)
    if may_skip_growth and _wrote_density_picture(loaded, outputs[0], notes):
        return
    needed = without_unused_colours(for_outputs(loaded, uses), uses)
    built = build_design(needed.with_notes([*loaded.notes, *notes]))
    with task("Checking the model"):
        built = built.with_notes([*name_notes(outputs, built.model), *built.notes_for(*outputs)])
    with warnings.catch_warnings(action="ignore", category=NoteWarning):
        paths = built.save(*outputs)
    built = built.with_summaries_for(uses)
    analysis = built.structure if loaded.structure and structure is not False else None
    sheets = built.sheets if ".sheets" in uses else None
    if as_json:
        values = _values(built, measures, print_report, analysis)
        values |= {"sheets": sheets.as_dict()} if sheets else {}
        print_json(values | {"files": [str(path) for path in paths]})
        return
    rows = _rows(built, measures, print_report, analysis)
    if any(view_in(path, built.model) == "parts" for path in outputs):
        of_parts = dict(built.parts.rows())  # whether the whole fits the bed no longer matters
        rows = [*(row for row in rows if row[0] not in of_parts), *of_parts.items()]
    if sheets:
        rows.append(sheets.row())
    print_rows(rows + (_written(paths) or [("Wrote", "nothing; add -o model.stl to export")]))


def _wrote_density_picture(recipe: "Recipe", path: Path, notes: list[str]) -> bool:
    """Write the picture of a steered recipe's density, which needs no growth, if it has one."""
    from voxelife.core.outputs import write_all
    from voxelife.pipeline.field_picture import density_model

    with collecting_notes() as more:
        model = density_model(recipe, path.parent)
    if model:
        write_all([path], lambda file, _: WRITERS[".png"](model, file), recipe.inputs())
        print_rows([("Note", text) for text in (*recipe.notes, *notes, *more)] + _written([path]))
    return model is not None


def _is_measured(built: "Design", measures: bool | None) -> bool:
    return len(built.stack) <= MAX_MEASURED_BY_DEFAULT if measures is None else measures


def _values(
    built: "Design", measures: bool | None, print_report: bool, analysis: "Analysis | None"
) -> dict[str, object]:
    values = built.report.as_dict()
    values["measures"] = asdict(built.measures) if _is_measured(built, measures) else None
    if print_report:
        values["print"] = built.print_report.as_dict()
    if analysis:
        with task("Checking the truss"):
            values["structure"] = analysis.as_dict()
    return values


def _rows(
    built: "Design", measures: bool | None, print_report: bool, analysis: "Analysis | None"
) -> list[tuple[str, str]]:
    rows, recipe = built.report.rows(), built.recipe
    if _is_measured(built, measures):
        # A building's floors are not generations, so they have no fate.
        measured = built.measures.rows(fate=not recipe.engine.has_site)
        # A screen is tied into one piece, whatever its cells do.
        rows += measured[-1:] if recipe.form.is_plate and not measures else measured
    if analysis:
        from voxelife.forms.structure.summary import structure_rows

        with task("Checking the truss"):
            rows += structure_rows(analysis)
    return rows + (built.print_report.rows() if print_report else [])


def _written(paths: list[Path]) -> list[tuple[str, str]]:
    from rich.filesize import decimal

    return [("Wrote", f"{path} ({decimal(path.stat().st_size)})") for path in paths]
