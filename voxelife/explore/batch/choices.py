"""The values that a key may take: lists, ranges of numbers and ranges of rules."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Self

import numpy as np
from pydantic_core import to_json

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.options import RecipeText
from voxelife.core.pattern import Pattern
from voxelife.engines.patterns.rle import rle_text
from voxelife.engines.rules.function import tabulate_rule
from voxelife.engines.rules.rule import parse_rule
from voxelife.pipeline.overrides import parse_value

MAX_LISTED = 1_000_000
MAX_STEPS = 2**48  # a search counts them in floating point
NUMBER = r"[-+]?(?:[0-9]{1,18}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})"
STEPS = re.compile(rf"({NUMBER})\s*\.\.\s*({NUMBER})(?:\s*:\s*({NUMBER}))?")
COUNTS = r"B([0-8]*)/?S([0-8]*)"
RULES = re.compile(rf"{COUNTS}\s*\.\.\s*{COUNTS}", re.IGNORECASE)
LIFE_LIKE = "B/S..B12345678/S012345678"
TOKEN = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)


@dataclass(frozen=True)
class NumberRange:
    """Evenly spaced numbers, in decimal arithmetic so that 3 × 0.1 is exactly 0.3."""

    first: Decimal
    step: Decimal
    count: int

    @classmethod
    def between(cls, first: str, last: str, step: str | None) -> Self:
        """Parse a range. The default `step` is 1 in the last decimal place that was typed."""
        places = max(len(number.partition(".")[2]) for number in (first, last))
        size = abs(Decimal(step)) if step else Decimal(10) ** -places
        if not size:
            raise InputError(f"the range {first}..{last} cannot have a step of 0")
        span = Decimal(last) - Decimal(first)
        count = Fraction(abs(span)) // Fraction(size) + 1
        require_within(count, MAX_STEPS, f"values in {first}..{last}", "use a shorter range")
        return cls(Decimal(first), size.copy_sign(span), count)

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> float:
        value = self.first + index * self.step
        return float(value) if "." in f"{value:f}" else int(value)


@dataclass(frozen=True)
class RuleRange:
    """The Life-like rules that have all the bits of `least`, and any of the `free` bits."""

    least: int
    free: tuple[int, ...]  # the bits that may be on or off

    @classmethod
    def between(cls, least: int, most: int) -> Self:
        if least & ~most:
            raise InputError(
                f"a range of rules runs from fewer counts to more, but {rule_text(most)} "
                f"lacks counts that {rule_text(least)} has"
            )
        return cls(least, tuple(bit for bit in range(18) if (most ^ least) >> bit & 1))

    def __len__(self) -> int:
        return 1 << len(self.free)

    def __getitem__(self, index: int) -> str:
        return rule_text(self.bits(index))

    def bits(self, index: int) -> int:
        return self.least | sum((index >> place & 1) << bit for place, bit in enumerate(self.free))


Choices = NumberRange | RuleRange | list[object]


def rule_bits(birth: str, survival: str) -> int:
    """Encode a rule as a number: bit n is birth with n neighbours, and bit 9 + n survival."""
    return sum({1 << int(n) for n in birth} | {1 << 9 + int(n) for n in survival})


def rule_text(bits: int) -> str:
    birth, survival = ("".join(str(n) for n in range(9) if bits >> at + n & 1) for at in (0, 9))
    return f"B{birth}/S{survival}"


def choices_of(key: str, given: object) -> Choices:
    """Parse the values that a key may take. Text is split at commas, as in `1..9,20,"a,b"`."""
    if isinstance(given, range) and given:
        return NumberRange.between(str(given.start), str(given[-1]), str(given.step))
    if isinstance(given, str):
        parts = [_range(item) or [_value(item, given)] for item in _items(key, given)]
    elif isinstance(given, Iterable) and not isinstance(given, dict):
        parts = [_range(item) or [_plain(key, item)] for item in given]
    else:
        parts = [[_plain(key, given)]]
    if not parts:
        raise InputError(f"{key} is given no values to take")
    if len(parts) == 1:
        return parts[0]
    require_within(sum(map(len, parts)), MAX_LISTED, f"values for {key}", "use one range")
    values = (part[index] for part in parts for index in range(len(part)))
    return list({to_json(value, fallback=repr): value for value in values}.values())


def normalise_key(key: str) -> str:
    """Normalise a key to the spelling that recipes use."""
    return ".".join(part.strip() for part in key.lower().replace("-", "_").split("."))


def table_value(value: object) -> float | str:
    """Format a key's value for a table."""
    if isinstance(value, float | int):
        return value
    return str(value) if isinstance(value, str | PurePath) else json.dumps(value, default=str)


def _items(key: str, text: str) -> list[str]:
    """Split `text` at the commas that are not within brackets, quotes or a single rule."""
    items = [item.strip() for item in _split(text) if item.strip()]
    is_one_rule = key.endswith("rule") and _is_rule(text) and not all(map(_is_rule, items))
    return [text] if is_one_rule else items


def _split(text: str) -> Iterator[str]:
    item, depth = "", 0
    for token in TOKEN.findall(text):
        depth += (token in "[{") - (token in "]}")
        if token == "," and depth <= 0:
            yield item
            item = ""
        else:
            item += token
    yield item


def _is_rule(text: str) -> bool:
    try:
        parse_rule(text)
    except InputError:
        return False
    return True


def _range(item: object) -> Choices | None:
    if not isinstance(item, str):
        return None
    text = LIFE_LIKE if re.fullmatch(r"life[-_ ]?like", item.strip().lower()) else item.strip()
    if match := STEPS.fullmatch(text):
        return NumberRange.between(match[1], match[2], match[3])
    if match := RULES.fullmatch(text):
        return RuleRange.between(rule_bits(match[1], match[2]), rule_bits(match[3], match[4]))
    return None


def _value(item: str, whole: str) -> object:
    value = parse_value(item)
    if isinstance(value, str) and isinstance(whole, RecipeText):
        return RecipeText.of(value, whole.folder)
    return value


def _plain(key: str, item: object) -> object:
    if isinstance(item, Pattern):  # a table of results holds text
        return rle_text(item.checked())
    if isinstance(item, np.generic | np.ndarray):
        return item.tolist()
    return tabulate_rule(item) if key.endswith("rule") else item
