"""`voxelife view`: show a design in a window."""

from voxelife.apps.cli.common import (
    FormOption,
    LayersOption,
    LookOption,
    PatternOption,
    RecipeArgument,
    RuleOption,
    SetOption,
    overrides_of,
    print_rows,
)
from voxelife.core.notes import collecting_notes

KEYS = "drag to turn, scroll to zoom, Ctrl+drag to pan, W for edges, Q to close"


def view(
    recipe: RecipeArgument = None,
    pattern: PatternOption = None,
    look: LookOption = None,
    rule: RuleOption = None,
    layers: LayersOption = None,
    form: FormOption = None,
    settings: SetOption = None,
) -> None:
    """Show a design in a desktop window. It needs the open3d extra."""
    from voxelife.apps import viewer
    from voxelife.pipeline.build import build
    from voxelife.pipeline.output_keys import notes_on_outputs
    from voxelife.pipeline.recipe import Recipe

    with collecting_notes() as notes:
        overrides = overrides_of(settings, pattern, rule, layers, form, look)
    loaded = Recipe.load(recipe, overrides)
    viewer.require_open3d()  # fail before building
    design = build(loaded.with_notes([*notes, *notes_on_outputs(loaded, overrides, ["view"])]))
    print_rows([*design.report.rows(), ("Keys", KEYS)])
    viewer.view(design.model)
