"""Panels are judged from their exported files, on surfaces whose flat shapes are known."""

import csv
import json
from itertools import combinations
from typing import NamedTuple

import ezdxf
import numpy as np
import pytest
import rhino3dm
import shapely
import svgelements
import trimesh
from scipy.optimize import minimize
from scipy.spatial import KDTree

import voxelife as vl
from solids import reloaded
from voxelife_exporters.model import MILLIMETRES

FLAT = {"form.size": [910, 610], "placement.cell": 25, "panels.size": [300, 300]}


class Cut(NamedTuple):
    """One panel, from the DXF, the CSV and the .3dm."""

    edge: shapely.Polygon
    holes: np.ndarray
    row: dict
    mesh: trimesh.Trimesh

    @property
    def plate(self):
        return shapely.Polygon(self.edge.exterior, [hole.exterior for hole in self.holes])

    @property
    def size(self):
        return np.ptp(np.reshape(self.edge.bounds, (2, 2)), axis=0)

    def __getitem__(self, column):
        return float(self.row[column])


def build(keys):
    return vl.build(vl.Recipe.load(None, {"form.kind": "screen"} | keys))


def exported(design, folder):
    dxf, table, model = design.save(
        *(folder / f"a.{x}" for x in ("panels.dxf", "panels.csv", "3dm"))
    )
    space = ezdxf.readfile(dxf).modelspace()
    lines = space.query('*[layer=="cut"]')
    assert all(line.closed for line in lines)
    rings = [shapely.Polygon(line.get_points("xy")) for line in lines]
    rows = {row["panel"]: row for row in csv.DictReader(table.read_text("utf-8").splitlines())}
    objects = {one.Attributes.Name: one for one in rhino3dm.File3dm.Read(str(model)).Objects}
    panels, start = {}, 0
    for text in space.query('TEXT[layer=="numbers"]'):
        name, (x, y, _), high = text.dxf.text, text.dxf.align_point, text.dxf.height / 2
        assert high * MILLIMETRES[design.model.units] > 0.5
        box = shapely.box(
            x - 0.8 * len(name) * high, y - high, x + 0.8 * len(name) * high, y + high
        )
        (last,) = np.flatnonzero(shapely.contains(rings, box))  # the edge comes after its holes
        mesh, data = objects[name].Geometry, dict(objects[name].Attributes.GetUserStrings())
        assert data == rows[name]
        solid = trimesh.Trimesh(
            [(v.X, v.Y, v.Z) for v in mesh.Vertices], [f[:3] for f in mesh.Faces]
        )
        panels[name] = one = Cut(rings[last], np.array(rings[start:last]), rows[name], solid)
        assert one.plate.is_valid and one.plate.contains(box)
        start = last + 1
    key = [text.dxf.text for text in space.query('TEXT[layer=="key"]')]
    assert [*panels] == [*rows] == [*objects] == key[:-1] and start == len(rings)
    return panels


def assert_true_size(panels, size, error):
    for one in panels.values():
        assert (one.size <= np.multiply(size, 1 + 2e-6)).all()
        assert one.size == pytest.approx([one["width"], one["height"]], abs=0.01)
        assert one.mesh.is_watertight and one.mesh.euler_number == 2 - 2 * len(one.holes)
        area, rim = one.plate.area, one.plate.length * one["thickness"]
        assert one.mesh.area == pytest.approx(2 * area + rim, rel=error)
        assert one["open_share"] == pytest.approx(1 - area / one.edge.area, abs=1e-4)


def assert_limits(one, web, smallest, largest, margin):
    rings = shapely.boundary([one.edge, *one.holes])
    assert min((a.distance(b) for a, b in combinations(rings, 2)), default=web) >= web
    if len(one.holes):
        widths = 2 * shapely.length(shapely.maximum_inscribed_circle(one.holes, 0.01))
        assert smallest <= widths.min() and widths.max() <= largest
        assert shapely.distance(rings[0], one.holes).min() >= 0.99 * margin


