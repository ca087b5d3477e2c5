"""Every component, over HTTP, against the command line."""

import base64
import io
import json
import os
import re
import tomllib
import zipfile

import numpy as np
import pytest
import rhino3dm as rhino
import trimesh
from PIL import Image

import voxelife as vl
from apps.grasshopper.hops_client import Tree, plane, point, running
from voxelife.apps.server.middleware import MAX_REQUEST_BYTES
from voxelife.geometry.cad.rhino import triangles_of

GLIDER = [(1, 2), (2, 1), (0, 0), (1, 0), (2, 0)]
SURVEY = np.array([512_345.678, 5_400_000.123, 31.5])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (start := tmp_path_factory.mktemp("hops") / "start").mkdir()
    return start


@pytest.fixture(scope="module")
def hops(folder):
    with running(folder) as client:
        yield client


def items(tree):
    (branch,) = tree.values()
    return branch


def triangles(outputs):
    meshes = items(outputs["Mesh"])
    for mesh in meshes:  # with two faces at each edge
        assert (
            mesh.IsValid
            and mesh.IsClosed
            and 2 * len(mesh.TopologyEdges) == sum(3 + (f[2] != f[3]) for f in mesh.Faces)
        )
    return np.concatenate([triangles_of(mesh) for mesh in meshes])


@pytest.fixture
def built(voxelife):
    """The triangles of the STL that the command line writes."""

    def call(*arguments, settings=()):
        words = [word for setting in settings for word in ("--set", setting)]
        assert voxelife("build", *arguments, *words, "--no-measures", "-o", "a.stl")[0] == 0
        return trimesh.load("a.stl", process=False).triangles

    return call


def test_blocks_shade_crisply(hops):
    (mesh,) = items(hops.solve("grow", Form="blocks", Layers=4)["Mesh"])
    flat = trimesh.triangles.normals(triangles_of(mesh))[0]
    normals = np.array([(n.X, n.Y, n.Z) for n in mesh.Normals])[[face[0] for face in mesh.Faces]]
    assert normals == pytest.approx(flat, abs=0.01)


def test_grow_works_with_nothing_connected(hops, built):
    reply = json.loads(hops.post(hops.request("grow"))[1])
    mesh = rhino.CommonObject.Decode(json.loads(reply["values"][0]["InnerTree"]["{0}"][0]["data"]))
    expected = built()
    assert mesh.IsClosed and len(mesh.Faces) == len(expected)
    for face in range(0, len(expected), 499):
        corners = [mesh.Vertices[n] for n in mesh.Faces[face][:3]]
        assert [[p.X, p.Y, p.Z] for p in corners] == expected[face].tolist()


@pytest.mark.parametrize("name", ["life", "sproutlife", "truss", "recipe"])
def test_the_others_work_with_nothing_connected(hops, name):
    reply = json.loads(hops.post(hops.request(name))[1])
    assert reply["errors"] == [] and all(reply["values"][0]["InnerTree"].values())


@pytest.mark.parametrize("form", ["smooth", "blocks", "octahedra", "truss", "modules", "path"])
def test_grow_equals_the_command_line(hops, built, form):
    wired = {"Pattern": "glider", "Rule": "B36/S23", "Layers": 5, "Cell": [2, 2, 3], "Detail": 2}
    outputs = hops.solve("grow", Form=form, **wired)
    settings = ["placement.cell=[2,2,3]", *["form.detail=2"] * (form == "smooth")]
    flags = ["--pattern", "glider", "--rule", "B36/S23", "--layers", 5, "--form", form]
    assert np.array_equal(triangles(outputs), built(*flags, settings=settings))
    assert len(items(outputs["Points"])) == 25
    assert bool(items(outputs["Lines"])) == (form in ("truss", "path"))
    assert bool(items(outputs["Curves"])) == (form == "path")
    assert "Cells: 25 in 5 layers, each 2 × 2 × 3 mm" in items(outputs["Report"])


def test_a_cage_arrives_as_quads(hops):
    (mesh,) = items(hops.solve("grow", Form="cage", Pattern="glider", Layers=5)["Mesh"])
    assert mesh.IsClosed and mesh.Faces.QuadCount == len(mesh.Faces)


