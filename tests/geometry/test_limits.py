"""Absurd fields, surfaces, finishes and drawings are refused in one line, and early."""

from functools import reduce

import numpy as np
import pytest

import voxelife as vl
from voxelife.fabrication.finish import tools

SMALL = {
    "seed": {"pattern": "r-pentomino"},
    "engine": {"layers": 8},
    "form": {"kind": "smooth", "detail": 1},
}
STROKE = {"points": [0, 0, 0], "radius": 1, "value": 1}
WRAPPERS = {
    "mix": lambda inner, _: {"kind": "mix", "fields": [inner]},
    "paint": lambda inner, _: {"kind": "paint", "under": inner, "strokes": [STROKE]},
    "values": lambda inner, _: {"values": inner},
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_fields_nest_only_so_deep(wrap):
    vl.Smooth(thickness=reduce(wrap, range(20), 1.0))
    with pytest.raises(vl.InputError, match="past the limit of 20 levels"):
        vl.Smooth(thickness=reduce(wrap, range(5000), 1.0))


def test_fields_are_counted_through_all_levels():
    inner = {"kind": "mix", "fields": [1.0] * 40}
    with pytest.raises(vl.InputError, match="1,640 fields in a field is past the limit of 1,000"):
        vl.Smooth(thickness={"kind": "mix", "fields": [inner] * 40})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"finish": {"cut": ["sphere"] * 10_001}}, "finish.cut.*10,?000"),
        ({"structure": {"clear": ["box"] * 501}}, "structure.clear.*500"),
        ({"drawing": {"scale": 1e-320}}, "drawing.scale"),
        ({"finish": {"floors": {"thickness": 1e-7}}}, "too thin"),
        ({"finish": {"add": {"kind": "box", "centre": [5e8, 4e9, 0]}}}, "far end of the finish"),
        ({"finish": {"add": {"kind": "box", "centre": [1e12, 0, 0]}}}, "far end of the finish"),
    ],
)
def test_an_absurd_key_is_refused(keys, message):
    with pytest.raises(vl.InputError, match=message):
        vl.build(vl.Recipe(**SMALL, **keys))


def test_a_far_solid_is_named_as_the_cause_of_a_finish_that_fails(monkeypatch):
    monkeypatch.setattr("voxelife.fabrication.finish.steps.to_valid_mesh", lambda *_, **__: None)
    for x, message in ((50_000, "too far for single precision"), (0, "touch in a line")):
        with pytest.raises(vl.InputError, match=message):
            vl.build(vl.Recipe(**SMALL, finish={"add": {"kind": "box", "centre": [x, 0, 0]}}))


def test_an_attractor_has_a_limit_on_its_points():
    with pytest.raises(vl.InputError, match=r"200,?000"):
        vl.Smooth(thickness={"kind": "attractor", "points": [(0, 0, 0)] * 200_001})


def test_the_triangles_of_all_solids_of_a_finish_are_counted(monkeypatch):
    monkeypatch.setattr(tools, "SOLIDS_LIMIT", (20_000, *tools.SOLIDS_LIMIT[1:]))
    with pytest.raises(vl.InputError, match="triangles in the solids of a finish"):
        vl.build(vl.Recipe(**SMALL, finish={"add": ["sphere"] * 2, "cut": ["sphere"]}))


@pytest.mark.parametrize("thickness", [3000, 1e7])
def test_a_curved_surface_that_is_far_too_thick_is_refused(tmp_path, thickness):
    turns = np.linspace(0, 2, 12)
    lines = [f"v {50 * np.cos(t)} {50 * np.sin(t)} {z}" for z in (0, 60) for t in turns]
    lines += [f"f {n + 1} {n + 2} {n + 14} {n + 13}" for n in range(11)]
    (file := tmp_path / "wall.obj").write_text("\n".join(lines))
    placement = {"kind": "surface", "file": file, "thickness": thickness, "rows": 2, "cell": 5}
    with pytest.raises(vl.InputError, match="bends too tightly"):
        vl.build(vl.Recipe(placement=placement))


@pytest.mark.parametrize("taper", [1, 1.5])
def test_a_speck_that_is_less_than_a_unit_from_the_origin_gets_its_own(taper):
    placement = {"kind": "column", "cell": 2e-6, "at": [0.4, 0, 0.3], "taper": taper}
    design = vl.build(vl.Recipe(engine={"layers": 8}, form={"kind": "blocks"}, placement=placement))
    assert np.abs(design.model.bounds()).max() < 1e-3
    assert design.model.origin[2] + design.model.bounds()[0, 2] == pytest.approx(0.3, abs=1e-9)
