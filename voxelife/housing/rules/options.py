"""The keys of the housing engine: its rule, and the targets that a rule may be left to decide."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field

from voxelife.core.errors import InputError, suggestion
from voxelife.core.unused_keys import Context, Ignored
from voxelife.engines.rules.function import rule_string, tabulate_rule
from voxelife.geometry.fields.field import AnyField, within
from voxelife.housing.layout.brief import MAX_FLOORS, HousingBrief, Share
from voxelife.housing.layout.spans import reads_sun
from voxelife.housing.rules.table import (
    DEFAULT_RULE,
    MAX_ROWS,
    RULE_NAMES,
    Row,
    named_layers,
    named_table,
)
from voxelife.housing.site.plot import Plot

TERRACING = 0.7
STRETCH = 2  # times its own floors that a table may take, to reach a density
# The keys that a table decides if they are unset: the key of each one's check, and no limit
LEFT_TO_RULE = {
    "floor_area_ratio": ("floor_area_ratio", 1),
    "coverage": ("coverage", 1),
    "shared": ("shared_share", (0, 1)),
}
USUAL = {key: HousingBrief.model_fields[key].default for key in ("layers", *LEFT_TO_RULE)}


def _rule_text(given: object) -> object:
    """Return the name of a table, or a Life-like rule in its usual form."""
    rule = tabulate_rule(given)
    if not isinstance(rule, str | int):
        return rule
    if (name := str(rule).strip().lower()) in RULE_NAMES:
        return name
    try:
        return rule_string(str(rule))
    except InputError:
        if hint := suggestion(name, RULE_NAMES):
            raise InputError(f"there is no rule named {name[:40]!r}{hint}") from None
        raise


def _is_replaced(at: Context) -> bool:
    engine = at.group
    is_named = engine.rule in RULE_NAMES
    return engine.table is not None and not (is_named and engine.table == named_table(engine.rule))


BY_TABLE = Ignored("the rule is a table", lambda at: not at.recipe.engine.ranks)
NOT_SENSED = Ignored(
    "no row of the rule reads `field`",
    lambda at: not any(row.field is not None for row in at.recipe.engine.table or ()),
)


class RuleBrief(HousingBrief):
    """The options of the housing engine."""

    kind: Literal["housing"] = "housing"
    rule: Annotated[
        str | None, BeforeValidator(_rule_text), Ignored("engine.table is set", _is_replaced)
    ] = Field(
        default=None,
        description=f"A table that grows the building: {', '.join(RULE_NAMES)}. Or a Life-like "
        "rule, which only ranks the flats that a fixed brief asks for. Unset, it is "
        f"{DEFAULT_RULE}; but it is Life if `terracing` is set, or if that table cannot meet the "
        "brief.",
    )
    table: tuple[Row, ...] | None = Field(
        default=None,
        max_length=MAX_ROWS,
        description="Your own rule. Each floor starts as a copy of the one below, and the rows "
        "change it in order. `voxelife table hill` prints one to start from.",
    )
    field: Annotated[AnyField | None, within(-1e6, 1e6, (0, 1)), NOT_SENSED] = Field(
        default=None, description="A field that the rows of `table` can read."
    )
    terracing: Annotated[float | None, BY_TABLE] = Field(
        default=None,
        ge=0,
        le=0.95,
        description="With a Life-like rule, how much smaller the top floor is than the ground "
        "floor: 0 gives even floors and 0.9 a hill. It is reduced if the density needs more room. "
        f"Unset, it is {TERRACING}.",
    )
    layers: int | None = Field(  # type: ignore[assignment]
        default=None,
        ge=1,
        le=MAX_FLOORS,
        description="The maximum number of floors. Unset, a named table has its own, and takes up "
        "to twice as many if `floor_area_ratio` needs them. For any other rule it is 8.",
    )
    floor_area_ratio: float | None = Field(  # type: ignore[assignment]
        default=None,
        gt=0,
        le=30,
        description="Density: enclosed floor area over the site's area. Unset, a table decides "
        "it, and for a Life-like rule it is 2.",
    )
    coverage: float | None = Field(  # type: ignore[assignment]
        default=None,
        gt=0,
        le=1,
        description="The largest share of the site that the building covers, with its overhangs. "
        "Unset, a table decides it, and for a Life-like rule it is 0.4.",
    )
    shared: tuple[Share, Share] | None = Field(  # type: ignore[assignment]
        default=None,
        description="The smallest and largest share of the floor area for corridors, cores and "
        "shared rooms. Unset, a table decides it, and for a Life-like rule it is "
        f"{list(USUAL['shared'])}.",
    )

    @property
    def ranks(self) -> bool:
        """Whether a Life-like rule ranks the flats. If not, a table grows them."""
        if self.table is not None:
            return False
        return self.rule not in RULE_NAMES if self.rule else self.terracing is not None

    @property
    def table_height(self) -> int:
        """The floors that the table builds if no density steers it."""
        usual = int(USUAL["layers"])
        return self.layers or (named_layers(self.rule) if self.rule in RULE_NAMES else usual)

    def senses_sun(self, plot: Plot | None) -> bool:
        """Return whether the sun can change what the table builds on `plot`."""
        return reads_sun(() if self.ranks else self.for_table().table or (), plot)

    def for_ranking(self, rule: str) -> Self:
        """Return a copy with the defaults of a fixed brief. `rule` is for when none is set."""
        return self._with_unset(USUAL | {"rule": rule, "terracing": TERRACING})

    def for_table(self) -> Self:
        """Return a copy that holds its table. The floors stay unset if a density decides them."""
        engine = self
        if self.table is None:
            name = self.rule or DEFAULT_RULE
            engine = self.replace(rule=name, table=named_table(name))
        is_stretched = self.floor_area_ratio and engine.rule in RULE_NAMES
        return engine if is_stretched else engine.replace(layers=engine.table_height)

    def for_audit(self) -> Self:
        """Return a copy in which each target that is left to the rule allows any value."""
        loosest = {key: value for key, (_, value) in LEFT_TO_RULE.items()}
        return self._with_unset(loosest | {"layers": min(STRETCH * self.table_height, MAX_FLOORS)})

    @property
    def checks_left_to_rule(self) -> frozenset[str]:
        """The keys of the checks whose targets are unset."""
        return frozenset(x for key, (x, _) in LEFT_TO_RULE.items() if getattr(self, key) is None)
