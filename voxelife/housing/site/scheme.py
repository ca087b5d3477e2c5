"""The `Scheme`: what each cell on a site is used for, and how it meets its limits."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.embedded import Embedded
from voxelife.core.stack import Stack
from voxelife.core.wording import counted, figure
from voxelife.housing.site.circulation import Door, doors_of, gangways_on
from voxelife.housing.site.flat_types import AreaUnit, Measurement
from voxelife.housing.site.grid import Mask, SiteGrid
from voxelife.housing.site.outcome import Outcome
from voxelife.housing.site.plot import Plot
from voxelife.housing.site.uses import (
    IN_PLAN,
    SIDES,
    Numbers,
    Use,
    Uses,
    beside,
    is_common,
    is_enclosed,
    touching,
)
from voxelife_exporters.model import Units
from voxelife_exporters.model.mesh import Mesh

if TYPE_CHECKING:
    from voxelife.housing.site.pinned_flats import PinnedFlat


class Check(NamedTuple):
    """One limit, and the scheme's worst value for it."""

    key: str  # the metric's name
    name: str
    value: float | None  # None if the limit applies to no flat
    least: float | None
    most: float | None
    unit: str = ""  # % shows a share as a percentage

    @property
    def miss(self) -> float:
        """The relative amount by which it fails; 0 if it holds or does not apply."""
        if self.value is None:
            return 0
        under = 0 if self.least is None else (self.least - self.value) / (self.least or 1)
        over = 0 if self.most is None else (self.value - self.most) / (self.most or 1)
        return max(under, over) if max(under, over) > 1e-9 else 0

    @property
    def is_met(self) -> bool | None:
        """Whether it holds; None if it does not apply."""
        return None if self.value is None else not self.miss

    @property
    def figure(self) -> str:
        if self.value is None:
            return "applies to no flat"
        return self._format(self.value) if np.isfinite(self.value) else "out of reach"

    @property
    def limit(self) -> str:
        if self.least is None and self.most is None:
            return "no limit set"
        if self.least is None:
            return f"at most {self._format(self.most or 0)}" if self.most else "none allowed"
        if self.most is None:
            return f"at least {self._format(self.least)}"
        return f"{self._format(self.least)} to {self._format(self.most)}"

    def __str__(self) -> str:
        return f"{self.name}: {self.figure}" + f" ({self.limit})" * (self.value is not None)

    def _format(self, value: float) -> str:
        """Round `value`, but never so far that a failed check seems to be at its limit."""
        scale, digits = (100, 1) if self.unit == "%" else (1, 2)
        while self.miss and digits < 5 and self._rounds_to_limit(scale, digits):
            digits += 1
        number = f"{round(scale * value, digits):,g}"
        if self.unit == "%":
            return f"{number}%"
        unit = "cell" if (self.unit, value) == ("cells", 1) else self.unit
        return f"{number} {unit}".strip()

    def _rounds_to_limit(self, scale: float, digits: int) -> bool:
        limits = [round(scale * x, digits) for x in (self.least, self.most) if x is not None]
        return round(scale * (self.value or 0), digits) in limits


