"""A real plot: streets, party walls and private sides, areas kept clear, and shops."""

import ezdxf
import numpy as np
import pytest
import shapely
from scipy import ndimage

import voxelife as vl
from housing import maps
from housing.housing_limits import SIDES
from voxelife.core.notes import collecting_notes
from voxelife.housing.site.boundary import Boundary
from voxelife.housing.site.exit_routes import ways_out
from voxelife.housing.site.grid import SiteGrid
from voxelife.housing.site.uses import Use

BOX = [[0, 0], [50.4, 0], [50.4, 44], [0, 44]]
TERRACE = [
    {"kind": "street", "facing": "south", "setback": 0},
    {"kind": "party", "facing": ["east", "west"]},
    {"kind": "private", "number": 3, "setback": 5},
]
TREE = {"at": [25, 28], "radius": 6}


def kinds(outline=BOX, **keys):
    found = Boundary.of(vl.Plot(outline=outline, **keys).resolved("m"), "m").kinds
    return "".join({"street": "s", "party": "w", "private": "p"}[kind] for kind in found)


def on_terrace(recipe, example="housing", **keys):
    usual = {"site__outline": BOX, "site__sides": TERRACE, "site__clear": [TREE]}
    brief = {"engine__layers": 4, "engine__floor_area_ratio": 1.1, "engine__shops": 0.25}
    return recipe(example, **usual | brief | keys)


@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        ([], "ssss"),
        ([{"kind": "party", "number": [2, 4]}], "swsw"),
        ([{"facing": "South"}], "sppp"),
        ([{"kind": "party"}, {"near": [20, 47]}], "wwsw"),
        ([{"near": [[60, 20], [1, 20]]}], "psps"),
        ([{"facing": "south-east"}], "sspp"),
    ],
)
def test_sides_are_picked_by_number_direction_or_point(sides, expected):
    assert kinds(sides=sides) == expected


def test_directions_follow_north_and_not_the_order_of_the_corners():
    assert kinds(sides=[{"facing": "south"}], north=90) == "pspp"
    assert kinds(BOX[::-1], sides=[{"facing": "south"}]) == "ppsp"


@pytest.mark.parametrize("pick", [{"facing": "south"}, {"near": [10, -5]}])
@pytest.mark.parametrize("start", [0, 40])
def test_a_surveyed_side_of_many_short_lines_is_picked_whole(pick, start):
    x = np.linspace(0, 60, 121)
    y = -3 * np.sin(x * np.pi / 60) + 0.4 * (np.arange(121) % 3 == 1)  # a bow, with steep kinks
    outline = np.roll([*zip(x, y, strict=True), (60, 40), (0, 40)], -start, axis=0).tolist()
    expected = "s" * 120 + "ppp"
    assert kinds(outline, sides=[pick]) == expected[start:] + expected[:start]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sides": [{"number": 5}]}, r"sides\[0\] has number 5, but the site has 4 sides"),
        ({"sides": [{"kind": "party"}]}, "leaves no way in"),
        ({"sides": [{"near": [900, 0]}]}, "far from the site"),
        ({"clear": [{"at": [5, 5]}]}, "needs a radius"),
        ({"clear": [{"radius": 3}]}, "needs one of at, corners and file"),
        ({"clear": [{"at": [25, 22], "radius": 99}]}, "outside site.clear"),
    ],
)
def test_bad_sides_and_areas_are_refused_by_name(keys, message):
    with pytest.raises(vl.InputError, match=message):
        SiteGrid.on(vl.Plot(outline=BOX, **keys).resolved("m"), 3.6, 3, "m")


def test_entries_with_no_effect_are_noted():
    with collecting_notes() as notes:
        kinds(sides=[{"number": 1}, {"facing": "south"}], clear=[{"at": [90, 0], "radius": 2}])
    assert [note.split()[0] for note in notes] == ["site.clear[0]", "site.sides[0]"]


