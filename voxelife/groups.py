"""Finding the way through the groups of options that make up a recipe."""

from collections.abc import Iterable
from typing import get_args

from pydantic import BaseModel

Group = type[BaseModel]


def dotted_path(keys: Iterable[str | int]) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def groups_in(annotation: object) -> list[Group]:
    """The groups of options that a field of this type can hold."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [group for part in get_args(annotation) for group in groups_in(part)]


def kind_of(group: Group) -> str | None:
    return group.model_fields["kind"].default if "kind" in group.model_fields else None
