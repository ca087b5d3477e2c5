"""Polylines in grid space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.curves import Curves


@dataclass(frozen=True)
class Paths:
    points: Points  # (n, 3) as z, y, x
    indices: NDArray[np.intp]  # the points of all paths, end to end
    starts: NDArray[np.intp]  # where each begins in `indices`, and then where the last ends

    def curves(self, vertices: Points, colours: NDArray[np.uint8] | None = None) -> Curves:
        return Curves(vertices.astype(np.float32), self.indices, self.starts, colours)

    @cached_property
    def links(self) -> NDArray[np.intp]:
        """The unique pairs of consecutive points."""
        return np.unique(self.curves(self.points).segments(), axis=0).astype(np.intp)
