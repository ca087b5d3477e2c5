"""Draw labels, ring marks and a colour key on a picture."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from voxelife_exporters.model import Model, View
from voxelife_exporters.model.text import one_line
from voxelife_exporters.render.camera import NEAR, Camera
from voxelife_exporters.render.raster import Indices
from voxelife_exporters.render.scene import RenderScene

SMALLEST = 300  # pixels; text would hide too much of a smaller picture
# Pillow's own font has no glyphs for these.
PLAIN = str.maketrans({"×": "x", "²": "2", "³": "3"})

Pixel = tuple[float, float]


def annotate(
    picture: Image.Image,
    model: Model,
    view: View,
    scene: RenderScene,
    camera: Camera,
    layers: Indices,
) -> None:
    """Draw the model's marks, labels and key.

    `layers` says which visible layer each pixel shows, or −1. It may be coarser than the picture.
    """
    if max(picture.size) < SMALLEST:
        return
    size = max(11, max(picture.size) // 65)
    font, pen = ImageFont.load_default(size), ImageDraw.Draw(picture)
    ink = (40, 40, 44) if sum(view.background) > 384 else (240, 238, 232)

    def pixel(point: tuple[float, float, float]) -> Pixel:
        x, y, _ = camera.see(scene.scaled(np.array([point])))[0].tolist()
        return x, y

    def is_ahead(point: tuple[float, float, float]) -> bool:
        return bool(camera.ahead(scene.scaled(np.array([point])))[0] > NEAR)

    for colour, point in model.marks:
        if is_ahead(point):
            pen.circle(pixel(point), size * 0.6, outline=colour, width=max(2, size // 5))
    pinned = [
        (text, pixel(at)) for text, at in model.labels if not isinstance(at, str) and is_ahead(at)
    ]
    seen = dict(_on_layers(model, layers, picture.width / layers.shape[1]))
    by_name = {layer.name: layer for layer in model.visible}
    for text, name in model.labels:
        if isinstance(name, str) and name in by_name and text not in seen:  # a hidden layer
            middle = tuple(Model((by_name[name],)).bounds().mean(axis=0).tolist())
            pinned += [(f"({text})", pixel(middle))] if is_ahead(middle) else []
    for text, at in [*pinned, *seen.items()]:
        words, pad = one_line(text).translate(PLAIN), size * 0.35
        left, top, right, bottom = pen.textbbox(at, words, font, "mm")
        box = left - pad, top - pad, right + pad, bottom + pad
        pen.rounded_rectangle(box, pad, view.background, ink)
        pen.text(at, words, ink, font, "mm")
    for row, (swatch, caption) in enumerate(model.key):
        top = size * (1.2 + 1.45 * row)
        if swatch is not None:
            pen.rounded_rectangle((size * 1.2, top, size * 2.2, top + size), size / 5, swatch)
        start = size * (1.2 if swatch is None else 2.7), top + size / 2
        pen.text(start, one_line(caption).translate(PLAIN), ink, font, "lm")


def _on_layers(model: Model, layers: Indices, scale: float) -> Iterator[tuple[str, Pixel]]:
    """Yield the labels that name a layer, each in the layer's widest visible area."""
    named = {at: text for text, at in model.labels if isinstance(at, str)}
    if not named:
        return
    from scipy.ndimage import distance_transform_cdt, find_objects

    shown = layers + 1
    for number, (layer, box) in enumerate(zip(model.visible, find_objects(shown), strict=False)):
        if box and layer.name in named:
            depths = distance_transform_cdt(np.pad(shown[box] == number + 1, 1))
            y, x = np.unravel_index(np.argmax(depths), np.shape(depths))
            yield (
                named[layer.name],
                (scale * (box[1].start + int(x) - 1), scale * (box[0].start + int(y) - 1)),
            )
