"""A kit is judged by putting it together from its exported files."""

import csv
import re
import shutil
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import rhino3dm
from PIL import Image

import voxelife as vl
from soak.judge import Solid, read_corners
from support.assembling import (
    TABLES,
    faults_of_assembly,
    flat_patches,
    printed_hubs,
    read_shells,
    read_table,
)
from voxelife.core.truss import Truss
from voxelife.fabrication.kit import hubs as hub_module
from voxelife.fabrication.kit.defaults import kit_form
from voxelife.fabrication.kit.kit import Kit
from voxelife.forms.structure.sockets import Sockets, make_room
from voxelife.forms.structure.summary import structure_rows
from voxelife_exporters.model import MILLIMETRES

EXAMPLE = Path(__file__).parents[2] / "examples" / "desk-kit.toml"
GLIDER = {"seed": "glider", "engine.layers": 3, "form": "truss", "structure.connectors": True}
LINES = {"form.solid": False}
UNEVEN = {"engine.layers": 2, "placement.twist": 9, "placement.taper": 0.97, "units": "m"}
UNEVEN |= {"placement.cell": 0.5, "structure.tube": 0.02}
SLACK = 0.06  # mm: half the cut list's step, and a little for the mesh


def build(keys):
    return vl.build(vl.Recipe.load(None, GLIDER | keys))


def export(design, folder):
    endings = ["connectors.stl", *(f"{name}.csv" for name in (*TABLES, "nesting", "forces"))]
    design.save(*(folder / f"kit.{ending}" for ending in endings))
    return folder / "kit"


def kit_of(nodes, bars, **keys):
    truss = Truss(np.array(nodes, float), np.array(bars), np.full(len(bars), 2.0), precision=0.1)
    return Kit.of(truss, vl.Structure(connectors=True, **keys), (220, 220, 250), "mm")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    design = vl.build(vl.Recipe.load(EXAMPLE, {"print.bed": [150, 120, 100]}))
    stem = export(design, tmp_path_factory.mktemp("desk"))
    return design, stem, list(printed_hubs(stem))


def test_the_desk_kit_goes_together(desk):
    design, stem, hubs = desk
    assert faults_of_assembly(stem, hubs, SLACK) == {}
    assert len(hubs) == len(design.truss.nodes) >= 4 * len({mark for mark, *_ in hubs})
    assert design.structure.mechanisms == 0
    assert design.structure.utilisation < 1


@pytest.mark.parametrize(
    ("error", "expected"), [(-0.3, {"bars too short"}), (0.3, {"bars too long", "overlaps"})]
)
def test_one_wrong_length_is_caught(desk, tmp_path, error, expected):
    _, stem, hubs = desk
    shutil.copytree(stem.parent, tmp_path, dirs_exist_ok=True)
    cuts = read_table(path := tmp_path / "kit.cuts.csv")
    cuts[2]["length"] += error
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([cuts[0], *(cut.values() for cut in cuts)])
    faults = faults_of_assembly(tmp_path / "kit", hubs, SLACK)
    assert faults.keys() == expected
    assert min(faults.values()) == cuts[2]["count"]


@pytest.mark.parametrize(
    "keys",
    [
        {},  # bars cross
        {"placement.twist": 40, "placement.taper": 0.7, "form.radius": [3, 2], "units": "mm"},
        {"form.reach": 3, "placement.cell": 45, "structure.tube": [5, 1]},  # angles are tight
        {"placement.cell": 26, "structure.tube": 4},  # bars are short
        {"form.links": "lean", "structure.stiffen": True, "units": "ft"},
        {"placement": "ring", "placement.upright": True, "engine.layers": 8, "seed": "blinker"},
        {"units": "m", "structure.sizes": [[0.0213, 0.002], [0.0337, 0.0026]]},
        {"engine.layers": 1, "structure.tube": 20, "structure.socket_wall": 0.6},
        UNEVEN,
        UNEVEN | {"units": "in", "placement.cell": 20, "structure.tube": 0.75},
    ],
    ids=[
        "plain",
        "twisted",
        "tight",
        "short",
        "stiffened",
        "ring",
        "tubes",
        "thin walls",
        "m",
        "in",
    ],
)
def test_an_ordinary_truss_gives_a_kit_that_goes_together(keys, tmp_path):
    design = build(LINES | keys)
    stem = export(design, tmp_path)
    slack = SLACK / MILLIMETRES[design.recipe.units]
    assert faults_of_assembly(stem, list(printed_hubs(stem)), slack) == {}
    assert design.truss.pieces == 1
    assert not Solid(read_corners(stem.with_suffix(".connectors.stl"))).faults()