def test_truss_equals_the_command_line(hops, built):
    outputs = hops.solve("truss", Layers=4, Cell=10, Reach=1.42, Links="lean", Radius=2)
    settings = ["placement.cell=10", "form.reach=1.42", "form.links=lean", "form.radius=2"]
    expected = built("--layers", 4, "--form", "truss", "-o", "a.toml", settings=settings)
    assert np.array_equal(triangles(outputs), expected)
    truss = vl.build("a.toml").truss
    assert np.array(items(outputs["Lines"])) == pytest.approx(truss.nodes[truss.bars], abs=1e-4)
    assert items(hops.solve("truss", Layers=4, Solid=False)["Mesh"]) == []


def test_sproutlife_equals_the_command_line(hops, built):
    wired = {"Layers": 40, "Mode": "friendly", "MutationRate": 50, "RandomSeed": 3, "Detail": 1}
    outputs = hops.solve("sproutlife", **wired)
    keys = ["kind=sproutlife", "layers=40", "mode=friendly", "mutation_rate=50"]
    settings = [*(f"engine.{key}" for key in keys), "random_seed=3", "form.detail=1"]
    assert np.array_equal(triangles(outputs), built(settings=settings))
    assert items(outputs["Curves"])


def test_recipe_takes_text_lines_or_a_file(hops, built, folder):
    text = 'units = "cm"\r\n[engine]\r\nkind = "constructor"\r\nsize = 4\r\n'
    (folder / "a.toml").write_bytes(text.encode())
    expected = built(folder / "a.toml")
    for given in text, text.split("\r\n"), "a.toml":
        assert np.array_equal(
            triangles(hops.solve("recipe", units="Centimeters", Recipe=given)), expected
        )
    assert triangles(hops.solve("recipe", Recipe=text)) == pytest.approx(expected * 10)


def test_recipe_gives_a_building_with_a_name_for_each_mesh(hops):
    text = 'engine.kind = "housing"\nsite.outline = [[0, 0], [30, 0], [30, 24], [0, 24]]'
    outputs = hops.solve("recipe", units="Meters", Recipe=text)
    model = vl.build(vl.Recipe(**tomllib.loads(text))).model
    assert items(outputs["Names"]) == [layer.name for layer in model.visible]
    corners = np.concatenate([mesh.corners() for mesh in model.meshes()])
    assert np.array_equal(triangles(outputs), corners + model.origin)


@pytest.mark.parametrize(
    ("units", "size"), [("Meters", 1000), ("Inches", 25.4), ("Yards", 914.4), ("None", 1), ("", 1)]
)
def test_lengths_follow_the_document(hops, units, size):
    def height(**wired):
        outputs = hops.solve("grow", units=units, Pattern="block", Layers=2, Detail=1, **wired)
        return np.array(items(outputs["Points"]))[:, 2].max()

    assert height() == pytest.approx(15 / size)
    assert height(Cell=2) == pytest.approx(3)


@pytest.mark.parametrize(
    ("sent", "path"), [("0", "{0}"), ("{0;0}", "{0;0}"), ("{2;7;1}", "{2;7;1}")]
)
def test_outputs_follow_any_branch_path(hops, sent, path):
    reply = hops.reply(hops.request("grow", path=sent, Layers=2, Detail=1))
    assert list(reply["values"][1]["InnerTree"]) == [path]
    assert list(hops.solve("life", path=sent, Size=2)["Ages"]) == [
        f"{path[:-1]};{n}}}" for n in (0, 1)
    ]


def test_empty_branches_nulls_and_missing_inputs_are_unset(hops):
    request = hops.request("life")
    expected = hops.post(request)
    for tree in {}, None, {"{0}": []}, {"{0}": [None, {"type": "System.String", "data": "null"}]}:
        values = [value | {"InnerTree": tree} for value in request["values"]]
        assert hops.post(request | {"values": values}) == expected
    assert hops.post({"pointer": "life"}) == hops.post(hops.request("life", Rule=" ")) == expected


