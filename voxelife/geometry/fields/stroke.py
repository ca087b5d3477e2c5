"""A `Stroke` of a round brush, which paints one value into a field."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from voxelife.core.options import Options
from voxelife.geometry.fields.attractor import MAX_SEGMENTS, as_points
from voxelife.geometry.fields.distances import distances_to
from voxelife.geometry.fields.kind import Point, Value
from voxelife.geometry.placement.scale import Length
from voxelife.geometry.placement.transform import Points


class Stroke(Options):
    """The path of a soft, ball-shaped brush."""

    points: Annotated[tuple[Point, ...], BeforeValidator(as_points)] = Field(
        min_length=1,
        max_length=MAX_SEGMENTS,
        description="The path of the brush's centre, as [[x, y, z], …].",
    )
    radius: Length = Field(
        description="How far the brush reaches. It paints at full strength within half this "
        "radius, and fades beyond."
    )
    value: Value = Field(description="The value that it paints.")

    def cover(self, sites: Points) -> Points:
        """Return how much of each site's value the stroke replaces, from 0 to 1."""
        path = np.array([*self.points, self.points[-1]])
        distances = distances_to(np.stack([path[:-1], path[1:]], axis=1), sites, self.radius)
        return np.asarray((2 - 2 * distances / self.radius).clip(0, 1))
