"""`file_units`, and what is said when a file's size does not fit."""

import json
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import trimesh
from typer.testing import CliRunner

import voxelife as vl
from voxelife.apps.cli.app import make_app
from voxelife.core.notes import collecting_notes
from voxelife.core.units import UNITS
from voxelife.geometry.meshes.files import read_mesh_file
from voxelife.housing.site.sizes import checked_plot

INSUNITS = {None: 0, "in": 1, "ft": 2, "mm": 4, "m": 6}
QUICK = {"units": "m", "form": "blocks", "engine.layers": 3, "engine.rule": "B3/S012345678"}


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def dxf(name, declared, width=70, depth=50, at=(0, 0), closed=True):
    document = ezdxf.new(units=INSUNITS[declared])
    corners = np.add([(0, 0), (width, 0), (width, depth), (0, depth)], at)
    document.modelspace().add_lwpolyline(corners.tolist(), close=closed)
    document.saveas(name)
    return name


def box(name, *sides):
    trimesh.creation.box(bounds=[[0, 0, 0], sides]).export(name)
    return name


def svg(name, size):
    with Path(name).open("w") as file:
        file.write(f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 80 60">')
        file.write('<rect x="5" y="5" width="70" height="50"/></svg>')
    return name


def built(keys, base=QUICK):
    return vl.build(vl.Recipe.load(None, base | keys))


def refusal(keys, base=QUICK):
    with pytest.raises(vl.InputError) as caught:
        built(keys, base)
    return str(caught.value)


@pytest.mark.parametrize(
    ("unit", "typed"),
    [
        ("m", ["m", "M", "metres", "Meters", " metre ", "m."]),
        ("mm", ["MM", "millimeters", "millimetre"]),
        ("cm", ["centimetres"]),
        ("in", ["inch", "Inches", "in.", '"']),
        ("ft", ["feet", "foot", "'"]),
    ],
)
def test_units_are_taken_as_people_type_them(unit, typed):
    for word in typed:
        recipe = vl.Recipe.load(None, {"units": word, "seed.file_units": word})
        assert recipe.units == recipe.seed.file_units == unit


def test_an_unknown_unit_is_refused_with_the_choices():
    with pytest.raises(vl.InputError, match=r"seed\.file_units cannot be 'cubits'; choose from mm"):
        vl.Recipe.load(None, {"seed.file_units": "cubits"})


@pytest.mark.parametrize("declared", [None, "mm", "in"])
@pytest.mark.parametrize("key", ["seed.pattern", "engine.mask.file", "placement.file"])
def test_a_drawing_gives_what_it_would_if_it_declared_the_unit(key, declared):
    is_guide, override = key == "placement.file", key.rpartition(".")[0] + ".file_units"
    keys = {"placement.cell": 2}
    if is_guide:
        keys = {"placement": "curve", "placement.cell": 0.1, "engine.layers": 60, "seed": "block"}
    right = built(keys | {key: dxf("a.dxf", "ft", closed=not is_guide)})
    told = built(keys | {key: dxf("a.dxf", declared, closed=not is_guide), override: "feet"})
    assert told.recipe.to_toml() == right.recipe.to_toml()  # so the key is gone, too
    assert told.report.notes == right.report.notes


@pytest.mark.parametrize("size", ["", 'width="8cm" height="6cm"', 'width="800" height="600"'])
def test_in_an_svg_it_is_the_unit_of_the_coordinates(size):
    keys = {"seed.pattern": svg("a.svg", size), "seed.file_units": "m", "placement.cell": 5}
    assert built(keys | {"engine.layers": 1}).stack.shape[1:] == (10, 14)


@pytest.mark.parametrize("suffix", ["stl", "glb"])
@pytest.mark.parametrize("unit", UNITS)
def test_a_mesh_takes_any_unit(tmp_path, suffix, unit):
    file = read_mesh_file(tmp_path / box(f"a.{suffix}", 2, 2, 2), file_units=unit)
    assert np.ptp(file.triangles("mm"), axis=(0, 1)) == pytest.approx(2 * UNITS[unit][0])


def test_an_envelope_and_an_obj_guide_take_it(tmp_path):
    keys = {"placement.cell": 1, "engine.envelope.file": box("a.stl", 900, 900, 600)}
    design = built(keys | {"engine.envelope.file_units": "cm"})
    assert design.recipe.engine.envelope.size == (7, 7, 5)
    assert "file_units" not in design.recipe.to_toml()
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 0 0 3000\nl 1 2\n")
    keys = {"placement": "curve", "placement.file": "a.obj", "placement.file_units": "mm"}
    assert built(keys).recipe.placement.points == ((0, 0, 0), (0, 0, 3))


@pytest.mark.parametrize(
    "keys",
    [
        {"seed.file_units": "m"},
        {"seed.pattern": "a.dxf", "seed.parts": [{"pattern": "block"}], "seed.file_units": "m"},
        {"engine.mask": "polygon", "engine.mask.file_units": "m"},
        {"engine.envelope.file": "a.vox", "engine.envelope.file_units": "m"},
    ],
)
def test_it_gets_a_note_where_nothing_has_a_true_size(keys):
    dxf("a.dxf", "m")
    built({"seed": "block"}).save("a.vox")
    assert any(f"{[*keys][-1]} has no effect" in note for note in built(keys).report.notes)


def test_a_mask_or_envelope_with_no_cell_says_what_the_file_declares():
    assert refusal({"engine.mask": dxf("a.dxf", "mm"), "placement.cell": 2}).endswith(
        "; a.dxf declares millimetres, which makes it 0.07 × 0.05 m; if that is wrong, set "
        "engine.mask.file_units=m (70 × 50 m) or ft (21.34 × 15.24 m)"
    )
    keys = {"engine.envelope.file": box("a.stl", 30, 20, 40), "placement.cell": 1}
    said = refusal(keys | {"engine.envelope.file_units": "mm"})
    assert "a.stl declares no units, and engine.envelope.file_units=mm makes it 0.03 ×" in said
    assert "set engine.envelope.file_units=m (30 × 20 × 40 m)" in said


def test_too_many_cells_says_what_the_file_declares():
    said = refusal({"engine.envelope": box("a.stl", 3e4, 2e4, 4e4), "placement.cell": 1})
    assert "past the limit" in said and "a.stl declares no units, so it is read in the" in said
    assert "set engine.envelope.file_units=mm (30 × 20 × 40 m)" in said
    for table, key in ("seed", "seed.pattern"), ("engine.mask", "engine.mask"):
        said = refusal({key: dxf("a.dxf", "m", 7e4, 5e4), "placement.cell": 1})
        assert f"set {table}.file_units=mm (70 × 50 m)" in said


@pytest.mark.parametrize("cell", [{}, {"placement.cell": 2}])
def test_a_seed_that_misses_its_mask_names_the_unit_that_brings_them_together(cell):
    keys = {"seed.pattern": dxf("seed.dxf", "mm", 20, 20, (1020, 2010))} | cell
    keys["engine.mask"] = dxf("plot.dxf", "m", at=(1000, 2000))
    said = refusal(keys)
    assert said.startswith("the mask removes every cell of the seed; seed.dxf declares millimetres")
    assert "set seed.file_units=m (20 × 20 m);" in said and "plot.dxf declares metres" in said
    assert len(built(keys | {"seed.file_units": "m"}).stack) > 100


def test_no_unit_is_proposed_for_drawings_that_are_just_apart():
    keys = {"seed.pattern": dxf("seed.dxf", "m", 20, 20, (-90, -90)), "placement.cell": 2}
    said = refusal(keys | {"engine.mask": dxf("plot.dxf", "m", at=(10, 10))})
    assert "if that is wrong" not in said and "(seed.file_units overrides that)" in said


def test_a_seed_that_shrinks_to_one_cell_gets_a_note():
    keys = {"seed.pattern": dxf("a.dxf", "mm"), "placement.cell": 2, "engine.rule": "B/S0"}
    assert any("set seed.file_units=m (70 × 50 m)" in note for note in built(keys).report.notes)


@pytest.mark.parametrize(
    ("flags", "units", "volume"),
    [
        (["--file-units", "millimetres"], "mm", 8),
        (["--file-units", "cm", "--units", "mm"], "mm", 8000),
    ],
)
@pytest.mark.parametrize("name", ["a.glb", "a.stl"])
def test_check_takes_it(name, flags, units, volume):
    result = CliRunner().invoke(
        make_app(), ["check", box(name, 2, 2, 2), "--quick", "--json", *flags]
    )
    found = json.loads(result.stdout)
    assert (found["units"], found["volume"], found["notes"]) == (units, pytest.approx(volume), [])


def test_fit_takes_it():
    for unit, expected in ("feet", ("ft", 1)), ("dm", ("mm", 100)):
        target = vl.fit(box("a.glb", 2, 2, 2), cell=1, file_units=unit).regrowth.target
        assert (target.units, target.cell[0]) == expected
    with pytest.raises(vl.InputError, match="file_units cannot be 'ells'"):
        vl.fit("a.glb", file_units="ells")


HOUSING = {"engine": "housing", "engine.layers": 2, "engine.floor_area_ratio": 0.4}
PLOT = [[0, 0], [40, 0], [40, 30], [0, 30]]
DEGREES = np.array([[11.57, 48.14], [11.571, 48.14], [11.571, 48.1405], [11.57, 48.1405]])


def site(**keys):
    with collecting_notes() as notes:
        return checked_plot(vl.Plot(**keys), "m"), notes


def geojson(name, corners):
    ring = [*np.asarray(corners).tolist(), np.asarray(corners[0]).tolist()]
    Path(name).write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    return name


@pytest.mark.parametrize(
    ("declared", "sides", "said"),
    [
        ("mm", (70, 50), "declares millimetres, which makes it 0.07 × 0.05 m"),
        ("in", (120, 90), "declares inches, which makes it 3.048 × 2.286 m"),
        ("m", (7e4, 5e4), "declares metres, which makes it 70,000 × 50,000 m"),
        (
            None,
            (7e4, 5e4),
            "declares no units, so it is read in the recipe's, as 70,000 × 50,000 m",
        ),
    ],
)
def test_a_site_of_an_unlikely_size_says_what_the_file_declares(declared, sides, said):
    message = refusal({"site.outline": dxf("a.dxf", declared, *sides)}, HOUSING)
    unit, size = ("mm", np.divide(sides, 1000)) if sides[0] > 1000 else ("m", sides)
    assert f"a.dxf {said}; if that is wrong, set site.file_units={unit} (" in message
    assert "longitude" not in message
    plot, _ = site(outline="a.dxf", file_units=unit)
    assert np.ptp(plot.outline, axis=0) == pytest.approx(size) and plot.file_units is None


def test_longitude_and_latitude_are_named_only_where_they_may_be():
    drawn = [dxf(f"{unit}.dxf", unit, 0.001, 0.0005, DEGREES[0]) for unit in (None, "mm", "m")]
    for outline in DEGREES.tolist(), (DEGREES[:, ::-1] + [0, 100]).tolist(), *drawn:
        assert "longitude and latitude" in refusal({"site.outline": outline}, HOUSING)
    for outline in np.divide(PLOT, 1000), np.divide(PLOT, 50) + 10, np.divide(PLOT, 1e4):
        message = refusal({"site.outline": outline.tolist()}, HOUSING)
        assert "longitude" not in message and message.endswith("m, in the recipe's units")


def test_neighbours_share_the_key_or_have_their_own():
    far = trimesh.creation.box(bounds=[[5e4, 0, 0], [7e4, 2e4, 9e3]])
    far.export("far.stl")
    for outline, key in (PLOT, "file_units"), (dxf("a.dxf", "m", 40, 30), "neighbours_file_units"):
        with pytest.raises(vl.InputError, match=rf"set site\.{key}=mm \(20 × 20 × 9 m\)"):
            site(outline=outline, neighbours="far.stl")
        plot, notes = site(outline=outline, neighbours="far.stl", **{key: "mm"})
        assert np.max(plot.outline) == 40 and plot.neighbours.value.max() == 70
        assert not notes and getattr(plot, key) is None


def test_neighbours_of_an_unlikely_size_get_a_note():
    _, (note,) = site(outline=PLOT, neighbours=box("a.stl", 2e4, 2e4, 9e3))
    assert "unlikely size" in note and "site.file_units=mm (20 × 20 × 9 m)" in note


def test_geojson_takes_it_unless_it_is_a_map():
    plot, notes = site(outline=geojson("a.geojson", PLOT), file_units="ft")
    assert np.max(plot.outline) == pytest.approx(12.192) and not notes
    _, (note,) = site(outline=geojson("a.geojson", DEGREES), file_units="ft")
    assert note.startswith("site.file_units has no effect")


def test_stating_the_units_keeps_the_names_of_the_objects():
    Path("a.obj").write_text("o Tower\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert ("the object 'Tower'", 1) in read_mesh_file(Path("a.obj"), file_units="m").objects