def test_seed_points_and_a_boundary_equal_the_command_line(hops, built):
    points = [(10 + 2 * x, 20 + 2 * y, 0) for x, y in GLIDER]
    circle = rhino.ArcCurve.CreateFromCircle(rhino.Circle(rhino.Point3d(12, 22, 0), 7))
    file = rhino.File3dm()
    file.Objects.AddCurve(circle)
    file.Layers.AddLayer("Plot", (0, 0, 0, 255))
    on_layer = rhino.ObjectAttributes()
    on_layer.LayerIndex = file.Layers.AddLayer("Seed", (0, 0, 0, 255))
    for place in points:
        file.Objects.Add(rhino.Point(rhino.Point3d(*place)), on_layer)
    file.Write("site.3dm", 7)
    wired = {"SeedPoints": [point(*p) for p in points], "Boundary": circle, "Layers": 14}
    outputs = hops.solve("grow", Form="blocks", **wired)
    settings = ["seed.cad_layer=Seed", "engine.mask=site.3dm"]
    expected = built("--pattern", "site.3dm", "--layers", 14, "--form", "blocks", settings=settings)
    assert np.array_equal(triangles(outputs), expected)
    cells = np.array(items(outputs["Points"]))
    assert {(x, y, 0) for x, y, z in cells if z == 1} == set(points)
    assert 6 < np.hypot(*(cells[:, :2] - [12, 22]).T).max() <= 7


def test_a_boundary_may_be_lines_that_cross(hops):
    ends = [(-1, 0, 9, 0), (8, -1, 8, 7), (9, 6, -1, 6), (0, 7, 0, -1)]
    lines = [rhino.LineCurve(rhino.Point3d(x, y, 0), rhino.Point3d(u, v, 0)) for x, y, u, v in ends]
    wired = {"Boundary": lines, "Rule": "B12345678/S012345678", "Layers": 6, "Cell": 1}
    cells = np.array(items(hops.solve("grow", Form="blocks", **wired)["Points"]))
    assert len(np.unique(cells[:, :2], axis=0)) == 48


def test_a_guide_equals_the_command_line_whatever_the_plane(hops, built):
    corners = [[0, 0, 0], [10, 0, 40], [40, 5, 70]]
    guide = rhino.PolylineCurve([rhino.Point3d(*corner) for corner in corners])
    wired = {"Guide": guide, "Layers": 8, "Form": "blocks", "Cell": 2}
    file = rhino.File3dm()
    file.Objects.AddCurve(guide)
    file.Write("guide.3dm", 7)
    settings = ["placement.kind=curve", "placement.file=guide.3dm", "placement.cell=2"]
    expected = built("--layers", 8, "--form", "blocks", settings=settings)
    assert triangles(hops.solve("grow", **wired)) == pytest.approx(expected, abs=1e-4)
    moved = hops.solve("grow", Plane=plane((5, 6, 7), (1, 0, 0), (0, 1, 0)), **wired)
    assert triangles(moved) == pytest.approx(expected, abs=1e-4)


def test_a_plane_turns_it_and_keeps_survey_coordinates(hops):
    wired = {"units": "Meters", "Layers": 3, "Form": "blocks", "Cell": 0.01}
    upright = triangles(hops.solve("grow", **wired))
    turned = triangles(hops.solve("grow", Plane=plane(SURVEY, (0, 1, 0), (0, 0, 1)), **wired))
    assert turned - SURVEY == pytest.approx(upright[..., [2, 0, 1]], abs=1e-8)


def test_an_envelope_holds_the_form(hops):
    box, mesh = trimesh.creation.box(bounds=[[10, 10, 0], [20, 18, 6]]), rhino.Mesh()
    for vertex in box.vertices:
        mesh.Vertices.Add(*vertex)
    for face in box.faces:
        mesh.Faces.AddFace(*face)
    outputs = hops.solve("grow", Envelope=mesh, Cell=1, Rule="B123/S012345678", Form="blocks")
    cells = np.array(items(outputs["Points"]))
    assert [*cells.min(axis=0), *cells.max(axis=0)] == [11.5, 11.5, 0.5, 18.5, 16.5, 4.5]


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("rule", ["B3/S23", "B2/S2345/4"])
def test_life_equals_the_command_lines_stack(hops, voxelife, wrap, rule):
    wired = {"Pattern": "acorn", "Rule": rule, "Size": [9, 6], "Generations": 7, "Wrap": wrap}
    outputs = hops.solve("life", **wired)
    board = ["--set", "engine.size=[9,6]", "--set", f"engine.boundary={'wrap' if wrap else 'dead'}"]
    voxelife(
        "build",
        "--pattern",
        "acorn",
        "--rule",
        rule,
        "--layers",
        8,
        *board,
        "--form",
        "blocks",
        "-o",
        "a.npz",
    )
    with np.load("a.npz") as stack:
        states, ages = stack["state"], stack["age"]
    assert list(outputs["States"].values()) == states[-1].tolist()
    assert list(outputs["Ages"].values()) == ages[-1].tolist()
    assert list(outputs["Points"].values()) == [
        [[x + 0.5, 5.5 - y, z + 0.5] for y, x in np.argwhere(layer == 1).tolist()]
        for z, layer in enumerate(states)
    ]


