"""What a mesh, drawing or image can be in a design, and the design that each choice gives.

A design that already has such a part keeps its settings. Any other starts again from a purpose,
with lengths that suit the file.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from voxelife.apps.studio.editing import DEFAULT_KEYS, with_seed
from voxelife.apps.studio.geometry_file import GeometryFile, Medium
from voxelife.apps.studio.keys import without
from voxelife.apps.studio.main_controls import source_of
from voxelife.apps.studio.purposes import purposes
from voxelife.core.errors import InputError
from voxelife.core.schema import given_keys, value_at
from voxelife.core.units import FileUnits
from voxelife.core.wording import figure, lengths, significant
from voxelife.engines.patterns.formats import read_pattern
from voxelife.engines.patterns.options import Bitmap
from voxelife.engines.steering.options import is_steered
from voxelife.geometry.cad.curves import read_paths
from voxelife.geometry.profile import revolved
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.unit_conversion import with_units
from voxelife_exporters.model import MILLIMETRES, Units

BUILDING = 6000  # mm; anything larger is measured in metres or feet
SKIN_CELLS = 6000  # on the surface of an envelope: enough for a pattern, and still quick
SHELL_CELLS = 600  # on a surface, for a truss
ACROSS = 48  # cells across a drawn seed or plan
PHOTOGRAPH_CELLS = 110  # along a screen's longer side


@dataclass(frozen=True)
class Role:
    title: str
    caption: str
    media: tuple[Medium, ...]
    apply: Callable[[Recipe, GeometryFile], Recipe]
    layer: str = "$^"  # matches the names of the layers that are likely to hold it


def _round(length: float) -> float:
    return significant(length, 2)


def _units_for(file: GeometryFile) -> Units:
    is_large = file.extent.max() * file.millimetres > BUILDING
    if file.millimetres in (MILLIMETRES["in"], MILLIMETRES["ft"]):
        return "ft" if is_large else "in"
    return "m" if is_large else "mm"


def _file_keys(file: GeometryFile) -> dict[str, object]:
    keys = {"file": file.path, "cad_layer": file.layer, "file_units": file.file_units}
    return {name: value for name, value in keys.items() if value}


def _start(
    purpose: str, recipe: Recipe, file: GeometryFile, *, keeps: bool
) -> tuple[Recipe, float]:
    """Return the design to put the file in, and the factor from the file's units to its own."""
    if not keeps:
        look, is_own = value_at(recipe, "engine.look"), "colour" in recipe.model_fields_set
        start = with_units(purposes()[purpose].recipe(), _units_for(file))
        if look and value_at(start, "engine.look") and not _is_sample(recipe):
            start = start.with_keys({"engine.look": look})
        is_plain = recipe.colour.by in (None, "layer") and recipe.colour.field is None
        recipe = start.replace(colour=recipe.colour) if is_own and is_plain and look else start
    return recipe, file.millimetres / MILLIMETRES[recipe.units]


def _is_sample(recipe: Recipe) -> bool:
    return bool((source := source_of(recipe)) and source.is_sample)


def _suits(recipe: Recipe, label: str, file: GeometryFile, cell: float) -> bool:
    """Return whether the design has such a part, with cells near `cell` in the file's units."""
    source, own = source_of(recipe), recipe.placement.cell
    if not (source and source.label == label and own):
        return False
    ratio = np.mean(own) * MILLIMETRES[recipe.units] / (cell * file.millimetres)
    return bool(0.6 < ratio < 1.7)


