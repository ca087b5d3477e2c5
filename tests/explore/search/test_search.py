import csv
import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxelife as vl
from voxelife.explore import metrics
from voxelife.explore.batch.choices import choices_of
from voxelife.explore.batch.workers import Workers, attempt
from voxelife.explore.search.map_elites import Genes
from voxelife.explore.search.objectives import DEFAULT_LIMITS, Limit, Objective
from voxelife.explore.search.run import SearchTask, screen_all
from voxelife.explore.search.screening import Screener
from voxelife.explore.search.selection import on_front, pick
from voxelife.explore.search.space import SearchSpace
from voxelife.explore.search.trials import Trials, column
from voxelife.pipeline.design import Design

SEARCHES = sorted((Path(__file__).parents[3] / "examples" / "searches").glob("*.toml"))
RECIPE = """
[seed.soup]
size = 8
[engine]
size = 12
layers = 10
[form]
detail = 1
[search]
budget = 150
keep = 4
[search.vary]
engine.rule = "life-like"
"seed.soup.symmetry" = ["mirror", "eightfold"]
random_seed = "1..50"
[search.limits]
pieces = 1
alive = true
porosity = "0.4..0.7"
[search.goals]
variety = "max"
largest_share = "max"
"""
SMALL = vl.Recipe(seed={"soup": {"size": 8}}, engine={"size": 12, "layers": 10}, form={"detail": 1})


def in_this_process(function, item):
    from concurrent.futures import Future

    (future := Future()).set_result(attempt(function, item))
    return future


def sifted(recipe=SMALL, **table):
    brief = SearchTask.of(vl.Search(**{"limits": DEFAULT_LIMITS} | table))
    space = SearchSpace.of(recipe, brief.table.vary, exhaustive=brief.table.exhaustive)
    return space, screen_all(Screener(space, Workers(in_this_process, 1)), brief)


def trials_of(**values):
    count = len(next(iter(values.values())))
    columns = {name: column(some) for name, some in values.items()}
    return Trials(np.zeros((count, 1), int), columns, np.zeros((count, 1)), np.full(count, "", "O"))


def test_finds_meet_the_limits_differ_and_do_not_depend_on_the_workers(voxelife):
    Path("towers.toml").write_text(RECIPE)
    status, output, _ = voxelife("search", "towers.toml", "-o", "one", "--jobs", 1, "--json")
    assert (status, json.loads(output)["tried"]) == (0, 150)
    rows = list(csv.DictReader(Path("one/results.csv").read_text().splitlines()))
    designs = [vl.build(Path("one", row["recipe"])) for row in rows]
    assert len(rows) == len(list(Path("one").glob("*.stl"))) == 4
    for row, design in zip(rows, designs, strict=True):
        assert design.stack.pieces == 1 and design.measures.dies_at is None
        assert 0.4 <= design.measures.porosity <= 0.7
        assert float(row["variety"]) == pytest.approx(design.measures.variety)
        assert design.recipe.search is None
    for a, b in combinations((design.stack.state > 0 for design in designs), 2):
        assert (a & b).sum() / (a | b).sum() < 0.8
    scores = [float(row["score"]) for row in rows]
    assert scores == sorted(scores, reverse=True) and scores[0] == 1

    vl.search("towers.toml", "two", jobs=2)
    for name in ("results.csv", "index.html", "find-03.stl"):
        assert Path("one", name).read_bytes() == Path("two", name).read_bytes()

    status, _, errors = voxelife(
        "search", "towers.toml", "-o", "one", "--limit", "cells=5000..", "--budget", 20
    )
    assert status == 1 and "failed most is cells ≥ 5,000" in errors and "the nearest had" in errors
    assert Path("one/find-01.stl").exists()


def test_breeding_meets_narrow_limits_more_often_than_chance():
    limits = {"porosity": "0.62..0.7", "continuity": "0.7..", "alive": True}
    space, screening = sifted(limits=limits, budget=400)
    assert len(np.unique(screening.tried.picks, axis=0)) == 400
    drawn = {"engine.rule": [space.choices["engine.rule"][i] for i in range(7, 1 << 17, 331)]}
    assert len(screening.met) > 3 * len(sifted(limits=limits, vary=drawn)[1].met)


def test_exhaustive_tries_every_rule_with_every_other_choice():
    vary = {"random_seed": [1, 2], "engine.rule": "B3/S..B3/S01234567"}
    limits = {"pieces": 1, "symmetry_score": "0.6.."}
    space, screening = sifted(vary=vary, limits=limits, exhaustive=True, budget=1)
    assert len(np.unique(screening.tried.picks, axis=0)) == 512
    listed = vary | {"engine.rule": [*map(space.choices["engine.rule"].__getitem__, range(256))]}
    slow = sifted(vary=listed, limits=limits)[1]
    assert 0 < len(slow.met) < 512
    assert sorted(screening.met.picks.tolist()) == sorted(slow.met.picks.tolist())


def test_only_the_shortlist_is_built_and_a_refusal_is_infeasible(monkeypatch):
    built = []

    def weigh(design):
        built.append(design.recipe.random_seed)
        if design.recipe.random_seed % 2:
            raise vl.InputError("too odd")
        return {"weight": design.report.volume}

    group = metrics.MetricGroup(
        Design, weigh, {"weight": "A later group's figure."}, is_default=False
    )
    monkeypatch.setitem(metrics.METRICS, "weight", group)
    table = {"vary": {"random_seed": "0..59"}, "limits": {}, "shortlist": 10}
    _, screening = sifted(goals={"weight": "min"}, **table)
    assert len(screening.tried) == 60 and len(built) == 10
    assert sorted(screening.met.picks[:, 0]) == sorted(seed for seed in built if seed % 2 == 0)
    _, screening = sifted(goals={"weight": "min"}, **table | {"vary": {"random_seed": [1, 3]}})
    assert "2 of 2 were refused, as in: too odd" in screening.verdict


