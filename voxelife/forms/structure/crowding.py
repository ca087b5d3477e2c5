"""Drop bars until no node has more than a given number."""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.truss import Truss
from voxelife.forms.structure.lightening import BATCH, GROWTH, PATCH, REDUNDANT
from voxelife.forms.structure.rigidity import Rigidity
from voxelife.forms.structure.subsets import (
    SPARE,
    independent_rows,
    part_of,
    patches,
    spanning_forest,
)
from voxelife_exporters.runtime.progress import task


def uncrowd(truss: Truss, most: int) -> Truss:
    """Leave at most `most` bars at each node. Redundant bars go first, and no piece falls apart."""
    size, count = PATCH, len(truss.bars)
    with task("Thinning joints"):
        while size < GROWTH * max(count, PATCH):
            spare = _redundant_bars(truss, most, size)
            truss = truss.select(np.delete(np.arange(len(truss.bars)), spare))
            size *= 1 if spare else GROWTH
        while (excess := truss.valences - most).max() > 0:
            if not (spare := _unneeded_bars(truss, excess)):
                raise InputError(
                    f"the truss falls apart with only {most} bars at a node; raise "
                    "structure.max_bars_at_node or form.reach"
                )
            truss = truss.select(np.delete(np.arange(len(truss.bars)), spare))
    return truss


def _merits(truss: Truss, excess: NDArray[np.intp]) -> NDArray[np.float64]:
    """Rate bars for dropping: long ones, and above all those that relieve both their ends."""
    lengths = (truss.lengths / truss.lengths.max()).round(7)  # ties fall alike in any units
    return np.asarray((excess[truss.bars] > 0).sum(axis=1) ** 3 * lengths**2)


def _redundant_bars(truss: Truss, most: int, size: int) -> list[int]:
    """Return bars at crowded nodes that can go together, and leave no new mechanism."""
    excess, spare = truss.valences - most, list[int]()
    is_needed = spanning_forest(truss, np.argsort(_merits(truss, excess), kind="stable"))
    for patch in patches(truss.middles, size):
        merits = (_merits(truss, excess) * ~is_needed)[patch]
        if not (may_go := merits > 0).any():
            continue
        part, bars = part_of(truss, patch, np.unique(truss.bars[patch])), patch[may_go]
        stresses = Rigidity(part).self_stresses(min(len(bars), BATCH) + SPARE)[may_go]
        ends = truss.bars[bars]
        crowded = (excess[ends] > 0).sum(axis=1)

        def still_helps(
            row: int, ends: NDArray[np.intp] = ends, was: NDArray[np.intp] = crowded
        ) -> bool:
            return bool((excess[ends[row]] > 0).sum() == was[row])  # or it is rated again later

        for row in independent_rows(stresses, merits[may_go], REDUNDANT, still_helps):
            excess[ends[row]] -= 1
            spare.append(bars[row])
    return spare


def _unneeded_bars(truss: Truss, excess: NDArray[np.intp]) -> list[int]:
    """Return bars at crowded nodes that can go together, and leave each piece whole."""
    weakest = excess[truss.bars].min(axis=1)  # a node with few bars should keep them
    order, spare = np.lexsort((_merits(truss, excess), weakest)), []
    is_crowded = (excess[truss.bars] > 0).sum(axis=1)
    is_needed = spanning_forest(truss, order[np.argsort(is_crowded[order], kind="stable")])
    for bar in order[::-1]:
        if not is_needed[bar] and excess[truss.bars[bar]].max() > 0:
            excess[truss.bars[bar]] -= 1
            spare.append(bar)
    return spare
