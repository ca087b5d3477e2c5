"""Try layouts until a few meet the brief, or it is clear that none will."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxelife.core.errors import InputError
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.site.daylight import dark_windows
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Numbers
from voxelife_exporters.runtime.progress import track

FULL_EFFORT_AREA = 1000  # cells of floor area; a larger scheme gets fewer attempts
FEWEST_ATTEMPTS = 6
FINALISTS = 6
MOST_BOOST = 1.4
ROUNDS, NEAR_MISS = 4, 0.04  # a search that comes this near goes on for all the rounds, not two
ADVICE = {
    "shared_share": "widen engine.shared",
    "shop_share": "lower engine.shops, or make more of site.sides a street or a front",
    "core_area": "lower engine.core_area",
    "broken_cores": "leave a way to a street in site.sides",
}


class UnmetBrief(InputError):
    """No layout met every limit. `checks` are those of the one that came nearest."""

    def __init__(self, message: str, nearest: Scheme | None = None) -> None:
        super().__init__(message)
        self.checks = nearest.checks if nearest else ()


class Trial(NamedTuple):
    """How to make one layout."""

    spine: np.random.Generator
    rooms: np.random.Generator
    pressure: float  # from 0, for the freest form, to 1, for the densest
    boost: float = 1  # it starts as a layout of this many times the area, and stops at the target


def best_of(
    context: LayoutContext,
    attempt: Callable[[Trial], Scheme],
    merit: Callable[[Scheme], float],
) -> Scheme:
    """Return the passing scheme with the highest `merit`."""
    brief, scale = context.brief, min(FULL_EFFORT_AREA / context.target_area, 1)
    attempts = min(brief.attempts, max(round(brief.attempts * scale), FEWEST_ATTEMPTS))
    passed: list[Scheme] = []
    failed: list[tuple[Scheme, int, Trial]] = []  # the nearest so far, and how it was made

    def try_one(number: int, trial: Trial) -> Scheme:
        scheme = attempt(trial)
        if any(check.miss for check in scheme.checks):
            failed[:] = [min([*failed, (scheme, number, trial)], key=lambda x: _shortfall(x[0]))]
        else:
            passed.append(scheme)
        return scheme

    def stream(*numbers: int) -> np.random.Generator:
        return np.random.default_rng([context.random_seed, *numbers])

    pressure, pressures = 0.0, []
    for number in track(range(attempts), "Laying out flats", attempts):
        random = stream(number)
        pressures.append(pressure)
        if _is_sparse(try_one(number, Trial(random, random, pressure))):
            pressure = min(pressure + 0.05 / scale, 1)
        if len(passed) >= FINALISTS * scale or (passed and number >= attempts / 3):
            break
    if passed:
        return max(passed, key=merit)
    if _capacity(context) < brief.floor_area_ratio * (1 - brief.tolerance):
        raise _refusal(context, failed[0][0], None)

    # A denser brief starts with fuller floors, which carry more, so it can succeed here.
    # In turn: the nearest layout with new rooms, a first try made a little denser, and a new one.
    for number in track(
        range(attempts, ROUNDS * attempts), "Searching further", attempts * (ROUNDS - 1)
    ):
        rooms, (scheme, nearest, trial) = stream(number, 1), failed[0]
        if number >= 2 * attempts and sum(_shortfall(scheme)) > NEAR_MISS:
            raise _refusal(context, scheme, number)
        if number % 3 == 0:
            try_one(nearest, trial._replace(spine=stream(nearest), rooms=rooms))
        elif number % 3 == 1:
            random = stream(first := number // 3 % attempts)
            try_one(first, Trial(random, random, pressures[first], rooms.uniform(1.02, 1.1)))
        else:
            pressure, boost = rooms.random() ** 0.3, rooms.uniform(1, MOST_BOOST)
            try_one(number, Trial(stream(number), rooms, pressure, boost))
        if passed:
            return passed[0]
    raise _refusal(context, failed[0][0], ROUNDS * attempts)


def _capacity(context: LayoutContext) -> float:
    """Return the floor area ratio of completely full floors, which no layout can exceed."""
    return context.max_covered * context.floors * context.grid.cell**2 / context.grid.site_area


def _refusal(context: LayoutContext, nearest: Scheme, tries: int | None) -> UnmetBrief:
    """Explain a failed search. `tries` is None if the site is certainly too small."""
    missed, advice = faults(nearest, "reached"), _advice(context, nearest)
    if tries is None:
        return UnmetBrief(
            "the brief cannot be met: even solid floors give a floor area ratio of only "
            f"{_capacity(context):.3g}, and in the nearest layout {missed}; {advice}",
            nearest,
        )
    return UnmetBrief(
        f"none of {tries:,} layouts met the brief; in the nearest, {missed}; the site may still "
        "allow it, so try another random_seed or more engine.attempts"
        + (f"; or else {advice}" if advice else ""),
        nearest,
    )


def _advice(context: LayoutContext, scheme: Scheme) -> str:
    """Return the changes to the brief that would help `scheme` most."""
    missed = {check.key for check in scheme.checks if check.miss}
    advice = [_density_advice(context)] * _is_sparse(scheme)
    advice += [text for key, text in ADVICE.items() if key in missed]
    if context.floors > context.brief.low_floors(scheme.grid) == len(scheme.uses):
        advice.append("floors above engine.two_ways_above need two cores that a corridor links")
    return "; ".join(advice)


def faults(scheme: "Scheme | UnmetBrief", verb: str) -> str:
    """Describe each limit that a scheme, or the nearest of a search, fails, with its value."""
    failed = (check for check in scheme.checks if check.miss)
    return "; ".join(f"{c.name} {verb} {c.figure} (limit: {c.limit})" for c in failed)


def trim_scheme(scheme: Scheme) -> Scheme:
    """Remove empty floors from the top, and number the flats in reading order."""
    floors = max(int(scheme.enclosed.any(axis=(1, 2)).sum()), 1)
    return replace(scheme, uses=scheme.uses[:floors], flats=renumber(scheme.flats[:floors]))


def renumber(numbers: Numbers) -> Numbers:
    """Renumber groups of cells from 1, by floor, row and column."""
    values, first = np.unique(numbers[numbers > 0], return_index=True)
    renumbered = np.zeros(numbers.max() + 1, np.int32)
    renumbered[values[np.argsort(first)]] = np.arange(1, len(values) + 1)
    return renumbered[numbers]


def _is_sparse(scheme: Scheme) -> bool:
    ratio = scheme.checks[0]
    return bool(ratio.miss) and (ratio.value or 0) < (ratio.least or 0)


def _density_advice(context: LayoutContext) -> str:
    """Return advice on the keys that limit the density."""
    higher = "site.height_limit" if context.floors < context.brief.layers else "engine.layers"
    is_full = context.max_covered == context.grid.buildable.sum()
    wider = "a smaller site.setback" if is_full else "more engine.coverage"
    advice = f"lower engine.floor_area_ratio, or allow more floors ({higher}) or {wider}"
    is_dark = bool(dark_windows(context.plot, context.grid, 1).any())
    return advice + "; neighbours take some windows' daylight (site.obstruction_angle)" * is_dark


def _shortfall(scheme: Scheme) -> tuple[float, float]:
    """Rank a failed scheme. Density is last, so that a refusal gives the best valid density."""
    ratio, *others = scheme.checks
    return sum(min(check.miss, 1) for check in others), ratio.miss
