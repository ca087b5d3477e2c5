"""Engines that step a seed pattern. The rule picks the engine, and a soup is sized for it."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.pattern import Pattern
from voxelife.core.stack import Stack
from voxelife.engines.engine import Engine, Growth, R, RecipeView
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.region import Confined
from voxelife.engines.rules.rule import Rule, parse_rule
from voxelife.engines.rules.transition import Space
from voxelife.engines.stepping.moment import Moment
from voxelife.engines.stepping.volume import Volume, min_corner

if TYPE_CHECKING:
    from voxelife.engines.steering.goal import Goal

Extent = NDArray[np.int64]  # z, y, x in cells


class Seeded(Engine):
    """An automaton on a board, which starts from the recipe's seed."""

    takes_seed = True
    has_board = True
    dimensions: ClassVar[int]  # of its board; with fewer than 3, its layers are generations
    starts_on_ground: ClassVar[bool] = True  # if False, the seed may lie at any height

    @property
    def default_seed(self) -> dict[str, object]:
        """The keys of the seed, if none is given."""
        return {}

    def with_defaults(self, recipe: R) -> R:
        """Return `recipe` with the keys that this engine chooses before its seed is loaded."""
        return recipe

    def run(self, recipe: R) -> Growth[R]:
        recipe = self.with_defaults(recipe)
        engine, seed, pattern = resolve_seed(recipe.engine, recipe.seed, recipe.random_seed)
        growth = engine.run_from(pattern, recipe.replace(seed=seed))
        if not (isinstance(engine, Confined) and engine.region_keys):
            return growth
        sites, space = engine.seed_sites(pattern), engine.soup_defaults(pattern)[0]
        growth = engine.within_solids(growth, sites, space)
        return replace(growth, region=partial(engine.region, sites, space))

    def run_from(self, pattern: Pattern, recipe: R) -> Growth[R]:
        """Do the work of `run`, with the seed already loaded as `pattern`."""
        stack = self.grow(pattern, recipe.random_seed)
        return Growth(recipe.replace(engine=self.resolved(pattern)), stack, pattern.name)

    def suited_to(self, pattern: Pattern | None) -> "Seeded":
        """Return this engine, or another with the same keys if the rule or pattern needs it."""
        return self

    def sized_for(self, envelope: Extent, corner: Extent, seed: Extent) -> Self:
        """Return a copy whose unset sizes fit an envelope, at `corner` from the seed's box."""
        return self

    def rule_for(self, pattern: Pattern) -> Rule | None:
        """Return the rule and board that `pattern` runs on, if the engine has a rule."""
        return None

    def goal(self, pattern: Pattern, recipe: RecipeView | None, random_seed: int) -> "Goal | None":
        """Return the region and the density that steering would fill, without growing."""
        return None

    @abstractmethod
    def grow(self, pattern: Pattern, random_seed: int) -> Stack: ...

    @abstractmethod
    def moments(
        self, pattern: Pattern, recipe: RecipeView | None = None
    ) -> Iterator[Moment | Volume]:
        """Yield the board at generation 0, 1, 2 and so on, without end. Steering reads `recipe`."""

    @abstractmethod
    def resolved(self, pattern: Pattern) -> Self:
        """Return a copy with the defaults that depend on `pattern` filled in."""

    @abstractmethod
    def soup_defaults(self, pattern: Pattern) -> tuple[Space, int, float | None]:
        """Return the grid, side and density for a soup. The density may be None."""

    @abstractmethod
    def seed_sites(self, pattern: Pattern) -> NDArray[np.int64]:
        """Return the z, y, x of the seed's cells on the board."""

    def seed_corner(self, pattern: Pattern) -> NDArray[np.int64]:
        """Return the lowest z, y, x of the seed's bounding box on the board."""
        return min_corner(self.seed_sites(pattern))


def require_boundary_for_size(engine: Any) -> Any:
    """Raise if an engine has both a `size` and an infinite `boundary`. A pydantic validator."""
    if engine.size and engine.boundary == "infinite":
        raise InputError("an infinite board has no size; set the boundary to dead or wrap")
    return engine


def kind_for(rule: object) -> str:
    """Return the kind of engine for `rule`. An invalid rule gives "life", which reports it."""
    if rule is None:
        return "life"
    try:
        space = parse_rule(str(rule)).transition.space
    except InputError:
        return "life"
    return {"cubic": "life3d", "row": "elementary"}.get(space, "life")


def resolve_seed(engine: Seeded, seed: Seed, random_seed: int) -> tuple[Seeded, Seed, Pattern]:
    """Return the engine that suits the rule, the resolved seed, and its pattern."""
    engine = engine.suited_to(None)
    if not (seed.is_given or seed.parts):
        seed = seed.replace(**engine.default_seed)
    pattern = load_unless_soup(seed, random_seed)
    engine = engine.suited_to(pattern)
    return engine, *resize_soup(engine, seed.resolved(pattern), pattern, random_seed)


def load_unless_soup(seed: Seed, random_seed: int) -> Pattern:
    """Load the seed. A soup with no parts stays empty, since its size is not yet known."""
    return soup.empty() if (soup := seed.own_soup) and not seed.parts else seed.load(random_seed)


def resize_soup(
    engine: Seeded, seed: Seed, pattern: Pattern, random_seed: int
) -> tuple[Seed, Pattern]:
    """Return `seed` and `pattern`. A soup is first sized for the engine and generated."""
    if (soup := seed.own_soup) is None:
        return seed, pattern
    seed = seed.replace(soup=soup.suited_to(*engine.soup_defaults(pattern)))
    return seed, seed.load(random_seed)
