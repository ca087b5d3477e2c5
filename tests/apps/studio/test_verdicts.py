"""Verdicts say what is wrong, their marks are where it is, and their fixes work."""

import asyncio
import threading
from functools import cache
from itertools import count

import numpy as np
import pytest
import shapely
import trimesh

import voxelife as vl
from apps.studio.designs import commons
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.previews import Preview
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.verdicts import briefs, checker, solids, trusses
from voxelife.apps.studio.verdicts.checker import CHECKS, Checker, try_fix, verdict_of
from voxelife.apps.studio.verdicts.verdict import Fix, Remedy
from voxelife.geometry.meshes.overhangs import mid_air_starts
from voxelife_exporters.model import MILLIMETRES
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.progress import track

LEANING = {"seed.pattern": "glider", "engine.layers": 16, "form.detail": 2}
POST = {"seed.pattern": "block", "engine.layers": 6, "form.detail": 2}
TRUSS = {"seed.pattern": "glider", "engine.layers": 10, "form.kind": "truss", "form.solid": False}
MAST = TRUSS | {"placement.cell": 900, "structure.tube": [12, 1]}
SCREEN = {"form.kind": "screen", "form.size": [400, 400], "placement.cell": 20}
TROUBLES = {
    "Tips over": LEANING,
    "Has loose pieces": {"seed.pattern": "blinker", "engine.layers": 4, "form.kind": "modules"},
    "Needs supports": {"seed.pattern": "blinker", "engine.layers": 5, "form.kind": "blocks"},
    "Too large for the bed": POST | {"placement.cell": 60},
    "Has thin parts": POST | {"placement.cell": 0.3},
    "overloaded": MAST,
    "Falls": TRUSS | {"seed.pattern": "blinker", "placement.cell": 500},
    "Bars cross": MAST,
    "Cannot be cut from a sheet": SCREEN | {"placement.twist": 40},
    "to press": SCREEN | {"placement.twist": 40, "panels.size": [400, 400]},
    "Too fine to cut": SCREEN | {"form.plate_thickness": 3, "form.web": 2},
    "Not open enough": SCREEN | {"form.open": 0.7, "form.web": 8, "placement.cell": 8},
}


def recipe_of(keys):
    return vl.Recipe().with_keys(keys)


def verdicts_on(design):
    return {check: found for check in CHECKS if (found := verdict_of(check, design))}


@cache
def trouble(headline):
    design = vl.build(recipe := recipe_of(TROUBLES[headline]))
    [(check, verdict)] = [one for one in verdicts_on(design).items() if headline in one[1].headline]
    return recipe, design, check, verdict


def stands(design):
    solid = design.to_trimesh()
    feet = solid.vertices[solid.vertices[:, 2] < solid.bounds[0, 2] + 1e-3, :2]
    return shapely.MultiPoint(feet).convex_hull.contains(shapely.Point(solid.center_mass[:2]))


def overhang_share(design):
    solid = design.to_trimesh()
    is_steep = (solid.face_normals[:, 2] < -0.72) & (solid.triangles_center[:, 2] > 0.01)
    return solid.area_faces[is_steep].sum() / solid.area


def fits(design):
    parts = design.parts.separate_models(design.model).values()
    models = parts if not design.recipe.print.fit_bed else [design.model]
    return all((np.ptp(one.bounds(), axis=0) <= [220, 220, 250]).all() for one in models)


def can_be_rolled(design):
    if "panels" not in design.model.tables:
        return design.report.size[1] < 4
    return design.model.tables["panels"]()["strain_percent"].max() <= 0.1


PROOFS = {  # these do not use the checks
    "Tips over": stands,
    "Has loose pieces": lambda design: design.to_trimesh().body_count == 1 and stands(design),
    "Needs supports": lambda design: overhang_share(design) < 0.01,
    "Too large for the bed": fits,
    "Has thin parts": lambda design: design.to_trimesh().extents.min() > 1.2,
    "overloaded": lambda design: design.structure.utilisation <= 1,
    "Falls": lambda design: design.structure.utilisation <= 1,
    "Bars cross": lambda design: design.structure.crossings == 0,
    "Cannot be cut from a sheet": can_be_rolled,
    "to press": can_be_rolled,
    "Too fine to cut": lambda design: not any("cleanly" in one for one in design.report.notes),
    "Not open enough": lambda design: not any("less open" in one for one in design.report.notes),
}


@pytest.mark.parametrize("headline", TROUBLES)
def test_every_fix_on_offer_turns_its_verdict_good(headline):
    recipe, design, check, verdict = trouble(headline)
    assert verdict.is_trouble and verdict.fixes and not PROOFS[headline](design)
    for fix in verdict.fixes:
        _, preview = try_fix(recipe, check, fix)
        assert check(preview.design).level == "good", fix.label
        assert PROOFS[headline](preview.design), fix.label


@pytest.mark.parametrize("units", MILLIMETRES)
def test_verdicts_and_stock_tubes_are_the_same_in_all_units(units):
    unit = MILLIMETRES[units]
    keys = {"units": units, "placement.cell": 900 / unit, "structure.tube": [12 / unit, 1 / unit]}
    verdict = trusses.check_loads(vl.build(recipe := recipe_of(MAST | keys)))
    assert verdict.headline == trouble("overloaded")[3].headline
    assert try_fix(recipe, trusses.check_loads, verdict.fixes[0])
    post = vl.build(recipe_of(POST | {"units": units, "placement.cell": 60 / unit}))
    assert solids.check_bed(post).level == "bad"


