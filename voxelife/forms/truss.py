"""The truss form: tubes between the centres of cells."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from voxelife.core.errors import InputError
from voxelife.core.stack import Stack
from voxelife.core.truss import Truss
from voxelife.core.unused_keys import Ignored, OnlyFor
from voxelife.forms.bars import Links, find_bars, find_ties
from voxelife.forms.shape import Form, FormContext, Shape
from voxelife.forms.structure.attachment import TrussAttachment
from voxelife.forms.structure.feet import find_supports
from voxelife.forms.structure.options import Structure
from voxelife.forms.tubes.solid import tube_solid
from voxelife.geometry.fields.field import AnyField, with_default_values, within
from voxelife.geometry.fields.kind import FieldKind, through
from voxelife.geometry.placement.scale import LONGEST, SHORTEST, Length, as_length, round_digits
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife_exporters.model import ModelLayer
from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.members import LAYER

TOUCHING = {"square": 1.74, "hexagonal": 1.42}
RADIUS, GRIDSHELL_RADIUS = 0.13, 0.08  # of a cell
MAX_RADIUS = 3.0  # cells; past this a truss is a solid mass, and very slow to fuse

RADII = within(SHORTEST, LONGEST, usual=None)
STOCK_TUBES = Ignored(
    "structure.tube or structure.sizes sets the tubes",
    lambda at: at.group.in_tubes_of(at.recipe.structure).radius != at.group.radius,
)
FOR_TUBES = OnlyFor(
    "tubes, structural check or table of bars", (".csv", ".png"), unless=("form.solid", "structure")
)


class Trussed(Form):
    """Straight tubes between the centres of neighbouring cells, fused into one solid."""

    has_structure = True

    kind: Literal["truss"] = "truss"
    reach: float | None = Field(
        default=None,
        ge=1,
        le=10,
        description="Cells this near are joined. 1 gives posts and beams, and 1.42 adds flat "
        "diagonals. The default, 1.74, joins all that touch (1.42 on a hexagonal lattice).",
    )
    links: Links | None = Field(
        default=None,
        description="uncrossed keeps one of the diagonals that cross; lean drops a bar where two "
        "shorter ones connect its ends; parents joins each cell only to those in the layer "
        "beneath. By default all, or uncrossed in a gridshell: one row on a surface.",
    )
    radius: Annotated[AnyField | None, RADII, STOCK_TUBES, FOR_TUBES] = Field(
        default=None,
        description="A field: the tubes' radius in the recipe's units. Each bar takes "
        "the mean at its ends. By default 0.13 cells, 0.08 in a gridshell, or a common dowel in "
        "a kit.",
    )
    radius_by: Annotated[Literal["none", "height", "age"], FOR_TUBES] = Field(
        default="none",
        description="Vary the tubes from radius to end_radius. By height, that is from the first "
        "layer to the last. By age, it is from the oldest cells to the newborn.",
    )
    end_radius: Annotated[Length | None, FOR_TUBES] = Field(
        default=None, description="The last radius, for radius_by. By default half the radius."
    )
    solid: bool = Field(default=True, description="If false, only centre lines are made (fast).")
    precision: Annotated[Length | None, OnlyFor("table, as in NAME.cuts.csv", (".csv",))] = Field(
        default=None,
        description="The cut list groups lengths to the nearest multiple of this. By default it "
        "is the largest power of ten up to a hundredth of a cell, and in a kit up to 0.12 mm.",
    )

    @model_validator(mode="after")
    def _varies_in_one_way(self) -> Self:
        if self.radius_by != "none" and isinstance(self.radius, tuple | FieldKind):
            raise InputError("form.radius is a field, so leave out form.radius_by")
        return self

    def resolved(self, transform: GridTransform) -> Self:
        cell, varies = min(transform.cell), self.radius_by != "none"
        if self.end_radius and not varies:
            raise InputError("form.end_radius needs form.radius_by to be height or age")
        is_gridshell = transform.outline is not None and transform.stack.shape[1] == 1
        share = GRIDSHELL_RADIUS if is_gridshell else RADIUS
        usual, thick = (round_digits(share * cell * times, 2, up=True) for times in (1, 1.5))
        radius, end = self.radius or (thick if varies else usual), self.end_radius
        if isinstance(radius, float):
            radius = as_length(radius, "tubes")
            end = end or (as_length(radius / 2, "tubes") if varies else None)
        return self.replace(
            reach=self.reach or TOUCHING[transform.stack.lattice],
            links=self.links or ("uncrossed" if is_gridshell else "all"),
            radius=with_default_values(radius, (2 * usual, usual / 2)),
            end_radius=end,
            precision=self.precision or max(10.0 ** np.floor(np.log10(cell / 100)), SHORTEST),
        )

    def in_tubes_of(self, structure: Structure | None) -> Self:
        """Return a copy with the radius of the widest tube in `structure`, if it has any."""
        if not (structure and structure.tubes):
            return self
        if self.radius_by != "none":
            raise InputError("form.radius_by cannot vary stock tubes; list them in structure.sizes")
        return self.replace(radius=max(structure.tubes)[0] / 2)

    def shape(self, context: FormContext) -> Shape:
        from voxelife.forms.structure.mending import mend_truss

        transform, painter = context.transform, context.painter
        stack, structure, units = transform.stack, context.structure, context.units
        radii = self._radii(context)
        bars = find_bars(stack, self.reach or 1, self.links or "all")
        if len(bars) == 0:
            raise InputError("no two cells are within reach of each other; raise form.reach")
        ties = find_ties(stack, bars, context.joining)
        bars = np.vstack([bars, ties])
        if structure and structure.tubes and max(structure.tubes)[0] > min(transform.cell):
            raise InputError(
                f"tubes {max(structure.tubes)[0]:g} across are wider than cells of "
                f"{min(transform.cell):g}; set placement.cell to the length of a bar"
            )
        nodes, feet = transform.nodes(), structure.feet if structure else "auto"
        is_renumbered = structure and structure.clear and isinstance(feet, tuple)
        ends = find_supports(transform, nodes, "auto" if is_renumbered else feet)
        truss = Truss(
            nodes, bars, radii[bars].mean(axis=1), ends=ends, precision=self.precision or 1
        )
        colours, changes = painter.of_cells(), dict[str, float]()
        if structure:
            truss, cells, changes = mend_truss(truss, radii, structure, transform, units)
            nodes, colours = truss.nodes, None if colours is None else colours[cells]
        changes = {"ties": len(ties), **changes} if len(ties) else changes
        lines = Curves.of_segments(nodes, truss.bars, colours)
        layers = [ModelLayer(LAYER, painter.overall, lines)]
        pieces = truss.pieces
        if self.solid:
            mesh, pieces = tube_solid(truss, colours)
            layers.insert(0, ModelLayer("truss", painter.overall, mesh))
        length = float(truss.lengths.sum())
        facts = {"bars": len(truss.bars), "nodes": len(nodes), "total_length": length, **changes}
        attachment = TrussAttachment(truss, structure or Structure(), units)
        return Shape(tuple(layers), pieces, truss.tables(), facts, attachments=(attachment,))

    def _radii(self, context: FormContext) -> Points:
        """Return the radius at each cell. Raise if it is too large for the cells."""
        stack, cell = context.transform.stack, max(context.transform.cell)
        radii = context.at_cells(self, "radius")
        if self.end_radius:
            radii = through((radii[0], self.end_radius), self._shares(stack))
        if radii.max() > MAX_RADIUS * cell:
            raise InputError(
                f"tubes of radius {radii.max():g} are too thick for cells of {cell:g}; use a "
                "smaller form.radius or structure.tube, which are in the recipe's units, or a "
                "larger placement.cell"
            )
        return radii

    def _shares(self, stack: Stack) -> Points:
        """Return how far each cell is from `radius` to `end_radius`."""
        if self.radius_by == "height":  # by layer, unlike a list, so that it follows a bend
            return np.asarray(stack.cells[:, 0] / max(stack.shape[0] - 1, 1))
        ages = np.log(np.maximum(stack.cell_ages, 1))
        return np.asarray(1 - ages / ages.max() if ages.any() else ages)
