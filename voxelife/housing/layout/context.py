"""A brief on a site, and what every way of laying out flats derives from the two."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from voxelife.housing.layout.brief import HousingBrief
from voxelife.housing.layout.floor_grid import FloorGrid
from voxelife.housing.site.daylight import cells_across, open_air, unlit_walls
from voxelife.housing.site.frontage import Frontage, frontage_of
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.uses import Use, Uses, is_common, is_enclosed
from voxelife_exporters.model import Units


@dataclass(frozen=True, eq=False)
class LayoutContext:
    """The inputs of a layout. The brief and the plot are resolved."""

    brief: HousingBrief
    plot: Plot
    grid: SiteGrid
    units: Units
    random_seed: int = 0

    @cached_property
    def board(self) -> FloorGrid:
        return FloorGrid(self.grid.buildable)

    @cached_property
    def floors(self) -> int:
        return self.brief.floors(self.plot, self.grid)

    @cached_property
    def frontage(self) -> Frontage:
        return frontage_of(self.plot, self.grid, self.units)

    @cached_property
    def dark(self) -> Mask:
        """The walls that the surroundings leave without daylight, as `[side, floor, cell]`."""
        walls = unlit_walls(self.plot, self.grid, self.units, self.floors, self.brief.facing or 0)
        return self.board.flatten(walls)

    @cached_property
    def facing(self) -> int:
        """`engine.facing` in cells."""
        return cells_across(self.brief.facing, self.grid)

    @cached_property
    def court(self) -> int:
        """`engine.court` in cells."""
        return cells_across(self.brief.court, self.grid)

    @cached_property
    def max_covered(self) -> int:
        """The most cells that the building may cover."""
        allowed = int(self.brief.coverage * self.grid.site_area / self.grid.cell**2)
        return min(allowed, int(self.grid.buildable.sum()))

    @property
    def asked_area(self) -> float:
        """The cells that the floor area ratio asks for."""
        return self.brief.floor_area_ratio * self.grid.site_area / self.grid.cell**2

    @property
    def target_area(self) -> float:
        """`asked_area`, limited to what completely full floors can hold."""
        return min(self.asked_area, max(self.max_covered, 1) * self.floors)

    def lit(self, enclosed: Mask) -> Mask:
        """Return the cells that light a window, as `[the side that it faces, cell]`."""
        return self.board.lit(enclosed, self.facing, self.court)

    def shut_in_cores(self, uses: Uses) -> Mask:
        """Return the cores of a ground floor that no common room or open ground links to a street.

        A way through another core does not count, since one fire could then close both. A core with
        no `core_area` only marks a place in a corridor, so it can be passed.
        """
        cores = uses == Use.CORE
        passable = open_air(is_enclosed(uses), self.court) | is_common(uses)
        if self.brief.core_area:
            passable &= ~cores
        labels = ndimage.label(cores)[0]
        has_way_out = self.frontage.ground.beside_way_out(passable)
        return np.asarray(cores & ~np.isin(labels, labels[has_way_out]))
