from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

import voxelife as vl
from voxelife.core.notes import NoteWarning
from voxelife_exporters.render import animation
from voxelife_exporters.runtime.progress import listening

PLAIN = {"colour.palette": "firebrick", "picture.background": "white", "picture.size": 100}
BAR = {"seed.pattern": "block", "engine.layers": 12, "form": "blocks"}


@pytest.fixture(autouse=True)
def few_frames(monkeypatch):
    monkeypatch.setattr(animation, "GROWTH_FRAMES", 8)
    monkeypatch.setattr(animation, "TURN_FRAMES", 12)


def frames(path, keys):
    vl.build(vl.Recipe.load(None, PLAIN | keys)).save(path)
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        return np.array([one.convert("RGB") for one in ImageSequence.Iterator(gif)], int)


def is_model(pixels):
    return pixels[..., 0] > pixels[..., 2] + 25


def test_a_column_rises_evenly_and_what_has_grown_does_not_flicker(tmp_path):
    film = np.roll(frames(tmp_path / "a.growth.gif", BAR), -1, axis=0)
    tops = is_model(film).any(axis=2).argmax(axis=1)
    assert len(film) == 8
    assert np.diff(tops).max() < 0 and np.ptp(np.diff(tops)) <= 1
    foot = is_model(film[0]) & (np.arange(100) > 86)[:, None]
    assert foot.any() and (film[2:, foot] == film[2, foot]).all(axis=2).mean() > 0.9
    assert (film[:, 0, 0] == 255).all()


def test_the_growing_end_is_solid(tmp_path):
    film = frames(tmp_path / "a.growth.gif", BAR | {"picture.elevation": 90})
    assert is_model(film[:, 45:55, 45:55]).all()


def test_a_ring_grows_along_its_path(tmp_path):
    keys = {"engine.layers": 40, "placement": "ring", "picture.elevation": 90, "picture.azimuth": 0}
    shown = is_model(frames(tmp_path / "a.growth.gif", BAR | keys))
    shares = shown.sum(axis=(1, 2)) / shown[0].sum()
    assert shares[1:] == pytest.approx(np.arange(1, 8) / 8, abs=0.03)


def test_the_base_of_a_ring_is_whole_from_the_start(tmp_path):
    keys = {"engine.layers": 40, "placement": "ring", "repair.base": True, "picture.elevation": 90}
    shown = is_model(frames(tmp_path / "a.growth.gif", BAR | keys))
    assert (shown[1] ^ shown[0]).mean() < 0.01


@pytest.mark.parametrize("form", ["smooth", "truss", "modules", "octahedra", "sinews", "cage"])
def test_forms_grow(tmp_path, form):
    keys = {"seed.pattern": "glider", "engine.layers": 8, "form": form, "picture.elevation": 0}
    shown = is_model(frames(tmp_path / "a.gif", keys)).sum(axis=(1, 2))
    assert 0 < shown[2] < shown[4] < shown[6] < shown[0]


def test_floors_appear_whole():
    design = vl.build(vl.Recipe.load(None, PLAIN | BAR | {"engine.layers": 5}))
    model = replace(design.model, view=replace(design.model.view, elevation=0))
    film = animation.growth(
        model, animation.GrowthOrder(design.transform.layers_at, 5, are_floors=True)
    )
    heights = [is_model(np.asarray(frame.picture, int)).any(axis=1).sum() for frame in film]
    assert heights == pytest.approx(np.array([5, 1, 2, 3, 4]) * heights[0] / 5, abs=1.5)


@pytest.mark.parametrize("keys", [{}, {"picture.perspective": True}])
def test_a_turn_loops_and_stays_in_its_frame(tmp_path, keys):
    slab = {"seed.pattern": "beehive", "engine.layers": 2, "form": "blocks"}
    shown = is_model(frames(tmp_path / "a.turn.gif", slab | keys))
    assert len(shown) == 12
    assert not (shown[:, [0, -1]].any() or shown[:, :, [0, -1]].any())
    # A beehive looks the same after half a turn, so the step that closes the loop has a twin.
    steps = (shown ^ np.roll(shown, 1, axis=0)).sum(axis=(1, 2))
    assert steps.min() > 30 and steps[:6] == pytest.approx(steps[6:], rel=0.1)


def test_frames_report_progress(tmp_path):
    steps = []

    def listener(name, total):
        return nullcontext(lambda done: steps.append((name, total)))

    with listening(listener):
        frames(tmp_path / "a.turn.gif", BAR)
    assert steps.count(("Drawing frames", 12)) == 12


def test_what_a_gif_cannot_hold_is_noted(tmp_path):
    with pytest.warns(NoteWarning, match="transparency"):
        frames(tmp_path / "a.gif", BAR | {"picture.background": "none"})
    design = vl.build(vl.Recipe.load(None, BAR | {"picture.size": "A1"}))
    assert "1,200 pixels" in design.notes_for("a.gif")[0]
    assert animation.for_animation(design.model.view).size == (848, 1200)
    with pytest.raises(OSError, match=r"did you mean \.growth\.gif"):
        design.save(tmp_path / "a.growh.gif")
