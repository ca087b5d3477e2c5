"""The 3D engine: cells are stepped in space, and one moment is the model."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.pattern import Pattern
from voxelife.core.reuse import reused
from voxelife.core.stack import Box, Stack
from voxelife.core.unused_keys import Ignored
from voxelife.engines.centring import fit_states, margin_for
from voxelife.engines.cut_off import empty_seed_error, note_seed_cut
from voxelife.engines.engine import Growth, R, RecipeView
from voxelife.engines.region import ENDLESS, Confined
from voxelife.engines.rules.rule import Rule, parse_rule
from voxelife.engines.rules.soups import soup_for
from voxelife.engines.rules.transition import Space
from voxelife.engines.seeding import Seeded, require_boundary_for_size
from voxelife.engines.steering.goal import Goal
from voxelife.engines.steering.options import Steerable
from voxelife.engines.steering.summary import Steering
from voxelife.engines.stepping.ages import Ages
from voxelife.engines.stepping.step_limits import MAX_GENERATIONS, require_affordable
from voxelife.engines.stepping.volume import Shape, Size, Volume, layers_as_generations
from voxelife_exporters.runtime.progress import track

DEFAULT_RULE = "3D0..6/1,3F"
DEFAULT_GENERATIONS = 20
SOUP_SIDE = 12
ROOM = 8  # the margin around a seed, in cells, on a board of unstated size


SEED_IS_3D = Ignored(
    "the seed is 3D already",
    lambda at: at.recipe.seed.load(at.recipe.random_seed).planes is not None,
)


class Life3D(Steerable, Confined, Seeded):
    """Life in three dimensions. The model is one generation, not a history."""

    dimensions = 3
    starts_on_ground = False
    default_floating = "keep"

    kind: Literal["life3d"] = "life3d"
    rule: str | None = Field(
        default=None,
        description="The neighbour counts for survival and birth, as in 3D4,5/5 or Bays' "
        f"4555; 3D4/4/5 adds dying states. Unset, it is a 3D pattern's own, or {DEFAULT_RULE}.",
    )
    generations: int | None = Field(
        default=None,
        ge=0,
        le=MAX_GENERATIONS,
        description="The generation to build; 0 is the seed. Doubling it can give eight times the "
        f"cells. Unset, it is {DEFAULT_GENERATIONS}, or earlier if the seed "
        "has lost half its cells by then.",
    )
    boundary: Literal["infinite", "dead", "wrap"] | None = Field(
        default=None,
        description="With dead, growth stops at the board's faces; wrap joins opposite faces. "
        "Unset, it is dead if there is a size, or else infinite.",
    )
    size: Size | None = Field(
        default=None,
        description="The board's [x, y, z] in cells; one number makes a cube. Unset, a dead or "
        "wrapped board has the size of the soup or of the file's board, or else leaves "
        f"{ROOM} cells around the seed.",
    )
    thickness: Annotated[int, SEED_IS_3D] = Field(
        default=1,
        ge=1,
        le=100,
        description="How many cells thick a flat seed is made. Under 5766, many Life patterns "
        "that are 2 thick behave as in Life.",
    )

    _from_layers = model_validator(mode="before")(layers_as_generations)
    _check_size = model_validator(mode="after")(require_boundary_for_size)

    @field_validator("rule")
    @classmethod
    def _canonical(cls, text: str | None) -> str | None:
        if text is None:
            return None
        with suppress(InputError):
            return str(parse_rule(f"3D{text}"))
        if (rule := parse_rule(text)).transition.space != "cubic":
            raise InputError(f"{rule} is not a 3D rule, such as 4555 or 3D4..7/6,8")
        return str(rule)

    @property
    def default_seed(self) -> dict[str, object]:
        return {"soup": {"symmetry": "cubic"}}

    def run_from(self, pattern: Pattern, recipe: R) -> Growth[R]:
        engine = self.replace(generations=self._last_generation(pattern))  # computed once
        if self.density_field is None:
            return Seeded.run_from(engine, pattern, recipe)
        stack, steering, goal = engine._steer(pattern, recipe, recipe.random_seed)
        return goal.growth(recipe, engine.resolved(pattern), stack, pattern.name, steering)

    @checks_types
    def grow(self, pattern: Pattern, random_seed: int) -> Stack:
        """Return the last generation of `pattern`, with the age of each cell."""
        if self.density_field is not None:
            return self._steer(pattern, None, random_seed)[0]
        rule, ages = self.rule_for(pattern), Ages()
        last = self._last_generation(pattern)
        moments = track(islice(self.moments(pattern), last + 1), "Growing", last + 1)
        for generation, moment in enumerate(moments):
            if moment.population == 0 and generation == 0:
                seed = self.seed_sites(pattern)
                raise empty_seed_error(seed, self.bounds(seed, "cubic"))
            if moment.population == 0:
                raise InputError(_death_message(rule, generation))
            require_affordable(moment.population, last - generation, rule.transition)
            aged = ages.after(moment.keys)
        self._note_cuts(pattern)
        stack = moment.stack(last, aged, self._shape(pattern))
        return replace(stack, legend=rule.transition.legend)

    def goal(self, pattern: Pattern, recipe: RecipeView | None, random_seed: int) -> Goal:
        seed, shape = self._place_seed(pattern), self._shape(pattern)
        board = ((0, 0, 0), shape) if shape else ((-ENDLESS,) * 3, (ENDLESS,) * 3)
        region, edges = self.region(seed.points, "cubic", board), shape and Box(0, 0, *shape[1:])
        floor = self.closed_floor(seed.points)
        return Goal.of(self, region, floor, edges, "square", recipe, random_seed)

    def _steer(
        self, pattern: Pattern, recipe: RecipeView | None, random_seed: int
    ) -> tuple[Stack, Steering, Goal]:
        """Return the stack that fills the region at the engine's density."""
        from voxelife.engines.steering.spatial import steer_spatial

        transition, last = self.rule_for(pattern).transition, self._last_generation(pattern)
        seed, goal = self._place_seed(pattern), self.goal(pattern, recipe, random_seed)
        given = self, seed.points.tobytes(), seed.states.tobytes(), transition, last
        stack, steering = reused(
            lambda: (given, goal.inputs()),
            partial(steer_spatial, goal, transition, self._stepper(pattern), seed, last),
        )
        if not pattern.is_soup:  # steering fits a soup to the region
            self._note_cuts(pattern)
        return replace(stack, legend=transition.legend), steering, goal

    def _stepper(self, pattern: Pattern) -> Callable[[Volume], Volume]:
        transition, shape = self.rule_for(pattern).transition, self._shape(pattern)
        return partial(
            Volume.step, transition=transition, shape=shape, wrap=self.boundary == "wrap"
        )

    def moments(self, pattern: Pattern, recipe: RecipeView | None = None) -> Iterator[Volume]:
        moment, step = self._place_seed(pattern), self._stepper(pattern)
        if self.density_field is not None:
            from voxelife.engines.steering.spatial import steered_generations, supported

            goal = self.goal(pattern, recipe, recipe.random_seed if recipe else 0)
            rule = self.rule_for(pattern).transition
            for generation in steered_generations(goal, rule, step, moment):
                stack = supported(goal, rule, generation)[0]  # as a model that ends here has it
                corner = np.array([stack.floor, *stack.origin[::-1]], np.int64)
                yield Volume(stack.cells + corner, stack.cell_states.astype(np.uint8))
        bounds = self.bounds(moment.points, "cubic").values()
        while True:
            for bound in bounds:
                kept = bound(moment.points)
                moment = Volume(moment.points[kept], moment.states[kept])
            yield moment
            moment = step(moment)

    def seed_sites(self, pattern: Pattern) -> NDArray[np.int64]:
        return self._place_seed(pattern).points

    def _note_cuts(self, pattern: Pattern) -> None:
        """Report the cells of the seed that the mask, envelope or loft removes."""
        seed = self.seed_sites(pattern)
        for key, bound in self.bounds(seed, "cubic").items():
            note_seed_cut(pattern, seed, bound(seed), key)

    def _place_seed(self, pattern: Pattern) -> Volume:
        transition, shape = self.rule_for(pattern).transition, self._shape(pattern)
        own_rule = self.rule is None and pattern.planes is not None
        seed = fit_states(pattern, transition.states, own_rule=own_rule)
        require_affordable(
            len(seed) * (self.thickness if seed.planes is None else 1), 0, transition
        )
        moment = Volume.from_pattern(seed, self.thickness)
        return moment.centred_in(shape) if shape else moment

    def rule_for(self, pattern: Pattern) -> Rule:
        """Return the engine's rule, or else the pattern's. A flat pattern's 2D rule is ignored."""
        if self.rule is None and pattern.planes is not None and pattern.rule:
            return parse_rule(self._canonical(pattern.rule))
        if self.rule is None and (pattern.rule or "").upper().startswith("3D"):
            return parse_rule(pattern.rule)
        return parse_rule(self.rule or DEFAULT_RULE)

    def soup_defaults(self, pattern: Pattern) -> tuple[Space, int, float | None]:
        side, density = soup_for(self.rule) or (SOUP_SIDE, None)
        return "cubic", min(self.size) if self.size else side, density

    def resolved(self, pattern: Pattern) -> Self:
        """Return a copy with the rule, the generation and a bounded board's size filled in."""
        rule, shape = str(self.rule_for(pattern)), self._shape(pattern)
        size = shape[::-1] if shape else None
        return self.replace(rule=rule, generations=self._last_generation(pattern), size=size)

    def _last_generation(self, pattern: Pattern) -> int:
        """Return the generation to build. The default stops early, as most 3D rules erode."""
        if self.generations is not None:
            return self.generations
        if self.density_field is not None:
            return DEFAULT_GENERATIONS
        moments = islice(self.moments(pattern), DEFAULT_GENERATIONS + 1)
        populations = [moment.population for moment in moments]
        return max(1, *(g for g, cells in enumerate(populations) if 2 * cells >= populations[0]))

    def _shape(self, pattern: Pattern) -> Shape | None:
        if self.size:
            return self.size[::-1]
        if self.boundary in (None, "infinite"):
            return None
        planes = (
            self.thickness if pattern.planes is None else int(pattern.planes.max(initial=0)) + 1
        )
        (width, height), room = pattern.extent, 2 * margin_for(pattern, ROOM)
        return planes + room, height + room, width + room


def _death_message(rule: Rule, generation: int) -> str:
    advice = "try another seed or rule" if generation == 1 else "set engine.generations lower"
    return (
        f"under {rule} nothing is alive from generation {generation:,} on; {advice}, "
        "or for a soup change seed.soup.size and seed.soup.density"
    )
