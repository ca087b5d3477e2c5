"""The options that a schema cannot draw well: text, files, and sizes that set a job's cost.

Each has how often it is set, and the function that draws it, or None to leave that to the schema.
"""

import math

import numpy as np
import trimesh

from soak import files, functions, rules
from voxelife.core.colour import PALETTES
from voxelife.engines.sproutlife.seed_types import SEED_TYPES
from voxelife.forms.modules.shapes import BUILT_IN
from voxelife.geometry.fields.array import ArrayField
from voxelife.housing.rules.table import RULE_NAMES, named_table

NEVER = 0, None
VAST = 0.06


def _layers(dice):
    return dice.whole(1, 3) if dice.chance(0.1) else dice.whole(8, 24)


def _sides(count, least, most):
    return lambda dice: [dice.whole(least, most) for _ in range(count)]


def _speed(dice):
    return dice.pick(0.5, "1/3", 1.5, 2, 3)


def _elementary_band(dice):
    return dice.table("Band") | {"rule": str(dice.whole(0, 255))}


def _saved_stack(dice):
    """Noise, from nearly empty to full, often with an empty layer or a side of one cell."""
    random = np.random.default_rng(dice.whole(0, 10**9))
    shape = [dice.pick(1, 2, *range(8, 22)), dice.whole(1, 7), dice.pick(1, *range(5, 19))]
    state = random.integers(1, 5, shape) * (
        random.random(shape) < dice.pick(0.03, 0.2, 0.5, 0.9, 1)
    )
    state[dice.whole(0, shape[0] - 1)] *= dice.chance(0.7)
    state.flat[random.integers(state.size)] = 1
    if dice["voxels"].chance(0.3):
        return files.voxels(dice, "cells", state)
    lattice = dice.pick("square", "square", "hexagonal")
    np.savez(dice.folder / "cells.npz", state=state.astype(np.uint8), lattice=lattice)
    return str(dice.folder / "cells.npz")


def _table(dice):
    states = dice.whole(2, 5)
    return [[dice.whole(0, states - 1) * bool(row or n) for n in range(7)] for row in range(states)]


def _polygon(dice, radius, middle=(0, 0)):
    """Star-shaped, so it never crosses itself."""
    count, start = dice.whole(4, 8), dice.real(0, 6)
    corners = [radius * dice.real(0.75, 1.1) * 1j ** (start + 4 * n / count) for n in range(count)]
    return [[middle[0] + corner.real, middle[1] + corner.imag] for corner in corners]


def _loft(dice):
    """Two or three small plans, of which some are in two pieces."""

    def plan(dice):
        if dice.chance(0.5):
            return dice.table(dice.pick("DiscMask", "DiscMask", "RingMask")) | {
                "radius": dice.real(3, 3.5)
            }
        if dice.chance(0.3):
            return _plan_file(dice)
        left, right = (_polygon(dice, 1.8, (x, dice.whole(-1, 1))) for x in (-3, 3))
        return {"kind": "polygon", "points": left, "others": [right]}

    heights = np.cumsum([dice.whole(-3, 3), *dice.several(1, 2, lambda one: one.real(3, 9))])
    return [
        {"height": z * dice.cell, "plan": plan(dice[n])} for n, z in enumerate(heights.tolist())
    ]


def _pins(dice):
    """Dwellings of any shape, typed or drawn. Some lie off the site, or too high."""
    places = (_on_the_site(dice, 14) for _ in range(dice.whole(1, 3)))
    shapes = [_polygon(dice, dice.real(4, 7) * dice.metre, place) for place in places]
    if dice.chance(0.3):
        return [{"file": files.drawing(dice, "pins", shapes)}]
    pins = [{"corners": corners, "floor": dice.pick(0, 0, 0, 0, 1, 3)} for corners in shapes]
    pins[0] |= {"name": "Ōta & <family>"} if dice.chance(0.3) else {}
    return pins


