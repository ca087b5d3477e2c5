"""Compiled kernels that start quickly, because they run without importing numba.

Importing numba takes longer than most jobs do. A kernel here needs numba only to be compiled. Its
machine code is cached in a file, which LLVM alone loads in a tenth of the time.

The code is standalone, so a kernel takes only arrays and numbers, creates no array and raises
nothing. It may call plain functions that follow the same rules. It runs without the GIL. If
standalone code cannot be made or loaded, plain numba runs the kernel instead.
"""

import ctypes
import logging
from collections.abc import Callable
from functools import cache, wraps
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from voxelife_exporters.runtime.cache import cache_path, host, read_cached, write_cached

if TYPE_CHECKING:
    from llvmlite.binding import ExecutionEngine, TargetMachine

Function = TypeVar("Function", bound=Callable[..., int | None])
Kind = tuple[str, int]  # an argument's dtype and its number of axes, which is 0 for a number

_llvm_lock = Lock()  # LLVM is not thread-safe


def native(function: Function) -> Function:
    """Run `function` as machine code. It returns an integer, or nothing."""
    loaded: dict[tuple[Kind, ...], Callable[..., int]] = {}

    @wraps(function)
    def call(*arguments: Any) -> int:
        kinds = tuple(map(_kind, arguments))
        with _llvm_lock:
            if kinds not in loaded:
                loaded[kinds] = _compile(function, kinds)
        # The kernel works on copies of non-contiguous arrays.
        packed = [np.ascontiguousarray(a) if isinstance(a, np.ndarray) else a for a in arguments]
        result = loaded[kinds](*packed)
        for given, used in zip(arguments, packed, strict=True):
            if used is not given and given.flags.writeable:
                given[...] = used
        return result

    return cast(Function, call)


def _kind(argument: Any) -> Kind:
    if not isinstance(argument, np.ndarray):
        return "float64" if isinstance(argument, float | np.floating) else "int64", 0
    if not (argument.dtype.isnative and argument.ndim):
        raise TypeError("a kernel's arrays need an axis, and this machine's byte order")
    return argument.dtype.type.__name__, argument.ndim


def _words(argument: Any) -> tuple[Any, ...]:
    """Return the C arguments for one value. An array becomes its address, then its shape."""
    if isinstance(argument, np.ndarray):
        return argument.ctypes.data, *argument.shape
    return (argument,)


def _compile(function: Callable[..., Any], kinds: tuple[Kind, ...]) -> Callable[..., int]:
    """Return the kernel as standalone machine code or, if that fails, compiled by plain numba."""
    path = cache_path(function, (kinds, bool(function.__annotations__["return"])), ".o")
    code, name = read_cached(path), path.stem.replace("-", "_")
    try:
        if code is None:
            from voxelife_exporters.runtime.lowering import lower_to_llvm

            machine = _machine()
            code = bytes(machine.emit_object(lower_to_llvm(function, kinds, name, machine)))
            write_cached(path, code)
        if code:
            return _load(code, name, kinds)
    except Exception:  # a fault in the kernel itself is raised again by plain numba
        logging.getLogger("voxelife").debug("%s is not native", function.__name__, exc_info=True)
        write_cached(path, b"")  # so that later runs do not try again
    return _by_plain_numba(function, kinds)


def _by_plain_numba(function: Callable[..., Any], kinds: tuple[Kind, ...]) -> Callable[..., int]:
    from voxelife_exporters.runtime.compiling import jitted

    kernel = jitted(function, error_model="numpy")

    def call(*arguments: Any) -> int:
        typed = (
            argument if axes else np.array(argument).astype(dtype)[()]
            for argument, (dtype, axes) in zip(arguments, kinds, strict=True)
        )
        return int(kernel(*typed) or 0)

    return call


def _machine() -> "TargetMachine":
    from llvmlite import binding as llvm

    triple, processor, features = host()
    target = llvm.Target.from_triple(triple)
    reloc = "static" if target.name.startswith("x86") else "default"  # as LLVM's JIT requires
    return target.create_target_machine(processor, features, opt=3, reloc=reloc, jit=True)


@cache
def _engine() -> "ExecutionEngine":
    """Return the linker that holds every loaded kernel. Making one takes longer than loading."""
    from llvmlite import binding as llvm

    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())


def _load(code: bytes, name: str, kinds: tuple[Kind, ...]) -> Callable[..., int]:
    from llvmlite import binding as llvm

    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    types: list[Any] = []
    for dtype, axes in kinds:
        number = ctypes.c_double if dtype == "float64" else ctypes.c_int64
        types += [ctypes.c_void_p, *[ctypes.c_int64] * axes] if axes else [number]
    if not (address := engine.get_function_address(name)):
        raise LookupError("LLVM did not load the kernel")
    entry = ctypes.CFUNCTYPE(ctypes.c_int64, *types)(address)
    return lambda *arguments: entry(*(word for argument in arguments for word in _words(argument)))
