"""Screens are judged from their exported files, with code that shares nothing with the form."""

from types import SimpleNamespace

import ezdxf
import numpy as np
import pytest
import shapely
import svgelements
from PIL import Image

import check_solid
import voxelife as vl
from solids import reloaded
from voxelife.explore.metrics import Metrics
from voxelife.pipeline.output_keys import notes_on_outputs
from voxelife_exporters.model import MILLIMETRES

SMALL = {"form.size": [640, 480], "placement.cell": 20}
ROW = {"engine.kind": "elementary"}
RULES = "Maze Mazectric Life Coral Anneal Seeds B1357/S1357 30 45 54 73 90 110 135 150 184 0 255"


def recipe_of(keys):
    return vl.Recipe.load(None, {"form.kind": "screen"} | keys)


def screen(keys):
    return vl.build(recipe_of(keys))


def cut(design, folder, name="a.dxf"):
    """Return the plate's edge and its holes, from the DXF."""
    design.save(folder / name)
    lines = ezdxf.readfile(folder / name).modelspace().query('*[layer=="cut"]')
    assert all(line.closed for line in lines)
    *holes, edge = (shapely.Polygon(line.get_points("xy")) for line in lines)
    return edge, np.array(holes)


def widest(holes):
    return 2 * shapely.length(shapely.maximum_inscribed_circle(holes, 0.01)).max()


def thinnest(edge, holes):
    rings = shapely.boundary([edge, *holes])
    one, other = shapely.STRtree(rings).query(rings, "dwithin", 40 if len(rings) > 60 else 1000)
    return shapely.distance(rings[one[one < other]], rings[other[one < other]]).min()


def assert_can_be_cut(edge, holes, web, smallest):
    plate = shapely.Polygon(edge.exterior, [hole.exterior for hole in holes])
    assert plate.is_valid  # so no hole is in another, and the plate is one piece
    assert thinnest(edge, holes) >= web
    # A disc as wide as the web reaches all of the plate, so no finger has a thinner neck.
    assert plate.buffer(-0.495 * web).geom_type == "Polygon"
    # A disc as wide as the smallest hole sweeps each hole in one go.
    cores = shapely.buffer(holes, -0.495 * smallest)
    assert (shapely.area(cores) > 0).all() and (shapely.get_num_geometries(cores) == 1).all()
    assert shapely.covers(shapely.buffer(cores, 0.7 * smallest), holes).all()


def open_shares(edge, holes, side):
    """Return the open share of each whole patch, from the bottom left, with margins counted."""
    left, low, right, high = edge.bounds
    x, y = np.meshgrid(
        *(np.arange(a, b - side + 1e-6, side) for a, b in ((left, right), (low, high)))
    )
    patches = shapely.box(x, y, x + side, y + side)
    return shapely.area(shapely.intersection(patches, shapely.MultiPolygon(list(holes)))) / side**2


def assert_valid(design, folder):
    mesh, verdict = reloaded(design, folder / "a.stl")
    assert verdict.valid and verdict.pieces == design.report.pieces, verdict
    return mesh


@pytest.mark.parametrize("seed", range(24))
def test_the_limits_hold_for_any_rule_seed_and_field(tmp_path, seed):
    random, rule = np.random.default_rng(seed), RULES.split()[seed % 18]
    web, smallest = random.uniform(1, 6, 2).round(1).tolist()
    largest = [None, float(random.uniform(12, 70))][seed % 5 % 2]
    Image.fromarray(random.integers(0, 256, (6, 8), np.uint8)).save(tmp_path / "noise.png")
    fields = None, float(random.uniform(0.1, 0.9)), [0, 1], tmp_path / "noise.png"
    keys = SMALL | (ROW if rule.isdigit() else {}) | {"engine.rule": rule, "random_seed": seed}
    keys |= {"form.web": web, "form.smallest_hole": smallest, "form.margin": 14}
    keys |= {"form.largest_hole": largest, "form.open": fields[random.integers(4)]}
    keys |= {"form.open": 0.3} if rule == "255" else {}
    keys |= {"placement.kind": "cylinder"} if seed % 7 == 3 else {}
    design = screen({key: value for key, value in keys.items() if value is not None})
    edge, holes = cut(design, tmp_path)
    assert_can_be_cut(edge, holes, web, smallest)
    assert widest(holes) < (largest or np.inf)
    if "placement.kind" not in keys:
        assert shapely.distance(edge.exterior, holes).min() >= 14
    found, area = design.report.as_dict()["screen"], shapely.area(holes).sum()
    assert found["open_share"] == pytest.approx(area / edge.area)
    assert found["thinnest_web"] == pytest.approx(thinnest(edge, holes))
    assert found["largest_hole"] == pytest.approx(widest(holes), abs=0.1)
    assert found["cut_length"] == pytest.approx(shapely.length([edge, *holes]).sum())
    volume = (edge.area - area) * design.recipe.form.plate_thickness
    assert assert_valid(design, tmp_path).volume() == pytest.approx(volume, rel=0.01)