def test_a_kit_in_metres_is_printed_and_described_in_millimetres(tmp_path):
    design = build(LINES | UNEVEN | {"print.bed": [0.3, 0.25, 0.2]})
    stem = export(design, tmp_path)
    design.save(tmp_path / "kit.connectors.3mf", tmp_path / "kit.html")
    shells = read_shells(tmp_path / "kit.connectors-01.stl")
    assert all(
        shell.extents.max() > 40 and (shell.bounds[1] < [300, 250, 200]).all() for shell in shells
    )
    assert b'unit="millimeter"' in ZipFile(tmp_path / "kit.connectors.3mf").read("3D/3dmodel.model")
    units = {n: read_table(stem.with_suffix(f".{n}.csv"))[0]["units"] for n in (*TABLES, "nesting")}
    assert units == dict.fromkeys(units, "m") | {"connectors": "mm"}
    page = (tmp_path / "kit.html").read_text("utf-8")
    shortest = round(1000 * design.truss.cut_list()["length"][0])
    for text in f"<td>{shortest} mm</td>", "ø20 mm, 2,400 mm long", "of 300 × 250 mm":
        assert text in page
    for text in "20.4 mm wide", "wall of 3 mm", "ø20 mm, 2,400 mm long", "300 × 250 × 200 mm":
        assert text in str(design.report)


@pytest.mark.parametrize("seed", range(5))
def test_bars_of_nearly_one_length_share_a_mark_and_still_reach_their_sockets(seed):
    random = np.random.default_rng(seed)
    ways = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1]]) + random.uniform(-0.05, 0, (6, 3, 3))
    ways *= random.uniform(200, 203, (6, 3, 1)) / np.linalg.norm(ways, axis=2, keepdims=True)
    nodes = np.vstack([np.vstack([[0, 0, 0], arms]) + 500 * n for n, arms in enumerate(ways)])
    bars = [(4 * n, 4 * n + arm) for n in range(6) for arm in (1, 2, 3)]
    # Every node of a chain differs, but the tips of these stars are copies of one hub.
    stars = kit_of(nodes, bars)
    angles = np.cumsum(random.uniform(0.2, 1.2, 20) * (-1) ** np.arange(20))
    steps = random.uniform(200, 203, (20, 1)) * np.c_[np.cos(angles), np.sin(angles), 0 * angles]
    links = np.cumsum(steps, axis=0), [(n, n + 1) for n in range(19)]
    chain, exact = kit_of(*links), kit_of(*links, socket_depth=10)
    for kit in stars, chain, exact:
        truss, depths = kit.truss, kit.socket_table()["depth"]
        listed = truss.cut_list()["length"][truss.marks.bars - 1]
        assert np.abs(listed - truss.cut_lengths).max() < SLACK
        assert 9.5 <= depths.min() <= depths.max() < 10.03
    assert chain.truss.marks.bars.max() <= 6 < exact.truss.marks.bars.max()
    assert set(exact.socket_table()["depth"]) == {10}


def test_every_copy_stands_on_a_plate_apart_from_the_others(desk):
    design, stem, hubs = desk
    plates = sorted(stem.parent.glob("kit.connectors-*.stl"))
    whole = Solid(read_corners(stem.with_suffix(".connectors.stl")))
    assert len(plates) > 1
    assert (whole.faults(), whole.pieces) == ({}, len(hubs))
    for shells in map(read_shells, plates):
        for shell in shells:
            assert (shell.bounds[0] >= 0).all()
            assert (shell.bounds[1] <= design.recipe.print.bed).all()
            assert shell.area_faces[shell.triangles[..., 2].max(axis=1) < 0.01].sum() > 20
        for one, other in combinations((shell.bounds for shell in shells), 2):
            assert max(*(one[0] - other[1]), *(other[0] - one[1])) > 2


