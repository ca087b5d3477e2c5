import csv
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxelife as vl
from solids import NOISE, build_array, centres, judged, noise, pieces_of, reloaded, winding
from voxelife.forms.bars import find_bars
from voxelife.forms.tubes import sdf, solid
from voxelife.forms.tubes.solid import _suits_prisms
from voxelife.geometry.meshes import convex_union
from voxelife_exporters.runtime.staging import WriteError

BLOCK = np.ones((3, 2, 2))


def brute_force(cells, reach, links):
    distances = np.linalg.norm(cells[:, None] - cells, axis=2)
    bars = set()
    for a, b in combinations(range(len(cells)), 2):
        others = np.delete(np.arange(len(cells)), [a, b])
        legs = distances[[a, b]][:, others]
        through = np.isclose(legs.sum(axis=0), distances[a, b]).any()
        shorter = links == "lean" and (legs.max(axis=0) < distances[a, b] - 1e-9).any()
        skips = links == "parents" and cells[b, 0] - cells[a, 0] != 1
        if distances[a, b] <= reach and not (through or shorter or skips):
            bars.add((a, b))
    return bars


@pytest.mark.parametrize("links", ["all", "lean", "parents"])
@settings(max_examples=25)
@given(state=noise(4), reach=st.sampled_from([1, 1.01, 1.42, 1.74, 2.24, 3]))
def test_bars_equal_a_brute_force_search(links, state, reach):
    stack = vl.Stack.from_array(state)
    bars = find_bars(stack, reach, links)
    assert sorted(map(tuple, bars.tolist())) == sorted(brute_force(stack.cells, reach, links))


def test_a_ring_has_bars_across_its_join(tmp_path):
    design = build_array(tmp_path, np.ones((12, 1, 1)), form__kind="truss", placement__kind="ring")
    assert design.report.facts["bars"] == 12
    assert np.ptp(design.truss.lengths) < 1e-9


@pytest.mark.parametrize("prism_bars", [solid.PRISM_PARTS, 0], ids=["prisms", "cast"])
@settings(max_examples=12)
@given(state=noise(5))
def test_tubes_fuse_into_a_valid_solid(tmp_path_factory, prism_bars, state):
    folder = tmp_path_factory.mktemp("truss")
    state = np.concatenate([state, [state.any(axis=0)] * 2])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solid, "PRISM_PARTS", prism_bars)
        design = build_array(folder, state, form__kind="truss")
    mesh, verdict = reloaded(design, folder / "truss.stl")
    assert verdict.valid, verdict
    assert (verdict.pieces, verdict.voids) == (pieces_of(state), 0)
    assert (winding(mesh, design.truss.nodes[design.truss.bars].mean(axis=1)) == 1).all()
    assert design.model.layers[0].content.faceted == bool(prism_bars)


def test_the_coarsest_cast_breaks_no_bar(tmp_path, monkeypatch):
    monkeypatch.setattr(solid, "PRISM_PARTS", 0)
    monkeypatch.setattr(sdf, "BUDGET", 1)
    keys = {
        "form.kind": "truss",
        "form.links": "lean",
        "placement.twist": 77,
        "form.radius_by": "height",
    }
    _, verdict = reloaded(
        vl.build(vl.Recipe.load(None, keys | {"engine.layers": 30})), tmp_path / "a.stl"
    )
    assert (verdict.valid, verdict.pieces) == (True, 1)


def test_the_compiled_stamp_equals_a_plain_one():
    capsule, box = np.array([[2.0, 3, 4, 11, 9, 8, 2.5]]), np.array([[[0] * 3, [16] * 3]])
    field = np.full((1, 17, 17, 17), -99, np.float32)
    sdf.stamp(field, np.zeros((1, 3), int), np.zeros(1, int), capsule, box)
    points = np.indices((17,) * 3).reshape(3, -1).T - capsule[0, :3]
    axis = capsule[0, 3:6] - capsule[0, :3]
    nearest = np.outer((points @ axis / (axis @ axis)).clip(0, 1), axis)
    assert field.ravel() == pytest.approx(2.5 - np.linalg.norm(points - nearest, axis=1), abs=1e-5)


