"""Lays one curved panel flat, with as little strain as it can.

The map from the flat wall to the sheet is a polynomial. It is fitted so that short lines in every
direction are as long on the sheet as on the surface, at the middle of the plate's thickness.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely
from numpy.polynomial.chebyshev import chebder, chebvander
from numpy.typing import NDArray

from voxelife.forms.screen.wall import FlatWall
from voxelife.geometry.placement.transform import Points

DEGREES = 7, 13  # the higher one is slower, and is for a wall that is stretched unevenly
SMOOTH = 3  # the degree of the strain that is reported
UNEVEN, MOST_RIPPLE = 0.3, 0.002  # of squared stretch, and of strain; past both, the higher is used
ROUNDS, SETTLED = 12, 1e-5
NEWTON_STEPS = 3  # each doubles the correct digits, from a start that is already near
DAMPING = 1e-7  # it fixes the rotation, and the terms that an odd outline leaves free


@dataclass(frozen=True, eq=False)
class Development:
    """A map from the flat wall to the sheet. It never mirrors, so the front stays the front."""

    middle: Points
    half: Points  # of the panel's bounding box
    degree: int
    weights: Points  # for each term, x and y
    strain: float = 0  # the greatest change of a length, as a share of it
    stretch: tuple[float, float] = (1, 1)  # the least and greatest factor from wall to sheet
    corner: Points | float = 0  # it is subtracted, so that the panel starts at 0, 0

    @classmethod
    def of(cls, outline: shapely.Polygon, wall: FlatWall) -> Self:
        low, high = np.reshape(outline.bounds, (2, 2))
        half = (high - low) / 2
        for degree in DEGREES:
            points, areas = _samples(outline, 2 * degree)
            sides = wall.sides(points)
            metric = sides.mT @ sides
            # These take two unit vectors at right angles on the surface to the flat wall.
            frames = np.linalg.inv(np.linalg.cholesky(metric))
            weights = np.zeros((len(_powers(degree)), 2))
            weights[[degree, 0]] = half[:, None] * np.linalg.cholesky(metric.mean(axis=0))
            start = cls(low + half, half, degree, weights)
            slopes = start._slopes(points)
            weights = _fitted(frames @ slopes, areas, weights)
            smooth = start._terms(points)[:, _powers(degree).sum(axis=1) <= SMOOTH]
            strain, ripple = _strain_and_ripple(frames @ slopes @ weights, smooth, areas)
            if np.ptp(metric, axis=0).max() < UNEVEN or ripple < max(MOST_RIPPLE, 1.5 * strain):
                break
        (xx, xy), (yx, yy) = np.tensordot(areas, slopes @ weights, 1)
        angle = np.arctan2(xy - yx, xx + yy)  # turn it back, so that it is upright on average
        weights = weights @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        factors = np.linalg.svd(slopes @ weights, compute_uv=False)
        stretch = float(factors.min()), float(factors.max())
        done = replace(start, weights=weights, strain=strain, stretch=stretch)
        return replace(done, corner=np.array(done.laid(outline).bounds[:2]))

    def laid(self, shapes: Any) -> Any:
        """Return shapely geometry of the flat wall as it lies on the sheet."""
        if np.ptp(self.stretch) > SETTLED:  # straight lines may become curves
            shapes = shapely.segmentize(shapes, self.half.max() / 16)
        return shapely.transform(shapes, self._mapped)

    def unlaid(self, shapes: Any, outline: shapely.Polygon) -> Any:
        """Undo `laid`, by Newton's method, for geometry on the panel with this `outline`."""
        if np.ptp(self.stretch) > SETTLED:
            shapes = shapely.segmentize(shapes, self.half.max() * self.stretch[0] / 16)
        known = _samples(outline, 2 * self.degree)[0]
        tree = shapely.STRtree(np.asarray(shapely.points(self._mapped(known))))

        def back(targets: Points) -> Points:
            points = known[tree.nearest(shapely.points(targets))]
            for _ in range(NEWTON_STEPS):
                misses = (targets - self._mapped(points))[:, None]
                points = points + (misses @ np.linalg.inv(self.jacobians(points)))[:, 0]
            return np.asarray(points)

        return shapely.transform(shapes, back)

    def jacobians(self, points: Points) -> Points:
        """Return where unit steps across and up lead on the sheet, as rows of (points, 2, 2)."""
        return self._slopes(points) @ self.weights

    def _mapped(self, points: Points) -> Points:
        return self._terms(points) @ self.weights - self.corner

    def _terms(self, points: Points) -> Points:
        x, y = chebvander(((points - self.middle) / self.half).T, self.degree)
        i, j = _powers(self.degree).T
        return np.asarray(x[:, i] * y[:, j])

    def _slopes(self, points: Points) -> Points:
        """Return each term's slope along x and y, with shape (points, 2, terms)."""
        values = chebvander(((points - self.middle) / self.half).T, self.degree)
        slopes = values[..., :-1] @ chebder(np.eye(self.degree + 1))
        (x, y), (dx, dy) = values, slopes / self.half[:, None, None]
        i, j = _powers(self.degree).T
        return np.stack([dx[:, i] * y[:, j], x[:, i] * dy[:, j]], axis=1)


