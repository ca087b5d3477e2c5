"""The `Drawings` options, and which drawings a model has."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from voxelife.core.options import Options
from voxelife.core.unused_keys import OnlyFor
from voxelife.geometry.placement.column import ON_A_SITE
from voxelife.geometry.placement.scale import Length
from voxelife_exporters.model import MILLIMETRES, Model
from voxelife_exporters.model.curves import Curves

if TYPE_CHECKING:
    from voxelife_exporters.model.drawing import Drawing

DEFAULT_SHEET = (600, 400)  # mm
DEFAULT_GAP = 3  # mm

Positions = Annotated[
    tuple[float, ...],
    BeforeValidator(lambda given: [given] if isinstance(given, int | float) else given),
    Field(max_length=500),
]


FOR_PLANS = OnlyFor("plans, as in NAME.plans.svg", (".plans",))
FOR_SECTIONS = OnlyFor("sections and plans, as in NAME.sections.svg", (".sections", ".plans"))
FOR_SHEETS = OnlyFor("laser sheets, as in NAME.sheets.svg", (".sheets",))
FOR_CUTTING = replace(FOR_SHEETS, unless=("is_screen",))  # its default drawing is a cut file
FOR_VIEWS = OnlyFor(
    "elevation, axon, sections and plans, as in NAME.axon.svg",
    (".elevation", ".axon", *FOR_SECTIONS.uses),
)
FOR_AXON = OnlyFor("axon, as in NAME.axon.svg", (".axon",))
WITH_A_TITLE = OnlyFor(
    "plans, sections, elevation, axon, HTML report and IFC file",
    (*FOR_VIEWS.uses, ".html", ".ifc"),
)
TO_SCALE = OnlyFor(
    "drawings to scale, such as NAME.elevation.svg and NAME.sheets.svg",
    (*FOR_VIEWS.uses, ".sheets"),
)


class Drawings(Options):
    """What `.svg` and `.dxf` exports show: plans, sections, views, or laser sheets."""

    heights: Annotated[Positions | None, FOR_PLANS, ON_A_SITE] = Field(
        default=None,
        description="Where plans are cut, above the model's lowest point. By default six are "
        "spread from the first layer to the last, or over the floors.",
    )
    section_x: Annotated[Positions | None, FOR_SECTIONS] = Field(
        default=None, description="The x of each section that looks west. By default the middle."
    )
    section_y: Annotated[Positions | None, FOR_SECTIONS] = Field(
        default=None, description="The y of each section that looks north. By default the middle."
    )
    azimuth: Annotated[Positions | None, FOR_VIEWS] = Field(
        default=None,
        description="The direction of each elevation or axon, in degrees anticlockwise from the "
        "front. Sections are square to the first. By default 0 for an elevation, and -30 for an "
        "axon; housing adds the turn of its grid.",
    )
    tilt: Annotated[float, FOR_AXON] = Field(
        default=30,
        ge=-90,
        le=90,
        description="Degrees above the ground from which an axon is seen: 90 is a roof plan.",
    )
    title: Annotated[str | None, WITH_A_TITLE] = Field(
        default=None,
        max_length=200,
        description="The project's name, for title blocks, the HTML report and the IFC file. By "
        "default the pattern's name, or else the file's.",
    )
    sheet: Annotated[tuple[Length, Length] | None, FOR_SHEETS] = Field(
        default=None,
        description="The sheet to cut from, as [width, height], in the recipe's units. By "
        "default 600 × 400 mm.",
    )
    thickness: Annotated[Length | None, FOR_SHEETS] = Field(
        default=None,
        description="The sheet's thickness, and so the distance between slices. By default there "
        "is a slice for each layer of cells.",
    )
    gap: Annotated[Length | None, FOR_SHEETS] = Field(
        default=None, description="Space between outlines and at the sheet's edge. By default 3 mm."
    )
    kerf: Annotated[Length | None, FOR_CUTTING] = Field(
        default=None,
        description="The width that the beam or the bit takes away. Outlines allow for it.",
    )
    nest: Annotated[bool, FOR_SHEETS] = Field(
        default=True,
        description="Whether large slices are taken apart to save material. With false, a slice "
        "that fits the sheet is cut as it lies in the model, with no joints.",
    )
    scale: Annotated[float | None, TO_SCALE] = Field(
        default=None,
        ge=1e-6,
        le=1e6,
        description="200 means 1:200, and 0.5 means 2:1. By default laser sheets are at full size, "
        "and other drawings at a standard scale that suits the model.",
    )

    def of(self, model: Model, layer_height: float) -> "dict[str, Callable[[], Drawing]]":
        """Return a function for each drawing that `model` can give. Its own drawings come first."""
        names = ["plans", "sections", "sheets"] if model.triangles else []
        if any(isinstance(layer.content, Curves) for layer in model.layers):
            names.append("lines")
        made = dict(model.drawings)
        for name in (*names, "elevation", "axon"):
            made.setdefault(name, partial(self._draw, name, model, layer_height))
        if "sheets" in made:  # the report reads it too, and a DXF and an SVG share it
            made["sheets"] = cache(made["sheets"])
        if "plans" in model.drawings:
            made["plans"] = partial(self._draw, "own plans", model, layer_height)
        return made

    def _draw(self, name: str, model: Model, layer_height: float) -> "Drawing":
        from voxelife.fabrication.drawings import views

        cuts = views.SectionKeys(self.section_x, self.section_y, self.azimuth)
        match name:
            case "plans":
                return views.plans(model, self.heights, layer_height, cuts, self.scale)
            case "own plans":
                return views.own_plans(model, cuts, self.scale)
            case "sections":
                return views.sections(model, cuts, self.scale)
            case "elevation":
                return views.elevations(model, self.azimuth, self.scale)
            case "axon":
                return views.axons(model, self.azimuth, self.tilt, self.scale)
            case "lines":
                return views.centre_lines(model)
        return self._sheets(model, layer_height)

    def _sheets(self, model: Model, layer_height: float) -> "Drawing":
        from voxelife.fabrication.drawings.sheets.cut_file import cut_file
        from voxelife.fabrication.drawings.sheets.stock import Stock

        unit, scale = MILLIMETRES[model.units], self.scale or 1
        width, height = self.sheet or (DEFAULT_SHEET[0] / unit, DEFAULT_SHEET[1] / unit)
        thickness, gap = self.thickness or layer_height / scale, self.gap or DEFAULT_GAP / unit
        stock = Stock(width, height, thickness, gap, self.kerf or 0, scale, model.units, self.nest)
        return cut_file(model, stock)
