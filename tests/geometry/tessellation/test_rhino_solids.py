"""Rhino solids with no render mesh: their volumes, their blocks and layers, and their limits."""

import ctypes
import json
import uuid
from math import pi
from pathlib import Path

import numpy as np
import pytest
import rhino3dm as rhino

import voxelife as vl
from rhino_solids import box, circle, polygon, polyline, polysurface, revolved, sphere, subd
from support.file_readers import read_curves
from voxelife.apps.grasshopper import wire
from voxelife.core.notes import collecting_notes
from voxelife.geometry.meshes import rhino as reader
from voxelife.geometry.meshes.files import read_mesh_file
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife.geometry.tessellation.objects import object_triangles

Point, Vector = rhino.Point3d, rhino.Vector3d
ORIGIN = Point(0, 0, 0)
ELL = (0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)


def extrusion(outer, height, *holes, mitre=None, capped=True):
    made = rhino.Extrusion()
    assert made.SetPathAndUp(ORIGIN, Point(0, 0, height), Vector(0, 1, 0))
    assert made.SetOuterProfile(outer, capped)
    assert all(made.AddInnerProfile(hole) for hole in holes)
    if mitre:
        made.MiterPlaneNormalAtEnd = Vector(*mitre)
    return made


def torus():
    profile = circle(1, x=3)
    profile.Rotate(pi / 2, Vector(1, 0, 0), ORIGIN)
    return revolved(profile)


def inside_out():
    made = box(1, 2, 3)
    made.Flip()
    return made


def ball_cut_at(height, slack=0):
    """The unit sphere below a height: a trimmed face with a seam and a pole, and a flat cap."""
    radius, angle = (1 - height**2) ** 0.5, np.arcsin(height)
    rim, pole = (radius, 0, height), (0, 0, -1)
    edge = circle(radius)
    edge.Translate(Vector(0, slack, height))
    half = (angle - pi / 2) / 2
    seam = rhino.Arc(Point(*pole), Point(np.cos(half), 0, np.sin(half)), Point(*rim)).ToNurbsCurve()
    seam.Translate(Vector(0, -slack, 0))
    plane = rhino.Plane(Point(0, 0, height), Vector(0, 0, 1))
    cap = rhino.PlaneSurface(plane, rhino.Interval(-2, 2), rhino.Interval(-2, 2))
    faces = [
        (rhino.Sphere(ORIGIN, 1).ToNurbsSurface(), False, [[(1, False), (0, True), (1, True)]]),
        (cap, False, [[(0, False)]]),
    ]
    return polysurface([rim, pole], [(edge, 0, 0), (seam, 1, 0)], faces)


def saved(folder, *objects, model=None):
    model = model or rhino.File3dm()
    for geometry in objects:
        model.Objects.Add(geometry)
    assert model.Write(str(folder / "in.3dm"), 7)
    return folder / "in.3dm"


def attributes(**values):
    made = rhino.ObjectAttributes()
    for name, value in values.items():
        setattr(made, name, value)
    return made


def layer(model, name, parent=None, visible=True):
    made = rhino.Layer()
    made.Name, made.Visible = name, visible
    if parent is not None:
        made.ParentLayerId = model.Layers[parent].Id
    return model.Layers.Add(made)


def block(model, members, own=None):
    name, own = f"block {len(model.InstanceDefinitions)}", own or [attributes() for _ in members]
    index = model.InstanceDefinitions.Add(name, "", "", "", ORIGIN, tuple(members), tuple(own))
    return model.InstanceDefinitions[index].Id


def volume(path, **keys):
    return np.linalg.det(read_mesh_file(path, **keys).corners).sum() / 6


def area(path):
    a, b, c = read_mesh_file(path).corners.swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


