"""A design starts from a purpose, and its main controls, units and messages speak plainly."""

import asyncio
import re

import pytest

import voxelife as vl
from apps.studio.test_refusals import DRAWING, begun, board_of
from voxelife.apps.studio.board_runner import start_board
from voxelife.apps.studio.editing import with_value
from voxelife.apps.studio.examples import PICTURES, examples
from voxelife.apps.studio.main_controls import main_controls, source_of
from voxelife.apps.studio.messages import for_page, obstacles_to
from voxelife.apps.studio.opening import open_uploads
from voxelife.apps.studio.options import main_option, options_of, span_around
from voxelife.apps.studio.panes.pickers import PICTURED
from voxelife.apps.studio.purposes import purposes
from voxelife.apps.studio.uploads import Upload
from voxelife.apps.studio.verdicts.checker import CHECKS
from voxelife.core.errors import InputError
from voxelife.core.schema import groups_in, keys_of, kind_of, types_in, value_at
from voxelife.pipeline.colour_options import Colour
from voxelife.pipeline.length_keys import LENGTHS, is_length
from voxelife.pipeline.unit_conversion import with_units
from voxelife_exporters.model import MILLIMETRES

FRONTS = {
    "column": "Height, Look, Density, Cell size, Form, Placement, Twist",
    "tower": "Look, Density, Cell size, Wall depth, Form, Placement, Twist",
    "screen": "Pattern, Width, Height, Open, Cell size, Thickness, Form, Placement",
    "vessel": "Height, Width, Look, Density, Cell size, Wall depth, Form, Placement, Twist",
    "pavilion": "Pattern, Cell size, Tube, Form, Placement",
    "housing": "Type, Floors, Floor area ratio, Site covered, Setback, Form",
    "blank": "Height, Look, Rule, Layers, Form, Placement, Twist",
}


def labels(recipe):
    return ", ".join(main.label for main in main_controls(recipe))


def turned(recipe, label, number):
    """`recipe` after a number was given to the main control with this label."""
    main = next(main for main in main_controls(recipe) if main.label == label)
    value = main.conversion.write(value_at(recipe, main.key), number) if main.conversion else number
    return with_value(recipe, main.key, value)


@pytest.mark.parametrize("name", [name for name in purposes() if name != "blank"])
def test_a_purpose_opens_in_a_tab_and_passes_every_check(name, tmp_path):
    async def start():
        session = await begun(vl.Recipe(**DRAWING), tmp_path)
        await session.open(purposes()[name].recipe)
        assert (await session.wait_until_built(), session.told) == (purposes()[name].recipe(), [])
        assert await board_of(session)
        return session.preview.design

    design = asyncio.run(start())
    assert {verdict.level for check in CHECKS if (verdict := check(design))} == {"good"}
    assert (design.report.pieces, design.report.notes, design.recipe.files()) == (1, (), [])
    assert labels(purposes()[name].recipe()) == labels(design.recipe) == FRONTS[name]
    assert (PICTURES / f"choices/{name}.jpg").is_file()


@pytest.mark.parametrize(
    "key, value", [("form.size", [400, 200]), ("form.kind", "blocks"), ("placement.cell", 40)]
)
def test_a_screens_board_follows_its_form(key, value, tmp_path):
    async def edit():
        keys = {"form": {"kind": "screen", "size": [200, 200]}, "placement": {"cell": 20}}
        session = await begun(vl.Recipe(seed={"soup": {}}, **keys), tmp_path)
        before = await board_of(session)
        await session.set(key, value)
        fresh = start_board(await session.wait_until_built()).frame(0).cells.tolist()
        assert before != await board_of(session) == fresh

    asyncio.run(edit())


def test_a_new_curve_suits_the_size_of_the_design():
    bent = with_value(purposes()["tower"].recipe(), "placement.kind", "curve")
    assert vl.build(bent.with_keys({"form.detail": 1})).report.size[2] > 100  # metres


def test_the_samples_invite_the_users_own_file():
    sources = {name: source_of(purpose.recipe()) for name, purpose in purposes().items()}
    inviting = [name for name, source in sources.items() if source and source.is_sample]
    assert inviting == ["tower", "pavilion", "housing"]
    assert labels(purposes()["blank"].recipe()) == FRONTS["blank"]


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_every_example_has_a_few_main_controls_and_returns_from_other_units(example):
    recipe = example.recipe()
    names = [main_option(main, recipe).label for main in main_controls(recipe)]
    assert 3 <= len(names) == len(set(names)) <= 11
    back = with_units(with_units(recipe, "ft"), recipe.units)
    assert back.placement.cell == pytest.approx(recipe.placement.cell)


@pytest.mark.parametrize("section", ["form", "placement"])
def test_every_kind_has_a_picture(section):
    for group in groups_in(vl.Recipe.model_fields[section].annotation):
        assert (PICTURES / PICTURED[f"{section}.kind"].format(kind_of(group))).is_file()


def test_the_main_controls_give_what_they_say():
    column = turned(purposes()["column"].recipe(), "Height", 3000).with_keys({"form.detail": 1})
    assert vl.build(column).report.size[2] == pytest.approx(3000, rel=0.02)
    screen = turned(purposes()["screen"].recipe(), "Width", 600)
    assert vl.build(screen).report.size[::2] == pytest.approx((600, 1800), 1e-3)
    low, high = turned(purposes()["tower"].recipe(), "Density", 15.5).engine.density
    assert (low, high) == pytest.approx((0.21, 0.1))
    tall = turned(vl.Recipe(**DRAWING, placement={"cell": 3}), "Height", 90)
    assert (vl.build(tall).report.size[2], tall.placement.cell) == (pytest.approx(90, 1e-3), None)


