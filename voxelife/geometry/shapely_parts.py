"""Take the polygons or the lines out of shapely's results, which may hold any mixture."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

Shapes = NDArray[Any]  # of shapely geometries


def polygons_of(shapes: Shapes | BaseGeometry) -> Shapes:
    """Return the separate polygons in `shapes` that have an area."""
    parts = shapely.get_parts(shapely.get_parts(shapes))  # a collection may hold a multipolygon
    return np.asarray(parts[shapely.area(parts) > 0])


def lines_of(shapes: Shapes | BaseGeometry) -> Shapes:
    """Return the separate lines in `shapes`, which holds only lines and points."""
    parts = shapely.get_parts(shapes)
    return np.asarray(parts[shapely.length(parts) > 0])