CUP = (0, 0, 0), (3, 0, 0), (3, 0, 4), (2.9, 0, 4), (2.9, 0, 1), (0, 0, 1)
ALL_EDGES = [(a, b) for a in range(8) for b in range(8)]
SOLIDS = {
    "box": (lambda: box(1, 2, 3), 6),
    "inside-out box": (inside_out, 6),
    "concave, with a hole": (
        lambda: extrusion(polygon(*ELL), 3, circle(0.5, 1, 1)),
        36 - 0.75 * pi,
    ),
    "pipe": (lambda: extrusion(circle(2), 10, circle(1)), 30 * pi),
    "mitred": (lambda: extrusion(circle(1, y=2), 10, mitre=(0, 0.6, 0.8)), 8.5 * pi),
    "sphere": (lambda: sphere(1), 4 / 3 * pi),
    "bare surface": (lambda: rhino.Sphere(ORIGIN, 1).ToNurbsSurface(), 4 / 3 * pi),
    "cone": (lambda: revolved(polyline((3, 0, 0), (0, 0, 4))), 12 * pi),
    "torus": (torus, 6 * pi**2),
    "one face with kinks": (lambda: revolved(polyline(*CUP)), pi * (36 - 3 * 2.9**2)),
    "trimmed sphere": (lambda: ball_cut_at(0.5), 1.125 * pi),
    "edges within a tolerance": (lambda: ball_cut_at(0.5, slack=5e-4), 1.125 * pi),
    "creased SubD": (lambda: subd(creases=ALL_EDGES), 8),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_valid_and_has_its_volume(name, tmp_path):
    make, expected = SOLIDS[name]
    verdict = inspect_solid(read_mesh_file(saved(tmp_path, make())).mesh())
    assert verdict.valid
    assert verdict.volume == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_solid_keeps_its_volume_when_tilted_and_far_away(seed, tmp_path):
    random = np.random.default_rng(seed)
    height = random.uniform(-0.9, 0.9)
    pipe = extrusion(circle(2), 10, circle(1))
    for solid, expected in (ball_cut_at(height), (1 + height) ** 2 * (2 - height) / 3), (pipe, 30):
        solid.Rotate(random.uniform(0, 6), Vector(*random.normal(size=3)), ORIGIN)
        solid.Translate(Vector(512_345, 5_400_000, 0))
        assert volume(saved(tmp_path, solid)) == pytest.approx(expected * pi, rel=5e-3)


def test_open_surfaces_have_their_area(tmp_path):
    tube = extrusion(circle(2), 3, capped=False)
    assert area(saved(tmp_path, tube)) == pytest.approx(12 * pi, rel=1e-3)
    rails = polyline((0, 0, 0), (1, 0, 0)), polyline((0, 1, 0), (1, 1, 1))
    saddle = read_mesh_file(saved(tmp_path, rhino.NurbsSurface.CreateRuledSurface(*rails)))
    x, y, z = saddle.corners.mean(axis=1).T
    assert np.abs(z - x * y).max() < 5e-4


def test_a_subd_is_its_limit_surface(tmp_path):
    points = read_mesh_file(saved(tmp_path, subd())).corners.reshape(-1, 3)
    # Catmull-Clark's limit rule moves a cube's corner halfway to the centre.
    assert points.sum(axis=1).max() == pytest.approx(1.5)
    foot = [(0, 2), (2, 6), (4, 6), (0, 4)]
    standing = read_mesh_file(saved(tmp_path, subd(creases=foot))).corners
    assert standing[..., 2].min() == pytest.approx(-1)


def test_every_object_is_read_and_labelled(tmp_path):
    model = rhino.File3dm()
    model.Objects.Add(box(1, 1, 1), attributes(Name="Tower", LayerIndex=layer(model, "Mass")))
    file = read_mesh_file(saved(tmp_path, subd(), circle(1), model=model))
    labels, counts = zip(*file.objects, strict=True)
    assert labels == ("the polysurface 'Tower'", "an unnamed SubD on the layer 'Mass'")
    assert (counts[0], sum(counts)) == (12, len(file.corners))


def shaded(solid, *triangles):
    for face, corners in zip(solid.Faces, triangles, strict=True):
        mesh = rhino.Mesh()
        for corner in corners:
            mesh.Vertices.Add(*corner)
        mesh.Faces.AddFace(0, 1, 2)
        assert face.SetMesh(mesh, rhino.MeshType.Render)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(mesh))  # the face frees it, so Python must not
    return solid


def test_a_render_mesh_is_used_unless_it_leaves_gaps():
    a, b, c, d = (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)
    prism = extrusion(polygon(a, b, c), 2).ToBrep(True)
    closed = [(a, c, b), (a, b, d), (a, d, c), (b, c, d), (a, a, b)]
    solid = shaded(prism.Duplicate(), *closed)
    assert np.linalg.det(object_triangles(solid, "it", 99)).sum() == pytest.approx(1)
    gaping = shaded(prism.Duplicate(), *closed[:3], (b, c, (0, 0, 1.001)), closed[4])
    assert np.linalg.det(object_triangles(gaping, "it", 99)).sum() == pytest.approx(6)


