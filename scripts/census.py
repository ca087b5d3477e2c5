"""Find the catalogue's objects: let random soups settle under Life, and count what they leave.

    python scripts/census.py [SOUPS]

rewrites voxelife/engines/patterns/census.csv. Batch n uses random seed n, so the result
is always the same. Most soups are symmetric, since rare objects are far commoner in those.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.core.pattern import Pattern
from voxelife.engines.identification import identify
from voxelife.engines.patterns.catalogue import CENSUS
from voxelife_exporters.runtime.staging import staged

Rows = NDArray[np.uint32]  # [..., y], with a bit for each x
Cells = NDArray[np.uint8 | np.bool_]  # [..., y, x]

SOUPS = 1_260_000
SIZES = range(7, 16)
SYMMETRIES = (
    [],
    [np.fliplr],
    [np.fliplr, np.flipud],
    [np.transpose],
    [np.flip],
    [np.flip, np.rot90],
    [np.fliplr, np.flipud, np.transpose],
)
SIDE = 32  # of each soup's own torus, so that a row is one word
SETTLING = 64  # generations; a soup that needs more is skipped
WATCHING = 30  # generations more, in which an object shows all its phases
MOST_ISLANDS = 10  # a cluster with more is skipped
BATCH = 1000


def step(rows: Rows) -> Rows:
    """Step many tori at once. `rows` is [soup, y], with a bit for each x."""
    west, east = rows << 1 | rows >> SIDE - 1, rows >> 1 | rows << SIDE - 1
    ones, twos = west ^ rows ^ east, west & east | rows & (west ^ east)
    above, below = np.roll(ones, 1, -1), np.roll(ones, -1, -1)
    odd, carry = above ^ ones ^ below, above & below | ones & (above ^ below)
    above, below = np.roll(twos, 1, -1), np.roll(twos, -1, -1)
    pair, four = above ^ twos ^ below, above & below | twos & (above ^ below)
    # A 3×3 block of three gives a live centre, and one of four keeps the centre as it is.
    return odd & (pair ^ carry) & ~four | rows & ~odd & ~(pair ^ carry) & (four ^ pair & carry)


def packed(cells: Cells) -> Rows:
    return np.packbits(cells, axis=-1, bitorder="little").view("<u4")[..., 0]


def unpacked(rows: Rows) -> Cells:
    return np.unpackbits(rows.astype("<u4")[..., None].view(np.uint8), axis=-1, bitorder="little")


def history(rows: Rows, generations: int) -> Rows:
    frames = [rows]
    for _ in range(generations):
        frames.append(step(frames[-1]))
    return np.array(frames)


def soups(batch: int) -> Rows:
    """Return a batch of soups. The size and the symmetry change from batch to batch."""
    size, moves = SIZES[batch % len(SIZES)], SYMMETRIES[batch // len(SIZES) % len(SYMMETRIES)]
    source = np.arange(size * size).reshape(size, size)
    for move in moves:
        source = np.minimum(source, move(source))
    cells = np.random.default_rng(batch).integers(2, size=(BATCH, size * size), dtype=bool)
    margins = ((SIDE - size) // 2, (SIDE - size + 1) // 2)
    return packed(np.pad(cells[:, source], [(0, 0), margins, margins]))


def have_settled(frames: Rows) -> NDArray[np.bool_]:
    """Return whether each soup's population repeats."""
    counts = np.bitwise_count(frames).sum(axis=-1)
    repeats = [(counts[n:] == counts[:-n]).all(axis=0) for n in range(1, WATCHING // 2 + 1)]
    return np.any(repeats, axis=0) & (counts[0] > 0)


def cornered(cells: Cells) -> bytes:
    """Move the cells to the top left, so that copies of a cluster are studied once."""
    y, x = cells.nonzero()
    moved = np.zeros((SIDE, SIDE), bool)
    moved[y - y.min(initial=SIDE), x - x.min(initial=SIDE)] = True
    return packed(moved).tobytes()


def clusters(cells: Cells, trace: Cells) -> Iterator[bytes]:
    """Yield each group of cells that can affect each other, unless it touches the edge."""
    labels, _ = ndimage.label(ndimage.maximum_filter(trace, 2), np.ones((3, 3)))
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if all(side.start > 0 and side.stop < SIDE for side in box):
            yield cornered(cells & (labels == label))


def halves(rows: Rows) -> tuple[Rows, ...] | None:
    """Split a cluster into two independent parts. Give () if it has none, None if too large."""
    whole = history(rows, 2)
    if (whole[2] != rows).any():
        whole = history(rows, WATCHING)
    labels, count = ndimage.label(unpacked(np.bitwise_or.reduce(whole)), np.ones((3, 3)))
    if count > MOST_ISLANDS:
        return None
    choices = np.arange(2, 2**count, 2)[:, None, None]  # bit n chooses island n
    masks = packed((choices >> labels & 1).astype(bool))
    for now, later in pairwise(whole):
        apart = (step(now & masks) == later & masks) & (step(now & ~masks) == later & ~masks)
        masks = masks[apart.all(axis=1)]
    return (rows & masks[0], rows & ~masks[0]) if len(masks) else ()


@cache
def apgcodes(cluster: bytes) -> tuple[str, ...]:
    """Return the code of each object in a cluster."""
    rows = np.roll(np.frombuffer(cluster, "<u4"), 4) << 4  # clear of the seam
    parts = halves(rows)
    if parts != ():
        return tuple(code for part in parts or () for code in apgcodes(cornered(unpacked(part))))
    found = identify(Pattern.from_array(unpacked(rows)), generations=WATCHING)
    return (found.apgcode,) if found.apgcode and found.generation == 0 else ()


@cache
def left_behind(cells: bytes, trace: bytes) -> frozenset[str]:
    """Return the objects of a settled soup. It is cached, since many soups end alike."""
    found = clusters(*(unpacked(np.frombuffer(rows, "<u4")) for rows in (cells, trace)))
    return frozenset(code for cluster in found for code in apgcodes(cluster))


def census(count: int) -> Counter[str]:
    """Count how many of `count` soups leave each object behind."""
    sightings = Counter[str]()
    for batch in range(count // BATCH):
        rows = soups(batch)
        for _ in range(SETTLING):
            rows = step(rows)
        frames = history(rows[rows.any(axis=1)], WATCHING)
        frames = frames[:, have_settled(frames)]
        for cells, trace in zip(frames[0], np.bitwise_or.reduce(frames), strict=True):
            sightings.update(left_behind(cells.tobytes(), trace.tobytes()))
    return sightings


if __name__ == "__main__":
    sightings = census(int(sys.argv[1]) if sys.argv[1:] else SOUPS)
    ranked = sorted(sightings.items(), key=lambda item: (-item[1], item[0]))
    with staged(CENSUS) as temporary:
        lines = ["apgcode,soups", *(f"{code},{count}" for code, count in ranked)]
        temporary.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
    print(f"{len(ranked)} objects")
