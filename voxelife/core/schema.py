"""Inspects the groups of options in a recipe: their classes, keys and values."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from voxelife.core.deferred import Deferred, Kinds

Group = type[BaseModel]
Steps = tuple[str | int, ...]  # the parts of a dotted key: names and list indices


class Setting(NamedTuple):
    """The value of one key."""

    steps: Steps
    value: Any
    field: FieldInfo
    group: BaseModel  # the options that hold it


def dotted_path(keys: Iterable[str | int]) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def value_at(keys: object, key: str) -> Any:
    """Return the value of a dotted key in options or in nested tables, or None."""
    for name in key.split("."):
        table = vars(keys) if isinstance(keys, BaseModel) else keys
        keys = table.get(name) if isinstance(table, dict) else None
    return keys


def without_key(keys: dict[str, Any], key: str) -> dict[str, Any]:
    """Return a copy of nested tables without a dotted key."""
    first, _, rest = key.partition(".")
    if not rest:
        return {name: value for name, value in keys.items() if name != first}
    return keys | {first: without_key(keys[first], rest)} if keys.get(first) else keys


def given_keys(group: BaseModel | None) -> dict[str, Any]:
    """Return the keys that were set in a group of options, with their values."""
    return {name: value for name, value in group if name in group.model_fields_set} if group else {}


def saved_keys(options: BaseModel, folder: str | Path = "") -> dict[str, Any]:
    """Return the keys of `options` as they are written to a recipe file in `folder`."""
    return options.model_dump(mode="json", exclude_none=True, context={"folder": folder})


# By identity, since hashing a nested type takes as long as searching it. Each keeps its type alive.
_groups: dict[int, tuple[object, list[Group]]] = {}


def alternatives(annotation: object) -> list[Any]:
    """Return the types of a union, or else the one type, without their annotations."""
    if isinstance(annotation, Deferred | Kinds):
        return [*groups_in(annotation)]
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [one for part in get_args(annotation) for one in alternatives(part)]
    return [annotation]


def types_in(annotation: object) -> list[Any]:
    """Return a type and all the types within it. A deferred class is not imported."""
    parts = () if get_origin(annotation) is Literal else get_args(annotation)
    return [annotation, *(inner for part in parts for inner in types_in(part))]


def each_group(annotation: object, kind: object = None) -> Iterator[Group]:
    """Yield the option classes of a field of this type, and import each only in its turn.

    Among deferred kinds, `kind` comes first.
    """
    for part in types_in(annotation):
        if isinstance(part, Kinds):
            names = sorted(part.choices, key=lambda name: name != kind)
            yield from (part.choices[name].group for name in names)
        elif isinstance(part, Deferred):
            yield part.group
        elif isinstance(part, type) and issubclass(part, BaseModel):
            yield part


def group_of(annotation: object, kind: object) -> Group | None:
    """Return the option class of this `kind`, if a field of this type can hold one."""
    groups = each_group(annotation, kind) if kind else ()
    return next((group for group in groups if kind_of(group) == str(kind)), None)


def holds_groups(annotation: object) -> bool:
    """Return whether a field of this type can hold a group of options."""
    return next(each_group(annotation), None) is not None


def groups_in(annotation: object) -> list[Group]:
    """Return the option classes that a field of this type can hold."""
    if (known := _groups.get(id(annotation))) is None:
        known = _groups[id(annotation)] = annotation, list(each_group(annotation))
    return list(known[1])


def choices_in(annotation: object) -> list[Any]:
    """Return the literal values that a field of this type can hold."""
    literals = (one for one in types_in(annotation) if get_origin(one) is Literal)
    return [choice for literal in literals for choice in get_args(literal)]


def kind_of(group: Group) -> str | None:
    return group.model_fields["kind"].default if "kind" in group.model_fields else None


def keys_of(
    group: Group, section: str = "", above: tuple[Group, ...] = ()
) -> Iterator[tuple[str, Group, FieldInfo]]:
    """Yield every dotted key that `group` can have, with its class. Parents come first.

    A table that can hold its own kind, as a mix of fields can, is not entered again.
    """
    for name, field in group.model_fields.items():
        yield section + name, group, field
        for inner in groups_in(field.annotation):
            if inner not in (*above, group):
                yield from keys_of(inner, f"{section}{name}.", (*above, group))


def settings_of(group: BaseModel, above: Steps = ()) -> Iterator[Setting]:
    """Yield every key of these options and of those within them. Parents come first."""
    for name, field in type(group).model_fields.items():
        steps, value = (*above, name), getattr(group, name)
        yield Setting(steps, value, field, group)
        if isinstance(value, BaseModel):
            yield from settings_of(value, steps)
        elif isinstance(value, tuple) and value and groups_in(field.annotation):
            for place, item in enumerate(value):
                if isinstance(item, BaseModel):
                    yield from settings_of(item, (*steps, place))
