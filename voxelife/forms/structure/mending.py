"""Apply the changes that `Structure` asks for, in the order of `docs/structure.md`."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.forms.structure.assembly import require_solvable
from voxelife.forms.structure.clearing import ClearVolumes
from voxelife.forms.structure.crowding import uncrowd
from voxelife.forms.structure.feet import find_supports
from voxelife.forms.structure.lightening import bars_to_keep, size_tubes
from voxelife.forms.structure.options import Structure
from voxelife.forms.structure.sockets import make_room
from voxelife.forms.structure.stiffening import Bracing, stiffen, untangle
from voxelife.forms.structure.subsets import part_of
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife_exporters.model import MILLIMETRES, Units


class Mended(NamedTuple):
    truss: Truss  # with its supports and tubes
    cells: NDArray[np.intp]  # the cell at each node; those in a clear volume have none
    changes: dict[str, float]  # how many bars each step changed


def mend_truss(
    truss: Truss,
    node_radii: NDArray[np.float64],
    structure: Structure,
    transform: GridTransform,
    units: Units,
) -> Mended:
    """Mend a truss that has a node for each cell. `node_radii` give new bars their size.

    Sizing comes last, so the other steps leave room for the widest tube.
    """
    require_solvable(truss)
    volumes = ClearVolumes.of(truss, structure, transform, units) if structure.clear else None
    nodes, (truss, cells, changes) = truss.nodes, _thinned(truss, structure, volumes)
    if isinstance(structure.feet, tuple):  # they number the nodes that are left
        truss = replace(truss, ends=find_supports(transform, nodes, structure.feet, cells))
    if structure.connectors:
        before, truss = truss, make_room(truss, structure, units)
        changes["bars_untangled"] += len(before.bars) - len(truss.bars)
    if structure.stiffen:
        is_blocked = partial(_is_blocked, transform, volumes)
        bracing = Bracing(structure.min_angle, structure.max_bars_at_node, is_blocked)
        before, truss = truss, stiffen(truss, node_radii[cells], bracing)
        truss = make_room(truss, structure, units) if structure.connectors else truss
        changes["bars_added"] = len(truss.bars) - len(before.bars)
    metres, tubes = MILLIMETRES[units] / 1000, np.array(structure.tubes)
    if len(tubes):
        truss = truss.in_tubes(tubes[[-1] * len(truss.bars)])
    if structure.prune:
        before, truss = truss, truss.select(bars_to_keep(truss.scaled(metres), structure))
        changes["bars_pruned"] = len(before.bars) - len(truss.bars)
    if len(tubes) > 1:
        truss = truss.in_tubes(tubes[size_tubes(truss.scaled(metres), structure, tubes * metres)])
    return Mended(truss, cells, changes)


def _is_blocked(
    transform: GridTransform, volumes: ClearVolumes | None, ends: Points, radii: Points
) -> NDArray[np.bool_]:
    """Return which new bars would leave the user's surface, or enter a clear volume."""
    leaves = ~transform.holds_bars(ends)
    return leaves | volumes.entered_by(ends, radii) if volumes else leaves


def _thinned(whole: Truss, structure: Structure, volumes: ClearVolumes | None) -> Mended:
    """Drop the bars that are in a clear volume, that clash, or that crowd a node."""
    truss, cells, changes = whole, np.arange(len(whole.nodes)), dict[str, float]()
    if volumes:
        truss = volumes.without_stubs(volumes.cleared(whole), whole)
        changes["bars_cleared"] = len(whole.bars) - len(truss.bars)
    if structure.untangle or structure.connectors:
        before, truss = truss, untangle(truss, structure.min_angle) if structure.untangle else truss
        changes["bars_untangled"] = len(before.bars) - len(truss.bars)
    if structure.max_bars_at_node:
        # A kit drops bars that cross in any case, so they must not use up the limit.
        before, truss = truss, untangle(truss, 0) if structure.connectors else truss
        truss = uncrowd(truss, structure.max_bars_at_node)
        changes["bars_thinned"] = len(before.bars) - len(truss.bars)
    if volumes:
        before, truss = truss, volumes.without_stubs(truss, whole)
        changes["bars_cleared"] += len(before.bars) - len(truss.bars)
        cells = np.unique(truss.bars)
        truss = part_of(truss, np.arange(len(truss.bars)), cells)
    return Mended(truss, cells, changes)
