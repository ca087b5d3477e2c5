"""Finishes, measured on the exported STL."""

import csv
import re

import numpy as np
import pytest
import shapely
import trimesh
from scipy.ndimage import gaussian_filter
from skimage.measure import find_contours

import voxelife as vl
from support.file_readers import read_mesh
from support.solids import build_array, clearance, flooded, judged, winding
from voxelife.fabrication.finish.fairing import fairing
from voxelife.geometry.meshes.overhangs import mid_air_starts, overhangs
from voxelife.geometry.meshes.shells import split_shells
from voxelife.geometry.meshes.slicing import islands, solid_of

BLOCK = np.ones((4, 6, 6), np.uint8)
BORE = {"kind": "cylinder", "radius": 1.5}
STEERED = {"engine.density": 0.35, "placement.cell": 2, "form.detail": 2}
TUBE = STEERED | {"engine.mask": {"kind": "ring", "radius": 8, "inner_radius": 5.5}}
TUBE |= {"engine.layers": 12}


def ring(radius):
    return {"kind": "ring", "radius": radius, "inner_radius": radius - 3}


HOLLOW = {
    "ring mask": TUBE,
    "hexagonal and twisted": TUBE | {"engine.rule": "B2/S34H", "placement.twist": 40},
    "skin": STEERED | {"engine.envelope": {"file": "box.stl", "skin": 6}},
    "closed skin": STEERED | {"engine.envelope": {"file": "box.stl", "skin": 6, "closed": "floor"}},
    "loft": STEERED
    | {"engine.loft": [{"height": 0, "plan": ring(7)}, {"height": 24, "plan": ring(9)}]},
    "solid loft": STEERED
    | {"engine.loft": [{"height": z, "plan": {"kind": "disc", "radius": 7}} for z in (0, 24)]},
    "cylinder": {"engine": "elementary", "engine.size": 36, "engine.layers": 12, "form.detail": 2}
    | {"placement": "cylinder", "placement.cell": 2},
    "blocks on a base": TUBE | {"form": "blocks", "form.detail": None, "repair.base": True},
    "support-free": TUBE | {"print.support_free": True},
    "simplified": TUBE | {"simplify.triangles": 9000},
}


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_box(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box(bounds=[[100, 0, 5], [131, 27, 30]]).export("box.stl")


def build(keys, **finish):
    keys = {key: value for key, value in keys.items() if value is not None}
    return vl.build(vl.Recipe.load(None, keys | {"finish": finish} if finish else keys))


def exported(design, tmp_path):
    """The mesh in the design's STL, which must be a valid solid with the reported pieces."""
    judged(design, tmp_path / "out.stl")
    return read_mesh(tmp_path / "out.stl")


def block(tmp_path, state=BLOCK, **keys):
    return build_array(tmp_path, state, **{"form": "blocks"} | keys)


def test_add_cut_and_keep_come_in_that_order_and_are_exact(tmp_path):
    design = block(
        tmp_path,
        finish={
            "keep": [{"kind": "box", "size": [4, 4, 20], "centre": [0, 0, 11]}],
            "cut": [{"kind": "box", "size": [1, 1, 40]}],
            "add": [{"kind": "box", "size": [9, 2, 3], "centre": [0, 0, 4.5]}],
        },
    )
    mesh, top = exported(design, tmp_path), block(tmp_path).report.size[2]
    assert mesh.bounds().tolist() == [[-2, -2, 1], [2, 2, 6]]
    assert mesh.volume() == pytest.approx(15 * (top - 1) + 7 * (6 - top))


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"form": "smooth", "form.detail": 2, "print.support_free": True, "print.neck": 0.5},
        {"form": "smooth", "form.detail": 3, "simplify.triangles": 2000},
        {"form": "smooth", "form.detail": 2, "simplify.tolerance": 0.3},
        {"form": "modules", "form.shapes": ["cube"]},
        {"form": "octahedra"},
    ],
    ids=str,
)
def test_a_bore_goes_right_through_and_is_never_under_size(tmp_path, keys):
    design = block(tmp_path, **keys, finish={"cut": [BORE]})
    mesh = exported(design, tmp_path)
    assert 1.5 <= clearance(mesh) < 1.501
    assert design.report.triangles <= keys.get("simplify.triangles", np.inf)


