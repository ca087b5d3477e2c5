"""Pairs the sites of each plan of a loft with those of the next, by optimal transport."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from voxelife.engines.mask import row_step

Sites = NDArray[np.int64]  # y, x along the last axis
Points = NDArray[np.complex128]  # x + iy, in cells
Numbers = NDArray[np.float64]

MOST_BLOCKS = 700  # a larger plan is paired in blocks of sites
ITERATIONS = 40  # of Sinkhorn's algorithm, at each blur
LEAST_SHARE = 0.15  # of the smaller of its two pieces; a thinner branch is left out
BRACE_DEPTH = 4  # a brace starts this far inside a plan, if the plan is thick enough
NUDGE = 0.5 + 1e-6  # rounding errors must not decide which way a half is rounded


@dataclass(frozen=True)
class Plane:
    """The square or hexagonal lattice of a layer."""

    is_hexagonal: bool

    @cached_property
    def around(self) -> NDArray[np.bool_]:
        """Which of the 3×3 sites around one are at most a step from it."""
        return self.steps(np.moveaxis(np.mgrid[-1:2, -1:2], 0, 2)) <= 1

    @property
    def _down(self) -> complex:
        return row_step("hexagonal" if self.is_hexagonal else "square")

    def points(self, sites: NDArray[Any]) -> Points:
        return np.asarray(sites[..., 1] + self._down * sites[..., 0])

    def nearest(self, points: Points) -> Sites:
        rows = np.floor(points.imag / self._down.imag + NUDGE)
        columns = np.floor(points.real - self._down.real * rows + NUDGE)
        return np.stack([rows, columns], axis=-1).astype(np.int64)

    def axes(self, sites: Sites) -> Sites:
        """Return coordinates of which a step changes each by at most 1."""
        return np.concatenate([sites, np.diff(sites)], axis=-1) if self.is_hexagonal else sites

    def steps(self, moves: Sites) -> Sites:
        """Return how many steps each move takes."""
        return np.asarray(np.maximum.reduce([*np.moveaxis(abs(self.axes(moves)), -1, 0)]))


class SiteGroups(NamedTuple):
    """Groups of sites that are near each other, each within one piece."""

    points: Points
    shares: Numbers  # of the plan's area
    pieces: NDArray[np.int64]
    side: float


@dataclass(frozen=True, eq=False)
class Plan:
    """The sites of one plan, in a box with an empty border that all the plans share."""

    cells: NDArray[np.bool_]
    plane: Plane

    @cached_property
    def sites(self) -> Sites:
        return np.argwhere(self.cells)

    @cached_property
    def points(self) -> Points:
        return self.plane.points(self.sites)

    @cached_property
    def pieces(self) -> NDArray[np.int64]:
        """The connected component of each y, x, counted from 0."""
        return np.asarray(ndimage.label(self.cells, self.plane.around)[0] - 1, np.int64)

    @property
    def is_simple(self) -> bool:
        """Whether it is one piece with no hole."""
        return self.pieces.max() == 0 and ndimage.label(~self.cells)[1] == 1

    @cached_property
    def depth(self) -> Numbers:
        """The distance from each y, x to the nearest site outside the plan."""
        rim = np.argwhere(ndimage.binary_dilation(self.cells, self.plane.around) & ~self.cells)
        depth = np.zeros(self.cells.shape)
        depth[self.cells] = KDTree(_xy(self.plane.points(rim))).query(_xy(self.points))[0]
        return depth

    @cached_property
    def blocks(self) -> SiteGroups:
        side = int(np.ceil(np.sqrt(len(self.sites) / MOST_BLOCKS)))
        keys = np.column_stack([self.pieces[self.cells], self.sites // side])
        keys, block, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        middles = np.column_stack([np.bincount(block, axis) / counts for axis in self.sites.T])
        return SiteGroups(self.plane.points(middles), counts / counts.sum(), keys[:, 0], side)

    @cached_property
    def _trees(self) -> tuple[KDTree, KDTree]:
        return KDTree(_xy(self.points)), KDTree(self.plane.axes(self.sites))

    def nearest(self, points: Points) -> Sites:
        """Return the plan's nearest site to each point."""
        return np.asarray(self.sites[self._trees[0].query(_xy(points + 1e-5 + 3e-5j))[1]])

    def fewest_steps_from(self, sites: Sites) -> Sites:
        """Return the plan's site that is the fewest steps from each of `sites`."""
        return np.asarray(self.sites[self._trees[1].query(self.plane.axes(sites), p=np.inf)[1]])


