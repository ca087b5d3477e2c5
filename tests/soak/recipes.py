"""The recipe that a number stands for: any engine, form and placement, and small."""

from dataclasses import replace
from math import ceil

import numpy as np

import voxelife as vl
from soak import files
from soak.by_hand import BY_HAND, neighbours
from soak.dice import Dice, kinds
from soak.features import features_of
from soak.file_keys import add_file_keys
from soak.rules import FAMILIES
from voxelife.core.errors import InputError
from voxelife_exporters.model import MILLIMETRES

ON_A_SITE = ("housing", "commons")
UNSEEDED = ("sproutlife", "stack", *ON_A_SITE)
ON_A_SCREEN = ("life", "elementary")
OF_ORGANISMS = ("organism", "lineage", "generation")
# How often a kind is drawn, against 1 for any that is not named.
WEIGHTS = {"life": 5, "stack": 2, "housing": 0.8, "commons": 0.4, "column": 1.5, "screen": 1.5}
MOST_CELLS = {"smooth": 700, "blocks": 700, "octahedra": 200, "truss": 70}  # or else 200
HEEDLESS = 0.04  # the share of recipes that keep options which may contradict each other
SCANT = 0.1  # the share that may grow one cell, one layer or nothing
FINISHED = 0.25
LAYER_CELLS = 12  # the cells that each layer may have, where a bend needs many layers
TRIES = 7


def recipe_keys(number, folder):
    """The keys of recipe `number`. Any file that it names is written in `folder`."""
    dice = Dice(str(number), BY_HAND, folder)
    units = dice.pick(*MILLIMETRES)
    engine, form, placement = kinds_of(number).values()
    cell = 10 ** dice.real(-6.5, 6) if dice.chance(0.2) else dice.real(2, 20) / MILLIMETRES[units]
    metre = 1000 / MILLIMETRES[units]
    cell = dice.real(3, 4.2) * metre if engine in ON_A_SITE else cell
    dice = replace(dice, cell=float(f"{cell:.3g}"), units=units)

    keys = {
        "units": units,
        "form": dice["form"].table(kinds("form")[form]),
        "placement": dice["placement"].table(kinds("placement")[placement]),
        "repair": dice["repair"].table("Repair"),
        "print": _printer(dice["print"]),
        "simplify": dice["simplify"].table("Simplify"),
        "colour": dice["colour"].table("Colour"),
        "picture": dice["picture"].table("Picture"),
        "drawing": dice["drawing"].table("Drawings"),
    }
    if "file" in keys["placement"]:
        keys["placement"].pop("points", None)
    if form == "truss" and dice.chance(0.4):
        keys["structure"] = dice["structure"].table("Structure")
    if form == "screen" and dice["panelled"].chance(0.5):
        keys["panels"] = dice["panels"].table("Panels")
    if engine in ON_A_SITE:
        keys |= _on_a_site(dice, engine)
    elif form == "screen" and engine in ON_A_SCREEN:
        keys |= _on_a_screen(dice, engine, keys)
    else:
        most = MOST_CELLS.get(form, 200) / 2 ** keys["form"].get("smoothing", 0)
        most = min(most, 100) if keys["print"].get("support_free") else most
        most *= 6 if dice.chance(0.04) else 1
        if dice.chance(SCANT):
            keys |= _small_growth(dice, engine, most, None)
            if dice.chance(0.7):  # most bends would refuse it
                keys["placement"] = {"kind": "column", "cell": keys["placement"]["cell"]}
        else:
            keys |= _small_growth(dice, engine, most, keys["placement"])
        if keys["placement"]["kind"] == "surface":
            if not dice["region"].chance(HEEDLESS):
                _drop(keys["engine"], "envelope", "loft", "mask")
            is_drawn = keys.get("seed", {}).get("pattern", "").endswith((".dxf", ".3dm", ".svg"))
            if dice["covering"].chance(0.95 if is_drawn else 0.7):
                _drop(keys, "seed")
        elif dice.chance(0.3) and not {"envelope", "loft"} & {*keys["engine"]}:
            _leave_the_size_to_voxelife(keys)
    if "cell" in keys["placement"] and dice["finish"].chance(FINISHED):
        keys["finish"] = _finish(dice["finish keys"], keys)
    if "cell" in keys["placement"] and "structure" in keys and dice["cleared"].chance(0.4):
        keys["structure"]["clear"] = dice["clear"].several(1, 2, lambda dice: _solid(dice, 0.5, 3))
    if "site" not in keys and "sun field" in features_of(keys) and dice["shaded"].chance(0.4):
        keys["site"] = _shade(dice["shade"])
    if ("site" in keys or "sun field" in features_of(keys)) and dice["sunlit"].chance(0.2):
        keys["sun"] = dice["sun"].table("Sun")
    add_file_keys(dice["file keys"], keys)
    if not dice.chance(HEEDLESS):
        _reconcile(keys, dice.cell)
    return keys