def test_a_design_with_floors_that_meets_a_triangle_count_meets_it_as_an_stl_too(tmp_path):
    state = np.random.default_rng(1).random((8, 5, 5)) < 0.3
    keys = {"finish": {"floors": 1.7}, "simplify.tolerance": 0}
    free = block(tmp_path, state, **keys)
    apart, fused = free.report.triangles, len(free.solid.faces)
    assert apart < fused
    assert len(block(tmp_path, state, **keys, simplify__triangles=fused).solid.faces) <= fused
    with pytest.raises(vl.InputError, match="raise simplify") as end:
        block(tmp_path, state, **keys, simplify__triangles=apart)
    assert int(re.search(r"is ([\d,]+);", str(end.value))[1].replace(",", "")) > apart


@pytest.mark.parametrize("upright", [False, True])
def test_a_bore_follows_the_axis_of_a_ring(tmp_path, upright):
    keys = {"placement": "ring", "placement.radius": 9, "placement.upright": upright}
    design = block(
        tmp_path, np.ones((40, 3, 3), np.uint8), **keys, finish={"cut": BORE | {"radius": 9}}
    )
    mesh = exported(design, tmp_path)
    centre = 0, mesh.bounds()[:, 2].mean() * upright
    assert clearance(mesh, 1 if upright else 2, centre) == pytest.approx(9, abs=0.02)


def test_parts_are_cut_from_the_finished_solid(tmp_path):
    keys = {"placement.cell": 10, "print": {"bed": [90, 90, 30], "fit_bed": False}}
    design = block(tmp_path, **keys, finish={"cut": [BORE | {"radius": 15}]})
    paths = design.save(tmp_path / "bored.parts.stl")[1:]
    assert len(paths) > 1
    volume = sum(read_mesh(path).volume() for path in paths)
    assert volume == pytest.approx(design.report.volume, rel=0.02)


def test_a_sphere_that_is_cut_inside_leaves_a_void(tmp_path):
    design = block(tmp_path, finish={"cut": [{"kind": "sphere", "radius": 1}]})
    lost = block(tmp_path).report.volume - exported(design, tmp_path).volume()
    assert 1 <= lost / (4 / 3 * np.pi) < 1.005


def test_a_flawed_mesh_file_is_mended_and_embedded(tmp_path):
    open_box = trimesh.creation.box(bounds=[[1, 1, 2], [5, 2, 9]])
    trimesh.Trimesh(open_box.vertices, open_box.faces[1:, ::-1]).export("part.obj")
    design = block(tmp_path, finish={"add": ["part.obj"]})
    assert exported(design, tmp_path).bounds()[1, [0, 2]].tolist() == [5, 9]
    assert any("mended" in note for note in design.report.notes)
    design.save("saved.toml")
    (tmp_path / "part.obj").unlink()
    again = vl.build("saved.toml").model.layers[0].content
    assert np.array_equal(again.vertices, design.model.layers[0].content.vertices)


def test_shapes_are_in_the_models_coordinates_far_from_the_origin(tmp_path):
    at = {"placement.at": [500_000, 4_000_000, 20]}
    x, y, z = block(tmp_path, **at).to_trimesh().bounds.mean(axis=0)
    design = block(
        tmp_path, **at, finish={"keep": [{"kind": "box", "size": 2, "centre": [x, y, z]}]}
    )
    assert np.allclose(design.to_trimesh().bounds - [x, y, z], [[-1] * 3, [1] * 3], atol=1e-4)


def test_crumbs_are_dropped_and_counted_but_halves_and_other_pieces_stay(tmp_path):
    state = np.zeros((4, 6, 12), np.uint8)
    state[:, :, :10], state[:, 0, 11] = 1, 1
    cuts = [{"kind": "box", "size": [0.4, 20, 20], "centre": [x, 0, 0]} for x in (-5.7, -1)]
    cuts += [{"kind": "box", "size": [30, 30, 2], "centre": [0, 0, 4]}]
    design = block(tmp_path, state, finish={"cut": cuts})
    assert exported(design, tmp_path).bounds()[0, 0] == pytest.approx(-5.5)
    assert (design.report.pieces, design.report.as_dict()["crumbs"]) == (3, 1)
    assert "dropped 1 crumb" in str(design.report)


@pytest.mark.parametrize(
    ("how", "keys"),
    [("add", {"radius": 1}), ("cut", {"centre": [50, 0, 0]}), ("keep", {"radius": 50})],
)
def test_a_shape_that_changes_nothing_gets_a_note_with_the_extent(tmp_path, how, keys):
    design = block(
        tmp_path,
        finish={"cut": [BORE | {"radius": 0.05, "centre": [2, 2, 0]}]}
        | {how: [{"kind": "sphere", **keys}]},
    )
    (note,) = (note for note in design.report.notes if "finish" in note)
    assert note.startswith(f"finish.{how}[0] has no effect")
    assert "from [-3.1, -3.1, 0] to [3.1, 3.1, 4." in note


