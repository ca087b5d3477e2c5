"""Keep strands on the wall of a vessel. Tension alone pulls them off it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from voxelife.forms.sinews.network import Network, Values
from voxelife.forms.sinews.tension import relax

ROUNDS, PASSES = 8, 2  # of moving nodes to the wall, and of smoothing before each move
PROUD = 0.4  # of its radius, by which a strand's middle lies outside the wall's inner face
PROBE, MOST_MOVE = 0.2, 1.5  # cells


def onto_wall(
    network: Network, loads: Values, radii: Values, depths: Callable[[Values], Values]
) -> Network:
    """Move each node within its layer to the wall, by Newton's method.

    `depths` gives the signed distance of grid points into the hollow, or NaN where they are free.
    """
    held, probes = network.degrees <= 1, PROBE * np.eye(3)[1:]
    for _ in range(ROUNDS):
        network = relax(network, np.sqrt(loads), PASSES, held)
        points = network.points.copy()
        here = depths(points)
        slopes = np.column_stack([depths(points + probe) - here for probe in probes]) / PROBE
        steps = (here + PROUD * radii) / (slopes**2).sum(axis=1).clip(1e-30)
        moves = np.nan_to_num(-steps[:, None] * slopes)
        lengths = np.linalg.norm(moves, axis=1, keepdims=True)
        points[:, 1:] += moves * MOST_MOVE / lengths.clip(MOST_MOVE)
        network = replace(network, points=points)
    return network