@pytest.mark.parametrize("rule", ["Maze", "Life", "Anneal", "30", "90", "110", "135"])
def test_the_open_share_follows_a_picture(tmp_path, rule):
    y, x = np.indices((48, 64))
    tones = (np.sin(x / 9 + 1) * np.cos(y / 8) + 1) / 2
    Image.fromarray((255 * tones).astype(np.uint8)).save(tmp_path / "waves.png")
    field = {"kind": "image", "file": tmp_path / "waves.png", "values": [0.1, 0.7]}
    keys = {"engine.rule": rule, "form.open": field, "form.size": [3200, 2400]}
    design = screen(keys | {"placement.cell": 50} | (ROW if rule.isdigit() else {}))
    wanted = (0.1 + 0.6 * tones[::-1]).reshape(6, 8, 8, 8).mean(axis=(1, 3))
    assert np.abs(open_shares(*cut(design, tmp_path), 400) - wanted).mean() < 0.07
    assert design.report.as_dict()["screen"]["open_error"] < 0.05
    assert not design.report.notes


def test_the_default_cell_suits_the_largest_hole():
    keys = {"form.size": [4200, 300], "form.largest_hole": 40, "form.open": 0.45}
    report = screen(keys).report
    assert report.as_dict()["screen"]["open_error"] < 0.07 and not report.notes
    notes = screen(keys | {"placement.cell": 50}).report.notes
    assert any("lower placement.cell to about 20 mm" in note for note in notes)


@pytest.mark.parametrize("pixels", [(900, 300), (3000, 1000)])
def test_a_photograph_keeps_its_proportions_also_in_a_saved_recipe(tmp_path, pixels):
    Image.linear_gradient("L").resize(pixels).save(tmp_path / "photo.jpg")
    design = screen({"form.open": tmp_path / "photo.jpg", "engine.layers": 12})
    design.save(tmp_path / "a.toml")
    again = vl.build(vl.Recipe.load(tmp_path / "a.toml", {"random_seed": 1}))
    assert design.stack.shape == again.stack.shape == (12, 1, 36)


def test_the_field_picture_shows_the_open_share(tmp_path):
    screen(SMALL | {"form.open": [0.1, 0.7], "picture.size": 300}).save(tmp_path / "a.field.png")
    red, _, blue = np.asarray(Image.open(tmp_path / "a.field.png").convert("RGB"), int).T
    warm, cool = (np.nonzero(pixels)[1] for pixels in (red > blue + 80, blue > red + 15))
    assert min(len(warm), len(cool)) > 500 and warm.mean() < cool.mean() - 30


def test_an_unreachable_share_gets_a_note():
    notes = screen(SMALL | {"form.open": 0.7, "form.web": 10}).report.notes
    assert any("less open than form.open asks" in note for note in notes)


@pytest.mark.parametrize("keys", [{}, ROW, {"engine.rule": "Coral", "form.generation": 3}])
def test_live_cells_are_material_and_dead_ones_are_open(tmp_path, keys):
    design = screen(SMALL | keys)
    alive = design.stack.state[:, 0] > 0
    assert alive.shape == (24, 32)
    z, x = np.indices(alive.shape)
    is_open = shapely.contains_xy(
        shapely.union_all(cut(design, tmp_path)[1]), 20 * x + 10, 20 * z + 10
    )
    assert not (is_open & alive).any()
    assert is_open[1:-1, 1:-1][~alive[1:-1, 1:-1]].mean() > 0.7


def test_a_flat_rule_is_shown_settled_and_upright():
    board = screen(SMALL).stack.state[:, 0].astype(int)
    near = sum(np.roll(board, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)) - board
    assert ((near == 3) | (board > 0) & (near >= 1) & (near <= 5) == board).mean() > 0.98
    letter = vl.grow(recipe_of(SMALL | {"seed.pattern": "3o$o$o!", "form.generation": 0})).cropped()
    assert letter.state[::-1, 0].tolist() == [[1, 1, 1], [1, 0, 0], [1, 0, 0]]
    assert vl.grow(recipe_of(SMALL)) != vl.grow(recipe_of(SMALL | {"random_seed": 1}))


