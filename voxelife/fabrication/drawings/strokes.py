"""Turns loose segments into few, long strokes. Lengths are millimetres on paper."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from voxelife.geometry.cad.joining import walk_chains
from voxelife_exporters.model.drawing import Line

TOLERANCE = 0.02  # how far simplifying may move a line
NEAR = 0.2  # lines that run closer than this would print as one
PARALLEL = np.cos(np.radians(25))
GAP, ROUND_GAP = 0.45, 1.8  # the widest that is closed, and that between free ends on a round form
SMALLEST = GAP, 1.5, 3.0  # of a stroke with no, one and two ends that meet no other line
SMOOTHING = 8  # passes
CROWD = 32  # pieces of line in a square of side NEAR; more would add no ink

Strings = NDArray[np.object_]  # of shapely's LineString


def strokes(drawn: Sequence[Line], groups: Sequence[Line], is_round: bool) -> list[list[Line]]:
    """Return the strokes for each group of segments, of shape (n, 2, 2). The heaviest is first.

    What runs along a line that is already `drawn`, or along a heavier or longer one, is left out.
    """
    inked, specks, found = _strings(drawn), _strings([]), []
    for segments in groups:
        chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(segments)))
        lines = _chained(_without_doubles(np.concatenate([chains, specks]), inked), GAP)
        if is_round:  # a shallow contour comes and goes from facet to facet
            parts = _strings(lines)
            parts = parts[shapely.length(parts) > GAP]
            lines = _chained(_points(parts), ROUND_GAP, _are_free(parts, inked).ravel())
            lines = list(map(_smoothed, lines))
        plain = shapely.simplify(_strings(lines), TOLERANCE, preserve_topology=False)
        free_ends = np.where(shapely.is_closed(plain), 1, _are_free(plain, inked).sum(axis=1))
        left, bottom, right, top = shapely.bounds(plain).T
        is_kept = np.hypot(right - left, top - bottom) >= np.take(SMALLEST, free_ends)
        found.append(_points(plain[is_kept]))
        # A speck may still be part of a lighter line.
        inked, specks = np.concatenate([inked, plain[is_kept]]), plain[~is_kept]
    return found


def _points(lines: Strings) -> list[Line]:
    return list(map(shapely.get_coordinates, lines))


def _smoothed(line: Line) -> Line:
    """Return `line` without the kinks of facets. Its ends stay, and no point moves far."""
    along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    places = np.linspace(0, along[-1], int(along[-1] / NEAR) + 2)
    points = np.column_stack([np.interp(places, along, axis) for axis in line.T])
    smooth = points.copy()
    for _ in range(SMOOTHING):
        smooth[1:-1] += np.diff(smooth, 2, axis=0) / 4
    moves = np.hypot(*(smooth - points).T)[:, None]
    return np.asarray(points + (smooth - points) / np.maximum(1, moves / (NEAR / 2)))


def _strings(lines: Sequence[Line]) -> Strings:
    if not lines:
        return np.empty(0, object)
    owners = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    return np.asarray(shapely.linestrings(np.concatenate(lines), indices=owners))


def _without_doubles(lines: Strings, inked: Strings) -> list[Line]:
    """Return `lines`, less the parts that run along an `inked` line or a longer one."""
    ranked = np.concatenate([inked, lines[np.argsort(-shapely.length(lines), kind="stable")]])
    ranked = shapely.simplify(ranked, TOLERANCE / 4, preserve_topology=False)
    ranked[shapely.length(ranked) == 0] = None
    even = shapely.segmentize(ranked, NEAR)
    points, owner = shapely.get_coordinates(even, return_index=True)
    steps = np.diff(points, axis=0)
    pieces = np.flatnonzero(np.diff(owner) == 0)
    pieces = pieces[_ranks_in_squares(points[pieces]) < CROWD]  # or pairs would grow as a square
    ways = steps[pieces] / np.maximum(np.hypot(*steps[pieces].T), 1e-12)[:, None]
    middles = points[pieces] + steps[pieces] / 2
    first, second = KDTree(middles).query_pairs(NEAR, output_type="ndarray").T  # first < second
    is_double = np.abs((ways[first] * ways[second]).sum(axis=1)) > PARALLEL
    # A line that only goes on where another ends is no double.
    apart = np.abs(((middles[second] - middles[first]) * ways[first]).sum(axis=1))
    is_double &= apart <= np.hypot(*steps[pieces[first]].T) / 2 + 1e-9
    is_kept = np.zeros(len(points) + 1, np.int8)
    is_kept[np.delete(pieces, second[is_double]) + 1] = 1
    runs = np.flatnonzero(np.diff(is_kept)).reshape(-1, 2)
    return [points[start : stop + 1] for start, stop in runs[owner[runs[:, 0]] >= len(inked)]]


def _ranks_in_squares(points: Line) -> NDArray[np.intp]:
    """Return how many earlier points lie in the same square of side `NEAR` as each point."""
    x, y = np.floor(points / NEAR).astype(np.int64).T
    order = np.argsort(squares := (x << 32) + y, kind="stable")
    ranks = np.empty(len(points), np.intp)
    ranks[order] = np.arange(len(points)) - np.searchsorted(squares[order], squares[order])
    return ranks


def _chained(
    lines: list[Line], widest: float, among: NDArray[np.bool_] | None = None
) -> list[Line]:
    """Join lines end to end, the closest and straightest first. Line n has ends 2n and 2n + 1.

    If `among` is given, only those ends are joined across more than `GAP`.
    """
    if not lines:
        return []
    ends = np.array([(line[0], line[-1]) for line in lines]).reshape(-1, 2)
    ways = ends - np.array([(line[:5][-1], line[-5:][0]) for line in lines]).reshape(-1, 2)
    ways /= np.maximum(np.hypot(*ways.T), 1e-12)[:, None]
    pairs = KDTree(ends).query_pairs(widest, output_type="ndarray")
    spans = ends[pairs[:, 1]] - ends[pairs[:, 0]]
    gaps, outs, backs = np.hypot(*spans.T), ways[pairs[:, 0]], ways[pairs[:, 1]]
    bends = 1 + (outs * backs).sum(axis=1)  # 0 if straight on, 2 if back
    overlaps = np.maximum(0, (spans * (backs - outs)).sum(axis=1))
    costs = gaps + bends * widest / 2 + 2 * overlaps
    if among is not None:
        costs[~among[pairs].all(axis=1) & (gaps > GAP)] = np.inf
    order = np.lexsort((*pairs.T, costs))
    partner: dict[int, int] = {}
    for one, other in pairs[order[((costs < widest) | (gaps < TOLERANCE))[order]]].tolist():
        if one not in partner and other not in partner:
            partner[one], partner[other] = other, one
    starts = sorted(range(len(ends)), key=partner.__contains__)  # free ends, and then loops
    chains = walk_chains(lines, partner, starts)
    return [np.concatenate([*parts, parts[0][: int(is_loop)]]) for parts, is_loop in chains]


def _are_free(lines: Strings, inked: Strings) -> NDArray[np.bool_]:
    """Return whether each end of each line meets no other line, with shape (n, 2)."""
    ends = shapely.get_point(lines[:, None], [0, -1]).ravel()
    met, _ = shapely.STRtree(np.concatenate([lines, inked])).query(ends, "dwithin", 1.25 * NEAR)
    return np.asarray(np.bincount(met, minlength=len(ends)) < 2).reshape(-1, 2)  # one is its own
