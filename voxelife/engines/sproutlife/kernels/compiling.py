"""How kernels are compiled and cached."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

from voxelife_exporters.speed.compiling import jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so they do without reference counts, which would cost more than the rules.
_BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _BARE | {"no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, njit(**_INNER)(function))


def inlined(function: Function) -> Function:
    """A kernel that runs for every cell, so that a call would cost more than its work."""
    return cast(Function, njit(forceinline=True, **_INNER)(function))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, and cache it with all the kernels it uses.

    Numba notices edits only in the function's own file. It names the cache after the function,
    so a digest of the whole folder goes into that name.
    """
    sources = sorted(Path(inspect.getfile(function)).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    function.__qualname__ += "_" + digest.hexdigest()[:16]
    return jitted(function, **_BARE)
