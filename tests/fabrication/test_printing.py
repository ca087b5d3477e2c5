"""The print report, support-free forms and parts, judged on the exported files."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import Manifold
from PIL import Image
from scipy import ndimage

import voxelife as vl
from reference import ROOT
from solids import (
    build_array,
    centres,
    clearance,
    flooded,
    judged,
    life_stacks,
    noise,
    reloaded,
    winding,
)
from support.file_readers import read_mesh
from voxelife.fabrication.parts.parts import Parts
from voxelife.fabrication.printability import PrintReport
from voxelife.fabrication.supports.self_supporting import _remove_stubs
from voxelife.fabrication.trouble_spots import OVERHANG
from voxelife.geometry.meshes.booleans import as_mesh, as_solid
from voxelife.geometry.meshes.overhangs import mid_air_starts
from voxelife.geometry.meshes.signed_distance import SampleGrid, Sampler
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife_exporters.model import Model, ModelLayer, View
from voxelife_exporters.model.mesh import joined
from voxelife_exporters.render.picture import render


def box(sides, at=(0, 0, 0)):
    return Manifold.cube(sides).translate(at)


def report(solid, units="mm", **printer):
    return PrintReport.of(as_mesh(solid), vl.Printer(**printer), units)


@pytest.fixture(autouse=True)
def coarse_samples(monkeypatch):
    monkeypatch.setattr("voxelife.geometry.meshes.necks.SAMPLES_WITHIN", 150_000)
    monkeypatch.setattr("voxelife.geometry.meshes.necks.MOST_SAMPLES", 2_000_000)


def test_a_table_can_be_worked_out_on_paper():
    table = report(box((10, 10, 20), (10, 10, 0)) + box((30, 30, 10), (0, 0, 20)), density=2)
    assert table.overhang_area == pytest.approx(800)
    assert table.overhang_share == pytest.approx(800 / (800 + 800 + 1200 + 900))
    assert (table.mid_air_starts, table.stands, table.fits_bed) == (0, True, True)
    assert table.mass == pytest.approx(22)


def test_a_slope_at_the_limit_is_within_it():
    funnel = Manifold.cylinder(10, 5 * np.sqrt(2), 15 * np.sqrt(2), 4)
    assert report(funnel).overhang_area == 0
    assert report(funnel, overhang=44).overhang_area > 0


@pytest.mark.parametrize("width", [1.0, 3.0])
def test_the_neck_of_a_dumbbell(width):
    rod = Manifold.cylinder(30, width / 2, width / 2, 48).translate((5, 5, 0))
    spare = Manifold.cylinder(30, 0.3, 0.3, 8).translate((1, 1, 0))
    found = report(box((10, 10, 10)) + rod + spare + box((10, 10, 10), (0, 0, 20))).trouble.neck
    assert found.width <= width <= found.width + found.uncertainty
    assert 8 < found.at[2] < 22


def test_what_tips_floats_or_hangs():
    post = box((4, 4, 30))
    assert report(post + box((40, 4, 4), (0, 0, 26))).toppling_pieces == 1
    hanging = report(post + box((3, 3, 3), (10, 0, 10)))
    assert (hanging.floating_pieces, hanging.mid_air_starts, hanging.stands) == (1, 1, False)
    cup = box((10, 10, 10)) - box((6, 6, 9), (2, 2, 2))
    assert report(cup).mid_air_starts == 0


@pytest.mark.parametrize("seed", range(20))
def test_a_leaning_spike_starts_in_mid_air_and_a_leaning_pit_does_not(seed):
    rng = np.random.default_rng(seed)
    ring = np.sort(rng.uniform(0, 2 * np.pi, 5))
    rays = np.c_[4 + np.cos(ring), np.sin(ring), np.ones(5)] * rng.uniform(1, 9, (5, 1))
    spike = Manifold.hull_points(np.vstack([[0, 0, 0], rays]))
    block = box((99, 99, 30), (-20, -50, -9))
    assert len(mid_air_starts(as_mesh(block - spike))) == 0
    assert len(mid_air_starts(as_mesh(spike + box((1, 1, 1), (0, 0, -9))))) == 1


def test_a_void_shifts_the_centre_of_mass():
    beam = box((4, 10, 2), (18, 0, 0)) + box((40, 10, 10), (0, 0, 2))
    assert report(beam).stands
    assert not report(beam - box((15, 8, 8), (1, 1, 3))).stands


def test_a_long_piece_fits_across_the_bed_and_units_count():
    assert report(box((290, 10, 10))).fits_bed
    assert not report(box((310, 10, 10))).fits_bed
    assert not report(box((1, 1, 10)), "in").fits_bed
    assert report(
        Manifold.cylinder(9, 20, 20, 200) - Manifold.cylinder(9, 15, 15, 200)
    ).clear_core == pytest.approx(30, rel=1e-3)


def test_check_reports_and_pictures_any_mesh(voxelife):
    mesh = as_mesh(box((10, 10, 20), (10, 10, 0)) + box((30, 30, 10), (0, 0, 20)))
    trimesh.Trimesh(mesh.vertices, mesh.faces).export("table.stl")
    status, output, _ = voxelife("check", "table.stl", "--bed", "20x20x50", "-o", "a.png", "--json")
    assert (status, json.loads(output)["fits_bed"], json.loads(output)["overhang_area"]) == (
        0,
        False,
        800,
    )
    with Image.open("a.png") as picture:
        red, green, _ = np.asarray(picture).astype(int).transpose(2, 0, 1)
    assert (red > green + (OVERHANG[0] - OVERHANG[1]) / 2).mean() > 0.01
    assert (
        "Thinnest neck"
        in voxelife("build", "--layers", 3, "--print-report", "-o", "b.trouble.png")[1]
    )


def assert_prints_unsupported(path):
    """By trimesh's normals, and by slices as a slicer takes them."""
    mesh = trimesh.load_mesh(path)
    off_bed = mesh.triangles[:, :, 2].max(axis=1) > mesh.bounds[0, 2]
    hanging = off_bed & (mesh.face_normals[:, 2] < -np.sqrt(0.5))
    assert mesh.area_faces[hanging].sum() < 0.01 * mesh.area_faces[off_bed].sum()
    solid, below = as_solid(read_mesh(path)), None
    for height in np.linspace(*mesh.bounds[:, 2], 82)[1:-1]:
        layer = solid.slice(height)
        assert below is None or all((island ^ below).area() > 0 for island in layer.decompose())
        below = layer.offset(mesh.extents[2] / 81)


