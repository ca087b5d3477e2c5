"""Grow and measure candidates on the workers. They are meshed only if a metric needs it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from voxelife.explore.batch.bundle import Bundle, Packer
from voxelife.explore.batch.workers import Failure, Workers
from voxelife.explore.metrics import Metrics, Value, needs_design
from voxelife.explore.search.profiles import QUICK, TRAITS, Profiles
from voxelife.explore.search.space import SearchSpace
from voxelife.explore.search.trials import Floats, Picks, Trials, column
from voxelife_exporters.runtime.progress import Advance


@dataclass(frozen=True)
class ScreeningJob:
    row: int
    bundle: Bundle
    names: tuple[str, ...]


@dataclass(frozen=True)
class Screener:
    space: SearchSpace
    workers: Workers
    packer: Packer = field(default_factory=Packer)

    def trials(self, picks: Picks, names: tuple[str, ...], advance: Advance) -> Trials:
        """Measure the candidates by the metrics in `names`, and by those in `QUICK`."""
        names = tuple(dict.fromkeys([*names, *QUICK]))
        metrics: dict[str, list[Value]] = {name: [None] * len(picks) for name in names}
        appearance, refusals = np.zeros((len(picks), TRAITS)), np.full(len(picks), "", object)

        def jobs() -> Iterator[ScreeningJob]:
            for row, candidate in enumerate(picks):
                if isinstance(bundle := self.packer.pack(self.space.recipe(candidate)), Failure):
                    refusals[row] = bundle.reason
                    advance(1)
                else:
                    yield ScreeningJob(row, bundle, names)

        for job, result in self.workers.each(measure, jobs()):
            if isinstance(result, Failure):
                refusals[job.row] = result.reason
            else:
                values, appearance[job.row] = result
                for name, value in values.items():
                    metrics[name][job.row] = value
            advance(1)
        return Trials(picks, {name: column(metrics[name]) for name in names}, appearance, refusals)


def measure(job: ScreeningJob) -> tuple[dict[str, Value], Floats]:
    with job.bundle.unpacked() as (recipe, _):
        metrics = Metrics(recipe)
        # Build first: that also grows the cells, which the other metrics then reuse.
        slow = sorted(set(job.names) - set(QUICK), key=needs_design, reverse=True)
        values = metrics.of(slow)
        profile = Profiles.of(metrics.growth.stack)
    values |= {name: float(value[0]) for name, value in profile.metrics().items()}
    return values, profile.appearance()[0]
