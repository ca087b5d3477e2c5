"""From a wall of cells and the outlines of its plates to the openings in each plate."""

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry as Region

from voxelife.forms.screen import skeleton
from voxelife.forms.screen.cutting import Plate
from voxelife.forms.screen.limits import Limits
from voxelife.forms.screen.openings import Perforator, Shares
from voxelife.forms.screen.wall import FlatWall
from voxelife.geometry.shapely_parts import polygons_of

DEEPEST_VOID = 3.2  # cells; a deeper one would leave a patch with no say in its open share
INFILL_PITCH = 4  # cells
# If added bars take more than this share of the sites, they are thinner, so the pattern stands out.
MUCH_INFILL, INFILL_WEIGHT = 0.02, 0.35
SPREADS = 1.6, 2.5  # cells: a maze can show fine detail, but triangles must keep their shapes
OVERLAP = 12  # columns that are repeated at each end of a wall that wraps


def pierced(
    wall: FlatWall,
    region: Region,
    margin: float,
    limits: Limits,
    wanted: Shares | None,
    room: Region | None = None,
) -> tuple[tuple[Plate, ...], Shares | None]:
    """Return a plate for each part of `region`, and each patch's excess over the wanted share.

    The pattern runs on from one plate to the next. Panels bring their own `room` for openings.
    """
    stack, (width, _) = wall.transform.stack, wall.cell
    alive, is_history = stack.state[:, 0] > 0, bool(np.ptp(stack.generations))
    pattern = skeleton.with_tips(alive) if is_history else alive
    alive = _with_infill(pattern, wall, limits.largest, wanted is not None)
    if room is None and wall.wraps:
        seam = skeleton.seam_through(alive)
        alive[np.arange(len(seam)), seam] = pattern[np.arange(len(seam)), seam] = True
        region, room = _opened_at(seam, region, wall, margin, limits.web)
    elif room is None:
        room = region.buffer(-margin, join_style="mitre")
    if overlap := OVERLAP * wall.wraps:
        columns = np.arange(-overlap, alive.shape[1] + overlap) % alive.shape[1]
        alive, pattern = alive[:, columns], pattern[:, columns]
        wanted = None if wanted is None else wanted[:, columns]
    depths = [skeleton.depths(skeleton.with_ties(alive), wall.cell, cuts_corners=is_history)]
    if (alive & ~pattern).mean() > MUCH_INFILL:
        own = skeleton.depths(pattern, wall.cell, cuts_corners=is_history)
        depths = [own, depths[0]._replace(weights=INFILL_WEIGHT * depths[0].weights)]
    shift = np.array([overlap * width, 0])
    holes, excess = np.empty(0, object), None
    if not room.is_empty:
        room = shapely.transform(room, lambda xy: xy + shift)
        tool = Perforator(depths, wall.cell, room, limits, SPREADS[is_history])
        holes, excess = (tool.plain(), None) if wanted is None else tool.toned(wanted)
        holes = shapely.transform(holes, lambda xy: xy - shift)
    tree = shapely.STRtree(holes)
    plates = (
        Plate(one, holes[np.sort(tree.query(one, "intersects"))]) for one in polygons_of(region)
    )
    return tuple(plates), excess


def _with_infill(
    alive: skeleton.Flags, wall: FlatWall, largest: float | None, is_toned: bool
) -> skeleton.Flags:
    """Put bars across the voids that are too large for the open share or for the largest hole."""
    if is_toned:
        alive = skeleton.with_infill(alive, DEEPEST_VOID, INFILL_PITCH, wall.wraps)
    if largest and (across := largest / max(wall.cell)) < max(alive.shape):
        pitch = 2 * max(1, int((across + 0.4) / np.sqrt(2)))
        alive = skeleton.with_infill(alive, max(across / 2 + 0.5, 1.5), pitch, wall.wraps)
    return alive


def _opened_at(
    seam: NDArray[np.intp], region: Region, wall: FlatWall, margin: float, web: float
) -> tuple[Region, Region]:
    """Return a tube's region cut open along the seam, and the room for holes in it.

    The seam runs within the pattern's own lines, so it needs no margin and does not show.
    """
    turn = np.array([wall.size[0], 0])
    path = (np.column_stack([seam, np.arange(len(seam))]) + 0.5) * wall.cell
    path = np.vstack([(path[0, 0], -wall.size[1]), path, (path[-1, 0], 2 * wall.size[1])])
    one_turn = shapely.Polygon(np.vstack([path + turn, path[::-1]]))
    endless = wall.endless(region)
    room = endless.buffer(-margin, join_style="mitre") & one_turn.buffer(-web, join_style="mitre")
    return endless & one_turn, room
