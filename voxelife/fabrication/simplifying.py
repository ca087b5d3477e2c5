"""The `Simplify` options, and the step that reduces a shape's triangles."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note_unused
from voxelife.core.options import Options
from voxelife.core.wording import counted, figure
from voxelife.fabrication.printer import Printer
from voxelife.forms.shape import Shape
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife_exporters.model import ModelLayer, Units
from voxelife_exporters.model.mesh import Mesh, joined

SIMPLIFY_LIMIT = 15_000_000, "triangles to simplify", "lower form.detail first"


@dataclass(frozen=True)
class Simplified(Attachment):
    """What simplifying changed, as measured."""

    triangles: int  # before
    moved: float  # the largest distance between the old surface and the new
    cells_outside: int  # centres that were inside the solid, and no longer are
    units: Units

    def summary(self) -> Summary:
        moved = (
            f"moved by up to {figure(self.moved)} {self.units}" if self.moved else "did not move"
        )
        row = "Simplified", f"from {self.triangles:,} triangles; the surface {moved}"
        values = {"triangles_before": self.triangles, "moved": self.moved}
        values["cells_outside"] = self.cells_outside
        lost = (
            "simplify.triangles is so low that the solid misses "
            f"{counted(self.cells_outside, 'cell')}; raise it to keep every centre inside"
        )
        return Summary((row,), {"simplified": values}, (lost,) if self.cells_outside else ())


class Simplify(Options):
    """Reduce the number of triangles. The solid stays valid, and keeps its pieces and cells."""

    triangles: int | None = Field(default=None, ge=4, description="The most triangles to keep.")
    tolerance: float | None = Field(
        default=None,
        ge=0,
        description="How far the surface may move, in the recipe's units. 0 merges only faces "
        "that lie in one plane, which suits blocks.",
    )

    @property
    def is_asked(self) -> bool:
        return self.triangles is not None or self.tolerance is not None

    def apply(
        self, shape: Shape, printer: Printer, transform: GridTransform, units: Units
    ) -> Shape:
        """Return `shape` with its meshes simplified. Raise if the target cannot be met."""
        if not self.is_asked:
            return shape
        total = sum(layer.triangles for layer in shape.layers)
        require_within(total, *SIMPLIFY_LIMIT)
        copies = sum(one.triangles for one in shape.layers if not isinstance(one.content, Mesh))
        if copies > (self.triangles or copies):
            raise InputError(
                f"modules are copies of one shape, so their {copies:,} triangles cannot be "
                "simplified; use a simpler module, or leave out simplify.triangles"
            )
        meshes = [layer.content for layer in shape.layers if isinstance(layer.content, Mesh)]
        fewer, attachments = iter(meshes), shape.attachments
        if meshes and not copies:  # a base under modules could tilt into them
            overhang = printer.overhang if printer.support_free else None
            light, change = self._simplified(meshes, overhang, transform, units)
            fewer, attachments = iter(light), (*attachments, change)

        def smaller(layer: ModelLayer) -> ModelLayer:
            if not isinstance(mesh := layer.content, Mesh):
                return layer
            return replace(
                layer, content=colour_by_nearest(next(fewer), mesh.vertices, mesh.colours)
            )

        layers = tuple(map(smaller, shape.layers))
        left = sum(layer.triangles for layer in layers)
        if left > (self.triangles or left):
            cause = "keeps every piece" if self.tolerance is None else "is within the tolerance"
            raise InputError(
                f"the fewest triangles found for a valid solid that {cause} is {left:,}; "
                "raise simplify.triangles"
            )
        if meshes and not copies and left == total:
            asked = {f"simplify.{name}": value is not None for name, value in self}
            note_unused(asked, f"the mesh keeps all its {total:,} triangles")
        return replace(shape, layers=layers, attachments=attachments)

    def _simplified(
        self, meshes: list[Mesh], overhang: float | None, transform: GridTransform, units: Units
    ) -> tuple[list[Mesh], Simplified]:
        """Keep the cells' centres inside, unless the number of triangles cannot be met that way."""
        from voxelife.geometry.meshes.deviation import deviation
        from voxelife.geometry.meshes.landmarks import Landmarks
        from voxelife.geometry.meshes.simplify import simplify_meshes

        centres, outside = transform.to_world(transform.stack.cells), 0
        limits = self.triangles, self.tolerance, overhang
        light = simplify_meshes(meshes, *limits, Landmarks.of(centres, min(transform.cell)))
        if self.triangles and len(joined(light).faces) > self.triangles:
            light = simplify_meshes(meshes, *limits)
            outside = int((_inside(meshes, centres) & ~_inside(light, centres)).sum())
        moved = max(deviation(*pair) for pair in zip(meshes, light, strict=True))
        return light, Simplified(sum(len(mesh.faces) for mesh in meshes), moved, outside, units)


def _inside(meshes: list[Mesh], points: Points) -> NDArray[np.bool_]:
    from voxelife.geometry.meshes.booleans import as_solid

    return np.array(as_solid(joined(meshes)).winding_number(points)) > 0
