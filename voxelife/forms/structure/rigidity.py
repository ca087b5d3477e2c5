"""Find mechanisms: ways that a pin-jointed truss can move with no bar changing length.

They are the null space of the rigidity matrix R, which maps node displacements to bar extensions.
Counting bars cannot find them, since a redundant bar in one place does not hold a node in another.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.forms.structure.assembly import factorise

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import SuperLU

# An eigenvalue of RᵀR below this is zero: the bars stretch by under a millionth of the movement.
# R holds only directions, so this is the same at any scale.
ZERO = 1e-12
STILL = 1e-5  # a node that moves less than this in a random mechanism takes no part in it
FILTERINGS = 3
BALANCED = 1e-8  # bar forces of about 1 that leave less than this on the nodes are in equilibrium
SLENDER = 100  # a truss that is this many times as long as its shortest bar may bend below ZERO
SOFT_MOTIONS = 8, 32, 128  # counts to try in turn, until fewer are found
NOISE = 1e-9  # a stretch of this share of the movement may be rounding error


@dataclass(frozen=True, eq=False)
class Rigidity:
    truss: Truss

    @cached_property
    def mechanisms(self) -> int:
        """The number of mechanisms: the degrees of freedom minus the rank of R.

        By Sylvester's law of inertia, RᵀR − ZERO has a negative pivot for each zero eigenvalue.
        """
        slack = int((self._factorise_shifted(-ZERO).U.diagonal() < 0).sum())
        if not slack:
            return 0
        stretches = np.linalg.svd(self._stretches(self._bends), compute_uv=False)
        return slack - int((stretches**2 < ZERO).sum())

    @cached_property
    def loose(self) -> NDArray[np.bool_]:
        """Which nodes some mechanism moves."""
        loose = np.zeros(len(self.truss.nodes), bool)
        if self.mechanisms:
            movements = self.motions(8).reshape(-1, 3 * 8)
            loose[~self.truss.held] = np.abs(movements).max(axis=1) > STILL
        return loose

    def motions(self, count: int) -> NDArray[np.float64]:
        """Return random mechanisms, (freedoms, count), by projecting noise onto the null space."""
        motions = np.random.default_rng(0).normal(size=(self._matrix.shape[1], count))
        for _ in range(FILTERINGS):
            motions = ZERO * self._regularised.solve(motions)
        if self._bends.size:
            shares = np.linalg.lstsq(self._stretches(self._bends), self._stretches(motions))[0]
            motions -= self._bends @ shares
        return motions

    def self_stresses(self, count: int) -> NDArray[np.float64]:
        """Return random bar forces in equilibrium with no load, shape (bars, count).

        Only a redundant bar can carry such a force.
        """
        random = np.random.default_rng(0)
        forces: NDArray[np.float64] = random.normal(size=(len(self.truss.bars), count))
        for _ in range(FILTERINGS):
            unbalanced = np.asarray(self._matrix.T @ forces)
            if np.linalg.norm(unbalanced, axis=0).max() < BALANCED:
                break
            forces -= self._stretches(self._regularised.solve(unbalanced))
        return forces

    def stretching(self, bars: NDArray[np.intp]) -> "csr_array[np.float64]":
        """Return the rows of R for these bars, which need not be in the truss."""
        from scipy.sparse import csr_array

        nodes = self.truss.nodes
        along = nodes[bars[:, 1]] - nodes[bars[:, 0]]
        along /= np.linalg.norm(along, axis=1, keepdims=True)
        columns = (3 * bars[:, :, None] + np.arange(3)).ravel()
        entries = np.hstack([-along, along]).ravel(), (np.arange(len(bars)).repeat(6), columns)
        rows = csr_array(entries, shape=(len(bars), nodes.size))
        return rows[:, np.flatnonzero(~self.truss.held.repeat(3))]

    def _stretches(self, motions: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(self._matrix @ motions)

    @cached_property
    def _matrix(self) -> "csr_array[np.float64]":
        return self.stretching(self.truss.bars)

    @cached_property
    def _bends(self) -> NDArray[np.float64]:
        """The softest motions that are not mechanisms, as orthonormal columns.

        A tall mast's tip moves far while its bars barely stretch, but its bars also barely rotate.
        A mechanism rotates bars a million times as far as it stretches them.
        """
        from scipy.linalg import eigh

        truss = self.truss
        if np.ptp(truss.nodes, axis=0).max() < SLENDER * truss.lengths.min():
            return np.empty((self._matrix.shape[1], 0))
        for count in SOFT_MOTIONS:
            if (soft := self._soft_motions(count)).shape[1] < count:
                break
        moves = np.zeros((len(truss.nodes), 3, soft.shape[1]))
        moves[~truss.held] = soft.reshape(len(soft) // 3, 3, soft.shape[1])
        turns = np.vstack(np.subtract(*moves[truss.bars.T]))
        stretches = self._stretches(soft)
        least = ZERO * turns.T @ turns + NOISE**2 * np.eye(soft.shape[1])
        ratios, mixes = eigh(stretches.T @ stretches, least)
        return np.linalg.qr(soft @ mixes[:, ratios > 1])[0]

    def _soft_motions(self, count: int) -> NDArray[np.float64]:
        """Return up to `count` orthonormal motions that stretch the bars only slightly."""
        forces = np.random.default_rng(0).normal(size=(len(self.truss.bars), count))
        # Forces in bars do no work in a mechanism, so these loads excite no mechanism.
        motions = np.asarray(self._matrix.T @ forces)
        for _ in range(FILTERINGS):
            motions = ZERO * self._regularised.solve(motions)
        directions, sizes, _ = np.linalg.svd(motions, full_matrices=False)
        return directions[:, sizes > NOISE]

    @cached_property
    def _regularised(self) -> "SuperLU[np.float64]":
        return self._factorise_shifted(ZERO)

    def _factorise_shifted(self, shift: float) -> "SuperLU[np.float64]":
        from scipy.sparse import eye_array

        square = self._matrix.T @ self._matrix
        return factorise((square + shift * eye_array(square.shape[0])).tocsc())