def kinds_of(number):
    """The engine, form and placement of recipe `number`, unless it is too scant to bend."""
    dice = Dice(str(number), {}, None)
    drawn = {section: _kind(dice, section) for section in ("engine", "form", "placement")}
    if drawn["placement"] == "surface" and drawn["engine"] in ("sproutlife", "constructor"):
        drawn["engine"] = "life"
    if drawn["form"] == "screen" and not dice["screen"].chance(HEEDLESS):
        drawn["engine"] = dice["screen engine"].pick("life", *ON_A_SCREEN)
    if drawn["engine"] in ON_A_SITE:
        return drawn | {"placement": "column"} | ({"form": "building"} if dice.chance(0.6) else {})
    return drawn | ({"form": "smooth"} if drawn["form"] == "building" else {})


def _kind(dice, section):
    return dice[f"{section} kind"].weighed({kind: WEIGHTS.get(kind, 1) for kind in kinds(section)})


def _printer(dice):
    """For a scale model, the printer's lengths are true ones, and a cell is a few millimetres."""
    table = dice.table("Printer")
    if "scale" in table and dice["true size"].chance(0.7):
        cell = dice["printed cell"].real(2, 12) * dice.metre / 1000
        scale = float(f"{min(max(dice.cell / cell, 0.01), 100_000):.3g}")
        return replace(dice, cell=dice.cell / scale).table("Printer") | {"scale": scale}
    return table


def _growth(dice, engine, families=(*FAMILIES, "Life", "hexagonal", "hexagonal")):
    dice = replace(dice, family=dice["family"].pick(*families))
    keys = {
        "engine": dice["engine"].table(kinds("engine")[engine]),
        "random_seed": dice.whole(0, 99),
    }
    if "look" in keys["engine"] and dice["own rule"].chance(0.7):  # let the look choose it
        _drop(keys["engine"], "rule")
    if "loft" in keys["engine"] and not dice["loft"].chance(HEEDLESS):
        _drop(keys["engine"], "layers", "size")
    if engine not in UNSEEDED and dice.chance(0.9):
        keys["seed"] = seed = dice["seed"].table("Seed")
        if "pattern" in seed:
            del seed["soup"]
        for part in seed.get("parts", ()):
            _drop(part, *["pattern"] * ("soup" in part))
    return keys


def _small_growth(dice, engine, most, placement):
    """The first draw that grows few enough cells, and enough for the `placement`, if any."""
    layers = _least_layers(placement) if placement else 0
    most = max(most, LAYER_CELLS * layers)
    for attempt in range(TRIES):
        keys = _growth(dice[attempt], engine)
        if placement:
            _make_likely(keys, layers)
        try:
            stack = vl.grow(vl.Recipe(**keys, units=dice.units, placement={"cell": dice.cell}))
            if len(stack) <= most and (not placement or _suits(stack, placement)):
                return keys
        except InputError:
            if not placement and dice.chance(0.3):
                return keys
        except Exception:  # the trial meets it again, and reports it with its recipe
            return keys
    return _small_growth(dice["again"], engine, 1.5 * most, placement)


def _make_likely(keys, layers):
    """Mend the commonest reasons for which a draw would be thrown away."""
    engine = keys["engine"]
    if "layers" in engine:
        engine["layers"] = max(engine["layers"], layers)
    is_steered = engine["kind"] in ("life", "life3d") and {"density", "look"} & {*engine}
    if is_steered and not {"size", "mask", "envelope", "loft"} & {*engine}:
        engine["size"] = [8, 6] if engine["kind"] == "life" else [8, 6, 16]


def _least_layers(placement):
    """How tall a stack must be, to bend and twist."""
    bend = {"ring": 8, "curve": 16}.get(placement["kind"], 0)
    is_turned = bool({"twist", "taper"} & set(placement))
    return max(bend, 8 * is_turned, ceil(abs(placement.get("twist", 0)) / 20))


def _suits(stack, placement):
    """Whether the stack is wide enough to wrap, and tall enough."""
    columns = (16 if stack.lattice == "hexagonal" else 8) * (placement["kind"] == "cylinder")
    is_tall = len(stack) >= 16 and stack.cropped().shape[0] >= _least_layers(placement)
    return is_tall and stack.shape[2] >= columns


