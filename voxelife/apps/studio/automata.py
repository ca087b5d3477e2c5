"""Run a seeded automaton for the board, with the same engine that builds the form."""

import threading
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxelife.apps.studio.frames import INK, MAX_BOARD_CELLS, BoardFrame, Cells, hex_colours
from voxelife.core.colour import PALETTES, rgb
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.schema import value_at
from voxelife.core.stack import Box
from voxelife.core.voxels import Voxels
from voxelife.engines.life import Life
from voxelife.engines.mask import area_of, middle_of, polygon_mask
from voxelife.engines.region import ENDLESS, Confined
from voxelife.engines.rules.transition import Space
from voxelife.engines.seeding import Seeded, resolve_seed
from voxelife.engines.stepping.moment import Moment
from voxelife.engines.stepping.volume import Volume
from voxelife.pipeline.cad_inputs import resolve_cad_inputs
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.screen_wall import wall_board
from voxelife_exporters.runtime.progress import track

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

CACHED_GENERATIONS = 100  # going farther back restarts the run
SHADES = 16


def shades(*stops: str) -> list[str]:
    at, channels = np.linspace(0, len(stops) - 1, SHADES), np.array([*map(rgb, stops)]).T
    return hex_colours(np.array([np.interp(at, range(len(stops)), c) for c in channels]).T)


STATE_COLOURS = [INK, *shades("#7f9cc0", "#dfaaa6", "#f5d3ae")]
HEIGHT_COLOURS = shades(INK, *PALETTES["dawn"][:4])


