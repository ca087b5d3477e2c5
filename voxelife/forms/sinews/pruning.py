"""Remove a network's dead ends, but keep the shortest paths that hold each piece together."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife.forms.contacts import cell_pairs, forward_steps
from voxelife.forms.sinews.network import EQUAL, Links, Mask, Network, Values, cheapest_joins
from voxelife.forms.wrapped_axis import wrap_steps
from voxelife.geometry.placement.transform import grid_to_xyz

HANGING = 0.2  # of the layers; a longer hanging end stays, as it may carry a part of the top
TWIG = 0.03  # of a limb's load; a branch that carries less is a twig
SIDEWAYS = 2.0  # what a step within a layer costs, as a multiple of its length


def prune(network: Network, shortest: int) -> Network:
    """Drop the dead ends, rising or hanging, of fewer than `shortest` links."""
    first, last = network.ends
    kept = _long_lines(network.links, np.ones(len(network), bool), last, shortest)
    downward = network.links[kept[network.links].all(axis=1), ::-1]
    kept = _long_lines(downward, kept, first, min(shortest, int(HANGING * network.stack.shape[0])))
    pieces = np.empty(len(network), int)
    pieces[network.node_of] = network.stack.cell_pieces
    # A piece that stood on the ground must still stand there.
    kept |= first & np.isin(pieces, pieces[kept]) & ~np.isin(pieces, pieces[kept & first])
    network = network.with_links(kept[network.links[:, 0]] & kept[network.links[:, 1]])
    ties = _ties(network, kept)
    kept[ties] = True
    links = np.vstack([network.links, ties])
    return replace(network, links=links, strengths=np.ones(len(links))).select(kept)


def without_light_twigs(network: Network, loads: Values) -> Network:
    """Drop the light branches that leave a heavy limb, which would nearly hide them."""
    heaviest = np.zeros(len(network))
    np.maximum.at(heaviest, network.links, loads[:, None])
    is_light = loads < TWIG * heaviest[network.links[:, 0]]
    parts = components(len(network), *network.links[~is_light].T)
    joints = parts[network.links[is_light]]
    is_twig = np.bincount(joints.ravel(), minlength=parts.max() + 1) == 1
    is_twig[joints[:, 0]] = is_twig[parts[np.logical_or(*network.ends)]] = False
    return network.select(~is_twig[parts])


def _long_lines(links: Links, nodes: Mask, is_end: Mask, shortest: int) -> Mask:
    """Return the `nodes` on lines that reach an end or run for `shortest` links, or the longest."""
    from scipy.sparse import csr_array

    count = len(nodes)
    parents_of = csr_array((np.ones(len(links), bool), links.T[::-1]), shape=(count, count))
    children = np.diff(parents_of.tocsc().indptr) + is_end
    tips = np.flatnonzero(nodes & (children == 0))
    peeled: list[NDArray[np.intp]] = []
    kept, left = nodes.copy(), int(nodes.sum())
    while len(peeled) < shortest and 0 < len(tips) < left:
        peeled.append(tips)
        kept[tips], left = False, left - len(tips)
        parents, lost = np.unique(parents_of[tips].indices, return_counts=True)
        children[parents] -= lost
        tips = parents[children[parents] == 0]
    # The tips that are left belong to long lines, which grow back to their full length.
    regrown = np.zeros(count)
    regrown[tips] = 1
    for nodes_of_round in reversed(peeled):
        regrown[nodes_of_round] = np.asarray(parents_of[nodes_of_round] @ regrown) > 0
    return np.asarray(kept | (regrown > 0))


def _ties(network: Network, kept: Mask) -> Links:
    """Return the links of the shortest paths, through touching cells, that join the kept nodes."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    stack, count = network.stack, len(network)
    pieces = components(count, *network.links.T)
    if np.ptp(pieces[kept]) == 0:
        return np.empty((0, 2), np.intp)
    one, other = network.node_of[cell_pairs(stack, forward_steps(stack)).T]
    is_useful = pieces[one] != pieces[other]
    pairs = np.column_stack(np.divmod(np.unique((one * count + other)[is_useful]), count))
    steps = wrap_steps(network.points[pairs[:, 1]] - network.points[pairs[:, 0]], stack)
    lengths = np.linalg.norm(grid_to_xyz(steps, stack), axis=1) + 0.1 * network.noise(pairs)
    lengths[steps[:, 0] == 0] *= SIDEWAYS
    graph = csr_array((lengths, pairs.T), shape=(count, count))
    distances, _, nearest = dijkstra(
        graph, False, np.flatnonzero(kept), return_predecessors=True, min_only=True
    )
    is_reached = nearest[pairs[:, 0]] >= 0
    pairs, lengths = pairs[is_reached], lengths[is_reached]
    ends = distances[pairs]
    chosen = cheapest_joins(pieces[nearest.clip(0)], pairs, ends.sum(axis=1) + lengths)

    # Follow every shortest path back from where two pieces meet.
    is_shortest = np.abs(np.ptp(ends, axis=1) - lengths) < EQUAL
    farther = np.where(ends[:, 0] > ends[:, 1], *pairs.T)
    on_path = np.zeros(count, bool)
    while not on_path[pairs[chosen]].all():
        on_path[pairs[chosen]] = True
        chosen |= is_shortest & on_path[farther]
    return np.asarray(pairs[chosen])
