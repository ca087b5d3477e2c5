"""The options of the housing engine."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from voxelife.engines.housing.brief import Brief
from voxelife.engines.pace import RuleText
from voxelife.pattern import Pattern
from voxelife.rules.rule import LIFE
from voxelife.site.plot import Plot
from voxelife_exporters.model import Units

if TYPE_CHECKING:
    from voxelife.site.grid import Grid
    from voxelife.site.scheme import Scheme


class Housing(Brief):
    """Flats, corridors and cores on a site, shaped by an automaton and kept within limits."""

    kind: Literal["housing"] = "housing"
    rule: RuleText | None = Field(
        default=None,
        description="The rule that leads from each floor to the next; flats prefer its live "
        "cells. Unset, it is the pattern's own rule, or else Life.",
    )
    terracing: float = Field(
        default=0.7,
        ge=0,
        le=0.95,
        description="How much smaller the top floor is than the ground floor: 0 gives even "
        "floors and 0.9 a hill. It gives way if the density needs the room.",
    )

    def resolved(self, pattern: Pattern, units: Units) -> Self:
        return self.in_units(units).replace(rule=self.rule or pattern.rule or LIFE)

    def lay_out(
        self, pattern: Pattern, plot: Plot, grid: "Grid", units: Units, random_seed: int
    ) -> "Scheme":
        """The scheme, once these options are resolved."""
        from voxelife.engines.housing.terracing import terraced

        return terraced(self, pattern, plot, grid, units, random_seed)