def _outline(dice):
    corners = _polygon(dice, dice.real(28, 36) * dice.metre, dice.middle)
    if dice["mapped"].chance(0.2):
        return files.geojson(dice, "site", [np.subtract(corners, dice.middle)], [{"lot": "A"}])
    return files.drawing(dice, "site", [corners]) if dice.chance(0.3) else corners


def neighbours(dice, middle, distance, size, is_mapped):
    """A few buildings around a point: GeoJSON footprints, or a mesh of boxes."""
    turns = dice.several(1, 4, lambda one: one.real(0, 4))
    places = [middle + distance * np.array([(1j**x).real, (1j**x).imag]) for x in turns]
    if is_mapped:
        heights = [{"height": dice.real(4, 40)}, {"height": "12 m"}, {"building:levels": 5}, {}]
        properties = [{"building": "yes"} | dice.pick(*heights) for _ in places]
        outlines = [_polygon(dice, size, place) for place in places]
        return files.geojson(dice, "neighbours", outlines, properties)
    boxes = [
        trimesh.creation.box(bounds=[[*at - size, 0], [*at + size, size * dice.real(1, 4)]])
        for at in places
    ]
    town = trimesh.util.concatenate(boxes)
    return files.mesh(dice, "neighbours", town.vertices, town.faces.tolist())


def _on_the_site(dice, reach=20):
    return [middle + dice.real(-reach, reach) * dice.metre for middle in dice.middle]


def _clear_area(dice):
    """A tree, a path or a pond."""
    at, radius = _on_the_site(dice), dice.real(1, 4) * dice.metre
    path = {"corners": [at, _on_the_site(dice)], "radius": radius / 3}
    if dice["drawn"].chance(0.2):
        return {"file": files.drawing(dice, "clear", [_polygon(dice, radius, at)])}
    return dice.pick({"at": at, "radius": radius}, path, {"corners": _polygon(dice, radius, at)})


def _hole(dice):
    return _polygon(dice, dice.real(2, 7) * dice.metre, _on_the_site(dice, 8))


def _cuts(least, most):
    """Where a drawing is cut: often on the grid, where the plane meets faces and corners."""

    def place(dice):
        return dice.pick(dice.whole(2 * least, 2 * most) / 2, dice.real(least, most)) * dice.cell

    return lambda dice: place(dice) if dice.chance(0.4) else dice.several(1, 3, place)


def _flat_types(dice):
    square_metre = 10.76 if 3 < dice.metre < 40 else 1  # in feet and inches, areas are in ft²
    return [{"name": f"{n}-bed", "area": (35 + 18 * n) * square_metre} for n in (1, 2)]


def _housing_table(dice):
    """A named table with one more row, which reads the field or another sense."""
    sense = dice.pick({"field": "0.5.."}, {"chance": "..0.2"}, {"to_seed": "6.."}, {"sun": "..2"})
    row = {"cell": "flat", "floor": "1..", "becomes": dice.pick("open", "garden", "shared")}
    rows = named_table(dice.pick(*RULE_NAMES))
    return [*(row.model_dump(mode="json", exclude_defaults=True) for row in rows), row | sense]


def _hours(dice):
    return dice.pick(0, "2..", "..3", "0.5..4")


def _cell(dice):
    if dice.chance(0.6):
        return dice.cell
    most = dice.weighed({1.5: 4, 2: 4, 6: 2, 30: 2, 2000: 1})
    return [dice.length(1 / most, most) for _ in range(3)]


def _span(dice, least, most):
    """A radius or a guide's size: now and then, vastly more than the cells need."""
    return dice.length(most, 1e4 * most) if dice.chance(VAST) else dice.length(least, most)


