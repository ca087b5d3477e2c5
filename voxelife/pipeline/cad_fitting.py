"""Turns a drawn seed, mask, envelope and loft into cells, and places the form where they lie."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.errors import InputError, SizeError
from voxelife.core.notes import note
from voxelife.core.options import Options
from voxelife.core.pattern import Pattern
from voxelife.core.schema import value_at
from voxelife.core.stack import Lattice
from voxelife.core.wording import counted
from voxelife.engines.envelope import Envelope
from voxelife.engines.loft import loft_voxels
from voxelife.engines.mask import TOLERANCE, middle_of, polygon_mask
from voxelife.engines.patterns.drawing import DrawingGrid, Sites, Sketch, pattern_at
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.rules.transition import Space
from voxelife.engines.seeding import Seeded, resolve_seed
from voxelife.engines.steering.options import is_steered
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.cad.regions import enclosed_region
from voxelife.geometry.file_sizes import explaining_size
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.meshes.mending import mended
from voxelife.geometry.placement.placement import Placement
from voxelife.geometry.placement.scale import triple
from voxelife.geometry.placement.transform import Triple
from voxelife.pipeline.cad_files import NO_POINTS, CadInputs
from voxelife.pipeline.cad_sizes import cad_advice
from voxelife.pipeline.envelope_sites import centred, centred_soup, dilated, envelope_sites
from voxelife.pipeline.loft_fitting import (
    Levels,
    cell_for,
    centred_grid,
    middle_of_plans,
    note_typed_plans,
    plans_on,
    with_cell,
    with_layers,
    with_loft,
)
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.seed_fitting import (
    centre_seed,
    free_sites,
    live_sites,
    middle_of_box,
    seed_in_loft,
)
from voxelife.pipeline.voxel_envelope import grid_for, voxels_on
from voxelife_exporters.model.drawing import is_closed

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Region


def fitted(recipe: Recipe, geometry: CadInputs) -> Recipe:
    """Return `recipe` with `geometry` as cells. With none, its loft is fitted to its heights."""
    if geometry.is_empty:
        return _with_new_heights(recipe)
    with explaining_size(lambda: cad_advice(recipe, geometry.points())):
        return _as_cells(recipe, geometry)


def _as_cells(recipe: Recipe, geometry: CadInputs) -> Recipe:
    assert isinstance(recipe.engine, Seeded)
    seed = recipe.seed
    if geometry.seed:  # use one cell as a placeholder until the lattice is known
        seed = seed.replace(pattern="o!", soup=None, cad_layer=None, file_units=None)
    engine, _, pattern = resolve_seed(recipe.engine, seed, recipe.random_seed)
    space = engine.soup_defaults(pattern)[0]
    solid = mended(geometry.envelope) if geometry.envelope else None
    grid = _grid(geometry, solid, recipe, "hexagonal" if space == "hexagonal" else "square")
    if recipe.form.is_plate:  # the drawing's y is the wall's height
        grid = replace(grid, cell=(grid.cell[0], grid.cell[2], grid.cell[2]))
    # Plain growth keeps the grid that starts at the envelope's corner.
    is_centred = bool(value_at(engine, "envelope.skin")) or is_steered(engine)
    if is_centred and solid is not None and not geometry.seed:
        grid = centred(grid, solid, seed.own_soup)
    loft: Levels = value_at(engine, "loft") or ()
    if loft:
        grid, loft = _loft_on_grid(recipe, geometry, grid, space)
        engine = with_loft(engine, loft, space)
    region = None if geometry.boundary is None else _region(geometry.boundary, grid)
    envelope = _envelope(geometry, solid, grid, engine, is_centred, recipe.finish.keeps_envelope)
    voxels = envelope.voxels if envelope else None

    if geometry.seed:
        seed, middle = _drawn_seed(recipe, geometry, seed, grid, is_flat=engine.dimensions < 3)
    elif loft:
        seed, middle = seed_in_loft(seed, engine, loft_voxels(loft, space), grid.lattice)
    else:
        seed, middle = centre_seed(seed, engine, free_sites(grid, region, voxels, engine))
    engine, seed, pattern = resolve_seed(engine, seed, recipe.random_seed)
    live = live_sites(pattern, engine)
    corner = np.floor(middle - middle_of_box(live) + 0.5).astype(np.int64)
    if is_centred and voxels is not None and seed.own_soup and seed.own_soup.symmetry != "none":
        corner = centred_soup(pattern, grid, voxels, engine.starts_on_ground)
    if engine.starts_on_ground and (loft or voxels is not None):
        corner[0] = 0 if loft or voxels is None else voxels.corner[0]

    if region is not None:
        if geometry.seed and not value_at(engine, "edits"):
            _require_overlap(region, grid.centres(live + corner))
        engine = _with_mask(engine, region, grid, live + corner)
    if envelope:
        engine = _with_envelope(engine, envelope, live, corner, pattern.is_soup)
    engine, placement = _positioned(recipe, engine, pattern, corner, grid)
    made = recipe.replace(seed=seed, engine=engine, placement=placement)
    if recipe.form.is_plate and value_at(placement, "at") != value_at(recipe, "placement.at"):
        return _stood_upright(made, grid, region, middle, geometry.wall_y)
    return made


def _stood_upright(
    recipe: Recipe, grid: DrawingGrid, region: "Region | None", seed_middle: Points, y: float
) -> Recipe:
    """Place a screen as if its drawing were turned upright about the x axis."""
    from voxelife.pipeline.screen_wall import standing_at

    corners = grid.centres(seed_middle[None]) if region is None else region.bounds
    middle = np.reshape(corners, (-1, 2)).mean(axis=0) * grid.cell[:2] + grid.origin[:2]
    return recipe.replace(placement=standing_at(recipe, middle, y))


def _drawn_seed(
    recipe: Recipe, geometry: CadInputs, seed: Seed, grid: DrawingGrid, *, is_flat: bool
) -> tuple[Seed, Points]:
    """Return the seed with the cells that its drawing covers, and their centre on the grid."""
    assert geometry.seed
    sites = grid.sites_of(geometry.seed, flat=is_flat)
    pattern = replace(pattern_at(sites), name=(recipe.seed.path or Path("drawing")).stem)
    if geometry.seed.curves and len(pattern) == 1:
        advice = cad_advice(recipe, geometry.points())
        note("the drawn seed covers only one cell" + f"; {advice}" * bool(advice))
    return seed.replace(pattern=pattern), middle_of_box(sites)


def _positioned(
    recipe: Recipe, engine: Seeded, pattern: Pattern, corner: Sites, grid: DrawingGrid
) -> tuple[Seeded, Placement]:
    """Put the board where the seed has its `corner` on the grid, and move any loft onto it."""
    placement = recipe.placement.replace(cell=recipe.placement.cell or grid.cell[0])
    if loft := value_at(engine, "loft"):
        board = corner - engine.seed_corner(pattern)
        shift = complex(*grid.centres(board[None])[0])
        engine = engine.replace(loft=[level.moved(-shift, -int(board[0])) for level in loft])
        if _board_origin(recipe):  # the plans have moved on the board, so the board must move too
            placement = placement.replace(at=None)
        placement = with_cell(placement, grid.cell, is_given=bool(recipe.placement.cell))
    if _has_key(placement, "at") and not value_at(placement, "at") and engine.dimensions > 1:
        board = corner - engine.seed_corner(pattern)
        at = grid.origin + np.append(grid.centres(board[None]), board[0]) * grid.cell
        placement = placement.replace(at=at.tolist())
    return engine, placement


def _loft_on_grid(
    recipe: Recipe, geometry: CadInputs, grid: DrawingGrid, space: Space
) -> tuple[DrawingGrid, Levels]:
    """Return the grid whose layers fill the loft's height, and the loft on that grid."""
    loft, curves, middle = value_at(recipe, "engine.loft"), geometry.plan_curves, np.zeros(3)
    if at := _board_origin(recipe):
        grid, middle = replace(grid, origin=np.array(at)), np.array(at)
    elif curves:
        middle = middle_of_plans(curves)
        grid = grid if geometry.seed else centred_grid(grid, curves)
    elif others := list(geometry.points().values()):
        middle = (others[-1].min(axis=0) + others[-1].max(axis=0)) / 2
        grid = grid if geometry.seed else replace(grid, origin=middle)
    note_typed_plans(loft, geometry.plans or {}, grid.cell[0], recipe.units)
    cell_height, origin = grid.cell[2], np.append(grid.origin[:2], loft[0].height)
    grid = replace(grid, origin=origin, cell=cell_for(loft, grid.cell))
    drawn = {
        n: _region(plan, grid, f"engine.loft[{n}].plan")
        for n, plan in (geometry.plans or {}).items()
    }
    return grid, with_layers(plans_on(grid, loft, drawn, middle), cell_height, space)


