"""The surface placement, judged against the formulas that its inputs were made from."""

import re
from pathlib import Path

import numpy as np
import pytest
import rhino3dm
import shapely
import trimesh
from PIL import Image
from scipy.spatial import KDTree

import check_solid
import voxelife as vl
from rhino_solids import polysurface
from solids import centres, reloaded, winding

TURN = 2 * np.pi
LINES = {"form": "truss", "form.solid": False}
FULL = LINES | {"engine.density": 1, "placement.rows": 1}
SHAPES = {
    "wall": lambda u, v: (12 * u, 0, 6 * v),
    "wave": lambda u, v: (12 * u, 0.9 * np.sin(TURN * u) * np.cos(2 * v), 6 * v),
    "gable": lambda u, v: (12 * u, np.sin(3 * u), v * (4 + 3 * np.sin(3 * u))),
    "fold": lambda u, v: (
        12 * u.clip(0, 1 / 3) + 12 * (u - 2 / 3).clip(0),
        12 * (u - 1 / 3).clip(0, 1 / 3),
        4 * v,
    ),
    "roof": lambda u, v: (8 * u - 3 * v, 6 * u + 4 * v, 3),
    "vault": lambda u, v: (12 * u, -3 * np.cos(np.pi * v), 3 * np.sin(np.pi * v)),
    "tube": lambda u, v: revolved(u, 2, 6 * v),
    "pipe": lambda u, v: revolved(u, 2, 6 * v)[::-1],
    "cone": lambda u, v: revolved(u, 3 - 1.5 * v, 5 * v),
    "dome": lambda u, v: revolved(u, 5 * np.cos(v * TURN / 4), 5 * np.sin(v * TURN / 4)),
}


def revolved(turns, radius, height):
    return radius * np.cos(TURN * turns), radius * np.sin(TURN * turns), height


def window(u, v):
    return (abs(u - 1 / 3) < 1 / 12) & (abs(v - 0.5) < 0.25)


def triangles(shape, steps=(36, 12), hole=None):
    """Loose triangles in any order, a third of them flipped."""
    u, v = np.meshgrid(*(np.linspace(0, 1, count + 1) for count in steps))
    points = np.dstack(np.broadcast_arrays(*SHAPES.get(shape, shape)(u, v))).astype(float)
    quads = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2)
    if hole:
        quads = quads[~hole(u[1:, 1:] - 0.5 / steps[0], v[1:, 1:] - 0.5 / steps[1])]
    corners = quads.reshape(-1, 4, 3)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    corners = np.random.default_rng(0).permutation(corners)
    corners[::3] = corners[::3, ::-1].copy()
    return corners


def written(corners, name="surface.ply"):
    faces = np.arange(3 * len(corners)).reshape(-1, 3)
    trimesh.Trimesh(corners.reshape(-1, 3), faces, process=False).export(name)
    return name


def build(source, keys=FULL, cell=0.4, **more):
    file = source if isinstance(source, str) else written(source)
    placement = {"units": "m", "placement": "surface", "placement.file": file}
    return vl.build(vl.Recipe.load(None, placement | {"placement.cell": cell} | keys), **more)


def fit(design):
    return design.report.as_dict()["surface"]


