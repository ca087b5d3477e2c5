"""Lay out housing: flats gather on the automaton's live cells, and rise where those persist."""

from dataclasses import replace

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.pattern import Pattern
from voxelife.engines.rules.rule import parse_rule
from voxelife.housing.layout.audit import audit_scheme, note_missed_defaults
from voxelife.housing.layout.automaton import live_floors, place_seed, rank_density
from voxelife.housing.layout.builder import Builder, LayoutTargets, Values
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.pinning import Pins
from voxelife.housing.layout.spine import spine_for
from voxelife.housing.layout.trials import Trial, best_of, trim_scheme
from voxelife.housing.site.coordinates import Point
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.scheme import Scheme


def lay_out_housing(
    context: LayoutContext, live: Mask, terracing: float, pins: Pins | None
) -> Scheme:
    """Return the best scheme found for the automaton's `live` cells."""
    brief, grid, board = context.brief, context.grid, context.board
    heat = rank_density(live.sum(axis=0), grid.buildable, 1.5)
    heat = board.flatten(heat + context.frontage.attraction(brief.shops > 0))
    pull = board.flatten(_pull(live, grid.buildable))
    area, cover = context.target_area, context.max_covered

    def attempt(trial: Trial) -> Scheme:
        pressure, aim = trial.pressure, area * trial.boost
        weights = _profile(live, terracing * (1 - pressure), 0.9 * cover / aim)
        land = aim * weights.max() * trial.spine.uniform(1.1, 1.45)
        high = weights[brief.low_floors(grid) :]
        linked, is_tall = 0.8 * area * high.max(initial=0), len(high) > 2
        service = pins.draw(trial.spine) if pins else None
        start = service.spine if service else None
        spine = spine_for(context, heat, land, linked, trial.spine, is_tall, start)
        noisy_pull = pull * (1 - 0.7 * pressure) + trial.rooms.normal(0, 0.1, pull.shape)
        anywhere = ~service.air if service else np.ones(pull.shape, bool)
        targets = LayoutTargets(
            noisy_pull, anywhere, weights, area, brief.shared_aim, trial.boost, service=service
        )
        uses, flats = Builder(context, spine, targets).build()
        scheme = Scheme(context.plot, grid, context.units, uses, flats, live=live)
        scheme = replace(scheme, pins=tuple(pins.flats) if pins else ())
        return audit_scheme(trim_scheme(scheme), brief)

    scheme = best_of(context, attempt, lambda scheme: _merit(scheme, live))
    note_missed_defaults(scheme, brief)
    return scheme


def live_cells(
    pattern: Pattern, rule_text: str, grid: SiteGrid, at: Point | None, floors: int
) -> Mask:
    """Run the automaton, and return its live cells as `[floor, row, column]`."""
    rule = parse_rule(rule_text).transition
    if rule.space != "square":
        raise InputError(f"housing needs a rule for a square grid, not {rule.text}")
    return live_floors(place_seed(pattern, grid, at), rule, grid.buildable, floors)


def _pull(live: Mask, buildable: Mask) -> Values:
    """Return how much each cell attracts rooms, from the live cells on its floor and above."""
    ahead = [live[floor:].sum(axis=0) + 0.01 * live.sum(axis=0) for floor in range(len(live))]
    return np.asarray(live + 0.8 * np.array([rank_density(plan, buildable, 1.2) for plan in ahead]))


def _profile(live: Mask, terracing: float, most: float) -> Values:
    """Return each floor's share of the area: less higher up, and more where more cells live."""
    population = live.sum(axis=(1, 2))
    swell = np.clip(population / population.mean(), 0.6, 1.4) ** 0.3
    shares = np.linspace(1, 1 - terracing, len(live)) * swell
    for _ in live:
        shares = np.minimum(shares / shares.sum(), most)
    return np.asarray(shares / shares.sum())


def _merit(scheme: Scheme, live: Mask) -> float:
    """Score a scheme: first by height, then by its flats on live cells and its overhangs."""
    floors, enclosed = len(scheme.uses), scheme.enclosed
    overhanging = (enclosed[1:] & ~enclosed[:-1]).sum() / enclosed.sum()
    return floors + float(live[:floors][scheme.flats > 0].mean() + overhanging)