def test_a_shape_that_acts_only_on_the_floors_has_an_effect():
    keys = HOLLOW["skin"] | {"form.detail": 1, "engine.envelope": {"file": "box.stl", "skin": 4}}
    floors, shaft = {"height": 8}, {"kind": "cylinder", "radius": 2}
    whole = build(keys, floors=floors, cut=[shaft | {"centre": [0, 0, 0]}])
    cut = build(keys, floors=floors, cut=[shaft])
    assert not [note for note in cut.report.notes if "finish" in note]
    assert cut.report.volume < whole.report.volume - 10
    (note,) = (note for note in whole.report.notes if "finish.cut[0] has no effect" in note)
    corners = np.array(re.findall(r"[\d.]+", note.split("runs from")[1]), float)
    assert corners == pytest.approx(whole.model.bounds().ravel(), abs=0.01)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"finish.cut": [{"kind": "sphere", "radius": 50}]}, "nothing is left.*the model runs"),
        ({"finish.cut": [BORE | {"diameter": 1}]}, r"diameter; give finish.cut\[0\].radius, which"),
        ({"finish.keep": "envelope"}, "set engine.envelope"),
        ({"finish.liner": 1}, "needs a hollow pattern"),
        ({"finish.rim": 1, "placement": "ring", "placement.arc": 20}, "needs level layers"),
        ({"finish.floors": {"height": 1, "thickness": 1}}, "no room"),
        ({"finish.floors": {"outline": "envelope"}}, "needs an envelope"),
    ],
    ids=str,
)
def test_what_cannot_be_made_is_refused(tmp_path, keys, message):
    with pytest.raises(vl.InputError, match=message):
        block(tmp_path, **keys)


def test_a_liner_in_a_narrow_mask_does_not_ask_for_a_mask():
    engine = {"layers": 6, "mask": {"kind": "disc", "radius": 2}, "density": 0.4}
    with pytest.raises(vl.InputError, match="this region is too narrow"):
        vl.build(vl.Recipe(engine=engine, placement={"cell": 1}, finish={"liner": 0.3}))


def test_a_liner_in_a_narrow_cylinder_does_not_ask_for_a_cylinder(tmp_path):
    with pytest.raises(vl.InputError, match="this wall is too narrow"):
        build_array(tmp_path, np.ones((4, 1, 8), bool), placement__kind="cylinder", finish__liner=1)


def test_colours_survive(tmp_path):
    plain = block(tmp_path, colour__by="layer").model.layers[0].content
    mesh = block(tmp_path, colour__by="layer", finish={"cut": [BORE]}).model.layers[0].content
    for end in (np.argmin, np.argmax):
        assert (
            mesh.colours[end(mesh.vertices[:, 2])] == plain.colours[end(plain.vertices[:, 2])]
        ).all()


@pytest.mark.parametrize("skin", [None, 5])
def test_keeping_to_the_envelope_gives_flush_faces(tmp_path, skin):
    keys = STEERED | {"engine.envelope": {"file": "box.stl", "skin": skin}}
    design = build(keys, keep="envelope")
    mesh, box = exported(design, tmp_path), [[100, 0, 5], [131, 27, 30]]
    assert mesh.bounds().tolist() == box
    areas = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).area_faces
    for side, axis in np.ndindex(2, 2):
        flush = areas[(mesh.corners()[:, :, axis] == box[side][axis]).all(axis=1)].sum()
        assert flush > 0.2 * 27 * 25
    if skin:
        assert not winding(mesh, np.array([[115.0, 13, z] for z in range(6, 30)])).any()
    design.save("saved.toml")
    (tmp_path / "box.stl").unlink()
    assert vl.build("saved.toml").report.volume == design.report.volume


def test_keeping_to_the_envelopes_own_file_points_to_the_word():
    design = build(STEERED | {"engine.envelope": "box.stl"}, keep="box.stl")
    assert any('finish.keep = "envelope"' in note for note in design.report.notes)


