"""Plans, sections, elevations, axonometric views and centre lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from math import remainder
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.fabrication.drawings.drafter import MAX_DRAWN, Drafter
from voxelife.fabrication.drawings.ground import on_ground
from voxelife.fabrication.drawings.symbols import SectionCut, with_symbols
from voxelife_exporters.formats.sheet_layout import LARGEST_VIEW, standard_scale
from voxelife_exporters.model import MILLIMETRES, Model, members
from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.drawing import (
    Drawing,
    DrawingLayer,
    Line,
    Sheet,
)
from voxelife_exporters.runtime.progress import track

Numbers = Sequence[float] | None

AXON_AZIMUTH = -30
NEARLY_SQUARE = 0.5  # degrees, so that the nearest whole number will do
DEFAULT_PLANS = 6
PLAN_CUT = 1 / 3  # of a storey, above its floor: about 1.2 m
MAX_PAPER = 5_000  # mm along a view. An artboard in Illustrator ends at 5,779 mm.
SMALLEST_VIEW, USUAL_VIEW = 5, 500  # mm
SIDES = "front", "right", "back", "left"
CORNERS = "front right", "back right", "back left", "front left"


class SectionKeys(NamedTuple):
    """Where to cut sections: at `xs` and `ys`, or through the middle if neither is given.

    They are square to the first azimuth. With none, cuts through the middle are square to the
    model's grid. A turned cut has its x or y where it crosses a centre line of the bounding box.
    """

    xs: Numbers
    ys: Numbers
    azimuths: Numbers


def plans(
    model: Model, heights: Numbers, layer_height: float, keys: SectionKeys, scale: float | None
) -> Drawing:
    """Return level cuts at `heights` above the lowest point, or through some floors or layers."""
    low, high = model.bounds()[:, 2]
    heights = heights or _plan_heights(np.array(model.levels) - low, high - low, layer_height)
    _require_between("heights", heights, 0, high - low)
    drafter = Drafter(model, _scale(model, scale, axes=2))
    foot = float(low) + model.origin[2] if abs(low + model.origin[2]) > 1e-3 * (high - low) else 0
    cuts = [(_plan_title(height, foot, model.units), low + height) for height in heights]
    sheets = list(drafter.cuts(np.eye(3), cuts))
    drawing = Drawing(sheets, model.origin[:2], scale=drafter.scale)
    return with_symbols(drawing, model, _marked_cuts(drafter, keys), model.north)


def own_plans(model: Model, keys: SectionKeys, scale: float | None) -> Drawing:
    """Return the plans that the model brought. With a scale or a title, they get a page."""
    drawing = model.drawings["plans"]()
    if scale or model.title:
        drawing = replace(drawing, scale=_scale(model, scale, axes=2))
    if not 0 < model.triangles <= MAX_DRAWN:  # it has no sections
        return drawing
    return with_symbols(drawing, model, _marked_cuts(Drafter(model, 1), keys))


def _plan_title(height: float, foot: float, units: str) -> str:
    """Return the height of a cut, and its z too if the model's foot is not at z = 0."""
    if not foot:
        return f"Plan at {height:.6g} {units}"
    return f"Plan at z = {foot + height:z.6g} {units} ({height:.6g} {units} up)"


def _plan_heights(floors: Line, top: float, layer_height: float) -> list[float]:
    """Return a few heights that are evenly spread over the floors, or else over the layers."""
    if len(floors := floors[floors < top]):
        step = PLAN_CUT * np.diff([*floors, top])[0]
        heights = floors + np.minimum(step, (top - floors) / 2)
    else:
        step = min(layer_height, top)
        heights = (np.arange(max(round(top / layer_height), 1)) + 0.5) * step
    chosen = np.unique(np.linspace(0, len(heights) - 1, DEFAULT_PLANS).round().astype(int))
    return list(heights[chosen].round(1 - int(np.floor(np.log10(step)))))


def sections(model: Model, keys: SectionKeys, scale: float | None) -> Drawing:
    """Return upright cuts, each with the letter that marks it on the plans."""
    drafter, sheets = Drafter(model, _scale(model, scale)), list[Sheet]()
    for side in _section_sides(drafter, keys):
        _require_between(f"section_{side.name}", side.places, *side.span)
        cuts = [
            (f"Section {cut.letter} at {side.name} = {at + 0:.10g} {side.caption}", cut.depth)
            for at, cut in zip(side.places, side.cuts, strict=True)
        ]
        sheets += drafter.cuts(side.axes, cuts)
    return Drawing(
        on_ground(sheets, model, drafter.scale), (0, model.origin[2]), scale=drafter.scale
    )


class _SectionSide(NamedTuple):
    """The sections that look in one direction."""

    name: str  # x or y
    axes: Line
    span: tuple[float, float]  # of the model
    places: Sequence[float]
    cuts: list[SectionCut]
    caption: str  # the units, and any turn


def _marked_cuts(drafter: Drafter, keys: SectionKeys) -> list[SectionCut]:
    return [
        cut
        for side in _section_sides(drafter, keys)
        for at, cut in zip(side.places, side.cuts, strict=True)
        if side.span[0] <= at <= side.span[1]
    ]


