"""Run a pattern without building it. Only the size of earlier generations is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from voxelife.core.arguments import checks_types
from voxelife.core.pattern import Pattern
from voxelife.core.reprs import short_repr
from voxelife.engines.bands import DEFAULT_LAYERS
from voxelife.engines.elementary import Elementary
from voxelife.engines.life import Life
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.rules.function import RuleFunction, rule_string
from voxelife.engines.rules.rule import Rule
from voxelife.engines.seeding import load_unless_soup, resize_soup
from voxelife.engines.stepping.moment import Moment as FlatMoment
from voxelife.engines.stepping.multistep import can_multistep, multistep
from voxelife.engines.stepping.step_limits import (
    MAX_GENERATIONS,
    require_affordable,
    require_generations,
)
from voxelife.engines.stepping.volume import Volume
from voxelife_exporters.runtime.progress import task

__all__ = ["MAX_GENERATIONS", "Moment", "Run", "Tally", "load_pattern", "moments", "run_pattern"]

Moment = FlatMoment | Volume  # each has population, box, cells, states and planes
PatternSource = Pattern | Seed | str | Path | NDArray[Any] | list[Any]


class Tally(TypedDict):
    """The number of cells in any state but 0, and the size of their bounding box."""

    population: int
    width: int
    height: int
    depth: NotRequired[int]  # in 3D


@dataclass(frozen=True)
class Run:
    """A tally for each generation from 0, and the last one as a pattern that can be continued."""

    history: list[Tally]
    last: Pattern

    __repr__ = short_repr


@checks_types
def load_pattern(
    pattern: PatternSource, rule: str | RuleFunction | None = None, random_seed: int = 0
) -> Pattern:
    """Load a pattern from a name, file, RLE, array or `Seed`. A soup is sized for `rule`."""
    if isinstance(pattern, Pattern):
        return pattern
    seed = pattern if isinstance(pattern, Seed) else Seed(pattern=pattern)
    if rule is None or seed.own_soup is None:
        return seed.load(random_seed)
    loaded = load_unless_soup(seed, random_seed)
    engine = Life(rule=rule_string(rule)).suited_to(loaded)
    return resize_soup(engine, seed, loaded, random_seed)[1]


@checks_types
def moments(pattern: PatternSource, rule: str | RuleFunction | None = None) -> Iterator[Moment]:
    """Yield generation 0, 1, 2 and so on, without end. `rule` defaults to the pattern's own."""
    return _start(load_pattern(pattern, rule), rule, DEFAULT_LAYERS - 1)[1]


@checks_types
def run_pattern(
    pattern: PatternSource,
    rule: str | RuleFunction | None,
    generations: int,
    watch: Callable[[Moment], object] | None = None,
) -> Run:
    """Step `pattern` `generations` times, and call `watch` with each generation from 0."""
    require_generations(generations)
    pattern = load_pattern(pattern, rule)
    running, endless = _start(pattern, rule, generations)
    history: list[Tally] = []
    with task("Running", generations + 1) as advance:
        for moment, tallies in _batches(endless, running, generations, in_batches=watch is None):
            for tally in tallies:
                history.append(tally)
                to_go = generations + 1 - len(history)
                require_affordable(tally["population"], to_go, running.transition)
            if watch:
                watch(moment)
            advance(len(tallies))
    last = replace(_as_pattern(moment, running), generation=pattern.generation + generations)
    return Run(history, last)


def _start(
    pattern: Pattern, rule: str | RuleFunction | None, generations: int
) -> tuple[Rule, Iterator[Moment]]:
    """Return the rule that applies, and its moments. An unsized row is sized for `generations`."""
    engine = Life(rule=None if rule is None else rule_string(rule)).suited_to(pattern)
    engine = engine.on_row(pattern, generations) if isinstance(engine, Elementary) else engine
    in_force = engine.rule_for(pattern)
    assert in_force, "the engine was chosen for its rule"
    return in_force, engine.moments(pattern)


def _batches(
    endless: Iterator[Moment], rule: Rule, generations: int, *, in_batches: bool
) -> Iterator[tuple[Moment, list[Tally]]]:
    """Yield moments from generation 0 to the last, each with the tallies since the previous."""
    moment = next(endless)
    yield moment, [_tally(moment)]
    if not (in_batches and isinstance(moment, FlatMoment) and can_multistep(rule)):
        yield from ((later, [_tally(later)]) for later in islice(endless, generations))
        return
    live, done = moment.alive, 0
    while done < generations:
        live, sizes = multistep(live, rule, done, generations)
        done += len(sizes)
        yield FlatMoment(live), [Tally(population=n, width=w, height=h) for n, w, h in sizes]


def _tally(moment: Moment) -> Tally:
    box = moment.box
    tally = Tally(population=moment.population, width=box.width, height=box.height)
    if isinstance(moment, Volume):
        tally["depth"] = moment.depth
    return tally


def _as_pattern(moment: Moment, rule: Rule) -> Pattern:
    box, planes = moment.box, moment.planes
    return Pattern(
        moment.cells - np.array([box.top, box.left]),
        size=(box.width, box.height),
        position=(box.left, box.top),
        rule=str(rule),
        states=moment.states if rule.transition.states > 2 else None,
        planes=None if planes is None else planes - planes[:1],
    )