@pytest.mark.parametrize("units", MILLIMETRES)
def test_a_stated_size_is_exact_in_the_model_and_the_cut_file(tmp_path, units):
    mm = 1 / MILLIMETRES[units]
    keys = {"form.size": [500 * mm, 310 * mm], "placement.cell": 30 * mm, "units": units}
    design = screen(keys)
    assert design.report.size == pytest.approx((500 * mm, 3 * mm, 310 * mm), rel=1e-3)
    design.save(tmp_path / "a.svg", tmp_path / "a.sheets.svg")
    for name in "a.svg", "a.sheets.svg":
        layer = svgelements.SVG.parse(tmp_path / name, ppi=25.4).get_element_by_id("cut")
        boxes = np.array([path.bbox() for path in layer])
        assert boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0) == pytest.approx(
            [500, 310], 1e-3
        )


@pytest.mark.parametrize(
    ("keys", "size"),
    [
        ({}, (1200, 3, 1800)),
        (ROW | {"engine.size": 20, "engine.layers": 10}, (500, 3, 250)),
        ({"engine.size": [20, 10], "placement.cell": [30, 5, 40]}, (600, 5, 400)),
        ({"engine.size": [20, 10], "placement.height": 800}, (1600, 3, 800)),
        ({"engine.size": [20, 10], "form.size": [600, 300]}, (600, 3, 300)),
        ({"engine.size": [20, 10], "form.plate_thickness": 4}, (500, 4, 250)),
        ({"engine.mask": {"kind": "ring", "radius": 12}}, (600, 3, 600)),
        ({"form.open": "wide.png"}, (2400, 2, 240)),
        ({"form.open": "wide.png", "engine.layers": 8, "placement.cell": 30}, (2400, 3, 240)),
    ],
)
def test_unset_sizes_follow_from_the_others_and_are_saved(tmp_path, monkeypatch, keys, size):
    monkeypatch.chdir(tmp_path)
    Image.linear_gradient("L").resize((200, 20)).save("wide.png")
    design = screen(keys)
    assert design.report.size == pytest.approx(size, rel=1e-3)
    assert design.report.notes == ()
    design.save("a.toml", "a.npz")
    (tmp_path / "wide.png").unlink()
    again = vl.build("a.toml")
    assert again.report.as_dict() == design.report.as_dict()


def test_a_saved_screen_can_be_resized(tmp_path):
    screen(SMALL).save(tmp_path / "a.toml")
    design = vl.build(vl.Recipe.load(tmp_path / "a.toml", {"form.size": [300, 400]}))
    assert design.stack.shape == (20, 1, 15)


def test_kerf_moves_each_cut_into_the_waste(tmp_path):
    keys = SMALL | {"drawing.kerf": 0.4}
    (edge, holes), (wider, narrower) = (cut(screen(one), tmp_path) for one in (SMALL, keys))
    assert wider.bounds == pytest.approx(np.add(edge.bounds, [-0.2, -0.2, 0.2, 0.2]))
    assert shapely.distance(shapely.boundary(holes), narrower) == pytest.approx(0.2, abs=0.01)
    assert not notes_on_outputs(recipe_of(keys), keys, ["a.dxf"])


@pytest.mark.parametrize("keys", [{}, ROW])
def test_a_cylinder_closes_and_its_cut_edges_meet(tmp_path, keys):
    keys = keys | {
        "placement": {"kind": "cylinder", "radius": 100, "cell": 20},
        "engine.layers": 16,
    }
    design = screen(keys | {"form.open": 0.4})
    edge, holes = cut(design, tmp_path)
    turn = 200 * np.pi
    assert edge.area == pytest.approx(turn * 320)
    joined = shapely.union_all([edge, shapely.affinity.translate(edge, turn)], grid_size=1e-4)
    assert joined.geom_type == "Polygon" and not joined.interiors
    mesh = assert_valid(design, tmp_path)
    assert len(mesh.vertices) - len(mesh.faces) // 2 == -2 * len(holes)  # a tube with these holes
    assert np.hypot(*mesh.vertices[:, :2].T) == pytest.approx(100, abs=1.3)
    assert check_solid.main([str(tmp_path / "a.stl")]) == 0


