"""Drawings that are not level: a screen keeps their shape, and other forms say what is lost."""

from itertools import pairwise

import ezdxf
import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

import voxelife as vl
from voxelife.geometry.cad.planes import Plane

# No turn or mirror maps this outline onto itself.
SHAPE = np.array([[0, 0], [600, 0], [600, 200], [200, 400], [0, 400], [0, 0]], float)
WINDOW = np.array([[80, 80], [200, 80], [200, 200], [80, 200], [80, 80]], float)
CORNER = np.array([5000, 2000, 300])
SCREEN = {"form.kind": "screen", "placement.cell": 20}
BLOCKS = {"form.kind": "blocks", "placement.cell": 40, "engine.layers": 2}


def placed(ring, slope, turn=0):
    turned = Rotation.from_euler("xz", [slope, turn], degrees=True)
    return np.array([turned.apply([x, y, 0]) for x, y in ring]) + CORNER


def drawing(folder, *curves, loose=False):
    document = ezdxf.new(units=4)
    for curve in curves:
        for piece in pairwise(curve) if loose else [curve]:
            ends = np.array(piece)
            overshoot = 0.05 * loose * (ends[-1] - ends[0])
            document.modelspace().add_polyline3d([ends[0] - overshoot, *ends[1:]])
    document.saveas(folder / "drawn.dxf")
    return str(folder / "drawn.dxf")


def build(keys):
    return vl.build(vl.Recipe.load(None, keys))


@pytest.mark.parametrize(
    ("slope", "turn", "loose", "said"),
    [
        (90, 0, False, None),
        (90, 0, True, None),
        (2, 0, False, None),
        (60, 0, False, "leans 30° from the vertical;"),
        (120, 0, False, "leans 30° from the vertical;"),
        (90, 90, False, "is turned 90° from the x axis;"),
        (25, -40, True, "leans 65° from the vertical and is turned -40°"),
    ],
)
def test_a_screen_has_the_true_shape_of_its_outline(tmp_path, slope, turn, loose, said):
    rings = (placed(ring, slope, turn) for ring in (SHAPE, WINDOW))
    design = build(SCREEN | {"engine.mask.file": drawing(tmp_path, *rings, loose=loose)})
    design.save(tmp_path / "cut.dxf")
    lines = ezdxf.readfile(tmp_path / "cut.dxf").modelspace().query('*[layer=="cut"]')
    *holes, edge = (np.array(line.get_points("xy")) for line in lines)
    corner = edge.min(axis=0)
    for wanted, cuts in (SHAPE, [edge]), (WINDOW, holes):
        misses = (shapely.Polygon(x - corner) ^ shapely.Polygon(wanted) for x in cuts)
        assert min(miss.area for miss in misses) < 0.01 * shapely.Polygon(wanted).area
    notes = [note for note in design.report.notes if "stands upright" in note]
    assert [said in note for note in notes] == [True] * bool(said)
    if slope > 5 and not loose:
        middle = design.model.bounds().mean(axis=0) + design.model.origin
        assert middle == pytest.approx(placed([[300, 200]], slope, turn)[0], abs=0.5)


def test_a_seed_is_turned_with_the_outline(tmp_path):
    def cells(slope):
        (folder := tmp_path / str(slope)).mkdir()
        (folder / "seed").mkdir()
        keys = {
            "engine.mask.file": drawing(folder, placed(SHAPE, slope)),
            "seed.pattern": drawing(folder / "seed", placed(WINDOW, slope)),
        }
        return build(SCREEN | keys | {"form.generation": 0}).stack.cells.tolist()

    assert len(level := cells(0)) == 36 and cells(90) == level


def test_a_warped_outline_is_refused(tmp_path):
    warped = placed(SHAPE, 90)
    warped[2, 1] += 60
    with pytest.raises(vl.InputError, match=r"outline is not flat.*placement\.kind = surface"):
        build(SCREEN | {"engine.mask.file": drawing(tmp_path, warped)})


@pytest.mark.parametrize("key", ["engine.mask.file", "seed.pattern"])
def test_other_forms_see_a_leaning_drawing_from_above_and_say_so(tmp_path, key):
    keys = BLOCKS | {"engine.rule": "B3/S012345678"}
    notes = build(keys | {key: drawing(tmp_path, placed(SHAPE, 60))}).report.notes
    assert any("slopes by 60°" in x and "50% as deep" in x and "top view" in x for x in notes)
    notes = build(keys | {key: drawing(tmp_path, placed(SHAPE, 8))}).report.notes
    assert not any("from above" in note for note in notes)


@pytest.mark.parametrize("loose", [False, True])
def test_other_forms_name_an_upright_drawing(tmp_path, loose):
    file = drawing(tmp_path, placed(SHAPE, 90, 30), loose=loose)
    loft = [{"height": z, "plan": {"file": file}} for z in (0, 200)]
    for keys in {"engine.mask.file": file}, {"engine.loft": loft}:
        with pytest.raises(vl.InputError, match=r"is upright.*top view"):
            build({"form.kind": "blocks"} | keys)
    assert any("seed is upright" in x for x in build(BLOCKS | {"seed.pattern": file}).report.notes)


def test_laying_flat_keeps_lengths_and_puts_the_top_at_the_back():
    dice = np.random.default_rng(0)
    for slope, turn in dice.uniform([6, -180], [174, 180], (50, 2)):
        curve = placed(dice.uniform(0, 900, (6, 2)), slope, turn)
        plane = Plane.of([curve])
        flat = plane.laid_flat(curve)
        assert plane.is_flat and plane.slope == pytest.approx(min(slope, 180 - slope))
        assert np.ptp(flat[:, 2]) < 1e-6 and flat[:, 1].argmax() == curve[:, 2].argmax()
        sides = (np.linalg.norm(np.diff(x, axis=0), axis=1) for x in (flat, curve))
        assert np.allclose(*sides) and np.allclose(plane.stood_up(flat), curve)
