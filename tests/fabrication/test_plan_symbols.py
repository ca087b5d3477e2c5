"""The title of a drawing, and the north arrow and section marks of a plan."""

import ezdxf
import numpy as np
import pytest

import voxelife as vl

BLOCKS = {"engine.size": 8, "engine.layers": 4, "form": "blocks", "placement.cell": 10}


def build(keys):
    return vl.build(vl.Recipe.load(None, BLOCKS | keys))


def first_plan(design):
    return {layer.name: layer for layer in design.model.drawings["plans"]().sheets[0].layers}


@pytest.mark.parametrize(
    ("keys", "title"),
    [
        ({"engine.density": 0.3}, "lamp.v2"),
        ({"seed.pattern": "glider"}, "glider"),
        ({"engine.density": 0.3, "drawing.title": "Hall"}, "Hall"),
    ],
)
def test_a_drawing_is_named_by_its_title_pattern_or_file(tmp_path, keys, title):
    svg, dxf = build(keys).save(tmp_path / "lamp.v2.axon.svg", tmp_path / "lamp.v2.dxf")
    assert f"<title>{title}</title>" in svg.read_text("utf-8")
    assert title in [text.dxf.text for text in ezdxf.readfile(dxf).modelspace().query("TEXT")]


def test_plans_mark_each_section_with_its_letter_and_direction():
    design = build({"engine.density": 0.5, "drawing.section_y": 5, "drawing.section_x": [-15, 25]})
    names = [sheet.name for sheet in design.model.drawings["sections"]().sheets]
    assert [name[:-3] for name in names] == [
        "Section A at y = 5",
        "Section B at x = -15",
        "Section C at x = 25",
    ]
    plan, (low, high) = first_plan(design), design.model.bounds()
    marks = plan["section_marks"]
    assert "north" not in plan and [label.text for label in marks.labels] == list("AABBCC")
    for n, (axis, at, looks) in enumerate([(1, 5, 1), (0, -15, -1), (0, 25, -1)]):
        strokes = np.concatenate(marks.lines[2 * n : 2 * n + 2])
        assert strokes[:, axis] == pytest.approx(at)
        along = strokes[:, 1 - axis]
        assert ((along < low[1 - axis]) | (along > high[1 - axis])).all()
        assert np.sign(marks.regions[2 * n][0][:, axis].mean() - at) == looks


def test_a_plan_with_a_sun_points_north():
    arrow = first_plan(build({"engine.density": {"kind": "sun"}, "site.north": 90}))["north"]
    x, y = np.subtract(arrow.labels[0].at, arrow.regions[0][0][0])
    assert x < 0 and y == pytest.approx(0, abs=1e-9)
