"""Lay out a commons: dwellings in a frame, among gardens and social decks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy import ndimage

from voxelife.core.pattern import Pattern
from voxelife.housing.layout.audit import buried
from voxelife.housing.layout.automaton import place_seed, rank_density
from voxelife.housing.layout.builder import Builder, LayoutTargets, Values
from voxelife.housing.layout.commons_brief import Change, CommonsBrief
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.pinning import Pins, Service
from voxelife.housing.layout.spine import Spine, spine_for
from voxelife.housing.layout.trials import Trial, best_of, renumber
from voxelife.housing.layout.vacancies import (
    audit_commons,
    garden_distances,
    with_vacancies,
)
from voxelife.housing.site.coordinates import Point
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.regions import Places, groups_of
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.sun_senses import SiteSun
from voxelife.housing.site.uses import SIDES, Numbers, Use, Uses, beside, count_around, touching

SPREAD, STACKED_SPREAD = 3, 1.9  # the area of the frame over that of a mean floor
FULLEST = 1.4  # the area of all the stacks and corridors over that of a mean floor
SHORT_OF_GARDENS = 0.5  # past this pressure, as in deep shade, the stacks are given gardens

Layout = tuple[Uses, Numbers]


def lay_out_commons(
    brief: CommonsBrief, context: LayoutContext, pattern: Pattern, pins: Pins | None
) -> Scheme:
    """Return the best scheme found for a resolved `brief`, before any move."""
    plot, grid, board = context.plot, context.grid, context.board
    seed, floors = _first_floor(pattern, grid, brief.seed_at), context.floors
    heat = rank_density(seed != Use.OPEN, grid.buildable, 1.5)
    heat = board.flatten(heat + context.frontage.attraction(brief.shops > 0))
    area, cover = context.target_area, context.max_covered
    slotted, sun = area * (1 + brief.vacancy), SiteSun(plot, grid, floors)
    pinned = board.unflatten(pins.solid[0]) if pins else np.zeros_like(grid.buildable)

    def attempt(trial: Trial) -> Scheme:
        random, pressure = trial.rooms, trial.pressure
        spread = trial.boost * (STACKED_SPREAD if brief.stacked else SPREAD)
        land = min(cover, spread * area / floors) * trial.spine.uniform(0.7, 1.05)
        high = area / floors / 2 * (floors > brief.low_floors(grid))
        service, lean = pins.draw(trial.spine) if pins else None, bool(brief.stacked)
        start = service.spine if service else None
        if pins and trial.spine.random() < 0.5:
            high = 0  # the pins' own cores may leave no shared area for a link to the high floors
        spine = spine_for(context, heat, land, high, trial.spine, lean, start)
        shared = brief.shared_aim * area / slotted

        def fill(
            pull: Values,
            allowed: Mask,
            unlit: Mask,
            areas: Values,
            total: float,
            service: Service | None = None,
        ) -> Layout:
            pull = board.flatten(pull)
            pull = pull + random.normal(0, 0.1, pull.shape)
            allowed, unlit = board.flatten(allowed), board.flatten(unlit)
            targets = LayoutTargets(
                pull, allowed, areas, total, shared, buried=unlit, service=service
            )
            return Builder(context, spine, targets).build()

        held_open = board.unflatten(board.mask(spine.cells)) | pinned
        air = board.unflatten(service.air.max(axis=0)) if service else np.zeros_like(pinned)
        size = cover - (len(pins.flats) // 2 if pins else 0)  # pins may need gardens of their own
        frame = _frame(spine, held_open, air, size)
        stacks, homes = np.zeros_like(frame), [flat.cells for flat in pins.flats] if pins else []
        if brief.stacked:
            # Slots stack only where cells stay open. So a typical floor is laid out first, where
            # the seed leaves most room, and its slots are held open.
            room, typical = (seed == Use.OPEN)[None], FULLEST * trial.boost * slotted / floors
            _, slots = fill(
                room * 1.0 + pinned, frame[None], np.zeros_like(room), np.ones(1), typical
            )
            stacks = slots[0] > 0
            if pressure > SHORT_OF_GARDENS:
                homes += [cells for _, cells in groups_of(slots[0])]
            # The seed's gardens beside a stack are its balconies. Other fronts stay in view.
            free = frame | (touching(stacks) & (seed == Use.GARDEN) & grid.buildable)
            frame = _frame_around(stacks, held_open, free & ~air, size)
        types = _cell_types(brief, seed, frame, held_open, stacks, sun)
        if homes:
            reach = (brief.garden_distance or 0) / grid.cell
            _add_gardens(types, homes, grid.buildable & ~held_open, stacks, reach)
        away = garden_distances(types) * grid.cell
        allowed = (types == Use.OPEN) & (away <= (brief.garden_distance or 0))
        pull = _attraction(types) * max(1 - 4 * pressure, 0) + 2 * stacks
        weights = np.linspace(1, 0.7 + 0.3 * pressure, floors)
        uses, slots = fill(pull, allowed, buried(types), weights, slotted, service)
        slots = renumber(slots)
        full = Scheme(plot, grid, context.units, np.where(uses, uses, types), slots, slots=slots)
        full = replace(full, pins=tuple(pins.flats) if pins else ())
        return audit_commons(with_vacancies(full, brief, random), brief)

    def merit(scheme: Scheme) -> float:
        """Large cores take much of the floor area, so a scheme with less in common is better."""
        shared = scheme.common.sum() / scheme.enclosed.sum()
        return _merit(scheme) - 5 * float(shared) * (brief.core_cells(grid) > 1)

    return best_of(context, attempt, merit)


def next_floor(
    types: Uses, changes: Sequence[Change], hours: Callable[[str], Values] | None = None
) -> Uses:
    """Apply the first matching rule to each cell. Empty cells are not counted as neighbours.

    `hours` gives each sense of the sun. Without it, the rules that read one do not act.
    """
    after = types.copy()
    for change in reversed(changes):
        fits = types == Use[change.cell.upper()]
        if change.counting:
            count = count_around(types == Use[change.counting.upper()])
            fits &= (change.least <= count) & (count <= change.most)
        for name, (least, most) in change.conditions.items():
            fits &= (least <= hours(name)) & (hours(name) <= most) if hours else False
        after[fits] = Use[change.becomes.upper()]
    return after


def _sun_senses(sun: SiteSun, frame: Mask, stacks: Mask, floor: int) -> Callable[[str], Values]:
    """Return the hours of each sense on a floor. The frame is taken as solid."""
    edges = np.array([~beside(frame, side) for side in SIDES])
    fronts = np.array([stacks & ~beside(stacks, side) for side in SIDES])
    senses = {
        "sun": lambda: sun.on_walls(edges, floor),
        "shade": lambda: sun.shade_on(np.repeat(fronts[:, None], floor, axis=1), floor),
        "neighbour_shade": lambda: sun.shade_on_neighbours(floor),
    }
    return cache(lambda name: senses[name]())


def _cell_types(
    brief: CommonsBrief, seed: Uses, frame: Mask, held_open: Mask, stacks: Mask, sun: SiteSun
) -> Uses:
    """Run the automaton within `frame`, and return each floor's cell types.

    `stacks` are held open too, except against a rule that senses the shade which they cast.
    """
    types = [np.where(held_open | stacks, np.uint8(Use.OPEN), seed * frame)]
    shading = [rule for rule in brief.rules if rule.conditions.keys() - {"sun"}]
    for floor in range(1, sun.floors):
        hours = _sun_senses(sun, types[0] > 0, stacks if stacks.any() else frame, floor)
        after, cut = (next_floor(types[-1], rules, hours) for rules in (brief.rules, shading))
        types.append(np.where(held_open, types[0], np.where(stacks, cut, after)))
    return np.array(types)


def _add_gardens(types: Uses, homes: list[Places], free: Mask, stacks: Mask, reach: float) -> None:
    """Give each of `homes` a garden within `reach` cells on every floor, if the rules gave none.

    It takes a `free` cell: one of the frame if it can, and one of the `stacks` only if it must.
    """
    places, away = np.argwhere(free), garden_distances(types).max(axis=0)
    costs = (types[0][*places.T] == Use.EMPTY) + 2 * stacks[*places.T]
    for cells in homes if len(places) else ():
        if away[*cells.T].max() > reach:
            gaps = np.linalg.norm(places[:, None] - cells, axis=2).max(axis=1)
            row, column = places[(gaps + reach * (costs + 4 * (gaps > reach))).argmin()]
            types[:, row, column] = Use.GARDEN
            away = garden_distances(types).max(axis=0)


def _first_floor(pattern: Pattern, grid: SiteGrid, at: Point | None) -> Uses:
    """Map state 1 to garden and higher states to social. With two states, odd rows are social."""
    states = place_seed(pattern, grid, at)
    if pattern.states is None:
        states[1::2] *= 2
    return np.array([Use.OPEN, Use.GARDEN, Use.SOCIAL], np.uint8)[np.minimum(states, 2)]


def _frame(spine: Spine, held_open: Mask, air: Mask, cover: int) -> Mask:
    """Return up to `cover` cells of land around the spine, nearest first, but none of `air`."""
    board = spine.board
    away = np.asarray(ndimage.distance_transform_edt(~held_open))
    land = np.flatnonzero(
        (spine.served(spine.lines) & ~board.flatten(air)) | board.flatten(held_open)
    )
    nearest = land[np.argsort(board.flatten(away)[land], kind="stable")[:cover]]
    return board.unflatten(board.mask(nearest))


def _frame_around(stacks: Mask, spine: Mask, land: Mask, size: int) -> Mask:
    """Return up to `size` cells of `land` that hold both, and bury no window of `stacks`."""
    frame = np.pad(stacks | spine, 2)
    before_windows = np.pad(touching(stacks), 2) & ~frame
    away = np.asarray(ndimage.distance_transform_edt(~spine))
    free = np.argwhere(land & ~stacks & ~spine)
    room = size - frame.sum()
    for cell in free[np.argsort(away[*free.T], kind="stable")] + 2:
        around = cell + SIDES
        if room >= 1 and frame[*around.T].any():
            frame[*cell] = True
            near = [x for x in (cell, *around) if before_windows[*x] and frame[*x]]
            frame[*cell] = not any(frame[*(x + SIDES).T].all() for x in near)
            room -= frame[*cell]
    return frame[2:-2, 2:-2]


def _attraction(types: Uses) -> Values:
    """Return the share of garden and social cells around each cell, which attracts dwellings."""
    decks = np.isin(types, (Use.GARDEN, Use.SOCIAL)).astype(float)
    return np.asarray(ndimage.uniform_filter(decks, (1, 3, 3), mode="constant"))


def _merit(scheme: Scheme) -> float:
    """Score a scheme: first for having every type on every floor, then for varied floors."""
    kinds = Use.GARDEN, Use.OPEN, Use.SOCIAL, Use.FLAT
    rarest = min(int((scheme.uses == kind).sum(axis=(1, 2)).min()) for kind in kinds)
    decks = np.where(scheme.enclosed, np.uint8(Use.OPEN), scheme.uses)
    return min(rarest, 2) + float((decks[2:] != decks[:-2]).sum() / decks.size)
