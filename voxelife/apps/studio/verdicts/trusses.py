"""Checks of a truss: whether it carries its loads, and whether it can be put together."""

import numpy as np

from voxelife.apps.studio.verdicts.solids import is_printed
from voxelife.apps.studio.verdicts.verdict import Fix, Highlights, Remedy, Verdict, resizing
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.wording import counted, lengths, significant
from voxelife.forms.structure.summary import DISCLAIMER, structure_rows, three_digits
from voxelife.pipeline.design import Design
from voxelife_exporters.model import MILLIMETRES

# Common circular hollow sections and rods, in millimetres.
TUBES = [
    *[(21.3, 2), (26.9, 2.6), (33.7, 2.6), (42.4, 3.2), (48.3, 4), (60.3, 4), (76.1, 5)],
    *[(88.9, 6.3), (114.3, 6.3), (139.7, 8), (168.3, 10), (219.1, 12.5), (273, 16), (323.9, 20)],
    *[(406.4, 25), (508, 30), (711, 40)],
]
RODS = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 30, 40, 50, 60, 80, 100, 140, 200, 280, 340]
SHARES = 0.8, 0.6, 0.45, 0.3, 0.2, 0.1  # of its size or its layers, to try in turn
WIDEST = 0.5  # of a cell


def check_loads(design: Design) -> Verdict | None:
    if not (analysis := design.structure):
        return None
    truss, structure, use = analysis.truss, analysis.structure, analysis.frame.utilisation
    rows = tuple(row for row in structure_rows(analysis) if row[0] not in ("Note", "Verdict"))
    material = "your own material" if structure.is_altered else structure.material_name
    load = f"in {material}, under its weight" + " and its roof" * bool(structure.roof_load)
    load += " and wind" * bool(structure.side_load)
    if not (failing := ~(use <= 1)).any():
        detail = f"The worst bar uses {use.max():.0%} of its strength, {load}. {DISCLAIMER}."
        return Verdict(
            "good", "Strong enough" if is_printed(design) else "Stands", detail, rows=rows
        )
    marks = Highlights(
        bars=truss.nodes[truss.bars[failing]], radius=float(truss.radii[failing].max())
    )
    sized = {"structure.sizes": _stock(design), "form.radius_by": "none", "form.end_radius": None}
    fixed = {"structure.supports": "fixed"}
    if analysis.falling_bars:
        held = fixed | {"repair.floating": "link"}
        changes = [
            Remedy("Its feet are now clamped, and loose pieces linked.", held),
            Remedy("Its feet are now clamped, and its bars sized for their loads.", held | sized),
        ]
        bars = counted(analysis.falling_bars, "bar")
        detail = f"Nothing holds up {bars}: they have no feet, or only hinged feet in a line."
        return Verdict("bad", "Falls", detail, marks, (Fix("Hold it up", changes),), rows)
    stiff = sized | fixed | {"structure.stiffen": True}
    changes = [
        Remedy("Each bar is now the lightest size that carries its load.", sized),
        Remedy("It now has stronger bars, more braces and clamped feet.", stiff),
    ]
    return Verdict(
        "bad",
        f"{counted(int(failing.sum()), 'bar')} overloaded",
        f"The worst has {three_digits(use.max())} times the load that it can carry, {load}.",
        marks,
        (Fix("Strengthen the bars", changes), *_reductions(design)),
        rows,
    )


def check_crossings(design: Design) -> Verdict | None:
    """Check that no two bars pass through each other. In a print they would only merge."""
    if not (analysis := design.structure) or is_printed(design):
        return None
    if not analysis.crossings:
        return Verdict("good", "No bars cross", "Bars meet only at their joints.")
    untangled: dict[str, object] = {"structure.untangle": True}
    changes = [
        Remedy("The longer bar of each pair is left out.", untangled),
        Remedy("Only the shorter bars are kept.", untangled | {"form.links": "lean"}),
    ]
    detail = f"{counted(analysis.crossings, 'pair')} of bars would pass through each other."
    fixes = (Fix("Untangle them", changes),)
    return Verdict("warning", "Bars cross", detail, Highlights(dots=analysis.crossed[1]), fixes)


def check_hubs(design: Design) -> Verdict | None:
    if not (kit := design.kit):
        return None
    bed = lengths(kit.bed, kit.units)
    try:
        _ = kit.plates if design.recipe.print.bed else None  # else the bed was chosen to suit
    except InputError as error:
        return Verdict("bad", "Hubs too large for the bed", f"{str(error).capitalize()}.")
    return Verdict("good", "Hubs fit the bed", f"Its {kit.hubs:,} hubs print on a bed of {bed}.")


def _reductions(design: Design) -> tuple[Fix, ...]:
    """Return a fix that keeps the bars: fewer layers of a column, or else a smaller size."""
    recipe, layers = design.recipe, value_at(design.recipe, "engine.layers")
    is_shaped = value_at(recipe, "engine.loft") or value_at(recipe, "engine.envelope")
    if not (layers and recipe.placement.has_level_layers) or is_shaped:
        return resizing(design, "Make it smaller", SHARES)
    same = {"placement.cell": recipe.placement.cell, "placement.height": None}
    fewer = dict.fromkeys(max(round(layers * share), 2) for share in SHARES)
    changes = [Remedy(f"It now has {n} layers.", same | {"engine.layers": n}) for n in fewer]
    return (Fix("Make it lower", changes),)


def _stock(design: Design) -> list[list[float]]:
    """Return the sizes to choose from: from about the thinnest bar to the widest that fits."""
    assert design.structure
    truss, unit = design.structure.truss, MILLIMETRES[design.recipe.units]
    thinnest, widest = 2 * truss.radii.min() * unit, WIDEST * min(design.report.cell) * unit
    is_solid = design.structure.structure.material_name in ("timber", "pla") or widest < TUBES[2][0]
    rods = [(rod, rod / 2) for rod in RODS if is_solid or rod > widest / 2]  # for the worst bars
    stock = np.array(rods if is_solid else TUBES + rods)
    stock = stock[stock[:, 0] <= widest]
    stock = stock[stock[:, 0] >= min(0.99 * thinnest, widest / 4)]
    sizes = [[significant(size / unit, 4) for size in tube] for tube in stock]
    return [[outside, min(wall, outside / 2)] for outside, wall in sizes]  # a rod may round up
