"""How each stage grows with its output: `python benchmarks/scale.py [NAME …]`.

A row is one stage alone, at a usual size and at about ten times that. Each size has a process of
its own, warmed by a run at the usual size. Memory is the most that the stage adds to the process,
which needs Linux and glibc. A name such as `truss`, `.svg` or `engine` picks rows.
The last column is the longest CPU time between two reports of progress, at the larger size.
If a run says that it is compiling, that row is not warm, so run it again.
"""

import ctypes
import gc
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

import voxelife as vl
from voxelife.core.outputs import SUFFIXES
from voxelife.core.validation_messages import groups_in, kind_of
from voxelife.pipeline import build, recipe, shaping
from voxelife.pipeline.build import growth_of
from voxelife_exporters.runtime.progress import Advance, listening

FACTOR = 10
LEAST_MB = 2  # less than this hides in pages that the process already holds
Keys = dict[str, object]


class Case(NamedTuple):
    stage: str  # engine, form, step or format
    kind: str
    work: str
    keys: Callable[[int], Keys]  # the recipe for so many times the usual output
    unit: str = ""  # of the output, if not the stage's usual one
    file: str = "design"  # the name before the suffix
    part: str | Callable[[vl.Design], object] = "_apply_form"  # of the build, or a job after it


class Cost(NamedTuple):
    output: int
    seconds: float
    megabytes: float
    silence: float


def side(usual: float, times: int, axes: int = 2) -> int:
    return round(usual * times ** (1 / axes))


def soup(across: int, layers: int, **more: object) -> Callable[[int], Keys]:
    """A wider soup on a board that wraps, so that cells grow as its area."""

    def keys(times: int) -> Keys:
        size = side(across, times)
        engine = {"layers": layers, "size": size, "boundary": "wrap"}
        return {"seed.soup.size": size, "engine": engine, **more}

    return keys


def glider(layers: int, **more: object) -> Callable[[int], Keys]:
    """Ten times as tall is ten times the cells, in a thousand times the box."""
    return lambda times: {"seed.pattern": "glider", "engine.layers": layers * times, **more}


def site(kind: str, **more: object) -> Callable[[int], Keys]:
    """One attempt at a layout, with limits so wide that it passes."""

    def keys(times: int) -> Keys:
        width, depth = side(90, times), side(60, times)
        brief = {"attempts": 1, "tolerance": 1, "shared": [0, 1], "mix_tolerance": 1}
        outline = [[0, 0], [width, 0], [width, depth], [0, depth]]
        return {"engine": {"kind": kind, **brief}, "site.outline": outline, **more}

    return keys


def row_of_cells(times: int) -> Keys:
    size = side(1000, times)
    return {"seed.soup.size": size, "engine": {"rule": "Rule30", "layers": size}}


def cubic_soup(times: int) -> Keys:
    engine = {"rule": "3D4..7/6,8", "size": side(40, times, 3), "boundary": "wrap"}
    return {"seed.soup.density": 0.3, "engine": engine | {"generations": 10}}


def cubes(times: int) -> Keys:
    return {"engine": {"kind": "constructor", "size": side(80, times, 3)}}


def colony(times: int) -> Keys:
    """Founders as thick on a wider board."""
    size = side(300, times)
    places = range(25, size - 24, 50)
    founders = [{"origin": [x, y]} for x in places for y in places]
    return {"engine": {"kind": "sproutlife", "size": size, "layers": 300, "founders": founders}}


def saved(times: int, across: int = 256) -> Keys:
    size = side(across, times)
    np.savez_compressed("saved.npz", state=np.random.default_rng(0).random((40, size, size)) < 0.2)
    return {"engine": {"kind": "stack", "file": "saved.npz"}}


def form(kind: str, **keys: object) -> Keys:
    return {"form": {"kind": kind, **keys}}


def wider_grid(times: int) -> Keys:
    size = side(100, times)
    engine = {"kind": "constructor", "size": [size, size, 40]}
    return {"seed.soup.density": 0.05, "engine": engine}


def pixels(times: int) -> Keys:
    return {"seed.pattern": "r-pentomino", "picture.size": side(500, times), **DRAFT}


def tower(times: int) -> Keys:
    return {"seed.pattern": "pulsar", "engine.layers": 60 * times, "placement.cell": 5, **DRAFT}


