"""`PendingRecipe`: an unfinished recipe that passes between components, as one line of JSON.

It holds dotted keys and geometry, and is checked as a whole only when it is built. So the order of
the components does not matter, and the server keeps nothing from one request to the next.
"""

from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from voxelife.apps.grasshopper.building import Part, fitted, is_file_name, load
from voxelife.apps.grasshopper.component import MANY, Input, InputValues, Output
from voxelife.apps.grasshopper.scattered import ScatteredValues
from voxelife.apps.grasshopper.shapes import MESH, Shapes
from voxelife.apps.grasshopper.space import nearest_units
from voxelife.core.embedded import from_text, to_text
from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes, note
from voxelife.geometry.cad.drawn import MAX_COORDINATE, MAX_POINTS, Points
from voxelife.pipeline.overrides import Keys
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import Units

START = '{"voxelife":'
AT_POINTS = "at_points"  # the only key of a field that holds rows of x, y, z and a value
# What a step with an error passes on. With an empty Recipe, the next step would start a new design.
FAILED = f'{START}"an earlier component has an error"}}'
DAMAGED = "Recipe: it is damaged; connect the Recipe output of another voxelife component"


class EarlierError(InputError):
    """The fault is in an earlier component, which shows it."""


class PackedShapes(BaseModel):
    name: str
    items: list[tuple[Literal[1, 2, 3], int]]  # each one's number of axes, and of points
    data: str

    @classmethod
    def of(cls, shapes: Shapes) -> Self:
        points = np.concatenate([item.reshape(-1, 3) for item in shapes.items])
        items = [(item.ndim, item.size // 3) for item in shapes.items]
        return cls.model_validate({"name": shapes.name, "items": items, "data": pack(points)})

    def unpacked(self) -> Shapes:
        ends = np.cumsum([count for _, count in self.items])
        try:
            *arrays, _ = np.split(unpack(self.data, 3), ends)
            items = [
                array.reshape(
                    (3,) if axes == 1 else (count // 3, 3, 3) if axes == MESH else (count, 3)
                )
                for array, (axes, count) in zip(arrays, self.items, strict=True)
            ]
        except (ValueError, TypeError):
            raise InputError(DAMAGED) from None
        if not (items and all(item.size for item in items)):
            raise InputError(DAMAGED)
        return Shapes(self.name, items)


class PendingRecipe(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")  # so that the build refuses them

    voxelife: Literal[1] = 1  # the version of this format
    units: Units
    keys: Keys = {}
    source: str = ""  # the text, or the file's name, of the recipe that the keys change
    notes: list[str] = []
    drawn: dict[Part, PackedShapes] = {}

    @classmethod
    def given(cls, given: InputValues, document_unit: str | None) -> Self:
        """Return what is connected to Recipe: a pending recipe, a recipe's text or a file."""
        if not (text := given.get(RECIPE.name, "")):
            return cls(units=nearest_units(document_unit))
        if text == FAILED:
            raise EarlierError("an earlier component has an error; see the red one")
        if not text.startswith(START):
            with collecting_notes():  # the build repeats them
                return cls(units=load(text, {}).units, source=text)
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise InputError(DAMAGED) from None

    def text(self) -> str:
        return self.model_dump_json()

    def recipe(self) -> Recipe:
        """Return the whole recipe, with its geometry fitted to its cells."""
        note(*self.notes)
        keys = {key: with_functions(value) for key, value in self.keys.items()}
        drawn = {part: shapes.unpacked() for part, shapes in self.drawn.items()}
        return fitted(keys if self.source else {"units": self.units} | keys, drawn, self.source)


def with_functions(value: Any) -> Any:
    """Turn values at points into a function of x, y, z, which a build stores as an array field."""
    if not isinstance(value, dict):
        return value
    if AT_POINTS in value:
        return {"kind": "array", "function": ScatteredValues(unpack(value[AT_POINTS], 4))}
    if isinstance(fields := value.get("fields"), list):
        return value | {"fields": list(map(with_functions, fields))}
    return value


def pack(rows: Points) -> str:
    return to_text(rows.astype("<f8").tobytes())


def unpack(text: str, columns: int) -> Points:
    try:
        data = from_text(text, 8 * columns * MAX_POINTS)
        rows = np.frombuffer(data, "<f8").reshape(-1, columns).copy()
        if not np.abs(rows).max() <= MAX_COORDINATE:
            raise ValueError
    except (ValueError, TypeError):
        raise InputError(DAMAGED) from None
    return rows


def _recipes_in(texts: list[str]) -> list[str]:
    """Return each pending recipe or file's name, or else one recipe's lines, joined."""
    is_list = all(text.startswith(START) or is_file_name(text) for text in texts)
    return texts if is_list else ["\n".join(texts)]


RECIPE = Input(
    "Recipe",
    "Text",
    "The recipe so far, from another component. Or a recipe's text, or the name of a .toml or "
    ".3dm file.",
    at_most=MANY,
    split=_recipes_in,
)
PASSED_ON = Output("Recipe", "Text", "For the next component, or /recipe/build.", is_item=True)
