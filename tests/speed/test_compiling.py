"""Compiling is done once, only where it repays, and wherever the install lies."""

import os
import shutil
import subprocess
import sys
import threading
import time
from unittest.mock import patch

import numpy as np
import pytest

from reference import ROOT
from voxelife.union_find import number_roots
from voxelife_exporters.speed.native import native
from voxelife_exporters.speed.threads import in_parallel

LOADED = "import sys; print(*sorted({'numba', 'llvmlite'} & set(sys.modules)))"
NATIVE = """
import numpy as np
from voxelife.union_find import number_roots
parents = np.array([0, 0, 2, 1], np.int32)
number_roots(parents)
assert parents.tolist() == [0, 0, 1, 0]
"""
JITTED = """
import numpy as np
from voxelife.search.kernels import _copy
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
vl.build(vl.Recipe(engine=vl.Life(layers=6), form=vl.Trussed())).save('a.stl')
run_pattern(vl.Seed(pattern='acorn').load(0), None, 1000)
"""
    assert run(script, tmp_path) == ([], False)


def test_a_first_run_says_so_and_later_ones_need_no_numba(tmp_path):
    assert run(NATIVE, tmp_path)[1]
    assert run(NATIVE, tmp_path) == (["llvmlite"], False)
    (stored,) = (tmp_path / "cache").glob("*.o")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert run(NATIVE, tmp_path)[1]
    assert run(NATIVE, tmp_path) == (["llvmlite"], False)


def test_numbas_own_first_run_says_so(tmp_path):
    assert [run(JITTED, tmp_path)[1] for _ in range(2)] == [True, False]


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install(tmp_path, home_is_writable):
    """A file stands where each cache folder would be, which stops even an administrator."""
    install, home = tmp_path / "install", tmp_path / "home"
    for package in ROOT / "voxelife", ROOT / "exporters" / "voxelife_exporters":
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


@native
def raises(values) -> None:
    if values[0]:
        raise ValueError


def test_a_kernel_that_would_call_numba_is_refused():
    with pytest.raises(TypeError, match="cannot be native"):
        raises(np.zeros(1))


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


def test_a_changed_helper_is_compiled_anew(tmp_path):
    source = """
from voxelife_exporters.speed.native import native
def helper(): return {}
@native
def kernel(number) -> int: return number + helper()
"""
    for term in (1, 20):
        (tmp_path / "voxelife_trial.py").write_text(source.format(term))
        script = f"from voxelife_trial import kernel; assert kernel(1) == {term + 1}"
        assert run(script, tmp_path)[1]
