"""Keeps a drawn mask or envelope at its place on the board when the seed changes.

Both are stored relative to the seed, so a seed of another size would move them.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.schema import value_at
from voxelife.engines.centring import fit_states
from voxelife.engines.engine import R, RecipeView
from voxelife.engines.envelope import Envelope
from voxelife.engines.mask import PolygonMask, middle_of
from voxelife.engines.rules.transition import MAX_STATES
from voxelife.engines.seeding import Seeded, resolve_seed


class SeedPosition(NamedTuple):
    corner: NDArray[np.int64]  # the x, y, z on the board of the seed's bounding box
    middle: complex  # x + iy, with y up

    @classmethod
    def of(cls, recipe: RecipeView) -> Self:
        engine, _, pattern = resolve_seed(recipe.engine, recipe.seed, recipe.random_seed)
        corner = engine.seed_corner(pattern)
        cells = fit_states(pattern, MAX_STATES, own_rule=False).sites[:, -2:]
        cells = cells - cells.min(axis=0) + corner[1:] if len(cells) else cells
        return cls(corner[::-1], middle_of(cells, engine.soup_defaults(pattern)[0]))


def keep_in_place(new: R, old: RecipeView, *, is_mask_drawn: bool) -> R:
    """Return `new`, with any embedded mask or envelope where it stood with the seed of `old`."""
    drawn = {"envelope": value_at(new.engine, "envelope.cells"), "mask": is_mask_drawn}
    bounds = {key: value_at(new.engine, key) for key, is_drawn in drawn.items() if is_drawn}
    kept = {key: one for key, one in bounds.items() if one == value_at(old.engine, key)}
    if not (kept and isinstance(new.engine, Seeded) and isinstance(old.engine, Seeded)):
        return new
    before, after = SeedPosition.of(old), SeedPosition.of(new)
    moved = {key: _moved(one, before, after) for key, one in kept.items()}
    return new.replace(engine=new.engine.replace(**moved))


def _moved(
    bounds: Envelope | PolygonMask, old: SeedPosition, new: SeedPosition
) -> Envelope | PolygonMask:
    """Return `bounds`, which are relative to the `old` seed, made relative to the `new` one."""
    if isinstance(bounds, Envelope):
        return bounds.replace(corner=(np.array(bounds.corner) + old.corner - new.corner).tolist())
    return bounds.moved(old.middle - new.middle)
