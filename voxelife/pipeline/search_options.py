"""A recipe's `[search]` table."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, field_validator

from voxelife.core.options import Options
from voxelife.core.unused_keys import Ignored

MAX_BUDGET = 2_000_000
MAX_BUILDS = 2_000


class Search(Options):
    """What `voxelife search` may vary, and what it looks for. Building ignores it."""

    vary: dict[str, Any] = Field(
        default_factory=dict,
        description='Any dotted keys, each with a list of values or a range such as "1..99". '
        'engine.rule may be "life-like", or a range from a smallest to a largest rule, as in '
        '"B3/S..B3678/S2345". If empty, the rule varies, and so does a soup\'s random_seed.',
    )
    limits: dict[str, Any] | None = Field(
        default=None,
        description='Figures that a design must have: one value, or a range such as "0.5..0.8" '
        'or "..2000". Unset, a design must be in one piece and alive at the top.',
    )
    goals: dict[str, Any] = Field(
        default_factory=dict,
        description='Figures that make one design better than another: "max", "min", or a number '
        "to come near. They count equally. With no goals, only variety counts.",
    )
    varied: tuple[str, ...] = Field(
        default=("slenderness", "flare", "porosity", "variety"),
        min_length=1,
        max_length=6,
        description="The figures in which the finalists should differ from each other.",
    )
    budget: Annotated[int, Ignored.if_key("search.exhaustive", True)] = Field(
        default=2000,
        ge=1,
        le=MAX_BUDGET,
        description="How many candidates are grown. More take longer.",
    )
    keep: int = Field(
        default=20, ge=1, le=MAX_BUILDS, description="How many designs are meshed and exported."
    )
    shortlist: int | None = Field(
        default=None,
        ge=1,
        le=MAX_BUILDS,
        description="If a limit or goal needs the built model: how many candidates are built to "
        "judge it. Unset, it is four times keep.",
    )
    exhaustive: bool = Field(
        default=False, description="Try every combination, whatever the budget."
    )

    @field_validator("vary", mode="before")
    @classmethod
    def _restore_dotted_keys(cls, vary: object) -> object:
        """Restore dotted keys, which TOML reads as nested tables if they have no quotes."""
        return dict(_flatten(vary, "")) if isinstance(vary, dict) else vary


def _flatten(table: dict[str, object], path: str) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{path}{key}.")
        else:
            yield f"{path}{key}", value
