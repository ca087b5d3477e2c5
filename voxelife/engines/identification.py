"""Identify a pattern as a still life, oscillator or spaceship, by stepping it until it repeats."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.arguments import checks_types
from voxelife.engines.bands import DEFAULT_LAYERS
from voxelife.engines.patterns.apgcode import shortest_code
from voxelife.engines.rules.board import ENDLESS, Board
from voxelife.engines.rules.function import RuleFunction, rule_string
from voxelife.engines.rules.rule import Rule, parse_rule
from voxelife.engines.rules.transition import Transition
from voxelife.engines.running import Moment, PatternSource, load_pattern, moments, run_pattern
from voxelife.engines.stepping.step_limits import require_generations
from voxelife.engines.symmetries import lattice_symmetries
from voxelife_exporters.runtime.progress import track

Kind = Literal["still life", "oscillator", "spaceship", "dies", "unknown"]
Sites = NDArray[np.int64]

DEFAULT_GENERATIONS = 6000
DEFAULT_WORK = 20_000_000  # live cells, summed over generations; explosive rules use it up early
MAX_WORK = 2_000_000_000
MAX_CODED_AREA = 2_000_000  # bounding box area × period; larger objects get no apgcode
PREFIXES = {"still life": "xs", "oscillator": "xp", "spaceship": "xq"}


class Trend(NamedTuple):
    """From `generation` to the end of the run, the population grows by `gain` every `period`."""

    generation: int
    period: int
    gain: int


@dataclass(frozen=True)
class Identity:
    """What a pattern is, or what it settles into."""

    kind: Kind
    rule: str
    generation: int  # the first in which it is of this kind; if unknown, the last one run
    population: int  # in that generation
    period: int | None = None
    displacement: tuple[int, ...] | None = None  # in one period, as x, y and maybe z; y grows down
    apgcode: str | None = None
    trend: Trend | None = None  # only if the kind is unknown


@checks_types
def identify(
    pattern: PatternSource, rule: str | RuleFunction | None = None, generations: int | None = None
) -> Identity:
    """Step `pattern` until it repeats, for at most `generations` or else for a few seconds."""
    rule = None if rule is None else rule_string(rule)
    pattern = load_pattern(pattern, rule)
    limit = DEFAULT_GENERATIONS if generations is None else generations
    require_generations(limit)
    parsed = parse_rule(str(run_pattern(pattern, rule, 0).last.rule))
    if parsed.transition.space == "row":  # a row of unstated length needs room to move
        parsed = parse_rule(rule := str(run_pattern(pattern, rule, DEFAULT_LAYERS).last.rule))

    seen: dict[bytes, tuple[int, Sites]] = {}
    populations: list[int] = []
    cost = 1 if parsed.transition.kernel is None else 10  # of stepping a cell, relative to Life
    work = (DEFAULT_WORK if generations is None else MAX_WORK) // cost
    # Only 1D rules store a live background as cells, so only their empty board can come alive.
    can_revive = parsed.transition.space == "row" and parsed.transition.fills_space
    steps = track(islice(moments(pattern, rule), limit + 1), "Watching", limit + 1)
    for generation, moment in enumerate(steps):
        if moment.population == 0 and not can_revive:
            return Identity("dies", str(parsed), generation, 0)
        digest, corner = _fingerprint(moment, parsed, generation)
        if digest in seen:
            first, start = seen[digest]
            period, shift = generation - first, _shortest_shift(corner - start, parsed.board)
            kind: Kind = "spaceship" if any(shift) else "oscillator" if period > 1 else "still life"
            code = _apgcode(kind, parsed, moments(pattern, rule), range(first, generation))
            return Identity(kind, str(parsed), first, populations[first], period, shift, code)
        seen[digest] = generation, corner
        populations.append(moment.population)
        if (work := work - moment.population) < 0:
            break
    trend = _trend(np.array(populations))
    return Identity("unknown", str(parsed), len(populations) - 1, populations[-1], trend=trend)


def _fingerprint(moment: Moment, rule: Rule, generation: int) -> tuple[bytes, Sites]:
    """Return a hash of the cells that ignores their translation, and their position."""
    cells, planes, states, board = moment.cells, moment.planes, moment.states, rule.board
    sites = cells if planes is None else np.column_stack([planes, cells])
    sides = [0] * (sites.shape[1] - 2) + [board.height, board.width]
    axes = list(zip(sites.T, sides, strict=True))
    corner = np.array([_start(places, side, board) for places, side in axes])
    offsets = sites - corner
    if board.wrap:
        offsets %= [side or ENDLESS for side in sides]
        order = np.lexsort(offsets.T)
        offsets, states = offsets[order], states[order]
    strobes = rule.transition.strobes and rule.transition.space != "row"
    seen = offsets.tobytes() + states.tobytes() + bytes([strobes and generation % 2])
    return hashlib.sha256(seen).digest(), corner


def _start(places: Sites, side: int, board: Board) -> int:
    """Return where the cells begin on one axis; 0 if edges make translation matter."""
    if len(places) == 0 or (side and (board.is_twisted or not board.wrap)):
        return 0
    if not side:
        return int(places.min())
    places = np.unique(places)  # on a wrapped axis, they begin after the widest gap
    return int(places[np.argmax(np.diff(places, prepend=places[-1] - side))])


def _shortest_shift(shift: Sites, board: Board) -> tuple[int, ...]:
    """Return `shift` as x, y and maybe z, taking the shorter way around a torus."""
    steps = zip(shift.tolist()[::-1], (board.width, board.height, 0), strict=False)
    return tuple((step + side // 2) % side - side // 2 if side else step for step, side in steps)


def _apgcode(kind: Kind, rule: Rule, run: Iterator[Moment], cycle: range) -> str | None:
    """Return the apgcode. Only flat, two-state objects on an unbounded board have one."""
    transition = rule.transition
    if transition.states > 2 or transition.space == "cubic" or rule.board.has_edges:
        return None
    phases = []
    for generation, moment in zip(cycle, islice(run, cycle.start, None), strict=False):
        if moment.box.width * moment.box.height * len(cycle) > MAX_CODED_AREA:
            return None
        if not (transition.strobes and generation % 2):
            phases.append(moment.cells)
    every = lattice_symmetries(transition.space == "hexagonal")
    turns = [turn for turn in every if _is_unchanged_by(turn, transition)]
    number = len(phases[0]) if kind == "still life" else len(cycle)
    return f"{PREFIXES[kind]}{number}_{shortest_code(p @ turn for p in phases for turn in turns)}"


def _is_unchanged_by(turn: Sites, transition: Transition) -> bool:
    """Whether the rule is symmetric under this rotation or reflection."""
    if transition.kernel is not None:
        offsets = np.argwhere(transition.kernel) - len(transition.kernel) // 2
        return np.array_equal(np.unique(offsets @ turn, axis=0), offsets)
    if transition.space == "hexagonal":
        return True
    y, x = ((np.argwhere(np.ones((3, 3))) - 1) @ turn + 1).T
    table = transition.table.reshape([2] * 9)  # an axis for each cell of the block
    return np.array_equal(table.transpose(3 * y + x), table)


def _trend(populations: NDArray[np.int64]) -> Trend | None:
    """Find the shortest period with a constant population gain over the last tenth or more."""
    count = len(populations)
    for period in range(1, min(count // 4, 5000)):
        tail = populations[-max(count // 10, 3 * period, 100) :]
        if np.ptp(tail[period:] - tail[:-period]) == 0:
            gains = populations[period:] - populations[:-period]
            start = np.flatnonzero(gains != gains[-1]).max(initial=-1) + 1
            return Trend(int(start), period, int(gains[-1]))
    return None