def _solid(dice, least, most):
    if dice.chance(0.2):
        return {"kind": "mesh", "file": files.tetrahedron(dice, "solid", dice.length(least, most))}
    kind = dice.pick("box", "cylinder", "cylinder", "sphere")
    key, share = ("size", 1) if kind == "box" else ("radius", 0.5)
    table = {"kind": kind, key: dice.length(share * least, share * most)}
    if kind == "cylinder" and dice.chance(0.3):
        table["axis"] = dice.pick(*"xyz")
    if kind == "cylinder" and dice["short"].chance(0.3):
        table["height"] = dice.length(least, most)
    if dice.chance(0.3):  # on the grid, where faces coincide
        table["centre"] = [dice.whole(0, 6) * dice.cell / 2 for _ in range(3)]
    return table


def _finish(dice, keys):
    """Some steps of a finish that suit the rest. A shape may well miss the model, or swallow it."""
    engine, placement = keys["engine"], keys["placement"]["kind"]
    is_level = placement in ("column", "cylinder")
    has_wall = placement == "cylinder" or bool({"mask", "envelope", "loft"} & {*engine})
    has_wall &= engine["kind"] != "sproutlife" and keys["form"]["kind"] != "screen"
    liners = 0.15 if placement == "cylinder" else 0.5  # most cylinders here are too thin for one

    choices = {
        "liner": (liners * is_level * has_wall, dice.length(0.1, 1)),
        "rim": (0.3 * is_level, dice.length(0.2, 3)),
        "floors": (0.25, dice.pick(dice.length(2, 6), dice["floors"].table("Floors"))),
        "add": (0.3, dice["add"].several(1, 2, lambda dice: _solid(dice, 1, 6))),
        "cut": (0.6, dice["cut"].several(1, 3, lambda dice: _solid(dice, 0.5, 4))),
        "keep": (0.3, dice["keep"].several(1, 2, lambda dice: _solid(dice, 4, 16))),
    }
    if "envelope" in engine and dice.chance(0.5):
        choices["keep"] = 1, ["envelope"]
    return {key: value for key, (share, value) in choices.items() if dice.chance(share)}


def _on_a_site(dice, engine):
    far = dice["survey"].pick(0, 0, 532_000 * dice.metre)
    crs, place = files.GRID
    is_on_grid = dice["grid"].chance(0.25)
    dice = replace(dice, middle=[x * dice.metre for x in place] if is_on_grid else (far, 2 * far))
    keys = _growth(dice, engine)
    keys["engine"]["floor_area_ratio"] *= keys["engine"]["layers"]
    if str(keys["engine"].get("rule")).endswith("H") and not dice.chance(HEEDLESS):
        del keys["engine"]["rule"]
    site = dice["site"].table("Plot")
    is_mapped = str(site["outline"]).endswith(".geojson")
    if is_on_grid:
        site["crs"] = crs
        _drop(site, *["north", "latitude", "longitude"] * dice["implied"].chance(0.8))
    elif is_mapped:  # its origin is its first corner, so nothing else is drawn in its coordinates
        _drop(site, "clear", "holes", "north", "latitude", "longitude")
        _drop(keys["engine"], "pinned", "seed_at", "cores")
        _drop(site, *["sides"] * any("near" in side for side in site.get("sides", ())))
    if dice["neighbours"].chance(0.7 if is_mapped else 0.3):
        is_mapped = dice["footprints"].chance(0.6) if is_on_grid else is_mapped
        middle, metre = np.multiply(dice.middle, not is_mapped), dice.metre
        site["neighbours"] = neighbours(dice["town"], middle, 48 * metre, 8 * metre, is_mapped)
    return keys | {"site": site, "placement": {"kind": "column", "cell": dice.cell}}


def _shade(dice):
    """The site of a sun field. Footprints have heights in metres, so they suit only large cells."""
    is_mapped = 0.01 < dice.cell / dice.metre < 10 and dice.chance(0.6)
    site = dict(zip(("longitude", "latitude"), files.PLACE, strict=True)) if is_mapped else {}
    return site | {"neighbours": neighbours(dice, 0, 25 * dice.cell, 6 * dice.cell, is_mapped)}


