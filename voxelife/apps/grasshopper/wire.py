"""Encode and decode Hops messages. Each value is a .NET type name and a string of JSON."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import zip_longest
from math import isfinite
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter, ValidationError

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.geometry.cad import rhino
from voxelife.geometry.cad.drawn import MAX_COORDINATE, MAX_POINTS, Points
from voxelife.geometry.tessellation.objects import has_faces, object_triangles
from voxelife_exporters.runtime.progress import track

ParamType = Literal[
    "Boolean", "Integer", "Number", "Text", "Point", "Line", "Plane", "Curve", "Mesh", "Geometry"
]
Item = dict[str, str]
Branch = list[Item]
Path = tuple[int, ...]
Tree = dict[Path, Branch]  # its paths continue that of the request

PLAIN: dict[ParamType, TypeAdapter[Any]] = {
    "Boolean": TypeAdapter(bool),
    "Integer": TypeAdapter(int),
    "Number": TypeAdapter(float),
    "Text": TypeAdapter(str | int),
}


class Value(BaseModel):
    data: str | None = None


class Values(BaseModel):
    ParamName: str
    InnerTree: dict[str, list[Value | None]] | None = None


class Request(BaseModel):
    """What Hops posts to /solve."""

    pointer: str
    modelunits: str | None = None
    values: list[Values] | None = None

    @classmethod
    def parse(cls, body: bytes) -> "Request":
        try:
            return cls.model_validate_json(body)
        except ValidationError:
            raise InputError("this is not a request from Hops") from None

    def data(self, name: str) -> list[str]:
        """Return an input's items from all branches, without Grasshopper's nulls."""
        trees = [tree.InnerTree or {} for tree in self.values or () if tree.ParamName == name]
        items = (item for tree in trees for branch in tree.values() for item in branch)
        return [item.data for item in items if item and item.data and item.data != "null"]

    @property
    def path(self) -> Path:
        """Return the path for the outputs: the sum of the inputs' different paths.

        Hops sends one branch of each input, and does not say which input is grafted. Whichever it
        is, the sum changes with it, and keeps its order and its depth.
        """
        keys = (key for tree in self.values or () for key in tree.InnerTree or ())
        paths = {tuple(map(int, re.findall("[0-9]{1,9}", key)[:32])) for key in keys}
        return tuple(map(sum, zip_longest((0,), *paths, fillvalue=0)))


def decode_all(kind: ParamType, items: list[str]) -> list[Any]:
    """Decode the items of one input. Their geometry shares one limit."""
    values, count = [], 0
    for data in track(items, "Reading", len(items)):
        values.append(value := decode(kind, data))
        count += 0 if kind in PLAIN else value.size // 3
        require_within(count, MAX_POINTS, "points", "use simpler geometry")
    return values


def decode(kind: ParamType, data: str) -> Any:
    """Return a plain value, a point, a plane's origin and axes, a polyline or triangles."""
    try:
        if kind in PLAIN:
            return PLAIN[kind].validate_json(data)
        points = _geometry(kind, json.loads(data))
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RuntimeError):
        wanted = "point, curve, surface or mesh" if kind == "Geometry" else kind.lower()
        raise InputError(f"it is not a valid {wanted}") from None
    if not (points.size and (np.abs(points) <= MAX_COORDINATE).all()):
        raise InputError(f"it is an empty or invalid {kind.lower()}")
    return points


def _geometry(kind: ParamType, value: Any) -> Points:
    if kind == "Point":
        return np.array([value[axis] for axis in "XYZ"], float).reshape(3)
    if kind == "Plane":
        return np.array([_geometry("Point", value[key]) for key in ("Origin", "XAxis", "YAxis")])
    if kind == "Line":
        return np.array([_geometry("Point", value[key]) for key in ("From", "To")])
    geometry = rhino.rhino.CommonObject.Decode(value)
    if kind == "Geometry" and isinstance(geometry, rhino.rhino.Point):
        return np.asarray(rhino.coordinates([geometry.Location])[0])
    if kind == "Curve" or (kind == "Geometry" and isinstance(geometry, rhino.rhino.Curve)):
        return rhino.to_polyline(geometry)
    if not has_faces(geometry):
        raise TypeError(kind)
    return object_triangles(geometry, "it", MAX_POINTS // 3)


def reply(path: Path, outputs: dict[str, Tree]) -> list[dict[str, object]]:
    def key(more: Path) -> str:
        return "{" + ";".join(map(str, path + more)) + "}"

    return [
        {"ParamName": name, "InnerTree": {key(more): branch for more, branch in tree.items()}}
        for name, tree in outputs.items()
    ]


def numbered(branches: Iterable[Branch]) -> Tree:
    return {(number,): branch for number, branch in enumerate(branches)}


def texts(lines: Iterable[str]) -> Branch:
    """Encode text so that every release of Hops reads it alike.

    Older ones undo JSON's escapes only in a text that starts with a brace. All take a text that is
    not JSON as it is, so that is how any other text with a quote or a backslash is sent.
    """
    return [_item("System.String", _text(line)) for line in lines]


def integers(numbers: NDArray[np.integer]) -> Branch:
    return [_item("System.Int32", str(number)) for number in numbers.tolist()]


def numbers(values: NDArray[np.number]) -> Branch:
    """Encode numbers with no decimal point: Hops parses them in the user's locale."""
    return [_item("System.Double", _without_point(value)) for value in values.tolist()]


def points(places: Points) -> Branch:
    return [_item("Rhino.Geometry.Point3d", _point(*place)) for place in places.tolist()]


def lines(ends: Points) -> Branch:
    """Encode lines from their end points, of shape (n, 2, 3)."""
    return [
        _item("Rhino.Geometry.Line", f'{{"From":{_point(*start)},"To":{_point(*end)}}}')
        for start, end in ends.tolist()
    ]


def polyline(places: Points) -> Item:
    curve = rhino.rhino.PolylineCurve([rhino.rhino.Point3d(*place) for place in places.tolist()])
    return _item("Rhino.Geometry.PolylineCurve", json.dumps(curve.Encode()))


def mesh(encoded: dict[str, object]) -> Item:
    return _item("Rhino.Geometry.Mesh", json.dumps(encoded))


def _item(dotnet_type: str, data: str) -> Item:
    return {"type": dotnet_type, "data": data}


def _without_point(value: float) -> str:
    if not isfinite(value):
        return "NaN"
    sign, digits, exponent = Decimal(f"{value:.12g}").as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"


def _text(line: str) -> str:
    is_escaped = re.search(r'["\\\x00-\x1f]', line)
    if not is_escaped or line.startswith("{"):
        return json.dumps(line, ensure_ascii=False)
    return f" {line} " if '"' in (line[0], line[-1]) else line  # Hops trims quotes at the ends


def _point(x: float, y: float, z: float) -> str:
    return f'{{"X":{x:.14g},"Y":{y:.14g},"Z":{z:.14g}}}'
