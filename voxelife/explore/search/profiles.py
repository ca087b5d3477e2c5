"""Three numbers per layer of a stack, which give its cheapest metrics and its appearance."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack
from voxelife.engines.measures import outline
from voxelife.explore.search.trials import Floats

QUICK = (*outline.HELP, "continuity", "porosity", "variety", "dies_at")
SILHOUETTE, TEXTURE = 8, 3  # bands up the height
TRAITS = SILHOUETTE + 2 * TEXTURE


@dataclass(frozen=True, eq=False)
class Profiles:
    """Arrays of `[stack, layer]`. No stack is empty."""

    counts: NDArray[np.integer]  # live cells
    areas: NDArray[np.integer]  # of their bounding rectangle
    carried: NDArray[np.integer]  # cells that stand on another

    @classmethod
    def of(cls, stack: Stack) -> Self:
        stands = replace(stack, wrap_axis=None).neighbours((-1, 0, 0)) >= 0
        carried = np.bincount(stack.cells[stands, 0], minlength=stack.shape[0])
        counts, areas = outline.layer_sizes(stack)
        return cls(counts[None], areas[None], carried[None])

    def metrics(self) -> dict[str, Floats]:
        """Return the metrics in `QUICK`, with the same values as `explore.metrics` gives."""
        counts, carried, living = self.counts, self.carried[:, 1:], self.counts > 0
        cells, above = counts.sum(axis=1), np.arange(1, counts.shape[1])
        first, end = living.argmax(axis=1), counts.shape[1] - living[:, ::-1].argmax(axis=1)
        raised = cells - counts[np.arange(len(counts)), first]
        either = counts[:, 1:] + counts[:, :-1] - carried
        pairs = (above > first[:, None]) & (above < end[:, None]) & (either > 0)
        changes = ((1 - carried / either.clip(1)) * pairs).sum(axis=1)
        metrics = outline.outlines(counts, self.areas) | {
            "continuity": np.where(raised, carried.sum(axis=1) / raised.clip(1), 1),
            "porosity": 1 - cells / self.areas.sum(axis=1),
            "variety": changes / pairs.sum(axis=1).clip(1),
            "dies_at": np.where(living[:, -1], np.nan, end),
        }
        return {name: values.astype(float) for name, values in metrics.items()}

    def appearance(self) -> Floats:
        """Return appearance features by height: scaled width, density and vertical continuity."""
        sides = np.sqrt(self.areas, dtype=float)
        frame = np.maximum(sides.max(axis=1), (self.counts > 0).sum(axis=1))
        silhouette = _bands(sides / frame[:, None], SILHOUETTE)
        density = _bands(self.counts / self.areas.clip(1), TEXTURE)
        grain = _bands(self.carried / self.counts.clip(1), TEXTURE)
        return np.hstack([silhouette, density, grain])


def _bands(values: Floats, count: int) -> Floats:
    """Return the mean of each of `count` equal bands of layers."""
    return np.asarray(values.repeat(count, axis=1).reshape(len(values), count, -1).mean(axis=2))
