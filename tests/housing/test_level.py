"""A building stands at the height of its site's outline."""

import json
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import rhino3dm
import trimesh

import voxelife as vl
from voxelife.core.notes import collecting_notes

LAND = [(0, 0), (40, 0), (40, 30), (0, 30)]
LEVEL = 52.35


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def dxf(z):
    drawing = ezdxf.new(units=ezdxf.units.M)
    drawing.modelspace().add_lwpolyline(LAND, close=True, dxfattribs={"elevation": z})
    drawing.modelspace().add_line((-9, 12, 99), (60, 12, 99))  # a cable that passes over
    drawing.saveas("site.dxf")
    return "site.dxf"


def rhino(z):
    file = rhino3dm.File3dm()
    file.Settings.ModelUnitSystem = rhino3dm.UnitSystem.Millimeters
    points = 1000 * np.array([(*xy, z) for xy in [*LAND, LAND[0]]], float)
    file.Objects.AddPolyline([rhino3dm.Point3d(*point) for point in points])
    file.Write("site.3dm", 7)
    return "site.3dm"


def geojson(z):
    Path("site.geojson").write_text(
        json.dumps({"type": "Polygon", "coordinates": [typed(z) + typed(z)[:1]]})
    )
    return "site.geojson"


def typed(z):
    return [[x, y, z] for x, y in LAND]


def built(z, **keys):
    """Return a scheme whose rule senses the sun, north of a tall neighbour."""
    trimesh.creation.box(bounds=[[-9, -16, z], [30, -4, z + 20]]).export("next.obj")
    site = {"outline": dxf(z), "neighbours": "next.obj"}
    engine = {"kind": "housing", "layers": 3, "rule": "hill"}
    return vl.build(vl.Recipe.load(None, {"site": site, "engine": engine} | keys))


@pytest.mark.parametrize("source", [dxf, rhino, geojson, typed])
def test_the_level_is_read_from_any_outline(source):
    with collecting_notes() as notes:
        assert vl.Plot(outline=source(LEVEL)).resolved("m").level == LEVEL
    assert not notes
    assert vl.Plot(outline=source(0)).resolved("m").level is None
    assert vl.Plot(outline=source(LEVEL), level=3).resolved("m").level == 3


def test_one_corner_at_zero_does_not_move_the_level():
    assert vl.Plot(outline=[[0, 0, 0], *typed(LEVEL)[1:]]).resolved("m").level == LEVEL


@pytest.mark.parametrize(
    ("z", "form"), [(LEVEL, "building"), (-4.2, "blocks"), (3640.5, "building")]
)
def test_a_raised_site_gives_the_same_building_higher_up(z, form):
    low, high = built(0, form=form), built(z, form=form)
    assert np.array_equal(high.stack.cells, low.stack.cells)
    assert [x for x in high.report.notes if "relative" not in x] == list(low.report.notes)
    rise = high.model.origin[2]
    assert rise == (3640 if z > 2000 else 0)
    assert high.model.bounds() - low.model.bounds() == pytest.approx(
        np.tile([0, 0, z - rise], (2, 1)), abs=1e-4
    )
    for table, column in ("flats", "z"), ("cells", "z"), ("areas", "level"):
        was, now = (design.model.tables[table]()[column][:-1] for design in (low, high))
        assert now + rise == pytest.approx(was + z, abs=1e-4)
    assert np.array_equal(vl.build(high.recipe).model.bounds(), high.model.bounds())


def test_a_raised_site_has_the_same_sun():
    pytest.importorskip("open3d")
    low, high = (built(z, sun={"minutes": 60}).report.as_dict() for z in (0, LEVEL))
    alone = built(0, sun={"minutes": 60}, site={"outline": LAND}).report.as_dict()
    assert high["sun"] == low["sun"] != alone["sun"]


def test_a_field_is_sampled_at_the_true_height():
    def colours(z):
        ramp = {"kind": "gradient", "start": [0, 0, z], "end": [20, 0, z + 9]}
        field = {"kind": "mix", "how": "mean", "fields": [ramp, {"kind": "sun"}]}
        design = built(z, form="blocks", colour={"field": field})
        return design.model.layers[0].content.colours

    assert np.array_equal(colours(0), colours(LEVEL))


def test_the_storeys_of_an_ifc_stand_at_the_level():
    ifcopenshell = pytest.importorskip("ifcopenshell")
    from ifcopenshell.util.placement import get_local_placement

    built(LEVEL).save("scheme.ifc")
    file = ifcopenshell.open("scheme.ifc")
    storeys = file.by_type("IfcBuildingStorey")
    heights = [get_local_placement(storey.ObjectPlacement)[2, 3] for storey in storeys[:2]]
    assert heights == pytest.approx([LEVEL, LEVEL + 3])


def test_a_recipe_of_version_1_stays_at_zero():
    Path("old.toml").write_text(
        f'version = 1\n[engine]\nkind = "housing"\n[site]\noutline = "{dxf(LEVEL)}"\n'
    )
    assert vl.Recipe.load("old.toml").site.resolved("m").level == 0