def _guide(dice):
    """A line, a wander, a helix or a closed loop, at the origin or at survey coordinates."""
    size, far = _span(dice, 20, 120), dice.pick(0, 0, 0, 1e5 * dice.cell)
    count, way = dice.pick(3, 4, 5, 30), dice.pick("line", "wander", "helix", "loop")
    turns = np.linspace(0, dice.real(1, 7), count)
    if way == "line":
        points = [[0, 0, 0], dice.pick([0, 0, 1], [0, 0, -1], [1, 0, 0], [0, 1, 0], [1, -1, 1])]
    elif way == "wander":
        points = [[dice.real(0, 0.3), dice.real(0, 0.3), n / 2] for n in range(min(count, 4))]
    elif way == "helix":
        points = np.transpose([np.cos(turns), np.sin(turns), turns * dice.real(0.2, 1)])
    else:
        turns = 2 * math.pi * (np.arange(count + 1) % count) / count
        points = np.transpose([np.cos(turns), np.sin(turns), np.sin(2 * turns) * dice.real(0, 0.3)])
    return (np.array(points) * size + [far, far, 0]).tolist()


def _obj(path, points, statements):
    path.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in points) + statements)
    return str(path)


def _guide_file(dice):
    points = _guide(dice)
    line = "l" + "".join(f" {n + 1}" for n in range(len(points)))
    return _obj(dice.folder / "guide.obj", points, line)


def _surface_file(dice):
    """A small wall, roof, dome or tube that bulges, perhaps with a window."""
    up, across = np.mgrid[0:1:7j, 0:1:13j]
    bulge, radius = dice.real(-1.5, 1.5) * np.sin(3 * up), dice.real(3.5, 5)
    ring = (radius + bulge / 2) * np.exp(2j * np.pi * across)
    wall = [9 * across, bulge * np.sin(3 * across), 7 * up + dice.pick(0, 2) * up * across]
    dome = (radius + 1 - 3.5 * up**2) * np.exp(2j * np.pi * across)  # with an oculus
    axes = dice.pick(wall, [wall[0], wall[2], wall[1] + 5], [ring.real, ring.imag, 5 * up])
    axes = [dome.real, dome.imag, 4 * up] if dice["dome"].chance(0.15) else axes
    points = np.stack(axes, axis=-1).reshape(-1, 3) * dice.cell
    window = dice.pick((), (30, 31, 32, 43, 44, 45))
    firsts = (n for n in range(6 * 13) if n % 13 < 12 and n not in window)
    faces = [face for n in firsts for face in ((n, n + 1, n + 14), (n, n + 14, n + 13))]
    return files.mesh(dice, "surface", points, faces)


def _tree_loft(dice):
    top = {"kind": "polygon", "points": _polygon(dice, dice.real(2, 5))}
    foot = {"kind": "disc", "radius": dice.real(1, 3)}
    return [{"height": 0, "plan": foot}, {"height": dice.length(6, 14), "plan": top}]


def _trunks(dice):
    import ezdxf

    drawing, path = ezdxf.new(units=0), dice.folder / "trunks.dxf"
    for _ in range(dice.whole(1, 3)):
        point = [dice.length(1, 9), dice.length(1, 9)]
        drawing.modelspace().add_point(point, dxfattribs={"layer": files.LAYER})
    drawing.saveas(path)
    return str(path)


def _envelope(dice):
    envelope = {"file": files.tetrahedron(dice, "envelope", 16 * dice.cell)}
    if dice.chance(0.25):
        envelope = {"profile": [[dice.real(2, 8) * dice.cell, z * dice.cell] for z in (0, 5, 12)]}
    if dice["voxels"].chance(0.2):
        z, y, x = np.ogrid[:14, -5:6, -5:6]
        dome = np.hypot(np.hypot(x, y), z * dice.real(0, 0.4)) < dice.real(3, 5.5)
        return {"file": files.voxels(dice, "envelope", dome.astype(int))}
    if dice["margin"].chance(0.25):
        envelope["margin"] = dice.pick(0, 0.5, dice.real(0, 2))
    if dice.chance(0.5):
        closed = dice.pick("none", "floor", "top", "both")
        envelope |= {"skin": dice.real(0.5, 4) * dice.cell, "closed": closed}
    return envelope


