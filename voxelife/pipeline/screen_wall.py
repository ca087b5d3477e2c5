"""Grows the upright wall of cells that a screen is cut from: columns × layers, one row deep."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import ceil, pi
from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note, note_unused
from voxelife.core.options import Options
from voxelife.core.pattern import Pattern
from voxelife.core.schema import settings_of, value_at
from voxelife.core.stack import Layer, Stack
from voxelife.engines.elementary import Elementary
from voxelife.engines.engine import Growth
from voxelife.engines.life import Life
from voxelife.engines.mask import area_of
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.patterns.soup import MAX_SOUP_SIZE
from voxelife.engines.saved import SavedStack
from voxelife.engines.seeding import Seeded, load_unless_soup, resolve_seed
from voxelife.engines.stepping.moment import Moment
from voxelife.forms.screen.form import MAX_SITES, Screen, usual_thickness
from voxelife.geometry.fields.field import Sampled, sample_keys
from voxelife.geometry.fields.image import ImageField, read_tones
from voxelife.geometry.fields.rasters import unpacked
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.placement.placement import BoardRequest, Placement
from voxelife.geometry.placement.scale import as_length, triple
from voxelife.geometry.placement.transform import Points
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import MILLIMETRES
from voxelife_exporters.runtime.progress import track

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Region

RULE = "Maze"
CELL, IMAGE_CELL = 25.0, 16.0  # mm
CELLS = 48, 72  # columns and layers
IMAGE_CELLS = 150  # along the longer side; fewer do not show a face
ROUND_CELLS = 96  # around a cylinder
SETTLING = 200  # generations, besides those that growth needs to cross the board
SURFACE_SETS_BOARD = "the surface and placement.cell set the board"


def grow_wall(recipe: Recipe) -> Growth[Recipe]:
    """Run the engine of a recipe whose form is a screen."""
    engine, outline = recipe.engine, None
    if isinstance(engine, Life):
        seed = load_unless_soup(recipe.seed, recipe.random_seed) if recipe.seed.is_given else None
        engine = engine.suited_to(seed)
    if isinstance(engine, SavedStack):
        growth = engine.run(recipe)
        growth = replace(growth, stack=_upright(growth.stack))
    elif isinstance(engine, Life | Elementary):
        if not (recipe.seed.is_given or recipe.seed.parts):
            recipe = recipe.replace(seed=recipe.seed.replace(soup={}))
        outline = area_of(engine.mask) if isinstance(engine, Life) and engine.mask else None
        recipe, columns, layers = _sized(recipe.replace(engine=engine), outline)
        if isinstance(engine, Life):
            growth = _one_generation(recipe, engine, columns, layers)
        else:
            engine = engine.replace(size=columns, layers=layers)
            growth = engine.run(recipe.replace(engine=engine))
    else:
        raise InputError(
            f"a screen needs a flat or an elementary rule, not the {engine.kind} engine; set "
            "engine.kind = life or elementary"
        )
    return _placed(growth, outline)


def wall_board(recipe: Recipe) -> tuple[Seeded, Pattern]:
    """Return the engine and the pattern that a screen's wall is grown from, to watch them run."""
    growth = grow_wall(recipe)
    recipe, (layers, _, columns) = growth.recipe, growth.stack.shape
    if isinstance(recipe.engine, Life):
        return _flat_board(recipe, columns, layers)[::2]
    assert isinstance(recipe.engine, Seeded)
    return resolve_seed(recipe.engine, recipe.seed, recipe.random_seed)[::2]


def standing_at(recipe: Recipe, middle: Points, y: float) -> Placement:
    """Return the placement that stands a wall at this y, with its middle at this x, z."""
    mask = value_at(recipe, "engine.mask")
    sized, columns, layers = _sized(recipe, area_of(mask) if mask else None)
    width, _, height = triple(sized.placement.cell)
    x, z = (middle - [(columns - 1) * width / 2, layers * height / 2]).tolist()
    return recipe.placement.replace(at=(x, y, z))


