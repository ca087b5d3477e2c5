"""The sinews form: what is pruned and what stays, thickness, flat ends, lines and symmetry."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

import voxelife as vl
from solids import build_array, judged, noise, pieces_of, winding
from voxelife.forms.sinews.descent import cell_descent
from voxelife.forms.sinews.loads import link_loads
from voxelife.forms.sinews.pruning import without_light_twigs
from voxelife.forms.sinews.solid import stamp_beads

SOUP = {
    "random_seed": 10,
    "seed.soup": {"size": 16, "symmetry": "eightfold"},
    "engine.rule": "B36/S23",
    "engine.layers": 40,
}
GLIDER = {"seed.pattern": "glider", "engine.layers": 16, "engine.size": 10}
TREE = {"engine": {"kind": "sproutlife", "layers": 90, "seed_type": "Bentline1"}}


def sinews(keys, **form):
    form = {"kind": "sinews", "detail": 2, **form}
    return vl.build(vl.Recipe.load(None, {"placement.cell": 1, **keys, "form": form}))


def of_array(folder, state, **keys):
    return build_array(folder, state, **{"form__kind": "sinews", "form__detail": 3, **keys})


def parts(design):
    solid, lines = design.model.layers
    assert (solid.name, lines.name) == ("sinews", "centre_lines")
    return solid.content, lines.content


def section(design, height):
    """The outlines of a level cut, joined into one shape."""
    from manifold3d import Manifold, Mesh

    mesh = design.model.layers[0].content
    solid = Manifold(Mesh(np.array(mesh.vertices), mesh.faces.astype(np.uint32)))
    return shapely.union_all([shapely.Polygon(loop) for loop in solid.slice(height).to_polygons()])


def distances_to(mesh, points):
    """From each point to the nearest of many points on the triangles."""
    shares = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)]) / 6
    return KDTree((shares @ mesh.corners()).reshape(-1, 3)).query(points)[0]


def post(layers=30, width=31):
    state = np.zeros((layers, 1, width), bool)
    state[:, 0, 0] = True
    return state


def branch(state, layer, length):
    state[layer + np.arange(length), 0, 1 + np.arange(length)] = True
    return state


@pytest.mark.parametrize(("prune", "strands"), [(0, 3), (0.25, 2), (1, 1)])
def test_only_dead_ends_that_are_long_enough_stay(tmp_path, prune, strands):
    state = branch(branch(post(), 2, 14), 20, 6)
    design = of_array(tmp_path, state, form__prune=prune, form__spacing=1.5)
    lines = parts(design)[1]
    assert len(lines) == design.report.facts["strands"] == strands
    assert np.ptp(lines.vertices[:, 0]) == pytest.approx(12 if prune < 1 else 0, abs=2)


def test_what_only_dead_ends_joined_stays_joined(tmp_path):
    state = branch(post(width=12), 2, 6)
    design = of_array(tmp_path, state | state[:, :, ::-1], form__prune=1)
    assert judged(design, tmp_path / "a.stl").pieces == 1
    assert len(section(design, 20).geoms) == 2


def test_a_piece_that_stood_on_a_dead_end_still_stands(tmp_path):
    state = post()
    state[8:, 0, 9] = state[:3, 0, 14] = state[3, 0, 10:15] = state[3:8, 0, 10] = True
    design = of_array(tmp_path, state, form__prune=1)
    assert judged(design, tmp_path / "a.stl").pieces == len(section(design, 0.1).geoms) == 2


def test_a_growth_that_dies_is_cut_flat_where_it_ends(tmp_path):
    design = sinews({"seed.pattern": "6bo$2o$bo3b3o!", "engine.layers": 150}, prune=1)
    assert judged(design, tmp_path / "a.stl").pieces == 1
    assert design.report.size[2] == pytest.approx(130, abs=0.01)


def test_a_strand_is_thicker_where_it_carries_more(tmp_path):
    state = np.zeros((60, 3, 41), bool)
    state[:, :, 19:22] = True
    for step in range(19):
        state[20 + step, :, 18 - step] = state[20 + step, :, 22 + step] = True
    state[39:, :, [0, 40]] = True
    design = of_array(tmp_path, state)
    limbs = section(design, 50).geoms
    assert len(limbs) == 3
    assert section(design, 8).area > 2 * max(limb.area for limb in limbs)


def test_thickness_is_a_field(tmp_path):
    plain, varied = (
        of_array(tmp_path, np.ones((40, 3, 3)), form__thickness=field)
        for field in (1, [2, 2, 1, 1])
    )
    ratios = [section(varied, z).area / section(plain, z).area for z in (5, 35)]
    assert np.sqrt(ratios) == pytest.approx([2, 1], rel=0.06)


@pytest.mark.parametrize(
    ("least", "detail", "placement"),
    [
        (0.9, 4, {"cell": 1}),
        (1.5, 1, {"cell": 1}),
        (2.0, 2, {"cell": [1, 2, 0.7], "twist": 90, "taper": 0.5}),
    ],
)
def test_no_strand_is_thinner_than_the_least(least, detail, placement):
    keys = {"engine.layers": 20, "placement": placement}
    design = sinews(keys, min_thickness=least, thickness=0.1, detail=detail)
    mesh, lines = parts(design)
    points = lines.vertices[lines.segments()].mean(axis=1)
    points = points[(points[:, 2] > least) & (points[:, 2] < design.report.size[2] - least)]
    assert (winding(mesh, points) == 1).all()
    assert least <= 2 * distances_to(mesh, points).min() < least + 1.2 / detail


def test_ends_are_flat_and_have_no_knobs(tmp_path):
    design = of_array(tmp_path, np.ones((30, 2, 2)))
    corners = parts(design)[0].corners()
    for end, inward in (0, 1), (30, -1):
        flat = corners[(np.abs(corners[..., 2] - end) < 1e-4).all(axis=1)]
        area = shapely.union_all(shapely.polygons(flat[..., :2])).area
        assert area == pytest.approx(section(design, end + 3 * inward).area, rel=0.25)
    assert design.report.size[2] == pytest.approx(30, abs=1e-4)


@pytest.mark.parametrize("arc", [120, 180, 350])
def test_an_arc_ends_in_the_planes_of_its_end_layers(tmp_path, arc):
    ring = {"kind": "ring", "arc": arc, "radius": 12, "cell": 1}
    design = of_array(tmp_path, np.ones((50, 3, 3)), placement=ring, form__thickness=1.5)
    assert judged(design, tmp_path / "a.stl").pieces == 1
    layers = design.transform.layers_at(parts(design)[0].vertices)
    assert [layers.min(), layers.max()] == pytest.approx([-0.5, 49.5], abs=0.06)


def test_a_loft_meets_its_first_and_last_plans():
    slab = {"kind": "polygon", "points": [[-7, -3], [7, -3], [7, 3], [-7, 3]]}
    loft = [{"height": 0, "plan": {"kind": "disc", "radius": 5}}, {"height": 24, "plan": slab}]
    design = sinews({"engine.loft": loft})
    cells = design.model.tables["cells"]()
    for layer, height in (0, 0.05), (cells["layer"].max(), design.report.size[2] - 0.05):
        x, y = (cells[axis][cells["layer"] == layer] for axis in "xy")
        cut = section(design, height)
        assert shapely.contains_xy(cut, x, y).all()
        assert cut.area < 1.45 * len(x)


def test_a_symmetric_stack_gives_a_symmetric_form_with_few_smooth_lines():
    design = sinews(SOUP)
    mesh, lines = parts(design)
    assert design.report.pieces == 1
    for points in mesh.vertices, lines.vertices:
        for image in points * [-1, 1, 1], points[:, [1, 0, 2]]:
            assert KDTree(points).query(image)[0].max() < 0.01
    assert (winding(mesh, lines.vertices[::5].astype(float)) == 1).all()
    assert len(lines) < len(lines.segments()) / 5
    longest = lines.vertices[max(lines.polylines(), key=len)]
    assert np.ptp(longest[:, 2]) > 30
    assert np.median(np.linalg.norm(np.diff(longest, 2, axis=0), axis=1)) < 0.1


def test_a_ring_has_no_seam(tmp_path):
    design = of_array(tmp_path, np.ones((40, 2, 2)), placement={"kind": "ring", "cell": 1})
    mesh, lines = parts(design)
    (loop,) = lines.polylines()
    assert loop[0] == loop[-1]
    assert len(mesh.vertices) == len(mesh.faces) / 2  # a torus
    assert np.ptp(distances_to(mesh, lines.vertices)) < 0.05


def test_sproutlife_gives_a_tree_with_a_trunk_and_twigs():
    design = sinews(TREE | {"engine.founders": [{"lifespan": 48}]}, detail=3)
    lines = parts(design)[1]
    assert len(lines.segments()) == len(lines.vertices) - 1  # no loops
    twigs = section(design, 89).geoms
    assert len(twigs) > 2
    assert section(design, 5).area > 9 * min(twig.area for twig in twigs)


def test_a_light_shoot_on_a_heavy_limb_is_dropped():
    state = branch(post(layers=200), 3, 4)
    network = cell_descent(vl.Stack.from_array(state))
    network = network.with_links(network.steps[:, 2] >= 0)
    left = without_light_twigs(network, link_loads(network, 0))
    assert (len(network), len(left)) == (204, 200)


@pytest.mark.parametrize(
    "keys",
    [
        {"repair.base": True},
        {"print.support_free": True},
        {"simplify.triangles": 400},
        {"finish.rim": 1},
        {"placement": {"kind": "cylinder"}, "repair.base": True},
    ],
    ids=str,
)
def test_it_can_be_finished(tmp_path, keys):
    assert judged(sinews(GLIDER | keys), tmp_path / "a.stl").pieces == 1


@settings(max_examples=25)
@given(state=noise(7), prune=st.sampled_from([0, 0.4, 1]), detail=st.integers(1, 3))
def test_any_cells_give_a_valid_solid_with_no_more_pieces(tmp_path_factory, state, prune, detail):
    folder = tmp_path_factory.mktemp("noise")
    state = np.concatenate([state, state[-1:]])
    state[0, 0, 0] = state[1, 0, 0] = True
    design = of_array(folder, state, form__prune=prune, form__detail=detail)
    solid = judged(design, folder / "a.stl")
    assert solid.pieces <= pieces_of(state)
    assert solid.holds(parts(design)[1].vertices.astype(float)).all()


def test_the_kernel_adds_a_gaussian_a_capsule_and_a_plane():
    bead = np.array([[8.2, 7.9, 8.4, 0, 0, 0.5, 3, 2, 0, 0, -1, 12]])
    sums, widths = np.zeros((2, 1, 17, 17, 17), np.float32)
    cores, cuts = np.full((2, 1, 17, 17, 17), -99, np.float32)
    corner, brick = np.zeros((1, 3), np.int64), np.zeros(1, np.intp)
    stamp_beads(sums, widths, cores, cuts, corner, brick, bead, 1.5, np.empty(17))
    x, y, z = np.indices((17, 17, 17)) - bead[0, :3, None, None, None]
    assert sums[0] == pytest.approx(2 * np.exp(-(x**2 + y**2 + z**2) / 2 / 1.8**2), abs=0.02)
    assert widths == pytest.approx(3 * sums)
    depths = 1.5 - np.sqrt(x**2 + y**2 + (np.abs(z) - 0.5).clip(0) ** 2)
    assert cores[0].clip(-1) == pytest.approx(depths.clip(-1), abs=1e-5)
    assert cuts[0, 8, 8, 4:14] == pytest.approx(12 - np.arange(4, 14))


def test_what_cannot_be_built_is_refused(tmp_path):
    with pytest.raises(vl.InputError, match="from one layer to the next"):
        of_array(tmp_path, np.ones((1, 4, 4)))
    with pytest.raises(vl.InputError, match=r"smaller form\.min_thickness"):
        of_array(tmp_path, post(), form__min_thickness=20)


@pytest.mark.parametrize(
    "placement",
    [{"kind": "ring", "arc": 90}, {"kind": "curve", "points": [[0, 0, 0], [0, 0, 300]]}],
)
def test_a_last_layer_that_is_pruned_away_leaves_the_rest(placement):
    state = np.zeros((40, 7, 7), np.uint8)
    state[:25, 3, 3] = state[-1, 0, 0] = 1
    form = {"kind": "sinews", "detail": 2}
    recipe = vl.Recipe(form=form, repair={"floating": "keep"}, placement=placement)
    solid = vl.build(recipe, stack=state).to_trimesh()
    assert solid.is_volume and solid.body_count == 1


def test_a_wide_network_gets_the_same_loads_by_iterating(monkeypatch):
    state = np.random.default_rng(0).random((6, 40, 40)) < 0.3
    network = cell_descent(vl.Stack.from_array(state))
    iterated = link_loads(network, 1)
    monkeypatch.setattr("voxelife.forms.sinews.loads.WIDE", np.inf)
    factorised = link_loads(network, 1)
    assert np.allclose(iterated, factorised, rtol=1e-7) and (iterated != factorised).any()
