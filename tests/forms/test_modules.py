from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings

import voxelife as vl
from solids import build_array, centres, judged, noise, reloaded
from voxelife.core.errors import InputError
from voxelife.forms.modules.shapes import BUILT_IN, PIPES
from voxelife.forms.modules.sides import directions_of, mask_of
from voxelife_exporters.model.instances import Instances


def modules(folder, state, **keys):
    return build_array(
        folder, state, form__kind="modules", **{f"form__{k}": v for k, v in keys.items()}
    )


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_shape_is_one_valid_solid_within_its_cell(tmp_path, name):
    _, verdict = reloaded(modules(tmp_path, [[[1]]], shapes=name), tmp_path / "a.stl")
    assert (verdict.valid, verdict.pieces) == (True, 1)
    assert max(verdict.size) < 1


def test_they_are_chosen_by_state_and_stay_instances(tmp_path):
    design = modules(tmp_path, [[[1, 2, 3, 3]]], shapes=["cube", "Sphere"])
    assert design.report.modules == {"cube": 3, "sphere": 1}
    assert all(isinstance(layer.content, Instances) for layer in design.model.layers)
    design.save(tmp_path / "a.counts.csv", tmp_path / "a.csv")
    assert (tmp_path / "a.counts.csv").read_text() == "module,count\ncube,3\nsphere,1\n"
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 5


def test_they_are_chosen_and_turned_by_age(tmp_path):
    shapes = ["plate", {"shape": "plate", "turn": [90, 0, 0], "scale": 0.5}]
    design = modules(tmp_path, np.ones((4, 1, 1)), by="age", shapes=shapes)
    assert design.report.modules == {"plate-1": 1, "plate-2": 3}
    assert np.ptp(design.model.layers[1].content.prototype.bounds(), axis=0) == pytest.approx(
        [0.5, 0.125, 0.5]
    )


@settings(max_examples=25)
@given(state=noise(5))
def test_pipes_point_at_their_neighbours_and_nowhere_else(tmp_path_factory, state):
    design = modules(tmp_path_factory.mktemp("pipes"), state, by="neighbours")
    cells = centres(design)
    assert sum(design.report.modules.values()) == state.sum()
    for layer in design.model.layers:
        for transform in layer.content.transforms:
            arms = directions_of(mask_of(PIPES[layer.name])) @ transform[:, :3].T
            offsets = cells - transform[:, 3]
            beside = offsets[np.isclose(np.linalg.norm(offsets, axis=1), 1)]
            assert sorted(arms.round().tolist()) == sorted(beside.round().tolist())
            assert np.linalg.det(transform[:, :3]) > 0


@pytest.mark.parametrize("stretch", [False, True])
def test_on_a_bend_they_are_all_alike_unless_stretched(tmp_path, stretch):
    keys = {"form__kind": "modules", "form__stretch": stretch, "placement__kind": "ring"}
    design = build_array(tmp_path, np.ones((24, 1, 4)), **keys)
    axes = design.model.layers[0].content.transforms[:, :, :3]
    shapes = np.einsum("nwa,nwb->nab", axes, axes)
    assert np.allclose(shapes, shapes[0]) != stretch
    assert reloaded(design, tmp_path / "a.stl")[1].valid


def test_a_user_s_mesh_is_fitted_turned_right_side_out_and_embedded(tmp_path):
    brick = trimesh.creation.box([400, 200, 100]).apply_translation([7000, 0, 0])
    brick.invert()
    brick.export(tmp_path / "my brick.stl")
    (tmp_path / "r.toml").write_text(
        'engine.layers = 2\n[form]\nkind = "modules"\nshapes = ["my brick.stl"]'
    )
    design = vl.build(tmp_path / "r.toml")
    assert design.report.modules == {"my brick": 11}
    assert design.report.volume == pytest.approx(11 * (0.96 * 10) ** 3 / 8, rel=1e-5)
    design.save(tmp_path / "resolved.toml")
    (tmp_path / "my brick.stl").unlink()
    assert vl.build(tmp_path / "resolved.toml").report == replace(design.report, notes=())
    assert "my brick.stl was mended: turned over 12 flipped faces" in design.report.notes[0]


def test_refusals(tmp_path):
    box = trimesh.creation.box()
    trimesh.Trimesh(box.vertices, box.faces[:1]).export(tmp_path / "open.obj")
    for keys, cause in [
        ({"shapes": [str(tmp_path / "open.obj")]}, "open.obj holds no closed solid, only 1 open"),
        ({"shapes": ["missing.stl"]}, "cannot read missing.stl"),
        ({"shapes": ["spere"]}, "did you mean sphere"),
        (
            {"shapes": [{"shape": "cube", "joins": []}], "by": "neighbours"},
            "no shape fits a cell with neighbours on",
        ),
    ]:
        with pytest.raises(vl.InputError, match=cause):
            modules(tmp_path, np.ones((2, 1, 1)), **keys)


def test_rigid_pipes_are_equal_parts_however_they_are_turned(tmp_path):
    state = np.random.default_rng(0).random((16, 4, 4)) < 0.5
    form = {
        "kind": "modules",
        "by": "neighbours",
        "shapes": ["straight", "elbow", "tee"],
        "stretch": False,
    }
    design = build_array(tmp_path, state, form=form, placement__kind="ring")
    schedule = design.model.tables["modules"]()
    assert np.ptp([schedule[f"{axis}_scale"] for axis in "xyz"]) < 1e-9
    assert sum(design.report.modules.values()) == state.sum()


