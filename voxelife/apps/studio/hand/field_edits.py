"""Find the keys that take a field, and change the parts of one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxelife.apps.studio.hand.regions import box_of, region_box, with_region
from voxelife.core.csv_rows import number_in
from voxelife.core.errors import InputError
from voxelife.core.options import Options
from voxelife.core.schema import value_at
from voxelife.core.wording import significant
from voxelife.engines.steering.options import USUAL_DENSITY, Steerable
from voxelife.geometry.fields.attractor import Attractor
from voxelife.geometry.fields.field import AnyField, Mix, Paint, extremes, range_of
from voxelife.geometry.fields.gradient import Gradient
from voxelife.geometry.fields.kind import Ramp, Range
from voxelife.geometry.fields.stroke import Stroke
from voxelife.geometry.fields.sun import SunField
from voxelife.geometry.placement.transform import Points
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

FieldPath = tuple[str | int, ...]  # from a field to a part of it, as in ("under", "points", 0)

DENSITY = "engine.density"
LABELS = {"form.open": "Open share", "form.choice": "Module", "colour.field": "Colour"}
# What the first and the last of a field's values belong to.
ENDS = {
    "list": ("Bottom", "Top"),
    "gradient": ("Start", "End"),
    "attractor": ("Near", "Far"),
    "image": ("Black", "White"),
    "sun": ("Shade", "Sun"),
    "array": ("Least", "Most"),
}


@dataclass(frozen=True)
class FieldKey:
    key: str
    span: Range  # of its sliders
    usual: Range  # the values of a new field

    @property
    def label(self) -> str:
        return LABELS.get(self.key) or self.key.rpartition(".")[2].capitalize()

    @property
    def is_share(self) -> bool:
        """Whether the page shows its values in per cent, as the main controls do."""
        return self.key in (DENSITY, "form.open")

    def parse(self, text: str) -> float:
        """Return the value that a typed number stands for."""
        if (number := number_in(text.strip().removesuffix("%" * self.is_share).strip())) is None:
            raise InputError("type a number")
        return round(number / 100, 6) if self.is_share else number

    def field_in(self, recipe: Recipe) -> AnyField | None:
        """Return the key's field. A look or a loft may give the density."""
        if self.key == DENSITY and isinstance(recipe.engine, Steerable):
            return recipe.engine.density_field
        field: AnyField | None = value_at(recipe, self.key)
        return field

    def field_or_even(self, recipe: Recipe) -> AnyField:
        field = self.field_in(recipe)
        return significant(sum(self.usual) / 2, 2) if field is None else field

    def box_in(self, recipe: Recipe, design: Design | None) -> Points:
        """Return the corners of what the field will cover, to place a new one there."""
        if self.key != DENSITY:
            return box_of(design)
        return region_box(self.set_in(recipe, self.usual[0], design))

    def set_in(self, recipe: Recipe, field: AnyField, design: Design | None) -> Recipe:
        """Return `recipe` with `field`, and with what it needs to show an effect."""
        section, name = self.key.split(".")
        keys: dict[str, object] = {name: field}
        if section == "colour" and recipe.colour.by:
            keys["by"] = None
        recipe = recipe.replace(**{section: getattr(recipe, section).replace(**keys)})
        return with_region(recipe, design) if self.key == DENSITY else recipe


def field_keys(recipe: Recipe, design: Design | None) -> dict[str, FieldKey]:
    """Return the keys of `recipe` that take a field, with the most useful first."""
    keys = []
    if isinstance(recipe.engine, Steerable) and not recipe.form.is_plate:
        keys.append(FieldKey(DENSITY, (0, 1), USUAL_DENSITY))
    for name, key in type(recipe.form).model_fields.items():
        if (bounds := range_of(key)) and bounds.high <= 100:
            keys.append(
                FieldKey(f"form.{name}", (bounds.low, bounds.high), bounds.usual or (0.65, 0.2))
            )
        elif bounds:  # a length, which must suit the cells
            cell = min(design.transform.cell) if design else 1
            least, thin, thick, most = (
                significant(cell * share, 2) for share in (0.02, 0.08, 0.25, 0.5)
            )
            keys.append(FieldKey(f"form.{name}", (least, most), (thick, thin)))
    keys.append(FieldKey("colour.field", (0, 1), (1, 0)))
    return {one.key: one for one in keys}


def kind_of_field(field: AnyField) -> str:
    return getattr(field, "kind", "list" if isinstance(field, tuple) else "number")


