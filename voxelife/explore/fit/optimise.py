"""Search for the boundary, seed and rule that best fit a building."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.explore.fit.scoring import GOOD, Scores, TargetBoard
from voxelife.explore.fit.seeds import corners, correct_seed, guess_seeds
from voxelife.explore.fit.target import Cells
from voxelife.explore.fit.votes import CASES, Vote, majority, tally, vote
from voxelife_exporters.runtime.progress import track

RULES = np.arange(0, 1 << CASES, 2)  # without B0, under which empty space comes alive
# Bit n of a totalistic code is the next state if n cells of the 3×3 block are alive.
CODES = {code & 511 | code >> 1 << 9: code for code in range(0, 1024, 2)}
CORRECTED = "the base, corrected to suit the rule"
CORNER_COST = 2  # cells that a seed must explain for each of its corners
MOST_COST = 0.15  # the largest penalty


@dataclass(frozen=True, eq=False)
class CandidateSeed:
    """A seed on a board, with the rules that have been tried on it."""

    board: TargetBoard
    vote: Vote
    name: str
    seed: Cells
    scores: Scores

    @property
    def score(self) -> float:
        return float(np.nanmax(self.scores))

    @property
    def merit(self) -> float:
        """The score minus a penalty for a complex seed, which might only copy the damage."""
        price = min(CORNER_COST * corners(self.seed) / self.board.target.solid.sum(), MOST_COST)
        return 1.0 if self.score == 1 else self.score - float(price)

    @property
    def rule(self) -> int:
        return int(np.nanargmax(self.scores))

    @property
    def is_exhausted(self) -> bool:
        return not np.isnan(self.scores[RULES]).any()

    @property
    def explains_all(self) -> bool:
        """Whether it grows every cell of the building, and not just by filling the plan."""
        solid = self.board.target.solid
        grown = self.board.grown(self.seed, self.rule, len(solid))
        return bool(grown[solid].all()) and self.board.skill(grown) >= GOOD

    def try_nearby_rules(self, flips: int) -> Self:
        """Try the rules within `flips` bits of the best, and repeat while the score improves."""
        before = -1.0
        while self.score > before:
            before = self.score
            self.board.scores(self.seed, _nearby_rules(self.rule, flips), self.scores)
        return self

    def try_seed(self, name: str, seed: Cells, rules: list[int]) -> Self:
        """Score another seed, starting from `rules`, and return the better candidate."""
        scores = self.board.scores(seed, np.array([*rules, *CODES]))
        other = replace(self, name=name, seed=seed, scores=scores).try_nearby_rules(2)
        return other if other.merit > self.merit else self


def optimise(boards: list[TargetBoard]) -> list[CandidateSeed]:
    """Return the best candidate on each board, and stop at the first exact one."""
    candidates: list[CandidateSeed] = []
    for board in track(boards, "Fitting", len(boards)):
        candidates.append(_best_candidate(board))
        if candidates[-1].score == 1:
            break
    return candidates


def _best_candidate(board: TargetBoard) -> CandidateSeed:
    counts = tally(board.target, wrap=board.wraps)
    voted = vote(counts)
    rules = [voted.rule, majority(counts)]
    best = CandidateSeed(board, voted, "", board.target.solid[0], np.array([-1.0]))
    for name, seed in guess_seeds(board.target).items():
        best = best.try_seed(name, seed, rules)
        if best.score == 1:
            return best
    if board.leniency < 1 and best.explains_all:
        return best  # correcting the seed could only make it reproduce the damage
    for rule in dict.fromkeys([voted.rule, best.rule]):
        seed = correct_seed(board.target, rule, voted.loss, voted.gain, wrap=board.wraps)
        if seed.any() and not np.array_equal(seed, best.seed):
            best = best.try_seed(CORRECTED, seed, [rule, *rules])
    return best


def _nearby_rules(rule: int, flips: int) -> NDArray[np.int64]:
    """Return the rules that differ from `rule` in at most `flips` bits, nearest first."""
    distances = np.bitwise_count(RULES ^ rule)
    order = np.argsort(distances, kind="stable")
    return np.asarray(RULES[order[distances[order] <= flips]])