def spacings(design):
    """The lengths of the bars along the grid, away from the edges, and the stretch they show."""
    stack, points = design.transform.stack, design.transform.to_world(design.transform.stack.cells)
    lengths = []
    for step in (0, 0, 1), (1, 0, 0):
        other = stack.neighbours(step)
        lengths += [np.linalg.norm(points[other >= 0] - points[other[other >= 0]], axis=1)]
    return np.concatenate(lengths)


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("shape", "steps", "kind", "most"),
    [
        ("wall", (1, 1), "sheet", 1.001),
        ("roof", (1, 1), "sheet", 1.001),
        ("fold", (3, 1), "sheet", 1.42),
        ("wave", (36, 12), "sheet", 1.1),
        ("wave", (130, 95), "sheet", 1.1),
        ("vault", (1, 24), "sheet", 1.02),
        ("dome", (36, 12), "sheet", 1.5),
        ("tube", (36, 1), "tube", 1.02),
        ("pipe", (36, 1), "tube", 1.02),
        ("tube", (130, 95), "tube", 1.02),
        ("cone", (36, 1), "tube", 1.5),
    ],
)
def test_cells_cover_the_surface_near_their_size(shape, steps, kind, most):
    corners = triangles(shape, steps)
    design = build(corners)
    ratios = spacings(design) / 0.4
    measured = max(ratios.max(), 1 / ratios.min())
    assert fit(design)["kind"] == kind and fit(design)["stretch"] < most
    assert measured == pytest.approx(fit(design)["stretch"], rel=0.12)
    points = centres(design)
    some = points[:: len(points) // 12]
    gaps = [
        np.linalg.norm(
            trimesh.triangles.closest_point(corners, np.tile(p, (len(corners), 1))) - p, axis=1
        ).min()
        for p in some
    ]
    assert np.nanmax(gaps) < (0.1 if shape == "fold" else 0.02)
    ends = [points.min(axis=0), points.max(axis=0)]
    assert np.allclose(ends, [corners.min(axis=(0, 1)), corners.max(axis=(0, 1))], atol=0.1)


@pytest.mark.parametrize("shape", ["wave", "gable", "cone"])
def test_layers_are_level_and_run_upward(shape):
    transform = build(triangles(shape, hole=window)).transform
    heights, layers = transform.to_world(transform.stack.cells)[:, 2], transform.stack.cells[:, 0]
    levels = [heights[layers == layer] for layer in np.unique(layers)]
    assert max(map(np.ptp, levels)) < 0.02
    assert (np.diff([level.mean() for level in levels]) > 0.2).all()
    assert np.allclose(
        transform.layers_at(transform.to_world(transform.stack.cells)), layers, atol=0.01
    )


@pytest.mark.parametrize("shape", ["wall", "tube"])
def test_a_window_is_no_end_of_a_tube_and_is_in_the_outline(shape):
    design = build(triangles(shape, hole=window))
    transform = design.transform
    assert fit(design)["kind"] == {"wall": "sheet", "tube": "tube"}[shape]
    assert transform.stack.wrap_axis == {"wall": None, "tube": 2}[shape]
    hole = shapely.get_coordinates(transform.outline.interiors[0])
    points = transform.to_world(np.c_[hole[:, 1], np.zeros(len(hole)), hole[:, 0]])
    corners = [SHAPES[shape](u, v) for u in (3 / 12, 5 / 12) for v in (0.25, 0.75)]
    assert all(np.linalg.norm(points - corner, axis=1).min() < 0.01 for corner in corners)


def test_a_nurbs_with_uneven_parameters_gives_even_cells():
    surface = rhino3dm.NurbsSurface.Create(3, False, 4, 4, 4, 4)
    surface.KnotsU.CreateUniformKnots(1)
    surface.KnotsV.CreateUniformKnots(1)
    for i, j in np.ndindex(4, 4):
        x, z = (0, 200, 500, 8000)[i], (0, 3500, 3800, 4000)[j]
        surface.Points[i, j] = rhino3dm.Point4d(x, 900 * (i == 2), z, 1)
    model = rhino3dm.File3dm()
    model.Settings.ModelUnitSystem = rhino3dm.UnitSystem.Millimeters
    model.Objects.AddSurface(surface)
    model.Write("wall.3dm", 7)
    design = build("wall.3dm")
    assert np.allclose(spacings(design), 0.4, rtol=0.05)
    assert design.report.size[::2] == pytest.approx((8, 4), abs=0.01)


def trimmed_barrel():
    """A face on a cylinder of radius 5, with a raked top and a round window, and no render mesh."""

    def edge(angles, heights):
        points = zip(5 * np.sin(angles), -5 * np.cos(angles), heights, strict=True)
        points = [rhino3dm.Point3d(*point) for point in points]
        return rhino3dm.NurbsCurve.Create(False, 1, points)

    along, turn = np.linspace(-0.6, 0.6, 200), np.linspace(0, TURN, 200) % TURN
    curves = [
        edge(along, 0 * along),
        edge(np.full(2, 0.6), [0, 4.6]),
        edge(along[::-1], 4 + along[::-1]),
        edge(np.full(2, -0.6), [3.4, 0]),
        edge(0.16 * np.sin(turn), 2 + 0.8 * np.cos(turn)),
    ]
    vertices = [(at.X, at.Y, at.Z) for at in (curve.PointAtStart for curve in curves)]
    edges = list(zip(curves, range(5), [1, 2, 3, 0, 4], strict=True))
    whole = rhino3dm.Cylinder(rhino3dm.Circle(5), 6).ToNurbsSurface()
    loops = [[(n, False) for n in range(4)], [(4, False)]]
    model = rhino3dm.File3dm()
    model.Settings.ModelUnitSystem = rhino3dm.UnitSystem.Meters
    model.Objects.AddBrep(polysurface(vertices, edges, [(whole, False, loops)]))
    model.Write("barrel.3dm", 7)
    return "barrel.3dm"


def test_a_trimmed_curved_face_unrolls_to_its_true_outline():
    import ezdxf

    build(trimmed_barrel(), {"form": "screen"}, cell=0.2).save("cut.dxf")
    lines = ezdxf.readfile("cut.dxf").modelspace().query('*[layer=="cut"]')
    *_, hole, edge = (shapely.Polygon(line.get_points("xy")) for line in lines)
    assert edge.hausdorff_distance(shapely.Polygon([(0, 0), (6, 0), (6, 4.6), (0, 3.4)])) < 0.003
    assert hole.hausdorff_distance(shapely.Point(3, 2).buffer(0.8, 64)) < 0.003


def test_faces_that_are_meshed_apart_are_joined():
    left = triangles(lambda u, v: (6 * u, 0, 6 * v), (2, 3))
    right = triangles(lambda u, v: (6.002 + 6 * u, 2 * u, 6 * v), (3, 7))
    design = build(np.vstack([left, right]))
    assert design.report.size == pytest.approx((12, 2, 6), abs=0.02)
    assert not design.transform.outline.interiors


def test_thin_mullions_and_slits_are_kept():
    windows = [shapely.box(1 + 1.23 * n, 1, 2.2 + 1.23 * n, 3) for n in range(3)]
    wall = shapely.box(0, 0, 30, 5) - shapely.union_all([*windows, shapely.box(9, 1, 9.03, 4)])
    parts = shapely.orient_polygons(shapely.constrained_delaunay_triangles(wall))
    corners = shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3]
    assert len(build(np.insert(corners, 1, 0, axis=2), cell=1).transform.outline.interiors) == 4


