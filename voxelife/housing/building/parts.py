"""The parts of a building, as solids in grid coordinates: column, row and typical storeys.

Parts touch only top to bottom, and each has a different offset from the cells' sides. So no two
share a vertex or intersect, and none extends beyond the cells or above the top floor.
"""

from collections.abc import Iterator

import numpy as np
import shapely
from manifold3d import CrossSection, Manifold
from shapely.geometry.base import BaseGeometry

from voxelife.housing.site.grid import Mask
from voxelife.housing.site.regions import CellSide, Room, inset, region_of, rings_of, squares
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import SIDES, Use

# Heights, in typical storeys.
FINISH, SLAB, GROUND_SLAB, PARAPET = 0.03, 0.09, 0.04, 0.3
# Distances from the cells' sides, in cells.
SLAB_EDGE, JOINT, FACADE = 0.006, 0.004, 0.06
PARAPET_FACES, HANDRAIL, DECK_EDGE = (0.014, 0.04), (0.014, 0.03), 0.066
BEAM, COLUMN = 0.046, 0.036  # half their widths
REVEAL, PANE, GAP = 0.045, 0.012, 0.003
# A wall's openings, each as its two ends from the wall's middle, its sill and its head.
Opening = tuple[float, float, float, float]
FLAT_WINDOWS: tuple[tuple[Opening, ...], ...] = (
    ((-0.32, 0.32, 0.24, 0.76),),
    ((-0.32, 0.1, 0.06, 0.76),),
    ((-0.32, -0.12, 0.06, 0.76), (0.02, 0.32, 0.3, 0.76)),
    ((-0.1, 0.32, 0.06, 0.76),),
)
GLAZED: tuple[Opening, ...] = ((-0.37, -0.012, 0.06, 0.8), (0.012, 0.37, 0.06, 0.8))
SHOPFRONT: tuple[Opening, ...] = ((-0.385, 0.385, 0.05, 0.62), (-0.385, 0.385, 0.64, 0.8))
SLIT: tuple[Opening, ...] = ((-0.08, 0.08, 0.06, 0.8),)


def level_of(scheme: Scheme, floor: int) -> float:
    """Return a floor's level. It is the floor's number, unless the ground floor is taller."""
    return round(float(scheme.grid.level(floor)) / scheme.grid.storey, 12)


def top_of_slab(scheme: Scheme, floor: int) -> float:
    return level_of(scheme, floor) - FINISH if floor else GROUND_SLAB


def underside(scheme: Scheme, floor: int) -> float:
    return level_of(scheme, floor) - FINISH - SLAB if floor else 0


def prism(region: BaseGeometry, bottom: float, top: float) -> Manifold:
    rings = [ring[:-1] for polygon in rings_of(region) for ring in polygon]
    return CrossSection(rings).extrude(top - bottom).translate((0, 0, bottom))


def slab(scheme: Scheme, level: int) -> Manifold:
    """Return a floor slab, with the frame's beams if there is a frame."""
    region = inset(region_of(scheme.floored[level]), SLAB_EDGE)
    if scheme.is_framed:
        frame = scheme.uses[0] > 0
        bays = squares(frame & ~scheme.floored[level], BEAM)
        region = inset(region_of(frame), SLAB_EDGE).difference(bays)
    return prism(region, underside(scheme, level), top_of_slab(scheme, level))


def frame(scheme: Scheme, floor: int, outdoors: Mask) -> Manifold:
    """Return the posts that are not hidden in walls, and handrails around `outdoors`."""
    posts = _posts(scheme, floor, COLUMN).intersection(inset(region_of(scheme.uses[0] > 0), 0.01))
    solid = prism(posts, top_of_slab(scheme, floor), underside(scheme, floor + 1))
    edges = _edges(scheme, floor, outdoors, HANDRAIL)
    height = level_of(scheme, floor) + PARAPET
    return solid + prism(edges, height, height + FINISH) if floor else solid


def _posts(scheme: Scheme, floor: int, half: float) -> BaseGeometry:
    bare = np.pad((scheme.uses[floor] > 0) & ~scheme.enclosed[floor], 1)
    edge = np.pad(scheme.uses[floor] == Use.EMPTY, 1, constant_values=True)
    y, x = np.nonzero(_at_corners(bare) | (_at_corners(edge) & _at_corners(~edge)))
    return shapely.MultiPolygon(list(shapely.box(x - half, y - half, x + half, y + half)))


