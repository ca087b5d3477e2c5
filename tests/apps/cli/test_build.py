import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

import check_solid
import voxelife as vl
from voxelife.fabrication.parts.parts import Parts
from voxelife_exporters.formats import WRITERS


def test_the_main_job_passes_an_independent_judge(voxelife):
    gun = "gosper-glider-gun"
    outputs = ["-o", "gun.obj", "-o", "gun.stl", "-o", "gun.png"]
    status, output, _ = voxelife("build", "--pattern", gun, "--layers", 120, *outputs)
    assert status == 0
    for word in ("mm", "6,772", "Pieces", "Volume", "Triangles", "gun.png"):
        assert word in output
    assert check_solid.main(["gun.obj", "gun.stl"]) == 0


def test_flags_override_settings_and_the_file(voxelife):
    Path("r.toml").write_text("engine.layers = 50\nform.detail = 3")
    flags = ["--layers", 4, "--form", "blocks", "--pattern", "block", "--set", "engine.layers=9"]
    _, output, _ = voxelife("build", "r.toml", *flags, "-o", "a.stl", "--json")
    report = json.loads(output)
    assert (report["cells"], report["form"], report["files"]) == (16, "blocks", ["a.stl"])


@pytest.mark.parametrize(
    "keys",
    [
        ["form=smooth", "form.detail=2"],
        ["form=truss"],
        ["form=modules"],
        ["form=screen", "form.size=[200,100]"],
        ["engine=sproutlife", "form.detail=1"],
        ["engine=housing", "site.outline=[[0,0],[40,0],[40,40],[0,40]]"],
    ],
    ids=" ".join,
)
def test_an_stl_alone_is_the_same_solid_and_is_not_coloured(voxelife, keys):
    flags = "--layers=5", "--json", *(f"--set={key}" for key in keys)
    both = json.loads(voxelife("build", *flags, "-o", "a.stl", "-o", "a.ply")[1])
    with patch("voxelife.core.colour.Painter.at", side_effect=AssertionError):
        alone = json.loads(voxelife("build", *flags, "-o", "b.stl")[1])
    assert Path("a.stl").read_bytes() == Path("b.stl").read_bytes()
    assert alone | {"files": []} == both | {"files": []}


@pytest.mark.parametrize("name", ["a.stl", "a.parts.stl", "a.obj"])
def test_a_note_on_the_settings_is_printed_whatever_the_output(voxelife, name):
    Path("r.toml").write_text("form = { kind = 'smooth', flow = 2 }\nprint.bed = [200, 200, 200]")
    _, output, _ = voxelife("build", "r.toml", "--form=blocks", "--layers=3", "-o", name)
    assert output.count("form.flow has no effect") == 1


def test_a_print_is_cut_into_parts_once(voxelife):
    with patch.object(Parts, "of", wraps=Parts.of) as cut:
        status, output, _ = voxelife("build", "--form=blocks", "--layers=3", "-o", "a.parts.stl")
    assert (status, cut.call_count) == (0, 1)
    assert "Parts" in output


