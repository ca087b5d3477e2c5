"""Each core's exit route to a street, as cells and as a line that stays on the site."""

from heapq import heappop, heappush
from itertools import pairwise

import numpy as np
import shapely
from scipy import ndimage
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from voxelife.geometry.placement.transform import Points
from voxelife.housing.site.circulation import Cell
from voxelife.housing.site.frontage import frontage_of
from voxelife.housing.site.ground import HAIR, Ground
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import SIDES, Use, is_enclosed

# The cost of a step, which is 1 in the open
ALONG_EDGE = 1.2  # where the boundary keeps a path from the middle of the cell
INDOORS = 10
TOWARD_FRONT = 2  # indoors, if the site has a front: the route is then more direct
THROUGH_CORE = 10_000  # so that it is only taken if there is no other way


def ways_out(scheme: Scheme) -> list[list[Cell]]:
    """Return each core's ground-floor path to a street, avoiding flats and shops."""
    ground = frontage_of(scheme.plot, scheme.grid, scheme.units).ground
    uses, margin = np.pad(scheme.uses[0], ground.margin), ground.margin
    rows, columns = np.indices(uses.shape) - margin + 0.5
    is_open = shapely.contains_xy(ground.paths, columns, rows) | ground.street
    indoors = TOWARD_FRONT if scheme.plot.has_front else INDOORS
    costs = np.where(is_enclosed(uses), indoors, np.where(is_open, 1, ALONG_EDGE))
    is_passable = ~ground.street & ~np.isin(uses, (Use.FLAT, Use.SHOP))
    nearer: dict[Cell, Cell] = {}  # the next cell on the way to the street
    queue = [(0.0, (y, x), (y, x)) for y, x in np.argwhere(ground.street).tolist()]
    while queue:
        cost, cell, last = heappop(queue)
        if cell not in nearer:
            nearer[cell] = last
            cost += THROUGH_CORE * int(uses[cell] == Use.CORE)
            for onward in ((cell[0] + down, cell[1] + across) for down, across in SIDES):
                if ground.joins(cell, onward) and is_passable[onward]:
                    heappush(queue, (cost + costs.item(onward), onward, cell))
    cores = ndimage.label(uses == Use.CORE)[0]
    ways: dict[int, list[Cell]] = {}
    for cell in nearer:  # nearest first
        if cores[cell]:
            ways.setdefault(cores[cell], [cell])
    for way in ways.values():
        while not ground.street[way[-1]]:
            way.append(nearer[way[-1]])
    return [[(y - margin, x - margin) for y, x in ways[core]] for core in sorted(ways)]


def exit_routes(scheme: Scheme) -> list[shapely.LineString]:
    """Return the centre line of each way out, from the core's door to the street, in the model."""
    ground = frontage_of(scheme.plot, scheme.grid, scheme.units).ground
    lines = (_centre_line(way, ground) for way in ways_out(scheme))
    return [shapely.transform(line, scheme.grid.to_model) for line in lines]


def _centre_line(way: list[Cell], ground: Ground) -> shapely.LineString:
    """Return a line through the middles of the cells, or as near to them as a path can run."""
    paths = ground.paths[*(np.array(way) + ground.margin).T]
    middles = np.array(way)[:, ::-1] + 0.5
    points = [middles[0]]
    for step, (here, there) in enumerate(pairwise(paths), 1):
        area, between = (here | there).buffer(HAIR), middles[step - 1 : step + 1].mean(axis=0)
        if shapely.contains_xy(area, *between):  # a door would be there
            points += _shortest(points[-1], between, area)
        is_last = step == len(way) - 1
        goal, near = (there - ground.land, points[-1]) if is_last else (there, middles[step])
        nearest = shapely.get_coordinates(shapely.shortest_line(goal, shapely.Point(near)))[0]
        points += _shortest(points[-1], nearest, area)
    line = shapely.LineString(points)
    core = shapely.box(*(middles[0] - 0.5 + HAIR), *(middles[0] + 0.5 - HAIR))
    start, end = (_distance_within(line, area) for area in (core, ground.land))
    return shapely.LineString(substring(line, start, max(end, start + HAIR)).coords)


def _distance_within(line: shapely.LineString, area: BaseGeometry) -> float:
    """Return how far a line runs before it first leaves `area`."""
    outside = shapely.points(shapely.get_coordinates(line - area))
    return float(shapely.line_locate_point(line, outside).min(initial=line.length))


def _shortest(start: Points, end: Points, area: BaseGeometry) -> list[Points]:
    """Return the points after `start` on the shortest line to `end` within `area`."""
    if area.covers(shapely.LineString([start, end])):
        return [end]
    from scipy.sparse.csgraph import dijkstra

    points = np.vstack([start, end, shapely.get_coordinates(area.simplify(HAIR / 2))])
    one, other = np.triu_indices(len(points), 1)
    lines = shapely.linestrings(np.stack([points[one], points[other]], axis=1))
    shapely.prepare(area := area.buffer(HAIR))
    lengths = np.zeros((len(points), len(points)))
    lengths[one, other] = (shapely.length(lines) + HAIR) * shapely.covers(area, lines)
    nearer = dijkstra(lengths, directed=False, indices=[1], return_predecessors=True)[1][0]
    chain = [nearer[0]]
    while chain[-1] != 1:
        chain.append(nearer[chain[-1]])
    return list(points[chain])