def _as_envelope(recipe: Recipe, file: GeometryFile) -> Recipe:
    if file.medium == "drawing":
        paths = read_paths(file.path, "m", file.layer, "m")
        file = replace(file, triangles=revolved(paths, file.path.name).corners)
    label, purpose = ("Massing", "tower") if file.medium == "mesh" else ("Profile", "vessel")
    cell = min(np.sqrt(file.area / SKIN_CELLS), file.extent.min() / 8) or file.extent.max()
    cell = max(cell, np.sqrt(file.area / SKIN_CELLS) / 2)
    keeps = _suits(recipe, label, file, cell)
    recipe, scale = _start(purpose, recipe, file, keeps=keeps)
    old = given_keys(value_at(recipe, "engine.envelope"))
    envelope = {name: old[name] for name in ("skin", "margin", "closed") if name in old}
    keys: dict[str, object] = {}
    if not keeps:
        cell = _round(cell * scale)
        factor = cell / np.mean(recipe.placement.cell or cell)
        envelope["skin"] = _round(envelope["skin"] * factor)
        keys = {"placement.cell": cell}
        for key in ("finish.liner", "finish.rim"):
            keys |= {key: _round(length * factor)} if (length := value_at(recipe, key)) else {}
    recipe = without(recipe, "engine.envelope", "engine.edits", "placement.at")
    return recipe.with_keys(keys | {"engine.envelope": envelope | _file_keys(file)})


def _as_surface(recipe: Recipe, file: GeometryFile) -> Recipe:
    """Lay the current screen over the surface. If none, a roof gets a truss, and a wall a look."""
    if recipe.form.is_plate:
        finest = (
            np.sqrt(file.area) / PHOTOGRAPH_CELLS * file.millimetres / MILLIMETRES[recipe.units]
        )
        cell = max(_round(finest), float(np.mean(recipe.placement.cell or 0)))
        recipe = without(recipe, "form.size", "engine.size", "engine.layers", "engine.mask")
        return recipe.replace(placement={"kind": "surface", "cell": cell} | _file_keys(file))
    is_roof = np.abs(file.surface.area_vectors[:, 2]).sum() > 0.4 * file.area
    is_roof &= file.extent.max() * file.millimetres > BUILDING / 2
    source = source_of(recipe)
    is_truss = recipe.form.has_structure if source and source.label == "Surface" else is_roof
    cell = np.sqrt(file.area / (SHELL_CELLS if is_truss else SKIN_CELLS / 2))
    if _suits(recipe, "Surface", file, cell):
        placement = given_keys(recipe.placement) | {"flattened": None}
        placement |= {"cad_layer": None, "file_units": None} | _file_keys(file)
        return recipe.replace(placement=placement)
    recipe, scale = _start("pavilion" if is_truss else "tower", recipe, file, keeps=False)
    cell = _round(cell * scale)
    if is_truss:
        factor = cell / np.mean(recipe.placement.cell or cell)
        tube = [_round(length * factor) for length in value_at(recipe, "structure.tube")]
        recipe = recipe.with_keys({"structure.tube": tube})
    else:
        recipe = without(recipe, "engine.envelope", "engine.density", "form.flat_top", "finish")
    return recipe.replace(placement={"kind": "surface", "cell": cell} | _file_keys(file))


def _as_plan(recipe: Recipe, file: GeometryFile) -> Recipe:
    look = value_at(recipe, "engine.look") or "arcade"
    keys = {"engine.look": look, "engine.layers": 32, "form.detail": 2, "form.flat_top": True}
    if file.medium == "image":
        mask = {"file": file.path, "image": _bitmap(file)}
        keys["repair.base"] = True  # it joins the letters of a word
        return Recipe.load(None, keys | {"engine.mask": {"kind": "polygon"} | mask})
    units = _units_for(file)
    cell = np.sqrt(file.extent[:2].prod()) / ACROSS * file.millimetres / MILLIMETRES[units]
    keys |= {"units": units, "engine.mask": {"kind": "polygon"} | _file_keys(file)}
    return Recipe.load(None, keys | ({"placement.cell": _round(cell)} if cell else {}))


def _as_site(recipe: Recipe, file: GeometryFile) -> Recipe:
    is_own = recipe.engine.has_site and not _is_sample(recipe)
    recipe = recipe if recipe.engine.has_site else purposes()["housing"].recipe()
    if not is_own and _units_for(file) == "ft":
        recipe = with_units(recipe, "ft")
    site: dict[str, object] = {"outline": file.path, "layer": file.layer}
    site["file_units"] = file.file_units
    if (point := file.point_in_lot()) is not None:
        site["at"] = (point * file.millimetres / MILLIMETRES[recipe.units]).round(3).tolist()
    site |= {name: value_at(recipe.site, name) for name in ("setback", "height_limit")}
    recipe = without(recipe, "engine.moves", "engine.cores", "engine.pinned", "site")
    return recipe.with_keys({"site": {name: x for name, x in site.items() if x is not None}})