@settings(max_examples=10)
@given(
    state=st.one_of(noise(7), life_stacks()),
    form=st.sampled_from(["smooth", "blocks", "octahedra"]),
    twist=st.sampled_from([0, 15]),
)
def test_support_free_forms(tmp_path_factory, state, form, twist):
    folder = tmp_path_factory.mktemp("free")
    keys = {
        "placement__cell": 3,
        "placement__twist": twist,
        "print": {"support_free": True, "neck": 2.5},
    }
    design = build_array(folder, state[:8, :8, :8], form__kind=form, **keys)
    mesh, verdict = reloaded(design, folder / "a.stl")
    assert (verdict.valid, verdict.pieces, verdict.voids) == (True, 1, 0)
    assert (winding(mesh, centres(design)) == 1).all()
    assert_prints_unsupported(folder / "a.stl")
    assert design.print_report.stands
    assert design.print_report.mid_air_starts == 0


def test_few_cells_in_a_large_box_are_sampled_as_coarsely_as_many(tmp_path, monkeypatch):
    """Ten samples to a cell, as for a small form, would be past this limit."""
    state = np.zeros((60, 60, 200), bool)
    state[0, 0, 0] = state[-1, -1, -1] = True
    monkeypatch.setattr("voxelife.fabrication.supports.self_supporting.MAX_SAMPLES", 150_000_000)
    keys = {"form__kind": "blocks", "placement__cell": 3, "print__support_free": True}
    design = build_array(tmp_path, state, **keys)
    assert judged(design, tmp_path / "a.stl").holds(centres(design)).all()
    assert design.report.pieces == 1


def test_necks_are_as_wide_as_asked(tmp_path):
    state = np.eye(6, dtype=bool)[:, None]
    design = build_array(
        tmp_path,
        state,
        form__kind="blocks",
        placement__cell=4,
        print={"support_free": True, "neck": 3},
    )
    mesh = design.model.layers[0].content
    grid = SampleGrid.around(mesh.bounds(), 0.25)
    worn = (
        ndimage.distance_transform_edt(Sampler(mesh, grid).depths((0, 0, 0), grid.shape) > 0) * 0.25
        > 1.5
    )
    labels = ndimage.label(worn, np.ones((3, 3, 3)))[0]
    assert set(labels[tuple(np.rint(grid.to_samples(centres(design))).astype(int).T)]) == {1}
    assert design.print_report.thinnest_neck >= 3


