"""Build the pinned dwellings that keep the limits, and name the limit that any other breaks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from voxelife.core.notes import collecting_notes, note
from voxelife.core.wording import counted, figure
from voxelife.housing.layout.audit import DEEPEST
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.floor_grid import FOUR_SIDES
from voxelife.housing.layout.pinning import Pins
from voxelife.housing.layout.trials import UnmetBrief, faults
from voxelife.housing.site.pinned_flats import PinnedFlat, on_grid
from voxelife.housing.site.scheme import Scheme

RETRIES = 3  # searches with ever fewer pins, before one with none


def with_pins(context: LayoutContext, lay_out: Callable[[Pins | None], Scheme]) -> Scheme:
    """Return the scheme that `lay_out` makes around as many of the pins as the limits allow."""
    flats = list(on_grid(context.brief.pinned, context.plot, context.grid, context.units))
    broken, kept = {}, Pins([], context)
    for flat in flats:
        if fault := flat.fault or _conflict(flat, kept):
            broken[flat] = fault
            continue
        more = replace(kept, flats=[*kept.flats, flat])
        if fault := _unlit(more) or _over_coverage(more):
            broken[flat] = fault
        else:
            kept = more
    while kept.flats and (unserved := kept.service(0).unserved):
        broken |= {flat: _no_way_out(flat, kept) for flat in unserved}
        kept = replace(kept, flats=[flat for flat in kept.flats if flat not in broken])
    step, pins_are_cause = -(-len(kept.flats) // RETRIES), None
    while True:
        try:
            with collecting_notes() as notes:
                scheme = lay_out(kept if kept.flats else None)
            break
        except UnmetBrief as error:
            if not (kept.flats and (pins_are_cause := pins_are_cause or _is_met(lay_out))):
                raise
            why = f"with it, no layout met the brief; in the nearest, {faults(error, 'was')}"
            broken |= dict.fromkeys(_most_costly(kept, error)[:step], why)
            kept = replace(kept, flats=[flat for flat in kept.flats if flat not in broken])
    note(*notes)
    return replace(scheme, pins=tuple(x.refused(broken.get(x, "")) for x in flats))


def _is_met(lay_out: Callable[[Pins | None], Scheme]) -> bool:
    """Whether the brief can be met with no pins. If not, they are not to blame."""
    try:
        with collecting_notes():
            lay_out(None)
    except UnmetBrief:
        return False
    return True


def _conflict(flat: PinnedFlat, others: Pins) -> str:
    """Return why `flat` has no place among the floors, the `others` and the designer's cores."""
    context = others.context
    if flat.floor >= context.floors:
        key = "engine.layers" if context.floors == context.brief.layers else "site.height_limit"
        return f"it is on floor {flat.floor} ({key}: floors 0 to {context.floors - 1})"
    under = others.numbers[flat.floor, others.cells(flat)]
    if number := under.max():
        shared = counted(int((under == number).sum()), "cell")
        return f"it overlaps {others.flats[number - 1].name} by {shared}"
    for x, y in context.brief.cores:
        if (flat.cells == np.floor(context.grid.from_site([x, y])[::-1])).all(axis=1).any():
            return f"the core at {x:.10g}, {y:.10g} passes through it (engine.cores)"
    return ""


def _unlit(pins: Pins) -> str:
    """Return how the last of `pins` lacks daylight, or takes that of another."""
    context, brief, flat = pins.context, pins.context.brief, pins.flats[-1]
    *others, own = (int((~x.any(axis=1)).sum()) for x in pins.windows(context.board.mask([])))
    limits = (
        f"engine.daylight: {counted(brief.daylight, 'cell')} from a window; engine.facing: "
        f"{figure(brief.facing or 0)} {context.units} before it"
    )
    if own:
        lit, cells = context.lit(pins.solid[flat.floor]), pins.cells(flat)
        for depth in range(brief.daylight + 1, DEEPEST):
            if lit[FOUR_SIDES, pins.sights(cells, flat.floor, depth)].any(axis=1).all():
                return f"it is {depth} cells deep from a window that has daylight ({limits})"
        return f"it has {counted(own, 'cell')} with no daylight ({limits})"
    for other, dark in zip(pins.flats, others, strict=False):
        if dark:
            return f"it takes the daylight from {counted(dark, 'cell')} of {other.name} ({limits})"
    return ""


def _over_coverage(pins: Pins) -> str:
    context, cells = pins.context, pins.solid[0].sum()
    if cells <= context.max_covered:
        return ""
    share = cells * context.grid.cell**2 / context.grid.site_area
    return f"with it, the pins cover {share:.1%} (engine.coverage: {context.brief.coverage:.0%})"


def _no_way_out(flat: PinnedFlat, pins: Pins) -> str:
    context, brief = pins.context, pins.context.brief
    core = "one of engine.cores" if brief.cores else "a core with a way to a street"
    if pins.needs_two_ways(flat):
        height = f"{figure(brief.two_ways_above or 0)} {context.units}"
        return f"no corridor between two cores can reach it (engine.two_ways_above: {height})"
    return (
        f"no corridor from {core} can reach it without taking a pin's daylight "
        f"(engine.dead_end: {figure(brief.dead_end or 0)} {context.units})"
    )


def _most_costly(pins: Pins, error: UnmetBrief) -> list[PinnedFlat]:
    """Return the pins, with those first that are likeliest to have caused `error`.

    If shops are lacking, they are those on the street front. Or else they are the farthest from
    the others and the highest, which cost most to serve.
    """
    places = np.array([flat.cells.mean(axis=0) for flat in pins.flats])
    gaps = np.abs(places - np.median(places, axis=0)).sum(axis=1)
    gaps += [2 * flat.floor for flat in pins.flats]
    fronts = pins.context.frontage.shop_fronts.sum(axis=0)
    fronts *= any(check.key == "shop_share" and check.miss for check in error.checks)
    taken = np.array([fronts[*flat.cells.T].sum() * (flat.floor == 0) for flat in pins.flats])
    return [pins.flats[n] for n in np.lexsort((-gaps, -taken))]