def _as_neighbours(recipe: Recipe, file: GeometryFile) -> Recipe:
    if file.layer:
        raise InputError("neighbours are read from the whole file; choose All layers")
    keys = {"site.neighbours": file.path, "site.neighbours_file_units": file.file_units}
    if recipe.engine.has_site or recipe.has_sun_field:
        return recipe.with_keys(keys)
    if not value_at(recipe, "engine.envelope"):
        raise InputError("neighbours shade a site or a massing, so bring that in first")
    sunny = {"engine.density": {"kind": "sun", "values": [0.5, 0.14]}}  # or they have no effect
    return without(recipe, "engine.density").with_keys(keys | sunny)


def _bitmap(file: GeometryFile) -> dict[str, int]:
    """Return the keys that read an image at a size that grows quickly."""
    assert file.tones is not None
    keys = {"size": ACROSS} if max(file.tones.shape) > 2 * ACROSS else {}
    if not len(read_pattern(file.path, Bitmap(**keys))):
        raise InputError("it is blank: only the dark parts of an image become cells")
    return keys


def _as_seed(recipe: Recipe, file: GeometryFile) -> Recipe:
    if source_of(recipe) or value_at(recipe, "engine.loft") or recipe.form.is_plate:
        recipe = Recipe(**DEFAULT_KEYS)
    seed: dict[str, object] = {"pattern": file.path}
    if file.medium == "image":
        return with_seed(recipe, seed | {"image": _bitmap(file)}, keeps_rule=False)
    recipe = without(recipe, "placement.cell", "placement.at", "engine.size")
    seed |= {name: value for name, value in _file_keys(file).items() if name != "file"}
    return with_seed(with_units(recipe, _units_for(file)), seed, keeps_rule=False)


def _as_openings(recipe: Recipe, file: GeometryFile) -> Recipe:
    assert file.tones is not None
    keys: dict[str, object] = {}
    if not recipe.form.is_plate:
        recipe = purposes()["screen"].recipe()
    if size := value_at(recipe, "form.size"):
        rows, columns = np.array(file.tones.shape) * max(size) / max(file.tones.shape)
        own = float(np.mean(recipe.placement.cell or np.inf))
        cell = min(_round(max(size) / PHOTOGRAPH_CELLS), own)
        keys = {"form.size": [significant(x, 4) for x in (columns, rows)], "placement.cell": cell}
        if (thickness := value_at(recipe, "form.plate_thickness")) and thickness > cell / 8:
            keys["form.plate_thickness"] = _round(cell / 10)  # it sets the thinnest line
    field = {"kind": "image", "file": file.path, "values": [0.06, 0.7]}
    return without(recipe, "form.open").with_keys(keys | {"form.open": field})


def _as_density(recipe: Recipe, file: GeometryFile) -> Recipe:
    assert file.tones is not None
    if recipe.form.is_plate or not (is_steered(recipe.engine) or value_at(recipe, "engine.look")):
        rows, columns = np.rint(np.array(file.tones.shape) * 2 * ACROSS / max(file.tones.shape))
        wall = {"look": "lace", "size": [max(int(columns), 8), 2], "layers": max(int(rows), 8)}
        recipe = Recipe(engine=wall, form={"detail": 2}, colour={"palette": "#3d4b5c"})
    field = {"kind": "image", "file": file.path, "values": [0.42, 0.05]}
    return without(recipe, "engine.density").with_keys({"engine.density": field})