@pytest.mark.parametrize("name", HOLLOW)
def test_a_liner_holds_the_water_that_the_report_says(tmp_path, name):
    design = build(HOLLOW[name], liner=1.2, rim=2)
    mesh = exported(design, tmp_path)
    assert design.report.pieces == 1
    assert flooded(mesh, 0.6) == pytest.approx(design.report.as_dict()["capacity"], rel=0.06)
    if name == "support-free":
        assert overhangs(mesh, 45).share < 0.01
        assert len(mid_air_starts(mesh)) == 0


def footprint(keys, **finish):
    mesh = build(TUBE | {"engine.layers": 6} | keys, **finish).solid
    (area,) = islands(solid_of(mesh.vertices, mesh.faces, "it").slice(0.01))
    return area.convex_hull


def test_a_round_support_free_form_has_a_round_plate():
    plate = footprint({"print.support_free": True})
    assert plate.area > 0.97 * shapely.minimum_bounding_circle(plate).area


def test_the_floor_of_a_liner_needs_no_plate_around_it():
    plain, supported = (footprint({"print.support_free": on}, liner=1.2) for on in (False, True))
    assert supported.area == pytest.approx(plain.area, rel=0.05)


def test_a_liner_is_round_and_as_thick_as_asked(tmp_path):
    mesh = exported(build(TUBE | {"engine.density": 0.15}, liner=1.5), tmp_path)
    solid, turns = solid_of(mesh.vertices, mesh.faces, "it"), np.exp(1j * np.arange(40))
    radii = np.arange(7, 15, 0.02)
    points = np.outer(turns, radii).ravel()
    inside = np.reshape(
        solid.winding_number(np.c_[points.real, points.imag, 0 * points.real + 11]), (40, -1)
    )
    inner = inside.argmax(axis=1)
    walls = [
        0.02 * np.append(row[first:], 0).argmin() for row, first in zip(inside, inner, strict=True)
    ]
    assert np.ptp(radii[inner]) < 0.3
    assert min(walls) == pytest.approx(1.5, abs=0.1)


def test_without_a_liner_or_with_a_hole_in_it_the_water_runs_out(tmp_path):
    assert flooded(exported(build(TUBE), tmp_path), 0.6) == 0
    drained = build(TUBE, liner=1.2, cut=[BORE])
    assert flooded(exported(drained, tmp_path), 0.6) == drained.report.as_dict()["capacity"] == 0
    spout = BORE | {"axis": "x", "centre": [0, 0, 14.1]}
    full, half = (build(TUBE, liner=1.2, cut=cut).report.as_dict() for cut in ([], [spout]))
    assert half["capacity"] / full["capacity"] == pytest.approx(0.5, abs=0.03)


def test_a_covered_liner_is_no_vessel():
    spout = BORE | {"axis": "x", "centre": [0, 0, 14.1]}
    cup = build(TUBE, liner=1.2, cut=[spout]).report
    assert any("up to a height of" in note and note.endswith(" mm") for note in cup.notes)
    lid = {"kind": "box", "size": [40, 40, 2], "centre": [0, 0, cup.size[2]]}
    desk = build(TUBE, liner=1.2, add=[lid], cut=[spout]).report
    assert "capacity" not in desk.as_dict() and not any("water" in note for note in desk.notes)


@pytest.mark.parametrize("radius", [40.2, 60.5, 80.1])
def test_fairing_takes_the_steps_out_of_an_arc_and_keeps_a_corner(radius):
    x, y = np.indices((2 * int(radius) + 20,) * 2) - int(radius) - 10
    cells = (np.hypot(x, y) < radius) & (y > 0)  # half of a disc
    depths = gaussian_filter(cells - 0.5, 1.5).astype(np.float32)
    depths /= np.abs(np.gradient(depths)).max()
    before, after = (
        (find_contours(one, 0)[0] + x.min()) @ [1, 1j]
        for one in (depths, depths + fairing(depths, 1))
    )
    steps, left = (np.ptp(np.abs(loop[loop.imag > 10])) for loop in (before, after))
    assert left < 0.7 * steps
    assert np.abs(after - radius).min() == pytest.approx(np.abs(before - radius).min(), abs=0.1)


def test_a_rim_ties_separate_posts_together(tmp_path):
    state = np.zeros((6, 7, 7), np.uint8)
    state[:, ::6, ::6] = 1
    plain, tied = block(tmp_path, state), block(tmp_path, state, finish={"rim": 1})
    assert (plain.report.pieces, tied.report.pieces) == (4, 1)
    mesh, top = exported(tied, tmp_path), plain.report.size[2]
    points = np.array(
        [[3, 0, top - 0.01], [3, 0, top - 0.99], [3, 0, top - 1.01], [0, 0, top - 0.5]]
    )
    assert winding(mesh, points).tolist() == [1, 1, 0, 0]