@pytest.mark.parametrize(
    "placement",
    [{"twist": 70, "taper": 0.7}, {"kind": "ring", "arc": 120, "radius": 900}],
)
def test_a_stretched_screen_is_valid_but_has_no_cut_file(tmp_path, placement):
    design = screen({"engine.size": [16, 24], "placement": placement | {"cell": 20}})
    assert_valid(design, tmp_path)
    assert design.report.as_dict()["screen"]["thinnest_web"] >= design.recipe.form.web
    with pytest.raises(vl.InputError, match="cannot be cut from one flat sheet"):
        design.save(tmp_path / "a.dxf")


def test_a_screen_that_bends_in_its_own_plane_has_no_triangle_turned_over():
    ring = {"kind": "ring", "arc": 90, "cell": [1.61, 27.5, 17.4], "taper": 0.67, "mirror": True}
    form = {"kind": "screen", "size": [60.8, 65.6], "open": 1, "smallest_hole": 1.09}
    engine = {"kind": "elementary", "rule": "84"}
    design = vl.build(vl.Recipe(engine=engine, form=form, placement=ring, random_seed=7))
    corners = design.solid.corners().astype(float)
    bottom = corners[(corners[..., 2] < 0.01).all(axis=1)]
    facing = np.cross(bottom[:, 1] - bottom[:, 0], bottom[:, 2] - bottom[:, 0])[:, 2]
    assert len(facing) and (facing < 0).all()


def test_a_thin_screen_follows_a_helix(tmp_path):
    turns = np.linspace(0, 2.08, 30)
    points = 390 * np.column_stack([np.cos(turns), np.sin(turns), 0.55 * turns])
    placement = {"kind": "curve", "points": points.tolist(), "cell": 18}
    keys = {"engine.size": [17, 22], "random_seed": 2, "placement": placement}
    form = {"form.plate_thickness": 2, "form.open": 0.3, "form.largest_hole": 19}
    assert_valid(screen(keys | form), tmp_path)


def test_a_small_window_stays_tied_to_the_plate(tmp_path):
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    mask = {"kind": "polygon", "points": (10 * square).tolist(), "others": [(square / 4).tolist()]}
    keys = {"engine.mask": mask, "seed.pattern": "o18bo!", "form.generation": 0}
    design = screen(keys)
    edge, holes = cut(design, tmp_path)
    assert thinnest(edge, holes) >= 3
    assert assert_valid(design, tmp_path) and design.report.pieces == 1


