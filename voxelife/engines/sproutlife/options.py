"""The keys of the SproutLife engine, which a world and a genome file both read."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_LAYERS
from voxelife.core.options import OR_SQUARE, InputPath, as_list
from voxelife.core.unused_keys import Ignored
from voxelife.core.voxels import Voxels
from voxelife.engines.bands import Speed, exact_speed
from voxelife.engines.region import Confined
from voxelife.engines.rules.transition import Space
from voxelife.engines.sproutlife.genomes import MAX_FOUNDERS, MAX_LIFESPAN, Colony, Founder
from voxelife.engines.sproutlife.seed_types import DEFAULT_SEED_TYPE, SEED_TYPES, SeedTypeName

MAX_TICKS = 1_000_000_000
MAX_SIDE = 4096
WIDEST_GAP = 7
TENDING_KEYS = ("cuttings", "gap", "girth")  # these matter only in a region
REGION_KEYS = tuple(Confined.model_fields)

Side = Annotated[int, Field(ge=4, le=MAX_SIDE)]
Mode = Literal["simple", "friendly", "competitive1", "competitive2", "family"]


NO_CONTESTS = Ignored.if_key("engine.mode", "simple", "friendly")
ORIENTED_SEED = Ignored(
    "the seed type has a direction of its own",
    lambda at: not any(SEED_TYPES[name].symmetric for name in at.recipe.engine.seed_types),
)
OWN_SEEDS = Ignored(
    "each colony has a seed type of its own",
    lambda at: (
        at.group.genomes
        and all(getattr(colony, "seed_type", None) for colony in at.group.genomes)
        and not (at.recipe.engine.founders or at.recipe.engine.random_founders)
    ),
)
NO_SOLIDS = Ignored("there is no envelope or loft", lambda at: not at.recipe.engine.has_solids)
NO_REGION = Ignored(
    "there is no mask, envelope or loft", lambda at: not at.recipe.engine.region_keys
)


class SproutLifeOptions(Confined):
    """SproutLife's recipe keys. `SproutLife` fills in their defaults and grows a stack."""

    kind: Literal["sproutlife"] = "sproutlife"
    layers: int = Field(
        150,
        ge=1,
        le=MAX_LAYERS,
        description="The height in layers. Unset, it is that of any envelope or loft.",
    )
    speed: Speed = Field(
        1,
        validate_default=True,
        description='Ticks per layer. 2 skips every other one; 0.5 or "1/3" repeats each, which '
        "stretches the form.",
    )
    cuttings: Annotated[bool, NO_REGION] = Field(
        True,
        description="Plant a child of the nearest organism where a family would die out, or leave "
        "a gap. Without cuttings, a mask, envelope or loft only removes cells.",
    )
    gap: Annotated[float | None, NO_REGION, Ignored.if_key("engine.cuttings", False)] = Field(
        None,
        ge=2,
        le=MAX_SIDE,
        description="A cutting is planted where the nearest cell is more than this many cells "
        f"away. Unset: up to {WIDEST_GAP}, and less in a narrow part; a mask alone is not filled.",
    )
    girth: Annotated[float, NO_SOLIDS, Ignored.if_key("engine.cuttings", False)] = Field(
        1,
        ge=0,
        le=4,
        description="How much a trunk or a limb thickens with the load that it carries. 2 doubles "
        "the radius, and 0 adds none.",
    )
    from_tick: int | None = Field(
        None,
        ge=0,
        le=MAX_TICKS,
        description="Run this recipe as `evolve` does, and start the layers at this tick. Unset "
        "keys get the defaults of `evolve`. The earlier ticks must be run first.",
    )
    size: Annotated[tuple[Side, Side] | None, OR_SQUARE] = Field(
        None,
        description="The board's `[width, height]`; nothing lives beyond it. Unset: endless, or "
        "150×150 for an evolution, random founders or whole colonies.",
    )
    mode: Mode = Field(
        "competitive1",
        description="What happens where organisms meet. In `simple` and `friendly` they only crowd "
        "each other. In `competitive2` the stronger kills on touch, and in `competitive1` from two "
        "cells away, which keeps branches apart. `family` spares relatives.",
    )
    seed_type: Annotated[SeedTypeName, OWN_SEEDS] = Field(
        DEFAULT_SEED_TYPE,
        description="The shape that sprouts into a child. Each gives its own kind of branching.",
    )
    founders: tuple[Founder, ...] = Field(
        (),
        max_length=MAX_FOUNDERS,
        description="The organisms at tick 0. You may give just the name of a drawing. Unset: one "
        "in the centre, one in each separate part of the floor of a mask, envelope or loft, or "
        "none in an evolution.",
    )
    genomes: tuple[Colony | InputPath, ...] = Field(
        (),
        max_length=100,
        description="Genome files to start from. Their settings apply unless the recipe sets "
        "them, and each colony keeps its own seed type.",
    )
    organism: Annotated[
        Annotated[int, Field(ge=1)] | Literal["all"] | None, Ignored.without("genomes")
    ] = Field(
        None,
        description="Which organism of `genomes` to grow alone, counting from 1, or `all` to "
        "scatter every one. Unset: the first, when building from just one file.",
    )
    random_founders: bool = Field(
        False,
        description="Add founders while there are fewer than 12 organisms. They start in mid-air. "
        "On in an evolution.",
    )
    mutation_rate: int = Field(
        0,
        ge=0,
        le=100,
        description="Mutations per tick for each 10,000 cells; they make branches differ. 5 in an "
        "evolution.",
    )
    max_lifespan: int = Field(
        75,
        ge=1,
        le=MAX_LIFESPAN,
        description="No organism lives longer, whatever it inherits. Unset, it rises to the "
        "longest lifespan that you give.",
    )
    target_lifespan: Annotated[int, NO_CONTESTS] = Field(
        37,
        ge=0,
        le=MAX_LIFESPAN,
        description="Area that an organism covers up to this age raises its children's score. "
        "Area that it covers later lowers that score.",
    )
    min_childbearing_age: int = Field(
        0, ge=0, le=MAX_LIFESPAN, description="Younger organisms' seeds do not sprout."
    )
    delayed_sprouting: bool = Field(
        False, description="Seeds sprout a tick after they form, so that each shows in a layer."
    )
    birth_interval: int = Field(
        0, ge=0, le=MAX_LIFESPAN, description="The fewest ticks from one child to the next."
    )
    max_children_at_once: int | None = Field(
        None, ge=1, le=MAX_TICKS, description="The most children of one parent in one tick."
    )
    max_children: int | None = Field(
        None, ge=0, le=MAX_TICKS, description="The most children in a life; 1 never branches."
    )
    seed_cost: int = Field(
        0,
        ge=0,
        le=MAX_TICKS,
        description="The energy that a child costs. Each live cell earns one unit per tick, so "
        "only large or old organisms can pay much.",
    )
    relative_direction: Annotated[bool, ORIENTED_SEED] = Field(
        False,
        description="Orient the child of a 2×2 or one-cell seed relative to its parent, not to "
        "the board, so that turns add up from parent to child.",
    )
    crossover: bool = Field(
        False,
        description="If a parent has touched another organism, its child inherits from both. The "
        "genes for each age come from one of them, at random.",
    )

    _one_or_many = field_validator("founders", "genomes", mode="before")(as_list)

    @model_validator(mode="before")
    @classmethod
    def _has_no_density(cls, given: object) -> object:
        if isinstance(given, dict) and "density" in given:
            raise InputError(
                "sproutlife takes no engine.density, since organisms need empty room to breed; "
                "a smaller engine.gap fills a mask, envelope or loft more closely"
            )
        return given

    @property
    def seed_types(self) -> list[str]:
        """The seed type of the founders, and then that of each colony."""
        own = (getattr(colony, "seed_type", None) for colony in self.genomes)
        return [self.seed_type, *(name or self.seed_type for name in own)]

    @property
    def fills(self) -> bool:
        """Whether cuttings fill the gaps, as well as keep each line alive."""
        return self.has_solids or self.gap is not None

    @property
    def middle(self) -> NDArray[np.int64]:
        """The middle of the board, as one row of z, y, x. It stands for the seed of a region."""
        width, height = self.size or (0, 0)
        return np.array([[0, height // 2, width // 2]])

    def solids(self, seed: NDArray[np.int64], space: Space) -> dict[str, Voxels]:
        solids = super().solids(seed, space)
        if self.loft:  # like the other shapes, it moves with the middle of the board
            solids["engine.loft"] = solids["engine.loft"].relative_to(-seed[0])
        return solids

    def layer_ticks(self, layers: int | None = None) -> list[int]:
        """Return the tick that each layer shows."""
        speed = exact_speed(self.speed)
        return [(self.from_tick or 0) + int(z * speed) for z in range(layers or self.layers)]

    @model_serializer(mode="wrap")
    def _only_what_was_set(self, dump: SerializerFunctionWrapHandler) -> dict[str, object]:
        """Omit unset keys. A saved default would count as set, and override the genome files."""
        keys = self.model_fields_set | {"kind"}
        return {name: value for name, value in dump(self).items() if name in keys}
