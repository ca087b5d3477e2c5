"""An IFC4 project in metres: a site on the earth, a building, and helpers to add what it holds.

Its shapes are extrusions. Those of indexed poly curves are in the Reference View.
"""

import uuid
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxelife_exporters.model import MILLIMETRES, Model
from voxelife_exporters.model.drawing import Line, Region
from voxelife_exporters.model.objects import Value
from voxelife_exporters.model.text import one_line
from voxelife_exporters.runtime.staging import FormatError

Entity = Any  # ifcopenshell makes its classes from the schema as it runs

VIEW = "ViewDefinition [ReferenceView_V1.2]"
UNITS = {"LENGTHUNIT": "METRE", "AREAUNIT": "SQUARE_METRE", "PLANEANGLEUNIT": "RADIAN"}
VALUE_TYPES = {bool: "IfcBoolean", int: "IfcInteger", float: "IfcReal", str: "IfcLabel"}
LONGEST_LABEL = 255


class Project:
    """An IFC file that is being filled. Methods take lengths and areas in the model's units."""

    def __init__(self, model: Model, north: float = 0, ground: float = 0) -> None:
        try:
            import ifcopenshell
        except ImportError as error:
            raise FormatError(f"IFC needs ifcopenshell ({error}); install voxelife[ifc]") from None

        self.file: Entity = ifcopenshell.file(schema="IFC4")
        self.file.header.file_description.description = (VIEW,)
        self.file.header.file_name.originating_system = "voxelife"
        self.file.header.file_name.time_stamp = "1970-01-01T00:00:00"  # so files are reproducible
        self.make, self.metres = self.file.create_entity, MILLIMETRES[model.units] / 1000
        self._namespace, self._serial = uuid.uuid5(uuid.NAMESPACE_OID, model.recipe), count()
        self._units = {
            kind: self.make("IfcSIUnit", None, kind, None, x) for kind, x in UNITS.items()
        }
        context = self._context(north)
        self._body, self._axis = (
            self.make(
                "IfcGeometricRepresentationSubContext",
                ContextIdentifier=name,
                ContextType="Model",
                ParentContext=context,
                TargetView=view,
            )
            for name, view in (("Body", "MODEL_VIEW"), ("Axis", "GRAPH_VIEW"))
        )
        project = self.add_entity(
            "IfcProject",
            model.title or model.name,
            RepresentationContexts=[context],
            UnitsInContext=self.make("IfcUnitAssignment", list(self._units.values())),
        )
        # A site's latitude and longitude are those of its own origin.
        at = (*model.anchor.point, 0) if model.anchor else model.origin
        self.site = self.add_product("IfcSite", "Site", None, at)
        if anchor := model.anchor:
            self.site.RefLatitude = _compound_angle(anchor.latitude)
            self.site.RefLongitude = _compound_angle(anchor.longitude)
            if anchor.crs:
                self._add_map(context, anchor.crs)
        from_site = np.subtract(model.origin, at) + np.array([0, 0, ground])
        self.building = self.add_product("IfcBuilding", "Building", self.site, from_site)
        if level := model.origin[2] + ground:
            self.building.ElevationOfRefHeight = level * self.metres
        self.aggregate(project, [self.site])
        self.aggregate(self.site, [self.building])
        self.add_properties(self.building, "voxelife", {"Recipe": model.recipe})

    def _context(self, north: float) -> Entity:
        turn = np.radians(north)
        return self.make(
            "IfcGeometricRepresentationContext",
            ContextType="Model",
            CoordinateSpaceDimension=3,
            Precision=1e-5,
            WorldCoordinateSystem=self.axes((0, 0, 0)),
            TrueNorth=self.make("IfcDirection", [float(-np.sin(turn)), float(np.cos(turn))]),
        )

    def _add_map(self, context: Entity, system: str) -> None:
        """Name the map grid. The model has its coordinates, so only their unit may differ."""
        from pyproj import CRS

        crs = CRS(system).to_2d()
        axis, unit = crs.axis_info[0], self._units["LENGTHUNIT"]
        if (metres := axis.unit_conversion_factor) != 1:
            factor = self.make("IfcMeasureWithUnit", self.make("IfcLengthMeasure", metres), unit)
            length = self.make("IfcDimensionalExponents", 1, 0, 0, 0, 0, 0, 0)
            unit = self.make("IfcConversionBasedUnit", length, "LENGTHUNIT", axis.unit_name, factor)
        code = crs.to_authority()
        name, description = (":".join(code), crs.name) if code else ("WKT", crs.to_wkt())
        grid = self.make("IfcProjectedCRS", name, description, MapUnit=unit)
        self.make("IfcMapConversion", context, grid, 0.0, 0.0, 0.0, 1.0, 0.0, 1 / metres)

    def add_entity(self, kind: str, name: str | None = None, **attributes: object) -> Entity:
        """Add an entity that has a global id. The same recipe gives the same ids."""
        from ifcopenshell.guid import compress

        identity = compress(uuid.uuid5(self._namespace, str(next(self._serial))).hex)
        name = name and one_line(name)[:LONGEST_LABEL]
        return self.make(kind, GlobalId=identity, Name=name, **attributes)

    def add_product(
        self, kind: str, name: str, within: Entity, at: ArrayLike = (0, 0, 0)
    ) -> Entity:
        relative_to = None if within is None else within.ObjectPlacement
        place = self.make("IfcLocalPlacement", relative_to, self.axes(at))
        return self.add_entity(kind, name, ObjectPlacement=place)

    def aggregate(self, whole: Entity, parts: Sequence[Entity]) -> None:
        if parts:
            self.add_entity("IfcRelAggregates", RelatingObject=whole, RelatedObjects=parts)

    def contain(self, place: Entity, elements: Sequence[Entity]) -> None:
        if elements:
            kind = "IfcRelContainedInSpatialStructure"
            self.add_entity(kind, RelatingStructure=place, RelatedElements=elements)

    def add_type(
        self, kind: str, name: str, things: Sequence[Entity], predefined: str = "NOTDEFINED"
    ) -> Entity:
        made = self.add_entity(kind, name, PredefinedType=predefined)
        self.add_entity("IfcRelDefinesByType", RelatingType=made, RelatedObjects=things)
        return made

    def add_properties(self, thing: Entity, name: str, values: Mapping[str, Value]) -> None:
        self._define(thing, self.property_set(name, values))

    def property_set(self, name: str, values: Mapping[str, Value]) -> Entity:
        properties = [
            self.make("IfcPropertySingleValue", key, NominalValue=self._value(key, value))
            for key, value in values.items()
        ]
        return self.add_entity("IfcPropertySet", name, HasProperties=properties)

    def _value(self, key: str, value: Value) -> Entity:
        special = {"Reference": "IfcIdentifier", "Recipe": "IfcText"}
        return self.make(special.get(key, VALUE_TYPES[type(value)]), value)

    def add_quantities(self, thing: Entity, method: str = "", **values: float) -> None:
        """Add the standard quantities of `thing`: lengths, and areas if their names end in Area."""
        quantities = [
            self.make("IfcQuantityArea", key, AreaValue=round(value * self.metres**2, 9))
            if key.endswith("Area")
            else self.make("IfcQuantityLength", key, LengthValue=round(value * self.metres, 6))
            for key, value in values.items()
        ]
        facts = self.add_entity(
            "IfcElementQuantity",
            f"Qto_{thing.is_a().removeprefix('Ifc')}BaseQuantities",
            Description=method or None,
            MethodOfMeasurement="BaseQuantities",
            Quantities=quantities,
        )
        self._define(thing, facts)

    def _define(self, thing: Entity, facts: Entity) -> None:
        self.add_entity(
            "IfcRelDefinesByProperties", RelatedObjects=[thing], RelatingPropertyDefinition=facts
        )

    def extrusion(self, regions: Sequence[Region], bottom: float, top: float) -> Entity:
        """Return a product's shape: `regions` extruded along its z axis."""
        return self.swept([self._profile(x) for x in regions], bottom, top)

    def swept(
        self, profiles: Sequence[Entity], bottom: float, top: float, *, has_axis: bool = False
    ) -> Entity:
        """Return a product's shape: `profiles` extruded along its z axis, and perhaps that line."""
        start, up = self.axes((0, 0, bottom)), self.make("IfcDirection", [0.0, 0.0, 1.0])
        solids = [
            self.make("IfcExtrudedAreaSolid", x, start, up, (top - bottom) * self.metres)
            for x in profiles
        ]
        shapes = [self.make("IfcShapeRepresentation", self._body, "Body", "SweptSolid", solids)]
        if has_axis:
            end = self.make("IfcCartesianPoint", [0.0, 0.0, top * self.metres])
            line = self.make("IfcPolyline", [start.Location, end])
            shapes.append(
                self.make("IfcShapeRepresentation", self._axis, "Axis", "Curve3D", [line])
            )
        return self.make("IfcProductDefinitionShape", Representations=shapes)

    def _profile(self, region: Region) -> Entity:
        outline, *holes = map(self._ring, region)
        if holes:
            return self.make("IfcArbitraryProfileDefWithVoids", "AREA", None, outline, holes)
        return self.make("IfcArbitraryClosedProfileDef", "AREA", None, outline)

    def _ring(self, ring: Line) -> Entity:
        points = self.make("IfcCartesianPointList2D", (ring[:-1] * self.metres).tolist())
        line = self.make("IfcLineIndex", [*range(1, len(ring)), 1])
        return self.make("IfcIndexedPolyCurve", points, [line], False)

    def axes(self, at: ArrayLike) -> Entity:
        point = self.make("IfcCartesianPoint", np.multiply(at, self.metres).tolist())
        return self.make("IfcAxis2Placement3D", point)


def _compound_angle(degrees: float) -> list[int]:
    """Return degrees, minutes, seconds and millionths of a second, all with the same sign."""
    seconds, millionths = divmod(round(abs(degrees) * 3600e6), 10**6)
    parts = seconds // 3600, seconds // 60 % 60, seconds % 60, millionths
    return [-part if degrees < 0 else part for part in parts]