def test_a_stack_from_a_script_and_metrics():
    cells = np.random.default_rng(0).random((12, 1, 20)) < 0.5
    assert vl.build(recipe_of({}), stack=cells).report.size == pytest.approx((500, 3, 300))
    assert Metrics(recipe_of(SMALL | {"form.largest_hole": 25}))["largest_hole"] < 25


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"engine.kind": "constructor"}, "needs a flat or an elementary rule"),
        ({"engine.rule": "B2/S34H"}, "square grid"),
        ({"engine.density": 0.3}, "set form.open"),
        ({"engine.size": [9, 9]}, "form.size needs 32 × 24 cells"),
        ({"form.margin": 300}, "no opening fits"),
        ({"form.open": 0}, "no opening fits"),
        ({"form.largest_hole": 2}, "form.largest_hole must be at least"),
        ({"form.web": 0.01}, "must be at least"),
        ({"placement.kind": "ring"}, "cannot close into a ring"),
        ({"placement.cell": 0.1}, "cells in a screen"),
        ({"seed.pattern": "o!"}, "nothing is alive"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(vl.InputError, match=message):
        screen(SMALL | keys)


def surface_file(folder, shape, window=False):
    """Write a grid of quads through `shape`, which maps two shares to a point."""
    u, v = np.meshgrid(np.linspace(0, 1, 33), np.linspace(0, 1, 17))
    lines = [
        "v {} {} {}".format(*point) for point in np.dstack(shape(u, v)).reshape(-1, 3).round(4)
    ]
    for row, column in np.ndindex(16, 32):
        if not (window and 5 <= row < 10 and 8 <= column < 14):
            first = 33 * row + column + 1
            lines.append(f"f {first} {first + 1} {first + 34} {first + 33}")
    (folder / "surface.obj").write_text("\n".join(lines))
    return {"kind": "surface", "file": folder / "surface.obj", "cell": 25}


def saddle(u, v):
    return 800 * u, 500 * (u - 0.5) ** 2 - 300 * (v - 0.5) ** 2, 500 * v


def waisted_tube(u, v):
    radius = 150 + 150 * (v - 0.5) ** 2
    return radius * np.cos(2 * np.pi * u), radius * np.sin(2 * np.pi * u), 500 * v


@pytest.mark.parametrize(("shape", "keys"), [(saddle, {}), (waisted_tube, {}), (saddle, ROW)])
def test_it_follows_a_curved_surface_with_a_window(tmp_path, shape, keys):
    import trimesh
    from scipy.spatial import KDTree

    placement = surface_file(tmp_path, shape, window=True)
    design = screen(keys | {"placement": placement, "form.open": [0.2, 0.5]})
    mesh = assert_valid(design, tmp_path)
    assert design.report.pieces == 1 and design.report.notes == ()
    drawn = trimesh.load(placement["file"]).subdivide_to_size(3).vertices
    assert KDTree(drawn).query(mesh.corners().mean(axis=1))[0].max() < 4
    found = design.report.as_dict()["screen"]
    assert found["open_error"] < 0.07 and found["thinnest_web"] >= 3
    design.save(tmp_path / "a.toml")
    assert vl.build(tmp_path / "a.toml").report.as_dict() == design.report.as_dict()


def test_a_surface_has_enough_cells_for_a_photograph(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "photo.png")
    placement = surface_file(tmp_path, lambda u, v: (3000 * u, 0 * u, 900 * v)) | {"cell": None}
    stack = vl.grow(recipe_of({"placement": placement, "form.open": tmp_path / "photo.png"}))
    assert stack.shape == (45, 1, 150)


def test_a_flat_surface_is_one_cut_file_with_its_window(tmp_path):
    placement = surface_file(tmp_path, lambda u, v: (640 * u, 480 * u, 400 * v), window=True)
    edge, holes = cut(screen({"placement": placement | {"thickness": 2}}), tmp_path)
    assert edge.bounds == pytest.approx((0, 0, 800, 400), abs=0.5)
    assert holes[-1].bounds == pytest.approx((200, 125, 350, 250), abs=0.5)
    assert shapely.distance(holes[-1], holes[:-1]).min() > 18


def test_defaults_for_the_smallest_cells_are_still_lengths():
    form = screen({"units": "m", "placement.cell": 7e-7, "engine.size": [12, 12]}).recipe.form
    assert form.plate_thickness == form.web == form.smallest_hole == 1e-7


def test_a_screen_follows_a_curve_from_a_file(tmp_path):
    points = [[0, 0, 0], [0, 40, 240], [0, 0, 480]]
    (tmp_path / "a.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in points) + "l 1 2 3")
    keys = {"placement.kind": "curve", "placement.cell": 20, "engine.size": [12, 24]}
    drawn = screen(keys | {"placement.file": tmp_path / "a.obj"})
    typed = screen(keys | {"placement.points": points, "placement.corners": "tight"})
    assert drawn.report.triangles == typed.report.triangles
    assert drawn.report.size == pytest.approx(typed.report.size)


def test_a_size_that_a_curve_does_not_have_is_noted_and_may_leave_nothing():
    keys = SMALL | {"placement.kind": "curve", "placement.points": [[0, 0, 0], [0, 0, 1500]]}
    assert any("spreads the layers over 1,500 mm" in note for note in screen(keys).report.notes)
    with pytest.raises(vl.InputError, match="leaves nothing of this screen"):
        screen(keys | {"engine.mask": {"kind": "disc", "radius": 3}, "panels.size": [200, 200]})


def test_a_tube_that_deep_cells_widen_is_built_again_from_its_recipe():
    keys = {"form.size": [240, 200], "form.plate_thickness": 2, "placement.kind": "cylinder"}
    design = screen(keys | {"placement.cell": [20, 60, 20]})
    assert design.recipe.placement.radius > 240 / (2 * np.pi) + 10
    assert vl.build(design.recipe).report.size == design.report.size


def test_an_invalid_plate_is_blamed_on_its_size_only_if_that_is_extreme(monkeypatch):
    invalid = SimpleNamespace(valid=False)
    monkeypatch.setattr("voxelife.forms.screen.form.inspect_solid", lambda mesh: invalid)
    keys = {"placement.kind": "cylinder", "placement.cell": 20, "engine.size": [12, 8]}
    with pytest.raises(vl.InputError, match="would pass through itself"):
        screen(keys)
    monkeypatch.setattr("voxelife.forms.screen.form.SAFE_DETAIL", 100)
    with pytest.raises(vl.InputError, match="too large for its finest lengths"):
        screen(keys)