def test_a_thin_plate_may_stand_far_out_on_its_site():
    keys = {"form": "screen", "form.plate_thickness": 0.0008}
    design = build(triangles("wave") + np.array([120, 300, 3]), keys)
    assert design.report.notes == ("coordinates are relative to 126, 300, 6",)
    bounds = design.model.bounds() + design.model.origin
    assert np.allclose(bounds[:, ::2], [[120, 3], [132, 9]], atol=0.01)


@pytest.mark.parametrize("heading", [0, 90, 165, -120])
def test_a_walls_front_is_the_side_that_was_drawn_and_the_camera_faces_it(heading):
    turn = trimesh.transformations.rotation_matrix(np.radians(heading), [0, 0, 1])[:3, :3]
    design = build(triangles("wall", (4, 4)) @ turn.T, cell=1)
    assert np.allclose(design.transform.grid.normals(np.ones((1, 2))), -turn[:, 1], atol=1e-3)
    assert design.model.view.azimuth == heading - 30


def test_survey_coordinates_are_kept():
    far = np.array([512_345, 5_412_345, 80])
    design = build(written(triangles("roof", (2, 2)) + far, "roof.obj"))
    low = (centres(design) + design.model.origin).min(axis=0)
    assert np.allclose(low - far, [-3, 0, 3], atol=1e-3)


FORMS = ["smooth", "blocks", "octahedra", "cage", "sinews", "modules", "path", "truss"]


