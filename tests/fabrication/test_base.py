"""The base under forms that get no plate of cells."""

import numpy as np
import pytest
import trimesh
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from manifold3d import CrossSection, Manifold

import voxelife as vl
from solids import build_array, centres, judged, noise, reloaded
from voxelife.geometry.meshes.booleans import as_mesh
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.sinking import Cut
from voxelife.geometry.meshes.validity import inspect_solid

SQUARE = np.array([[-3.0, -3], [3, -3], [3, 3], [-3, 3]])
BALL = Manifold.sphere(1, 16)
SOLIDS = {
    "ball": BALL,
    "hollow": BALL - BALL.scale((0.6, 0.6, 0.6)),
    "ring": Manifold.cylinder(2, 2, 1.5, 12, center=True) - Manifold.cylinder(4, 1, 1, 9, True),
    "sunk": BALL.scale((1, 1, 0.3)).translate((0, 0, -1)),
    "adrift": BALL + BALL.translate((0, 0, 3)),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_it_equals_a_boolean_union(name):
    solid, top = SOLIDS[name].rotate((7, 11, 0)), np.float32(0.123)
    mesh = Cut.of(as_mesh(solid), top).on_slab([SQUARE], 2)
    union = solid + Manifold.cube((6, 6, 2)).translate((-3, -3, top - 2))
    verdict = inspect_solid(merged_by_position(mesh.vertices, mesh.faces))
    assert verdict.valid and verdict.volume == pytest.approx(union.volume(), rel=1e-6)
    assert verdict.pieces == len(union.decompose())


@pytest.mark.parametrize("width", [3e-6, 1e-5, 3e-5])
def test_a_cut_near_the_foot_of_a_narrow_wall_is_valid(width):
    plan = [(1, 1), (2.5, 1), (2.5, 2.5 - width), (2.5 - width, 2.5), (1, 2.5)]
    post = as_mesh(CrossSection([plan]).extrude(3))
    assert len(post.vertices) == 10
    mesh = Cut.of(post, np.float32(0.003)).on_slab([SQUARE], 2)
    verdict = inspect_solid(merged_by_position(mesh.vertices, mesh.faces))
    assert verdict.valid and verdict.volume == pytest.approx(72 + 2.25 * 2.997, rel=1e-6)


def test_a_cut_through_a_vertex_is_valid():
    mesh = Cut.of(as_mesh(BALL), np.float32(0)).on_slab([SQUARE], 2)
    assert inspect_solid(merged_by_position(mesh.vertices, mesh.faces)).valid


def test_a_slab_that_misses_the_feet_is_refused():
    assert Cut.of(as_mesh(BALL), np.float32(0.1)).on_slab([SQUARE + 3], 2) is None


def test_a_lattice_of_feet(tmp_path):
    dust = np.tile([[[1, 0], [0, 0]]], (2, 40, 40))
    design = build_array(tmp_path, dust, form__kind="octahedra", repair__base=True)
    verdict = reloaded(design, tmp_path / "a.stl")[1]
    assert (verdict.valid, verdict.pieces, design.report.pieces) == (True, 1, 1)


@settings(max_examples=30)
@given(
    state=noise(4),
    form=st.sampled_from(["smooth", "blocks", "octahedra", "truss"]),
    placement=st.sampled_from(
        [{"kind": "ring"}, {"kind": "ring", "arc": 120, "upright": True}, {"twist": 35}, {}]
    ),
    margin=st.sampled_from([0, 3]),
)
def test_any_form_on_a_base_is_one_valid_solid(tmp_path_factory, state, form, placement, margin):
    assume(state.sum() > 1)
    folder, repair = tmp_path_factory.mktemp("base"), {"base": True, "base_margin": margin}
    keys = {"form__kind": form, "repair": repair, "repair__floating": "link"}
    design = build_array(
        folder, np.tile(state, (8 // len(state) + 1, 1, 1)), placement=placement, **keys
    )
    verdict = reloaded(design, folder / "a.stl")[1]
    assert (verdict.valid, verdict.pieces, design.report.pieces) == (True, 1, 1)


def test_the_plate_of_a_hollow_form_keeps_its_hole(tmp_path):
    keys = {"placement": {"kind": "ring", "radius": 12}, "repair__base": True}
    mesh, verdict = reloaded(build_array(tmp_path, np.ones((40, 2, 2)), **keys), tmp_path / "a.stl")
    assert verdict.valid and len(mesh.vertices) - len(mesh.faces) / 2 == 0  # a torus


def test_only_the_feet_are_remade(tmp_path):
    def high_faces(**keys):
        design = build_array(tmp_path, np.ones((20, 2, 2)), form__kind="octahedra", **keys)
        corners = design.model.layers[0].content.corners()
        corners[..., 2] -= corners[..., 2].max()
        return corners[corners[..., 2].min(axis=1) > -18]

    assert high_faces(repair__base=True) == pytest.approx(high_faces(), abs=1e-5)


def test_a_base_leaves_no_triangle_that_the_digits_of_an_obj_flatten(tmp_path):
    keys = {
        "seed.pattern": "r-pentomino",
        "engine.layers": 20,
        "form.detail": 2,
        "repair.base": True,
        "placement": {"kind": "ring", "arc": 180, "twist": 16.4, "taper": 1.66},
    }
    solid = judged(vl.build(vl.Recipe.load(None, keys)), tmp_path / "based.obj")
    sides = np.roll(solid.corners, 1, axis=1) - solid.corners
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    assert (areas / np.linalg.norm(sides, axis=2).max(axis=1)).min() > 1e-7


def test_a_base_whose_side_passes_through_a_point_of_the_form_is_moved(tmp_path):
    keys = {
        "units": "cm",
        "random_seed": 69,
        "seed": {"soup": {"size": 7}, "mirror": True},
        "engine": {"kind": "life3d", "rule": "445", "generations": 5},
        "form.kind": "octahedra",
        "placement": {"cell": [0.789, 0.219, 0.378], "taper": 1.26},
        "repair": {"base": True, "base_margin": 0},
    }
    judged(vl.build(vl.Recipe.load(None, keys)), tmp_path / "based.stl")


@pytest.mark.parametrize("form", ["smooth", "blocks", "octahedra", "truss", "path"])
@pytest.mark.parametrize("density", [0.15, 0.6])
def test_a_top_that_is_divided_first_gives_the_same_solid(tmp_path, monkeypatch, form, density):
    state = np.random.default_rng(1).random((2, 9, 12)) < density
    keys = {"form__kind": form, "repair__base": True, "placement": {"kind": "ring", "arc": 40}}
    whole = build_array(tmp_path, np.tile(state, (3, 1, 1)), **keys)
    monkeypatch.setattr("voxelife.geometry.meshes.sinking.MANY_LOOPS", 2)
    divided = build_array(tmp_path, np.tile(state, (3, 1, 1)), **keys)
    verdict = reloaded(divided, tmp_path / "a.stl")[1]
    assert verdict.valid and verdict.volume == pytest.approx(whole.report.volume, rel=1e-5)
    assert divided.report.triangles == whole.report.triangles


@pytest.mark.parametrize(
    "form", [{"kind": "modules"}, {"kind": "path", "mode": "loop", "output": "modules"}]
)
def test_a_base_in_an_envelope_takes_the_place_of_the_lowest_modules(tmp_path, form):
    trimesh.creation.box(bounds=[[0, 0, 0], [7, 7, 5]]).export(tmp_path / "box.stl")
    keys = {"engine.envelope": str(tmp_path / "box.stl"), "engine.density": 0.4, "form": form}
    design = vl.build(vl.Recipe.load(None, keys | {"placement.cell": 1, "repair.base": True}))
    *modules, base = (one for one in design.model.layers if one.triangles)
    bottom, top = base.content.bounds()[:, 2]
    assert bottom == pytest.approx(0, abs=1e-5)
    assert 0 < min(m.bounds()[0, 2] for one in modules for m in one.meshes()) - top < 0.02


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("shape", ["cube", "sphere"])
def test_modules_that_overlap_are_one_piece_with_their_base(tmp_path, shape, fused):
    form = {"kind": "modules", "shapes": [{"shape": shape, "scale": 1.3}], "fused": fused}
    design = build_array(tmp_path, np.ones((3, 2, 2)), form=form, repair__base=True)
    verdict = reloaded(design, tmp_path / "a.stl")[1]
    assert (verdict.valid, verdict.pieces, design.report.pieces) == (True, 1, 1)


def test_a_base_in_a_loft_that_widens_holds_the_cells_that_it_replaces(tmp_path):
    plans = {3.18: {"kind": "ring", "radius": 3.48}, 11.24: {"kind": "disc", "radius": 3.08}}
    plans[17.68] = {"kind": "disc", "radius": 3.31, "at": [1, 1]}
    loft = [{"height": height, "plan": plan} for height, plan in plans.items()]
    keys = {"engine": {"kind": "life3d", "loft": loft, "weave": 0.32, "generations": 1}}
    keys |= {"seed.soup": {"size": 6, "density": 0.516}, "random_seed": 72, "repair.base": True}
    design = vl.build(vl.Recipe.load(None, keys | {"form": "octahedra", "placement.cell": 1.59}))
    assert judged(design, tmp_path / "a.stl").holds(centres(design)).all()
