"""The model, plans, schedule, report and IFC of a scheme."""

import csv
import re
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest
import shapely
from scipy import ndimage

import voxelife as vl
from apps.studio import driving
from housing.housing_limits import Exported
from solids import centres, reloaded
from voxelife.housing.documents.plans import automaton_sheets, plans
from voxelife.housing.documents.site_plan import land
from voxelife.housing.site.entrances import outer_doors
from voxelife.housing.site.exit_routes import ways_out
from voxelife.housing.site.uses import Use

SURVEY = np.array([530_000.25, 5_712_000.75])
TURNED = (np.array([[0, 0], [32, 24], [14, 48], [-18, 24]]) + SURVEY).tolist()


@pytest.fixture(scope="module")
def surveyed(small):
    return vl.build(small(site__outline=TURNED, site__north=20))


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


@pytest.mark.parametrize("name", ["housing", "commons", "surveyed"])
@pytest.mark.parametrize("suffix", [".stl", ".obj"])
def test_the_building_is_a_valid_solid(request, tmp_path, name, suffix):
    design = request.getfixturevalue(name)
    report, verdict = design.report, reloaded(design, tmp_path / f"a{suffix}")[1]
    assert verdict.valid
    assert verdict.pieces == (report.pieces if suffix == ".stl" else report.touching_solids)
    assert verdict.size == pytest.approx(report.size, rel=1e-5)
    assert verdict.volume == pytest.approx(report.volume, rel=1e-5)
    assert f"in an STL; other files hold {report.touching_solids:,} separate solids" in str(report)


@pytest.mark.parametrize("kind", ["housing", "commons"])
@pytest.mark.parametrize("seed", range(4))
def test_the_pieces_of_a_building_are_those_of_its_stl(tmp_path, kind, seed):
    engine = {"kind": kind, "layers": 4, "floor_area_ratio": 0.7}
    site = {"outline": [[0, 0], [90, 0], [90, 36], [0, 36]]}
    keys = {"random_seed": seed, "repair": {"base": seed == 0}, "form": {"windows": False}}
    design = vl.build(vl.Recipe(engine=engine, site=site, **keys))
    assert reloaded(design, tmp_path / "a.stl")[1].pieces == design.report.pieces


def test_the_print_report_judges_the_fused_building(surveyed):
    assert surveyed.print_report.solid.pieces == surveyed.report.pieces
    assert surveyed.print_report.stands


def test_a_limit_that_applies_to_no_flat_is_not_shown_as_met(small, tmp_path):
    design = vl.build(small(engine__cores=[[20, 15]], engine__floor_area_ratio=0.5))
    assert {door.ways for door in design.scheme.doors.values()} == {1}
    assert "walk to the nearer of two stairs: applies to no flat\n" in str(design.report)
    table = next(part for part in design.model.page().sections if part.heading == "Limits")
    names = [row[0] for row in table.rows]
    assert "Walk to a stair from a dead end" in names
    assert "Walk to the nearer of two stairs" not in names
    limits = {limit["key"]: limit for limit in design.report.as_dict()["limits"]}
    assert (limits["escape"]["value"], limits["escape"]["met"]) == (None, None)
    assert limits["dead_end"]["met"] is True
    design.save(tmp_path / "a.limits.csv")
    values = {row["name"]: row["value"] for row in rows_of(tmp_path / "a.limits.csv")}
    assert (values["escape"], float(values["dead_end"])) == ("", limits["dead_end"]["value"])


def test_the_building_has_its_layers_and_keeps_within_its_limits(surveyed):
    model = surveyed.model
    points = np.concatenate([mesh.vertices for mesh in model.meshes()]) + np.array(model.origin)
    assert {layer.name for layer in model.layers} >= {
        "slabs",
        "flats",
        "cores",
        "glazing",
        "terraces",
    }
    assert np.abs(model.bounds()).max() < 100
    assert shapely.contains_xy(shapely.Polygon(TURNED).buffer(-3), *points[:, :2].T).all()
    assert points[:, 2].min() == 0
    assert 8.9 < points[:, 2].max() <= 9


def test_fused_on_a_base_it_is_one_solid(small, tmp_path):
    design = vl.build(small(site__outline=TURNED, form__fused=True, repair__base=True))
    verdict = reloaded(design, tmp_path / "a.stl")[1]
    assert (verdict.valid, verdict.pieces) == (True, 1)