@pytest.mark.parametrize(("form", "shape"), list(zip(FORMS, ["tube", "gable"] * 4, strict=True)))
def test_every_form_is_a_valid_solid(form, shape):
    keys = {"form": form, "placement.rows": 1 if form == "truss" else 2}
    design = build(triangles(shape, hole=window), keys, cell=0.6)
    design.save("solid.stl")
    verdict = check_solid.judge(check_solid.read_triangles(Path("solid.stl")))
    assert verdict.valid and verdict.bodies == design.report.pieces
    assert form in ("modules", "path") or verdict.bodies == 1


@pytest.mark.parametrize("shape", ["dome", "tube"])
def test_the_default_truss_is_a_gridshell_with_openings_and_no_crossing(shape):
    design = build(triangles(shape), LINES, cell=0.6)
    nodes, bars, grid = design.truss.nodes, design.truss.bars, design.recipe.placement.grid
    radii = np.linalg.norm(nodes[:, : 3 if shape == "dome" else 2], axis=1)
    assert radii == pytest.approx(5 if shape == "dome" else 2, abs=0.06)
    assert 0.6 < len(nodes) / grid.sites.sum() < 0.9
    assert not KDTree(nodes[bars].mean(axis=1)).query_pairs(0.08)
    assert design.report.pieces == 1 and len(bars) > 2 * len(nodes)
    assert np.array_equal(vl.build(design.recipe).truss.bars, bars)


def test_a_truss_with_a_thickness_keeps_its_rows():
    design = build(triangles("wall"), LINES | {"placement.thickness": 2}, cell=1)
    assert np.ptp(design.truss.nodes[:, 1]) == pytest.approx(1, abs=0.01)


def test_the_border_of_a_cage_follows_a_sloping_edge():
    corners = triangles(lambda u, v: (12 * u, 0, v * (4 + 4 * u)))
    design = build(corners, {"form": "cage", "engine.density": 1, "placement.rows": 2}, cell=0.5)
    mesh = next(design.model.meshes())
    x, _, z = mesh.vertices.T
    below = 4 + x / 3 - z
    assert below.min() > -0.01 and (below < 0.01).sum() >= 3 * 24
    assert np.ptp(mesh.vertices[mesh.polygons], axis=1).max() < 1  # the rest has not moved


def test_the_least_recipe_covers_a_wall_with_no_tear_and_exact_edges():
    from scipy.ndimage import label

    file = written(triangles("wall", hole=window))
    design = vl.build(vl.Recipe(units="m", placement=vl.Surface(file=file), form={"detail": 1}))
    mesh = next(design.model.meshes())
    assert design.report.pieces == 1 and not design.report.notes
    assert np.allclose(mesh.bounds()[:, ::2], [[0, 0], [12, 6]], atol=1e-3)
    x, _, z = mesh.vertices.T
    assert not ((abs(x - 4) < 0.999) & (abs(z - 3) < 1.499)).any()
    assert winding(mesh, np.array([[2.99, 0, 3], [3.01, 0, 3]])).tolist() == [1, 0]
    holes = np.bincount(label(~design.transform.stack.state.any(axis=1))[0].ravel())[1:]
    assert np.sort(holes)[-2] < 0.02 * 4000  # the largest is the window


def test_the_border_of_a_finely_divided_curve_is_exact():
    corners = triangles(lambda u, v: (30 * u, np.sin(20 * u + v), v), (200, 4))
    design = build(corners, {"form.detail": 1, "placement.rows": 1}, cell=0.1)
    assert design.report.pieces == 1 and not design.report.notes


def test_a_rule_runs_on_across_the_seam_of_a_tube():
    design = build(triangles("tube"), LINES | {"engine.rule": 30, "placement.border": False})
    rows = design.stack.state[:, 0].astype(bool)
    assert rows.shape == (15, 31)
    left, right = np.roll(rows, 1, axis=1), np.roll(rows, -1, axis=1)
    assert np.array_equal(rows[1:], (left ^ (rows | right))[:-1])


