"""The marching cubes table, in which corners that are inside always join.

Samples that touch by a corner are therefore one body, and outside samples connect only through
faces, exactly as the pieces and voids of cells are counted. scripts/marching_table.py derives it.
"""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Corner = tuple[int, ...]

CORNERS: list[Corner] = list(product((0, 1), repeat=3))  # bit i of a case is CORNERS[i]
EDGES = [(axis, *lower) for axis in range(3) for lower in CORNERS if not lower[axis]]
MAX_CUBE_TRIANGLES = 6
# Each line has a case, then its triangles. A triangle is three hexadecimal indices into EDGES.
TABLE_FILE = Path(__file__).with_suffix(".txt")


@cache
def triangle_table() -> tuple[NDArray[np.uint8], NDArray[np.int8]]:
    """Return each case's number of triangles, and the edges that their corners lie on.

    The second has shape (256, MAX_CUBE_TRIANGLES, 3, 4): an edge is its axis and its lower end.
    """
    cases = [line.split()[1:] for line in TABLE_FILE.read_text("ascii").splitlines()]
    digits = "".join("".join(case).ljust(3 * MAX_CUBE_TRIANGLES, "0") for case in cases)
    edges = np.array(EDGES, np.int8)[[int(digit, 16) for digit in digits]]
    return np.array(list(map(len, cases)), np.uint8), edges.reshape(256, -1, 3, 4)


def cases_of(inside: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the case of every cube in each brick. Each axis is one shorter than in `inside`."""
    rows = inside[..., :-1] + inside[..., 1:] * np.uint8(2)
    squares = rows[:, :, :-1] + rows[:, :, 1:] * np.uint8(4)
    return squares[:, :-1] + squares[:, 1:] * np.uint8(16)
