"""An edit that would break the design is refused, and leaves the recipe, board and form alone."""

import asyncio
from functools import partial
from random import Random

import pytest

import voxelife as vl
from apps.studio.designs import allowed_moves, commons
from voxelife.apps.studio.dwelling_moves import move_dwelling
from voxelife.apps.studio.editing import EMPTY, with_seed
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.opening import open_uploads
from voxelife.apps.studio.session import BLANK, Session
from voxelife.apps.studio.uploads import Upload
from voxelife.core.errors import InputError

DRAWING = {
    "seed": {"pattern": "bo$2bo$3o!"},
    "engine": {"layers": 6, "size": 12},
    "form": {"kind": "blocks"},
}
CLEAR = partial(with_seed, seed={"pattern": EMPTY})
BAD_PASTES = {
    "x = 3, y = 1, rule = WireWorld\nABC!": "WireWorld",
    "x = 3, y = 1, rule = B3/S2x3\n3o!": "B3/S2x3",
    "x = 40, y = 1\n40o!": "board",
    "seed.pattern = 'missing.rle'": "does not exist",
}
BAD_VALUES = [
    ("engine.rule", "B3/S2x3"),
    ("seed.pattern", "missing.rle"),
    ("seed.pattern", "gosper-glider-gun"),
    ("engine.size", 2),
    ("engine.size", {}),
]
BAD_FORM = "placement.twist", 3600  # too much for so few layers, as only the build finds


def paste(text):
    return partial(open_uploads, files=[Upload("clipboard", text.encode())])


async def begun(recipe, folder):
    session = Session(History(HistoryEntry(recipe)), folder)
    session.told = []
    session.notify = session.told.append
    session.refresh()
    await session.wait_until_built()
    return session


async def board_of(session):
    stepped = asyncio.Event()
    session.stepped.append(stepped.set)
    session.repaint()
    await stepped.wait()
    return session.board.frame and session.board.frame.cells.tolist()


@pytest.mark.parametrize("is_cleared", [False, True])
@pytest.mark.parametrize("text", BAD_PASTES)
def test_a_bad_paste_changes_nothing(text, is_cleared, tmp_path):
    async def edit():
        session = await begun(vl.Recipe(**DRAWING), tmp_path)
        await (session.change(CLEAR) if is_cleared else session.set("engine.layers", 5))
        await session.wait_until_built()
        before = session.history, session.preview, await board_of(session)
        assert not await session.change(paste(text), restart=True)
        await session.wait_until_built()
        assert (session.history, session.preview, await board_of(session)) == before
        assert BAD_PASTES[text] in session.told[-1]

    asyncio.run(edit())


@pytest.mark.parametrize(("key", "value"), [*BAD_VALUES, BAD_FORM])
def test_a_bad_value_is_explained_beside_its_control(key, value, tmp_path):
    async def edit():
        session = await begun(recipe := vl.Recipe(**DRAWING), tmp_path)
        await session.set(key, value)
        assert await session.wait_until_built() is recipe is session.preview.source
        assert (session.refusal.key, session.failure, session.history.past) == (key, None, ())

    asyncio.run(edit())


def test_redo_insists_on_an_edit_whose_form_fails_and_no_old_form_is_shown(tmp_path):
    async def edit():
        session = await begun(vl.Recipe(**DRAWING), tmp_path)
        await session.set(*BAD_FORM)
        await session.wait_until_built()
        await session.navigate(History.redo)
        assert (await session.wait_until_built()).placement.twist == 3600
        assert session.failure and not session.preview
        await session.set("engine.layers", 7)
        await session.set("placement.twist", 30)
        await session.wait_until_built()
        assert (session.failure, session.preview.design.report.layers) == (None, 7)

    asyncio.run(edit())


def test_values_that_a_build_chose_are_not_reported_as_lost(tmp_path):
    async def edit():
        session = await begun(vl.build(vl.Recipe(**DRAWING)).recipe, tmp_path)
        await session.set("engine.layers", 6)
        assert not session.history.past
        await session.set("engine.layers", 5)
        await session.set("form.kind", "smooth")
        assert ((await session.wait_until_built()).engine.layers, session.told) == (5, [])

    asyncio.run(edit())


def test_the_board_may_be_cleared(tmp_path):
    async def edit():
        session = await begun(vl.Recipe(**DRAWING), tmp_path)
        await asyncio.gather(session.change(CLEAR), session.set("engine.layers", 4))
        assert (await session.wait_until_built()).engine.layers == 4
        assert (session.failure.message, await board_of(session)) == (BLANK, [])

    asyncio.run(edit())


def test_a_recipe_with_two_faults_can_be_mended_one_at_a_time(tmp_path):
    async def edit():
        broken = vl.Recipe(**DRAWING).with_keys({"seed.pattern": "no.rle", "engine.size": 2})
        session = await begun(broken, tmp_path)
        await session.set("seed.pattern", "glider")
        await session.set("engine.size", 9)
        assert await session.wait_until_built() is session.preview.source

    asyncio.run(edit())


@pytest.mark.parametrize("number", range(6))
def test_after_any_edits_the_form_and_the_board_are_those_of_the_recipe(number, tmp_path):
    chance = Random(number)
    values = [*BAD_VALUES, BAD_FORM, ("engine.layers", 3), ("seed.pattern", "blinker")]

    async def edit():
        session = await begun(vl.Recipe(**DRAWING), tmp_path)
        actions = [partial(session.set, *pair) for pair in values]
        actions += [partial(session.change, paste(text)) for text in [*BAD_PASTES, "2o$2o!"]]
        actions += [partial(session.navigate, History.undo)] * 2
        for _ in range(8):
            await asyncio.gather(*(act() for act in chance.choices(actions, k=3)))
            recipe = await session.wait_until_built()
            assert session.preview.source is recipe
            assert len(await board_of(session)) == len(recipe.seed.load(0))

    asyncio.run(edit())


def test_a_move_is_checked_against_the_recipe_and_not_an_older_plan(tmp_path):
    design = commons()
    first = next(allowed_moves(design))
    slot = int(design.scheme.slots[design.scheme.flats == first.flat][0])

    async def edit():
        session = await begun(design.recipe, tmp_path)
        await move_dwelling(session, session.board.timeline.scheme, first)
        moved = session.board.timeline.scheme
        await session.navigate(History.undo)
        with pytest.raises(InputError, match=f"flat {first.flat} is in that slot"):
            await move_dwelling(session, moved, first.replace(to=slot))
        assert not session.recipe.engine.moves

        await move_dwelling(session, moved, first)
        assert (await session.wait_until_built()).engine.moves == (first,)
        await session.set("random_seed", 5)
        assert "engine.moves" in session.told[-1]
        with pytest.raises(InputError, match="The plan changed"):
            await move_dwelling(session, moved, first)
        assert not session.recipe.engine.moves

    asyncio.run(edit())


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        (
            "engine.kind",
            "life3d",
            ["Set aside until you choose life again in this tab: engine.layers, engine.size"],
        ),
        ("seed.soup", {}, ["This change removed seed.pattern. Undo reverses it."]),
        ("engine.size", None, []),
        ("form.kind", "smooth", []),
    ],
)
def test_settings_that_an_edit_leaves_behind_are_named(key, value, told, tmp_path):
    async def edit():
        session = await begun(vl.Recipe(**DRAWING), tmp_path)
        await session.set(key, value)
        session.close()
        return session.told

    assert asyncio.run(edit()) == told
