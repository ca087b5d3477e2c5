"""Random options, drawn from the recipe's own schema, so that a new option is soaked by itself."""

import math
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

import voxelife as vl
from voxelife_exporters.model import MILLIMETRES

USUALLY = 0.35  # how often an option is set
LENGTH = {"minimum": 1e-7, "maximum": 1e7}  # the bounds that mark a length
FAR = 12  # a bound beyond this is only a guard, so draws stay this near the default


@cache
def definitions():
    schema = vl.Recipe.model_json_schema()
    return schema["$defs"] | {"Recipe": schema}


def kinds(section):
    """The name of the class for each kind of engine, form or placement."""
    mapping = definitions()["Recipe"]["properties"][section]["discriminator"]["mapping"]
    return {kind: reference.rpartition("/")[2] for kind, reference in mapping.items()}


@dataclass(frozen=True)
class Dice:
    """Chance for one key of one recipe. Each key has its own, so a new one disturbs no other."""

    name: str
    by_hand: dict  # for "Class.key" or "key": how often it is set, and a function of dice, if any
    folder: Path  # for files that the recipe names
    cell: float = 1.0  # lengths are drawn in proportion to it
    units: str = "m"
    middle: tuple = (0, 0)  # of a site
    family: str = ""  # of rules

    def __post_init__(self):
        object.__setattr__(self, "random", Random(self.name))

    @property
    def metre(self):
        return 1000 / MILLIMETRES[self.units]

    def __getitem__(self, key):
        return replace(self, name=f"{self.name}/{key}")

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *choices):
        return self.random.choice(choices)

    def weighed(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def whole(self, least, most):
        return self.random.randint(least, most)

    def real(self, least, most):
        return float(f"{self.random.uniform(least, most):.3g}")

    def length(self, least, most):
        """Between so many cells, with each power of ten as likely as another."""
        cells = math.exp(self.random.uniform(math.log(least), math.log(most)))
        return min(max(float(f"{cells * self.cell:.3g}"), LENGTH["minimum"]), LENGTH["maximum"])

    def several(self, least, most, draw):
        return [draw(self[n]) for n in range(self.whole(least, most))]

    def table(self, name):
        """Some of the keys of the options class called `name`."""
        definition, table = definitions()[name], {}
        for key, schema in definition["properties"].items():
            dice = self[key]
            share, draw = self.by_hand.get(f"{name}.{key}") or self.by_hand.get(
                key, (USUALLY, None)
            )
            if key == "kind" or key in definition.get("required", ()) or dice.chance(share):
                table[key] = draw(dice) if draw else dice.value(schema)
        return table

    def value(self, schema):
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self.value(self.pick(*(c for c in choices if c.get("type") != "null")))
        if "$ref" in schema:
            return self.table(schema["$ref"].rpartition("/")[2])
        if "const" in schema or "enum" in schema:
            return self.pick(*schema.get("enum") or [schema["const"]])
        match schema.get("type"):
            case "boolean":
                return self.chance(0.6)
            case "number" | "integer":
                return self._number(schema)
            case "array" if "prefixItems" in schema:
                return [self[n].value(item) for n, item in enumerate(schema["prefixItems"])]
            case "array":
                least, most = schema.get("minItems", 1), min(schema.get("maxItems", 3), 3)
                return self.several(least, max(least, most), lambda d: d.value(schema["items"]))
        raise NotImplementedError(f"say in soak/by_hand.py how to draw {self.name}")

    def _number(self, schema):
        """Often a bound itself, where the bounds are near."""
        if LENGTH.items() <= schema.items():
            return self.length(0.03, 1)
        step = 1 if schema["type"] == "integer" else 0.01
        least = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + step)
        most = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - step)
        if most - least > 720:
            usual = schema.get("default") or 0
            least, most = max(least, usual - FAR), min(most, usual + FAR)
        if self.chance(0.25):
            return self.pick(least, most)
        return self.whole(least, most) if step == 1 else self.real(least, most)
