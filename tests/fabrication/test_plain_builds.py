"""What a build does about printing and cutting without being asked for a report."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import voxelife as vl
from solids import build_array
from voxelife.apps.cli.app import make_app

QUICK = {"engine.layers": 30, "form.detail": 1}
SMALL_BED = {"print.bed": [120, 90, 100]}
LEANING = np.tril(np.triu(np.ones((6, 7), int)), 1)[:, None]  # a stair with nothing under it


def built(*words):
    result = CliRunner().invoke(make_app(), ["build", "--json", *map(str, words)])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"placement.twist": 90},
        {"placement.kind": "ring"},
        {"placement.kind": "cylinder", "engine.size": [40, 6]},
        {"form.kind": "octahedra", "form.detail": None, "repair.base": True},
    ],
)
def test_an_automatic_size_fits_the_bed(keys):
    keys = {key: value for key, value in (QUICK | SMALL_BED | keys).items() if value is not None}
    design = vl.build(vl.Recipe().with_keys(keys))
    *plan, height = design.report.size
    assert 0.9 < max(max(plan) / 120, min(plan) / 90, height / 100) <= 1
    assert vl.build(design.recipe).report.size == design.report.size


def test_a_saved_recipe_follows_a_new_bed(tmp_path):
    vl.build(vl.Recipe().with_keys(QUICK | SMALL_BED)).save(tmp_path / "a.toml")
    assert 45 < built(tmp_path / "a.toml", "--set", "print.bed=[99,99,50]")["size"][2] <= 50


def test_a_given_size_is_kept_with_a_note():
    report = vl.build(vl.Recipe().with_keys(QUICK | SMALL_BED | {"placement.cell": 5})).report
    assert report.cell == (5, 5, 5) and "larger than print.bed" in report.notes[0]


def test_a_model_that_is_cut_into_parts_keeps_its_size(tmp_path):
    words = "--layers", 14, "--form", "blocks"
    cut = built(*words, "--set", "print.bed=[99,99,99]", "-o", tmp_path / "a.parts.stl")
    assert cut["size"] == built(*words)["size"]
    assert all(note.startswith(("the cuts free", "the cuts leave")) for note in cut["notes"])
    assert (tmp_path / "a.parts-02.stl").exists()


@pytest.mark.parametrize("form", ["smooth", "blocks", "truss"])
def test_a_model_that_would_tip_over_gets_a_note(tmp_path, form):
    design = build_array(tmp_path, LEANING, form__kind=form)
    assert design.print_report.toppling_pieces == 1
    assert design.notes_for("a.3mf")[0].startswith("the model would tip over")
    assert design.notes_for("a.obj", "a.parts.stl") == []
    assert build_array(tmp_path, LEANING, repair__base=True).notes_for("a.stl") == []


def test_each_piece_is_judged_by_its_own_feet(tmp_path):
    state = np.zeros((6, 7, 7), int)
    state[:, :1], state[:, 3, 0], state[4, 6, 6] = LEANING, 1, 1
    design = build_array(tmp_path, state, form__kind="blocks", repair__floating="keep")
    assert design.notes_for("a.stl")[0].startswith(
        "1 of the 3 pieces would start in mid-air and 1 of the 3 pieces would tip over"
    )
    assert build_array(tmp_path, state[:, 3:4]).notes_for("a.stl") == []


def test_loose_modules_get_a_note(tmp_path):
    [note] = built("--layers", 8, "--form", "modules", "-o", tmp_path / "a.stl")["notes"]
    assert "67 modules are separate solids, with 62 in mid-air" in note


def test_a_cut_list_of_bars_that_cross_gets_a_note(tmp_path):
    words = "--layers", 8, "--form", "truss", "--set", "placement.cell=700"
    words += "--set", "form.solid=false", "--no-structure", "-o", tmp_path / "t.cuts.csv"
    assert "51 crossing pairs" in built(*words)["notes"][0]
    assert built(*words, "--set", "structure.untangle=true")["notes"] == []


def test_a_finished_model_is_judged_by_its_solid_and_not_its_cells(tmp_path):
    foot = {"kind": "box", "size": [30, 30, 1], "centre": [0, 0, 0.5]}
    assert build_array(tmp_path, LEANING, finish__add=[foot]).notes_for("a.stl") == []
    ball = {"kind": "sphere", "radius": 1, "centre": [0, 0, 90]}
    design = build_array(tmp_path, np.ones((3, 3, 3)), finish__add=[ball])
    assert design.notes_for("a.stl")[0].startswith("1 of the 2 pieces would start in mid-air")
    assert not any("join" in note for note in (*design.report.notes, *design.notes_for("a.stl")))


def test_fused_modules_that_do_not_touch_get_a_note(tmp_path):
    design = build_array(tmp_path, np.ones((3, 2, 2)), form={"kind": "modules", "fused": True})
    assert design.notes_for("a.stl")[0].startswith("8 of the 12 pieces would start in mid-air")
