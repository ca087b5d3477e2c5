"""Verdicts, versions and exports in real Chromium."""

import os
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import voxelife as vl
from apps.studio import driving

pytestmark = pytest.mark.skipif(not driving.CHROMIUM, reason="Chromium is not installed")

LEANING = [f"--set={key}" for key in ("seed.pattern=glider", "engine.layers=16", "form.detail=2")]


@pytest.fixture(scope="module")
def context():
    with driving.chromium() as browser:
        yield browser.new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    with driving.serving(folder, *LEANING) as address:
        yield address
    assert "Traceback" not in (folder / "server.log").read_text()


@pytest.fixture
def tab(context, address):
    yield (tab := driving.Tab(context, address))
    tab.page.close()
    assert tab.errors == []


def test_trouble_is_marked_and_one_click_fixes_it(tab):
    page, viewer = tab.page, tab.page.locator(".viewer")
    expect(page.get_by_role("status")).to_have_text("Needs a change")
    expect(page.locator("[data-figure]").first).to_contain_text("Tips over")
    expect(viewer).to_have_attribute("data-marked", "true")
    tab.press("Hide marks")
    expect(viewer).to_have_attribute("data-marked", "false")
    tab.press("Add a base")
    expect(page.locator(".verdict.is-good").filter(has_text="Stands")).to_be_visible()
    tab.press("Undo")
    expect(page.locator(".verdict.is-bad")).to_contain_text("Tips over")


def test_a_cut_that_is_dragged_back_stays_whole(tab):
    slider = tab.page.get_by_label("Cut", exact=True).bounding_box()
    reading, middle = tab.page.locator(".cutter .reading"), slider["y"] + slider["height"] / 2
    tab.page.mouse.move(slider["x"] + slider["width"] / 2, middle)
    tab.page.mouse.down()
    expect(reading).to_contain_text("Layer")
    tab.page.mouse.move(slider["x"] + slider["width"] + 20, middle)
    expect(tab.counter("Generation")).to_have_text("15")
    tab.page.mouse.up()
    tab.type("engine.layers", "24")
    expect(tab.page.get_by_label("Cut", exact=True)).to_have_attribute("max", "23")
    tab.ready()
    assert reading.inner_text() == "Whole"


def test_export_waits_for_the_real_form_and_takes_a_name(tab, tmp_path):
    tab.paste("seed.pattern = 'glider'\nengine.layers = 30\nform.kind = 'truss'")
    expect(tab.figure("Form")).to_contain_text("truss")
    tab.press("Export")
    cut_list = tab.page.get_by_label("For a cutter").get_by_text("Cut list")
    assert tab.download(tmp_path, cut_list.click).name.startswith("glider-truss-")
    tab.write(tab.field("File name"), "My mast")
    everything = tab.page.get_by_label("For Rhino").get_by_text("Download all")
    zipped = tab.download(tmp_path, everything.click)
    assert zipped.name == "My-mast-rhino.zip" and "My-mast.3dm" in ZipFile(zipped).namelist()
    tab.close_dialog()
    assert tab.saved(tmp_path).name == "My-mast.toml"


def test_laser_sheets_download_and_say_how_many_they_take(tab, tmp_path):
    tab.paste(
        "seed.pattern = 'block'\nengine.layers = 6\nplacement.cell = 100\nform.kind = 'blocks'"
    )
    expect(tab.figure("Form")).to_contain_text("blocks")
    tab.press("Export")
    rows = tab.page.get_by_label("For a cutter").get_by_role("button", name="Laser sheets")
    drawing = tab.download(tmp_path, rows.filter(has_text="SVG").click)
    assert drawing.name.endswith(".sheets.svg") and "Sheet 3:" in drawing.read_text()
    expect(rows.filter(has_text="DXF")).to_contain_text("3 of 600 × 400 mm")


def test_variations_remember_their_rounds(tab):
    names = tab.page.locator(".variations .name")
    tab.press("Variations")
    expect(names).to_have_count(8)
    first = names.all_inner_texts()
    names.nth(1).click()
    expect(tab.page.get_by_label("Undo")).to_be_enabled()
    tab.page.reload()
    tab.ready()
    tab.press("Variations")
    expect(tab.page.locator(".round")).to_have_text("Round 2 of 2")
    tab.press("Earlier round")
    expect(names).to_have_text([first[0], f"{first[1]} · you chose this", *first[2:]])
    tab.press(f"Keep {first[2]}")
    expect(tab.page.locator(".version img")).to_have_count(1)


def test_versions_outlive_the_server_and_are_compared_and_exported(context, tmp_path):
    with driving.serving(tmp_path, *LEANING) as address:
        tab = driving.Tab(context, address)
        for count, layers in enumerate((3, 5, 14), 1):
            tab.type("engine.layers", str(layers))
            tab.press("Keep")
            expect(tab.page.locator(".version img")).to_have_count(count)
        tab.page.close()
    with driving.serving(tmp_path, *LEANING) as address:
        page = (tab := driving.Tab(context, address)).page
        expect(page.locator(".version img")).to_have_count(3)
        page.locator(".version").nth(1).hover()
        page.locator(".version .tool").nth(1).click()
        expect(page.locator(".version")).to_have_count(2)
        tab.press("Put back the removed version")
        expect(page.locator(".version")).to_have_count(3)
        for at in (0, 2):
            page.locator(".version").nth(at).get_by_role("checkbox").click()
        tab.press("Compare 2")
        expect(page.locator('[data-compared="Balance"]')).to_have_text(["Tips over", "Stands"])
        tab.write(tab.field("Version name").first, "tall")
        page.keyboard.press("Enter")
        expect(page.locator('[data-version="tall"]')).to_have_count(1)
        tab.press("Export these")
        zipped = ZipFile(tab.download(tmp_path, page.get_by_text("As recipes").click))
        saved = [vl.Recipe.load(zipped.extract(name, tmp_path)) for name in zipped.namelist()]
        assert [one.engine.layers for one in saved] == [14, 3] and "tall.toml" in zipped.namelist()
        page.get_by_label("Open this version").last.click()
        expect(tab.field("engine.layers")).to_have_value("3")
        page.close()
    assert tab.errors == [] and "Traceback" not in (tmp_path / "server.log").read_text()


def test_a_form_that_is_too_heavy_leaves_no_older_mesh_on_show(context, tmp_path):
    lowered = "import voxelife.apps.studio.previews as p; p.MAX_SHOWN_TRIANGLES = 5000"
    (tmp_path / "sitecustomize.py").write_text(lowered)
    with driving.serving(tmp_path, *LEANING, env=os.environ | {"PYTHONPATH": tmp_path}) as address:
        page = (tab := driving.Tab(context, address)).page
        tab.type("engine.layers", "80")
        expect(page.get_by_role("status")).to_have_text("Too heavy to show")
        expect(page.locator(".note")).to_contain_text("so this is a draft")
        tab.type("engine.layers", "600")
        expect(page.locator(".viewer")).to_be_hidden()
        expect(page.get_by_role("status")).to_have_text("Too heavy to show")
        page.close()
