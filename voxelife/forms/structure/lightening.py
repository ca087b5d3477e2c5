"""Make a truss lighter: remove lightly loaded bars, and choose the lightest adequate tubes."""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.forms.structure.frame import LoadedFrame, calm_cases
from voxelife.forms.structure.options import Structure
from voxelife.forms.structure.resistance import utilisation
from voxelife.forms.structure.rigidity import Rigidity
from voxelife.forms.structure.sections import Floats, Sections
from voxelife.forms.structure.stability import UNSTABLE
from voxelife.forms.structure.subsets import (
    SPARE,
    independent_rows,
    part_of,
    patches,
    spanning_forest,
)
from voxelife_exporters.runtime.progress import task

BATCH = 256  # the most bars dropped from a patch between one analysis and the next
# A large truss is pruned in patches of PATCH bars. When a round removes at most the share FEW of
# a batch, the patches grow by GROWTH, until one covers the whole truss.
PATCH, GROWTH, FEW = 2560, 4, 0.125
# A bar's redundancy runs from 0, if removing it makes a mechanism, to 1. Removing one with less
# than this would leave something very near a mechanism.
REDUNDANT = 0.05
ROUNDING = 1 + 1e-9
MAX_FAILURES = 12  # batches that had to be put back, before pruning stops


def bars_to_keep(truss: Truss, structure: Structure) -> NDArray[np.intp]:
    """Return the bars to keep. An idle bar goes unless that adds a mechanism, piece or overload."""
    kept, needed = np.arange(len(truss.bars)), np.zeros(len(truss.bars), bool)
    batch, failures, size = len(kept) // 10 + 1, 0, PATCH
    with task("Pruning") as advance:
        frame, rigidity = LoadedFrame.of(truss, structure), Rigidity(truss)
        ceiling = max(1.0, np.nan_to_num(frame.utilisation).max() * ROUNDING)
        while failures < MAX_FAILURES and size < GROWTH * max(len(needed), PATCH):
            current = rigidity.truss
            dropped = _removable_bars(current, frame, structure.idle, needed[kept], batch, size)
            advance(1)
            if not dropped:
                size *= GROWTH
                continue
            lighter = truss.select(np.delete(kept, dropped))
            tried, slack = LoadedFrame.of(lighter, structure), Rigidity(lighter)
            if slack.mechanisms > rigidity.mechanisms or (tried.utilisation > ceiling).any():
                needed[kept[dropped]] = len(dropped) == 1
                batch, failures = max(len(dropped) // 2, 1), failures + 1
            else:
                kept, frame, rigidity = np.delete(kept, dropped), tried, slack
                if len(needed) > PATCH and len(dropped) <= FEW * batch:
                    size *= GROWTH
    return kept


def _removable_bars(
    truss: Truss, frame: LoadedFrame, idle: float, needed: NDArray[np.bool_], most: int, size: int
) -> list[int]:
    """Return idle bars that can be removed together: the most idle and redundant of each patch."""
    forces = np.abs(frame.force)
    shares = (forces / (np.nan_to_num(forces).max() or 1)).round(7)
    needed = needed | spanning_forest(truss, np.argsort(-shares, kind="stable"))
    may_go, merits = (shares < idle) & ~needed, 1 / (shares + idle / 4)
    found = [patch for patch in patches(truss.middles, size) if may_go[patch].any()]
    spare = []
    for patch in found:
        # A bar that is redundant in its patch is also redundant in the whole truss.
        part = part_of(truss, patch, np.unique(truss.bars[patch]))
        stresses = Rigidity(part).self_stresses(min(-(-most // len(found)), BATCH) + SPARE)
        bars, stresses = patch[may_go[patch]], stresses[may_go[patch]]
        spare += [bars[row] for row in independent_rows(stresses, merits[bars], REDUNDANT)]
    return spare[:most]


def size_tubes(truss: Truss, structure: Structure, tubes: Floats) -> NDArray[np.intp]:
    """Return each bar's index into `tubes`, which holds diameters and walls, lightest first.

    Bars only ever move up the list, so this ends. If the heaviest tube throughout would carry the
    load, so does the result.
    """
    choice, heaviest = np.zeros(len(truss.bars), np.intp), len(tubes) - 1

    def loaded(choice: NDArray[np.intp]) -> LoadedFrame:
        return LoadedFrame.of(truss.in_tubes(tubes[choice]), structure)

    with task("Sizing tubes") as advance:
        feasible = not (loaded(choice + heaviest).utilisation > 1).any()
        while (over := (frame := loaded(choice)).utilisation > 1).any():
            better = np.where(over, _lightest(truss, structure, frame, tubes, choice), choice)
            if (better == choice).all() and frame.critical_factor < UNSTABLE:
                better += over & (choice < heaviest)  # those strained by global buckling
            if (better == choice).all():
                # No tube helps the overloaded bars themselves, so others must relieve them.
                relief = _nearest(truss, over, choice < heaviest)
                if not (feasible and relief.any()):
                    break
                better += relief
            choice = better
            advance(1)
    return choice


def _lightest(
    truss: Truss, structure: Structure, frame: LoadedFrame, tubes: Floats, least: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Return each bar's first adequate tube from `least` up, or else the least overloaded."""
    material, lengths = structure.properties, structure.effective_length * truss.lengths
    sections = (Sections(diameter / 2, diameter / 2 - wall) for diameter, wall in tubes[..., None])
    forces = frame.design_forces, calm_cases(frame.cases)
    used = np.maximum([utilisation(material, s, lengths, *forces) for s in sections], 1)
    used[np.arange(len(tubes))[:, None] < least] = np.inf
    return np.asarray(used.argmin(axis=0))


def _nearest(truss: Truss, bars: NDArray[np.bool_], among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the bars of `among` that are the fewest joints away from `bars`."""
    while not (bars & among).any():
        wider = np.asarray(np.isin(truss.bars, truss.bars[bars]).any(axis=1))
        if (wider == bars).all():
            break
        bars = wider
    return bars & among
