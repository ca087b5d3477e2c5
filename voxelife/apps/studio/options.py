"""Choose a control for each recipe option, from the option's type and bounds."""

import json
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from types import NoneType
from typing import Any, Literal, Self, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from voxelife.apps.studio.main_controls import LENGTH, MainControl
from voxelife.core.csv_rows import number_in
from voxelife.core.embedded import Embedded
from voxelife.core.schema import Group, alternatives, choices_in, groups_in, kind_of, value_at
from voxelife.core.wording import significant
from voxelife.housing.layout.brief import HousingBrief
from voxelife.pipeline.kinds import form_class
from voxelife.pipeline.length_keys import is_length
from voxelife.pipeline.overrides import parse_value
from voxelife.pipeline.recipe import Recipe

# The main options of each section, in the order shown. The rest are under "More".
MAIN_OPTIONS = {
    "engine": ["look", "rule", "layers", "generations", "mode", "seed_type", "floor_area_ratio"],
    "form": [
        "flow",
        "prune",
        "tension",
        "overlap",
        "reach",
        "radius",
        "mode",
        "output",
        "by",
        "smoothing",
        "windows",
        "trees",
    ],
    "placement": ["cell", "twist", "radius", "arc", "upright", "points"],
}
# Slider ranges for options with wide bounds. Typed values may be outside the range.
SLIDER_SPANS = {
    "layers": (1, 200, 1),
    "generations": (0, 60, 1),
    "twist": (-360, 360, 5),
    "arc": (10, 360, 5),
    "taper": (0.1, 3, 0.05),
    "floor_area_ratio": (0.2, 5, 0.1),
}
LABELS = {"cad_layer": "CAD layer", "csv": "CSV", "crs": "CRS"}
FLOORS_SPAN = (1, 24, 1)
WIDEST_SLIDER = 100
DECIMAL_COMMA = re.compile(r"[-+]?[0-9]*,[0-9]+")

Widget = Literal["switch", "choice", "slider", "text", "group"]


@dataclass(frozen=True)
class Option:
    key: str  # dotted
    help: str
    widget: Widget
    is_optional: bool
    is_text: bool  # typed text is used unchanged, not parsed as TOML
    choices: tuple[Any, ...] = ()
    span: tuple[float, float, float] = (0, 1, 1)  # a slider's ends and step
    groups: tuple[Group, ...] = ()
    unit: str = ""
    main: MainControl | None = None  # if it is a main control

    @classmethod
    def of(cls, key: str, field: FieldInfo) -> Self:
        kinds = alternatives(field.annotation)
        given = [kind for kind in kinds if kind is not NoneType]
        groups = tuple(groups_in(field.annotation))
        choices, span = _choices(field, given), _span(key, field, given)
        widget: Widget = "choice" if choices else "slider" if span else "text"
        if given == [bool]:
            widget = "switch"
        elif groups and set(given) == set(groups):
            widget = "group"
        is_optional = NoneType in kinds
        is_text = {get_origin(kind) or kind for kind in given} <= {str, Path, Embedded}
        about = (field.description or "").replace("`", "")
        return cls(key, about, widget, is_optional, is_text, choices, span or (0, 1, 1), groups)

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def label(self) -> str:
        return self.main.label if self.main else label_of(self.name)

    @property
    def handle(self) -> str:
        """Its name on the page: the key, unless that has another control under More."""
        return self.main.label if self.main and not self.main.is_whole else self.key

    def parse(self, text: str) -> object:
        """Return the value of typed `text`. Empty text gives None, which unsets the option."""
        if not (text := text.strip()):
            return None
        if self.key == "colour.palette" and not text.startswith("["):
            colours = text.replace(",", " ").split()
            return colours if len(colours) > 1 else text
        if self.is_text:
            return text
        return number_in(text) if DECIMAL_COMMA.fullmatch(text) else parse_value(text)


def label_of(name: str) -> str:
    return LABELS.get(name) or name.replace("_", " ").capitalize()


def main_option(main: MainControl, recipe: Recipe) -> Option:
    """Return the option for a main control."""
    path, _, name = main.key.rpartition(".")
    if name == "kind":
        option = kind_option(Option.of(path, Recipe.model_fields[path]), recipe)
    else:
        option = next(x for x in options_of(type(value_at(recipe, path)), path) if x.name == name)
    option = replace(option, main=main, help=main.help or option.help, unit=main.unit)
    if main.names:
        return replace(option, widget="choice", choices=tuple(main.names), is_optional=False)
    if main.span or main.unit == LENGTH:
        return replace(option, widget="slider", span=main.span or option.span, is_text=False)
    return option


def kind_option(option: Option, recipe: Recipe) -> Option:
    """Return the choice among the kinds of a group that suit the recipe's engine."""
    kinds = tuple(map(kind_of, option.groups))
    if not recipe.engine.has_site:
        kinds = tuple(kind for kind in kinds if not form_class(kind).needs_site)
    elif option.key == "placement":
        kinds = ("column",)
    return replace(option, key=f"{option.key}.kind", widget="choice", choices=kinds)


def span_around(length: float) -> tuple[float, float, float]:
    """Return the ends and the step of a slider that runs from about half a length to twice it."""
    step = 10.0 ** math.floor(math.log10(length / 10))
    step /= 2 if length < 30 * step else 1
    low, high = (significant(round(length * by / step) * step, 6) for by in (0.5, 2))
    return low, high, step


def options_of(group: Group, path: str) -> list[Option]:
    fields = {name: field for name, field in group.model_fields.items() if name != "kind"}
    options = [Option.of(f"{path}.{name}".lstrip("."), field) for name, field in fields.items()]
    options = [replace(x, unit=LENGTH) if is_length(group, x.name) else x for x in options]
    if issubclass(group, HousingBrief):
        return [replace(one, span=FLOORS_SPAN) if one.name == "layers" else one for one in options]
    return options


def format_value(value: object, *, quoted: bool = False) -> str:
    """Format `value` on one line, as a user would type it."""
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_unset=True, exclude_none=True)
    if isinstance(value, dict):
        pairs = (f"{key} = {format_value(inner, quoted=True)}" for key, inner in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, tuple | list):
        items = ", ".join(format_value(item, quoted=True) for item in value)
        return f"[{items}]" if value or quoted else ""
    if isinstance(value, str | Path | Embedded):
        return json.dumps(str(value), ensure_ascii=False) if quoted else str(value)
    if isinstance(value, float):
        value = significant(value, 12)  # without the noise of arithmetic
    return "" if value is None else json.dumps(value).removesuffix(".0")


def _choices(field: FieldInfo, kinds: list[Any]) -> tuple[Any, ...]:
    if all(get_origin(kind) is Literal for kind in kinds):
        return tuple(choices_in(field.annotation))
    extra = field.json_schema_extra
    listed = extra.get("enum") if isinstance(extra, dict) else None
    return tuple(listed) if isinstance(listed, list) else ()


def _span(key: str, field: FieldInfo, kinds: list[Any]) -> tuple[float, float, float] | None:
    if kinds not in ([int], [float]):
        return None
    if span := SLIDER_SPANS.get(key.rpartition(".")[2]):
        return span
    low, high = (
        next((getattr(m, name) for m in field.metadata for name in names if hasattr(m, name)), None)
        for names in (("ge", "gt"), ("le", "lt"))
    )
    if low is None or high is None or high - low > WIDEST_SLIDER:
        return None
    return low, high, 1 if kinds == [int] else 0.01 if high - low <= 3 else 0.1
