"""The elementary engine: one row of cells, with time as height, which gives a sheet."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.pattern import Pattern
from voxelife.core.schema import value_at
from voxelife.core.stack import Stack
from voxelife.engines.bands import LayerTiming, rule_in_bands
from voxelife.engines.engine import Growth, R, RecipeView
from voxelife.engines.life import Life
from voxelife.engines.rules.board import Board
from voxelife.engines.rules.rule import Rule, parse_rule
from voxelife.engines.rules.transition import Space
from voxelife.engines.seeding import Seeded
from voxelife.engines.steering.goal import Goal
from voxelife.engines.steering.options import Steerable
from voxelife.engines.stepping.moment import Moment
from voxelife.engines.stepping.volume import Side

DEFAULT_RULE = "Rule30"
WHOLE_ROW = 32  # a seed at least this wide is the whole row, and gets no margin
SOUP_WIDTH = 80


class Elementary(Steerable, LayerTiming, Seeded):
    """Wolfram's rules for one row of cells. Time is height, so the model is a perforated sheet."""

    dimensions = 1

    kind: Literal["elementary"] = "elementary"
    rule: Annotated[str | None, rule_in_bands(DEFAULT_RULE)] = Field(
        default=None,
        description="Wolfram's number, from 0 to 255. 30 is chaotic, 135 its negative, and 90 "
        "makes nested triangles. Unset, it is the pattern's own rule, or else 30.",
    )
    size: Side | None = Field(
        default=None,
        description=f"The row's length in cells. Unset, a seed of {WHOLE_ROW} cells or more is "
        "the whole row, and a narrower one has room to spread.",
    )
    boundary: Literal["dead", "wrap"] | None = Field(
        default=None,
        description="The ends of a row that wraps are neighbours, so it closes around a cylinder "
        "without a seam. Unset, it wraps, unless the rule's suffix says otherwise.",
    )

    @field_validator("rule")
    @classmethod
    def _canonical(cls, text: str | None) -> str | None:
        if text is None:
            return None
        rule = parse_rule(_without_w(text))
        if rule.transition.space != "row":
            raise InputError(f"an elementary rule is a number from 0 to 255, not {rule}")
        return str(rule)

    @field_validator("size", mode="before")
    @classmethod
    def _length(cls, size: object) -> object:
        """Also accept a flat board's [width, height], if it is one row or a square."""
        if isinstance(size, list | tuple) and size and list(size[1:]) in ([], [1], [size[0]]):
            return size[0]
        return size

    @property
    def default_seed(self) -> dict[str, object]:
        return {"pattern": "o!"} if self.density_field is None else {"soup": {}}

    def run_from(self, pattern: Pattern, recipe: R) -> Growth[R]:
        growth = self.on_row(pattern).run_from(pattern, recipe)
        engine = self.resolved(pattern).replace(density=value_at(growth.recipe, "engine.density"))
        return replace(growth, recipe=growth.recipe.replace(engine=engine))

    def goal(self, pattern: Pattern, recipe: RecipeView | None, random_seed: int) -> Goal:
        return self.on_row(pattern).goal(pattern, recipe, random_seed)

    @checks_types
    def grow(self, pattern: Pattern, random_seed: int) -> Stack:
        """Return a stack of shape [layers, 1, size]."""
        return self.on_row(pattern).grow(pattern, random_seed)

    def moments(self, pattern: Pattern, recipe: RecipeView | None = None) -> Iterator[Moment]:
        return self.on_row(pattern).moments(pattern, recipe)

    def rule_for(self, pattern: Pattern) -> Rule:
        return self.on_row(pattern).rule_for(pattern)

    def seed_sites(self, pattern: Pattern) -> NDArray[np.int64]:
        return self.on_row(pattern).seed_sites(pattern)

    def on_row(self, pattern: Pattern, generations: int | None = None) -> Life:
        """Return the `Life` engine that steps this rule, on a row wide enough for `generations`."""
        if pattern.box.height > 1 or pattern.planes is not None:
            raise InputError(
                "an elementary rule starts from a single row of cells, such as o! or 2o3bo!, "
                "but the seed has more"
            )
        rule, (seed, _) = self._named_rule(pattern), pattern.extent
        generations = self.layer_generations()[-1] if generations is None else generations
        room = 0 if seed >= WHOLE_ROW else 2 * generations
        width = self.size or rule.board.width or max(seed, 1) + room
        require_within(width, MAX_SPAN, "cells across", "set the row's size, as in 30:T1000")
        stated = "dead" if rule.board.has_edges and not rule.board.wrap else "wrap"
        board = Board(width, 1, wrap=(self.boundary or stated) == "wrap")
        shared = LayerTiming.model_fields | Steerable.model_fields
        keys = {key: getattr(self, key) for key in shared}
        return Life(rule=str(replace(rule, board=board)), size=(width, 1), **keys)

    def soup_defaults(self, pattern: Pattern) -> tuple[Space, int, None]:
        return "row", self.size or self._named_rule(pattern).board.width or SOUP_WIDTH, None

    def resolved(self, pattern: Pattern) -> Self:
        """Return a copy with the rule and the height filled in."""
        return self.replace(rule=str(self._named_rule(pattern)), layers=self.height)

    def _named_rule(self, pattern: Pattern) -> Rule:
        """Return the rule. A pattern's own is used only if 1D, as editors write B3/S23 anyway."""
        rule = parse_rule(self.rule or _without_w(pattern.rule or DEFAULT_RULE))
        return rule if rule.transition.space == "row" else parse_rule(DEFAULT_RULE)


def _without_w(text: str) -> str:
    """Remove Golly's W prefix: in this engine, W30 can only mean rule 30."""
    return re.sub(r"^\s*[wW](?=[0-9])", "", text)
