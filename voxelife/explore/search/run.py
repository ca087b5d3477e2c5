"""`search` screens candidates, picks the finalists, and exports them as a batch would."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from voxelife.core.arguments import checks_types
from voxelife.core.notes import note, note_unused
from voxelife.core.unused_keys import ignored_keys
from voxelife.core.wording import counted, significant
from voxelife.explore.batch.cluster import workers_for
from voxelife.explore.batch.page import page_text
from voxelife.explore.batch.plan import PlannedDesign
from voxelife.explore.batch.results import Results
from voxelife.explore.batch.run import (
    SUMMARY,
    checked_formats,
    checked_metrics,
    open_results,
    publish,
    run_all,
    uses_in,
)
from voxelife.explore.batch.workers import cores
from voxelife.explore.metrics import Value, needs_design
from voxelife.explore.result_notes import keeps_notes
from voxelife.explore.search.earlier import FINALIST, EarlierFinds
from voxelife.explore.search.map_elites import breed
from voxelife.explore.search.objectives import (
    DEFAULT_LIMITS,
    Limit,
    LimitTally,
    Objective,
    meets_limits,
    verdict,
)
from voxelife.explore.search.screening import Screener
from voxelife.explore.search.selection import appearances, on_front, pick, scores
from voxelife.explore.search.space import SearchSpace
from voxelife.explore.search.sweep import try_all
from voxelife.explore.search.trials import Trials
from voxelife.pipeline.output_keys import notes_on_outputs
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.search_options import Search
from voxelife_exporters.runtime.progress import task

CLOUD = 3000  # candidates that the plot shows behind the finalists


@dataclass(frozen=True)
class Finds(Results):
    """A search's results. Its rows are the finalists, best first."""

    tried: int
    passed: int  # candidates that met every limit
    tallies: tuple[LimitTally, ...]
    verdict: str  # why there are no finalists; empty if there are some
    earlier: Path | None = None  # the subfolder that an earlier search's finds were moved to

    def __repr__(self) -> str:
        finds, tried = counted(len(self.rows), "finalist"), f"{self.passed:,} of {self.tried:,}"
        return f"<Finds: {finds} in {self.folder}; {self.verdict or tried + ' met the limits'}>"

    def as_dict(self) -> dict[str, object]:
        limits = {t.limit.name: {"failed": t.failed, "tried": t.tried} for t in self.tallies}
        counts = {"tried": self.tried, "passed": self.passed}
        earlier = self.earlier and str(self.earlier)
        outcome = {"limits": limits, "verdict": self.verdict, "earlier": earlier}
        return counts | outcome | super().as_dict()


@dataclass(frozen=True)
class SearchTask:
    """The validated `[search]` table, after `search` has filled in the default limits."""

    table: Search
    limits: list[Limit]
    goals: list[Objective]
    varied: list[str]

    @classmethod
    def of(cls, table: Search) -> Self:
        return cls(
            table,
            [Limit.parse(name, given) for name, given in (table.limits or {}).items()],
            [Objective.parse(name, given) for name, given in table.goals.items()],
            list(checked_metrics(table.varied)),
        )

    @property
    def names(self) -> tuple[str, ...]:
        aimed = [*(goal.name for goal in self.goals), *(limit.name for limit in self.limits)]
        return tuple(dict.fromkeys([*aimed, *self.varied]))

    def within(self, names: Iterable[str]) -> Self:
        """Return the part of the task that uses only the metrics in `names`."""
        known = set(names)
        return replace(
            self,
            limits=[limit for limit in self.limits if limit.name in known],
            goals=[goal for goal in self.goals if goal.name in known],
            varied=[name for name in self.varied if name in known] or list(Search().varied),
        )

    def best(self, trials: Trials, space: SearchSpace, count: int) -> np.ndarray:
        known = self.within(trials.metrics)
        appearance = appearances(trials, known.varied, space.styles(trials.picks))
        return pick(trials, known.goals, appearance, count)


@dataclass(frozen=True)
class Screening:
    tried: Trials
    met: Trials
    tallies: tuple[LimitTally, ...]
    verdict: str


