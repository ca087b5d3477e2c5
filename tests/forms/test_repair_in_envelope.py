"""No repair takes a form out of its envelope."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy import ndimage

import voxelife as vl
from voxelife.core.notes import collecting_notes
from voxelife.core.voxels import Voxels
from voxelife.forms.repair.repair import Repair

MASSING = Path(__file__).parents[2] / "examples" / "inputs" / "massing.obj"
MAZE, CRYSTAL = {"rule": "B3/S12345"}, {"rule": "3D0..26/1", "generations": 4}


def corners_of(design):
    parts = (part for layer in design.model.visible for part in layer.parts())
    return np.concatenate([part.vertices for part in parts]) + design.model.origin


def test_a_base_leaves_the_form_as_tall_as_it_was(tmp_path):
    engine = {"envelope": MASSING, "rule": "B3/S12345"}
    plain = vl.build(vl.Recipe(units="m", engine=engine, form="blocks", placement={"cell": 2.4}))
    plain.save(tmp_path / "a.obj")
    based = vl.build(vl.Recipe.load(tmp_path / "a.obj", {"repair.base": True}))
    assert based.report.repair.base_cells
    assert np.sort(corners_of(based)[:, 2])[[0, -1]] == pytest.approx(
        np.sort(corners_of(plain)[:, 2])[[0, -1]], abs=1e-4
    )


@pytest.mark.parametrize(
    ("form", "engine"),
    [(form, MAZE) for form in ("blocks", "truss", "modules", "path")] + [("smooth", CRYSTAL)],
)
def test_each_form_and_its_base_stay_in_an_l_shaped_envelope(tmp_path, form, engine):
    wings = np.array([[[50, 20, 7], [64, 27, 16]], [[50, 20, 7], [57, 34, 16]]], float)
    boxes = [trimesh.creation.box(bounds=bounds) for bounds in wings]
    trimesh.boolean.union(boxes).export(tmp_path / "l.stl")
    keys = {"engine": engine | {"envelope": tmp_path / "l.stl"}, "placement": {"cell": 1}}
    plain, based = (vl.build(vl.Recipe(**keys, form=form, repair={"base": b})) for b in (0, 1))
    points = corners_of(based)[:, None]
    slack = max(wings[0, 0, 2] - corners_of(plain)[:, 2].min(), 0) + 1e-4
    assert ((points >= wings[:, 0] - slack) & (points <= wings[:, 1])).all(axis=2).any(axis=1).all()
    assert sum(mesh.volume() for mesh in based.model.meshes()) > sum(
        mesh.volume() for mesh in plain.model.meshes()
    )


@pytest.mark.parametrize("lattice", ["square", "hexagonal"])
@pytest.mark.parametrize("seed", range(15))
def test_links_bridges_and_plates_keep_to_a_winding_envelope(seed, lattice):
    random = np.random.default_rng(seed)
    labels = ndimage.label(random.random((8, 9, 10)) < 0.5)[0]
    inside = labels == np.bincount(labels[labels > 0]).argmax()
    live = inside & (random.random(inside.shape) < 0.2)
    stack = replace(vl.Stack.from_array(live), origin=(-4, 7), floor=3, lattice=lattice)
    envelope = Voxels(inside, np.array([3, 7, -4]))
    repaired, _ = Repair(base=seed % 2, contact="face").apply(stack, envelope)
    assert envelope.in_box_of(repaired).holds(repaired.cells).all()
    assert len(repaired) > len(stack)
    grounded = repaired.cell_pieces[repaired.cells[:, 0] == 0]
    assert np.isin(repaired.cell_pieces, grounded).all()


def test_what_cannot_be_joined_inside_the_envelope_gets_a_note():
    live = np.zeros((5, 2, 2), bool)
    live[0, 0, 0] = live[1, 1, 1] = live[4, 0, 0] = True
    envelope = Voxels(live, np.zeros(3, int))
    with collecting_notes() as notes:
        repaired, _ = Repair(contact="face").apply(vl.Stack.from_array(live), envelope)
    assert len(repaired) == 3
    assert notes == [
        "1 piece cannot be linked without leaving engine.envelope",
        "some edge and corner contacts cannot be bridged without leaving engine.envelope",
    ]


def test_each_part_of_a_divided_base_counts_as_a_piece(tmp_path):
    legs = np.array([[[0, 0, 0], [5, 5, 8]], [[9, 0, 0], [14, 5, 8]]], float)
    trimesh.boolean.union([trimesh.creation.box(bounds=b) for b in legs]).export(tmp_path / "a.stl")
    engine = {"envelope": tmp_path / "a.stl", "density": 0.6}
    keys = {"form": "modules", "placement": {"cell": 1}, "repair": {"base": True}}
    design = vl.build(vl.Recipe(engine=engine, **keys))
    assert design.report.pieces == sum(design.report.modules.values()) + 2