@pytest.mark.parametrize(
    ("keys", "headlines"),
    [
        (POST | {"form.kind": "blocks"}, ["Stands", "Prints", "Fits the bed"]),
        (POST | {"units": "m", "placement.height": 90}, ["Stands"]),
        (TRUSS | {"placement.cell": 100, "form.links": "lean"}, ["Stands", "No bars cross"]),
        (SCREEN | {"form.open": 0.3}, ["Can be cut", "Meets its brief"]),
    ],
)
def test_only_the_verdicts_that_apply_are_given(keys, headlines):
    keys = {key: value for key, value in keys.items() if key != "form.detail"}
    assert [one.headline for one in verdicts_on(vl.build(recipe_of(keys))).values()] == headlines


def test_housing_is_judged_by_its_limits_alone():
    assert {check: one.level for check, one in verdicts_on(commons()).items()} == {
        briefs.check_limits: "good"
    }


def test_marks_are_where_the_trouble_is():
    _, design, _, verdict = trouble("Tips over")
    assert np.allclose(verdict.marks.dots, [design.to_trimesh().center_mass], atol=0.01)
    _, design, _, verdict = trouble("overloaded")
    overloaded = design.truss.bars[design.structure.frame.utilisation > 1]
    assert 0 < len(overloaded) < len(design.truss.bars)
    assert np.array_equal(verdict.marks.bars, design.truss.nodes[overloaded])


@pytest.mark.parametrize(("gap", "level"), [(0.2, "good"), (8, "warning")])
def test_a_start_in_mid_air_counts_unless_it_is_a_speck_beside_the_form(gap, level):
    post = vl.build(recipe_of({"seed.pattern": "block", "engine.layers": 6, "form.kind": "blocks"}))
    solid = post.to_trimesh()
    top = solid.vertices[solid.vertices.sum(axis=1).argmax()]
    speck = trimesh.creation.box([0.2] * 3).apply_translation(np.add(top, [gap, 0, 0.4]))
    both = trimesh.util.concatenate(solid, speck)
    vars(post)["solid"] = Mesh(both.vertices.astype("f4"), both.faces)
    assert len(mid_air_starts(post.solid)) == 1 and solids.check_overhangs(post).level == level


async def until(condition):
    async with asyncio.timeout(180):
        while not condition():
            await asyncio.sleep(0.01)


async def checked(keys, folder):
    session = Session(History(HistoryEntry(recipe_of(keys))), folder)
    own = Checker(session)
    session.refresh()
    await until(lambda: own.is_done)
    return session, own


def test_a_fix_is_one_step_and_one_that_fails_changes_nothing(tmp_path):
    async def run():
        session, own = await checked(LEANING, tmp_path)
        assert own.report()[0][0] == "Warning" and own.report()[0][1].startswith("Tips over")
        own.fix(solids.check_balance, Fix("Paint it", [Remedy("", {"colour.by": "none"})]))
        await until(lambda: own.failed)
        assert not session.history.past
        own.fix(solids.check_balance, own.verdicts[solids.check_balance].fixes[0])
        await until(lambda: session.history.past and own.is_done)
        assert own.verdicts[solids.check_balance].level == "good"
        assert len(session.history.past) == 1 and stands(vl.build(session.recipe))

    asyncio.run(run())


def test_an_edit_cancels_the_checks_and_does_not_wait_for_them(tmp_path, monkeypatch):
    began, ended = threading.Event(), threading.Event()

    def endless(design):
        try:
            for _ in track(count(), "Checking", 1):
                began.set()
        finally:
            ended.set()

    async def run():
        session = Session(History(HistoryEntry(recipe_of(POST))), tmp_path)
        own = Checker(session)
        session.refresh()
        await until(began.is_set)
        assert not session.is_building and not own.is_done
        await session.set("engine.layers", 4)
        assert not own.is_current
        await until(ended.is_set)
        await session.wait_until_built()
        session.close()
        return session.preview.design.report.layers

    monkeypatch.setattr(checker, "CHECKS", {endless: "Endless"})
    assert asyncio.run(run()) == 4


def test_a_draft_does_not_report_a_smooth_form():
    rows = dict(Preview.of(recipe_of(TRUSS), is_draft=True).rows())
    assert rows["Form"].startswith("truss") and "Volume" not in rows


def test_more_layers_never_slice_a_form_that_was_whole(tmp_path):
    async def run():
        session, _ = await checked(POST, tmp_path)

        async def cut_with(layers):
            await session.set("engine.layers", layers)
            await session.wait_until_built()
            return session.cut

        session.cut_at(2)
        assert await cut_with(8) == 2
        session.cut_at(7)
        assert (session.cut, await cut_with(12), await cut_with(14)) == (None, None, None)
        await session.navigate(History.undo)
        await session.wait_until_built()
        assert session.cut is None
        session.cut_at(9)
        assert (await cut_with(5), await cut_with(20)) == (None, None)
        session.go_to(3)
        assert session.cut == 3

    asyncio.run(run())
