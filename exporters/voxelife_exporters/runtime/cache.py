"""Compiled kernels on disk. A file that is missing or damaged is simply compiled again."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from voxelife_exporters.runtime.dependencies import description

FOLDER_VARIABLE = "NUMBA_CACHE_DIR"
CHECKSUM_BYTES = 32

# This package decides how kernels are compiled and called, so they depend on its source too.
_OWN_SOURCE = [sha256(f.read_bytes()).digest() for f in sorted(Path(__file__).parent.glob("*.py"))]


def cache_path(function: Callable[..., Any], variant: object, suffix: str) -> Path:
    """Return a kernel's file, named by a hash of everything that its machine code depends on.

    `variant` gives the argument types and the compiler's options.
    """
    from platformdirs import user_cache_path

    folder = os.environ.get(FOLDER_VARIABLE) or user_cache_path("voxelife", appauthor=False)
    key = sha256(repr([description(function), variant, _toolchain()]).encode()).hexdigest()
    return Path(folder, f"{function.__name__.strip('_<>')}-{key[:24]}{suffix}")


def read_cached(path: Path) -> bytes | None:
    """Return what `write_cached` stored, or None if it is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        if _checksum(path, content := stored[CHECKSUM_BYTES:]) == stored[:CHECKSUM_BYTES]:
            return content
    return None


def write_cached(path: Path, content: bytes) -> None:
    """Store `content` if the folder is writable. A half-written file fails its checksum."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a damaged file may also be read-only
        path.write_bytes(_checksum(path, content) + content)


@cache
def host() -> tuple[str, str, str]:
    """Return LLVM's names for this system, its processor and the processor's features."""
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = ""
    with suppress(RuntimeError):  # LLVM cannot list them on every system
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


@cache
def _toolchain() -> list[object]:
    from importlib.metadata import distribution

    import llvmlite
    import numpy

    # Importing numba, or even parsing its metadata, would slow every start.
    numba = sha256(str(distribution("numba").read_text("METADATA")).encode()).digest()
    versions = [sys.version, numba, llvmlite.__version__, numpy.__version__]
    settings = {name: value for name, value in os.environ.items() if name.startswith("NUMBA_")}
    for name in (FOLDER_VARIABLE, "NUMBA_NUM_THREADS"):  # a batch sets the last for its workers
        settings.pop(name, None)
    return [versions, sorted(settings.items()), host(), _OWN_SOURCE]


def _checksum(path: Path, content: bytes) -> bytes:
    return sha256(os.fsencode(path.name) + content).digest()
