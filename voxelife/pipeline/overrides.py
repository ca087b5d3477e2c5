"""Recipe keys as plain nested tables, and the dotted keys that override them."""

import json
import re
import reprlib
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.options import Options, RecipeText
from voxelife.core.pattern import Pattern
from voxelife.core.schema import (
    Group,
    Steps,
    choices_in,
    dotted_path,
    each_group,
    group_of,
    holds_groups,
)
from voxelife.core.unused_keys import is_default

Keys = dict[str, Any]

MAX_KEY_LENGTH = 200
MAX_DEPTH = 100  # of tables and lists within each other
MAIN_KEYS = {"engine": "kind", "form": "kind", "placement": "kind", "seed": "pattern"}
XYZ_KEYS = ("cell", "scale")  # for these, one number is short for [x, y, z]
WINDOWS_PATH = r"put a Windows path in single quotes, as in 'C:\Users\me\glider.rle'"

_INDEXED = re.compile(r"([^\[]+)((?:\[\s*-?[0-9]{1,9}\s*\])+)\s*")
_WORD = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|[^\s\[\]{},="'][^\[\]{},="']*=?""")
# In double quotes, "C:\temp" and "in\new.rle" are valid TOML for a tab and a line break.
_ESCAPED_PATH = re.compile(
    r"[a-z]:[\b\t\n\f\r].*|[^#!=\n]*[\b\f].*|(?=.*[\t\n\r])[^#!=]*"
    r"\.(rle3?|cells|life?|mcl?|apg|txt|[ct]sv|gz|zip|png|jpe?g|gif|bmp|tiff?|webp|npz|vox"
    r"|obj|stl|ply|glb|off|3dm|dxf|svgz?|(geo)?json)",
    re.IGNORECASE | re.DOTALL,
)


def parse_overrides(settings: Iterable[str] | None) -> Keys:
    """Parse `KEY=VALUE` settings. A value is TOML, but a bare word is a string, even in a list."""
    overrides: Keys = {}
    for setting in settings or ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f"a setting is KEY=VALUE, as in engine.layers=80, not {setting!r}")
        value = _toml_value(text)
        if value is None and text.startswith(("[", "{")):
            value = _toml_value(_WORD.sub(_quote_if_bare, text))
        overrides = combine_settings(overrides, {key: text if value is None else value})
    return overrides


def combine_settings(earlier: Keys, later: Keys) -> Keys:
    """Combine two sets of dotted keys. `later` wins, with a note for each replaced value."""
    for key in later:
        _note_if_replaced(key, earlier.get(key), later[key])
    return earlier | later


def parse_value(text: str) -> object:
    """Parse `text` as the value of a `KEY=VALUE` setting."""
    return parse_overrides([f"value={text}"])["value"]


def expand_shorthand(keys: Mapping[str, Any]) -> Keys:
    """Expand `form = "blocks"` to `form.kind`, and likewise for each section in `MAIN_KEYS`."""
    return dict(keys) | {
        section: normalise_keys({main: word})
        for section, main in MAIN_KEYS.items()
        if isinstance(word := keys.get(section), str | Path | np.ndarray | Pattern)
    }


def normalise_keys(value: object, folder: Path | None = None, depth: int = 0) -> Any:
    """Put keys and kinds in lower case, with underscores. Mark other strings with `folder`."""
    require_within(depth, MAX_DEPTH, "levels of nested tables and lists", "use fewer")
    if isinstance(value, dict):
        keys = {}
        for typed, inner in value.items():
            key = _normalise_key(str(typed))  # the keys of engine.mix may be numbers
            if key in keys:
                raise InputError(f"the key {key} is given twice, in different spellings")
            if key == "kind" and isinstance(inner, str):
                keys[key] = inner.strip().lower()
            else:
                keys[key] = normalise_keys(inner, folder, depth + 1)
        return keys
    if isinstance(value, list):
        return [normalise_keys(item, folder, depth + 1) for item in value]
    if isinstance(value, str) and len(value) < 1000 and _ESCAPED_PATH.fullmatch(value):
        raise InputError(f"a backslash has turned this path into {value!r}; {WINDOWS_PATH}")
    if isinstance(value, str) and folder is not None:
        return RecipeText.of(value, folder)
    return value