def test_a_bar_is_a_true_prism(tmp_path):
    design = build_array(
        tmp_path, np.ones((2, 1, 1)), form__kind="truss", form__radius=1, placement__cell=100
    )
    vertices = design.model.layers[0].content.vertices
    assert not ((vertices[:, 2] > 4) & (vertices[:, 2] < 98)).any()
    assert design.report.volume == pytest.approx(100 * 2 * np.sqrt(2), rel=0.08)


@pytest.mark.parametrize("by", ["height", "age"])
def test_the_radius_varies(tmp_path, by):
    keys = {
        "form__kind": "truss",
        "form__radius_by": by,
        "form__radius": 0.3,
        "form__end_radius": 0.1,
    }
    radii = build_array(tmp_path, np.ones((5, 1, 1)), **keys).truss.radii
    if by == "height":
        assert radii == pytest.approx([0.275, 0.225, 0.175, 0.125])
    else:
        assert (np.diff(radii) > 0).all()


def test_a_field_of_radii_reaches_the_solid_the_cut_list_and_the_analysis(tmp_path):
    def column(radius):
        form = {"kind": "truss", "radius": radius}
        return build_array(tmp_path, np.ones((5, 1, 1)), form=form, placement__cell=100)

    design, radii = column([30, 10]), np.array([27.5, 22.5, 17.5, 12.5])
    assert design.truss.radii == pytest.approx(radii)
    assert sorted(design.model.tables["cuts"]()["diameter"]) == pytest.approx(2 * radii[::-1])
    mesh, verdict = reloaded(design, tmp_path / "t.stl")
    assert (verdict.valid, verdict.pieces) == (True, 1)
    assert winding(mesh, np.array([[20.0, 0, 80], [20, 0, 380]])).tolist() == [1, 0]
    share = design.structure.truss_mass / column(20).structure.truss_mass
    assert share == pytest.approx(np.mean(radii**2) / 20**2)


def test_a_field_with_no_values_gets_radii_that_suit_the_cells(tmp_path):
    form = {"kind": "truss", "radius": {"kind": "attractor", "points": [0, 0, 0]}}
    design = build_array(tmp_path, np.ones((5, 1, 1)), form=form, placement__cell=100)
    assert design.recipe.form.radius.values == (26, 6.5)
    assert (np.diff(design.truss.radii) < 0).all()


def test_bar_table_cut_list_and_centre_lines(tmp_path):
    design = build_array(tmp_path, BLOCK, form__kind="truss", placement__cell=100)
    design.save(*(tmp_path / name for name in ("t.csv", "t.cuts.csv", "t.obj")))
    bars, cuts = (
        list(csv.DictReader((tmp_path / n).read_text().splitlines()))
        for n in ("t.csv", "t.cuts.csv")
    )
    assert [(cut["length"], cut["count"]) for cut in cuts] == [
        ("100", "20"),
        ("141", "22"),
        ("173", "8"),
    ]
    ends = np.array([[[bar[axis + end] for axis in "xyz"] for end in "12"] for bar in bars], float)
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) == pytest.approx(
        [float(b["length"]) for b in bars]
    )
    assert ends == pytest.approx(centres(design)[design.truss.bars])

    lines = [line.split() for line in (tmp_path / "t.obj").read_text().splitlines()]
    vertices = np.array([line[1:4] for line in lines if line[0] == "v"], float)
    pairs = np.array([line[1:] for line in lines if line[0] == "l"], int) - 1
    assert vertices[pairs] == pytest.approx(ends, abs=1e-3)


def test_lines_alone_are_no_stl(tmp_path):
    design = build_array(tmp_path, BLOCK, form__kind="truss", form__solid=False, picture__size=64)
    design.save(tmp_path / "lines.obj", tmp_path / "lines.png")
    with pytest.raises(WriteError, match="made of lines"):
        design.save(tmp_path / "lines.stl")
    with pytest.raises(WriteError, match="no table of counts"):
        design.save(tmp_path / "lines.counts.csv")


