"""Input that has no effect gets a note, in every front end."""

import csv
import json
from pathlib import Path

import pytest
import trimesh

import voxelife as vl
from voxelife.core.notes import collecting_notes, no_effect, note
from voxelife.engines.sproutlife.genome_file import GenomeFile
from voxelife.engines.sproutlife.genomes import Genome

QUICK = {"engine.layers": 4, "form.detail": 1}
BUILD = ("build", "--layers", 4, "--set", "form.detail=1")
NO_BASE = "repair.base_layers has no effect, because repair.base is false"
BLOCK = "12o$" * 11 + "12o!"
LAND = [[0, 0, 5], [34, 0, 5], [34, 26, 6], [0, 26, 6]]
HOUSING = {"engine": "housing", "engine.layers": 2, "engine.floor_area_ratio": 0.5}
HOUSING |= {"engine.attempts": 6, "engine.tolerance": 0.2, "form": "blocks"}


@pytest.fixture(autouse=True)
def envelope(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box([6, 6, 6]).export("box.obj")


def notes_of(keys, path=None):
    return vl.build(vl.Recipe.load(path, keys)).report.notes


def printed(voxelife, *arguments):
    status, output, _ = voxelife(*arguments, "--json")
    assert status == 0
    return json.loads(output)["notes"]


def test_a_block_collects_each_note_once_and_hides_it_from_outer_blocks():
    with collecting_notes() as outer:
        note("a", "a")
        with collecting_notes() as inner:
            note("b")
        note("a")
    assert (outer, inner) == (["a"], ["b"])


def test_a_long_list_of_keys_is_cut_short():
    assert no_effect([*"abcdefg"], "so") == "a, b, c, d and 3 more have no effect, because so"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"repair.base_layers": 4}, NO_BASE),
        ({"print.neck": 2}, "print.neck has no effect, because print.support_free is false"),
        (
            {"repair.base_layers": 4, "repair.base_margin": 1},
            "repair.base_layers and repair.base_margin have no effect, "
            "because repair.base is false",
        ),
        (
            {"seed.pattern": "acorn", "seed.image.size": 9},
            "seed.image.size has no effect, because the pattern is not an image",
        ),
        (
            {"engine.mask": "polygon", "engine.mask.cad_layer": "a"},
            "engine.mask.cad_layer has no effect, because engine.mask.file is unset",
        ),
        (
            {"engine.edits": [{"cells": [[0, 0]]}, {"generation": 4, "cells": [[0, 0]]}]},
            "engine.edits[1] has no effect, because the model ends before the edit's generation",
        ),
    ],
)
def test_a_note_names_the_key_and_the_reason(keys, expected):
    assert notes_of(QUICK | keys) == (expected,)


def test_a_radius_beside_stock_tubes_gets_a_note_unless_it_is_theirs():
    truss = {"engine.layers": 3, "form": "truss", "form.solid": False, "structure.tube": [2, 0.5]}
    (text,) = notes_of(truss | {"form.radius": 3})
    assert text.startswith("form.radius has no effect, because structure.tube")
    assert notes_of(truss | {"form.radius": 1}) == ()


def test_a_repair_with_nothing_to_do_gets_a_note_but_not_on_a_truss():
    keys = {"seed": "block", "engine.layers": 3, "repair.floating": "keep"}
    assert notes_of(keys) == ("repair.floating has no effect, because no piece floats",)
    assert notes_of(keys | {"form": "truss"}) == ()


def test_keys_that_a_change_of_kind_drops_get_a_note():
    Path("r.toml").write_text('[engine]\nboundary = "wrap"\nedits = []\nlayers = 4')
    recipe = vl.Recipe.load("r.toml", {"engine.kind": "sproutlife"})
    assert recipe.notes == ["engine.boundary has no effect, because engine.kind is now sproutlife"]
    assert recipe == vl.Recipe(engine={"kind": "sproutlife", "layers": 4})

    truss = vl.Recipe.load(None, {"engine.layers": 4, "form": "truss", "structure": {}})
    assert vl.build(truss.with_keys({"form.kind": "blocks"})).report.notes == (
        "structure has no effect, because form.kind is now blocks",
    )


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"engine.mask": {"kind": "disc", "radius": 1}}, "engine.mask keeps only 4 of the 144"),
        ({"engine.envelope": "box.obj", "engine.envelope.margin": 0}, "keeps only 36 of the 144"),
        (
            {"engine": "constructor", "engine.generations": 0, "engine.obstacles.size": [12, 1, 1]},
            "engine.obstacles keeps only 132 of the 144",
        ),
        (
            {"engine": "life3d", "engine.generations": 0, "engine.envelope": "box.obj"},
            "engine.envelope keeps only 16 of the 144",
        ),
    ],
)
def test_seed_cells_that_are_cut_off_are_counted(keys, expected):
    usual = {"seed.pattern": BLOCK, "placement.cell": 1, "form": "blocks"}
    assert any(f"{expected} cells of the seed" in text for text in notes_of(usual | keys))


def test_a_soup_may_be_trimmed_but_not_mostly_lost():
    keys = QUICK | {"seed.soup.size": 32, "engine.mask": "disc", "repair.base": True}
    assert notes_of(keys | {"engine.mask.radius": 16}) == ()
    assert "keeps only" in notes_of(keys | {"engine.mask.radius": 6})[0]