@pytest.mark.parametrize("form", ["smooth", "blocks"])
def test_parts_are_valid_fit_the_bed_and_go_together(tmp_path, form):
    keys = {"engine.layers": 20, "form.kind": form, "placement.cell": 6, "print.bed": [50, 50, 60]}
    design = vl.build(vl.Recipe.load(None, keys | ({"form.detail": 2} if form == "smooth" else {})))
    files = design.save(tmp_path / "a.parts.stl", tmp_path / "a.parts.csv")[1:-1]
    assert [file.name for file in files[:2]] == ["a.parts-01.stl", "a.parts-02.stl"]
    for file in files:
        verdict = inspect_solid(read_mesh(file))
        assert (verdict.valid, verdict.pieces) == (True, 1)
        assert np.less_equal(verdict.size, [50, 50, 60]).all()
    assert len((tmp_path / "a.parts.csv").read_text().splitlines()) == len(files) + 1

    solids = [as_solid(part.mesh) for part in design.parts.parts]
    assert sum(solid.volume() for solid in solids) == pytest.approx(design.report.volume, rel=0.01)
    assert max((a ^ b).volume() for n, a in enumerate(solids) for b in solids[:n]) < 0.01
    assert len(design.parts.pegs) >= len(files) - 3
    for peg in design.parts.pegs:
        along, aside = np.eye(3)[peg.axis], np.eye(3)[peg.axis - 1]
        probes = (
            peg.at
            + peg.length / 2 * along
            + np.outer([0, peg.radius + 0.1, peg.radius + 0.4], aside)
        )
        holders = np.array([winding(part.mesh, probes) for part in design.parts.parts])
        assert holders.sum(axis=0).tolist() == [1, 0, 1]
        assert holders[:, 0].argmax() != holders[:, 2].argmax()


def cut_up(solid, bed):
    return Parts.of(as_mesh(solid), vl.Printer(bed=bed), "mm")


def test_only_the_tier_that_is_too_wide_is_cut_vertically():
    parts = cut_up(box((30, 30, 150)) + box((70, 30, 10), (-20, 0, 70)), [60, 60, 60])
    assert [part.box for part in parts.parts] == [(0, 0, 0), (0, 0, 1), (1, 0, 1), (0, 0, 2)]
    solids = [as_solid(part.mesh) for part in parts.parts]
    assert max((a ^ b).volume() for n, a in enumerate(solids) for b in solids[:n]) < 0.01
    assert parts.rows() == [
        ("Parts", "4 parts and 15 pegs, 5 mm thick"),
        ("Fits the bed", "yes, each part fits 60 × 60 × 60 mm"),
    ]
    assert parts.notes() == []


def hook(top, side=8):
    """A post 100 high, with a limb that branches off at the ground and ends at `top`."""
    return box((20, 20, 100)) + box((30, side, 5)) + box((side, side, top), (25, 0, 0))


def test_a_cut_avoids_freeing_a_limb_or_a_note_counts_it():
    assert len(cut_up(hook(53), [60, 60, 70]).parts) == 2
    parts = cut_up(hook(90), [60, 60, 70])
    assert len(parts.parts) == 3
    assert parts.notes()[0].startswith("the cuts free 1 loose piece,")
    assert cut_up(box((9, 9, 9)) + box((9, 9, 9), (20, 0, 0)), [60, 60, 70]).notes() == []


def test_a_chip_smaller_than_a_peg_is_left_out_with_its_peg():
    parts = cut_up(hook(54.5, side=4), [60, 60, 55.01])
    assert (len(parts.parts), parts.crumbs, len(parts.pegs)) == (2, 1, 3)
    assert all(peg.at[0] < 20 for peg in parts.pegs)


def test_a_wall_too_thin_for_a_sound_peg_is_left_plain():
    parts = cut_up(box((50, 4.6, 100)), [60, 60, 70])
    assert str(parts) == "2 parts and 0 pegs"
    assert sum(part.mesh.volume() for part in parts.parts) == pytest.approx(50 * 4.6 * 100)
    assert [note.split(",")[0] for note in parts.notes()] == ["the cuts leave 1 plain face to glue"]
    assert str(cut_up(box((50, 5.4, 100)), [60, 60, 70])) == "2 parts and 3 pegs, 3.4 mm thick"