def parts_of(field: AnyField, path: FieldPath = ()) -> Iterator[tuple[FieldPath, AnyField]]:
    """Yield the simple fields within mixes and under paint."""
    if isinstance(field, Paint):
        yield from parts_of(field.under, (*path, "under"))
    elif isinstance(field, Mix):
        for place, one in enumerate(field.fields):
            yield from parts_of(one, (*path, "fields", place))
    else:
        yield path, field


def part_at(field: Any, path: Sequence[str | int]) -> Any:
    for step in path:
        field = field[step] if isinstance(step, int) else getattr(field, step)
    return field


def with_part(field: Any, path: Sequence[str | int], value: object) -> Any:
    """Return `field` with `value` at `path`."""
    if not path:
        return value
    step, inner = path[0], with_part(part_at(field, path[:1]), path[1:], value)
    if isinstance(step, int):
        return (*field[:step], inner, *field[step + 1 :])
    assert isinstance(field, Options)
    return field.replace(**{step: inner})


def numbers_in(field: AnyField, only: str = "") -> dict[FieldPath, str]:
    """Return the place and the caption of each value, in all the parts or in those of one kind."""
    numbers = {}
    for path, part in parts_of(field):
        if only not in ("", kind := kind_of_field(part)):
            continue
        if kind == "number":
            numbers[path] = "Elsewhere" if path else "Everywhere"
        elif values := part.values if isinstance(part, Ramp) else part:
            assert isinstance(values, tuple)
            first, last = ENDS.get(kind, ("First", "Last"))
            between = (f"At {n / (len(values) - 1):.0%}" for n in range(1, len(values) - 1))
            names = [first, *between, last][: len(values)]
            within = path if kind == "list" else (*path, "values")
            numbers |= {(*within, place): name for place, name in enumerate(names)}
    return numbers


def new_field(key: FieldKey, kind: str, old: AnyField, box: Points) -> AnyField:
    """Return a field of this kind for a model in `box`. It keeps the values of `old`."""
    low, high = extremes(old)
    values = key.usual if low == high else (high, low)
    size, middle = float(np.ptp(box, axis=0).max()), box.mean(axis=0)

    def point(*shares: float) -> list[float]:
        return [
            round(at, 3 - int(np.log10(size) // 1))
            for at in (middle + np.ptp(box, axis=0) * shares).tolist()
        ]

    match kind:
        case "number":
            return significant((low + high) / 2, 2)
        case "gradient":
            return Gradient(start=point(-0.3, 0, -0.35), end=point(0.3, 0, 0.35), values=values)
        case "attractor":
            return Attractor(
                points=[point(0, -0.4, 0)], reach=significant(size / 2, 2), values=values
            )
        case "sun":
            return SunField(values=values)
    return values


def with_field_kind(key: FieldKey, field: AnyField, kind: str, box: Points) -> AnyField:
    """Return `field` with a part of this kind. That replaces a plain part, or else the first."""
    parts = list(parts_of(field))
    if any(kind_of_field(part) == kind for _, part in parts):
        return field
    path, old = next((one for one in parts if is_plain(one[1])), parts[0])
    changed: AnyField = with_part(field, path, new_field(key, kind, old, box))
    return changed


def is_plain(field: AnyField) -> bool:
    """Return whether `field` is only numbers, so that little is lost if it is replaced."""
    return kind_of_field(field) in ("number", "list")


def with_attractor(key: FieldKey, field: AnyField, point: Sequence[float], box: Points) -> AnyField:
    based = with_field_kind(key, field, "attractor", box)
    path, part = next(one for one in parts_of(based) if isinstance(one[1], Attractor))
    kept = part_at(part, ["points"]) if based is field else ()
    changed: AnyField = with_part(based, (*path, "points"), (*kept, point))
    return changed


def without_attractor(field: AnyField, path: Sequence[str | int]) -> AnyField:
    """Remove the point at `path`. If it was the last, the far value applies everywhere."""
    part = part_at(field, path[:-2])
    points = [point for place, point in enumerate(part.points) if place != path[-1]]
    is_left = points or part.file or part.segments
    rest = part.replace(points=points) if is_left else (part.values or (0, 1))[-1]
    changed: AnyField = with_part(field, path[:-2], rest)
    return changed


def with_paint(field: AnyField, stroke: Stroke) -> Paint:
    if isinstance(field, Paint):
        return field.replace(strokes=(*field.strokes, stroke))
    return Paint(under=field, strokes=[stroke])
