"""Fits the engine to the board that a surface asks for, so that its growth covers the surface."""

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect, note, note_unused
from voxelife.core.schema import value_at
from voxelife.core.voxels import Voxels
from voxelife.engines.cut_off import note_cut
from voxelife.engines.envelope import Envelope
from voxelife.engines.region import Confined
from voxelife.engines.saved import SavedStack
from voxelife.engines.seeding import Seeded, resolve_seed
from voxelife.engines.steering.options import Steerable, is_steered
from voxelife.forms.screen.form import usual_thickness
from voxelife.geometry.file_sizes import SizedFile, explaining_size, size_advice
from voxelife.geometry.placement.placement import BoardRequest
from voxelife.geometry.placement.scale import triple
from voxelife.geometry.placement.surface import MAX_SIDE, ROWS, SITES, Surface
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.screen_wall import SURFACE_SETS_BOARD, default_cell
from voxelife.pipeline.seed_fitting import live_sites

# The density for a recipe with no seed, and the weave. A looser weave tears a thin wall.
COVERING = 0.3, 0.8
TRUSS_COVERING = 0.6, 1.0
DEEPEST_SEED = 9  # rows; a wall of no stated thickness is made this deep to hold its seed
TRUSS = 800, 2  # sites and rows, if they are unset


class BoardSites(Envelope):
    """The sites of the placement's board. Each build makes them, so no recipe holds them."""

    key = "the surface"


def on_surface(recipe: Recipe, surface: Surface) -> Recipe:
    """Return `recipe` with its surface embedded, and its engine and seed sized for it."""
    recipe = without_board(recipe)
    engine, seed = recipe.engine, recipe.seed
    if isinstance(engine, SavedStack):
        surface = (_as_plate if recipe.form.is_plate else _divided)(recipe, surface)
        stack = engine.grow(recipe.random_seed)
        kept = surface.board.voxels.holds(surface.arranged(stack).cells).sum()
        note_cut(np.arange(len(stack)) < kept, BoardSites.key, "the stack")
        return recipe.replace(placement=surface)
    if not (isinstance(engine, Seeded) and isinstance(engine, Steerable)):
        raise InputError(
            f"the {engine.kind} engine cannot grow on a surface; "
            "use engine.kind = life, elementary or life3d"
        )
    for key in "envelope", "loft", "mask":
        if value_at(engine, key):
            raise InputError(f"the surface is the region to grow in; leave engine.{key} out")
    if recipe.form.is_plate:
        return recipe.replace(placement=_as_plate(recipe, surface))
    is_seeded = (seed.is_given or seed.parts) and not seed.own_soup
    if not (is_seeded or seed.own_soup):
        seed = seed.replace(soup={})
    engine, _, pattern = resolve_seed(engine, seed, recipe.random_seed)
    if engine.dimensions == 1:
        if surface.rows not in (None, 1):
            raise InputError("an elementary rule has one row of cells; leave placement.rows out")
        surface = surface.replace(rows=1)
    elif not value_at(engine, "look"):
        density, weave = TRUSS_COVERING if recipe.form.has_structure else COVERING
        if not is_seeded and value_at(engine, "density") is None:
            engine = engine.replace(density=density)
        if is_steered(engine) and value_at(engine, "weave") is None:
            engine = engine.replace(weave=weave)
    surface = _divided(recipe, surface, pattern.box.height if is_seeded else 1)
    engine = _sized(engine, surface.board, recipe)
    if (soup := seed.own_soup) and not soup.size and engine.dimensions == 2:
        seed = seed.replace(soup=soup.replace(size=surface.board.sites.shape[1]))
    engine, seed, pattern = resolve_seed(engine, seed, recipe.random_seed)
    try:
        corner = engine.seed_corner(pattern)
    except InputError as error:
        raise InputError(f"{error}; {SURFACE_SETS_BOARD}") from None
    if isinstance(engine, Confined):
        sites = _on_engine_board(surface.board, engine).relative_to(corner)
        if not (pattern.is_soup or sites.holds(live_sites(pattern, engine)).any()):
            raise InputError(
                "the seed starts in the middle of the board, which is not on the surface; "
                "leave the seed out to cover all of it"
            )
        engine = engine.replace(envelope=BoardSites.of(sites))
    repair = recipe.repair.replace(floating=recipe.repair.floating or "link")
    return recipe.replace(engine=engine, seed=seed, placement=surface, repair=repair)