def surface(folder, points, keep=None):
    """Return the keys for a surface through a grid of points, as [up, across]."""
    numbers = np.arange(points[..., 0].size).reshape(points.shape[:2])
    quads = np.dstack([numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]])
    quads, vertices = quads.reshape(-1, 4), points.reshape(-1, 3)
    quads = quads[keep(*vertices[quads].mean(axis=1).T)] if keep else quads
    faces = np.vstack([quads[:, :3], quads[:, [0, 2, 3]]])
    trimesh.Trimesh(vertices, faces).export(folder / "surface.obj")
    return {"placement.kind": "surface", "placement.file": folder / "surface.obj"}


def gap_between(one, other):
    edges = one.mesh.vertices[one.mesh.face_adjacency_edges[one.mesh.face_adjacency_angles > 1]]
    points = np.linspace(edges[:, 0], edges[:, 1], 40).reshape(-1, 3)
    return KDTree(points).query(other.mesh.vertices)[0].min()


@pytest.mark.parametrize("units", MILLIMETRES)
def test_a_plane_has_equal_panels_with_exact_sizes_and_masses(tmp_path, units):
    mm = 1 / MILLIMETRES[units]
    keys = {key: (np.array(value) * mm).tolist() for key, value in FLAT.items()}
    keys |= {"units": units, "panels.joint": 10 * mm, "panels.material": "aluminium"}
    design = build(keys | {"form.size": [920 * mm, 610 * mm]})
    panels = exported(design, tmp_path)
    assert [*panels] == [f"R{row}C{column}" for row in (1, 2) for column in (1, 2, 3)]
    for one in panels.values():
        assert one.size / mm == pytest.approx([300, 300])
        assert one["mass_kg"] == pytest.approx(one.plate.area / mm**2 * 3 * 2700e-9, rel=1e-3)
        assert (one.row["forming"], one["out_of_flat"], one["strain_percent"]) == ("flat", 0, 0)
        place = np.array([one["column"] - 2, 0, one["row"] - 1]) * 310 + [0, 0, 150]
        assert one.mesh.bounds.mean(axis=0) / mm == pytest.approx(place, abs=0.1)
        assert [one[axis] / mm for axis in "xyz"] == pytest.approx(place, abs=0.1)
    assert not design.report.notes
    assert json.loads(json.dumps(design.report.as_dict()))["panels"]["flat"] == 6


def test_the_pattern_runs_on_across_the_joints(tmp_path):
    def holes(design):
        section = design.to_trimesh().section([0, 1, 0], [0, 0, 0])
        rings = shapely.polygons([shapely.linearrings(x[:, ::2]) for x in section.discrete])
        return shapely.union_all(
            [x for x in rings if np.count_nonzero(shapely.contains(rings, x)) > 1]
        )

    whole, divided = holes(build(FLAT | {"panels.size": None})), holes(build(FLAT))
    assert divided.area > 0.6 * whole.area and (divided - whole).area < 0.01 * divided.area


def test_a_cylinder_unrolls_as_seen_from_outside(tmp_path):
    opening = {"kind": "gradient", "start": [0, -300, 0], "end": [0, 300, 0], "values": [0.1, 0.7]}
    keys = {"placement.kind": "cylinder", "placement.radius": 300, "placement.cell": 20}
    keys |= {
        "engine.layers": 15,
        "form.open": opening,
        "panels.size": [500, 400],
        "panels.joint": 8,
    }
    design = build(keys)
    panels = exported(design, tmp_path)
    assert len(panels) == 4 and reloaded(design, tmp_path / "a.stl")[1].valid
    assert_true_size(panels, [500, 400], 1e-3)
    arc = 2 * np.pi * 300 / 4 - 8
    for one in panels.values():
        assert one.size[0] == pytest.approx(arc, rel=1e-4)
        assert one["out_of_flat"] == pytest.approx(300 * (1 - np.cos(arc / 600)), rel=0.01)
        assert (one.row["forming"], one["strain_percent"]) == ("rolled", 0)
        # From outside, the more open back is to the right of a panel on the +x side.
        is_open_on_right = one.plate.centroid.x < one.edge.centroid.x
        assert is_open_on_right == (one["x"] > 0)


