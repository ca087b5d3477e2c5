"""Evolutions and battles in the studio."""

import re
import tomllib
from itertools import permutations

import pytest
from playwright.sync_api import expect

import voxelife as vl
from apps.studio import driving
from voxelife.apps.studio.colonies import Colonies
from voxelife.apps.studio.colony_edits import as_evolution, with_colonies, without_colony
from voxelife.apps.studio.editing import with_new_random_seed
from voxelife.apps.studio.opening import open_uploads
from voxelife.apps.studio.uploads import Upload
from voxelife.core.errors import InputError
from voxelife.engines.sproutlife.genome_file import GenomeFile
from voxelife.engines.sproutlife.genomes import Genome

BOXHAT, BENTLINE = "Boxhat to R-Pentomino", "Bentline1 to R-Pentomino"


def genome_file(lifespan, count=10, **settings):
    return GenomeFile.of(vl.SproutLife(**settings), [Genome(lifespan=lifespan)] * count)


FILES = [
    ("ash.txt", genome_file(50, seed_type=BOXHAT, mode="friendly", max_lifespan=90)),
    ("elm.txt", genome_file(48, mode="family")),
    ("oak.txt", genome_file(49, mode="friendly")),
]


def test_the_order_of_loading_changes_nothing():
    together = with_colonies(vl.Recipe(), FILES)
    for order in permutations(FILES):
        recipe = vl.Recipe()
        for file in order:
            recipe = with_colonies(recipe, [file])
        assert recipe == together == with_colonies(vl.Recipe(), order)
    engine = together.engine
    assert engine.seed_types[1:] == [BOXHAT, BENTLINE, BENTLINE]
    assert (engine.mode, engine.max_lifespan) == ("competitive1", 90)


def test_the_last_colony_gives_the_board_its_seed_type_and_then_an_evolution():
    alone = without_colony(with_colonies(vl.Recipe(), FILES[:2]), 1)
    assert (alone.engine.seed_type, Colonies(alone).names) == (BOXHAT, ["ash.txt"])
    assert without_colony(alone, 0).engine.resolved().random_founders


def test_colonies_from_a_recipes_files_have_their_names_and_can_be_removed(tmp_path):
    for name, file in FILES:
        file.save(tmp_path / name)
    recipe = vl.Recipe(engine=vl.SproutLife(genomes=[tmp_path / name for name, _ in FILES]))
    assert Colonies(recipe).names == ["ash.txt", "elm.txt", "oak.txt"]
    fewer = Colonies(without_colony(recipe, 1))
    assert (fewer.names, fewer.engine.seed_types[1:]) == (
        ["ash.txt", "oak.txt"],
        [BOXHAT, BENTLINE],
    )


def test_many_colonies_of_one_name_differ_in_name_and_colour():
    _, lines = Colonies(with_colonies(vl.Recipe(), FILES[:1] * 24)).populations()
    assert len({line.name for line in lines}) == len({line.colour for line in lines}) == 24


def test_an_empty_colony_is_neither_saved_nor_loaded():
    with pytest.raises(InputError, match="nothing lives at tick 0"):
        Colonies(as_evolution(vl.Recipe())).genome_file()
    files = [Upload(f"{n}.txt", genome_file(9, n).text().encode()) for n in (0, 1)]
    with pytest.raises(InputError, match=r"0\.txt: it holds no organisms"):
        open_uploads(vl.Recipe(), files)


