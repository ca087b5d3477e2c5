"""Move a cage's border from the steps of its cells onto the edge of a surface."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry as Region

from voxelife.core.stack import Stack
from voxelife.forms.cage.skin import Skin
from voxelife.geometry.meshes.half_edges import Floats
from voxelife.geometry.placement.surface_grid import INSET
from voxelife.geometry.placement.transform import grid_to_xyz

AROUND = np.array([[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]])  # the sites at a corner


def onto_outline(skin: Skin, shifts: Floats, stack: Stack, outline: Region) -> Floats:
    """Return `shifts`, changed so that each vertex beside a site off the surface is on its edge."""
    corners, places = (grid_to_xyz(at, stack)[:, ::2] for at in (skin.points, skin.points + shifts))
    inner = outline.buffer(-INSET)
    shapely.prepare(inner)
    is_outer = ~np.all([shapely.contains_xy(inner, corners + step) for step in AROUND], axis=0)
    ways = shapely.shortest_line(shapely.points(places[is_outer]), outline.boundary)
    moves = np.zeros_like(shifts)
    moves[is_outer, ::-2] = np.diff(shapely.get_coordinates(ways), axis=0)[::2]
    return shifts + moves