def test_plain_growth_stays_out_of_a_window():
    keys = LINES | {"engine.rule": "B1/S012345678", "engine.density": "none"}
    design = build(triangles("wall", hole=window), keys, cell=0.5)
    seen = design.stack.state.any(axis=1)
    assert (
        seen[0, :12].any()
        and seen[0, 12:].any()
        and not seen[3:9, 6:10].any()
        and seen[2, 6:10].any()
    )
    assert not any("no effect" in note for note in design.report.notes)


@pytest.mark.parametrize(
    "engine", [{"engine": "life3d"}, {"engine.look": "lace"}, {"engine.rule": "B2/S34H"}]
)
def test_other_engines_and_looks_cover_a_tube(engine):
    design = build(triangles("tube"), LINES | engine | {"placement.border": False}, cell=0.3)
    x, y, z = centres(design).T
    assert np.histogram2d(np.arctan2(y, x), z, (4, 2))[0].min() > 10


def test_a_given_stack_is_cut_to_the_outline():
    design = build(triangles("wall", hole=window), LINES, 0.5, stack=np.ones((20, 2, 40), int))
    assert design.report.cells == 2 * (24 * 12 - 4 * 6)
    assert any("keeps only 528 of the 1,600 cells" in note for note in design.report.notes)


def shown(shape, field, keys=None):
    """Each cell's point, and the field there as the radius of its bars."""
    from voxelife.geometry.fields.field import sample
    from voxelife.geometry.fields.scene import Scene

    design = build(triangles(shape), FULL | {"colour.field": field} | (keys or {}))
    scene = Scene(design.transform, "m", design.recipe.surroundings)
    return scene.points.T, sample(design.recipe.colour.field, scene, "field").values


@pytest.mark.parametrize(
    ("shape", "flip", "is_white"),
    [
        ("wave", False, lambda x, y, z: (x < 6) & (z > 3)),
        ("wave", True, lambda x, y, z: (x > 6) & (z > 3)),
        ("tube", False, lambda x, y, z: (x < 0) & (z > 3)),
        ("dome", False, lambda x, y, z: (x < 0) & (y > 0)),
    ],
)
def test_an_image_is_upright_and_not_mirrored(shape, flip, is_white):
    Image.fromarray(np.kron([[255, 0], [0, 0]], np.ones((50, 50))).astype("u1")).save("corner.png")
    field = {"kind": "image", "file": "corner.png", "values": [0, 1]}
    points, values = shown(shape, field, {"placement.flip": flip})
    assert np.mean((values > 0.5) == is_white(*points)) > 0.94


def test_the_sun_falls_on_the_front_and_the_surface_shades_itself():
    sun = {"kind": "sun", "values": [0, 1]}
    (_, y, _), values = shown("tube", sun)
    assert values[y < -1.8].min() > 0.85 and values[y > 1.8].max() < 0.15
    # The third facet faces south too, but the second hides it in the afternoon.
    (x, y, z), values = shown("fold", sun)
    assert (
        values[(y < 0.01) & (x < 3)].min() > 0.9 > 0.7 > values[(y > 3.9) & (x < 5) & (z < 1)].max()
    )


@pytest.mark.parametrize(
    ("shape", "is_foot"),
    [
        ("vault", lambda x, y, z: z < 0.01),
        ("dome", lambda x, y, z: z < 0.01),
        ("gable", lambda x, y, z: z < 0.01),
        (
            lambda u, v: (8 * u, 6 * v, 3 + u),
            lambda x, y, z: np.maximum(abs(x - 4) / 4, abs(y - 3) / 3) > 0.999,
        ),
        (lambda u, v: (8 * u, 8 * v, 6 * (u - u * u + v - v * v)), lambda x, y, z: z < 0.01),
    ],
)
def test_a_gridshell_stands_on_the_edges_that_touch_the_ground(shape, is_foot):
    design = build(triangles(shape), FULL, cell=0.7)
    truss = design.truss
    assert np.array_equal(truss.ends > 0, is_foot(*truss.nodes.T)) and (truss.ends > 0).sum() >= 4


