"""The components under /recipe/, chained over HTTP, against the command line."""

import csv
import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
import rhino3dm as rhino
import trimesh
from PIL import Image

import voxelife as vl
from apps.grasshopper.hops_client import Tree, point, running
from voxelife.apps.grasshopper import wire
from voxelife.apps.grasshopper.field_step import HATCH, hatched
from voxelife.apps.grasshopper.recipe_lines import recipe_lines
from voxelife.apps.grasshopper.scattered import ScatteredValues
from voxelife.apps.grasshopper.server import COMPONENTS
from voxelife.geometry.cad.rhino import triangles_of
from voxelife.geometry.fields.distances import distances_to

P = rhino.Point3d


def box(low, high):
    return rhino.Brep.CreateFromBoundingBox(rhino.BoundingBox(P(*low), P(*high)))


def circle(x, y, z, radius):
    return rhino.ArcCurve.CreateFromCircle(rhino.Circle(P(x, y, z), radius))


def polyline(*corners):
    return rhino.PolylineCurve([P(*corner) for corner in corners])


def rectangle(x, y, u, v):
    return polyline((x, y, 0), (u, y, 0), (u, v, 0), (x, v, 0), (x, y, 0))


def wall():
    arcs = (rhino.Arc(P(0, 0, z), P(2, -0.5, z), P(4, 0, z)).ToNurbsCurve() for z in (0, 2))
    return rhino.NurbsSurface.CreateRuledSurface(*arcs)


