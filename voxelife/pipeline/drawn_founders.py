"""Fits SproutLife to its drawings: its region, and the founders that a drawing places."""

from collections.abc import Callable

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.file_keys import NO_FILE
from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.notes import note
from voxelife.core.schema import value_at
from voxelife.core.wording import counted
from voxelife.engines.life import Life
from voxelife.engines.patterns.drawing import ADVICE, DEFAULT_ACROSS, Sketch
from voxelife.engines.sproutlife.engine import SproutLife
from voxelife.engines.sproutlife.genomes import MAX_FOUNDERS, Founder
from voxelife.engines.sproutlife.options import REGION_KEYS
from voxelife.geometry.cad.curves import read_drawing
from voxelife.geometry.cad.drawn import Points, size_of
from voxelife.geometry.cad.planes import check_level
from voxelife.geometry.cad.regions import enclosed_region
from voxelife.geometry.placement.column import Column
from voxelife.geometry.placement.scale import round_digits, triple
from voxelife.geometry.placement.transform import Triple
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model.drawing import is_closed

Cell = float | Triple | None

APART = 12  # cells between the two nearest founders, at least, if nothing else sets the cell size
MOST_ACROSS = 1000  # but the drawing gets no more cells across than this
CROWDED = 3  # a founder nearer than this to another overwrites some of its cells


def fit_sproutlife(recipe: Recipe, seed: Sketch | None, fit: Callable[[Recipe], Recipe]) -> Recipe:
    """Return `recipe` with its drawings embedded, and its position set.

    `fit` does that for the region of a Life recipe. SproutLife's region is the one that Life would
    have for a seed of one cell, which stands for the middle of the board.
    """
    engine = recipe.engine
    assert isinstance(engine, SproutLife)
    founders = _with_points(recipe, engine, seed)
    drawn = [points for _, points in founders if points is not None]
    if not (drawn or engine.region_keys):
        return recipe
    keys = {key: getattr(engine, key) for key in REGION_KEYS}
    life = Life(**keys, layers=engine.layers if "layers" in engine.model_fields_set else None)
    column = Column(cell=recipe.placement.cell)
    fitted = fit(Recipe(units=recipe.units, engine=life, seed={"pattern": "o!"}, placement=column))
    engine = engine.replace(**{key: getattr(fitted.engine, key) for key in keys if keys[key]})
    middle, cell = value_at(fitted, "placement.at"), fitted.placement.cell
    at = value_at(recipe, "placement.at")
    if drawn and middle is None and not (at and engine.region_keys):  # or the region is in place
        middle, cell = _grid_under(np.concatenate(drawn), cell)

    step = np.array(triple(cell or 1.0)) * [1, -1, 0]  # along a row, and from row to row
    if middle is not None:
        at = (middle - step * engine.with_settings()[0].middle[0, ::-1]).tolist()
    if drawn:
        engine = engine.replace(founders=_placed(founders, np.array(at), step))
    placement = recipe.placement.replace(cell=cell) if cell else recipe.placement
    if at and isinstance(placement, Column) and not placement.at:
        placement = placement.replace(at=at)
    return recipe.replace(engine=engine, placement=placement, **({"seed": {}} if seed else {}))


def _with_points(
    recipe: Recipe, engine: SproutLife, seed: Sketch | None
) -> list[tuple[Founder, Points | None]]:
    """Return each founder with any drawn points. A drawn seed places those with no origin."""
    founders: list[tuple[Founder, Points | None]] = []
    for one in engine.founders or ([Founder()] if seed else []):
        if one.file:
            sketch = Sketch(*read_drawing(one.file, recipe.units, one.cad_layer, one.file_units))
            check_level([*sketch.curves, sketch.points], one.file.name)
            founders.append((one.replace(**NO_FILE), _points_of(sketch, one.file.name)))
        else:
            is_drawn = seed and not one.origin
            founders.append((one, _points_of(seed, "the seed") if seed and is_drawn else None))
    if seed and all(one.file or one.origin for one in engine.founders or [Founder()]):
        raise InputError("both seed.pattern and engine.founders place the founders; leave one out")
    if seed and (recipe.seed.turn or recipe.seed.mirror):
        raise InputError(
            "founders stand where they were drawn; leave out seed.turn and seed.mirror"
        )
    return founders


def _points_of(sketch: Sketch, name: str) -> Points:
    """Return the points of a drawing, and the centre of each closed shape that holds none."""
    import shapely

    closed = [curve for curve in sketch.curves if is_closed(curve)]
    if count := len(sketch.curves) - len(closed):
        note(
            f"{name} has {counted(count, 'open curve')}; only points and closed shapes are founders"
        )
    marks = shapely.multipoints(sketch.points[:, :2])
    parts = [part for part in shapely.get_parts(enclosed_region(closed)) if not part.is_empty]
    shapes = (shapely.Polygon(part.exterior) for part in parts)
    level = sketch.vertices[:, 2].min()
    centres = [(*one.centroid.coords[0], level) for one in shapes if not one.intersects(marks)]
    points = np.concatenate([sketch.points, np.reshape(centres, (-1, 3))])
    if not len(points):
        raise InputError(f"{name} has no point or closed shape to place a founder")
    require_within(len(points), MAX_FOUNDERS, "founders", "draw fewer")
    return points


def _grid_under(points: Points, cell: Cell) -> tuple[Points, Cell]:
    """Return the world position of the middle of the board, and the cell size if any is needed."""
    from scipy.spatial import KDTree

    plan = np.unique(points[:, :2], axis=0)
    if len(plan) > 1 and not cell:
        nearest, size = np.min(KDTree(plan).query(plan, k=[2])[0]), size_of(plan)
        side = np.clip(nearest / APART, size / MOST_ACROSS, size / DEFAULT_ACROSS)
        cell = round_digits(float(side), 2, up=False)
    sides = np.array(triple(cell or 1.0)[:2])  # the first point is at the centre of a cell
    middle = (
        plan[0] + np.round((plan.min(axis=0) + np.ptp(plan, axis=0) / 2 - plan[0]) / sides) * sides
    )
    return np.append(middle, points[:, 2].min()), cell


def _placed(
    founders: list[tuple[Founder, Points | None]], at: Points, step: Points
) -> list[Founder]:
    """Return a founder for each point. `at` is where the board's cell [0, 0] stands."""
    from scipy.spatial import KDTree

    placed = []
    for founder, points in founders:
        if points is None:
            placed.append(founder)
            continue
        sites = np.floor((points - at)[:, :2] / step[:2] + 0.5)
        require_within(int(np.abs(sites).max()), MAX_SPAN, "cells to a founder", ADVICE)
        origins = np.unique(sites.astype(np.int64), axis=0)
        placed += [founder.replace(origin=origin) for origin in origins.tolist()]
        if KDTree(np.unique(points[:, :2], axis=0) / step[:2]).query_pairs(CROWDED - 1, np.inf):
            note("some drawn founders are so near that they overlap; set a smaller placement.cell")
    return placed