def _powers(degree: int) -> NDArray[np.intp]:
    """Return the degree in x and in y of each term but the constant."""
    return np.argwhere(np.tri(degree + 1)[::-1])[1:]


def _samples(outline: shapely.Polygon, count: int) -> tuple[Points, Points]:
    """Return points in the panel and on its edge, and the share of its area that each has."""
    low, high = np.reshape(outline.bounds, (2, 2))
    steps = (np.mgrid[:count, :count].reshape(2, -1).T + 0.5) / count
    inner = low + steps * (high - low)
    inner = inner[shapely.contains_xy(outline, *inner.T)]
    along = np.linspace(0, 1, 4 * count, endpoint=False)
    edge = shapely.line_interpolate_point(outline.boundary, along, normalized=True)
    areas = np.repeat([1, 0.1], [len(inner), len(edge)])
    return np.vstack([inner, shapely.get_coordinates(edge)]), areas / areas.sum()


def _strain_and_ripple(maps: Points, terms: Points, areas: Points) -> tuple[float, float]:
    """Return the greatest strain of these 2 × 2 maps after smoothing, and the most that it removed.

    Ripples come from the facets of a mesh or from too low a degree, and not from curvature.
    """
    strains = (maps @ maps.mT - np.eye(2)).reshape(-1, 4) / 2
    terms, shares = np.column_stack([np.ones(len(terms)), terms]), np.sqrt(areas)[:, None]
    smooth = terms @ np.linalg.lstsq(terms * shares, strains * shares)[0]
    greatest = np.abs(np.linalg.eigvalsh(smooth.reshape(-1, 2, 2))).max()
    return float(greatest), float(np.abs(strains - smooth).max())


def _fitted(slopes: Points, areas: Points, weights: Points) -> Points:
    """Return the weights with the least squared strain, by the Gauss-Newton method."""
    across, up, root = slopes[:, 0], slopes[:, 1], np.sqrt(0.5)
    shares = np.tile(np.sqrt(areas), 3)

    def change(terms: Points, vectors: Points) -> Points:
        return np.hstack([terms * vectors[:, :1], terms * vectors[:, 1:]])

    for _ in range(ROUNDS):
        a, b = across @ weights, up @ weights
        strains = np.r_[((a * a).sum(1) - 1) / 2, ((b * b).sum(1) - 1) / 2, root * (a * b).sum(1)]
        shear = root * (change(across, b) + change(up, a))
        matrix = np.vstack([change(across, a), change(up, b), shear]) * shares[:, None]
        normal = matrix.T @ matrix
        normal += DAMPING * np.diag(normal).mean() * np.eye(len(normal))
        step = np.linalg.solve(normal, matrix.T @ (strains * shares))
        weights = weights - step.reshape(2, -1).T
        if np.linalg.norm(matrix @ step) < SETTLED:
            break
    return weights
