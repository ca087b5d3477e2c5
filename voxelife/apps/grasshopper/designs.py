"""The components that build a design: /grow, /truss, /sproutlife and /recipe."""

from dataclasses import replace
from functools import partial

from voxelife.apps.grasshopper.building import TRIANGLE_TARGET, Part, build_preview, fitted, load
from voxelife.apps.grasshopper.component import MANY, Component, Input, InputValues, Outputs
from voxelife.apps.grasshopper.pending import RECIPE as RECIPE_INPUT
from voxelife.apps.grasshopper.pending import START, PendingRecipe
from voxelife.apps.grasshopper.results import RESULTS, VERDICT, results
from voxelife.apps.grasshopper.shapes import Shapes, guide_keys
from voxelife.apps.grasshopper.space import DocumentSpace, nearest_units
from voxelife.core.notes import note, note_unused
from voxelife.core.schema import groups_in, kind_of
from voxelife.engines.life import Life
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.sproutlife.engine import SproutLife
from voxelife.forms.smooth import Smooth
from voxelife.forms.truss import Trussed
from voxelife.geometry.placement.column import Column
from voxelife.pipeline.kinds import form_class
from voxelife.pipeline.overrides import combine_settings, parse_overrides
from voxelife.pipeline.recipe import Recipe

FORMS = [str(kind_of(form)) for form in groups_in(Recipe.model_fields["form"].annotation)]

PATTERN, RULE = Input.of("seed.pattern", Seed), Input.of("engine.rule", Life)
LAYERS, SIZE = Input.of("engine.layers", Life), Input.of("engine.size", Life)
FORM = Input("Form", "Text", f"One of {', '.join(FORMS)}.", FORMS[0], key="form.kind")
CELL = replace(
    Input.of("placement.cell", Column),
    description="The size of a cell in the document's units: one number, or x, y and z. By default "
    "it suits the geometry that is connected, or else makes a model of at most 200 mm.",
)
DETAIL = replace(
    Input.of("form.detail", Smooth),
    description="Samples along a cell; 1 is a quick, faceted draft. By default it suits the "
    f"number of cells, and is lowered if the mesh would exceed {TRIANGLE_TARGET:,} triangles.",
)
RANDOM_SEED = Input.of("random_seed", Recipe)
SEED_POINTS = Input("SeedPoints", "Point", "The first cells, in place of a pattern.", at_most=MANY)
BOUNDARY = Input("Boundary", "Curve", "Closed curves outside which nothing lives.", at_most=MANY)
ENVELOPE = Input("Envelope", "Mesh", "Closed meshes that growth stays inside.", at_most=MANY)
GUIDE = Input("Guide", "Curve", "A curve that the layers follow.")
PLANE = Input("Plane", "Plane", "The plane that it stands on. By default, World XY.")
SET = Input("Set", "Text", "Any recipe keys, as in placement.twist=90.", at_most=MANY)
TEXT = replace(RECIPE_INPUT, split=None)

DRAWN_INPUTS: dict[Part, str] = {
    "seed": SEED_POINTS.name,
    "mask": BOUNDARY.name,
    "envelope": ENVELOPE.name,
}
COMMON_INPUTS = (SEED_POINTS, BOUNDARY, ENVELOPE, GUIDE, PLANE, SET)
TRUSS_LAYERS = replace(LAYERS, description="The height in layers. Each adds tubes.", default=12)
TRUSS_INPUTS = (
    Input.of("form.reach", Trussed),
    Input.of("form.links", Trussed),
    # One number, so that a list of radii gives a truss for each. Set takes a field.
    Input("Radius", "Number", "The radius of the tubes.", key="form.radius", is_length=True),
    Input.of("form.solid", Trussed),
)
SPROUTLIFE_KEYS = (
    "layers",
    "mode",
    "seed_type",
    "size",
    "genomes",
    "mutation_rate",
    "max_lifespan",
    "target_lifespan",
    "min_childbearing_age",
    "delayed_sprouting",
    "random_founders",
)


def _solve_design(
    fixed: dict[str, object], component: Component, given: InputValues, unit: str | None
) -> Outputs:
    typed = settings(given)
    units = Recipe(units=typed.get("units", nearest_units(unit))).units
    space = DocumentSpace.of(given.get("Plane"), unit, units)
    keys = fixed | component.keys(given, space)
    if not form_class(str(keys.get("form.kind", FORMS[0])).strip().lower()).has_detail:
        # Not an error: users leave the Detail slider connected while they try other forms.
        note_unused({"Detail": keys.pop("form.detail", None)}, "Form is not smooth")
    if "Guide" in given:
        keys |= guide_keys(space.to_recipe(given["Guide"]))
    drawn = {
        part: Shapes(name, list(map(space.to_recipe, given[name])))
        for part, name in DRAWN_INPUTS.items()
        if name in given
    }
    design = build_preview(fitted(keys | {"units": units} | typed, drawn))
    return results(design, space, is_checked=component is TRUSS)


def _solve_recipe(component: Component, given: InputValues, unit: str | None) -> Outputs:
    text, typed = "\n".join(given.get(TEXT.name, ())), settings(given)
    if text.startswith(START):
        pending = PendingRecipe.given({TEXT.name: text}, unit)
        pending.keys = combine_settings(pending.keys, typed)
        recipe = pending.recipe()
    else:
        recipe = load(text, typed)
        note(*recipe.notes)
    design = build_preview(recipe)
    return results(design, DocumentSpace.of(given.get("Plane"), unit, design.model.units))


def settings(given: InputValues) -> dict[str, object]:
    """Return the keys that were typed into Set."""
    return parse_overrides(filter(str.strip, "\n".join(given.get("Set", ())).splitlines()))


GROW = Component(
    "Grow a form from a pattern and a rule, with time as height.",
    (PATTERN, RULE, LAYERS, FORM, CELL, DETAIL, SIZE, RANDOM_SEED, *COMMON_INPUTS),
    RESULTS,
    partial(_solve_design, {}),
    icon="tower",
)
TRUSS = Component(
    "Grow a truss: tubes between the centres of neighbouring cells.",
    (
        *(PATTERN, RULE, TRUSS_LAYERS, CELL),
        *TRUSS_INPUTS,
        *(SIZE, RANDOM_SEED, *COMMON_INPUTS),
    ),
    (*RESULTS, *VERDICT),
    partial(_solve_design, {"form.kind": "truss", "engine.layers": TRUSS_LAYERS.default}),
    icon="truss",
)
SPROUTLIFE = Component(
    "Grow organisms whose seeds sprout into children.",
    (
        *(Input.of(f"engine.{key}", SproutLife) for key in SPROUTLIFE_KEYS),
        *(FORM, CELL, DETAIL, RANDOM_SEED, GUIDE, PLANE, SET),
    ),
    RESULTS,
    partial(_solve_design, {"engine.kind": "sproutlife"}),
    icon="sprout",
)
RECIPE = Component(
    "Build any recipe. It keeps its own units, and is scaled to the document's.",
    (TEXT, PLANE, SET),
    RESULTS,
    _solve_recipe,
    icon="recipe",
)
