"""Kernels that start at once.

Loading numba costs more than most jobs do. A kernel here needs numba only to be compiled. Its
machine code is kept in a file, which LLVM alone loads in a tenth of the time.

Such code stands by itself, so a kernel takes only arrays and numbers, makes no array
and raises nothing. It may call plain functions that keep to the same. It runs without the GIL.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from voxelife_exporters.speed.helpers import helpers_of
from voxelife_exporters.staging import staged

if TYPE_CHECKING:
    from llvmlite.binding import TargetMachine

Function = TypeVar("Function", bound=Callable[..., int | None])
Kind = tuple[str, int]  # an argument's dtype and its number of axes, which is 0 for a number

ENTRY = "kernel"
LOWERING = 1  # raise it whenever the way that kernels are compiled or called changes
DIGEST_BYTES = 32

_one_at_a_time = Lock()  # LLVM is not safe for threads
_engines: list[object] = []  # each owns the memory that its code lies in


def native(function: Function) -> Function:
    """Run `function` as machine code. It returns an integer, or nothing."""
    loaded: dict[tuple[Kind, ...], Callable[..., int]] = {}

    @wraps(function)
    def call(*arguments: Any) -> int:
        kinds = tuple(map(_kind, arguments))
        with _one_at_a_time:
            if kinds not in loaded:
                loaded[kinds] = _loaded(_machine_code(function, kinds), kinds)
        # The kernel works on copies of arrays that lie scattered in memory.
        packed = [np.ascontiguousarray(a) if isinstance(a, np.ndarray) else a for a in arguments]
        result = loaded[kinds](*(word for argument in packed for word in _words(argument)))
        for given, used in zip(arguments, packed, strict=True):
            if used is not given and given.flags.writeable:
                given[...] = used
        return result

    return cast(Function, call)


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("voxelife", appauthor=False))


def _kind(argument: Any) -> Kind:
    if not isinstance(argument, np.ndarray):
        return "float64" if isinstance(argument, float | np.floating) else "int64", 0
    if not (argument.dtype.isnative and argument.ndim):
        raise TypeError("a kernel's arrays need an axis, and this machine's byte order")
    return argument.dtype.type.__name__, argument.ndim


def _words(argument: Any) -> tuple[Any, ...]:
    """An array is passed as its address, then its shape."""
    if isinstance(argument, np.ndarray):
        return argument.ctypes.data, *argument.shape
    return (argument,)


def _machine_code(function: Callable[..., Any], kinds: tuple[Kind, ...]) -> bytes:
    """From the cache, unless that is absent or damaged. It need not be writable."""
    path = cache_folder() / f"{function.__name__.strip('_')}-{_fingerprint(function, kinds)}.o"
    with suppress(OSError):
        stored = path.read_bytes()
        if sha256(code := stored[DIGEST_BYTES:]).digest() == stored[:DIGEST_BYTES]:
            return code
    from voxelife_exporters.speed.lowering import lowered

    machine = _machine()
    code = bytes(machine.emit_object(lowered(function, kinds, ENTRY, machine)))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged(path) as stand_in:
            stand_in.write_bytes(sha256(code).digest() + code)
    return code


def _fingerprint(function: Callable[..., Any], kinds: tuple[Kind, ...]) -> str:
    """Of all that the code depends on: its bytecode, the numbers it names, and the processor.

    Source files would not do, since an upgrade may replace them under a running server.
    """
    import llvmlite

    facts: list[object] = [kinds, LOWERING, llvmlite.__version__, sys.version, _host()]
    for caller in (function, *helpers_of(function)):
        code = caller.__code__
        named = map(caller.__globals__.get, code.co_names)
        numbers = [value for value in named if isinstance(value, int | float | np.number)]
        facts += [code.co_name, code.co_code, code.co_consts, code.co_names, numbers]
    return sha256(repr(facts).encode()).hexdigest()[:24]


@cache
def _host() -> tuple[str, str, str]:
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = ""
    with suppress(RuntimeError):  # LLVM cannot list them on every system
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _machine() -> "TargetMachine":
    from llvmlite import binding as llvm

    triple, processor, features = _host()
    target = llvm.Target.from_triple(triple)
    reloc = "static" if target.name.startswith("x86") else "default"  # as LLVM's JIT requires
    return target.create_target_machine(processor, features, opt=3, reloc=reloc, jit=True)


def _loaded(code: bytes, kinds: tuple[Kind, ...]) -> Callable[..., int]:
    from llvmlite import binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    types: list[Any] = []
    for dtype, axes in kinds:
        number = ctypes.c_double if dtype == "float64" else ctypes.c_int64
        types += [ctypes.c_void_p, *[ctypes.c_int64] * axes] if axes else [number]
    return ctypes.CFUNCTYPE(ctypes.c_int64, *types)(engine.get_function_address(ENTRY))
