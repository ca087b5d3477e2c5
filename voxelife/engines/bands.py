"""Layer timing: which generation each layer shows, and under which rule."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, islice
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_LAYERS, require_within
from voxelife.core.options import Options
from voxelife.core.unused_keys import Context, Ignored
from voxelife.engines.rules.function import rule_string, tabulate_rule
from voxelife.engines.rules.rule import parse_rule

DEFAULT_LAYERS = 60
MAX_SPEED = 100_000
NUMBER = r"\s*(?:[0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})\s*"


@lru_cache(maxsize=64)
def exact_speed(speed: float | str) -> Fraction:
    """Parse `speed` as an exact fraction, so that 0.1 is one tenth."""
    if not isinstance(speed, str):
        return Fraction(repr(speed))
    match = re.fullmatch(f"({NUMBER})(?:/({NUMBER}))?", speed)
    if not match or not Fraction(match[2] or 1):
        raise InputError(f'a speed is a number or a fraction, as in 2, 0.5 or "1/3", not {speed!r}')
    return Fraction(match[1]) / Fraction(match[2] or 1)


def _validate_speed(speed: float | str) -> float | str:
    if not 0 < exact_speed(speed) <= MAX_SPEED:
        raise InputError(f"a speed is more than 0 and at most {MAX_SPEED:,}, not {speed}")
    return speed


Speed = Annotated[float | str, AfterValidator(_validate_speed)]
RuleText = Annotated[str, BeforeValidator(tabulate_rule), AfterValidator(rule_string)]


class Band(Options):
    """A part of the height with its own rule and speed."""

    layers: int = Field(default=20, ge=1, le=MAX_LAYERS, description="The band's height in layers.")
    rule: RuleText | None = Field(
        default=None, description="The rule within the band. Unset, it is the engine's."
    )
    speed: Speed | None = Field(
        default=None, description="Generations per layer in the band. Unset, it is the engine's."
    )


def _are_above_the_top(at: Context) -> list[bool]:
    height, starts = at.group.height, accumulate((x.layers for x in at.group.bands), initial=0)
    return [start >= height for start in starts][:-1]


ABOVE_THE_TOP = Ignored("the bands below fill engine.layers", _are_above_the_top, each=True)
SPEED_IN_BANDS = Ignored(
    "every step up is in a band with its own speed",
    lambda at: at.value and all(band.speed for band in at.group.layer_bands()[:-1]),
)


def rule_in_bands(default: str) -> Ignored:
    """Mark an engine's rule as ignored if bands replace it in every layer.

    The `default` rule is exempt, because saved recipes always name it. So is a rule whose suffix
    sets the board.
    """

    def is_replaced(at: Context) -> bool:
        rule = at.group.rule
        is_banded = at.group.bands and all(band.rule for band in at.group.layer_bands())
        return bool(is_banded and rule != default and not parse_rule(rule).board.has_edges)

    return Ignored("every layer is in a band with its own rule", is_replaced)


class LayerTiming(Options):
    """The keys of an engine whose layers are generations."""

    layers: int | None = Field(
        default=None,
        ge=1,
        le=MAX_LAYERS,
        description="The height in layers; the seed is the first. More cells take longer. "
        f"Unset, it is {DEFAULT_LAYERS}, or the height of the bands.",
    )
    speed: Annotated[Speed | None, SPEED_IN_BANDS] = Field(
        default=1,
        validate_default=True,  # so that it is a float, like a given speed
        description='Generations per layer. 2 skips every other one; 0.5 or "1/3" repeats each, '
        "which stretches the form.",
    )
    bands: Annotated[tuple[Band, ...], ABOVE_THE_TOP] = Field(
        default=(),
        description="Parts of the height, from the ground up, each with its own rule and speed.",
    )

    @property
    def height(self) -> int:
        height = self.layers or sum(band.layers for band in self.bands) or DEFAULT_LAYERS
        require_within(height, MAX_LAYERS, "layers", "use lower bands")
        return height

    def layer_bands(self) -> list[Band]:
        """Return the band of each layer. Layers above the last band get a default one."""
        bands = (*self.bands, Band(layers=MAX_LAYERS))
        return list(islice((band for band in bands for _ in range(band.layers)), self.height))

    def layer_speeds(self) -> list[Fraction]:
        return [exact_speed(band.speed or self.speed or 1) for band in self.layer_bands()]

    def layer_generations(self) -> list[int]:
        """Return each layer's generation: the sum of the speeds below it, rounded down."""
        return [int(time) for time in accumulate(self.layer_speeds()[:-1], initial=Fraction(0))]
