"""A session keeps its last good form, and drops work that no one waits for."""

import asyncio
import json
import subprocess
import sys
import threading
from itertools import count

import numpy as np
import pytest

import voxelife as vl
from voxelife.apps.server.tasks import run_in_thread
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.previews import Preview
from voxelife.apps.studio.session import Session
from voxelife_exporters.runtime.progress import track

SMALL = {"seed": {"pattern": "glider"}, "engine": {"layers": 8}, "form": {"detail": 2}}


def test_cancelled_work_stops_in_its_thread(tmp_path):
    began, ended = threading.Event(), threading.Event()

    def endless():
        try:
            for _ in track(count(), "Counting", 1):
                began.set()
        finally:
            ended.set()

    async def cancel():
        task = asyncio.create_task(run_in_thread(endless, tmp_path))
        await asyncio.to_thread(began.wait)
        task.cancel()
        return await asyncio.to_thread(ended.wait, 60)

    assert asyncio.run(cancel())


def test_a_draft_comes_first_and_only_the_last_edit_is_finished(tmp_path):
    async def edit():
        session, seen = Session(History(HistoryEntry(vl.Recipe(**SMALL))), tmp_path), []
        session.built.append(lambda: seen.append(session.preview))
        await session.set("engine.layers", 90_000)
        await session.set("engine.layers", 5)
        await session.wait_until_built()
        return [(preview.design.report.layers, preview.is_draft) for preview in seen]

    assert asyncio.run(edit()) == [(5, True), (5, False)]


def test_a_save_waits_for_the_edit_before_it(tmp_path):
    async def edit():
        session = Session(History(HistoryEntry(vl.Recipe(**SMALL))), tmp_path)
        return (await asyncio.gather(session.set("engine.layers", 3), session.wait_until_built()))[
            1
        ]

    assert asyncio.run(edit()).engine.layers == 3


def test_the_last_good_form_stays(tmp_path):
    (tmp_path / "outside.rle").write_text("3o!")
    (folder := tmp_path / "start").mkdir()

    async def edit():
        session = Session(History(HistoryEntry(vl.Recipe(**SMALL))), folder)
        session.refresh()
        await session.wait_until_built()
        good = session.preview
        await session.set("engine.layers", -1)
        assert (session.refusal.key, session.history.past) == ("engine.layers", ())
        await session.set("seed.pattern", "../outside.rle")
        await session.wait_until_built()
        complaint = session.failure or session.refusal
        assert complaint.key == "seed.pattern" and "not within the folder" in complaint.message
        assert session.preview is good

    asyncio.run(edit())


@pytest.mark.parametrize("placement", [{}, {"kind": "ring"}, {"twist": 90}], ids=str)
def test_each_vertex_knows_its_layer(placement):
    keys = {"seed": {"pattern": "block"}, "engine": {"layers": 30, "speed": 2}}
    preview = Preview.of(vl.Recipe(**keys, placement=placement), is_draft=True)
    assert preview.generations == list(range(0, 60, 2))
    assert [preview.layer_of(generation) for generation in (0, 9, 10, 59)] == [None, 5, 5, None]

    length = int.from_bytes(preview.packed[:4], "little")
    [part] = json.loads(preview.packed[4 : 4 + length])["parts"]
    rows = np.frombuffer(preview.packed, "<u2", 4 * part["vertices"], 4 + length).reshape(-1, 4)
    low, high = preview.design.model.bounds()
    points, levels = low + rows[:, :3] / 65535 * (high - low).max(), rows[:, 3] / 65535 * 31 - 1
    cells = preview.design.model.tables["cells"]()
    centres = np.column_stack([cells[axis] for axis in "xyz"])
    nearest = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
    assert np.abs(levels - cells["layer"][nearest]).max() < 1


def test_a_plain_build_leaves_the_studio_unloaded(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "voxelife", "build", "--layers", "3"]
    done = subprocess.run([*command, "-o", tmp_path / "a.stl"], capture_output=True, text=True)
    assert done.returncode == 0 and "voxelife.pipeline.design" in done.stderr
    assert "nicegui" not in done.stderr


def test_a_steered_edit_is_drafted_before_its_board_is_started(tmp_path):
    steered = {"engine.size": 12, "engine.layers": 8, "engine.density": 0.3, "form.detail": 2}

    async def edit():
        session, seen = Session(History(HistoryEntry(vl.Recipe.load(None, steered))), tmp_path), []
        session.built.append(lambda: seen.append((session.preview.is_draft, session.board.frame)))
        session.stepped.append((stepped := asyncio.Event()).set)
        await session.set("engine.density", 0.4)
        await asyncio.gather(session.wait_until_built(), stepped.wait())
        assert seen[0] == (True, None) and not seen[1][0]
        floor = (session.preview.design.stack.cells[:, 0] == 0).sum()
        assert session.board.frame.counters["Population"] == floor
        await session.set("engine.density", 0)
        assert "density" in session.refusal.message and session.recipe.engine.density == 0.4

    asyncio.run(edit())