class Automaton:
    """Runs a recipe's seed to any generation, and caches the recent ones."""

    def __init__(self, recipe: Recipe) -> None:
        recipe = resolve_cad_inputs(recipe)
        assert isinstance(recipe.engine, Seeded)
        self.recipe = recipe = recipe.engine.with_defaults(recipe)
        engine = recipe.engine
        assert isinstance(engine, Seeded)
        self.engine, _, self.pattern = resolve_seed(engine, recipe.seed, recipe.random_seed)
        if recipe.form.is_plate:
            with suppress(InputError):  # the build says why; the plain board can still be edited
                self.engine, self.pattern = wall_board(recipe)
        self.is_row = self.engine.dimensions == 1
        self.rule = self.engine.rule_for(self.pattern)
        self._lock = threading.Lock()  # a cancelled thread may still be in mid-step
        self._centre = (0.0, 0.0)
        self._start()

    def moment(self, generation: int) -> Moment | Volume:
        with self._lock:
            return self._run_to(generation)[-1]

    def frame(self, generation: int) -> BoardFrame:
        with self._lock:
            *earlier, now = self._run_to(generation)
        counters = {"Generation": generation, "Population": now.population}
        if isinstance(now, Volume):
            frame = self._top_view(generation, now, counters)
        else:
            frame = self._flat_view(generation, now, earlier, counters)
        return replace(frame, region=self.region_at(generation), centre=self._centre)

    def allows(self, cells: Cells, generation: int) -> NDArray[np.bool_]:
        """Return which y, x lie on the board, and inside its mask, envelope and loft."""
        allowed = self.rule.board.holds(cells) if self.rule else np.ones(len(cells), bool)
        region = self.region_at(generation)
        return allowed & region.holds(np.pad(cells, [(0, 0), (1, 0)])) if region else allowed

    def region_at(self, generation: int) -> Voxels | None:
        """Return the sites that may live at `generation` as one layer, or None if all may."""
        if not (region := self.region):
            return None
        corner, shape = region.corner.copy(), (1, *region.cells.shape[1:])
        if isinstance(self.engine, Life) and not self.recipe.form.is_plate:
            shown = self.engine.layer_generations()
            corner[0] = min(bisect_left(shown, generation), len(shown) - 1)
            cells = region.window(corner, shape)
        else:
            cells = np.asarray(region.cells.any(axis=0))[None]
        return Voxels(cells, np.append(0, corner[1:] + self.shift))

    @cached_property
    def region(self) -> Voxels | None:
        """The sites inside the mask, the envelope and the loft, if there are any of those."""
        engine = self.engine
        layers = engine.height if isinstance(engine, Life) else 1
        if self.recipe.form.is_plate and value_at(self.recipe, "engine.mask"):
            assert self.mask_area is not None and isinstance(engine, Life)
            middle = middle_of(self.seed_sites[:, 1:], self.space)
            engine, layers = engine.replace(mask=polygon_mask(self.mask_area, middle)), 1
        if isinstance(engine, Confined) and (engine.mask or engine.has_solids):
            is_tall = engine.has_solids and not isinstance(engine, Life)
            low, high = (-ENDLESS, ENDLESS) if is_tall else (0, layers)
            with suppress(InputError):  # it is too large to show, or the build says why not
                box = (low, -ENDLESS, -ENDLESS), (high, ENDLESS, ENDLESS)
                return engine.region(self.seed_sites, self.space, box)
        return None

    @cached_property
    def mask_area(self) -> "BaseGeometry | None":
        """The mask on the board, in cells with y up."""
        if not (mask := value_at(self.recipe, "engine.mask")):
            return None
        from shapely.affinity import translate

        area, middle = area_of(mask), middle_of(self.seed_sites[:, 1:] + self.shift, self.space)
        if self.recipe.form.is_plate and (edges := self.edges):  # it is centred on the wall
            x, y = np.reshape(area.bounds, (2, 2)).mean(axis=0)
            middle = complex(
                edges.left + (edges.width - 1) / 2 - x, -edges.top - (edges.height - 1) / 2 - y
            )
        return translate(area, middle.real, middle.imag)

    @cached_property
    def seed_sites(self) -> Cells:
        """The z, y, x of the seed's cells, where the engine puts them."""
        return self.engine.seed_sites(self.pattern)

    @property
    def space(self) -> Space:
        return self.engine.soup_defaults(self.pattern)[0]

    @property
    def edges(self) -> Box | None:
        return self.rule.board.box if self.rule and self.rule.board.has_edges else None

    def _centre_of(self, cells: Cells) -> tuple[float, float]:
        """Return the x, y about which the pencil mirrors: that of a centred seed or board."""
        centre, edges = np.zeros(2), self.edges
        if edges and not self.is_row:
            centre = (np.array([edges.height, edges.width]) % 2 - 1) / 2
        if len(cells):
            middle = (cells.min(axis=0) + cells.max(axis=0)) / 2
            centre = np.where(np.abs(middle) < 1, middle, centre)
        return (0, 0) if self.space == "hexagonal" else (float(centre[1]), float(centre[0]))

    def _flat_view(
        self, generation: int, now: Moment, earlier: list[Moment | Volume], counters: dict[str, int]
    ) -> BoardFrame:
        assert self.rule
        edges, transition = self.edges, self.rule.transition
        if self.is_row:
            rows = [m.cells - (up, 0) for up, m in enumerate([now, *earlier[::-1]])]
            cells = np.concatenate(rows)
            return BoardFrame(
                generation, cells, np.sign(-cells[:, 0]), STATE_COLOURS, counters, edges=edges
            )
        tones = np.ceil((now.states - 1.0) * SHADES / max(transition.states - 1, 1)).clip(0, SHADES)
        lattice, trail = transition.space, int(transition.states == 2)
        return BoardFrame(
            generation, now.cells, tones.astype(int), STATE_COLOURS, counters, lattice, edges, trail
        )

    @cached_property
    def shift(self) -> Cells:
        """Return the offset from a 3D engine's y, x to the board's, so a seed stays where drawn."""
        pattern = self.pattern
        if self.engine.dimensions < 3 or not len(pattern):
            return np.zeros(2, np.int64)
        x, y = pattern.position or (-(pattern.size[0] // 2), -(pattern.size[1] // 2))
        corner = self.engine.seed_corner(pattern)[1:]
        return np.asarray(pattern.cells.min(axis=0) + np.array([y, x]) - corner)

    def _top_view(self, generation: int, volume: Volume, counters: dict[str, int]) -> BoardFrame:
        """Show the top cell of each column. Higher cells get warmer colours."""
        order = np.argsort(-volume.planes, kind="stable")
        cells, tops = np.unique(volume.cells[order], axis=0, return_index=True)
        heights = (volume.planes - volume.planes.min(initial=2**62))[order][tops]
        tones = heights * (SHADES - 1) // max(heights.max(initial=0), 1)
        return BoardFrame(generation, cells + self.shift, tones, HEIGHT_COLOURS, counters)

    def _start(self) -> None:
        def moments() -> Iterator[Moment | Volume]:  # lazy, as steering grows the whole form
            yield from self.engine.moments(self.pattern, self.recipe)

        self._moments, self._next = moments(), 0
        self._recent: deque[Moment | Volume] = deque(maxlen=CACHED_GENERATIONS)

    def _run_to(self, generation: int) -> list[Moment | Volume]:
        """Run to `generation`, and return the cached states up to and including it."""
        if generation < self._next - len(self._recent):
            self._start()
        missing = range(self._next, generation + 1)
        for _ in track(missing, "Running", len(missing)):
            try:
                moment = next(self._moments)
                require_within(moment.population, MAX_BOARD_CELLS, "cells on the board", "go back")
            except BaseException:
                self._start()  # a generator cannot resume after an exception
                raise
            if not self._next:
                self._centre = self._centre_of(moment.cells + self.shift)
            self._recent.append(moment)
            self._next += 1
        return list(self._recent)[: generation - self._next + 1 or None]
