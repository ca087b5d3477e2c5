"""Gross and net floor areas, measured as the RICS Code of Measuring Practice names them."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from voxelife.core.attachment import Summary
from voxelife.core.wording import counted, figure
from voxelife.housing.site.flat_types import AreaUnit
from voxelife.housing.site.regions import Room, inset, region_of, rooms_of
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use

NET_USES = Use.FLAT, Use.SHOP
NEAR_ENOUGH = 0.1  # of a type's area


class FloorAreas(NamedTuple):
    flats: int
    gea: float  # gross external area
    gia: float  # gross internal area
    nia: float  # net internal area

    @property
    def efficiency(self) -> float:
        return self.nia / self.gia if self.gia else 0


class TypeAreas(NamedTuple):
    """The flats of one type. The areas are net, and None if there is no such flat."""

    type: str
    cells: int
    flats: int
    share: float
    target_share: float
    target: float | None
    mean: float | None
    least: float | None
    most: float | None

    @property
    def miss(self) -> float | None:
        return self.mean / self.target - 1 if self.mean and self.target else None


class Areas:
    """A scheme's rooms within their walls. Regions are on the grid, and areas are in `unit`."""

    def __init__(self, scheme: Scheme) -> None:
        assert scheme.measurement
        self.scheme, self.measurement = scheme, scheme.measurement
        self.unit = AreaUnit.of(scheme.units)
        self.cell = scheme.grid.cell**2 * self.unit.per_square_unit  # a cell's area
        outer, half = self.measurement.outer_wall, self.measurement.inner_wall / 2
        self.insides = [inset(region_of(floor), outer) for floor in scheme.enclosed]
        # For each floor, each room with its net region.
        self.rooms: list[list[tuple[Room, BaseGeometry]]] = [
            [(room, inset(room.region, half) & inside) for room in rooms_of(scheme, floor)]
            for floor, inside in enumerate(self.insides)
        ]

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """The cells of each flat, in order of number."""
        return np.bincount(self.scheme.flats.ravel())[1:]

    @cached_property
    def net(self) -> NDArray[np.float64]:
        """The net area of each flat, in order of number."""
        flats = {r.number: x.area for floor in self.rooms for r, x in floor if r.use == Use.FLAT}
        return np.array([flats[number] * self.cell for number in sorted(flats)])

    def type_of(self, flat: int) -> str:
        return self.measurement.type_of(int(self.sizes[flat - 1])).name

    @cached_property
    def floors(self) -> list[FloorAreas]:
        return [
            FloorAreas(
                sum(room.use == Use.FLAT for room, _ in rooms),
                int(enclosed.sum()) * self.cell,
                inside.area * self.cell,
                sum(net.area for room, net in rooms if room.use in NET_USES) * self.cell,
            )
            for rooms, enclosed, inside in zip(
                self.rooms, self.scheme.enclosed, self.insides, strict=True
            )
        ]

    @property
    def total(self) -> FloorAreas:
        return FloorAreas(*map(sum, zip(*self.floors, strict=True)))

    @cached_property
    def types(self) -> list[TypeAreas]:
        rows = []
        for size in sorted({*self.measurement.types, *self.sizes.tolist()}):
            net, given = self.net[self.sizes == size], self.measurement.type_of(size)
            built = [float(of(net)) if len(net) else None for of in (np.mean, np.min, np.max)]
            shares = len(net) / len(self.net), given.share
            rows.append(TypeAreas(given.name, size, len(net), *shares, given.target, *built))
        return rows

    @property
    def method(self) -> str:
        grid, units = self.scheme.grid, self.scheme.units
        outer, inner = self.measurement.outer_wall, self.measurement.inner_wall
        return (
            "Gross external area (GEA) is the enclosed cells. Gross internal area (GIA) is inside "
            f"outer walls of {figure(outer * grid.cell)} {units}. Net internal area (NIA) is the "
            f"flats and shops, also inside walls of {figure(inner * grid.cell)} {units} between "
            "rooms. Efficiency is NIA over GIA. Terraces and decks are not counted."
        )

    def summary(self) -> Summary:
        """Return the areas of each type, of each floor and in all."""
        floors = [("Area", f"floor {n}: {self._floor_text(x)}") for n, x in enumerate(self.floors)]
        types = [("Flats", self._type_text(one)) for one in self.types]
        total = "Area", f"in all: {self._floor_text(self.total)}"
        *by_floor, in_all = (
            one._asdict() | {"efficiency": one.efficiency} for one in (*self.floors, self.total)
        )
        by_type = [one._asdict() for one in self.types]
        values = {"unit": f"{self.unit.length}2", **in_all, "floors": by_floor, "types": by_type}
        return Summary((*types, *floors, total), {"areas": values}, tuple(self.notes()))

    def notes(self) -> Iterator[str]:
        for one in self.types:
            if one.mean and one.target and abs(one.miss or 0) > NEAR_ENOUGH:
                yield (
                    f"{one.type} flats have {self.unit.text(one.mean)}, not {figure(one.target)}, "
                    "because each type is its own number of whole cells; another placement.cell "
                    "may fit engine.flat_types better"
                )

    def _floor_text(self, floor: FloorAreas) -> str:
        gea, gia, nia = map(self.unit.number, floor[1:])
        return f"GEA {gea}, GIA {gia}, NIA {nia} {self.unit}; efficiency {floor.efficiency:.0%}"

    def _type_text(self, one: TypeAreas) -> str:
        text = f"{one.flats} × {one.type} ({one.share:.0%}), {counted(one.cells, 'cell')}"
        if one.mean:
            text += f", {self.unit.text(one.mean)} net on average"
        if one.target and one.miss is not None:
            text += f" ({one.miss:+z.0%} from {figure(one.target)})"
        return text
