"""Buckling of the whole truss, in which its nodes sway (EN 1993-1-1, 5.2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from voxelife.core.truss import Truss
from voxelife.forms.structure.assembly import Assembly
from voxelife.forms.structure.sections import Floats
from voxelife_exporters.runtime.progress import track

# Critical load factors. From STIFF up, sway is ignored. Below UNSTABLE, amplified forces
# no longer describe it, so the truss fails.
STIFF, UNSTABLE = 10, 3
# A bar is taken as straight between its nodes. That makes a swaying post 12 / π² too strong.
BOWING = 12 / np.pi**2


@dataclass(frozen=True, eq=False)
class Stability:
    critical_factors: Floats  # of each combination; infinite where it is `STIFF` or more
    utilisation: Floats  # of each bar: 1 in the most strained, if the factor is `UNSTABLE`

    @classmethod
    def of(cls, truss: Truss, assembly: Assembly, compression: Floats) -> Self:
        """Analyse buckling. `compression` is (combinations, bars), and negative for tension."""
        factors, used = np.full(len(compression), np.inf), np.zeros(len(truss.bars))
        # Most trusses are stiff even with every bar at its worst at once, which takes one solve.
        if _first_mode(truss, assembly, compression.max(axis=0).clip(0))[0] >= STIFF:
            return cls(factors, used)
        for combination, forces in enumerate(track(compression, "Checking buckling", len(factors))):
            factor, mode = _first_mode(truss, assembly, forces)
            if factor < STIFF:
                ends = mode[truss.bars].reshape(-1, 12)
                energies = np.einsum("bi,bij,bj->b", ends, assembly.stiffnesses, ends).clip(0)
                factors[combination] = factor
                used = np.maximum(used, UNSTABLE / factor * np.sqrt(energies / energies.max()))
        return cls(factors, used)

    @property
    def amplification(self) -> Floats:
        """The factor by which sway multiplies the forces of each combination."""
        return np.asarray(1 / (1 - 1 / self.critical_factors.clip(UNSTABLE)))


def _first_mode(truss: Truss, assembly: Assembly, compression: Floats) -> tuple[float, Floats]:
    """Return the load factor at which the truss buckles under these forces, and the mode shape."""
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import LinearOperator, eigsh

    e = truss.directions
    across = np.eye(3) - e[:, :, None] * e[:, None]
    softening = (BOWING * compression / truss.lengths)[:, None, None] * across
    blocks = np.block([[softening, -softening], [-softening, softening]])
    geometric = assembly.assemble(blocks, freedoms_per_node=3)
    mode = np.zeros(6 * len(truss.nodes))
    if not (geometric.count_nonzero() and (compression > 0).any()):
        return np.inf, mode.reshape(-1, 6)
    # Adding K / STIFF shifts the eigenvalues, so that the tolerance also suits those near zero.
    (value,), vectors = eigsh(
        csc_array(geometric + assembly.matrix / STIFF),
        k=1,
        M=assembly.matrix,
        Minv=LinearOperator(geometric.shape, assembly.factors.solve, dtype=np.float64),
        which="LA",
        v0=np.random.default_rng(0).normal(size=len(assembly.free)),
        ncv=min(8, len(assembly.free)),
        tol=1e-4,
    )
    mode[assembly.free], inverse = vectors[:, 0], float(value) - 1 / STIFF
    return 1 / inverse if inverse > 0 else np.inf, mode.reshape(-1, 6)
