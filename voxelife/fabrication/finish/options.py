"""The `Finish` options."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, field_validator

from voxelife.core.errors import InputError
from voxelife.core.options import Options
from voxelife.geometry.placement.scale import Length
from voxelife.geometry.solids import CellFrame, EnvelopeSolid, Meshed, MeshSolid, Solid, Solids
from voxelife_exporters.model import Units

if TYPE_CHECKING:
    from voxelife.geometry.meshes.mending import Triangles


class Floors(Meshed):
    """Flat plates, on a layer of their own. You may give just the storey height."""

    height: Length | None = Field(
        default=None,
        description="From one floor to the next. By default 3.5 m, or 4 layers in a model that is "
        "less than 7 m tall.",
    )
    thickness: Length | None = Field(
        default=None, description="The thickness of each plate. By default a twelfth of the height."
    )
    outline: Literal["envelope", "growth"] | None = Field(
        default=None,
        description="Where a plate ends: at the envelope, loft or mask, or around the growth at "
        "its height. The default is envelope, if there is one.",
    )

    @classmethod
    def table_for_number(cls, number: float) -> dict[str, object] | None:
        return None if isinstance(number, bool) else {"height": number}


class Finish(Options):
    """Exact geometry that is joined to the form, in the order of these keys."""

    liner: Length | None = Field(
        default=None,
        description="The thickness of a smooth inner wall and floor, behind a hollow pattern.",
    )
    rim: Length | None = Field(
        default=None, description="The thickness of a level band that ties the top together."
    )
    floors: Floors | None = Field(
        default=None, description="Flat plates at a storey height. NAME.floors.csv has their areas."
    )
    add: Solids = Field(default=(), description="Mesh files or simple shapes to fuse to the form.")
    cut: Solids = Field(default=(), description="Mesh files or simple shapes to cut out of it.")
    keep: Solids = Field(
        default=(),
        description="Mesh files or simple shapes. Whatever lies outside all of them is cut off. "
        "With the word envelope, growth is trimmed flush with the envelope.",
    )

    @field_validator("floors", mode="before")
    @classmethod
    def _switch_floors(cls, given: object) -> object:
        return ({} if given else None) if isinstance(given, bool) else given

    @property
    def is_asked(self) -> bool:
        return bool(self.rim or self.liner or self.floors or self.add or self.cut or self.keep)

    @property
    def keeps_envelope(self) -> bool:
        return any(isinstance(one, EnvelopeSolid) for one in self.keep)

    def embedded(self, units: Units, envelope: "Triangles | None", frame: CellFrame) -> Self:
        """Return a copy that needs no file. The engine's `envelope` was fitted to `frame`."""

        def embed(one: Solid, key: str) -> Solid:
            if isinstance(one, MeshSolid):
                return one.embedded(units)
            if isinstance(one, EnvelopeSolid) and envelope:
                return one.holding(envelope, frame)
            if isinstance(one, EnvelopeSolid) and not one.mesh:
                raise InputError(
                    f"finish.{key} names the envelope, so set engine.envelope to a mesh or profile"
                )
            return one

        lists = {key: getattr(self, key) for key in ("add", "cut", "keep") if getattr(self, key)}
        finish = self.replace(**{key: [embed(x, key) for x in some] for key, some in lists.items()})
        if envelope and self.floors and self.floors.outline != "growth":
            return finish.replace(floors=self.floors.holding(envelope, frame))
        return finish
