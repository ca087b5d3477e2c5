"""The studio in real Chromium. No test may log an error, or ask another machine for anything."""

import re
import tomllib
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

import voxelife as vl
from apps.studio import driving
from apps.studio.designs import COMMONS, allowed_moves, commons
from support.file_readers import read_mesh
from vox_bytes import ARMS, COLOURS, model, palette, vox
from voxelife.apps.server.middleware import MAX_REQUEST_BYTES
from voxelife.apps.studio.options import MAIN_OPTIONS
from voxelife.core.schema import groups_in, kind_of
from voxelife.engines.looks.look import LOOK_NAMES
from voxelife.geometry.meshes.validity import inspect_solid

pytestmark = pytest.mark.skipif(not driving.CHROMIUM, reason="Chromium is not installed")

SMALL = ["seed.pattern=r-pentomino", "engine.layers=12", "form.detail=2"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    with driving.serving(folder, *(f"--set={key}" for key in SMALL)) as address:
        yield address
    assert "Traceback" not in (folder / "server.log").read_text()


@pytest.fixture(scope="module")
def context():
    with driving.chromium() as browser:
        yield browser.new_context(viewport={"width": 1100, "height": 680})


@pytest.fixture
def tab(context, address):
    yield (tab := driving.Tab(context, address))
    tab.page.close()
    assert tab.errors == []
    own = (f"{address}/", address.replace("http", "ws") + "/", "data:", "blob:")
    assert [url for url in tab.requests if not url.startswith(own)] == []


def as_file(name, content):
    return {"name": name, "mimeType": "text/plain", "buffer": content}


def test_draw_run_change_the_form_and_download_a_valid_solid(tab, tmp_path, voxelife):
    tab.press("Clear")
    expect(tab.page.locator(".note")).to_have_text("Draw on the board to grow a form")
    expect(tab.counter("Population")).to_have_text("0")
    tab.press("Symmetry")
    tab.page.get_by_text("Mirror", exact=True).click()
    expect(tab.page.get_by_label("Symmetry")).to_contain_class("on")
    tab.drag((1, 0), (4, 0))
    expect(tab.counter("Population")).to_have_text("8")
    tab.drag((4, 0))
    expect(tab.counter("Population")).to_have_text("6")
    assert tab.cells() == {(x, 0) for x in (-3, -2, -1, 1, 2, 3)}

    for name, generation in (("Step", "1"), ("Step", "2"), ("Step back", "1")):
        tab.press(name)
        expect(tab.counter("Generation")).to_have_text(generation)
    tab.drag((5, 4), (5, 5), (6, 5), (6, 4))
    expect(tab.counter("Population")).to_have_text("14")
    tab.press("Run")
    tab.reaches("Generation", 4)
    tab.press("Erase")
    tab.drag((5, 4), (5, 5), (6, 5), (6, 4))
    expect(tab.counter("Population")).to_have_text("6")
    tab.reaches("Generation", tab.count("Generation") + 2)
    tab.press("Pause")

    tab.choose("form.kind", "blocks")
    expect(tab.figure("Form")).to_contain_text("blocks")
    tab.ready()
    stl = tab.export(tmp_path, "STL")
    assert inspect_solid(read_mesh(stl)).valid

    recipe = tab.saved(tmp_path)
    edits = tomllib.loads(recipe.read_text())["engine"]["edits"]
    assert [(edit["state"], len(edit["cells"])) for edit in edits] == [(1, 8), (0, 8)]
    assert voxelife("build", recipe, "-o", "again.stl")[0] == 0
    assert (tmp_path / "again.stl").read_bytes() == stl.read_bytes()


def test_controls_undo_the_cut_and_the_camera(tab):
    tab.press("Born with 6")
    expect(tab.field("engine.rule")).to_have_value("B36/S23")
    tab.type("engine.rule", "b38/s238")
    expect(tab.page.get_by_label("Survives with 8")).to_have_attribute("aria-pressed", "true")
    tab.type("engine.layers", "9")
    expect(tab.figure("Cells")).to_contain_text("in 9 layers")
    tab.type("engine.layers", "many")
    expect(tab.control("engine.layers").get_by_role("alert")).to_contain_text("integer")
    expect(tab.figure("Cells")).to_contain_text("in 9 layers")
    tab.press("Undo")
    expect(tab.field("engine.layers")).to_have_value("12")
    tab.page.keyboard.press("Control+y")
    expect(tab.field("engine.layers")).to_have_value("9")
    tab.press("Repair")
    tab.control("repair.base").get_by_role("switch").click()
    expect(tab.figure("Repair")).to_contain_text("base")
    tab.ready()

    form = tab.page.get_by_label("Form", exact=True)
    box = form.bounding_box()
    middle = box | {"y": box["y"] + box["height"] / 4, "height": box["height"] / 2}
    whole = tab.page.screenshot(clip=middle)
    layer = 4 + vl.Recipe().repair.base_layers
    tab.page.get_by_label("Cut", exact=True).click()
    for key in ("Shift+Tab", "Tab", "Home", *["ArrowRight"] * layer):
        tab.page.keyboard.press(key)
    expect(tab.counter("Generation")).to_have_text("4")
    assert tab.page.screenshot(clip=middle) != whole

    camera = "getElement(document.querySelector('.viewer')).stage.camera.position.toArray()"
    before = tab.page.evaluate(camera)
    form.drag_to(form, target_position={"x": 100, "y": 200})
    assert tab.page.evaluate(camera) != before

    view = tab.view()
    tab.press("Pan")
    expect(tab.page.locator(".board")).to_have_attribute("data-tool", "pan")
    tab.drag((0, 0), (4, 0))
    assert tab.view()["x"] == pytest.approx(view["x"] - 4, abs=0.2)
    tab.page.mouse.wheel(0, 400)
    tab.page.wait_for_function(
        f"getElement(document.querySelector('.board')).view.size < {view['size']}"
    )


@pytest.mark.parametrize("section", ["engine", "form", "placement"])
def test_the_panel_stays_whole_through_every_kind(tab, section):
    groups = {kind_of(one): one for one in groups_in(vl.Recipe.model_fields[section].annotation)}
    home = getattr(vl.Recipe(), section).kind
    others = [kind for kind in groups if kind not in (home, "stack", "building")]
    if section == "placement":  # a ring needs all the layers, and a cylinder a wider seed
        tab.paste("10o!")
        expect(tab.counter("Population")).to_have_text("10")
    else:
        tab.type("engine.layers", "4")
    for kind in (kind for other in others for kind in (other, home)):
        tab.choose(f"{section}.kind", kind)
        expect(tab.page.get_by_role("listbox")).to_have_count(0)
        expect(tab.control(f"{section}.kind")).to_contain_text(re.compile(rf"{kind}(?!3d)"))
        for name in MAIN_OPTIONS[section]:
            count = int(name in groups[kind].model_fields)
            expect(tab.control(f"{section}.{name}")).to_have_count(count)
        for key in ("engine.kind", "form.kind", "placement.kind", "placement.cell"):
            expect(tab.control(key)).to_be_visible()
        expect(tab.page.get_by_label("Everything else")).to_be_visible()
        if kind == "life":
            expect(tab.figure("Cells")).to_contain_text("layers")
            expect(tab.page.get_by_role("status")).to_have_attribute("data-built", "true")


def test_keys_work_after_a_click_and_save_takes_what_is_being_typed(tab, tmp_path):
    keys = tab.page.keyboard
    tab.choose("form.kind", "blocks")
    expect(tab.page.get_by_role("listbox")).to_have_count(0)
    keys.press("ArrowRight")
    expect(tab.counter("Generation")).to_have_text("1")
    tab.press("Repair")
    (switch := tab.control("repair.base").get_by_role("switch")).click()
    keys.press("Space")
    tab.reaches("Generation", 3)
    keys.press("Space")
    expect(tab.page.get_by_label("Run", exact=True)).to_be_visible()
    expect(switch).to_be_checked()

    tab.write(tab.field("placement.cell"), "2,5")
    saved = tab.download(tmp_path, lambda: keys.press("Control+s"))
    assert tomllib.loads(saved.read_text())["placement"]["cell"] == 2.5
    keys.press("Tab")
    switch.press("Space")
    expect(switch).not_to_be_checked()


def test_a_vox_file_opens_as_cells_and_exports_in_its_colours(tab, tmp_path):
    tab.open(as_file("arms.vox", vox(model(ARMS), palette(*COLOURS))))
    expect(tab.counter("Population")).to_have_text("6")
    colours = vl.load_stack(tab.export(tmp_path, "VOX")).values["argb"]
    assert len(colours) == len(ARMS) and (colours == 0xFFFF0000).sum() == 3
    tab.paste("seed.pattern = 'block'\nengine.layers = 4\nplacement.cell = [2, 2, 5]")
    expect(tab.counter("Population")).to_have_text("4")
    tab.export(tmp_path, "VOX")
    expect(tab.notice("a .vox file holds only cubes")).to_be_visible()


def test_patterns_are_stamped_pasted_dropped_and_stirred(tab, tmp_path):
    page = tab.page
    tab.press("Patterns")
    tab.write(page.get_by_role("textbox", name="Search"), "blinker 3 cells")
    expect(page.locator(".pattern")).to_have_count(1)
    expect(page.get_by_role("link")).to_have_attribute("href", re.compile("wiki/Blinker$"))
    tab.press("At random")
    expect(page.locator(".sheet")).to_be_hidden()
    stamp = "getElement(document.querySelector('.board')).stamp"
    lying = page.evaluate(stamp)
    tab.press("Turn")
    page.wait_for_function(f"lying => String({stamp}) != String(lying)", arg=lying)
    tab.drag((6, 5))
    expect(tab.counter("Population")).to_have_text("8")
    assert tab.cells() >= {(6 + y, 5 - x) for x, y in lying}

    hostile = "<img src=x onerror=alert(1)>"
    tab.paste(f"#N {hostile}\nx = 4, y = 1, rule = {hostile}\n4o!")
    expect(tab.notice(hostile)).to_be_visible()
    tab.paste("x = 4, y = 1, rule = B3/S23\n4o!")
    expect(tab.counter("Population")).to_have_text("4")
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "a.cells"));
        document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer }));
    }"""
    page.evaluate(drop, "!Name: beehive\n.OO.\nO..O\n.OO.\n")
    expect(tab.counter("Population")).to_have_text("6")
    tab.open(as_file("words.txt", b"just some words"))
    expect(tab.notice("words.txt: it is not a pattern")).to_be_visible()

    tab.press("Random fill")
    tab.press("Fill")
    tab.reaches("Population", 120)
    page.keyboard.press("Escape")
    soup = tomllib.loads(tab.saved(tmp_path).read_text())["seed"]
    assert soup["soup"]["density"] == 0.35


def test_a_look_is_picked_from_pictures_and_the_board_shows_its_growth(tab, tmp_path):
    tab.type("engine.rule", "HighLife")
    tab.press("Looks")
    expect(tab.page.locator(".looks img")).to_have_count(len(LOOK_NAMES))
    tab.page.wait_for_function("document.querySelector('.looks img').naturalWidth > 0")
    tab.press("braid")
    expect(tab.notice("This change removed “Rule”")).to_be_visible()
    expect(tab.control("engine.look")).to_contain_text("braid")
    expect(tab.figure("Steering")).to_be_visible()
    tab.ready()

    stack = vl.grow(tab.saved(tmp_path))
    assert stack.generations[2] == 4  # at the look's speed
    for generation in "1234":
        tab.press("Step")
        expect(tab.counter("Generation")).to_have_text(generation)
    left, top = stack.origin
    layer = {(x + left, y + top) for z, y, x in stack.cells.tolist() if z == 2}
    expect(tab.counter("Population")).to_have_text(str(len(layer)))
    assert tab.cells() == layer

    tab.press("Undo")
    expect(tab.field("engine.rule")).to_have_value("B36/S23")


def test_variations_the_gallery_a_reload_and_a_second_tab(tab, context, address, tmp_path):
    first = tab.export(tmp_path, "TOML").read_text()
    tab.press("Variations")
    tab.page.locator(".variations img").nth(1).click()
    expect(tab.page.get_by_label("Undo")).to_be_enabled()
    assert tab.export(tmp_path, "TOML").read_text() != first
    tab.type("engine.layers", "3")
    expect(tab.figure("Cells")).to_contain_text("in 3 layers")
    tab.press("Step")
    expect(tab.counter("Generation")).to_have_text("1")

    other = driving.Tab(context, address)
    expect(other.field("engine.layers")).to_have_value("12")
    other.press("Gallery")
    other.press("rule-30-panel")
    expect(other.control("engine.kind")).to_contain_text("elementary")
    other.page.close()
    assert other.errors == []

    tab.page.reload()
    expect(tab.figure("Cells")).to_contain_text("in 3 layers")
    expect(tab.counter("Generation")).to_have_text("1")
    tab.press("Undo")
    expect(tab.field("engine.layers")).not_to_have_value("3")


def test_an_evolution_a_battle_and_a_column(tab, tmp_path):
    page = tab.page
    tab.open(
        as_file("a.toml", b"[engine]\nkind='sproutlife'\nfrom_tick=300\nlayers=3\n[form]\ndetail=1")
    )
    expect(tab.counter("Tick")).to_have_text("300")
    tab.press("Run")
    tab.reaches("Tick", 303)
    tab.press("Pause")
    page.locator(".logo").first.click()
    expect(page.locator(".organism")).to_contain_text("Lifespan")
    expect(page.locator(".beyond")).to_be_visible()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    edges = page.evaluate("getElement(document.querySelector('.board')).frames[0].edges")
    _, bottom = tab.pixel(0, edges["top"] + edges["height"])
    assert bottom < page.locator(".beyond").bounding_box()["y"]
    genomes = tab.download(tmp_path, lambda: tab.press("Save genomes"))

    tab.open(*(as_file(name, genomes.read_bytes()) for name in ("red.txt", "blue.txt")))
    expect(page.locator(".colony .name")).to_have_text(["blue.txt", "red.txt"])
    expect(tab.counter("Tick")).to_have_text("0")
    expect(page.locator(".logo").first).to_be_visible()
    tab.drag(min(tab.cells(), key=lambda cell: abs(cell[1] - 75) + abs(cell[0] - 75)))
    expect(page.locator(".organism")).to_contain_text("Lifespan")
    tab.press("Grow into a column")
    expect(tab.counter("Organisms")).to_have_text("1")
    tab.type("engine.layers", "10")
    expect(tab.figure("Cells")).to_contain_text("in 10 layers")


def test_a_dwelling_is_moved_by_clicking(tab, tmp_path):
    tab.open(as_file("commons.toml", COMMONS))
    design = commons()
    move = next(allowed_moves(design))
    expect(tab.counter("Floor")).to_have_text("0")
    board = tab.page.get_by_label("Board", exact=True)
    expect(legend := tab.page.locator(".key")).to_contain_text("Vacant")
    before = legend.inner_text(), board.bounding_box()
    for cells in (design.scheme.flats == move.flat, design.scheme.slots == move.to):
        floor, y, x = (int(places[0]) for places in cells.nonzero())
        tab.press(f"Floor {floor}")
        expect(tab.counter("Floor")).to_have_text(str(floor))
        tab.drag((x, y))
        expect(tab.page.locator(".hint")).to_contain_text(
            re.compile(rf"(Dwelling|Flat) {move.flat}\b")
        )
        assert (legend.inner_text(), board.bounding_box()) == before
    expect(tab.page.locator(".hint")).to_contain_text(f"to slot {move.to}")
    recipe = tomllib.loads(tab.saved(tmp_path).read_text())
    assert recipe["engine"]["moves"] == [{"flat": move.flat, "to": move.to}]


def test_a_stroke_stops_at_its_limit(tab):
    count = tab.page.evaluate(
        "() => { const board = getElement(document.querySelector('.board'));"
        "board.gesture = { cells: new Map() };"
        "board.mark(Array.from({ length: 40000 }, (_, x) => [x, 0]));"
        "return board.gesture.cells.size }"
    )
    assert count == 25_000


def test_only_the_studios_own_pages_may_call_it(address):
    def status(path, method="GET", **headers):
        connection = HTTPConnection(address.removeprefix("http://"), timeout=120)
        connection.request(
            method, path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        with connection.getresponse() as response:
            connection.close()
            return response.status

    socket = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec_WebSocket_Version": "13"}
    upgrade["Sec_WebSocket_Key"] = "A" * 22 + "=="
    assert address.startswith("http://127.0.0.1:")
    assert status("/") == 200
    assert status("/", Host="example.test") == status("/", Origin="http://example.test") == 403
    assert status(socket, **upgrade, Origin=address) == 101
    assert status(socket, **upgrade, Origin="http://example.test") == 403
    assert status("/", "POST", Content_Length=str(MAX_REQUEST_BYTES + 1)) == 413


def test_a_field_is_shown_and_kept_and_its_text_replaces_it(tab, tmp_path):
    field = '{kind = "attractor", points = [[0, 0, 40]], reach = 90}'
    tab.page.get_by_label("More engine").click()
    tab.type("engine.size", "12")
    tab.control("engine.density").get_by_label("Type it as in a recipe").click()
    tab.type("engine.density", field)
    tab.type("engine.layers", "9")
    expect(tab.field("engine.density")).to_have_value(re.compile(r"attractor.*reach = 90"))
    assert vl.Recipe.load(tab.saved(tmp_path)).engine.density.reach == 90
    tab.type("engine.density", field.replace(", reach = 90", ""))
    assert vl.Recipe.load(tab.saved(tmp_path)).engine.density.reach is None
