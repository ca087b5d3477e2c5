"""Recipe keys as plain nested tables, and the dotted keys that override them."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from voxelife.errors import InputError
from voxelife.groups import Group, dotted_path, groups_in, kind_of
from voxelife.limits import require_within
from voxelife.options import RecipeText

Keys = dict[str, Any]
Steps = Sequence[str | int]  # of a dotted key: names, and places in lists

MAX_KEY_LENGTH = 200
MAIN_KEYS = {"engine": "kind", "form": "kind", "placement": "kind", "seed": "pattern"}
ALIKE_ON_EACH_AXIS = ("cell", "scale")  # for these, one number is short for [x, y, z]
WINDOWS_PATH = r"put a Windows path in single quotes, as in 'C:\Users\me\glider.rle'"

_INDEXED = re.compile(r"([^\[]+)((?:\[\s*-?[0-9]{1,9}\s*\])+)\s*")
_WORD = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|[^\s\[\]{},="'][^\[\]{},="']*=?""")
# In double quotes, "C:\temp" and "in\new.rle" are valid TOML for a tab and a line break.
_ESCAPED_PATH = re.compile(
    r"[a-z]:[\b\t\n\f\r].*|[^#!=\n]*[\b\f].*|(?=.*[\t\n\r])[^#!=]*"
    r"\.(rle3?|cells|life?|mcl?|apg|txt|[ct]sv|gz|zip|png|jpe?g|gif|bmp|tiff?|webp|npz"
    r"|obj|stl|ply|glb|off|3dm|dxf|svg|(geo)?json)",
    re.IGNORECASE | re.DOTALL,
)


def parse_overrides(settings: Iterable[str] | None) -> Keys:
    """`KEY=VALUE` settings. A value is TOML, where a bare word is a string, even in a list."""
    overrides = {}
    for setting in settings or ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f"a setting is KEY=VALUE, as in engine.layers=80, not {setting!r}")
        value = _toml_value(text)
        if value is None and text.startswith(("[", "{")):
            value = _toml_value(_WORD.sub(_quoted_if_bare, text))
        overrides[key] = text if value is None else value
    return overrides


def parse_value(text: str) -> object:
    """What `text` stands for after the = of a setting."""
    return parse_overrides([f"value={text}"])["value"]


def spelt_out(keys: Mapping[str, Any]) -> Keys:
    """`form = "blocks"` as `form.kind`, and likewise for each section that has a main key."""
    return dict(keys) | {
        section: tidied({main: word}, None)
        for section, main in MAIN_KEYS.items()
        if isinstance(word := keys.get(section), str | Path)
    }


def tidied(value: object, folder: Path | None) -> Any:
    """Keys and kinds in lower case, with underscores; other strings marked with `folder`."""
    if isinstance(value, dict):
        keys = {}
        for typed, inner in value.items():
            key = _key(typed)
            if key in keys:
                raise InputError(f"the key {key} is given twice, in different spellings")
            is_kind = key == "kind" and isinstance(inner, str)
            keys[key] = inner.strip().lower() if is_kind else tidied(inner, folder)
        return keys
    if isinstance(value, list):
        return [tidied(item, folder) for item in value]
    if isinstance(value, str) and len(value) < 1000 and _ESCAPED_PATH.fullmatch(value):
        raise InputError(f"a backslash has turned this path into {value!r}; {WINDOWS_PATH}")
    if isinstance(value, str) and folder is not None:
        return RecipeText.of(value, folder)
    return value


def nested(
    dotted: Mapping[str, object], under: Keys | None = None, root: Group | None = None
) -> Keys:
    """`{"engine.layers": 9}` as `{"engine": {"layers": 9}}`.

    A key such as `engine.bands[1].speed` gives the whole list. The rest of it comes from the
    keys that these will lie over, or else from the defaults of `root`.
    """
    changes = [(_steps(path), value) for path, value in dotted.items()]
    keys: Keys = {}
    # Whole lists go first, and then their items in order, however they were typed.
    for steps, given in sorted(changes, key=lambda c: [s for s in c[0] if isinstance(s, int)]):
        value = tidied(given, None)
        if len(steps) == 1:
            value = spelt_out({str(steps[0]): value})[str(steps[0])]
        keys = _changed(keys, under, [], steps, value, root)
    return keys