def _at_corners(padded: Mask) -> Mask:
    return padded[:-1, :-1] | padded[1:, :-1] | padded[:-1, 1:] | padded[1:, 1:]


def room_solid(scheme: Scheme, room: Room, within: BaseGeometry, floor: int) -> Manifold:
    """Return a room's solid, clipped to `within`: the floor's outline at the facade."""
    region = inset(room.region, JOINT).intersection(within)
    return prism(region, top_of_slab(scheme, floor), underside(scheme, floor + 1))


def windows(scheme: Scheme, wall: CellSide) -> Iterator[tuple[Manifold, Manifold]]:
    """Yield each recess to cut from `wall`, with its pane."""
    bottom, top = level_of(scheme, wall.floor), level_of(scheme, wall.floor + 1)
    for start, end, sill, head in openings(scheme, wall):
        # A taller floor makes the openings that cross its middle taller.
        sill, head = (z + (bottom if z < 0.5 else top - 1) for z in (sill, head))
        back = FACADE + REVEAL
        yield (
            _box(wall, (start, end), (0, back), (sill, head)),
            _box(wall, (start + GAP, end - GAP), (back - PANE, back - GAP), (sill, head - GAP)),
        )


def _box(wall: CellSide, *spans: tuple[float, float]) -> Manifold:
    """Return a box from three spans: along the wall, into it, and in height."""
    ends = [[*wall.at(along, inward), z] for along, inward, z in zip(*spans, strict=True)]
    return Manifold.cube(np.ptp(ends, axis=0)).translate(np.min(ends, axis=0))


def deck(scheme: Scheme, cells: Mask, floor: int) -> Manifold:
    """Return the paving or planting on `cells`."""
    region = inset(region_of(cells), DECK_EDGE)
    if scheme.is_framed:
        region = region.difference(_posts(scheme, floor, BEAM + 0.004))
    return prism(region, top_of_slab(scheme, floor), top_of_slab(scheme, floor) + FINISH)


def roof(scheme: Scheme) -> Manifold:
    """Return the planting on the top roof. It has no parapet, which would exceed the height."""
    bottom = top_of_slab(scheme, len(scheme.uses))
    return prism(inset(region_of(scheme.enclosed[-1]), 2 * DECK_EDGE), bottom, bottom + FINISH / 2)


def parapet(scheme: Scheme, floor: int, outdoors: Mask) -> Manifold:
    edges = _edges(scheme, floor, outdoors, PARAPET_FACES)
    return prism(edges, top_of_slab(scheme, floor), level_of(scheme, floor) + PARAPET)


def _edges(scheme: Scheme, floor: int, outdoors: Mask, faces: tuple[float, float]) -> BaseGeometry:
    """Return a strip along every edge of `outdoors` that has no room beyond it."""
    outer, inner = (inset(region_of(outdoors | scheme.enclosed[floor]), face) for face in faces)
    return outer.difference(inner).intersection(inset(region_of(outdoors), 0.002))


def tree(scheme: Scheme, floor: int, row: int, column: int) -> Manifold:
    """Return a tree. Its size and position in the cell are random, seeded by the cell."""
    random = np.random.default_rng([floor, row, column])
    size, x, y = random.uniform([0.75, 0.4, 0.4], [1.05, 0.6, 0.6])
    trunk = Manifold.cylinder(0.3, 0.025, 0.025, 5)
    crown = Manifold.sphere(0.25, 12).scale((1, 1, 1.1)).translate((0, 0, 0.48))
    ground = top_of_slab(scheme, floor) + FINISH
    return (trunk + crown).scale((size, size, size)).translate((column + x, row + y, ground))


def openings(scheme: Scheme, wall: CellSide) -> tuple[Opening, ...]:
    """Return a wall's window openings. A flat's vary with the wall's position."""
    side, use = SIDES.index(wall.side), scheme.uses[wall[:3]]
    if use == Use.SHOP:
        return SHOPFRONT if scheme.shop_fronts[side, wall.row, wall.column] else ()
    if not scheme.windows[side, *wall[:3]]:
        return ()
    match use:
        case Use.CORE:
            return SLIT
        case Use.FLAT:
            shuffled = wall.floor * wall.floor + 3 * wall.row + 5 * wall.column + wall.side[0]
            return FLAT_WINDOWS[(shuffled + shuffled // 4) % len(FLAT_WINDOWS)]
    return GLAZED
