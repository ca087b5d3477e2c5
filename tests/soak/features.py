"""Names the features that a recipe uses, so that a soak can show what it covered."""

from pathlib import Path

from voxelife.housing.rules.table import RULE_NAMES

FIELDS = ("gradient", "attractor", "image", "sun", "mix", "paint", "array")
KEYS = {
    "engine": ("look", "density", "mask", "envelope", "loft", "genomes", "table", "pinned"),
    "drawing": ("nest", "heights"),
    "placement": ("rings",),
    "finish": ("add", "cut", "keep", "liner", "rim", "floors"),
    "panels": ("size", "fixing_hole"),
    "print": ("support_free", "scale"),
    "site": ("neighbours", "crs", "holes"),
    "structure": ("clear", "connectors"),
}


def features_of(keys):
    found = {f"{keys[part]['kind']} {part}" for part in ("engine", "form", "placement")}
    for section, names in KEYS.items():
        found |= {f"{section}.{name}" for name in names if keys.get(section, {}).get(name)}
    if keys["engine"]["kind"] == "housing" and keys["engine"].get("rule") in RULE_NAMES:
        found.add(f"{keys['engine']['rule']} housing rule")
    for key, value in _leaves(keys):
        if key == "kind" and value in FIELDS:
            found.add(f"{value} field")
        elif callable(value):
            found.add("function rule" if key == "rule" else "function field")
        elif key in ("cad_layer", "file_units"):
            found.add(key)
        elif isinstance(value, str) and Path(value).is_absolute() and Path(value).suffix:
            found.add(f"{Path(value).suffix} input")
    return found


def _leaves(value, key=None):
    """Each plain value within tables and lists, with the last key on the way to it."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, key)
    elif key != "samples":
        yield key, value