def test_floors_have_a_layer_a_table_and_one_solid_in_an_stl(tmp_path):
    keys = STEERED | {"engine.envelope": {"file": "box.stl", "skin": 6}}
    design = build(keys, floors=6, cut=[{"kind": "box", "size": [4, 5, 90]}])
    assert [layer.name for layer in design.model.layers] == ["smooth", "floors"]
    design.save("tower.floors.csv", "saved.toml")
    with (tmp_path / "tower.floors.csv").open() as file:
        rows = [(float(row["z"]), float(row["area"])) for row in csv.DictReader(file)]
    assert np.allclose(rows, [(z, 31 * 27 - 20) for z in (5.5, 11, 17, 23)])
    assert design.report.as_dict()["floor_area"] == pytest.approx(4 * 817)
    mesh = exported(design, tmp_path)
    assert design.report.volume == pytest.approx(mesh.volume(), rel=0.002)
    assert winding(mesh, np.array([[110, 13, 10.7], [110, 13, 11.2]])).tolist() == [1, 0]
    (tmp_path / "box.stl").unlink()
    assert vl.build("saved.toml").report.as_dict()["floor_area"] == pytest.approx(4 * 817)


def floor_boxes(design):
    boxes = np.array([x.bounds() for x in split_shells(design.model.layers[1].content)])
    return boxes[boxes[:, 0, 2].argsort()] + design.model.origin


@pytest.mark.parametrize(
    "keys",
    [
        {"placement.cell": 5},
        {"placement.cell": [1, 3, 2.5], "units": "m"},
        {"placement.at": [-40, 7, 0]},
    ],
    ids=str,
)
def test_what_a_finish_takes_from_the_envelope_follows_a_saved_form(keys):
    first = build(STEERED | {"engine.envelope": "box.stl"}, floors=6, keep="envelope")
    first.save("saved.toml")
    design = vl.build(vl.Recipe.load("saved.toml", keys))
    old, new = first.recipe.placement, design.recipe.placement
    box = np.subtract([[100, 0, 5], [131, 27, 30]], old.at) / old.cell * new.cell + new.at
    assert design.model.bounds() + design.model.origin == pytest.approx(box)
    assert floor_boxes(design)[0, :, :2] == pytest.approx(box[:, :2])
    assert design.report.pieces == 1


def test_floors_move_with_a_form_that_is_placed_away_from_its_drawing():
    design = build(STEERED | {"engine.envelope": "box.stl", "placement.at": [0, 0, 0]}, floors=6)
    middle = design.model.layers[0].content.bounds().mean(axis=0)
    assert floor_boxes(design)[0].mean(axis=0)[:2] == pytest.approx(middle[:2], abs=2)


@pytest.mark.parametrize("widths", [(30, 16), (16, 30)])
def test_a_plate_covers_a_step_and_a_flat_top_gets_a_roof(widths, tmp_path):
    boxes = [[[0, 0, z], [width, 20, z + 12]] for width, z in zip(widths, (8, 20), strict=True)]
    trimesh.util.concatenate([trimesh.creation.box(bounds=x) for x in boxes]).export("step.stl")
    keys = {"units": "m", "engine.envelope": {"file": "step.stl", "skin": 5}, "placement.cell": 1.5}
    design = build(STEERED | keys, floors={"height": 6, "thickness": 0.3})
    table = design.model.tables["floors"]()
    assert table["z"] == pytest.approx([8.3, 14, 20, 26])
    assert table["area"] / 20 == pytest.approx([widths[0], widths[0], 30, widths[1]])
    assert floor_boxes(design)[-1, 1] == pytest.approx([widths[1], 20, 32])
    assert judged(design, tmp_path / "a.stl").pieces == 1
    (sheet,) = design.model.drawings["elevation"]().sheets
    texts = [x.text for layer in sheet.layers if layer.name == "levels" for x in layer.labels]
    assert texts == ["+8.30", "+14.00", "+20.00", "+26.00"]


def test_floors_at_a_setback_join_growth_that_is_trimmed_to_it(tmp_path):
    boxes = [[120, 80, 8], [156, 107, 48]], [[120, 86, 48], [144, 107, 80]]
    trimesh.util.concatenate([trimesh.creation.box(bounds=x) for x in boxes]).export("step.stl")
    keys = {"engine.envelope": {"file": "step.stl", "skin": 5}, "placement.cell": 3}
    design = build(STEERED | keys, floors=4, keep="envelope")
    assert design.model.tables["floors"]()["z"][1:].tolist() == list(range(12, 80, 4))
    assert judged(design, tmp_path / "a.stl").pieces == 1


