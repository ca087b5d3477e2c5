"""The screen form: a plate with smooth openings between the lines of a pattern."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field

from voxelife.core.colour import Painter
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import note
from voxelife.core.unused_keys import Ignored
from voxelife.core.wording import lengths, significant
from voxelife.forms.panels import Panels
from voxelife.forms.precision_checks import SAFE_REACH
from voxelife.forms.screen.cutting import Plate, ScreenPlates
from voxelife.forms.screen.wall import STEPS, FlatWall
from voxelife.forms.shape import Form, FormContext, Shape, place_mesh
from voxelife.geometry.fields.field import AnyField, with_default_values, within
from voxelife.geometry.fields.image import ImageField
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.shells import count_bodies
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife.geometry.placement.scale import SHORTEST, Length
from voxelife.geometry.placement.transform import GridTransform
from voxelife_exporters.model import MILLIMETRES, RGB, ModelLayer, Units
from voxelife_exporters.model.mesh import Mesh, joined
from voxelife_exporters.runtime.progress import task

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Region

    from voxelife.forms.screen.limits import Limits

MAX_SITES = 250_000
QUICK_SITES = 60_000  # a default cell gives no more than about this many
MAX_GENERATION = 100_000
THICKNESS = 3.0  # mm
USUAL_OPEN = 0.7, 0.1
DEFAULT_WEBS = 0.01, 0.2  # cells; with wider webs and holes, little of the pattern is left
FINEST_LIMIT = 0.005  # cells; single precision could not hold a finer web on a large wall
HOLE_CELLS = 2  # the width of the wider openings in a maze
MARGIN = 0.75  # cells; it just covers a line through the outermost cells
SAFE_DETAIL = 1_000_000  # times the finest length; single precision holds a wall of this size
TOLERANCE = 0.012  # cells


def usual_thickness(cell: float, units: Units) -> float:
    """Return the default thickness: that of common sheet metal, if it suits the cell."""
    return _default(np.clip(THICKNESS / MILLIMETRES[units], cell / 50, cell / 8))


def _default(length: float) -> float:
    """Round a default, and keep it a length that a recipe can hold."""
    return max(significant(length, 6), SHORTEST)


def _with_usual_values(field: AnyField | None) -> AnyField | None:
    """Light comes through the holes, so the white of a picture is the most open."""
    usual = USUAL_OPEN[::-1] if isinstance(field, ImageField) else USUAL_OPEN
    return None if field is None else with_default_values(field, usual)


NO_FLAT_RULE = Ignored("the engine has no flat rule", lambda at: at.recipe.engine.kind != "life")


class Screen(Form):
    """A perforated plate that can be cut from a sheet: a facade, a partition or a balustrade."""

    is_plate = True
    leaves_cells = True
    default_colour = "none"

    kind: Literal["screen"] = "screen"
    size: tuple[Length, Length] | None = Field(
        default=None,
        description="The plate's [width, height] in the recipe's units. Unset, it follows from "
        "engine.size, engine.layers and placement.cell, or has the proportions of the image.",
    )
    plate_thickness: Length | None = Field(
        default=None,
        description="In the recipe's units. Unset, it is placement.thickness, the y of "
        "placement.cell = [x, y, z], or else 3 mm, kept between 1/50 and 1/8 of a cell.",
    )
    open: Annotated[AnyField | None, AfterValidator(_with_usual_values), within(0, 1, None)] = (
        Field(
            default=None,
            description="A field: the share of the plate that is open. From 0.1 to 0.7 can usually "
            "be reached. Unset, all lines have one width, and the pattern alone decides.",
        )
    )
    web: Length | None = Field(
        default=None,
        description="The least width of material. Unset, it is the plate's thickness, kept "
        "between 1/100 and 1/5 of a cell.",
    )
    smallest_hole: Length | None = Field(
        default=None,
        description="The least width of an opening. Its default is the same as that of web.",
    )
    largest_hole: Length | None = Field(
        default=None,
        description="No ball of this diameter passes through, as a balustrade requires.",
    )
    margin: Length | None = Field(
        default=None,
        description="The width of the solid border. Unset, it is ¾ of a cell, or two webs if more.",
    )
    generation: Annotated[int | None, NO_FLAT_RULE] = Field(
        default=None,
        ge=0,
        le=MAX_GENERATION,
        description="The generation of a flat rule to show. Unset, the rule runs until it settles.",
    )

    def default_cell(self, usual: float, area: float) -> float:
        """Return `usual`, or a smaller cell if its openings would be wider than `largest_hole`."""
        if not self.largest_hole:
            return usual
        web = self.web or self.plate_thickness or 0
        least = max(web / DEFAULT_WEBS[1], np.sqrt(area / QUICK_SITES))
        return min(usual, significant(max(self.largest_hole / HOLE_CELLS, least), 3))

    def resolved(self, transform: GridTransform) -> Self:
        layers, _, columns = transform.stack.shape
        require_within(layers * columns, MAX_SITES, "cells in a screen", "use larger cells")
        cell, thickness = min(FlatWall(transform).cell), self.plate_thickness or transform.cell[1]
        least = _default(np.clip(thickness, *np.multiply(DEFAULT_WEBS, cell)))
        web = self.web or least
        return self.replace(
            plate_thickness=thickness,
            web=web,
            smallest_hole=self.smallest_hole or least,
            margin=self.margin or max(_default(MARGIN * cell), 2 * web),
        )

    def shape(self, context: FormContext) -> Shape:
        wall = FlatWall(context.transform)
        if context.is_blank:
            return self._blank(wall, context)
        if context.panels:
            return self._panelled(wall, context.panels, context)
        limits = self._limits(wall, wall.stretch, context)
        cutting = self._pierced(wall, self._region(wall, context), None, limits, context)
        layer, _ = _meshed([cutting.plates], cutting, limits, context.painter)
        # Plates may meet at a tube's seam.
        pieces = count_bodies(next(layer.meshes())) if len(cutting.plates) > 1 else 1
        return Shape((layer,), pieces, attachments=(cutting,), checked=layer)

    def _blank(self, wall: FlatWall, context: FormContext) -> Shape:
        from voxelife.forms.screen.meshing import plate_surface
        from voxelife.geometry.shapely_parts import polygons_of

        assert self.plate_thickness, "it is resolved"
        plates, finest = [*polygons_of(self._region(wall, context))], TOLERANCE * min(wall.cell)
        thickness = self.plate_thickness
        surface = plate_surface(plates, wall, wall.steps, thickness, finest, creased=False)
        mesh = place_mesh(surface, wall.transform, context.painter)
        layer = ModelLayer("screen", context.painter.overall, mesh, is_perforated=True)
        return Shape((layer,), len(plates), checked=layer)

    def _panelled(self, wall: FlatWall, options: Panels, context: FormContext) -> Shape:
        import shapely

        from voxelife.forms.screen.panel_schedule import PanelSchedule
        from voxelife.forms.screen.panelling import Panelling, resolved, with_fixings

        assert self.margin and self.web and self.smallest_hole, "it is resolved"
        hole = options.fixing_hole
        if hole and not self.smallest_hole <= hole <= (self.largest_hole or hole):
            raise InputError(
                "panels.fixing_hole must be no larger than form.largest_hole, and at least "
                f"form.smallest_hole, which is {lengths((self.smallest_hole,), context.units)}"
            )
        options = resolved(options, self.margin, self.web, min(wall.cell), context.units)
        if self.largest_hole and (options.joint or 0) > self.largest_hole:
            note("the joints are wider than form.largest_hole; lower panels.joint")
        panelling = Panelling.of(options, self._region(wall, context), wall, context.units)
        limits = self._limits(wall, panelling.stretch, context)
        room, fixings = panelling.room(self._margin(wall, limits), limits)
        outlines = shapely.MultiPolygon([panel.outline for panel in panelling.panels])
        cutting = self._pierced(wall, outlines, room, limits, context)
        cutting = replace(cutting, plates=with_fixings(cutting.plates, fixings))
        layer, faces = _meshed([[one] for one in cutting.plates], cutting, limits, context.painter)
        schedule = PanelSchedule(panelling, cutting, list(map(len, fixings)), faces)
        return Shape((layer,), len(faces), attachments=(cutting, schedule), checked=layer)

    def _margin(self, wall: FlatWall, limits: "Limits") -> float:
        return max((self.margin or 0) / wall.stretch[0], limits.web)

    def _pierced(
        self,
        wall: FlatWall,
        region: "Region",
        room: "Region | None",
        limits: "Limits",
        context: FormContext,
    ) -> ScreenPlates:
        from voxelife.forms.screen.piercing import pierced

        assert self.plate_thickness, "it is resolved"
        wanted, margin = None, self._margin(wall, limits)
        if self.open is not None:
            shares = context.fields.get("open", self.open)
            wanted = np.resize(np.asarray(shares, float), wall.transform.stack.shape[::2])
        with task("Cutting the openings"):
            plates, excess = pierced(wall, region, margin, limits, wanted, room)
        if not any(len(plate.holes) for plate in plates):
            raise InputError(
                "no opening fits into this screen; use more or larger cells, raise form.open, or "
                f"lower {'panels.margin, ' * (room is not None)}form.margin, form.web or "
                "form.smallest_hole"
            )
        cure = "use larger cells, a thinner form.web or a smaller form.smallest_hole"
        if limits.largest and limits.largest < 0.99 * HOLE_CELLS * min(wall.cell):
            suited = lengths((limits.largest / HOLE_CELLS,), context.units)
            cure = f"raise form.largest_hole, or lower placement.cell to about {suited}"
        thickness, kerf, units = self.plate_thickness, context.kerf, context.units
        return ScreenPlates(plates, wall, thickness, limits.smallest, excess, cure, kerf, units)

    def _limits(
        self, wall: FlatWall, stretch: tuple[float, float], context: FormContext
    ) -> "Limits":
        """Return limits for the flat plate that still hold where the placement stretches it."""
        from voxelife.forms.screen.limits import Limits

        assert self.web and self.smallest_hole and self.plate_thickness, "it is resolved"
        cell, (least, most) = min(wall.cell), stretch
        finest = min(self.web, self.smallest_hole)
        if finest < FINEST_LIMIT * cell:
            raise InputError(
                "form.web and form.smallest_hole must be at least "
                f"{lengths((FINEST_LIMIT * cell,), context.units)} with cells of this size"
            )
        if finest < 0.999 * self.plate_thickness:
            note(
                "form.web or form.smallest_hole is less than the plate's thickness, which a laser "
                "may not cut cleanly; use a thinner plate or larger cells"
            )
        tolerance = min(TOLERANCE * cell, finest / 12)
        largest = self.largest_hole and self.largest_hole / most
        if largest and largest < 1.5 * self.smallest_hole / least:
            needed = lengths((1.5 * self.smallest_hole * most / least,), context.units)
            raise InputError(
                f"form.largest_hole must be at least {needed}, or form.smallest_hole less"
            )
        return Limits(self.web / least, self.smallest_hole / least, largest, tolerance)

    def _region(self, wall: FlatWall, context: FormContext) -> "Region":
        """Return the flat area that is to be covered."""
        import shapely

        width, height = wall.size
        region: Region = shapely.box(0, 0, width, height)
        if self.size:
            spare = 0 if wall.wraps else max(width - self.size[0], 0) / 2
            region = shapely.box(spare, 0, width - spare, min(self.size[1], height))
            if abs(height - self.size[1]) > 1.01 * wall.cell[1]:
                note(
                    f"the placement spreads the layers over {lengths((height,), context.units)}, "
                    "so form.size shows only part of them, or is not reached; make the two agree"
                )
        for outline in filter(None, (context.outline, wall.transform.outline)):
            region &= shapely.transform(outline, lambda xz: (xz + 0.5) * wall.cell)
        if not region.area:
            raise InputError("engine.mask leaves nothing of this screen; change it or form.size")
        return region


def _dark(painter: Painter) -> RGB:
    """Return the palette's only colour, or else a dark one, so that the holes show as light."""
    is_plain = (painter.ramp == painter.ramp[0]).all()
    red, green, blue = (painter.ramp[0] * (1 if is_plain else 0.6)).astype(int).tolist()
    return red, green, blue