def test_life_stops_at_death_and_takes_its_own_points_back(hops):
    dying = hops.solve("life", Pattern="2o!", Generations=50)
    assert (items(dying["Generation"]), len(dying["Points"])) == ([1], 2)
    wired = {"Size": 12, "Cell": 2.5, "History": False}
    half = items(hops.solve("life", Generations=3, **wired)["Points"])
    rest = hops.solve("life", SeedPoints=[point(*p) for p in half], Generations=3, **wired)
    assert rest["States"] == hops.solve("life", Generations=6, **wired)["States"]
    assert items(hops.solve("life", Generations=0)["Generation"]) == [0]


@pytest.mark.parametrize("cell", [1, 0.1])
def test_life_takes_points_on_cells_corners(hops, cell):
    corners = np.array([[0, 0, 0], [1, 1, 0], [3, 0, 0], [0, 31, 0], [31, 7, 0]])
    wired = {"SeedPoints": [point(*p) for p in corners * cell], "Cell": cell, "Generations": 0}
    cells = np.round(np.array(items(hops.solve("life", **wired)["Points"])) / cell, 6)
    assert sorted(cells.tolist()) == sorted((corners + 0.5).tolist())


def test_a_hexagonal_board_starts_at_the_origin_too(hops):
    outputs = hops.solve("life", Rule="B2/S34H", SeedPoints=point(0, 0), Generations=0)
    assert items(outputs["Points"]) == [pytest.approx([0.5, 3**0.5 / 4, 0.5])]


@pytest.mark.parametrize("size", [[60, 20], [20, 60]])
def test_lifes_soup_fills_a_rectangle(hops, size):
    board = np.array(list(hops.solve("life", Size=size, Generations=0)["States"].values()))
    assert board.shape == (size[1], size[0])
    assert board.any(axis=0).all() and board.any(axis=1).all()


@pytest.mark.parametrize("typed", [" {} ", "{}\r\n", '"{}"', '\t"{}"\n'])
def test_text_is_taken_as_panels_and_windows_give_it(hops, folder, typed):
    (folder / "my seed.rle").write_text("3o!")
    (folder / "my recipe.toml").write_text('engine.layers = 2\nform.kind = "blocks"')
    grown = {"Pattern": "my seed.rle", "Form": "blocks", "Rule": "B3/S23", "Set": "engine.layers=2"}
    for name, wired in ("grow", grown), ("recipe", {"Recipe": "my recipe.toml"}):
        untidy = {key: typed.format(text) for key, text in wired.items()}
        assert hops.solve(name, **untidy)["Points"] == hops.solve(name, **wired)["Points"]


def test_a_heavy_mesh_is_lightened_unless_detail_is_given(hops):
    def solved(**wired):
        mesh, *_, report = json.loads(hops.post(hops.request("sproutlife", **wired))[1])["values"]
        data = json.loads(items(mesh["InnerTree"])[0]["data"])
        return len(rhino.CommonObject.Decode(data).Faces), " ".join(
            line["data"] for line in items(report["InnerTree"]) if "Lightened" in line["data"]
        )

    faces, note = solved()
    lowered, usual = map(int, re.findall("[0-9]+", note))
    assert faces <= 400_000 and "Lightened" in note
    assert solved(Detail=lowered, Set="form.decimate=true")[0] == faces
    faces, note = solved(Detail=usual)
    assert faces > 400_000 and "Lightened" not in note


def test_inputs_come_from_the_recipes_classes(hops):
    inputs = {param["Name"]: param for param in hops.describe("sproutlife")["Inputs"]}
    field = vl.SproutLife.model_fields["mutation_rate"]
    assert inputs["MutationRate"]["Description"] == field.description
    assert (inputs["MutationRate"]["ParamType"], inputs["MutationRate"]["Default"]) == (
        "Integer",
        0,
    )
    assert (inputs["DelayedSprouting"]["ParamType"], inputs["Cell"]["AtMost"]) == ("Boolean", 3)
    assert inputs["DelayedSprouting"]["Default"] is False


