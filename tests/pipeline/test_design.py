import tracemalloc
from contextlib import nullcontext

import numpy as np
import pytest

import voxelife as vl
from solids import build_array, centres
from voxelife_exporters.runtime.progress import listening


def test_the_first_row_is_farthest_away_and_nothing_is_mirrored(tmp_path):
    design = build_array(tmp_path, [[[1, 1, 1], [1, 0, 0]]], placement__cell=[1, 2, 3])
    assert centres(design).tolist() == [[-1, 1, 1.5], [0, 1, 1.5], [1, 1, 1.5], [-1, -1, 1.5]]


@pytest.mark.parametrize("layers", [3, 30, 150])
def test_the_default_is_a_desk_model_in_any_unit(layers):
    keys = {"engine.layers": layers, "form.detail": 2}
    size = vl.build(vl.Recipe.load(None, keys)).report.size
    assert 30 <= max(size) <= 200
    inches = vl.build(vl.Recipe.load(None, keys | {"units": "in"})).report.size
    assert np.multiply(inches, 25.4) == pytest.approx(size, rel=1e-5)


def test_the_report_says_when_cells_are_too_fine():
    report = vl.build(
        vl.Recipe.load(
            None, {"seed.pattern": "diehard", "engine.layers": 150, "placement.cell": 0.5}
        )
    ).report
    assert "cells of 0.5 mm are too fine" in report.notes[0]


@pytest.mark.parametrize("form", [vl.Smooth(detail=1), vl.Smooth(), vl.Blocks()])
def test_a_tall_glider_never_allocates_its_box(form):
    """The box has 500 million sites."""
    recipe = vl.Recipe(seed=vl.Seed(pattern="glider"), engine=vl.Life(layers=2000), form=form)
    tracemalloc.start()
    report = vl.build(recipe).report
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (report.cells, report.pieces) == (10_000, 1)
    assert peak < 200e6


def test_too_many_triangles_are_refused_before_meshing():
    keys = {"seed.soup.size": 400, "engine.layers": 10, "form.detail": 12}
    started = []

    def listener(name, total):
        started.append(name)
        return nullcontext(lambda steps: None)

    with listening(listener), pytest.raises(vl.InputError, match="triangles is past the limit"):
        vl.build(vl.Recipe.load(None, keys))
    assert started == ["Building", "Growing"]


@pytest.mark.parametrize(("by", "colours"), [("state", 2), ("age", 2), ("none", 0)])
def test_colour_follows_the_cells(tmp_path, by, colours):
    state = np.zeros((9, 1, 9), int)
    state[:, 0, 0], state[-1, 0, -1] = 1, 2
    keys = {"colour__by": by, "colour__palette": ["#000", "#fff"], "form__kind": "blocks"}
    mesh = build_array(tmp_path, state, **keys).model.layers[0].content
    if not colours:
        assert mesh.colours is None
        return
    top = mesh.vertices[:, 2] > 9
    assert (mesh.colours[top & (mesh.vertices[:, 0] < 0)] < 10).all()
    assert (mesh.colours[top & (mesh.vertices[:, 0] > 0)] == 255).all()