@pytest.mark.parametrize("form", ["blocks", "smooth", "octahedra", "truss", "modules"])
def test_other_forms_stand_on_the_site_at_full_size(small, tmp_path, form):
    keys = {"form__detail": 2} if form == "smooth" else {}
    design = vl.build(small(site__outline=TURNED, form__kind=form, **keys))
    design.save(tmp_path / "a.npz")
    cells = Exported(tmp_path / "a.npz")
    wanted = [cells.on_site(y + 0.5, x + 0.5) for _, y, x in sorted(cells.enclosed)]
    assert np.allclose(centres(design)[:, :2] + design.model.origin[:2], wanted, rtol=0, atol=1e-6)
    assert 6 < design.report.size[2] < 12
    assert reloaded(design, tmp_path / "a.stl")[1].valid


def test_the_schedule_has_a_row_for_each_flat(surveyed, tmp_path):
    surveyed.save(tmp_path / "a.csv", tmp_path / "a.npz")
    cells, rows = Exported(tmp_path / "a.npz"), rows_of(tmp_path / "a.csv")
    assert [int(row["flat"]) for row in rows] == sorted(cells.flats)
    for row in rows:
        flat = cells.flats[int(row["flat"])]
        middle = np.mean([cells.on_site(y + 0.5, x + 0.5) for _, y, x in flat], axis=0)
        assert float(row["area"]) == pytest.approx(len(flat) * 3.6**2)
        assert [float(row["x"]), float(row["y"])] == pytest.approx(
            middle - surveyed.model.origin[:2]
        )


@pytest.mark.skipif(not driving.CHROMIUM, reason="Chromium is not installed")
def test_plans_fit_a_window_and_print_to_scale(housing, tmp_path):
    (path,) = housing.save(tmp_path / "a.svg")
    millimetres = float(ElementTree.parse(path).getroot().get("width").removesuffix("mm"))
    with driving.chromium() as browser:
        page, widths = browser.new_page(), {}
        page.goto(path.as_uri())
        for medium in ("screen", "print"):
            page.emulate_media(media=medium)
            widths[medium] = page.evaluate("document.documentElement.getBoundingClientRect().width")
    assert (
        widths["screen"] < 1280 < widths["print"] == pytest.approx(millimetres * 96 / 25.4, abs=1)
    )


def test_plans_number_every_flat_in_red_and_show_scale_and_north(housing, tmp_path):
    housing.save(tmp_path / "a.svg")
    groups = {group.get("id"): group for group in ElementTree.parse(tmp_path / "a.svg").getroot()}
    texts = {name: [x.text for x in group if x.text] for name, group in groups.items()}
    flat, corridor = (bytes.fromhex(groups[name].get("fill")[1:]) for name in ("flat", "corridor"))
    assert sorted(map(int, texts["numbers"])) == list(range(1, housing.scheme.flats.max() + 1))
    assert (texts["north"], texts["scale"]) == (["N"] * 8, ["0", "20 m"] * 8)
    assert (np.argmax(list(flat)), np.argmax(list(corridor))) == (0, 2)
    assert list(groups).index("terrace") < list(groups).index("walls")


def test_the_ground_plan_lies_on_the_survey(surveyed, tmp_path):
    surveyed.save(tmp_path / "a.dxf")
    boundary = ezdxf.readfile(tmp_path / "a.dxf").modelspace().query('*[layer=="boundary"]')[0]
    assert np.allclose(sorted(boundary.get_points("xy")), sorted(TURNED), rtol=0, atol=1e-6)


@pytest.mark.parametrize("keys", [{}, {"drawing__azimuth": 24}])
def test_upright_drawings_are_square_to_a_turned_grid(small, keys):
    outline = shapely.affinity.rotate(shapely.box(0, 0, 40, 30), 24.3).exterior.coords[:-1]
    design = vl.build(small(site__outline=outline, form="blocks", **keys))
    cell, drawings = design.scheme.grid.cell, design.model.drawings
    for sheet in (*drawings["sections"]().sheets, *drawings["elevation"]().sheets):
        drawn = [x for x in sheet.layers if x.name in ("cut", "profile")]
        across = np.concatenate([line[:, 0] for layer in drawn for line in layer.lines])
        tenths = 10 * np.ptp(across) / cell  # blocks overlap by a tenth of a cell
        assert tenths > 10 and tenths == pytest.approx(round(tenths), abs=1e-3)
        assert "24.3°" in sheet.name


def test_a_given_section_keeps_to_the_surveys_axes(small):
    outline = shapely.affinity.rotate(shapely.box(0, 0, 40, 30), 24).exterior.coords[:-1]
    design = vl.build(small(site__outline=outline, drawing__section_x=20))
    assert [x.name for x in design.model.drawings["sections"]().sheets] == ["Section A at x = 20 m"]


def test_the_title_names_the_report_and_the_ifc_project(small, tmp_path):
    ifcopenshell = pytest.importorskip("ifcopenshell")
    design = vl.build(small(drawing__title="Mill <b> & Yard"))
    design.save(tmp_path / "a.html")
    design.save(tmp_path / "a.ifc")
    assert "<h1>Mill &lt;b&gt; &amp; Yard</h1>" in (tmp_path / "a.html").read_text("utf-8")
    assert ifcopenshell.open(tmp_path / "a.ifc").by_type("IfcProject")[0].Name == "Mill <b> & Yard"