def whole_wall(scene: Scene) -> Scene:
    """Return the scene with a cell at each site of the wall that is within its outline."""
    import shapely

    transform, stack = scene.transform, scene.transform.stack
    sites = np.ones(stack.shape, bool)
    if transform.outline is not None:  # what lies past a trimmed edge must cast no shadow
        z, _, x = np.indices(stack.shape)
        sites = shapely.intersects_xy(transform.outline, x, z)
    full = Stack.from_array(sites)
    stack = replace(stack, cells=full.cells, cell_states=full.cell_states, values={})
    return replace(scene, transform=replace(transform, stack=stack))


def sample_wall(form: Options, scene: Scene) -> dict[str, Sampled]:
    """Sample the form's fields at every site of the wall, live or dead."""
    from scipy.ndimage import distance_transform_edt

    scene = whole_wall(scene)
    sampled, sites = sample_keys(form, scene, "form"), scene.transform.stack.state > 0
    nearest = distance_transform_edt(~sites, return_distances=False, return_indices=True)
    cells = (sites.cumsum().reshape(sites.shape) - 1)[tuple(nearest)].ravel()
    return {key: one._replace(values=one.values[cells]) for key, one in sampled.items()}


def default_cell(recipe: Recipe, size: tuple[float, float], usual: float) -> float:
    """Return the cell for a wall of this size: `usual`, or less for an image or for small holes."""
    assert isinstance(recipe.form, Screen)
    if _image_shape(recipe):
        usual = min(usual, max(size) / IMAGE_CELLS)
    return recipe.form.default_cell(usual, size[0] * size[1])


def _sized(recipe: Recipe, outline: "Region | None") -> tuple[Recipe, int, int]:
    """Return the recipe with its cell size, and the columns and layers that its keys ask for."""
    engine, placement, size = recipe.engine, recipe.placement, value_at(recipe, "form.size")
    columns, layers = _stated_cells(engine)
    if placement.board:
        return _on_board(recipe, placement.board, columns, layers)
    around = 2 * pi * (value_at(placement, "radius") or 0) * placement.joins_sides
    width, height = size or (0.0, placement.height or 0.0)
    width = around or width
    cell, shape = placement.cell, _image_shape(recipe)
    millimetre = 1 / MILLIMETRES[recipe.units]
    usual = (IMAGE_CELL if shape else CELL) * millimetre
    if not cell and width and columns:
        cell = width / columns
    elif not cell and size and layers:
        cell = height / layers
    elif not cell and size:
        cell = default_cell(recipe, size, min(max(size) / CELLS[1], 2 * CELL * millimetre))
    if cell and size:
        # A cylinder with a radius stretches any number of columns around itself.
        across = columns if around and columns else _cells_in(width, triple(cell)[0])
        wanted = across, _cells_in(height, triple(cell)[2])
        if (columns or wanted[0], layers or wanted[1]) != wanted:
            raise InputError(
                f"form.size needs {wanted[0]:,} × {wanted[1]:,} cells of this size; leave out "
                "form.size, or engine.size and engine.layers"
            )
        columns, layers = wanted
    elif around and not columns:
        columns = _cells_in(around, triple(cell)[0]) if cell else ROUND_CELLS
    if outline is not None:
        left, low, right, high = outline.bounds
        columns, layers = columns or ceil(right - left), layers or ceil(high - low)
    x, _, z = triple(cell)
    if shape:
        ratio = shape[0] / shape[1] * x / z  # layers to a column
        columns = columns or max(round((layers or IMAGE_CELLS * min(ratio, 1)) / ratio), 1)
        layers = layers or max(round(columns * ratio), 1)
    columns = columns or (ROUND_CELLS if placement.joins_sides else CELLS[0])
    layers = layers or CELLS[1]
    require_within(columns * layers, MAX_SITES, "cells in a screen", "use larger or fewer cells")
    if not cell and (height or around):
        cell = height / layers if height else around / columns
    cell = cell if isinstance(cell, tuple) else as_length(cell or usual, "cells")
    return recipe.replace(placement=placement.replace(cell=cell)), columns, layers