@pytest.mark.parametrize(
    ("name", "wired", "cause"),
    [
        ("grow", {"Pattern": "glyder"}, "did you mean glider?"),
        ("grow", {"Layers": 0}, "engine.layers"),
        ("grow", {"Form": "blobs"}, "form.kind"),
        ("grow", {"Set": "twist"}, "KEY=VALUE"),
        ("grow", {"Plane": plane((0, 0, 0), (1, 0, 0), (2, 0, 0))}, "parallel"),
        ("grow", {"SeedPoints": point(-1.23432101234321e308, 0)}, "SeedPoints: it is an empty or"),
        ("grow", {"Guide": rhino.Mesh()}, "Guide: it is not a valid curve"),
        (
            "grow",
            {"Boundary": rhino.LineCurve(rhino.Point3d(0, 0, 0), rhino.Point3d(1, 0, 0))},
            "closed",
        ),
        ("life", {"Generations": -1}, "0 or more"),
        ("life", {"Size": 5000}, "past the limit"),
        ("life", {"Rule": "4555"}, "use /grow"),
        ("life", {"SeedPoints": point(-3, 0)}, "move the points or the Plane"),
        ("life", {"SeedPoints": point(3, -0.1)}, "move the points or the Plane"),
        ("life", {"SeedPoints": point(3, 40)}, "raise Size or Cell"),
        ("grow", {"Cell": [1, 2]}, "Cell takes one number or three"),
        ("recipe", {"Recipe": "[engine"}, "not valid TOML"),
    ],
)
def test_errors_show_on_the_component(hops, name, wired, cause):
    assert cause in hops.error(name, **wired)


def test_what_is_not_hops_gets_a_message(hops, voxelife):
    assert hops.call("GET", "/grew")[0] == 404
    assert "only /grow" in hops.describe("grew")["message"]
    assert b"only /grow" in hops.post({"pointer": "grew"})[1]
    assert b"not a request from Hops" in hops.call("POST", "/solve", b"[" * 5000)[1]
    assert "is in use" in voxelife("hops", "--port", hops.port)[2]


def test_foreign_and_oversized_requests_are_refused(hops):
    own, body = f"localhost:{hops.port}", b'{"pointer": "life"}'
    assert hops.call("POST", "/solve", body, Host=own, Origin=f"http://{own}")[0] == 200
    for header in {"Host": "site.example"}, {"Origin": "http://site.example"}, {"Origin": "null"}:
        assert hops.call("POST", "/solve", body, **header)[0] == 403
        assert hops.call("GET", "/grow", **header)[0] == 403
    large = body + b" " * MAX_REQUEST_BYTES
    assert (
        hops.call("POST", "/solve", large)[0]
        == hops.call("POST", "/solve", iter([large]))[0]
        == 413
    )


def test_files_are_read_only_within_the_folder_and_none_is_written(hops, folder):
    for place in folder, folder.parent:
        (place / "a.rle").write_text("2o$2o!")
        with zipfile.ZipFile(place / "all.zip", "w") as archive:
            archive.writestr("a.rle", "2o$2o!")
    (folder / "link.rle").symlink_to(folder.parent / "a.rle")
    (folder / "link.zip").symlink_to(folder.parent / "all.zip")
    (folder / "up").symlink_to(folder.parent)
    before = set(folder.parent.glob("*")) | set(folder.glob("*"))
    for name in "a.rle", "all.zip/a.rle", str(folder / "a.rle"):
        assert len(items(hops.solve("grow", Pattern=name, Layers=2, Detail=1)["Points"])) == 8
    outside = ["../a.rle", "../none.rle", str(folder.parent / "a.rle"), "~/a.rle", "link.rle"]
    for name in *outside, "up/a.rle", "link.zip/a.rle", "../all.zip/a.rle", "all.zip/../../a.rle":
        assert "not within the folder" in hops.error("grow", Pattern=name)
    (folder / "b.toml").write_text('engine.mask = "../site.dxf"')
    for recipe in "../a.toml", "b.toml", 'seed.parts = [{pattern = "../a.rle"}]':
        assert "not within the folder" in hops.error("recipe", Recipe=recipe)
    assert set(folder.parent.glob("*")) | set(folder.glob("*")) == before | {folder / "b.toml"}


