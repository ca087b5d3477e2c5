"""A scheme as storeys of spaces and slabs."""

from collections.abc import Iterator

import shapely
from shapely.geometry.base import BaseGeometry

from voxelife.housing.building.parts import top_of_slab, underside
from voxelife.housing.documents.areas import Areas
from voxelife.housing.documents.plans import floor_name, regions_in_model
from voxelife.housing.documents.site_plan import SitePlan
from voxelife.housing.site.regions import groups_of, inset, region_of, rings_of
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use
from voxelife.housing.sun import Sunlight
from voxelife_exporters.model.storeys import Prism, Space, Storey, Storeys

HAIR = 1e-4  # cells


def storeys(areas: Areas, light: Sunlight | None) -> Storeys:
    scheme, level, scale = areas.scheme, areas.scheme.grid.level, areas.unit.per_square_unit
    made = [
        Storey(
            floor_name(n),
            float(level(n)),
            float(level(n + 1) - level(n)),
            list(_spaces(areas, light, n)),
            _slab(scheme, n),
            floor.gea / scale,
            floor.nia / scale,
        )
        for n, floor in enumerate(areas.floors)
    ]
    roof, north = _slab(scheme, len(made)), scheme.plot.north or 0
    method = f"GrossFloorArea is GEA, and NetFloorArea is NIA. {areas.method}"
    return Storeys(made, roof, north, scheme.grid.site_area, method, scheme.grid.ground)


def _spaces(areas: Areas, light: Sunlight | None, floor: int) -> Iterator[Space]:
    scheme, cell = areas.scheme, areas.scheme.grid.cell**2
    heights = top_of_slab(scheme, floor), underside(scheme, floor + 1)
    for room, net in areas.rooms[floor]:
        use, number = room.use.name.lower(), room.number
        measured = _prism(scheme, room.region, *heights), len(room.cells) * cell, net.area * cell
        if room.use == Use.FLAT:
            data = {"SunHours": round(float(light.flats[number - 1]), 2)} if light else {}
            yield Space(f"Flat {number}", use, *measured, type=areas.type_of(number), data=data)
        else:
            yield Space(f"{use.title()} {floor}.{number}", use, *measured)
    if floor == 0:
        for number, region in enumerate(shapely.get_parts(SitePlan.of(scheme).clear), 1):
            if area := region.area:
                shape = Prism(rings_of(region), 0, float(scheme.grid.level(len(scheme.uses))))
                yield Space(f"Kept clear {number}", "clear", shape, area, area, is_outdoors=True)
    social = (scheme.uses[floor] == Use.SOCIAL) * (floor + 1)
    outdoors = {
        "terrace": scheme.terraces[floor],
        "garden": scheme.gardens[floor],
        "social": social,
    }
    for use, numbers in outdoors.items():
        for number, cells in groups_of(numbers):
            shape, area = _prism(scheme, region_of(cells), *heights), len(cells) * cell
            yield Space(f"{use.title()} {number}", use, shape, area, area, is_outdoors=True)


def _slab(scheme: Scheme, level: int) -> Prism:
    region = region_of(scheme.floored[level])
    return _prism(scheme, region, underside(scheme, level), top_of_slab(scheme, level))


def _prism(scheme: Scheme, region: BaseGeometry, bottom: float, top: float) -> Prism:
    if not (region.is_empty or region.boundary.is_simple):  # IFC lets no two rings touch
        region = inset(region, HAIR)
    height = scheme.grid.storey
    return Prism(regions_in_model(scheme, region), bottom * height, top * height)