def test_sproutlife_settings_can_vary():
    recipe = vl.Recipe(engine={"kind": "sproutlife", "layers": 30})
    vary = {"engine.max_lifespan": [15, 28], "engine.mode": "simple,competitive1"}
    _, screening = sifted(recipe, vary=vary, limits={})
    assert len(screening.met) == 4 and len(set(screening.met.metrics["cells"])) > 1


def test_picking_passes_over_near_copies_and_never_repeats():
    trials = trials_of(variety=[1, 0.99, 0.98, 0.8, 0.8, 0])
    appearance = np.array([[0], [0.01], [0.02], [1], [1], [2]])
    goals = [Objective.parse("variety", "max")]
    assert pick(trials, goals, appearance, 2).tolist() == [0, 3]
    assert pick(trials, goals, appearance, 9).tolist() == [0, 1, 2, 3, 5]


def test_the_front_is_what_nothing_beats():
    trials = trials_of(cells=[1, 2, 3, 3], variety=[0.1, 0.5, 0.5, 0.9])
    goals = [Objective.parse("cells", "min"), Objective.parse("variety", "max")]
    assert on_front(goals, trials).tolist() == [True, True, False, True]


@pytest.mark.parametrize(
    ("given", "passes"),
    [
        ("2..3", [2, 3]),
        ("..2", [1, 2]),
        ([3, 9], [3]),
        ({"min": 2}, [2, 3]),
        (1, [1]),
        ("none", [None]),
    ],
)
def test_limits(given, passes):
    values = [1, 2, 3, None]
    misses = Limit.parse("period", given).misses(trials_of(period=values))
    assert [value for value, miss in zip(values, misses, strict=True) if not miss] == passes


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--limit", "porosty=1"], "did you mean porosity"),
        (["--limit", "porosity=0.9..0.1"], "rising range"),
        (["--goal", "variety=lots"], '"max", "min" or a number'),
        (["--vary", "engine.rul=1,2"], "did you mean engine.rule"),
        (["--exhaustive", "--vary", "random_seed=0..99999999"], "past the limit"),
    ],
)
def test_a_bad_search_is_refused(voxelife, flags, message):
    status, _, errors = voxelife("search", *flags)
    assert status == 2 and message in errors


@given(st.integers(0, 1000))
def test_genes_spell_the_picks(chance):
    vary = {"engine.rule": "B3/S..B36/S234", "random_seed": "1..9", "form.kind": "blocks,smooth"}
    space = replace(SearchSpace(SMALL, {}), choices={k: choices_of(k, v) for k, v in vary.items()})
    genes, picks = Genes.of(space), space.sample(np.random.default_rng(chance), 5)
    assert np.array_equal(genes.decode(genes.encode(picks)), picks)
    wild = genes.decode(np.random.default_rng(chance).normal(0, 50, (5, len(genes.levels))))
    assert ((wild >= 0) & (wild < space.counts)).all()


@pytest.mark.parametrize("path", SEARCHES, ids=lambda path: path.stem)
def test_example_searches_are_sound_and_survive_saving(path, tmp_path):
    recipe = vl.Recipe.load(path)
    assert (
        SearchTask.of(recipe.search).goals
        and SearchSpace.of(recipe, recipe.search.vary).size > 1000
    )
    (tmp_path / "saved.toml").write_text(recipe.to_toml(), "utf-8")
    assert vl.Recipe.load(tmp_path / "saved.toml").search == recipe.search


def test_a_setting_may_vary_an_item_of_a_list():
    keys = {"placement.cell": [1, 1, 1], "search.vary.placement.cell[2]": "2..3"}
    recipe = SMALL.with_keys(keys)
    space = SearchSpace.of(recipe, recipe.search.vary)
    assert [space.recipe(picks).placement.cell[2] for picks in space.everything()] == [2, 3]


def test_building_ignores_the_search():
    searching = SMALL.with_keys({"search.vary.random_seed": "5..9"})
    assert vl.build(searching).report == vl.build(SMALL).report


@pytest.mark.parametrize("given", ["high", "60..85"])
def test_a_limit_that_no_design_could_meet_is_refused(given):
    with pytest.raises(vl.InputError, match="porosity is a"):
        Limit.parse("porosity", given)


def test_a_further_limit_keeps_the_usual_ones_and_the_earlier_finds(tmp_path):
    keys = {"engine.layers": 4, "form.detail": 1, "search.budget": 30, "search.keep": 1}
    recipe = vl.Recipe.load(None, keys)
    vl.search(recipe, tmp_path, jobs=1)
    before = {path.name: path.read_bytes() for path in tmp_path.glob("*.*") if path.is_file()}
    finds = vl.search(recipe, tmp_path, jobs=1, settings={"search.limits.cells": "99999.."})
    assert [tally.limit.name for tally in finds.tallies] == ["pieces", "alive", "cells"]
    assert "find-01.stl" in before
    assert all((tmp_path / name).read_bytes() == content for name, content in before.items())