def test_a_module_of_overlapping_shells_is_fused(tmp_path):
    bars = [trimesh.creation.box(sides) for sides in ([3, 1, 1], [0.8, 3, 0.8])]
    trimesh.util.concatenate(bars).export(tmp_path / "cross.stl")
    design = modules(tmp_path, [[[1, 1]]], shapes=[str(tmp_path / "cross.stl")])
    _, verdict = reloaded(design, tmp_path / "a.stl")
    assert (verdict.valid, verdict.pieces) == (True, 2)


def test_names_never_collide(tmp_path):
    trimesh.creation.box().export(tmp_path / "cube-1.stl")
    design = modules(tmp_path, [[[1, 2, 3]]], shapes=["cube", "cube", str(tmp_path / "cube-1.stl")])
    assert list(design.report.modules.values()) == [1, 1, 1]


def test_each_body_of_a_module_counts_as_a_piece(tmp_path):
    pair = trimesh.creation.box() + trimesh.creation.box().apply_translation([3, 0, 0])
    pair.export(path := tmp_path / "pair.stl")
    design = modules(tmp_path, [[[1, 1, 2]]], shapes=[path, "cube"])
    assert design.report.pieces == reloaded(design, tmp_path / "a.stl")[1].pieces == 5


@pytest.mark.parametrize(
    "shape",
    [
        {"shape": "cube", "turn": 45},
        {"shape": "cube", "turn": [20, 30, 40]},
        {"shape": "sphere", "scale": 1.2},
        {"file": "box.stl", "scale": 1.5},
    ],
)
@pytest.mark.parametrize("base", [False, True])
def test_modules_that_overlap_are_fused_in_an_stl(tmp_path, monkeypatch, shape, base):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box((2, 2, 1.9)).export("box.stl")
    state = [[[1, 1, 0, 0, 1], [1, 0, 0, 0, 1]]] * 2
    design = build_array(
        tmp_path, state, form={"kind": "modules", "shapes": [shape]}, repair__base=base
    )
    verdict = reloaded(design, tmp_path / "a.stl")[1]
    assert verdict.valid and verdict.pieces == design.report.pieces < 10
    assert any("modules overlap" in note for note in design.report.notes)
    assert len(design.model.layers[0].content) == 10


def test_fused_modules_are_their_union_in_every_format(tmp_path):
    shapes = [{"shape": "cube", "scale": 1.25}]
    design = modules(tmp_path, [[[1, 1]]], shapes=shapes, fused=True)
    verdict = reloaded(design, tmp_path / "a.obj")[1]
    assert (verdict.valid, verdict.pieces, design.report.touching_solids) == (True, 1, None)
    assert design.report.volume == pytest.approx(2.2 * 1.2 * 1.2, rel=1e-5)


def test_modules_that_meet_only_along_an_edge_are_valid_in_an_stl(tmp_path):
    design = modules(tmp_path, [[[1, 0], [0, 1]]], shapes=[{"scale": 2}], gap=0.5)
    assert reloaded(design, tmp_path / "a.stl")[1].valid


def test_large_modules_that_do_not_meet_get_no_note(tmp_path):
    report = modules(tmp_path, [[[1, 0, 1]]], shapes=[{"turn": 45}]).report
    assert (report.pieces, report.touching_solids) == (2, None)
    assert not any("overlap" in note for note in report.notes)


@pytest.mark.parametrize("suffix", ["stl", "obj"])
@pytest.mark.parametrize("shape", ["cross", "octahedron"])
def test_specks_of_modules_are_valid_or_refused(tmp_path, shape, suffix):
    refused = []
    for scale in (0.3, 0.1, 0.03, 0.01):
        form = {"kind": "modules", "shapes": [{"shape": shape, "scale": scale}], "gap": 0.84}
        keys = {"form": form, "engine.layers": 3, "placement": {"cell": 0.5, "at": [20, 20, 0]}}
        try:
            judged(vl.build(vl.Recipe.load(None, keys)), tmp_path / f"specks.{suffix}")
        except InputError as refusal:
            assert "too small for single precision" in str(refusal)
            refused.append(scale)
    assert 0.3 not in refused and (0.01 in refused) == (shape == "cross")


def test_fields_choose_and_size_the_modules(tmp_path):
    form = {"kind": "modules", "shapes": ["cube", "cone", "sphere"], "gap": 0.1}
    form |= {"choice": [0, 1], "size": [1, 0.5]}
    design = build_array(tmp_path, np.ones((6, 1, 1)), form=form)
    table = design.model.tables["modules"]()
    assert table["module"].tolist() == ["cube", "cube", "cone", "cone", "sphere", "sphere"]
    assert table["x_scale"] == pytest.approx(0.9 * np.linspace(1, 0.5, 6))
    assert judged(design, tmp_path / "sized.stl").pieces == 6


def test_modules_that_a_field_makes_overlap_are_fused(tmp_path):
    form = {"kind": "modules", "shapes": "sphere", "size": [1.5, 0.3]}
    design = build_array(tmp_path, np.ones((5, 1, 1)), form=form)
    assert judged(design, tmp_path / "grown.stl").pieces == 3


@pytest.mark.parametrize("stretch", [True, False])
def test_hexagonal_modules_do_not_overlap_on_a_curve(stretch, tmp_path):
    engine = {"rule": "B2/S34H", "size": 4, "layers": 24, "density": 1}
    form = {"kind": "modules", "gap": 0.002, "stretch": stretch}
    curve = {"kind": "curve", "points": [[0, 0, 0], [30, 10, 60], [120, -20, 100]]}
    design = vl.build(vl.Recipe(engine=engine, form=form, placement=curve))
    assert reloaded(design, tmp_path / "a.stl")[1].valid
