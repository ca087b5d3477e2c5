"""A 3D automaton after John Frazer's Universal Constructor. The default table is our own."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from math import prod
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.options import Options
from voxelife.core.pattern import Pattern
from voxelife.core.stack import Stack
from voxelife.core.unused_keys import Ignored
from voxelife.engines.centring import fit_states
from voxelife.engines.cut_off import note_cut, note_seed_cut
from voxelife.engines.edits import TOO_LATE, Edit, by_generation
from voxelife.engines.engine import RecipeView
from voxelife.engines.envelope import Envelope
from voxelife.engines.rules.transition import MAX_STATES, Space
from voxelife.engines.seeding import Extent, Seeded
from voxelife.engines.stepping.step_limits import MAX_GENERATIONS
from voxelife.engines.stepping.volume import Size, Volume, layers_as_generations
from voxelife_exporters.model.mesh import slabs
from voxelife_exporters.runtime.progress import track

DEFAULT_STATES = 8
MAX_SITES = 256**3
MAX_SITE_STEPS = 5_000_000_000

States = NDArray[np.uint8]  # states, as [z, y, x]
Index = Annotated[int, Field(ge=0, le=MAX_SPAN)]
Row = Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=7, max_length=7)]


class Obstacle(Options):
    """A box where nothing grows. It does not count as a neighbour, but it supports cells."""

    corner: tuple[Index, Index, Index] = Field(
        default=(0, 0, 0),
        description="Its first cell as [x, y, z], from 0 at the far left corner of the floor.",
    )
    size: Size = Field(
        default=(1, 1, 1), description="Its [x, y, z] in cells; one number makes a cube."
    )


class Constructor(Seeded):
    """A 3D grid of cubes. Each one's next state depends on how many of six faces touch a cube."""

    dimensions = 3
    default_form = "modules"
    default_floating = "keep"
    default_colour = "state"

    kind: Literal["constructor"] = "constructor"
    size: Size = Field(
        default=(12, 12, 12), description="The grid's [x, y, z] in cells; one number makes a cube."
    )
    generations: int | None = Field(
        default=None,
        ge=0,
        le=MAX_GENERATIONS,
        description="The generation to build; 0 is the seed. Unset, it is just enough for growth "
        "from the floor to reach the top.",
    )
    states: int | None = Field(
        default=None,
        ge=2,
        le=MAX_STATES,
        description=f"How many states there are, 0 being empty. Unset, it is {DEFAULT_STATES}, or "
        "one for each row of the table.",
    )
    table: tuple[Row, ...] | None = Field(
        default=None,
        description="A row for each state, from 0. Its seven numbers are the next state of a cube "
        "that touches 0 to 6 others. Unset, cubes appear beside exactly one other, then age.",
    )
    obstacles: tuple[Obstacle, ...] = Field(default=(), description="Boxes where nothing grows.")
    show_obstacles: Annotated[bool, Ignored.without("obstacles")] = Field(
        default=False, description="Build the obstacles too, as one extra state."
    )
    gravity: bool = Field(
        default=False,
        description="Remove each cube that does not rest on the floor, an obstacle or another.",
    )
    envelope: Envelope | None = Field(
        default=None, description="A closed mesh that growth stays inside."
    )
    edits: Annotated[tuple[Edit, ...], TOO_LATE] = Field(
        default=(), description="Cubes placed or taken away at given generations."
    )

    _from_layers = model_validator(mode="before")(layers_as_generations)

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        require_within(sites := prod(self.size), MAX_SITES, "cells", "use a smaller size")
        work = sites * self._last_generation
        require_within(work, MAX_SITE_STEPS, "cells times generations", "ask for fewer")
        table = self._table
        if not 2 <= len(table) <= MAX_STATES or len(table) != (self.states or len(table)):
            wanted = self.states or f"from 2 to {MAX_STATES}"
            raise InputError(f"the table needs {wanted} rows, one for each state, not {len(table)}")
        if (highest := max(map(max, table))) >= len(table):
            raise InputError(f"the table leads to state {highest}, but has no row for it")
        for obstacle in self.obstacles:
            if (np.add(obstacle.corner, obstacle.size) > self.size).any():
                raise InputError(f"the obstacle at {[*obstacle.corner]} reaches outside the grid")
        for edit in self.edits:
            cells = edit.positions(3)[:, ::-1]
            inside = np.all((cells >= 0) & (cells < self.size), axis=1)
            edit.require_possible(inside, len(table))
        return self

    @property
    def default_seed(self) -> dict[str, object]:
        return {"pattern": "block"}

    @checks_types
    def grow(self, pattern: Pattern, random_seed: int) -> Stack:
        """Return the last generation of the grid, with the age of each cube."""
        last, states = self._last_generation, len(self._table)
        ages = np.zeros(self.size[::-1], np.uint32)
        for grid in track(islice(self.grids(pattern), last + 1), "Growing", last + 1):
            ages += 1
            ages *= grid > 0
        if not grid.any():
            raise InputError(
                f"the grid is empty in generation {last:,}; try another seed, table or generation"
            )
        self._note_cuts(pattern)
        legend = ("empty", *(f"state {state}" for state in range(1, states)))
        stack = replace(
            Stack.from_array(grid),
            generations=np.full(len(grid), last),
            values={"age": ages[grid > 0]},
            legend=legend,
        )
        if self.show_obstacles and self.obstacles:
            return stack.with_cells(np.argwhere(self._blocked()), "obstacle")
        return stack

    def moments(self, pattern: Pattern, recipe: RecipeView | None = None) -> Iterator[Volume]:
        return (Volume(np.argwhere(grid), grid[grid > 0]) for grid in self.grids(pattern))

    def grids(self, pattern: Pattern) -> Iterator[States]:
        """Yield the states at generation 0, 1, 2 and so on, without end."""
        table, edits = np.array(self._table, np.uint8), by_generation(self.edits)
        grid, blocked = self._seed_grid(pattern), self._blocked()
        is_free = ~(blocked | self._outside(pattern))
        for generation in count():
            for edit in edits.get(generation, []):
                grid[*edit.positions(3).T] = edit.state
            grid *= is_free
            if self.gravity:
                for z in range(1, len(grid)):
                    grid[z] *= (grid[z - 1] > 0) | blocked[z - 1]
            yield grid
            entries = grid * np.uint16(table.shape[1]) + _count_face_neighbours(grid)
            grid = np.empty_like(grid)
            for some in slabs(grid.size):  # so that the widened indices stay in cache
                table.take(entries.ravel()[some], out=grid.ravel()[some], mode="clip")

    def sized_for(self, envelope: Extent, corner: Extent, seed: Extent) -> Self:
        if "size" in self.model_fields_set:
            return self
        reach = np.abs(corner + (envelope - seed) / 2)  # the seed lies in the middle of the floor
        _, depth, width = np.maximum(np.ceil(envelope + 2 * reach) + 1, seed)
        return self.replace(size=(int(width), int(depth), int(max(envelope[0], seed[0]))))

    def soup_defaults(self, pattern: Pattern) -> tuple[Space, int, None]:
        return "square", min(self.size[:2]), None

    def resolved(self, pattern: Pattern) -> Self:
        """Return a copy with the table and the generation filled in, ready to edit."""
        return self.replace(table=self._table, generations=self._last_generation)

    @property
    def _table(self) -> tuple[Row, ...]:
        return default_table(self.states or DEFAULT_STATES) if self.table is None else self.table

    @property
    def _last_generation(self) -> int:
        return self.size[2] - 1 if self.generations is None else self.generations

    def _seed_grid(self, pattern: Pattern) -> States:
        """Return a grid with the seed in the middle of its floor."""
        grid = np.zeros(self.size[::-1], np.uint8)
        seed = Volume.from_pattern(fit_states(pattern, len(self._table), own_rule=False))
        grid[seed.planes, *seed.centred_in(self.size[::-1]).cells.T] = seed.states
        return grid

    def seed_sites(self, pattern: Pattern) -> NDArray[np.int64]:
        return np.argwhere(self._seed_grid(pattern))

    def _note_cuts(self, pattern: Pattern) -> None:
        """Report the cells of the seed and the edits that the envelope or obstacles remove."""
        if not (self.envelope or self.obstacles):
            return
        seed = self.seed_sites(pattern)
        forbidden = {"engine.envelope": self._outside(pattern), "engine.obstacles": self._blocked()}
        for key, sites in forbidden.items():
            note_seed_cut(pattern, seed, ~sites[*seed.T], key)
            for place, edit in enumerate(self.edits):
                if edit.state:
                    note_cut(~sites[*edit.positions(3).T], key, f"engine.edits[{place}]")

    def _outside(self, pattern: Pattern) -> NDArray[np.bool_]:
        if not self.envelope:
            return np.zeros(self.size[::-1], bool)
        return ~self.envelope.voxels.window(-self.seed_corner(pattern), self.size[::-1])

    def _blocked(self) -> NDArray[np.bool_]:
        blocked = np.zeros(self.size[::-1], bool)
        for obstacle in self.obstacles:
            sides = zip(obstacle.corner, obstacle.size, strict=True)
            blocked.T[tuple(slice(start, start + length) for start, length in sides)] = True
        return blocked


def default_table(states: int) -> tuple[Row, ...]:
    """Return the table in which a cube is born beside exactly one other, then ages each step."""
    return ((0, 1, 0, 0, 0, 0, 0), *((min(s + 1, states - 1),) * 7 for s in range(1, states)))


def _count_face_neighbours(grid: States) -> NDArray[np.uint8]:
    """Count the cubes that share a face with each cell."""
    counts, cubes = np.zeros_like(grid), (grid > 0).view(np.uint8)
    for axis in range(3):
        alive, along = np.moveaxis(cubes, axis, 0), np.moveaxis(counts, axis, 0)
        along[1:] += alive[:-1]
        along[:-1] += alive[1:]
    return counts
