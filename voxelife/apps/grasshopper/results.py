"""Convert a design to a component's outputs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from voxelife.apps.grasshopper import wire
from voxelife.apps.grasshopper.component import Output, Outputs
from voxelife.apps.grasshopper.space import DocumentSpace
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note, notes_so_far
from voxelife.forms.structure.summary import structure_rows
from voxelife.geometry.cad.drawn import Points
from voxelife.pipeline.design import Design
from voxelife_exporters.formats.opennurbs import encoded_mesh, shaded
from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.mesh import Mesh, joined

MAX_UNWELDED = 1_000_000  # triangles; crisp edges can make a reply three times as long
MAX_ITEMS = 1_000_000
ADVICE = "ask for less, or export a .3dm file"
MESH_LIMIT = 5_000_000, "triangles for Grasshopper", ADVICE
POINT_LIMIT = MAX_ITEMS, "points for Grasshopper", ADVICE

REPORT = Output("Report", "Text", "What was made, a line for each figure.")
MESH = Output("Mesh", "Mesh", "A closed mesh for each kind of part.")
NAMES = Output("Names", "Text", "What each mesh is.")
CURVES = Output("Curves", "Curve", "Paths and family trees, as polylines.")
RESULTS = (
    MESH,
    Output("Points", "Point", "The centre of each cell."),
    Output("Lines", "Line", "The bars of a truss, or the segments of paths and family trees."),
    CURVES,
    NAMES,
    REPORT,
)
VERDICT = (
    Output("Mass", "Number", "The mass of the truss, in kg.", is_item=True),
    Output("Stress", "Number", "The highest stress in any bar, in MPa.", is_item=True),
    Output("Utilisation", "Number", "Of the worst bar. Over 1, it is overloaded.", is_item=True),
    Output("Verdict", "Text", "Whether it stands. A design aid, not a sign-off.", is_item=True),
)


def results(design: Design, space: DocumentSpace, *, is_checked: bool = False) -> Outputs:
    """Return the outputs of `RESULTS` and `VERDICT`. `is_checked` analyses any truss."""
    require_within(design.report.cells, *POINT_LIMIT)
    lines, points = line_items(design, space), wire.points(cell_centres(design, space))
    return {"Points": points, "Lines": lines, **model_results(design, space, is_checked=is_checked)}


def line_items(design: Design, space: DocumentSpace) -> wire.Branch:
    """Return the bars of a truss, or the segments of other curves."""
    origin, lines = np.array(design.model.origin), wire.Branch()
    for curves in _curves(design):
        require_item_limit(len(lines) + len(curves.indices) - len(curves), "lines")
        lines += wire.lines(space.to_document(curves.vertices + origin)[curves.segments()])
    return lines


def model_results(design: Design, space: DocumentSpace, *, is_checked: bool = False) -> Outputs:
    """Return the meshes, their names, the curves, the report and the verdict."""
    model, origin = design.model, np.array(design.model.origin)
    require_within(model.triangles, *MESH_LIMIT)
    solids = [layer for layer in model.layers if layer.triangles]
    paths: wire.Branch = []
    for curves in _curves(design) if design.truss is None else ():
        require_item_limit(len(curves.indices), "points in curves")
        vertices = space.to_document(curves.vertices + origin)
        paths += [wire.polyline(vertices[line]) for line in curves.polylines()]
    checks, verdict = structure_results(
        design, is_checked=is_checked or bool(design.recipe.structure)
    )
    meshes = [joined(list(layer.meshes())) for layer in solids]
    if any(mesh.colours is not None for mesh in meshes):  # the others would show Grasshopper's red
        pairs = zip(solids, meshes, strict=True)
        meshes = [replace(mesh, colours=layer.colours_of(mesh)) for layer, mesh in pairs]
    return {
        "Mesh": [mesh_item(mesh, origin, space) for mesh in meshes],
        "Curves": paths,
        "Names": wire.texts(layer.name for layer in solids),
        "Report": report_lines(design, checks),
        **verdict,
    }


def report_lines(design: Design, more: Iterable[tuple[str, str]] = ()) -> wire.Branch:
    rows = [*design.with_notes(notes_so_far()).report.rows(), *more]
    return wire.texts(f"{name}: {value}" for name, value in rows)


def cell_centres(design: Design, space: DocumentSpace) -> Points:
    cells = design.model.tables["cells"]()
    return space.to_document(np.column_stack([cells[a] for a in "xyz"]) + design.model.origin)


def require_item_limit(count: int, what: str) -> None:
    require_within(count, MAX_ITEMS, f"{what} for Grasshopper", ADVICE)


def mesh_item(mesh: Mesh, origin: Points, space: DocumentSpace) -> wire.Item:
    in_place = space.is_identity and not origin.any()  # then single precision loses nothing
    if len(mesh.faces) > MAX_UNWELDED:
        mesh = replace(mesh, faceted=False, is_curved=False)
    vertices, faces, normals, colours = shaded(mesh)
    vertices = vertices if in_place else space.to_document(vertices + origin)
    return wire.mesh(encoded_mesh(vertices, faces, normals @ space.axes, colours))


def _curves(design: Design) -> list[Curves]:
    return [layer.content for layer in design.model.layers if isinstance(layer.content, Curves)]


def structure_results(
    design: Design, *, is_checked: bool = True
) -> tuple[list[tuple[str, str]], Outputs]:
    """Return a truss's report rows and `VERDICT`. Both are empty if it cannot be analysed."""
    nothing: Outputs = {output.name: [] for output in VERDICT}
    if not (is_checked and (analysis := design.structure)):
        return [], nothing
    try:
        rows = structure_rows(analysis)
    except InputError as error:
        note(f"the truss was not checked: {error}")
        return [], nothing
    loaded = [np.nan] * 2 if analysis.falling_bars else [analysis.stress, analysis.utilisation]
    mass, stress, utilisation = wire.numbers(np.array([analysis.truss_mass, *loaded]))
    verdict = wire.texts([dict(rows)["Verdict"]])
    return rows, {
        "Mass": [mass],
        "Stress": [stress],
        "Utilisation": [utilisation],
        "Verdict": verdict,
    }
