"""Merge the lines that run side by side into strands."""

import numpy as np

from voxelife.core.connectivity import components
from voxelife.forms.sinews.network import Network, cheapest_joins, least_of
from voxelife.forms.sinews.tension import relax
from voxelife.geometry.placement.transform import grid_to_xyz
from voxelife_exporters.runtime.progress import track

ROUNDS = 4
PASSES = 6  # of relaxing, in each round
MERGES = 4  # in each round; each at most halves the nodes
NEIGHBOURS = 7  # the nearest nodes that a node may merge with, and itself


def bundle(network: Network, spacing: float) -> Network:
    """Return a network of few strands, which are about `spacing` cells apart or more."""
    for done in track(range(ROUNDS), "Bundling strands", ROUNDS):
        network = relax(network, network.strengths, PASSES, np.zeros(len(network), bool))
        network = merge_within(network, spacing)
        if done:
            network = _strongest_links(network)
    return network


def merge_within(network: Network, spacing: float) -> Network:
    """Merge the nodes of each layer into groups that are about `spacing` cells apart or more."""
    for _ in range(MERGES):
        network = _merge_nearest(network, spacing)
    return network


def _merge_nearest(network: Network, spacing: float) -> Network:
    """Merge the nodes of a layer that are each other's nearest, and closer than `spacing`."""
    from scipy.spatial import KDTree

    stack = network.stack
    places, box = grid_to_xyz(network.points, stack) * [1, 1, 2 * spacing], np.zeros(3)
    if stack.wrap_axis == 2:
        box[0] = stack.shape[2]
        places[:, 0] = places[:, 0] % box[0] % box[0]  # a tiny negative number needs it twice
    tree = KDTree(places, balanced_tree=False, boxsize=box)
    found = tree.query(places, NEIGHBOURS, distance_upper_bound=spacing * 0.9993)
    distances, others = map(np.asarray, found)
    # Those as far as the last one found are left out, since some of their equals were not found.
    is_near = distances < distances[:, -1:] - 1e-6
    is_near |= distances < 1e-6
    pairs = np.column_stack([np.nonzero(is_near)[0], others[is_near]])
    is_pair = pairs[:, 0] != pairs[:, 1]
    pairs, distances = pairs[is_pair], distances[is_near][is_pair]
    is_best = least_of(pairs, distances + 0.05 * network.noise(pairs)).all(axis=1)
    return network.merged(components(len(network), *pairs[is_best | (distances < 0.3001)].T))


def _strongest_links(network: Network) -> Network:
    """Keep each node's strongest link upward and downward, and those that keep a piece whole."""
    links, count = network.links, len(network)
    costs = 0.5 * network.noise(links) - network.strengths
    kept = least_of(links + np.array([0, count]), costs).any(axis=1)
    kept |= cheapest_joins(components(count, *links[kept].T), links, costs)
    return network.with_links(kept)
