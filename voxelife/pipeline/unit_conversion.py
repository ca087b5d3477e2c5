"""Change a recipe's units."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from voxelife.core.embedded import Embedded
from voxelife.core.schema import given_keys, value_at
from voxelife.core.units import unit_symbol
from voxelife.core.wording import significant
from voxelife.engines.envelope import Envelope
from voxelife.geometry.cad.drawn import is_drawing
from voxelife.geometry.fields.attractor import Attractor
from voxelife.geometry.file_sizes import declared_unit
from voxelife.geometry.meshes.files import SUFFIXES as MESHES
from voxelife.pipeline.length_keys import is_length
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import MILLIMETRES, Units

# The keys that name a file with a real size, each with the key for that file's units.
FILES = {"file": "file_units", "pattern": "file_units", "outline": "file_units"} | {
    "neighbours": "neighbours_file_units"
}
FIELD_VALUES = ("values", "value", "fields", "under", "strokes")
IMPERIAL = ("in", "ft")
VERTEX = re.compile(r"(?m)^v (.*)$")


class _Conversion(NamedTuple):
    old: Units
    new: Units
    factor: float  # for lengths


def with_units(recipe: Recipe, typed: object) -> Recipe:
    """Return the same design in other units. Without any, it has its engine's default."""
    units: Units = Recipe(
        units=unit_symbol(typed or ("m" if recipe.engine.has_site else "mm"))
    ).units
    if units == recipe.units:
        return recipe
    factor = MILLIMETRES[recipe.units] / MILLIMETRES[units]
    keys = _converted_keys(recipe, _Conversion(recipe.units, units, factor), 1)
    record = {
        source: {key: _recorded(recipe, key, value, factor) for key, value in values.items()}
        for source, values in recipe.filled_in.items()
    }
    return Recipe(**keys | {"units": units} | ({"filled_in": record} if record else {}))


def scaled(value: Any, factor: float) -> Any:
    """Multiply the numbers in a value, also in lists, in OBJ text and in a field's values."""
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return significant(value * factor, 15)
    if isinstance(value, tuple | list):
        return [scaled(item, factor) for item in value]
    if isinstance(value, str | Embedded):
        return VERTEX.sub(lambda v: _vertex(np.array(v[1].split(), float) * factor), str(value))
    return value


def _vertex(point: np.ndarray) -> str:
    return "v {:.15g} {:.15g} {:.15g}".format(*point)


def _recorded(recipe: Recipe, key: str, value: object, factor: float) -> object:
    """Convert a value that a build chose, so that it still matches its key."""
    group, _, name = key.rpartition(".")
    return scaled(value, factor) if is_length(type(value_at(recipe, group)), name) else value


def _converted(value: Any, conversion: _Conversion, factor: float) -> Any:
    """Convert the tables in a value, and multiply its plain numbers by `factor`."""
    if isinstance(value, BaseModel):
        return type(value)(**_converted_keys(value, conversion, factor))
    if isinstance(value, tuple) and any(isinstance(item, BaseModel) for item in value):
        return [_converted(item, conversion, factor) for item in value]
    return value if factor == 1 else scaled(value, factor)


def _converted_keys(group: BaseModel, conversion: _Conversion, values_by: float) -> dict[str, Any]:
    """Return a table's keys in the new units. If it is a field, `values_by` scales its values."""
    (old, new, factor), keys = conversion, given_keys(group)
    is_product = value_at(group, "how") == "product"
    for name, value in list(keys.items()):
        if value is None:
            continue
        if name == "fields" and is_product:  # one factor carries the unit
            keys[name] = [
                _converted(x, conversion, 1 if n else values_by) for n, x in enumerate(value)
            ]
        elif name == "flattened":
            keys[name] = _scaled_chart(value, factor)
        elif name == "segments" and isinstance(group, Attractor):
            keys[name] = group.scaled_segments(factor)
        elif name == "solid" and isinstance(group, Envelope):
            keys[name] = group.scaled_solid(factor)
        elif name == "core_area":
            keys[name] = scaled(value, factor**2)
        elif name == "area" and (old in IMPERIAL) != (new in IMPERIAL):  # in m² or ft²
            keys[name] = scaled(value, (1000 / MILLIMETRES["ft"]) ** (2 if new in IMPERIAL else -2))
        else:
            own = values_by if name in FIELD_VALUES else 1
            keys[name] = _converted(
                value, conversion, factor if is_length(type(group), name) else own
            )
    for name, units_key in FILES.items():
        path = value_at(group, name) if name != "pattern" else getattr(group, "path", None)
        is_unset = units_key in type(group).model_fields and not keys.get(units_key)
        if is_unset and isinstance(path, Path) and _takes_recipe_units(path):
            keys[units_key] = value_at(group, "file_units") or old
    return keys


def _takes_recipe_units(path: Path) -> bool:
    return (is_drawing(path) or path.suffix.lower() in MESHES) and not declared_unit(path)


def _scaled_chart(packed: str, factor: float) -> str:
    import shapely

    from voxelife.geometry.flattening.chart import Chart

    chart = Chart.unpacked(packed)
    outline = shapely.transform(chart.outline, lambda points: points * factor)
    size = chart.size[0] * factor, chart.size[1] * factor
    return replace(chart, net=chart.net * factor, size=size, outline=outline).packed()
