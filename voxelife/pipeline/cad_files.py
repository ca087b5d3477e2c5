"""Reads the drawings and meshes that a recipe gives as its seed, mask, envelope and loft."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voxelife.core.schema import value_at
from voxelife.core.stack import Stack
from voxelife.core.vox_file import is_vox, read_vox
from voxelife.engines.envelope import MAX_SITES, Envelope
from voxelife.engines.mask import PolygonMask
from voxelife.engines.patterns.seed import Seed
from voxelife.geometry.cad.drawn import Points, is_drawing
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import Units
from voxelife_exporters.model.drawing import is_closed

if TYPE_CHECKING:
    from voxelife.engines.patterns.drawing import Sketch
    from voxelife.geometry.meshes.mending import Triangles

NO_POINTS = np.empty((0, 3))


class CadInputs(NamedTuple):
    """The drawn geometry, in the recipe's units."""

    seed: "Sketch | None" = None
    boundary: list[Points] | None = None
    envelope: "Triangles | None" = None
    voxels: Stack | None = None  # an envelope from a .vox file
    plans: dict[int, list[Points]] | None = None  # a loft's drawings, by their place in it
    wall_y: float = 0.0  # where a screen stands, once its drawings are laid flat

    @property
    def is_empty(self) -> bool:
        parts = self.seed, self.boundary, self.envelope, self.voxels, self.plans
        return all(part is None for part in parts)

    @property
    def plan_curves(self) -> list[Points]:
        """The closed curves of the loft's drawings."""
        return [one for plan in (self.plans or {}).values() for one in plan if is_closed(one)]

    @property
    def outlines(self) -> list[Points]:
        """The points of the seed, the boundary and the loft."""
        seed = [self.seed.vertices] if self.seed else []
        return [*seed, *(self.boundary or ()), *self.plan_curves]

    def points(self) -> dict[str, Points]:
        """Return the points of each part, by its table in the recipe."""
        parts = {
            "seed": self.seed.vertices if self.seed else NO_POINTS,
            "engine.mask": np.concatenate([NO_POINTS, *filter(is_closed, self.boundary or ())]),
            "engine.envelope": NO_POINTS
            if self.envelope is None
            else self.envelope.corners.reshape(-1, 3),
        }
        for n, plan in (self.plans or {}).items():
            parts[f"engine.loft[{n}].plan"] = np.concatenate([NO_POINTS, *filter(is_closed, plan)])
        return {table: points for table, points in parts.items() if len(points)}


def read_cad_inputs(recipe: Recipe) -> CadInputs:
    """Read the drawings and meshes that `recipe` names."""
    drawn, seed, units = CadInputs(), recipe.seed, recipe.units
    is_plate = recipe.form.is_plate
    if seed.path and is_drawing(seed.path) and not seed.parts:
        from voxelife.engines.patterns.drawing import Sketch

        drawn = drawn._replace(seed=Sketch(*_read(seed.path, seed, units, is_plate)))
    mask, envelope = value_at(recipe, "engine.mask"), value_at(recipe, "engine.envelope")
    if _is_drawn(mask):
        drawn = drawn._replace(boundary=_read(mask.file, mask, units, is_plate)[0])
    loft = value_at(recipe, "engine.loft") or ()
    if not all(level.is_fitted for level in loft):
        drawn = drawn._replace(
            plans={
                n: _read(plan.file, plan, units)[0]
                for n, level in enumerate(loft)
                if _is_drawn(plan := level.plan)
            }
        )
    if isinstance(envelope, Envelope) and envelope.file and is_vox(envelope.file):
        drawn = drawn._replace(voxels=read_vox(envelope.file, MAX_SITES))
    elif isinstance(envelope, Envelope) and envelope.file:
        from voxelife.pipeline.envelope_file import read_envelope

        drawn = drawn._replace(envelope=read_envelope(envelope.file, envelope, units))
    elif isinstance(envelope, Envelope) and envelope.profile and not envelope.cells:
        from voxelife.geometry.profile import revolved_through

        drawn = drawn._replace(envelope=revolved_through(envelope.profile, "the profile"))
    return drawn


def _read(
    path: Path, keys: Seed | PolygonMask, units: Units, in_own_plane: bool = False
) -> tuple[list[Points], Points]:
    from voxelife.geometry.cad.curves import read_drawing

    return read_drawing(path, units, keys.cad_layer, keys.file_units, in_own_plane=in_own_plane)


def _is_drawn(mask: object) -> bool:
    return isinstance(mask, PolygonMask) and bool(mask.file) and not mask.is_image
