"""A building becomes a model for a printer, with the same cells."""

import numpy as np
import pytest
import trimesh

import voxelife as vl
from voxelife.apps.studio.scale_model import model_scale
from voxelife.apps.studio.verdicts.solids import check_bed
from voxelife.pipeline.unit_conversion import with_units

ATTRACTOR = {"kind": "attractor", "points": [[5, 4, 20]], "reach": 15, "values": [0.5, 0.2]}


@pytest.mark.parametrize(
    ("keys", "scale"),
    [
        ({"engine.envelope": {"file": "massing.stl", "skin": 3}, "engine.density": ATTRACTOR}, 200),
        ({"engine.envelope.profile": [[8, 0], [10, 12], [6, 30]], "engine.look": "lace"}, 200),
        ({"seed.pattern": "glider", "engine.layers": 10, "units": "ft"}, 25),
    ],
)
def test_a_model_has_the_same_cells_and_fits_the_bed(keys, scale, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box(bounds=[[0, 0, 0], [15, 12, 30]]).export("massing.stl")
    keys = {"units": "m", "placement.cell": 1.5, "form.detail": 1} | keys
    building = vl.build(vl.Recipe.load(None, keys))
    assert model_scale(building) == scale

    model = vl.build(building.recipe.with_keys({"print.scale": scale}))
    in_inches = vl.grow(with_units(building.recipe, "in"))
    assert np.array_equal(in_inches.cells, building.stack.cells)
    millimetres = {"m": 1000, "ft": 304.8}[keys["units"]]
    assert np.array_equal(model.stack.cells, building.stack.cells)
    assert model.print_report.solid.size == pytest.approx(
        np.multiply(building.report.size, millimetres / scale), rel=1e-3
    )
    assert check_bed(model).level == "good" and model_scale(model) is None
    assert check_bed(model).detail.endswith("the bed 220 × 220 × 250 mm.")

    large = check_bed(vl.build(building.recipe.with_keys({"print.scale": scale / 10})))
    assert large.level == "bad" and large.fixes[0].changes[0].keys == {"print.scale": scale}
