"""A loft: plans at heights, and the region of the board that runs through them."""

from functools import lru_cache
from itertools import pairwise
from math import prod
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from voxelife.core.errors import InputError, SizeError
from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.notes import note
from voxelife.core.options import Options
from voxelife.core.stack import Stack
from voxelife.core.unused_keys import Ignored
from voxelife.core.voxels import Voxels
from voxelife.engines.envelope import MAX_SITES
from voxelife.engines.mask import Mask, box_around, stencil
from voxelife.engines.rules.transition import Space
from voxelife.geometry.placement.scale import Coordinate

if TYPE_CHECKING:
    from voxelife.engines.pairing import Plan

MAX_LEVELS = 200
MAX_PIECES = 500  # in a plan; each is compared with every piece of the next
BORDER = 2  # empty sites around the plans
ORIGIN = np.zeros((1, 2), np.int64)

SET_BY_HEIGHT = Ignored(
    "the height sets it",
    # A saved recipe holds the layers of its last build, which an override may have outdated.
    lambda at: (
        not at.given.filled_in
        and all(
            (level.height, level.layer) != (at.group.height, at.value)
            for level in at.recipe.engine.loft
        )
    ),
)


class Level(Options):
    """A plan that a loft passes through."""

    height: Coordinate = Field(
        description="Where the plan lies, in the recipe's units. The model's underside is at the "
        "first height, and its top is at the last."
    )
    plan: Mask = Field(
        description="A disc, ring, polygon or file, as for a mask. Drawings keep their size and "
        "place. Typed plans are in cells, from the origin or from the middle of the drawings."
    )
    layer: Annotated[int | None, SET_BY_HEIGHT] = Field(
        default=None,
        ge=-MAX_SPAN,
        le=MAX_SPAN,
        description="Written by voxelife: the layer at this height. The plan is then in cells "
        "from the board's cell [0, 0].",
    )

    @property
    def is_fitted(self) -> bool:
        """Whether a build has put it on the board."""
        return self.layer is not None and not getattr(self.plan, "file", None)

    def moved(self, shift: complex, layers: int) -> Self:
        """Return a fitted level that is moved by x + iy, and up by some layers."""
        return self.replace(plan=self.plan.moved(shift), layer=(self.layer or 0) + layers)


def _rises(levels: tuple[Level, ...]) -> tuple[Level, ...]:
    if len(levels) < 2:
        raise InputError("a loft needs at least two plans, each with its height")
    for lower, upper in pairwise(levels):
        if upper.height <= lower.height:
            raise InputError(
                f"list the plans from the lowest to the highest, each at its own height: "
                f"{upper.height:g} follows {lower.height:g}"
            )
    return levels


Loft = Annotated[tuple[Level, ...], Field(max_length=MAX_LEVELS), AfterValidator(_rises)]


@lru_cache(maxsize=2)
def loft_voxels(loft: tuple[Level, ...], space: Space) -> Voxels:
    """Return the region of a resolved loft, on the board."""
    from voxelife.engines.lofting import swept

    layers = [level.layer for level in loft if level.layer is not None]
    if len(layers) < len(loft):
        raise InputError("a loft is fitted to the cells only when a whole recipe is grown")
    plans, corner = plans_of(loft, space, layers[-1] - layers[0] + 1)
    cells = swept(plans, [layer - layers[0] for layer in layers])
    plan = np.argwhere(cells.any(axis=0))
    (top, left), (bottom, right) = plan.min(axis=0), plan.max(axis=0) + 1
    return Voxels(cells[:, top:bottom, left:right], np.append(layers[0], corner + plan.min(axis=0)))


def note_cut_ends(loft: Voxels, stack: Stack) -> None:
    """Add a note if steered growth lacks some cells of the first or the last plan."""
    cells, corner = loft.in_box_of(stack)
    for name, layer in ("first", 0), ("last", len(cells) - 1):
        kept = np.count_nonzero(stack.cells[:, 0] == corner[0] + layer)
        if kept < (sites := np.count_nonzero(cells[layer])):
            note(
                f"the board, mask or envelope keeps only {kept:,} of the {sites:,} cells of the "
                f"{name} plan of engine.loft"
            )


def plans_of(
    loft: tuple[Level, ...], space: Space, layers: int
) -> tuple[list["Plan"], NDArray[np.int64]]:
    """Return the sites of the plans in one box, and the y, x of that box on the board."""
    from voxelife.engines.pairing import Plan, Plane

    boxes = np.array([box_around(level.plan, ORIGIN, space) for level in loft])
    corner = boxes[:, 0].min(axis=0) - BORDER
    shape = (boxes[:, 1].max(axis=0) + BORDER - corner).tolist()
    advice = "use smaller plans, or set a larger placement.cell"
    require_within(prod(shape) * layers, MAX_SITES, "sites around a loft", advice)
    sites = np.indices(shape).reshape(2, -1).T + corner
    plans = []
    for index, level in enumerate(loft):
        cells = stencil(level.plan, ORIGIN, space)(sites).reshape(shape)
        if not cells.any():
            raise SizeError(f"engine.loft[{index}].plan is too small to hold a cell")
        plans.append(plan := Plan(cells, Plane(space == "hexagonal")))
        what = f"separate pieces in engine.loft[{index}].plan"
        require_within(int(plan.pieces.max()) + 1, MAX_PIECES, what, "use a simpler plan")
    return plans, corner
