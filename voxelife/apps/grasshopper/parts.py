"""The components that end a chain: /recipe/build, and the cells, bars, panels and flats."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.apps.grasshopper import wire
from voxelife.apps.grasshopper.building import build_preview
from voxelife.apps.grasshopper.component import Component, InputValues, Output, Outputs
from voxelife.apps.grasshopper.pending import RECIPE, PendingRecipe
from voxelife.apps.grasshopper.recipe_lines import recipe_lines
from voxelife.apps.grasshopper.results import (
    CURVES,
    MESH,
    MESH_LIMIT,
    NAMES,
    REPORT,
    VERDICT,
    cell_centres,
    line_items,
    mesh_item,
    model_results,
    report_lines,
    require_item_limit,
    structure_results,
)
from voxelife.apps.grasshopper.space import DocumentSpace
from voxelife.core.attachment import find_attachment
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import collecting_notes
from voxelife.forms.screen.panel_schedule import PanelSchedule
from voxelife.pipeline.design import Design
from voxelife_exporters.model import Columns, ModelLayer

GAP = 0.1  # between panels that are laid flat, as a share of the largest

# The last design, by its pending recipe, so that its parts need no second build
_last: dict[str, Design] = {}


class TableOutput(NamedTuple):
    """An output that has a value for each part, from one column of the design's table."""

    output: Output
    column: str
    is_length: bool = False


def _column(
    name: str, kind: wire.ParamType, description: str, column: str = "", *, is_length: bool = False
) -> TableOutput:
    return TableOutput(Output(name, kind, description), column or name.lower(), is_length)


def _design(pending: PendingRecipe) -> Design:
    if (design := _last.get(text := pending.text())) is None:
        _last.clear()
        with collecting_notes() as notes:
            recipe = pending.recipe()
            design = build_preview(recipe)
        design = design.with_notes(notes)
        if not design.inputs:  # a file may have changed by the next request
            _last[text] = design
    return design


def _solve(
    outputs_of: Callable[[Design, DocumentSpace], Outputs],
    component: Component,
    given: InputValues,
    unit: str | None,
) -> Outputs:
    design = _design(PendingRecipe.given(given, unit))
    outputs = outputs_of(design, DocumentSpace.of(None, unit, design.model.units))
    return {REPORT.name: report_lines(design), **outputs}


def _end(
    description: str,
    icon: str,
    outputs: tuple[Output | TableOutput, ...],
    outputs_of: Callable[[Design, DocumentSpace], Outputs],
) -> Component:
    plain = tuple(each.output if isinstance(each, TableOutput) else each for each in outputs)
    solver = partial(_solve, outputs_of)
    return Component(description, (RECIPE,), plain, solver, icon, takes_lists=True)


def _trees(
    branches: NDArray[np.integer],
    geometry: Mapping[str, wire.Branch],
    columns: tuple[TableOutput, ...],
    table: Columns,
    space: DocumentSpace,
) -> Outputs:
    """Return trees of one shape, in which `branches` gives each part's branch."""
    encoders: dict[str, Callable[[Any], wire.Branch]] = {
        "Integer": wire.integers,
        "Number": wire.numbers,
        "Text": lambda values: wire.texts(map(str, values)),
    }
    items = dict(geometry)
    for output, column, is_length in columns:
        values = table[column] * space.scale if is_length else table[column]
        items[output.name] = encoders[output.type](values)
    order = np.argsort(branches, kind="stable")
    numbers, starts = np.unique(branches[order], return_index=True)
    groups = dict(zip(numbers.tolist(), np.split(order, starts[1:]), strict=True))
    return {
        name: {(number,): [every[n] for n in rows.tolist()] for number, rows in groups.items()}
        for name, every in items.items()
    }


def _objects(
    design: Design, layer: ModelLayer, space: DocumentSpace
) -> list[tuple[Any, wire.Item]]:
    """Return the data and the mesh of each named object in a layer."""
    require_within(layer.triangles, *MESH_LIMIT)
    origin = np.array(design.model.origin)
    objects = layer.divider(layer.content) if layer.divider else ()
    return [
        (one.data, mesh_item(one.geometry, origin, space))
        for one in objects
        if not isinstance(one.geometry, np.ndarray)
    ]


def _build(design: Design, space: DocumentSpace) -> Outputs:
    lines = recipe_lines(design.recipe)
    require_item_limit(len(lines), "lines of a recipe")
    outputs = model_results(design, space) | {"Recipe": wire.texts(lines)}
    if design.truss is not None and not design.model.triangles:
        outputs[CURVES.name] = line_items(design, space)
    return outputs


BUILD = _end(
    "Build the recipe.",
    "build",
    (
        MESH,
        NAMES,
        CURVES._replace(description="Paths, family trees, or the bars of a truss with Solid off."),
        REPORT,
        Output("Recipe", "Text", "The lines of a .toml file, for voxelife build or the studio."),
    ),
    _build,
)

CELL_COLUMNS = (
    _column("Generation", "Integer", "The generation that its layer shows."),
    _column("Age", "Integer", "For how many generations it has lived."),
    _column("State", "Integer", "Its state."),
    _column("Type", "Text", "What its state means."),
    _column("Piece", "Integer", "The connected piece that it belongs to, from 1."),
)


def _cells(design: Design, space: DocumentSpace) -> Outputs:
    require_item_limit(design.report.cells * (1 + len(CELL_COLUMNS)), "values of cells")
    table, points = design.model.tables["cells"](), wire.points(cell_centres(design, space))
    return _trees(table["layer"], {"Points": points}, CELL_COLUMNS, table, space)


