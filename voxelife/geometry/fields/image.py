"""The image field: a picture that is stretched over the region."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from voxelife.core.errors import InputError
from voxelife.core.file_formats import IMAGE, suffixes_of
from voxelife.core.limits import MAX_IMAGE_BYTES
from voxelife.core.options import InputPath
from voxelife.core.reading import bytes_of, reading
from voxelife.core.unused_keys import Ignored
from voxelife.core.wrong_files import reads
from voxelife.geometry.fields.kind import UNSET_VALUES, Ramp, Values
from voxelife.geometry.fields.rasters import WHITE, Packed, packed, resized, unpacked
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.images import Tones, open_image, tones_of
from voxelife.geometry.placement.transform import Points

KEPT = 320  # pixels along the longer side that a recipe keeps at least, in case its cells shrink
FINEST = 2048  # samples along a side


class ImageField(Ramp):
    """A field from a picture's brightness. You may give just the file name."""

    kind: Literal["image"] = "image"
    file: InputPath | None = Field(
        default=None,
        description="A PNG, JPEG, TIFF, WebP, GIF or BMP. Transparent parts count as white.",
    )
    values: Values | None = Field(
        default=None, description=f"The values for black and for white. {UNSET_VALUES}"
    )
    projection: Literal["front", "around", "top"] | None = Field(
        default=None,
        description="The side from which the picture is projected. With around, it wraps around "
        "the vertical axis, with its middle at the front. Unset, it wraps around a cylinder, is "
        "stretched over a surface, or else is projected from the front.",
    )
    pixels: Annotated[Packed | None, Ignored.beside("file")] = Field(
        default=None, description="In place of a file: the picture, as exports pack it."
    )

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object] | None:
        is_mine = str(word).lower().endswith(suffixes_of(IMAGE))
        return {"kind": "image", "file": word} if is_mine else None

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.file or self.pixels):
            raise InputError("an image needs a file")
        return self

    def resolved(self, scene: Scene) -> Self:
        if not self.file:
            return self
        tones = read_tones(self.file)
        wanted = (*(2 * np.array(self._samples(scene)) / tones.shape), KEPT / max(tones.shape))
        scale = min(max(wanted), 1)  # one for both sides, as a screen takes its proportions
        kept = [max(round(side * scale), 1) for side in tones.shape]
        return self.replace(pixels=packed(resized(tones, kept)), file=None)

    def shares(self, scene: Scene) -> Points:
        assert self.pixels, "it is resolved"
        (rows, columns), projection = self._samples(scene), self._projection(scene)
        tones = resized(unpacked(self.pixels), (rows, columns)) / WHITE
        transform, outline = scene.transform, scene.transform.outline
        wraps = projection == "around" or (projection == "surface" and transform.stack.wrap_axis)
        tones = np.pad(tones, 1, "wrap" if wraps else "edge").astype(float)
        tones[0], tones[-1] = tones[1], tones[-2]
        if projection == "surface":
            across, rise = transform.shares(transform.stack.cells).clip(0, 1).T
            return _bilinear(tones, (1 - rise) * rows + 0.5, across * columns + 0.5)
        (low, high), up = scene.box, 1 if projection == "top" else 2
        spans = np.where(high > low, high - low, 1)
        # A cylinder's own axis is at the origin.
        middle = np.zeros(3) if transform.stack.wrap_axis == 2 and not outline else (low + high) / 2

        def look_up(points: Points) -> Points:
            row = (high[up] - points[:, up]) * ((rows - 1) / spans[up])
            if projection == "around":
                turn = np.arctan2(points[:, 0] - middle[0], middle[1] - points[:, 1]) / (2 * np.pi)
                column = (turn + 0.5) * columns - 0.5
            else:
                column = (points[:, 0] - low[0]) * ((columns - 1) / spans[0])
            return _bilinear(tones, row + 1, column + 1)

        return scene.map(look_up)

    def _projection(self, scene: Scene) -> str:
        if not self.projection and scene.transform.outline:
            return "surface"
        return self.projection or ("around" if scene.transform.stack.wrap_axis == 2 else "front")

    def _samples(self, scene: Scene) -> tuple[int, int]:
        """Return how many cells lie down the picture and across it."""
        stack, projection = scene.transform.stack, self._projection(scene)
        if projection == "surface":
            return min(stack.shape[0], FINEST), min(stack.shape[2], FINEST)
        # A hexagonal board may be a whole number and a half wide, which must round one way.
        x, y, z = (np.ptp(scene.box, axis=0) / scene.transform.cell + 1).round(6)
        if projection == "around":
            x = stack.shape[2] if stack.wrap_axis == 2 else np.pi * (x + y) / 2
        return min(round(y if projection == "top" else z), FINEST), min(round(x), FINEST)


@reads(*suffixes_of(IMAGE))
def read_tones(path: Path) -> Tones:
    """Return the brightness of an image, upright, in proportion and over white."""
    with (
        reading(path),
        open_image(bytes_of(path, MAX_IMAGE_BYTES, "save a smaller image")) as image,
    ):
        # Only whole blocks are merged, so that a symmetric image stays symmetric.
        across, down = (
            max(n for n in range(1, side // FINEST + 2) if side % n == 0) for side in image.size
        )
        shape = [max(round(side / max(across, down)), 1) for side in image.size[::-1]]
        return resized(tones_of(image, (across, down)), shape)


def _bilinear(table: Points, row: Points, column: Points) -> Points:
    top, left, width = row.astype(np.intp), column.astype(np.intp), table.shape[1]
    corner, across = top * width + left, column - left
    upper, lower = table.take(corner), table.take(corner + width)
    upper += (table.take(corner + 1) - upper) * across
    lower += (table.take(corner + width + 1) - lower) * across
    return np.asarray(upper + (lower - upper) * (row - top))
