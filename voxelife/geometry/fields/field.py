"""`AnyField`, the type of a key that takes a field, and the sampling of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag
from pydantic.fields import FieldInfo

from voxelife.core.deferred import Deferred, Kinds
from voxelife.core.errors import InputError, suggestion_or_choices
from voxelife.core.limits import require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.options import Options
from voxelife.core.reprs import shortened
from voxelife.geometry.fields.kind import FieldKind, Ramp, Range, Value, through
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.placement.transform import Points

FLAT = 0.02  # a field that uses less of its range than this has no visible effect
NOISE = 1e-9
MAX_STROKES = 1000
MAX_FIELDS, MAX_DEPTH = 1000, 20  # within the field of one key
COMBINE = {"mean": np.add, "min": np.minimum, "max": np.maximum, "product": np.multiply}


KINDS = Kinds(
    {
        "gradient": "voxelife.geometry.fields.gradient:Gradient",
        "attractor": "voxelife.geometry.fields.attractor:Attractor",
        "image": "voxelife.geometry.fields.image:ImageField",
        "sun": "voxelife.geometry.fields.sun:SunField",
        "mix": "voxelife.geometry.fields.field:Mix",
        "paint": "voxelife.geometry.fields.field:Paint",
        "array": "voxelife.geometry.fields.array:ArrayField",
    }
)


def _as_field(given: Any) -> object:
    """Expand the short forms of a field, and refuse what is not one."""
    _require_few_fields(given)
    if isinstance(given, str | Path):
        tables = (kind.group.table_for(given) for kind in KINDS.choices.values())
        if table := next(filter(None, tables), None):
            return table
        if (word := str(given).strip().lower()) in KINDS.choices:
            return {"kind": word}
    elif isinstance(given, dict):
        return _checked_table(given)
    elif isinstance(given, list | tuple):
        return given
    elif hasattr(given, "__array__"):
        from voxelife.geometry.fields.array import ArrayField

        array = np.asarray(given)
        return array.tolist() if array.ndim < 2 else ArrayField.of(array)
    elif isinstance(given, type):
        pass
    elif callable(given):
        from voxelife.geometry.fields.array import ArrayField

        return ArrayField(function=given)
    elif isinstance(given, FieldKind | int | float) and not isinstance(given, bool):
        return given
    raise InputError(
        "a field is a number, a list of numbers, a table with a kind, or the name of an image or "
        f"a drawing, not {shortened(given):.60}"
    )


def _require_few_fields(given: object) -> None:
    """Count the fields within a mix or a paint field, level by level, before any is validated."""
    level, count = [given], 0
    for _ in range(MAX_DEPTH + 1):
        if not (level := [inner for field in level for inner in _fields_in(field)]):
            return
        require_within(count := count + len(level), MAX_FIELDS, "fields in a field", "use fewer")
    raise InputError(f"its fields are nested past the limit of {MAX_DEPTH} levels")


def _fields_in(given: object) -> list[object]:
    keys = vars(given) if isinstance(given, FieldKind) else given
    if not isinstance(keys, dict):
        return []
    mixed = keys["fields"] if isinstance(keys.get("fields"), list | tuple) else ()
    return [
        *mixed,
        *(
            keys[name]
            for name in ("under", "values")
            if isinstance(keys.get(name), dict | FieldKind)
        ),
    ]


def _checked_table(table: dict[str, Any]) -> object:
    if table.keys() == {"values"}:
        return _as_field(table["values"])
    if (kind := str(table.get("kind", "")).strip().lower()) not in KINDS.choices:
        names = sorted(KINDS.choices.keys() - {"array"})
        hint = suggestion_or_choices(kind, names)
        raise InputError(f"its kind {f'cannot be {kind[:40]!r}' if kind else 'is missing'}{hint}")
    return table | {"kind": kind}


def _branch(given: object) -> str:
    """Choose one branch of the union, so that an error comes only from that one."""
    if isinstance(given, dict | FieldKind):
        return "<table>"
    return "<list>" if isinstance(given, list | tuple) else "<number>"


if TYPE_CHECKING:
    from voxelife.geometry.fields.stroke import Stroke

    AnyField = float | tuple[float, ...] | FieldKind
else:
    Stroke = Deferred("voxelife.geometry.fields.stroke:Stroke")
    AnyField = Annotated[
        Annotated[Value, Tag("<number>")]
        | Annotated[tuple[Value, ...], Field(min_length=1), Tag("<list>")]
        | Annotated[KINDS, Tag("<table>")],
        Discriminator(_branch),
        BeforeValidator(_as_field),
    ]


class Mix(FieldKind):
    """A field that combines others, of any kinds."""

    kind: Literal["mix"] = "mix"
    how: Literal["mean", "min", "max", "product"] = Field(
        default="mean", description="How the values at a point are combined."
    )
    fields: Annotated[tuple[AnyField, ...], Field(min_length=1)] = Field(
        description="The fields. Only their result must lie in the key's range."
    )

    @property
    def is_absolute(self) -> bool:  # type: ignore[override]
        return any(map(is_absolute, self.fields))

    @property
    def extremes(self) -> Range:
        def combine(one: Points, other: Points) -> Points:
            results = COMBINE[self.how].outer(one, other)
            return np.array([results.min(), results.max()])

        low, high = reduce(combine, (np.array(extremes(one)) for one in self.fields))
        return float(low / self._divisor), float(high / self._divisor)

    @property
    def _divisor(self) -> int:
        return len(self.fields) if self.how == "mean" else 1

    def with_default_values(self, usual: Range) -> Self:
        """In a product, only the first field gets the usual values. The others reduce it."""
        first, *others = self.fields
        factors = (usual[0] / max(usual), usual[1] / max(usual)) if self.how == "product" else usual
        rest = (with_default_values(one, factors) for one in others)
        return self.replace(fields=(with_default_values(first, usual), *rest))

    def sampled(self, scene: Scene, key: str) -> "Sampled":
        """Sample the fields one at a time. Notes and errors name each by its place under `key`."""
        field, values = sample(self.fields[0], scene, f"{key}.fields[0]")
        fields = [field]
        for place, one in enumerate(self.fields[1:], 1):
            field, more = sample(one, scene, f"{key}.fields[{place}]")
            fields.append(field)
            COMBINE[self.how](values, more, out=values)
        return Sampled(self.replace(fields=fields), values / self._divisor)


class Paint(FieldKind):
    """Brush strokes over another field, as the studio paints them."""

    is_absolute = True

    kind: Literal["paint"] = "paint"
    under: AnyField = Field(description="The field where nothing is painted.")
    strokes: tuple[Stroke, ...] = Field(
        min_length=1, max_length=MAX_STROKES, description="Later strokes paint over earlier ones."
    )

    @property
    def extremes(self) -> Range:
        values = [*extremes(self.under), *(stroke.value for stroke in self.strokes)]
        return min(values), max(values)

    def with_default_values(self, usual: Range) -> Self:
        return self.replace(under=with_default_values(self.under, usual))

    def sampled(self, scene: Scene, key: str) -> "Sampled":
        under, values = sample(self.under, scene, f"{key}.under")
        missed = []
        for place, stroke in enumerate(self.strokes):
            values += (cover := stroke.cover(scene.points)) * (stroke.value - values)
            missed += [f"{key}.strokes[{place}]"] * (not cover.any())
        if missed:
            note(no_effect(missed, f"the brush reaches no site{where_to_look(self, scene)}"))
        return Sampled(self.replace(under=under), values)


class Sampled(NamedTuple):
    field: AnyField  # resolved: it gives the same values, with no file and no Python function
    values: Points


@dataclass(frozen=True)
class KeyRange:
    low: float
    high: float
    usual: Range | None

    def __call__(self, field: AnyField | None) -> AnyField | None:
        if field is None:
            return None
        filled = with_default_values(field, self.usual or (self.high, self.high))
        require_range(filled, self.low, self.high)
        return filled if self.usual else field


def within(low: float, high: float, usual: Range | None) -> AfterValidator:
    """Return a validator for a key's range. `usual` is for a table that gives no `values`.

    If it is None, the key's owner calls `with_default_values` once it knows them.
    """
    return AfterValidator(KeyRange(low, high, usual))


def range_of(key: FieldInfo) -> KeyRange | None:
    """Return the range of a key that is marked with `within`."""
    checks = (getattr(mark, "func", None) for mark in key.metadata)
    return next((check for check in checks if isinstance(check, KeyRange)), None)


def sample_keys(options: Options, scene: Scene, group: str) -> dict[str, Sampled]:
    """Sample each key of `options` that is marked with `within`, unless it is one number."""
    return {
        name: sample_within(field, scene, f"{group}.{name}", check.low, check.high)
        for name, key in type(options).model_fields.items()
        if (check := range_of(key))
        and isinstance(field := getattr(options, name), tuple | FieldKind)
    }


def require_range(field: AnyField, low: float, high: float) -> None:
    """Raise if the field is sure to leave this range. Only sampling shows what a mix reaches."""
    if isinstance(field, Paint):
        require_range(field.under, low, high)
        field = tuple(stroke.value for stroke in field.strokes)
    least, most = extremes(field)[:: -1 if isinstance(field, Mix) else 1]
    if least < low - NOISE or most > high + NOISE:
        value = least if least < low - NOISE else most
        raise InputError(f"its values run from {low:g} to {high:g}, not {value:g}")


def sample_within(field: AnyField, scene: Scene, key: str, low: float, high: float) -> Sampled:
    """Sample the field of a key that has this range. A mix is clipped to it, with a note."""
    field, values = sample(field, scene, key)
    with naming(key):
        require_range(field, low, high)
    if values.min() < low - NOISE or values.max() > high + NOISE:
        reached = f"{values.min():.3g} to {values.max():.3g}"
        note(f"{key} runs from {reached}, so it is clipped to {low:g} to {high:g}")
    return Sampled(field, values.clip(low, high, out=values))


def extremes(field: AnyField) -> Range:
    """Return the least and the greatest value that the field can have."""
    if isinstance(field, FieldKind):
        return field.extremes
    return float(np.min(field)), float(np.max(field))


def is_absolute(field: AnyField) -> bool:
    """Return whether the field has points in the world, and so depends on the model's size."""
    return isinstance(field, FieldKind) and field.is_absolute