def _board_origin(recipe: Recipe) -> Triple | None:
    """Return where the board stands, if some plans of the loft are on it already."""
    is_on_board = any(level.layer is not None for level in value_at(recipe, "engine.loft"))
    return value_at(recipe, "placement.at") if is_on_board else None


def _with_new_heights(recipe: Recipe) -> Recipe:
    """Return a resolved recipe with the layers of its loft found again, as heights may change."""
    assert isinstance(recipe.engine, Seeded)
    engine, _, pattern = resolve_seed(recipe.engine, recipe.seed, recipe.random_seed)
    space, cell = engine.soup_defaults(pattern)[0], triple(recipe.placement.cell)
    loft = value_at(engine, "loft")
    loft = with_layers(loft, cell[2], space, 0 if engine.starts_on_ground else loft[0].layer)
    placement = with_cell(recipe.placement, cell_for(loft, cell), is_given=False)
    at = value_at(placement, "at")
    if at and "placement.at" in recipe.filled_keys:
        ground = loft[0].height - (loft[0].layer or 0) * triple(placement.cell)[2]
        if abs(ground - at[2]) > 1e-6 * cell[2]:
            placement = placement.replace(at=(*at[:2], ground))
    return recipe.replace(engine=with_loft(engine, loft, space), placement=placement)


