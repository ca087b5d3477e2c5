"""Random numbers that share the symmetry of the seed, the region and the field."""

import numpy as np
from numpy.typing import NDArray

STREAM = 1  # keeps these numbers apart from a soup's, which has the same random_seed


class SymmetricNoise:
    """A source of random bytes, equal at the sites that a symmetry maps onto each other."""

    def __init__(self, random_seed: int, first_copies: NDArray[np.intp]) -> None:
        self._generator = np.random.default_rng([STREAM, random_seed])
        self._first_copies = first_copies

    def draw(self, *layers: int) -> NDArray[np.uint8]:
        """Return a byte for each site of a plan, or of this many layers."""
        numbers = self._generator.integers(0, 256, (*layers, self._first_copies.size), np.uint8)
        return numbers.take(self._first_copies, axis=-1)

    def with_copies(self, plan: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return the flagged sites of a plan, and all their symmetric copies."""
        flagged = np.zeros(plan.size, bool)
        flagged[self._first_copies[plan]] = True
        return flagged[self._first_copies]
