"""Choose the main controls for a recipe. They are shown above More."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from voxelife.apps.studio.examples import RECIPES
from voxelife.core.schema import value_at
from voxelife.engines.steering.options import is_steered
from voxelife.housing.rules.table import RULE_NAMES
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.unit_conversion import scaled

LENGTH = "length"  # in place of a unit: the recipe's own


class Conversion(NamedTuple):
    """How one number on the page stands for a key's value."""

    read: Callable[[Any], float | None]  # None if no number can stand for it
    write: Callable[[Any, float], object]  # takes the present value and the new number


@dataclass(frozen=True)
class MainControl:
    key: str
    label: str
    unit: str = ""
    span: tuple[float, float, float] | None = None  # a length's slider follows its value
    conversion: Conversion | None = None
    names: Mapping[str, str] = field(default_factory=dict)  # the choices, with their plain names
    help: str = ""
    names_its_key: bool = True

    @property
    def is_whole(self) -> bool:
        """Whether it can give its key any value, so that the key needs no control under More."""
        return not (self.conversion or self.names)


class FittedGeometry(NamedTuple):
    """The geometry that a design is fitted to."""

    label: str
    file: Path | None  # None once it is embedded
    invitation: str
    is_missing: bool = False

    @property
    def is_sample(self) -> bool:
        return bool(self.file and self.file.resolve().is_relative_to(RECIPES.resolve()))


def _mean(value: Any) -> float | None:
    values = value_at(value, "values") or value
    values = [values] if isinstance(values, int | float) else values
    return fmean(values) if isinstance(values, tuple | list) else None


def _percent(value: Any) -> float | None:
    return None if (mean := _mean(value)) is None else round(100 * mean, 1)


def _with_percent(value: Any, percent: float) -> object:
    """Give a share this mean. One that varies from place to place keeps its proportions."""
    if isinstance(value, int | float) or not (mean := _mean(value)):
        return percent / 100
    own = value_at(value, "values")
    values = [round(min(x * percent / 100 / mean, 1), 4) for x in own or value]
    return value.model_dump(exclude_unset=True) | {"values": values} if own else values


def _loft_height(loft: Any) -> float | None:
    return float(loft[-1].height - loft[0].height) if loft else None


def _with_loft_height(loft: Any, height: float) -> object:
    low, factor = loft[0].height, height / (loft[-1].height - loft[0].height)
    return [
        level.model_dump(exclude_unset=True) | {"height": low + scaled(level.height - low, factor)}
        for level in loft
    ]


def _along_profile(axis: int, times: int) -> Conversion:
    """Measure and stretch a profile's radii or its heights. Its foot stays where it is."""

    def start(profile: Any) -> float:
        return float(profile[0][1]) * axis

    def read(profile: Any) -> float:
        return times * (max(float(point[axis]) for point in profile) - start(profile))

    def write(profile: Any, length: float) -> object:
        points, low = [list(point) for point in profile], start(profile)
        for point in points:
            point[axis] = low + scaled(point[axis] - low, length / read(profile))
        return points

    return Conversion(read, write)


def _item(place: int) -> Conversion:
    def write(pair: Any, number: float) -> object:
        if not isinstance(pair, tuple):
            return number
        return [number if at == place else old for at, old in enumerate(pair)]

    return Conversion(lambda pair: pair[place] if isinstance(pair, tuple) else pair, write)


PERCENT = Conversion(_percent, _with_percent)

LOOK = MainControl("engine.look", "Look")
FORM, PLACEMENT = MainControl("form.kind", "Form"), MainControl("placement.kind", "Placement")
RULE, LAYERS = MainControl("engine.rule", "Rule"), MainControl("engine.layers", "Layers")
GENERATIONS = MainControl("engine.generations", "Generations")
HEIGHT = MainControl("placement.height", "Height", LENGTH, help="The whole model's height.")
LOFT_HEIGHT = MainControl(
    "engine.loft",
    "Height",
    LENGTH,
    conversion=Conversion(_loft_height, _with_loft_height),
    help="From the lowest plan to the highest. The width stays.",
    names_its_key=False,
)
PROFILE = tuple(
    MainControl("engine.envelope.profile", label, LENGTH, None, conversion, names_its_key=False)
    for label, conversion in (("Height", _along_profile(1, 1)), ("Width", _along_profile(0, 2)))
)
DENSITY = MainControl(
    "engine.density", "Density", "%", (5, 60, 1), PERCENT, help="How much of the shape is filled."
)
CELL = MainControl(
    "placement.cell", "Cell size", LENGTH, help="Smaller cells give a finer pattern."
)
SKIN = MainControl("engine.envelope.skin", "Wall depth", LENGTH, help="How deep the pattern grows.")
TWIST = MainControl("placement.twist", "Twist", "°")
RADIUS, ARC = (
    MainControl("placement.radius", "Radius", LENGTH),
    MainControl("placement.arc", "Arc", "°"),
)
TUBE = MainControl("structure.tube", "Tube", LENGTH, None, _item(0), help="The outside diameter.")
ROW_PATTERN = MainControl(
    "engine.rule",
    "Pattern",
    names={
        "Rule122": "Arches",
        "Rule30": "Scattered triangles",
        "Rule135": "Solid triangles",
        "Rule126": "Nested triangles",
        "Rule150": "Lattice",
        "Rule110": "Streaks",
    },
)
FLAT_PATTERN = MainControl(
    "engine.rule",
    "Pattern",
    names={
        "B3/S12345": "Maze",
        "B3/S1234": "Long corridors",
        "B3/S45678": "Coral",
        "B3/S23": "Scattered",
    },
)
PLATE_SIZE = tuple(
    MainControl(
        "form.size", label, LENGTH, None, _item(place), help="Of the plate.", names_its_key=False
    )
    for place, label in enumerate(("Width", "Height"))
)
SCREEN = (
    MainControl(
        "form.open", "Open", "%", (10, 70, 1), PERCENT, help="How much of the plate is open."
    ),
    CELL,
    MainControl("form.plate_thickness", "Thickness", LENGTH),
)
IMAGE = (
    MainControl("seed.image.size", "Image size", "cells", (8, 128, 1)),
    MainControl("seed.image.invert", "Invert image"),
)
BLOCK = MainControl("engine.rule", "Type", names={name: name.capitalize() for name in RULE_NAMES})
HOUSING = (
    MainControl("engine.layers", "Floors"),
    MainControl("engine.floor_area_ratio", "Floor area ratio"),
    MainControl("engine.coverage", "Site covered", "%", (10, 80, 1), PERCENT),
    MainControl("site.setback", "Setback", LENGTH),
)


