"""PNG: a shaded picture, with the recipe as a text chunk."""

from pathlib import Path

from PIL.PngImagePlugin import MAX_TEXT_CHUNK, PngInfo

from voxelife_exporters.model import Model
from voxelife_exporters.render.picture import render


def can_hold(recipe: str) -> bool:
    """Return whether the recipe is small enough. With a larger one, Pillow refuses the picture."""
    return len(recipe.encode()) < MAX_TEXT_CHUNK


def write_png(model: Model, path: Path) -> None:
    text = PngInfo()
    text.add_text("Software", "voxelife")
    if model.recipe and can_hold(model.recipe):
        text.add_itxt("Recipe", model.recipe, zip=True)
    dpi = model.view.dpi
    render(model).save(path, "PNG", pnginfo=text, dpi=(dpi, dpi) if dpi else None)