def _module(dice):
    """Small enough, if it is turned, to stay in its cell."""
    is_own = dice.chance(0.15)
    module = (
        {"file": files.tetrahedron(dice, "own", 1)} if is_own else {"shape": dice.pick(*BUILT_IN)}
    )
    module |= dice.table("Module")
    return module | {"scale": dice.real(0.01, 0.55)} if "turn" in module else module


def _tube(dice):
    across = dice.length(0.05, 0.4)
    return [across, max(across * dice.real(0.05, 0.5), 1e-7)]


def _point(dice):
    return [dice.real(-12, 12) * dice.cell for _ in range(3)]


def _field(dice, low=0, high=1):
    """Any kind, with values in the lower middle of a range, and now and then at its ends."""
    shares = [dice.pick(0, 1, *[dice.real(0.1, 0.6)] * 4) for _ in range(dice.whole(2, 3))]
    shares[0] = shares[0] or shares[1] or dice.pick(0, 0.3, 0.3)  # all zeros are mostly refused
    values = [low + (high - low) * share for share in shares]
    if dice["function"].chance(0.15):
        return functions.field(dice, values)
    if dice["array"].chance(0.1):
        random = np.random.default_rng(dice.whole(0, 10**9))
        array = random.uniform(*sorted(values[:2]), [dice.pick(1, 2, 5, 30) for _ in "zyx"])
        return ArrayField.of(array).model_dump(mode="json", exclude_none=True)
    kind = dice.pick("number", "list", "Gradient", "Attractor", "ImageField", "SunField", "Mix")
    if kind == "number" and dice.chance(0.4):
        stroke = {"points": dice.several(1, 3, _point), "radius": 6 * dice.cell, "value": values[0]}
        return {"kind": "paint", "under": values[1], "strokes": [stroke]}
    if kind in ("number", "list"):
        return values if kind == "list" else values[0]
    return dice.table(kind) | ({"values": values} if kind != "Mix" and dice.chance(0.7) else {})


def _attractor_file(dice):
    if dice.chance(0.5):
        return _guide_file(dice)
    return files.table(dice, "attractor", ["xyz", *dice.several(1, 5, _point)])


def _plan_file(dice):
    """A plan a few cells across, drawn or painted."""
    corners = _polygon(dice, dice.real(3, 6))
    if dice.chance(0.5):
        return files.drawing(dice, "plan", [(np.array(corners) * dice.cell).tolist()])
    return dice.pick(files.svg, files.silhouette)(dice, "plan", [corners])


def _seed(dice):
    """A named or typed pattern, or one from a drawing, an image or a table."""
    if dice.chance(0.65):
        return rules.pattern(dice)
    if dice.chance(0.65):
        return _plan_file(dice)
    grid = [[int(dice.chance(0.5)) for _ in range(6)] for _ in range(5)]
    if dice["voxels"].chance(0.4):
        return files.voxels(dice, "seed", np.array([[*grid, [1] * 6]]))
    return files.table(dice, "seed", dice.pick(grid, ["xy", *np.argwhere(grid).tolist()]))


