"""Start a vessel's profile, and move and draw its points."""

from collections.abc import Sequence

import numpy as np

from voxelife.apps.studio.hand.lofts import SHAPE_KEYS
from voxelife.apps.studio.keys import without
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.wording import significant
from voxelife.engines.envelope import Envelope
from voxelife.engines.steering.options import LOFT_DENSITY, is_steered
from voxelife.geometry.placement.scale import triple
from voxelife.geometry.placement.transform import ROW_PITCH, Points, grid_to_xyz
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe

START = (0.2, 0), (0.34, 0.32), (0.18, 0.76), (0.25, 1)  # a new profile, as shares of its height
LAYERS, WALL = 56, 4  # a new vessel's height and wall, in cells
SMOOTHING = 0.012  # of the height: how far a profile may be from the curve that it was taken from
GAP = 0.03  # of the height, between two points


def profile_of(design: Design) -> Points | None:
    """Return the radii and heights of a round envelope, traced from its cells if need be."""
    envelope, placement = value_at(design.recipe, "engine.envelope"), design.recipe.placement
    if not isinstance(envelope, Envelope) or not value_at(placement, "at"):
        return None
    if envelope.profile:
        return np.array(envelope.profile)
    (width, _, height), stack = triple(placement.cell), design.stack
    layers = [np.argwhere(layer[None]) for layer in envelope.whole.cells if layer.any()]
    radii = np.sqrt(np.array([*map(len, layers)]) * ROW_PITCH[stack.lattice] / np.pi)
    plans = [grid_to_xyz(sites, stack)[:, :2] for sites in layers]
    middle = plans[int(radii.argmax())].mean(axis=0)
    if len(layers) < 2 or any(
        np.hypot(*(plan - middle).T).max() > radius + 1
        for plan, radius in zip(plans, radii, strict=True)
    ):
        return None
    heights = value_at(placement, "at")[2] + np.linspace(0, len(radii), len(radii)) * height
    return _thinned(np.column_stack([radii * width, heights]), float(np.ptp(heights)))


def with_new_profile(recipe: Recipe, design: Design) -> Recipe:
    """Return `recipe` as a vessel of the height of `design`, in place of its shape."""
    height = significant(np.ptp(design.model.bounds(), axis=0).max(), 2)
    cell = significant(height / LAYERS, 2)
    profile = _rounded(np.array(START) * height)
    plain = without(recipe, *SHAPE_KEYS, "seed")
    if plain.placement.kind != "column":
        plain = plain.replace(placement={"kind": "column"})
    keys = {"engine.envelope": {"profile": profile, "skin": WALL * cell}, "placement.cell": cell}
    return plain.with_keys(
        keys | ({} if is_steered(plain.engine) else {"engine.density": LOFT_DENSITY})
    )


def with_point_moved(recipe: Recipe, design: Design, place: int, point: Sequence[float]) -> Recipe:
    """Move a point to a radius and a height. It stays between its neighbours."""
    points = _points(recipe, design)
    gap, heights = GAP * np.ptp(points[:, 1]), np.append(points[:, 1], np.inf)
    height = min(max(point[1], heights[place - 1] + gap), heights[place + 1] - gap)
    is_free = place and heights[place - 1] < height
    points[place] = abs(point[0]), height if is_free else heights[place]
    return _with_points(recipe, design, points)


def with_curve_drawn(recipe: Recipe, design: Design, curve: Sequence[Sequence[float]]) -> Recipe:
    """Replace the points at the heights that `curve` passes. A single point is added."""
    points, drawn = _points(recipe, design), np.array(curve, float)
    floor, size = points[0, 1], float(np.ptp(points[:, 1]))
    drawn = np.column_stack([np.abs(drawn[:, 0]), drawn[:, 1].clip(floor)])
    drawn = drawn[::-1] if drawn[0, 1] > drawn[-1, 1] else drawn
    if len(drawn) > 1 and np.ptp(drawn[:, 1]) < np.ptp(drawn[:, 0]) / 3:
        raise InputError("Draw the side of the vessel, from the bottom up")
    drawn = _thinned(drawn[drawn[:, 1] >= np.maximum.accumulate(drawn[:, 1])], size)
    if drawn[0, 1] <= floor + 2 * GAP * size:
        drawn[0, 1] = floor
    below = points[points[:, 1] < drawn[0, 1] - 2 * GAP * size]
    above = points[points[:, 1] > drawn[-1, 1] + 2 * GAP * size]
    return _with_points(recipe, design, np.concatenate([below, drawn, above]))


def without_point(recipe: Recipe, design: Design, place: int) -> Recipe:
    points = _points(recipe, design)
    if len(points) == 2 or not place:
        raise InputError("A profile keeps its foot, and at least one point above that")
    return _with_points(recipe, design, np.delete(points, place, axis=0))


def _points(recipe: Recipe, design: Design) -> Points:
    typed = value_at(recipe, "engine.envelope.profile")
    points = np.array(typed) if typed else profile_of(design)
    if points is None:
        raise InputError("The design has no round envelope to draw on")
    return points


def _with_points(recipe: Recipe, design: Design, points: Points) -> Recipe:
    """Set the profile. The cells keep their size, and what followed from the old shape goes."""
    old = value_at(recipe, "engine.envelope")
    kept = {
        name: getattr(old, name) for name in old.model_fields_set & {"skin", "closed", "margin"}
    }
    plain = without(
        recipe,
        *recipe.filled_keys,
        "engine.layers",
        "placement.at",
        "placement.height",
        "filled_in",
    )
    engine = plain.engine.replace(envelope=Envelope(profile=_rounded(points), **kept))
    cell = recipe.placement.cell or design.recipe.placement.cell
    return plain.replace(engine=engine, placement=plain.placement.replace(cell=cell))


def _thinned(curve: Points, size: float) -> Points:
    """Simplify a rising curve, and drop points that are too close in height."""
    import shapely

    if len(curve) > 1:
        curve = shapely.get_coordinates(shapely.LineString(curve).simplify(SMOOTHING * size))
    kept = [curve[0]]
    for point in curve[1:]:
        if point[1] - kept[-1][1] >= GAP * size:
            kept.append(point)
    if len(kept) > 1:
        kept[-1] = curve[-1]
    return np.array(kept)


def _rounded(points: Points) -> list[list[float]]:
    """Round points to four digits of their size."""
    rounded: list[list[float]] = points.round(3 - int(np.log10(np.ptp(points)) // 1)).tolist()
    return rounded
