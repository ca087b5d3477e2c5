"""The `Structure` options."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field

from voxelife.core.options import Options
from voxelife.core.unused_keys import Ignored
from voxelife.forms.structure.materials import MATERIALS, Material, MaterialName
from voxelife.geometry.placement.scale import LONGEST, Length
from voxelife.geometry.solids import MeshSolid, Volumes
from voxelife_exporters.model import Units

NO_KIT = Ignored.if_key("structure.connectors", False)
NO_WIND = Ignored.if_key("structure.side_load", 0)

Gap = Annotated[float, Field(ge=0, le=LONGEST)]
Feet = Literal["auto", "first", "ends", "ground"]
NodeNumbers = Annotated[tuple[Annotated[int, Field(ge=1, lt=2**31)], ...], Field(min_length=1)]


def _as_pair(tube: object) -> object:
    """Parse a tube. Catalogues write a tube as 33.7x2.6, and a rod by its diameter."""
    sizes = re.split(r"\s*[xX×]\s*", tube.strip()) if isinstance(tube, str) else tube
    sizes = sizes if isinstance(sizes, list | tuple) else [sizes]
    try:
        numbers = [float(str(size)) for size in sizes]
        diameter, wall = numbers if len(numbers) != 1 else (numbers[0], numbers[0] / 2)
    except ValueError:
        raise ValueError(
            f"{tube!r} is not a tube; give its diameter and wall in the recipe's units, as "
            "[33.7, 2.6]"
        ) from None
    return diameter, wall


def _check_wall(tube: tuple[float, float]) -> tuple[float, float]:
    diameter, wall = tube
    if wall > diameter / 2:
        raise ValueError(f"a tube {diameter:g} across cannot have a wall of {wall:g}")
    return tube


def _as_tubes(sizes: object) -> object:
    if isinstance(sizes, str):
        return sizes.split(",")
    items = sizes if isinstance(sizes, list | tuple) else ()
    if len(items) == 2 and all(isinstance(size, int | float) for size in items):
        raise ValueError(
            "two numbers may be one tube or two rods; write [[33.7, 2.6]] for a tube, "
            "or [[20], [30]] for rods"
        )
    return sizes


Tube = Annotated[tuple[Length, Length], BeforeValidator(_as_pair), AfterValidator(_check_wall)]


class Structure(Options):
    """A truss's material, supports and loads, and the changes to make to it."""

    tube: Tube | None = Field(
        default=None,
        description="Outside diameter and wall in the recipe's units, as [33.7, 2.6]; one number "
        "is a solid rod. It replaces form.radius. By default the bars are solid, as drawn.",
    )
    sizes: Annotated[tuple[Tube, ...], BeforeValidator(_as_tubes)] = Field(
        default=(),
        max_length=100,
        description="Tubes to choose from, as [[21.3, 2], [33.7, 2.6]], with tube if it is set. "
        "Every bar starts as the lightest, and gets a heavier one while it is overloaded.",
    )
    material: MaterialName | None = Field(
        default=None,
        description="It sets stiffness, strength, density and the design code. By default steel "
        "(S235), but timber for a kit of solid dowels.",
    )
    stiffness: float | None = Field(
        default=None, ge=1e-3, le=2000, description="Young's modulus in GPa, for your own material."
    )
    strength: float | None = Field(
        default=None,
        ge=1e-3,
        le=1e4,
        description="Its characteristic strength in MPa, beside a weld if that is lower. The "
        "material's partial factors still apply.",
    )
    density: float | None = Field(default=None, ge=1, le=25_000, description="Density in kg/m³.")
    feet: Feet | NodeNumbers = Field(
        default="auto",
        description="Which nodes are supports: the first layer, both ends, those within half a "
        "cell of the ground, or a list of numbers from the node table. auto supports one end of a "
        "column, both ends of an arch, and a ring where it meets the ground.",
    )
    supports: Literal["pinned", "fixed"] = Field(
        default="pinned", description="A pinned support lets its node turn; a fixed one does not."
    )
    side_load: float = Field(
        default=1.0,
        ge=0,
        le=1e4,
        description="A horizontal pressure, such as wind, on the outline of each tube, in kN/m².",
    )
    side_from: Annotated[float | None, NO_WIND] = Field(
        default=None,
        ge=-360,
        le=360,
        description="Where the side load comes from, in degrees anticlockwise from the front. By "
        "default eight directions are tried, and each bar reports its worst.",
    )
    roof_load: float = Field(
        default=0,
        ge=0,
        le=1e4,
        description="Snow or roofing, in kN/m² of the plan's convex outline. The uppermost nodes "
        "carry it. Every case is tried with it and without it.",
    )
    roof_lift: Annotated[float | None, Ignored.if_key("structure.roof_load", 0), NO_WIND] = Field(
        default=None,
        ge=0,
        le=1e4,
        description="The wind's upward pull on the roof, in kN/m² of plan. It acts with each side "
        "load, in place of the roof load. By default it equals side_load.",
    )
    cladding: Annotated[float, NO_WIND] = Field(
        default=0,
        ge=0,
        le=1,
        description="The share of the sides that is covered, as by fabric or panels. The side load "
        "then also presses on that share of the truss's convex outline.",
    )
    safety: float = Field(
        default=1.5,
        ge=1,
        le=100,
        description="The partial factor on loads. Self-weight is also tried with a factor of 1, "
        "since it can relieve a bar.",
    )
    effective_length: float = Field(
        default=1.0,
        ge=0.5,
        le=10,
        description="The length over which a bar buckles, in bar lengths: 1 if its ends are held "
        "but free to turn, 0.5 if both are clamped, 2 if one is free.",
    )
    min_angle: float = Field(
        default=30,
        ge=1,
        le=60,
        description="Bars that meet at fewer degrees than this count as too tight to weld.",
    )
    clear: Volumes = Field(
        default=(),
        max_length=100,
        description="Mesh files or simple shapes that no tube may enter, such as doorways. Bars in "
        "them are dropped, with any that would then dangle.",
    )
    max_bars_at_node: int | None = Field(
        default=None,
        ge=3,
        le=1000,
        description="Drop bars until no node has more than this, redundant ones first. A rigid "
        "truss needs about 6 on average, so 8 is a good limit.",
    )
    untangle: bool = Field(
        default=False, description="Drop the longer of two bars that cross or meet too tightly."
    )
    stiffen: bool = Field(
        default=False,
        description="Add bars until there is no mechanism. They keep clear of the others wherever "
        "that can be done.",
    )
    prune: bool = Field(
        default=False,
        description="Drop idle bars, unless that would leave a mechanism or an overload. The "
        "truss gets lighter, and has less reserve strength.",
    )
    idle: Annotated[float, Ignored.if_key("structure.prune", False)] = Field(
        default=0.05,
        gt=0,
        le=1,
        description="For prune: a bar is idle if its force always stays below this share of the "
        "largest force.",
    )
    connectors: bool = Field(
        default=False,
        description="Make a kit: a hub to print for each node, with a socket for each bar. Bars "
        "that would collide are dropped.",
    )
    socket_depth: Annotated[Length | None, NO_KIT] = Field(
        default=None,
        description="How far a bar goes into its socket. By default two diameters, or 10 mm for a "
        "thin bar, and as little as half of that if bars are short.",
    )
    socket_wall: Annotated[Length | None, NO_KIT] = Field(
        default=None,
        description="The wall around a socket. By default 1.6 mm, or 15% of a thick bar's "
        "diameter; for bars under 4 mm, it thins to 0.8 mm.",
    )
    socket_clearance: Annotated[Gap | None, NO_KIT] = Field(
        default=None,
        description="The gap all round a bar in its socket. By default 0.15 mm, or 1% of a thick "
        "bar's diameter.",
    )
    stock_length: Annotated[Length | None, NO_KIT] = Field(
        default=None,
        description="The length in which a kit's bars are bought. By default 1 m for dowels up to "
        "half an inch across, 2.4 m for timber up to 2 inches, and else 6 m; 3, 8 and 20 ft in "
        "inches or feet.",
    )
    kerf: Annotated[Gap | None, NO_KIT] = Field(
        default=None,
        description="The width of the saw's cut. By default 1 mm for thin dowels, and else 3 mm.",
    )

    def embedded(self, units: Units) -> Self:
        """Return a copy that needs no file."""
        clear = [one.embedded(units) if isinstance(one, MeshSolid) else one for one in self.clear]
        return self.replace(clear=clear)

    @property
    def tubes(self) -> list[tuple[float, float]]:
        """All the tubes that may be used, lightest first."""
        tubes = {*self.sizes, *([self.tube] if self.tube else [])}
        return sorted(tubes, key=lambda tube: ((tube[0] - tube[1]) * tube[1], tube))

    @property
    def material_name(self) -> MaterialName:
        """The material that was given, or else the default."""
        has_dowels = self.connectors and all(2 * wall == outside for outside, wall in self.tubes)
        return self.material or ("timber" if has_dowels else "steel")

    @property
    def uplift(self) -> float:
        """The wind's pull on the roof in kN/m², or 0 if there is no roof or no wind."""
        if not (self.roof_load and self.side_load):
            return 0
        return self.side_load if self.roof_lift is None else self.roof_lift

    @property
    def is_altered(self) -> bool:
        """Whether the material has any of the user's own values."""
        return bool(self.stiffness or self.strength or self.density)

    @property
    def properties(self) -> Material:
        """The material, with the user's own values in place of its defaults."""
        given = {"stiffness": self.stiffness, "density": self.density, "strength": self.strength}
        own: dict[str, Any] = {name: value for name, value in given.items() if value}
        if self.strength:
            own |= {"compressive_strength": 1, "bending_strength": 1}
        return MATERIALS[self.material_name]._replace(**own)
