"""The path form."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from voxelife.core.colour import Painter
from voxelife.core.errors import InputError
from voxelife.core.truss import Truss
from voxelife.core.unused_keys import Ignored
from voxelife.forms.modules.form import Stretch
from voxelife.forms.modules.instancing import place_modules
from voxelife.forms.path.family import family_tree
from voxelife.forms.path.loops import loops
from voxelife.forms.path.paths import Paths
from voxelife.forms.path.piping import PITCH, loop_tube, pipe_layout
from voxelife.forms.path.strands import strands
from voxelife.forms.shape import Form, FormContext, Shape, place_mesh, require_meshable
from voxelife.forms.tubes.solid import tube_solid
from voxelife.geometry.placement.transform import GridTransform
from voxelife_exporters.model import Columns, ModelLayer
from voxelife_exporters.model.curves import Curves

JOINT = 0.04  # between modules, as a share of their length
MAX_PIPE_RADIUS = 0.2  # cells; pipes run half a cell apart
BALL_RATIO = 1.1  # a ball this much thicker than the tubes just rounds their corners
PIPE, STRAND, BRANCH = 0.15, 0.3, 0.6  # radii, in cells


NO_TUBES = Ignored(
    "form.output is lines",
    # A saved recipe lists the default thickness.
    lambda at: at.group.output == "lines" and at.group.thickness != 2 * at.group.default_radius,
)


class PathForm(Form):
    """Continuous lines through the cells, as polylines, tubes or a kit of pipe modules."""

    is_lines = True

    kind: Literal["path"] = "path"
    mode: Literal["strands", "loop", "layers", "family"] = Field(
        default="strands",
        description="strands run from the top to the ground through each cell's oldest parent; "
        "loop is one closed line through every cell of a piece; layers gives a loop for each "
        "island of each layer; family is the family tree of SproutLife's organisms.",
    )
    output: Literal["tubes", "lines", "modules"] = Field(
        default="tubes", description="What to make besides the lines, which always exist."
    )
    thickness: Annotated[float | None, NO_TUBES] = Field(
        default=None,
        ge=0.04,
        le=4,
        description="The tubes' diameter, in cells. Loops and modules run half a cell apart, so "
        "for them it is 0.3 by default and at most 0.4.",
    )
    stretch: Annotated[Stretch, Ignored.if_key("form.output", "tubes", "lines")] = None

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.mode == "family" and self.output == "modules":
            raise InputError("a family tree follows no grid, so it cannot be made of modules")
        if self._is_piped and (self.thickness or 0) > 2 * MAX_PIPE_RADIUS:
            raise InputError(f"pipes thicker than {2 * MAX_PIPE_RADIUS:g} cells would run together")
        return self

    @property
    def _is_piped(self) -> bool:
        return self.output == "modules" or self.mode in ("loop", "layers")

    @property
    def default_radius(self) -> float:
        return PIPE if self._is_piped else BRANCH if self.mode == "family" else STRAND

    @property
    def _radius(self) -> float:
        return self.thickness / 2 if self.thickness else self.default_radius

    @property
    def default_contact(self) -> Literal["corner", "face"]:
        return "face" if self.mode == "loop" else "corner"

    def resolved(self, transform: GridTransform) -> Self:
        return self.replace(thickness=2 * self._radius)

    def shape(self, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        if self.mode in ("loop", "layers"):
            paths = loops(transform.stack, within_layers=self.mode == "layers")
        else:
            paths = (strands if self.mode == "strands" else family_tree)(transform.stack)
        lines = line_layer("paths", paths, transform, painter)
        assert isinstance(lines.content, Curves)
        lengths = lines.content.lengths()
        body = self._body(paths, context)
        return replace(
            body,
            layers=(*body.layers, lines),
            tables={**body.tables, "paths": partial(_point_table, paths, transform)},
            facts={"paths": len(lengths), "total_length": float(lengths.sum())},
        )

    def _body(self, paths: Paths, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        stack, radius = transform.stack, self._radius
        if self.output == "modules":
            pipes = pipe_layout(paths, stack, radius / PITCH).above(context.buried_layers)
            return place_modules(
                pipes, transform, painter, PITCH * (1 - JOINT), stretch=self.stretch
            )
        radii = np.full(len(paths.links), radius * min(transform.cell))
        truss = Truss(transform.to_world(paths.points), paths.links, radii, BALL_RATIO)
        if self.output == "lines":
            return Shape((), truss.pieces)
        if self._is_piped:
            require_meshable(stack, 4, 0, "use a smaller stack")
            tube = loop_tube(paths, stack, radius / PITCH)
            mesh, pieces = place_mesh(tube, transform, painter, transform.knots(2)), truss.pieces
        else:
            mesh, pieces = tube_solid(truss, painter.at(paths.points) if painter.varies else None)
        return Shape((ModelLayer("tubes", painter.overall, mesh),), pieces)


def line_layer(name: str, paths: Paths, transform: GridTransform, painter: Painter) -> ModelLayer:
    """Return the paths as a model layer of curves, in world coordinates."""
    colours = painter.at(paths.points) if painter.varies else None
    curves = paths.curves(transform.to_world(paths.points), colours)
    return ModelLayer(name, painter.overall, curves)


def _point_table(paths: Paths, transform: GridTransform) -> Columns:
    """Return a row for each point of each path, in order."""
    x, y, z = transform.to_world(paths.points)[paths.indices].T
    counts = np.diff(paths.starts)
    return {"x": x, "y": y, "z": z, "path": np.repeat(np.arange(len(counts)) + 1, counts)}
