"""Metrics that describe a stack, computed from its cells alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.stack import Stack
from voxelife.core.wording import counted
from voxelife.engines.measures.outline import layer_sizes
from voxelife.engines.measures.symmetry import symmetry_of


@dataclass(frozen=True)
class Measures:
    """Metrics of a stack, defined in docs/measures.md. Shares run from 0 to 1."""

    pieces_by_face: int
    pieces_by_edge: int
    pieces_by_corner: int
    largest_share: float
    continuity: float
    porosity: float
    variety: float
    symmetry: str
    symmetry_score: float
    dies_at: int | None
    repeats_from: int | None
    period: int | None
    generation: int | None  # if the stack is one moment, not a history

    @classmethod
    @checks_types
    def of(cls, stack: Stack) -> Self:
        if len(stack) == 0:
            raise InputError("the stack has no live cells to measure")
        by_face = np.bincount(stack.label_pieces("face"))
        first, top = int(stack.cells[0, 0]), int(stack.cells[-1, 0])
        z = stack.cells[:, 0]
        supported = replace(stack, wrap_axis=None).neighbours((-1, 0, 0)) >= 0
        # A 3D engine's layers all show one generation.
        moment = len(stack.generations) > 1 and not np.ptp(stack.generations)
        dies = top < stack.shape[0] - 1 and not moment
        symmetry, score = symmetry_of(stack)
        repeats_from, period = (None, None) if dies else _cycle(stack)
        return cls(
            pieces_by_face=len(by_face),
            pieces_by_edge=int(stack.label_pieces("edge").max()) + 1,
            pieces_by_corner=stack.pieces,
            largest_share=float(by_face.max() / len(stack)),
            continuity=float(supported[z > first].mean()) if top > first else 1.0,
            porosity=1 - len(stack) / int(layer_sizes(stack)[1].sum()),
            variety=_variety(
                np.bincount(z - first), np.bincount(z - first, supported).astype(float)
            ),
            symmetry=symmetry,
            symmetry_score=score,
            dies_at=top + 1 if dies else None,
            repeats_from=repeats_from,
            period=period,
            generation=int(stack.generations[0]) if moment else None,
        )

    def rows(self, *, fate: bool = True) -> list[tuple[str, str]]:
        """Return labels and values for display."""
        contact = (
            f"cells as grown: {counted(self.pieces_by_face, 'group')} by face (the largest has "
            f"{self.largest_share:.0%}), {self.pieces_by_edge:,} by edge, "
            f"{self.pieces_by_corner:,} by corner"
        )
        texture = (
            f"cells as grown: continuity {self.continuity:.0%}, porosity {self.porosity:.0%}, "
            f"variety {self.variety:.0%}, symmetry {self.symmetry}"
        )
        rows = [("Contact", contact), ("Texture", texture)]
        return [*rows, ("Fate", self._fate())] if fate else rows

    def _fate(self) -> str:
        if self.generation is not None:
            return f"shown at generation {self.generation:,}"
        if self.dies_at is not None:
            return f"dies at layer {self.dies_at:,}"
        if self.period is None:
            return "still changing at the top"
        every = "layer" if self.period == 1 else f"{self.period:,} layers"
        return f"repeats every {every} from layer {self.repeats_from:,}"


def _variety(populations: NDArray[np.intp], supported: NDArray[np.float64]) -> float:
    """Return the mean Jaccard distance between neighbouring layers."""
    either = populations[1:] + populations[:-1] - supported[1:]
    return (
        float((1 - supported[1:][either > 0] / either[either > 0]).mean()) if len(either) else 0.0
    )


def _cycle(stack: Stack) -> tuple[int | None, int | None]:
    """Return the layer from which the stack repeats to its top, and the shortest period."""
    downward = stack.fingerprints(anywhere=True)[::-1]
    generations = stack.generations[::-1]
    # Only at a steady speed of 1 does one equal pair of layers prove that the rest must follow.
    steady = bool((np.diff(generations) == -1).all())
    stretches = [
        (length + period, -period)
        for period, length in enumerate(_z_function(downward))
        if period
        and length >= (1 if steady else period)
        and generations[length + period - 1] != generations[0]
    ]
    if not stretches:
        return None, None
    span, negative_period = max(stretches)
    return len(downward) - span, -negative_period


def _z_function(items: list[bytes]) -> list[int]:
    """Return, for each shift, how long a prefix the shifted list shares with `items`."""
    matches = [0] * len(items)
    left = right = 0
    for shift in range(1, len(items)):
        length = min(matches[shift - left], right - shift) if shift < right else 0
        while shift + length < len(items) and items[length] == items[shift + length]:
            length += 1
        matches[shift] = length
        if shift + length > right:
            left, right = shift, shift + length
    return matches
