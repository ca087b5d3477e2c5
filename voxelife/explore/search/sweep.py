"""The exhaustive search. Ranges of Life-like rules run in a compiled loop, a thousand at a time."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.stack import Box
from voxelife.engines.life import Life
from voxelife.engines.mask import stencil
from voxelife.explore.batch.choices import RuleRange
from voxelife.explore.search.boards import PaddedBoard, pad_and_flatten
from voxelife.explore.search.profiles import QUICK, Profiles
from voxelife.explore.search.screening import Screener
from voxelife.explore.search.trials import Floats, Picks, Trials
from voxelife.pipeline.build import growth_of
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.search_options import MAX_BUDGET
from voxelife_exporters.runtime.progress import task

RULE = "engine.rule"
STILL = "B/S012345678"  # a rule under which any seed survives and is cheap to grow
CONTACTS = {
    "pieces": "corner",
    "pieces_by_edge": "edge",
    "pieces_by_face": "face",
    "largest_share": "face",
}
CYCLES = ("period", "repeats_from")
SWEPT = (*QUICK, *CONTACTS, *CYCLES)
MOST_SITES = 20_000_000  # in all generations; past it, the sparse engine is no slower
LAYERS_AT_ONCE = 64_000
DIES = "the seed dies at once: nothing is alive in generation 1"


@dataclass(frozen=True, eq=False)
class SweepBoard:
    """A seed on its board."""

    seed: NDArray[np.uint8]
    board: PaddedBoard
    shown: NDArray[np.int64]  # the generation of each layer


def try_all(screener: Screener, names: tuple[str, ...], threads: int) -> Trials:
    """Try every candidate. The compiled loop measures only the metrics in `SWEPT`."""
    space = screener.space
    require_within(space.size, MAX_BUDGET, "combinations", "vary less, or search with a budget")
    picks, rules = space.everything(), space.choices.get(RULE)
    with task("Trying every design", space.size) as advance:
        if not isinstance(rules, RuleRange) or rules.bits(len(rules) - 1) & 1 or len(rules) < 256:
            return screener.trials(picks, names, advance)
        at = list(space.choices).index(RULE)
        names = tuple(name for name in names if name in SWEPT)
        families = np.moveaxis(picks.reshape(*space.counts, -1), at, -2)
        bits = np.array([rules.bits(index) for index in range(len(rules))])
        parts = []
        for family in families.reshape(-1, len(rules), len(space.counts)):
            recipe, start = space.recipe(family[0]), None
            with suppress(InputError):  # the workers will report it for each candidate
                start = sweep_board_of(recipe) if isinstance(recipe, Recipe) else None
            if start is None:
                parts.append(screener.trials(family, names, advance))
                continue
            shares = min(len(rules), -(-len(rules) * len(start.shown) // LAYERS_AT_ONCE))
            batches = (np.array_split(whole, shares) for whole in (family, bits))
            pool = ThreadPoolExecutor(threads)
            try:
                for part in pool.map(partial(sweep_rules, start, names), *batches):
                    parts.append(part)
                    advance(len(part))
            finally:
                pool.shutdown(cancel_futures=True)
        return Trials.joined(parts)


def sweep_rules(
    start: SweepBoard, names: tuple[str, ...], picks: Picks, rules: NDArray[np.int64]
) -> Trials:
    from voxelife.explore.search.kernels import survey

    kinds = sorted({CONTACTS[name] for name in names if name in CONTACTS})
    board, with_cycles = start.board, any(name in CYCLES for name in names)
    steps = [_steps(kind, board.row, len(start.seed)) for kind in kinds]
    contacts = np.array(steps, np.int64).reshape(-1, 4, 2)
    found, pieces, lives = survey(
        start.seed, board.allowed, board.rim, board.row, start.shown, rules, contacts, with_cycles
    )
    counts, areas, carried, hashes = found.swapaxes(0, 1)
    profiles = Profiles(counts, areas, carried)
    metrics = profiles.metrics()
    cycles = dict(zip(CYCLES, _cycles(hashes, start.shown), strict=True)) if with_cycles else {}
    for name in names:
        if name in CYCLES:
            metrics[name] = np.where(metrics["alive"], cycles[name], np.nan)
        elif name in CONTACTS:
            number, largest = pieces[:, kinds.index(CONTACTS[name])].T
            metrics[name] = largest / metrics["cells"] if name == "largest_share" else 1.0 * number
    metrics = {name: np.where(lives, values, np.nan) for name, values in metrics.items()}
    return Trials(picks, metrics, profiles.appearance(), np.array([DIES, ""], object)[1 * lives])


def sweep_board_of(recipe: Recipe) -> SweepBoard | None:
    """Return the recipe's seed and board, or None if the compiled loop cannot run its engine."""
    if not isinstance(given := recipe.engine, Life) or given.edits or given.uses_chance:
        return None
    if given.has_solids or any(band.rule for band in given.bands) or recipe.form.is_plate:
        return None
    resolved = growth_of(recipe.with_keys({RULE: STILL})).recipe
    if resolved.placement.board:  # it confines growth, and may steer it
        return None
    engine, pattern = resolved.engine, resolved.seed.load(recipe.random_seed)
    assert isinstance(engine, Life)
    shown, board = np.array(engine.layer_generations()), engine.rule_for(pattern).board
    cells = next(engine.replace(mask=None).moments(pattern)).cells
    box = board.box if board.is_finite else _reach(cells, int(shown[-1]))
    if box.width * box.height * max(len(shown), int(shown[-1])) > MOST_SITES:
        return None
    corner, shape = np.array([box.top, box.left]), (box.height, box.width)
    seed, allowed = np.zeros(shape, bool), np.ones(shape, bool)
    if engine.mask:
        sites = np.argwhere(allowed) + corner
        allowed = stencil(engine.mask, cells, "square")(sites).reshape(shape)
    seed[tuple((cells - corner).T)] = True
    padded = PaddedBoard.of(allowed, wrap=board.wrap)
    return SweepBoard(pad_and_flatten(seed & allowed), padded, shown)


