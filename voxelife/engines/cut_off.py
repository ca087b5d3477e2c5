"""Tells the user when a mask, envelope, loft or obstacle removes cells that they gave."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.pattern import Pattern

Bound = Callable[[NDArray[np.int64]], NDArray[np.bool_]]  # which of these sites may live

MIN_SOUP_WIDTH_KEPT = 0.75  # as a share of its width


def note_cut(kept: NDArray[np.bool_], by: str, of: str) -> None:
    """Report how many cells are `kept`, unless all are."""
    if not kept.all():
        note(f"{by} keeps only {int(kept.sum()):,} of the {len(kept):,} cells of {of}")


def note_seed_cut(
    pattern: Pattern, cells: NDArray[np.int64], kept: NDArray[np.bool_], by: str
) -> None:
    """Report removed cells of a seed. For a soup, do so only if it is far too wide."""
    is_trimmed_soup = pattern.is_soup and kept.any()
    if not (is_trimmed_soup and _width(cells[kept]) >= MIN_SOUP_WIDTH_KEPT * _width(cells)):
        note_cut(kept, by, "the seed")


def empty_seed_error(cells: NDArray[np.int64], bounds: Mapping[str, Bound]) -> InputError:
    """Return the error for an empty generation 0. It names the bound that took the last cell."""
    for key, bound in bounds.items() if len(cells) else ():
        if not len(cells := cells[bound(cells)]):
            name = key.replace("engine.", "the ")
            return InputError(
                f"{name} removes every cell of the seed; use a seed that reaches into {name}"
            )
    return InputError("the seed has no live cells")


def _width(cells: NDArray[np.int64]) -> int:
    return int(np.ptp(cells, axis=0).max()) + 1
