"""MAP-Elites: keep the best candidate of each niche, and breed new ones from those.

A second archive keeps near misses, so that the search can move towards narrow limits.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.explore.batch.choices import Choices, NumberRange, RuleRange
from voxelife.explore.search.archive import Archive, Candidate
from voxelife.explore.search.objectives import Limit, Objective, meets_limits, total_miss
from voxelife.explore.search.screening import Screener
from voxelife.explore.search.space import SearchSpace
from voxelife.explore.search.trials import Floats, Picks, Trials
from voxelife_exporters.runtime.progress import task

ROUND_SIZE = 50  # candidates a round; fixed, so that the number of workers changes nothing
RANDOM_START = 0.15  # the share of the budget that is spent at random first
FROM_MET, FROM_NEAR = 0.8, 0.15  # shares of a round from each archive; the rest are random
FLIPS = 1.5  # counts of a rule that change in a child, on average
CHANGE_RATE = 0.3  # the chance that a key with unordered values changes
STRIDE = 0.1  # a mutation's sigma, as a share of the range


@dataclass(frozen=True, eq=False)
class Genes:
    """Encodes picks as numbers for Gaussian mutation: one per key, or one per bit of a rule."""

    worth: Picks  # [gene, key]: the place value, which one step of the gene adds to the key's pick
    levels: NDArray[np.int64]
    sigma: Floats
    ordered: NDArray[np.bool_]

    @classmethod
    def of(cls, space: SearchSpace) -> Self:
        genes = [
            (np.eye(len(space.choices), dtype=np.int64)[index] * worth, *rest)
            for index, (key, values) in enumerate(space.choices.items())
            for worth, *rest in _genes(key, values)
        ]
        return cls(*map(np.array, zip(*genes, strict=True)))

    def encode(self, picks: Picks) -> Floats:
        own = picks[:, self.worth.argmax(axis=1)]
        return np.asarray(own // self.worth.max(axis=1) % self.levels, float)

    def decode(self, solutions: Floats) -> Picks:
        genes = np.rint(solutions).astype(np.int64)
        within = np.where(self.ordered, genes.clip(0, self.levels - 1), genes % self.levels)
        return np.asarray(within @ self.worth)


class Population:
    """An archive of candidates, and the mutation that breeds from it."""

    def __init__(self, genes: Genes, traits: Floats, chance: np.random.Generator) -> None:
        self.genes, self.archive = genes, Archive(traits)
        self.choice, self.noise = map(np.random.default_rng, chance.integers(2**31, size=2))

    def add(self, picks: Picks, fitness: Floats, traits: Floats) -> None:
        for candidate in map(Candidate, self.genes.encode(picks), fitness, traits):
            self.archive.add(candidate)

    def children(self) -> Picks:
        """Mutate random elites. Make more than a round needs, since some were already tried."""
        sigma = self.genes.sigma
        steps = self.noise.normal(scale=sigma, size=(4 * ROUND_SIZE, len(sigma)))
        parents = [elite.genes for elite in self.archive.elites.values()]
        if not parents:
            return self.genes.decode(steps[:0])
        return self.genes.decode(self.choice.choice(parents, len(steps)) + steps)


def breed(
    screener: Screener, limits: list[Limit], goals: list[Objective], varied: list[str], budget: int
) -> Trials:
    """Try `budget` distinct candidates. The budget must be smaller than the search space."""
    space, seen = screener.space, set[tuple[int, ...]]()
    chance = np.random.default_rng(space.base.random_seed)
    names = (*(aim.name for aim in limits), *(aim.name for aim in goals), *varied)

    def unseen(picks: Picks, most: int) -> list[tuple[int, ...]]:
        new = [key for key in dict.fromkeys(map(tuple, picks.tolist())) if key not in seen][:most]
        seen.update(new)
        return new

    def fill_at_random(offspring: list[tuple[int, ...]], size: int) -> Picks:
        while len(offspring) < size:
            offspring += unseen(space.sample(chance, max(size, 1000)), size - len(offspring))
        return np.array(offspring, np.int64)

    with task("Searching", budget) as advance:
        first_count = min(budget, max(ROUND_SIZE, int(RANDOM_START * budget)))
        rounds = [screener.trials(fill_at_random([], first_count), names, advance)]
        scales = [_spread(goal.merits(rounds[0])) for goal in goals]
        genes = Genes.of(space)
        met, near = (Population(genes, _traits(rounds[0], varied), chance) for _ in range(2))
        while size := min(ROUND_SIZE, budget - len(seen)):
            last = rounds[-1][rounds[-1].grew]
            meets, traits = meets_limits(limits, last), _traits(last, varied)
            met.add(last.picks[meets], _fitness(goals, scales, last)[meets], traits[meets])
            near.add(last.picks[~meets], -total_miss(limits, last)[~meets], traits[~meets])
            new = unseen(met.children(), min(int(FROM_MET * size), 8 * len(met.archive.elites)))
            new += unseen(near.children(), int((FROM_MET + FROM_NEAR) * size) - len(new))
            rounds.append(screener.trials(fill_at_random(new, size), names, advance))
    return Trials.joined(rounds)


def _genes(key: str, values: Choices) -> list[tuple[int, int, float, bool]]:
    """Return each of a key's genes: its place value, levels, sigma and whether it is ordered."""
    if isinstance(values, RuleRange) and values.free:
        sigma = _sigma_for(min(CHANGE_RATE, FLIPS / len(values.free)))
        return [(1 << place, 2, sigma, False) for place in range(len(values.free))]
    if isinstance(values, NumberRange) and key != "random_seed":
        return [(1, len(values), max(_sigma_for(CHANGE_RATE), STRIDE * len(values)), True)]
    return [(1, len(values), _sigma_for(CHANGE_RATE), False)]


def _sigma_for(chance: float) -> float:
    """Return the sigma of noise that changes a rounded integer with probability `chance`."""
    return 0.5 / NormalDist().inv_cdf(1 - chance / 2)


def _traits(trials: Trials, varied: list[str]) -> Floats:
    return np.nan_to_num(np.column_stack([trials.numbers(name) for name in varied]))


def _spread(merits: Floats) -> float:
    known = merits[~np.isnan(merits)]
    return float(known.std()) or 1.0 if len(known) else 1.0


def _fitness(goals: list[Objective], scales: list[float], trials: Trials) -> NDArray[Any]:
    parts = (goal.merits(trials) / scale for goal, scale in zip(goals, scales, strict=True))
    return np.nan_to_num(sum(parts, np.zeros(len(trials))), nan=-1e9)