def test_nested_and_mirrored_blocks_follow_their_layers(tmp_path):
    model = rhino.File3dm()
    _, parts, mass = (layer(model, name) for name in ("Default", "Parts", "Mass"))
    under = layer(model, "Under", parent=layer(model, "Off", visible=False))
    own = [{}, {"LayerIndex": parts}, {"LayerIndex": under}]
    members = [box(1, 1, 1), subd(creases=ALL_EDGES), sphere(9)]
    inner = block(model, members, [attributes(**values) for values in own])
    mirror = rhino.Transform.Mirror(rhino.Plane.WorldYZ())
    outer = block(model, [rhino.InstanceReference(inner, mirror)])
    double = rhino.Transform.Scale(ORIGIN, 2)
    model.Objects.Add(rhino.InstanceReference(outer, double), attributes(LayerIndex=mass))
    model.Objects.Add(rhino.InstanceReference(outer, mirror), attributes(Visible=False))
    model.Objects.Add(box(9, 9, 9), attributes(Mode=rhino.ObjectMode.Hidden))
    path = saved(tmp_path, rhino.InstanceReference(inner, rhino.Transform(1)), model=model)
    found = [volume(path, cad_layer=name) for name in (None, "Mass", "Parts")]
    assert found == pytest.approx([81, 72, 72])
    assert read_mesh_file(path, cad_layer="Mass").corners[..., 0].min() == pytest.approx(-2)


def test_a_face_that_cannot_be_meshed_is_refused_by_name(tmp_path):
    surface = rhino.Sphere(ORIGIN, 1).ToNurbsSurface()
    astray = polysurface([(5, 0, 0)], [(circle(5), 0, 0)], [(surface, False, [[(0, False)]])])
    model = rhino.File3dm()
    model.Objects.Add(astray, attributes(Name="Dome"))
    with pytest.raises(vl.InputError, match="'Dome' could not be meshed; in Rhino, use Mesh"):
        read_mesh_file(saved(tmp_path, box(1, 1, 1), model=model))


def test_a_block_that_is_not_in_the_file_is_refused(tmp_path):
    missing = rhino.InstanceReference(uuid.UUID(int=1), rhino.Transform(1))
    with pytest.raises(vl.InputError, match=r"linked block.* is in another file; in Rhino, embed"):
        read_mesh_file(saved(tmp_path, box(1, 1, 1), missing))


def test_curved_solids_are_coarsened_to_fit_and_then_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "AMPLE", 5000)
    path = saved(tmp_path, sphere(1))
    with collecting_notes() as notes:
        assert 500 < len(read_mesh_file(path).corners) <= 5000
    assert notes == ["in.3dm is large, so curved surfaces are meshed to 0.1% of their size"]
    with pytest.raises(vl.InputError, match="past the limit of 20;"):
        read_mesh_file(saved(tmp_path, subd()), 20)


def test_copies_of_a_block_are_counted_before_they_are_made(tmp_path):
    model = rhino.File3dm()
    member = sphere(1)
    for _ in range(4):
        member = rhino.InstanceReference(block(model, [member] * 10), rhino.Transform(1))
    with pytest.raises(vl.InputError, match="past the limit of 100,000;"):
        read_mesh_file(saved(tmp_path, member, model=model), 100_000)


def test_the_curve_reader_names_what_it_passes_over(tmp_path):
    model = rhino.File3dm()
    model.Objects.Add(box(1, 1, 1), attributes(Name="Slab", LayerIndex=layer(model, "Solids")))
    model.Objects.Add(polygon(*ELL), attributes(LayerIndex=layer(model, "Plan")))
    path = saved(tmp_path, model=model)
    with collecting_notes() as notes:
        assert len(read_curves(path, "mm", "Plan")) == 1
        assert not notes
        read_curves(path, "mm")
    assert notes == ["not read from in.3dm: the polysurface 'Slab' (in Rhino, use Silhouette)"]
    with pytest.raises(vl.InputError, match="only the polysurface 'Slab'"):
        read_curves(path, "mm", "Solids")


def test_an_unshaded_extrusion_is_an_envelope():
    keys = {
        "engine.envelope": {"file": str(Path(__file__).with_name("unshaded.3dm")), "margin": 0},
        "engine.rule": "B12345678/S012345678",
        "seed": {"pattern": "soup", "soup": {"density": 1, "size": 80}},
        "form.kind": "blocks",
        "placement.cell": 2,
    }
    assert len(vl.build(vl.Recipe.load(None, keys)).model.tables["cells"]()["layer"]) == 500


def test_a_solid_is_a_module(tmp_path):
    shapes = [{"file": str(saved(tmp_path, torus()))}]
    keys = {
        "seed.pattern": "block",
        "engine.layers": 1,
        "form": {"kind": "modules", "shapes": shapes},
    }
    assert 4 * 1000 < vl.build(vl.Recipe.load(None, keys)).model.triangles < 4 * 4000


def test_grasshopper_takes_a_polysurface_as_a_mesh():
    corners = wire.decode("Mesh", json.dumps(box(1, 2, 3).Encode()))
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(6)
