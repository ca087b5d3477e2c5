"""Nest a cut list into the lengths in which bars are bought."""

from bisect import bisect_left, insort
from dataclasses import dataclass
from typing import Self

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.wording import figure
from voxelife.fabrication.kit.defaults import is_imperial
from voxelife.fabrication.kit.workshop_units import workshop_length
from voxelife.forms.structure.options import Structure
from voxelife_exporters.model import MILLIMETRES, Columns, Units

THICKEST_DOWEL = 12.8  # mm; half an inch is one too
THICKEST_POLE = 51  # mm; timber yards sell round poles up to 2 inches in short lengths
SLACK = 1e-9  # of a stock length; pieces that fill it exactly must not fail by rounding


@dataclass(frozen=True)
class Stick:
    """One stock length, and the pieces that are cut from it in turn."""

    diameter: float
    wall: float  # half the diameter, if it is solid
    length: float
    kerf: float
    marks: tuple[int, ...]
    pieces: tuple[float, ...]

    @property
    def offcut(self) -> float:
        return max(0.0, self.length - sum(self.pieces) - self.kerf * len(self.pieces))

    def name(self, units: Units) -> str:
        return f"{self.section(units)}, {workshop_length(units, self.length)} long"

    def section(self, units: Units) -> str:
        wall = (self.wall,) * (2.001 * self.wall < self.diameter)
        return f"ø{workshop_length(units, self.diameter, *wall)}"


@dataclass(frozen=True)
class Nesting:
    sticks: list[Stick]

    @classmethod
    def of(cls, cuts: Columns, structure: Structure, units: Units) -> Self:
        """Nest each section by best fit, the longest pieces first."""
        sections = np.column_stack([cuts["diameter"], cuts.get("wall", cuts["diameter"] / 2)])
        sticks = []
        for diameter, wall in np.unique(sections, axis=0).tolist():
            rows = np.flatnonzero((sections == [diameter, wall]).all(axis=1))[::-1]
            rows = rows.repeat(cuts["count"][rows])
            marks, pieces = cuts["mark"][rows], cuts["length"][rows]
            length, kerf = _stock(diameter, pieces[0], structure, units)
            # The last piece needs no cut after it, so a stick has room for one more kerf.
            for held in _best_fit((pieces + kerf).tolist(), length * (1 + SLACK) + kerf):
                contents = tuple(marks[held].tolist()), tuple(pieces[held].tolist())
                sticks.append(Stick(diameter, wall, length, kerf, *contents))
        return cls(sticks)

    @property
    def waste(self) -> float:
        """The share of the stock's length that becomes offcuts and sawdust."""
        used = sum(sum(stick.pieces) for stick in self.sticks)
        return 1 - used / sum(stick.length for stick in self.sticks)

    def table(self) -> Columns:
        """Return a row for each piece. The last one on a stick has the offcut and the waste."""
        names = "stock", "stock_length", "diameter", "wall", "mark", "length", "start"
        rows = []
        for number, stick in enumerate(self.sticks, 1):
            starts = np.cumsum([0, *np.add(stick.pieces, stick.kerf)])
            for n, piece in enumerate(zip(stick.marks, stick.pieces, starts, strict=False), 1):
                left = stick.offcut, stick.length - sum(stick.pieces)
                lost = left if n == len(stick.pieces) else (np.nan, np.nan)
                rows.append((number, stick.length, stick.diameter, stick.wall, *piece, *lost))
        columns = map(np.array, zip(*rows, strict=True))
        return dict(zip((*names, "offcut", "waste"), columns, strict=True))


def _stock(
    diameter: float, longest: float, structure: Structure, units: Units
) -> tuple[float, float]:
    """Return the stock length and the kerf for a section."""
    scale = MILLIMETRES[units]
    is_dowel = diameter * scale <= THICKEST_DOWEL
    is_pole = diameter * scale <= THICKEST_POLE and structure.material_name == "timber"
    dowel, pole, tube = (914.4, 2438.4, 6096) if is_imperial(units) else (1000, 2400, 6000)
    usual = (dowel if is_dowel else pole if is_pole else tube) / scale
    length = structure.stock_length or float(usual * np.ceil(longest / usual))
    if longest > length * (1 + SLACK):
        raise InputError(
            f"a bar of {figure(longest)} {units} is longer than structure.stock_length; raise that"
        )
    return length, (1 if is_dowel else 3) / scale if structure.kerf is None else structure.kerf


def _best_fit(sizes: list[float], capacity: float) -> list[list[int]]:
    """Put each size in the fullest bin that has room, and return the indices in each bin."""
    bins: list[list[int]] = []
    rooms: list[tuple[float, int]] = []  # sorted
    for index, size in enumerate(sizes):
        if (at := bisect_left(rooms, (size, 0))) == len(rooms):
            rooms.append((capacity, len(bins)))
            bins.append([])
        room, number = rooms.pop(at)
        bins[number].append(index)
        insort(rooms, (room - size, number))
    return bins
