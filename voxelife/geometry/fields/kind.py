"""The base classes of the fields that are written as a table with a `kind`."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from voxelife.core.options import Options
from voxelife.core.schema import settings_of
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.placement.scale import Coordinate
from voxelife.geometry.placement.transform import Points

LARGEST = 1e12
UNSET_VALUES = "Further values are spaced evenly. Unset, they suit the key."

Range = tuple[float, float]
Point = tuple[Coordinate, Coordinate, Coordinate]
Value = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Values = Annotated[tuple[Value, ...], Field(min_length=2)]


class FieldKind(Options):
    """One kind of field. A new kind is a subclass of `Ramp`, and one line in `field.py`."""

    is_absolute: ClassVar[bool] = False  # it has points in the world, so the model's size matters
    reads_sun: ClassVar[bool] = False  # it needs the scene's surroundings

    if TYPE_CHECKING:
        kind: str

    @model_serializer(mode="wrap")
    def _with_kind(self, dump: SerializerFunctionWrapHandler) -> dict[str, object]:
        """Keep `kind` in a dump that leaves out defaults, since no kind is the usual one."""
        return {"kind": self.kind, **dump(self)}

    @property
    @abstractmethod
    def extremes(self) -> Range:
        """The least and the greatest value that it can have."""

    def with_default_values(self, usual: Range) -> Self:
        """Return a copy whose `values`, if unset, are those that are usual for its key."""
        return self

    def resolved(self, scene: Scene) -> Self:
        """Return a copy that needs no file and no Python function. Only this is sampled."""
        return self


class Ramp(FieldKind):
    """A field that runs through its `values`. A kind needs only `kind` and `shares`."""

    values: Values | None = None  # each kind describes its own

    @abstractmethod
    def shares(self, scene: Scene) -> Points:
        """Return, for each site, 0 for the first value and 1 for the last. More is clipped."""

    @property
    def extremes(self) -> Range:
        values = self.values or (0.0, 1.0)
        return min(values), max(values)

    def with_default_values(self, usual: Range) -> Self:
        return self if self.values else self.replace(values=usual)

    def sample(self, scene: Scene) -> Points:
        """Return the value at each of the scene's sites."""
        return through(self.values or (0.0, 1.0), self.shares(scene))


def through(values: tuple[float, ...], shares: Points) -> Points:
    """Interpolate between values that are evenly spaced from share 0 to share 1."""
    return np.asarray(np.interp(shares, np.linspace(0, 1, len(values)), values))


def reads_sun(options: Options) -> bool:
    """Return whether any key of these options, or of those within them, holds a sun field."""
    return any(isinstance(x.value, FieldKind) and x.value.reads_sun for x in settings_of(options))
