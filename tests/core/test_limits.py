"""Each limit refuses in one line by every way in, in a process with capped memory and time.

VOXELIFE_ALL_LIMITS=1 adds the slow cases, and puts them all to the studio.
"""

import io
import json
import multiprocessing
import re
from base64 import b64encode
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import voxelife as vl
from apps.grasshopper.hops_client import running
from apps.studio.driving import CHROMIUM, Tab, chromium, serving
from disk_faults import said
from past_limits import WHOLE, by_command, by_python, cap, cases, write_files
from voxelife.core.limits import budget
from voxelife.core.schema import groups_in

pytest.importorskip("resource")

BUILDS = [case for case in cases() if case.is_build]
SERVED = [case for case in BUILDS if not case.outputs]
FOR_GRASSHOPPER = "for Grasshopper is past the limit"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("limits"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # it reserves memory for each core
        yield folder


@pytest.fixture(scope="module")
def capped(folder):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), cap) as process:
        yield lambda *work: process.submit(*work).result()


@pytest.fixture(scope="module")
def hops(folder):
    with running(folder, preexec_fn=cap) as client:
        yield client


def each(chosen):
    return pytest.mark.parametrize("case", chosen, ids=[case.line for case in chosen])


@each(cases())
def test_by_the_command_line(capped, case):
    before = set(Path().iterdir())
    status, errors = capped(by_command, case)
    assert status == 2 and case.words in errors and re.fullmatch("error: .{1,300}\n", errors)
    assert set(Path().iterdir()) == before


@each(BUILDS)
def test_by_python(capped, case):
    with pytest.raises(vl.InputError, match=re.escape(case.words)):
        capped(by_python, case)


@pytest.mark.parametrize("count", [20_001, 10**30])
def test_a_range_from_python_is_counted_and_not_listed(folder, count):
    with pytest.raises(vl.InputError, match="past the limit"):
        vl.batch(vl.Recipe(), "out", vary={"random_seed": range(count)})


def bounded_keys(group, outer=()):
    for name, field in group.model_fields.items():
        for bound in field.metadata:
            if (most := getattr(bound, "le", None) or getattr(bound, "lt", None)) is not None:
                yield group, name, most + 1
        for inner in {*groups_in(field.annotation)} - {group, *outer}:
            yield from bounded_keys(inner, (group, *outer))


def has_required_keys(group):
    return any(field.is_required() for field in group.model_fields.values())


def test_each_key_is_held_to_its_bound():
    keys = {key for key in bounded_keys(vl.Recipe) if not has_required_keys(key[0])}
    assert len(keys) > 70
    for group, name, value in keys:
        with pytest.raises(vl.InputError, match=rf"^[^\n]*{name} should be [^\n]*\Z"):
            group(**{name: value})


@each(SERVED)
def test_by_hops(hops, case):
    """A case with many cells may meet Grasshopper's own limit first."""
    error = hops.error("recipe", Recipe=case.recipe, Set=case.settings)
    assert case.words in error or FOR_GRASSHOPPER in error


@pytest.mark.parametrize(
    ("name", "wired"),
    [
        ("grow", {"Pattern": "slab1000.rle", "Layers": 2}),
        ("life", {"Size": 1001}),
        ("life", {"Pattern": "slab100.rle", "Size": 100, "Generations": 101}),
        *[("grow", {"Pattern": "dust.rle", "Layers": 20, "Form": "blocks"})] * WHOLE,
    ],
)
def test_hops_has_limits_of_its_own(hops, name, wired):
    assert FOR_GRASSHOPPER in hops.error(name, **wired)


def test_hops_drops_work_that_no_one_waits_for_and_goes_on(hops):
    hours = ["engine.kind=constructor", "engine.size=[17,17,17]", "engine.generations=1000000"]
    with closing(HTTPConnection("127.0.0.1", hops.port, timeout=1)) as impatient:
        impatient.request("POST", "/solve", json.dumps(hops.request("recipe", Set=hours)))
        with pytest.raises(TimeoutError):
            impatient.getresponse()
    assert hops.solve("grow", Pattern="block", Layers=2, Detail=1)["Mesh"]["{0}"][0].IsClosed


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_by_the_studio_which_goes_on(folder):
    small = "--set=engine.layers=2", "--set=form.detail=1"
    with serving(folder, *small, preexec_fn=cap) as address, chromium() as browser:
        tab = Tab(browser.new_context(viewport={"width": 900, "height": 600}), address)
        for number, case in enumerate(SERVED if WHOLE else SERVED[::16]):
            if case.settings:
                Path(name := f"case-{number}.toml").write_text(case.text)
                tab.open(name)
                shown = tab.page.locator(".note, .notice").filter(has_text=case.words)
                expect(shown.first).to_be_visible()
        Path("fine.toml").write_text("seed.pattern = 'block'\nengine.layers = 300\nform.detail = 1")
        tab.open("fine.toml")
        expect(tab.figure("Cells")).to_contain_text("1,200")  # more than its slider reaches
        assert tab.field("engine.layers").input_value() == "300"
    assert said(Path("server.log").read_text()) == ""


def test_a_limit_that_lies_ahead_stops_the_mesh_part_of_the_way():
    state = np.random.default_rng(0).random((40, 100, 100)) < 0.3
    np.savez(file := io.BytesIO(), state=state)
    engine = vl.SavedStack(data=b64encode(file.getvalue()).decode())
    recipe = vl.Recipe(engine=engine, form={"detail": 1})
    with budget("triangles", 1000, "triangles", "stop"), pytest.raises(vl.InputError) as end:
        vl.build(recipe)
    assert 1000 < int(str(end.value).split()[0].replace(",", "")) < state.sum() * 4


def test_the_docs_state_each_figure_that_a_refusal_gives():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    table = (Path(__file__).parents[1] / "support/past_limits.txt").read_text()
    figures = set(re.findall(r"limit of ([0-9,]*[0-9])", table))
    assert figures - set(re.findall(r"[0-9,]*[0-9]", page)) == set()


def test_a_screen_that_is_too_long_for_a_soup_names_the_key_to_change():
    keys = {"form": "screen", "form.size": [100_000, 200], "placement.cell": 20}
    with pytest.raises(vl.InputError, match=r"5,000 cells along a screen .*placement\.cell"):
        vl.build(vl.Recipe.load(None, keys))
