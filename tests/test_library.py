"""voxelife as a Python library: its names, arguments, reprs, pictures and example notebook."""

import base64
import inspect
import io
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image

import voxelife as vl
from reference import ROOT

GENOMES = ROOT / "tests/samples/genomes.txt"
NOTEBOOK = ROOT / "examples/scripting.ipynb"
TINY = vl.Recipe(seed="glider", engine={"layers": 4}, form="blocks")
CUBE = vl.Stack.from_array(np.ones((2, 2, 2)))
FUNCTIONS = [name for name in vl.__all__ if inspect.isfunction(getattr(vl, name))]
# Good values for the arguments that have no default.
REQUIRED = {
    "board": [[1]],
    "folder": "out",
    "genomes": [GENOMES, GENOMES],
    "path": "a.npz",
    "pattern": "glider",
    "recipe": TINY,
    "rule": "Life",
    "source": TINY,
    "stack": CUBE,
    "target": CUBE,
    "ticks": 1,
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_module_imports_by_its_dotted_name_after_the_public_names_are_used():
    script = """
import importlib, inspect, operator, pkgutil, voxelife
public = {name: getattr(voxelife, name) for name in voxelife.__all__}
names = [module.name for module in pkgutil.walk_packages(voxelife.__path__, "voxelife.")]
assert "voxelife.explore.batch.run" in names
for name in names:
    module = importlib.import_module(name)
    assert operator.attrgetter(name.partition(".")[2])(voxelife) is module, name
for name, value in public.items():
    assert getattr(voxelife, name) is value and not inspect.ismodule(value), name
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_api_page_lists_every_public_name_and_no_other():
    rows = re.findall(r"(?m)^\|.*", (ROOT / "docs/api.md").read_text("utf-8"))
    assert set(re.findall(r"`vl\.(\w+)", "\n".join(rows))) == set(vl.__all__)


def test_the_api_page_lists_what_a_design_has_and_nothing_that_is_gone():
    page, design = (ROOT / "docs/api.md").read_text("utf-8"), vl.build(TINY)
    things = {"design": design, "stack": CUBE, "recipe": TINY, "pattern": vl.load_pattern("block")}
    for word, thing in things.items():
        listed = set(re.findall(rf"`{word}\.(\w+)", page))
        assert listed and listed <= set(dir(thing))
    assert {"save", "to_trimesh", "to_open3d"} <= set(re.findall(r"`design\.(\w+)", page))


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("wrong", [object(), 1j, b"x", {1: 2}, [object()]], ids=lambda x: type(x))
def test_a_wrong_type_for_any_argument_gets_one_line(tmp_path, name, wrong):
    function = getattr(vl, name)
    parameters = inspect.signature(function).parameters
    good = {key: REQUIRED[key] for key, one in parameters.items() if one.default is one.empty}
    for key in parameters:
        with pytest.raises(vl.InputError) as refusal:
            function(**good | {key: wrong})
        assert "\n" not in str(refusal.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vl.identify(5), "pattern must be a Pattern, a Seed, a string, a path, an array"),
        (lambda: vl.identify("glider", generations=2.5), "must be a whole number, not 2.5"),
        (lambda: vl.identify("glidr"), "did you mean glider"),
        (lambda: vl.battle("a.txt"), "genomes must be a list, not 'a.txt'"),
        (lambda: vl.batch([TINY, 3], "out"), "each item of source must be a Recipe"),
        (lambda: vl.build(TINY).save(["a.stl"]), "each of the paths must be a string or a path"),
        (lambda: vl.Recipe.load(3), "path must be"),
        (lambda: TINY.with_keys("engine.layers=3"), "must be a dict"),
        (lambda: vl.Measures.of(TINY), "stack must be a Stack"),
        (lambda: CUBE.moved(0.5), "x must be a whole number"),
        (lambda: CUBE.moved(10**30), "cells to move"),
        (lambda: vl.Life().grow("acorn", 0), "pattern must be a Pattern, not 'acorn'"),
        (lambda: vl.Seed(pattern="soup").load("one"), "random_seed must be a whole number"),
        (lambda: vl.load_pattern("soup", random_seed=-1), "0 or more"),
        (lambda: vl.step_in_place(np.array([["a"]])), "array of numbers"),
        (lambda: vl.save_stack(CUBE, "a.stl"), r"must end in \.npz"),
    ],
)
def test_the_error_says_what_was_wanted(call, message):
    with pytest.raises(vl.InputError, match=message):
        call()


def test_a_pattern_may_be_a_name_a_file_text_an_array_or_a_seed(tmp_path):
    (file := tmp_path / "mine.rle").write_text("bo$2bo$3o!")
    array = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    sources = ["glider", file, "mine.rle", "bo$2bo$3o!", array, array.tolist()]
    for source in [*sources, vl.Seed(pattern="glider"), vl.Pattern.from_array(array)]:
        assert vl.identify(source, generations=np.int64(9)).displacement == (1, 1)
    assert vl.load_pattern("soup", rule="4555").planes is not None


def test_a_stack_to_build_may_be_a_file():
    vl.save_stack(CUBE, "cube.npz")
    assert vl.build(vl.Recipe(form="blocks"), stack="cube.npz").report.cells == 8


def test_evolve_takes_a_recipe_file_or_a_genome_file(tmp_path):
    (tmp_path / "run.toml").write_text('[engine]\nmode = "friendly"')
    for number, source in enumerate(["run.toml", GENOMES]):
        run = vl.evolve(source, 2, f"run{number}")
        assert run.ticks == 2 and len(repr(run)) < 700


def test_a_recipes_repr_shows_only_what_differs_from_the_defaults():
    assert repr(vl.Recipe()) == "Recipe()"
    text = "Recipe(seed=Seed(pattern='glider'), engine=Life(layers=4), form=Blocks())"
    assert repr(TINY) == text


def test_every_repr_is_short():
    cells = np.random.default_rng(0).random((4, 14, 14)) < 0.5
    soup = vl.Seed(pattern=np.random.default_rng(0).random((60, 60)) < 0.4)
    designs = [
        vl.build(vl.Recipe(form=vl.Trussed(solid=False)), stack=cells),
        vl.build(vl.Recipe(seed=soup, engine={"layers": 2}, form="blocks")),
        vl.build(ROOT / "examples/housing.toml"),
    ]
    names = ("recipe", "stack", "model", "measures", "truss", "scheme", "structure")
    assert all(len(repr(design.report).splitlines()) < 50 for design in designs)  # as printed
    things = [getattr(design, name) for design in designs for name in names]
    things += [*designs, soup.load(0), vl.identify("glider"), vl.read_genome_file(GENOMES)]
    things += [vl.fit(vl.grow(TINY)), vl.battle([GENOMES, GENOMES], rounds=20, ticks=1)]
    things += [vl.batch(TINY, "batch", vary={"engine.layers": range(2, 10)}, jobs=1)]
    keys = {"search.vary": {"engine.layers": "3..9"}, "search.keep": 1, "search.budget": 4}
    things += [vl.search(TINY, "search", settings=keys, jobs=1)]
    assert {type(x).__name__: len(repr(x)) for x in things if len(repr(x)) > 1000} == {}


def test_a_batch_tells_apart_options_with_the_same_short_repr():
    rows = ["3o$" * 40 + middle + "$3o" * 40 + "!" for middle in ("obo", "2o")]
    seeds = [vl.Seed(pattern=text) for text in rows]
    assert repr(seeds[0]) == repr(seeds[1])
    assert len(vl.batch(TINY, "out", vary={"seed": seeds}, jobs=1).rows) == 2


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def test_a_patterns_picture_shows_its_cells_the_right_way_round():
    from scipy import ndimage

    board = pixels(vl.load_pattern([[1, 0, 1], [0, 0, 0], [1, 0, 0]])._repr_png_())
    labels, count = ndimage.label(board.max(axis=2) < 70)
    places = np.array(ndimage.center_of_mass(labels > 0, labels, range(1, count + 1)))
    assert ((places - places[0]) / np.ptp(places[:, 0])).tolist() == [[0, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: vl.build(TINY),
        lambda: vl.build(TINY.replace(form=vl.Trussed(solid=False))),
        lambda: vl.grow(vl.Recipe(engine={"rule": "B2/S34H", "layers": 4})),
        lambda: vl.grow(vl.Recipe(engine={"rule": "Star Wars", "layers": 4})),
        lambda: CUBE | CUBE.moved(x=100_000),
        lambda: vl.load_pattern(np.ones((2, 2, 2))),
    ],
)
def test_a_picture_is_small_and_shows_something(make):
    picture = pixels(make()._repr_png_()).astype(int)
    above_caption = picture[: len(picture) * 3 // 4]
    assert max(picture.shape) < 700
    assert np.abs(above_caption - picture[0, 0]).max() > 40


def test_nothing_has_a_picture_too():
    assert pixels((CUBE - CUBE)._repr_png_()).size
    assert pixels(vl.Pattern.from_array([[0]])._repr_png_()).size


def test_the_notebook_runs_in_jupyter_and_stores_no_outputs(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # keep the user's own settings out of it
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    NotebookClient(notebook, timeout=None).execute()
    shown = [output.data for cell in code for output in cell.outputs if "data" in output]
    pictured = [data for data in shown if "image/png" in data]
    assert {data["text/plain"].split()[0] for data in pictured} == {"<Pattern", "<Stack", "<Design"}
    assert all(np.ptp(pixels(base64.b64decode(data["image/png"]))) for data in pictured)
    assert max(len(data["text/plain"]) for data in shown) < 1000
    assert vl.build(tmp_path / "tower.obj").report.pieces == 1


def test_an_array_or_a_pattern_stands_for_the_seed():
    cells = np.array([[0, 1, 1], [1, 1, 0], [0, 1, 0]])
    assert vl.Pattern.from_array(cells) == vl.Pattern.from_array(cells.copy())
    assert vl.Pattern.from_array(cells) != vl.Pattern.from_array(cells.T[::-1])
    for seed in cells, vl.Pattern.from_array(cells):
        assert vl.Recipe(seed=seed) == vl.Recipe(seed=vl.Seed(pattern=seed))


def test_options_print_as_their_repr():
    assert str(vl.Life(layers=4)) == "Life(layers=4)"


@pytest.mark.parametrize(
    "mistake, cure",
    [
        (lambda: vl.Seed("glider"), "by name: pattern"),
        (lambda: vl.Recipe(form=vl.Blocks), r"as in Blocks\(\)"),
        (lambda: vl.build(vl.Recipe(), stack=vl.Recipe()), "stack must be"),
    ],
)
def test_a_likely_mistake_gets_its_cure(mistake, cure):
    with pytest.raises(vl.InputError, match=cure):
        mistake()


def test_grow_gives_its_notes_as_warnings():
    engine = vl.Life(layers=4, mask={"kind": "disc", "radius": 4})
    with pytest.warns(UserWarning, match="mask"):
        vl.grow(vl.Recipe(seed=vl.Seed(pattern="30o!"), engine=engine))
