"""Grows a world inside a region, and plants cuttings where the region would be left empty."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_CELLS, require_within
from voxelife.core.notes import note
from voxelife.core.stack import Stack
from voxelife.core.voxels import Voxels
from voxelife.engines.sproutlife.cuttings import Cutting, Parent, early_cells, with_cuttings
from voxelife.engines.sproutlife.options import WIDEST_GAP, SproutLifeOptions
from voxelife.engines.sproutlife.seed_types import SEED_TYPES
from voxelife.engines.sproutlife.stalks import Flags, Floats, Site, draw_stalk, near, stalk_to
from voxelife.engines.sproutlife.state import State
from voxelife.engines.sproutlife.summary import Tending
from voxelife.engines.sproutlife.wood import with_wood
from voxelife.engines.sproutlife.world import World, compiled_tick
from voxelife.engines.steering.grid import Grid
from voxelife.engines.steering.noise import SymmetricNoise
from voxelife.engines.steering.roots import Roots
from voxelife_exporters.runtime.progress import track

BORDER = 2  # empty sites around the region, so that no slice leaves the arrays
ROOM = 3  # a cutting is planted this far from a wall, where the region is wide enough
TOUCHING = 2  # cells this near count as in a place, even across a wall
NARROWEST_GAP = 2.5
GAP_PER_DEPTH = 0.4  # the default gap, as a share of the radius of a layer's widest circle
SQUARE = np.ones((3, 3), bool)


class Garden:
    """One run in a region. Its arrays are `[z, y, x]` in the region's box, with a border."""

    def __init__(self, engine: SproutLifeOptions, region: Voxels, random_seed: int) -> None:
        """`engine` must be resolved, and `region` must start at layer 0."""
        compiled_tick()
        self._engine, self._random_seed, self._random = engine, random_seed, Random(random_seed)
        self._region = np.pad(region.cells, [(0, 0), (BORDER, BORDER), (BORDER, BORDER)])
        self._corner = region.corner[1:] - BORDER
        self._ticks = engine.layer_ticks()[: len(self._region)]
        floor = np.argwhere(self._region[0]) + self._corner
        self._world = World.from_engine(engine, random_seed, floor[:, ::-1])
        self._owners = np.zeros(self._region.shape, np.uint32)
        self._parents = [0] * (1 + len(self._world.state.organisms))  # by id
        self._known: dict[int, Parent] = {}  # by id: every organism that has been in a layer
        self._reach = np.zeros_like(self._region)  # where a stalk could arrive
        self._spread = self._reach[0]  # the same in the current layer, with its corners rounded
        self._is_rooted = engine.has_solids and engine.cuttings  # each cell gets a parent beneath
        self._cuttings = self._grown = 0

    def states(self) -> Iterator[State]:
        """Grow each layer in turn, and yield the world as it is there."""
        world, owners = self._world, self._owners
        for z, tick in enumerate(track(self._ticks, "Growing", len(self._ticks))):
            allowed = self._region[z]
            if z:
                self._reach[z] = near(self._reach[z - 1] | (owners[z - 1] > 0)) & allowed
                if self._is_rooted and not self._engine.random_founders:
                    allowed = self._reach[z]
            self._prune(allowed)
            while world.state.tick < tick:
                self._parents += world.run(1).parents.tolist()
                self._prune(allowed)
            self._record(z)
            self._grown += len(world.state.cells)
            require_within(self._grown, MAX_CELLS, "live cells", "use larger cells")
            if z == 0:
                self._start()
            elif self._engine.cuttings:
                self._plant(z)
            yield world.state

    def grow(self) -> tuple[Stack, Tending]:
        """Return the stack, and what was done to make it fill the region."""
        for _ in self.states():
            pass
        engine, owners = self._engine, self._owners
        cells = owners > 0
        if engine.has_solid_ends:
            cells[[0, -1]] = self._region[[0, -1]]
        if self._is_rooted:
            cells = self._rooted(cells)
        if self._is_rooted and engine.girth:
            cells = with_wood(cells, self._region, engine.girth, engine.has_solid_ends)
        self._adopt(cells)
        parents = np.array(self._parents, np.uint32)
        stack = replace(self._stack(cells), values={"owner": owners[cells]}, parents=parents)
        sprouted = int(np.count_nonzero(self._parents)) - self._cuttings
        out_of_reach = 1 - int(self._reach.sum()) / int(self._region.sum())
        if engine.has_solids and (out_of_reach > 0.5 or not self._reach[-1].any()):
            note(
                f"{out_of_reach:.0%} of the region is out of reach: growth climbs from its "
                "founders, and spreads by at most one cell a layer; add founders, widen the "
                "narrowest part, or give placement.cell a lower height"
            )
        if self._cuttings and not engine.fills:
            note(f"cuttings keep growth in the mask alive; engine.gap = {WIDEST_GAP} would fill it")
        return stack, Tending(sprouted, self._cuttings, self._grown / len(stack), out_of_reach)

    def _prune(self, allowed: Flags) -> None:
        """Kill the cells that are not on the `allowed` sites."""
        layer = Voxels(allowed[None], np.append(0, self._corner))
        self._world.keep(layer.holds(np.insert(self._world.state.cells[:, ::-1], 0, 0, axis=1)))

    def _record(self, z: int) -> None:
        state = self._world.state
        y, x = (state.cells[:, ::-1] - self._corner).T
        self._owners[z, y, x] = state.of_cells(state.organisms["id"])
        for organism, genes in zip(state.organisms, state.genomes(), strict=True):
            self._known[int(organism["id"])] = Parent(organism.copy(), genes.copy())

    def _start(self) -> None:
        """Finish the first layer. A founder on the floor has a cell, however little room it has."""
        floor, owners = self._region[0], self._owners[0]
        for founder in self._world.state.organisms:
            y, x = np.clip(
                [founder["y"], founder["x"]] - self._corner, 0, np.array(floor.shape) - 1
            )
            if floor[y, x] and not founder["cells"]:
                owners[y, x] = founder["id"]
        if self._engine.has_solid_ends and owners.any():
            nearest = ndimage.distance_transform_edt(owners == 0, return_indices=True)[1]
            owners[:] = owners[tuple(nearest)] * floor
        if not (owners.any() or self._engine.random_founders):
            raise InputError("no founder stands on the floor of the mask, envelope or loft")
        self._reach[0] = self._spread = owners > 0

    def _plant(self, z: int) -> None:
        """Plant cuttings in the parts of layer `z` where nothing grows, and then in its gaps."""
        plan, owners, reach = self._region[z], self._owners[z], self._reach[z]
        spread = self._spread | (self._owners[z - 1] > 0)
        self._spread = reach & ndimage.binary_dilation(spread, SQUARE if z % 2 else None)
        growing = owners > 0
        if self._engine.fills:  # an organism that no longer changes does not count as growth
            earlier = self._owners[max(bisect_right(self._ticks, self._ticks[z] - 2) - 1, 0)]
            growing &= np.isin(owners, owners[owners != earlier]) | (self._ticks[z] < 2)
        parts = ndimage.label(plan, SQUARE)[0]
        is_bare = ~np.isin(parts, parts[growing]) & reach & (owners == 0)
        if is_bare.any():
            is_bare &= _distance_to(growing) > TOUCHING
        if not (is_bare.any() or self._engine.fills):
            return
        depth, distance = _distance_to(~reach), _distance_to(owners > 0)
        cuttings: list[Cutting] = []
        while (sites := is_bare & (owners == 0)).any():
            merit = np.minimum(depth, ROOM) - _distance_to(self._owners[z - 1] > 0) / ROOM
            y, x = self._one_of(np.argwhere(sites & (merit == merit[sites].max())))
            cuttings.append(self._cutting((z, y, x), distance))
            is_bare &= parts != parts[y, x]
            _lower_distances(distance, y, x, distance.max())
        if self._engine.fills:
            cuttings += self._fill_gaps(z, depth, distance)
        if cuttings:
            self._world.restart(with_cuttings(self._world.state, cuttings))
            self._record(z)

    def _fill_gaps(self, z: int, depth: Floats, distance: Floats) -> Iterator[Cutting]:
        """Plant at the site that is farthest from any cell, until no gap is too wide.

        `depth` is each site's distance from a wall, and `distance` that from a cell.
        """
        radius = _distance_to(~self._region[z]).max()
        gap = self._engine.gap or np.clip(GAP_PER_DEPTH * radius, NARROWEST_GAP, WIDEST_GAP)
        has_room = depth >= np.minimum(ndimage.maximum_filter(depth, 2 * ROOM - 1) - 0.5, ROOM)
        has_room &= self._spread & self._region[min(z + ROOM, len(self._region) - 1)]
        by_row = (distance * has_room).max(axis=1)  # so that a cutting need not search the layer
        while (farthest := by_row.max()) > gap:
            tied = np.flatnonzero(by_row == farthest)
            row, x = self._one_of(np.argwhere(has_room[tied] & (distance[tied] == farthest)))
            y = int(tied[row])
            yield self._cutting((z, y, x), distance)
            rows = _lower_distances(distance, y, x, max(farthest, WIDEST_GAP))
            by_row[rows] = (distance[rows] * has_room[rows]).max(axis=1)

    def _one_of(self, sites: NDArray[np.intp]) -> list[int]:
        return list(sites[int(self._random.random() * len(sites))].tolist())

    def _cutting(self, site: Site, distance: Floats) -> Cutting:
        """Take a cutting from the nearest growth beneath `site`, and draw it and its stalk."""
        z, y, x = site
        path, number = stalk_to(site, self._region, self._owners), len(self._parents)
        parent = int(self._owners[path[0]])
        seed_type = self._engine.seed_types[self._known[parent].organism["colony"]]
        orientation = self._best_orientation(site, distance, seed_type)
        young = early_cells(seed_type)[orientation]
        sprout = young[young[:, 0] == 0, 1:] + (y, x)
        sprout = sprout[self._reach[z][*sprout.T] & (self._owners[z][*sprout.T] == 0)]
        draw_stalk(path[:-1], self._region, self._owners, number)
        self._owners[z][*sprout.T] = number
        if not near(self._owners[z - 1] > 0)[*sprout.T].any():
            self._owners[site] = number
        self._parents.append(parent)
        self._cuttings += 1
        self._grown += len(sprout)
        self._known[number] = self._known[parent]  # until it is recorded itself
        top, left = self._corner.tolist()
        cells = (sprout + self._corner)[:, ::-1]
        return Cutting(self._known[parent], (x + left, y + top), orientation, cells)

    def _best_orientation(self, site: Site, distance: Floats, seed_type: str) -> int:
        """Return the turn in which a cutting grows into the most free room."""
        young = early_cells(seed_type)[: SEED_TYPES[seed_type].turns]
        z = np.searchsorted(self._ticks, self._ticks[site[0]] + young[..., 0])
        z, y, x = (
            along.clip(0, side - 1)
            for along, side in zip(
                (z, young[..., 1] + site[1], young[..., 2] + site[2]),
                self._region.shape,
                strict=True,
            )
        )
        room = (self._region[z, y, x] * np.minimum(distance[y, x], WIDEST_GAP)).sum(axis=1)
        return int(np.argmax(room * [1 + self._random.random() / 10 for _ in room]))

    def _rooted(self, cells: Flags) -> Flags:
        """Return `cells` with a strand under each that has no parent. A loft is also joined."""
        grid = Grid(cells.shape[1:])
        region, packed = (np.array([*map(grid.pack, one)]) for one in (self._reach | cells, cells))
        copies = np.arange(cells[0].size).reshape(grid.shape)
        roots = Roots(grid, region, SymmetricNoise(self._random_seed, copies))
        packed = roots.support(packed)
        if self._engine.has_solid_ends:
            pieces = self._stack(np.array([*map(grid.unpack, packed)])).cell_pieces
            packed = roots.join(packed, pieces, region) if pieces.any() else packed
        return np.array([*map(grid.unpack, packed)])

    def _adopt(self, cells: Flags) -> None:
        """Give each of `cells` that has no owner to the organism of the nearest cell beneath."""
        owners = self._owners
        source = owners[owners.any(axis=(1, 2)).argmax()]
        for layer, live in zip(owners, cells, strict=True):
            if (strays := live & (layer == 0)).any():
                nearest = ndimage.distance_transform_edt(source == 0, return_indices=True)[1]
                layer[strays] = source[tuple(nearest)][strays]
            source = layer if layer.any() else source

    def _stack(self, cells: Flags) -> Stack:
        inner = cells[:, BORDER:-BORDER, BORDER:-BORDER]
        count = int(np.count_nonzero(inner))
        require_within(count, MAX_CELLS, "live cells", "use larger cells")
        if not count:
            raise InputError("there are no live cells to build from")
        top, left = (self._corner + BORDER).tolist()
        stack = Stack.from_array(inner.view(np.uint8))
        return replace(stack, generations=np.array(self._ticks), origin=(left, top))


def _lower_distances(distance: Floats, y: int, x: int, reach: float) -> slice:
    """Update the distances up to `reach` for a new cutting at y, x. Return the rows it touched."""
    far = int(reach) + 2
    rows, columns = (
        slice(max(at - far, 0), min(at + far, side))
        for at, side in zip((y, x), distance.shape, strict=True)
    )
    down, right = np.ogrid[rows, columns]
    box = distance[rows, columns]
    np.minimum(box, (np.hypot(down - y, right - x) - 1).clip(0), out=box)
    return rows


def _distance_to(cells: Flags) -> Floats:
    """Return each site's distance to the nearest cell; with no cells, more than any gap."""
    if not cells.any():
        return np.full(cells.shape, float(sum(cells.shape)))
    return np.asarray(ndimage.distance_transform_edt(~cells))