def test_each_socket_carries_its_own_letter(desk):
    """The raised face of a letter has the same area wherever it is, and other letters differ."""
    areas = defaultdict(list)
    for mesh, sockets in {mark: hub for mark, *hub in desk[2]}.values():
        patches = [
            (np.average(mesh.face_normals[x], 0, mesh.area_faces[x]), mesh.triangles[x], x)
            for x in flat_patches(mesh)
        ]
        raised = [x for x in patches if abs(x[1][0, 0] @ x[0] - 4.35) < 0.05]
        for letter, socket in sockets.items():
            sides = Counter()
            for normal, corners, patch in raised:
                away = np.linalg.norm(np.cross(corners, socket.way), axis=2).max()
                if away < 5 and abs(normal @ socket.way) < 0.01 < (corners @ socket.way).min():
                    sides[*normal.round(1)] += mesh.area_faces[patch].sum()
            areas[letter].append(min(sides.values()))  # a hub's mark is larger
    assert all(np.ptp(found) < 0.03 and found[0] > 2 for found in areas.values())
    assert len({round(found[0], 1) for found in areas.values()}) > len(areas) / 2


def test_the_marks_agree_in_every_table_and_the_stock_holds_every_bar(desk):
    bars, cuts, nodes, nesting, forces = (
        read_table(desk[1].with_suffix(f".{name}.csv"))
        for name in ("bars", "cuts", "nodes", "nesting", "forces")
    )
    assert [bar["mark"] for bar in bars] == [row["mark"] for row in forces]
    for end in ("start", "end"):
        assert all(bar[f"{end}_hub"] == nodes[int(bar[end]) - 1]["hub"] for bar in bars)
    pieces = Counter((row["mark"], row["length"]) for row in nesting)
    assert pieces == {(cut["mark"], cut["length"]): cut["count"] for cut in cuts}
    sticks = defaultdict(list)
    for row in nesting:
        sticks[row["stock"]].append(row)
    for rows in sticks.values():
        starts, lengths = (np.array([row[name] for row in rows]) for name in ("start", "length"))
        assert np.allclose(np.diff(starts), lengths[:-1] + 1)
        assert starts[-1] + lengths[-1] <= 1000
        assert rows[-1]["waste"] == pytest.approx(1000 - lengths.sum())
    assert len(sticks) <= np.ceil(sum(row["length"] + 1 for row in nesting) / 1001) + 1


def test_the_model_shows_hubs_whose_feet_stand_level(desk, tmp_path):
    design = desk[0]
    design.save(*(tmp_path / name for name in ("k.3dm", "k.obj", "k.stl", "k.connectors.3mf")))
    marks = {mark for mark, *_ in desk[2]}
    assert {
        x.Name for x in rhino3dm.File3dm.Read(str(tmp_path / "k.3dm")).InstanceDefinitions
    } == marks
    names = ZipFile(tmp_path / "k.connectors.3mf").read("Metadata/Slic3r_PE_model.config").decode()
    assert {*re.findall(r"H\d+", names)} == marks
    parts, fused = (Solid(read_corners(tmp_path / name)) for name in ("k.obj", "k.stl"))
    assert (parts.faults(), parts.pieces) == ({}, len(design.truss.bars) + len(desk[2]))
    assert (fused.faults(), fused.pieces) == ({}, 1)
    on_the_ground = parts.shells[parts.points[:, 2] < 0.01]
    assert len(set(on_the_ground)) == design.truss.held.sum() == 4