def _grid(
    geometry: CadInputs, solid: HalfEdgeMesh | None, recipe: Recipe, lattice: Lattice
) -> DrawingGrid:
    if geometry.voxels and geometry.envelope is None and not geometry.outlines:
        return grid_for(geometry.voxels, recipe, lattice)
    envelope = NO_POINTS if solid is None else solid.vertices
    plans = {f"engine.loft[{n}].plan": plan for n, plan in (geometry.plans or {}).items()}
    for name, curves in {"a mask or boundary": geometry.boundary, **plans}.items():
        if curves is not None and not any(map(is_closed, curves)):
            from voxelife.geometry.cad.linework import no_outline

            raise InputError(f"{name} needs a closed curve, but {no_outline(curves, recipe.units)}")
    boundary = filter(is_closed, geometry.boundary or ())
    bounds = np.concatenate([*boundary, *geometry.plan_curves, envelope])
    if not (len(bounds) or geometry.seed):  # a loft of typed plans
        return DrawingGrid(np.zeros(3), triple(recipe.placement.cell), lattice)
    return DrawingGrid.under(
        geometry.seed or Sketch([], NO_POINTS), bounds, recipe.placement.cell, lattice
    )


def _region(
    boundary: list[Points], grid: DrawingGrid, name: str = "the mask or boundary"
) -> "Region":
    import shapely

    region = enclosed_region([grid.in_cells(curve) for curve in boundary if is_closed(curve)])
    if count := sum(not is_closed(curve) for curve in boundary):
        note(f"{name} has {counted(count, 'open curve')}; only closed curves count")
    if region.is_empty:
        raise InputError(f"{name} encloses nothing, as seen from above")
    # A band thinner than a cell is widened to a line of cells.
    centres = grid.centres(grid.sites_along_bands(region))
    cells = np.asarray(shapely.box(*(centres - 0.55).T, *(centres + 0.55).T))
    return shapely.union_all([region, *cells]) if len(cells) else region


def _envelope(
    geometry: CadInputs,
    solid: HalfEdgeMesh | None,
    grid: DrawingGrid,
    engine: Seeded,
    is_centred: bool,
    is_trimmed: bool,
) -> Envelope | None:
    """Return the envelope as sites of `grid`, if there is one."""
    given = value_at(engine, "envelope") or Envelope.model_construct()
    if solid is not None:
        if not _has_key(engine, "envelope"):
            raise InputError(f"the {engine.kind} engine takes no envelope")
        # Rounding must not decide whether a centre that is exactly at the margin is inside.
        margin = given.margin * (1 - 1e-4 * is_centred) * (not is_trimmed)
        sites = envelope_sites(solid, grid, margin, engine.starts_on_ground)
        if is_trimmed:
            sites = dilated(sites[0], grid.lattice, engine.starts_on_ground), sites[1]
    elif geometry.voxels:
        sites = voxels_on(grid, geometry.voxels, geometry.outlines)
    else:
        return None
    typed = ("profile", "margin") if given.profile and not given.file else ()  # to fit it again
    kept = {key: getattr(given, key) for key in ("skin", "closed", *typed)}
    return Envelope.of(*sites).replace(**kept)


def _require_overlap(region: "Region", centres: Points) -> None:
    import shapely

    if not shapely.intersects_xy(region.buffer(TOLERANCE), centres).any():
        raise SizeError("the mask removes every cell of the seed")


def _with_mask(engine: Seeded, region: "Region", grid: DrawingGrid, seed: Sites) -> Seeded:
    if not _has_key(engine, "mask"):
        raise InputError(f"the {engine.kind} engine takes no boundary; give it an envelope")
    middle = middle_of(seed[:, 1:], "hexagonal" if grid.lattice == "hexagonal" else "square")
    return engine.replace(mask=polygon_mask(region, middle))


def _with_envelope(
    engine: Seeded, envelope: Envelope, live: Sites, corner: Sites, is_soup: bool
) -> Seeded:
    voxels = envelope.voxels
    envelope = envelope.replace(corner=(voxels.corner - corner)[::-1].tolist())
    if not (envelope.holds(live).any() or (is_soup and is_steered(engine))):
        raise SizeError("no cell of the seed lies inside the envelope")
    sized = engine.sized_for(
        np.array(voxels.cells.shape), voxels.corner - corner, live.max(axis=0) + 1
    )
    return sized.replace(envelope=envelope)


def _has_key(options: Options, name: str) -> bool:
    return name in type(options).model_fields
