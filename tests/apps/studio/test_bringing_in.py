"""A mesh, a drawing or an image is given a role, and becomes a design that needs no other file."""

import json
import tomllib
from dataclasses import replace
from io import BytesIO

import ezdxf
import numpy as np
import pytest
from PIL import Image

import voxelife as vl
from voxelife.apps.studio.editing import DEFAULT_KEYS, EMPTY, with_seed, with_value
from voxelife.apps.studio.examples import RECIPES
from voxelife.apps.studio.geometry_file import GeometryFile
from voxelife.apps.studio.main_controls import main_controls
from voxelife.apps.studio.opening import needs_role, open_uploads
from voxelife.apps.studio.purposes import purposes
from voxelife.apps.studio.roles import (
    ROLES,
    likely_layer,
    likely_role,
    likely_units,
    lot_names,
    size_text,
)
from voxelife.apps.studio.uploads import Upload
from voxelife.core.errors import InputError
from voxelife.core.path_sandbox import confined_to

NEW = vl.Recipe(**DEFAULT_KEYS)


def sample(name):
    return Upload(name, (RECIPES / "inputs" / name).read_bytes())


def png(image):
    image.save(file := BytesIO(), "PNG")
    return Upload("image.png", file.getvalue())


def asked(recipe, upload, role=None):
    """The role and the file as the dialog first offers them."""
    assert needs_role(upload)
    whole = GeometryFile.read(upload.stored())
    whole = replace(whole, file_units=likely_units(recipe, whole))
    role = role or likely_role(recipe, whole)
    file = GeometryFile.read(
        whole.path, None if role == "neighbours" else likely_layer(role, whole)
    )
    return role, replace(file, file_units=whole.file_units)


def brought(recipe, upload, role=None):
    role, file = asked(recipe, upload, role)
    return ROLES[role].apply(recipe, file)


@pytest.mark.parametrize(
    ("purpose", "name", "role", "layer"),
    [
        ("blank", "massing.obj", "envelope", None),
        ("blank", "facade.obj", "surface", None),
        ("blank", "vault.3dm", "surface", None),
        ("blank", "survey.dxf", "site", "Boundary"),
        ("blank", "vase.dxf", "profile", None),
        ("blank", "portrait.png", "openings", None),
        ("blank", "sketch.png", "seed", None),
        ("tower", "portrait.png", "density", None),
        ("housing", "survey.dxf", "site", "Boundary"),
        ("housing", "neighbours.obj", "neighbours", None),
    ],
)
def test_the_first_choice_is_sensible(purpose, name, role, layer):
    found, file = asked(purposes()[purpose].recipe(), sample(name))
    assert (found, file.layer) == (role, layer)


@pytest.mark.parametrize(
    ("name", "role", "sides"),
    [
        ("massing.obj", "envelope", 3),
        ("facade.obj", "surface", 3),
        ("plan.dxf", "plan", 2),
        ("plan.dxf", "seed", 0),
        ("sketch.png", "plan", 0),
        ("portrait.png", "density", 0),
    ],
)
def test_the_design_fits_the_file_and_is_saved_without_it(name, role, sides, tmp_path):
    with confined_to(tmp_path):
        _, file = asked(NEW, sample(name), role)
        design = vl.build(ROLES[role].apply(NEW, file).with_keys({"form.detail": 1}))
    extent = (
        file.extent * file.millimetres / (1000 if design.recipe.units == "m" else 1)
        if sides
        else []
    )
    assert design.report.size[:sides] == pytest.approx(tuple(extent[:sides]), rel=0.35)
    saved = vl.Recipe(**tomllib.loads(design.recipe.to_toml()))
    assert not saved.files() and name not in str(saved.seed.path)
    assert vl.build(saved).report.volume == pytest.approx(design.report.volume)


def test_a_photograph_sets_a_screens_openings_and_proportions():
    ramp = Image.linear_gradient("L").resize((40, 160))  # dark at the top
    design = vl.build(brought(NEW, png(ramp), "openings"))
    assert design.report.size[::2] == pytest.approx((450, 1800))
    assert design.to_trimesh().center_mass[2] > 0.55 * 1800


def test_a_screen_is_laid_over_a_surface_with_its_photograph():
    screen = brought(NEW, sample("portrait.png"), "openings").with_keys({"placement.cell": 90})
    design = vl.build(recipe := brought(screen, sample("wall.3dm")))
    assert (recipe.form.open, recipe.placement.cell) == (screen.form.open, 90)
    assert "form.size" not in [main.key for main in main_controls(recipe)]
    assert design.report.size[::2] == pytest.approx((3000, 4000), rel=0.01)


def test_a_survey_under_housing_is_its_site_and_keeps_the_brief():
    housing = vl.Recipe(
        engine={"kind": "commons", "layers": 3}, site={"outline": [[0, 0], [9, 0], [0, 9]]}
    )
    recipe = brought(housing, sample("survey.dxf"))
    assert (recipe.engine, recipe.seed) == (housing.engine, housing.seed)
    assert len(recipe.site.resolved("m").outline) == 6
    around = brought(recipe, sample("neighbours.obj")).site.resolved("m")
    assert "\nf " in str(around.neighbours)
    with pytest.raises(InputError, match="bring that in first"):
        brought(NEW, sample("neighbours.obj"), "neighbours")