class Lines(NamedTuple):
    """Pairs of sites, in a lower and an upper plan."""

    starts: Sites
    ends: Sites


def least_rise(lower: Plan, upper: Plan) -> int:
    """Return the fewest layers in which every site of each plan can reach the other plan."""
    moves = (b.fewest_steps_from(a.sites) - a.sites for a, b in ((lower, upper), (upper, lower)))
    return max(1, *(int(lower.plane.steps(move).max()) for move in moves))


def paired(plans: Sequence[Plan], rises: Sequence[int]) -> list[Lines]:
    """Return the lines from each plan to the next. None has more steps than its rise."""
    spans = [_lines(*two, rise) for two, rise in zip(pairwise(plans), rises, strict=True)]
    return _braced(plans, spans, rises)


def _lines(lower: Plan, upper: Plan, rise: int) -> Lines:
    """Return a line up from each site of `lower`, and a line down from each site of `upper`."""
    a, b = lower.blocks, upper.blocks
    shift = complex(np.dot(b.points, b.shares) - np.dot(a.points, a.shares))
    blur = max(a.side, b.side) ** 2
    flow, price_a, price_b = _transport(a, b, shift, blur)
    branches = np.zeros((a.pieces.max() + 1, b.pieces.max() + 1))
    np.add.at(branches, (a.pieces[:, None], b.pieces), flow)
    smaller = np.minimum(branches.sum(axis=1, keepdims=True), branches.sum(axis=0))
    is_kept = branches >= LEAST_SHARE * smaller
    is_kept |= (branches == branches.max(axis=0)) | (branches.max(axis=1) == branches.T).T
    ups = _partners(lower, b, shift, price_b, is_kept, blur)
    downs = _partners(upper, a, -shift, price_a, is_kept.T, blur)
    return Lines(
        np.concatenate([lower.sites, _within_reach(upper.sites, downs, lower, rise)]),
        np.concatenate([_within_reach(lower.sites, ups, upper, rise), upper.sites]),
    )


def _transport(a: SiteGroups, b: SiteGroups, shift: complex, blur: float) -> tuple[Numbers, ...]:
    """Return the flow between blocks with the least squared distance, and the two potentials.

    This is Sinkhorn's algorithm, with a blur that halves until it is `blur`. Unlike an exact
    assignment, it has only one solution, which is smooth and has the symmetry of the plans.
    """
    costs = abs(a.points[:, None] + shift - b.points) ** 2
    price_a, price_b = np.zeros(len(a.points)), np.zeros(len(b.points))
    halvings = int(np.log2(max(costs.max() / blur, 1)))
    for width in blur * 2.0 ** np.arange(halvings, -1, -1):
        kernel = np.exp(((price_a[:, None] + price_b - costs) / width).clip(-200))
        v = b.shares
        for _ in range(ITERATIONS):
            u = a.shares / (kernel @ v)
            v = b.shares / (u @ kernel)
        price_a += width * np.log(u / a.shares)
        price_b += width * np.log(v / b.shares)
    return u[:, None] * kernel * v, price_a, price_b


def _partners(
    plan: Plan,
    other: SiteGroups,
    shift: complex,
    prices: Numbers,
    is_kept: NDArray[Any],
    blur: float,
) -> Points:
    """Return where the transport takes each site of `plan`, along the branches that are kept."""
    partners, pieces = [], plan.pieces[plan.cells]
    for start in range(0, len(pieces), 2000):
        part = slice(start, start + 2000)
        scores = prices - abs(plan.points[part, None] + shift - other.points) ** 2
        scores = np.where(is_kept[pieces[part]][:, other.pieces], scores / blur, -np.inf).round(6)
        best = scores.argmax(axis=1)
        weights = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-50)) * other.shares
        weights *= other.pieces == other.pieces[best, None]
        partners.append(weights @ other.points / weights.sum(axis=1))
    return np.concatenate(partners)


