"""Load a recipe, fit connected geometry to its cells, and build it for Grasshopper."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

import numpy as np

from voxelife.apps.grasshopper.results import MESH_LIMIT, POINT_LIMIT
from voxelife.apps.grasshopper.shapes import CURVE, POINT, Shapes
from voxelife.core.errors import InputError
from voxelife.core.limits import budget
from voxelife.core.notes import no_effect, note, note_unused
from voxelife.core.path_sandbox import readable
from voxelife.core.schema import value_at
from voxelife.engines.patterns.drawing import Sketch
from voxelife.engines.seeding import Seeded
from voxelife.geometry.cad.joining import join_curves
from voxelife.geometry.cad.linework import find_outlines, find_outlines_in_plane
from voxelife.geometry.placement.surface import Surface
from voxelife.pipeline.build import build
from voxelife.pipeline.cad_files import CadInputs, read_cad_inputs
from voxelife.pipeline.cad_inputs import resolve_cad_inputs
from voxelife.pipeline.design import Design
from voxelife.pipeline.overrides import Keys
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.recipe_file import parse_keys

TRIANGLE_TARGET = 400_000  # triangles; Grasshopper must read about 40 bytes for each
CONNECTED = "connected.3dm"  # it stands for a connected envelope, and is never read

# Geometry that becomes cells only once all keys are known
Part = Literal["seed", "mask", "envelope", "loft"]
Drawn = Mapping[Part, Shapes]


def is_file_name(source: str) -> bool:
    return "\n" not in source and source.lower().endswith((".toml", ".3dm"))


def load(source: str, keys: Keys) -> Recipe:
    """Return the recipe in a text or in a named file, with some dotted keys changed."""
    if is_file_name(source):
        return Recipe.load(readable(Path(source)), keys)
    return Recipe.load(None, keys, parse_keys(source))


def fitted(keys: Keys, drawn: Drawn, source: str = "") -> Recipe:
    """Return the recipe, with the connected geometry as its cells."""
    placeholders: Keys = {}
    if "envelope" in drawn:
        note_unused({"engine.envelope": keys.get("engine.envelope")}, _connected(drawn["envelope"]))
        keys = {key: value for key, value in keys.items() if key != "engine.envelope"}
        placeholders["engine.envelope.file"] = CONNECTED
        note_unused({key: keys.get(key) for key in placeholders}, _connected(drawn["envelope"]))
    if "loft" in drawn:
        heights = drawn["loft"].plans()
        note_unused({"engine.loft": keys.get("engine.loft")}, _connected(drawn["loft"]))
        placeholders["engine.loft"] = [{"height": z, "plan": {"kind": "polygon"}} for z in heights]
    recipe = load(source, keys | placeholders)
    note(*recipe.notes)
    _note_conflicts(recipe, drawn)
    bare = recipe
    if "envelope" in drawn:
        bare = recipe.replace(engine=recipe.engine.replace(envelope=None))
    geometry = _with_drawn(read_cad_inputs(bare), drawn, recipe)
    return resolve_cad_inputs(recipe, geometry).made_from(bare.inputs())


def build_preview(recipe: Recipe) -> Design:
    """Build the design, lowering an automatic detail if the mesh is too large. Note if so."""
    may_reduce = recipe.form.has_detail and not value_at(recipe, "form.detail")
    is_final = not (may_reduce or recipe.simplify.is_asked or recipe.print.support_free)
    with (
        budget("cells", *POINT_LIMIT),
        budget("triangles", *MESH_LIMIT) if is_final else nullcontext(),
    ):
        design = build(recipe)
    used, triangles = design.recipe.form, design.model.triangles
    full = value_at(used, "detail") or 1
    if triangles <= TRIANGLE_TARGET or full == 1 or not may_reduce:
        return design
    detail = max(1, int(full * (TRIANGLE_TARGET / triangles) ** 0.5))
    note(f"Lightened: detail {detail}; set Detail or form.detail to {full} for the full mesh")
    form = (used if detail > 1 else recipe.form).replace(detail=detail)  # a draft is not decimated
    return build(recipe.replace(form=form))


def _connected(shapes: Shapes) -> str:
    return f"{shapes.name} is connected"


def _note_conflicts(recipe: Recipe, drawn: Drawn) -> None:
    """Note the keys that connected geometry replaces, or geometry that the recipe cannot take."""
    engine, seed = recipe.engine, recipe.seed
    if drawn and not (isinstance(engine, Seeded) or engine.takes_drawn_founders):
        note(no_effect([x.name for x in drawn.values()], f"engine.kind is {engine.kind}"))
        return
    regions = [shapes.name for part, shapes in drawn.items() if part != "seed"]
    if regions and isinstance(recipe.placement, Surface):
        raise InputError(f"a surface is the region to fill, so disconnect {regions[0]}")
    if "seed" in drawn:
        note_unused({"Pattern": seed.pattern, "seed.soup": seed.soup}, _connected(drawn["seed"]))
    if "mask" in drawn:
        note_unused({"engine.mask": value_at(engine, "mask")}, _connected(drawn["mask"]))


def _with_drawn(geometry: CadInputs, drawn: Drawn, recipe: Recipe) -> CadInputs:
    """Return `geometry`, with connected geometry in place of that from the recipe's files."""
    units = recipe.units
    if seed := drawn.get("seed"):
        curves, points = join_curves(seed.of_kind(CURVE)), np.reshape(seed.of_kind(POINT), (-1, 3))
        geometry = geometry._replace(seed=Sketch(curves, points))
    if mask := drawn.get("mask"):
        find = find_outlines_in_plane if recipe.form.is_plate else find_outlines
        geometry = geometry._replace(boundary=find(mask.items, units))
    if envelope := drawn.get("envelope"):
        geometry = geometry._replace(envelope=envelope.triangles())
    if loft := drawn.get("loft"):
        plans = (find_outlines(curves, units) for curves in loft.plans().values())
        geometry = geometry._replace(plans=dict(enumerate(plans)))
    return geometry
