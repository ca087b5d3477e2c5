"""The attractor field: the distance to the nearest of some points and curves."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from voxelife.core.embedded import Embedded, from_text, to_text
from voxelife.core.errors import InputError
from voxelife.core.file_keys import NO_FILE, FileKeys
from voxelife.core.limits import require_within
from voxelife.core.options import InputPath
from voxelife.core.unused_keys import Ignored
from voxelife.geometry.cad.drawn import ADVICE, MAX_COORDINATE, is_drawing
from voxelife.geometry.fields.attractor_file import ATTRACTOR_SUFFIXES, read_attractors
from voxelife.geometry.fields.distances import distances_to
from voxelife.geometry.fields.kind import UNSET_VALUES, Point, Ramp, Values
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.placement.scale import Length
from voxelife.geometry.placement.transform import Points

MAX_SEGMENTS = 200_000

NO_LAYERS = Ignored(
    "the file is not a drawing", lambda at: at.group.file and not is_drawing(at.group.file)
)


def as_points(given: object) -> object:
    """Accept one point in place of a list of them."""
    given = given.tolist() if isinstance(given, np.ndarray) else given
    is_one = isinstance(given, list | tuple) and given and np.isscalar(given[0])
    return [given] if is_one else given


class Attractor(FileKeys, Ramp):
    """A field that changes with the distance to the nearest point or curve."""

    is_absolute = True

    kind: Literal["attractor"] = "attractor"
    points: Annotated[tuple[Point, ...], BeforeValidator(as_points)] = Field(
        default=(), max_length=MAX_SEGMENTS, description="Points, as [[x, y, z], …]."
    )
    file: InputPath | None = Field(
        default=None,
        description="Points or curves in a .3dm, DXF, SVG or OBJ file, or a CSV of x, y, z.",
    )
    cad_layer: Annotated[str | None, Ignored.without("file"), NO_LAYERS] = Field(
        default=None, description="Take only this layer of the file."
    )
    reach: Length | None = Field(
        default=None,
        description="The distance at which the last value begins. Unset, it is the distance to "
        "the farthest site.",
    )
    values: Values | None = Field(
        default=None,
        description=f"The values at the points or curves, and from reach away. {UNSET_VALUES}",
    )
    segments: Annotated[str | Embedded[Points] | None, Ignored.beside("file")] = Field(
        default=None, description="In place of a file: its points and curves, as exports pack them."
    )

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object] | None:
        is_mine = str(word).lower().endswith(ATTRACTOR_SUFFIXES)
        return {"kind": "attractor", "file": word} if is_mine else None

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.points or self.file or self.segments):
            raise InputError("an attractor needs points, as [[0, 0, 50]], or a file")
        return self

    def resolved(self, scene: Scene) -> Self:
        if not self.file:
            return self
        lines = read_attractors(self.file, scene.units, self.cad_layer, self.file_units)
        count = sum(max(len(line) - 1, 1) for line in lines)
        require_within(count, MAX_SEGMENTS, "points and segments in an attractor", ADVICE)
        pairs = ([line[:-1], line[1:]] if len(line) > 1 else [line, line] for line in lines)
        segments = np.concatenate([np.stack(pair, axis=1) for pair in pairs])
        if not (np.abs(segments) <= MAX_COORDINATE).all():
            raise InputError(f"{self.file} has a coordinate past the limit of {MAX_COORDINATE:g}")
        return self.replace(segments=Embedded(segments, encode_segments), **NO_FILE)

    def scaled_segments(self, factor: float) -> Embedded[Points]:
        """Return the value of `segments` with its coordinates multiplied."""
        packed = self.segments
        drawn = packed.value if isinstance(packed, Embedded) else _decode(str(packed))
        return Embedded(drawn * factor, encode_segments)

    def shares(self, scene: Scene) -> Points:
        segments = np.reshape(self.points, (-1, 1, 3)).repeat(2, axis=1)
        if packed := self.segments:
            drawn = packed.value if isinstance(packed, Embedded) else _decode(packed)
            segments = np.concatenate([segments, drawn])
        distances = distances_to(segments, scene.points, self.reach or np.inf)
        distances /= self.reach or distances.max() or 1
        return distances


def encode_segments(segments: Points) -> str:
    return to_text(segments.astype("<f8").tobytes())


def _decode(text: str) -> Points:
    try:
        data = from_text(text, 48 * MAX_SEGMENTS)
        segments = np.frombuffer(data, "<f8").reshape(-1, 2, 3)
        if not np.abs(segments).max() <= MAX_COORDINATE:
            raise ValueError
    except ValueError:
        raise InputError("its segments are damaged; give the attractor's file") from None
    return segments
