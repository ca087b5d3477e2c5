"""The steps under /recipe/, each of which sets one part of a recipe and passes it on."""

from dataclasses import replace

from voxelife.apps.grasshopper import designs
from voxelife.apps.grasshopper.component import MANY, Input
from voxelife.apps.grasshopper.shapes import (
    CURVE,
    MESH,
    POINT,
    guide_keys,
    pin_tables,
    site_keys,
    solid_table,
    surface_keys,
)
from voxelife.apps.grasshopper.step import Addition, option, step
from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect, note, note_unused
from voxelife.engines.envelope import Envelope
from voxelife.engines.life import Life
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.patterns.soup import Soup
from voxelife.fabrication.finish.options import Finish, Floors
from voxelife.forms.panels import Panels
from voxelife.forms.repair.repair import Repair
from voxelife.forms.screen.form import Screen
from voxelife.forms.smooth import Smooth
from voxelife.forms.structure.options import Structure
from voxelife.forms.truss import Trussed
from voxelife.geometry.placement.column import Column
from voxelife.geometry.placement.surface import Surface
from voxelife.housing.engines import Housing
from voxelife.housing.site.plot import Plot
from voxelife.pipeline.kinds import form_class
from voxelife.pipeline.recipe import Recipe

SOLIDS = {
    "add": "Closed solids to fuse to the form.",
    "cut": "Closed solids to cut out of it.",
    "keep": "Closed solids outside which all is cut off.",
}


def _many(name: str, description: str) -> Input:
    return Input(name, "Geometry", description, at_most=MANY)


def _seed(change: Addition) -> None:
    if drawing := change.shapes("Drawing"):
        change.drawn["seed"] = drawing.only(POINT, CURVE)
    if str(change.keys.get("seed.pattern", "soup")).lower() != "soup":
        soup = {x.name: change.keys.pop(x.key, None) for x in change.inputs if ".soup." in x.key}
        note_unused(soup, "Pattern is not soup")


SEED = step(
    "Choose the first layer: a named pattern, a random soup, or your own points and curves.",
    "seed",
    (
        option("seed.pattern", Seed),
        _many("Drawing", "Points and curves, in place of a pattern. A closed curve is filled."),
        option("seed.soup.size", Soup, "SoupSize"),
        option("seed.soup.density", Soup, "SoupDensity"),
        option("seed.soup.symmetry", Soup),
        option("random_seed", Recipe),
    ),
    _seed,
)

GROW = step(
    "Choose how it grows: by a named look or by a rule, with time as height.",
    "grow",
    tuple(option(f"engine.{key}", Life) for key in ("look", "rule", "layers", "density", "size")),
)


def _region(change: Addition) -> None:
    if boundary := change.shapes("Boundary"):
        # This is only a check, so that an open curve turns this component red.
        boundary.outlines(change.before.units, in_own_plane=True)
        change.drawn["mask"] = boundary
    if loft := change.shapes("Loft"):
        if len(loft.plans()) < 2:
            raise InputError("Loft needs closed curves at two heights or more")
        change.drawn["loft"] = loft
    if envelope := change.shapes("Envelope"):
        change.drawn["envelope"] = envelope.only(MESH)
    elif "envelope" not in change.before.drawn and not change.before.source:
        keyed = {x.name: change.keys.pop(x.key, None) for x in change.inputs if x.key}
        note_unused(keyed, "Envelope is not connected")
    change.is_complete = False


REGION = step(
    "Keep growth inside an outline, a massing, or a loft through plans.",
    "region",
    (
        designs.BOUNDARY,
        _many("Envelope", "Closed Breps, SubDs or meshes that growth stays inside."),
        option("engine.envelope.skin", Envelope),
        Input(
            "Loft",
            "Curve",
            "Level, closed curves at two heights or more. Growth runs from each height to the "
            "next, and branches or merges where needed.",
            at_most=MANY,
        ),
    ),
    _region,
)


def _housing(change: Addition) -> None:
    change.keys["engine.kind"] = "housing"
    if site := change.shapes("Site"):
        change.keys |= site_keys(site, change.before.units)
    if dwellings := change.shapes("Pinned"):
        change.keys["engine.pinned"] = pin_tables(dwellings, change.given.get("PinnedFloor", [0]))
        ground = site.items[0][0, 2] if site else 0
        if "PinnedFloor" not in change.given and dwellings.is_off_level(ground):
            note(no_effect(["the height of Pinned"], "PinnedFloor gives each one's floor"))
    else:
        note_unused({"PinnedFloor": change.given.get("PinnedFloor")}, "Pinned is not connected")
    if cores := change.shapes("Cores"):
        change.keys["engine.cores"] = [point[:2].tolist() for point in cores.items]


