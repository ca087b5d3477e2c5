"""Each kind of field, sampled on a box of cells of size 1 that stands on the origin."""

import numpy as np
import pytest
import shapely
from PIL import Image

import voxelife as vl
from voxelife.core.notes import collecting_notes
from voxelife.geometry.fields.distances import distances_to
from voxelife.geometry.fields.field import sample
from voxelife.geometry.fields.scene import Scene

pytestmark = pytest.mark.usefixtures("in_folder")


@pytest.fixture
def in_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def sampled(field, shape=(6, 5, 8), placement=None):
    """Return the values as [z, y, x], and the x, y, z of the sites in the same shape."""
    placement = placement or vl.Column(cell=1)
    stack = placement.arranged(vl.Stack.from_array(np.ones(shape, int)))
    scene = Scene(placement.resolved(stack, "mm").transform(stack))
    values = sample(vl.Colour(field=field).field, scene, "key").values
    return values.reshape(shape), scene.points.T.reshape(3, *shape)


def test_a_gradient_is_linear_between_its_points_and_constant_beyond():
    values, (x, _, _) = sampled(vl.Gradient(start=(-2, 0, 0), end=(2, 0, 0), values=(1, 5)))
    assert np.allclose(values, (x + 3).clip(1, 5))


def test_further_values_are_spaced_evenly():
    values, (*_, z) = sampled(vl.Gradient(start=(0, 0, 0), end=(0, 0, 6), values=(0, 3, 0)))
    assert np.allclose(values, 3 - abs(z - 3))


def test_an_attractor_without_a_reach_ends_at_the_farthest_site():
    values, (x, y, z) = sampled(vl.Attractor(points=(1, 0, 2)))
    distances = np.sqrt((x - 1) ** 2 + y**2 + (z - 2) ** 2)
    assert np.allclose(values, distances / distances.max())


@pytest.mark.parametrize("count", [1, 2, 3, 5, 37, 300])
def test_distances_to_segments_are_exact(count):
    random = np.random.default_rng(count)
    segments = random.normal(0, 9, (count, 1, 2)) + random.normal(0, 1, (count, 2, 2))
    points = random.normal(0, 12, (400, 3))
    flat = shapely.distance(shapely.multilinestrings(segments), shapely.points(points[:, :2]))
    found = distances_to(np.pad(segments, [(0, 0), (0, 0), (0, 1)]), points, 15.0)
    assert np.allclose(found, np.hypot(flat, points[:, 2]).clip(max=15))


def test_a_drawing_gives_its_curves_and_its_points_in_the_recipes_units():
    import ezdxf

    drawing = ezdxf.new(units=5)  # cm
    drawing.modelspace().add_line((0.3, 0, -9), (0.3, 0, 9))
    drawing.modelspace().add_point((-0.3, 0, 0))
    drawing.saveas("a.dxf")
    values, (x, y, z) = sampled({"kind": "attractor", "file": "a.dxf", "reach": 20})
    assert np.allclose(20 * values, np.minimum(np.hypot(x - 3, y), np.hypot(np.hypot(x + 3, y), z)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "1.5,0,2\n\u22123,1,4\n"),
        ("a.csv", "\ufeffName;Z (mm);Y;X\r\na;2;0;1,5\r\nb;4;1;-3\r\n"),
        ("a.csv", "x;y;z\n1.500;0;2.0\n-3;1.000;4\n"),
        ("a.csv", "{1.5, 0, 2}\n{-3, 1, 4}"),
        ("a.csv", "Entrances,,\nSurveyed,2024,\n\ny,x,z\n0,1.5,2\n# the rear\n1,-3,4\n"),
        ("a.csv", "Entrances\n1.5,0,2\n-3,1,4\n"),
        ("a.obj", "v 1.5 0 2\nv -3 1 4\n"),
    ],
)
def test_points_in_a_file_equal_typed_ones(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    typed = vl.Attractor(points=[(1.5, 0, 2), (-3, 1, 4)])
    assert np.array_equal(sampled(name)[0], sampled(typed)[0])


def test_a_row_of_totals_is_not_taken_for_a_point(tmp_path):
    (tmp_path / "a.csv").write_text("name,x,y,z\na,1,2,3\nTotal,1,2,3")
    with pytest.raises(vl.InputError, match="line 3 is a total"):
        sampled("a.csv")


@pytest.mark.parametrize("first", ["north,east,up", "1,two,", "7"])
def test_other_headings_or_a_broken_point_are_not_taken_for_a_title(tmp_path, first):
    (tmp_path / "a.csv").write_text(f"{first}\n1,2,3\n4,5,6")
    with pytest.raises(vl.InputError, match="line 1 must be three numbers"):
        sampled("a.csv")


PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8), np.uint8)


