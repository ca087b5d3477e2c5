"""One recipe, built and written and judged."""

import time
import traceback
import warnings
from dataclasses import dataclass
from random import Random

import numpy as np

import voxelife as vl
from soak.judge import ROUNDING, Solid, read_corners
from soak.recipes import recipe_keys
from voxelife.core.errors import InputError
from voxelife.core.notes import NoteWarning
from voxelife.core.outputs import SUFFIXES
from voxelife.forms.structure.diagrams import DIAGRAMS
from voxelife.forms.structure.summary import structure_rows
from voxelife_exporters.model import MILLIMETRES
from voxelife_exporters.runtime.staging import WriteError

ONLY_FOR_HOUSING = (".html", ".ifc", ".gif")
ONE_SKIN = ("smooth", "blocks", "octahedra")
HOLD_EVERY_CELL = (*ONE_SKIN, "truss")
REBUILT = 0.25  # the share of recipes
CENTRES = 200  # the most that are looked for inside a solid
AS_TEXT = 5_000_000  # triangles; more are judged as STL, since reading OBJ would take minutes
LONGEST_MESSAGE = 400


@dataclass
class Outcome:
    number: int
    keys: dict
    end: str = "built"  # or refused, or failed
    message: str = ""  # of a design that was built: why its other format was refused, if it was
    seconds: float = 0.0


def trial(number, folder):
    """What becomes of recipe `number`. Its files are left in `folder`."""
    started = time.process_time()
    with warnings.catch_warnings(action="ignore", category=NoteWarning):
        outcome = Outcome(number, recipe_keys(number, folder))
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            warnings.simplefilter("ignore", NoteWarning)
            _try(outcome, folder)
        assert "\n" not in outcome.message, f"a message of several lines: {outcome.message}"
        assert len(outcome.message) < LONGEST_MESSAGE, f"a long message: {outcome.message}"
    except AssertionError as error:
        outcome.end, outcome.message = "failed", str(error) or traceback.format_exc()
    except Exception:
        outcome.end, outcome.message = "failed", traceback.format_exc(-4)
    outcome.seconds = time.process_time() - started
    return outcome


def _try(outcome, folder):
    random = Random(outcome.number)
    try:
        design = vl.build(vl.Recipe(**outcome.keys))
    except InputError as error:
        outcome.end, outcome.message = "refused", str(error)
        return
    assert str(design.report)
    suffix = random.choice([".stl", ".stl", ".obj"]) if design.model.triangles else ".obj"
    if design.recipe.finish.floors and design.model.triangles:  # elsewhere they overlap the form
        suffix = ".stl"
    suffix = ".stl" if design.model.triangles > AS_TEXT else suffix
    path, recipe = design.save(folder / "design.toml", folder / f"design{suffix}")[1::-1]
    if design.model.triangles:
        _judge(design, path)
    if random.random() < REBUILT:
        first = path.read_bytes()
        vl.build(recipe).save(path)
        assert _geometry(path.read_bytes()) == _geometry(first), "it rebuilds as another file"
    try:
        assert design.measures.rows()
        assert not design.recipe.structure or structure_rows(design.structure)
        written = design.save(folder / f"other{random.choice(_other_endings(design))}")
    except (InputError, WriteError) as error:
        outcome.message = str(error).replace(str(folder), "")
        return
    assert all(file.stat().st_size for file in written), "an empty file"
    for part in (*folder.glob("other.parts-*.stl"), *folder.glob("other.connectors*.stl")):
        assert not (faults := Solid(read_corners(part)).faults()), f"{part.name} has {faults}"


def _other_endings(design):
    model = design.model
    endings = [s for s in SUFFIXES if design.scheme or s not in ONLY_FOR_HOUSING]
    endings += [f".{name}.csv" for name in list(model.tables)[1:]]
    endings += [f".{name}{suffix}" for name in model.drawings for suffix in (".svg", ".dxf")]
    endings += [".sheets.svg", ".sheets.dxf"] * ("sheets" in model.drawings)
    endings += [f".{name}.png" for name in DIAGRAMS if design.structure]
    endings += [".connectors.stl", ".connectors.stl", ".html"] * design.recipe.is_kit
    return endings + [".parts.stl", ".parts.stl", ".trouble.png"] * bool(model.triangles)


def _judge(design, path):
    solid, form = Solid(read_corners(path)), design.recipe.form
    assert not (faults := solid.faults()), f"{path.name} has {faults}"
    report, is_stl = design.report, path.suffix == ".stl"
    if not (is_stl and report.touching_solids):
        assert len(solid.faces) == report.triangles, "the report miscounts the triangles"
    pieces = report.pieces if is_stl else report.touching_solids or report.pieces
    assert solid.pieces == pieces, f"{solid.pieces} pieces are reported as {pieces}"
    is_cleared = design.recipe.structure and design.recipe.structure.clear
    if design.recipe.finish.is_asked or is_cleared:  # they may cut off its foot or its cells
        return
    repair, placement = design.recipe.repair, design.recipe.placement
    is_based = repair.base and repair.floating != "keep" and form.kind in ONE_SKIN
    if is_based or design.recipe.print.support_free:
        assert solid.pieces == 1, f"it has a base, and yet {solid.pieces} pieces"
    is_lifted = any("above the ground" in note for note in design.report.notes)
    is_drawn = placement.kind in ("curve", "surface") or getattr(placement, "at", None)
    if not (is_drawn or is_lifted):
        is_small = is_stl and design.recipe.print.scale  # a scale model stands on the origin
        ground = (design.scheme and not is_small and design.recipe.site.level) or 0
        gap = solid.points[:, 2].min() - ground
        assert abs(gap) < ROUNDING * solid.reach[2], f"it does not stand on z = {ground}"
    if placement.height:
        assert np.isclose(design.report.size[2], placement.height, rtol=2e-4, atol=0)
    is_too_simple = design.report.as_dict().get("simplified", {}).get("cells_outside")
    # A kit's STL has no hubs, so it stands lower than the nodes in its tables.
    lacks_hubs = design.recipe.is_kit and (is_stl or not design.truss.valences.all())
    if form.kind in HOLD_EVERY_CELL and not (is_too_simple or lacks_hubs):
        cells = design.model.tables["cells"]()
        centres = np.column_stack([cells["x"], cells["y"], cells["z"]])
        if is_stl and (scale := design.recipe.print.scale):
            low, high = design.model.bounds()  # a scale model stands on the origin
            centres -= [*(low + high)[:2] / 2, low[2]]
            centres *= MILLIMETRES[design.recipe.units] / scale
        held = solid.holds(centres[:: len(centres) // CENTRES + 1])
        assert held.all(), f"{(~held).sum()} of {len(held)} cells lie outside the solid"


def _geometry(content):
    """A file without its opening comments, which name where the design came from."""
    return content.rpartition(b"\nmtllib ")[2]