def merged(under: Keys, over: Keys) -> Keys:
    """Both sets of keys, table by table; `over` wins."""
    keys = under | over
    for name, value in over.items():
        if isinstance(value, dict) and isinstance(under.get(name), dict):
            keys[name] = merged(under[name], value)
    return keys


def _steps(path: str) -> Steps:
    require_within(len(path), MAX_KEY_LENGTH, "characters in a key", "is it a key?")
    steps: list[str | int] = []
    for part in path.split("."):
        match = _INDEXED.fullmatch(part)
        name, places = match.groups() if match else (part, "")
        steps += [_key(name), *map(int, re.findall(r"-?[0-9]+", places))]
    return steps


def _changed(old: Any, under: Any, done: Steps, steps: Steps, value: Any, annotation: Any) -> Any:
    """`old`, which is at `done` and hides `under`, with `value` put in at the end of `steps`."""
    if not steps:
        return merged(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    step, groups = steps[0], groups_in(annotation)
    if isinstance(step, int) or (groups and _is_list(annotation)):
        items = _items(under if old is None else old, done, annotation)
        place, rest = (step, steps[1:]) if isinstance(step, int) else (0, steps)
        _require_place(len(items), done, steps)
        item = items[place] if place < len(items) else None
        item = _as_table(item, groups) if rest and isinstance(rest[0], str) else item
        group = groups[0] if groups else None
        items[place : place + 1] = [_changed(item, None, [*done, place], rest, value, group)]
        return items
    table, hidden = (keys if isinstance(keys, dict) else {} for keys in (old, under))
    kind = table.get("kind", hidden.get("kind"))
    owners = [group for group in groups if step in group.model_fields]
    owners.sort(key=lambda group: kind_of(group) != kind)
    field = owners[0].model_fields[step] if owners else None
    beneath = hidden.get(step, field.default if field and not field.is_required() else None)
    inner = field.annotation if field else None
    changed = _changed(table.get(step), beneath, [*done, step], steps[1:], value, inner)
    return table | {step: changed}


def _is_list(annotation: object) -> bool:
    """Whether a field of this type can hold a list of any length."""
    parts = get_args(annotation)
    return ... in parts if get_origin(annotation) is tuple else any(map(_is_list, parts))


def _items(given: object, path: Steps, annotation: object) -> list[Any]:
    """The list that `given` is, or is short for."""
    if given is None or isinstance(given, list | tuple):
        return list(given or ())
    if path[-1] in ALIKE_ON_EACH_AXIS:
        return [given] * 3
    if groups_in(annotation) or isinstance(given, dict):
        return [given]
    raise InputError(f"{dotted_path(path)} is {given!r}, not a list; set the whole list")


def _require_place(count: int, path: Steps, steps: Steps) -> None:
    """A key may name an item or the place after the last, and need not name the only one."""
    name, place = dotted_path(path), steps[0]
    if isinstance(place, str) and count > 1:
        example = dotted_path([*path, 0, *steps])
        raise InputError(f"{name} has {count:,} items; say which, as in {example}")
    if isinstance(place, int) and not 0 <= place <= count:
        if not count:
            raise InputError(f"{name} is unset, so it has no [{place}]; set the whole list first")
        raise InputError(f"there is no {name}[{place}]; the list runs from [0] to [{count - 1}]")


def _as_table(item: object, groups: list[Group]) -> object:
    """The keys of a list's item, which may be a group of options or a word that stands for one."""
    if isinstance(item, str | Path) and groups:
        with suppress(ValidationError):
            item = groups[0].model_validate(item)
    if isinstance(item, BaseModel):
        return {name: getattr(item, name) for name in item.model_fields_set}
    return item


def _toml_value(text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return None


def _quoted_if_bare(match: re.Match[str]) -> str:
    word = match[0].strip()
    is_bare = not word.endswith("=") and _toml_value(word) is None
    return json.dumps(word, ensure_ascii=False) if is_bare else word


def _key(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")