def test_an_image_is_seen_from_the_front_or_from_above():
    Image.fromarray(PIXELS).save("a.png")
    assert np.allclose(sampled("a.png")[0], PIXELS[::-1, None] / 255)
    above = vl.ImageField(file="a.png", projection="top")
    assert np.allclose(sampled(above, (3, 6, 8))[0], PIXELS / 255)


def test_an_image_is_wrapped_around_a_cylinder_and_reads_from_outside():
    pixels = np.tile(np.arange(24, dtype=np.uint8) * 10, (4, 1))
    Image.fromarray(pixels).save("a.png")
    values, (x, y, _) = sampled("a.png", (4, 2, 24), vl.Cylinder(cell=1))
    assert np.allclose(255 * values, 115 + 240 * np.arctan2(x, -y) / (2 * np.pi), atol=1e-3)


def test_an_image_is_turned_upright_and_may_be_deep_or_transparent():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PIXELS)).save("turned.png", exif=exif)
    Image.fromarray(PIXELS.astype(np.uint16) * 257).save("deep.png")
    Image.fromarray(np.dstack([0 * PIXELS] * 3 + [255 - PIXELS])).save("clear.png")
    for name in ("turned.png", "deep.png", "clear.png"):
        assert np.allclose(sampled(name)[0], PIXELS[::-1, None] / 255), name


def test_fine_stripes_are_averaged():
    Image.fromarray(np.tile(np.uint8([0, 0, 0, 255]), (600, 1200))).save("a.png")
    assert np.allclose(sampled("a.png")[0], 0.25, atol=0.01)


def test_an_array_is_laid_out_like_a_stack_and_stretched():
    array = np.random.default_rng(1).random((6, 5, 8))
    assert np.allclose(sampled(array)[0], array, atol=1 / 500)
    assert np.allclose(sampled(array, (3, 1, 1))[0].mean(), array.mean(), atol=0.02)
    assert np.allclose(sampled(np.array([[[0, 4]]]), (1, 1, 4))[0], [0, 1, 3, 4])


@pytest.mark.parametrize(
    "function", [lambda x, y, z: np.maximum(x, y) + z, lambda x, y, z: (x if x > y else y) + z]
)
def test_a_function_may_take_arrays_or_numbers(function):
    values, (x, y, z) = sampled(function)
    assert np.allclose(values, np.maximum(x, y) + z, atol=np.ptp(values) / 500)


@pytest.mark.parametrize("how", ["mean", "min", "max", "product"])
def test_mixes_nest(how):
    across = vl.Gradient(start=(-4, 0, 0), end=(4, 0, 0), values=(-4, 4))
    inner = vl.Mix(how="max", fields=[across, 1])
    values, (x, _, z) = sampled(vl.Mix(how=how, fields=[inner, [0.5, 5.5], 2]))
    combine = getattr(np, how.replace("product", "prod"))
    assert np.allclose(values, combine([np.maximum(x, 1), z, 2 + 0 * z], axis=0))


def test_a_field_that_misses_the_model_gets_a_note_with_its_extent():
    with collecting_notes() as notes:
        sampled(vl.Mix(fields=[[0, 1], vl.Attractor(points=(900, 0, 0), reach=5)]))
        sampled(vl.Gradient(start=(0, 0, 0), end=(0, 0, 9)))
    assert notes == [
        "key.fields[1] is about 1 everywhere; the model has x from -3.5 to 3.5 mm, y from -2 to "
        "2 mm and z from 0.5 to 5.5 mm, so check the field's points and placement.cell"
    ]
