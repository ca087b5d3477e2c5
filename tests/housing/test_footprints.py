"""Neighbours from GeoJSON footprints."""

import numpy as np
import pytest
import shapely
import trimesh

import voxelife as vl
from housing.maps import HOME, lot, saved, site
from voxelife.housing.site.building_tags import Tags

LAND = lot(0, 0, 40, 30), {"name": "ours"}
SOUTH = lot(0, -30, 40, 20)


@pytest.fixture
def around(tmp_path):
    """Return the neighbours of `LAND` as a mesh, and the notes."""

    def read(*features, crs=None, **keys):
        neighbours = saved(tmp_path / "around.json", *features, crs=crs)
        plot, _, notes = site(saved(tmp_path / "site.json", LAND), neighbours=neighbours, **keys)
        return mesh_of(plot), notes

    return read


def mesh_of(plot):
    return plot.neighbours and trimesh.Trimesh(**trimesh.triangles.to_kwargs(plot.neighbours.value))


@pytest.mark.parametrize(
    ("properties", "height"),
    [
        ({"height": "12 m"}, 12),
        ({"height": "12,5"}, 12.5),
        ({"height": "40'"}, 12.192),
        ({"height": "11'4\""}, 3.4544),
        ({"Height": "40 ft"}, 12.192),
        ({"HEIGHT_FT": "40"}, 12.192),
        ({"heightroof": "40"}, 12.192),
        ({"measuredHeight": "7.25", "building:levels": "9"}, 7.25),
        ({"height": "tall", "building:levels": "4", "roof:levels": "1"}, 15),
        ({"building:levels": "3;4", "roof:height": "2.5", "roof:levels": "1"}, 14.5),
        ({"num_floors": "2-3"}, 9),
        ({"height": "-1"}, None),
        ({"height": "9999"}, None),
        ({"height": "0", "level": "2"}, None),
    ],
)
def test_heights_are_read_as_people_write_them(properties, height):
    assert Tags.of(properties).height() == pytest.approx(height)


@pytest.mark.parametrize("crs", [None, "EPSG:28992", "EPSG:3857"])
@pytest.mark.parametrize(
    "properties",
    [{"height": 30}, {"tags": {"height": "30"}}, {"other_tags": '"building:levels"=>"10"'}],
)
def test_a_footprint_becomes_a_closed_block_in_its_place(around, crs, properties):
    mesh, _ = around((SOUTH - lot(10, -25, 10, 10), properties), crs=crs)
    assert mesh.bounds == pytest.approx(np.array([[0, -30, 0], [40, -10, 30]]), abs=0.005)
    assert mesh.is_volume and mesh.volume == pytest.approx(700 * 30, rel=1e-3)


def test_missing_heights_are_assumed_and_counted(around):
    tags = {"height": 10}, {"height": 20}, {"height": None}, {"building": "garage"}
    row = [(lot(20 * n, -20, 10, 10), {"building": "yes"} | x) for n, x in enumerate(tags)]
    mesh, notes = around(*row)
    assert mesh.volume == pytest.approx(100 * (10 + 20 + 15 + 3), rel=1e-3)
    assert "2 had no height or levels, so 15 m was assumed, or 3 m for sheds" in notes
    assert around(*row, neighbour_height=6)[0].volume == pytest.approx(100 * 42, rel=1e-3)
    assert around((SOUTH, {}))[0].bounds[1, 2] == 9


def test_any_property_may_hold_the_height(around):
    assert around((SOUTH, {"GEB_H": 17}), neighbour_height="geb_h")[0].bounds[1, 2] == 17
    with pytest.raises(vl.InputError, match="has only: 'GEB_H'"):
        around((SOUTH, {"GEB_H": 17}), neighbour_height="h")


def test_parts_replace_their_building(around):
    whole = SOUTH, {"building": "yes", "height": 50}
    tower = lot(0, -30, 10, 20), {"building:part": "yes"}
    bridge = lot(10, -30, 30, 20), {"building:part": "yes", "height": 12, "min_height": 8}
    assert around(whole, tower, bridge)[0].volume == pytest.approx(200 * 50 + 600 * 4, rel=1e-3)
    porch = tower[0], {"building:part": "yes", "building:levels": 1}
    assert around(whole, porch)[0].volume == pytest.approx(200 * 3 + 600 * 50, rel=1e-3)