def test_a_cone_unrolls_into_parts_of_a_ring(tmp_path):
    z, turn = np.meshgrid(np.linspace(0, 600, 13), np.linspace(0, 2 * np.pi, 181), indexing="ij")
    radius, slant = 600 - z / 3, np.hypot(600, 200)
    keys = surface(tmp_path, np.dstack([radius * np.cos(turn), radius * np.sin(turn), z]))
    design = build(keys | {"placement.cell": 40, "panels.size": [700, 800], "panels.joint": 10})
    panels = exported(design, tmp_path)
    assert_true_size(panels, [700, 800], 2e-3)
    whole = np.pi * (600 + 400) * slant - len(panels) * 10 * slant
    assert sum(one.edge.area for one in panels.values()) == pytest.approx(whole, rel=2e-3)
    for one in panels.values():
        assert one.row["forming"] == "rolled"
        foot = np.array([one.edge.centroid.x, one.edge.bounds[1]])

        def radii(apex, one=one):
            return np.linalg.norm(shapely.get_coordinates(one.edge) - apex, axis=1)

        apex = minimize(
            lambda at: np.ptp(radii(at)), np.add(foot, [0, 3 * slant]), method="Nelder-Mead"
        ).x
        assert np.ptp(radii(apex)) == pytest.approx(slant, abs=1)
        assert radii(apex).max() == pytest.approx(3 * slant, rel=0.03)
    assert gap_between(panels["R1C1"], panels["R1C2"]) == pytest.approx(10, abs=0.5)
    assert not design.report.notes


def test_a_shallow_cone_can_be_rolled_though_its_grid_is_much_stretched(tmp_path):
    z, turn = np.meshgrid(np.linspace(0, 600, 13), np.linspace(0, 2 * np.pi, 91), indexing="ij")
    radius = 900 - 0.7 * z
    keys = surface(tmp_path, np.dstack([radius * np.cos(turn), radius * np.sin(turn), z]))
    panels = exported(build(keys | {"placement.cell": 70, "panels.size": [1250, 1250]}), tmp_path)
    assert [one.row["forming"] for one in panels.values()] == ["rolled"] * 4


def test_a_cap_of_a_sphere_has_the_strain_of_theory_and_cannot_be_rolled(tmp_path):
    turn, radius = np.meshgrid(np.linspace(0, 2 * np.pi, 97), np.linspace(0, 400, 21))
    x, z = radius * np.cos(turn), radius * np.sin(turn)
    keys = surface(tmp_path, np.dstack([x, -np.sqrt(1500**2 - x**2 - z**2), z]))
    design = build(keys | {"placement.cell": 40, "panels.size": [900, 900]})
    (one,) = exported(design, tmp_path).values()
    angle = np.arcsin(400 / 1500)
    assert one["out_of_flat"] == pytest.approx(1500 * (1 - np.cos(angle)), rel=0.02)
    assert one["strain_percent"] == pytest.approx(100 * angle**2 / 8, rel=0.1)
    assert one.edge.area == pytest.approx(2 * np.pi * 1500**2 * (1 - np.cos(angle)), rel=3e-3)
    assert one.row["forming"] == "pressed"
    assert "1 of 1 panel cannot be rolled from flat sheet" in design.report.notes[0]


