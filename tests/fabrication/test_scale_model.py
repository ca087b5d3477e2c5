"""`print.scale` makes the files for a printer smaller, and leaves all others as they were."""

import numpy as np
import pytest
import trimesh

import voxelife as vl
from voxelife.fabrication.printer import Printer
from voxelife.fabrication.scale_model import ScaleModel
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife_exporters.model.mesh import Mesh, joined

TOWER = {"units": "m", "seed.pattern": "glider", "engine.layers": 8, "placement.cell": 2}
TOWER |= {"form.detail": 2}
PLAIN = TOWER | {"form.detail": None}
SITE = [[0, 0], [40, 0], [40, 34], [0, 34]]
DESIGNS = {
    "floors, far away": TOWER | {"finish.floors": 4, "placement.at": [400_000, 300_000, 50]},
    "feet": TOWER | {"units": "ft"},
    "truss": PLAIN | {"form": "truss"},
    "modules": PLAIN | {"form": "modules"},
    "screen": {"units": "m", "form": "screen", "form.size": [2, 3], "placement.cell": 0.25},
    "housing": {"engine": "housing", "engine.layers": 2, "site.outline": SITE},
}


def build(keys):
    return vl.build(vl.Recipe.load(None, {k: v for k, v in keys.items() if v is not None}))


@pytest.mark.parametrize("keys", DESIGNS.values(), ids=DESIGNS)
def test_a_scale_model_is_the_same_design_smaller(keys, tmp_path):
    whole, design = build(keys), build(keys | {"print.scale": 70})
    factor = {"m": 1000, "ft": 304.8}[whole.report.units] / 70
    size = np.multiply(whole.report.size, factor)
    for path in design.save(tmp_path / "a.stl", tmp_path / "a.3mf"):
        mesh = trimesh.load(path, force="mesh")
        corners = np.outer([-0.5, 0.5], size) + np.array([0, 0, size[2] / 2])
        assert mesh.bounds == pytest.approx(corners, abs=1e-3)
    assert b"units: mm" in (tmp_path / "a.stl").read_bytes()[:80]
    solid = trimesh.load(tmp_path / "a.stl")
    assert solid.is_watertight
    assert solid.volume == pytest.approx(whole.solid.volume() * factor**3, rel=1e-4)
    assert design.report.as_dict()["print_size"] == pytest.approx(size)
    plys = (one.save(tmp_path / f"{n}.ply")[0] for n, one in enumerate((whole, design)))
    assert len({path.read_bytes() for path in plys}) == 1


def test_the_bed_and_the_parts_are_those_of_the_model(tmp_path):
    design = build(TOWER | {"print.scale": 100, "print.bed": [0.2, 0.2, 0.11]})
    assert design.report.size == build(TOWER).report.size
    assert "larger than print.bed" in str(design.report)
    report = design.print_report
    assert (report.units, report.bed, report.fits_bed) == ("mm", (200, 200, 110), False)
    parts = [trimesh.load(path) for path in design.save(tmp_path / "a.parts.stl")[1:]]
    assert len(parts) > 1 and all(part.extents[2] <= 110 for part in parts)
    assert sum(part.volume for part in parts) == pytest.approx(report.solid.volume, rel=0.02)


def test_a_bed_does_not_shrink_a_design_that_has_a_scale():
    keys = {"seed.pattern": "glider", "engine.layers": 8, "form.detail": 1}
    design = build(keys | {"print.scale": 20, "print.bed": [30, 30, 30]})
    assert design.report.size == build(keys).report.size
    assert "print.bed" not in str(design.report)


def test_braces_are_as_thick_as_the_neck_in_the_print():
    keys = TOWER | {"print.support_free": True}
    design = build(keys | {"print.scale": 1000, "print.neck": 0.002})
    assert design.report.volume == pytest.approx(build(keys | {"print.neck": 2}).report.volume)
    assert "changes the design in every file" in str(design.report)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"print.bed": [250, 210, 220]}, "print.bed is 250,000 mm.*true size"),
        ({"print.neck": 1.2}, "print.neck is 1,200 mm"),
        ({"form": "truss", "structure.connectors": True}, "hubs are printed at true size"),
    ],
)
def test_a_scale_that_cannot_apply_is_refused(keys, message):
    with pytest.raises(vl.InputError, match=message):
        build(PLAIN | {"print.scale": 200} | keys)


def test_a_sliver_that_rounding_flattens_is_mended():
    boxes = [[[0, 0, 0], [1e-9, 1, 1]], [[1, 0, 0], [9, 1, 1]]]
    meshes = (trimesh.creation.box(bounds=box) for box in boxes)
    whole = joined([Mesh(x.vertices.astype(np.float32), x.faces.astype(np.int32)) for x in meshes])
    small = ScaleModel(Printer(scale=300), "m", whole.bounds()).solid(whole)
    assert inspect_solid(small).valid and small.volume() == pytest.approx(8 / 0.3**3)
