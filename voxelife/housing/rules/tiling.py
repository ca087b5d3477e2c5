"""Divide a floor into flats, with a beam search that keeps to the rule's cells and to the mix."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from operator import add, itemgetter
from typing import Any, NamedTuple

import numpy as np

BEAM = 24  # partial layouts that are kept
RECENT = 40  # cells; layouts that differ only in earlier corridors count as the same


class CandidateFlat(NamedTuple):
    """A flat that could be built."""

    cells: tuple[int, ...]
    spur: tuple[int, ...]  # the cells of the dead end that its door needs
    cost: float


class MixPrices:
    """Prices each flat size by how far one more would move the counts from their shares."""

    def __init__(self, shares: Mapping[int, float], weight: float) -> None:
        self.index = {size: n for n, size in enumerate(shares)}
        moves = np.eye(len(shares)) - list(shares.values())
        # The cost is the squared error of the counts. A size with no share is last, and is free.
        self.products = np.pad(weight * moves @ moves.T, (0, 1))

    def start_floor(self, sizes: Iterable[int], copies: int) -> None:
        """Set the prices after flats of these `sizes`, for a plan that `copies` floors share."""
        counts = np.bincount(
            [self.index.get(x, len(self.index)) for x in sizes], None, len(self.products)
        )
        self.rises = (2 * copies * self.products).tolist()
        self.prices = tuple(
            (2 * counts @ self.products + copies * self.products.diagonal()).tolist()
        )


def tile(
    options: Iterable[CandidateFlat],
    order: list[int],
    waste: Mapping[int, float],
    spur_costs: Mapping[int, float],
    mix: MixPrices,
) -> list[CandidateFlat]:
    """Return the cheapest set of `options` found, and update the prices of `mix`.

    The cells are decided in `order`. One that is in no flat costs its `waste`.
    """
    place = {cell: n for n, cell in enumerate(order)}
    starting = defaultdict(list)
    for option in options:
        bits = [place[cell] for cell in option.cells]
        spur = [(1 << place[cell], spur_costs[cell]) for cell in option.spur]
        flat, hall = sum(1 << bit for bit in bits), sum(bit for bit, _ in spur)
        size = mix.index.get(len(bits), -1)
        starting[min(bits)].append((flat, hall, flat | hall, spur, size, option))
    # Each is a cost, the bits of the flats and of the corridors, the prices, and a linked list.
    layouts: list[tuple[float, int, int, tuple[float, ...], Any]] = [(0, 0, 0, mix.prices, None)]
    for n, cell in enumerate(order):
        onward, lost = [], waste[cell]
        for layout in layouts:
            cost, flats, halls, prices, chosen = layout
            if flats >> n & 1:
                onward.append(layout)
                continue
            onward.append((cost + lost, flats, halls, prices, chosen))
            for flat, hall, both, spur, size, option in starting[n]:
                if not (flats & both or halls & flat):
                    total = cost + option.cost + prices[size]
                    total += sum(price for bit, price in spur if not halls & bit)
                    after = tuple(map(add, prices, mix.rises[size]))
                    onward.append((total, flats | flat, halls | hall, after, (option, chosen)))
        onward.sort(key=itemgetter(0))
        best: dict[tuple[int, int], Any] = {}
        for layout in onward:
            best.setdefault((layout[1] >> n + 1, layout[2] >> max(n - RECENT, 0)), layout)
            if len(best) == BEAM:
                break
        layouts = list(best.values())
    *_, mix.prices, chosen = layouts[0]
    found = []
    while chosen:
        option, chosen = chosen
        found.append(option)
    return found