def steered(times: int) -> Keys:
    size = side(96, times)
    return {"engine": {"size": size, "layers": 96, "density": [0.6, 0.15]}}


def loft(times: int) -> Keys:
    """A ring that becomes a disc, at a finer cell size."""
    radius, layers = side(40, times, 3), side(100, times, 3)
    foot = {"kind": "ring", "radius": radius, "inner_radius": radius / 2}
    top = {"kind": "disc", "radius": radius * 0.7}
    levels = [{"height": 0, "plan": foot}, {"height": layers, "plan": top}]
    return {"engine": {"loft": levels, "density": 0.35}, "placement.cell": 1}


def screen(cell: float, **more: object) -> Callable[[int], Keys]:
    """A larger wall, which opens toward the top."""

    def keys(times: int) -> Keys:
        size = [side(1200, times), side(800, times)]
        return {**form("screen", size=size, open=[0.2, 0.6]), "placement.cell": cell, **more}

    return keys


def facade(**more: object) -> Callable[[int], Keys]:
    """Smaller cells on a doubly curved surface."""

    def keys(times: int) -> Keys:
        surface = {"kind": "surface", "file": str(FACADE), "cell": 0.2 / times**0.5}
        return {"units": "m", "placement": surface, **more}

    return keys


def attractor(times: int) -> Keys:
    """More points among more cells."""
    points = np.random.default_rng(0).uniform(-1, 1, (100 * times, 3)) * side(60, times)
    field = {"kind": "attractor", "points": points.tolist(), "reach": 30}
    return soup(128, 40, **DRAFT)(times) | {"placement.cell": 1, "colour.field": field}


def simplified(times: int) -> Keys:
    return soup(16, 30, **FINE)(times) | {"simplify.triangles": 10_000 * times}


def frame(across: int, layers: int, axes: int = 2, **structure: object) -> Callable[[int], Keys]:
    """A truss in steel tube that grows wider or, with three axes, wider and taller."""

    def keys(times: int) -> Keys:
        height = side(layers, times, 3) if axes == 3 else layers
        cells = soup(side(across, times, axes), height, **LINES)(1)
        return cells | {"placement.cell": 500, "structure": {"tube": [33.7, 2.6], **structure}}

    return keys


def vessel(times: int) -> Keys:
    """A lined cup, at a finer cell size."""
    radius = side(10, times)
    engine = {"mask": {"kind": "ring", "radius": radius, "inner_radius": radius - 3}}
    engine |= {"layers": 2 * radius, "density": 0.4}
    return {"engine": engine, "placement.cell": 3, "finish": {"liner": 1.6, "rim": 4}}


def analyse(design: vl.Design) -> object:
    assert design.structure
    return design.structure.as_dict()


def check(design: vl.Design) -> object:
    return design.print_report


