"""The symmetry of a stack under vertical mirrors and rotation about the vertical axis."""

import numpy as np

from voxelife.core.connectivity import Numbering, find
from voxelife.core.stack import Stack

# Matrices that transform y, x.
HALF_TURN = [[-1, 0], [0, -1]]
SQUARE = {
    "mirror": [[[1, 0], [0, -1]], [[-1, 0], [0, 1]]],
    "diagonal": [[[0, 1], [1, 0]], [[0, -1], [-1, 0]]],
    "half-turn": [HALF_TURN],
    "quarter-turn": [[[0, 1], [-1, 0]]],
}
SIXTH = np.array([[0, 1], [-1, 1]])
HEXAGONAL = {
    "mirror": [(np.linalg.matrix_power(SIXTH, n) @ [[0, 1], [1, 0]]).tolist() for n in range(6)],
    "half-turn": [HALF_TURN],
    "third-turn": [(SIXTH @ SIXTH).tolist()],
    "sixth-turn": [SIXTH.tolist()],
}
# The name for a stack that has all of these, most symmetric first.
GROUPS = {
    "twelvefold": {"sixth-turn", "mirror"},
    "eightfold": {"quarter-turn", "mirror"},
    "double-mirror": {"half-turn", "mirror"},
    **{
        name: {name}
        for name in ("sixth-turn", "quarter-turn", "third-turn", "mirror", "diagonal", "half-turn")
    },
}
SAMPLE = 20_000  # cells tried first; only a map that keeps them all is tried on the rest


def symmetry_of(stack: Stack) -> tuple[str, float]:
    """Return the name of the exact symmetry, and the largest share of cells that a map keeps."""
    maps = SQUARE if stack.lattice == "square" else HEXAGONAL
    numbering, (_, y, x) = Numbering(stack.shape), stack.cells.T
    keys, centre = numbering.keys(stack.cells), np.array([y.mean(), x.mean()])

    def kept(matrix: list[list[int]], stride: int) -> float:
        z, y, x = stack.cells[::stride].T
        shifts = np.rint(centre - matrix @ centre).astype(int).tolist()
        moved = [
            (a * y + b * x + shift).clip(-1, side)
            for (a, b), shift, side in zip(matrix, shifts, stack.shape[1:], strict=True)
        ]
        share = float((find(keys, numbering.keys(np.array([z, *moved]).T)) >= 0).mean())
        return kept(matrix, 1) if share == 1 and stride > 1 else share

    # A sheet is its own mirror image through its thickness, so only the mirror along it counts.
    rows, columns = np.ptp(y) > 0, np.ptp(x) > 0
    if rows != columns:
        maps = {"mirror": [HALF_TURN]}
    stride = len(stack) // SAMPLE + 1
    shares = {name: max(kept(m, stride) for m in matrices) for name, matrices in maps.items()}
    exact = {name for name, share in shares.items() if share == 1}
    group = next((name for name, needs in GROUPS.items() if needs <= exact), "none")
    return group, max(shares.values())