@pytest.mark.parametrize("seed", range(6))
def test_panels_fit_keep_the_limits_and_are_no_slivers(tmp_path, seed):
    random = np.random.default_rng(seed)
    z, x = np.mgrid[0:901:30, 0:1501:30].astype(float)
    left, low, bulge = *random.uniform(200, 500, 2), 120 * (seed % 3)
    points = np.dstack([x, -bulge * np.sin(x / 480) * np.sin(z / 400 + 0.5), z])
    keys = surface(
        tmp_path, points, lambda x, _, z: (abs(x - left - 300) > 260) | (abs(z - low) > 100)
    )
    if seed == 3:
        keys = {"engine.mask": {"kind": "ring", "radius": 20, "inner_radius": 6}}
    size = random.uniform(280, 520, 2).round().tolist()
    keys |= {"placement.cell": 30, "panels.size": size, "panels.margin": 12, "random_seed": seed}
    keys |= {"form.web": 5, "form.smallest_hole": 6, "form.largest_hole": 45, "form.open": 0.5}
    design = build(keys)
    panels = exported(design, tmp_path)
    assert_true_size(panels, size, 4e-3)
    verdict = reloaded(design, tmp_path / "a.stl")[1]
    assert verdict.valid and verdict.pieces == len(panels) == design.report.pieces
    for one in panels.values():
        assert_limits(one, 5, 6, 45, 12)
        assert not one.edge.buffer(-min(size) / 18).is_empty


@pytest.mark.parametrize(("taper", "size"), [(2.8, [286, 337]), (0.3, [200, 380])])
def test_a_strong_taper_has_large_panels_whose_margins_are_true_on_the_sheet(tmp_path, taper, size):
    keys = {"form.size": [600, 600], "placement.cell": 30, "placement.taper": taper}
    keys |= {"panels.size": size, "panels.joint": 2, "panels.margin": 25, "form.margin": 5}
    panels = exported(build(keys | {"panels.fixing_hole": 4}), tmp_path)
    assert_true_size(panels, size, 4e-3)
    assert np.mean([one.edge.area for one in panels.values()]) > 0.2 * np.prod(size)
    assert all(one.mesh.extents[1] == pytest.approx(3, rel=1e-4) for one in panels.values())
    margins = []
    for one in panels.values():
        fixings, openings = np.split(one.holes, [int(one["fixing_holes"])])
        assert shapely.area(fixings) == pytest.approx(4 * np.pi, rel=0.01)
        margins += [*shapely.distance(one.edge.exterior, openings)]
    assert min(margins) > 24.9 and np.median(margins) < 30


def test_fixing_holes_are_round_at_each_corner_and_never_too_far_apart(tmp_path):
    keys = {"panels.size": [600, 700], "panels.fixing_hole": 6, "panels.fixing_spacing": 200}
    for one in exported(build(FLAT | keys | {"placement.twist": 25}), tmp_path).values():
        fixings = one.holes[: int(one["fixing_holes"])]
        assert shapely.minimum_bounding_radius(fixings) == pytest.approx(3, abs=0.01)
        assert shapely.area(fixings) == pytest.approx(9 * np.pi, rel=0.01)
        assert_limits(one, 3, 3, np.inf, 5.5)
        centres = shapely.multipoints(shapely.centroid(fixings))
        corners = shapely.points(one.edge.simplify(20).exterior.coords)
        assert shapely.distance(centres, corners).max() < 16
        ring = one.edge.exterior
        places = np.sort(shapely.line_locate_point(ring, shapely.get_parts(centres)))
        assert np.diff(places, append=places[0] + ring.length).max() < 200 + 20


def test_kerf_and_hairlines_are_in_the_svg(tmp_path):
    def cuts(keys):
        (path,) = build(FLAT | keys).save(tmp_path / "a.svg")
        page = svgelements.SVG.parse(path, ppi=25.4)
        paths = [*next(x for x in page.elements() if x.id == "cut")]
        assert all(x.stroke_width < 0.025 and isinstance(x[-1], svgelements.Close) for x in paths)
        return np.array([np.ptp(np.reshape(x.bbox(), (2, 2)), axis=0) for x in paths])

    plain = cuts({})
    growth, is_edge = cuts({"drawing.kerf": 0.4}) - plain, plain.min(axis=1) > 190
    assert is_edge.sum() == 9 and growth[is_edge] == pytest.approx(0.4, abs=0.01)
    assert (growth[~is_edge] < -0.35).all()


def test_panels_are_not_judged_as_a_print():
    design = build({"form.size": [600, 600], "placement.cell": 30, "panels.size": [300, 300]})
    assert design.report.pieces == 4 and not design.notes_for("a.stl")