FACADE = Path(__file__).resolve().parents[1] / "examples/inputs/facade.obj"
SUPPORTS = {"print.support_free": True}
HOLE = {"finish.cut": [{"kind": "cylinder", "radius": 20}], "placement.cell": 5}
KIT = {"placement.cell": 70, "structure": {"connectors": True, "tube": 4}}
SUN = {"colour.field": {"kind": "sun"}, "site.latitude": 40}
PANELS = {"panels.size": [600, 400]}
DRAFT, FINE = form("smooth", detail=1), form("smooth", detail=3)
BLOCKS, LINES = form("blocks"), form("truss", solid=False)
SMALL = {"picture.size": 200}  # so that the cost of pixels does not hide that of the model
CASES = [
    Case("engine", "life", "a wider soup", soup(400, 100)),
    Case("engine", "life", "a taller glider", glider(1500)),
    Case("engine", "steering", "a wider board", steered),
    Case("engine", "loft", "finer cells", loft),
    Case("engine", "elementary", "wider and taller", row_of_cells),
    Case("engine", "life3d", "a larger soup", cubic_soup),
    Case("engine", "constructor", "a wider grid", wider_grid),
    Case("engine", "constructor", "a larger cube, so more generations too", cubes),
    Case("engine", "sproutlife", "more founders", colony),
    Case("engine", "housing", "a larger site", site("housing")),
    Case("engine", "rule", "`hill` on a larger site", site("housing", **{"engine.rule": "hill"})),
    Case("engine", "commons", "a larger site", site("commons")),
    Case("engine", "stack", "a wider file", saved),
    Case("form", "smooth", "a wider soup", soup(32, 30, **FINE)),
    Case("form", "smooth", "a taller glider", glider(300, **FINE)),
    Case("form", "blocks", "a wider soup", soup(64, 40, **BLOCKS)),
    Case("form", "octahedra", "a wider soup", soup(32, 30, **form("octahedra"))),
    Case("form", "prisms", "a wider soup", soup(5, 10, **form("truss")), "bars"),
    Case("form", "truss", "solid", soup(24, 16, **form("truss")), "bars"),
    Case("form", "truss", "centre lines", soup(48, 40, **LINES), "bars"),
    Case("form", "modules", "a wider soup", soup(100, 40, **form("modules"))),
    Case("form", "path", "strands", soup(20, 20, **form("path"))),
    Case("form", "path", "one loop", soup(20, 20, **form("path", mode="loop"))),
    Case("form", "sinews", "a wider soup", soup(20, 24, **form("sinews"))),
    Case("form", "cage", "a wider soup", soup(12, 12, **form("cage"))),
    Case("form", "screen", "a larger wall", screen(20)),
    Case("form", "panels", "a larger wall", screen(20, **PANELS)),
    Case("form", "building", "housing", site("housing")),
    Case("form", "building", "commons", site("commons")),
    Case("step", "attractor", "more points and cells", attractor, "cells", part="place"),
    Case("step", "sun", "a wider soup", soup(48, 30, **DRAFT, **SUN), "cells", part="place"),
    Case("step", "surface", "a whole draft, finer cells", facade(**DRAFT), part="_make_to_size"),
    Case("step", "finish", "a cut in a wider soup", soup(16, 20, **HOLE), part="_finish"),
    Case("step", "finish", "a liner and a rim", vessel, part="_finish"),
    Case("step", "support_free", "a wider soup", soup(12, 20, **SUPPORTS), part="_finish"),
    Case("step", "support_free", "a taller glider", glider(40, **SUPPORTS), part="_finish"),
    Case("step", "simplify", "a wider soup", simplified, part="_finish"),
    Case("step", "check", "a wider soup", soup(16, 30, **FINE), part=check),
    Case("step", "analysis", "a wider truss", frame(12, 12), "bars", part=analyse),
    Case("step", "analysis", "a wider and taller truss", frame(12, 12, 3), "bars", part=analyse),
    Case("step", "prune", "a wider truss", frame(8, 10, prune=True), "bars"),
    Case("step", "stiffen", "a wider truss", frame(12, 12, stiffen=True), "bars"),
    *(
        Case("format", suffix, "a mesh", soup(100, 40, **DRAFT))
        for suffix in (".stl", ".obj", ".glb", ".ply", ".3mf")
    ),
    Case("format", ".3dm", "a mesh", soup(48, 30, **DRAFT)),
    Case("format", ".3dm", "modules", soup(24, 24, **form("modules"))),
    Case("format", ".stl", "hubs", soup(4, 4, **LINES, **KIT), file="design.connectors"),
    Case("format", ".svg", "axon", soup(24, 20, **BLOCKS), "triangles", "design.axon"),
    Case("format", ".svg", "panels", screen(20, **PANELS), file="design.panels"),
    Case("format", ".svg", "plans", soup(40, 20, **DRAFT)),
    Case("format", ".svg", "floor plans", site("housing", **BLOCKS)),
    Case("format", ".svg", "laser sheets of a taller tower", tower, file="design.sheets"),
    Case("format", ".dxf", "centre lines", soup(16, 16, **LINES)),
    Case("format", ".dxf", "laser sheets", soup(20, 20, **DRAFT), file="design.sheets"),
    Case("format", ".png", "more triangles", soup(80, 40, **DRAFT, **SMALL), "triangles"),
    Case("format", ".png", "more pixels", pixels, "pixels"),
    Case("format", ".csv", "cells", soup(64, 40, **DRAFT)),
    Case("format", ".csv", "slots", site("commons", **BLOCKS), file="design.slots"),
    Case("format", ".ifc", "housing", site("housing", **BLOCKS)),
    Case("format", ".html", "housing", site("housing", **BLOCKS, **SMALL), "cells"),
    Case("format", ".gif", "commons", site("commons", **BLOCKS, **SMALL), "cells"),
    Case("format", ".npz", "a wider soup", soup(128, 40, **DRAFT)),
    Case("format", ".vox", "a wider soup", soup(128, 40, **DRAFT)),
    Case("format", ".toml", "an embedded stack", lambda times: saved(times, 80) | DRAFT),
]
USUAL_UNITS = {"engine": "cells", "form": "triangles", "step": "triangles", "format": "bytes"}


