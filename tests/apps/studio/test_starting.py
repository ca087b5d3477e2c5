"""Purposes, main controls and brought-in files, in real Chromium."""

import tomllib

import ezdxf
import pytest
from playwright.sync_api import expect

import voxelife as vl
from apps.studio import driving
from voxelife.apps.studio.examples import RECIPES

pytestmark = pytest.mark.skipif(not driving.CHROMIUM, reason="Chromium is not installed")

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer }));
}"""
TWISTED = """seed.pattern = "block"
engine.layers = 24
form.detail = 1
placement = {twist = 90, cell = 4}"""


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    with driving.serving(folder) as address, driving.chromium() as browser:
        context = browser.new_context(viewport={"width": 1100, "height": 680})
        yield (tab := driving.Tab(context, address, in_full=False))
        assert tab.errors == []
    assert "Traceback" not in (folder / "server.log").read_text()


def start(tab, title):
    if not tab.page.locator(".purposes").count():
        tab.press("New")
    tab.press(title)
    expect(tab.page.locator(".purposes")).to_have_count(0)


def test_a_tower_starts_from_a_sample_and_takes_my_massing(tab, tmp_path):
    page = tab.page
    start(tab, "A tower in my massing")
    expect(page.locator(".sample")).to_contain_text("This massing is a sample")
    expect(tab.control("engine.kind")).to_have_count(0)
    expect(tab.control("placement.cell")).to_contain_text("m")

    page.evaluate(DROP, ["mine.obj", (RECIPES / "inputs/massing.obj").read_text()])
    expect(page.get_by_role("radio", name="An envelope")).to_be_checked()
    expect(page.locator(".size")).to_have_text("32 × 32 × 64 m")
    expect(page.get_by_alt_text("mine.obj")).to_be_visible()
    tab.choose("Drawn in", "centimetres")
    expect(page.locator(".size")).to_have_text("320 × 320 × 640 mm")
    tab.press("Use it")
    expect(page.locator(".source")).to_contain_text("mine.obj")
    expect(tab.control("placement.cell")).to_contain_text("mm")

    tab.choose("engine.look", "lace")
    expect(tab.control("engine.look")).to_contain_text("lace")
    tab.type("Density", "20%")
    tab.choose("form.kind", "blocks")
    expect(tab.figure("Form")).to_contain_text("blocks")
    text = tab.saved(tmp_path).read_text()
    design = vl.build(vl.Recipe(**tomllib.loads(text)))
    assert "mine.obj" not in text and design.report.size[2] == pytest.approx(640, rel=0.05)
    assert (design.recipe.engine.look, sum(design.recipe.engine.density)) == ("lace", 0.4)


def test_a_building_becomes_a_model_to_print(tab):
    start(tab, "A blank board")
    tab.paste("units = 'm'\nseed.pattern = 'block'\nengine.layers = 20\nplacement.cell = 1")
    tab.press("Make a 1:100 model to print")
    expect(tab.page.locator(".verdict").filter(has_text="Fits the bed")).to_be_visible()
    expect(tab.figure("Print size")).to_contain_text("mm at 1:100")
    expect(tab.figure("Cells")).to_contain_text("each 1 m")
    tab.press("Undo")
    expect(tab.page.locator(".verdict").filter(has_text="Fits the bed")).to_have_count(0)


def test_a_survey_with_lots_apart_asks_for_one(tab, tmp_path):
    drawing = ezdxf.new(units=ezdxf.units.M)
    for left, right in (0, 45), (60, 110):
        corners = [(left, 0), (right, 0), (right, 36), (left, 36)]
        drawing.modelspace().add_lwpolyline(corners, close=True)
    drawing.saveas(tmp_path / "lots.dxf")
    start(tab, "A blank board")
    tab.open(tmp_path / "lots.dxf")
    tab.page.get_by_role("radio", name="A site").click()
    expect(tab.control("Lot")).to_be_visible()
    tab.press("Use it")
    expect(tab.page.locator(".questions").get_by_role("alert")).to_contain_text("its lot above")
    tab.choose("Lot", "Lot 2: 1,620 m²")
    expect(tab.page.locator(".questions").get_by_role("alert")).to_have_count(0)
    tab.press("Use it")
    expect(tab.figure("Site")).to_have_text("1,620 m²")
    expect(tab.figure("Limit")).to_be_in_viewport()


def test_a_wrong_answer_is_asked_again_with_the_reason(tab):
    start(tab, "A blank board")
    expect(tab.page.locator(".note")).to_contain_text("Draw on the board")
    tab.open(RECIPES / "inputs/neighbours.obj")
    tab.page.get_by_role("radio", name="Neighbours").click()
    expect(tab.page.get_by_role("radio", name="Neighbours")).to_be_checked()
    tab.press("Use it")
    expect(tab.page.locator(".questions").get_by_role("alert")).to_contain_text("in first")
    tab.press("Close")
    expect(tab.page.locator(".questions")).to_have_count(0)


def test_a_ring_a_slider_units_and_colours(tab, tmp_path):
    start(tab, "A blank board")
    tab.paste(TWISTED)
    expect(tab.field("placement.twist")).to_have_value("90")
    tab.choose("placement.kind", "ring")
    expect(tab.control("placement.kind")).to_contain_text("ring")
    expect(tab.notice("only by whole turns")).to_be_visible()
    tab.press("More")
    tab.type("placement.arc", "180")
    tab.type("placement.twist", "90")
    tab.type("placement.arc", "360")
    tab.press("Reset “Twist”, and apply")
    expect(tab.field("placement.twist")).to_have_value("0")
    expect(tab.field("placement.arc")).to_have_value("360")

    tab.press("Colour")
    tab.type("colour.palette", "red, #00f")
    expect(tab.field("colour.palette")).to_have_value("#ff0000, #0000ff")
    tab.press("Everything else")
    tab.choose("units", "cm")
    expect(tab.field("placement.cell")).to_have_value("0.4")
    tab.control("placement.cell").locator(".q-slider").click()  # from half of it to twice
    expect(tab.field("placement.cell")).to_have_value("0.5")
    saved = vl.Recipe.load(tab.saved(tmp_path))
    assert (saved.units, saved.placement.cell, saved.placement.arc) == ("cm", 0.5, 360)


@pytest.mark.parametrize("width", [999, 700, 400])
def test_a_narrow_window_does_not_scroll_sideways(tab, width):
    tab.page.set_viewport_size({"width": width, "height": 700})
    tab.page.wait_for_function("document.querySelector('.studio').scrollWidth <= innerWidth")
    for part in (".inspector", ".form-pane", ".board"):
        box = tab.page.locator(part).bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= width and box["height"] > 200
