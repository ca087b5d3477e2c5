"""How much each link of a network carries."""

import numpy as np

from voxelife.forms.sinews.network import Network, Values, least_of

RING_LOAD = 40  # layers of its own cells that a strand of a ring counts as carrying
WIDE = 300  # nodes in a layer; past this, factorising takes far longer than iterating


def link_loads(network: Network, on_top: float) -> Values:
    """Return the number of cells that each link carries. A top cell counts `on_top` times more.

    Weight flows to the lowest nodes of each piece, as a current does through equal wires.
    """
    from scipy.sparse import csc_array, diags_array
    from scipy.sparse.linalg import cg, spsolve

    links, count = network.links, len(network)
    if network.stack.wrap_axis == 0:
        shares = 2 * network.masses / network.degrees.clip(1)
        return np.asarray(RING_LOAD * shares[links].mean(axis=1))
    weights = network.masses * (1 + on_top * network.ends[1])
    is_foot = least_of(network.pieces, network.points[:, 0])
    wires = csc_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(count, count))
    system = csc_array(diags_array(network.degrees + is_foot) - wires - wires.T)
    layers = network.stack.shape[0]
    if count / layers > max(WIDE, layers / 2):  # a tall network needs too many iterations
        potentials = cg(system, weights, rtol=1e-11, M=diags_array(1 / system.diagonal()))[0]
    else:
        potentials = spsolve(system, weights, permc_spec="MMD_AT_PLUS_A")
    return np.asarray(np.ptp(potentials[links], axis=1) + 1)


def node_loads(network: Network, loads: Values, passes: int) -> Values:
    """Return the greatest load on each node's links, blurred along the strands."""
    greatest = np.ones(len(network))
    np.maximum.at(greatest, network.links, loads[:, None])
    return np.exp(blur(network, np.log(greatest), loads, passes))


def blur(network: Network, values: Values, weights: Values, passes: int) -> Values:
    """Move each node's value halfway to the weighted mean of its neighbours', `passes` times."""
    totals = network.around(weights)
    for _ in range(passes):
        sums = network.around(weights * values[network.links].mean(axis=1))
        values = np.divide(sums, totals, out=values.copy(), where=totals > 0)
    return values
