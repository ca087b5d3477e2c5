"""Explains a size that does not fit: what each file declares, and which unit would fit better."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from voxelife.core.errors import SizeError
from voxelife.core.notes import collecting_notes
from voxelife.core.units import UNITS, FileUnits, unit_length
from voxelife.core.wording import either, figure, lengths
from voxelife.geometry.cad.drawn import Points, is_drawing
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.model.mesh import bounding_box

USUAL: tuple[FileUnits, ...] = ("m", "mm", "ft", "in", "cm")  # the likeliest first


class SizedFile(NamedTuple):
    """An input file, with the box of what was read from it, in the recipe's units."""

    key: str  # the one that overrides its units
    path: Path
    file_units: FileUnits | None
    box: Points  # the lowest and the highest corner
    plausible: tuple[float, float]  # the range of its longer side in plan

    @classmethod
    def of(
        cls,
        key: str,
        path: Path,
        file_units: FileUnits | None,
        points: ArrayLike,
        plausible: tuple[float, float],
    ) -> Self:
        corners = np.asarray(points, float).reshape(-1, np.shape(points)[-1])
        return cls(key, path, file_units, bounding_box(corners), plausible)

    def is_plausible(self, factor: float = 1) -> bool:
        side = np.ptp(self.box[:, :2], axis=0).max() * factor
        return bool(side == 0 or self.plausible[0] <= side <= self.plausible[1])

    def is_near(self, boxes: Sequence[Points], reach: float, factor: float = 1) -> bool:
        """Return whether its box, if scaled, comes within `reach` of all these boxes in plan."""
        low, high = self.box[:, :2] * factor
        return all(np.maximum(low - box[1, :2], box[0, :2] - high).max() <= reach for box in boxes)

    def size(self, units: Units, factor: float = 1) -> str:
        sides = (np.ptp(self.box, axis=0) * factor).tolist()
        return lengths(tuple(sides if sides[-1] else sides[:2]), units)


@contextmanager
def explaining_size(advice: Callable[[], str]) -> Iterator[None]:
    """Add `advice`, if it has any words, to a `SizeError` from this block."""
    try:
        yield
    except SizeError as error:
        raise SizeError("; ".join(filter(None, (str(error), advice())))) from None


def size_advice(
    files: Sequence[SizedFile], units: Units, reach: float = 0, fixed: Sequence[Points] = ()
) -> str:
    """Say how large each file is and why, and which unit would suit it better.

    The files should lie within `reach` of each other, and of the `fixed` boxes.
    """
    parts = []
    for file in files:
        others = [*fixed, *(other.box for other in files if other.path != file.path)]
        parts.append(_advice(file, others, reach, units))
    return "; ".join(parts)


def unit_in_use(file: SizedFile, units: Units) -> float:
    """Return the millimetres that one unit of the file's coordinates was read as."""
    return unit_length(declared_unit(file.path), file.file_units) or MILLIMETRES[units]


def declared_unit(path: Path) -> float | None:
    """Return the millimetres in the unit that a drawing or a mesh declares. It is read again."""
    from voxelife.geometry.cad.curves import declared_in_drawing
    from voxelife.geometry.meshes.headers import header_of

    if is_drawing(path):
        with collecting_notes():
            return declared_in_drawing(path)
    header = header_of(path)
    return MILLIMETRES[header.units] * header.scale if header.units else None


def _advice(file: SizedFile, others: Sequence[Points], reach: float, units: Units) -> str:
    declared = declared_unit(file.path)
    used = unit_length(declared, file.file_units) or MILLIMETRES[units]
    said = f"{file.path.name} declares {_name_of(declared)}"
    if file.file_units:
        said += f", and {file.key}={file.file_units} makes it {file.size(units)}"
    elif declared:
        said += f", which makes it {file.size(units)}"
    else:
        said += f", so it is read in the recipe's, as {file.size(units)}"

    factors = {unit: UNITS[unit][0] / used for unit in USUAL}
    fitting = [unit for unit in USUAL if file.is_plausible(factors[unit])]
    likely = [unit for unit in fitting if file.is_near(others, reach, factors[unit])]
    if file.is_plausible() and file.is_near(others, reach):
        likely = []
    elif not (likely or file.is_plausible()):  # the others may be wrong too
        likely = fitting
    if not likely:
        return said if file.file_units else f"{said} ({file.key} overrides that)"
    choices = [f"{unit} ({file.size(units, factors[unit])})" for unit in likely[:2]]
    return f"{said}; if that is wrong, set {file.key}={either(choices)}"


def _name_of(millimetres: float | None) -> str:
    if millimetres is None:
        return "no units"
    names = (
        name for size, name, _ in UNITS.values() if math.isclose(size, millimetres, rel_tol=1e-5)
    )
    return next(names, f"a unit of {figure(millimetres)} mm")
