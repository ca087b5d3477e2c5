"""The `Printer` options: the 3D printer, and how to prepare a design for it."""

import re
from typing import Annotated, Self

from pydantic import Field, field_validator

from voxelife.core.options import Options
from voxelife.core.unused_keys import Ignored, OnlyFor
from voxelife.geometry.placement.scale import Length
from voxelife_exporters.model import MILLIMETRES, Model, Units

# In millimetres.
BED = (220.0, 220.0, 250.0)
NECK = 1.2  # three lines of a common nozzle
PEG = 5.0
CLEARANCE = 0.2


IN_A_KIT = Ignored("only the hubs of a kit are printed", lambda at: at.recipe.is_kit)
FOR_PARTS = OnlyFor("parts for printing, as in NAME.parts.stl", (".parts",))
FOR_OVERHANGS = OnlyFor(
    "print report, trouble picture or support-free form",
    ("print_report", ".trouble"),
    unless=("print.support_free",),
)


class Printer(Options):
    """Options for 3D printing. Lengths are in the recipe's units."""

    bed: tuple[Length, Length, Length] | None = Field(
        default=None,
        description="The largest print, as [width, depth, height]. By default 220 × 220 × 250 mm.",
    )
    fit_bed: Annotated[bool, Ignored.without("bed"), IN_A_KIT] = Field(
        default=True,
        description="If you set no size, shrink the model to fit the bed. If you set one that "
        "does not fit, give a note. A command that writes parts turns this off.",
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
        size = (high - low).tolist()
        room, needed = ([*sorted(sides[:2]), sides[2]] for sides in (self.bed, size))
        ratios = (a / b for a, b in zip(room, needed, strict=True) if b > a * 1.000001)
        return min(ratios, default=1)

    def with_bed_from_mm(self, units: Units) -> Self:
        """Return a copy with the bed converted from millimetres to `units`."""
        return self.replace(bed=[side / MILLIMETRES[units] for side in self.bed_in("mm")])

    def neck_in(self, units: Units) -> float:
        return self.neck or NECK / MILLIMETRES[units]

    def joint_in(self, units: Units) -> tuple[float, float]:
        """Return a peg's diameter and its clearance, in `units`."""
        scale = MILLIMETRES[units]
        return self.peg or PEG / scale, self.clearance or CLEARANCE / scale