def test_only_buildings_that_can_shade_the_site_are_kept(around):
    mesh, notes = around(
        (SOUTH, {"building": "yes", "height": 10}),
        (lot(5, 5, 10, 10), {"building": "yes", "height": 70}),
        (lot(38, 0, 12, 10), {"building": "yes", "height": 10}),
        (lot(0, 600, 10, 10), {"building": "yes", "height": 10}),
        (lot(20, 600, 10, 10), {"building": "yes", "height": 100}),
        (lot(0, 90_000, 10, 10), {"building": "yes", "height": 10}),
        (lot(0, 40, 10, 10), {"leisure": "park"}),
        (lot(0, 60, 10, 10), {"barrier": "fence", "height": 2}),
        (lot(0, 80, 10, 10), {"building": "parking", "location": "underground"}),
    )
    assert mesh.volume == pytest.approx(8000 + 1000 + 10_000, rel=1e-3)
    for words in ("replaces 1 building", "part of 1 building", "2 more, too far", "3 areas"):
        assert words in notes


def test_a_building_in_a_hole_stays(around):
    building = lot(5, 5, 10, 10), {"height": 7}
    assert around(building)[0] is None
    assert around(building, holes=[building[0].exterior.coords[:]])[0].bounds[1, 2] == 7


def test_footprints_of_another_town_are_refused(around):
    with pytest.raises(vl.InputError, match="4,970 m from the site"):
        around((lot(0, 5000, 10, 10), {"height": 9}))


@pytest.mark.parametrize(("units", "metre"), [("m", 1), ("mm", 1000)])
def test_one_file_gives_the_site_and_its_neighbours(tmp_path, units, metre):
    path = saved(tmp_path / "all.geojson", (SOUTH, {"height": 30}), LAND, crs="EPSG:28992")
    plot, land, _ = site(path, units, neighbours=path)
    assert land.area == pytest.approx(1200 * metre**2, rel=1e-3)
    corners = plot.neighbours.value.reshape(-1, 3)
    assert corners[:, 2].max() == 30 * metre
    assert land.distance(shapely.MultiPoint(corners)) == pytest.approx(10 * metre, rel=1e-3)


def test_typed_corners_need_a_place_to_have_footprints(tmp_path):
    path = saved(tmp_path / "around.geojson", (SOUTH, {"height": 30}))
    corners = lot(100, 100, 40, 30).exterior.coords[:]
    with pytest.raises(vl.InputError, match=r"set site\.crs"):
        site(corners, neighbours=path)
    plot = site(corners, neighbours=path, longitude=HOME[0], latitude=HOME[1], north=-90)[0]
    assert mesh_of(plot).bounds[:, :2] == pytest.approx(np.array([[70, 60], [90, 100]]), abs=0.01)


def test_a_saved_recipe_needs_neither_file(small, tmp_path):
    path = saved(tmp_path / "all.geojson", LAND, (SOUTH, {"height": 30}))
    design = vl.build(small(site__outline=str(path), site__neighbours=str(path), form="blocks"))
    design.save(tmp_path / "a.toml")
    path.unlink()
    again = vl.build(tmp_path / "a.toml")
    assert again.recipe == design.recipe
    assert np.array_equal(again.scheme.uses, design.scheme.uses)


def test_the_report_shows_whole_buildings(small, tmp_path):
    buildings = (lot(0, -25, 40, 20), {"height": 9}), (lot(0, 90, 40, 20), {"height": 50})
    path = saved(tmp_path / "all.geojson", LAND, *buildings, (lot(55, 0, 30, 20), {"height": 9}))
    design = vl.build(small(site__outline=str(path), site__neighbours=str(path), form="blocks"))
    shown = design.model.page().sections[0].pictures[0].surroundings().neighbours
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(shown))
    assert mesh.is_volume and mesh.volume == pytest.approx(800 * 9, rel=1e-3)