def without_board(recipe: Recipe) -> Recipe:
    """Return `recipe` without the sites that `on_surface` gave its engine."""
    if not isinstance(getattr(recipe.engine, "envelope", None), BoardSites):
        return recipe
    return recipe.replace(engine=recipe.engine.replace(envelope=None))


def _as_plate(recipe: Recipe, given: Surface) -> Surface:
    """Return the surface as one row of cells, which is as thick as the screen."""
    own = value_at(recipe, "form.plate_thickness")
    unused = {
        "placement.rows": given.rows not in (None, 1),
        "placement.border": not given.border,
        "placement.thickness": bool(own and given.thickness not in (None, own)),
    }
    note_unused(unused, "a screen is one plate, with form.plate_thickness and form.margin")
    surface = given.replace(rows=1, thickness=own or given.thickness)
    if not given.cell:
        surface = surface.embedded(recipe.units)
        usual = triple(surface.divided().cell)[0]
        surface = surface.replace(cell=default_cell(recipe, surface.chart.size, usual))
    if not (surface.thickness or isinstance(given.cell, tuple)):
        surface = surface.replace(thickness=usual_thickness(triple(surface.cell)[0], recipe.units))
    return _divided(recipe, surface)


def _divided(recipe: Recipe, given: Surface, seed_rows: int = 1) -> Surface:
    """Return the surface embedded and divided into cells. Raise if they do not suit it."""
    surface = given.embedded(recipe.units)

    def advice() -> str:
        if not (given.file and given.cell):
            return ""
        cell, net = triple(given.cell)[0], surface.chart.net
        usual = 8 * cell, MAX_SIDE * cell
        file = SizedFile.of("placement.file_units", given.file, given.file_units, net, usual)
        return size_advice([file], recipe.units)

    with explaining_size(advice):
        sites, rows = TRUSS if recipe.form.has_structure else (SITES, ROWS)
        divided = surface.divided(sites, max(rows, min(seed_rows, DEEPEST_SEED)))
        assert divided.board
    note_unused(
        {"placement.merge_rows": bool(given.merge_rows and divided.rows == 1)}, "there is one row"
    )
    is_gridshell = recipe.form.has_structure and not (given.rows or given.thickness)
    is_gridshell &= not isinstance(recipe.engine, SavedStack)  # given cells keep their rows
    if is_gridshell and given.merge_rows is None:  # in a single row, Life gives no birth
        return divided.replace(merge_rows=True)
    return divided


def _sized(engine: Seeded, board: BoardRequest, recipe: Recipe) -> Seeded:
    """Return the engine with the board's size. Spare rows keep a wrapped board's faces apart."""
    layers, columns = board.sites.shape
    keys: dict[str, object] = {"boundary": "wrap" if board.wraps else "dead", "layers": layers}
    if engine.dimensions == 1:
        keys = {"size": columns, "layers": layers, **({"boundary": "wrap"} if board.wraps else {})}
    elif engine.dimensions == 2:  # with room for a square soup that spans the columns
        keys["size"] = columns, board.rows + 2 * (max(columns - board.rows, 0) // 2 + 1)
    else:
        keys = {"boundary": keys["boundary"], "size": (columns, board.rows + 16, layers + 1)}
    given = (key for key, value in keys.items() if getattr(engine, key) not in (None, value))
    if replaced := [f"engine.{key}" for key in given if f"engine.{key}" not in recipe.filled_keys]:
        note(no_effect(replaced, SURFACE_SETS_BOARD))
    return engine.replace(**keys)


def _on_engine_board(board: BoardRequest, engine: Seeded) -> Voxels:
    """Return the sites in the middle of the engine's board. A flat board is centred on 0, 0."""
    cells, size = board.voxels.cells, np.array(value_at(engine, "size")[1::-1])
    corner = (size - cells.shape[1:]) // 2 - size // 2 * (engine.dimensions == 2)
    return Voxels(cells, np.r_[0, corner])
