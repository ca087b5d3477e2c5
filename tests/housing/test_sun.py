"""Sun hours, on cases that can be worked out on paper."""

import csv
import subprocess
import sys

import numpy as np
import pytest
import trimesh

import voxelife as vl
from voxelife.housing.site.grid import SiteGrid
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use

pytest.importorskip("open3d", exc_type=ImportError)

EQUINOX = vl.Sun(day="03-20", minutes=2)


def scheme_of(*floors, corner=(0, 0), **keys):
    """Cubes of 4 m with north at the top: f is flat 1, c a core and g a garden."""
    letters = np.array([[list(row) for row in floor.split()] for floor in floors])
    uses = np.select([letters == x for x in "fcg"], [Use.FLAT, Use.CORE, Use.GARDEN])
    plot = vl.Plot(outline=np.add([[0, 0], [40, 0], [0, -40]], corner).tolist(), **keys)
    grid = SiteGrid(np.ones(uses.shape[1:], bool), (0, 0), 0, 4, 4, corner, 800)
    return Scheme(plot.resolved("m"), grid, "m", uses.astype(np.uint8), (letters == "f") * 1)


@pytest.mark.parametrize(
    ("day", "declination"), [("03-20", 0), ("06-21", 23.44), ("12-21", -23.44)]
)
@pytest.mark.parametrize("latitude", [51.5, -34, 80])
def test_a_lone_flat_has_the_whole_day(day, declination, latitude):
    cosine = -np.tan(np.radians(latitude)) * np.tan(np.radians(declination))
    hours = 2 * np.degrees(np.arccos(np.clip(cosine, -1, 1))) / 15
    light = vl.Sun(day=day, minutes=2).on(scheme_of("f", latitude=latitude))
    assert light.flats.tolist() == pytest.approx([hours], abs=0.15)


@pytest.mark.parametrize(
    ("plan", "north", "hours"),
    [
        ("ccc cfc", 0, 12),  # its one window faces south
        ("cfc ccc", 0, 0),
        ("cc cf cc", 0, 6),  # east, until noon
        ("cc cf cc", 90, 12),  # north is to the left, so it faces south
        ("cc cf cc", -90, 0),
    ],
)
def test_a_window_sees_half_the_sky(plan, north, hours):
    light = EQUINOX.on(scheme_of(plan, latitude=50, north=north))
    assert light.flats.tolist() == pytest.approx([hours], abs=0.15)


def test_a_garden_between_two_walls_on_the_equator():
    # The sun passes overhead at 15° an hour. The walls are 2 m off and 4 m high.
    light = EQUINOX.on(scheme_of("fgc", latitude=0))
    assert light.gardens.tolist() == pytest.approx([2 * np.degrees(np.arctan(2 / 4)) / 15], abs=0.1)


def test_a_neighbour_at_survey_coordinates_takes_the_morning(tmp_path):
    # It is 10 m east of the window and 10 m above it, so the sun clears it at 45°, at 9:00.
    corner = (530_000, 5_712_000)
    box = trimesh.creation.box(bounds=[[18, -90, 0], [30, 90, 12]])
    box.apply_translation([*corner, 35]).export(tmp_path / "next.obj")
    keys = {"neighbours": tmp_path / "next.obj", "ground": 35, "latitude": 0}
    light = EQUINOX.on(scheme_of("cc cf cc", corner=corner, **keys))
    assert light.flats.tolist() == pytest.approx([3], abs=0.1)


def test_the_neighbour_loses_the_sun_that_a_long_wall_hides(tmp_path):
    # At the equator the sun passes overhead. A wall 4 m high, 4 m west of a low neighbour, hides
    # it from 15:00. At the neighbour's top, 0.4 m up, that is 12 minutes later.
    trimesh.creation.box(bounds=[[8, -14, 0], [12, -6, 0.4]]).export(tmp_path / "next.obj")
    scheme = scheme_of("f f f f f", neighbours=tmp_path / "next.obj", latitude=0)
    light = vl.Sun(day="03-20", minutes=4, target_hours=4).on(scheme)
    lost = light.shade.before - light.shade.after
    assert light.metrics()["neighbours_sun_lost"] == pytest.approx(3, abs=0.1)
    assert np.count_nonzero(
        (lost > 2.7) & (light.shade.before < 7)
    ) * light.shade.area == pytest.approx(8 * 0.4, rel=0.05)
    assert light.sentences()[2].endswith("3 m² fall under 4 hours")