def test_panel_keys_without_a_screen_or_a_size_get_a_note():
    recipe = vl.Recipe.load(None, {"engine.layers": 3, "panels.size": [300, 300]})
    assert (
        "panels.size has no effect, because form.kind is not screen"
        in vl.build(recipe).report.notes
    )
    (note,) = build(FLAT | {"panels.size": None, "panels.joint": 5}).report.notes
    assert "panels.joint has no effect" in note


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"panels.joint": 100}, "panels.joint must be"),
        ({"panels.joint": 0.01}, "panels.joint must be"),
        ({"panels.size": [0.3, 0.3]}, "panels.size"),
        ({"panels.margin": 200}, "lower panels.margin"),
        ({"panels.fixing_hole": 1}, "at least form.smallest_hole"),
        ({"panels.fixing_hole": 6, "panels.fixing_spacing": 9}, "raise panels.fixing_spacing"),
        ({"repair.base": True}, "leave out repair.base or panels.size"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(vl.InputError, match=message):
        build(FLAT | keys)


def test_a_raked_bay_that_fits_one_panel_has_no_level_joint(tmp_path):
    stair = {"kind": "polygon", "points": [[-20, -15], [20, 5], [20, 15], [-20, -5]]}
    design = build({"engine.mask": stair, "placement.cell": 25, "panels.size": [260, 420]})
    panels = exported(design, tmp_path)
    assert sorted(panels) == ["R1C1", "R1C2", "R1C3", "R1C4"]
    assert all((one.size <= [260, 420]).all() for one in panels.values())


STAIR = np.array([(0, 0), (700, 440), (1000, 440), (1000, 700), (700, 700), (0, 260)])


def test_a_landing_is_in_the_row_of_its_stair(tmp_path):
    mask = {"kind": "polygon", "points": (STAIR / 20).tolist()}
    design = build({"engine.mask": mask, "placement.cell": 20, "panels.size": [310, 500]})
    assert sorted(exported(design, tmp_path)) == ["R1C1", "R1C2", "R1C3", "R1C4"]


@pytest.mark.parametrize(
    ("keys", "shift"),
    [
        ({"placement.cell": 35}, (0, 0)),
        ({"placement.cell": 33, "panels.size": [600, 800]}, (5200, -310)),
        ({"placement.cell": [35, 4, 27]}, (-90, 3000)),
        ({"engine.size": [60, 50], "seed.pattern": "r-pentomino"}, (7, 7)),
    ],
)
def test_a_drawn_outline_stands_where_it_was_drawn(tmp_path, keys, shift):
    drawing, corners = ezdxf.new(units=4), STAIR + shift
    drawing.modelspace().add_lwpolyline(corners.tolist(), close=True)
    drawing.saveas(tmp_path / "stair.dxf")
    design = build({"engine.mask": str(tmp_path / "stair.dxf"), "form.plate_thickness": 4} | keys)
    expected = np.insert([corners.min(axis=0), corners.max(axis=0)], 1, [-2, 2], axis=1)
    for one in design, vl.build(*design.save(tmp_path / "a.toml")):
        assert one.model.bounds() + one.model.origin == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_margins_leave_no_slits_or_pinholes(tmp_path, seed):
    mask = {"kind": "polygon", "points": (STAIR / 20).tolist()}
    keys = {"engine.mask": mask, "placement.cell": 20, "panels.size": [510, 800]}
    panels = exported(build(keys | {"form.plate_thickness": 2, "random_seed": seed}), tmp_path)
    holes = np.concatenate([one.holes for one in panels.values()])
    assert 2 * shapely.length(shapely.maximum_inscribed_circle(holes, 0.01)).min() > 7.2


def test_an_elevation_fills_the_material_and_not_the_holes():
    design = build({"form.size": [400, 300], "placement.cell": 25})
    (sheet,) = design.model.drawings["elevation"]().sheets
    (plate,) = (layer for layer in sheet.layers if layer.name == "plate")
    area = sum(shapely.Polygon(rings[0], rings[1:]).area for rings in plate.regions)
    assert area == pytest.approx(design.report.volume / design.report.size[1], rel=0.03)