def _on_a_screen(dice, engine, keys):
    """A small wall under a rule that lasts. One thing alone sets its size."""
    growth = _growth(dice, engine, ["Life", "Life-like", "von Neumann", "isotropic", "function"])
    table, placement = growth["engine"], keys["placement"]
    if dice["heedless screen"].chance(HEEDLESS / 2):
        return growth
    _drop(table, "look", "density", "envelope", "loft", "boundary", "size", "layers")
    if engine == "life":
        rule = table.get("rule", "Maze")
        table["rule"] = rule if callable(rule) else rule.partition(":")[0]
        if dice["lasting"].chance(0.6):
            table["rule"] = dice["lasting rule"].pick("Maze", "Mazectric", "B1357/S1357", "B2/S123")
    if dice["own seed"].chance(0.7 if engine == "life" else 0.97):
        _drop(growth, "seed")
    elif dice["plain seed"].chance(0.8):
        _drop(growth.get("seed", {}), "parts")
        _drop(growth.get("seed", {}).get("soup", {}), "symmetry", "shape")
    if len(points := placement.get("points", ())) > 3 and points[0] == points[-1]:
        del points[-1]  # a screen cannot close
    if placement["kind"] == "ring":
        placement["arc"] = min(placement.get("arc", 180), 270)
    if placement["kind"] == "surface":
        _drop(keys["form"], "size")
        _drop(placement, "thickness", "rows")
        _drop(table, "mask")
        placement["cell"] = dice.cell / 2
    elif "size" not in keys["form"]:
        columns, layers = dice.whole(12, 24), dice.whole(18, 26)
        table |= {"size": [columns, layers] if engine == "life" else columns, "layers": layers}
    return growth


def _leave_the_size_to_voxelife(keys):
    """Lengths in proportion to the cell go with it, but for those that voxelife fits cells to."""
    lengths = {
        "placement": ["cell", "at", "height"],
        "form": ["radius", "end_radius", "precision"],
        "structure": [
            "tube",
            "sizes",
            "stock_length",
            "kerf",
            *(f"socket_{x}" for x in ("depth", "wall", "clearance")),
        ],
        "print": ["bed", "neck", "peg", "clearance"],
        "simplify": ["tolerance"],
        "picture": ["eye", "figure", "figure_at"],
        "drawing": ["sheet", "thickness", "gap", "kerf", "heights", "section_x", "section_y"],
    }
    for section, names in lengths.items():
        _drop(keys.get(section, {}), *names)


def _reconcile(keys, cell):
    """Drop the options that the docs say do not go together, or that together cost too much."""
    engine, form, placement = keys["engine"], keys["form"], keys["placement"]
    points = placement.get("points", [0, int("file" not in placement)])  # a file's may be closed
    is_ring = placement.get("kind") == "ring" and placement.get("arc", 360) == 360
    if is_ring or points[0] == points[-1]:
        _drop(placement, "taper", *["twist"] * (placement.get("twist") != 360))
    if form["kind"] not in ("smooth", "blocks", "octahedra", "sinews"):
        _drop(keys["print"], "support_free")
    if np.ptp(np.log10(placement.get("cell", 1))) > 1 and (
        keys["print"].get("support_free") or form["kind"] in ("truss", "path")
    ):
        placement["cell"] = sorted(placement["cell"])[1]  # or sampling it could take minutes
    if "clear" in keys.get("structure", {}):
        _drop(keys["repair"], "base")
    if "panels" in keys:
        _drop(keys, "finish")
        _drop(keys["repair"], "base")
        keys["simplify"] = {}
    if isinstance(form.get("radius"), list | dict):
        _drop(form, "radius_by")
    if form.get("radius_by", "none") == "none":
        _drop(form, "end_radius")
    else:
        _drop(keys.get("structure", {}), "tube", "sizes", "connectors")
    if engine["kind"] != "sproutlife" and keys["colour"].get("by") in OF_ORGANISMS:
        _drop(keys["colour"], "by")
    if keys["colour"].get("by") == "cell":  # no stack here has colours
        _drop(keys["colour"], "by")
    if keys["colour"].get("by") == "field" and "field" not in keys["colour"]:
        _drop(keys["colour"], "by")
    if placement.get("kind") == "surface" and np.ptp(np.log10(placement["cell"])) > 0.4:
        placement["cell"] = cell  # or too few would fit it, or too many
    is_drawn = placement.get("kind") in ("curve", "surface") or engine["kind"] in ON_A_SITE
    if is_drawn or "at" in placement:  # it may lie far off
        _drop(keys["picture"], "eye")
    is_held = {"loft", "envelope"} & {*engine} or ("size" in form and form["kind"] == "screen")
    if is_held or (placement.get("upright") and "radius" in placement):
        _drop(placement, "height")
    if form.get("mode") == "family":
        _drop(form, "output" if engine["kind"] == "sproutlife" else "mode")
    if form.get("mode") in ("loop", "layers") or form.get("output") == "modules":
        _drop(form, *["thickness"] * (form.get("thickness", 0) > 0.4))


def _drop(table, *names):
    for name in names:
        table.pop(name, None)
