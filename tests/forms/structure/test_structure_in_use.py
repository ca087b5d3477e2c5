"""Supports, reports, tables and pictures, as recipes and the command line reach them."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import voxelife as vl
from solids import build_array, reloaded
from voxelife.explore.metrics import Metrics
from voxelife.forms.structure import assembly, diagrams, frame, rigidity
from voxelife.forms.structure.analysis import METRICS
from voxelife.forms.structure.summary import structure_rows

LINES = {"form__kind": "truss", "form__solid": False}
TOWER = ["--pattern", "block", "--layers", 6, "--form", "truss", "--set", "placement.cell=700"]
VAULT = Path(__file__).with_name("vault.toml")


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize(
    ("placement", "feet", "layers"),
    [
        ({"kind": "column"}, "auto", {0: 1}),
        ({"kind": "column"}, "ends", {0: 1, 11: 2}),
        ({"kind": "column"}, [1, 48], {0: 1, 11: 2}),
        ({"kind": "ring", "arc": 180, "upright": True}, "auto", {0: 1, 11: 2}),
        ({"kind": "ring", "arc": 90, "upright": True}, "auto", {0: 1, 11: 2}),
        ({"kind": "ring", "arc": 180, "upright": True}, "first", {0: 1}),
        ({"kind": "ring", "upright": True, "radius": 5}, "auto", {0: 1, 11: 1}),
        ({"kind": "ring", "arc": 180}, "auto", dict.fromkeys(range(12), 1)),
        ({"kind": "curve", "points": [[0, 0, 5], [12, 0, 5]]}, "auto", {0: 1, 11: 2}),
        ({"kind": "curve", "points": [[0, 0, 0], [3, 0, 12]]}, "auto", {0: 1}),
        ({"kind": "curve", "points": [[3, 0, 12], [0, 0, 0]]}, "auto", {11: 1}),
    ],
)
def test_which_layers_are_feet(tmp_path, placement, feet, layers):
    keys = {"placement": placement, "structure__feet": feet}
    found = build_array(tmp_path, np.ones((12, 2, 2)), **LINES, **keys).truss.ends.reshape(12, 4)
    assert {layer: foot for layer, foot in enumerate(found.max(axis=1)) if foot} == layers


def test_a_broken_arch_joins_one_end(tmp_path):
    state, arch = np.ones((12, 2, 2)), {"kind": "ring", "arc": 180, "upright": True}
    assert build_array(tmp_path, state, **LINES, placement=arch).structure.held_ends == 2
    state[6] = 0
    assert build_array(tmp_path, state, **LINES, placement=arch).structure.held_ends == 1


@pytest.mark.parametrize("links", ["all", "lean", "parents"])
@pytest.mark.parametrize("legs", [1, 2, 3])
def test_each_leg_is_a_foot_even_if_a_sill_joins_them(tmp_path, legs, links):
    state = np.ones((5, 2, 5 * legs - 3))
    state[1:3, :, np.arange(5 * legs - 3) % 5 > 1] = 0
    table = build_array(tmp_path, state, **LINES, form__links=links).structure
    assert (table.feet, table.held_ends) == (legs, 1)


def test_a_support_under_an_opening_belongs_to_the_nearest_foot_of_its_sill(tmp_path):
    state = np.ones((4, 1, 8))
    state[1:3, :, 2:6] = 0
    design = build_array(tmp_path, state, **LINES, form__links="all")
    assert design.truss.foot_numbers.tolist() == [1] * 4 + [2] * 4 + [0] * 16
    supports = dict(structure_rows(design.structure))["Supports"]
    assert supports.endswith("on 1 continuous sill, which openings divide into 2 feet")


def test_a_truss_that_is_all_supports(tmp_path):
    keys = {"stiffen": True, "prune": True, "untangle": True, "sizes": [[0.1], [0.2]]}
    mat = build_array(tmp_path, np.ones((1, 3, 3)), **LINES, structure=keys).structure
    assert set(mat.truss.foot_numbers) == {1}
    assert (mat.mechanisms, mat.falling_bars, mat.truss.pieces) == (0, 0, 1)


def test_exports_do_not_wait_for_analysis(tmp_path, monkeypatch):
    monkeypatch.delattr(frame.LoadedFrame, "of")
    monkeypatch.delattr(rigidity.Rigidity, "mechanisms")
    design = build_array(tmp_path, np.ones((3, 2, 2)), form__kind="truss", structure__tube=0.1)
    design.save(*(tmp_path / name for name in ("a.stl", "a.csv", "a.cuts.csv", "a.nodes.csv")))
    with pytest.raises(AttributeError):
        design.save(tmp_path / "a.forces.csv")


@pytest.mark.parametrize("tube", [[33.7, 2.6], "33.7x2.6", " 33.7 × 2.6", ["33.7", "2.6"]])
def test_ways_to_write_a_tube(tube):
    assert vl.Structure(tube=tube).tubes == [(33.7, 2.6)]


def test_the_report_is_given_when_asked_for(voxelife):
    assert "Mechanisms" not in voxelife("build", *TOWER)[1]
    assert "not a sign-off" in voxelife("build", *TOWER, "--structure")[1]
    tube = ["--set", "structure.tube=33.7x2.6", "--set", "form.reach=1"]
    assert "20, moving 20 nodes near (0, 0, 21" in voxelife("build", *TOWER, *tube)[1]
    assert "Mechanisms" not in voxelife("build", *TOWER, *tube, "--no-structure")[1]
    figures = json.loads(voxelife("build", *TOWER, *tube, "--json")[1])["structure"]
    assert list(figures) == list(METRICS)
    assert "it falls" in voxelife("build", *TOWER, "--set", "structure.feet=[1,2]")[1]


def test_tables_agree_with_each_other(voxelife):
    names = "forces", "joints", "reactions", "crossings"
    outputs = [word for name in names for word in ("-o", f"a.{name}.csv")]
    figures = json.loads(voxelife("build", *TOWER, *outputs, "--structure", "--json")[1])[
        "structure"
    ]
    forces, joints, reactions, crossings = (rows(f"a.{name}.csv") for name in names)
    assert (len(forces), len(joints), len(crossings)) == (figures["bars"], 24, figures["crossings"])
    assert max(float(bar["stress_MPa"]) for bar in forces) == pytest.approx(figures["stress"])
    lift = sum(float(row["fz_kN"]) for row in reactions if row["case"] == "weight")
    assert 1000 * lift == pytest.approx(9.80665 * sum(float(bar["mass_kg"]) for bar in forces))
    assert {row["node"] for row in reactions} == {j["node"] for j in joints if j["end"] != "0"}


@pytest.mark.parametrize("name", diagrams.DIAGRAMS)
def test_every_colour_in_a_picture_is_in_its_key(tmp_path, name):
    state = np.ones((12, 2, 2))
    state[9] = 0  # the top falls, and the foot is overloaded
    keys = {"structure__side_load": 2000, "placement__cell": 100, "picture__size": 64}
    design = build_array(tmp_path, state, **LINES, **keys)
    model = diagrams.diagram(design.structure, name, design.model.view)
    used = set(map(tuple, model.layers[0].content.colours.tolist()))
    assert len(used) >= 2 and used <= {colour for colour, _ in model.key}
    design.save(tmp_path / f"a.{name}.png")
    assert max(Image.open(tmp_path / f"a.{name}.png").size) == 64


def test_a_bar_has_the_colour_of_its_stress(tmp_path):
    keys = {"structure__side_load": 2000, "placement__cell": 100}
    design = build_array(tmp_path, np.ones((9, 2, 2)), **LINES, **keys)
    model = diagrams.diagram(design.structure, "stress", design.model.view)
    colours = model.layers[0].content.colours.reshape(design.structure.bars, -1, 3)[:, 0]
    assert design.structure.stress > 235
    for colour, stress in zip(colours.tolist(), design.structure.frame.stress / 1e6, strict=True):
        match dict(model.key)[tuple(colour)].split():
            case [low, "to", high, "MPa"]:
                assert float(low) <= stress <= float(high)
            case words:
                assert (words[:2], stress > 235) == (["over", "235"], True)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["structure.tube=[10,6]"], "cannot have a wall of 6"),
        (["structure.tube=thick"], "is not a tube"),
        (["structure.tube=[1,2,3]"], "is not a tube"),
        (["structure.tube=[33700,2600]"], "in the recipe's units"),
        (["structure.feet=[99]"], "has 24 nodes"),
        (["structure.material=cheese"], "steel"),
        (["structure.tube=30", "form.radius_by=age"], "structure.sizes"),
    ],
)
def test_refusals(voxelife, settings, cause):
    status, _, errors = voxelife("build", *TOWER, *(f"--set={setting}" for setting in settings))
    assert status == 2
    assert cause in errors


@pytest.mark.parametrize(
    "asking", [["--structure"], ["-o", "a.stress.png"], ["-o", "a.forces.csv"]]
)
def test_only_a_truss_has_a_structure(voxelife, asking):
    assert voxelife("build", "--layers", 3, *asking)[0] == 2
    assert not list(Path().iterdir())


def test_too_many_bars_are_refused_only_for_analysis(voxelife, monkeypatch):
    monkeypatch.setattr(assembly, "MAX_BARS", 10)
    assert voxelife("build", *TOWER)[0] == 0
    assert "bars to analyse is past the limit" in voxelife("build", *TOWER, "--structure")[2]


def test_another_form_lets_go_of_the_structure():
    recipe = vl.Recipe.load(VAULT, {"form.kind": "blocks"})
    assert recipe.structure is None
    assert Metrics(recipe)["mechanisms"] is None


def test_a_vault_meets_its_brief(tmp_path):
    figures = Metrics(vl.Recipe.load(VAULT))
    design = figures.design
    assert (design.recipe.units, design.recipe.placement.radius) == ("mm", 4500)
    faults = figures.of(["mechanisms", "crossings", "falling_bars"])
    assert (set(faults.values()), figures["held_ends"], figures["feet"]) == ({0}, 2, 4)
    assert figures["bars"] <= 1500 and figures["truss_mass"] <= 2500
    assert figures["tightest_angle"] >= 30 and figures["utilisation"] < 1
    assert design.truss.nodes[design.truss.held, 2].max() < 33.7  # every support is on the ground

    mesh, verdict = reloaded(design, tmp_path / "vault.stl")
    assert (verdict.valid, verdict.pieces) == (True, 1)
    rods = np.pi / 4 * 33.7**2 * design.truss.lengths.sum()
    assert 0.8 < mesh.volume() / rods < 1  # eight-sided, and merged at the joints

    design.save(tmp_path / "p.cuts.csv", tmp_path / "p.toml")
    cuts = rows(tmp_path / "p.cuts.csv")
    assert {(cut["diameter"], cut["wall"]) for cut in cuts} == {("33.7", "2.6")}
    assert sum(int(cut["count"]) for cut in cuts) == figures["bars"]
    again = vl.build(vl.Recipe.load(tmp_path / "p.toml", {"form.solid": False}))
    assert np.array_equal(again.truss.bars, design.truss.bars)
