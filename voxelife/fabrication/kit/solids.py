"""The solid of a hub: a core, a sleeve for each bar, a foot or a flat, and the embossed marks."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from manifold3d import Manifold

from voxelife.core.errors import InputError
from voxelife.fabrication.kit.hubs import MAX_TYPES, Hub, frame_along
from voxelife.fabrication.kit.lettering import outline, socket_letters, width_of
from voxelife.forms.structure.sections import Floats
from voxelife.forms.structure.sockets import FOOT, RELIEF
from voxelife.geometry.meshes.booleans import evaluated, union
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.self_intersections import crossing_triangles
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife_exporters.model.mesh import Mesh

SIDES = 20
BALL = 1.18  # of the widest sleeve; it hides the places where sleeves only just touch
LETTER = 1.1  # a letter's height, in sleeve radii
MARGIN = 0.12  # from a mark to the mouth, in sleeve radii
ROLLS = 24  # places around a sleeve that are tried for a mark
TRIES = 6


def letter_height(hub: Hub) -> float:
    """Return the height of the smallest text on the hub."""
    return min(height for *_, height in _places_for_marks(hub))


def hub_mesh(hub: Hub, grid: float) -> Mesh:
    """Return a valid solid, with its vertices on multiples of `grid`.

    Single precision holds such a mesh exactly wherever it is moved to on a plate.
    """
    marks = [_embossed(hub, *place) for place in _places_for_marks(hub)]
    for attempt in range(TRIES):
        solid = _solid(hub, marks, np.random.default_rng(attempt)).as_original()
        made = solid.simplify(grid * (3 + 2 * attempt)).to_mesh64()
        points = (np.rint(made.vert_properties[:, :3] / grid) * grid).astype(np.float32)
        mesh = merged_by_position(points, np.array(made.tri_verts, np.int32))
        verdict = inspect_solid(mesh, crossings=False)
        is_whole = verdict.valid and (verdict.pieces, verdict.voids) == (1, 0)
        if is_whole and not crossing_triangles(mesh, is_one_of_many=True).any():
            return replace(mesh, faceted=True, is_curved=True)
    raise InputError(f"hub {hub.mark} has slivers too thin to print; raise structure.socket_wall")


def _solid(hub: Hub, marks: list[Manifold], random: np.random.Generator) -> Manifold:
    """Return the hub. Each sleeve is rolled at random, so that no two share a plane."""
    core, wide = hub.core, 1 / np.cos(np.pi / SIDES)  # a bore's flats keep the whole clearance
    tilt = random.normal(size=3)
    turn = frame_along(tilt / np.linalg.norm(tilt))
    parts = [_ball().transform(np.c_[turn * BALL * core, np.zeros(3)])]
    bores = []
    for way, bore, sleeve, setback, mouth in zip(
        hub.directions, hub.bores, hub.sleeves, hub.setbacks, hub.mouths, strict=True
    ):
        frame = frame_along(way, random.normal(size=3))
        parts.append(_rod(frame, sleeve * wide, core * random.uniform(0.1, 0.3), mouth))
        bores.append(_rod(frame, bore * wide, setback, hub.mouths.max() + FOOT * core))
    if hub.base:
        down = frame_along(np.array([0, 0, -1.0]), random.normal(size=3))
        parts.append(_rod(down, 1.08 * core, 0.1 * core, hub.base + core))
    if hub.leg:
        pad = 0.7 * (hub.sleeves - hub.bores).min()  # it stays under a bar that lies level
        parts.append(_rod(down, FOOT * core, hub.leg - pad, hub.leg + core))
    solid = _union(parts).trim_by_plane((0, 0, 1), -hub.base) if hub.base else _union(parts)
    solid = evaluated((solid + _union(marks)) - _union(bores))
    # Three sleeves can enclose a tiny void, and a bore can cut a chip off a letter.
    return max(solid.decompose(), key=Manifold.volume)


def _union(solids: list[Manifold]) -> Manifold:
    """Return the union at once, which is quicker than one union of everything."""
    return evaluated(union(solids))


def _rod(frame: Floats, radius: float, start: float, end: float) -> Manifold:
    sizes = np.array([radius, radius, end - start])
    return _cylinder().transform(np.c_[frame * sizes, frame[:, 2] * start])


@cache
def _cylinder() -> Manifold:
    return Manifold.cylinder(1, 1, 1, SIDES)


@cache
def _ball() -> Manifold:
    return Manifold.sphere(1, 16)


def _embossed(hub: Hub, text: str, socket: int, facing: Floats, height: float) -> Manifold:
    """Return raised text that runs along a sleeve and ends near its mouth."""
    way, radius = hub.directions[socket], hub.sleeves[socket]
    middle = hub.mouths[socket] - MARGIN * radius - height * width_of(text) / 2
    root = 0.97 * np.sqrt(radius**2 - height**2 / 4)
    frame = frame_along(facing, way) * [height, height, (1 + RELIEF) * radius - root]
    return _letters(text).transform(np.c_[frame, way * middle + facing * root])


@cache
def _letters(text: str) -> Manifold:
    return outline(text).extrude(1)


@lru_cache(MAX_TYPES)
def _places_for_marks(hub: Hub) -> list[tuple[str, int, Floats, float]]:
    """Return the hub's mark and then each socket's letter, with its socket, side and height."""
    turns = 2 * np.pi * np.arange(ROLLS) / ROLLS
    circle = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    sides = np.array([circle @ frame_along(way, np.eye(3)[2]).T for way in hub.directions])
    free, openness = _room_on_sleeves(hub, sides)
    merits = openness + 0.3 * sides[..., 2]  # text prints best where it faces up
    tallest = LETTER * hub.sleeves[:, None]

    def heights(text: str) -> Floats:
        return np.asarray(np.clip(free / width_of(text), tallest / 4, tallest))

    scores = (10 * heights(hub.mark) / tallest.max() + merits).round(4)
    socket, roll = np.unravel_index(scores.argmax(), scores.shape)
    height = float(heights(hub.mark)[socket, roll])
    places = [(hub.mark, int(socket), sides[socket, roll], height)]
    merits[socket, sides[socket] @ sides[socket, roll] > 0.1] = -np.inf
    for n, letter in enumerate(socket_letters(len(sides))):
        best = (10 * heights(letter)[n] / tallest[n] + merits[n]).round(4).argmax()
        places.append((letter, n, sides[n, best], float(heights(letter)[n, best])))
    return places


def _room_on_sleeves(hub: Hub, sides: Floats) -> tuple[Floats, Floats]:
    """Return the free length behind the mouth on each side of each sleeve, and how open it is."""
    radii, steps = hub.sleeves[:, None, None], np.linspace(0, 1, 24)
    first, last = hub.mouths - MARGIN * hub.sleeves, 0.8 * hub.core
    along = (first[:, None] + np.outer(last - first, steps))[:, None]
    # Points on the middle line of the text, with shape (sockets, sides, steps, 3)
    points = along[..., None] * hub.directions[:, None, None] + (radii * sides)[:, :, None]
    ahead = points @ hub.directions.T
    apart = np.sqrt(((points**2).sum(axis=3)[..., None] - ahead.clip(0) ** 2).clip(0))
    is_other = ~np.eye(len(sides), dtype=bool)[:, None, None]
    is_hidden = (is_other & (apart < hub.sleeves + 0.6 * radii[..., None])).any(axis=3)
    if hub.base:
        is_hidden |= points[..., 2] < 0.75 * radii - hub.base
        is_hidden |= (np.hypot(points[..., 0], points[..., 1]) < 1.2 * hub.core) & (
            points[..., 2] < 0.5 * radii
        )
    clear = np.cumprod(~is_hidden, axis=2).sum(axis=2)
    free = (first - last)[:, None] * steps[(clear - 1).clip(0)]
    is_near = is_other[:, 0] & (hub.directions @ hub.directions.T > -0.1)[:, None]
    return free, -((sides @ hub.directions.T).clip(0) ** 2 * is_near).max(axis=2)
