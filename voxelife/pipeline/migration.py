"""The version of the recipe format, and the migration of older recipes to it."""

from voxelife.core.schema import value_at
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.rules.rule import LIFE
from voxelife.pipeline.filled_in import RECIPE
from voxelife.pipeline.overrides import Keys

VERSION = 2


def migrate(keys: Keys, *, is_export: bool = False) -> Keys:
    """Convert the keys of a version 1 recipe to version 2. Return any others unchanged."""
    if keys.get("version") not in (1, "1"):
        return keys
    keys = keys | {"version": VERSION}

    # In version 1, neighbours did not block daylight. With 90°, a saved scheme stays the same.
    neighbours = value_at(keys, "site.neighbours")
    if isinstance(keys.get("site"), dict) and isinstance(neighbours, str) and "\n" in neighbours:
        keys["site"] = {"obstruction_angle": 90} | keys["site"]

    # Version 1 had no limits on what a window faces, on cores or on stacking. Its exits could
    # cross a hole, as if that were a street.
    if value_at(keys, "engine.kind") in ("housing", "commons"):
        from voxelife.housing.layout.brief import LOOSEST

        keys["engine"] = LOOSEST | {"shared": [0.15, 0.3]} | keys["engine"]
        if isinstance(keys.get("site"), dict):
            keys["site"] = {"sides": [{"kind": "street"}]} | keys["site"]

    # Version 1 built at z = 0, whatever the height of the outline.
    outline = value_at(keys, "site.outline")
    if isinstance(keys.get("site"), dict) and isinstance(outline, str):
        keys["site"] = {"level": 0} | keys["site"]

    # The commons of version 1 did not sense the sun.
    if value_at(keys, "engine.kind") == "commons":
        from voxelife.housing.layout.commons_brief import COUNTING_CHANGES

        rules = [rule.model_dump(exclude_none=True) for rule in COUNTING_CHANGES]
        keys["engine"] = {"rules": rules} | keys["engine"]

    # Version 1 always ranked the flats by a Life-like rule. With `terracing`, so does this one.
    if value_at(keys, "engine.kind") == "housing" and not value_at(keys, "engine.rule"):
        keys["engine"] = {"terracing": 0.7} | keys["engine"]

    # Version 1 has no `filled_in` table. An export's rule counts as filled in if it is the seed's.
    rule, seed = value_at(keys, "engine.rule"), keys.get("seed")
    is_life_export = is_export and value_at(keys, "engine.kind") == "life"
    if is_life_export and isinstance(seed, dict) and rule == (Seed(**seed).load(0).rule or LIFE):
        keys.setdefault("filled_in", {RECIPE: {"engine.rule": rule}})
    return keys
