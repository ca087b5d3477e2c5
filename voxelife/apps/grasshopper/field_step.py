"""/recipe/field: make one key of the recipe vary from place to place."""

from dataclasses import replace

import numpy as np

from voxelife.apps.grasshopper.component import MANY, Input, takes_field
from voxelife.apps.grasshopper.pending import AT_POINTS, pack
from voxelife.apps.grasshopper.shapes import CURVE, MESH, POINT, Shapes
from voxelife.apps.grasshopper.step import Addition, step
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note_unused
from voxelife.core.schema import keys_of
from voxelife.geometry.cad.drawn import ADVICE, MAX_COORDINATE, Points, size_of
from voxelife.geometry.fields.attractor import MAX_SEGMENTS, Attractor, encode_segments
from voxelife.geometry.fields.field import KINDS, Mix
from voxelife.pipeline.length_keys import is_length
from voxelife.pipeline.overrides import Keys
from voxelife.pipeline.recipe import Recipe

HATCH = 200  # lines across a mesh; its faces are covered with them, as attractors are segments
HOW, MIXING = Input.of("how", Mix), "Set it to combine this field with an earlier one."
SOURCES = ("Attractors", "Gradient", "Points", "Image")


# Each key that takes a field, and whether its values are lengths
IS_LENGTH = {
    key: is_length(group, key.partition(".")[2])
    for key, group, option in keys_of(Recipe)
    if key.count(".") == 1 and takes_field(option.annotation)
}
# The same keys by their words in Drives: open for `form.open`, and colour for `colour.field`
KEYS = {key.removesuffix(".field").rpartition(".")[2]: key for key in IS_LENGTH}


def _field(change: Addition) -> None:
    given = change.given
    word = given["Drives"].lower()
    if (key := KEYS.get(word, word)) not in KEYS.values():
        raise InputError(f"Drives cannot be {word[:40]!r}; choose from {', '.join(KEYS)}")
    values = given.get("Values", [])
    for number, value in enumerate(values):  # an analysis may give NaN at some points
        if not abs(value) <= MAX_COORDINATE:
            raise InputError(f"Values: item {number} is {value:g}, which a field cannot use")
    reach, how = change.keys.pop("reach", None), change.keys.pop("how", None)
    field = _source(change, change.space.recipe_length(values) if IS_LENGTH[key] else values)
    if "Attractors" in given:
        field |= {"reach": reach} if reach is not None else {}
    else:
        note_unused({"Reach": reach}, "Attractors is not connected")
    if AT_POINTS not in field:
        KINDS.choices[field["kind"]].group(**field)  # so that a fault turns this component red
    if how:
        Mix(how=how, fields=[0])
    if how and key in change.before.keys:
        field = {"kind": "mix", "how": how, "fields": [change.pop_earlier(key), field]}
    else:
        note_unused({"Mix": how}, f"no earlier component sets {key}")
    change.keys[key], change.is_complete = field, False


def _source(change: Addition, values: object) -> Keys:
    """Return the field of the one source that is connected."""
    names = [name for name in SOURCES if name in change.given]
    if len(names) > 1:
        raise InputError(
            f"connect {names[0]} or {names[1]}; to use both, chain two fields with Mix"
        )
    ramp = {"values": values} if values else {}
    if attractors := change.shapes("Attractors"):
        return {"kind": "attractor", **_attractor_keys(attractors), **ramp}
    if gradient := change.shapes("Gradient"):
        start, end = gradient.items[0].tolist()
        return {"kind": "gradient", "start": start, "end": end, **ramp}
    if points := change.shapes("Points"):
        if (count := np.size(np.array(values))) != len(points.items):
            raise InputError(f"Points has {len(points.items):,} items, but Values has {count:,}")
        return {AT_POINTS: pack(np.column_stack([points.items, np.array(values)]))}
    if image := change.given.get("Image"):
        return (
            {"kind": "sun"} if image.lower() == "sun" else {"kind": "image", "file": image}
        ) | ramp
    raise InputError(f"connect {', '.join(SOURCES[:-1])} or {SOURCES[-1]}")


def _attractor_keys(shapes: Shapes) -> Keys:
    keys: Keys = {}
    if points := shapes.of_kind(POINT):
        keys["points"] = np.array(points).tolist()
    parts = [np.stack([curve[:-1], curve[1:]], axis=1) for curve in shapes.of_kind(CURVE)]
    if parts := parts + list(map(hatched, shapes.of_kind(MESH))):
        segments = np.concatenate(parts)
        require_within(len(segments), MAX_SEGMENTS, "segments in Attractors", ADVICE)
        keys["segments"] = encode_segments(segments)
    return keys


def hatched(triangles: Points) -> Points:
    """Return the edges of the triangles, and lines across each along its longest edge."""
    sides = np.roll(triangles, -1, axis=1) - triangles
    lengths = np.linalg.norm(sides, axis=2)
    order = (lengths.argmax(axis=1)[:, None] + np.arange(3)) % 3
    corners = np.take_along_axis(triangles, order[..., None], axis=1)
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    spacing = size_of(triangles.reshape(-1, 3)) / HATCH
    counts = (areas / np.maximum(lengths.max(axis=1) * spacing, 1e-300)).astype(int)
    require_within(int(counts.sum()), MAX_SEGMENTS, "segments in Attractors", ADVICE)
    owners = np.repeat(np.arange(len(corners)), counts)
    steps = np.arange(len(owners)) - np.repeat(counts.cumsum() - counts, counts) + 1
    shares = (steps / (counts[owners] + 1))[:, None, None]
    lines = corners[owners, :2] * (1 - shares) + corners[owners, 2:] * shares
    points, numbers = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    ends = numbers.reshape(-1, 3)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    return np.concatenate([points[np.unique(np.sort(ends, axis=1), axis=0)], lines])


FIELD = step(
    "Make density, thickness, openness or colour vary from place to place.",
    "field",
    (
        Input("Drives", "Text", f"What varies: one of {', '.join(KEYS)}.", "density"),
        Input(
            "Attractors",
            "Geometry",
            "Points, curves, surfaces or meshes. The value follows the distance to the nearest.",
            at_most=MANY,
        ),
        Input.of("reach", Attractor),
        Input("Gradient", "Line", "A line, along which the value runs from the first to the last."),
        Input("Points", "Point", "Places that each have one of the Values.", at_most=MANY),
        Input("Image", "Text", "The name of a picture, or the word sun for the hours of sun."),
        Input(
            "Values",
            "Number",
            "One for each of the Points. Or else two or more: from the attractors outward, along "
            "the gradient, or from dark to light. Unset, they suit what varies.",
            at_most=MANY,
        ),
        replace(HOW, name="Mix", description=f"{MIXING} {HOW.description}", default=None),
    ),
    _field,
)
