"""IFC: a building's storeys, which hold spaces and slabs; or the members of a truss."""

from collections import defaultdict
from pathlib import Path

from voxelife_exporters.formats.ifc_members import add_members
from voxelife_exporters.formats.ifc_project import Entity, Project
from voxelife_exporters.model import Model
from voxelife_exporters.model.storeys import Prism, Space, Storeys
from voxelife_exporters.model.text import one_line


def write_ifc(model: Model, path: Path) -> None:
    if model.storeys:
        building = model.storeys()
        _add_storeys(project := Project(model, building.north, building.ground), building)
    else:
        assert model.members, "see `refusal`"
        add_members(project := Project(model), model.members())
    path.write_text(project.file.to_string(), "utf-8", newline="\n")


def _add_storeys(project: Project, building: Storeys) -> None:
    storeys, by_type = [], defaultdict(list)
    for storey in building.storeys:
        level = storey.level
        made = project.add_product(
            "IfcBuildingStorey", storey.name, project.building, (0, 0, level)
        )
        made.Elevation = level * project.metres
        areas = {"GrossFloorArea": storey.gross_area, "NetFloorArea": storey.net_area}
        project.add_quantities(made, building.method, GrossHeight=storey.height, **areas)
        spaces = [_add_space(project, space, made, level) for space in storey.spaces]
        project.aggregate(made, spaces)
        for space, entity in zip(storey.spaces, spaces, strict=True):
            by_type[space.type].append(entity)
        slabs = {
            "FLOOR": storey.slab,
            **({"ROOF": building.roof} if storey is building.storeys[-1] else {}),
        }
        project.contain(
            made,
            [_add_slab(project, x, kind, made, level) for kind, x in slabs.items() if x.regions],
        )
        storeys.append(made)
    project.aggregate(project.building, storeys)
    for name in sorted(filter(None, by_type)):
        project.add_type("IfcSpaceType", name, by_type[name])
    project.add_quantities(project.site, GrossArea=building.site_area)
    project.add_quantities(
        project.building,
        building.method,
        Height=sum(storey.height for storey in building.storeys),
        GrossFloorArea=sum(storey.gross_area for storey in building.storeys),
        NetFloorArea=sum(storey.net_area for storey in building.storeys),
    )


def _add_space(project: Project, space: Space, storey: Entity, level: float) -> Entity:
    made, (regions, bottom, top) = project.add_product("IfcSpace", space.name, storey), space.shape
    made.LongName, made.ObjectType = one_line(space.type) or space.use.title(), space.use
    made.PredefinedType = "EXTERNAL" if space.is_outdoors else "INTERNAL"
    made.Representation = project.extrusion(regions, bottom - level, top - level)
    areas = {"GrossFloorArea": space.gross_area, "NetFloorArea": space.net_area}
    project.add_quantities(made, "", Height=top - bottom, **areas)
    kind = one_line(space.type) or space.use
    project.add_properties(
        made, "Pset_SpaceCommon", {"Reference": kind, "IsExternal": space.is_outdoors}
    )
    if space.data:
        project.add_properties(made, "voxelife", space.data)
    return made


def _add_slab(project: Project, slab: Prism, kind: str, storey: Entity, level: float) -> Entity:
    made = project.add_product("IfcSlab", kind.title(), storey)
    made.PredefinedType = kind
    made.Representation = project.extrusion(slab.regions, slab.bottom - level, slab.top - level)
    return made
