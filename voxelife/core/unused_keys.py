"""Notes for input that has no effect.

A key that matters only under a condition says so in its annotation, with `Ignored` or `OnlyFor`.
The notes and the recipe reference both come from there.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from voxelife.core.notes import collecting_notes, no_effect
from voxelife.core.schema import Setting, Steps, dotted_path, settings_of, value_at

HERE = "<here>"  # in a reason, it stands for the table that holds the key


class Context(NamedTuple):
    """What a condition may read. Recipes and designs are in a higher package, so have no type."""

    value: Any  # of the key, as it was given
    group: Any  # the options that hold the key, as they were given
    given: Any  # the whole recipe, as it was given
    recipe: Any  # resolved, if it was built
    design: Any  # None if nothing was built


@dataclass(frozen=True)
class Ignored:
    """Marks a key that has no effect if `test` is true. On a table, it covers the keys within."""

    reason: str  # it follows both "because" and "if"
    test: Callable[[Context], Any]
    part: str = ""  # if only a part of the value is ignored: which, as in "the height in"
    each: bool = False  # if so, `test` gives a flag for each item of the list

    def reason_in(self, table: Steps = ()) -> str:
        """Return the reason, for a key in the table at this path."""
        return self.reason.replace(HERE, f"{dotted_path(table)}." if table else "")

    @classmethod
    def if_key(cls, key: str, *values: object) -> Self:
        """Ignore the key if the resolved recipe's dotted `key` has one of `values`."""
        words = " or ".join(json.dumps(value).strip('"') for value in values)
        return cls(f"{key} is {words}", lambda at: value_at(at.recipe, key) in values)

    @classmethod
    def beside(cls, name: str) -> Self:
        """Ignore the key if the key `name` of the same table is set."""
        return cls(f"{HERE}{name} is set", lambda at: getattr(at.group, name))

    @classmethod
    def without(cls, name: str) -> Self:
        """Ignore the key if the key `name` of the same table is not set."""
        return cls(f"{HERE}{name} is unset", lambda at: not getattr(at.group, name))


@dataclass(frozen=True)
class OnlyFor:
    """Marks a key that only some outputs use. On a table, it covers the keys within."""

    what: str  # it follows "only for"
    uses: tuple[str, ...]  # suffixes, words before a suffix, reports and commands
    unless: tuple[str, ...] = ()  # keys or properties that, if set, make every build use this one


NO_SOLID = Ignored(
    "the model is only lines", lambda at: at.design and not at.design.model.triangles
)


def is_default(value: object, field: FieldInfo) -> bool:
    """Return whether `value` is the default. Saved recipes list defaults, so they get no note."""
    if field.is_required():
        return False
    default = field.get_default(call_default_factory=True)
    return bool(
        value == default or (isinstance(value, list) and value == to_jsonable_python(default))
    )


def ignored_keys(given: BaseModel, resolved: object = None, design: object = None) -> list[str]:
    """Return notes for the keys in `given` that have no effect on `design`, one for each reason."""

    def findings(setting: Setting) -> Iterator[_Finding]:
        at = Context(setting.value, setting.group, given, resolved or given, design)
        for mark in (mark for mark in setting.field.metadata if isinstance(mark, Ignored)):
            reason = mark.reason_in(setting.steps[:-1])
            if mark.each:
                places = (n for n, is_ignored in enumerate(mark.test(at)) if is_ignored)
                yield from (_Finding((*setting.steps, n), reason) for n in places)
            elif (keys := _changed_keys(setting)) and mark.test(at):
                yield from (_Finding(steps, reason, mark.part) for steps in keys)

    with collecting_notes():  # a test may load the seed again
        return _notes(given, findings)


def keys_for_other_outputs(
    recipe: BaseModel, typed: Collection[Steps], uses: Collection[str]
) -> list[str]:
    """Return notes for the `typed` keys that none of a run's `uses` needs.

    Keys from a recipe file get none, since one recipe serves many commands.
    """

    def findings(setting: Setting) -> Iterator[_Finding]:
        for mark in (mark for mark in setting.field.metadata if isinstance(mark, OnlyFor)):
            is_always_used = any(
                getattr(recipe, key, None) or value_at(recipe, key) for key in mark.unless
            )
            if not (is_always_used or {*mark.uses} & {*uses}):
                keys = (steps for steps in _changed_keys(setting) if _is_among(steps, typed))
                yield from (_Finding(steps, f"this run makes no {mark.what}") for steps in keys)

    return _notes(recipe, findings)


class _Finding(NamedTuple):
    steps: Steps
    reason: str
    part: str = ""


def _notes(options: BaseModel, findings: Callable[[Setting], Iterable[_Finding]]) -> list[str]:
    """Group the findings into notes. Each key is named once, under its first reason."""
    names: dict[str, list[str]] = {}
    named: set[Steps] = set()
    for setting in settings_of(options):
        if setting.field.metadata and not is_default(setting.value, setting.field):
            for steps, reason, part in findings(setting):
                if not any(steps[:end] in named for end in range(1, len(steps) + 1)):
                    named.add(steps)
                    names.setdefault(reason, []).append(f"{part} {dotted_path(steps)}".strip())
    return [no_effect(keys, reason) for reason, keys in names.items()]


def _changed_keys(setting: Setting) -> list[Steps]:
    """Return the key itself or, for a table, the keys in it that differ from their defaults."""
    if not isinstance(setting.value, BaseModel):
        return [setting.steps]
    return [
        inner.steps
        for inner in settings_of(setting.value, setting.steps)
        if not (isinstance(inner.value, BaseModel) or is_default(inner.value, inner.field))
    ]


def _is_among(steps: Steps, typed: Collection[Steps]) -> bool:
    """Return whether a typed key is this key, lies within it or contains it."""
    return any(all(a == b for a, b in zip(steps, key, strict=False)) for key in typed)
