"""The `Goal` of steering: a region of the board, and the density wanted at each of its sites."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.attachment import Attachment
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note
from voxelife.core.stack import Box, Lattice, Stack
from voxelife.core.voxels import Voxels
from voxelife.engines.engine import Growth, R, RecipeView
from voxelife.engines.steering.grid import Grid
from voxelife.engines.steering.noise import SymmetricNoise
from voxelife.engines.steering.options import Steerable
from voxelife.engines.steering.rounds import FULL
from voxelife.engines.symmetries import first_copies
from voxelife.geometry.fields.field import AnyField, is_absolute, sample_within, where_to_look
from voxelife.geometry.fields.kind import FieldKind
from voxelife.geometry.fields.rasters import as_levels
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.placement.column import Column
from voxelife.geometry.placement.placement import Placement
from voxelife.geometry.placement.transform import GridTransform, Points, axis_of
from voxelife_exporters.model import Units

States = NDArray[np.uint8]

KEY = "engine.density"
NEEDS_A_REGION = (
    "engine.density needs a region to fill: "
    "set engine.envelope, engine.loft, engine.mask or engine.size"
)
FLARE = (0.75, 0.55, 0.42)  # the least density in the layers next to a solid end
UNLIKE = 0.05  # a difference in density that shows
MAX_UPDATES = 300_000_000  # sites in the region's box, times generations
MAX_LAYER_SITES, MAX_PADDED_SITES = 4_000_000, 100_000_000  # with the margin of a `Grid`


class Steered(Protocol):
    """The keys of an engine that steering reads."""

    @property
    def density_field(self) -> AnyField | None: ...
    @property
    def weave(self) -> float | None: ...
    @property
    def has_solid_ends(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class Goal(Attachment):
    """What steering aims for. A design keeps it, for forms and the studio to read."""

    region: Voxels
    target: NDArray[np.uint8]  # [z, y, x] in the region's box, from 0 to FULL; 0 outside it
    lattice: Lattice
    placement: Placement  # the recipe's, with its size and position fixed if the target needs them
    weave: float | None
    has_solid_ends: bool
    random_seed: int
    field: AnyField = 0.0  # resolved
    axis: tuple[float, float] | None = None  # the middle of the region, if the target needs it
    lift: float = 0.0  # on a bent placement: the rise that puts the region's bottom at z = 0
    attachments: tuple[Attachment, ...] = ()  # from the field

    @classmethod
    def of(
        cls,
        engine: Steered,
        region: Voxels | None,
        floor: Voxels | None,
        board: Box | None,
        lattice: Lattice,
        recipe: RecipeView | None,
        random_seed: int,
    ) -> Self:
        """Sample the engine's density in `region`, where the placement will put each site.

        A `floor` is solid. Without a recipe, the placement is a plain column.
        """
        if region is None:
            raise InputError(NEEDS_A_REGION)
        placement, units = (recipe.placement, recipe.units) if recipe else (Column(), "mm")
        if board and placement.joins_sides:
            corner = np.array([*region.corner[:2], board.left])
            region = Voxels(region.window(corner, (*region.cells.shape[:2], board.width)), corner)
        _require_small(region)
        field, axis, lift, hint = engine.density_field or 0.0, None, 0.0, ""
        target = np.zeros(region.cells.shape, np.uint8)
        found: list[Attachment] = []
        if isinstance(field, float):
            target[region.cells] = as_levels(np.array(field))
        else:
            is_bent = not placement.has_level_layers or (
                placement.joins_sides and isinstance(field, FieldKind)
            )
            is_fixed = is_absolute(field) or is_bent
            # A cylinder that is sized for the grown cells may be too tight for the whole region.
            is_unrolled = placement.joins_sides and not is_fixed
            sized, scene = _placed(region, lattice, Column() if is_unrolled else placement, units)
            if recipe:
                scene = replace(scene, surroundings=recipe.surroundings, attachments=found)
            if is_fixed:
                placement = sized.fixed(scene.transform)
            axis, hint = scene.transform.stack.axis, where_to_look(field, scene)
            lift = scene.lift if is_absolute(field) and not placement.has_level_layers else 0.0
            field, values = sample_within(field, scene, KEY, 0, 1)
            # A mirrored placement shows the sites again, after their first showing.
            count = np.count_nonzero(region.cells)
            target[region.cells] = as_levels(values[:count])
            if len(values) > count:
                _note_if_halves_differ(_density_at(scene.transform.stack, region, target), values)
            lift *= not target[region.cells].all()  # if all is filled, the form reaches the ground
        if not target.any():
            raise InputError(f"{KEY} is 0 in the whole region, so nothing would grow{hint}")
        if floor:
            target[floor.window(region.corner, target.shape) & region.cells] = FULL
        if not target[0].any():  # growth starts from a foot, beneath the lowest part of the field
            lowest = region.cells[0] & (target[target.any(axis=(1, 2)).argmax()] > 0)
            target[0] = lowest if lowest.any() else region.cells[0]
        keys = engine.weave, engine.has_solid_ends, random_seed
        return cls(region, target, lattice, placement, *keys, field, axis, lift, tuple(found))

    def applied_to(self, recipe: R, engine: Steerable) -> R:
        """Return `recipe` with `engine`, and with the field and the placement as they were used."""
        if isinstance(engine.density, FieldKind):
            engine = engine.replace(density=self.field)
        return recipe.replace(engine=engine, placement=self.placement)

    def growth(
        self, recipe: R, engine: Steerable, stack: Stack, name: str, *attachments: Attachment
    ) -> Growth[R]:
        """Return the result of an engine. Each cell is placed where its site was sampled."""
        arranged = self.axis and self.placement.arranged(replace(stack, axis=self.axis))
        attachments = (*attachments, *self.attachments, self)
        growth = Growth(self.applied_to(recipe, engine), stack, name, attachments)
        return replace(growth, arranged=arranged, transform=self._transform if self.lift else None)

    def _transform(self, cells: Stack) -> GridTransform:
        """Keep a ring at the field's points, even if the bottom of its region is empty."""
        transform = self.placement.transform(cells)
        if self.lift - Scene(transform).lift < min(transform.cell) / 2:
            return transform
        note(f"the model is above the ground, since that keeps it at the points of {KEY}")
        return replace(transform.raised(self.lift), stands=False)

    def scene(self, placement: Placement, units: Units) -> Scene:
        """Return the sites of the region, where `placement` puts them."""
        return _placed(self.region, self.lattice, placement, units)[1]

    def density_at(self, stack: Stack) -> Points:
        """Return the density at each cell of an arranged stack, or NaN outside the region."""
        return _density_at(stack, self.region, self.target)

    @property
    def wraps(self) -> bool:
        """Whether the first and the last column are neighbours in the world."""
        return self.placement.joins_sides

    @property
    def flare(self) -> tuple[float, ...]:
        """The least density of the layers that lead into each solid end, from that end."""
        return FLARE[: len(self.target) // 4] if self.has_solid_ends else ()

    @cached_property
    def box(self) -> Box:
        _, top, left = self.region.corner.tolist()
        return Box(top, left, *self.target.shape[1:])

    def inputs(self) -> object:
        """Return all that steering reads of the goal, in a form that `==` can compare."""
        arrays = self.region.cells, self.region.corner, self.target
        keys = self.lattice, self.wraps, self.weave, self.has_solid_ends, self.random_seed
        return self.target.shape, *keys, *(array.tobytes() for array in arrays)

    def noise(self, seed: States) -> SymmetricNoise:
        """Return the random numbers for growth from these `[z, y, x]` states."""
        copies = first_copies([seed, self.region.cells, self.target], self.lattice == "hexagonal")
        return SymmetricNoise(self.random_seed, copies)

    def stack(self, states: States) -> Stack:
        """Return the stack of these `[z, y, x]` states. Its layers are generations 0, 1, 2…"""
        return _stack(states, self.region, self.lattice)


def require_few_updates(generations: int, sites: int, advice: str) -> None:
    """Raise if steering is too much work. A generation costs at least as much as 1,000 sites."""
    require_within(generations * max(sites, 1000), MAX_UPDATES, "site updates to steer", advice)


def _require_small(region: Voxels) -> None:
    """Raise if the region needs too much memory. In a thin one, most of that is the margin."""
    layer, advice = Grid(region.cells.shape[1:]).size, "use larger or fewer cells"
    require_within(layer, MAX_LAYER_SITES, "sites in and around a layer to steer", advice)
    sites = layer * len(region.cells)
    require_within(sites, MAX_PADDED_SITES, "sites in and around the region to steer", advice)


def _density_at(stack: Stack, region: Voxels, target: NDArray[np.uint8]) -> Points:
    region = region.in_box_of(stack)
    last = region.corner[0] + len(region.cells) - 1
    sites = stack.cells.copy()
    sites[:, 0] = last - np.abs(last - sites[:, 0])  # mirrored layers run back down
    inside, values = region.holds(sites), np.full(len(sites), np.nan)
    values[inside] = target[tuple((sites[inside] - region.corner).T)] / FULL
    return values


def _note_if_halves_differ(copied: Points, wanted: Points) -> None:
    if np.nanmax(np.abs(copied - wanted)) > UNLIKE:
        note(
            f"{KEY} shapes only the first half, since placement.mirror copies that half; "
            "set placement.mirror = false to follow the whole field"
        )


def _placed(
    region: Voxels, lattice: Lattice, placement: Placement, units: Units
) -> tuple[Placement, Scene]:
    """Return the placement, with its sizes chosen for the whole region, and the placed sites."""
    placement = placement.embedded(units)
    sites = _stack(region.cells, region, lattice)
    sites = placement.arranged(replace(sites, axis=axis_of(sites.cropped())))
    placement = placement.sized(sites, units)
    return placement, Scene(placement.transform(sites), units)


def _stack(states: NDArray[np.uint8 | np.bool_], region: Voxels, lattice: Lattice) -> Stack:
    (floor, top, left), (layers, rows, columns) = region.corner.tolist(), states.shape
    is_live = states > 0
    plans = [np.flatnonzero(layer).astype(np.int32) for layer in is_live]
    cells = np.empty((sum(map(len, plans)), 3), np.int32)  # less memory than argwhere
    cells[:, 0] = np.repeat(np.arange(layers, dtype=np.int32), list(map(len, plans)))
    sites = np.concatenate(plans)
    cells[:, 1] = y = sites // columns
    cells[:, 2] = sites - y * columns
    kept = states[is_live].astype(np.uint8) if states.max() > 1 else np.ones(len(cells), np.uint8)
    shape, place = (layers, rows, columns), (left, top)
    return Stack(shape, cells, kept, np.arange(layers), lattice=lattice, origin=place, floor=floor)