@pytest.mark.parametrize(
    ("keys", "empty"),
    [
        ({"engine": {"kind": "sproutlife", "layers": 3, "from_tick": 0}}, [869, 1741]),
        ({"seed.soup": {"size": 4, "density": 0.05}, "engine.layers": 1}, [2, 3]),
    ],
)
def test_a_random_seed_that_grows_nothing_is_drawn_again(keys, empty, monkeypatch):
    recipe = vl.Recipe().with_keys(keys)
    for seed in empty:
        with pytest.raises(InputError, match="no live cells"):
            vl.grow(recipe.replace(random_seed=seed))
    draws = iter([*empty, 0])
    monkeypatch.setattr("random.randrange", lambda _: next(draws))
    assert with_new_random_seed(recipe) == recipe.replace(random_seed=0)
    assert len(vl.grow(recipe).cells)


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not driving.CHROMIUM:
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("studio")
    keys = ["engine.kind=sproutlife", "engine.layers=3", "form.detail=1"]
    with (
        driving.serving(folder, *(f"--set={key}" for key in keys)) as address,
        driving.chromium() as browser,
    ):
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        yield (tab := driving.Tab(context, address, in_full=False))
    assert tab.errors == []
    assert "Traceback" not in (folder / "server.log").read_text()


def test_each_evolution_is_new_and_can_be_inspected_while_it_runs(tab, tmp_path):
    page, seeds = tab.page, set()
    for _ in range(2):
        tab.press("New evolution")
        tab.reaches("Tick", 20)
        tab.press("Pause")
        tab.press("Rewind")
        expect(tab.counter("Tick")).to_have_text("0")
        seeds.add(tomllib.loads(tab.saved(tmp_path).read_text())["random_seed"])
    assert len(seeds) == 2
    tab.press("Save genomes")
    expect(tab.notice("nothing lives at tick 0")).to_be_visible()

    tab.press("Run")
    tab.reaches("Tick", 100)
    logo, card = page.locator(".logo").first, page.locator(".organism")
    logo.click(delay=900)  # longer than the time between two sets of logos
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()
    expect(card).to_contain_text("Age")
    expect(card.locator(".name")).to_have_text(logo.get_attribute("aria-label"))
    age = int(re.search(r"Age (\d+)", card.inner_text())[1])
    tab.press("Step back")
    expect(card).to_contain_text(f"Age {age - 1} " if age else "will be born")
    tab.press("Run")
    expect(card).to_contain_text("has died")
    tab.press("Close the organism")
    expect(card).to_be_hidden()
    logo.press("Enter")
    expect(card).to_contain_text("Age")


def test_a_battle_names_its_colours_and_a_colony_can_be_removed(tab, tmp_path):
    page, names = tab.page, tab.page.locator(".colony .name")
    for name, file in FILES[::-1]:
        tab.open({"name": name, "mimeType": "text/plain", "buffer": file.text().encode()})
        expect(names.first).to_have_text(name)
    expect(page.locator(".colony .muted")).to_have_text(["10"] * 3)
    swatches = page.locator(".colony").evaluate_all(
        "chips => chips.map(chip => chip.style.getPropertyValue('--swatch').trim())"
    )
    expect(tab.counter("Organisms")).to_have_text("30")
    frame = page.evaluate(
        "() => { const board = getElement(document.querySelector('.board'));"
        "const { xs, tones, palette } = board.frames[0];"
        "return [...xs].map((x, at) => [x, palette[tones[at]]]).sort((a, b) => a[0] - b[0]) }"
    )
    assert [frame[at][1] for at in (0, len(frame) // 2, -1)] == swatches
    tab.drag(min(tab.cells()))
    expect(page.locator(".organism .name")).to_contain_text("of ash.txt")

    tab.press("Remove elm.txt")
    expect(names).to_have_text(["ash.txt", "oak.txt"])
    tab.open(tab.saved(tmp_path))
    tab.ready()
    expect(names).to_have_text(["ash.txt", "oak.txt"])
    tab.press("Remove oak.txt")
    expect(names).to_have_text(["ash.txt"])
    tab.press("Undo")
    expect(names).to_have_text(["ash.txt", "oak.txt"])
    expect(tab.counter("Organisms")).to_have_text("20")
    tab.drag(min(tab.cells()))
    tab.press("Grow into a column")
    expect(tab.counter("Organisms")).to_have_text("1")
    tab.press("More")
    expect(tab.control("engine.seed_type")).to_contain_text("Boxhat")