def test_the_page_adds_each_bar_once_and_keeps_text_as_text(tmp_path):
    seed = tmp_path / "seed.rle"
    seed.write_text("#N <script>alert(1)</script>\nx = 3, y = 3\nbo$2bo$3o!")
    design = build(LINES | {"seed": seed, "engine.layers": 2})
    design.save(tmp_path / "k.html", tmp_path / "k.csv")
    page = (tmp_path / "k.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search(r'<script|(src|href)="(?!data:)', page)
    end = r"<td>node (\d+), (H\d+), socket (\w+)</td>"
    steps = re.findall(rf"<tr><td>(\d+)</td><td>(\d+)</td>{end}{end}", page)
    names = "bar", "mark", "start", "start_hub", "start_socket", "end", "end_hub", "end_socket"
    with (tmp_path / "k.csv").open() as file:
        bars = {tuple(row[name] for name in names): row for row in csv.DictReader(file)}
    assert sorted(steps) == sorted(bars)
    tops = [max(float(bars[step]["z1"]), float(bars[step]["z2"])) for step in steps]
    assert tops == sorted(tops)


def test_turned_hubs_are_one_type_and_mirrored_ones_are_not():
    from scipy.spatial.transform import Rotation

    star = np.array([[0, 0, 0], [90, 0, 0], [30, 80, 0], [-20, 10, 90]], float)
    stars = [star @ turn for turn in Rotation.random(6, 1).as_matrix()] + [star * [1, 1, -1]]
    nodes = np.vstack([one + 500 * n for n, one in enumerate(stars)])
    kit = kit_of(nodes, [(4 * n, 4 * n + arm) for n in range(7) for arm in (1, 2, 3)])
    marks = kit.truss.marks.nodes[::4]
    assert len(set(marks[:6])) == 1
    assert marks[6] != marks[0]


@pytest.mark.parametrize("degrees", [15, 30, 60, 90])
def test_a_socket_is_set_back_only_until_a_whole_wall_parts_it_from_the_next(degrees):
    way = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    nodes = [[0, 0, 0], [200, 0, 0], 200 * way, [0, 0, 200]]
    kit = kit_of(nodes, [(0, 1), (0, 2), (0, 3)], socket_wall=2, socket_clearance=0.25)
    setbacks = kit.truss.joints.setbacks[:, 0]
    rim = np.array([setbacks[0], 2.25, 0])  # of the first socket's bottom, nearest to the second
    assert np.linalg.norm(np.cross(rim, way)) - 2.25 == pytest.approx(2)
    assert setbacks[2] == pytest.approx(4.25)


def test_a_bar_that_would_touch_another_hub_is_dropped():
    nodes = np.array([[0, 0, 0], [100, 0, 0], [50, 90, 0], [50, 6, 0], [50, 6, 90]], float)
    bars = np.array([(0, 1), (0, 2), (1, 2), (2, 4), (3, 4)])
    mended = make_room(Truss(nodes, bars, np.full(5, 2.0)), vl.Structure(), "mm")
    assert mended.bars.tolist() == bars[1:].tolist()
    assert not len(Sockets(mended, vl.Structure(), "mm").collisions())


def test_the_report_says_what_the_sockets_must_hold(desk):
    rows = dict(structure_rows(desk[0].structure))
    pull = max(row["tension_kN"] for row in read_table(desk[1].with_suffix(".forces.csv")))
    assert float(re.search(r"([\d.]+) N in bar", rows["Pull"])[1]) == pytest.approx(
        pull * 1e3, 0.01
    )
    assert "still rigid" in rows["Sockets"]
    loose = build(LINES | {"form.reach": 1}).structure
    assert f"{loose.mechanisms} mechanisms; glue" in dict(structure_rows(loose))["Sockets"]


def test_a_saved_kit_builds_again_and_leaves_no_old_plates(tmp_path):
    first = build(LINES | {"engine.layers": 2, "print.bed": [90, 90, 90]})
    assert len(first.save(tmp_path / "k.toml", tmp_path / "k.connectors.stl")) > 3
    again = vl.build(vl.Recipe.load(tmp_path / "k.toml", {"print.bed": [300, 300, 90]}))
    again.save(tmp_path / "k.connectors.stl")
    assert np.array_equal(again.truss.cut_lengths, first.truss.cut_lengths)
    assert not list(tmp_path.glob("k.connectors-*"))


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"placement.cell": 12, "structure.tube": 6}, "make placement.cell about"),
        ({"structure.socket_depth": 60}, "structure.socket_depth"),
        ({"structure.socket_wall": 0.1}, "socket_wall is too thin"),
        ({"structure.stock_length": 50}, "longer than structure.stock_length"),
        ({"print.bed": [20, 20, 20]}, "does not fit print.bed"),
        ({"units": "m", "print.bed": [220, 220, 250]}, "print.bed is 250,000 mm"),
        ({"repair.base": True}, "leave out repair.base"),
        ({"structure.connectors": False}, "structure.connectors=true"),
    ],
)
def test_a_kit_that_cannot_be_made_names_the_cure(keys, cure, tmp_path):
    with pytest.raises(vl.InputError, match=cure):
        build(LINES | {"engine.layers": 2} | keys).save(tmp_path / "k.connectors.stl")


