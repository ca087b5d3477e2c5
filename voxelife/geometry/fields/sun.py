"""The sun field: hours of direct sun, from the least on the model to the most."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from voxelife.core.attachment import Attachment, Summary, find_attachment
from voxelife.core.notes import note
from voxelife.geometry.fields.kind import UNSET_VALUES, Ramp, Values
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.placement.transform import Points
from voxelife.geometry.sun_hours import Surroundings, sun_hours
from voxelife.geometry.sun_path import day_text, latitude_text
from voxelife_exporters.model import Model

EVEN = 0.1  # hours; a smaller range is no difference


class SunField(Ramp):
    """A field that follows the hours of sun on the nearest outer surface. See `site` and `sun`."""

    is_absolute = True
    reads_sun = True

    kind: Literal["sun"] = "sun"
    values: Values | None = Field(
        default=None, description=f"The values at the least sun and at the most. {UNSET_VALUES}"
    )

    def shares(self, scene: Scene) -> Points:
        hours = sun_hours(scene.transform.raised(scene.lift), scene.surroundings)
        least, most = float(hours.min()), float(hours.max())
        if not find_attachment(scene.attachments, SunRange):
            scene.attachments.append(SunRange(least, most, scene.surroundings))
        if most - least < EVEN:
            note(f"the whole model has {most:.1f} hours of sun; check sun.day and site.neighbours")
        return (hours - least) / max(most - least, EVEN)


@dataclass(frozen=True)
class SunRange(Attachment):
    """The least and the most hours of sun that a field found."""

    least: float
    most: float
    around: Surroundings

    def added_to(self, model: Model) -> Model:
        return replace(model, north=self.around.north)

    def summary(self) -> Summary:
        around = self.around
        place = latitude_text(around.latitude, around.is_assumed)
        north = f"{around.north:g}° from the y axis" if around.north else "along the y axis"
        text = (
            f"{self.least:.1f} to {self.most:.1f} hours on {day_text(around.path.date)}, "
            f"at latitude {place}, with north {north}"
        )
        values = {
            "least_hours": self.least,
            "most_hours": self.most,
            "day": around.path.day,
            "latitude": around.latitude,
            "latitude_assumed": around.is_assumed,
            "north": around.north,
        }
        return Summary((("Sun", text),), {"sun_field": values})
