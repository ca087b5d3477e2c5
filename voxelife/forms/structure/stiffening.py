"""Remove bars that clash, and add bars until a truss is rigid."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.forms.structure.clashes import angles_at_joints, crossings, keeps_clear, too_tight
from voxelife.forms.structure.rigidity import Rigidity
from voxelife.forms.structure.sections import Floats
from voxelife.forms.structure.subsets import (
    SPARE,
    independent_rows,
    part_of,
    patches,
    spanning_forest,
)
from voxelife_exporters.model.mesh import bounding_box
from voxelife_exporters.runtime.progress import task

BATCH = 192  # bars added between two counts of the mechanisms
# How many neighbours of a loose node are tried, and whether the bar must keep clear of the others.
ATTEMPTS = ((20, True), (80, True), (80, False))
# A large truss is stiffened in patches of PATCH nodes, then in larger ones, and then whole.
PATCH, GROWTH = 250, 4
USEFUL = 1e-9  # the least mean square stretch, in random mechanisms, of a bar worth adding
IN_LINE = 1.0  # degrees; no bar is ever laid along another


class Bracing(NamedTuple):
    """What a new bar must respect."""

    min_angle: float | None  # None lets it clash with other bars
    most_at_node: int | None
    is_blocked: Callable[[Floats, Floats], NDArray[np.bool_]]  # from ends and radii

    def allows(self, truss: Truss, bar: NDArray[np.intp], radius: float) -> bool:
        if self.most_at_node and truss.valences[bar].max() >= self.most_at_node:
            return False
        # A radius below zero lets tubes overlap.
        rule = (radius, self.min_angle) if self.min_angle else (-truss.radii.max(), IN_LINE)
        if not keeps_clear(truss, bar, *rule):
            return False
        ends, radii = truss.nodes[bar][None], np.array([radius])
        return not self.is_blocked(ends, radii)[0]


def untangle(truss: Truss, min_angle: float) -> Truss:
    """Remove the longer of any two bars that clash, unless that would disconnect a piece."""
    joined, _, angles = angles_at_joints(truss)
    pairs = np.vstack([crossings(truss)[0], joined[too_tight(angles, min_angle)]])
    return without_clashes(truss, pairs)


def without_clashes(truss: Truss, pairs: NDArray[np.intp]) -> Truss:
    """Remove the longer bar of each pair that can be spared. A bar may be paired with itself."""
    # Of equal bars, the one that starts nearer the middle stays, so that bracing comes out
    # symmetric. Rounding lets them tie, whatever the units.
    reaches = np.linalg.norm(truss.nodes - truss.nodes.mean(axis=0), axis=1)[truss.bars]
    ranks = np.array([reaches.max(axis=1), reaches.min(axis=1), truss.lengths])
    order = np.lexsort((ranks / truss.lengths.max()).round(7))
    is_blocked = np.isin(np.arange(len(order)), pairs[pairs[:, 0] == pairs[:, 1]])
    kept = spanning_forest(truss, order[np.argsort(is_blocked[order], kind="stable")])
    rivals: list[list[int]] = [[] for _ in order]
    for one, other in pairs.tolist():
        rivals[one].append(other)
        rivals[other].append(one)
    for bar in order[~is_blocked[order]]:
        kept[bar] |= not kept[rivals[bar]].any()
    return truss.select(kept)


def stiffen(truss: Truss, node_radii: NDArray[np.float64], bracing: Bracing) -> Truss:
    """Add a bar for each mechanism that one can stop. Short bars that do not clash go first."""
    everywhere, size = np.ones(len(truss.nodes), bool), PATCH
    with task("Stiffening", Rigidity(truss).mechanisms) as advance:
        while GROWTH * size < len(truss.nodes):
            for patch in patches(truss.nodes, size):
                truss = _stiffen_patch(truss, patch, node_radii, bracing, advance)
            size *= GROWTH
        for neighbours, clear in ATTEMPTS:
            rules = bracing if clear else bracing._replace(min_angle=None)
            truss = _stiffen_nodes(truss, everywhere, node_radii, neighbours, rules, advance)
    return truss


def _stiffen_patch(
    truss: Truss,
    patch: NDArray[np.intp],
    node_radii: NDArray[np.float64],
    bracing: Bracing,
    advance: Callable[[int], object],
) -> Truss:
    """Add bars between the nodes of `patch`, against mechanisms that move only those nodes."""
    room = node_radii.max() + truss.radii.max()
    low, high = bounding_box(truss.nodes[patch])
    ends = truss.nodes[truss.bars.T]
    apart = (ends < low - room).all(axis=0) | (ends > high + room).all(axis=0)
    near = np.flatnonzero(~apart.any(axis=1))
    nodes = np.union1d(patch, truss.bars[near])
    part, within = part_of(truss, near, nodes), np.isin(nodes, patch)
    part = replace(part, ends=np.where(within, part.end_numbers, 1))
    part = _stiffen_nodes(part, within, node_radii[nodes], ATTEMPTS[0][0], bracing, advance)
    return truss.with_bars(nodes[part.bars[len(near) :]], part.radii[len(near) :])


def _stiffen_nodes(
    truss: Truss,
    within: NDArray[np.bool_],
    node_radii: NDArray[np.float64],
    neighbours: int,
    bracing: Bracing,
    advance: Callable[[int], object],
) -> Truss:
    """Add batches of bars between the nodes `within`, while they remove mechanisms."""
    rigidity, refused = Rigidity(truss), set[tuple[int, int]]()
    while rigidity.mechanisms:
        bars = _candidates(rigidity.truss, rigidity.loose, neighbours)
        bars = bars[within[bars].all(axis=1)]
        braced = Rigidity(_add_batch(rigidity, bars, node_radii, bracing, refused))
        if braced.mechanisms >= rigidity.mechanisms:
            break
        advance(rigidity.mechanisms - braced.mechanisms)
        rigidity = braced
    return rigidity.truss


def _add_batch(
    rigidity: Rigidity,
    bars: NDArray[np.intp],
    node_radii: NDArray[np.float64],
    bracing: Bracing,
    refused: set[tuple[int, int]],
) -> Truss:
    """Return the truss with one batch of `bars` added. Add those that clash to `refused`."""
    truss = rigidity.truss
    bars = bars[[(start, end) not in refused for start, end in bars.tolist()]]
    radii = node_radii[bars].mean(axis=1)

    def fits(row: int) -> bool:
        if not (clear := bracing.allows(truss, bars[row], radii[row])):
            refused.add((bars[row, 0], bars[row, 1]))
        return clear

    motions = rigidity.motions(min(rigidity.mechanisms, BATCH) + SPARE)
    lengths = np.linalg.norm(truss.nodes[bars[:, 0]] - truss.nodes[bars[:, 1]], axis=1)
    stretches = np.asarray(rigidity.stretching(bars) @ motions)
    for row in independent_rows(stretches, lengths**-6, USEFUL, fits):
        truss = truss.with_bars(bars[[row]], radii[[row]])
    return truss


def _candidates(truss: Truss, loose: NDArray[np.bool_], neighbours: int) -> NDArray[np.intp]:
    """Return possible bars from each loose node to its nearest nodes, and nearest fixed ones."""
    from scipy.spatial import KDTree

    count, starts, found = len(loose), np.flatnonzero(loose), []
    # As in `untangle`, ties must fall the same way in any units.
    points = (truss.nodes / np.ptp(truss.nodes)).round(7)
    for among, most in (np.arange(count), neighbours), (np.flatnonzero(~loose), neighbours // 5):
        ranks = list(range(1, min(most, len(among)) + 1))
        ends = among[KDTree(points[among]).query(points[starts], ranks)[1]]
        found.append(np.column_stack([starts.repeat(len(ranks)), ends.ravel()]))
    keys = np.setdiff1d(np.sort(np.vstack(found)) @ [count, 1], np.sort(truss.bars) @ [count, 1])
    bars = np.column_stack(np.divmod(keys, count))
    return np.asarray(bars[bars[:, 0] != bars[:, 1]])
