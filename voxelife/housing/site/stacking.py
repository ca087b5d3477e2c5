"""The outlines of flats: which are simple, and which stand on one of the same plan."""

import numpy as np

from voxelife.housing.site.grid import Mask
from voxelife.housing.site.uses import Numbers, Use, Uses

MOST_CORNERS = 6  # a rectangle or an L


def simple_flats(flats: Numbers) -> Mask:
    """Return, by number, whether each flat is a rectangle or an L."""
    padded = np.pad(flats, [(0, 0), (1, 1), (1, 1)])
    ring = [padded[:, :-1, :-1], padded[:, :-1, 1:], padded[:, 1:, 1:], padded[:, 1:, :-1]]
    corners = np.zeros(flats.max() + 1, int)
    for n in range(4):
        own, left, opposite, right = ring[n:] + ring[:n]
        is_corner = ((own == left) == (own == right)) & ((own != left) | (own != opposite))
        corners += np.bincount(own[is_corner], minlength=len(corners))
    return (corners > 0) & (corners <= MOST_CORNERS)


def stacked_flats(flats: Numbers) -> Mask:
    """Return, by number, whether each flat stands exactly on another."""
    sizes = np.bincount(flats.ravel())
    is_upper = flats[1:] > 0
    pairs = flats[1:][is_upper].astype(np.int64) * len(sizes) + flats[:-1][is_upper]
    pairs, shared = np.unique(pairs, return_counts=True)
    upper, lower = np.divmod(pairs, len(sizes))
    stacked = np.zeros(len(sizes), bool)
    stacked[upper[(lower > 0) & (shared == sizes[upper]) & (shared == sizes[lower])]] = True
    return stacked


def stacked_share(flats: Numbers, uses: Uses, pinned: Mask | None = None) -> float | None:
    """Return the share of the flats that are simple and stacked, or None if none could be.

    Flats on the ground or over a shop do not count, and nor do `pinned` ones or those over them.
    """
    is_free = uses[:-1] == Use.SHOP
    if pinned is not None:
        is_free |= pinned[:-1] | pinned[1:]
    upper = np.setdiff1d(flats[1:], np.append(flats[1:][is_free], 0))
    return float((simple_flats(flats) & stacked_flats(flats))[upper].mean()) if len(upper) else None
