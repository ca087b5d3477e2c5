"""The contents of a CAD file, in any format."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within

Points = NDArray[np.float64]

SUFFIXES = (".3dm", ".dxf", ".svg", ".svgz")
SAG = 1e-4  # the largest gap between a chord and its curve, as a share of the curve's size
ADVICE = "export only what is needed"
MAX_BYTES = 200_000_000
MAX_OBJECTS = 500_000
MAX_POINTS = 5_000_000
MAX_COORDINATE = 1e12
MAX_NESTING = 16  # blocks within blocks


class Mark(NamedTuple):
    """A polyline, or separate points."""

    points: Points  # (n, 3); empty for any other object, which still counts toward MAX_OBJECTS
    layer: str = ""
    is_curve: bool = True
    # What the object is, if no curve or point, such as "hatches". Its outline, if it has one, is
    # read only where there is nothing else.
    kind: str = ""


class Drawn(NamedTuple):
    """The objects in a CAD file, and its unit."""

    marks: Iterable[Mark]
    millimetres: float | None  # the length of the file's unit, if it states one
    is_outlined: bool = False  # its areas are already closed curves, so other lines enclose none


NOTHING = Mark(np.empty((0, 3)))


def size_of(points: Points) -> float:
    """Return the longest side of the points' bounding box."""
    return float(np.ptp(points, axis=0).max())


def within_limits(marks: Iterable[Mark]) -> Iterator[Mark]:
    """Yield the marks that hold anything, and raise as soon as there are too many."""
    points = 0
    for count, mark in enumerate(marks, 1):
        require_within(count, MAX_OBJECTS, "objects", ADVICE)
        if len(mark.points) or mark.kind:
            require_within(points := points + len(mark.points), MAX_POINTS, "points", ADVICE)
            if not (np.abs(mark.points) <= MAX_COORDINATE).all():
                raise InputError(f"it has a coordinate past the limit of {MAX_COORDINATE:g}")
            yield mark


def is_drawing(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def is_on_layer(own: str, layer: str | None) -> bool:
    """Return whether `own` is `layer` or its sublayer (Parent::Child). None matches every layer."""
    return layer is None or f"::{layer.lower()}::" in f"::{own.lower()}::"


def no_such_layer(layer: str | None, in_use: set[str]) -> InputError:
    others = ", ".join(sorted(in_use - {""})[:12]) or "none"
    return InputError(f"nothing is shown on a layer named {layer}; layers in use: {others}")
