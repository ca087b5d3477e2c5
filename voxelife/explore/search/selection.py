"""Select a few good and varied candidates from those that meet the limits."""

import numpy as np
from numpy.typing import NDArray

from voxelife.explore.search.objectives import Objective
from voxelife.explore.search.trials import Floats, Trials

METRIC_WEIGHT = 0.5  # of a varied metric's range, relative to a band of the silhouette
SAME = 1e-9
NEAR_COPY = 0.15
SCORE_POWER = 2  # a candidate with half the score must be four times as different


def scores(goals: list[Objective], trials: Trials) -> Floats:
    """Score from 0 to 1, where the best has 1. Each goal's range has the same weight."""
    total = sum((_shares(goal.merits(trials)) for goal in goals), np.zeros(len(trials)))
    return total / total.max() if total.any() else np.ones(len(trials))


def appearances(trials: Trials, varied: list[str], styles: Floats) -> Floats:
    metrics = [METRIC_WEIGHT * _shares(trials.numbers(name)) for name in varied]
    return np.column_stack([trials.appearance, styles, *metrics])


def pick(
    trials: Trials, goals: list[Objective], appearance: Floats, count: int
) -> NDArray[np.intp]:
    """Return up to `count` rows that all look different, best first.

    The best overall and the best at each goal are chosen first. The rest are chosen greedily, by
    their score and their distance from those already chosen.
    """
    score = scores(goals, trials)
    merits = [score, *(_shares(goal.merits(trials)) + 1e-6 * score for goal in goals)]
    champions = [int(merit.argmax()) for merit in merits]
    worth = (score + 0.01) ** SCORE_POWER
    taken: list[int] = []
    gaps = np.full(len(trials), np.inf)
    while len(taken) < count and gaps.max() > SAME:
        row = next((row for row in champions if gaps[row] > NEAR_COPY), None)
        taken.append(int((worth * gaps * (gaps > SAME)).argmax()) if row is None else row)
        gaps = np.minimum(gaps, np.linalg.norm(appearance - appearance[taken[-1]], axis=1))
    return np.array(sorted(taken, key=lambda row: -score[row]), np.intp)


def on_front(goals: list[Objective], trials: Trials) -> NDArray[np.bool_]:
    """Return which candidates are on the Pareto front of the goals."""
    merits = np.nan_to_num(np.column_stack([goal.merits(trials) for goal in goals]), nan=-np.inf)
    beaten = [((merits >= own).all(axis=1) & (merits > own).any(axis=1)).any() for own in merits]
    return ~np.array(beaten)


def _shares(values: Floats) -> Floats:
    """Scale values to the range from 0 to 1. NaN becomes 0."""
    known = values[~np.isnan(values)]
    if len(known) == 0 or np.ptp(known) == 0:
        return np.asarray(~np.isnan(values), float)
    return np.asarray(np.nan_to_num((values - known.min()) / np.ptp(known)))