HOUSING = step(
    "Grow flats, corridors and cores on a site.",
    "housing",
    (
        Input("Site", "Curve", "The site's boundary. A curve within it is a hole.", at_most=MANY),
        option("engine.rule", Housing),
        option("engine.layers", Housing, "Floors"),
        option("engine.floor_area_ratio", Housing),
        option("site.setback", Plot),
        Input("Pinned", "Curve", "Your own dwellings, each a closed curve.", at_most=MANY),
        Input("PinnedFloor", "Integer", "The floor of each. By default, 0.", at_most=MANY),
        Input("Cores", "Point", "Where the stairs stand. Unset, they are placed.", at_most=MANY),
    ),
    _housing,
)


def _form(change: Addition) -> None:
    kind = str(change.keys.get("form.kind", change.before.keys.get("form.kind"))).lower()
    if kind in designs.FORMS:
        change.drop_unused("form", form_class(kind), f"Form is {kind}")


FORM = step(
    "Choose the geometry that the cells become. Trusses and screens have components of their own.",
    "form",
    (
        designs.FORM.optional(),
        option("form.thickness", Smooth),
        option("form.calm", Smooth),
        designs.DETAIL.optional(),
    ),
    _form,
)

TRUSS = step(
    "Make it a truss, and check whether it stands.",
    "truss",
    (
        option("form.reach", Trussed),
        option("form.links", Trussed),
        option("form.radius", Trussed),
        option("structure.tube", Structure),
        option("structure.material", Structure),
        option("structure.stiffen", Structure),
        option("form.solid", Trussed),
    ),
    lambda change: change.keys.update({"form.kind": "truss", "structure": {}}),
)


def _screen(change: Addition) -> None:
    change.keys["form.kind"] = "screen"
    for key in "form.size", "panels.size":
        if isinstance(side := change.keys.get(key), float):  # one slider gives a square
            change.keys[key] = [side, side]


SCREEN = step(
    "Make it a perforated plate, whole or in panels.",
    "screen",
    (
        option("form.open", Screen),
        option("form.size", Screen),
        option("form.plate_thickness", Screen),
        option("form.web", Screen),
        option("panels.size", Panels, "PanelSize"),
        option("panels.joint", Panels),
    ),
    _screen,
)


def _place(change: Addition) -> None:
    guide, surface = change.shapes("Guide"), change.shapes("Surface")
    if guide and surface:
        raise InputError("connect Guide or Surface, not both")
    if surface:
        note_unused({"Height": change.keys.pop("placement.height", None)}, "Surface is connected")
        change.drop_unused("placement", Surface, "Surface is connected")
        change.keys |= surface_keys(surface)
    elif guide or not (change.before.source or "placement.kind" in change.before.keys):
        change.drop_unused("placement", Column, "Surface is not connected")
        change.keys |= guide_keys(guide.items[0]) if guide else {}


PLACE = step(
    "Give it a size, and stand it upright, along a curve or on a surface.",
    "place",
    (
        designs.CELL.optional(),
        option("placement.height", Column),
        option("placement.twist", Column),
        option("placement.taper", Column),
        designs.GUIDE,
        Input(
            "Surface", "Geometry", "An open surface, Brep or mesh to grow on: a sheet or a tube."
        ),
        option("placement.thickness", Surface, "Depth"),
    ),
    _place,
)


def _finish(change: Addition) -> None:
    for how in SOLIDS:
        if solids := change.shapes(how.title()):
            earlier = change.pop_earlier(key := f"finish.{how}") or []
            change.keys[key] = [*(earlier if isinstance(earlier, list) else [earlier])]
            change.keys[key].append(solid_table(solids))


FINISH = step(
    "Join exact geometry to the form: a base, floors, a rim, a liner, or your own solids.",
    "finish",
    (
        option("repair.base", Repair),
        option("finish.floors.height", Floors, "FloorHeight"),
        option("finish.rim", Finish),
        option("finish.liner", Finish),
        *(_many(how.title(), description) for how, description in SOLIDS.items()),
    ),
    _finish,
)


def _set(change: Addition) -> None:
    change.keys, change.is_complete = designs.settings(change.given), False
    if change.keys.get("units", units := change.before.units) != units:
        raise InputError(f"the recipe is in {units}; to change that, change the document's units")


SET = step(
    "Set any other recipe keys.",
    "set",
    (replace(designs.SET, description=f"{designs.SET.description} Put one on each line."),),
    _set,
)
