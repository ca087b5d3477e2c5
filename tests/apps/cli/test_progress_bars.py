"""Long work shows progress. These tests count events, and read no clock."""

import sys
from collections import Counter
from contextlib import contextmanager

import pytest

import voxelife as vl
from voxelife.apps.cli.progress_bars import progress_bars
from voxelife.core.stack import Stack
from voxelife.core.truss import Truss
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.progress import listening, task, track

TRUSS = ["--form", "truss", "--set", "structure.tube=1"]
HOUSING = {"engine.kind": "housing", "site.outline": [[0, 0], [48, 0], [48, 36], [0, 36]]}


class Events:
    """Counts each task's reports, and notes the work on geometry that no task covers."""

    def __init__(self):
        self.open, self.reports, self.silent = 0, Counter(), set()

    @contextmanager
    def listener(self, name, total):
        self.open += 1
        yield lambda steps: self.reports.update([name])
        self.open -= 1

    def profiler(self, frame, event, _):
        code = frame.f_code
        if (
            event == "call"
            and not self.open
            and code.co_argcount
            and "voxelife" in code.co_filename
        ):
            name = code.co_varnames[0]
            if name != "self" and isinstance(frame.f_locals.get(name), Mesh | Stack | Truss):
                self.silent.add(code.co_name)


@pytest.fixture
def terminal(capsys, monkeypatch):
    monkeypatch.setattr("voxelife.apps.cli.progress_bars.BAR_DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")

    @contextmanager
    def bars():
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        with progress_bars():
            yield

    return bars


@pytest.mark.parametrize(
    "arguments",
    [
        ["build", "--layers", "6", "--print-report", "-o", "b.stl", "-o", "b.axon.svg"],
        ["build", "--layers", "3", *TRUSS, "-o", "b.csv"],
        ["build", "--layers", "3", *TRUSS, "--json"],
        ["check", "a.stl", "-o", "a.png"],
    ],
)
def test_commands_work_on_geometry_only_inside_a_task(voxelife, monkeypatch, arguments):
    vl.build(vl.Recipe(engine=vl.Life(layers=4))).save("a.stl")
    events = Events()
    monkeypatch.setattr("voxelife.apps.cli.app.progress_bars", lambda: listening(events.listener))
    sys.setprofile(events.profiler)
    try:
        status = voxelife(*arguments)[0]
    finally:
        sys.setprofile(None)
    assert status == 0
    assert not events.silent


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"form.kind": "truss", "engine.layers": 9}, "Fusing solids"),
        ({"engine.layers": 10, "simplify.triangles": 1000}, "Simplifying"),
        ({"form.kind": "truss", "engine.layers": 5, "structure.prune": True}, "Pruning"),
    ],
)
def test_slow_stages_report_as_they_go(keys, name):
    with listening((events := Events()).listener):
        vl.build(vl.Recipe.load(None, keys))
    assert events.reports[name] > 1


@pytest.mark.parametrize(
    ("keys", "file", "names"),
    [
        ({"engine.layers": 3, "picture.size": 40}, "a.png", ["Casting shadows"]),
        ({"engine.layers": 3}, "a.3mf", ["Compressing"]),
        ({"engine.layers": 3, "form.kind": "modules"}, "a.3dm", ["Adding blocks"]),
        (
            {"engine.layers": 3, "form": {"kind": "truss", "solid": False}},
            "a.dxf",
            ["Adding lines", "Adding labels", "Saving the drawing"],
        ),
        (
            {**HOUSING, "form.kind": "blocks", "picture.size": 40},
            "a.html",
            ["Laying out floors", "Drawing floors", "Writing the page"],
        ),
    ],
)
def test_slow_files_report_as_they_go(tmp_path, keys, file, names):
    with listening((events := Events()).listener):
        vl.build(vl.Recipe.load(None, keys)).save(tmp_path / file)
    assert all(events.reports[name] > 1 for name in names)


def test_an_inner_task_is_drawn_under_the_outer_one_before_its_work_starts(terminal, capsys):
    with terminal(), task("Outer"), task("Inner [b]", 4):
        *_, outer, inner = capsys.readouterr().err.splitlines()
    assert "Outer" in outer and "Inner [b]" in inner and "0%" in inner


def test_the_cursor_comes_back_if_a_loop_is_left_open(terminal, capsys):
    with terminal():
        next(loop := track(range(3), "Left", 3))
    assert "\x1b[?25h" in capsys.readouterr().err
    loop.close()