def _reach(cells: NDArray[np.int64], generations: int) -> Box:
    top, left = (cells.min(axis=0) - generations).tolist()
    height, width = (np.ptp(cells, axis=0) + 1 + 2 * generations).tolist()
    return Box(top, left, height, width)


def _steps(contact: str, row: int, layer: int) -> list[tuple[int, int]]:
    """Return each offset to a later adjacent row (0 for none), and 1 if diagonals connect."""
    near, far = {"face": (0, 0), "edge": (1, 0), "corner": (1, 1)}[contact]
    return [(row, near), (layer, near), (near * (layer - row), far), (near * (layer + row), far)]


def _cycles(hashes: NDArray[np.int64], shown: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Return each stack's period and the layer from which it repeats; NaN if it does not."""
    downward, generations, height = hashes[:, ::-1], shown[::-1], len(shown)
    is_steady = (np.diff(shown) == 1).all()
    periods, spans = np.full(len(hashes), np.nan), np.zeros(len(hashes))
    for period in range(1, height):
        # A new period must exceed the known span minus the known period. Otherwise the two share a
        # factor, and their spans end at the same layer (the Fine and Wilf theorem).
        is_open = (downward[:, period] == downward[:, 0]) & ~(period + periods <= spans)
        rows = np.flatnonzero(is_open)
        same = downward[rows, period:] == downward[rows, :-period]
        span = period + np.logical_and.accumulate(same, axis=1).sum(axis=1)
        is_proof = span >= period + (1 if is_steady else period)
        is_longest = is_proof & (generations[span - 1] != generations[0]) & (span > spans[rows])
        periods[rows[is_longest]], spans[rows[is_longest]] = period, span[is_longest]
    return periods, np.where(spans, height - spans, np.nan)
