"""Attach a scheme's documents to its model. Each is made only when it is needed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.wording import lengths, significant
from voxelife.housing.layout.commons_brief import CommonsBrief
from voxelife.housing.sun import Sun, Sunlight
from voxelife_exporters.model import Model, ModelLayer, Table
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.model.objects import NamedObject, rows_of

if TYPE_CHECKING:
    from voxelife.housing.documents.areas import Areas
    from voxelife.housing.site.scheme import Scheme


@dataclass(frozen=True, eq=False)
class Documents(Attachment):
    scheme: "Scheme"
    sun: Sun | None
    commons: CommonsBrief | None = None  # for the table of slots

    @cached_property
    def sunlight(self) -> Sunlight | None:
        """The sun hours, if the recipe asks for them."""
        return self._sunlight if self.sun else None

    @cached_property
    def _sunlight(self) -> Sunlight:
        return (self.sun or Sun()).on(self.scheme)

    @cached_property
    def areas(self) -> "Areas":
        from voxelife.housing.documents.areas import Areas

        return Areas(self.scheme)

    def added_to(self, model: Model) -> Model:
        """Add the documents. The flat schedule is the main table, unless there is one of bars."""
        from voxelife.housing.documents import animation, page, plans, schedules, storeys, vetoes
        from voxelife.housing.documents.site_plan import street_azimuth
        from voxelife.housing.documents.surroundings import surroundings

        scheme, given, areas = self.scheme, model.tables, self.areas
        tables: dict[str, Table] = {
            "flats": partial(schedules.flat_table, areas, self.sunlight),
            "types": partial(schedules.type_table, areas),
            "areas": partial(schedules.area_table, areas),
            "limits": partial(schedules.limit_table, scheme),
            "sun": lambda: schedules.sun_table(scheme, self._sunlight),
        }
        if self.commons:
            tables["slots"] = partial(schedules.slot_table, scheme, self.commons)
        drawings = {"plans": plans.plans} | ({"vetoes": vetoes.vetoes} if scheme.outcome else {})
        if scheme.plot.sides and not (model.view.is_aimed or model.view.eye_at):
            model = replace(model, view=replace(model.view, azimuth=street_azimuth(scheme)))
        model = replace(model, surroundings=cache(partial(surroundings, scheme)))
        levels = scheme.grid.ground + scheme.grid.level(range(len(scheme.uses) + 1))
        return replace(
            model,
            levels=model.levels or tuple(levels.tolist()),
            layers=tuple(_with_data(layer, tables["flats"]) for layer in model.layers),
            tables={**given, **tables} if "bars" in given else {**tables, **given},
            drawings={name: partial(draw, scheme) for name, draw in drawings.items()},
            anchor=scheme.plot.anchor,
            turn=scheme.grid.turn,
            storeys=partial(storeys.storeys, areas, self.sunlight),
            page=partial(page.page, model, areas, self.sun),
            moments=partial(animation.moments, model, scheme) if scheme.is_framed else None,
        )

    def summary(self) -> Summary:
        from voxelife.housing.documents.pin_report import pin_summary
        from voxelife.housing.site.exit_routes import exit_routes

        (rows, values, notes), pins = self.areas.summary(), pin_summary(self.scheme)
        rows, values, notes = pins.rows + rows, {**values, **pins.values}, pins.notes + notes
        if routes := exit_routes(self.scheme):
            longest = max(route.length for route in routes)
            length = lengths((significant(longest, 3),), self.scheme.units)
            rows = (("Exits", f"the longest route from a core to the street is {length}"), *rows)
            values = {**values, "longest_exit_route": longest}
        sun = self.sunlight.summary() if self.sunlight else Summary()
        return Summary(rows + sun.rows, {**values, **sun.values}, notes)

    def summary_for(self, uses: Collection[str]) -> Summary:
        return self._sunlight.summary() if ".sun" in uses and not self.sun else Summary()


def _with_data(layer: ModelLayer, flats: Table) -> ModelLayer:
    """Give each flat of the building form its row of the schedule."""
    if layer.name != "flats" or not (divide := layer.divider):
        return layer

    def objects(mesh: Mesh) -> Iterator[NamedObject]:
        rows = {row["flat"]: row for row in rows_of(flats())}
        return (replace(one, data=rows[one.data["flat"]]) for one in divide(mesh))

    return layer.divided(objects)
