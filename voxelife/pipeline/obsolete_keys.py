"""Removes the keys of a recipe that its overrides make obsolete, and notes those that were set."""

from voxelife.core.deferred import Kinds
from voxelife.core.notes import no_effect, note
from voxelife.core.schema import value_at, without_key
from voxelife.pipeline.filled_in import without_outdated
from voxelife.pipeline.kinds import KINDS, form_class, section_kind
from voxelife.pipeline.overrides import Keys, merge_tables, without_keys_of_kind


def without_obsolete_keys(given: Keys, overrides: Keys) -> Keys:
    keys = without_outdated(given, overrides)
    gets_look = value_at(overrides, "engine.look") and not value_at(keys, "engine.look")
    if gets_look and "version" in keys and value_at(keys, "engine.speed") == 1:
        keys = without_key(keys, "engine.speed")  # a saved recipe lists it, chosen or not
    keys = _without_keys_of_old_kinds(keys, given, merge_tables(keys, overrides))
    return _without_other_seed(keys, overrides, is_resolved="filled_in" in given)


def _without_keys_of_old_kinds(keys: Keys, before: Keys, after: Keys) -> Keys:
    """Remove what only the kinds `before` use. A kind may follow from other keys."""
    keys, form = dict(keys), section_kind(after, "form")
    had, has = (form_class(kind).has_structure for kind in (section_kind(keys, "form"), form))
    if had and not has and keys.pop("structure", None) is not None:
        note(no_effect(["structure"], f"form.kind is now {form}"))
    for section, kinds in KINDS.items():
        if isinstance(table := keys.get(section), dict):
            old, new = section_kind(before, section), section_kind(after, section)
            keys[section] = without_keys_of_kind(table, old, new, Kinds(kinds), (section,))
    return keys


def _without_other_seed(keys: Keys, overrides: Keys, *, is_resolved: bool) -> Keys:
    """Remove the soup if the overrides set a pattern, and the pattern if they set a soup."""
    old, new = keys.get("seed"), overrides.get("seed")
    if not (isinstance(old, dict) and isinstance(new, dict)) or str(new.get("pattern")) == "soup":
        return keys
    for name, other in ("soup", "pattern"), ("pattern", "soup"):
        if name in old and other in new:
            keys = without_key(keys, f"seed.{name}")
            if name not in new and old[name] and old[name] != "soup" and not is_resolved:
                note(no_effect([f"seed.{name}"], f"seed.{other} replaces it"))
    return keys
