"""`NAME.growth.gif` and `NAME.turn.gif`."""

from collections.abc import Iterator
from dataclasses import replace

from voxelife.geometry.placement.transform import GridTransform
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import Model, View
from voxelife_exporters.runtime.progress import track


def animated(model: Model, name: str, transform: GridTransform, recipe: Recipe) -> Model:
    """Return the model with the named animation. With no name, it grows, unless it has moves."""
    from voxelife_exporters.render.animation import TURN_FRAMES, GrowthOrder, growth, turn

    if name == "turn":
        return replace(model, frames=lambda: track(turn(model), "Drawing frames", TURN_FRAMES))
    if model.moments and not name:
        return model
    stack = transform.stack
    layers = GrowthOrder(
        transform.layers_at, stack.shape[0], stack.wrap_axis == 0, recipe.engine.has_site
    )
    if recipe.repair.base and model.triangles and not recipe.placement.has_level_layers:
        # Modules sink a little way into their plate, which makes it thicker.
        layers = replace(layers, plinth=(recipe.repair.base_layers + 0.12) * min(transform.cell))
    return replace(
        model, frames=lambda: track(growth(model, layers), "Drawing frames", layers.frames)
    )


def lost_in_gif(view: View) -> Iterator[str]:
    from voxelife_exporters.render.animation import LARGEST

    if view.is_transparent:
        yield "a GIF has no soft transparency, so it keeps the default background"
    if view.longer_side > LARGEST:
        yield f"a GIF is reduced to {LARGEST:,} pixels along its longer side"