BLOCKS, UNIT_CELLS = ("form", {"Form": "blocks"}), ("place", {"Cell": 1})
MASSING = ("region", {"Envelope": box((0, 0, 0), (16, 10, 14)), "Skin": 3})
CORNERS = [point(x, 0, z) for x in (0, 16) for z in (0, 14)]
CHAINS = {
    "tower": [
        ("seed", {"SoupSize": 8, "Symmetry": "mirror", "RandomSeed": 2}),
        ("grow", {"Rule": "B36/S23", "Layers": 8}),
        ("form", {"Detail": 2, "Thickness": [1.5, 0.8]}),
        ("place", {"Height": 20, "Twist": 30}),
    ],
    "drawn seed": [
        ("seed", {"Drawing": [rhino.Point(P(1, 1, 0)), rectangle(3, 0, 6, 4)]}),
        ("region", {"Boundary": circle(3, 2, 0, 6)}),
        ("grow", {"Layers": 6}),
        *(UNIT_CELLS, BLOCKS),
    ],
    "massing": [
        MASSING,
        ("field", {"Attractors": rhino.Point(P(0, 0, 7)), "Reach": 12, "Values": [0.1, 0.5]}),
        ("finish", {"FloorHeight": 5, "Cut": box((6, -1, -1), (10, 11, 4))}),
        *(UNIT_CELLS, ("form", {"Detail": 1})),
    ],
    "values at points": [
        MASSING,
        ("field", {"Points": CORNERS, "Values": [0.1, 0.2, 0.5, 0.4]}),
        ("field", {"Attractors": box((0, 0, 0), (4, 4, 4)), "Values": [0.1, 0.5], "Mix": "min"}),
        *(UNIT_CELLS, BLOCKS),
    ],
    "loft": [
        ("region", {"Loft": [circle(5, 0, 14, 4), circle(0, 0, 2, 3), circle(10, 0, 2, 3)]}),
        *(UNIT_CELLS, BLOCKS),
    ],
    "guide": [
        ("place", {"Guide": polyline((0, 0, 0), (2, 0, 10), (8, 0, 20)), "Cell": 1}),
        *(("grow", {"Layers": 8}), BLOCKS),
    ],
    "sproutlife": [
        ("set", {"Set": ["engine.kind=sproutlife"]}),
        ("seed", {"Drawing": [rhino.Point(P(x, 0, 0)) for x in (0, 30)]}),
        *(("grow", {"Layers": 12}), UNIT_CELLS, BLOCKS),
    ],
    "facade": [
        ("field", {"Drives": "open", "Attractors": polyline((0, 0, 0), (0, 0, 2))}),
        ("screen", {"PanelSize": [1.5, 1.2]}),
        ("place", {"Surface": wall(), "Cell": 0.12}),
    ],
    "truss": [("grow", {"Layers": 4}), UNIT_CELLS, ("truss", {"Tube": [0.08, 0.004]})],
    "housing": [
        (
            "housing",
            {"Site": rectangle(0, 0, 40, 34), "Pinned": rectangle(6, 6, 13, 13), "Floors": 3},
        )
    ],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("composing")


@pytest.fixture(scope="module")
def hops(folder):
    with running(folder) as client:
        yield client


def solved(hops, *steps, end="build", units="Meters"):
    return hops.chain(*steps, (end, {}), units=units)


def flat(tree):
    return [item for branch in tree.values() for item in branch]


def corners(outputs):
    return np.concatenate([triangles_of(mesh) for mesh in flat(outputs["Mesh"])])


def cells(hops, *steps, **options):
    return np.array(flat(solved(hops, *steps, end="cells", **options)["Points"]))


def saved(outputs):
    Path("a.toml").write_text("\r\n".join(flat(outputs["Recipe"])), "utf-8", newline="")
    return "a.toml"


def table(voxelife, outputs, name):
    assert voxelife("build", saved(outputs), "--no-measures", "-o", f"a.{name}.csv")[0] == 0
    with Path(f"a.{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", CHAINS)
def test_the_command_line_builds_the_same_model_from_the_text(hops, voxelife, folder, name):
    before = set(folder.iterdir())
    outputs = solved(hops, *CHAINS[name])
    assert not any("no effect" in line for line in flat(outputs["Report"]))
    assert voxelife("build", saved(outputs), "--no-measures", "-o", "a.3dm", "-o", "b.toml")[0] == 0
    model = vl.build("b.toml").model
    expected = np.concatenate([mesh.corners() for mesh in model.meshes()]) + model.origin
    assert np.array_equal(corners(outputs), expected)
    assert set(folder.iterdir()) == before


def test_the_text_goes_back_into_a_chain(hops):
    first = solved(hops, *CHAINS["massing"])
    assert np.array_equal(
        corners(hops.chain(("build", {}), units="Meters", **first)), corners(first)
    )
    in_feet = hops.chain(("finish", {"Rim": 2}), ("build", {}), units="Feet", **first)
    assert tomllib.loads("\n".join(flat(in_feet["Recipe"])))["finish"]["rim"] == pytest.approx(
        0.6096
    )
    assert corners(in_feet)[..., 0].max() == pytest.approx(16 / 0.3048, rel=0.01)


def test_connected_geometry_equals_the_same_in_files(hops, voxelife):
    def drawn(name, *shapes):
        file = rhino.File3dm()
        file.Settings.ModelUnitSystem = rhino.UnitSystem.Meters
        for shape in shapes:
            file.Objects.Add(shape)
        file.Write(name, 7)
        return name

    top, *feet = CHAINS["loft"][0][1]["Loft"]
    plans = {2: drawn("feet.3dm", *feet), 14: drawn("top.3dm", top)}
    envelope = {"file": drawn("mass.3dm", MASSING[1]["Envelope"]), "skin": 3}
    for step, keys in (
        (CHAINS["loft"][0], {"engine.loft": [{"height": z, "plan": x} for z, x in plans.items()]}),
        (MASSING, {"engine.envelope": envelope}),
        (
            ("place", {"Surface": wall()}),
            {"placement": {"kind": "surface", "file": drawn("s.3dm", wall())}},
        ),
    ):
        keys |= {"units": "m", "engine.look": "lace", "placement.cell": 0.5, "form.kind": "blocks"}
        model = vl.build(vl.Recipe.load(None, keys)).model
        outputs = solved(hops, step, ("grow", {"Look": "lace"}), ("place", {"Cell": 0.5}), BLOCKS)
        assert np.array_equal(corners(outputs), next(model.meshes()).corners() + model.origin)


def test_the_order_of_steps_does_not_matter(hops):
    steps = CHAINS["facade"]
    assert np.array_equal(corners(solved(hops, *steps)), corners(solved(hops, *steps[::-1])))


@pytest.mark.parametrize(
    "source",
    [
        {"Attractors": rhino.Point(P(0, 5, 7)), "Reach": 16},
        {"Attractors": polyline((0, 0, 0), (0, 10, 14)), "Reach": 16},
        {"Attractors": box((-1, -50, -50), (0, 50, 50)), "Reach": 16},
        {"Gradient": {"From": point(0, 0), "To": point(16, 0)}},
        {"Points": [point(0, 5, 7), point(16, 5, 7)]},
        {"Image": "ramp.png"},
    ],
    ids=["point", "curve", "solid", "line", "values", "image"],
)
def test_every_source_of_a_field_shows_its_effect(hops, folder, source):
    Image.linear_gradient("L").rotate(90).save(folder / "ramp.png")
    region = ("region", {"Envelope": MASSING[1]["Envelope"]})
    for values, sign in ([0.05, 0.5], 1), ([0.5, 0.05], -1):
        field = ("field", source | {"Values": values})
        assert sign * (cells(hops, region, field, UNIT_CELLS, BLOCKS)[:, 0].mean() - 8) > 0.6


def test_lengths_in_steps_follow_the_document(hops):
    line = {"From": point(0, 0, 0), "To": point(0, 0, 8)}
    field = ("field", {"Drives": "radius", "Gradient": line, "Values": [0.2, 0.1]})
    steps = ("grow", {"Layers": 4}), ("place", {"Cell": 2}), field, ("truss", {"Solid": False})
    metres, yards = (solved(hops, *steps, end="bars", units=x) for x in ("Meters", "Yards"))
    for name in "Lines", "Length", "Diameter":
        assert np.array(flat(yards[name])) == pytest.approx(np.array(flat(metres[name])), abs=1e-4)
    assert 0.2 <= min(flat(metres["Diameter"])) < max(flat(metres["Diameter"])) <= 0.4


def test_cells_come_by_layer_with_their_data(hops):
    steps = ("seed", {"Pattern": "blinker"}), ("grow", {"Layers": 3}), UNIT_CELLS, BLOCKS
    outputs = solved(hops, *steps, end="cells")
    assert outputs["Generation"] == {f"{{0;{n}}}": [n] * 3 for n in range(3)}
    for points, ages in zip(outputs["Points"].values(), outputs["Age"].values(), strict=True):
        assert len({z for *_, z in points}) == 1
        assert ages[[[x, y] for x, y, _ in points].index([0, 0])] == max(ages)


def test_bars_come_by_mark_with_the_tables_forces(hops, voxelife):
    outputs = solved(hops, *CHAINS["truss"], end="bars")
    rows = table(voxelife, solved(hops, *CHAINS["truss"]), "forces")
    assert sorted(flat(outputs["Bar"])) == list(range(1, len(rows) + 1))
    for path, bars in outputs["Bar"].items():
        own = [rows[bar - 1] for bar in bars]
        assert {f"{{0;{row['mark']}}}" for row in own} == {path}
        expected = [float(row["utilisation"]) for row in own]
        assert outputs["BarUtilisation"][path] == pytest.approx(expected, rel=1e-3, abs=1e-4)
        lengths = np.linalg.norm(np.diff(outputs["Lines"][path], axis=1), axis=2).ravel()
        assert outputs["Length"][path] == pytest.approx(lengths)
    assert flat(outputs["Utilisation"]) == [max(flat(outputs["BarUtilisation"]))]


def test_panels_come_by_row_with_their_cuts(hops, voxelife):
    outputs = solved(hops, *CHAINS["facade"], end="panels")
    rows = table(voxelife, solved(hops, *CHAINS["facade"]), "panels")
    assert list(outputs["Name"].values()) == [[f"R{y}C{x}" for x in (1, 2, 3)] for y in (1, 2)]
    assert flat(outputs["Mass"]) == [float(row["mass_kg"]) for row in rows]
    assert all(shares[0] != shares[-1] for shares in outputs["Open"].values())
    assert list(outputs["Cuts"]) == [f"{{0;{y};{x}}}" for y in (1, 2) for x in range(3)]
    for row, mesh, cuts in zip(rows, flat(outputs["Mesh"]), outputs["Cuts"].values(), strict=True):
        assert mesh.IsClosed and all(curve.IsClosed for curve in cuts)
        assert len(cuts) == 1 + int(row["openings"])
        assert pytest.approx(float(row["x"]), abs=0.05) == mesh.GetBoundingBox().Center.X
        assert pytest.approx(float(row["width"]), abs=1e-4) == cuts[0].GetBoundingBox().Diagonal.X


def test_flats_come_by_floor_and_a_pinned_one_is_where_it_was_drawn(hops, voxelife):
    outputs = solved(hops, *CHAINS["housing"], end="flats")
    rows = table(voxelife, whole := solved(hops, *CHAINS["housing"]), "flats")
    assert all(len(mesh.VertexColors) for mesh in flat(whole["Mesh"]))
    for path, flats in outputs["Flat"].items():
        assert {f"{{0;{rows[n - 1]['floor']}}}" for n in flats} == {path}
        assert outputs["Area"][path] == [float(rows[n - 1]["net_m2"]) for n in flats]
    centre = flat(outputs["Mesh"])[flat(outputs["Pinned"]).index("P1")].GetBoundingBox().Center
    assert pytest.approx([9.5, 9.5], abs=1) == [centre.X, centre.Y]


def test_a_list_or_a_tree_gives_a_design_for_each_item(hops):
    def counts(layers):
        steps = ("seed", {"Pattern": "block"}), ("grow", {"Layers": layers}), BLOCKS
        return {path: len(x) for path, x in solved(hops, *steps, end="cells")["Points"].items()}

    expected = {f"{{0;{n};{layer}}}": 4 for n in (0, 1) for layer in range(n + 2)}
    assert counts([2, 3]) == counts(Tree({"{0;0}": [2], "{0;1}": [3]})) == expected


@pytest.mark.parametrize("region", [{}, {"Boundary": circle(0, 0, 0, 9)}])
def test_a_changed_file_is_read_again(hops, folder, region):
    for text, count in ("2o$2o!", 8), ("3o!", 6):
        (folder / "seed.rle").write_text(text)
        hops.cache.clear()
        steps = ("seed", {"Pattern": "seed.rle"}), ("grow", {"Layers": 2}), BLOCKS
        assert len(cells(hops, *steps, ("region", region), UNIT_CELLS)) == count


@pytest.mark.parametrize(
    ("name", "wired", "words"),
    [
        ("form", {"Form": "blocks", "Calm": 0.5}, "Calm has no effect, because Form is blocks"),
        ("region", {"Skin": 2}, "Skin has no effect, because Envelope is not connected"),
        ("place", {"Depth": 2}, "Depth has no effect, because Surface is not connected"),
        ("seed", {"Pattern": "block", "SoupSize": 9}, "SoupSize has no effect, because Pattern is"),
        ("grow", {"Layers": 2}, "engine.layers = 3 has no effect, because it is also set to 2"),
    ],
)
def test_an_input_with_no_effect_warns_and_is_in_the_report(hops, name, wired, words):
    pending = hops.chain(("grow", {"Layers": 3}), (name, wired))
    assert words in hops.warnings[0]
    assert words in " ".join(flat(hops.chain(("cells", {}), **pending)["Report"]))


POINT = rhino.Point(P(0, 0, 0))


@pytest.mark.parametrize(
    ("name", "wired", "cause"),
    [
        ("grow", {"Look": "lacy"}, "lace"),
        ("grow", {"Layers": 0}, "engine.layers"),
        ("grow", {"Recipe": '{"voxelife":2}'}, "damaged"),
        ("grow", {"Recipe": "../a.toml"}, "not within the folder"),
        ("seed", {"Drawing": box((0, 0, 0), (1, 1, 1))}, "Drawing takes points or curves"),
        ("region", {"Envelope": POINT}, "Envelope takes surfaces or meshes, not points"),
        ("region", {"Boundary": polyline((0, 0, 0), (1, 0, 0))}, "needs a closed curve"),
        ("region", {"Loft": circle(0, 0, 0, 1)}, "two heights"),
        ("region", {"Loft": polyline((0, 0, 0), (1, 0, 1), (0, 1, 0), (0, 0, 0))}, "not level"),
        ("field", {}, "connect Attractors"),
        ("field", {"Drives": "height", "Attractors": POINT}, "choose from density"),
        ("field", {"Attractors": POINT, "Image": "sun"}, "chain two fields"),
        ("field", {"Attractors": POINT, "Values": 0.2}, "values"),
        ("field", {"Attractors": POINT, "Mix": "sum"}, "mean"),
        ("field", {"Points": CORNERS, "Values": [1, 2]}, "Points has 4 items, but Values has 2"),
        ("field", {"Points": CORNERS, "Values": [0, np.nan, 0, 1]}, "Values: item 1 is nan"),
        ("field", {"Points": CORNERS, "Values": [0, 0, 1e13, 1]}, "Values: item 2 is 1e+13"),
        ("field", {"Image": "../a.png"}, "not within the folder"),
        ("place", {"Surface": box((0, 0, 0), (1, 1, 1))}, "closed"),
        ("place", {"Surface": wall(), "Guide": circle(0, 0, 0, 1)}, "not both"),
        ("housing", {"Site": [rectangle(0, 0, 9, 9), rectangle(20, 0, 29, 9)]}, "one piece"),
        ("housing", {"Pinned": polyline((0, 0, 0), (1, 0, 0))}, "a curve is open"),
        ("set", {"Set": "units=m"}, "the document's units"),
        ("bars", {}, "only a truss"),
        ("panels", {}, "PanelSize"),
        ("flats", {}, "only a building"),
    ],
)
def test_a_fault_shows_on_its_own_component(hops, name, wired, cause):
    assert cause in hops.error(f"recipe/{name}", **wired)


def test_after_a_red_component_nothing_is_built_but_the_other_variants(hops):
    sizes = Tree({"{0;0}": [8], "{0;1}": [-8], "{0;2}": [9]})
    outputs = hops.solve("recipe/seed", may_fail=True, SoupSize=sizes)
    for name, wired in ("grow", {"Layers": 2}), BLOCKS, ("build", {}):
        outputs = hops.solve(f"recipe/{name}", may_fail=True, Recipe=outputs["Recipe"], **wired)
        assert hops.warnings == ["an earlier component has an error; see the red one"]
    assert list(outputs["Mesh"]) == ["{0;0}", "{0;2}"]


def test_a_truss_with_solid_off_is_built_as_its_bars(hops):
    steps = ("grow", {"Layers": 3}), UNIT_CELLS, ("truss", {"Solid": False})
    bars = flat(solved(hops, *steps, end="bars")["Lines"])
    assert bars and sorted(flat(solved(hops, *steps)["Curves"])) == sorted(bars)


def test_one_number_is_a_square_plate_or_panel(hops):
    square = hops.chain(("screen", {"Size": [4, 4], "PanelSize": [2, 2]}))
    assert hops.chain(("screen", {"Size": 4, "PanelSize": 2})) == square


def test_a_list_of_files_gives_a_design_for_each(hops, folder):
    for layers in 2, 3:
        (folder / f"{layers}.toml").write_text(f"seed = 'block'\nengine.layers = {layers}")
    points = hops.solve("recipe/cells", Recipe=["2.toml", "3.toml"])["Points"]
    assert list(points) == ["{0;0;0}", "{0;0;1}", "{0;1;0}", "{0;1;1}", "{0;1;2}"]


def test_the_all_in_one_recipe_ends_a_chain_too(hops):
    steps = ("seed", {"Pattern": "glider"}), BLOCKS
    outputs = hops.solve("recipe", Set="engine.layers=3", **hops.chain(*steps))
    expected = cells(hops, *steps, ("grow", {"Layers": 3}), units="Millimeters")
    assert flat(outputs["Points"]) == expected.tolist()


@pytest.mark.parametrize(
    ("site", "pin", "floor", "unused"),
    [(0, 0, None, []), (0, 3, 1, []), (12, 12, None, []), (0, 3, None, ["Pinned"])],
)
def test_heights_that_housing_cannot_use_are_named(hops, site, pin, floor, unused):
    wired = {"Site": circle(0, 0, site, 30), "Pinned": circle(0, 0, pin, 4), "PinnedFloor": floor}
    hops.chain(("housing", wired), units="Meters")
    assert re.findall(r"the height of (\w+) has no effect", " ".join(hops.warnings)) == unused


def test_housing_stands_at_the_height_of_its_site(hops):
    steps = ("housing", {"Site": circle(0, 0, 52, 22), "Floors": 2}), BLOCKS
    assert cells(hops, *steps, units="Meters")[:, 2].min() == pytest.approx(52 + 1.5)


def test_a_pending_recipe_that_was_edited_is_built_or_refused(hops):
    (text,) = flat(hops.chain(*CHAINS["values at points"], units="Meters")["Recipe"])
    keys, random = json.loads(text), np.random.default_rng(0)
    envelope = keys["drawn"]["envelope"]
    edits = [{"items": []}, {"items": [[2, 36]]}, {"items": [[3, -3]]}, {"data": "AAAA"}]
    texts = [keys | {"drawn": {"envelope": envelope | edit}} for edit in edits]
    texts += [keys | {"drawn": {part: envelope}} for part in ("seed", "mask", "loft")]
    cut = [text[:n] + text[n + 1 :] for n in random.integers(len(text), size=25)]
    for edited in *(json.dumps(x, separators=",:") for x in texts), *cut:
        assert hops.post(hops.request("recipe/build", Recipe=edited))[0] in (200, 422)


def test_inputs_come_from_the_options_and_the_manual_lists_them(hops):
    inputs = {x["Name"]: x["Description"] for x in hops.describe("recipe/place")["Inputs"]}
    assert inputs["Twist"].startswith(vl.Column.model_fields["twist"].description)
    assert "in the document's units" in inputs["Height"]
    manual = (Path(__file__).parents[3] / "docs/rhino.md").read_text("utf-8")
    rows = dict(re.findall(r"(?m)^\| `/(recipe/\w+)` \| ([\w, ]+) \|", manual))
    for path, component in COMPONENTS.items():
        if "/" in path:
            assert len(component.inputs) <= 9
            assert rows[path] == ", ".join(
                x.name for x in component.inputs[1:] or component.outputs
            )


def test_any_text_in_a_recipe_survives_its_lines():
    random = np.random.default_rng(0)
    for _ in range(300):
        title = "".join(random.choice([*"a '\"\\\n\t{#=塔", "'''", '"""'], random.integers(1, 9)))
        recipe = vl.Recipe(drawing={"title": title})
        assert tomllib.loads("\n".join(recipe_lines(recipe))) == tomllib.loads(recipe.to_toml())


def test_the_items_of_an_input_share_one_limit_and_the_rest_are_not_read(monkeypatch):
    monkeypatch.setattr(wire, "MAX_POINTS", 100)
    cube = json.dumps(box((0, 0, 0), (1, 1, 1)).Encode())  # 12 triangles
    assert len(wire.decode_all("Geometry", [cube] * 2)) == 2
    with pytest.raises(vl.InputError, match="108 points is past the limit of 100"):
        wire.decode_all("Geometry", [cube] * 3 + ["not geometry"])


def test_a_step_refuses_a_recipe_that_the_next_could_not_send(monkeypatch):
    monkeypatch.setattr("voxelife.apps.grasshopper.step.MAX_REQUEST_BYTES", 1000)
    seed = COMPONENTS["recipe/seed"]
    points = list(np.random.default_rng(0).random((100, 3)))
    assert seed.solver(seed, {"Drawing": points[:5]}, "Meters")["Recipe"]
    with pytest.raises(vl.InputError, match="bytes in a Recipe is past the limit"):
        seed.solver(seed, {"Drawing": points}, "Meters")


def test_numbers_have_no_decimal_point():
    values = np.array([0, -1.5, 1e-9, 5400000.123, 1e20])
    texts = [item["data"] for item in wire.numbers(values)]
    assert "." not in "".join(texts) and list(map(json.loads, texts)) == values.tolist()


def test_scattered_values_meet_their_points_and_have_no_jumps():
    rows = np.random.default_rng(0).random((60, 4))
    function = ScatteredValues(rows)
    assert function(*rows[:, :3].T) == pytest.approx(rows[:, 3])
    along = function(*np.linspace([0, 0, 0], [1, 1, 1], 20_000).T)
    assert np.abs(np.diff(along)).max() < 0.002 < np.ptp(along)


def test_the_distance_to_a_mesh_is_to_its_faces():
    triangles = trimesh.creation.box([10, 10, 10]).triangles
    places = np.random.default_rng(0).uniform(-5, 5, (500, 3))
    errors = distances_to(hatched(triangles), places, np.inf) - (5 - np.abs(places).max(axis=1))
    assert errors.min() > -1e-9 and errors.max() < 10 * 3**0.5 / HATCH
