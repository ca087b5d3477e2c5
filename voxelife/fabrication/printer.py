"""The `Printer` options: the 3D printer, and how to prepare a design for it."""

import re
from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator

from voxelife.core.errors import InputError
from voxelife.core.options import Options
from voxelife.core.units import ANY_SPELLING
from voxelife.core.unused_keys import NO_SOLID, Ignored, OnlyFor
from voxelife.geometry.placement.scale import Length
from voxelife_exporters.model import MILLIMETRES, Model, Units
from voxelife_exporters.model.mesh import Mesh

# In millimetres.
BED = (220.0, 220.0, 250.0)
NECK = 1.2  # three lines of a common nozzle
PEG = 5.0
CLEARANCE = 0.2
LARGEST = {"bed": 5000, "neck": 50, "peg": 50, "clearance": 10}  # for a scale model or a kit


IN_A_KIT = Ignored("only the hubs of a kit are printed", lambda at: at.recipe.is_kit)
FOR_PARTS = OnlyFor("parts for printing, as in NAME.parts.stl", (".parts",))
FOR_OVERHANGS = OnlyFor(
    "print report, trouble picture or support-free form",
    ("print_report", ".trouble"),
    unless=("print.support_free",),
)
FOR_PRINTS = OnlyFor(
    "STL, 3MF, parts or print report",
    (".stl", ".3mf", ".parts", ".trouble", "print_report"),
    unless=("print.support_free",),
)


class Printer(Options):
    """Options for 3D printing. Lengths are in the recipe's units."""

    scale: Annotated[float | None, NO_SOLID, FOR_PRINTS] = Field(
        default=None,
        ge=0.01,
        le=1e5,
        description="200 prints a model at 1:200, in millimetres. It applies to STL, 3MF, parts "
        "and the print report. Other files stay at true size.",
    )
    bed: tuple[Length, Length, Length] | None = Field(
        default=None,
        description="The largest print, as [width, depth, height]. By default 220 × 220 × 250 mm.",
    )
    fit_bed: Annotated[bool, Ignored.without("bed"), IN_A_KIT] = Field(
        default=True,
        description="If you set no size or scale, shrink the model to fit the bed. If you set "
        "one that does not fit, give a note. A command that writes parts turns this off.",
    )
    overhang: Annotated[float, FOR_OVERHANGS] = Field(
        default=45,
        ge=20,
        le=85,
        description="Degrees from the vertical that an underside may lean without supports.",
    )
    density: Annotated[float, OnlyFor("print report", ("print_report",))] = Field(
        default=1.24, gt=0, le=25, description="Material density in g/cm³. The default is PLA's."
    )
    support_free: bool = Field(
        default=False,
        description="Rebuild the form so that it needs no supports: undersides slope, every cell "
        "is braced from one below, and a base is added on which it stands.",
    )
    neck: Annotated[Length | None, Ignored.if_key("print.support_free", False)] = Field(
        default=None,
        description="When support-free, the least width of the braces. By default 1.2 mm.",
    )
    peg: Annotated[Length | None, FOR_PARTS] = Field(
        default=None,
        description="The diameter of the pegs between parts, where there is room. By default 5 mm.",
    )
    clearance: Annotated[Length | None, FOR_PARTS] = Field(
        default=None, description="The gap around a peg in its socket. By default 0.2 mm."
    )

    @field_validator("bed", mode="before")
    @classmethod
    def _parse_bed(cls, bed: object) -> object:
        sides = re.split(r"\s*[xX×,]\s*", bed.strip()) if isinstance(bed, str) else bed
        if sides is not None and (not isinstance(sides, list | tuple) or len(sides) != 3):
            raise ValueError("a bed has a width, a depth and a height, as in 220x220x250")
        return sides

    def bed_in(self, units: Units) -> tuple[float, float, float]:
        width, depth, height = (side / MILLIMETRES[units] for side in BED)
        return self.bed or (width, depth, height)

    def scale_to_fit(self, model: Model) -> float:
        """Return the scale, at most 1, at which the bounding box of `model` fits the given bed."""
        if not (self.bed and self.fit_bed):
            return 1
        low, high = model.bounds()
        size = ((high - low) / (self.scale or 1)).tolist()
        room, needed = ([*sorted(sides[:2]), sides[2]] for sides in (self.bed, size))
        ratios = (a / b for a, b in zip(room, needed, strict=True) if b > a * 1.000001)
        return min(ratios, default=1)

    def with_bed_from_mm(self, units: Units) -> Self:
        """Return a copy with the bed converted from millimetres to `units`."""
        return self.replace(bed=[side / MILLIMETRES[units] for side in self.bed_in("mm")])

    def millimetres_per(self, units: Units) -> float:
        """Return the printed length of one unit of the design."""
        return MILLIMETRES[units] / (self.scale or 1)

    def in_millimetres(self, units: Units) -> Self:
        """Return the printer of a scale model: it has no scale, and its lengths are in mm."""
        keys = {}
        for key, most in LARGEST.items():
            if given := getattr(self, key):
                keys[key] = np.multiply(given, MILLIMETRES[units]).tolist()
                if (size := np.max(keys[key])) > most:
                    raise InputError(
                        f"print.{key} is {size:,.0f} mm, too large for a printer; give its "
                        f"true size, in the recipe's units ({units})"
                    )
        return self.replace(scale=None, **keys)

    def neck_in(self, units: Units) -> float:
        """Return the least width in the design that is `neck` wide when it is printed."""
        return (self.neck or NECK / MILLIMETRES[units]) * (self.scale or 1)

    def joint_in(self, units: Units) -> tuple[float, float]:
        """Return a peg's diameter and its clearance, in `units`."""
        scale = MILLIMETRES[units]
        return self.peg or PEG / scale, self.clearance or CLEARANCE / scale


class PrinterInUnits(Options):
    """The keys of a recipe that checking a mesh needs. They load much faster than all of them."""

    units: Annotated[Units, ANY_SPELLING]
    print: Printer


def fits_bed(mesh: Mesh, bed: tuple[float, float, float]) -> bool:
    """Return whether the mesh fits the bed after some whole-degree turn about the vertical."""
    import shapely

    hull = shapely.LineString(mesh.vertices[:, :2]).convex_hull
    outline = shapely.get_coordinates(hull) @ [1, 1j]
    turned = np.exp(1j * np.radians(np.arange(180)))[:, None] * outline
    room = np.multiply(bed, 1 + 1e-6)
    in_plan = (np.ptp(turned.real, axis=1) <= room[0]) & (np.ptp(turned.imag, axis=1) <= room[1])
    return bool(in_plan.any() and np.ptp(mesh.vertices[:, 2]) <= room[2])