CELLS = _end(
    "Give the cells with their data, a branch for each layer.",
    "cells",
    (
        Output("Points", "Point", "The centre of each cell, a branch for each layer."),
        *CELL_COLUMNS,
        REPORT,
    ),
    _cells,
)

BAR_COLUMNS = (
    _column("Bar", "Integer", "Its number in the report and the tables."),
    _column("Length", "Number", "From node to node.", is_length=True),
    _column("Diameter", "Number", "Its outside diameter.", is_length=True),
    _column("Tension", "Number", "The most in any load case, in kN.", "tension_kN"),
    _column("Compression", "Number", "The most in any load case, in kN.", "compression_kN"),
    _column("BarStress", "Number", "The most in any load case, in MPa.", "stress_MPa"),
    _column("BarUtilisation", "Number", "Over 1, it is overloaded; NaN, it falls.", "utilisation"),
)


def _bars(design: Design, space: DocumentSpace) -> Outputs:
    if (truss := design.truss) is None:
        raise InputError("only a truss has bars; add /recipe/truss to the recipe")
    table = design.model.tables["forces"]()
    lines = wire.lines(space.to_document(truss.nodes[truss.bars] + design.model.origin))
    checks, verdict = structure_results(design)
    trees = _trees(table["mark"], {"Lines": lines}, BAR_COLUMNS, table, space)
    return trees | verdict | {REPORT.name: report_lines(design, checks)}


BARS = _end(
    "Give the bars of a truss with their forces, a branch for each mark of equal bars.",
    "bars",
    (Output("Lines", "Line", "The bars, a branch for each mark."), *BAR_COLUMNS, *VERDICT, REPORT),
    _bars,
)

PANEL_COLUMNS = (
    _column("Name", "Text", "Its name in the schedule and the cut files.", "panel"),
    _column("Width", "Number", "When it is laid flat.", is_length=True),
    _column("Height", "Number", "When it is laid flat.", is_length=True),
    _column("Mass", "Number", "In kg.", "mass_kg"),
    _column("Open", "Number", "The share of it that is open.", "open_share"),
    _column("Forming", "Text", "Whether it is flat, rolled or pressed."),
)


def _panels(design: Design, space: DocumentSpace) -> Outputs:
    if not (schedule := find_attachment(design.attachments, PanelSchedule)):
        raise InputError("only a divided screen has panels; give /recipe/screen a PanelSize")
    table = schedule.table
    meshes = [mesh for _, mesh in _objects(design, design.model.layers[0], space)]
    require_item_limit(sum(len(plate.holes) for plate in schedule.flat), "openings")
    pitch = np.array([table["width"].max(), table["height"].max()]) * (1 + GAP)
    cuts: wire.Tree = {}
    counts = dict.fromkeys(table["row"].tolist(), 0)
    for plate, row in zip(schedule.flat, table["row"].tolist(), strict=True):
        corner = pitch * (counts[row], row - table["row"].min())
        rings = [
            plate.outline.exterior,
            *plate.outline.interiors,
            *(x.exterior for x in plate.holes),
        ]
        curves = (np.insert(np.array(ring.coords) + corner, 2, 0, axis=1) for ring in rings)
        cuts[row, counts[row]] = [wire.polyline(space.to_document(curve)) for curve in curves]
        counts[row] += 1
    return _trees(table["row"], {"Mesh": meshes}, PANEL_COLUMNS, table, space) | {"Cuts": cuts}


PANELS = _end(
    "Give the panels of a screen with their data, a branch for each row.",
    "panels",
    (
        Output("Mesh", "Mesh", "Each panel in its place, a branch for each row."),
        *PANEL_COLUMNS,
        Output("Cuts", "Curve", "A branch for each panel, laid flat: its outline, then its holes."),
        REPORT,
    ),
    _panels,
)

FLAT_COLUMNS = (
    _column("Flat", "Integer", "Its number in the plans and the schedule."),
    _column("Type", "Text", "Its type in the mix."),
    _column("Area", "Number", "Its net area, in m², or in ft² if the units are in or ft.", "net"),
    _column("Terrace", "Number", "The area of its terrace, in the same unit."),
    _column("Escape", "Number", "The walk from its door to a stair.", is_length=True),
    _column("Pinned", "Text", "The name of the pinned dwelling that it is, or empty."),
)


def _flats(design: Design, space: DocumentSpace) -> Outputs:
    layer = next((x for x in design.model.layers if x.name == "flats" and x.divider), None)
    if layer is None:
        raise InputError("only a building has flats; add /recipe/housing, and no other form")
    table = design.model.tables["flats"]()
    unit = next(name for name in table if name.startswith("net_")).removeprefix("net_")
    areas = {name: table[f"{name}_{unit}"] for name in ("net", "terrace")}
    table = {"pinned": np.full(len(table["flat"]), "")} | table | areas
    meshes = {data["flat"]: mesh for data, mesh in _objects(design, layer, space)}
    geometry = {"Mesh": [meshes[flat] for flat in table["flat"].tolist()]}
    return _trees(table["floor"], geometry, FLAT_COLUMNS, table, space)


FLATS = _end(
    "Give the flats of a building with their data, a branch for each floor.",
    "flats",
    (Output("Mesh", "Mesh", "Each flat, a branch for each floor."), *FLAT_COLUMNS, REPORT),
    _flats,
)
