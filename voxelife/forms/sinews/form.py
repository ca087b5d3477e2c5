"""The sinews form."""

from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from voxelife.core.colour import Colours, Painter
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.stack import Stack
from voxelife.forms.path.family import has_family
from voxelife.forms.shape import Form, FormContext, Shape
from voxelife.forms.sinews.bundling import bundle, merge_within
from voxelife.forms.sinews.descent import cell_descent, family_descent
from voxelife.forms.sinews.flares import flare
from voxelife.forms.sinews.lines import centre_lines
from voxelife.forms.sinews.loads import blur, link_loads, node_loads
from voxelife.forms.sinews.network import Network, Values
from voxelife.forms.sinews.pruning import prune, without_light_twigs
from voxelife.forms.sinews.solid import Rods, rod_solid
from voxelife.forms.sinews.tension import draw_taut, ease
from voxelife.forms.sinews.walls import onto_wall
from voxelife.geometry.fields.field import AnyField, within
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.placement.scale import Length, as_length, round_digits
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife_exporters.model import ModelLayer

MAX_CELLS = 3_000_000
RADIUS, GROWTH = 0.125, 0.35  # a strand's radius in cells is RADIUS × load ** GROWTH
THINNEST, THICKEST = 0.8, 8  # cells: the default and the limit of min_thickness
CEILING = 0.15  # each top cell carries a column of this share of the layers, except in a tree
TAPER, BLEND = 30, 10  # passes that blur the loads, and the fields and colours, along strands
ROOTS = 0.5  # how much wider a tree's trunk is at the ground
DETAIL_UP_TO = {5: 2_000, 4: 6_000, 3: 25_000}  # the most cells for each default detail
LOFT_CELLS = 3  # a loft's strands are thick, so for the detail its cells count this many times


