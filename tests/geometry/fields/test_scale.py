"""A steered design has the same cells at any scale, and in any units."""

from random import Random

import numpy as np
import pytest
import trimesh
from PIL import Image

import voxelife as vl
from voxelife.pipeline.unit_conversion import with_units

BOARD = {"engine.size": [15, 14], "engine.layers": 14}


def fields(k):
    """Return each kind of field, with its lengths multiplied by `k`."""
    sun, stroke = {"kind": "sun"}, {"points": [[0, 0, 2 * k], [0, 0, 9 * k]], "radius": 4 * k}
    gradient = {"kind": "gradient", "start": [-5 * k, 0, 0], "end": [5 * k, 0, 10 * k]}
    return {
        "list": [0.2, 0.6, 0.3],
        "gradient": gradient,
        "attractor": {"kind": "attractor", "points": [2 * k, 0, 5 * k], "reach": 10 * k},
        "image": {"kind": "image", "file": "tones.png"},
        "sun": sun,
        "mix": {"kind": "mix", "how": "max", "fields": [sun, gradient]},
        "paint": {"kind": "paint", "under": 0.3, "strokes": [stroke | {"value": 0.6}]},
    }


def places(k):
    """Return regions and placements, with their lengths and their files scaled by `k`."""
    ball = trimesh.creation.icosphere(2, 7.3).apply_translation([0, 0, 7.3])
    ball.apply_scale(k).export("ball.obj", digits=17)
    points = np.array(
        [[8 * np.sin(a), 8 - 8 * np.cos(a), z] for a in np.arange(-6, 7) / 7 for z in (0, 12)]
    )
    faces = np.arange(0, 24, 2)[:, None, None] + [[0, 2, 3], [0, 3, 1]]
    trimesh.Trimesh(points * k, faces.reshape(-1, 3)).export("wall.obj", digits=17)
    return {
        "tall cells": BOARD | {"placement.cell": [k, k, 1.5 * k]},
        "hexagonal": BOARD | {"engine.rule": "B2/S34H", "engine.size": [10, 12]},
        "twisted": BOARD | {"placement.twist": 45},
        "cylinder": {"engine.size": [24, 3], "engine.layers": 14, "placement.kind": "cylinder"},
        "skin": {"engine.envelope": {"file": "ball.obj", "skin": 3 * k}},
        "surface": {"placement.kind": "surface", "placement.file": "wall.obj"},
    }


def recipe(field, place, k):
    keys = {"units": "m", "form": "blocks", "placement.cell": k, "engine.density": fields(k)[field]}
    if field in ("sun", "mix"):
        keys["sun.minutes"] = 60
    if field == "mix":
        trimesh.creation.box(bounds=np.array([[0, -20, 0], [20, -12, 16]]) * k).export(
            "next.obj", digits=17
        )
        keys["site.neighbours"] = "next.obj"
    return vl.Recipe().with_keys(keys | places(k)[place])


@pytest.fixture(autouse=True)
def inputs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8)).save("tones.png")


@pytest.mark.parametrize(
    "place", ["tall cells", "hexagonal", "twisted", "cylinder", "skin", "surface"]
)
@pytest.mark.parametrize("field", fields(1))
def test_scale_and_units_change_no_cell(field, place):
    first, random = vl.build(recipe(field, place, 1)), Random(field + place)
    converted = vl.build(with_units(first.recipe, random.choice(["mm", "cm", "in", "ft"])))
    scaled = vl.build(recipe(field, place, 10 ** random.uniform(-2, 3)))
    assert len(first.stack) > 100
    assert np.array_equal(converted.stack.cells, first.stack.cells)
    assert np.array_equal(scaled.stack.cells, first.stack.cells)


def test_an_image_on_a_board_that_is_half_a_cell_wider_has_one_resolution():
    scales = 10 ** np.random.default_rng(1).uniform(-2, 3, 4)
    stacks = [vl.build(recipe("image", "hexagonal", k)).stack for k in scales.tolist()]
    assert len({stack.cells.tobytes() for stack in stacks}) == 1


def test_a_border_is_made_at_a_scale_that_puts_its_points_nearly_in_line():
    k = 3.623331949513468
    design = vl.build(recipe("list", "surface", k).with_keys({"placement.cell": k / 4}))
    assert not any("border" in text for text in design.report.notes)
    assert design.to_trimesh().is_volume