def test_a_cut_moves_to_where_pegs_fit():
    parts = cut_up(box((50, 3, 100)) + box((50, 9, 10), (0, 0, 54)), [60, 60, 70])
    assert len(parts.pegs) == 3 and parts.notes() == []
    assert all(54 < peg.at[2] < 64 for peg in parts.pegs)


@pytest.mark.parametrize("levels", [[48.7], [40.5, 44.5, 48.7, 52.5, 56.5]])
def test_a_cut_shaves_no_wafer_off_a_plate(levels):
    """A cut inside a plate frees neither post, and so would be the best by its pieces alone."""
    tower = box((8, 8, 100)) + box((8, 8, 100), (40, 0, 0))
    for level in 0, *levels:
        tower += box((48, 48, 2.6), (0, 0, level))
    cut = max(part.mesh.bounds()[0, 2] for part in cut_up(tower, [60, 60, 70]).parts)
    assert 35 < cut < 65 and not any(level < cut < level + 2.6 for level in levels)


@pytest.mark.parametrize("seed", range(8))
def test_a_socket_has_a_sound_wall_along_its_whole_depth(seed):
    random, solid = np.random.default_rng(seed), box((20, 20, 100))
    for at in random.uniform((0, 0, 40), (20, 20, 66), (40, 3)):
        solid -= Manifold.cube((5, 5, 0.5), center=True).rotate((9, 0, 30)).translate(at)
    solid = max(solid.decompose(), key=Manifold.volume)
    solid = solid.rotate((0, 90 * (seed % 2), 0))
    pegs = cut_up(solid, [70, 70, 70]).pegs
    assert pegs
    for peg in pegs:  # the clearance is 0.2 mm, and the wall 0.8 mm
        sleeve = Manifold.cylinder(peg.length + 0.98, peg.radius + 0.98, -1, 48)
        sleeve = sleeve.rotate((0, 90 * (peg.axis == 0), 0)).translate(peg.at)
        assert (sleeve - solid).volume() < 1e-6


def test_a_turned_building_is_cut_square_to_its_walls():
    mesh = as_mesh(box((100, 30, 20)).rotate((0, 0, 113)))
    parts = Parts.of(mesh, vl.Printer(bed=[70, 70, 70]), "mm", 113)
    sizes = np.array([np.ptp(part.mesh.bounds(), axis=0) for part in parts.parts])
    assert sizes[:, 0] == pytest.approx([30, 30], abs=1e-3)
    assert sizes[:, 1].sum() == pytest.approx(100 + 5, abs=1e-3)  # with the pegs
    for layer in parts.exploded(Model((ModelLayer("a", (0, 0, 0), mesh),))).layers:
        across = layer.content.vertices[:, :2] @ [np.cos(np.radians(23)), np.sin(np.radians(23))]
        assert np.ptp(across) == pytest.approx(30, abs=1e-3)


def test_a_hidden_part_has_a_label_too():
    shell, core = (as_mesh(Manifold.cube([side] * 3, center=True)) for side in (9, 1))
    layers = ModelLayer("shell", (200, 99, 99), shell), ModelLayer("core", (99, 99, 200), core)
    plain, labelled = (
        render(Model(layers, labels=labels), View(size=300)) for labels in ((), (("2", "core"),))
    )
    assert not np.array_equal(plain, labelled)


def test_what_fits_the_bed_is_one_part(tmp_path):
    assert (
        str(build_array(tmp_path, np.ones((2, 2, 2)), placement__cell=9).parts)
        == "1 part and 0 pegs"
    )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"simplify__triangles": 4}, "the fewest triangles found"),
        ({"print__support_free": True, "form__kind": "truss"}, "works on the forms"),
        ({"print": {"support_free": True, "neck": 9}}, "too thick for cells"),
    ],
)
def test_refusals(tmp_path, keys, cause):
    with pytest.raises(vl.InputError, match=cause):
        build_array(tmp_path, np.tile([[[1, 0, 0, 0, 1]]], (2, 1, 1)), **keys)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    @cache
    def built(name):
        design = vl.build(ROOT / f"examples/{name}.toml")
        return design, design.save(tmp_path_factory.mktemp(name) / f"{name}.stl")[0]

    return built


