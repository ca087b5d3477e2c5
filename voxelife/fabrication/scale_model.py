"""The `ScaleModel`: a finished design at `print.scale`, in millimetres."""

from dataclasses import dataclass, replace

import numpy as np

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.errors import InputError
from voxelife.core.wording import lengths
from voxelife.fabrication.printer import Printer
from voxelife.geometry.meshes.booleans import as_solid, to_valid_mesh
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model import Model, ModelLayer, Units
from voxelife_exporters.model.mesh import Mesh, joined


@dataclass(frozen=True, eq=False)
class ScaleModel(Attachment):
    """Scales a design for the printer, and stands it on the origin."""

    options: Printer
    units: Units  # of the design
    box: Points  # of the design

    @property
    def factor(self) -> float:
        return self.options.millimetres_per(self.units)

    @property
    def printer(self) -> Printer:
        """The printer, with its lengths in millimetres."""
        return self.options.in_millimetres(self.units)

    @property
    def _foot(self) -> Points:
        return np.append(self.box.mean(axis=0)[:2], self.box[0, 2])

    def _scaled(self, mesh: Mesh) -> Mesh:
        vertices = (mesh.vertices - self._foot) * self.factor
        return replace(mesh, vertices=vertices.astype(np.float32))

    def model(self, whole: Model) -> Model:
        """Return the solid layers of `whole` at this scale."""
        layers = (
            ModelLayer(layer.name, layer.colour, self._scaled(joined(list(layer.meshes()))))
            for layer in whole.visible
        )
        return Model(tuple(layers), name=whole.name, view=whole.view.unplaced())

    def solid(self, whole: Mesh) -> Mesh:
        """Return a solid at this scale. It is mended if rounding has broken a sliver."""
        small = self._scaled(whole)
        small = merged_by_position(small.vertices, small.faces)
        if inspect_solid(small).valid or not inspect_solid(whole).valid:
            return small
        exact = as_solid(whole).translate((-self._foot).tolist()).scale([self.factor] * 3)
        if not (mended := to_valid_mesh(exact)):
            raise InputError("rounding breaks the solid at this scale; change print.scale a little")
        return mended[0]

    def summary(self) -> Summary:
        size = tuple((np.ptp(self.box, axis=0) * self.factor).tolist())
        text = f"{lengths(size, 'mm')} at 1:{self.options.scale:g}, in an STL, a 3MF, parts and "
        text += "the print report; all else is at true size"
        note = "print.support_free changes the design in every file, not only the scale model"
        values = {"print_scale": self.options.scale, "print_size": size}
        return Summary((("Print size", text),), values, (note,) * self.options.support_free)
