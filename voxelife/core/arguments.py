"""Checks the arguments of a public function against its annotations."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from inspect import Parameter, signature
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.reprs import shortened
from voxelife.core.wording import either

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

TYPE_NAMES: dict[object, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    Path: "a path",
    Callable: "a function",
    Mapping: "a dict with strings as keys",
    np.ndarray: "an array",
}
ACCEPTED_TYPES: dict[object, Any] = {bool: (Integral, np.bool_), Path: os.PathLike}


def checks_types(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Raise `InputError` for an argument of a wrong type. Convert NumPy numbers and paths."""
    parameters = signature(function)

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        call = parameters.bind(*args, **kwargs)
        for name, given in call.arguments.items():
            parameter = parameters.parameters[name]
            if parameter.kind is Parameter.VAR_POSITIONAL:
                each = f"each of the {name}"
                call.arguments[name] = [as_type(x, parameter.annotation, each) for x in given]
            elif parameter.annotation is not Parameter.empty:
                call.arguments[name] = as_type(given, parameter.annotation, name)
        return function(*call.args, **call.kwargs)

    return wrapper


def as_type(given: Any, annotation: Any, name: str) -> Any:
    """Convert `given` to the first type in `annotation` that it fits, or raise `InputError`."""
    is_union = get_origin(annotation) in (Union, UnionType)
    choices = get_args(annotation) if is_union else (annotation,)
    for choice in choices:
        kind = get_origin(choice) or choice
        if kind in (Iterable, Sequence):
            if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
                return [
                    as_type(item, get_args(choice)[0], f"each item of {name}") for item in given
                ]
        elif kind is Literal:
            if isinstance(given, str):  # the function itself checks the value
                return given
        elif _fits(given, kind):
            return kind(given) if kind in (int, float, bool, Path) else given
    wanted = dict.fromkeys(_describe_type(choice) for choice in choices if choice is not NoneType)
    raise InputError(f"{name} must be {either([*wanted])}, not {shortened(given):.60}")


def _fits(given: Any, kind: Any) -> bool:
    if kind in (int, float):
        is_number = isinstance(given, Real) and not isinstance(given, bool)
        return is_number and (kind is float or given % 1 == 0)
    if kind is np.ndarray:
        return hasattr(given, "__array__")
    if kind is Mapping:
        return isinstance(given, Mapping) and all(isinstance(key, str) for key in given)
    return isinstance(given, ACCEPTED_TYPES.get(kind, kind))


def _describe_type(annotation: Any) -> str:
    kind = get_origin(annotation) or annotation
    if kind in (Iterable, Sequence, list, tuple):
        return "a list"
    if kind is Literal:
        return f"one of {get_args(annotation)}"
    return TYPE_NAMES.get(kind, f"a {kind.__name__}")
