"""The order of assembly, from the ground up, and the drawings of each step."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.fabrication.kit.plates import HUB_COLOUR
from voxelife.forms.structure.sections import Floats
from voxelife.forms.structure.subsets import patches
from voxelife_exporters.model.drawing import DrawingLayer, Label, Region, Sheet
from voxelife_exporters.render.camera import direction

INK, BUILT, NEW_BAR, WHITE = (43, 43, 43), (200, 196, 188), (47, 95, 168), (255, 255, 255)
OLD_HUB = (118, 114, 108)
AZIMUTHS = range(-40, -7, 4)  # a narrow range, so all steps are seen from one side
ELEVATIONS = range(25, 66, 10)
TEXT = 1 / 56  # of a drawing's width: the height of its labels, if there is room
IN_A_STEP, STEPS = 28, 50  # a step has at most so many bars, or this fraction of a large kit
MOST_SHOWN = 600  # of the earlier bars, in each step's overview


@dataclass(frozen=True, eq=False)
class AssemblyStep:
    layer: int  # from 1
    nodes: NDArray[np.intp]  # the hubs that it adds
    bars: NDArray[np.intp]  # the bars that it adds
    earlier: NDArray[np.intp]  # the latest bars of the steps before it


def assembly_steps(truss: Truss, layer_height: float) -> list[AssemblyStep]:
    """Return the steps. A bar is added in the layer of its higher hub, a hub with its first bar.

    A layer with too many bars for one drawing takes several steps, the rising bars first.
    """
    heights = truss.nodes[:, 2]
    levels = np.floor((heights - heights.min()) / layer_height + 0.499).astype(np.intp)
    lows, highs = np.sort(levels[truss.bars], axis=1).T
    most, is_waiting = max(IN_A_STEP, len(highs) // STEPS), truss.valences > 0
    steps, earlier = list[AssemblyStep](), np.empty(0, np.intp)
    for layer, level in enumerate(np.unique(highs), 1):
        groups = [bars := np.flatnonzero(highs == level)]
        if len(bars) > most:
            kinds = bars[lows[bars] < level], bars[lows[bars] == level]
            groups = [x[part] for x in kinds if len(x) for part in patches(truss.middles[x], most)]
        for bars in groups:
            nodes = np.intersect1d(truss.bars[bars], np.flatnonzero(is_waiting))
            steps.append(AssemblyStep(layer, nodes, bars, earlier))
            is_waiting[nodes], earlier = False, np.append(earlier, bars)[-MOST_SHOWN:]
    return steps


def step_sheets(truss: Truss, step: AssemblyStep) -> list[Sheet]:
    """Return the kit so far, and the step alone with its marks, both from the same side."""
    nodes = np.union1d(step.nodes, truss.bars[step.bars])
    spots = np.vstack([truss.nodes[nodes], truss.middles[step.bars]])
    azimuth, elevation = clearest_view(spots, float(np.median(truss.lengths)) / 2.5)
    return [
        _overview(truss, step, truss.nodes @ _picture_plane(azimuth, 24)),
        _detail(truss, step, nodes, truss.nodes @ _picture_plane(azimuth, elevation)),
    ]


def _overview(truss: Truss, step: AssemblyStep, points: Floats) -> Sheet:
    earlier = truss.bars[step.earlier]
    shown = points[np.concatenate([earlier.ravel(), truss.bars[step.bars].ravel(), step.nodes])]
    side = max(np.ptp(shown, axis=0).max(), truss.lengths.max())
    pen = min(side / 200, float(np.median(truss.lengths)) / 20)
    layers = [
        DrawingLayer("built", BUILT, regions=_strips(points[earlier], pen)),
        DrawingLayer("bars", NEW_BAR, regions=_strips(points[truss.bars[step.bars]], 1.3 * pen)),
        DrawingLayer("hubs", HUB_COLOUR, regions=_discs(points[step.nodes], 2.2 * pen)),
    ]
    return Sheet("So far", [_square(shown, 1.1 * side), *layers])


def _detail(truss: Truss, step: AssemblyStep, nodes: NDArray[np.intp], points: Floats) -> Sheet:
    assert truss.joints
    side = max(np.ptp(points[nodes], axis=0).max(), 2 * truss.lengths.max())
    text = min(TEXT * side, float(np.median(truss.lengths)) / 16)
    points[nodes] = _spread(points[nodes], np.searchsorted(nodes, truss.bars[step.bars]), text)
    ends, side = points[truss.bars[step.bars]], max(side, np.ptp(points[nodes], axis=0).max())
    spans = ends[:, 1] - ends[:, 0]
    reach = np.minimum(3.6 * text / np.linalg.norm(spans, axis=1, keepdims=True).clip(1e-9), 0.33)
    beside_hubs = np.stack([ends[:, 0] + reach * spans, ends[:, 1] - reach * spans], axis=1)
    beside_hubs, middles = beside_hubs.reshape(-1, 2), ends.mean(axis=1)
    layers = [
        _square(points[nodes], side + 8 * text),
        DrawingLayer("bars", NEW_BAR, regions=_strips(ends, 0.3 * text)),
        DrawingLayer("socket-discs", WHITE, regions=_discs(beside_hubs, 0.7 * text)),
        _labels("sockets", INK, truss.joints.sockets[step.bars].ravel(), beside_hubs, 0.85 * text),
        DrawingLayer("mark-discs", NEW_BAR, regions=_discs(middles, 1.15 * text)),
        _labels("marks", WHITE, truss.marks.bars[step.bars], middles, 0.95 * text),
    ]
    old = np.setdiff1d(nodes, step.nodes)
    for name, colour, some in ("old", OLD_HUB, old), ("new", HUB_COLOUR, step.nodes):
        at, up = points[some], np.array([0, text])
        layers += [
            DrawingLayer(f"{name}-discs", colour, regions=_discs(at, 2.15 * text)),
            _labels(f"{name}-hubs", WHITE, truss.marks.nodes[some], at + 0.4 * up, text),
            _labels(f"{name}-nodes", WHITE, some + 1, at - 1.0 * up, 0.7 * text),
        ]
    return Sheet("This step", layers)


def _spread(points: Floats, bars: NDArray[np.intp], text: float) -> Floats:
    """Push hubs apart until their discs are clear, and each bar has room for its labels."""
    least = np.full((len(points), len(points)), 6 * text)
    least[bars[:, 0], bars[:, 1]] = least[bars[:, 1], bars[:, 0]] = 11 * text
    for _ in range(20):
        gaps = points[:, None] - points
        distances = np.linalg.norm(gaps, axis=2).clip(1e-3 * text)
        points = points + ((least / distances - 1).clip(0)[..., None] * gaps).sum(axis=1) / 4
    return points


def clearest_view(spots: Floats, enough: float, azimuths: range = AZIMUTHS) -> tuple[int, int]:
    """Return the view in which the fewest labels crowd each other."""
    from scipy.spatial import KDTree

    def crowding(view: tuple[int, int]) -> float:
        seen = spots @ _picture_plane(*view)
        gaps = np.asarray(KDTree(seen).query(seen, [2])[0])
        return round(float(((1 - gaps / enough).clip(0) ** 3).sum()), 6)

    return min(product(azimuths, ELEVATIONS), key=crowding)


def _picture_plane(azimuth: float, elevation: float) -> Floats:
    """Return right and up, as columns."""
    return np.column_stack([direction(azimuth + 90, 0), direction(azimuth, elevation + 90)])


def _square(points: Floats, side: float) -> DrawingLayer:
    """Return a blank background, which gives every drawing the same shape."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    corners = side / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    return DrawingLayer("paper", WHITE, regions=[[middle + corners]])


def _strips(ends: Floats, width: float) -> list[Region]:
    spans = ends[:, 1] - ends[:, 0]
    across = spans[:, ::-1] * [-1, 1] / np.linalg.norm(spans, axis=1, keepdims=True).clip(1e-9)
    sides = width / 2 * np.array([[1], [1], [-1], [-1], [1]]) * across[:, None]
    return [[corners] for corners in ends[:, [0, 1, 1, 0, 0]] + sides]


def _discs(centres: Floats, radius: float) -> list[Region]:
    turns = np.pi / 8 * (np.arange(17) % 16)
    return [
        [centre + radius * np.column_stack([np.cos(turns), np.sin(turns)])] for centre in centres
    ]


def _labels(
    name: str, colour: tuple[int, int, int], texts: NDArray[np.generic], at: Floats, height: float
) -> DrawingLayer:
    pairs = zip(texts.tolist(), at.tolist(), strict=True)
    labels = [Label(str(text), (x, y), height) for text, (x, y) in pairs]
    return DrawingLayer(name, colour, labels=labels)
