"""Records the values that a build chose, so that they are chosen again if their source changes.

A resolved recipe lists them in its `filled_in` table, grouped by their source. They are dropped
when that source is overridden.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from voxelife.core.embedded import NO_TEXT
from voxelife.core.notes import note
from voxelife.core.schema import dotted_path, settings_of, value_at, without_key
from voxelife.geometry.fields.kind import FieldKind
from voxelife.pipeline.overrides import Keys

Record = dict[str, dict[str, Any]]  # for each source, the dotted keys and their values

# The source of a value that follows from the recipe alone. Any override drops it. Other sources
# are keys that named a file: the file is not read again, so its values stay until it is replaced.
RECIPE = "recipe"
PROFILE = "engine.envelope.profile"
SHAPES = "placement.flattened", PROFILE
# These hold what was in a file, or give other keys their meaning, so they count as given.
ALWAYS_KEPT = (
    "units",
    "engine.data",
    "engine.envelope",
    "engine.loft",
    "engine.mask",
    "finish",
    "placement.flattened",
    "placement.points",
    "structure.clear",
)


def record_of(given: BaseModel, with_cad: BaseModel, resolved: BaseModel) -> Record:
    """Return what `resolved` adds to `given`. `with_cad` is `given` with its drawings read."""
    typed = given.model_dump(exclude_unset=True)
    before, drawn, after = (  # arrays are never filled in, so they need not become text
        options.model_dump(mode="json", exclude_none=True, context={NO_TEXT: True})
        for options in (given, with_cad, resolved)
    )
    record = {
        source: {key: value for key, value in values.items() if value_at(after, key) == value}
        for source, values in before.get("filled_in", {}).items()
    }
    if after["engine"]["kind"] != before["engine"]["kind"]:
        record.setdefault("seed.pattern", {})["engine.kind"] = after["engine"]["kind"]
    if _is_plain_soup(before["seed"], after["seed"]):
        before["seed"]["soup"] = {}
    # A resolved field holds what was in its files, so it counts as given.
    fields = [dotted_path(x.steps) for x in settings_of(given) if isinstance(x.value, FieldKind)]
    # If the recipe holds a drawing's shape, that can be divided into cells again without its file.
    holds_shape = any(value_at(after, key) is not None for key in SHAPES)
    for key, value in _differences(before, after):
        if value != [] and _is_unset(typed, key) and not key.startswith(tuple(fields)):
            is_drawn = not holds_shape and value_at(drawn, key) not in (None, value_at(before, key))
            record.setdefault(_source_of(key, typed, is_drawn), {})[key] = value
    return {source: values for source, values in record.items() if values}


def without_outdated(keys: Keys, overrides: Keys) -> Keys:
    """Return `keys` without the filled-in values whose source is in `overrides`.

    A value that was edited by hand, or that is overridden itself, counts as given from now on.
    """
    record = keys.get("filled_in")
    if not (overrides and isinstance(record, dict) and all(map(_is_table, record.values()))):
        return keys
    if value_at(keys, PROFILE):  # its cells are found again
        for name in ("cells", "size", "corner", "solid"):
            keys = without_key(keys, f"engine.envelope.{name}")
    kept: Record = {}
    for source, values in record.items():
        for key, value in values.items():
            if value is None or value_at(keys, key) != value:
                continue
            if _outdates(overrides, source):
                keys = without_key(keys, key)
            elif not _sets(overrides, key):
                kept.setdefault(source, {})[key] = value
    return keys | {"filled_in": kept}


def note_if_rescaled(before: Keys, after: Keys, record: Record) -> None:
    """Add a note if the cell size changed for a drawing that is stored only as cells."""
    old, new = (value_at(keys, "placement.cell") for keys in (before, after))
    if not (old and new and old != new):
        return
    if value_at(after, "engine.envelope.cells") and not value_at(after, "engine.envelope.file"):
        key = "engine.envelope"
    elif "engine.mask.file" in record:
        key = "engine.mask"
    elif "engine.loft.file" in record:
        key = "engine.loft"
    elif "engine.loft" in record:
        note(f"placement.cell = {new} scales the plans of engine.loft, but not its heights")
        return
    elif {"placement.at", "engine.seed_at"} & record.get("seed.pattern", {}).keys():
        key = "seed.pattern"
    else:
        return
    note(
        f"placement.cell = {new} scales the form, so it no longer fits its drawing: the recipe "
        f"holds {key} as cells of size {old}; to fit it again, also set {key} to its file; "
        "other lengths are not scaled, so for a scale model set print.scale instead"
    )


def _differences(before: Keys, after: Keys, section: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the dotted keys that are new or changed in `after`. A new table is one value."""
    for name, value in after.items():
        if _is_table(value) and _is_table(before.get(name)):
            yield from _differences(before[name], value, f"{section}{name}.")
        elif value != before.get(name):
            yield section + name, value


def _is_plain_soup(before: Keys, after: Keys) -> bool:
    """Return whether the seed was the word `soup`, which resolving turns into a table."""
    return "pattern" in before and "soup" not in before and "soup" in after


def _is_unset(typed: Keys, key: str) -> bool:
    """Return whether the user left `key` for the build to choose."""
    if key == "engine.mask" and value_at(typed, "engine.look"):
        return not value_at(typed, key)  # it is the look's own region
    if key.startswith(ALWAYS_KEPT) or key == "engine.kind":
        return False
    if key == "seed.pattern" and any(value_at(typed, f"seed.{n}") for n in ("parts", "soup")):
        return False  # it holds the parts that were read from files
    return value_at(typed, key) in (None, ())


def _drawing_key(typed: Keys) -> str:
    """Return the key of the drawing that decides the cell size and the position."""
    files = ("engine.envelope.file", "engine.mask.file")
    if loft := value_at(typed, "engine.loft"):
        is_drawn = any(value_at(level, "plan.file") for level in loft)
        return "engine.loft.file" if is_drawn else "engine.loft"
    return next((key for key in files if value_at(typed, key)), "seed.pattern")


def _source_of(key: str, typed: Keys, is_drawn: bool) -> str:
    """Return the key that a filled-in value came from. `is_drawn` says that a drawing set it."""
    # A loft's layers follow from its heights, which the recipe still holds.
    if is_drawn and not (key == "engine.layers" and value_at(typed, "engine.loft")):
        return _drawing_key(typed)
    if key == "engine.seed_at":
        return "seed.pattern"
    if key.startswith("engine.") and value_at(typed, "engine.genomes"):
        return "engine.genomes"
    if key.startswith("site.") and isinstance(value_at(typed, "site.outline"), Path):
        return "site.outline"
    if key == "placement.corners" and value_at(typed, "placement.file"):
        return "placement.file"
    return RECIPE


def _outdates(overrides: Keys, source: str) -> bool:
    """Return whether `overrides` replace `source`. A loft stays if any of its plans is fitted."""
    loft = value_at(overrides, "engine.loft") if source.startswith("engine.loft") else None
    if isinstance(loft, list | tuple) and any(value_at(x, "layer") is not None for x in loft):
        return False
    return source == RECIPE or _sets(overrides, source)


def _sets(overrides: Keys, key: str) -> bool:
    """Return whether `overrides` set `key`, or replace a table that holds it."""
    name, _, rest = key.partition(".")
    if name not in overrides:
        return False
    return _sets(overrides[name], rest) if rest and _is_table(overrides[name]) else True


def _is_table(value: object) -> bool:
    return isinstance(value, dict)