@pytest.mark.parametrize(
    ("state", "keys", "cause"),
    [
        (np.ones((40, 40, 40)), {"form__reach": 8}, "bars or so is past the limit"),
        ([[[1, 0, 0, 1]]], {}, "no two cells are within reach"),
        (BLOCK, {"form__radius": 50}, "too thick for cells"),
        (BLOCK, {"form__radius": [0.1, 50]}, "too thick for cells"),
        (BLOCK, {"form__radius": [0.1, 0]}, "its values run from"),
        (BLOCK, {"form__radius": [0.2, 0.1], "form__radius_by": "age"}, "leave out form.radius_by"),
        (BLOCK, {"form__end_radius": 0.1}, "needs form.radius_by"),
    ],
)
def test_refusals(tmp_path, state, keys, cause):
    with pytest.raises(vl.InputError, match=cause):
        build_array(tmp_path, state, form__kind="truss", **keys)


@pytest.mark.parametrize("prisms", [0, 6000])
def test_a_node_in_a_filled_pocket_goes_with_it(tmp_path, monkeypatch, prisms):
    monkeypatch.setattr("voxelife.forms.tubes.solid.PRISM_PARTS", prisms)
    state = np.pad(np.pad([[[1]]], 2), 1, constant_values=1)
    design = build_array(tmp_path, state, form={"kind": "truss", "reach": 1, "radius": 0.7})
    solid = judged(design, tmp_path / "caged.stl")
    assert solid.pieces == 1
    assert solid.holds(centres(design)).all()


def test_a_shallow_arch_is_rounded_no_more_coarsely_than_its_size_calls_for(tmp_path):
    arch = {"kind": "ring", "arc": 1, "upright": True, "radius": 1e6, "cell": 400}
    design = build_array(tmp_path, NOISE, form={"kind": "truss", "links": "lean"}, placement=arch)
    heights = np.unique(judged(design, tmp_path / "arch.stl").points[:, 2])
    assert np.diff(heights).min() < np.spacing(np.float32(1e6)) / 10


def test_a_sheaf_of_long_slanting_bars_is_cast_and_a_usual_truss_is_not():
    keys = {"form.kind": "truss", "form.solid": False, "engine.layers": 35}
    usual = vl.build(vl.Recipe.load(None, keys)).truss
    leaning = replace(usual, nodes=usual.nodes + 20 * usual.nodes[:, 2:] * [1, 1, 1])
    assert _suits_prisms(usual)
    assert _suits_prisms(replace(usual, radii=usual.radii / 50))
    assert not _suits_prisms(leaning)


def test_bars_that_a_long_curve_draws_out_are_named_as_the_cause_of_a_refusal(tmp_path):
    curve = {"placement__kind": "curve", "placement__points": [[0, 0, 0], [0, 0, 40_000]]}
    with pytest.raises(vl.InputError, match=r"up to 20,0\d\d times as long .* shorten"):
        build_array(
            tmp_path,
            np.ones((10, 9, 9)),
            form__kind="truss",
            form__radius=0.1,
            placement__cell=1,
            **curve,
        )


def test_prisms_make_the_same_solid_in_any_batches_on_any_number_of_cores(monkeypatch):
    lines = {"engine.layers": 7, "form": {"kind": "truss", "solid": False}}
    truss = vl.build(vl.Recipe.load(None, lines)).truss
    whole, _ = solid.prism_solid(truss)
    monkeypatch.setattr(convex_union, "LINES", 30)
    shared, _ = solid.prism_solid(truss)
    monkeypatch.setenv("VOXELIFE_ONE_CORE", "1")
    alone, _ = solid.prism_solid(truss)
    assert np.array_equal(shared.corners(), whole.corners())
    assert np.array_equal(shared.corners(), alone.corners())


def test_prisms_keep_their_volume_where_rounding_merges_many_corners():
    lines = {"engine.layers": 7, "form": {"kind": "truss", "solid": False}, "placement.cell": 1}
    truss = vl.build(vl.Recipe.load(None, lines)).truss
    near, far = (solid.prism_solid(replace(truss, nodes=truss.nodes + by))[0] for by in (0, 5000))
    assert far.volume() == pytest.approx(near.volume(), rel=1e-3)
