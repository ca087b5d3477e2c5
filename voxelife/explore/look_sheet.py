"""One recipe grown in every look, as a labelled picture or web page."""

import textwrap
from base64 import b64encode
from dataclasses import replace
from html import escape
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note
from voxelife.core.outputs import check_outputs, write_all
from voxelife.core.thumbnails import png_of
from voxelife.engines.looks.look import LOOK_NAMES, named_look
from voxelife.engines.looks.options import LOOK_KEYS, WithLook
from voxelife.pipeline.build import build
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import View
from voxelife_exporters.render.picture import render
from voxelife_exporters.runtime.progress import track

SUFFIXES = (".png", ".html")
SIZE = 400, 480  # of each picture, unless picture.size is set
MAX_SIDE = 4000  # pixels, of each picture
COLUMNS = 5
LETTERS = 40  # in a line of a description
PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Looks</title>
<style>
body {{ margin: 32px; font: 15px/1.4 system-ui, sans-serif; color: #28282c; }}
main {{ display: grid; gap: 24px; grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); }}
figure {{ margin: 0; }}
img {{ width: 100%; border-radius: 10px; }}
code {{ display: block; color: #6b6b70; }}
</style>
<h1>Looks</h1>
<main>
{figures}
</main>
</html>
"""

Pictures = dict[str, Image.Image]  # by the name of the look


def save_look_sheet(recipe: Recipe, *paths: str | Path) -> list[Path]:
    """Write a sheet of `recipe` in every look to each `.png` or `.html` file."""
    outputs = check_outputs(*paths, inputs=recipe.inputs(), suffixes=SUFFIXES)
    pictures = look_pictures(recipe)

    def write(path: Path, folder: Path) -> None:
        if path.suffix.lower() == ".png":
            _sheet(pictures, recipe.picture.view()).save(path, "PNG")
        else:
            path.write_text(_page(pictures), "utf-8", newline="\n")

    return write_all(outputs, write, recipe.inputs())


def look_pictures(recipe: Recipe) -> Pictures:
    """Return a picture of `recipe` in each look. A refused look is left out, with a note."""
    if not isinstance(recipe.engine, WithLook):
        raise InputError(f"looks are for engine.kind = life, not {recipe.engine.kind}")
    side, advice = recipe.picture.view().longer_side, "set a smaller picture.size"
    require_within(side, MAX_SIDE, "pixels across each picture of a sheet", advice)
    pictures, refusals = {}, {}
    for name in track(LOOK_NAMES, "Growing each look", len(LOOK_NAMES)):
        styled = recipe.with_keys({"engine.look": name})
        try:
            design = build(styled)
        except InputError as error:
            refusals[name] = error
            continue
        note(*(f"{name}: {text}" for text in design.report.notes))
        view = design.model.view
        view = replace(view, size=SIZE) if view.size == View.size else view
        pictures[name] = render(design.model, view)
    if not pictures:
        raise refusals[LOOK_NAMES[0]]
    note(*(f"{name} is left out: {error}" for name, error in refusals.items()))
    if own := [f"engine.{key}" for key in LOOK_KEYS if getattr(styled.engine, key) is not None]:
        note(f"every look keeps the recipe's own {', '.join(own)}, so they differ less")
    return pictures


def _sheet(pictures: Pictures, view: View) -> Image.Image:
    background = view.background
    width, height = (max(one.size[axis] for one in pictures.values()) for axis in (0, 1))
    unit = max(width / 25, 1)  # the size of the small text
    step, rows = round(height + 6 * unit), -(-len(pictures) // COLUMNS)
    size = width * min(COLUMNS, len(pictures)), step * rows
    sheet = Image.new("RGBA", size) if view.is_transparent else Image.new("RGB", size, background)
    pen, ink = ImageDraw.Draw(sheet), (40, 40, 44) if sum(background) > 384 else (240, 238, 232)
    large, small = ImageFont.load_default(1.6 * unit), ImageFont.load_default(unit)
    for place, (name, picture) in enumerate(pictures.items()):
        left, top = place % COLUMNS * width, place // COLUMNS * step
        sheet.paste(picture, (left + (width - picture.width) // 2, top + height - picture.height))
        middle, words = left + width / 2, textwrap.fill(named_look(name).description, LETTERS)
        pen.text((middle, top + height), name, ink, large, "ma")
        pen.text((middle, top + height + 2.2 * unit), words, ink, small, "ma", align="center")
    return sheet


def _page(pictures: Pictures) -> str:
    figures = (
        f'<figure><img alt="{name}" '
        f'src="data:image/png;base64,{b64encode(png_of(image)).decode()}">'
        f"<figcaption><b>{name}</b>. {escape(named_look(name).description)}"
        f'<code>engine.look = "{name}"</code></figcaption></figure>'
        for name, image in pictures.items()
    )
    return PAGE.format(figures="\n".join(figures))