def test_the_darkest_flats_are_named(small, tmp_path):
    design = vl.build(small(sun__day="12-21", sun__target_hours=5, form__kind="blocks"))
    rows = csv.DictReader(design.save(tmp_path / "a.csv")[0].read_text().splitlines())
    hours = sorted((float(row["sun_hours"]), int(row["flat"])) for row in rows)
    dark = [flat for sun, flat in hours if sun < 5]
    assert 0 < len(dark) < len(hours)
    assert design.report.as_dict()["dark_flat_numbers"] == dark
    words = f"under 5 hours in {len(dark)} of {len(hours)} flats: flat {dark[0]} has "
    assert words in str(design.report)


def test_the_schedule_and_report_have_sun_when_asked(small, tmp_path):
    design = vl.build(small(sun__day="2031-12-21"))
    design.save(tmp_path / "a.csv", tmp_path / "a.sun.csv")
    flats, both = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("a.csv", "a.sun.csv")
    )
    hours = [float(row["sun_hours"]) for row in flats]
    assert design.report.as_dict()["sun"] == pytest.approx(np.mean(hours), abs=0.01)
    assert 0 < max(hours) < 7.7
    assert len(both) == len(flats) + design.scheme.gardens.max()


@pytest.mark.parametrize("keys", [{}, {"sun__minutes": 60}])
def test_a_table_of_sun_brings_its_rows_to_the_report(small, voxelife, tmp_path, keys):
    (tmp_path / "a.toml").write_text(small(form__kind="blocks", **keys).to_toml(), "utf-8")
    lines = voxelife("build", tmp_path / "a.toml", "-o", tmp_path / "a.sun.csv")[1].splitlines()
    rows = csv.DictReader((tmp_path / "a.sun.csv").read_text().splitlines())
    least = min(float(row["sun_hours"]) for row in rows if row["type"] == "flat")
    assert [line.split()[0] for line in lines].count("Sun") == 1
    assert f"and the darkest {least:.1f}" in " ".join(" ".join(lines).split())


def test_without_open3d_only_the_sun_is_missing(small, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "open3d", None)
    vl.build(small()).save(tmp_path / "a.html", tmp_path / "a.csv")
    assert "Not computed" in (tmp_path / "a.html").read_text("utf-8")
    with pytest.raises(vl.InputError, match=r"voxelife\[open3d\].*libgl1"):
        vl.build(small(sun__day="06-21"))


@pytest.mark.parametrize("day", ["02-30", "21-03", "June", ""])
def test_a_day_that_is_none_is_refused(day):
    with pytest.raises(vl.InputError, match="month-day"):
        vl.Sun(day=day)


def test_search_ranks_schemes_by_sun(small, tmp_path):
    (tmp_path / "a.toml").write_text(small(sun__day="12-21").to_toml(), "utf-8")
    words = (
        "--vary random_seed=1..3 --goal sun=max --limit flats=1.. --keep 3 --jobs 1 --format csv"
    )
    command = [sys.executable, "-m", "voxelife", "search", "a.toml", "-o", "found", *words.split()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rows = csv.DictReader((tmp_path / "found/results.csv").read_text("utf-8").splitlines())
    hours = [float(row["sun"]) for row in rows]
    assert len(set(hours)) > 1
    assert hours == sorted(hours, reverse=True)


@pytest.mark.parametrize(
    ("keys", "words"),
    [({}, "51.5° (assumed; set site.latitude)"), ({"site__latitude": -33.9}, "-33.9°")],
)
def test_every_figure_names_its_latitude(small, tmp_path, keys, words):
    design = vl.build(small(sun__minutes=60, form__windows=False, **keys))
    design.save(*(tmp_path / name for name in ("a.toml", "a.html", "a.csv", "a.sun.csv")))
    assert dict(vl.build(tmp_path / "a.toml").report.rows())["Sun"].endswith(f"at latitude {words}")
    assert f"at latitude {words}." in (tmp_path / "a.html").read_text("utf-8")
    expected = keys.get("site__latitude", 51.5), not keys
    tables = (
        csv.DictReader((tmp_path / n).read_text().splitlines()) for n in ("a.csv", "a.sun.csv")
    )
    for row in (design.report.as_dict(), *map(next, tables)):
        assert (float(row["latitude"]), int(row["latitude_assumed"])) == expected


def test_a_batch_says_that_the_latitude_is_assumed(small, tmp_path):
    (tmp_path / "a.toml").write_text(small(form__kind="blocks").to_toml(), "utf-8")
    [row] = vl.batch(tmp_path / "a.toml", tmp_path / "out", figures=["sun"], jobs=1).rows
    assert "sun hours are for latitude 51.5° (assumed; set site.latitude)" in row.notes
