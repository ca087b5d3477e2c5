"""The CAD exports, each read back by a library that did not write it, where there is one."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import combinations
from xml.etree import ElementTree
from zipfile import ZipFile

import dxfgrabber
import ezdxf
import numpy as np
import pytest
import rhino3dm as rhino
import shapely
import svgelements
import trimesh

import voxelife as vl
from solids import build_array
from voxelife.geometry.cad.rhino import triangles_of
from voxelife_exporters.formats.opennurbs import encoded_mesh
from voxelife_exporters.model import MILLIMETRES
from voxelife_exporters.model.drawing import Drawing, DrawingLayer, Label, Sheet
from voxelife_exporters.model.mesh import joined
from voxelife_exporters.runtime.staging import WriteError

SURVEY = [512_345.678, 5_400_000.123, 31.5]
STEPS = np.zeros((3, 5, 7), bool)  # a frame, half of it, and one cell
STEPS[0], STEPS[0, 2, 2], STEPS[1, :2], STEPS[2, 0, 0] = True, False, True, True


@cache
def design(**keys):
    keys = {name.replace("__", "."): value for name, value in keys.items()}
    return vl.build(vl.Recipe.load(None, {"engine.layers": 8, "form.kind": "blocks"} | keys))


def smooth(**keys):
    return design(form__kind="smooth", form__detail=2, **keys)


def whole(built):
    return joined(list(built.model.meshes()))


def saved(built, path):
    built.save(path)
    return str(path)


@pytest.mark.parametrize("count", [3, 300, 70_000])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_mesh_is_encoded_as_rhino3dm_would(count, precision):
    vertices = np.zeros((count, 3), precision)
    vertices[-3:] = np.eye(3) + SURVEY
    mesh = rhino.Mesh()
    mesh.Vertices.UseDoublePrecisionVertices = precision == np.float64
    for vertex in vertices.tolist():
        (mesh.Vertices.AddPoint3d if precision == np.float64 else mesh.Vertices.Add)(*vertex)
        mesh.VertexColors.Add(1, 2, 3)
    mesh.Faces.AddFace(*(face := range(count - 3, count)))
    colours = np.tile(np.array([1, 2, 3], np.uint8), (count, 1))
    ours = encoded_mesh(vertices, np.array([face]), None, colours)
    if count == 3 and precision == np.float64:  # it compresses more, and always adds doubles
        assert ours["data"] == mesh.Encode()["data"]
    assert np.array_equal(triangles_of(rhino.CommonObject.Decode(ours)), vertices[None, -3:])


@pytest.mark.parametrize(
    ("units", "name"), [("mm", "Millimeters"), ("ft", "Feet"), ("m", "Meters")]
)
@pytest.mark.parametrize("make", [design, smooth])
def test_3dm_has_units_layers_and_a_closed_mesh(tmp_path, units, name, make):
    built = make(units=units)
    file = rhino.File3dm.Read(saved(built, tmp_path / "tür.3dm"))
    assert (file.Settings.ModelUnitSystem.name, file.ArchiveVersion) == (name, 70)
    assert [(x.Name, x.Color[:3]) for x in file.Layers] == [
        (x.name, x.colour) for x in built.model.layers
    ]
    (mesh,) = (item.Geometry for item in file.Objects)
    assert mesh.IsValid and mesh.IsClosed
    assert np.array_equal(triangles_of(mesh), whole(built).corners())
    assert mesh.VertexColors[mesh.Faces[0][0]][:3] == tuple(
        whole(built).colours[whole(built).faces[0, 0]]
    )


def test_3dm_keeps_survey_coordinates_in_meshes_lines_and_blocks(tmp_path):
    keys = {"units": "m", "placement__cell": 0.1, "engine__layers": 3}
    for form in "truss", "modules":
        near = design(form__kind=form, placement__at=(0, 0, 0), **keys)
        far = design(form__kind=form, placement__at=tuple(SURVEY), **keys)
        here, there = (rhino.File3dm.Read(saved(d, tmp_path / "a.3dm")) for d in (near, far))
        for one, other in zip(here.Objects, there.Objects, strict=True):
            if one.Attributes.IsInstanceDefinitionObject:
                continue
            a, b = (_a_point(item.Geometry) for item in (one, other))
            assert b - a == pytest.approx(SURVEY, abs=1e-5, rel=0)


def _a_point(geometry):
    if isinstance(geometry, rhino.InstanceReference):
        return np.array([geometry.Xform.M03, geometry.Xform.M13, geometry.Xform.M23])
    if isinstance(geometry, rhino.Mesh):
        return triangles_of(geometry).min(axis=(0, 1))
    return np.array([geometry.PointAtEnd.X, geometry.PointAtEnd.Y, geometry.PointAtEnd.Z])


def test_3dm_has_bars_paths_and_block_instances(tmp_path):
    def kinds(built):
        file = rhino.File3dm.Read(saved(built, tmp_path / "a.3dm"))
        return file, [type(item.Geometry).__name__ for item in file.Objects]

    truss = design(form__kind="truss", form__solid=False)
    supports = ["PolylineCurve"] * truss.truss.held.sum()
    assert kinds(truss)[1] == ["LineCurve"] * len(truss.truss.bars) + supports
    file, found = kinds(design(form__kind="path", form__mode="loop", form__output="lines"))
    assert found == ["PolylineCurve"] and file.Objects[0].Geometry.IsClosed
    modules = design(form__kind="modules", form__by="age", placement__twist=30)
    file, found = kinds(modules)
    assert {block.Name for block in file.InstanceDefinitions} == set(modules.report.modules)
    assert found.count("InstanceReference") == modules.report.cells
    first = file.Objects[found.index("InstanceReference")].Geometry.Xform
    expected = modules.model.layers[0].content.transforms[0]
    assert (expected[0, 1], expected[1, 0], expected[2, 3]) == (first.M01, first.M10, first.M23)


def test_a_3dm_regrows_anywhere_even_from_a_saved_stack(voxelife, tmp_path):
    voxelife("build", "--layers", 6, "--form", "blocks", "-o", "a.npz")
    stack = ["--set", "engine.kind=stack", "--set", "engine.file=a.npz", "--form", "blocks"]
    voxelife("build", *stack, "-o", "a.3dm", "-o", "a.stl")
    (tmp_path / "a.npz").unlink()
    assert voxelife("build", "a.3dm", "-o", "b.stl")[0] == 0
    assert (tmp_path / "a.stl").read_bytes() == (tmp_path / "b.stl").read_bytes()
    rhino.File3dm().Write("plain.3dm", 7)
    assert "holds no recipe" in voxelife("build", "plain.3dm")[2]


@pytest.mark.parametrize("lost", [1, 5000])
def test_a_3dm_that_does_not_fit_the_disk_is_an_error(tmp_path, lost):
    resource = pytest.importorskip("resource")
    design().save(path := tmp_path / "a.3dm")
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) - lost, limits[1]))
    try:
        with pytest.raises(OSError, match=r"cannot write .*a\.3dm"):
            design().save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before


def test_glb_is_in_metres_with_y_up_and_linear_colour(tmp_path):
    built = smooth(units="cm")
    scene = trimesh.load(saved(built, tmp_path / "a.glb"), process=False)
    assert scene.to_mesh().vertices == pytest.approx(
        whole(built).vertices[:, [0, 2, 1]] * [1, 1, -1] / 100, abs=1e-7
    )
    mesh = scene.geometry["smooth"]
    assert mesh.is_volume
    linear = (whole(built).colours / 255) ** 2.2
    assert mesh.visual.vertex_attributes["color"] == pytest.approx(linear, abs=0.01)


def test_ply_has_colour(tmp_path):
    for built in smooth(), design(form__kind="modules", form__by="age"):
        mesh = trimesh.load(saved(built, tmp_path / "a.ply"), process=False)
        assert np.array_equal(mesh.triangles, whole(built).corners())
        assert np.array_equal(mesh.visual.vertex_colors[:, :3], whole(built).colours)


@pytest.mark.parametrize("suffix", ["glb", "ply"])
def test_lines_alone_are_kept(tmp_path, suffix):
    truss = design(form__kind="truss", form__solid=False)
    path = saved(truss, tmp_path / f"a.{suffix}")
    if suffix == "ply":
        assert len(trimesh.load(path).metadata["_ply_raw"]["edge"]["data"]) == len(truss.truss.bars)
    else:
        (lines,) = trimesh.load(path).geometry.values()
        assert len(lines.vertices) == len(truss.truss.nodes)
    with pytest.raises(OSError, match="only solids"):
        truss.save(tmp_path / "a.3mf")


@pytest.mark.parametrize(("units", "name"), [("mm", "millimeter"), ("in", "inch"), ("m", "meter")])
def test_3mf_states_its_unit(tmp_path, units, name):
    built = design(units=units, form__kind="modules", form__by="age")
    scene = trimesh.load(saved(built, tmp_path / "a.3mf"))
    assert {mesh.units for mesh in scene.geometry.values()} == {name}
    assert all(mesh.is_volume for mesh in scene.geometry.values())
    assert scene.to_mesh().volume == pytest.approx(built.report.volume, rel=1e-5)


def part_ranges(path):
    """Each part's name, and its first and last triangle, from PrusaSlicer's file in a 3MF."""
    with ZipFile(path) as archive:
        (whole,) = ElementTree.fromstring(archive.read("Metadata/Slic3r_PE_model.config"))
    return [
        (
            part.find("*[@key='name']").get("value"),
            int(part.get("firstid")),
            int(part.get("lastid")),
        )
        for part in whole.iter("volume")
    ]


def test_3mf_is_one_object_whose_triangles_have_the_colours_of_their_layers(tmp_path):
    built = design(form__kind="modules", form__by="age")
    with ZipFile(path := saved(built, tmp_path / "a.3mf")) as archive:
        model = ElementTree.fromstring(archive.read("3D/3dmodel.model"))
    (whole,) = model.findall(".//{*}object")
    colours = [base.get("displaycolor") for base in model.findall(".//{*}base")]
    shown = [
        colours[int(t.get("p1", whole.get("pindex")))] for t in whole.findall(".//{*}triangle")
    ]
    assert len(shown) == built.report.triangles
    for layer, (name, first, last) in zip(built.model.visible, part_ranges(path), strict=True):
        assert name == layer.name
        assert (
            shown[first : last + 1] == [f"#{bytes(layer.colour).hex().upper()}"] * layer.triangles
        )


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="PrusaSlicer is not installed")
@pytest.mark.parametrize("units", ["mm", "in"])
def test_prusaslicer_keeps_the_parts_of_a_3mf_together(tmp_path, units):
    built = design(units=units, form__kind="modules", form__by="age", repair__base=True)
    path, again = saved(built, tmp_path / "a.3mf"), tmp_path / "again.3mf"
    slicer = ["prusa-slicer", "--datadir", tmp_path / "settings"]
    info = subprocess.run([*slicer, "--info", path], capture_output=True, text=True, check=True)
    sizes = [float(size) for size in re.findall(r"size_[xyz] = (\S+)", info.stdout)]
    assert sizes == pytest.approx(np.multiply(built.report.size, MILLIMETRES[units]), rel=1e-4)
    subprocess.run([*slicer, "--export-3mf", "-o", again, path], capture_output=True, check=True)
    assert part_ranges(again) == part_ranges(path)
    assert len(part_ranges(again)) == 4


def dxf_layers(built, path):
    file, layers = dxfgrabber.readfile(saved(built, path)), {}
    for entity in file.entities:
        layers.setdefault(entity.layer, []).append(entity)
    return file, layers


def svg_layers(built, path):
    page = svgelements.SVG.parse(saved(built, path), ppi=25.4)
    return {group.id: list(group) for group in page if isinstance(group, svgelements.Group)}


def svg_polygon(path):
    assert isinstance(path[-1], svgelements.Close)
    return shapely.Polygon([(segment.end.x, segment.end.y) for segment in path])


def test_a_plan_is_at_full_size_in_world_coordinates(tmp_path):
    keys = {"units": "m", "placement__at": SURVEY, "drawing__heights": 0.5}
    file, layers = dxf_layers(
        build_array(tmp_path, STEPS, form__kind="blocks", **keys), tmp_path / "a.dxf"
    )
    assert file.header["$INSUNITS"] == 6
    assert all(line.is_closed for line in layers["cut"])
    outline, hole = (shapely.Polygon(line.points) for line in layers["cut"])
    assert outline.centroid.coords[0] == pytest.approx(
        (SURVEY[0] + 3, SURVEY[1] - 2), abs=1e-4, rel=0
    )
    assert hole.centroid.coords[0] == pytest.approx((SURVEY[0] + 2, SURVEY[1] - 2), abs=1e-4, rel=0)
    assert outline.area == pytest.approx(35, rel=0.1)
    assert [title.text for title in layers["titles"]] == ["Plan at z = 32 m (0.5 m up)"]


def test_svg_plans_and_sections_are_the_right_way_up_and_round(tmp_path):
    keys = {"drawing__heights": [2.5], "drawing__section_x": [-3], "drawing__section_y": 2}
    built = build_array(tmp_path, STEPS, form__kind="blocks", **keys)
    plan = svg_layers(built, tmp_path / "a.svg")
    (cell,), (whole_plan,) = plan["cut"], plan["silhouette"]
    assert cell.bbox()[:2] == pytest.approx(whole_plan.bbox()[:2], abs=0.01)  # at the top left
    assert svg_polygon(cell).area == pytest.approx(1.3, abs=0.3)
    north, west = map(svg_polygon, svg_layers(built, tmp_path / "a.sections.svg")["cut"])
    for section, side in (north, 0), (west, 2):
        peak = shapely.clip_by_rect(section, 0, 0, 999, section.bounds[1] + 0.5)
        assert peak.bounds[side] == pytest.approx(section.bounds[side], abs=0.01)
        assert peak.area < 1


def test_a_building_is_drawn_to_a_stated_scale(tmp_path):
    built = build_array(tmp_path, STEPS, form__kind="blocks", units="m", drawing__heights=0.5)
    layers = svg_layers(built, tmp_path / "a.svg")
    assert layers["titles"][0].text == "Plan at 0.5 m, 1:20"
    assert np.ptp(layers["cut"][0].bbox()[::2]) == pytest.approx(
        built.report.size[0] * 50, abs=0.01
    )


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"drawing.thickness": 500}, "lower drawing.thickness"),
        ({"placement.cell": 0.05}, "raise placement.cell"),
    ],
)
def test_a_model_with_nothing_to_cut_says_what_to_change(tmp_path, keys, advice):
    built = vl.build(vl.Recipe.load(None, {"seed.pattern": "block", "engine.layers": 3} | keys))
    with pytest.raises(vl.InputError, match=advice):
        built.save(tmp_path / "a.sheets.svg")


def test_centre_lines_are_in_space_in_dxf_and_three_views_in_svg(tmp_path):
    built = design(form__kind="truss", form__solid=False)
    _, layers = dxf_layers(built, tmp_path / "a.dxf")
    rods = f"Rod_{2 * built.recipe.form.radius:g}"
    ends = np.array([(line.start, line.end) for line in layers[rods]])
    assert ends == pytest.approx(built.truss.nodes[built.truss.bars], abs=1e-4)
    assert len(svg_layers(built, tmp_path / "a.LINES.svg")[rods]) == 3 * len(ends)
    with pytest.raises(OSError, match="no drawing of sheets, only of lines"):
        built.save(tmp_path / "a.sheets.svg")


@pytest.mark.parametrize("suffix", ["dxf", "svg"])
@pytest.mark.parametrize("make", [design, smooth])
def test_laser_outlines_are_closed_numbered_apart_and_on_their_sheets(tmp_path, suffix, make):
    built = make(engine__layers=16, placement__cell=4, drawing__sheet=(120, 90), drawing__kerf=0.2)
    path = tmp_path / f"a.sheets.{suffix}"
    if suffix == "dxf":
        _, layers = dxf_layers(built, path)
        assert all(line.is_closed for line in layers["cut"])
        sheets, rings = ([shapely.Polygon(e.points) for e in layers[n]] for n in ("sheet", "cut"))
        numbers = {text.text: shapely.Point(text.align_point[:2]) for text in layers["numbers"]}
    else:
        layers = svg_layers(built, path)
        sheets, rings = (list(map(svg_polygon, layers[name])) for name in ("sheet", "cut"))
        numbers = {t.text: shapely.Point(t.x, t.y) for t in layers["numbers"]}
    assert len(sheets) > 1 and [s.area for s in sheets] == pytest.approx(
        [120 * 90] * len(sheets), 1e-4
    )
    assert all(
        ring.is_valid and any(s.buffer(-2.99).contains(ring) for s in sheets) for ring in rings
    )
    assert not any(a.exterior.intersects(b.exterior) for a, b in combinations(sheets + rings, 2))
    pieces = [ring for ring in rings if sum(other.contains(ring) for other in rings) % 2]
    assert len(numbers) == len(pieces)
    assert all(any(piece.contains(at) for at in numbers.values()) for piece in pieces)
    assert {int(float(number)) for number in numbers} == set(range(1, 17))


@pytest.mark.parametrize("units", ["mm", "in"])
def test_only_cuts_are_hairlines(tmp_path, units):
    built = design(units=units, placement__cell=4 / MILLIMETRES[units])
    layers = svg_layers(built, tmp_path / "a.sheets.svg")
    assert all(0 < path.stroke_width <= 0.0254 for path in layers["cut"])  # 0.001 in
    assert all(path.stroke_width > 0.2 for path in layers["sheet"])
    table = ezdxf.readfile(saved(built, tmp_path / "a.sheets.dxf")).layers
    assert [table.get(name).dxf.lineweight for name in ("cut", "sheet")] == [0, -3]


@pytest.mark.parametrize("form", ["smooth", "octahedra", "truss", "modules", "path"])
def test_every_form_gives_every_drawing(form):
    built = design(form__kind=form, engine__layers=3, placement__twist=20)
    for name, make in built.model.drawings.items():
        drawn = [x for sheet in make().sheets for x in sheet.layers if x.lines]
        wanted = {"elevation": "profile", "axon": "profile", "lines": ""}.get(name, "cut")
        assert wanted in {layer.name for layer in drawn} or (name == "lines" and drawn)


def test_slices_follow_the_thickness_and_the_scale(tmp_path):
    keys = {"form__kind": "blocks", "units": "m"}
    with pytest.raises(vl.InputError, match=r"drawing\.scale=20"):
        build_array(tmp_path, STEPS, **keys).save(tmp_path / "a.sheets.dxf")
    built = build_array(tmp_path, STEPS, drawing__scale=100, drawing__thickness=0.005, **keys)
    _, layers = dxf_layers(built, tmp_path / "a.sheets.dxf")
    assert [text.text for text in layers["numbers"]] == list("123456")
    assert max(shapely.Polygon(e.points).area for e in layers["cut"]) == pytest.approx(35e-4, 0.1)


def test_users_words_stay_text(tmp_path):
    words = '</text><script>"&\x01\n  0\nEOF'
    layer = DrawingLayer(words, (1, 2, 3), [np.eye(2)], labels=[Label(words, (0, 0), 1)])
    drawings = {"plans": lambda: Drawing([Sheet(words, [layer])])}
    built = replace(design(), model=replace(design().model, name=words, drawings=drawings))
    tags = {
        node.tag.split("}")[1]
        for node in ElementTree.parse(saved(built, tmp_path / "a.svg")).iter()
    }
    assert tags == {"svg", "title", "metadata", "style", "g", "path", "text"}
    assert len(dxfgrabber.readfile(saved(built, tmp_path / "a.dxf")).entities) == 3
    assert trimesh.load(saved(built, tmp_path / "a.3mf")).to_mesh().is_volume


def test_a_plain_stl_imports_no_cad_or_server_package(tmp_path):
    script = (
        "import json, sys, voxelife as vl, voxelife.apps.cli.app\n"
        "vl.build(vl.Recipe(engine=vl.Life(layers=4), form=vl.Smooth(detail=1))).save('a.stl')\n"
        "print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    heavy = {"rhino3dm", "ezdxf", "svgelements", "starlette", "uvicorn", "open3d", "shapely"}
    assert not heavy & set(loaded)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sheet.svg", "sheets.svg"),
        ("Laser-Cut.svg", "sheets.svg"),
        ("section.svg", "sections.svg"),
        ("centre_lines.svg", "lines.svg"),
        ("final.svg", "plans.svg"),
        ("cut.csv", "cuts.csv"),
        ("cut-list.csv", "cuts.csv"),
        ("node.csv", "nodes.csv"),
    ],
)
def test_a_name_may_be_singular_or_a_synonym(tmp_path, typed, meant):
    paths = design(form__kind="truss", engine__layers=3).save(
        tmp_path / f"a.{typed}", tmp_path / f"a.{meant}"
    )
    assert paths[0].read_text("utf-8") == paths[1].read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("sectoins.dxf", "mean .sections.dxf"), ("cels.csv", "mean .cells"), ("cut.csv", "no table")],
)
def test_a_slip_in_a_name_is_refused(tmp_path, name, cause):
    with pytest.raises(WriteError, match=cause):
        design().save(tmp_path / f"a.{name}")


def test_lengths_in_titles_and_messages_have_their_unit(tmp_path):
    built = design(units="m", drawing__thickness=3, drawing__section_x=0)
    assert built.model.drawings["sections"]().sheets[0].name == "Section A at x = 0 m"
    with pytest.raises(vl.InputError, match="sheets 3 m thick"):
        built.save(tmp_path / "a.sheets.dxf")


def test_3dm_centre_lines_differ_in_colour_from_their_tubes(tmp_path):
    file = rhino.File3dm.Read(saved(design(form__kind="truss"), tmp_path / "a.3dm"))
    colours = {layer.Name: layer.Color for layer in file.Layers}
    assert colours["truss"] != colours["centre_lines"]