def test_an_edit_outside_the_mask_gets_a_note():
    keys = {"engine.mask": "disc", "engine.edits.cells": [[0, 3], [90, 0]]}
    assert "engine.mask keeps only 1 of the 2 cells of engine.edits[0]" in notes_of(QUICK | keys)


def test_heights_in_a_site_get_a_note_however_they_are_given():
    level = (
        "site.outline runs from z = 5 to 6 m, but the site is taken as level, at 5; "
        "site.level sets another height"
    )
    Path("land.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [LAND]}))
    assert level in notes_of(HOUSING | {"site.outline": "land.geojson"})
    assert level in notes_of(HOUSING | {"site.outline": LAND})
    hole = "z in site.holes has no effect, because the site is taken as level"
    assert vl.Plot(outline=LAND, holes=[LAND]).notes == [hole]
    assert vl.Plot(outline=LAND, holes=[[[x, y, 0] for x, y, _ in LAND]]).notes == []


def test_a_stored_recipe_gets_no_note():
    assert vl.build(Path(__file__).parents[1] / "stored/recipe-1.toml").report.notes == ()


def test_the_command_line_prints_notes(voxelife):
    assert NO_BASE in voxelife(*BUILD, "--set", "repair.base_layers=4")[1]
    assert printed(voxelife, *BUILD, "--set", "engine.layers=9") == [
        "engine.layers = 9 has no effect, because it is also set to 4"
    ]


@pytest.mark.parametrize(
    ("setting", "arguments"),
    [
        ("picture.size=32", ("-o", "a.png")),
        ("colour.palette=reef", ("-o", "a.ply")),
        ("drawing.heights=5", ("-o", "a.svg")),
        ("drawing.section_x=1", ("-o", "a.section.dxf")),
        ("drawing.kerf=0.2", ("-o", "a.laser.svg")),
        ("print.density=2", ("--print-report",)),
        ("print.peg=3", ("-o", "a.parts.stl")),
        ("print.peg=3", ("-o", "a.toml")),
    ],
)
def test_a_key_for_one_output_gets_a_note_only_without_it(voxelife, setting, arguments):
    assert printed(voxelife, *BUILD, "--set", setting, *arguments) == []
    (text,) = printed(voxelife, *BUILD, "--set", setting, "-o", "a.stl")
    assert text.startswith(f"{setting.partition('=')[0]} has no effect, because this run makes no")


def test_a_recipe_file_may_hold_keys_for_other_outputs(voxelife):
    Path("r.toml").write_text("picture.size = 32\ndrawing.kerf = 0.2")
    (text,) = printed(voxelife, *BUILD, "r.toml", "--set", "drawing.gap=1", "-o", "a.stl")
    assert text.startswith("drawing.gap has no effect")


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (("run", "acorn", "-n", 1, "--random-seed", 4), "--random-seed"),
        (("identify", "block", "--set", "seed.image.size=9"), "seed.image.size"),
        (("patterns", "glider", "--json", "--names"), "--names"),
        (("check", "box.obj", "--quick", "--density", 2), "--density"),
    ],
)
def test_other_commands_give_notes(voxelife, arguments, name):
    status, output, errors = voxelife(*arguments)
    assert status == 0 and f"{name} has no effect" in output + errors


SPROUT = "--set", "engine.size=48", "--ticks", 5
FIND = "search", "--jobs", 1, "--budget", 4, "--keep", 1, "--set", "engine.layers=4"


@pytest.mark.parametrize(
    ("command", "extra", "name"),
    [
        (("evolve", *SPROUT), ("--set", "repair.base_layers=4"), "repair.base_layers"),
        (("battle", "a.txt", "b.txt", *SPROUT), ("--set", "form.detail=1"), "form.detail"),
        (("fit", "a.npz"), ("--format", "stl"), "--format"),
        (("fit", "a.npz"), ("--across", 9), "across"),
        (FIND, ("--set", "print.density=2"), "print.density"),
        (FIND, ("--set", "search.shortlist=3"), "search.shortlist"),
        (("batch", "a.toml", "--jobs", 1), ("--base", "b.toml"), "the base recipe"),
    ],
)
def test_commands_of_many_runs_note_only_what_has_no_effect(voxelife, command, extra, name):
    vl.build(vl.Recipe().with_keys(QUICK)).save("a.npz", "a.toml", "b.toml")
    for file in ("a.txt", "b.txt"):
        GenomeFile.of(vl.SproutLife(), [Genome(lifespan=30)] * 4).save(Path(file))
    status, output, errors = voxelife(*command)
    assert status == 0 and "no effect" not in output + errors
    status, _, errors = voxelife(*command, *extra)
    assert status == 0 and f"{name} has no effect" in errors


def test_batch_rows_have_notes_also_when_reused(voxelife):
    settings = ("engine.layers=4", "form.detail=1", "repair.base_layers=4", "print.density=2")
    command = ["batch", "--jobs", 1, "--vary", "repair.base=false,true"]
    command += [word for setting in settings for word in ("--set", setting)]
    assert f"1 design: {NO_BASE}" in voxelife(*command)[1]
    assert "2 designs: print.density has no effect" in voxelife(*command)[1]
    voxelife(*command, "--figure", "mass")
    with Path("batch/results.csv").open(newline="") as table:
        assert [row["notes"] for row in csv.DictReader(table)] == [NO_BASE, ""]
