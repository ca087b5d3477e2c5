"""Numba, set up once: cached where a folder can be written, and honest about compiling."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def jitted(function: Function, **options: Any) -> Function:
    """Compile on first use, to run without the GIL. Loading the first such function takes 0.6 s."""
    try:
        return cast(Function, njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, njit(nogil=True, **options)(function))


def inlined(function: Function) -> Function:
    """For a function that runs so often that a call would cost more than its work."""
    return jitted(function, inline="always")


@cache
def say_so() -> None:
    logging.getLogger("voxelife").warning(
        "Compiling for this computer, which takes a while. Later runs reuse the result."
    )


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("voxelife"):
            say_so()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
