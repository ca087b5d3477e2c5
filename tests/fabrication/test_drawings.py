"""Elevations, axons and cuts, judged from the files: by rays, and on solids with known drawings."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import dxfgrabber
import numpy as np
import pytest
import shapely
import svgelements
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

import voxelife as vl
from soak.judge import read_corners
from voxelife.fabrication.drawings import strokes
from voxelife.geometry.meshes.booleans import as_mesh
from voxelife_exporters.model import MILLIMETRES, Model, ModelLayer
from voxelife_exporters.model.drawing import Drawing, DrawingLayer, Sheet

LINES = ("profile", "contours", "creases")


@cache
def design(**keys):
    keys = {name.replace("__", "."): value for name, value in keys.items()}
    return vl.build(vl.Recipe.load(None, {"engine.layers": 8, "form.kind": "blocks"} | keys))


def box(size, at=(0, 0, 0)):
    return Manifold.cube(size).translate(at)


def of_solids(*solids, units="mm", faceted=True, walls=0, **keys):
    """A design with a layer for each solid. Only the first has `walls`."""
    meshes = [replace(as_mesh(solid), faceted=faceted) for solid in solids]
    layers = [ModelLayer(f"s{n}", (0, 0, 255), x, 0 if n else walls) for n, x in enumerate(meshes)]
    model = Model(tuple(layers), units, title=keys.get("title", ""))
    return replace(design(), model=replace(model, drawings=vl.Drawings(**keys).of(model, 1)))


def drawn(built, path):
    """The lines of each layer of a DXF file."""
    built.save(path)
    layers = dict.fromkeys((*LINES, "cut", "cut_away"), ())
    for x in dxfgrabber.readfile(path).entities:
        if x.dxftype in ("LINE", "LWPOLYLINE"):
            points = [x.start, x.end] if x.dxftype == "LINE" else x.points + x.points[: x.is_closed]
            layers[x.layer] = (*layers.get(x.layer, ()), np.array(points)[:, :2])
    return {name: shapely.MultiLineString(lines) for name, lines in layers.items()}


def assert_same(lines, *expected):
    expected = shapely.MultiLineString(expected)
    assert shapely.hausdorff_distance(lines, expected, 0.1) < 0.03
    assert lines.length == pytest.approx(expected.length, abs=0.1)  # so nothing is drawn twice


def test_a_box_in_front_of_another_hides_exactly_its_own_outline(tmp_path):
    built = of_solids(box((60, 10, 60), (-60, 0, 0)), box((80, 10, 100), (-20, 30, 0)))
    found = drawn(built, tmp_path / "a.elevation.dxf")
    outline = [(-60, 0), (60, 0), (60, 100), (-20, 100), (-20, 60), (-60, 60), (-60, 0)]
    assert_same(found["profile"], outline)
    assert (
        shapely.hausdorff_distance(
            found["contours"], shapely.LineString([(-20, 60), (0, 60), (0, 0)])
        )
        < 0.03
    )
    assert len(found["contours"].geoms) == 1 and found["creases"].is_empty
    assert_same(found["ground"], [(-70, 0), (70, 0)])


def test_an_edge_ends_where_it_goes_behind_a_face(tmp_path):
    wall, post = box((120, 5, 100), (-60, 50, 0)), box((7.3, 5, 80), (0, 0, 10))
    rail = box((100, 5, 10), (-50, 25, 40))
    found = drawn(of_solids(wall, post, rail), tmp_path / "a.elevation.dxf")
    assert_same(
        found["contours"],
        [(0, 10), (7.3, 10), (7.3, 90), (0, 90), (0, 10)],
        [(0, 40), (-50, 40), (-50, 50), (0, 50)],
        [(7.3, 40), (50, 40), (50, 50), (7.3, 50)],
    )


def test_an_isometric_cube_is_a_hexagon_with_three_creases(tmp_path):
    cube = box((100, 100, 100), (-50, -50, -50)).refine(4)  # its flat faces have many edges
    built = of_solids(cube, azimuth=45, tilt=np.degrees(np.arctan(0.5**0.5)))
    found, turns = drawn(built, tmp_path / "a.axon.dxf"), np.radians(np.arange(30, 391, 60))
    corners = np.column_stack([np.cos(turns), np.sin(turns)]) * 100 * (2 / 3) ** 0.5
    assert_same(found["profile"], corners)
    assert_same(found["creases"], *([(0, 0), corner] for corner in corners[:6:2]))
    assert found["contours"].is_empty and shapely.count_coordinates(found["profile"]) == 7


def test_a_ball_in_front_of_a_wall_is_one_smooth_circle(tmp_path):
    ball = Manifold.sphere(40, 96).rotate((17, 31, 5))
    built = of_solids(ball, box((120, 5, 120), (-60, 60, -60)), faceted=False)
    found = drawn(built, tmp_path / "a.elevation.dxf")
    (circle,) = found["contours"].geoms
    assert circle.is_ring and found["creases"].is_empty
    assert np.hypot(*circle.xy) == pytest.approx(40, abs=0.1)
    assert circle.length == pytest.approx(2 * np.pi * 40, rel=0.002)


def test_solids_that_touch_have_one_profile_and_one_light_joint(tmp_path):
    built = of_solids(box((50, 50, 100), (-50, 0, 0)), box((50, 50, 100)))
    found = drawn(built, tmp_path / "a.elevation.dxf")
    assert_same(found["creases"], [(0, 0), (0, 100)])
    assert found["profile"].length == pytest.approx(400, abs=0.01) and found["contours"].is_empty


class Rays:
    """Rays along the line of sight into an STL file, with none of voxelife's geometry."""

    def __init__(self, path, azimuth, tilt):
        corners = read_corners(path).astype(float)
        turn = Rotation.from_euler("zx", [-azimuth, tilt - 90], degrees=True).as_matrix()
        middle = (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2
        corners = corners @ turn.T - [(turn @ middle)[0], 0, 0]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        kept = np.abs(normals[:, 2]) > 1e-9
        self.corners = corners[kept]
        self.normals = normals[kept] / np.linalg.norm(normals[kept], axis=1)[:, None]
        self.tree = shapely.STRtree(shapely.polygons(self.corners[..., :2]))

    def hits(self, points):
        """The depth and the normal of the first face that each ray meets."""
        ray, face = self.tree.query(shapely.points(points), "intersects")
        normal, corner = self.normals[face], self.corners[face, 0]
        z = corner[:, 2] - ((points[ray] - corner[:, :2]) * normal[:, :2]).sum(1) / normal[:, 2]
        depths, normals = np.full(len(points), -1e6), np.zeros((len(points), 3))
        np.maximum.at(depths, ray, z)
        normals[ray[z == depths[ray]]] = normal[z == depths[ray]]
        return depths, normals

    def breaks(self, one, other, jump, degrees):
        """Whether the visible surface steps or turns between each pair of points."""
        (a, m), (b, n) = self.hits(one), self.hits(other)
        return (np.abs(a - b) > jump) | ((m * n).sum(1) < np.cos(np.radians(degrees))) & (a > -1e6)


@pytest.mark.parametrize(("azimuth", "tilt"), [(-30, 30), (113, -20)])
@pytest.mark.parametrize("form", ["blocks", "smooth", "truss", "modules", "octahedra"])
def test_lines_are_where_rays_find_edges_and_nowhere_else(tmp_path, form, azimuth, tilt):
    keys = {"drawing__azimuth": azimuth, "drawing__tilt": tilt, "drawing__scale": 1}
    built = design(form__kind=form, placement__cell=12, **keys)
    built.save(tmp_path / "a.stl")
    rays, found = Rays(tmp_path / "a.stl", azimuth, tilt), drawn(built, tmp_path / "a.axon.dxf")
    lines = np.array([line for name in LINES for line in found[name].geoms])
    random = np.random.default_rng(0)
    chosen = random.choice(lines, 1500, p=shapely.length(lines) / shapely.length(lines).sum())
    along = random.random(1500) * shapely.length(chosen)
    a, b = (
        shapely.get_coordinates(shapely.line_interpolate_point(chosen, along + d))
        for d in (0, 0.01)
    )
    across = (b - a)[:, ::-1] * [15, -15]
    assert rays.breaks(a - across, a + across, 1, 20).mean() > 0.98

    starts = random.uniform(*np.reshape(found["profile"].bounds, (2, 2)), (10_000, 2))
    ends = starts + random.choice([-0.2, 0.2], starts.shape)
    steps = starts[rays.breaks(starts, ends, 5, 180 if form in ("smooth", "truss") else 50)]
    assert len(steps) > 75
    near, _ = shapely.STRtree(lines).query(shapely.points(steps), "dwithin", 0.5)
    assert len(set(near)) > 0.98 * len(steps)


def test_the_default_design_is_a_small_file_of_long_strokes(tmp_path):
    (path,) = vl.build(vl.Recipe()).save(tmp_path / "a.axon.svg")
    page = svgelements.SVG.parse(path, ppi=25.4)
    groups = {x.id: list(x) for x in page if isinstance(x, svgelements.Group)}
    paths = [x for name in LINES for x in groups[name]]
    assert len(groups["profile"]) == 1 and len(paths) < 150 and path.stat().st_size < 60_000
    lengths = np.array([x.length() for x in paths])
    assert lengths[lengths > 5].sum() > 0.9 * lengths.sum()
    weights = [groups[name][0].stroke_width for name in LINES[:2]]
    assert weights == pytest.approx([0.5, 0.25], rel=1e-3)


def test_a_section_shows_its_cut_and_only_what_is_beyond(tmp_path):
    near, cut, far = (
        box((20, 9, 90), (-60, 0, 0)),
        box((40, 9, 40), (-20, 20, 0)),
        box((60, 9, 60), (0, 40, 0)),
    )
    built = of_solids(near + cut + far, section_y=25)
    found = drawn(built, tmp_path / "a.sections.dxf")
    assert_same(found["cut"], [(-20, 0), (20, 0), (20, 40), (-20, 40), (-20, 0)])
    beyond = shapely.LineString([(0, 40), (0, 60), (60, 60), (60, 0), (20, 0)])
    assert shapely.hausdorff_distance(found["profile"], beyond) < 0.25
    assert found["contours"].is_empty and found["creases"].is_empty
    assert_same(found["cut_away"], [(-60, 0), (-40, 0), (-40, 90), (-60, 90), (-60, 0)])
    assert list(fills(built, tmp_path)["s0"]) == [(pytest.approx(1600, 1e-4), "#000000")]


def fills(built, tmp_path):
    page = svgelements.SVG.parse(built.save(tmp_path / "a.sections.svg")[0], ppi=25.4)
    return {
        group.id: [(np.ptp(np.reshape(x.bbox(), (2, 2)), axis=0).prod(), x.fill.hex) for x in group]
        for group in page
        if isinstance(group, svgelements.Group) and group.id in ("s0", "walls")
    }


def test_a_room_is_cut_as_walls_around_a_tint(tmp_path):
    found = fills(of_solids(box((100, 50, 30)), walls=4, section_y=25), tmp_path)
    assert found["s0"] == [(pytest.approx(92 * 30, 1e-4), "#aaaaff")]
    assert found["walls"] == [(pytest.approx(4 * 30, 1e-4), "#000000")] * 2


@pytest.mark.parametrize(("turn", "azimuth"), [(24, 24), (-37, [143, 10]), (10, 100)])
def test_sections_are_square_to_the_first_azimuth(tmp_path, turn, azimuth):
    solid = box((100, 50, 30)).rotate((0, 0, turn)).translate((70, -200, 0))
    found = fills(of_solids(solid, azimuth=azimuth), tmp_path)["s0"]
    assert [area for area, _ in found] == pytest.approx([100 * 30, 50 * 30], 1e-3)


def test_a_turned_section_crosses_the_centre_line_at_its_y(tmp_path):
    cone = Manifold.cylinder(50, 50, 0, 256).translate((70, -200, 0))
    built = of_solids(cone, azimuth=30, section_y=-180)
    top = drawn(built, tmp_path / "a.sections.dxf")["cut"].bounds[3]
    assert top == pytest.approx(50 - 20 * np.cos(np.radians(30)), abs=0.05)


def test_the_default_section_of_a_building_misses_the_wall_in_its_middle(tmp_path):
    rooms = box((100, 49, 30)) + box((100, 49, 30), (0, 51, 0))
    assert len(fills(of_solids(rooms, walls=4), tmp_path)["s0"]) == 3  # one room, and then both


@pytest.mark.parametrize(
    ("units", "width", "scale", "caption", "page"),
    [
        ("mm", 120, None, "1:1 on A4", (297, 210)),
        ("mm", 24, None, "5:1 on A4", (297, 210)),
        ("cm", 300, 20, "1:20 on A4", (297, 210)),
        ("m", 60, None, "1:200 on A3", (420, 297)),
        ("m", 60, 100, "1:100 on A1", (841, 594)),
        ("in", 100, None, "1:8 on Tabloid", (431.8, 279.4)),
        ("ft", 50, None, "1:48 on Tabloid", (431.8, 279.4)),
    ],
)
def test_the_stated_scale_and_its_bar_are_true(tmp_path, units, width, scale, caption, page):
    built = of_solids(box((width, width / 4, width / 2)), units=units, scale=scale)
    svg = svgelements.SVG.parse(built.save(tmp_path / "a.elevation.svg")[0], ppi=25.4)
    groups = {x.id: list(x) for x in svg if isinstance(x, svgelements.Group)}
    assert groups["title_block"][-1].text == f"Scale {caption}"
    assert (svg.width, svg.height) == pytest.approx(page, abs=0.01)
    paper, real = map(float, caption.split()[0].split(":"))
    drawn_width = np.ptp(groups["profile"][0].bbox()[::2])
    assert drawn_width == pytest.approx(width * MILLIMETRES[units] * paper / real, abs=0.01)
    *_, length, unit = groups["scale"]
    bar = max(np.ptp(x.bbox()[::2]) for x in groups["scale"] if isinstance(x, svgelements.Path))
    assert bar * real / paper == pytest.approx(float(length.text) * MILLIMETRES[unit.text], 1e-3)
    boxes = np.array([x.bbox() for x in svg.elements() if isinstance(x, svgelements.Path)])
    assert boxes.min() > 14.9 and (boxes[:, 2:] < np.array(page) - 14.9).all()


def test_each_azimuth_is_a_named_view_and_the_title_stays_text(tmp_path):
    built = of_solids(box((100, 40, 30)), azimuth=[0, 90, -30], title="<b>&", scale=1)
    widths = [
        np.ptp(x.bounds[::2]) for x in drawn(built, tmp_path / "a.elevation.dxf")["profile"].geoms
    ]
    assert widths == pytest.approx([100, 40, 100 * 0.75**0.5 + 20], abs=0.01)
    texts = [
        x.text
        for x in ElementTree.parse(built.save(tmp_path / "a.elevation.svg")[0]).iterfind(
            ".//{*}text"
        )
    ]
    assert texts[:4] == [
        *(f"Elevation from the {x}" for x in ("front", "right", "front left")),
        "<b>&",
    ]


def test_a_speck_is_not_sent_to_a_scale_that_is_refused_too(tmp_path):
    with pytest.raises(vl.InputError, match=r"lower drawing\.scale, or leave it out"):
        of_solids(box((2, 1, 1)), scale=1).save(tmp_path / "a.axon.svg")
    assert of_solids(box((2, 1, 1))).save(tmp_path / "a.axon.svg")


@pytest.mark.parametrize("scale", [1, 1e5])
def test_a_scale_that_is_far_off_names_one_that_fits(tmp_path, scale):
    with pytest.raises(vl.InputError, match=r"drawing\.scale=200"):
        of_solids(box((60, 10, 10)), units="m", scale=scale).save(tmp_path / "a.axon.svg")


def test_a_model_of_lines_is_drawn_with_all_of_them(tmp_path):
    built = design(form__kind="truss", form__solid=False)
    assert len(drawn(built, tmp_path / "a.axon.dxf")["contours"].geoms) == len(built.truss.bars)


@pytest.mark.parametrize("at", [0, 50])
def test_a_cut_may_be_at_the_very_edge(tmp_path, at):
    found = drawn(of_solids(box((50, 50, 50)), heights=at), tmp_path / "a.plans.dxf")
    outline = shapely.union_all([found[name] for name in ("cut", "profile", "cut_away")])
    assert outline.length == pytest.approx(200, abs=0.1)


def test_a_cage_shows_its_quads_but_not_their_diagonals(tmp_path):
    built = design(form__kind="cage", placement__cell=20, drawing__scale=1)
    mesh, found = built.model.layers[0].content, drawn(built, tmp_path / "a.elevation.dxf")
    quads = mesh.vertices[mesh.polygons][..., ::2] - [mesh.bounds()[:, 0].mean(), 0]
    edges = shapely.union_all(shapely.linearrings(quads)).buffer(0.3)
    assert found["creases"].difference(edges).length < 1
    assert found["creases"].length > found["profile"].length


def test_sections_of_housing_pass_through_flats_and_leave_trees_unfilled():
    built = vl.build(Path(__file__).parents[2] / "examples/commons.toml")
    for sheet in built.model.drawings["sections"]().sheets:
        filled = {layer.name for layer in sheet.layers if layer.regions}
        assert {"flats", "walls", "slabs"} <= filled and "trees" not in filled
    assert "trees" in {layer.name for layer in built.model.layers}


def test_the_scale_and_the_title_reach_plans_that_a_model_brings(tmp_path):
    line = DrawingLayer("flat", (1, 2, 3), [np.array([[0.0, 0], [30, 0]])])
    own = {"plans": lambda: Drawing([Sheet("Floor 1", [line])])}
    model = replace(of_solids(box((30, 30, 9)), units="m").model, drawings=own)
    model = replace(model, title="Yard", drawings=vl.Drawings(scale=250).of(model, 3))
    page = ElementTree.parse(replace(design(), model=model).save(tmp_path / "a.svg")[0])
    assert [x.text for x in page.iterfind(".//{*}text")][:6] == [*"AABB", "Floor 1, 1:250", "Yard"]


def post_with_floors(units="m"):
    """A post 10 m high, which passes through three floors."""
    metre = 1000 / MILLIMETRES[units]
    slabs = sum((box((8, 8, 0.2), (0, 0, z)) for z in (0, 3, 6)), Manifold())
    solids = {"post": box((2, 2, 9.9), (3, 3, 0.1)), "floors": slabs}
    layers = [ModelLayer(n, (0, 0, 0), as_mesh(x.scale([metre] * 3))) for n, x in solids.items()]
    model = Model(tuple(layers), units, levels=tuple(metre * z for z in (0.2, 3.2, 6.2)))
    return vl.Drawings(scale=100).of(model, metre)


def layer_of(sheet, name):
    return next((layer for layer in sheet.layers if layer.name == name), None)


def test_plans_cut_above_each_floor_and_a_line_marks_where_growth_meets_it():
    sheets = post_with_floors()["plans"]().sheets
    assert [sheet.name for sheet in sheets] == [f"Plan at {z} m" for z in (1.2, 4.2, 7.2)]
    post = Manifold.cylinder(10, 2, 1, 64).translate((4, 4, 0.1))  # its foot has no edge of its own
    layers = [
        ModelLayer("post", (0, 0, 0), as_mesh(post)),
        ModelLayer("floors", (0, 0, 0), as_mesh(box((8, 8, 5)))),
    ]
    model = Model(tuple(layers), "m", levels=(5,))
    (plan,) = vl.Drawings(heights=9, scale=100).of(model, 1)["plans"]().sheets
    points = np.vstack([x for name in LINES for x in layer_of(plan, name).lines])
    assert np.isclose(np.hypot(*(points - 4).T), 1.51, atol=0.02).sum() > 12


@pytest.mark.parametrize(
    ("units", "texts"), [("m", ["+0.20", "+3.20", "+6.20"]), ("mm", ["+200", "+3,200", "+6,200"])]
)
@pytest.mark.parametrize("name", ["elevation", "sections"])
def test_a_building_has_a_person_on_the_ground_and_its_levels(units, texts, name):
    sheet, metre = post_with_floors(units)[name]().sheets[0], 1000 / MILLIMETRES[units]
    low, high = Sheet("", [layer_of(sheet, "figure")]).bounds() / metre
    assert (low[1], high[1]) == pytest.approx((0, 1.75), abs=0.01) and high[0] < -4
    levels = layer_of(sheet, "levels")
    assert [label.text for label in levels.labels] == texts
    assert [line[0, 1] / metre for line in levels.lines] == pytest.approx([0.2, 3.2, 6.2])


def test_a_desk_model_has_no_person_and_a_finish_gives_its_levels():
    built = design(finish__floors=12, placement__cell=4)
    sheet = built.model.drawings["elevation"]().sheets[0]
    assert layer_of(sheet, "figure") is None
    tops = built.model.tables["floors"]()["z"]
    assert [line[0, 1] for line in layer_of(sheet, "levels").lines] == pytest.approx(tops)


def test_lines_that_are_one_point_in_plan_can_be_drawn(tmp_path):
    design = vl.build(
        vl.Recipe(form={"kind": "truss", "solid": False}), stack=np.ones((3, 1, 1), int)
    )
    assert all(path.stat().st_size for path in design.save(tmp_path / "a.lines.dxf"))


@pytest.mark.parametrize("name", ["plans", "sections", "elevation", "axon", "sheets"])
def test_too_many_triangles_to_draw_are_refused(name, tmp_path, monkeypatch):
    monkeypatch.setattr("voxelife.fabrication.drawings.drafter.MAX_DRAWN", 100)
    design = vl.build(vl.Recipe(engine={"layers": 4}, form={"detail": 1}))
    with pytest.raises(vl.InputError, match="triangles to draw or slice is past the limit"):
        design.save(tmp_path / f"a.{name}.svg")
    assert not list(tmp_path.iterdir())


def test_the_plan_of_a_model_at_a_survey_height_gives_its_z():
    keys = {"units": "m", "seed": "block", "engine.layers": 2, "form": "blocks"}
    keys |= {"placement.cell": 3, "placement.at": [0, 0, 52], "drawing.heights": 1.2}
    (sheet,) = vl.build(vl.Recipe().with_keys(keys)).model.drawings["plans"]().sheets
    assert sheet.name == "Plan at z = 53.2 m (1.2 m up)"


def test_lines_that_crowd_into_a_dot_are_not_all_compared(monkeypatch):
    sizes, tree = [], strokes.KDTree
    monkeypatch.setattr(strokes, "KDTree", lambda points: sizes.append(len(points)) or tree(points))
    dot = np.random.default_rng(0).uniform(4.01, 4.19, (3000, 2, 2))
    line = np.array([[[0.0, 0], [9, 0]]])
    ((drawn,),) = strokes.strokes([], [np.vstack([dot, line])], False)
    assert drawn.tolist() == line[0].tolist()
    assert max(sizes) < 100
