"""Give bars of nearly one length the same length, by making their sockets a little shallower."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.fabrication.kit.hubs import HubType
from voxelife.forms.structure.sections import Floats

GIVE = 0.05  # the share of its depth that a socket may lose
ROUND = 10  # steps of the cut list in a round length: by default, a millimetre


def with_shared_lengths(truss: Truss, types: list[HubType]) -> list[HubType]:
    """Return the hubs with the bottoms of their sockets raised, so that the bars need fewer marks.

    The mouths stay where they are, so no new parts collide. All copies of a hub stay alike, so a
    mark keeps its length if one of its sockets holds another mark in another copy.
    """
    rows = truss.marks.bars - 1
    longest, shortest = np.zeros(rows.max() + 1), np.full(rows.max() + 1, np.inf)
    np.maximum.at(longest, rows, truss.cut_lengths)
    np.minimum.at(shortest, rows, truss.cut_lengths)
    spare = np.full(len(longest), np.inf)
    for kind in types:
        held = rows[kind.ends // 2]
        gives = 2 * GIVE * kind.hub.depths * (held == held[0]).all(axis=0)
        np.minimum.at(spare, held, np.broadcast_to(gives, held.shape))
    targets, is_moved = _targets(truss, spare)
    rises = is_moved * ((longest + shortest) / 2 - targets) / 2
    raised = []
    for kind in types:
        hub, rise = kind.hub, rises[rows[kind.ends[0] // 2]]
        hub = replace(hub, setbacks=hub.setbacks + rise, depths=hub.depths - rise)
        raised.append(replace(kind, hub=hub))
    return raised


def _targets(truss: Truss, spare: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Return each mark's new length, at most `spare` shorter, and whether that is a change."""
    cuts, step = truss.cut_list(), truss.precision
    sections = np.column_stack([cuts["diameter"], cuts.get("wall", cuts["diameter"])]).tolist()
    steps = np.rint(cuts["length"] / step).astype(np.int64)
    rooms = np.floor(spare / step - 0.5)  # a bar may be half a step longer than its mark
    targets = steps.copy()
    for row, room in enumerate(rooms):  # by section, and then from the shortest up
        if row and sections[row] == sections[row - 1] and steps[row] - targets[row - 1] <= room:
            targets[row] = targets[row - 1]
        elif room >= 1.5 * ROUND and steps[row] > ROUND:
            targets[row] -= steps[row] % ROUND
    return np.asarray(targets * step, float), targets != steps