def _section_sides(drafter: Drafter, keys: SectionKeys) -> Iterator[_SectionSide]:
    model, (xs, ys, azimuths) = drafter.model, keys
    turn = _least_turn(_snapped(azimuths[0], model) if azimuths else 0 if xs or ys else model.turn)
    caption = model.units + f", turned {turn:.1f}°" * bool(turn)
    letters = (f"{letter}{n if n > 1 else ''}" for n in count(1) for letter in ascii_uppercase)
    centre = drafter.box.mean(axis=0)
    for axis, name, given, other in (1, "y", ys, xs), (0, "x", xs, ys):
        axes = _axes(turn + 90 * (1 - axis), 0)
        # A cut's distance towards the viewer is slope × its x or y + shift.
        slope, across = axes[2, [axis, 1 - axis]]
        shift = across * centre[1 - axis] - slope * model.origin[axis]
        low, high = np.sort((drafter.depth_range(axes) - shift) / slope)
        places = given or []
        if not (given or other):
            middle = (drafter.middle(axes) - shift) / slope
            places = [round(middle, 3 - int(np.log10(high - low)))]
        ends = drafter.depth_range(np.roll(axes, -1, axis=0))
        cuts = [SectionCut(next(letters), axes, slope * at + shift, ends) for at in places]
        yield _SectionSide(name, axes, (low, high), places, cuts, caption)


def elevations(model: Model, azimuths: Numbers, scale: float | None) -> Drawing:
    """Return a level view from each of `azimuths`, or else from the front of the model's grid."""
    drafter = Drafter(model, _scale(model, scale, enlarge=True))
    sheets = _views(drafter, "Elevation", azimuths or [_least_turn(model.turn)], 0)
    return Drawing(
        on_ground(sheets, model, drafter.scale), (0, model.origin[2]), scale=drafter.scale
    )


def axons(model: Model, azimuths: Numbers, tilt: float, scale: float | None) -> Drawing:
    """Return a parallel view from each of `azimuths`, and from `tilt` degrees above the ground."""
    drafter = Drafter(model, _scale(model, scale, enlarge=True))
    azimuths = azimuths or [_least_turn(model.turn) + AXON_AZIMUTH]
    return Drawing(_views(drafter, "Axonometric", azimuths, tilt), scale=drafter.scale)


def _views(drafter: Drafter, kind: str, azimuths: Sequence[float], tilt: float) -> list[Sheet]:
    """Return a view from each azimuth, named by the side of the model's grid that it shows."""
    front, sheets = _least_turn(drafter.model.turn), []
    for given in track(azimuths, "Drawing", len(azimuths)):
        azimuth = _snapped(given, drafter.model)
        name = f"{kind} from {_direction(round(azimuth - front, 6))}"
        name += f", azimuth {azimuth:.1f}°" * bool(front)
        sheets.append(drafter.whole(name, _axes(azimuth, tilt)))
    return sheets


def _least_turn(degrees: float) -> float:
    """Return the angle from -45 to 45 that is square to `degrees`, or along it."""
    return round(remainder(degrees, 90), 6)


def _snapped(azimuth: float, model: Model) -> float:
    """Return `azimuth`, made exactly square to a turned grid if it nearly is."""
    off = _least_turn(azimuth - model.turn)
    return azimuth - off if _least_turn(model.turn) and abs(off) <= NEARLY_SQUARE else azimuth


def centre_lines(model: Model) -> Drawing:
    """Return the model's curves as a 3D drawing."""
    layers: list[DrawingLayer] = []
    for layer in model.layers:
        if model.members and layer.name == members.LAYER:
            layers += model.members().drawing_layers(model.origin[2])
        elif isinstance(curves := layer.content, Curves):
            points = curves.vertices + np.array([0.0, 0.0, model.origin[2]])
            lines = [points[line] for line in curves.polylines()]
            layers.append(DrawingLayer(layer.name, layer.colour, lines))
    return Drawing([Sheet("Centre lines", layers)], model.origin[:2])


def _direction(azimuth: float) -> str:
    quarter, rest = divmod(azimuth, 90)
    return f"the {(CORNERS if rest else SIDES)[int(quarter) % 4]}"


def _axes(azimuth: float, tilt: float) -> Line:
    """Return the directions right, up and towards the viewer, as rows."""
    turn, rise = np.radians([azimuth, tilt])
    right = np.array([np.cos(turn), np.sin(turn), 0])
    toward = np.array([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)])
    return np.array([right, np.cross(toward, right), toward]).round(15)


def _scale(model: Model, given: float | None, axes: int = 3, enlarge: bool = False) -> float:
    """Return the N of 1:N. Unless it is given, a large model has the same in all its drawings."""
    sizes = np.ptp(model.bounds(), axis=0) * MILLIMETRES[model.units]
    side = float(sizes[:axes].max())
    fitting = standard_scale(sizes.max() / USUAL_VIEW, model.units)
    if given:
        advice = f"set drawing.scale={fitting}"
        require_within(round(side / given), MAX_PAPER, "mm along a drawing", advice)
        if side / given < SMALLEST_VIEW:
            if side / fitting < SMALLEST_VIEW:
                advice = "lower drawing.scale, or leave it out"
            raise InputError(f"at 1:{given:g} the drawing is {side / given:.2g} mm long; {advice}")
        return given
    if side > LARGEST_VIEW:
        return fitting
    return 1 / standard_scale(USUAL_VIEW / 5 / side) if enlarge else 1


def _require_between(key: str, places: Sequence[float], low: float, high: float) -> None:
    for place in places:
        if not low <= place <= high:
            raise InputError(
                f"drawing.{key} has {place:.10g}, but the model runs from {low:.8g} to {high:.8g}"
            )
