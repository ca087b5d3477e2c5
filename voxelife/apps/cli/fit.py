"""`voxelife fit`: find the rule and the seed that regrow a building."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from voxelife.apps.cli.common import FileUnitsOption, JsonOption, print_json, print_rows
from voxelife.core.notes import note_unused
from voxelife.core.wording import counted, lengths

if TYPE_CHECKING:
    from voxelife.explore.fit.run import Fit, Match

TIES_SHOWN = 8
VERDICTS = {
    "exact": "exact: the match is the building, cell for cell",
    "good": "good: the match regrows most of the building",
    "partial": "partial: the match regrows some of the building",
    "rule only": "rule only: the layers follow this rule, but no seed was found that regrows them",
    "poor": "poor: no rule does much better than chance",
}


def fit(
    target: Annotated[
        Path,
        typer.Argument(
            help="A closed mesh, an .npz or .vox, or a height map: an image or CSV grid."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="A folder for the match and the differences."
        ),
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", metavar="SUFFIX", help="What to export. By default, obj."),
    ] = None,
    ruin: Annotated[
        bool, typer.Option("--ruin", help="The building has missing parts; propose them.")
    ] = False,
    unknown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An .npz that marks unsurveyed cells.")
    ] = None,
    layers: Annotated[int | None, typer.Option(help="How many layers to regrow.")] = None,
    cell: Annotated[
        float | None,
        typer.Option(
            help="A cell's size in the mesh's units, or a layer's height in the map's. By default, "
            "that of its blocks or terraces, if it has any."
        ),
    ] = None,
    across: Annotated[
        int | None, typer.Option(help="Cells along the longer side of a mesh's or map's plan.")
    ] = None,
    up: Annotated[
        Literal["y", "z"] | None,
        typer.Option(help="A mesh's upward axis. By default z, but y in .glb."),
    ] = None,
    file_units: FileUnitsOption = None,
    boundary: Annotated[
        Literal["infinite", "dead", "wrap"] | None,
        typer.Option(help="The board that it grew on. By default, whichever fits best."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the rules and the seed that best regrow a building, or restore a ruin."""
    from voxelife.explore.batch.run import checked_formats
    from voxelife.explore.fit.exports import require_room
    from voxelife.explore.fit.run import fit

    suffixes = checked_formats(formats or "obj")
    if output:
        require_room(output, suffixes, filter(None, (target, unknown)))
    else:
        note_unused({"--format": formats}, "there is no -o DIR to export to")
    found = fit(
        target,
        unknown=unknown,
        ruin=ruin,
        layers=layers,
        boundary=boundary,
        cell=cell,
        across=across,
        up=up,
        file_units=file_units,
    )
    files = found.save(output, suffixes) if output else []
    if as_json:
        print_json(found.as_dict() | {"files": [str(file) for file in files]})
        return
    names = ", ".join(file.name for file in files)
    wrote = f"{output}: {names}" if files else "nothing; add -o DIR to export"
    is_damaged = found.verdict in ("good", "partial") and not ruin
    hint = [("Note", "if parts of it are lost, add --ruin")] * is_damaged
    print_rows([*_rows(found), *hint, ("Wrote", wrote)])


def _rows(found: "Fit") -> list[tuple[str, str]]:
    if found.verdict == "poor":
        return [
            ("Fit", VERDICTS["poor"]),
            ("Score", f"{found.ties[0].score:.3f}; skill {found.skill:.3f}"),
        ]
    (best, *ties), regrowth = found.ties, found.regrowth
    listed = ", ".join(map(_rule_name, ties[:TIES_SHOWN]))
    more = f", and {len(ties) - TIES_SHOWN:,} more; --json lists all" * (len(ties) > TIES_SHOWN)
    parts = ", ".join(f"{int(cells.sum()):,} {name}" for name, cells in regrowth.parts.items())
    rows = [
        ("Fit", VERDICTS[found.verdict]),
        ("Rule", _rule_name(best)),
        ("Score", f"{best.score:.3f}; overlap {found.overlap:.3f}, skill {found.skill:.3f}"),
        ("Ties", listed + more),
        ("Undecided", " ".join(found.undecided)),
        *(("Next", f"{_rule_name(m)}: {m.score:.3f}") for m in found.matches[len(ties) + 1 :][:3]),
        ("Seed", f"{found.seed}; the board is {regrowth.boundary}"),
        ("Cells", f"{parts}, in {counted(len(regrowth.match), 'layer')}"),
        ("Cell", lengths(regrowth.target.cell or (), "")),
        ("Note", "" if found.exhaustive else "only the rules nearest to the best were tried"),
    ]
    return [row for row in rows if row[1]]


def _rule_name(match: "Match") -> str:
    return match.rule if match.code is None else f"{match.rule} (code {match.code})"