@pytest.mark.parametrize("keys", [{}, {"engine.rule": 90}, {"seed.pattern": "acorn"}])
def test_a_saved_recipe_needs_no_file_and_takes_another_cell(keys):
    design = build(triangles("wave", hole=window), LINES | keys)
    finer = build("surface.ply", LINES | keys, cell=0.3)
    design.save("saved.toml")
    Path("surface.ply").unlink()
    assert Path("saved.toml").stat().st_size < 60_000
    again, edited = (
        vl.build("saved.toml"),
        vl.build(vl.Recipe.load("saved.toml", {"placement.cell": 0.3})),
    )
    assert np.array_equal(centres(again), centres(design))
    assert np.array_equal(centres(edited), centres(finer))
    assert {*again.report.notes} <= {*design.report.notes}


def twisted_band(u, v):
    return revolved(u, 4 + (v - 0.5) * np.cos(np.pi * u), (v - 0.5) * np.sin(np.pi * u))


def torus(u, v):
    return revolved(u, 4 + np.cos(TURN * v), np.sin(TURN * v))


@pytest.mark.parametrize("rows", [2, 3, 6])
def test_the_leaning_rows_of_a_hexagonal_rule_stay_on_the_surface(rows):
    keys = {"form": "blocks", "engine.rule": "B2/S34H", "placement.rows": rows}
    x, _, z = centres(build(triangles("wall", (12, 4), window), keys, cell=1)).T
    assert x.min() > 0 and x.max() < 12 and not window(x / 12, z / 6).any()


def hairpin(u, v):
    angle = (9 * u - 4.5).clip(-np.pi / 2, np.pi / 2)
    return (
        2 * np.cos(angle) - 3 * np.abs(9 * u - 4.5 - angle),
        np.sin(angle) * 2 - 0.66 * (9 * u - 4.5 - angle),
        3 * v,
    )


WALL = triangles("wall", (2, 2))


