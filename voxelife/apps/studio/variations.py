"""Make variations of a recipe, each with one small change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import cycle, islice
from random import Random

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.editing import with_value
from voxelife.apps.studio.options import format_value, options_of
from voxelife.apps.studio.strokes import with_stroke
from voxelife.apps.studio.toggles import Toggles
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.engines.edits import Edit
from voxelife.pipeline.build import build
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

TRIES = 80
PICTURE_SIZE = [420, 420]
MAX_SIZE_RATIO = 4  # skip variations whose cell count changes by more than this factor

Varied = tuple[str, Recipe]  # what changed, and the result
Vary = Callable[[Recipe, Recipe, Random], Varied]  # takes a recipe and its resolved form


@dataclass(frozen=True)
class Variation:
    caption: str
    recipe: Recipe
    picture: bytes  # PNG


def variations(recipe: Recipe, rng: Random) -> Iterator[Variation]:
    """Yield `recipe` itself, and then variations that all build and all look different."""
    own = build(_thumbnail_recipe(recipe))
    yield Variation("As it is", recipe, first := _render_png(own))
    seen, captions = {first}, set()
    for turn, vary in enumerate(islice(cycle(_ways_to_vary(own.recipe)), TRIES)):
        try:
            caption, varied = vary(recipe, own.recipe, rng)
            subject = caption.rpartition(" ")[0] if vary is _vary_slider else caption
            if subject in captions and turn < TRIES // 2:  # other options get their turn first
                continue
            captions.add(subject)
            design = build(_thumbnail_recipe(varied))
        except InputError:
            continue
        is_near = 1 / MAX_SIZE_RATIO <= len(design.stack) / len(own.stack) <= MAX_SIZE_RATIO
        if is_near and (picture := _render_png(design)) not in seen:
            seen.add(picture)
            yield Variation(caption, varied, picture)


def render_thumbnail(recipe: Recipe) -> bytes:
    """Return a small PNG of a recipe's form."""
    return _render_png(build(_thumbnail_recipe(recipe)))


def _render_png(design: Design) -> bytes:
    from voxelife_exporters.render.picture import render

    render(design.model).save(file := BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def _thumbnail_recipe(recipe: Recipe) -> Recipe:
    detail = {"form.detail": 2} if recipe.form.has_detail else {}
    return recipe.with_keys({"picture.size": PICTURE_SIZE, **detail})


def _ways_to_vary(resolved: Recipe) -> list[Vary]:
    ways: list[Vary] = [_vary_slider, _vary_slider]
    if resolved.seed.soup or value_at(resolved, "engine.mutation_rate"):
        ways[1:1] = [_vary_random_seed, _vary_random_seed]
    if resolved.engine.takes_seed and resolved.engine.has_board:
        ways.insert(1, _vary_cell)
    if Toggles.of(value_at(resolved, "engine.rule") or ""):
        ways.append(_vary_rule)
    if value_at(resolved, "engine.founders"):
        ways += [_vary_lifespan, _vary_lifespan]
    return ways


def _vary_random_seed(recipe: Recipe, resolved: Recipe, rng: Random) -> Varied:
    number = rng.randrange(10_000)
    return f"Random seed {number}", with_value(recipe, "random_seed", number)


def _vary_cell(recipe: Recipe, resolved: Recipe, rng: Random) -> Varied:
    cells = Automaton(recipe).frame(0).cells.tolist() or [[0, 0]]
    y, x = (place + rng.randint(-1, 1) for place in rng.choice(cells))
    state = int([y, x] not in cells)
    caption = f"Cell {x}, {y} {'added' if state else 'removed'}"
    return caption, with_stroke(recipe, Edit(cells=[(x, y)], state=state))


def _vary_rule(recipe: Recipe, resolved: Recipe, rng: Random) -> Varied:
    toggles = Toggles.of(value_at(resolved, "engine.rule"))
    assert toggles
    row, least = rng.choice([("birth", 3), ("survival", 0)])  # fewer births flood the board
    rule = str(toggles.flipped(row, rng.randint(least, toggles.neighbours)))
    return f"Rule {rule}", with_value(recipe, "engine.rule", rule)


def _vary_lifespan(recipe: Recipe, resolved: Recipe, rng: Random) -> Varied:
    first, *rest = (founder.model_dump() for founder in value_at(resolved, "engine.founders"))
    first["lifespan"] += rng.choice([-1, 1]) * rng.randint(1, 12)
    return f"Lifespan {first['lifespan']}", recipe.with_keys({"engine.founders": [first, *rest]})


def _vary_slider(recipe: Recipe, resolved: Recipe, rng: Random) -> Varied:
    """Change the value of a random slider by a small amount."""
    sections = ("engine",) if recipe.engine.has_site else ("engine", "form", "placement")
    options = [
        option
        for section in sections
        for option in options_of(type(getattr(recipe, section)), section)
        if option.widget == "slider" and value_at(resolved, option.key) is not None
        if option.name not in ("detail", "attempts", "tolerance", "mix_tolerance")
    ]
    if not options:
        raise InputError("there is no slider to vary")
    option = rng.choice(options)
    (low, high, step), now = option.span, value_at(resolved, option.key)
    reach = min(high - low, 2 * abs(now) or high - low) * rng.uniform(0.1, 0.3)
    value = round(now + rng.choice([-1, 1]) * max(round(reach / step), 1) * step, 2)
    return f"{option.label} {format_value(value)}", with_value(recipe, option.key, value)
