"""Check a finished scheme against every limit, using only its cells."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from voxelife.core.notes import note
from voxelife.core.wording import figure
from voxelife.housing.layout.brief import LOOSEST, HousingBrief
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.site.daylight import Distances, cells_across, dark_windows, open_air
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.scheme import Check, Scheme
from voxelife.housing.site.stacking import stacked_share
from voxelife.housing.site.uses import IN_PLAN, SIDES, Numbers, Use, Uses, beside

DEEPEST = 8  # cells; more than any limit allows


def audit_scheme(scheme: Scheme, brief: HousingBrief, *more: Check) -> Scheme:
    """Return `scheme` with its checks filled in."""
    scheme = replace(scheme, facing=0)  # so that a window too near a wall fails its own check
    grid, units, doors = scheme.grid, scheme.units, scheme.doors.values()
    cell = grid.cell**2 / grid.site_area
    area = int(scheme.enclosed.sum())
    ratio, slack = brief.floor_area_ratio, brief.tolerance * brief.floor_area_ratio
    sizes = np.bincount(scheme.flats.ravel())[1:]
    sizes = sizes[sizes > 0]
    floors = brief.floors(scheme.plot, grid)
    height = scheme.plot.height_limit or float(grid.level(floors))
    roof = float(grid.level(len(scheme.uses)))
    walks = [max((grid.cell * d.steps for d in doors if d.ways == n), default=None) for n in (1, 2)]
    covered = cell * float(scheme.uses.any(axis=0).sum())
    shared = int(scheme.common.sum()) / max(int(scheme.common.sum() + sizes.sum()), 1)
    depth, view = _daylight(scheme, brief)
    homes = scheme.flats if scheme.slots is None else scheme.slots
    stacked = stacked_share(homes, scheme.uses, scheme.pinned)
    cores = np.bincount(ndimage.label(scheme.uses == Use.CORE, IN_PLAN)[0].ravel())[1:]
    core = float(cores.min() if len(cores) else 0) * grid.cell**2
    mixed = np.unique(scheme.flats[(scheme.flats > 0) & ~scheme.pinned], return_counts=True)[1]
    miss = max(abs((mixed == s).sum() / max(len(mixed), 1) - p) for s, p in brief.shares.items())
    leeway = max(brief.mix_tolerance, 1 / max(len(mixed), 1))
    word = "slots" if scheme.is_framed else "flats"
    checks = (
        Check("floor_area_ratio", "floor area ratio", area * cell, ratio - slack, ratio + slack),
        Check("coverage", "coverage", covered, None, brief.coverage, "%"),
        Check("shared_share", "shared floor area", shared, *brief.shared, "%"),
        Check("flats", "flats", len(sizes), 1, None),
        Check("mix_error", "miss in the mix of flats", float(miss), None, leeway, "%"),
        Check("roof_height", "height", roof, None, height, units),
        Check("daylight", "daylight depth", depth, None, brief.daylight, "cells"),
        Check("facing", "window to facing wall", view, brief.facing, None, units),
        Check("stacked", f"simple {word} that stack", stacked, brief.stacked, None, "%"),
        Check("cantilever", "cantilever", overhang(scheme), None, brief.cantilever, "cells"),
        Check("dead_end", "walk to a stair from a dead end", walks[0], None, brief.dead_end, units),
        Check("escape", "walk to the nearer of two stairs", walks[1], None, brief.escape, units),
        Check("cut_off", "flats cut off from a core", len(sizes) - len(doors), None, 0),
        _one_way(scheme, brief),
        Check("core_area", "smallest core", core, brief.core_area, None, f"{units}²"),
        Check("broken_cores", "cores that miss the street", _broken_cores(scheme, brief), None, 0),
        *_shops(scheme, brief),
        *_lost_pins(scheme),
    )
    return replace(scheme, checks=(*checks, *more), facing=brief.facing or 0)


def note_missed_defaults(scheme: Scheme, brief: HousingBrief) -> None:
    """Note the default limits on windows, cores and stacking that a looser `brief` let it miss."""
    usual = brief.replace(**dict.fromkeys(LOOSEST)).in_units(scheme.units)
    if usual == brief:
        return
    checks = {check.key: check for check in audit_scheme(scheme, usual).checks}
    built = next(check for check in scheme.checks if check.key == "facing")  # with its own windows
    for key, check in (
        ("facing", built._replace(least=usual.facing)),
        ("stacked", checks["stacked"]),
        ("two_ways_above", checks["one_way"]),
        ("core_area", checks["core_area"]),
    ):
        if check.miss:
            note(f"the scheme misses the default of engine.{key}; {check}")


def buried(uses: Uses) -> Mask:
    """Return the cells of a frame that have no daylight: all except its edge and its top floor.

    Open cells count as roofed, since a move can bring a dwelling or a gangway over any of them.
    """
    inner = np.all([uses, *(beside(uses, side) for side in SIDES)], axis=0)
    inner[-1] = False
    return np.asarray(inner)


def _lit_walls(scheme: Scheme, brief: HousingBrief) -> Mask:
    """Return the windows that give daylight, as `[side, floor, row, column]`."""
    air = _lit_air(scheme, cells_across(brief.court, scheme.grid))
    is_dark = np.array([beside(~air, side) for side in SIDES])
    is_dark |= dark_windows(scheme.plot, scheme.grid, len(air))
    return np.asarray(scheme.windows & ~is_dark)


def _lit_air(scheme: Scheme, court: int) -> Mask:
    """Return the cells under the sky that connect to the site's edge, or lie in a wide court.

    In a commons' frame, a covered cell also counts if it is open at the side.
    """
    air = np.array([open_air(floor, court) for floor in scheme.enclosed])
    under = np.logical_or.accumulate(scheme.enclosed[::-1])[::-1]
    return air & ~(buried(scheme.uses) if scheme.is_framed else under)


def _rooms(scheme: Scheme) -> Numbers:
    """Label the cells: one label per flat, and one each for circulation, shared rooms and shops."""
    rooms = scheme.flats.copy()
    rooms[np.isin(scheme.uses, (Use.CORRIDOR, Use.CORE))] = -1
    rooms[scheme.uses == Use.SHARED] = -2
    rooms[scheme.uses == Use.SHOP] = -3
    return rooms


def _daylight(scheme: Scheme, brief: HousingBrief) -> tuple[float, float | None]:
    """Return the flats' greatest depth from a window, and the shortest view from one.

    A wall with a view shorter than `brief.facing` is blank, unless a cell has no better window.
    """
    flats, deepest, view = scheme.flats, np.inf, None
    seen: Distances = np.where(_lit_walls(scheme, brief), scheme.views, -1)
    is_same = [beside(flats, side) == flats for side in SIDES]
    for depth in range(1, DEEPEST):
        best = seen.max(axis=0)[flats > 0]
        if (best >= 0).all():
            deepest = min(deepest, depth)
        if depth == brief.daylight:
            glazed = scheme.views[scheme.windows & (flats > 0)]
            glazed = glazed[glazed >= (brief.facing or 0) * (1 - 1e-6)]
            shortest = float(np.append(best[best >= 0], glazed).min(initial=np.inf))
            view = shortest if np.isfinite(shortest) else None
        if depth >= max(deepest, brief.daylight):
            break
        for n, side in enumerate(SIDES):
            seen[n] = np.where(is_same[n], beside(seen[n], side), seen[n])
    return deepest, view


def overhang(scheme: Scheme) -> float:
    """Return the longest distance within a room from a cell to an unbroken column of cells.

    A frame ties rooms together and carries them, so there any cell on another is a support.
    """
    enclosed, rooms = scheme.enclosed, _rooms(scheme)
    held = np.logical_and.accumulate(enclosed)
    if scheme.is_framed:
        held[1:], rooms = enclosed[1:] & enclosed[:-1], enclosed.astype(np.int32)
    for reach in range(DEEPEST):
        if held[enclosed].all():
            return reach
        held |= np.any([beside(held, s) & (beside(rooms, s) == rooms) for s in SIDES], axis=0)
    return np.inf


def _broken_cores(scheme: Scheme, brief: HousingBrief) -> int:
    """Count the cores that have a gap below them, or no way to a street."""
    cores = scheme.uses == Use.CORE
    context = LayoutContext(brief, scheme.plot, scheme.grid, scheme.units)
    broken = (cores[1:] & ~cores[:-1]).any(axis=0)
    broken |= context.shut_in_cores(scheme.uses[0])
    return int(ndimage.label(broken)[1])


def _one_way(scheme: Scheme, brief: HousingBrief) -> Check:
    low = brief.low_floors(scheme.grid)
    if not (ways := [door.ways for door in scheme.doors.values() if door.cell[0] >= low]):
        return Check("one_way", "high flats with one way out", None, None, 0)
    height = f"{figure(brief.two_ways_above or 0)} {scheme.units}"
    return Check("one_way", f"flats above {height} with one way out", ways.count(1), None, 0)


def _lost_pins(scheme: Scheme) -> tuple[Check, ...]:
    if not (pins := [pin for pin in scheme.pins if not pin.fault]):
        return ()
    lost = len(pins) - len(scheme.pin_names)
    return (Check("lost_pins", "pinned dwellings that were changed", lost, None, 0),)


def _shops(scheme: Scheme, brief: HousingBrief) -> tuple[Check, ...]:
    shops, count = ndimage.label(scheme.uses[0] == Use.SHOP)
    if not (brief.shops or count):
        return ()
    share = np.count_nonzero(shops) / max(int(scheme.enclosed[0].sum()), 1)
    hidden = count - len(np.unique(shops[scheme.shop_fronts.any(axis=0)]))
    return (
        Check("shop_share", "shops on the ground floor", float(share), brief.shops, None, "%"),
        Check("hidden_shops", "shops that face no street", hidden, None, 0),
    )
