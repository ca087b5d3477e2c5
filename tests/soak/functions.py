"""Rules and fields as Python functions. Each is a `partial`, whose repr shows all of it."""

import math
from functools import partial

import numpy as np


def rule(dice):
    """One that counts its neighbours, or one that weighs them and so has no symmetry."""
    weights = [[1, 1, 1], [1, 0, 1], [1, 1, 1]]
    if dice.chance(0.5):
        weights = [[dice.pick(0, 1, 1, 2) * weight for weight in row] for row in weights]
    births = sorted({dice.pick(2, 3), dice.whole(0, 8)})
    survivals = [count for count in range(9) if dice.chance(0.4)]
    return partial(_lives, weights=weights, births=births, survivals=survivals)


def _lives(block, weights, births, survivals):
    return (block * weights).sum() in (survivals if block[1, 1] else births)


def field(dice, values):
    """One that takes arrays, one that takes only numbers, or a constant. It spans `values`."""
    function = dice.pick(_waves, _waves, _stripes, _stripes, _constant)
    return partial(function, period=dice.length(0.5, 30), low=min(values), high=max(values))


def _waves(x, y, z, period, low, high):
    share = (np.sin((x + z) / period) * np.cos(y / period) + 1) / 2
    return np.clip(low + (high - low) * share, low, high)


def _stripes(x, y, z, period, low, high):
    return high if math.sin((x - y + z) / period) > 0 else low


def _constant(x, y, z, period, low, high):
    return high