def sample(field: AnyField, scene: Scene, key: str) -> Sampled:
    """Resolve the field of a recipe's `key`, and return its value at each of the scene's sites."""
    if isinstance(field, Mix | Paint):
        return field.sampled(scene, key)
    if not isinstance(field, FieldKind):
        return Sampled(field, through(tuple(np.atleast_1d(field)), scene.shares(2)))
    assert isinstance(field, Ramp)
    with naming(key):
        resolved = field.resolved(scene)
        values = resolved.sample(scene)
    if np.ptp(values) < FLAT * np.ptp(resolved.extremes):
        note(f"{key} is about {values.mean():.2g} everywhere{where_to_look(field, scene)}")
    return Sampled(resolved, values)


def where_to_look(field: AnyField, scene: Scene) -> str:
    """Return the end of a message about a field that misses the model."""
    if not is_absolute(field):
        return ""
    x, y, z = scene.extent()
    return f"; the model has {x}, {y} and {z}, so check the field's points and placement.cell"


@contextmanager
def naming(key: str) -> Iterator[None]:
    """Put `key` before the message of an `InputError` from this block."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{key}: {error}") from error


def with_default_values(field: AnyField, usual: Range) -> AnyField:
    return field.with_default_values(usual) if isinstance(field, FieldKind) else field