ROLES = {
    "envelope": Role(
        "An envelope",
        "A massing or any solid. The pattern grows in its skin.",
        ("mesh",),
        _as_envelope,
        "massing|envelope",
    ),
    "surface": Role(
        "A surface", "A roof or a wall. The pattern is laid over it.", ("mesh",), _as_surface
    ),
    "openings": Role(
        "A screen's openings",
        "Light parts are open, and dark ones closed.",
        ("image",),
        _as_openings,
    ),
    "density": Role(
        "A density", "Growth is dense where the image is dark.", ("image",), _as_density
    ),
    "seed": Role(
        "A seed", "The first layer. The form grows from it.", ("drawing", "image"), _as_seed, "seed"
    ),
    "plan": Role(
        "A plan",
        "An outline. Growth fills it, and rises straight up.",
        ("drawing", "image"),
        _as_plan,
        "plan|outline|footprint|mask|boundary",
    ),
    "profile": Role(
        "A vessel's profile",
        "One curve, turned about its axis into an envelope.",
        ("drawing",),
        _as_envelope,
        "profile",
    ),
    "site": Role(
        "A site",
        "The boundary of the land, for housing.",
        ("drawing", "map"),
        _as_site,
        r"boundary|site|plot|parcel|red.?line|\blots?\b",
    ),
    "neighbours": Role(
        "Neighbours",
        "Buildings that cast shade and block daylight.",
        ("mesh", "map"),
        _as_neighbours,
    ),
}


def size_text(file: GeometryFile) -> str:
    """Return the file's real size as text."""
    if file.tones is not None:
        return "An image of {1:,} × {0:,} pixels".format(*file.tones.shape)
    units = _units_for(file)
    sides = (file.extent * file.millimetres / MILLIMETRES[units]).tolist()
    return lengths(tuple(side for side in sides if side > 1e-6 * max(sides)) or (0,), units)


def lot_names(file: GeometryFile) -> list[str]:
    """Name each of the file's lots by its number and its area."""
    units = _units_for(file)
    scale = (file.millimetres / MILLIMETRES[units]) ** 2
    return [f"Lot {n}: {figure(x.area * scale)} {units}²" for n, x in enumerate(file.lots, 1)]


def roles_for(file: GeometryFile) -> list[str]:
    return [name for name, role in ROLES.items() if file.medium in role.media]


def likely_layer(role: str, file: GeometryFile) -> str | None:
    return next((x for x in file.layers if re.search(ROLES[role].layer, x, re.IGNORECASE)), None)


def likely_units(recipe: Recipe, file: GeometryFile) -> FileUnits | None:
    """Guess the units of a file that states none."""
    if file.declared or file.medium == "image":
        return None
    longest = file.extent.max()
    if file.path.suffix.lower().startswith(".svg") and not recipe.engine.has_site:
        return "mm"
    if recipe.units in ("in", "ft", "cm"):
        return recipe.units
    # A printer's file is in mm, and a massing model usually in metres.
    is_small = file.path.suffix.lower() == ".stl" and recipe.units == "mm" and longest > 20
    return "mm" if is_small or longest > 2000 else "m"


def likely_role(recipe: Recipe, file: GeometryFile) -> str:
    """Guess what a file is, from its content and from the design that is open."""
    source = source_of(recipe)
    label, has_site = source.label if source else "", recipe.engine.has_site
    if file.medium == "image":
        if recipe.form.is_plate or not file.is_photograph:
            return "openings" if recipe.form.is_plate else "seed"
        return "density" if is_steered(recipe.engine) else "openings"
    if file.medium == "map":
        return (
            "neighbours" if has_site and len(file.curves) > 1 and not _is_sample(recipe) else "site"
        )
    if file.medium == "mesh":
        if has_site:
            return "neighbours"
        # A massing may lack its floor and its roof, which leaves only level edges open.
        open_edges = file.surface.along(np.flatnonzero(file.surface.uses == 1))
        slopes = np.abs(open_edges[:, 2]) > 1e-4 * file.extent.max()
        is_sheet = len(slopes) and (label == "Surface" or slopes.mean() > 0.2)
        return "surface" if is_sheet or not file.extent.all() else "envelope"
    is_land = file.extent.max() * file.millimetres > 5 * BUILDING
    if has_site or (is_land and likely_layer("site", file)):
        return "site"
    is_upright = file.extent[2] > file.extent[:2].min()
    is_lone = len(file.curves) <= 2 and not (file.outlines or len(file.points))  # and its axis
    if label == "Profile" or is_upright or is_lone or likely_layer("profile", file):
        return "profile"
    return "plan" if file.outlines and not len(file.points) else "seed"
