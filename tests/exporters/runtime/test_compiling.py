"""Compiling is done once, only where it repays, and wherever the install lies."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from types import ModuleType
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference import ROOT
from voxelife.core.union_find import number_roots
from voxelife_exporters.runtime.cache import read_cached, write_cached
from voxelife_exporters.runtime.threads import in_parallel

PACKAGES = ROOT / "voxelife", ROOT / "exporters" / "voxelife_exporters"
IMPORTS = """
from collections import namedtuple
from enum import IntEnum
import numpy as np
from voxelife_exporters.runtime.compiling import jitted
from voxelife_exporters.runtime.native import native
"""
LOADED = "import sys; print(*sorted({'numba', 'llvmlite'} & set(sys.modules)))"
NATIVE = """
import numpy as np
from voxelife.core.union_find import number_roots
parents = np.array([0, 0, 2, 1], np.int32)
number_roots(parents)
assert parents.tolist() == [0, 0, 1, 0]
"""
JITTED = """
import numpy as np
from voxelife.explore.search.kernels import _copy
_copy(np.ones(3, np.uint8), copy := np.zeros(3, np.uint8))
assert copy.all()
"""


def run(script, folder, **variables):
    """What it had loaded at its end, and whether it said that it compiled."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | variables
    done = subprocess.run(
        [sys.executable, "-c", f"{script}\n{LOADED}"],
        cwd=folder,
        env={name: value for name, value in environment.items() if value},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert len(done.stderr.splitlines()) <= 1
    return done.stdout.split(), done.stderr.startswith("Compiling")


def test_small_jobs_compile_nothing(tmp_path):
    script = """
import voxelife as vl
from voxelife.engines.running import run_pattern
vl.build(vl.Recipe(engine=vl.Life(layers=120))).save('a.stl', 'a.obj')
for form in ('blocks', 'octahedra', 'modules'):
    vl.build(vl.Recipe(engine=vl.Life(layers=6), form=form)).save('a.stl')
run_pattern(vl.Seed(pattern='acorn').load(0), None, 1000)
"""
    assert run(script, tmp_path) == ([], False)


def test_a_first_run_says_so_and_later_ones_need_no_numba(tmp_path):
    assert run(NATIVE, tmp_path)[1]
    assert run(NATIVE, tmp_path) == (["llvmlite"], False)


def test_numbas_own_first_run_says_so(tmp_path):
    assert [run(JITTED, tmp_path)[1] for _ in range(2)] == [True, False]


def test_a_damaged_cache_heals(tmp_path):
    run(NATIVE + JITTED, tmp_path)
    files = list((tmp_path / "cache").iterdir())
    assert sorted(file.suffix for file in files) == [".nbc", ".o"]
    for file in files:
        file.write_bytes(file.read_bytes()[:-9])
    assert [run(NATIVE + JITTED, tmp_path)[1] for _ in range(2)] == [True, False]


@given(st.binary(max_size=200), st.data())
def test_any_damage_to_a_cached_file_is_noticed(tmp_path_factory, content, data):
    path = tmp_path_factory.mktemp("cache") / "kernel.o"
    write_cached(path, content)
    stored = path.read_bytes()
    at = data.draw(st.integers(0, len(stored) - 1))
    flipped = stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :]
    for damaged in stored[:at], flipped, bytes(len(stored)), stored + b"\0":
        path.write_bytes(damaged)
        assert read_cached(path) is None
    write_cached(path, content)
    assert read_cached(path) == content
    assert read_cached(path.rename(path.with_name("other.o"))) is None


def test_kernels_are_compiled_even_if_numba_is_told_not_to(tmp_path):
    """As Python, 200 + 200 in bytes is 144. The user's own function must stay Python."""
    (tmp_path / "voxelife_trial.py").write_text(f"""{IMPORTS}
def twice(values): return values[0] + values[0]
@native
def one(values) -> int: return twice(values)
@jitted
def other(values): return twice(np.sort(values))
""")
    script = """
import numba, numpy as np
from voxelife_trial import one, other
assert one(values := np.array([200], np.uint8)) == other(values) == 400
assert numba.njit(own := lambda: 0) is own
"""
    assert [run(script, tmp_path, NUMBA_DISABLE_JIT="1")[1] for _ in range(2)] == [True, False]


def test_a_kernel_that_cannot_stand_alone_runs_by_plain_numba(tmp_path):
    (tmp_path / "voxelife_trial.py").write_text(f"""{IMPORTS}
@native
def add(values, term) -> None:
    values += np.ones(len(values), np.int64) * term
""")
    script = """
import numpy as np
from voxelife_trial import add
add((table := np.zeros((2, 2), np.int64))[:, 0], np.uint64(3))
assert table.tolist() == [[3, 0], [3, 0]]
"""
    loaded = ["llvmlite", "numba"]
    assert [run(script, tmp_path) for _ in range(2)] == [(loaded, True), (loaded, False)]


