"""Sweeps plans into a region of sites, which branches and merges on its way from one to the next.

Each site of a plan is paired with a site of the next. A cubic curve runs between the two, and
carries a disc that fits in the plan at each end. The region is the union of these discs.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.engines.pairing import Lines, Plan, Plane, Points, Sites, paired
from voxelife.engines.symmetries import first_copies
from voxelife_exporters.runtime.progress import track

Flags = NDArray[np.bool_]

THICKEST = 4  # the largest radius of a curve's disc, in cells
FAN_SLOPE = 0.75  # cells for each layer, at which the outermost curves meet a wide end
MOST_FAN = 2.6  # times their mean slope; from 3 on, they would first lean inward
WIDER = 1.2  # an end that is this much wider than the next plan gets a fan


def swept(plans: Sequence[Plan], layers: Sequence[int]) -> Flags:
    """Return the `[z, y, x]` sites of the region that has these plans at these layers."""
    plane, rises = plans[0].plane, np.diff(layers).tolist()
    spans = paired(plans, rises)
    slopes, room = _slopes(plans, spans, rises), _room(plans)
    copies = first_copies([room[None], *(plan.cells[None] for plan in plans)], plane.is_hexagonal)
    region = np.zeros((layers[-1] + 1, *room.shape), bool)
    region[list(layers)] = [plan.cells for plan in plans]
    for n, (low, high) in enumerate(pairwise(layers)):
        between = _layers(plans[n : n + 2], spans[n], slopes[n : n + 2], high - low, room)
        for z, cells in enumerate(track(between, "Lofting", high - low - 1), low + 1):
            flagged = np.zeros(cells.size, bool)
            flagged[copies[cells]] = True  # ties were broken one way, so add the other ways
            region[z] = flagged[copies] & ndimage.binary_dilation(region[z - 1], plane.around)
        for z in range(high - 1, low, -1):
            region[z] &= ndimage.binary_dilation(region[z + 1], plane.around)
    return region


def _room(plans: Sequence[Plan]) -> Flags:
    """Return the smallest rectangle, or hexagon, that holds the plans. It has their symmetry."""
    axes = plans[0].plane.axes(np.moveaxis(np.indices(plans[0].cells.shape), 0, 2))
    used = axes[np.any([plan.cells for plan in plans], axis=0)]
    return np.asarray(((axes >= used.min(axis=0)) & (axes <= used.max(axis=0))).all(axis=2))


def _slopes(plans: Sequence[Plan], spans: Sequence[Lines], rises: Sequence[int]) -> list[Points]:
    """Return the slope of the curves at each y, x of each plan, as x + iy for each layer."""
    above, below = [], []
    for (lower, upper), lines, rise in zip(pairwise(plans), spans, rises, strict=True):
        above.append(_mean_move(lower, lines, lines.starts) / rise)
        below.append(_mean_move(upper, lines, lines.ends) / rise)
    # A harmonic mean, as in monotone interpolation: no curve overshoots where it turns back.
    middles = [
        (a * abs(b) + b * abs(a)) / (abs(a) + abs(b)).clip(1e-9)
        for a, b in zip(above[1:], below, strict=False)
    ]
    return [_fan(plans[0], plans[1], above[0]), *middles, _fan(plans[-1], plans[-2], below[-1])]


def _fan(end: Plan, beside: Plan, slopes: Points) -> Points:
    """Return the slopes at the first or last plan: upright, or fanning out if it is the wider."""
    outward = (slopes - slopes[end.cells].mean()) * end.cells
    if end.points.std() <= WIDER * beside.points.std():
        return np.zeros_like(slopes)
    return np.asarray(outward * np.clip(FAN_SLOPE / max(abs(outward).max(), 1e-9), 1, MOST_FAN))


def _mean_move(plan: Plan, lines: Lines, at: Sites) -> Points:
    moves, counts = np.zeros(plan.cells.shape, complex), np.zeros(plan.cells.shape)
    np.add.at(moves, tuple(at.T), plan.plane.points(lines.ends - lines.starts))
    np.add.at(counts, tuple(at.T), 1)
    return np.asarray(moves / counts.clip(1))


def _layers(
    plans: Sequence[Plan], lines: Lines, slopes: Sequence[Points], rise: int, room: Flags
) -> Iterator[Flags]:
    """Yield the layers between two plans."""
    plane, starts, ends = plans[0].plane, tuple(lines.starts.T), tuple(lines.ends.T)
    start, move = plane.points(lines.starts), plane.points(lines.ends - lines.starts)
    first, last = plans[0].depth[starts].clip(max=THICKEST), plans[1].depth[ends].clip(max=THICKEST)
    leaving, arriving = slopes[0][starts] * rise - move, slopes[1][ends] * rise - move
    # A curve that would be steeper than a cell a layer somewhere is drawn toward a straight line.
    t = np.linspace(0, 1, 5)[:, None]
    steepest = abs(move + (1 - t) * (1 - 3 * t) * leaving + t * (3 * t - 2) * arriving).max(axis=0)
    bend = ((rise - abs(move)) / (steepest - abs(move)).clip(1e-9)).clip(0, 1)
    sites = lines.starts
    is_simple = all(plan.is_simple for plan in plans)  # then a hole is only a gap between curves
    for z in range(1, rise):
        u = z / rise
        wanted = start + u * move + bend * u * (1 - u) * ((1 - u) * leaving - u * arriving)
        sites = _stepped(plane, sites, wanted, lines.ends, rise - z, room)
        radii = np.zeros(room.shape)
        np.maximum.at(radii, tuple(sites.T), first + u * (last - first))
        cells = _discs(plane, radii) & room
        yield ndimage.binary_fill_holes(cells) if is_simple else cells


def _stepped(
    plane: Plane, sites: Sites, wanted: Points, ends: Sites, left: int, room: Flags
) -> Sites:
    """Step toward `wanted`, to sites in `room` that are within `left` steps of `ends`."""

    def is_wrong(new: Sites, ends: Sites) -> Flags:
        return (plane.steps(ends - new) > left) | ~room[new[..., 0], new[..., 1]]

    best = plane.nearest(wanted).clip(0, np.array(room.shape) - 1)
    wrong = np.flatnonzero((plane.steps(best - sites) > 1) | is_wrong(best, ends))
    choices = sites[wrong, None] + np.argwhere(plane.around) - 1
    misses = abs(plane.points(choices) - wanted[wrong, None]).round(6)
    misses[is_wrong(choices, ends[wrong, None])] = np.inf
    best[wrong] = choices[np.arange(len(wrong)), misses.argmin(axis=1)]
    return best


def _discs(plane: Plane, radii: NDArray[np.float64]) -> Flags:
    """Return the sites that are nearer to some site than its radius."""
    near = np.mgrid[-THICKEST : THICKEST + 1, -THICKEST : THICKEST + 1]
    distance = abs(plane.points(np.moveaxis(near, 0, 2))).round(6)
    cone: NDArray[Any] = -distance
    inside = ndimage.grey_dilation(
        radii, footprint=distance < THICKEST, structure=cone, mode="constant"
    )
    return np.asarray(inside > 1e-3)
