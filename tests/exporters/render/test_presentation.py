"""Transparency, perspective, the sun, cutaways, the figure and large pictures."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.ndimage import binary_erosion, label

import voxelife as vl
from voxelife_exporters.model import MILLIMETRES, Model, ModelLayer
from voxelife_exporters.model.mesh import Mesh, area_vectors
from voxelife_exporters.render import exposure
from voxelife_exporters.render.cutting import capped
from voxelife_exporters.render.figure import figure_for, person
from voxelife_exporters.render.picture import render
from voxelife_exporters.render.rounding import rounded
from voxelife_exporters.render.scene import RenderScene
from voxelife_exporters.runtime.staging import FormatError

RED = (200, 40, 40)
TOWER = (-1, -1, 0), (1, 1, 7)
ROOM = ((-4, 3, 0), (4, 4, 3)), ((-4, -4, 0), (4, -3, 3)), ((-4, -4, 3), (4, 4, 3.5))


def model_of(*solids, faceted=True, units="m"):
    whole = trimesh.util.concatenate(solids)
    mesh = Mesh(whole.vertices * 1000 / MILLIMETRES[units], whole.faces, faceted=faceted)
    return Model((ModelLayer("solid", RED, mesh),), units)


def boxes(*bounds, **options):
    return model_of(*(trimesh.creation.box(bounds=box) for box in bounds), **options)


def picture(model, **keys):
    view = vl.Picture(**{"size": 200, "background": "white"} | keys).view(model)
    return np.asarray(render(model, view)).astype(int)


def is_model(pixels):
    return pixels[..., 0] > pixels[..., 2] + 25


def is_figure(pixels):
    return (pixels[..., 0] < 100) & (pixels[..., 2] > pixels[..., 0] + 8)


def rows_of(mask):
    return np.flatnonzero(mask.any(axis=1))


def test_a_transparent_picture_on_white_equals_a_white_one():
    clear, white = picture(boxes(TOWER), background="none"), picture(boxes(TOWER))
    alpha = clear[..., 3:] / 255
    is_edge = is_model(clear) & (alpha[..., 0] < 1)
    assert np.abs(clear[..., :3] * alpha + 255 * (1 - alpha) - white)[~is_edge].max() <= 2
    assert is_edge.any()
    assert clear[is_edge, 1].max() < 70  # no pale fringe
    assert len(np.unique(clear[~is_model(clear), 3])) > 20  # a soft shadow
    assert not np.concatenate([alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1]]).any()


def test_colours_have_css_names():
    keys = {"picture.background": "Slate Gray", "picture.cut_colour": "navy"}
    recipe = vl.Recipe.load(None, keys | {"colour.palette": ["tomato", "#fff"]})
    assert (recipe.picture.background, recipe.picture.cut_colour) == ("#708090", "#000080")
    assert recipe.colour.stops == ("#ff6347", "#ffffff")
    assert vl.Colour(palette="gold").stops == ("#ffd700",)
    with pytest.raises(vl.InputError, match="did you mean ivory"):
        vl.Recipe.load(None, {"picture.background": "ivorry"})


@pytest.mark.parametrize(("azimuth", "side"), [(-90, 1), (90, -1)])
def test_the_shadow_falls_away_from_the_sun(azimuth, side):
    pixels = picture(boxes(TOWER), azimuth=0, size=(300, 200), sun=(azimuth, 45))
    ground = np.where(is_model(pixels), 255, pixels[..., 1])[:, ::side]
    assert ground[:, 195:].min() < ground[:, :105].min() - 25


def test_a_perspective_is_that_of_a_level_pinhole_camera():
    near, far = ((-3, 0, 0), (-2, 0.01, 4)), ((2, 10, 0), (3, 10.01, 4))
    pixels = picture(boxes(near, far), eye=(0, -10), size=400)
    posts, count = label(is_model(pixels))
    assert count == 2
    horizon = np.abs(np.diff(pixels[:, 0, 0])).argmax() + 1
    heights = [len(rows_of(posts == number)) for number in (1, 2)]
    assert heights[0] == pytest.approx(2 * heights[1], abs=3)
    for number, height in enumerate(heights, 1):
        rows = rows_of(posts == number)
        assert rows[-1] - horizon == pytest.approx(height * 1.6 / 4, abs=2)
        assert ((posts == number)[rows[2]] == (posts == number)[rows[-8]]).all()


@pytest.mark.parametrize("box", [TOWER, ((0, 0, 0), (60, 9, 3)), ((0, 0, 0), (0.1, 0.1, 0.2))])
def test_a_perspective_frames_the_whole_model(box):
    shown = is_model(picture(boxes(box), perspective=True))
    assert not np.concatenate([shown[0], shown[-1], shown[:, 0], shown[:, -1]]).any()
    assert max(shown.any(axis=0).mean(), shown.any(axis=1).mean()) > 0.7


def test_an_eye_inside_sees_the_roof_and_looks_where_it_is_turned():
    out, at_wall = (is_model(picture(boxes(*ROOM), eye=(0, 0), azimuth=a)) for a in (-90, 0))
    assert out[0].all() and out[100, 0] and not out[100, 100]
    assert at_wall[100].all()


def test_a_high_eye_sees_the_model_and_an_eye_in_the_solid_is_refused():
    assert is_model(picture(boxes(TOWER), eye=(0, -9, 40))).any()
    with pytest.raises(FormatError, match="sees none of the model"):
        picture(boxes(TOWER), eye=(0, 0))


@pytest.mark.parametrize("units", MILLIMETRES)
def test_the_figure_is_a_quarter_of_seven_metres_and_stands_beside_the_model(units):
    pixels = picture(boxes(TOWER, units=units), figure=True, elevation=0, size=400)
    figure, tower = is_figure(pixels), is_model(pixels)
    assert len(rows_of(figure)) == pytest.approx(len(rows_of(tower)) / 4, abs=2)
    assert rows_of(figure)[-1] == pytest.approx(rows_of(tower)[-1], abs=1)
    assert rows_of(figure.T)[-1] < rows_of(tower.T)[0]


def test_the_figure_can_be_moved_and_casts_a_shadow():
    keys = {"figure": True, "figure_at": (5, 0), "sun": (90, 45), "azimuth": 0, "elevation": 90}
    pixels = picture(boxes(((-1, -1, 0), (1, 1, 0.1))), **keys)
    figure, slab = rows_of(is_figure(pixels).T), rows_of(is_model(pixels).T)
    assert slab[-1] < figure[0]
    assert pixels[:, figure[0] - 15, 1].min() < 235
    assert person(1.75).volume() == pytest.approx(0.09, abs=0.02)  # dressed, and faces outward


def test_a_desk_sized_model_gets_a_note_on_its_figure():
    keys = {"engine.layers": 3, "form": "blocks"}
    for figure, is_noted in (True, True), (17.5, False):
        notes = vl.build(vl.Recipe.load(None, keys | {"picture.figure": figure})).report.notes
        assert any("17.5 for 1:100" in note for note in notes) == is_noted


def test_a_cut_tube_shows_a_solid_ring():
    tube = model_of(trimesh.creation.annulus(1, 2, 4, 64))
    pixels = picture(tube, cutaway="top", cut_colour="blue", elevation=90, azimuth=0)
    cut = pixels[..., 2] > pixels[..., 0] + 100
    assert cut.sum() == pytest.approx(0.75 * np.pi * (len(rows_of(cut)) / 2) ** 2, rel=0.04)
    assert not cut[100, 100] and not binary_erosion(is_model(pixels)).any()


@pytest.mark.parametrize("seed", range(5))
def test_a_capped_solid_has_the_volume_of_a_boolean_cut(seed):
    from manifold3d import Manifold

    random = np.random.default_rng(seed)
    solid = Manifold.sphere(1, 24) - Manifold.cube([0.8] * 3, True)
    solid += Manifold.cube([0.5] * 3).translate(random.uniform(0.5, 1.5, 3))
    mesh = solid.to_mesh()
    scene = RenderScene.of(model_of(trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts)))
    normal = trimesh.unitize(random.normal(size=3))
    cut = capped(scene, (scene.mesh.vertices * scene.size + scene.low) @ normal - 0.1).mesh
    assert cut.volume() * scene.size**3 == pytest.approx(
        solid.trim_by_plane(-normal, -0.1).volume(), rel=1e-4
    )
    assert np.abs(area_vectors(cut.corners()).sum(axis=0)).max() < 1e-5  # so it is closed


def test_points_are_in_the_models_coordinates_far_from_the_origin():
    near = boxes(*ROOM)
    far = replace(near, origin=(5e5, 4e6, 30))

    def seen(model, x, y, z):
        keys = {"cutaway": "top", "cut_at": z + 2, "figure": True, "figure_at": (x + 6, y)}
        return picture(model, eye=(x + 9, y - 9, z + 6), **keys)

    assert (seen(near, 0, 0, 0) == seen(far, *far.origin)).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cutaway": "top", "cut_at": 8}, "z = 0 to 7"),
        ({"eye": (0, 9, -1)}, "above the ground"),
        ({"eye": (1e9, 0)}, "too far"),
        ({"figure": 1e9}, "far larger than the model"),
    ],
)
def test_lengths_that_miss_the_model_are_refused(keys, message):
    with pytest.raises(vl.InputError, match=message):
        picture(boxes(TOWER), **keys)


@pytest.fixture
def small_is_large(monkeypatch):
    """Take the path of a large picture at 200 pixels."""
    monkeypatch.setattr(exposure, "LARGE", 100)
    monkeypatch.setattr(exposure, "LIT", 90)


@pytest.mark.parametrize("keys", [{}, {"perspective": True}, {"background": "none"}])
def test_bands_leave_no_seam(small_is_large, monkeypatch, keys):
    whole = picture(boxes(*ROOM), **keys)
    monkeypatch.setattr(exposure, "BAND", 7 * 200)
    assert np.abs(picture(boxes(*ROOM), **keys) - whole).max() <= 1


def test_a_large_picture_is_lit_as_a_small_one(request):
    usual = picture(boxes(*ROOM))
    request.getfixturevalue("small_is_large")
    assert np.abs(picture(boxes(*ROOM)) - usual)[is_model(usual)].mean() < 3


def test_rounding_brings_a_coarse_ball_near_a_sphere_and_leaves_a_box():
    def flatness(scene):
        middles = scene.mesh.corners().mean(axis=1) * scene.size + scene.low
        return np.abs(np.linalg.norm(middles, axis=1) - 1).max()

    ball = RenderScene.of(model_of(trimesh.creation.icosphere(2), faceted=False))
    assert flatness(rounded(ball, 1 / 4000)) < flatness(ball) / 5
    assert len(rounded(RenderScene.of(boxes(TOWER)), 1 / 4000).mesh.faces) == 12


def test_a_sheet_is_turned_to_suit_the_model_and_carries_its_dpi(tmp_path):
    from voxelife_exporters.formats.png import write_png

    view = vl.Picture(size="a1").view()
    assert view.size == (7016, 9933)
    for model, size in (boxes(TOWER), (70, 99)), (boxes(*ROOM), (99, 70)):
        write_png(replace(model, view=replace(view, size=(70, 99))), tmp_path / "a.png")
        with Image.open(tmp_path / "a.png") as image:
            assert image.size == size
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_in_a_closed_room_upstairs_there_is_light_and_the_figure_stands_on_the_floor():
    walls = [((x, -6, 0), (x + 1, 7, 7)) for x in (-6, 5)]
    walls += [((-6, y, 0), (6, y + 1, 7)) for y in (-6, 6)]
    model = boxes(*walls, *(((-6, -6, z), (6, 7, z + 0.3)) for z in (3, 6.7)))
    keys = {"eye": [0, 0, 4.9], "azimuth": 0, "figure": True}
    pixels = picture(model, **keys)
    assert np.median(pixels[..., 0]) > 0.6 * RED[0]
    assert is_figure(pixels).sum() > 100
    scene = RenderScene.of(model)
    figure = figure_for(scene, vl.Picture(**keys).view(model))
    assert figure.vertices[:, 2].min() * scene.size == pytest.approx(3.3, abs=1e-3)
