"""Convert between a recipe's coordinates and a plane in the Rhino document, with its unit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.wording import significant
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.cad.rhino import millimetres_in
from voxelife_exporters.model import MILLIMETRES, Units

WORLD_XY = np.eye(3, k=-1)


def nearest_units(document_unit: str | None) -> Units:
    """Return the recipe unit that is closest in size to the Rhino document's."""
    size = millimetres_in(document_unit or "") or 1
    return min(MILLIMETRES, key=lambda units: abs(np.log(MILLIMETRES[units] / size)))


@dataclass(frozen=True, eq=False)
class DocumentSpace:
    origin: Points
    axes: Points  # one in each row
    scale: float  # document units per recipe unit

    @classmethod
    def of(cls, plane: Points | None, document_unit: str | None, units: Units) -> Self:
        """Make one from `plane`, an origin and two axes. A unitless document uses `units`."""
        origin, x, y = WORLD_XY if plane is None else plane
        axes = np.array([x, np.cross(z := np.cross(x, y), x), z])
        if not (lengths := np.linalg.norm(axes, axis=1, keepdims=True)).all():
            raise InputError("Plane: its axes are parallel")
        size = millimetres_in(document_unit or "") or MILLIMETRES[units]
        return cls(origin, axes / lengths, significant(MILLIMETRES[units] / size, 14))

    @property
    def is_identity(self) -> bool:
        return self.scale == 1 and not self.origin.any() and np.array_equal(self.axes, np.eye(3))

    def recipe_length(self, length: float | list[float]) -> object:
        return np.divide(length, self.scale).tolist()

    def to_recipe(self, points: Points) -> Points:
        return np.asarray((points - self.origin) @ self.axes.T / self.scale)

    def to_document(self, points: NDArray[np.floating]) -> Points:
        return np.asarray(points @ (self.axes * self.scale) + self.origin)
