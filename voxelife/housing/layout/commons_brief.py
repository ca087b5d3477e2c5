"""The brief of a commons: its limits, its rules from floor to floor, and its moves."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from voxelife.core.errors import InputError
from voxelife.core.options import Options
from voxelife.housing.layout.brief import LOOSEST, Distance, HousingBrief, Share
from voxelife.housing.layout.spans import Span, TableRow, reads_sun
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.sides import Side

Kind = Literal["garden", "open", "social"]


class Change(TableRow):
    """A rule of the commons, as in: an open cell with 3 social neighbours becomes social."""

    cell: Kind = Field(description="The type of cell that the rule is for.")
    counting: Kind | None = Field(
        default=None, description="The type that is counted among its eight neighbours."
    )
    least: int = Field(default=0, ge=0, le=8, description="The lowest count at which it applies.")
    most: int = Field(default=8, ge=0, le=8, description="The highest count at which it applies.")
    sun: Span = Field(
        default=None,
        description='Hours of sun on its outer sides: a number, or a range as in "5..".',
    )
    shade: Span = Field(
        default=None, description="Hours for which its shadow falls on a window of a slot below."
    )
    neighbour_shade: Span = Field(
        default=None, description="Hours for which its shadow falls on a neighbour's wall."
    )
    becomes: Kind = Field(description="What the cell is on the next floor.")

    @model_validator(mode="after")
    def _can_apply(self) -> Self:
        if self.least > self.most:
            raise InputError(f"no count is at least {self.least} and at most {self.most}")
        if self.counting is None and (self.least, self.most) != (0, 8):
            raise InputError("a rule with least or most needs counting, the type to count")
        return self


_change = Change.model_construct  # skips validation, which would slow every import

# A small open space becomes social, then garden, and a crowded garden opens, so no type dies out.
# Wide open stretches stay open, which leaves room for dwellings.
COUNTING_CHANGES = (
    _change(cell="garden", counting="social", least=3, becomes="open"),
    _change(cell="garden", counting="open", most=3, becomes="open"),
    _change(cell="social", counting="open", least=7, becomes="open"),
    _change(cell="social", counting="social", most=4, becomes="garden"),
    _change(cell="open", counting="garden", least=5, becomes="garden"),
    _change(cell="open", counting="open", most=3, becomes="social"),
)
# Gardens start and stay in the sun. In the shade they give way to small social decks.
SUN_CHANGES = (
    _change(cell="open", sun="8..", counting="garden", most=1, becomes="garden"),
    _change(cell="garden", sun="8..", counting="garden", most=2, becomes="garden"),
    _change(cell="garden", sun="..4", becomes="social"),
    _change(cell="social", sun="..4", counting="social", most=1, becomes="social"),
    _change(cell="social", sun="..4", becomes="open"),
)
DEFAULT_CHANGES = SUN_CHANGES + COUNTING_CHANGES


class Move(Options):
    """A resident moves a dwelling to a vacant slot of the same size."""

    flat: int = Field(ge=1, le=10**6, description="The dwelling's number, which it keeps.")
    to: int = Field(
        ge=1, le=10**6, description="The slot's number, as in the plans and in NAME.slots.csv."
    )

    @field_validator("to", mode="before")
    @classmethod
    def _from_label(cls, slot: object) -> object:
        """Accept a slot's label as the plans write it, such as S1."""
        label = re.fullmatch(r"\s*[Ss]?\s*([0-9]{1,9})\s*", slot) if isinstance(slot, str) else None
        return int(label[1]) if label else slot


class CommonsBrief(HousingBrief):
    """The options of the commons engine."""

    default_metres = HousingBrief.default_metres | {"garden_distance": 15}

    kind: Literal["commons"] = "commons"
    floor_area_ratio: float = Field(
        default=1.2,
        gt=0,
        le=30,
        description="Density: enclosed floor area over the site's area. Gardens, social decks "
        "and vacant slots take up the rest of the frame.",
    )
    coverage: float = Field(
        default=0.4,
        gt=0,
        le=1,
        description="The largest share of the site that the frame covers. Unset, the share that "
        "pinned dwellings cover is added to the default.",
    )
    shared: tuple[Share, Share] = Field(
        default=(0.15, 0.4),
        description="The smallest and largest share of the floor area for corridors, cores and "
        "shared rooms. In a frame, every core rises to the top.",
    )
    rules: tuple[Change, ...] = Field(
        default=DEFAULT_CHANGES,
        max_length=100,
        description="The rules that make each floor from the one below. A cell follows the first "
        "that matches, or else stays the same. By default, gardens seek the sun, and all three "
        "types stay alive.",
    )
    garden_distance: Distance | None = Field(
        default=None,
        description="The farthest that any cell of a dwelling is from a garden on its floor. "
        "Unset, it is 15 m.",
    )
    vacancy: float = Field(
        default=0.08,
        ge=0,
        le=0.5,
        description="The least share of the slots that is left vacant, for dwellings to move to.",
    )
    moves: tuple[Move, ...] = Field(
        default=(),
        max_length=200,
        description="Moves in order, as in [{flat = 12, to = 40}]. A .gif export animates them.",
    )

    @property
    def soup_density(self) -> float:
        """Stacks of slots are held open, so the seed must be denser in the cells that are left."""
        return 0.15 if self.stacked == 0 else 0.45

    def senses_sun(self, plot: Plot | None) -> bool:
        """Return whether the sun can change what the rules build on `plot`."""
        return reads_sun(self.rules, plot)

    def loosened(self, plot: Plot | None) -> tuple[Self, Plot] | None:
        """Return the brief and site that version 1 of the recipe format meant by the same keys.

        Return None if they use a key that it did not have.
        """
        streets = (Side(),)
        if not plot or plot.clear or plot.sides not in ((), streets):
            return None
        has_new_limits = any(getattr(self, key) is not None for key in LOOSEST)
        if self.shops or self.pinned or self.seed_at or has_new_limits:
            return None
        shared = self.shared if "shared" in self.model_fields_set else HousingBrief().shared
        rules = self.rules if "rules" in self.model_fields_set else COUNTING_CHANGES
        return self.replace(**LOOSEST, shared=shared, rules=rules), plot.replace(sides=streets)
