"""`Fixtures`: the exact geometry that is joined to a form after it has been made support-free."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxelife.geometry.meshes.booleans import holds
from voxelife.geometry.meshes.slicing import islands
from voxelife.geometry.placement.transform import Points

if TYPE_CHECKING:
    from manifold3d import Manifold
    from shapely.geometry.base import BaseGeometry as Geometry


@dataclass(frozen=True, eq=False)
class Fixtures:
    fixed: "Manifold | None"  # it will be added, so the form may rest on it
    room: "Manifold | None"  # all else will be cut away, so nothing may rest there
    bed: float  # the height of the form's lowest point, once it is cut
    anchors: Points  # where a brace may start, other than at a cell
    held: Points  # what needs a brace, other than the cells

    def foot(self, thickness: float) -> "Geometry | None":
        """Return the largest area of the bed that the added solids cover, at least this thick."""
        if not self.fixed:
            return None
        low, high = (self.fixed.slice(self.bed + share * thickness) for share in (0.01, 0.99))
        return max(islands(low ^ high), key=lambda area: area.area, default=None)

    def has_room_for(self, points: Points) -> NDArray[np.bool_]:
        if self.room is None:
            return np.ones(len(points), bool)
        return holds(self.room, points)