def main_controls(recipe: Recipe) -> list[MainControl]:
    """Return the controls that matter most for this design, in the order shown."""
    engine, placement = recipe.engine, recipe.placement
    is_row = engine.kind == "elementary"
    if engine.has_site:
        found = [*[BLOCK] * (engine.kind == "housing"), *HOUSING, FORM]
    elif recipe.form.is_plate:
        sizes = PLATE_SIZE * (placement.kind != "surface")
        found = [ROW_PATTERN if is_row else FLAT_PATTERN, *sizes, *SCREEN, FORM, PLACEMENT]
    else:
        is_fitted = bool(source_of(recipe) or value_at(engine, "loft"))
        is_filled = bool(is_steered(engine) or value_at(engine, "look"))
        is_sized = is_fitted or placement.kind == "curve" or value_at(placement, "upright")
        found = [
            *[LOFT_HEIGHT] * bool(value_at(engine, "loft")),
            *PROFILE * bool(value_at(engine, "envelope.profile")),
            *[HEIGHT] * (not is_sized),
            LOOK,
            *[DENSITY] * is_filled,
            *[ROW_PATTERN if is_row and is_fitted else RULE] * (not is_filled),
            *[LAYERS, GENERATIONS] * (not is_fitted),
            *IMAGE,
            *[CELL] * bool(is_sized or placement.cell),
            *[SKIN] * bool(value_at(engine, "envelope.skin")),
            *[TUBE] * bool(value_at(recipe, "structure.tube")),
            FORM,
            PLACEMENT,
            *[RADIUS, ARC] * (placement.kind != "column"),
            TWIST,
        ]
    return [_fitted_to_value(main, recipe) for main in found if _has_key(recipe, main.key)]


def _has_key(recipe: Recipe, key: str) -> bool:
    group, _, name = key.rpartition(".")
    return name in getattr(type(value_at(recipe, group)), "model_fields", ())


def _fitted_to_value(main: MainControl, recipe: Recipe) -> MainControl:
    """Return `main`, or the key's own control if no one number can stand for its value."""
    value = value_at(recipe, main.key)
    is_number = value is None or not main.conversion or main.conversion.read(value) is not None
    return main if is_number else MainControl(main.key, main.label)


def source_of(recipe: Recipe) -> FittedGeometry | None:
    """Return the site, envelope, surface, plan or image that the design is fitted to, if any."""

    def file(key: str) -> Path | None:
        return path if isinstance(path := value_at(recipe, key), Path) else None

    if recipe.engine.has_site:
        return FittedGeometry("Site", file("site.outline"), "a survey as DXF, 3dm, SVG or GeoJSON")
    if recipe.form.is_plate and recipe.placement.kind != "surface":
        is_missing = value_at(recipe, "form.open.kind") != "image"
        return FittedGeometry("Image", file("form.open.file"), "a photograph or a logo", is_missing)
    if recipe.placement.kind == "surface":
        return FittedGeometry(
            "Surface", file("placement.file"), "one open surface as 3dm, OBJ or STL"
        )
    if value_at(recipe, "engine.envelope") and (
        recipe.finish.liner or value_at(recipe, "engine.envelope.profile")
    ):
        return FittedGeometry(
            "Profile", file("engine.envelope.file"), "one curve as DXF, SVG or 3dm"
        )
    if value_at(recipe, "engine.envelope"):
        return FittedGeometry("Massing", file("engine.envelope.file"), "a solid as 3dm, OBJ or STL")
    if file("engine.mask.file") or "engine.mask.file" in recipe.filled_in:
        return FittedGeometry("Plan", file("engine.mask.file"), "an outline as DXF, SVG or 3dm")
    return None