def test_an_unset_bed_grows_to_hold_large_hubs():
    design = build(LINES | {"engine.layers": 2, "structure.tube": [60, 3]})
    sizes = [np.ptp(mesh.bounds(), axis=0) for mesh in design.kit.plates.meshes.values()]
    assert np.max(sizes) > 250
    assert (np.max(sizes, axis=0) < design.kit.bed).all()
    assert any("need a bed of" in note for note in design.report.notes)


def test_the_cell_that_a_refusal_names_is_enough():
    with pytest.raises(vl.InputError) as refusal:
        build(LINES | {"placement.cell": 12, "structure.tube": 6})
    times = float(re.search(r"about ([\d.]+) times", str(refusal.value))[1])
    assert build(LINES | {"placement.cell": 12 * times, "structure.tube": 6}).kit.hubs == 15


def test_too_many_types_are_refused_before_any_solid_is_made(monkeypatch):
    monkeypatch.setattr(hub_module, "MAX_TYPES", 5)
    with pytest.raises(vl.InputError, match="6 or more types of hub"):
        build({})


@pytest.mark.parametrize(
    ("keys", "material", "stock"),
    [
        ({}, "timber", 1000),
        ({"structure.tube": 20}, "timber", 2400),
        ({"structure.tube": [20, 2]}, "steel", 6000),
        ({"structure.tube": 20, "structure.material": "steel"}, "steel", 6000),
    ],
)
def test_dowels_are_checked_and_bought_as_timber(keys, material, stock):
    design = build(LINES | keys)
    assert design.recipe.structure.material == material
    assert f"in {material}" in dict(structure_rows(design.structure))["Tubes"]
    assert {stick.length for stick in design.kit.nesting.sticks} == {stock}
    cuts = design.truss.cut_list()
    assert cuts["total_length"] == pytest.approx(cuts["length"] * cuts["count"])


def test_a_saved_steel_truss_becomes_a_kit_of_timber(tmp_path):
    (saved,) = build(LINES | {"structure.connectors": False}).save(tmp_path / "t.toml")
    assert vl.Recipe.load(saved).structure.material == "steel"
    kit = vl.build(vl.Recipe.load(saved, {"structure.connectors": True}))
    assert kit.recipe.structure.material == "timber"


@pytest.mark.parametrize(("wind", "fails"), [(0.1, False), (500, True)])
def test_the_page_says_first_whether_the_kit_stands(tmp_path, wind, fails):
    design = build(LINES | {"engine.layers": 2, "structure.side_load": wind})
    design.save(tmp_path / "k.html")
    opening = (tmp_path / "k.html").read_text("utf-8").partition("Print the hubs")[0]
    assert "<h1>glider: assembly</h1>" in opening
    assert dict(structure_rows(design.structure))["Verdict"] in opening
    assert ("fails its structural check" in opening) == fails


def test_the_plates_are_pictured_without_the_eye_figure_and_cutaway_of_the_kit(tmp_path):
    keys = LINES | {"engine.layers": 2, "picture.size": 64}
    staged = {"picture.figure": 90, "picture.eye": [0, -900], "picture.cutaway": "front"}
    pictures = []
    for extra in {}, staged:
        build(keys | extra).save(tmp_path / "k.connectors.png")
        pictures.append(np.array(Image.open(tmp_path / "k.connectors.png")))
    assert np.array_equal(*pictures)


def test_the_default_precision_for_tiny_cells_is_still_a_length():
    assert kit_form(vl.Trussed(), 1e-6, "mm").precision == 1e-7


def test_the_page_of_a_kit_with_no_name_takes_the_name_of_its_file(tmp_path):
    design = build(LINES | {"seed.pattern": np.ones((2, 2), bool), "engine.layers": 2})
    design.save(tmp_path / "shelf.html")
    assert "<h1>shelf: assembly</h1>" in (tmp_path / "shelf.html").read_text("utf-8")