class Sinews(Form):
    """Tight strands through the layers, like bone or roots, thicker where they carry more."""

    can_be_support_free = True
    is_lines = True
    leaves_cells = True
    has_detail = True

    kind: Literal["sinews"] = "sinews"
    prune: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Dead ends shorter than this share of the layers are removed. 1 keeps only "
        "what reaches the top. The default is 0.2; 1 for a loft, and 0.04 for a family tree.",
    )
    tension: float = Field(
        default=4,
        ge=0,
        le=30,
        description="Over how many layers a strand is straightened.",
    )
    spacing: float | None = Field(
        default=None,
        ge=0,
        le=10,
        description="Lines that come closer than this many cells merge into one strand. The "
        "default is 2, or 0 for a family tree.",
    )
    thickness: Annotated[AnyField, within(0.1, 4, usual=(1.5, 0.7))] = Field(
        default=1.0,
        description="A field: a multiple of each strand's usual thickness, which "
        "depends on its load.",
    )
    min_thickness: Length | None = Field(
        default=None,
        description="No strand is thinner than this, in the recipe's units. By default 0.8 cells.",
    )
    detail: int | None = Field(
        default=None,
        ge=1,
        le=12,
        description="Samples along a cell; triangles grow with its square. A low detail thickens "
        "the finest strands. By default it suits the size of the design.",
    )

    def resolved(self, transform: GridTransform) -> Self:
        require_within(len(transform.stack), MAX_CELLS, "cells for sinews", "use fewer cells")
        cell, is_tree = _cell_size(transform), has_family(transform.stack)
        is_loft = _is_loft(transform)
        cells = len(transform.stack) * (LOFT_CELLS if is_loft else 1)
        usual_prune = 1 if is_loft else 0.04 if is_tree else 0.2
        least = self.min_thickness or as_length(
            round_digits(THINNEST * cell, 2, up=False), "strands"
        )
        if least > THICKEST * cell:
            raise InputError(
                f"strands {least:g} thick are too thick for cells of {cell:.3g}; use a smaller "
                "form.min_thickness, which is in the recipe's units, or a larger placement.cell"
            )
        return self.replace(
            prune=usual_prune if self.prune is None else self.prune,
            spacing=(0 if is_tree else 2) if self.spacing is None else self.spacing,
            min_thickness=least,
            detail=self.detail or next((n for n, most in DETAIL_UP_TO.items() if cells <= most), 2),
        )

    def shape(self, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        stack, cell, least = transform.stack, _cell_size(transform), self.min_thickness or 0
        is_tree, is_loft = has_family(stack), _is_loft(transform)
        network, loads = self._strands(stack, is_tree=is_tree, is_loft=is_loft)

        scales = network.sums(context.at_cells(self, "thickness")) / network.masses
        radii = RADIUS * cell * node_loads(network, loads, TAPER) ** GROWTH
        if is_tree and stack.wrap_axis != 0:
            radii *= 1 + ROOTS * np.exp(-network.points[:, 0] * transform.cell[2] / radii / 1.5)
        radii = (radii * blur(network, scales, loads, BLEND)).clip(least / 2)
        if context.wall is not None:
            network = onto_wall(network, loads, radii, context.wall)
        nodes = transform.to_world(network.points)
        rods = _rods(network, nodes, radii)
        if is_loft:
            ends = [end for end, nodes_in_it in enumerate(network.ends) if nodes_in_it.any()]
            rods = Rods.joined([rods, *(flare(network, loads, radii, transform, x) for x in ends)])
        detail = self.detail or 2
        mesh, pieces = rod_solid(rods, _end_planes(transform), least, cell / detail)
        colours = _colours(network, loads, painter)
        solid = ModelLayer("sinews", painter.overall, colour_by_nearest(mesh, nodes, colours))
        curves = centre_lines(network, loads).curves(nodes, colours)
        lines, lengths = ModelLayer("centre_lines", painter.overall, curves), curves.lengths()
        facts = {"detail": detail, "strands": len(lengths), "total_length": float(lengths.sum())}
        return Shape((solid, lines), pieces, facts=facts, centres=network.points)

    def _strands(self, stack: Stack, *, is_tree: bool, is_loft: bool) -> tuple[Network, Values]:
        """Return the lines of descent, pruned, bundled and taut, and the load on each link."""
        network = (family_descent if is_tree else cell_descent)(stack)
        if not len(network.links):
            raise InputError(
                "sinews need cells that touch from one layer to the next; grow more layers, or "
                "lower engine.speed"
            )
        loads_of = partial(link_loads, on_top=0 if is_tree else CEILING * stack.shape[0])
        network = prune(network, round((self.prune or 0) * stack.shape[0]))
        if self.prune and is_tree:
            network = without_light_twigs(network, loads_of(network))
        if self.spacing:
            network = bundle(network, self.spacing)
        slide = not (is_tree or is_loft)
        network = draw_taut(network, loads_of(network), self.tension, ends_slide=slide)
        if self.spacing:  # tension closes small loops
            network = merge_within(network, self.spacing / 2)
        loads = loads_of(network)
        return ease(network, loads, self.tension), loads


def _cell_size(transform: GridTransform) -> float:
    """Return the side of a square with the area of a cell's plan."""
    return float(np.sqrt(transform.cell[0] * transform.cell[1]))


def _is_loft(transform: GridTransform) -> bool:
    """Return whether the first and the last layer are level plans, which the form must meet."""
    if not all(transform.flat_ends) or transform.swept_axis != 0:
        return False
    return np.allclose(_end_planes(transform)[:, 1, 2], (-1, 1))


def _end_planes(transform: GridTransform) -> Points:
    """Return a point and the outward normal of the first and the last face. A ring has none."""
    stack = transform.stack
    if stack.wrap_axis == 0:
        return np.empty((0, 2, 3))
    outward = np.array([[-0.5, 0, 0], [0.5, 0, 0]])
    cells = stack.cells[[0, -1]]
    points, axes = transform.to_world(cells + outward), transform.cell_axes(cells + outward)
    normals = np.cross(axes[:, :, 0], axes[:, :, 1])
    normals *= (normals * (points - transform.to_world(cells))).sum(axis=1, keepdims=True)
    return np.stack([points, normals / np.linalg.norm(normals, axis=1, keepdims=True)], axis=1)


def _colours(network: Network, loads: Values, painter: Painter) -> Colours | None:
    """Return the mean colour of each node's cells, blended along the strands."""
    if (of_cells := painter.of_cells()) is None:
        return None
    means = (network.sums(channel.astype(float)) / network.masses for channel in of_cells.T)
    return np.transpose([blur(network, mean, loads, BLEND) for mean in means]).round().astype("u1")


def _rods(network: Network, nodes: Points, radii: Values) -> Rods:
    """Return a rod for each link, and one of no length for each end, to run through its plane."""
    first, last = network.ends
    points = np.flatnonzero(first | last | (network.degrees == 0))
    pairs = np.vstack([network.links, np.column_stack([points, points])])
    cuts = np.full(pairs.shape, -1)
    cuts[len(network.links) :] = np.where(np.c_[first, last][points], [0, 1], -1)
    return Rods(np.column_stack([nodes, radii])[pairs], np.ones(len(pairs)), cuts)