def test_a_lot_is_picked_from_a_map():
    def lot(name, west):
        ring = [
            [west, 52],
            [west + 0.001, 52],
            [west + 0.001, 52.0005],
            [west, 52.0005],
            [west, 52],
        ]
        shape = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": {"use": "x", "lot": name}, "geometry": shape}

    lots = {"type": "FeatureCollection", "features": [lot("a", 4), lot("b", 4.002)]}
    role, whole = asked(NEW, Upload("map.geojson", json.dumps(lots).encode()))
    assert (role, whole.layers) == ("site", ("lot=a", "lot=b"))
    file = GeometryFile.read(whole.path, "lot=b")
    assert size_text(file) == "68.54 × 55.66 m"
    assert ROLES[role].apply(NEW, file).site.resolved("m").longitude > 4.0015


def test_the_units_on_offer_set_the_size():
    _, file = asked(NEW, sample("massing.obj"))
    small = ROLES["envelope"].apply(NEW, replace(file, file_units="cm"))
    height = vl.build(small.with_keys({"form.detail": 1})).report.size[2]
    assert (small.units, height) == ("mm", pytest.approx(10 * file.extent[2], rel=0.05))


def test_a_revised_massing_keeps_the_settings():
    first = brought(NEW, sample("massing.obj")).with_keys({"engine.density": 0.5, "form": "blocks"})
    again = brought(first, Upload("revised.obj", sample("massing.obj").data))
    assert (again.engine.density, again.form.kind) == (0.5, "blocks")
    assert again.engine.envelope.file.name == "revised.obj"


def test_an_opened_image_follows_size_and_invert():
    image = Image.new("L", (20, 20), 255)
    image.paste(0, (4, 4, 12, 12))
    recipe = brought(NEW, png(image))
    edits = [("seed.turn", 0), ("seed.image.size", 10), ("seed.image.invert", True)]
    assert [len(with_value(recipe, *edit).seed.load(0)) for edit in edits] == [64, 16, 336]


def test_a_white_image_is_refused_with_the_reason():
    white = png(Image.new("L", (9, 9), 255))
    for opened in (lambda: brought(NEW, white), lambda: open_uploads(NEW, [white])):
        with pytest.raises(InputError, match="only the dark parts"):
            opened()


def pasted(recipe, text):
    return open_uploads(recipe, [Upload("clipboard", text.encode())])


@pytest.mark.parametrize("rule", ["B36/S23:T20,20", "W110", "3D4,5/5"])
def test_a_patterns_rule_and_board_leave_with_it(rule):
    first = pasted(NEW, f"x = 3, y = 1, rule = {rule}\n3o!")
    engine = vl.build(pasted(first, ".OO\nOO.\n.O.").with_keys({"engine.layers": 2})).recipe.engine
    assert (engine.kind, engine.rule, engine.size) == ("life", "B3/S23", None)


def test_clearing_drops_a_patterns_board_and_a_typed_rule_stays():
    first = pasted(NEW, "x = 3, y = 1, rule = B36/S23:T20,20\n3o!")
    assert with_seed(first, {"pattern": EMPTY}).engine.rule == "B36/S23"
    assert pasted(with_value(first, "engine.rule", "B2/S"), "OO\nO.").engine.rule == "B2/S"


@pytest.mark.parametrize(
    "text", ["Item,Price,Stock\nOak,12,4\nAsh,9,7\nElm,15,2", "Oak;12;4\nAsh;9;7\nElm;15;2"]
)
def test_a_price_list_is_not_a_pattern(text):
    with pytest.raises(InputError, match="not a pattern"):
        pasted(NEW, text)


@pytest.mark.parametrize("text", ["name,x,y\nOak,2,4\nAsh,3,4\nElm,5,2", "2,4\n3,4\n5,2"])
def test_a_list_of_points_still_is(text):
    assert len(pasted(NEW, text).seed.load(0)) == 3


@pytest.mark.parametrize(("units", "metre"), [(6, 1), (4, 1000)])
def test_one_lot_is_picked_from_many_on_a_layer(units, metre, tmp_path):
    drawing = ezdxf.new(units=units)
    for left, low, right, high in (0, 0, 45, 36), (60, 0, 110, 40), (15, 10, 30, 26):  # and a house
        corners = np.array([(left, low), (right, low), (right, high), (left, high)])
        drawing.modelspace().add_lwpolyline((corners + 5000) * metre, close=True)
    drawing.saveas(tmp_path / "lots.dxf")
    file = GeometryFile.read(tmp_path / "lots.dxf")
    assert lot_names(file) == ["Lot 1: 2,000 m²", "Lot 2: 1,620 m²", "Lot 3: 240 m²"]
    recipe = ROLES["site"].apply(NEW, replace(file, lot=1)).with_keys({"engine.layers": 2})
    assert dict(vl.build(recipe).report.rows())["Site"].startswith("1,380 m²")  # less the house


def test_a_large_survey_offers_its_last_layer_and_its_smallest_lot(tmp_path):
    document = ezdxf.new(units=6)
    for number in range(400):
        x, side = 50 * number, 40 - number / 20
        corners = [(x, 0), (x + side, 0), (x + side, side), (x, side)]
        layer = f"A{number}" if number < 399 else "Site"
        document.modelspace().add_lwpolyline(corners, close=True, dxfattribs={"layer": layer})
    document.saveas(tmp_path / "survey.dxf")
    file = GeometryFile.read(tmp_path / "survey.dxf")
    assert (likely_layer("site", file), len(file.lots)) == ("Site", 400)
    assert replace(file, lot=399).point_in_lot()[0] > 50 * 399
