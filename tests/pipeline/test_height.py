"""`placement.height` is the height of the finished model, and its recipe builds that again."""

import numpy as np
import pytest

import voxelife as vl
from reference import ROOT

GLIDER = {"seed.pattern": "glider", "engine.layers": 16, "engine.size": 10, "form.kind": "blocks"}
SMOOTH = {"form.kind": "smooth", "form.detail": 2}
ARCH = {"placement.kind": "ring", "placement.arc": 180, "placement.upright": True}
PLAN = str(ROOT / "examples/inputs/plan.dxf")
RISING = {"kind": "gradient", "start": [0, 0, 0], "end": [0, 0, 90], "values": [0.6, 0.15]}
STEERED = {"seed.pattern": "soup", "engine.density": RISING, "repair.base": True}
TUBES = {"form.kind": "truss", "form.links": "lean", "form.radius": 1.5}
CASES = {
    "smooth on a base": SMOOTH | {"repair.base": True},
    "tubes of a fixed radius": TUBES,
    "lines": {"form.kind": "path", "form.output": "lines"},
    "modules": {"form.kind": "modules"},
    "twisted cage": {"form.kind": "cage", "placement.twist": 90},
    "sinews": {"form.kind": "sinews"},
    "flat ring": {"placement.kind": "ring", "placement.mirror": True},
    "arch on a base": ARCH | {"repair.base": True},
    "cylinder": {"placement.kind": "cylinder"},
    "steered by a field with points": STEERED,
    "pedestal": {"finish.add": [{"kind": "box", "centre": [0, 0, -9], "size": [90, 90, 20]}]},
}


def design_of(keys, height=90):
    return vl.build(vl.Recipe.load(None, GLIDER | {"placement.height": height} | keys))


def vertices(design):
    return np.concatenate([x.vertices for layer in design.model.layers for x in layer.parts()])


@pytest.mark.parametrize("case", CASES)
def test_the_model_is_that_high_and_is_built_again_exactly(tmp_path, case):
    design = design_of(CASES[case])
    assert design.report.size[2] == pytest.approx(90, rel=2e-4)
    assert not any("placement" in note for note in design.report.notes)
    again = vl.build(design.save(tmp_path / "a.toml")[0])
    assert np.array_equal(vertices(again), vertices(design))
    assert not any("placement" in note for note in again.report.notes)


@pytest.mark.parametrize("keys", [{}, ARCH, STEERED])
def test_an_export_takes_a_new_height_and_keeps_its_own(tmp_path, keys):
    (path,) = design_of(keys).save(tmp_path / "a.toml")
    for change, height in ({"placement.height": 130}, 130), ({"engine.layers": 20}, 90):
        report = vl.build(vl.Recipe.load(path, change)).report
        assert report.size[2] == pytest.approx(height, rel=2e-4)


def test_a_cell_gives_proportions_or_else_gets_a_note():
    report = design_of({"placement.cell": [0.001, 0.001, 0.002], **TUBES}).report
    assert report.size[2] == pytest.approx(90, rel=2e-4)
    assert report.cell[2] == pytest.approx(2 * report.cell[0], rel=1e-4)
    notes = design_of({"placement.cell": 3}).report.notes
    assert notes == ("placement.cell has no effect, because placement.height sets the size",)


@pytest.mark.parametrize(
    "keys",
    [
        {"placement.kind": "cylinder", "placement.radius": 40},
        {"units": "m", "seed": {"pattern": PLAN, "cad_layer": "Seed"}, "engine.size": None},
    ],
)
def test_a_radius_or_a_drawing_keeps_its_plan(keys):
    free, high = (design_of(keys, height).model.bounds() for height in (None, 90))
    assert high[:, :2] == pytest.approx(free[:, :2])
    assert np.ptp(high[:, 2]) == pytest.approx(90, rel=2e-4)


def test_a_saved_stack_keeps_the_proportions_of_its_cells(tmp_path):
    design_of({"units": "m", "placement.cell": [2, 2, 3]}, None).save(tmp_path / "a.npz")
    keys = {"engine.kind": "stack", "engine.file": tmp_path / "a.npz", "placement.height": 96}
    report = vl.build(vl.Recipe.load(None, keys | {"form.kind": "blocks"})).report
    assert (report.units, report.size[2]) == ("mm", pytest.approx(96, rel=2e-4))
    assert report.cell[2] == pytest.approx(1.5 * report.cell[0], rel=1e-4)


def test_a_bed_does_not_shrink_it():
    report = design_of({"print.bed": [50, 50, 50]}).report
    assert report.size[2] == pytest.approx(90, rel=2e-4)
    assert any("larger than print.bed" in note for note in report.notes)


def loft(top):
    plans = [{"height": z, "plan": {"kind": "disc", "radius": 4}} for z in (0, top)]
    keys = {"engine.loft": plans, "engine.layers": None, "engine.size": None, "placement.cell": 6}
    return keys | {"seed.pattern": "soup", "engine.density": 0.4}


def test_a_height_that_a_screens_size_contradicts_is_refused_before_it_is_pierced(monkeypatch):
    keys = {"form.kind": "screen", "form.size": [300, 200], "placement.cell": 20}
    keys |= {"finish.add": [{"kind": "box", "centre": [0, 0, 200], "size": 100}]}
    design = vl.build(vl.Recipe.load(None, keys | {"placement.height": 250}))
    assert design.report.size[2] == pytest.approx(250)
    monkeypatch.delattr("voxelife.forms.screen.piercing.pierced")
    with pytest.raises(vl.InputError, match=r"form\.size makes the model 250 mm high"):
        vl.build(vl.Recipe.load(None, keys | {"placement.height": 400}))


def test_a_loft_of_about_that_height_is_kept_and_the_miss_is_noted():
    assert design_of(loft(90)).report.size[2] == pytest.approx(90, rel=2e-4)
    design = design_of(loft(90), 92)
    assert any("engine.loft makes the model 90 mm high" in note for note in design.report.notes)
    assert design.recipe.placement.height == pytest.approx(90)


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        (loft(60), "engine.loft makes the model 60 mm high; leave placement.height out"),
        (ARCH | {"placement.radius": 200}, "placement.radius makes the model"),
        ({"placement.kind": "curve", "placement.points": [[0, 0, 0], [0, 0, 50]]}, "a curve keeps"),
        (
            {"finish.add": [{"kind": "box", "centre": [0, 0, 60], "size": [9, 9, 120]}]},
            "the nearest model that was found is 120 mm high",
        ),
    ],
)
def test_a_height_that_other_keys_decide_is_refused(keys, error):
    with pytest.raises(vl.InputError, match=error):
        design_of(keys)