def test_a_map_takes_longitude_and_latitude(tmp_path):
    lot = maps.saved(tmp_path / "lot.geojson", (maps.lot(0, 0, 50, 40), {}))
    ponds = (maps.lot(5, 5, 4, 4), {"use": "pond"}), (maps.lot(30, 5, 4, 4), {"use": "shed"})
    east, tree = maps.degrees([[55, 20], [20, 30]]).tolist()
    areas = [{"file": maps.saved(tmp_path / "a.geojson", *ponds), "cad_layer": "pond"}]
    plot, _, _ = maps.site(lot, sides=[{"near": east}], clear=[*areas, {"at": tree, "radius": 2}])
    boundary = Boundary.of(plot, "m")
    assert np.allclose(boundary.edges[boundary.kinds == "street"][..., 0], 50, atol=0.01)
    centres = [area.shape.centroid.coords[0] for area in plot.clear]
    assert np.allclose(centres, [[7, 7], [20, 30]], atol=0.01)


def test_a_map_gives_trees_pipes_and_rings_to_keep_clear(tmp_path):
    lot = maps.saved(tmp_path / "lot.geojson", (maps.lot(0, 0, 50, 40), {}))

    def kept_clear(*shapes, **keys):
        path = maps.saved(tmp_path / "clear.geojson", *((shape, {}) for shape in shapes))
        plot, _, notes = maps.site(lot, clear=[{"file": path, **keys}])
        return shapely.union_all([area.shape for area in plot.clear]), notes

    belt = maps.lot(2, 2, 46, 36) - maps.lot(8, 8, 10, 20) - maps.lot(24, 10, 15, 20)
    assert (kept_clear(belt)[0] ^ belt).area < 0.1
    trees = shapely.MultiPoint([(10, 10), (30, 10)])
    pipe, pond = shapely.LineString([(5, 30), (20, 30), (20, 35)]), maps.lot(35, 25, 5, 5)
    for shapes in [trees], [trees, pipe, pond]:
        wanted = shapely.union_all(shapes).buffer(2)
        assert (kept_clear(*shapes, radius=2)[0] ^ wanted).area < 0.01 * wanted.area
    found, notes = kept_clear(trees, pond)
    assert (found ^ pond).area < 0.1 and "each point or open curve" in notes


def test_corners_in_one_line_are_kept_clear_by_their_radius():
    hedge = {"corners": [[5, 5], [10, 5], [15, 5]], "radius": 2}
    (area,) = vl.Plot(outline=BOX, clear=[hedge]).resolved("m").clear
    assert area.shape.area == pytest.approx(10 * 4 + np.pi * 2**2, rel=0.01)


def test_a_layer_of_a_drawing_is_kept_clear(tmp_path):
    drawing = ezdxf.new(units=6)
    space, layer = drawing.modelspace(), {"layer": "Trees"}
    space.add_circle((10, 10), 4, dxfattribs=layer)
    space.add_circle((200, 10), 4, dxfattribs=layer)
    space.add_point((30, 30), dxfattribs=layer)
    space.add_line((40, -5), (40, 60), dxfattribs=layer)
    space.add_circle((25, 10), 4)
    drawing.saveas(path := tmp_path / "a.dxf")
    for radius, area in (0, 16 * np.pi), (1, 27 * np.pi + 130):
        plot, _, notes = maps.site(
            BOX, clear=[{"file": path, "cad_layer": "Trees", "radius": radius}]
        )
        assert sum(x.shape.area for x in plot.clear) == pytest.approx(area, rel=0.02)
        assert ("open curve" in notes) == (not radius)
        assert not plot.files()


@pytest.mark.parametrize(
    ("example", "keys"),
    [
        ("housing", {"random_seed": 1}),
        ("housing", {"random_seed": 2, "engine__ground_floor_height": 4.5}),
        ("commons", {"engine__floor_area_ratio": 0.7}),
    ],
)
def test_a_terrace_plot_meets_every_limit(recipe, exported, example, keys):
    cells = exported(on_terrace(recipe, example, **keys))
    assert cells.broken() == []
    assert cells.land.area == pytest.approx(50.4 * 44)
    assert cells.cells("shop")
    walls = [cells.boundary_ahead(cell, side) for cell in cells.enclosed for side in SIDES]
    assert sum(kind == "party" and gap < 0.01 for gap, kind, _ in walls) >= 4


