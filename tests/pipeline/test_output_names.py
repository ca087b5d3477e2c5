"""A file's name never gives another view than it asks for without saying so."""

import json
import warnings
from pathlib import Path

import pytest

import voxelife as vl
from voxelife.pipeline.output_names import name_notes, view_in

TINY = "--pattern", "glider", "--layers", "3", "--form", "blocks", "--set", "picture.size=64"


def notes_on(voxelife, name):
    status, output, _ = voxelife("build", *TINY, "-o", name, "--json")
    assert status == 0 and Path(name).exists()
    return [note for note in json.loads(output)["notes"] if name in note]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("p.detail.svg", "no view named detail in .svg files; this design has plans, sec"),
        ("p.parts.sheets.dxf", "parts has no effect in"),
        ("p.bom.csv", "holds the main table: there is no view named bom"),
        ("p.bill-of-materials.csv", "the main table"),
        ("p.sections.csv", "the main table"),
        ("p.plans.png", "the default picture"),
        ("p.sections.stl", "the whole design"),
        ("p.part.stl", "the whole design"),
        ("p.parts.toml", "the whole design"),
    ],
)
def test_a_view_that_the_format_lacks_gets_a_note(voxelife, name, words):
    [note] = notes_on(voxelife, name)
    assert words in note


@pytest.mark.parametrize(
    "name",
    [
        "tower.v2.stl",
        "a.1.5.svg",
        "my.tower.obj",
        "a.v2.csv",
        "a.plan.svg",
        "a.b.cells.csv",
        "a.png",
    ],
)
def test_an_ordinary_name_gets_none(voxelife, name):
    assert notes_on(voxelife, name) == []


@pytest.mark.parametrize("name", ["a.sectons.svg", "a.reactons.csv", "a.utilization.png"])
def test_a_misspelt_view_is_refused_before_the_work(voxelife, monkeypatch, name):
    monkeypatch.delattr("voxelife.pipeline.build._seed_and_grow")
    status, _, errors = voxelife("build", "-o", name)
    assert status == 2 and f"cannot write {name}: did you mean" in errors


@pytest.mark.parametrize("name", ["a.stress.png", "a.bars.csv", "a.lines.svg", "a.trouble.csv"])
def test_a_view_that_the_design_lacks_is_refused(voxelife, name):
    assert voxelife("build", *TINY, "-o", name)[0] == 2 and not Path(name).exists()


@pytest.mark.parametrize(
    ("command", "ending"),
    [("batch", "detail.svg"), ("search", "bom.csv"), ("fit absent.npz", "parts.stl")],
)
def test_a_format_with_no_such_view_is_refused_before_the_work(voxelife, command, ending):
    status, _, errors = voxelife(*command.split(), "--format", ending, "-o", "out")
    assert status == 2 and "no view" in errors and not Path("out").exists()


def test_python_gets_a_warning(tmp_path):
    design = vl.build(vl.Recipe(engine=vl.Life(layers=3), form=vl.Blocks()))
    with pytest.warns(UserWarning, match="no view named bom"):
        design.save(tmp_path / "p.bom.csv")
    with warnings.catch_warnings(action="error", category=UserWarning):
        design.save(tmp_path / "p.v2.csv")


@pytest.mark.parametrize("form", ["truss", "modules", "path"])
def test_every_table_and_drawing_is_known_before_the_work(form):
    model = vl.build(vl.Recipe(engine={"layers": 3}, form={"kind": form})).model
    for suffix, names in {"csv": model.tables, "svg": model.drawings}.items():
        paths = [Path(f"a.{name}.{suffix}") for name in names]
        assert list(map(view_in, paths)) == list(names) and not name_notes(paths)


def test_a_png_that_cannot_hold_its_recipe_says_so(tmp_path):
    keys = {"engine.layers": 3, "picture.size": 32}
    assert vl.build(vl.Recipe.load(None, keys)).losses_in("a.png") == []
    design = vl.build(vl.Recipe.load(None, keys | {"colour.palette": ["#123456"] * 80_000}))
    with pytest.warns(UserWarning, match="too large for a PNG"):
        design.save(tmp_path / "a.png")
