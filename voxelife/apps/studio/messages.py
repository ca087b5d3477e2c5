"""Reword voxelife's errors and notes for the page: they name controls, not keys or paths."""

import re
from functools import cache

from voxelife.apps.studio.main_controls import main_controls
from voxelife.apps.studio.options import label_of
from voxelife.core.path_sandbox import own_folders
from voxelife.core.schema import dotted_path, keys_of, settings_of
from voxelife.pipeline.recipe import Recipe

# A key, and the sign before a value. A file's name is not a key.
KEY = re.compile(
    r"(?<![\w./\\-])(?P<key>[a-z_]+(?:\.[a-z_]+|\[\d+\])+|[a-z]+(?:_[a-z]+)+)"
    r"(?![\w/\\-]|\.\w)(?P<sign> ?= ?)?"
)
INDEX = re.compile(r"\[(\d+)\]")


def for_page(message: str, recipe: Recipe) -> str:
    """Return `message` with the names that the page shows while it has `recipe`."""
    message = without_own_folders(message).replace("see: voxelife patterns", "see Patterns")
    # A converted control, such as a loft's height, stands for only a part of its key.
    in_front = {x.key: x.label for x in reversed(main_controls(recipe)) if x.names_its_key}

    def name(found: re.Match[str]) -> str:
        key = found["key"]
        if INDEX.sub("", key) not in _known_keys():
            return found[0]
        is_order = message[: found.start()].lower().endswith("set ")
        sign = "" if not found["sign"] else " to " if is_order else " = "
        return f"“{in_front.get(key) or _place_of(key)}”{sign}"

    return KEY.sub(name, message)


def without_own_folders(text: str) -> str:
    """Shorten the paths of opened files and of samples to their names."""
    for folder in own_folders():
        for spelling in {str(folder), folder.as_posix(), str(folder).replace("\\", "\\\\")}:
            text = re.sub(rf"{re.escape(spelling)}(?:[/\\]+[\w-]+)*[/\\]+", "", text)
    return text


def with_own_folders(text: str, recipe: Recipe) -> str:
    """Undo `without_own_folders` in typed text, for the files that the recipe names."""
    for path in recipe.files():
        if without_own_folders(str(path)) == path.name:
            whole = path.as_posix()
            text = whole if text == path.name else text.replace(f'"{path.name}"', f'"{whole}"')
    return text


def obstacles_to(key: str, message: str, recipe: Recipe) -> list[str]:
    """Return the user's other settings that a refusal of `key` names, if they can be reset."""
    named = {one["key"] for one in KEY.finditer(message)}
    if key.startswith("placement."):
        named |= {f"placement.{word}" for word in re.findall("twist|taper", message)}
    found = []
    for steps, value, field, _ in settings_of(recipe):
        is_plain = isinstance(value, int | float | bool) and not field.is_required()
        other = dotted_path(steps)
        if other in named - {key} and is_plain and value != field.default and "[" not in other:
            found.append(other)
    return found


def _place_of(key: str) -> str:
    """Return where a key's control is under More, from its section down."""
    key = INDEX.sub(lambda index: f" {int(index[1]) + 1}", key.removesuffix(".kind"))
    return " > ".join(map(label_of, key.split(".")))


@cache
def _known_keys() -> frozenset[str]:
    """Return every dotted key, also without its first parts, as a table's own messages have it."""
    keys = [key.split(".") for key, _, _ in keys_of(Recipe)]
    return frozenset(".".join(parts[n:]) for parts in keys for n in range(len(parts)))