@pytest.mark.parametrize(
    ("corners", "keys", "words"),
    [
        (trimesh.creation.box([5, 1, 3]).triangles, {}, "closed solid.*engine.envelope"),
        (np.vstack([WALL, WALL + 20]), {}, "2 separate surfaces.*join them"),
        (np.vstack([WALL, [[(6, 0, 0), (6, 0, 3), (6, 2, 0)]]]), {}, r"branches at \(6, 0, 1.5\)"),
        (triangles(twisted_band, (36, 2)), {}, "only one side"),
        (triangles(torus, hole=window), {}, "has a handle"),
        (triangles(lambda u, v: revolved(u, (9 * v).clip(0, 1), 12 * v)), {}, "too deeply curved"),
        (triangles(lambda u, v: revolved(1.6 * u, 5 + v, 5 * u)), {}, "overlaps itself"),
        (triangles("wall", hole=window), {"placement.rings": True}, "rings = true; leave that"),
        (triangles("tube"), {"placement.thickness": 4.5}, r"bends too tightly at \("),
        (triangles(hairpin), {"placement.thickness": 0.8}, r"so near itself at \(-"),
        (WALL, {"placement.cell": 50}, "too large for a surface.*file_units"),
        (WALL, {"placement.cell": [1, 1, 50]}, "1 across and 50 up are too large"),
        (WALL, {"placement.height": 5}, "leave placement.height out"),
        (WALL, {"engine": "sproutlife"}, "cannot grow on a surface"),
        (WALL, {"engine": "constructor"}, "cannot grow on a surface"),
        (WALL, {"engine.mask": "disc"}, "leave engine.mask out"),
        (WALL, {"engine.rule": 30, "placement.rows": 2}, "one row"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cure(corners, keys, words):
    with pytest.raises(vl.InputError, match=words) as error:
        build(corners, LINES | keys)
    assert "\n" not in str(error.value)


def test_the_tight_bend_is_named():
    def neck(u, v):
        return revolved(u, 2 - 1.3 * np.exp(-30 * (v - 0.7) ** 2), 10 * v)

    with pytest.raises(vl.InputError, match="too tightly") as error:
        build(triangles(neck, (36, 40)), LINES | {"placement.thickness": 1.5}, cell=0.2)
    place = [float(x) for x in re.search(r"\((.*?)\)", str(error.value))[1].split(",")]
    assert abs(place[2] - 7) < 0.5


def test_a_board_of_ones_own_gets_a_note_and_damage_an_error():
    assert "engine.layers has no effect" in str(build(WALL, FULL | {"engine.layers": 7}).report)
    with pytest.raises(vl.InputError, match="flattened is damaged"):
        vl.build(vl.Recipe(placement=vl.Surface(flattened="AAAA")))


def test_an_open_envelope_points_to_this_placement():
    with pytest.raises(vl.InputError, match=r"placement\.kind = surface"):
        vl.build(vl.Recipe(engine={"envelope": written(triangles("wave"))}))


def dome_with_oculus(u, v):
    return revolved(u, 6 * np.cos(1.23 * v), 6 * np.sin(1.23 * v))  # its radius is 2


def test_stiffening_keeps_to_the_surface_and_out_of_its_windows():
    keys = LINES | {"placement.rows": 1, "engine.density": 0.7, "structure.stiffen": True}
    keys |= {"structure.untangle": True, "structure.min_angle": 25}
    design = build(triangles(dome_with_oculus, (48, 16)), keys, cell=0.9)
    bars = design.model.tables["bars"]()
    ends = [np.column_stack([bars[axis + end] for axis in "xyz"]) for end in "12"]
    points = np.linspace(*ends, 9).reshape(-1, 3)
    assert design.report.facts["bars_added"] > 0
    assert np.linalg.norm(points, axis=1).min() > 6 - 0.5
    assert np.hypot(*points[:, :2].T).min() > 2 - 0.35


@pytest.mark.parametrize("rings", [True, False])
def test_a_dome_with_an_oculus_grows_in_rings_if_asked(rings):
    design = build(triangles(dome_with_oculus), FULL | {"placement.rings": rings}, cell=0.6)
    layers, heights = design.transform.stack.cells[:, 0], design.transform.nodes()[:, 2]
    assert (max(np.ptp(heights[layers == z]) for z in set(layers)) < 0.05) == rings
    assert design.report.as_dict()["surface"]["stretch_at"][2] > -0.01
    assert vl.build(design.recipe).report.size == design.report.size
    assert not any("no effect" in text for text in design.report.notes)


@pytest.mark.parametrize("radius", [4.5, 6])
def test_a_wide_window_in_a_dome_with_an_oculus_stays_open(radius):
    def dome(u, v):
        return revolved(u, radius - 3.5 * v**2, 4 * v)

    def wide(u, v):
        return np.isin(13 * np.floor(6 * v) + np.floor(12 * u), (30, 31, 32, 43, 44, 45))

    nodes = build(triangles(dome, (12, 6), wide), LINES, cell=0.5).transform.nodes()
    around, up = np.arctan2(nodes[:, 1], nodes[:, 0]) / TURN % 1, nodes[:, 2] / 4
    is_level_with_it = abs(up - 0.5) < 0.08
    assert not (is_level_with_it & (abs(around - 0.46) < 0.08)).any()
    assert (is_level_with_it & (around > 0.7)).any()


def test_rings_need_two_edges():
    with pytest.raises(vl.InputError, match="needs two edges"):
        build(triangles("wall"), FULL | {"placement.rings": True})


@pytest.mark.parametrize(("pattern", "is_bare"), [("diehard", False), ("o$bo$2bo$3bo!", True)])
def test_a_pattern_that_dies_on_the_surface_gets_a_note(pattern, is_bare):
    design = build(triangles("wall"), LINES | {"seed.pattern": pattern, "placement.rows": 8})
    assert any("the rest is bare" in text for text in design.report.notes) == is_bare


@pytest.mark.parametrize("shape", ["wave", "vault", "dome"])
@pytest.mark.parametrize("stretch", [True, False])
@pytest.mark.parametrize("rule", ["B3/S23", "B2/S34H"])
def test_modules_do_not_overlap_in_bent_and_sheared_cells(shape, stretch, rule):
    keys = {"form": "modules", "form.stretch": stretch, "form.gap": 0.002, "engine.density": 1}
    design = build(triangles(shape), keys | {"placement.rows": 2, "engine.rule": rule}, cell=0.8)
    assert reloaded(design, Path("a.stl"))[1].valid
