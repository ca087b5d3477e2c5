"""Lay every copy of every hub on the printer's bed, on as many plates as that takes."""

from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.wording import lengths
from voxelife.fabrication.printer import BED
from voxelife.forms.structure.sections import Floats
from voxelife_exporters.model import MILLIMETRES, RGB, Columns, Model, ModelLayer, Units
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh

Bed = tuple[float, float, float]

SPACING = 3.0  # mm between hubs, and to the edge of the bed
PITCH = 1.15  # of the bed, from one plate to the next
HUB_COLOUR: RGB = (214, 88, 52)
QUARTER_TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])


def bed_for(sizes: Floats, units: Units) -> Bed:
    """Return the usual bed, or a larger one if a hub of one of these sizes needs that."""
    scale = MILLIMETRES[units]
    needed = np.ceil((sizes.max(axis=0) * scale + 2 * SPACING) / 10) * 10
    needed[:2] = needed[:2].max()
    width, depth, height = (np.maximum(needed, BED) / scale).tolist()
    return width, depth, height


@dataclass(frozen=True, eq=False)
class Plates:
    """Each array has a row for each copy. Lengths are in millimetres, as slicers expect."""

    meshes: dict[str, Mesh]  # by mark
    marks: NDArray[np.str_]
    plates: NDArray[np.intp]  # from 0
    transforms: Floats  # (n, 3, 4), onto a bed with a corner at the origin
    bed: Bed
    grid: float  # hubs are moved only by multiples of this

    @classmethod
    def of(cls, meshes: dict[str, Mesh], counts: list[int], bed: Bed, grid: float) -> Self:
        """Pack the hubs in rows, the deepest first."""
        gap, boxes = SPACING, []
        room = np.array(bed) - [2 * gap, 2 * gap, 0]
        for (mark, mesh), count in zip(meshes.items(), counts, strict=True):
            turned = [(turn, mesh.bounds() @ turn.T) for turn in (np.eye(3), QUARTER_TURN)]
            fitting = [(t, box) for t, box in turned if (np.ptp(box, axis=0) <= room).all()]
            if not fitting:
                size = lengths(tuple(np.ptp(mesh.bounds(), axis=0)), "mm")
                raise InputError(
                    f"hub {mark} is {size}, which does not fit print.bed, {lengths(bed, 'mm')}; "
                    "use a larger bed, or lower structure.tube or structure.socket_depth"
                )
            turn, box = min(fitting, key=lambda pair: np.ptp(pair[1][:, 1]))
            width, depth, _ = np.ptp(box, axis=0).tolist()
            boxes += [(width, depth, mark, turn, box.min(axis=0))] * count
        boxes.sort(key=lambda box: -box[1])
        plate, x, y, row_depth, placed = 0, 0.0, 0.0, 0.0, []
        for width, depth, mark, turn, corner in boxes:
            if x + width > room[0]:
                x, y = 0, y + row_depth + gap
            if y + depth > room[1]:
                plate, y = plate + 1, 0
            row_depth = row_depth if x else depth
            shift = np.rint((np.array([x + gap, y + gap, 0]) - corner) / grid) * grid
            placed.append((mark, plate, np.c_[turn, shift]))
            x += width + gap
        marks, plates, transforms = map(np.array, zip(*placed, strict=True))
        return cls(meshes, marks, plates, transforms, bed, grid)

    def __len__(self) -> int:
        return int(self.plates[-1]) + 1

    def side_by_side(self, whole: Model) -> Model:
        """Return all the plates as one model, with a layer for each type of hub."""
        view = replace(whole.view.unplaced(), azimuth=0, elevation=60)
        layers = self._layers(self._spread(), np.arange(len(self.marks)))
        tables = {"connectors": self.table}
        return Model(layers, "mm", tables=tables, name=whole.name, view=view)

    def separate_models(self) -> dict[str, Model]:
        """Return a model for each plate by its number, unless one plate holds everything."""
        digits, models = max(2, len(str(len(self)))), {}
        for plate in range(len(self) if len(self) > 1 else 0):
            layers = self._layers(self.transforms, np.flatnonzero(self.plates == plate))
            models[f"{plate + 1:0{digits}}"] = Model(layers, "mm")
        return models

    def table(self) -> Columns:
        """Return a row for each copy: its node's place on its own plate, and its turn there."""
        x, y, z = self.transforms[:, :, 3].T
        turns = 90 * self.transforms[:, 1, 0]
        places = {"x": x, "y": y, "z": z, "turn": turns, "units": np.full(len(x), "mm")}
        return {"hub": self.marks, "plate": self.plates + 1, **places}

    def _spread(self) -> Floats:
        rows, columns = np.divmod(self.plates, ceil(sqrt(len(self))))
        pitch = np.ceil(PITCH * np.array(self.bed[:2]) / self.grid) * self.grid
        transforms = self.transforms.copy()
        transforms[:, :2, 3] += np.column_stack([columns, rows]) * pitch
        return transforms

    def _layers(self, transforms: Floats, copies: NDArray[np.intp]) -> tuple[ModelLayer, ...]:
        marks = self.marks[copies]
        present = set(marks.tolist())
        return tuple(
            ModelLayer(mark, HUB_COLOUR, Instances(mesh, transforms[copies[marks == mark]]))
            for mark, mesh in self.meshes.items()
            if mark in present
        )