def _on_board(
    recipe: Recipe, board: BoardRequest, columns: int | None, layers: int | None
) -> tuple[Recipe, int, int]:
    """Return the recipe, columns and layers for a placement that has a size of its own."""
    if value_at(recipe, "form.size"):
        raise InputError("a screen on a surface covers that surface; leave form.size out")
    require_within(board.sites.size, MAX_SITES, "cells in a screen", "use a larger placement.cell")
    high, wide = board.sites.shape
    unused = {
        "engine.size": columns not in (None, wide),
        "engine.layers": layers not in (None, high),
    }
    note_unused(unused, SURFACE_SETS_BOARD)
    return recipe, wide, high


def _cells_in(length: float, cell: float) -> int:
    return max(ceil(length / cell - 1e-4), 1)


def _stated_cells(engine: object) -> tuple[int | None, int | None]:
    """Return the columns and layers that the engine's own keys give."""
    assert isinstance(engine, Life | Elementary)
    board = engine.rule and engine.rule_for(Pattern.from_array([[1]])).board
    if isinstance(engine, Elementary):
        is_stated = engine.size or ":" in (engine.rule or "")
        layers = engine.height if engine.layers or engine.bands else None
        return engine.size or (board.width if board and is_stated else None), layers
    size = engine.size or (
        (board.width, board.height) if board and ":" in (engine.rule or "") else (0, 0)
    )
    return size[0] or None, engine.layers or size[1] or None


def _image_shape(recipe: Recipe) -> tuple[int, ...] | None:
    """Return the rows and columns of the first image in the form's field."""
    for setting in settings_of(recipe.form):
        if isinstance(image := setting.value, ImageField):
            return (read_tones(image.file) if image.file else unpacked(image.pixels or "")).shape
    return None


def _one_generation(recipe: Recipe, engine: Life, columns: int, layers: int) -> Growth[Recipe]:
    """Run a flat rule on a board of the wall's size, and stand one generation upright."""
    if engine.density_field is not None or engine.has_solids:
        raise InputError(
            "a screen shows one flat generation, so it takes no engine.look, density, envelope or "
            "loft; set form.open for its density, and engine.mask for its outline"
        )
    unused = {
        "engine.speed": engine.speed not in (None, 1),
        "engine.bands": bool(engine.bands),
        "the height in engine.size": bool(engine.size and engine.size[1] != layers),
    }
    note_unused(unused, "a screen shows one generation, as high as engine.layers")
    engine = engine.replace(rule=engine.rule or RULE, size=engine.size or (columns, layers))
    flat, seed, pattern = _flat_board(recipe.replace(engine=engine), columns, layers)
    rule = flat.rule_for(pattern)
    if rule.transition.lattice != "square":
        raise InputError(f"a screen needs a rule on a square grid, not {engine.rule}")
    wanted = value_at(recipe, "form.generation")
    generation, moment = _moment_at(
        flat.moments(pattern), wanted, SETTLING + 2 * (columns + layers)
    )
    if not moment.population:
        raise InputError(
            f"nothing is alive in generation {generation:,} of {engine.rule}; set an earlier "
            "form.generation, or try another seed or rule"
        )
    states = moment.states if rule.transition.states > 2 else None
    plan = Stack.from_layers([Layer(generation, moment.cells, states)], rule.board.box)
    wall = _upright(replace(plan, legend=rule.transition.legend))
    return Growth(recipe.replace(engine=engine, seed=seed), wall, pattern.name)