def test_a_turned_plot_is_built_up_to_its_party_wall(recipe, exported):
    corners = np.array([0, 47, 55 + 38j, 36j]) * np.exp(0.5j) + 431_000 + 5_412_000j
    outline = np.column_stack([corners.real, corners.imag]).tolist()
    sides = [{"number": 1}, {"kind": "party", "number": 2}]
    cells = exported(on_terrace(recipe, site__outline=outline, site__sides=sides, site__clear=[]))
    assert cells.broken() == []
    wall = cells.edges[1][0]
    assert sum(wall.distance(cells.square(y, x)) < 0.05 for _, y, x in cells.enclosed) >= 4


def test_exits_end_on_the_street_and_party_walls_have_no_glass(recipe):
    design = vl.build(on_terrace(recipe))
    grid, land = design.scheme.grid, shapely.Polygon(BOX)
    for way in ways_out(design.scheme):
        *inside, last = grid.to_model(np.array(way)[:, ::-1] + 0.5)
        assert last[1] < 0 < last[0] < 50.4
        assert shapely.dwithin(land, shapely.points(inside), 1.8).all()
    (glass,) = (layer for layer in design.model.layers if layer.name == "glazing")
    x = np.concatenate([mesh.vertices[:, 0] for mesh in glass.meshes()])
    assert 0.3 < x.min() < x.max() < 50.1


def test_no_exit_passes_through_another_core(recipe):
    scheme = vl.build(recipe("infill")).scheme
    labels, count = ndimage.label(scheme.uses[0] == Use.CORE)
    cores = dict(np.ndenumerate(labels))
    passed = [{cores.get(cell, 0) for cell in way} - {0} for way in ways_out(scheme)]
    assert count > 2
    assert passed == [{core} for core in range(1, count + 1)]


def test_the_judge_sees_a_spoilt_plot(recipe, exported):
    cells = exported(on_terrace(recipe))
    south, east, north, west = (line for line, _, _ in cells.edges)
    cells.edges = [(south, "party", 4), (east, "party", 0), (north, "party", 0), (west, "party", 0)]
    cells.site["clear"][0]["radius"] = 20
    assert set(cells.broken()) >= {"exits", "shops", "setback", "clear"}


@pytest.mark.parametrize("front", ["south", "east"])
@pytest.mark.parametrize(
    ("example", "rule"), [("housing", "B3/S23"), ("housing", "courtyard"), ("commons", None)]
)
def test_the_exits_and_shops_of_a_corner_plot_use_its_front(example, rule, front):
    sides = [{"facing": ["south", "east"]}, {"kind": "front", "facing": front}]
    engine = {"kind": example, "layers": 3, "shops": 0.1} | ({"rule": rule} if rule else {})
    engine |= {} if rule == "courtyard" else {"floor_area_ratio": 0.8 if rule else 0.5}
    scheme = vl.build(
        vl.Recipe(site={"outline": BOX, "sides": sides}, engine=engine, form="blocks")
    ).scheme
    x, y = scheme.grid.to_model(np.array([way[-1][::-1] for way in ways_out(scheme)]) + 0.5).T
    assert np.abs(y if front == "south" else x - 50.4).max() < scheme.grid.cell
    facing = {SIDES[side] for side in np.nonzero(scheme.shop_fronts)[0]}
    assert facing == {(1, 0) if front == "south" else (0, 1)}


def test_the_grid_is_parallel_to_the_front():
    land = [[0, 0], [60, 0], [70, 30], [0, 30]]
    plots = (vl.Plot(outline=land, sides=[{"kind": x, "number": 2}]) for x in ("street", "front"))
    turns = [SiteGrid.on(plot.resolved("m"), 3.6, 3, "m").turn for plot in plots]
    assert turns == pytest.approx([0, -np.degrees(np.arctan(1 / 3))])


@pytest.mark.parametrize("front", ["south", "east", "north", "west"])
def test_a_courtyard_is_entered_from_its_front(front):
    site = {"outline": BOX, "sides": [{}, {"kind": "front", "facing": front}]}
    engine = {"kind": "housing", "rule": "courtyard", "layers": 3}
    scheme = vl.build(vl.Recipe(site=site, engine=engine, form="blocks")).scheme
    axis = int(front in ("east", "west"))
    for way in ways_out(scheme):
        assert len(way) - abs(way[-1][axis] - way[0][axis]) <= 12  # steps that lead no nearer
