"""The lines of descent of a stack: between cells, or between organisms if it has a family tree."""

from dataclasses import replace

import numpy as np

from voxelife.core.stack import Stack
from voxelife.forms.contacts import cell_pairs
from voxelife.forms.sinews.network import Network


def cell_descent(stack: Stack) -> Network:
    """Link each cell to those that it touches in the next layer."""
    links = cell_pairs(stack, [step for step in stack.contacts() if step[0] > 0])
    points = stack.cells.astype(float)
    return Network(stack, np.arange(len(stack)), points, links, np.ones(len(links)))


def family_descent(stack: Stack) -> Network:
    """Give each organism a node in each of its layers, and link the first of them to its parent.

    The result is a tree. Cells of no organism get no links.
    """
    layers, owners = stack.shape[0], stack.cell_owners.astype(np.int64)
    strays = -1 - np.arange(len(stack))
    keys = np.where(owners > 0, owners * layers + stack.cells[:, 0], strays)
    keys, groups = np.unique(keys, return_inverse=True)
    network = cell_descent(stack).merged(groups)

    children = np.flatnonzero(keys >= 0)
    sought, layer = np.divmod(keys[children], layers)
    found = [np.empty((0, 2), np.intp)]
    while len(children):  # the latest node of the organism itself, or else of an ancestor
        before = np.searchsorted(keys, sought * layers + layer) - 1
        is_found = (before >= 0) & (keys[before] // layers == sought)
        found.append(np.column_stack([before, children])[is_found])
        sought = stack.parents_of(sought).astype(np.int64)
        left = ~is_found & (sought > 0)
        children, sought, layer = children[left], sought[left], layer[left]
    links = np.concatenate(found)
    return replace(network, links=links, strengths=np.ones(len(links)))