def _meshed(
    groups: "list[Sequence[Plate]]", cutting: ScreenPlates, limits: "Limits", painter: Painter
) -> tuple[ModelLayer, list[slice]]:
    """Return the plates as a valid solid, and the faces of each group of plates."""
    from voxelife.forms.screen.meshing import is_folded, on_facets, plate_surface

    wall, thickness, finest = cutting.wall, cutting.thickness, limits.tolerance / 3
    transform, colour = wall.transform, painter.overall if painter.varies else _dark(painter)
    is_fine = max(wall.size) > SAFE_DETAIL * min(finest, thickness)
    is_sure = transform.is_axis_aligned and not is_fine and transform.reach < SAFE_REACH

    def meshed(group: "Sequence[Plate]", creased: bool) -> Mesh:
        plates = [one.polygon() for one in group]
        steps = (STEPS[-1], STEPS[-1]) if creased else wall.steps
        surface = plate_surface(plates, wall, steps, thickness, finest, creased=creased)
        points = surface.points.astype(float)
        mesh = place_mesh(surface, transform, painter)
        if creased:
            mesh.vertices[:] = on_facets(points, wall, steps[0])
        return mesh

    for creased in (False, True):  # creases cost many triangles, and few plates need them
        with task("Meshing the plate"):
            parts = [meshed(group, creased) for group in groups]
            mesh = replace(joined(parts), faceted=True, is_curved=not transform.is_axis_aligned)
        with task("Checking the plate"):
            if not (creased or wall.unrolls) and any(map(is_folded, parts)):
                continue
            if is_sure or inspect_solid(merged_by_position(mesh.vertices, mesh.faces)).valid:
                ends = np.cumsum([0, *(len(part.faces) for part in parts)]).tolist()
                layer = ModelLayer("screen", colour, mesh, is_perforated=True)
                return layer, list(map(slice, ends, ends[1:]))
    if is_fine:
        raise InputError(
            f"a screen of {lengths(wall.size, cutting.units)} is too large for its finest lengths "
            "in single precision; make it smaller, or raise form.web and form.smallest_hole"
        )
    raise InputError(
        "the screen would pass through itself; use a gentler twist or bend, or a form.web "
        "and form.plate_thickness nearer to a tenth of a cell"
    )