def nest_keys(
    dotted: Mapping[str, object], under: Keys | None = None, root: Group | None = None
) -> Keys:
    """Convert `{"engine.layers": 9}` to `{"engine": {"layers": 9}}`.

    A key such as `engine.bands[1].speed` gives the whole list. The rest of it comes from the
    keys in `under`, or else from the defaults of `root`.
    """
    changes = [(_parse_key(path), value) for path, value in dotted.items()]
    keys: Keys = {}

    def order(change: tuple[Steps, object]) -> tuple[list[int], bool]:
        """Sort whole lists first, then their items by index, in whatever order they were typed."""
        return [step for step in change[0] if isinstance(step, int)], _enters_list(change[0], root)

    for steps, given in sorted(changes, key=order):
        value = normalise_keys(given)
        if len(steps) == 1:
            value = expand_shorthand({str(steps[0]): value})[str(steps[0])]
        keys = _set_value(keys, under, (), steps, value, root)
    return keys


def steps_set_by(dotted: Mapping[str, object], above: Steps = ()) -> list[Steps]:
    """Return the keys that these settings set, including those within tables."""
    keys: list[Steps] = []
    for path, value in (dotted if above else expand_shorthand(dotted)).items():
        steps = (*above, *_parse_key(str(path)))
        keys += steps_set_by(value, steps) if isinstance(value, dict) else [steps]
    return keys


def merge_tables(under: Keys, over: Keys) -> Keys:
    """Merge two sets of keys, table by table; `over` wins."""
    keys = under | over
    for name, value in over.items():
        if isinstance(value, dict) and isinstance(under.get(name), dict):
            keys[name] = merge_tables(under[name], value)
    return keys


def apply_override(under: Any, over: Any, annotation: object, path: Steps = ()) -> Any:
    """Apply the override `over` to `under`. Both are values for a field of type `annotation`.

    A word counts as the table that it is short for. Where a table changes its kind, the keys
    that only the old kind has are dropped, with a note.
    """
    if isinstance(over, BaseModel):
        return over
    annotation = None if _is_list(annotation) else annotation
    old, new = _as_table(under, annotation), _as_table(over, annotation)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return over
    old = without_keys_of_kind(old, old.get("kind"), new.get("kind"), annotation, path)
    keys = old | new
    for name in (name for name in old if name in new):
        field = _find_field(annotation, name, keys.get("kind"))
        keys[name] = apply_override(old[name], new[name], field and field.annotation, (*path, name))
    return keys


def without_keys_of_kind(
    table: Keys, old: object, new: object, annotation: object, path: Steps
) -> Keys:
    """Remove the keys that the kind `old` has and `new` lacks, and its file, with a note."""
    if old == new:
        return table
    had, has = group_of(annotation, old), group_of(annotation, new)
    if not (had and has):
        return table
    before, after = had.model_fields, has.model_fields
    dropped = [name for name in table if name in before and (name not in after or name == "file")]
    given = [name for name in dropped if not is_default(table[name], before[name])]
    if given:
        names = [dotted_path([*path, name]) for name in given]
        note(no_effect(names, f"{dotted_path([*path, 'kind'])} is now {new}"))
    return {name: value for name, value in table.items() if name not in dropped}


def _parse_key(path: str) -> Steps:
    require_within(len(path), MAX_KEY_LENGTH, "characters in a key", "is it a key?")
    steps: list[str | int] = []
    for part in path.split("."):
        # In search.vary, an index is part of the name of the key that varies.
        match = steps[:2] != ["search", "vary"] and _INDEXED.fullmatch(part)
        name, indices = match.groups() if match else (part, "")
        steps += [_normalise_key(name), *map(int, re.findall(r"-?[0-9]+", indices))]
    return tuple(steps)


def _set_value(old: Any, under: Any, done: Steps, steps: Steps, value: Any, annotation: Any) -> Any:
    """Return `old` with `value` at `steps`. `done` is its path, and `under` what it overrides."""
    if not steps:
        is_table = not _is_list(annotation)
        before, after = (_as_table(keys, annotation) if is_table else keys for keys in (old, value))
        if isinstance(before, dict) and isinstance(after, dict):
            for name, inner in after.items():
                before = _set_value(before, under, done, (name,), inner, annotation)
            return before
        if not any(isinstance(step, int) for step in done):  # an item may come from `under`
            _note_if_replaced(dotted_path(done), old, value)
        return value
    step = steps[0]
    if isinstance(step, int) or _is_list(annotation):
        items = _as_list(under if old is None else old, done, annotation)
        index, rest = (step, steps[1:]) if isinstance(step, int) else (0, steps)
        _require_index(len(items), done, steps)
        item = items[index] if index < len(items) else None
        item = item if rest or isinstance(value, dict) else None  # a word replaces a whole item
        inner = _item_type(annotation)
        items[index : index + 1] = [_set_value(item, None, (*done, index), rest, value, inner)]
        return items
    table, hidden = (_as_table(keys, annotation) for keys in (old, under))
    if not isinstance(table, dict | None):
        raise InputError(f"{dotted_path(done)} is {reprlib.repr(old)}, so it has no key {step}")
    table, hidden = table or {}, hidden if isinstance(hidden, dict) else {}
    field = _find_field(annotation, step, table.get("kind", hidden.get("kind")))
    beneath = hidden.get(step, field.default if field and not field.is_required() else None)
    inner = field.annotation if field else None
    if field and len(steps) == 1 and _is_word_to_unset(value, field):
        value = field.default
    changed = _set_value(table.get(step), beneath, (*done, step), steps[1:], value, inner)
    return table | {step: changed}


