"""The report and the drawings state the site's level, its neighbours and its front."""

import ezdxf
import numpy as np
import pytest
import trimesh

import voxelife as vl

OUTLINE = [[1000, 500], [1040, 500], [1040, 530], [1000, 530]]
KEYS = {"engine.kind": "housing", "engine.layers": 2, "site.outline": OUTLINE}


def drawn(design, path):
    design.save(path)
    return ezdxf.readfile(path).modelspace()


def texts(space, layer):
    return [text.dxf.text for text in space.query(f'TEXT[layer=="{layer}"]')]


def test_a_surveyed_site(tmp_path):
    blocks = [trimesh.creation.box(bounds=[[x, 560, 87], [x + 9, 570, 99]]) for x in (990, 1010)]
    trimesh.util.concatenate(blocks).export(tmp_path / "around.obj")
    keys = {
        "site.level": 87.35,
        "engine.ground_floor_height": 4.2,
        "site.neighbours": str(tmp_path / "around.obj"),
        "site.sides": [{"kind": "front", "facing": "south"}, {"kind": "street", "facing": "east"}],
    }
    design = vl.build(vl.Recipe.load(None, KEYS | keys))
    rows = dict(design.report.rows())
    assert rows["Level"] == "the ground floor is at z = 87.35 m"
    assert rows["Neighbours"] == "2 separate blocks"
    plans = drawn(design, tmp_path / "a.dxf")
    assert texts(plans, "titles") == ["Ground floor, z = 87.35 m", "Floor 1, z = 91.55 m"]
    front = np.array(plans.query('HATCH[layer=="front"]')[0].paths[0].vertices)[:, :2]
    assert [*front.min(axis=0), *front.max(axis=0)] == pytest.approx([1000, 498, 1040, 500])
    assert texts(plans, "street_names") == ["Front"] * 2
    sections = drawn(design, tmp_path / "a.sections.dxf")
    assert set(texts(sections, "levels")) == {"+87.35", "+91.55", "+94.55"}


def test_a_plain_site(tmp_path):
    design = vl.build(vl.Recipe.load(None, KEYS))
    assert not {"Level", "Neighbours"} & dict(design.report.rows()).keys()
    plans = drawn(design, tmp_path / "a.dxf")
    assert texts(plans, "titles") == ["Ground floor", "Floor 1"]
    assert not plans.query('*[layer=="front"]')
