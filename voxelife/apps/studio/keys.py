"""Unset and compare the dotted keys of a recipe."""

from collections.abc import Iterator
from functools import reduce

from pydantic import BaseModel

from voxelife.core.schema import without_key
from voxelife.pipeline.kinds import KINDS
from voxelife.pipeline.recipe import Recipe


def without(recipe: Recipe, *keys: str) -> Recipe:
    """Return `recipe` with these dotted keys reset to their defaults."""
    tables = recipe.model_dump(exclude_unset=True)
    for section in KINDS:
        tables[section] = tables.get(section, {}) | {"kind": getattr(recipe, section).kind}
    return Recipe(**reduce(without_key, keys, tables))


def without_filled_in(recipe: Recipe) -> Recipe:
    """Remove the values that a saved recipe's build chose, so that they are chosen again."""
    return recipe.with_keys({"version": recipe.version}) if recipe.filled_in else recipe


def dropped_keys(old: BaseModel, new: BaseModel, prefix: str = "") -> Iterator[str]:
    """Yield the dotted keys that the user set in `old`, and that are unset in `new`."""
    for name, field in type(old).model_fields.items():
        was = getattr(old, name)
        now = getattr(new, name) if name in type(new).model_fields else None
        if isinstance(was, BaseModel) and isinstance(now, BaseModel):
            yield from dropped_keys(was, now, f"{prefix}{name}.")
        elif was not in (now, field.default) and (now is None or name not in new.model_fields_set):
            yield prefix + name