@keeps_notes
@checks_types
def search(
    recipe: Recipe | str | Path,
    folder: str | Path,
    *,
    settings: Mapping[str, object] | None = None,
    formats: str | Iterable[str] = "stl",
    figures: str | Iterable[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Finds:
    """Find the designs that the recipe's `search` table asks for, and export them to `folder`."""
    title = "Finds" if isinstance(recipe, Recipe) else Path(recipe).stem
    added = {k: v for k, v in (settings or {}).items() if k.startswith("search.limits.")}
    others = {k: v for k, v in (settings or {}).items() if k not in added}
    recipe = recipe.with_keys(others) if isinstance(recipe, Recipe) else Recipe.load(recipe, others)
    note(*recipe.notes)
    if recipe.search is None or recipe.search.limits is None:
        # Housing may stand in several blocks, and need not reach its top floor.
        defaults = {} if recipe.engine.has_site else DEFAULT_LIMITS
        recipe = recipe.replace(search=(recipe.search or Search()).replace(limits=defaults))
    recipe = recipe.with_keys(added)
    request = SearchTask.of(recipe.search or Search())
    space = SearchSpace.of(recipe, request.table.vary, exhaustive=request.table.exhaustive)
    suffixes, named = checked_formats(formats), (*request.names, *checked_metrics(figures))
    note(*notes_on_outputs(recipe, others, ["search", *uses_in(suffixes, named)]))
    note(*ignored_keys(Recipe(search=request.table)))  # each find has the notes on its own keys
    if not any(map(needs_design, request.names)):
        note_unused(
            {"search.shortlist": request.table.shortlist}, "no limit or goal needs the built model"
        )
    inputs = space.inputs()
    with workers_for(jobs, scheduler) as workers, open_results(Path(folder), inputs) as store:
        earlier = EarlierFinds(store)
        earlier.require_room(min(request.table.keep, space.size), suffixes)
        screening = screen_all(Screener(space, workers), request, cores(jobs))
        entries, standings = _finalists(screening.met, space, request)
        made = run_all(entries, store, workers, suffixes, named, earlier.set_aside)
        rows = tuple(
            row if row.reason else replace(row, figures=standing | row.figures)
            for row, standing in zip(made, standings, strict=True)
        )
        # A search that makes nothing leaves the table and the page of earlier results.
        if any(not row.reason for row in rows) or set(store.names()) <= {SUMMARY}:
            publish(
                store, rows, page_text(title, rows, _page_data(screening, request)), is_search=True
            )
    counts = len(screening.tried), len(screening.met)
    return Finds(store.path, rows, *counts, screening.tallies, screening.verdict, earlier.backup)


def screen_all(screener: Screener, request: SearchTask, threads: int = 1) -> Screening:
    """Test many candidates on the cheap metrics, and those that pass on the expensive ones."""
    table, space = request.table, screener.space
    of_cells = request.within(name for name in request.names if not needs_design(name))
    if table.exhaustive or space.size <= table.budget:
        tried = try_all(screener, of_cells.names, threads)
    else:
        tried = breed(screener, of_cells.limits, of_cells.goals, of_cells.varied, table.budget)
    trials, tallies = tried, dict[str, LimitTally]()
    while True:
        limits = request.within(trials.metrics).limits
        tallies = {limit.name: LimitTally.of(limit, trials) for limit in limits} | tallies
        met = trials[meets_limits(limits, trials)]
        if len(met) == 0 or set(request.names) <= set(met.metrics):
            ordered = tuple(tallies[x.name] for x in request.limits if x.name in tallies)
            return Screening(tried, met, ordered, "" if len(met) else verdict(limits, trials))
        label, names = "Measuring those that passed", of_cells.names
        if set(names) <= set(met.metrics):
            label, names = "Building the shortlist", request.names
            met = met[request.best(met, space, table.shortlist or 4 * table.keep)]
        with task(label, len(met)) as advance:
            trials = screener.trials(met.picks, names, advance)


def _finalists(
    met: Trials, space: SearchSpace, request: SearchTask
) -> tuple[list[PlannedDesign], list[dict[str, Value]]]:
    """Return the designs to export, and the ranking columns of each."""
    if len(met) == 0:
        return [], []
    rows, goals = request.best(met, space, request.table.keep), request.goals
    columns = {"score": scores(goals, met)[rows].tolist()} if goals else {}
    if len(goals) > 1:
        columns["front"] = on_front(goals, met[rows]).tolist()
    entries = [
        PlannedDesign(name := FINALIST.format(rank), name, space.keys(picks), space.recipe(picks))
        for rank, picks in enumerate(met.picks[rows], 1)
    ]
    return entries, [{name: v[at] for name, v in columns.items()} for at in range(len(rows))]


def _page_data(screening: Screening, request: SearchTask) -> dict[str, object]:
    """Return the data about the search that the page shows."""
    tried, known = screening.tried[screening.tried.grew], request.within(screening.tried.metrics)
    meets = meets_limits(known.limits, tried)
    chance = np.random.default_rng(0)
    some = [chance.permutation(np.flatnonzero(kind))[: CLOUD // 2] for kind in (meets, ~meets)]
    rows = np.concatenate(some)
    return {
        "tried": len(screening.tried),
        "passed": len(screening.met),
        "verdict": screening.verdict,
        "goals": {goal.name: goal.wanted for goal in request.goals},
        "limits": [
            {
                "name": tally.limit.name,
                "wanted": tally.limit.wanted,
                "passed": 1 - tally.failed / tally.tried if tally.tried else 0,
            }
            for tally in screening.tallies
        ],
        "axes": [*(goal.name for goal in request.goals), *request.varied],
        "met": meets[rows].tolist(),
        "cloud": {
            name: [None if math.isnan(v) else significant(v, 4) for v in values[rows].tolist()]
            for name, values in sorted(tried.metrics.items())
            if values.dtype != object
        },
    }