def _flat_board(recipe: Recipe, columns: int, layers: int) -> tuple[Life, Seed, Pattern]:
    """Return the engine on a board of the wall's size, the resolved seed, and its pattern."""
    engine, seed = recipe.engine, recipe.seed
    assert isinstance(engine, Life)
    if (soup := seed.own_soup) and not soup.size and not seed.parts:
        side = max(columns, layers)
        require_within(side, MAX_SOUP_SIZE, "cells along a screen", "use a larger placement.cell")
        seed = seed.replace(pattern=None, soup=soup.replace(size=side))
    has_edges = ":" in (engine.rule or "")
    boundary = engine.boundary or (None if has_edges else "wrap")
    flat = engine.replace(size=(columns, layers), boundary=boundary, mask=None, bands=(), speed=1)
    _, seed, pattern = resolve_seed(flat, seed, recipe.random_seed)
    return flat, seed, _cropped(pattern, columns, layers) if pattern.is_soup else pattern


def _cropped(soup: Pattern, columns: int, layers: int) -> Pattern:
    """Return the middle of a soup, so that a square one fills a wall of any proportions."""
    size = np.minimum(soup.size, (columns, layers))
    cells = soup.cells - (soup.size - size)[::-1] // 2
    is_kept = ((cells >= 0) & (cells < size[::-1])).all(axis=1)
    return replace(soup, cells=cells[is_kept], size=tuple(size.tolist()))


def _moment_at(moments: Iterator[Moment], wanted: int | None, most: int) -> tuple[int, Moment]:
    """Return the wanted generation; or else the first that repeats an earlier one, or the last."""
    total, seen = (most if wanted is None else wanted) + 1, set()
    for generation, moment in enumerate(track(islice(moments, total), "Growing", total)):
        if wanted is None:
            seen.add(hash(moment.cells.tobytes()))
            if len(seen) <= generation:
                break
    return generation, moment


def _upright(stack: Stack) -> Stack:
    """Return a wall as it is, and a single layer with its first row at the top."""
    layers, rows, columns = stack.shape
    if stack.lattice != "square" or min(layers, rows) > 1:
        raise InputError("a screen needs a stack of square cells with one row, or with one layer")
    if rows == 1:
        return stack
    z, y, x = stack.cells.T
    cells = np.column_stack([rows - 1 - y, z, x])
    generations = np.repeat(stack.generations, rows)
    wall = replace(stack, shape=(rows, 1, columns), cells=cells, generations=generations)
    return replace(wall.select(np.lexsort((x, -y))), origin=(stack.origin[0], 0), axis=None)


def _placed(growth: Growth[Recipe], outline: "Region | None") -> Growth[Recipe]:
    """Fill in the cell size and the thickness, and keep the whole wall, with its empty edges."""
    recipe, stack = growth.recipe, growth.stack
    form, millimetre = recipe.form, 1 / MILLIMETRES[recipe.units]
    placement = recipe.placement.embedded(recipe.units)
    assert isinstance(form, Screen)
    if not (placement.is_sized or placement.height):
        placement = placement.replace(cell=CELL * millimetre)
    wall = replace(stack, origin=(0, 0), wrap_axis=2 if placement.joins_sides else None)
    if placement.arranged(stack).wrap_axis == 0:
        raise InputError("a screen cannot close into a ring; use placement.kind = cylinder")
    if placement.board:
        wall = placement.arranged(stack)
    elif not (form.plate_thickness or isinstance(placement.cell, tuple)):
        cell = placement.sized(wall, recipe.units).cell
        form = form.replace(plate_thickness=usual_thickness(triple(cell)[0], recipe.units))
    if outline is not None:
        import shapely

        middle = np.reshape(outline.bounds, (2, 2)).mean(axis=0)
        shift = (np.array(stack.shape[::-2]) - 1) / 2 - middle
        outline = shapely.transform(outline, lambda xy: xy + shift)
    names = ("sheet", "thickness", "gap", "scale")
    unused = {f"drawing.{name}": getattr(recipe.drawing, name) is not None for name in names}
    note_unused(unused, "a screen is one cut file at true size")
    if recipe.finish.is_asked or recipe.repair.base:
        note("the cut file and its figures are of the plate alone, without the finish or base")
    recipe = recipe.replace(form=form, placement=placement)
    return replace(growth, recipe=recipe, arranged=wall, outline=outline)
