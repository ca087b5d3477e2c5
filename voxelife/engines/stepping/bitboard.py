"""Live cells packed 64 to a word. Only words that hold a cell are kept, wherever they lie."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Box
from voxelife_exporters.model.mesh import SLAB, slabs

Keys = NDArray[np.int64]
Words = NDArray[np.uint64]

ROW = 1 << 32  # from a word's key to that of the word below it
MIDDLE = 1 << 31  # the column of the word that starts at x = 0
ONE, LAST, FULL = np.uint64(1), np.uint64(63), np.uint64(2**64 - 1)


@dataclass(frozen=True, eq=False)
class Bitboard:
    """An unbounded board. Each word is 64 cells of a row, with the leftmost in its lowest bit."""

    keys: Keys  # y * ROW + x // 64 + MIDDLE, ascending, which is reading order
    words: Words  # never 0

    @classmethod
    def from_cells(cls, cells: NDArray[np.int64]) -> Self:
        """Pack `(n, 2)` positions, given as y, x."""
        if len(cells) > SLAB:  # a slab at a time stays in the processor's cache
            parts = [cls.from_cells(cells[rows]) for rows in slabs(len(cells))]
            keys, words = zip(*((part.keys, part.words) for part in parts), strict=True)
            return cls.from_words(np.concatenate(keys), np.concatenate(words))
        y, x = cells.T
        return cls.from_words(y * ROW + (x >> 6) + MIDDLE, ONE << (x & 63).astype(np.uint64))

    @classmethod
    def from_words(cls, keys: Keys, words: Words) -> Self:
        """Sort words by key, and merge those that share a key."""
        if (keys[1:] < keys[:-1]).any():
            order = keys.argsort(kind="stable")
            keys, words = keys[order], words[order]
        starts = _firsts(keys).nonzero()[0]
        return cls.occupied(keys[starts], np.bitwise_or.reduceat(words, starts))

    @classmethod
    def occupied(cls, keys: Keys, words: Words) -> Self:
        """Keep those of the sorted words that hold a cell."""
        kept = words.nonzero()
        return cls(keys[kept], words[kept])

    @property
    def population(self) -> int:
        return int(np.bitwise_count(self.words).sum())

    @property
    def cells(self) -> NDArray[np.int64]:
        """`(n, 2)` positions as y, x, in reading order."""
        octets = self.words.astype("<u8", copy=False).view(np.uint8)
        places = np.unpackbits(octets, bitorder="little").view(bool).nonzero()[0]
        y, x = corners(self.keys)
        firsts = np.stack([y, x - 64 * np.arange(len(x))], axis=1)
        cells = firsts.take(places >> 6, axis=0)
        cells[:, 1] += places
        return cells

    @property
    def box(self) -> Box:
        """The bounding box of the live cells."""
        if len(self.keys) == 0:
            return Box(0, 0, 0, 0)
        y, x = corners(self.keys)
        first, last = int(x.min()), int(x.max())
        leftmost = int(np.bitwise_or.reduce(self.words[x == first]))
        rightmost = int(np.bitwise_or.reduce(self.words[x == last]))
        left = first + (leftmost & -leftmost).bit_length() - 1
        return Box(int(y[0]), left, int(y[-1] - y[0]) + 1, last + rightmost.bit_length() - left)

    def holds(self, cells: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Return which of the `(n, 2)` y, x positions are alive."""
        y, x = cells.T
        words = self._words_at(y * ROW + (x >> 6) + MIDDLE)
        return np.asarray(words >> (x & 63).astype(np.uint64) & ONE, bool)

    def union(self, other: "Bitboard") -> Self:
        if len(other.keys) == 0:
            return self
        keys, words = (self.keys, other.keys), (self.words, other.words)
        return self.from_words(np.concatenate(keys), np.concatenate(words))

    def without(self, other: "Bitboard") -> Self:
        return self.occupied(self.keys, self.words & ~other._words_at(self.keys))

    def within(self, box: Box) -> Self:
        """Return only the cells in `box`."""
        y, x = corners(self.keys)
        columns = bits_from(box.left - x) & ~bits_from(box.left + box.width - x)
        rows = (y >= box.top) & (y < box.top + box.height)
        return self.occupied(self.keys, self.words & columns * rows)

    def neighbourhoods(self) -> tuple[Keys, tuple[Words, Words, Words]]:
        """Return the keys of all words that touch a live cell, and their cells' neighbourhoods.

        Those are three `(3, n)` arrays: the west, middle and east columns, each
        as the rows above, level and below.
        """
        keys, words = self.keys, self.words
        beside = keys[(words & ONE).nonzero()] - 1, keys[(words >> LAST).nonzero()] + 1
        level = np.concatenate([keys, *beside])
        near = np.concatenate([level - ROW, level, level + ROW])
        near.sort(kind="stable")  # merges the sorted runs
        near = near[_firsts(near)]

        middle = np.zeros((3, len(near)), np.uint64)
        for row, seen_from in zip(middle, (keys + ROW, keys, keys - ROW), strict=True):
            row[near.searchsorted(seen_from)] = words
        # A word with a cell at its end has its true neighbour next to it in `near`.
        west, east = middle << ONE, middle >> ONE
        west.ravel()[1:] |= middle.ravel()[:-1] >> LAST
        east.ravel()[:-1] |= middle.ravel()[1:] << LAST
        return near, (west, middle, east)

    def _words_at(self, keys: Keys) -> Words:
        if len(self.keys) == 0:
            return np.zeros(len(keys), np.uint64)
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        words: Words = self.words[places] * (self.keys[places] == keys)
        return words


EMPTY = Bitboard(np.empty(0, np.int64), np.empty(0, np.uint64))


def corners(keys: Keys) -> tuple[Keys, Keys]:
    """Return the y and x of each word's first cell."""
    return keys >> 32, ((keys & (ROW - 1)) - MIDDLE) << 6


def _firsts(keys: Keys) -> NDArray[np.bool_]:
    """Return which of the sorted keys differ from the one before."""
    firsts = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=firsts[1:])
    return firsts


def bits_from(start: Keys) -> Words:
    """Return words with every bit from `start` upward set. NumPy shifts by 64 or more to 0."""
    return FULL << np.maximum(start, 0).astype(np.uint64)
