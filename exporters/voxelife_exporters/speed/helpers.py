"""The plain functions that compiled code calls."""

from collections.abc import Callable
from inspect import isfunction
from typing import Any

OURS = "voxelife"  # how the names of both packages begin


def helpers_of(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """Our functions that `function` names, those that they name, and so on."""
    found = [function]
    for caller in found:
        for name in caller.__code__.co_names:
            named = caller.__globals__.get(name)
            if isfunction(named) and named.__module__.startswith(OURS) and named not in found:
                found.append(named)
    return found[1:]
