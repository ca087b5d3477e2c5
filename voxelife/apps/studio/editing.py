"""Apply the controls' edits to a recipe."""

import random
from collections.abc import Mapping
from contextlib import suppress

from voxelife.apps.studio.colonies import Colonies
from voxelife.apps.studio.keys import dropped_keys, without
from voxelife.apps.studio.kind_changes import Earlier, with_engine, with_group_enabled, with_kind
from voxelife.apps.studio.plans import is_same_layout
from voxelife.core.attachment import find_attachment
from voxelife.core.errors import InputError
from voxelife.core.pattern import Pattern
from voxelife.core.schema import value_at
from voxelife.engines.patterns.catalogue import catalogue_name, named_pattern
from voxelife.engines.patterns.rle import rle_text
from voxelife.engines.rules.rule import parse_rule
from voxelife.engines.seeding import kind_for
from voxelife.geometry.fields.kind import FieldKind
from voxelife.housing.site.scheme import Scheme
from voxelife.pipeline.build import growth_of
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.unit_conversion import with_units

DEFAULT_KEYS = {"seed": {"pattern": "pi-heptomino"}, "engine": {"layers": 48}}  # of a new tab
EMPTY = "x = 0, y = 0\n!"
# The keys that a new seed is expected to replace.
SEED_KEYS = ("seed.pattern", "seed.soup", "seed.parts", "engine.edits", "engine.rule")
# Either key sets the size of the model, so each replaces the other.
SIZED_BY = {"placement.height": "placement.cell", "placement.cell": "placement.height"}
SUN_ONLY = ("site.latitude", "site.longitude", "site.north")
MAX_DRAWS = 100  # of a random seed; the smallest, thinnest soup is empty in 9 draws of 10


def with_value(recipe: Recipe, key: str, value: object, earlier: Earlier = ()) -> Recipe:
    """Return `recipe` with one key set. None unsets it; an empty table enables a group."""
    group, _, name = key.rpartition(".")
    if key == "units":
        return with_units(recipe, value)
    if value is not None and isinstance(value_at(recipe, SIZED_BY.get(key, "")), float):
        recipe = without(recipe, SIZED_BY[key])
    if value is None:
        edited = without(recipe, group if name == "kind" else key)
    elif name == "kind":
        edited = with_kind(recipe, group, str(value), earlier)
    elif value == {}:
        edited = with_group_enabled(recipe, key, earlier)
    elif isinstance(value_at(recipe, key), FieldKind):
        edited = without(recipe, key).with_keys({key: value})  # its text is the whole table
    else:
        edited = recipe.with_keys({key: value})
    if key == "engine.moves" or not value_at(edited, "engine.moves"):
        return edited
    moved_in = next(one for one in (recipe, *earlier) if value_at(one, "engine.moves"))
    return edited if _keeps_layout(moved_in, edited) else without(edited, "engine.moves")


def _keeps_layout(old: Recipe, new: Recipe) -> bool:
    """Return whether the dwelling and slot numbers in a commons' moves still mean the same."""
    old, new = (without(recipe, "engine.moves", *SUN_ONLY) for recipe in (old, new))
    inputs = ("engine", "seed", "site", "units", "random_seed", "placement.cell")
    if all(value_at(old, key) == value_at(new, key) for key in inputs):
        return True
    try:
        before = find_attachment(growth_of(old).attachments, Scheme)
    except InputError:
        return False
    return is_same_layout(before, find_attachment(growth_of(new).attachments, Scheme))


def dropped_notice(before: Recipe, after: Recipe, key: str) -> str:
    """Return a message naming the other settings that an edit of `key` removed, or ""."""
    if key == "engine.look" and before == Recipe(**DEFAULT_KEYS):
        return ""  # a new tab holds none of the user's work
    expected = [key, SIZED_BY.get(key, key)] if key else SEED_KEYS
    names = ", ".join(
        name
        for name in dropped_keys(before, after)
        if f"{name}.kind" != key and not any(f"{name}.".startswith(f"{one}.") for one in expected)
    )
    if names and key.endswith(".kind") and (kind := value_at(before, key)):
        is_closed = "placement.twist" in names and value_at(after, "placement.twist") is not None
        why = ". Its ends must meet, so it twists only by whole turns, such as 360°" * is_closed
        return f"Set aside until you choose {kind} again in this tab: {names}{why}"
    return names and f"This change removed {names}. Undo reverses it."


def _rule_from_pattern(recipe: Recipe) -> str | None:
    """Return the rule that the design follows only because its pattern names it."""
    if recipe.seed.is_given and not any(value_at(recipe.engine, key) for key in ("rule", "look")):
        with suppress(InputError):
            return recipe.seed.load(recipe.random_seed).rule
    return None


def with_seed(recipe: Recipe, seed: Mapping[str, object], *, keeps_rule: bool = True) -> Recipe:
    """Return `recipe` with a new seed, and without the edits and moves made on the old one.

    With `keeps_rule`, a rule that came with the old pattern stays, but not that rule's board.
    """
    own, rule = _rule_from_pattern(recipe), None
    if not recipe.engine.takes_seed or (
        own and not keeps_rule and recipe.engine.kind == kind_for(own)
    ):
        recipe = with_engine(recipe, "life")
    has_rule = getattr(seed.get("pattern"), "rule", None)
    if own and keeps_rule and recipe.engine.kind == "life" and not has_rule:
        with suppress(InputError):
            rule = str(parse_rule(own)).partition(":")[0]
    keys = {"seed": dict(seed)} | ({"engine.rule": rule} if rule else {})
    fresh = without(recipe, "engine.edits", "engine.moves")
    return without(fresh, "seed").with_keys(keys).with_bounds_placed_as_in(fresh)


def with_new_random_seed(recipe: Recipe) -> Recipe:
    """Return `recipe` with a new random seed. A seed that starts with no cells is drawn again."""
    for _ in range(MAX_DRAWS):
        recipe = recipe.with_keys({"random_seed": random.randrange(1_000_000)})
        if _starts_alive(recipe):
            break
    return recipe


def _starts_alive(recipe: Recipe) -> bool:
    if recipe.engine.kind == "sproutlife":  # a random founder may miss the board
        return len(Colonies(recipe).frame(1).cells) > 0
    return len(recipe.seed.load(recipe.random_seed)) > 0


def with_look(recipe: Recipe, name: str) -> Recipe:
    """Return `recipe` in a look, without the settings that would hide it.

    A density that varies from place to place stays, since it is part of the design.
    """
    recipe, start = with_engine(recipe, "life"), Recipe(**DEFAULT_KEYS)
    hiding = ["engine.rule", "engine.speed", "engine.weave"]
    if isinstance(value_at(recipe, "engine.density"), float | str):
        hiding.append("engine.density")
    if recipe.seed == start.seed and not value_at(recipe, "engine.edits"):  # not the user's own
        hiding += ["seed", *["engine.layers"] * (recipe.engine == start.engine)]
    return without(recipe, *hiding).with_keys({"engine.look": name})


def with_pattern(recipe: Recipe, pattern: Pattern) -> Recipe:
    """Return `recipe` with `pattern` as its seed, and with the pattern's rule if it has one."""
    name = catalogue_name(pattern.name)
    is_named = name and rle_text(named_pattern(name)) == rle_text(pattern)
    seed = {"pattern": name if is_named else pattern}
    if not pattern.rule or recipe.engine.has_site:
        return with_seed(recipe, seed, keeps_rule=False)
    recipe = with_engine(recipe, kind_for(pattern.rule))
    return without(with_seed(recipe, seed), "engine.rule")