@dataclass(frozen=True, eq=False)
class Scheme(Attachment):
    """A building's layout and its checks. Arrays are `[floor, row, column]` on the whole grid."""

    plot: Plot  # resolved
    grid: SiteGrid
    units: Units
    uses: Uses
    flats: Numbers  # each flat's number, from 1
    checks: tuple[Check, ...] = ()
    slots: Numbers | None = None  # of a commons, vacant or not
    before: "Scheme | None" = None  # as it was until the last move
    event: str = "As built"
    live: Mask | None = None  # housing's automaton, for every floor that the brief allows
    measurement: Measurement | None = None  # set once it is laid out
    outcome: Outcome | None = None  # what became of the cells that a rule's table chose
    facing: float = 0  # the least distance from a window to the wall ahead
    pins: "tuple[PinnedFlat, ...]" = ()  # built or not

    def __repr__(self) -> str:
        floors, rows, columns = self.uses.shape
        return f"<Scheme of {floors} floors on {columns} × {rows} cells>"

    @property
    def is_framed(self) -> bool:
        return self.slots is not None

    @cached_property
    def enclosed(self) -> Mask:
        return is_enclosed(self.uses)

    def flat_of(self, pin: "PinnedFlat") -> int:
        """Return the number of the flat that has exactly the cells of `pin`, or else 0."""
        if pin.fault or pin.floor >= len(self.flats):
            return 0
        floor = self.flats[pin.floor]
        number = int(floor[*pin.cells[0]])
        return number * np.array_equal(np.argwhere(floor == number), pin.cells)

    @cached_property
    def pin_names(self) -> dict[int, str]:
        """The name of each pinned dwelling that is built, by its flat's number."""
        return {number: pin.name for pin in self.pins if (number := self.flat_of(pin))}

    @cached_property
    def pinned(self) -> Mask:
        return np.isin(self.flats, list(self.pin_names))

    @cached_property
    def common(self) -> Mask:
        """Corridors, cores and shared rooms."""
        return is_common(self.uses)

    @cached_property
    def views(self) -> NDArray[np.float64]:
        """The distance from each wall to the one that it faces, as `[side, floor, row, column]`."""
        from voxelife.housing.site.daylight import cells_ahead, outlook

        beyond = outlook(self.plot, self.grid, self.units, len(self.uses))
        return np.minimum(cells_ahead(self.enclosed) * self.grid.cell, beyond)

    @cached_property
    def windows(self) -> Mask:
        """The outside walls that may have windows, as `[side, floor, row, column]`."""
        from voxelife.housing.site.frontage import frontage_of

        is_outer = self.enclosed & ~np.array([beside(self.enclosed, side) for side in SIDES])
        party_walls = frontage_of(self.plot, self.grid, self.units).party_walls[:, None]
        return np.asarray(is_outer & ~party_walls & (self.views >= self.facing * (1 - 1e-6)))

    @cached_property
    def shop_fronts(self) -> Mask:
        """The walls of shops that look onto a street, as `[side, row, column]`."""
        from voxelife.housing.site.daylight import cells_ahead
        from voxelife.housing.site.frontage import frontage_of

        front = frontage_of(self.plot, self.grid, self.units)
        is_open = cells_ahead(self.enclosed[0]) * self.grid.cell > front.distance
        return np.asarray(front.shop_fronts & is_open & (self.uses[0] == Use.SHOP))

    @cached_property
    def roofs(self) -> Mask:
        """The outdoor cells that have a room below, except those above the top floor."""
        roofs = np.zeros_like(self.enclosed)
        roofs[1:] = self.enclosed[:-1] & ~self.enclosed[1:]
        return roofs

    @cached_property
    def terraces(self) -> Numbers:
        """The roofs that a flat opens onto, by its number. A commons has gardens instead."""
        owners = np.max([beside(self.flats, side) for side in SIDES], axis=0)
        return np.asarray(owners * (self.roofs & (self.uses == Use.EMPTY)), np.int32)

    @cached_property
    def gardens(self) -> Numbers:
        """Garden cells, and the roofs that a common room opens onto, numbered from 1 by patch."""
        from scipy import ndimage

        spare = self._spare_roofs
        planted = ndimage.binary_propagation(spare & touching(self.common), IN_PLAN, spare)
        return np.asarray(ndimage.label(planted | (self.uses == Use.GARDEN), IN_PLAN)[0], np.int32)

    @cached_property
    def plain_roofs(self) -> Mask:
        """The roofs that no door leads to."""
        return np.asarray(self._spare_roofs & (self.gardens == 0))

    @property
    def _spare_roofs(self) -> Mask:
        return np.asarray(self.roofs & (self.uses == Use.EMPTY) & (self.terraces == 0))

    @cached_property
    def gangways(self) -> Mask:
        """In a frame, the open cells that lead from corridors to gardens and social decks."""
        return np.array([gangways_on(floor) for floor in self.uses])

    @cached_property
    def floored(self) -> Mask:
        """The cells that have a slab beneath them, with one more floor for the highest roofs."""
        is_floor = ~np.isin(self.uses, (Use.EMPTY, Use.OPEN)) | self.gangways
        floored = np.pad(is_floor, [(0, 1), (0, 0), (0, 0)])
        floored[1:] |= self.enclosed
        return floored

    @cached_property
    def doors(self) -> dict[int, Door]:
        """The door of each flat that can reach a core."""
        return doors_of(self.uses, self.flats)

    @property
    def vacant_slots(self) -> list[int]:
        if self.slots is None:
            return []
        return list(np.unique(self.slots[(self.slots > 0) & (self.flats == 0)]).tolist())

    @property
    def neighbours(self) -> Mesh | None:
        """The buildings around the site, relative to the grid's origin at ground level."""
        return self.plot.neighbours_from(self.grid.origin)

    @property
    def neighbour_blocks(self) -> int:
        """How many separate blocks of buildings stand around the site."""
        from voxelife.housing.site.neighbours import count_blocks

        source = self.plot.neighbours
        return count_blocks(source) if isinstance(source, str | Embedded) else 0

    def level_text(self, floor: int) -> str:
        """Return the z of a floor in the site's coordinates, as in `z = 87.35 m`."""
        z = (self.plot.level or 0) + float(self.grid.level(floor))
        return f"z = {round(z, 3):z.10g} {self.units}"

    @property
    def notes(self) -> tuple[str, ...]:
        """Warnings about things that break no limit, but are probably not intended."""
        from voxelife.housing.site.neighbours import neighbour_notes

        plot, notes = self.plot, []
        if isinstance(plot.neighbours, str | Embedded):
            notes = neighbour_notes(plot.neighbours, plot.rings, plot.neighbours_level, self.units)
        if self.plot.neighbours and self.plot.obstruction_angle == 90:
            notes.append(
                "the daylight limit ignores the neighbours, because site.obstruction_angle is 90"
            )
        if self.live is not None and not (alive := self.live.any(axis=(1, 2))).all():
            notes.append(
                f"the automaton died at floor {alive.argmin()}, so from there up only the brief "
                "and the floors below shape the building; try another engine.rule or seed"
            )
        notes += [f"pinned dwelling {x.name} is not built: {x.fault}" for x in self.pins if x.fault]
        return tuple(notes)

    def summary(self) -> Summary:
        """Return the site's size and place, and each limit with the scheme's value for it."""
        values: dict[str, object] = {check.key: check.value for check in self.checks}
        values["limits"] = [check._asdict() | {"met": check.is_met} for check in self.checks]
        unit = AreaUnit.of(self.units)
        site = f"{figure(self.grid.site_area * unit.per_square_unit)} {unit}"
        about: dict[str, object] = {"area": self.grid.site_area}
        if anchor := self.plot.anchor:
            site += f", at {self.plot.place}"
            about |= asdict(anchor)
        rows = [("Site", site)]
        if self.plot.level:
            rows.append(("Level", f"the ground floor is at {self.level_text(0)}"))
            about["level"] = self.plot.level
        if blocks := self.neighbour_blocks:
            rows.append(("Neighbours", counted(blocks, "separate block")))
            about["neighbours"] = blocks
        values["site"] = about
        limits = (("Limit", str(check)) for check in self.checks)
        rule = self.outcome.summary() if self.outcome else Summary()
        return Summary((*rows, *rule.rows, *limits), values | dict(rule.values), self.notes)

    def history(self) -> list["Scheme"]:
        """Return each state of the building, from before the first move to this one."""
        states = [self]
        while earlier := states[-1].before:
            states.append(earlier)
        return states[::-1]

    def stack(self) -> Stack:
        """Return the cells. Their origin is the grid's first corner, in site coordinates."""
        uses = list(Use)[: max(self.uses.max(), Use.SOCIAL if self.is_framed else Use.SHARED) + 1]
        stack = Stack.from_array(self.uses)
        x, y = np.add(self.grid.origin, self.grid.corner).tolist()
        values = {"owner": self.flats} | ({"pinned": self.pinned} if self.pin_names else {})
        return replace(
            stack,
            values={name: x[tuple(stack.cells.T)].astype(np.uint32) for name, x in values.items()},
            legend=tuple(use.name.lower() for use in uses),
            origin=(x, y),
            turn=self.grid.turn,
        )

    def massing(self) -> Stack:
        """Return the enclosed cells that a form is made from, with the grid's corner at 0, 0."""
        stack = replace(self.stack(), origin=(0, 0))
        return stack.select(is_enclosed(stack.cell_states))