@pytest.mark.parametrize("step", ["lowering.lower_to_llvm", "native._load"])
def test_a_fault_in_llvm_falls_back_to_plain_numba(tmp_path, step):
    fault = f"patch('voxelife_exporters.runtime.{step}', side_effect=RuntimeError).start()"
    run(f"from unittest.mock import patch\n{fault}\n{NATIVE}", tmp_path)
    assert list((tmp_path / "cache").glob("*.nbc"))


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install(tmp_path, home_is_writable):
    """A file stands where each cache folder would be, which stops even an administrator."""
    install, home = tmp_path / "install", tmp_path / "home"
    for package in PACKAGES:
        shutil.copytree(package, install / package.name, ignore=shutil.ignore_patterns("__py*"))
    for source in install.rglob("__init__.py"):
        (source.parent / "__pycache__").touch()
    home.mkdir() if home_is_writable else home.touch()
    before = set(install.rglob("*"))
    variables = {"PYTHONPATH": str(install), "NUMBA_CACHE_DIR": ""}
    variables |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(home))
    script = f"import voxelife; assert 'install' in voxelife.__file__\n{NATIVE}{JITTED}"
    compiled = [run(script, tmp_path, **variables)[1] for _ in range(2)]
    assert compiled == [True, not home_is_writable]
    assert set(install.rglob("*")) == before


def test_a_kernel_reads_and_writes_scattered_memory():
    table = np.array([[0, 9], [0, 9], [2, 9], [1, 9]], np.int32)
    number_roots(table[:, 0])
    assert table.T.tolist() == [[0, 0, 1, 0], [9] * 4]


@patch("os.sched_getaffinity", lambda _: {0, 1, 2}, create=True)
def test_threads_keep_the_order_and_stop_at_a_fault():
    started = []

    def work(number):
        started.append(threading.get_ident())
        time.sleep(number % 3 / 500)
        return 1 / (20 - number)

    assert list(in_parallel(work, range(20))) == [1 / (20 - number) for number in range(20)]
    assert len(set(started)) > 1
    started.clear()
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(work, range(1000)))
    assert len(started) <= 24


# Each is a module `voxelife_other`, with a 1 or a 2 for {}, and an expression that gives it.
EDITS = {
    "number": ("N = {}", "N"),
    "tuple": ("N = (0, (0, {}))", "N[1][1]"),
    "array": ("N = np.zeros(2000, int); N[1000] = {}", "N[1000]"),
    "bytes": ("N = bytes([{}])", "N[0]"),
    "attribute": ("_N = {}", "other._N"),
    "helper": ("def f(): return {}", "f()"),
    "helper's helper": ("def _g(): return {}\ndef f(): return _g()", "f()"),
    "helper's constant": ("_N = {}\ndef f(): return _N", "f()"),
    "default": ("def f(n={}): return n", "f()"),
    "closure": ("f = (lambda n: lambda: n)({})", "f()"),
    "inner function": ("_N = {}\ndef f(): return (lambda: _N)()", "f()"),
    "kernel": ("@jitted\ndef f(): return {}", "f()"),
    "field order": ("P = namedtuple('P', ['', 'a b', 'b a'][{}])", "P(1, 2).a"),
    "enum": ("class E(IntEnum): A = {}", "E.A.value"),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("decorator", ["native", "jitted"])
def test_an_edit_in_another_file_is_compiled_anew(tmp_path, monkeypatch, decorator, edit):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    source, expression = EDITS[edit]
    caller = "import voxelife_other as other\nfrom voxelife_other import *\n"
    caller += f"@{decorator}\ndef kernel(zero) -> int: return zero + {expression}"
    for value in 1, 2:
        for name, text in ("voxelife_other", source.format(value)), ("voxelife_trial", caller):
            monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
            exec(IMPORTS + text, vars(module))
        assert module.kernel(0) == value
    assert len(list(tmp_path.glob("kernel-*"))) == 2


def test_the_field_order_of_an_argument_is_part_of_the_key(tmp_path):
    source = IMPORTS + "P = namedtuple('P', '{}')\n@jitted\ndef first(pair): return pair.a"
    for fields, value in ("a b", 1), ("b a", 2):
        (tmp_path / "voxelife_trial.py").write_text(source.format(fields))
        script = f"from voxelife_trial import *; assert first(P(1, 2)) == {value}"
        run(script, tmp_path, PYTHONDONTWRITEBYTECODE="1")


def test_every_kernel_has_the_same_key_in_every_process(tmp_path):
    """A memory address or the order of a set in a key would make every run compile."""
    modules = [
        ".".join(file.relative_to(package.parent).with_suffix("").parts)
        for package in PACKAGES
        for file in sorted(package.rglob("*.py"))
        if re.search("(?m)^@(native|jitted|entry)", file.read_text("utf-8"))
    ]
    script = f"""
import importlib, os
from voxelife_exporters.runtime.cache import cache_path
with open(os.environ["PYTHONHASHSEED"], "w") as keys:
    for name in {modules}:
        for value in vars(importlib.import_module(name)).values():
            if hasattr(value, "__wrapped__") and value.__module__ == name:
                print(cache_path(value.__wrapped__, None, ""), file=keys)
"""
    for seed in "12":
        run(script, tmp_path, PYTHONHASHSEED=seed)
    keys = (tmp_path / "1").read_text()
    assert keys == (tmp_path / "2").read_text() and "run_ticks" in keys and "join_runs" in keys
