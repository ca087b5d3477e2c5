"""Relax a skin of quads, so that steps become slopes and thin strands keep their width."""

import numpy as np

from voxelife.forms.cage.bridges import Flags
from voxelife.forms.cage.skin import Skin
from voxelife.geometry.meshes.half_edges import Floats, dots, unit

ROUNDS = 12
RATE = 0.6  # the share of the way to the middle of its quads that a vertex goes in a round
SPREAD = 4  # rings of quads over which a push is averaged
MOST_DENT = 0.25  # how far one quad may sink below its depth
MOST_WARP = 0.35  # beyond this, a quad soon folds along a diagonal
ALTERNATE = np.array([1.0, -1, 1, -1])
MOST_SHIFT = 0.45  # along each axis; under half a cell, no quad can reach a cell's centre
SAFE_SHARE = 0.25  # of that way: enough to part two vertices, and too little to fold a quad


def safe_shifts(skin: Skin, level: Flags) -> Floats:
    """Return small shifts that only part the vertices that lie on one corner."""
    shifts = SAFE_SHARE * _toward_middles(skin, skin.corners(np.zeros_like(skin.points)))
    shifts[level, 0] = 0
    return shifts


def relaxed_shifts(skin: Skin, depths: Floats, level: Flags) -> Floats:
    """Return shifts that smooth the skin. Vertices that are `level` keep their height.

    Smoothing shrinks it, so it is also pushed back out, until the quads are on average `depths`
    from the centres of their cells. Bumps then sink and hollows fill, but strands keep their width.
    """
    shifts, is_free = np.zeros_like(skin.points), np.asarray(~level[skin.quads].all(axis=1))
    for _ in range(ROUNDS):
        shifts += RATE * _toward_middles(skin, skin.corners(shifts) * is_free[:, None, None])
        shifts[level, 0] = 0
        corners = skin.corners(shifts)
        normals = unit(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
        lacks = (depths - dots(corners.mean(axis=1), normals)) * is_free
        pushes = lacks
        for _ in range(SPREAD):
            pushes = skin.at_vertices(pushes[:, None, None])[skin.quads, 0].mean(axis=1)
        pushes = np.maximum(pushes, lacks - MOST_DENT)
        shifts += skin.at_vertices((2 * pushes[:, None] * normals)[:, None])
        shifts += skin.at_vertices(_toward_parallelograms(skin.corners(shifts)))
        shifts = shifts.clip(-MOST_SHIFT, MOST_SHIFT)
    shifts[level, 0] = 0
    return shifts


def _toward_parallelograms(corners: Floats) -> Floats:
    """Return moves that bring the middles of each quad's diagonals to within `MOST_WARP`."""
    gaps = np.einsum("c,qca->qa", ALTERNATE, corners) / 2
    excess = (np.linalg.norm(gaps, axis=1, keepdims=True) - MOST_WARP).clip(0) * unit(gaps)
    return np.asarray(-ALTERNATE[:, None] * excess[:, None])


def _toward_middles(skin: Skin, corners: Floats) -> Floats:
    return skin.at_vertices(corners.mean(axis=1, keepdims=True) - corners)