BY_HAND = {
    # These need a file that suits them: `file_keys.py` adds them where there is one.
    **dict.fromkeys(
        [
            "cad_layer",
            "file_units",
            "neighbours_file_units",
            "image",
            "csv",
            "organism",
            "ground",
            "Plot.layer",
            "Plot.at",
            "neighbour_height",
        ],
        NEVER,
    ),
    **dict.fromkeys(["file", "data", "others"], NEVER),
    **dict.fromkeys(["neighbours", "crs"], NEVER),  # `recipes.py` draws them with the site's place
    "Structure.clear": NEVER,  # `recipes.py` draws it, once the cells have a size
    # Seeds
    "pattern": (0.6, _seed),
    "Part.pattern": (1, lambda dice: (_seed if dice["file"].chance(0.3) else rules.pattern)(dice)),
    "Part.soup": (0.15, None),
    "Bitmap.size": (0.4, lambda dice: dice.pick(dice.whole(1, 20), _sides(2, 1, 20)(dice))),
    "Csv.layout": (0.15, None),
    "Csv.columns": (0.15, lambda dice: dice.pick([1, 2], [2, 1])),
    "Csv.spacing": (0.3, lambda dice: dice.pick(1, 1, 0.5)),
    "Part.at": (1, _sides(2, -8, 8)),
    "Seed.soup": (1, None),
    "Seed.parts": (0.1, None),
    "Seed.turn": (0.2, lambda dice: 90 * dice.whole(-4, 4)),
    "Part.turn": (0.2, lambda dice: 90 * dice.whole(-4, 4)),
    "Soup.size": (1, lambda dice: dice.whole(1, 8)),
    "Soup.shape": (0.05, None),
    "Soup.symmetry": (0.25, None),
    # Engines
    "layers": (1, _layers),
    "speed": (0.15, _speed),
    "look": (0.2, None),
    "bands": (0.1, None),
    "Band.layers": (1, lambda dice: dice.whole(1, 6)),
    "rule": (0.8, rules.flat_rule),
    "Life.rule": (0.9, rules.flat_rule_on_a_board),
    "Life.size": (0.5, _sides(2, 5, 16)),
    "mask": (0.15, None),
    "DiscMask.radius": (1, lambda dice: dice.real(0.5, 7)),
    "RingMask.radius": (1, lambda dice: dice.real(3, 7)),
    "inner_radius": (0.5, lambda dice: dice.real(0, 2.9)),
    "PolygonMask.points": (1, lambda dice: _polygon(dice, dice.real(2, 7))),
    "PolygonMask.file": (0.5, _plan_file),
    "envelope": (0.1, _envelope),
    "loft": (0.12, _loft),
    **dict.fromkeys(["DiscMask.at", "RingMask.at"], (0.2, _sides(2, -2, 2))),
    "edits": (0.1, None),
    "Edit.cells": (1, lambda dice: dice.several(1, 6, _sides(2, -2, 2))),
    "Edit.state": (0.3, lambda dice: dice.whole(0, 1)),
    "Elementary.rule": (0.9, lambda dice: str(dice.whole(0, 255))),
    "Elementary.bands": (0.1, lambda dice: dice.several(1, 3, _elementary_band)),
    "Elementary.size": (0.8, lambda dice: dice.whole(1, 24)),
    "Life3D.rule": (0.9, rules.spatial_rule),
    "Life3D.size": (0.4, _sides(3, 4, 12)),
    "Life3D.thickness": (0.2, lambda dice: dice.whole(1, 3)),
    "generations": (0.9, lambda dice: dice.whole(0, 9)),
    "Constructor.generations": (0.6, lambda dice: dice.whole(0, 24)),
    "Constructor.size": (0.8, lambda dice: [*_sides(2, 3, 12)(dice), dice.whole(3, 24)]),
    "Constructor.states": (0.2, lambda dice: dice.pick(2, 3, 8, 256)),
    "Constructor.table": (0.3, _table),
    "Constructor.edits": (0.1, lambda dice: [{"generation": 1, "cells": [_sides(3, 0, 2)(dice)]}]),
    "Obstacle.corner": (1, _sides(3, 0, 2)),
    "Obstacle.size": (1, _sides(3, 1, 3)),
    "SproutLife.size": (0.4, _sides(2, 4, 30)),
    "seed_type": (0.6, lambda dice: dice.pick(*sorted(SEED_TYPES))),
    "genomes": (0.25, lambda dice: dice.several(1, 2, files.genomes)),
    "from_tick": (0.1, None),
    "SproutLife.mask": (0.3, None),
    "SproutLife.envelope": (0.3, lambda dice: files.tetrahedron(dice, "envelope", 16 * dice.cell)),
    "SproutLife.loft": (0.15, _tree_loft),
    "SproutLife.gap": (0.2, lambda dice: dice.real(2, 9)),
    "Founder.origin": (0.5, _sides(2, 2, 14)),
    "Founder.file": (0.2, _trunks),
    "SavedStack.file": (1, _saved_stack),
    # Housing: a brief drawn from the whole of each range could hardly ever be met.
    **{f"{kind}.layers": (1, lambda dice: dice.whole(1, 4)) for kind in ("Housing", "Commons")},
    "Housing.floor_area_ratio": (1, lambda dice: dice.real(0.17, 0.25)),  # for each floor
    "Commons.floor_area_ratio": (1, lambda dice: dice.real(0.11, 0.16)),
    "Housing.rule": (0.8, lambda dice: dice.pick(*RULE_NAMES, "B3/S23", "B36/S23", "B2/S")),
    "Housing.table": (0.3, _housing_table),
    "Housing.field": (0.5, _field),
    "Housing.tolerance": (0.7, lambda dice: dice.real(0.05, 1)),
    "Commons.tolerance": (0.9, lambda dice: dice.real(0.2, 1)),
    "coverage": (0.3, lambda dice: dice.real(0.4, 0.8)),
    "shared": (0.9, lambda dice: [dice.real(0, 0.15), dice.real(0.55, 0.9)]),
    "mix": (0.3, lambda dice: {str(dice.whole(3, 8)): dice.whole(1, 3) for _ in range(3)}),
    "mix_tolerance": (0.7, lambda dice: dice.real(0.05, 1)),
    "daylight": (0.3, lambda dice: dice.whole(2, 6)),
    "dead_end": (0.3, lambda dice: dice.real(7, 20) * dice.metre),
    "escape": (0.3, lambda dice: dice.real(25, 60) * dice.metre),
    "garden_distance": (0.3, lambda dice: dice.real(12, 40) * dice.metre),
    "ground_floor_height": (0.3, lambda dice: dice.real(4.1, 6) * dice.metre),
    "flat_types": (0.2, _flat_types),
    "outer_wall": (0.2, lambda dice: dice.real(0.1, 0.5) * dice.metre),
    "inner_wall": (0.2, lambda dice: dice.real(0.1, 0.3) * dice.metre),
    "attempts": (1, lambda dice: 30),
    "vacancy": (0.3, lambda dice: dice.real(0, 0.2)),
    "pinned": (0.3, _pins),
    "seed_at": (0.1, _on_the_site),
    "cores": (0.1, lambda dice: dice.several(2, 4, lambda one: _on_the_site(one, 15))),
    "moves": (0.05, lambda dice: [{"flat": dice.whole(1, 6), "to": dice.whole(1, 12)}]),
    "holes": (0.15, lambda dice: [_hole(dice)]),
    "Sun.day": (0.5, lambda dice: dice.pick("06-21", "12-21", "02-28", "09-01")),
    "Sun.minutes": (0.8, lambda dice: dice.whole(20, 60)),
    "Commons.rules": (0.1, None),
    **dict.fromkeys(["Change.sun", "Change.shade"], (0.3, _hours)),
    "Change.neighbour_shade": (0.05, _hours),
    "outline": (1, _outline),
    "Plot.level": (0.2, lambda dice: dice.real(-20, 400) * dice.metre),
    "Plot.clear": (0.25, lambda dice: dice.several(1, 2, _clear_area)),
    "Plot.sides": (0.25, lambda dice: dice.several(1, 2, lambda one: one.table("Side"))),
    "Side.number": (0.7, lambda dice: dice.whole(1, 4)),
    "Side.near": (0.1, _on_the_site),
    "stacked": (0.3, lambda dice: dice.real(0, 0.6)),
    "shops": (0.2, lambda dice: dice.real(0, 0.2)),
    "setback": (0.3, lambda dice: dice.real(0, 5) * dice.metre),
    "height_limit": (0.2, lambda dice: dice.real(12, 30) * dice.metre),
    # Fields
    **{f"{kind}.density": (0.3, _field) for kind in ("Life", "Life3D", "Elementary")},
    "Colour.field": (0.1, _field),
    "Mix.fields": (1, lambda dice: dice.several(1, 3, _field)),
    "Gradient.start": (1, _point),
    "Gradient.end": (1, _point),
    "Attractor.points": (1, lambda dice: dice.several(1, 5, _point)),
    "Attractor.file": (0.3, _attractor_file),
    "Attractor.reach": (0.7, lambda dice: dice.length(2, 30)),
    "ImageField.file": (1, files.noise),
    **dict.fromkeys(["values", "segments", "pixels"], NEVER),
    # Repair and forms
    "base": (0.3, None),
    "base_layers": (0.3, lambda dice: dice.whole(1, 4)),
    "base_margin": (0.3, lambda dice: dice.whole(0, 4)),
    "detail": (0.95, lambda dice: dice.pick(1, 1, 2, 2, 3, 4)),
    "smoothing": (0.3, lambda dice: dice.pick(1, 1, 1, 2, 3)),
    "reach": (0.4, lambda dice: dice.pick(1, 1.41, 1.42, 1.73, 2, 2.3)),
    "Sinews.thickness": (0.3, lambda dice: _field(dice, 0.1, 4)),
    "Sinews.min_thickness": (0.3, lambda dice: dice.length(0.3, 3)),
    "Smooth.thickness": (0.3, lambda dice: _field(dice, 0.25, 3)),
    "Modules.choice": (0.2, _field),
    "Modules.size": (0.2, lambda dice: _field(dice, 0.3, 1)),
    "Trussed.radius": (0.4, lambda dice: _field(dice, 0.04 * dice.cell, 0.7 * dice.cell)),
    "Trussed.solid": (0.1, None),
    "shapes": (0.5, lambda dice: dice.several(1, 4, _module)),
    **dict.fromkeys(["Module.shape", "Module.mesh"], NEVER),
    "Module.scale": (0.3, lambda dice: dice.pick(0.01, 0.6, 1, [1, 0.3, 0.8])),
    "Module.joins": (0.1, None),
    "Cage.thickness": (0.4, lambda dice: dice.pick(0.5, 1.6, [1.6, dice.real(0.5, 1)])),
    "Screen.size": (0.2, lambda dice: [dice.length(8, 30), dice.length(8, 30)]),
    "Panels.size": (1, lambda dice: [dice.length(5, 20), dice.length(5, 20)]),
    "Panels.joint": (0.3, lambda dice: dice.length(0.02, 0.6)),
    "Panels.margin": (0.3, lambda dice: dice.length(0.05, 1)),
    "Panels.fixing_hole": (0.4, lambda dice: dice.length(0.2, 0.5)),
    "Panels.fixing_spacing": (0.3, lambda dice: dice.length(2, 8)),
    "Screen.open": (0.6, _field),
    "Screen.generation": (0.3, lambda dice: dice.whole(0, 20)),
    "Screen.largest_hole": (0.3, lambda dice: dice.length(0.8, 4)),
    "Screen.margin": (0.3, lambda dice: dice.length(0.1, 2)),
    **dict.fromkeys(
        ["plate_thickness", "web", "smallest_hole"], (0.5, lambda dice: dice.length(0.03, 0.25))
    ),
    "PathForm.thickness": (0.3, lambda dice: dice.pick(0.04, 0.4, dice.real(0.04, 0.4), 1.5)),
    "tube": (0.3, _tube),
    "sizes": (0.2, lambda dice: dice.several(1, 3, _tube)),
    "feet": (0.3, lambda dice: dice.pick("first", "ends", "ground", [1, 2])),
    # Placements
    "cell": (1, _cell),
    "Change.cell": (1, None),
    "twist": (0.3, lambda dice: 360 if dice.chance(0.1) else dice.real(-160, 160)),
    "taper": (0.3, lambda dice: dice.real(0.3, 3)),
    "Column.at": (0.2, lambda dice: [dice.pick(0, -7, 900, 1e5) * dice.cell for _ in range(3)]),
    **dict.fromkeys(["Curve.height", "Surface.height"], (0.01, lambda dice: dice.length(10, 40))),
    **dict.fromkeys(
        ["Column.height", "Ring.height", "Cylinder.height"], (0.1, lambda dice: dice.length(10, 40))
    ),
    "Ring.radius": (0.3, lambda dice: _span(dice, 8, 100)),
    "Cylinder.radius": (0.3, lambda dice: _span(dice, 6, 60)),
    "arc": (0.5, lambda dice: dice.pick(1, 90, 180, 359, dice.real(1, 360))),
    "Curve.points": (1, _guide),
    "Curve.file": (0.2, _guide_file),
    "Surface.file": (1, _surface_file),
    "Surface.thickness": (0.4, lambda dice: dice.length(0.5, 2.4)),
    "Surface.rings": (0.15, None),
    "Surface.merge_rows": (0.1, None),
    "Surface.rows": (0.1, lambda dice: dice.whole(1, 2)),
    "Surface.flattened": NEVER,
    "corners": (0.15, lambda dice: dice.pick("tight", dice.length(8, 40))),
    # Finishing
    "support_free": (0.12, None),
    "bed": (0.8, lambda dice: [dice.length(12, 40) for _ in range(3)]),
    "Printer.scale": (0.15, lambda dice: dice.pick(0.5, 2, dice.real(1, 12))),
    "neck": (0.8, lambda dice: dice.length(0.05, 1)),
    "peg": (0.8, None),
    "clearance": (0.8, lambda dice: dice.length(0.005, 0.05)),
    "Simplify.triangles": (0.08, lambda dice: dice.pick(2_000, 10_000, 20_000)),
    "Simplify.tolerance": (0.08, lambda dice: dice.pick(0, dice.length(0.01, 1))),
    "palette": (0.3, lambda dice: dice.pick(*PALETTES, ["#102030"], ["#27496d", "#fbe9cf"])),
    "background": (0.2, lambda dice: dice.pick("#ffffff", "ivory", "none")),
    "cut_colour": (0.1, lambda dice: "black"),
    "cut_at": (0.02, lambda dice: dice.length(0.1, 1)),
    "eye": (0.1, lambda dice: [dice.length(200, 400), -dice.length(200, 400)]),
    "Picture.sun": (0.1, lambda dice: [dice.real(-180, 180), dice.real(3, 90)]),
    "Picture.figure": (0.1, lambda dice: dice.length(1, 10)),
    "figure_at": (0.1, lambda dice: [dice.length(0.1, 9), dice.length(0.1, 9)]),
    "Picture.size": (1, lambda dice: dice.pick(16, 96, [40, 90])),
    "sheet": (0.7, lambda dice: [dice.length(100, 400), dice.length(100, 400)]),
    "Drawings.thickness": (0.3, lambda dice: dice.length(0.5, 4)),
    "heights": (0.2, _cuts(0, 8)),
    **dict.fromkeys(["section_x", "section_y"], (0.15, _cuts(-2, 2))),
    "Floors.mesh": NEVER,
    "Floors.height": (0.8, lambda dice: dice.length(2, 6)),
    "Floors.outline": (0.35, lambda dice: dice.pick("growth", "growth", "envelope")),
    "Drawings.gap": (0.9, None),
    "Drawings.title": (0.1, lambda dice: dice.pick("Tower", "塔 <b> & %%d")),
    "connectors": (0.15, lambda dice: True),
    "socket_depth": (0.2, lambda dice: dice.length(0.03, 0.2)),
    "socket_wall": (0.2, lambda dice: dice.length(0.01, 0.05)),
    "socket_clearance": (0.2, lambda dice: dice.pick(0, dice.length(0.001, 0.01))),
    "stock_length": (0.2, lambda dice: dice.length(2, 40)),
    "kerf": (0.3, lambda dice: dice.length(0.01, 0.1)),
    "Drawings.scale": (0.1, lambda dice: dice.real(1, 5)),
}
