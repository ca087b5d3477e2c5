"""Work is written to disk as it is made, and no tab replaces another's."""

import asyncio

import pytest

import voxelife as vl
from voxelife.apps.studio.autosave import Autosaver, autosaves_in
from voxelife.apps.studio.editing import with_seed
from voxelife.apps.studio.examples import examples
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.session import Session
from voxelife.core.errors import InputError

DEFAULT = vl.Recipe(seed={"pattern": "glider"}, engine={"layers": 8}, form={"kind": "blocks"})


class Page:
    def __init__(self, folder):
        self.session = Session(History(HistoryEntry(DEFAULT)), folder)
        self.autosaver = Autosaver(self.session, folder / "autosave", DEFAULT)
        self.session.refresh()

    async def after(self, action):
        """The layers of every autosave, once `action` has been done and written."""
        await action
        await self.session.wait_until_built()
        await self.autosaver.flush()
        return sorted(one.recipe().engine.layers for one in autosaves_in(self.autosaver.folder))

    def layers(self, count):
        return self.after(self.session.set("engine.layers", count))

    def open(self, layers):
        return self.after(self.session.open(lambda: DEFAULT.with_keys({"engine.layers": layers})))


def test_each_tab_has_its_own_file_and_the_default_is_never_written(tmp_path):
    async def work():
        one, other = Page(tmp_path), Page(tmp_path)
        assert await one.after(asyncio.sleep(0)) == []
        assert await one.layers(3) == [3]
        assert await other.layers(5) == [3, 5]
        assert await other.layers(6) == [3, 6]
        assert await other.after(other.session.navigate(History.undo)) == [3, 5]
        assert await one.after(one.session.navigate(History.undo)) == [3, 5]

    asyncio.run(work())


def test_opening_another_design_keeps_one_that_was_edited(tmp_path):
    async def work():
        page = Page(tmp_path)
        await page.layers(3)
        assert await page.open(20) == [3, 20]
        assert await page.open(21) == [3, 21]
        assert await page.layers(22) == [3, 22]
        assert await page.open(23) == [3, 22, 23]

    asyncio.run(work())


def test_two_tabs_that_continue_one_design_leave_it_and_each_other_alone(tmp_path):
    async def work():
        await Page(tmp_path).layers(3)
        [autosave], pages = autosaves_in(tmp_path / "autosave"), (Page(tmp_path), Page(tmp_path))
        for page in pages:
            assert await page.after(page.autosaver.restore(autosave)) == [3]
        await pages[0].layers(4)
        assert await pages[1].layers(5) == [3, 4, 5]

    asyncio.run(work())


def test_an_edit_just_before_the_tab_closes_is_written(tmp_path):
    async def work():
        page = Page(tmp_path)
        await page.session.set("engine.layers", 3)
        page.session.close()
        await page.autosaver.flush()

    asyncio.run(work())
    assert autosaves_in(tmp_path / "autosave")[0].recipe().engine.layers == 3


def test_a_refused_edit_is_not_kept(tmp_path):
    async def work():
        page = Page(tmp_path)
        await page.layers(3)
        await page.after(page.session.set("placement.twist", 3600))

    asyncio.run(work())
    assert autosaves_in(tmp_path / "autosave")[0].recipe().placement.twist == 0


def test_an_autosave_needs_none_of_the_files_that_it_was_made_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # as in a real studio
    (seed := tmp_path / "mine.rle").write_text("4o!")

    async def work():
        page = Page(tmp_path)
        await page.after(page.session.set("seed.pattern", "mine.rle"))

    asyncio.run(work())
    seed.unlink()
    assert len(vl.build(autosaves_in(tmp_path / "autosave")[0].path).recipe.seed.load(0)) == 4


def test_every_example_comes_back_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a studio runs in its folder

    async def work():
        page = Page(tmp_path)
        for recipe in (example.recipe() for example in examples()):
            await page.session.open(lambda recipe=recipe: recipe)
            page.session.close()
            await page.autosaver.flush()
            assert autosaves_in(tmp_path / "autosave")[0].recipe().to_toml() == recipe.to_toml()

    asyncio.run(work())


def test_a_folder_that_cannot_be_written_is_reported_until_it_can(tmp_path):
    (obstacle := tmp_path / "autosave").write_text("a file in the way")

    async def work():
        page = Page(tmp_path)
        assert await page.layers(3) == []
        assert page.autosaver.problem.startswith(f"cannot write {obstacle}")
        obstacle.unlink()
        assert (await page.layers(4), page.autosaver.problem) == ([4], "")

    asyncio.run(work())


@pytest.mark.parametrize("content", [b"", b"\0" * 99, b"\xff\xfe\xfd", b'[seed]\npattern = "bo$'])
def test_a_damaged_autosave_is_refused(content, tmp_path):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(InputError):
        autosaves_in(tmp_path)[0].recipe()


@pytest.mark.parametrize("how", ["sproutlife", "elementary", "paste"])
def test_an_edit_that_removes_a_drawing_leaves_it_in_an_autosave(tmp_path, how):
    async def work():
        page = Page(tmp_path)
        await page.after(page.session.set("seed.pattern", "3o2$3o$obo$3o!"))
        drawn = page.session.recipe
        if how == "paste":
            edit = page.session.change(
                lambda one: with_seed(one, {"pattern": "acorn"}), restart=True
            )
        else:
            edit = page.session.set("engine.kind", how)
        await edit
        await page.session.wait_until_built()
        await page.autosaver.flush()
        assert page.session.recipe.seed != drawn.seed
        saved = [one.recipe().to_toml() for one in autosaves_in(page.autosaver.folder)]
        assert sorted(saved) == sorted([drawn.to_toml(), page.session.recipe.to_toml()])

    asyncio.run(work())