def test_a_pointed_envelope_gets_no_roof():
    design = build(STEERED | {"engine.envelope.profile": [[14, 0], [13, 14], [0, 24]]}, floors=8)
    assert len(floor_boxes(design)) == design.report.as_dict()["floors"]


def test_a_bare_storey_height_and_the_table_override_each_other(tmp_path):
    (tmp_path / "bare.toml").write_text("finish.floors = 4")
    recipe = vl.Recipe.load("bare.toml", {"finish.floors.thickness": 1})
    assert recipe.finish.floors == vl.Floors(height=4, thickness=1)
    assert recipe.with_keys({"finish.floors": 5}).finish.floors == vl.Floors(height=5, thickness=1)


def test_floors_can_follow_the_growth(tmp_path):
    state = np.zeros((8, 9, 9), np.uint8)
    state[:2], state[2:, 3:6, 3:6] = 1, 1
    design = block(tmp_path, state, finish={"floors": {"height": 5, "thickness": 0.25}})
    state[:] = 0
    state[:, ::2, ::2] = 1
    posts = block(tmp_path, state, finish={"floors": 4})
    rounded = np.array([9.4, 3.4]) ** 2 - (4 - np.pi) * 0.7**2
    assert design.model.tables["floors"]()["area"] == pytest.approx(rounded, rel=0.04)
    assert exported(posts, tmp_path).volume() > 0
    assert posts.report.pieces == 1


@pytest.mark.parametrize("envelope", ["box.stl", {"file": "box.stl", "skin": 6}])
def test_sinews_stay_outside_a_liner(envelope):
    design = build(STEERED | {"engine.envelope": envelope, "form.kind": "sinews"}, liner=0.8)
    solid, lines = (layer.content for layer in design.model.layers)
    solid = solid_of(solid.vertices, solid.faces, "the cup")
    inner = lines.vertices[np.abs(lines.vertices[:, 2] - lines.vertices[:, 2].mean()) < 9]
    assert np.mean(solid.winding_number(inner.astype(float))) > 0.9


@pytest.mark.parametrize(
    "keys",
    [
        {"engine.mask": {"kind": "ring", "radius": 12, "inner_radius": 6}, "engine.layers": 16},
        {"engine.envelope": {"file": "box.stl", "skin": 9}},
        {"engine.size": [40, 6], "engine.layers": 16, "placement": "cylinder"},
    ],
)
def test_sinews_in_a_thick_wall_lie_on_the_liner(keys):
    design = build(STEERED | keys | {"form.kind": "sinews", "finish.liner": 2})
    mesh = design.model.layers[0].content
    solid, (low, high) = solid_of(mesh.vertices, mesh.faces, "the cup"), mesh.bounds()[:, 2]
    for z in np.linspace(low + 5, high - 3, 7):
        assert len(solid.slice(z).decompose()) == 1


def test_a_rim_meets_sinews_that_tension_drew_together(tmp_path):
    design = build({"engine.layers": 24, "form.kind": "sinews", "form.detail": 2}, rim=2)
    assert judged(design, tmp_path / "a.stl").pieces == 1


@pytest.mark.parametrize("liner", [None, 0.8])
def test_a_rim_lies_at_the_top_of_what_is_kept(liner):
    keep = [{"kind": "box", "size": [60, 60, 30], "centre": [0, 0, 0]}]
    design = build(TUBE, rim=2, liner=liner, keep=keep)
    mesh = design.model.layers[0].content
    [outside, _] = solid_of(mesh.vertices, mesh.faces, "the cup").slice(14).to_polygons()
    assert np.ptp(np.hypot(*(outside - (outside.min(0) + outside.max(0)) / 2).T)) < 0.2
    assert design.report.size[2] == pytest.approx(15) and not design.report.notes


def test_modules_that_a_finish_fuses_are_not_called_unused(tmp_path):
    form = {"kind": "modules", "shapes": ["sphere", "cube"], "by": "state"}
    notes = build_array(tmp_path, BLOCK[:2, :2, :2], form=form, finish__rim=0.5).report.notes
    assert [note.split()[0] for note in notes if "no cell takes" in note] == ["form.shapes[1]"]
