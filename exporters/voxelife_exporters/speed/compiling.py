"""Numba, set up once: cached where a folder can be written, and honest about compiling."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.extending import register_jitable

from voxelife_exporters.speed.helpers import OURS, helpers_of

Function = TypeVar("Function", bound=Callable[..., Any])

BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}  # no reference counts or raising


def jitted(function: Function, **options: Any) -> Function:
    """Compile on first use, to run without the GIL. Loading the first such function takes 0.6 s."""
    make_helpers_callable(function)
    try:
        return cast(Function, njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, njit(nogil=True, **options)(function))


def inlined(function: Function) -> Function:
    """For a function that runs so often that a call would cost more than its work."""
    return jitted(function, inline="always")


def make_helpers_callable(function: Callable[..., Any]) -> None:
    for helper in helpers_of(function):
        _make_callable(helper)


@cache
def _make_callable(helper: Callable[..., Any]) -> None:
    register_jitable(forceinline=True, **BARE)(helper)


@cache
def say_so() -> None:
    logging.getLogger("voxelife").warning(
        "Compiling for this computer. That takes a while, but only once if it can be cached."
    )


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(OURS):
            say_so()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