def uncovered() -> list[str]:
    """The engines, forms and formats that have no case."""
    fields = recipe.Recipe.model_fields
    wanted = {(s, kind_of(g)) for s in ("engine", "form") for g in groups_in(fields[s].annotation)}
    wanted |= {("format", suffix) for suffix in SUFFIXES}
    return [f"{stage} {kind}" for stage, kind in sorted(wanted - {case[:2] for case in CASES})]


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


class Meter:
    """A function that keeps the cost of its last call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arguments: object) -> Any:
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)  # or memory that earlier work freed would come free
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
        before, self.events = megabytes("VmRSS"), [time.process_time()]
        with listening(self.listener):
            result = self.function(*arguments)
        times = np.array([*self.events, time.process_time()])
        self.cost = np.ptp(times), megabytes("VmHWM") - before, np.diff(times).max()
        return result

    @contextmanager
    def listener(self, name: str, total: int | None) -> Iterator[Advance]:
        self.record(0)
        yield self.record
        self.record(0)

    def record(self, steps: int) -> None:
        self.events.append(time.process_time())


def run(case: Case, times: int) -> Cost:
    wanted = vl.Recipe.load(None, case.keys(times))
    if case.stage == "engine":
        meter = Meter(growth_of)
        return Cost(len(meter(wanted).stack.cells), *meter.cost)
    if isinstance(case.part, str):
        module = build if hasattr(build, case.part) else shaping
        with patch.object(module, case.part, meter := Meter(getattr(module, case.part))):
            built = vl.build(wanted)
    else:
        (meter := Meter(case.part))(built := vl.build(wanted))
    outputs = {"cells": len(built.stack.cells), "triangles": built.model.triangles}
    outputs["pixels"] = wanted.picture.size**2
    if built.truss:
        outputs["bars"] = len(built.truss.bars)
    if case.stage == "format":
        meter = Meter(built.save)
        outputs["bytes"] = sum(path.stat().st_size for path in meter(case.file + case.kind))
    return Cost(outputs[case.unit or USUAL_UNITS[case.stage]], *meter.cost)


def forget_results() -> None:
    """Empty the caches of recent results, or the usual size would reuse its warm-up's work."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("voxelife") else ():
            if hasattr(value, "cache_info") and value.cache_info().maxsize:
                value.cache_clear()


def warm_run(number: int, times: int) -> Cost:
    with TemporaryDirectory() as folder, chdir(folder):
        run(CASES[number], 1)
        forget_results()
        return run(CASES[number], times)


def row(case: Case, usual: Cost, large: Cost) -> str:
    memory = (
        f"{large.megabytes / usual.megabytes:.1f}" if usual.megabytes >= LEAST_MB else "too small"
    )
    cells = [
        f"{case.stage} `{case.kind}`",
        case.work,
        f"{usual.output:,} {case.unit or USUAL_UNITS[case.stage]}",
        f"{usual.seconds:.2f} s, {usual.megabytes:.0f} MB",
        f"{large.output / usual.output:.1f}",
        f"{large.seconds / usual.seconds:.1f}",
        memory,
        f"{large.silence:.1f} s",
    ]
    return f"| {' | '.join(cells)} |"


def main(names: set[str]) -> None:
    if missing := uncovered():
        sys.exit(f"no case for: {', '.join(missing)}")
    if unknown := names - {name for case in CASES for name in case[:2]}:
        sys.exit(f"no such stage or kind: {', '.join(sorted(unknown))}")
    # As the command does. Idle threads of OpenBLAS spin, which would count as the stage's work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    print("| Stage | Work | Usual output | Its cost | Output × | CPU time × | Memory × | Gap |")
    print("|---" * 8 + "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for number, case in enumerate(CASES):
            if not names or names & {case.stage, case.kind}:
                print(row(case, *pool.map(warm_run, [number] * 2, [1, FACTOR])), flush=True)


if __name__ == "__main__":
    main(set(sys.argv[1:]))
