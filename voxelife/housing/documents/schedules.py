"""A scheme's tables. Positions are in model coordinates, like those of every other table."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxelife.housing.documents.areas import Areas, FloorAreas, TypeAreas
from voxelife.housing.layout.commons_brief import CommonsBrief
from voxelife.housing.layout.vacancies import offers
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Numbers
from voxelife.housing.sun import Sunlight
from voxelife_exporters.model import Columns


def flat_table(areas: Areas, light: Sunlight | None) -> Columns:
    """Return a row for each flat. An area is in the recipe's units, unless its name gives one."""
    scheme, unit = areas.scheme, f"{areas.unit.length}2"
    grid, doors = scheme.grid, scheme.doors.values()
    terraces = np.bincount(scheme.terraces.ravel(), minlength=len(doors) + 1)[1:]
    table = _groups(scheme, scheme.flats, "flat") | {
        "terrace_area": terraces * grid.cell**2,
        "escape": np.array([door.steps * grid.cell for door in doors]),
        "ways_out": np.array([door.ways for door in doors]),
    }
    if scheme.slots is not None:
        table["slot"] = np.array([scheme.slots[door.cell] for door in doors])
    table |= _sun_columns(light, light.flats) if light else {}
    table |= {
        "type": np.array([areas.type_of(flat) for flat in table["flat"].tolist()], object),
        f"net_{unit}": areas.net.round(2),
        f"gross_{unit}": (areas.sizes * areas.cell).round(2),
        f"terrace_{unit}": (terraces * areas.cell).round(2),
    }
    if scheme.pins:
        built = {scheme.flat_of(pin): pin for pin in scheme.pins}
        pins = [built.get(flat) for flat in table["flat"].tolist()]
        table["pinned"] = np.array([pin.name if pin else "" for pin in pins], object)
        table["pin_offset"] = np.round([pin.offset if pin else np.nan for pin in pins], 6)
    return table


def type_table(areas: Areas) -> Columns:
    """Return a row for each flat type, with the net areas that were asked for and built."""
    names, cells, flats, *numbers = zip(*areas.types, strict=True)
    share, target_share, *net = np.array(numbers, float)
    heads = (f"{name}_{areas.unit.length}2" for name in TypeAreas._fields[-len(net) :])
    return {
        "type": np.array(names, object),
        "cells": np.array(cells),
        "flats": np.array(flats),
        "share": share.round(4),
        "target_share": target_share.round(4),
        **dict(zip(heads, np.round(net, 2), strict=True)),
    }


def area_table(areas: Areas) -> Columns:
    """Return the areas of each floor, and then of all."""
    rows, floors = [*areas.floors, areas.total], range(len(areas.floors))
    (flats, *measured), grid = np.array(rows).T, areas.scheme.grid
    heads = (f"{name}_{areas.unit.length}2" for name in FloorAreas._fields[1:])
    return {
        "floor": np.array([*map(str, floors), "all"], object),
        "level": np.append(grid.ground + grid.level(floors), np.nan),
        "flats": flats.astype(int),
        **dict(zip(heads, np.round(measured, 2), strict=True)),
        "efficiency": np.round([row.efficiency for row in rows], 4),
    }


def sun_table(scheme: Scheme, light: Sunlight) -> Columns:
    """Return the sun hours: a row for each flat, and then for each garden."""
    flats, gardens = (_groups(scheme, n, "number") for n in (scheme.flats, scheme.gardens))
    return {
        "type": np.array(["flat"] * len(light.flats) + ["garden"] * len(light.gardens), object),
        **{name: np.append(flats[name], gardens[name]) for name in flats},
        **_sun_columns(light, np.append(light.flats, light.gardens)),
    }


def _sun_columns(light: Sunlight, hours: NDArray[np.float64]) -> Columns:
    return {
        "sun_hours": hours.round(2),
        "latitude": np.full(len(hours), light.latitude),
        "latitude_assumed": np.full(len(hours), int(light.is_assumed)),
    }


def limit_table(scheme: Scheme) -> Columns:
    checks = scheme.checks
    return {
        "name": np.array([check.key for check in checks], object),
        "value": np.array([check.value for check in checks], float),
        "limit": np.array([check.limit for check in checks], object),
    }


def slot_table(scheme: Scheme, engine: CommonsBrief) -> Columns:
    """Return a row for each slot, with its flat or else the flats that could move there."""
    assert scheme.slots is not None
    table = _groups(scheme, scheme.slots, "slot")
    holders = np.asarray(ndimage.maximum(scheme.flats, scheme.slots, table["slot"]))
    open_to = offers(scheme, engine)
    takes = [" ".join(map(str, open_to.get(slot, ()))) for slot in table["slot"].tolist()]
    return table | {"flat": holders, "open_to": np.array(takes, object)}


def _groups(scheme: Scheme, numbers: Numbers, name: str) -> Columns:
    """Return the floor, size and centre of each numbered group of cells."""
    grid, which = scheme.grid, numbers[numbers > 0]
    cells = np.bincount(which)[1:]
    floor, row, column = (np.bincount(which, axis)[1:] / cells for axis in np.nonzero(numbers))
    x, y = grid.to_model(np.column_stack([column, row]) + 0.5).T
    return {
        name: np.arange(1, len(cells) + 1),
        "floor": floor.astype(int),
        "cells": cells,
        "area": cells * grid.cell**2,
        "x": x,
        "y": y,
        "z": grid.ground + grid.level(floor + 0.5),
    }