def _within_reach(sites: Sites, partners: Points, other: Plan, rise: int) -> Sites:
    """Return the sites of `other` at `partners`, or nearer ones where those are too far."""
    plane, ends = other.plane, other.nearest(partners)
    closest = other.fewest_steps_from(sites)
    for share in np.linspace(0.1, 1, 10):
        far = plane.steps(ends - sites) > rise
        ends[far] = other.nearest((1 - share) * partners[far] + share * plane.points(closest[far]))
    return ends


def _braced(plans: Sequence[Plan], spans: list[Lines], rises: Sequence[int]) -> list[Lines]:
    """Add crossing lines between the nearest parts that no line joins, where the rise allows."""
    parts = DisjointSet(
        (n, k) for n, plan in enumerate(plans) for k in range(plan.pieces.max() + 1)
    )
    for n, (starts, ends) in enumerate(spans):
        joined = plans[n].pieces[tuple(starts.T)], plans[n + 1].pieces[tuple(ends.T)]
        for low, high in np.unique(np.column_stack(joined), axis=0).tolist():
            parts.merge((n, low), (n + 1, high))
    if parts.n_subsets == 1:
        return spans
    braces = sorted(
        (slope, n, start, end)
        for n, rise in enumerate(rises)
        for slope, start, end in _braces(plans[n], plans[n + 1], rise)
    )
    names, wanted = {piece: parts[piece] for piece in parts}, set()
    for _, n, start, end in braces:
        low, high = names[n, plans[n].pieces[start]], names[n + 1, plans[n + 1].pieces[end]]
        if parts.merge(low, high):
            wanted |= {(n, low, high), (n, high, low)}
        if (n, low, high) in wanted:
            wanted.remove((n, low, high))
            spans[n] = Lines(np.vstack([spans[n].starts, start]), np.vstack([spans[n].ends, end]))
    return spans


def _braces(lower: Plan, upper: Plan, rise: int) -> list[tuple[float, Any, Any]]:
    """Return the slope, start and end of a line for each two pieces that can reach each other."""
    plane, braces = lower.plane, []
    for piece in range(upper.pieces.max() + 1):
        target = Plan(upper.pieces == piece, plane)
        ends = target.fewest_steps_from(lower.sites)
        steps, pieces = plane.steps(ends - lower.sites), lower.pieces[lower.cells]
        for source in np.unique(pieces[steps <= rise]):
            own = np.flatnonzero(pieces == source)
            best = own[steps[own].argmin()]
            start, end = _deep_line(lower, lower.sites[own], upper, target.sites)
            if plane.steps(end - start) > rise:
                start, end = lower.sites[best], ends[best]
            braces.append((steps[best] / rise, tuple(start.tolist()), tuple(end.tolist())))
    return braces


def _deep_line(lower: Plan, starts: Sites, upper: Plan, ends: Sites) -> tuple[Sites, Sites]:
    """Return the shortest line from one of `starts` to one of `ends`, well inside both plans."""
    starts, ends = (
        sites[(depth := plan.depth[tuple(sites.T)]) >= min(0.9 * depth.max(), BRACE_DEPTH)]
        for plan, sites in ((lower, starts), (upper, ends))
    )
    a, b = lower.plane.points(starts), lower.plane.points(ends)
    lengths, nearest = KDTree(_xy(b)).query(_xy(a))
    best = (lengths + 0.01 * abs(a - a.mean())).round(6).argmin()  # of equals, the middle one
    return starts[best], ends[np.take(nearest, best)]


def _xy(points: Points) -> Numbers:
    return np.column_stack([points.real, points.imag])
