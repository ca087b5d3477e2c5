"""What a sun field reads from a recipe: the site, the day and the envelope."""

from typing import Any

import numpy as np

from voxelife.core.schema import value_at
from voxelife.core.voxels import Voxels
from voxelife.engines.engine import Engine, R, RecipeView
from voxelife.engines.patterns.drawing import DrawingGrid
from voxelife.engines.seeding import Seeded
from voxelife.engines.sproutlife.engine import SproutLife
from voxelife.geometry.placement.scale import triple
from voxelife.geometry.placement.surface import Surface
from voxelife.geometry.sun_hours import Surroundings
from voxelife.geometry.sun_path import LATITUDE, SunPath
from voxelife.housing.site.coordinates import Corners, metres
from voxelife.housing.site.plot import Plot


def surroundings_of(recipe: RecipeView, engine: Engine) -> Surroundings:
    """Return the surroundings of a recipe whose files are embedded, and whose seed is resolved."""
    from voxelife.housing.site.neighbours import triangles_of

    site, envelope = recipe.site or Plot(), value_at(engine, "envelope")
    mesh: Any = site.neighbours
    drop = site.neighbours_level - (site.level or 0) if engine.has_site else site.ground or 0
    return Surroundings(
        path=recipe.sun or SunPath(),
        latitude=LATITUDE if site.latitude is None else site.latitude,
        is_assumed=site.latitude is None,
        north=site.north or 0,
        neighbours=triangles_of(mesh) - [0, 0, drop] if mesh else None,
        envelope=envelope and _on_board(envelope.whole, recipe, engine),
        open_tops=envelope and envelope.open_tops,
    )


def with_site_embedded(recipe: R, engine: Engine) -> R:
    """Return a recipe with a sun field, with its site's files embedded."""
    if not recipe.site or engine.has_site:
        return recipe
    return recipe.replace(site=recipe.site.resolved_around(_plan(recipe, engine), recipe.units))


def _on_board(solid: Voxels, recipe: RecipeView, engine: Engine) -> Voxels:
    if isinstance(engine, SproutLife):
        return solid.relative_to(-engine.with_settings()[0].middle[0])
    assert isinstance(engine, Seeded)
    return solid.relative_to(-engine.seed_corner(recipe.seed.load(recipe.random_seed)))


def _plan(recipe: RecipeView, engine: Engine) -> Corners:
    """Return the hull of the envelope in plan or, with none, a small square where the model is."""
    import shapely

    at, envelope = value_at(recipe.placement, "at"), value_at(engine, "envelope")
    points = np.array([(at or (0, 0))[:2]])
    if isinstance(recipe.placement, Surface):
        laid = recipe.placement.grid
        points = (laid.points(laid.probes) + laid.origin)[:, :2]
    elif at and envelope:
        cells, corner = _on_board(envelope.whole, recipe, engine)
        grid = DrawingGrid(np.array(at), triple(recipe.placement.cell), envelope.lattice)
        sites = np.argwhere(cells.any(axis=0, keepdims=True)) + corner
        points = points + grid.centres(sites) * grid.cell[:2]
    hull = shapely.MultiPoint(points).convex_hull.buffer(metres(0.01, recipe.units), quad_segs=1)
    return tuple((x, y) for x, y in hull.exterior.coords[:-1])
