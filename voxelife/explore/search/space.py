"""All the designs that a search may try."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.options import beside_recipe
from voxelife.engines.life import Life
from voxelife.explore.batch.choices import (
    Choices,
    NumberRange,
    RuleRange,
    choices_of,
    normalise_key,
)
from voxelife.explore.batch.workers import Failure
from voxelife.explore.search.trials import Floats, Picks
from voxelife.pipeline.recipe import Recipe

ANY_SEED = "0..999999"
CELL_KEYS = ("seed", "engine", "random_seed")  # the rest change the model, but not the cells
MOST_KINDS = 32  # a longer list is taken as a range


@dataclass(frozen=True)
class SearchSpace:
    base: Recipe
    choices: dict[str, Choices]

    @classmethod
    def of(cls, recipe: Recipe, vary: Mapping[str, object], *, exhaustive: bool = False) -> Self:
        vary = vary or _default_keys(recipe, exhaustive)
        given = {normalise_key(key): values for key, values in vary.items()}
        choices = {key: choices_of(key, values) for key, values in given.items()}
        space = cls(recipe.replace(search=None), choices)
        tries = map(space.recipe, space.sample(np.random.default_rng(0), 50))
        if isinstance(first := next(tries), Failure) and all(other == first for other in tries):
            raise InputError(f"search.vary: {first.reason}")
        return space

    @property
    def counts(self) -> list[int]:
        return [len(values) for values in self.choices.values()]

    @property
    def size(self) -> int:
        return math.prod(self.counts)

    def inputs(self) -> list[Path]:
        """Return the files that the base recipe reads, and any that a listed value may name."""
        listed = [values for values in self.choices.values() if isinstance(values, list)]
        return [*self.base.inputs(), *_paths_in(listed)]

    def everything(self) -> Picks:
        return np.indices(self.counts, np.int64).reshape(len(self.counts), -1).T

    def sample(self, chance: np.random.Generator, count: int) -> Picks:
        return chance.integers(self.counts, size=(count, len(self.counts)))

    def keys(self, picks: Picks) -> dict[str, object]:
        """Return the value of each varied key for one candidate."""
        pairs = zip(self.choices.items(), picks.tolist(), strict=True)
        return {key: values[pick] for (key, values), pick in pairs}

    def recipe(self, picks: Picks) -> Recipe | Failure:
        try:
            return self.base.with_keys(self.keys(picks))
        except InputError as error:
            return Failure.of(error)

    def styles(self, picks: Picks) -> Floats:
        """Return appearance features for keys that do not change the cells, such as a twist."""
        traits = [np.zeros((len(picks), 0))]
        for (key, values), pick in zip(self.choices.items(), picks.T, strict=True):
            if key.split(".")[0] in CELL_KEYS:
                continue
            is_range = isinstance(values, NumberRange | RuleRange) or len(values) > MOST_KINDS
            traits.append(pick[:, None] / len(values) if is_range else np.eye(len(values))[pick])
        return np.hstack(traits)


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, str | Path):
        yield Path(str(beside_recipe(value)))
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)


def _default_keys(recipe: Recipe, exhaustive: bool) -> dict[str, object]:
    if not isinstance(recipe.engine, Life):
        if exhaustive:
            raise InputError("an exhaustive search of this engine needs search.vary")
        return {"random_seed": ANY_SEED}
    is_random = (recipe.seed.own_soup or recipe.engine.uses_chance) and not exhaustive
    return {"engine.rule": "life-like"} | ({"random_seed": ANY_SEED} if is_random else {})