def test_a_saved_stack_builds_the_same_solid(voxelife):
    voxelife("build", "--layers", 10, "-o", "a.npz", "-o", "a.stl")
    voxelife("build", "--set", "engine.kind=stack", "--set", "engine.file=a.npz", "-o", "b.stl")
    assert Path("a.stl").read_bytes() == Path("b.stl").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "engine.layres=3"], "did you mean engine.layers?"),
        (["--rule", "B9/S23"], "only 8 neighbours"),
        (["--pattern", "page.rle"], "it is a web page"),
        (["--pattern", "o!"], "dies at once"),
        (["--pattern", "999999999999o!"], "past the limit"),
        (["--layers", "999999999"], "engine.layers should be less than"),
        (["--layers", "many"], "--layers"),
        (["--layrs", "3"], "--layers"),
        (["-o", "nowhere/a.stl"], "there is no folder nowhere"),
        (["-o", "page.rle/a.stl"], "there is no folder page.rle"),
        (["-o", "folder.stl"], "it is a folder"),
        (["-o", "a" * 300 + ".stl"], "cannot write"),
        (["-o", "a.xyz"], "must end in"),
        (["missing.toml"], "cannot read the recipe missing.toml"),
        (["one.rle"], "give it as seed.pattern (use --pattern)"),
        (["broken.toml"], "line 2"),
        (["good.toml", "-o", "good.toml"], "would replace a file that"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(voxelife, arguments, cause):
    Path("page.rle").write_text("<html>404</html>")
    Path("one.rle").write_text("x = 1, y = 1\no!")
    Path("broken.toml").write_text("[engine]\nrule = B3/S23")
    Path("good.toml").write_text("# mine")
    Path("folder.stl").mkdir()
    before = set(Path().rglob("*"))
    status, output, errors = voxelife("build", "-o", "out.stl", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert set(Path().rglob("*")) == before


def test_long_work_shows_a_bar_on_a_terminal(voxelife, monkeypatch):
    monkeypatch.setattr("voxelife.apps.cli.progress_bars.BAR_DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    _, output, errors = voxelife("build", "--json")
    assert "Meshing" in errors
    assert json.loads(output)["pieces"] == 1


def test_help_loads_none_of_the_library():
    script = "import sys, voxelife.apps.cli.app; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("name", ["logo.png", "seed.csv"])
def test_an_output_never_replaces_an_input(voxelife, name):
    Image.fromarray(np.pad(np.zeros((4, 4), np.uint8), 2, constant_values=255)).save("logo.png")
    Path("seed.csv").write_text("0,1,1\n1,1,0\n0,1,0\n")
    before = Path(name).read_bytes()
    assert voxelife("build", "--pattern", name, "-o", name)[0] == 2
    with pytest.raises(vl.InputError, match="would replace"):
        vl.build(vl.Recipe(seed=vl.Seed(pattern=name), engine=vl.Life(layers=2))).save(name)
    assert Path(name).read_bytes() == before


def test_every_file_written_is_listed(voxelife):
    report = json.loads(voxelife("build", "--layers", 2, "-o", "a.obj", "--json")[1])
    assert report["files"] == ["a.obj", "a.mtl"]


def test_a_name_that_the_console_cannot_spell_is_no_crash(tmp_path):
    command = [sys.executable, "-m", "voxelife", "build", "--layers", "2", "-o", "wieża.stl"]
    subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True
    )


def test_a_request_to_stop_leaves_nothing_half_written(voxelife, monkeypatch):
    def stopped(model, path):
        path.write_text("half")
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setitem(WRITERS, ".stl", stopped)
    assert voxelife("build", "--layers", 2, "-o", "a.stl")[0] == 130
    assert not list(Path().iterdir())


@pytest.mark.parametrize("suffix", ["obj", "png"])
def test_an_export_is_a_recipe(voxelife, suffix):
    Path("seed.rle").write_text("#N A  seed\n" + "b2o$2o$bo2$" * 12 + "!")
    options = "--pattern", "seed.rle", "--layers", 4, "--set", "picture.size=16"
    voxelife("build", *options, "-o", f"a.{suffix}", "-o", "a.stl")
    Path("seed.rle").unlink()
    assert voxelife("build", f"a.{suffix}", "-o", "b.stl")[0] == 0
    assert Path("b.stl").read_bytes() == Path("a.stl").read_bytes()
    Path(f"other.{suffix}").write_text("# from elsewhere\nv 0 0 0")
    assert "holds no recipe" in voxelife("build", f"other.{suffix}")[2]


def test_the_version_is_the_installed_one(voxelife):
    assert voxelife("--version")[:2] == (0, f"voxelife {version('voxelife')}\n")


def test_a_reader_that_leaves_and_a_missing_stream_change_nothing(tmp_path):
    script = "import sys; sys.stderr = None; from voxelife.__main__ import main; main()"
    for arguments in ["build", "--layers=3", "-oa.stl"], ["check", "a.stl", "--quick"]:
        command = [sys.executable, "-c", script, *arguments]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
            process.stdout.close()
        assert process.returncode == 0