def test_the_lamp_meets_its_brief(example):
    design, path = example("lamp")
    found, mesh = design.print_report, read_mesh(path)
    assert found.solid.size == pytest.approx((140, 140, 240), rel=0.04)
    assert (found.solid.valid, found.solid.pieces) == (True, 1)
    assert (found.fits_bed, found.stands) == (True, True)
    assert 41 <= 2 * clearance(mesh) < 41.01
    assert np.hypot(*mesh.vertices[mesh.vertices[:, 2] > 3.01, :2].T).min() >= 35  # for the bulb
    assert found.thinnest_neck + found.trouble.neck.uncertainty >= 2
    assert_prints_unsupported(path)


def test_the_vase_holds_water_and_needs_no_supports(example):
    design, path = example("vase")
    assert flooded(read_mesh(path), 1.4) == pytest.approx(design.report.as_dict()["capacity"], 0.03)
    assert_prints_unsupported(path)


def test_the_finger_ring_has_a_true_bore(example):
    assert 18 <= 2 * clearance(read_mesh(example("finger-ring")[1])) < 18.001


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="PrusaSlicer is not installed")
@pytest.mark.parametrize(("name", "layer"), [("lamp", 1), ("vase", 1), ("finger-ring", 0.2)])
def test_a_real_slicer_takes_the_printed_examples(example, name, layer):
    design, path = example(name)
    slicer = ["prusa-slicer", "--datadir", path.parent / "settings"]
    info = subprocess.run(
        [*slicer, "--info", path], capture_output=True, text=True, check=True
    ).stdout
    assert re.search(r"manifold = yes", info)
    assert re.search(r"number_of_parts = +1\b", info)
    flags = "--bed-shape 0x0,220x0,220x220,0x220 --max-print-height 250 --fill-density 0%"
    flags += f" --perimeters 1 --layer-height {layer} --nozzle-diameter {max(1.2 * layer, 0.4)}"
    gcode = path.with_suffix(".gcode")
    subprocess.run([*slicer, *flags.split(), "-g", "-o", gcode, path], check=True)
    layers = gcode.read_text().count(";LAYER_CHANGE")
    assert layers == pytest.approx(design.report.size[2] / layer, rel=0.04)


def test_a_neck_finer_than_the_samples_is_not_taken_for_a_thick_one():
    blocks = box((150, 150, 100)) + box((150, 150, 100), (0, 0, 120))
    neck = report(blocks + box((0.4, 0.4, 30), (70, 70, 95))).trouble.neck
    assert neck.width <= 0.4 <= neck.width + neck.uncertainty
    assert 100 < neck.at[2] < 120


def test_the_links_between_octahedra_keep_the_neck_too():
    keys = {"engine.layers": 10, "form.kind": "octahedra", "placement.cell": 2.5}
    design = vl.build(vl.Recipe.load(None, keys | {"print": {"support_free": True, "neck": 2}}))
    assert design.print_report.thinnest_neck >= 2


def test_a_new_cut_removes_the_parts_of_the_last_and_no_other_file(tmp_path):
    (tmp_path / "a.parts-99.stl").write_text("mine")
    for height, count in ((30, 4), (60, 2)):
        keys = {"form__kind": "blocks", "placement__cell": 9, "print__bed": f"30x30x{height}"}
        build_array(tmp_path, np.ones((10, 2, 2)), **keys).save(tmp_path / "a.parts.stl")
        assert len(list(tmp_path.glob("a.parts-*"))) == count + 1


@pytest.mark.parametrize(
    ("structure", "cause"),
    [({"sizes": [33.7, 2.6]}, "one tube or two rods"), ({"tube": "1.5x0.1"}, "wider than cells")],
)
def test_tubes_that_cannot_be_meant(tmp_path, structure, cause):
    with pytest.raises(vl.InputError, match=cause):
        build_array(tmp_path, np.ones((2, 2, 2)), form__kind="truss", structure=structure)


def test_a_cut_through_empty_space_has_no_pegs(tmp_path):
    state = np.pad(np.zeros((2, 2, 26)), [(0, 0), (0, 0), (2, 2)], constant_values=1)
    parts = build_array(tmp_path, state, print={"bed": [12, 12, 12], "peg": 0.5}).parts
    assert (len(parts.parts), parts.pegs) == (2, [])


def test_a_support_free_form_drops_a_stub_that_holds_no_cell():
    cube = as_mesh(Manifold.cube())
    mesh = joined([replace(cube, vertices=cube.vertices + np.float32(x)) for x in (0, 3, 6)])
    kept, bodies = _remove_stubs(mesh, np.array([[0.5] * 3, [6.5] * 3]))
    assert (bodies, kept.volume()) == (2, pytest.approx(2))
    assert 3 not in kept.vertices