@pytest.mark.parametrize("length", [0.0889, 1, 1.8, 36, 193.9, 4200])
def test_a_lengths_slider_lies_around_it(length):
    low, high, step = span_around(length)
    assert 0 < low < length < high and 15 <= (high - low) / step <= 200


SMALL = {"seed.pattern": "pulsar", "engine.layers": 6, "form.detail": 1, "placement.cell": 4}
SIZED = {
    "plain": SMALL,
    "automatic": {"seed.pattern": "glider", "engine.layers": 6, "form.kind": "blocks"},
    "finish": SMALL | {"finish.add": [{"kind": "box", "size": 91, "centre": [0, 0, 9]}]},
    "curve": SMALL | {"placement": {"kind": "curve", "points": [[0, 0, 0], [9, 0, 80]], "cell": 2}},
    "truss": {"seed.pattern": "block", "engine.layers": 2, "placement.cell": 40}
    | {"form": {"kind": "truss", "radius": [3, 6]}},
    "screen": {"form": {"kind": "screen", "size": [200, 150], "plate_thickness": 2}}
    | {"placement.cell": 15},
    "mesh with no unit": {"units": "m", "engine.envelope": "examples/inputs/massing.obj"}
    | {"engine.density": 0.9, "placement.cell": 3.1, "form.kind": "blocks"},
    "surface": {"units": "m", "form.kind": "blocks", "placement.kind": "surface"}
    | {"placement.file": "examples/inputs/vault.3dm", "placement.cell": 0.9, "placement.rows": 1},
}


@pytest.mark.parametrize("name", SIZED)
def test_other_units_keep_the_real_size(name):
    design = vl.build(recipe := vl.Recipe.load(None, SIZED[name]))
    size = [side * MILLIMETRES[recipe.units] / 25.4 for side in design.report.size]
    for given in (recipe, design.recipe):
        inches = vl.build(with_value(given, "units", "in"))
        assert inches.report.size == pytest.approx(size, rel=0.05 if name == "automatic" else 1e-3)


def test_a_housing_brief_is_converted():
    brief = {"kind": "housing", "court": 3.048, "core_area": 0.3048**2}
    site = {"outline": [[0, 0], [30.48, 0], [0, 60.96]], "neighbours": "v 0.3048 0 0\n"}
    feet = with_units(vl.Recipe(engine=brief, site=site), "ft")
    assert (feet.engine.court, feet.engine.core_area) == pytest.approx((10, 1))
    assert (feet.site.outline[2], feet.site.neighbours) == ((0, 200), "v 1 0 0\n")


def test_every_key_that_says_it_is_in_the_recipes_units_is_a_length():
    found = list(keys_of(vl.Recipe))
    assert set(LENGTHS) <= {base.__name__ for _, group, _ in found for base in group.__mro__}
    for key, group, field in found:
        is_number = float in types_in(field.annotation)
        if is_number and re.search(r"recipe's units|\d mm?\b", field.description or ""):
            assert is_length(group, key.rpartition(".")[2]) or key.endswith("area"), key


@pytest.mark.parametrize(
    ("message", "plain"),
    [
        ("lower placement.twist", "lower “Twist”"),
        ("set form.kind = truss.", "set “Form” to truss."),
        ("engine.loft[0].plan needs file_units", "“Engine > Loft 1 > Plan” needs “File units”"),
        (
            "try repair.base=true or file_units",
            "try “Repair > Base” = true or “File units”",
        ),
        ("site.dxf and my.seed.turn have 2.5 m_2", "site.dxf and my.seed.turn have 2.5 m_2"),
    ],
)
def test_messages_name_controls(message, plain):
    assert for_page(message, vl.Recipe()) == plain


def test_messages_name_an_opened_file_without_its_folder():
    path = Upload("My tower.obj", b"nothing").stored()
    with pytest.raises(InputError) as refusal:
        vl.build(vl.Recipe(engine={"envelope": path}))
    assert for_page(str(refusal.value), vl.Recipe()).startswith("cannot read My tower.obj: ")


def test_a_saved_design_still_has_its_automatic_values(tmp_path):
    ring = vl.Recipe(**DRAWING, placement={"kind": "ring"}).with_keys({"engine.layers": 30})
    saved = Upload("ring.toml", vl.build(ring).recipe.to_toml().encode())

    async def edit():
        session = await begun(open_uploads(vl.Recipe(), [saved]), tmp_path)
        assert session.recipe.placement.radius and session.given.placement.radius is None
        await session.set("engine.layers", 70)
        await session.wait_until_built()
        return session.preview.design.report.size

    assert asyncio.run(edit()) == vl.build(ring.with_keys({"engine.layers": 70})).report.size


def test_a_refusal_offers_to_reset_what_stands_in_the_way():
    arch = vl.Recipe(placement={"kind": "ring", "arc": 180, "twist": 90})
    with pytest.raises(InputError) as refusal:
        with_value(arch, "placement.arc", 360)
    assert obstacles_to("placement.arc", str(refusal.value), arch) == ["placement.twist"]


@pytest.mark.parametrize("text", ["red, #0000ff", "#f00 blue", "['red', 'blue']"])
def test_colours_can_be_typed(text):
    option = next(one for one in options_of(Colour, "colour") if one.name == "palette")
    recipe = with_value(vl.Recipe(), option.key, option.parse(text))
    assert recipe.colour.stops == ("#ff0000", "#0000ff")