def test_the_report_is_one_file_with_every_limit(surveyed, tmp_path):
    surveyed.save(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]
    assert "<h1>a: housing scheme</h1>" in page
    assert "not a building code" in page
    assert set(re.findall(r'src="(\w+):', page)) == {"data"}
    assert page.count("image/svg+xml") == 6  # each floor's plan, and its live cells
    for check in surveyed.scheme.checks:
        row = f"<td>{check.name.capitalize()}</td><td>{check.figure}</td>"
        assert (row in page) == (check.value is not None)


@pytest.mark.parametrize("name", ["surveyed", "commons"])
def test_ifc_is_valid_and_has_the_flats_where_they_are(request, tmp_path, name):
    ifcopenshell = pytest.importorskip("ifcopenshell")
    from ifcopenshell import geom, validate

    design = request.getfixturevalue(name)
    design.save(tmp_path / "a.ifc", tmp_path / "a.npz")
    file, log = ifcopenshell.open(tmp_path / "a.ifc"), validate.json_logger()
    validate.validate(file, log, express_rules=name == "surveyed")
    assert (file.schema, log.statements) == ("IFC4", [])
    assert len(file.by_type("IfcBuildingStorey")) == len(design.scheme.uses)
    spaces, settings = {space.Name: space for space in file.by_type("IfcSpace")}, geom.settings()
    settings.set("use-world-coords", True)
    cells = Exported(tmp_path / "a.npz")
    for number, flat in cells.flats.items():
        shape = geom.create_shape(settings, spaces[f"Flat {number}"])
        points = np.reshape(shape.geometry.verts, (-1, 3))
        box = shapely.total_bounds([cells.square(y, x) for _, y, x in flat])
        assert np.allclose(shapely.MultiPoint(points).bounds, box, rtol=0, atol=1e-3)
        assert points[:, 2].mean() // 3 == min(flat)[0]


@pytest.mark.parametrize("suffix", [".ifc", ".html"])
def test_other_engines_have_no_documents(tmp_path, suffix):
    design = vl.build(vl.Recipe(engine=vl.Life(layers=3), form=vl.Blocks()))
    with pytest.raises(OSError, match="commons"):
        design.save(tmp_path / f"a{suffix}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["housing", "commons", "surveyed"])
def test_each_core_has_a_way_drawn_to_the_street(request, name):
    scheme = request.getfixturevalue(name).scheme
    ways, ground = ways_out(scheme), np.pad(scheme.uses[0], (0, 1))
    cores, count = ndimage.label(ground == Use.CORE)
    assert [cores[way[0]] for way in ways] == list(range(1, count + 1))
    flats = set(map(tuple, np.argwhere(ground == Use.FLAT).tolist()))
    assert flats.isdisjoint(cell for way in ways for cell in way)
    layers = {layer.name: layer.regions for layer in plans(scheme).sheets[0].layers}
    doors = shapely.union_all([shapely.Polygon(door[0]) for door in layers["entrances"]])
    assert len(layers["exits"]) == len(ways)
    for outline, *_ in layers["exits"]:
        assert shapely.Polygon(outline).distance(land(scheme).exterior) < 1e-6
        assert shapely.Polygon(outline).intersects(doors)


def test_each_terrace_and_garden_has_a_door_from_the_right_room(housing):
    scheme, terraces, gardens = housing.scheme, set(), set()
    for floor in range(1, len(scheme.uses)):
        for _, y, x, (down, across) in outer_doors(scheme, floor):
            beyond = floor, y + down, x + across
            assert scheme.flats[floor, y, x] == scheme.terraces[beyond]
            terraces.add(scheme.terraces[beyond])
            gardens.add(scheme.gardens[beyond])
    assert (terraces, gardens) == (set(scheme.terraces.flat), set(scheme.gardens.flat))


def test_the_report_draws_every_live_cell(housing):
    dots = [len(sheet.layers[-1].regions) for sheet in automaton_sheets(housing.scheme)]
    assert dots == housing.scheme.live.sum(axis=(1, 2)).tolist()


def test_floors_have_no_fate_but_their_saved_cells_do(small, voxelife, tmp_path):
    (tmp_path / "a.toml").write_text(small().to_toml(), "utf-8")
    _, printed, _ = voxelife("build", "a.toml", "-o", "a.npz")
    assert "Texture" in printed
    assert "Fate" not in printed
    assert (
        "Fate" in voxelife("build", "--set", "engine.kind=stack", "--set", "engine.file=a.npz")[1]
    )
