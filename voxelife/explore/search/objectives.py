"""Limits, which a design must meet, and goals, which make it better."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.wording import figure
from voxelife.explore.metrics import SHARES, TEXT_METRICS, group_of
from voxelife.explore.search.trials import Floats, Trials

DEFAULT_LIMITS = {"pieces": 1, "alive": True}
NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
RANGE = re.compile(rf"({NUMBER})?\s*\.\.\s*({NUMBER})?")
DIRECTIONS = {"max": 1, "maximise": 1, "maximize": 1, "min": -1, "minimise": -1, "minimize": -1}
ROUNDING = 1e-9  # a value this close to a limit meets it


@dataclass(frozen=True)
class Limit:
    name: str
    low: float = -math.inf
    high: float = math.inf
    words: tuple[str, ...] = ()  # instead of a range; "none" matches a metric with no value
    is_flag: bool = False

    @classmethod
    def parse(cls, name: str, given: object) -> Self:
        group_of(name)
        limit = cls._read(name, given)
        if name not in TEXT_METRICS and set(limit.words) - {"none"}:
            raise InputError(
                f'{name} is a number, so its limit is a range such as "0.5..", not {given!r}'
            )
        if name in SHARES and limit.low > 1:
            raise InputError(f"{name} is a share from 0 to 1, so it can never be {limit.wanted}")
        return limit

    @classmethod
    def _read(cls, name: str, given: object) -> Self:
        match given.strip().lower() if isinstance(given, str) else given:
            case bool() as wanted:
                return cls(name, wanted, wanted, is_flag=True)
            case int() | float() as value if math.isfinite(value):
                return cls(name, value, value)
            case [int() | float() as low, int() | float() as high] if low <= high:
                return cls(name, low, high)
            case dict() as ends if ends and ends.keys() <= {"min", "max"}:
                return cls.parse(name, [ends.get("min", -math.inf), ends.get("max", math.inf)])
            case str() as text if (match := RANGE.fullmatch(text)) and any(match.groups()):
                return cls.parse(name, [float(match[1] or "-inf"), float(match[2] or "inf")])
            case str() as text if re.fullmatch(NUMBER, text):
                return cls.parse(name, float(text))
            case "true" | "yes" | "false" | "no" as text:
                return cls.parse(name, text in ("true", "yes"))
            case str() as text if text[:1].isalpha():
                return cls(name, words=(text,))
            case [*words] if words and all(str(word)[:1].isalpha() for word in words):
                return cls(name, words=tuple(str(word).lower() for word in words))
        raise InputError(
            f'search.limits.{name} is one value, or a rising range such as "0.5..0.8", '
            f"not {given!r}"
        )

    @property
    def wanted(self) -> str:
        if self.words or self.is_flag:
            return "= " + (" or ".join(self.words) or str(bool(self.low)).lower())
        if self.low == self.high:
            return f"= {figure(self.low)}"
        if math.isinf(self.low) or math.isinf(self.high):
            return f"≤ {figure(self.high)}" if math.isinf(self.low) else f"≥ {figure(self.low)}"
        return f"{figure(self.low)} to {figure(self.high)}"

    def misses(self, trials: Trials) -> Floats:
        """Return each candidate's distance from the limit: 0 within it, and at most 1."""
        if self.words:
            values = trials.metrics[self.name].tolist()
            words = ("none" if value != value else str(value).lower() for value in values)
            return np.array([word not in self.words for word in words], float)
        values = trials.numbers(self.name)
        nearest = values.clip(self.low, self.high)
        gaps = np.abs(values - nearest)
        shares = gaps / (gaps + np.where(nearest == 0, 1, np.abs(nearest)))
        return np.where(shares < ROUNDING, 0, np.nan_to_num(shares, nan=1))


@dataclass(frozen=True)
class Objective:
    name: str
    direction: int  # 0: come near the target
    target: float = 0

    @classmethod
    def parse(cls, name: str, given: object) -> Self:
        group_of(name)
        if isinstance(given, str) and given.strip().lower() in DIRECTIONS:
            return cls(name, DIRECTIONS[given.strip().lower()])
        if isinstance(given, int | float) and math.isfinite(given):
            return cls(name, 0, given)
        raise InputError(f'search.goals.{name} is "max", "min" or a number, not {given!r}')

    @property
    def wanted(self) -> str:
        return {1: "high", -1: "low"}.get(self.direction, f"near {figure(self.target)}")

    def merits(self, trials: Trials) -> Floats:
        """Return each candidate's merit: higher is better, and NaN means no value."""
        values = trials.numbers(self.name)
        return self.direction * values if self.direction else -np.abs(values - self.target)


@dataclass(frozen=True)
class LimitTally:
    """How many of the candidates that were tried against a limit failed it."""

    limit: Limit
    failed: int
    tried: int
    nearest: float | None  # the value of the candidate that came nearest

    @classmethod
    def of(cls, limit: Limit, trials: Trials) -> Self:
        grown = trials[trials.grew]
        misses, nearest = limit.misses(grown), None
        if len(grown) and not (limit.words or limit.is_flag) and misses.min() < 1:
            nearest = float(grown.numbers(limit.name)[misses.argmin()])
        return cls(limit, int(np.count_nonzero(misses)), len(grown), nearest)


def total_miss(limits: Iterable[Limit], trials: Trials) -> Floats:
    return sum((limit.misses(trials) for limit in limits), np.zeros(len(trials)))


def meets_limits(limits: Iterable[Limit], trials: Trials) -> NDArray[np.bool_]:
    return np.asarray(trials.grew & (total_miss(limits, trials) == 0))


def verdict(limits: Iterable[Limit], trials: Trials) -> str:
    """Explain why none of `trials` is acceptable."""
    tallies = [LimitTally.of(limit, trials) for limit in limits]
    worst = max(tallies, key=lambda tally: tally.failed, default=None)
    refusals = trials.refusals[~trials.grew]
    refused = ""
    if len(refusals):
        commonest = Counter(refusals.tolist()).most_common(1)[0][0]
        refused = f"{len(refusals):,} of {len(trials):,} were refused, as in: {commonest}"
    if not (worst and worst.failed):
        return f"No design could be made: {refused}"
    is_alone = worst.failed == worst.tried and worst.nearest is not None
    return (
        f"No design meets the limits. The one that failed most is {worst.limit.name} "
        f"{worst.limit.wanted}, for {worst.failed:,} of {worst.tried:,} candidates"
        + (f"; the nearest had {figure(worst.nearest or 0)}" if is_alone else "")
        + (f". Besides, {refused}" if len(refusals) > worst.failed else ".")
    )
