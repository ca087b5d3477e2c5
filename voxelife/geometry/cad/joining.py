"""Join separate lines and arcs where they meet end to end."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

import numpy as np

from voxelife.geometry.cad.drawn import Points, size_of
from voxelife_exporters.model.drawing import is_closed

GAP = 1e-6  # ends nearer than this share of the drawing's size are one point
HAIRLINE = 1e-3  # a gap narrower than this share of the drawing's size is closed


def join_curves(pieces: list[Points]) -> list[Points]:
    """Join pieces into curves, except where three ends meet. Closed curves close exactly."""
    pieces = [_close_if_near(piece) for piece in map(_without_repeats, pieces) if len(piece) > 1]
    loose, closed = list(filterfalse(is_closed, pieces)), list(filter(is_closed, pieces))
    # Drawings often hold a line twice, which would make its ends look like branches.
    loose = list({min(p.tobytes(), p[::-1].tobytes()): p for p in loose}.values())
    if not loose:
        return closed
    ends = np.concatenate([piece[[0, -1]] for piece in loose])
    # A stray line far from the rest must not widen the reach.
    typical = float(np.median([size_of(piece) for piece in loose[:: len(loose) // 1000 + 1]]))
    reach = min(GAP * size_of(ends), 10 * HAIRLINE * typical)
    return closed + [_close_if_near(chain) for chain in _chains(loose, reach)]


def join_across_hairlines(curves: list[Points]) -> list[Points]:
    """Join the open curves whose ends miss each other by a hairline, without splitting any."""
    loose, closed = list(filterfalse(is_closed, curves)), list(filter(is_closed, curves))
    if len(loose) < 2:
        return curves
    return closed + _chains(loose, HAIRLINE * float(np.median(list(map(size_of, loose)))))


def _chains(pieces: list[Points], reach: float) -> list[Points]:
    """Join open pieces into chains. Piece n has the ends 2n and 2n + 1."""
    from scipy.spatial import KDTree

    ends = np.concatenate([piece[[0, -1]] for piece in pieces])
    gaps, near = KDTree(ends).query(ends, k=3, distance_upper_bound=reach)
    in_pairs = np.flatnonzero(np.isfinite(gaps).sum(axis=1) == 2)
    partner = {int(end): int(np.asarray(near)[end, :2].sum() - end) for end in in_pairs}
    free = sorted((end for end in range(len(ends)) if end not in partner), key=lambda end: end % 2)
    chains = []
    for parts, is_loop in walk_chains(pieces, partner, [*free, *range(0, len(ends), 2)]):
        chain = np.concatenate([parts[0], *(part[1:] for part in parts[1:])])
        chain[-1] = chain[0 if is_loop else -1]
        chains.append(chain)
    return chains


def walk_chains(
    pieces: list[Points], partner: dict[int, int], starts: Iterable[int]
) -> Iterator[tuple[list[Points], bool]]:
    """Yield the pieces of each chain in order, and whether it closes.

    Piece n has the ends 2n and 2n + 1. `partner` gives the end to which each is joined.
    """
    used = set()
    for start in starts:
        parts: list[Points] = []
        end: int | None = start
        while end is not None and end // 2 not in used:
            used.add(end // 2)
            parts.append(pieces[end // 2][:: -1 if end % 2 else 1])
            end = partner.get(end ^ 1)
        if parts:
            yield parts, end == start


def _without_repeats(curve: Points) -> Points:
    if len(curve) < 2:
        return curve
    return curve[np.r_[True, np.abs(np.diff(curve, axis=0)).max(axis=1) > 1e-9 * size_of(curve)]]


def _close_if_near(curve: Points) -> Points:
    meets = np.abs(curve[0] - curve[-1]).max() <= GAP * size_of(curve)
    return np.concatenate([curve[:-1], curve[:1]]) if meets else curve
