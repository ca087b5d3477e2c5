"""The area that closed curves enclose."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry


def enclosed_region(outlines: Sequence[ArrayLike]) -> "BaseGeometry":
    """Return the area in plan. Overlapping outlines are united, and a nested one is a hole."""
    import shapely

    drawn = [shapely.Polygon(np.asarray(outline)[:, :2]) for outline in outlines]
    shapes = shapely.buffer(shapely.make_valid(np.array(drawn, object)), 0)
    _, distinct = np.unique(shapely.to_wkb(shapely.normalize(shapes)), return_index=True)
    shapes = shapes[distinct]
    outer, inner = shapely.STRtree(shapes).query(shapes, "contains")
    is_smaller = shapely.area(shapes[inner]) < shapely.area(shapes[outer])
    return nested_region(shapes, np.bincount(inner[is_smaller], minlength=len(shapes)))


def nested_region(shapes: NDArray[np.object_], depths: NDArray[np.integer]) -> "BaseGeometry":
    """Return the union of the shapes, where those that lie in an odd number of others are holes."""
    import shapely

    region: BaseGeometry = shapely.Polygon()
    for depth in np.unique(depths):
        level = shapely.union_all(shapes[depths == depth])
        region = region.difference(level) if depth % 2 else region.union(level)
    return region
