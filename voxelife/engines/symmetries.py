"""The rotations and reflections of the square and the hexagonal lattice, in plan."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray


def first_copies(volumes: Sequence[NDArray[Any]], hexagonal: bool) -> NDArray[np.intp]:
    """Return, for each y, x, the lowest flat index among its symmetric copies.

    The symmetries are the turns and mirrors in plan that keep all of the `[z, y, x]` volumes.
    """
    shape = volumes[0].shape[1:]
    firsts = np.arange(shape[0] * shape[1]).reshape(shape)
    sites = np.argwhere(np.any([volume.any(axis=0) for volume in volumes], axis=0))
    own, middle = np.ravel_multi_index(sites.T, shape), sites.mean(axis=0)
    for matrix in lattice_symmetries(hexagonal):
        shift = middle - middle @ matrix
        copies = sites @ matrix + np.rint(shift).astype(int)
        if not np.allclose(shift, np.rint(shift)) or ((copies < 0) | (copies >= shape)).any():
            continue
        copy = np.ravel_multi_index(copies.T, shape)
        layers = (layer.ravel() for volume in volumes for layer in volume)
        if (copy != own).any() and all(np.array_equal(x[own], x[copy]) for x in layers):
            firsts.flat[own] = np.minimum(firsts.flat[own], copy)
    return firsts


@cache
def lattice_symmetries(hexagonal: bool) -> list[NDArray[np.int64]]:
    """Return the matrices for y, x that map the lattice onto itself and keep its distances."""
    metric = np.array([[2, -1], [-1, 2]]) if hexagonal else np.eye(2)
    matrices = (np.reshape(entries, (2, 2)) for entries in product((-1, 0, 1), repeat=4))
    return [one for one in matrices if np.array_equal(one @ metric @ one.T, metric)]