def _is_word_to_unset(value: object, field: FieldInfo) -> bool:
    """Return whether `value` is "none", for an optional key that has no choice of that name."""
    is_none = isinstance(value, str) and value == "none"
    return is_none and field.default in (None, ()) and value not in choices_in(field.annotation)


def _note_if_replaced(key: str, old: object, new: object) -> None:
    with suppress(ValueError):  # comparing arrays raises this, so they count as different
        if old is None or old == new:
            return
    note(no_effect([f"{key} = {reprlib.repr(old)}"], f"it is also set to {reprlib.repr(new)}"))


def _find_field(annotation: object, name: str | int, kind: object) -> FieldInfo | None:
    """Return the field `name` of the group of this `kind`, or else of any group that has it."""
    groups = chain(filter(None, [group_of(annotation, kind)]), each_group(annotation))
    return next((x.model_fields[str(name)] for x in groups if name in x.model_fields), None)


def _enters_list(steps: Steps, annotation: object) -> bool:
    """Return whether these steps lead to a key within a list of tables."""
    field = _find_field(annotation, steps[0], None) if len(steps) > 1 else None
    return bool(field and (_is_list(field.annotation) or _enters_list(steps[1:], field.annotation)))


def _is_list(annotation: object) -> bool:
    """Return whether a field of this type can hold a list of tables."""
    return _item_type(annotation) is not None


def _item_type(annotation: object) -> object:
    """Return the type of the items, if a field of this type can hold a list of tables."""
    parts = get_args(annotation)
    if get_origin(annotation) is tuple:
        return parts[0] if ... in parts and holds_groups(parts[0]) else None
    return next(filter(None, map(_item_type, parts)), None)


def _as_list(given: object, path: Steps, annotation: object) -> list[Any]:
    """Return the list that `given` is, or is short for."""
    if given is None or isinstance(given, list | tuple):
        return list(given or ())
    if path[-1] in XYZ_KEYS:
        return [given] * 3
    if holds_groups(annotation) or isinstance(given, dict):
        return [given]
    raise InputError(f"{dotted_path(path)} is {given!r}, not a list; set the whole list")


def _require_index(count: int, path: Steps, steps: Steps) -> None:
    """Raise unless the index is an item's or the next one. With one item, it may be left out."""
    name, index = dotted_path(path), steps[0]
    if isinstance(index, str) and count > 1:
        example = dotted_path([*path, 0, *steps])
        raise InputError(f"{name} has {count:,} items; say which, as in {example}")
    if isinstance(index, int) and not 0 <= index <= count:
        if not count:
            raise InputError(f"{name} is unset, so it has no [{index}]; set the whole list first")
        raise InputError(f"there is no {name}[{index}]; the list runs from [0] to [{count - 1}]")


def _as_table(value: object, annotation: object) -> Any:
    """Convert a group of options, or a word or number that is short for one, to a table."""
    groups = each_group(annotation)
    if isinstance(value, str | Path):
        tables = (group.table_for(value) for group in groups if issubclass(group, Options))
        return next(filter(None, tables), value)
    if isinstance(value, int | float):
        tables = (group.table_for_number(value) for group in groups if issubclass(group, Options))
        return next(filter(None, tables), value)
    if isinstance(value, BaseModel):
        names = {"kind", *value.model_fields_set}
        return {name: inner for name, inner in value if name in names}
    return value


def _toml_value(text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return None


def _quote_if_bare(match: re.Match[str]) -> str:
    word = match[0].strip()
    is_bare = not word.endswith("=") and _toml_value(word) is None
    return json.dumps(word, ensure_ascii=False) if is_bare else word


def _normalise_key(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")
