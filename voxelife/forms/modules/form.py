"""The modules form."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from voxelife.core.errors import InputError
from voxelife.core.unused_keys import Context, Ignored
from voxelife.forms.modules.instancing import (
    ModuleLayout,
    place_modules,
    require_module_limit,
    unique_names,
)
from voxelife.forms.modules.module import Module
from voxelife.forms.modules.overlaps import check_overlaps, union_of
from voxelife.forms.modules.shapes import PIPES, SOLIDS
from voxelife.forms.modules.sides import SIDES, STEPS, turns_of
from voxelife.forms.shape import Form, FormContext, Shape
from voxelife.geometry.fields.field import AnyField, within
from voxelife.geometry.placement.transform import GridTransform

DEFAULT_SHAPES = {
    "state": SOLIDS,
    "age": ("sphere", "frame", "cube"),
    "neighbours": tuple(PIPES),
    "choice": ("frame", "octahedron", "sphere", "cube"),
}


def _is_regular(at: Context) -> bool:
    """Return whether all cells are equal cubes, so that stretching changes nothing."""
    design = at.design
    is_cubic = design and design.stack.lattice == "square" and len({*design.report.cell}) == 1
    return bool(at.recipe.placement.is_straight and is_cubic)


def _are_unused(at: Context) -> list[bool]:
    """Flag the shapes that no cell took. Defaults, which saved recipes list, are exempt."""
    form = at.recipe.form
    names = [module.name for module in form.shapes]
    if tuple(names) == DEFAULT_SHAPES[form.picked_by] or not at.design:
        return []
    used = at.design.model.tables["counts"]()["module"]  # the report has none after a finish
    pipes = PIPES if form.picked_by == "neighbours" else ()
    pairs = zip(names[: len(at.value)], unique_names(names), strict=False)
    return [name not in pipes and unique not in used for name, unique in pairs]


UNUSED_SHAPE = Ignored("no cell takes that shape", _are_unused, each=True)
BESIDE_CHOICE = Ignored("form.choice is set", lambda at: at.group.choice is not None)
Stretch = Annotated[
    bool | None,
    Ignored("the cells are equal cubes in a straight column", _is_regular),
    Field(
        description="Whether modules follow a twist, taper or bend so that they still meet, as "
        "they do by default. If not, they are equal, rigid parts that fit the smallest cell."
    ),
]


class Modules(Form):
    """A shape at each cell, chosen and turned by the cell's state, age or neighbours."""

    kind: Literal["modules"] = "modules"
    by: Annotated[Literal["state", "age", "neighbours"], BESIDE_CHOICE] = Field(
        default="state",
        description="What picks a cell's shape from the list. By state, the first is for state 1, "
        "and the list repeats. By age, the first is for the newborn and the last for all older "
        "ones. By neighbours, it is the first shape that can be rotated to connect to the cell's "
        "face neighbours.",
    )
    choice: Annotated[AnyField | None, within(0, 1, usual=(0, 1))] = Field(
        default=None,
        description="A field that picks the shapes in place of by: 0 is the first in the list, 1 "
        "is the last, and each has an equal share of the range.",
    )
    size: Annotated[AnyField, within(0.05, 2, usual=(1, 0.3))] = Field(
        default=1.0,
        description="A field, from 0.05 to 2: a multiple of each module's size. At 1 it fills its "
        "cell.",
    )
    shapes: Annotated[tuple[Module, ...], Field(max_length=256), UNUSED_SHAPE] = Field(
        default=(),
        description="Built-in names, mesh files or tables. The default is cube, sphere and other "
        "solids by state; sphere, frame and cube by age; all the pipes by neighbours; and frame, "
        "octahedron, sphere and cube by choice.",
    )
    gap: float = Field(
        default=0.04,
        ge=0.002,
        le=0.9,
        description="The joint between modules, as a share of the cell. Each is its own solid.",
    )
    stretch: Stretch = None
    fused: bool = Field(
        default=False,
        description="The union of the modules, in one colour, in every format. An STL is always "
        "fused if a scale or turn makes them overlap.",
    )

    @field_validator("shapes", mode="before")
    @classmethod
    def _one_or_many(cls, shapes: object) -> object:
        return shapes if isinstance(shapes, list | tuple) else [shapes]

    @property
    def picked_by(self) -> Literal["state", "age", "neighbours", "choice"]:
        return self.by if self.choice is None else "choice"

    def resolved(self, transform: GridTransform) -> Self:
        shapes: list[Module | str] = [module.embedded() for module in self.shapes]
        if self.picked_by == "neighbours" and all(module.name in PIPES for module in self.shapes):
            # Add the missing pipes, so that every cell has one that fits.
            shapes += [name for name in PIPES if name not in (m.name for m in self.shapes)]
        return self.replace(shapes=shapes or DEFAULT_SHAPES[self.picked_by])

    def shape(self, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        stack, modules = transform.stack, self.shapes
        require_module_limit(len(stack))
        turns = np.broadcast_to(np.eye(3, dtype=np.int64), (len(stack), 3, 3))
        match self.picked_by:
            case "choice":
                places = context.at_cells(self, "choice") * len(modules)
                choices = places.astype(np.intp).clip(0, len(modules) - 1)
            case "state":
                choices = (stack.cell_states.astype(np.intp) - 1) % len(modules)
                choices[stack.cell_ages == 0] = 0  # repair cells take the first shape
            case "age":
                choices = (stack.cell_ages.astype(np.intp) - 1).clip(0, len(modules) - 1)
            case "neighbours":
                masks = [(stack.neighbours(step) >= 0) << n for n, step in enumerate(STEPS)]
                choices, turns = fit_modules([m.mask for m in modules], np.sum(masks, axis=0))
        names, prototypes = [m.name for m in modules], [m.prototype() for m in modules]
        sizes = context.at_cells(self, "size")
        layout = ModuleLayout(
            names, prototypes, stack.cells.astype(np.float64), choices, turns, sizes
        )
        layout = layout.above(context.buried_layers)
        shape = place_modules(layout, transform, painter, 1 - self.gap, stretch=self.stretch)
        if self.fused:
            return union_of(shape, painter.overall)
        return check_overlaps(shape, sizes.max(), self.replace(fused=True))


def fit_modules(
    offered: list[int | None], masks: NDArray[np.integer]
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return, for each mask of sides, the first offered mask that fits, and its rotation."""
    choices, turns = np.zeros(64, np.intp), np.tile(np.eye(3, dtype=np.int64), (64, 1, 1))
    for mask in np.unique(masks).tolist():
        fits = [n for n, own in enumerate(offered) if own is None or mask in turns_of(own)]
        if not fits:
            sides = " and ".join(side for n, side in enumerate(SIDES) if mask >> n & 1)
            cell = f"neighbours on {sides}" if sides else "no neighbour"
            raise InputError(
                f"no shape fits a cell with {cell}; end form.shapes with one that fits all, "
                "such as sphere"
            )
        choices[mask] = fits[0]
        if (own := offered[fits[0]]) is not None:
            turns[mask] = turns_of(own)[mask]
    return choices[masks], turns[masks]
