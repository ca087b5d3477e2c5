"""The README's pictures: the shape that an example reads, beside its picture from the gallery."""

from pathlib import Path

from PIL import Image, ImageDraw

import voxelife as vl
from voxelife.geometry.meshes.mending import mended
from voxelife.pipeline.envelope_file import read_envelope
from voxelife_exporters.model import ModelLayer
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.render.picture import render

DOCS = Path(__file__).parents[1]
WIDTHS = {"twisted-tower": 250, "vase": 380, "tree-in-envelope": 430}  # of each half, in pixels
FRAME = [500, 600]
GREY = (176, 186, 196)


def remake_pictures() -> None:
    for name, width in WIDTHS.items():
        grown = Image.open(DOCS / f"gallery/{name}.jpg").resize(FRAME, Image.Resampling.LANCZOS)
        (full, height), pair = FRAME, Image.new("RGB", (2 * width, FRAME[1]))
        for place, half in enumerate([_shape(name), grown]):
            middle = half.crop(((full - width) // 2, 0, (full + width) // 2, height))
            pair.paste(middle, (place * width, 0))
        x, y = width, 0.62 * height
        arrow = [(x - 7, y - 16), (x + 8, y), (x - 7, y + 16)]
        ImageDraw.Draw(pair).line(arrow, GREY, 4, "curve")
        pair.save(DOCS / f"pictures/grown-{name}.jpg", quality=88, subsampling=0)


def _shape(name: str) -> Image.Image:
    """Return a picture of the example's envelope, from the same side as in the gallery."""
    recipe = vl.Recipe.load(DOCS.parent / f"examples/{name}.toml", {"picture.size": FRAME})
    envelope = recipe.engine.envelope
    surface = mended(read_envelope(envelope.file, envelope, recipe.units))
    mesh = Mesh(surface.vertices, surface.faces, faceted=True, is_curved=True)
    # A high sun keeps the shadow within the shape's half of the picture.
    view = recipe.picture.replace(sun=(recipe.picture.view().azimuth - 20, 58)).view()
    return render(vl.Model((ModelLayer("shape", GREY, mesh),)), view)