def test_inputs_without_effect_get_notes_in_the_report(hops):
    wired = {"Pattern": "acorn", "SeedPoints": [point(x, y, 0) for x, y in GLIDER], "Layers": 3}
    outputs = hops.solve("grow", Form="blocks", Detail=2, Set="print.neck=2", **wired)
    assert [line for line in items(outputs["Report"]) if line.startswith("Note")] == [
        "Note: Detail has no effect, because Form is not smooth",
        "Note: Pattern has no effect, because SeedPoints is connected",
        "Note: print.neck has no effect, because print.support_free is false",
    ]
    report = items(hops.solve("life", Pattern="glider", RandomSeed=2)["Report"])
    assert report[-1] == "Note: RandomSeed has no effect, because the seed is not a soup"


def test_a_grafted_input_gives_a_branch_each_beside_a_deeper_one(hops):
    circle = rhino.ArcCurve.CreateFromCircle(rhino.Circle(rhino.Point3d(0, 0, 0), 7))
    layers = Tree({f"{{0;{n}}}": [n + 2] for n in range(3)})
    wired = {"Pattern": "block", "Form": "blocks", "Cell": 1, "Layers": layers}
    points = hops.solve("grow", Boundary=Tree({"{0;0;0}": [circle]}), **wired)["Points"]
    assert {path: len(x) for path, x in points.items()} == {
        "{0;0;0}": 8,
        "{0;1;0}": 12,
        "{0;2;0}": 16,
    }
    twists = Tree({path: [f"placement.twist={n}"] for n, path in enumerate(layers)})
    assert list(hops.solve("grow", Set=twists, **wired)["Points"]) == list(layers)


def test_life_gives_each_seed_of_a_list_its_own_rows(hops):
    outputs = hops.solve("life", RandomSeed=[1, 2, 3], Generations=[2, 4])
    assert list(outputs["States"]) == [f"{{0;{n};{row}}}" for n in range(3) for row in range(32)]
    last = hops.solve("life", RandomSeed=3, Generations=4)["States"]
    assert list(outputs["States"].values())[64:] == list(last.values())
    assert outputs["Generation"] == {"{0}": [2, 4, 4]}
    assert "graft it" in hops.error("life", RandomSeed=list(range(201)))


def test_a_refusal_is_not_remembered(hops, folder):
    wired = {"Pattern": "late.rle", "Layers": 2, "Form": "blocks"}
    assert hops.post(hops.request("grow", **wired))[0] == 422
    assert "late.rle" in hops.error("grow", **wired)
    (folder / "late.rle").write_text("2o$2o!")
    assert len(items(hops.solve("grow", **wired)["Points"])) == 8


def test_truss_gives_the_command_lines_verdict(hops, voxelife):
    outputs = hops.solve("truss", units="Meters", Layers=5, Cell=1, Radius=0.03, Solid=False)
    keys = ["units=m", "placement.cell=1", "form.radius=0.03", "form.solid=false"]
    words = ["build", "--layers", 5, "--form", "truss", "--structure", "--json"]
    found = json.loads(voxelife(*words, *(x for key in keys for x in ("--set", key)))[1])
    expected = [found["structure"][name] for name in ("truss_mass", "stress", "utilisation")]
    assert [items(outputs[x])[0] for x in ("Mass", "Stress", "Utilisation")] == pytest.approx(
        expected
    )
    assert f"Verdict: {items(outputs['Verdict'])[0]}" in items(outputs["Report"])
    assert list(outputs)[:6] == ["Mesh", "Points", "Lines", "Curves", "Names", "Report"]


def test_every_component_has_an_icon(hops):
    icons = {x["Uri"]: x["Icon"] for x in json.loads(hops.call("GET", "/")[1])}
    assert icons.pop("/recipe/truss") == icons["/truss"]
    assert len(set(icons.values())) == len(icons)
    for icon in icons.values():
        pixels = np.array(Image.open(io.BytesIO(base64.b64decode(icon))))
        assert pixels.shape == (24, 24, 4) and 0.2 < (pixels[..., 3] > 127).mean() < 0.95


def test_the_server_compiles_before_it_is_asked(folder, tmp_path):
    with running(folder, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) as client:
        assert any(line.startswith("Ready") for line in client.printed)
        compiled = set(tmp_path.rglob("*"))
        client.solve("sproutlife", Layers=20, Detail=1)
        assert compiled and set(tmp_path.rglob("*")) == compiled
