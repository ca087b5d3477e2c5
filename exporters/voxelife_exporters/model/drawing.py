"""Flat drawings, for SVG and DXF. Lengths are in the model's units, with y up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Line = NDArray[np.float64]  # (n, 2), or (n, 3) in space; a closed one ends where it starts
Region = Sequence[Line]  # an outline, then its holes

LETTER_WIDTH = 0.8  # of a label's height: enough for common sans-serif fonts
# Line weights, in mm on paper. The drivers of laser cutters engrave a line that is not a hairline:
# some cut only up to 0.001 in, which is 0.025 mm. The others are standard pens.
HAIRLINE, FINE, LIGHT, MEDIUM, BOLD, HEAVY, GROUND = 0.01, 0.13, 0.18, 0.25, 0.35, 0.5, 0.7
DASH, DASH_GAP = 1.5, 1.0  # mm on paper
BLACK = (0, 0, 0)
CUT, ENGRAVE = (255, 0, 0), (0, 0, 255)  # the colours of a cut file's layers
# Sizes of paper, in mm
ISO = {"A4": (210, 297), "A3": (297, 420), "A2": (420, 594), "A1": (594, 841), "A0": (841, 1189)}


def is_closed(line: Line) -> bool:
    return len(line) > 3 and bool(line[0].tolist() == line[-1].tolist())


@dataclass(frozen=True)
class Label:
    text: str
    at: tuple[float, ...]  # its middle; like a line, it may be in space
    height: float  # of its capital letters
    side: int = 0  # -1 puts its left end at `at`, and 1 its right end

    def corners(self) -> Line:
        half = np.array([LETTER_WIDTH * len(self.text), 1]) * self.height / 2
        middle = self.at[:2] - half * [self.side, 0]
        return np.array([middle - half, middle + half])


@dataclass(frozen=True, eq=False)
class DrawingLayer:
    name: str
    colour: tuple[int, int, int]
    lines: Sequence[Line] = ()
    regions: Sequence[Region] = ()  # filled
    labels: Sequence[Label] = ()
    weight: float | None = None  # of its lines, in mm on paper; by default the writer chooses
    is_dashed: bool = False
    is_backing: bool = False  # white, to hide what the drawing is laid over; turned off in DXF


@dataclass(frozen=True, eq=False)
class Sheet:
    """One plan, section or sheet of material. Later layers lie over earlier ones."""

    name: str  # written beneath it
    layers: Sequence[DrawingLayer]

    def bounds(self) -> Line:
        """Return the lowest and highest corner of its bounding box, with shape (2, 2)."""
        parts = [
            part[:, :2]
            for layer in self.layers
            for part in (
                *layer.lines,
                *(region[0] for region in layer.regions),
                *(label.corners() for label in layer.labels),
            )
        ]
        points = np.concatenate(parts) if parts else np.zeros((1, 2))
        return np.array([points.min(axis=0), points.max(axis=0)])


@dataclass(frozen=True, eq=False)
class Drawing:
    """Sheets that share coordinates. Writers keep the first in place and move the others."""

    sheets: Sequence[Sheet]
    origin: tuple[float, float] = (0.0, 0.0)  # what coordinates are relative to
    full_size: bool = False  # for cutting: never reduced to fit a page
    scale: float | None = None  # N, if it is drawn for 1:N. It then gets a page and a title block.
